"""Linear models with data: builders of (w, X, y) and (W, X, y), and the rules for their fairness.

The builders take `(rng, size)`: see `numbers`. Options are set with `functools.partial`.
"""

import math
from collections.abc import Callable, Sequence
from operator import mul
from random import Random
from typing import Any

from grader.authoring import Script, require
from grader.exercises.shared.numbers import (
    SMALL,
    Matrix,
    Vector,
    labels,
    matrix,
    require_in_range,
    require_no_cancellation,
    row_count,
    significant,
)
from reference.linalg import dot

MILD = 15.0  # no formula overflows or loses digits on scores up to this size
EXTREME = 1000.0


def weights_and_rows(
    rng: Random, size: int, n_outputs: int, n_rows: int, limit: float = MILD, wide: bool = False
) -> tuple[Matrix, Matrix]:
    """W and X with every score within ±`limit`. With `wide`, columns are tiny or huge."""
    width = rng.randint(1, min(size, 5))
    if size >= 100 and n_rows == 1:
        width = row_count(rng, size)
    elif size > SMALL and n_rows * n_outputs <= 40 and rng.randrange(10) == 9:
        width = rng.randint(6, 40)
    W, X = matrix(rng, size, n_outputs, width), matrix(rng, size, n_rows, width)
    if wide:
        units = [10.0 ** rng.randint(-6, 6) for _ in range(width)]
        W = [[significant(v / unit, 8) for v, unit in zip(w, units)] for w in W]
        X = [[significant(v * unit, 8) for v, unit in zip(x, units)] for x in X]
    elif width > 1 and rng.randrange(3) == 2:
        X = [[*x[:-1], 1.0] for x in X]
    if limit > MILD:
        # Each size breaks something: 1 − p at 37, e^z at 710, and log(e^−z) at 746.
        reach = rng.choice((limit, 0.9 * limit, 0.74 * limit, 300.0, 60.0, 30.0))
        W = _rescaled(W, X, reach)
    elif size > SMALL and rng.randrange(3) == 2:
        W = _rescaled(W, X, rng.choice((limit, limit, 2.0, 0.05)))
    while (top := _top_score(W, X)) > limit:
        shrink = 2 ** math.ceil(math.log2(top / limit + 0.01))
        W = [[significant(v / shrink) for v in w] for w in W]
    return W, X


def _top_score(W: Matrix, X: Matrix) -> float:
    return max(abs(dot(w, x)) for w in W for x in X)


def _rescaled(W: Matrix, X: Matrix, reach: float) -> Matrix:
    factor = 0.99 * reach / (_top_score(W, X) or reach)
    return [[significant(v * factor) for v in w] for w in W]


def binary_model(
    rng: Random, size: int, limit: float = MILD, wide: bool = False
) -> tuple[Vector, Matrix, list[int]]:
    """(w, X, y) with labels 0 and 1, of which one may be missing."""
    [w], X = weights_and_rows(rng, size, 1, row_count(rng, size), limit, wide)
    return w, X, labels(rng, len(X))


def binary_query(
    rng: Random, size: int, limit: float = MILD, wide: bool = False
) -> tuple[Vector, Vector]:
    """(w, x)."""
    [w], [x] = weights_and_rows(rng, size, 1, 1, limit, wide)
    return w, x


def class_count(rng: Random, size: int) -> int:
    """Usually 2 to 5, and now and then more than a digit can name."""
    if SMALL < size < 100 and rng.randrange(10) == 9:
        return rng.randint(6, 14)
    return rng.randint(2, min(size, 5))


def multiclass_model(
    rng: Random, size: int, limit: float = MILD, wide: bool = False
) -> tuple[Matrix, Matrix, list[int]]:
    """(W, X, y) with labels 0 to K - 1, of which some may be missing."""
    W, X = weights_and_rows(rng, size, class_count(rng, size), row_count(rng, size), limit, wide)
    return W, X, labels(rng, len(X), len(W))


def related_calls(build: Callable[[Random, int], Any]) -> Callable[[Random, int], Script]:
    """A builder of calls in a row, each of which alters one argument of the one before.

    A list of floats or of rows changes in its last number, and a list of labels is rotated. The
    first call is then made again.
    """

    def build_script(rng: Random, size: int) -> Script:
        calls = [tuple(build(rng, size))]
        for position, argument in enumerate(calls[0]):
            if isinstance(argument, list):
                last = calls[-1]
                calls.append((*last[:position], _altered(argument), *last[position + 1 :]))
        return Script(*calls, calls[0])

    return build_script


def _altered(values: list[Any]) -> list[Any]:
    *rest, last = values
    if isinstance(last, int):
        return [last, *rest]
    return [*rest, _altered(last) if isinstance(last, list) else significant(last / 2) or 0.5]


def reordered_rows(build: Callable[[Random, int], Any]) -> Callable[[Random, int], Script]:
    """A builder of two calls `(weights, X, y, ...)` that differ only in the order of the rows."""

    def build_script(rng: Random, size: int) -> Script:
        weights, X, y, *rest = case = tuple(build(rng, size))
        order = rng.sample(range(len(y)), len(y))
        return Script(case, (weights, [X[i] for i in order], [y[i] for i in order], *rest))

    return build_script


def bulk(w: Sequence[float], x: Sequence[float]) -> float:
    """Σ |wⱼ xⱼ|, to which the rounding error of w·x is proportional."""
    return sum(abs(a * b) for a, b in zip(w, x))


def require_scores(W: Matrix, X: Matrix, limit: float) -> list[float]:
    """Numbers are in range and scores within ±`limit`. Gives each row's largest `bulk`, plus 1."""
    require_in_range(*W, *X)
    require(_top_score(W, X) <= limit)
    return [1 + max(bulk(w, x) for w in W) for x in X]


def require_fair_loss(
    loss: float, W: Matrix, X: Matrix, limit: float, row_weights: Sequence[float] = ()
) -> None:
    """Every usual form of a sum of per-row costs agrees on `loss`. A binary model's W is `[w]`."""
    bulks = require_scores(W, X, limit)
    require_no_cancellation(loss, dot(bulks, row_weights or [1.0] * len(X)))


def require_fair_gradient(
    gradient: Matrix, W: Matrix, X: Matrix, limit: float, row_weights: Sequence[float] = ()
) -> None:
    """The same for a gradient shaped like W, even if Σ p·x and Σ y·x are added up apart."""
    bulks = list(map(mul, require_scores(W, X, limit), row_weights or [1.0] * len(X)))
    for slopes, column in zip(zip(*gradient), zip(*X)):
        require_no_cancellation(min(map(abs, slopes)), bulk(bulks, column))
