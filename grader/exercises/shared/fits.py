"""Easy inputs for the exercises that fit a model, and what is expected of a fit.

The builders take `(rng, size)`: see `numbers`. Most of what they build is easy, and the `expect_`
functions turn down the rest.
"""

import math
import warnings
from collections.abc import Callable, Sequence
from operator import mul, sub
from random import Random
from typing import Any

from grader.authoring import Expectation, Unfair, require, satisfying
from grader.exercises.shared import Misconception, Slip, Symptoms
from grader.exercises.shared import fit_laws as judges
from grader.exercises.shared.numbers import SMALL, Matrix, Vector, require_in_range, vector
from reference.imbalance import fit_weighted_logistic
from reference.linalg import orthonormalize
from reference.linear import fit_least_squares, fit_one_vs_rest
from reference.logistic import fit_logistic, sigmoid
from reference.multinomial import fit_multinomial

MAX_ROWS, MAX_COLUMNS = 16, 3
STEPS, REACH = 500, 0.001  # plain descent must come this close, in this many steps
CPU_SECONDS = 15.0
RESEMBLANCE = 0.03

# The columns nearly coincide, so a learning rate much above the promised one overshoots.
STEEP_ROWS = [[1.0, 1.0, 1.0]] * 12 + [[-1.0, 1.0, 1.0]] * 2 + [[1.0, -1.0, 1.0]] * 2
STEEP_LABELS = [1, 1, *[0, 1] * 7]

_FEATURES = (1.0, -1.0, 0.5, -0.5, 0.0, 0.8, -0.8, 0.3, -0.3, 0.9, -0.9, 0.65, -0.75, 0.1)
_CORNERS = ((1, 1, 1), (-1, 1, 1), (1, -1, 1))  # independent, whichever columns are kept from 0

# `SYMPTOMS` suits one w, or a W whose rows are fitted apart. `SOFTMAX_SYMPTOMS` suits the rest.
# Weights do not show their cause, so each sentence says what is seen, and how to find out more.
_WATCH_THE_LOSS = "Print the loss after each of the first steps: a right step lowers it."
_WATCH_THE_GRADIENT = (
    "Print your gradient at the end. If it is below 1e-6, it is not the gradient of this loss; "
    "otherwise the steps have not settled."
)
_DIVERGED = f"Your weights have blown up instead of settling. {_WATCH_THE_LOSS}"
_SHORT = Slip(f"Your weights head for the optimum but stop short of it. {_WATCH_THE_GRADIENT}")
_NEARBY = Slip(f"Your weights end near the optimum, but not at it. {_WATCH_THE_GRADIENT}")
_NEARER = f"Your weights end in the region of the optimum, but miss it. {_WATCH_THE_GRADIENT}"
_AWAY = f"Your weights lie on the far side of zeros from the optimum. {_WATCH_THE_LOSS}"
_UNMOVED = Misconception(
    "Your weights are still at or next to zeros. Print the first gradient, and the weights after "
    "the first and the last step, to see where the movement is lost."
)
SYMPTOMS: Symptoms = {
    judges.diverged: _DIVERGED,
    judges.fell_short: _SHORT,
    judges.ended_nearby: _NEARBY,
    judges.came_nearer: _NEARER,
    judges.went_away: _AWAY,
    judges.has_own_bias: "There is one weight too many, which acts as a bias. If there is to be "
    "a bias, its column is already in X.",
    judges.stayed: _UNMOVED,
}
SOFTMAX_SYMPTOMS: Symptoms = {
    judges.diverged: _DIVERGED,
    judges.gaps_fell_short: _SHORT,
    judges.gaps_ended_nearby: _NEARBY,
    judges.gaps_came_nearer: _NEARER,
    judges.stayed: _UNMOVED,
}


def class_rows(
    rng: Random, size: int, n_classes: int = 2, bias: bool | None = None
) -> tuple[Matrix, list[int]]:
    """(X, y) whose classes overlap. With `bias` there is a feature, and the last column is 1.0.

    Every class gets a row at or near each of a few corners that span the columns, so no direction
    separates the classes, and the loss curves upwards in all of them.
    """
    widest = min(MAX_COLUMNS if size > SMALL else 2, (MAX_ROWS - 1) // n_classes)
    width = rng.randint(2 if bias else 1, widest)
    if bias is None:
        bias = width > 1 and rng.randrange(2) == 1
    signs = [rng.choice((1, -1)) for _ in range(width)]
    lengths = (1.0, 0.9, 0.8, 0.7) if size > SMALL else (1.0,)
    rows = [
        ([sign * side * rng.choice(lengths) for sign, side in zip(signs, corner)], label)
        for corner in _CORNERS[:width]
        for label in range(n_classes)
    ]
    room = MAX_ROWS - len(rows)
    for _ in range(rng.randint(1, room if size > SMALL else min(2, room))):
        rows.append(([rng.choice(_FEATURES) for _ in range(width)], rng.randrange(n_classes)))
    rng.shuffle(rows)
    return [[*x[:-1], 1.0] if bias else x for x, _ in rows], [label for _, label in rows]


def scattered_rows(rng: Random, size: int, n_classes: int = 2) -> tuple[Matrix, list[int]]:
    """(X, y) with no pattern. Descent is slower on these, and some are too hard to be used."""
    width = rng.randint(1, MAX_COLUMNS)
    n_rows = rng.randint(min(size, width * n_classes + 2), size)
    X = [[rng.randint(-100, 100) / 100 for _ in range(width)] for _ in range(n_rows)]
    if width > 1 and rng.randrange(2):
        position = rng.choice((0, -1))
        for x in X:
            x[position] = 1.0
    return X, [rng.randrange(n_classes) for _ in X]


def varied_rows(rng: Random, size: int, n_classes: int = 2) -> tuple[Matrix, list[int]]:
    """`class_rows` or `scattered_rows`."""
    scatter = size > SMALL and rng.randrange(3) > 0
    return (scattered_rows if scatter else class_rows)(rng, size, n_classes)


def weighted_rows(rng: Random, size: int) -> tuple[Matrix, list[int], Vector]:
    """(X, y, class_weights), with the two weights at most a few times apart."""
    X, y = class_rows(rng, size)
    unit = rng.choice((1.0, 1.0, 1.0, 0.125, 100.0))
    return X, y, [unit * weight for weight in rng.sample((1.0, 2.0, 3.0, 1.5, 0.75), 2)]


def multiclass_rows(rng: Random, size: int) -> tuple[Matrix, list[int], int]:
    """(X, y, n_classes) whose classes overlap."""
    n_classes = rng.randint(2, min(size, 4))
    return *varied_rows(rng, size, n_classes), n_classes


def regression_rows(rng: Random, size: int) -> tuple[Matrix, Vector]:
    """(X, y) with well-spread columns and real targets."""
    X, _ = varied_rows(rng, size, n_classes=1)
    return X, vector(rng, size, len(X))


def easy_logistic_optimum(
    X: Matrix, y: list[int], class_weights: Sequence[float] | None = None
) -> Vector:
    """The best w, provided that the input is as easy as students are promised."""
    if class_weights is None:
        w = _optimum(fit_logistic, X, y)
    else:
        w = _optimum(fit_weighted_logistic, X, y, class_weights)
    costs = [class_weights[label] if class_weights else 1.0 for label in y]

    def slopes(scores: Matrix) -> Matrix:
        return [list(map(mul, costs, map(sub, map(sigmoid, scores[0]), y)))]

    _require_reached(descend(X, 1, slopes, 1 / sum(costs)), [w], X)
    return list(w)


def expect_logistic_fit(
    X: Matrix, y: list[int], class_weights: Sequence[float] | None = None
) -> Expectation:
    """Any w whose scores are close to those of the weighted or plain maximum-likelihood fit."""
    return _expect_weights(X, easy_logistic_optimum(X, y, class_weights))


def expect_least_squares_fit(X: Matrix, y: Vector) -> Expectation:
    """Any w whose scores are close to those of the least-squares fit."""
    require_in_range(y)
    w = _optimum(fit_least_squares, X, y)
    _require_easy_squares(X, [y], [w])
    return _expect_weights(X, w)


def expect_one_vs_rest_fit(X: Matrix, y: list[int], n_classes: int) -> Expectation:
    """Any W whose scores are close to those of each class's least-squares fit."""
    W = _optimum(fit_one_vs_rest, X, y, n_classes)
    _require_easy_squares(X, [[float(label == c) for label in y] for c in range(n_classes)], W)
    text = "a row of weights per class whose scores are within 0.01 of the optimum's"
    return satisfying(judges.same_class_scores, X, W, example=_readable(W), text=text)


def expect_multinomial_fit(X: Matrix, y: list[int], n_classes: int) -> Expectation:
    """Any W whose scores, less class 0's, are close to those of the maximum-likelihood fit."""
    W = _optimum(fit_multinomial, X, y, n_classes)

    def slopes(scores: Matrix) -> Matrix:
        powers = [list(map(math.exp, row)) for row in scores]
        totals = list(map(sum, zip(*powers)))
        return [
            [power / total - (label == c) for power, total, label in zip(row, totals, y)]
            for c, row in enumerate(powers)
        ]

    reached = descend(X, n_classes, slopes, 1 / len(X))
    _require_reached(judges.gaps(reached), judges.gaps(W), X)
    text = "weights whose scores, less class 0's, are within 0.01 of the optimum's"
    return satisfying(judges.same_gaps, X, W, example=_readable(W), text=text)


def _optimum(fit: Callable[..., Any], X: Matrix, *rest: Any) -> Any:
    require(len(X) <= MAX_ROWS and len(X[0]) <= MAX_COLUMNS)
    require_in_range(*X)
    require(all(abs(value) <= 1 for x in X for value in x))
    require(len(orthonormalize(list(zip(*X)))[0]) == len(X[0]))
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        try:
            return fit(X, *rest)
        except UserWarning:  # there is no finite optimum
            raise Unfair from None


def descend(X: Matrix, n_outputs: int, slopes: Callable[[Matrix], Matrix], rate: float) -> Matrix:
    """W after plain descent from zeros. `slopes` gives the loss's derivatives in the scores."""
    columns = list(zip(*X))
    W = [[0.0] * len(columns) for _ in range(n_outputs)]
    for _ in range(STEPS):
        W = [
            [v - rate * sum(map(mul, errors, column)) for v, column in zip(w, columns)]
            for w, errors in zip(W, slopes(judges.scores(W, X)))
        ]
    return W


def _require_easy_squares(X: Matrix, targets: Matrix, W: Matrix) -> None:
    def slopes(scores: Matrix) -> Matrix:
        return [[2 * (z - t) for z, t in zip(row, wanted)] for row, wanted in zip(scores, targets)]

    _require_reached(descend(X, len(W), slopes, 0.25 / len(X)), W, X)


def _require_reached(W: Matrix, best: Matrix, X: Matrix) -> None:
    require(judges.within(judges.scores(W, X), judges.scores(best, X), REACH))


def _expect_weights(X: Matrix, w: Vector) -> Expectation:
    text = "weights whose scores are within 0.01 of the optimum's"
    return satisfying(judges.same_scores, X, w, example=_readable([w])[0], text=text)


def _readable(W: Matrix) -> Matrix:
    return [[round(v, 4) + 0.0 for v in w] for w in W]  # adding 0.0 turns -0.0 into 0.0
