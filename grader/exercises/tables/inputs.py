"""Builders of columns, labels and penalised models, and the rules for their fairness.

The builders take `(rng, size)`: see `shared.numbers`. Whole tables are in `table_inputs`.
"""

import math
from collections.abc import Callable
from operator import mul
from random import Random
from typing import Any

from grader.authoring import Script
from grader.exercises.shared import models
from grader.exercises.shared.numbers import (
    SMALL,
    Matrix,
    Vector,
    labels,
    ordinary_number,
    row_count,
    significant,
    wide_number,
)

_WORDS = ["red", "blue", "green", "grey", "amber", "white", "black", "pink", "teal", "tan"]
_AWKWARD = ["Red", "red", "red ", " red", "RED", "10", "9", "0", "None", "nan", "é", "z", "a b"]
_NAMES: list[list[Any]] = [
    list(range(12)),
    list("abcdefghijkl"),
    ["cat", "dog", "cattle", "Cat", "owl", "1", "0", "ox", "elk", "bee", "ant", "eel"],
    [7, -1, 1000, 0, 3, 12, -5, 2, 99, 300, 1, 41],
]
_PENALTIES = (1.0, 2.0, 0.5, 4.0, 0.1, 10.0, 0.01, 100.0, 0.3, 3.0)


def _column(rng: Random, size: int, draw: Callable[[], Any], gaps: float) -> list[Any]:
    return [None if rng.random() > 1 - gaps else draw() for _ in range(row_count(rng, size))]


def number_columns(rng: Random, size: int, wide: bool = False) -> tuple[list[Any], list[Any]]:
    """(train, values), with a number in `train` and a gap in `values`."""

    def draw() -> float:
        return wide_number(rng) if wide else ordinary_number(rng, size)

    train, values = _column(rng, size, draw, 0.3), _column(rng, size, draw, 0.3)
    train[rng.randrange(len(train))] = draw()
    values[rng.randrange(len(values))] = None
    return train, values


def text_columns(rng: Random, size: int, words: list[str] = _WORDS) -> tuple[list[Any], list[Any]]:
    """(train, values), with a string in `train`."""
    pool = rng.sample(words, rng.randint(2, min(size, len(words))))
    train = _column(rng, size, lambda: rng.choice(pool), 0.2)
    train.insert(rng.randint(0, len(train)), pool[0])
    return train, _column(rng, size, lambda: rng.choice(pool), 0.15)


def awkward_columns(rng: Random, size: int) -> tuple[list[Any], list[Any]]:
    return text_columns(rng, size, _AWKWARD)


def _named(rng: Random, codes: list[int], names: list[Any] | None = None) -> list[Any]:
    names = names or rng.choice(_NAMES)
    return [names[code] for code in codes]


def _class_count(rng: Random, size: int) -> int:
    return rng.randint(2, 12 if size >= 100 else min(size, 5))


def fold_task(rng: Random, size: int) -> tuple[list[Any], int, int]:
    """(y, n_folds, seed)."""
    n = row_count(rng, size + 3, 4)
    y = _named(rng, labels(rng, n, _class_count(rng, size)))
    return y, rng.randint(2, min(n - 1, 10 if size >= 100 else 5)), rng.randrange(100)


def by_seeds(y: list[Any], n_folds: int, first: int = 0) -> Script:
    """The same rows under several seeds, and then under the first two again."""
    seeds = [*range(first, first + 8), first, first + 1]
    return Script(*((y, n_folds, seed) for seed in seeds))


def fold_task_by_seeds(rng: Random, size: int) -> Script:
    n_folds = rng.randint(2, 4)
    codes = [c for c in range(rng.randint(2, 3)) for _ in range(rng.randint(10, size))]
    return by_seeds(_named(rng, codes), n_folds, rng.randrange(1000))


def predictions(rng: Random, size: int) -> tuple[list[Any], list[Any]]:
    """(y_true, y_pred), of which about half agree. Either may hold a label that the other lacks."""
    n_classes, names = _class_count(rng, size), rng.choice(_NAMES)
    actual = labels(rng, row_count(rng, size + 1, 2), n_classes)
    said = [rng.randrange(n_classes) if rng.randrange(2) else code for code in actual]
    return _named(rng, actual, names), _named(rng, said, names)


def penalized_model(
    rng: Random, size: int, limit: float = models.MILD, wide: bool = False
) -> tuple[Vector, Matrix, list[int], float]:
    """(w, X, y, penalty), where the last column is 1.0."""
    w, X, y = models.binary_model(rng, size, limit - 3, wide)
    bias = rng.choice((1.0, -1.0, 2.0, -0.5, 0.3, -2.5))
    # A penalty on weights in the hundreds would hide an error in the rest of the loss.
    penalty = 0.01 if limit > models.MILD else rng.choice(_PENALTIES)
    return [*w, bias], [[*x, 1.0] for x in X], y, penalty


def fit_task(rng: Random, size: int) -> tuple[Matrix, list[int], float]:
    """(X, y, penalty), with classes of unequal size that are separable half of the time."""
    n = 4 if size <= SMALL else rng.randint(size // 2, size)
    width, spread = rng.randint(1, 1 if size <= SMALL else 3), rng.choice((1.0, 2.0, 0.5))
    X = [[round(spread * rng.uniform(-2, 2), 1) + 0.0 for _ in range(width)] for _ in range(n)]
    direction, noise = [rng.choice((1, -1, 0.5)) for _ in range(width)], rng.choice((0.0, 1.0))
    scores = [sum(map(mul, direction, x)) + rng.gauss(0, noise * spread) for x in X]
    cut = sorted(scores)[rng.choice((n // 4, n - n // 4))]
    penalty = significant(rng.choice((0.1, 0.03, 0.3)) * n * spread**2, 1)
    return [[*x, 1.0] for x in X], [int(z >= cut) for z in scores], min(penalty, 100.0)


def safe_rate(X: Matrix, penalty: float) -> float:
    """The rate that the stub promises."""
    return 1 / (penalty + sum(v * v for x in X for v in x) / 4)


def descend(
    X: Matrix, y: list[int], penalties: Vector, rate: float, steps: int
) -> tuple[Vector, bool]:
    """Plain descent with a penalty for each weight, and whether it settled within `steps`."""
    w, columns = [0.0] * len(penalties), list(zip(*X))
    for _ in range(steps):
        errors = [(1 + math.tanh(sum(map(mul, w, x)) / 2)) / 2 - t for x, t in zip(X, y)]
        slopes = [sum(map(mul, errors, c)) + p * v for c, p, v in zip(columns, penalties, w)]
        if max(map(abs, slopes)) <= 1e-4:
            return w, True
        w = [v - rate * slope for v, slope in zip(w, slopes)]
    return w, False


def but_the_last(X: Matrix, penalty: float) -> Vector:
    return [penalty] * (len(X[0]) - 1) + [0.0]
