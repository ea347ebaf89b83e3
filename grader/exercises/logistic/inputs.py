"""Inputs for `logistic`, and what is expected of each. Builders take `(rng, size)`."""

import math
from collections.abc import Callable
from random import Random
from typing import Any

from grader.answers import TOLERANCE, close
from grader.authoring import Call, Expectation, Script, Source, relatively, require
from grader.exercises.shared import models
from grader.exercises.shared.models import MILD, binary_model, binary_query
from grader.exercises.shared.numbers import (
    LARGEST,
    SMALL,
    Matrix,
    Vector,
    matrix,
    ordinary_number,
    require_in_range,
    row_count,
    significant,
    vector,
    wide_number,
)
from grader.exercises.shared.thresholds import query_around, require_clear_side
from reference import logistic
from reference.linalg import dot

LEAST_LIKELIHOOD = 1e-100

# On either side of where 1 − p is lost (37), e^z overflows (709.78) and e^−z underflows (745.13).
EXTREME_SCORES = [
    sign * z
    for z in (1000.0, 40.0, 710.0, 20.0, 30.0, 100.0, 500.0, 709.0, 709.9, 740.0, 745.5, 800.0)
    for sign in (1, -1)
]
MILD_SCORES = [0.0, 1.0, -1.0, 15.0, -15.0, 10.0, -10.0, 0.001, -0.001]

_SLOPES_OF_ANY_WIDTH = (
    "lambda w: [2 * v for v in w]",
    "lambda w: [1.0 for v in w]",
    "lambda w: [v - 3 for v in w]",
    "lambda w: w",
    "lambda w: [v + sum(w) / len(w) for v in w]",
    "lambda w: [math.cos(v) for v in w]",
    "lambda w: [math.tanh(v - j) for j, v in enumerate(w)]",
    "lambda w: [0.1 * v - 0.5 for v in reversed(w)]",
)


def score(rng: Random, size: int, limit: float = MILD) -> tuple[float]:
    """(z,)."""
    if size <= SMALL:
        return (rng.randint(-2 * int(limit), 2 * int(limit)) / 2,)
    reach = rng.choice((limit, limit, limit / 5, limit / 15))
    return (significant(rng.uniform(-reach, reach), rng.choice((2, 3, 3, 8))),)


def opposite_scores(rng: Random, size: int) -> Script:
    [z] = score(rng, size)
    return Script((z,), (0.0 - z,))


def expect_sigmoid(z: float, limit: float = MILD) -> float:
    require_in_range([z])
    require(abs(z) <= limit)
    return logistic.sigmoid(z)


def rows(rng: Random, size: int, wide: bool = False) -> tuple[Matrix]:
    """(X,), in which a column may be all ones already."""
    X = matrix(rng, size, row_count(rng, size), rng.randint(1, min(size, 6)))
    if wide:
        return ([[wide_number(rng) for _ in x] for x in X],)
    return ([[*x, 1.0] for x in X] if rng.randrange(6) == 5 else X,)


def opposite_weights(rng: Random, size: int) -> Script:
    w, x = binary_query(rng, size)
    return Script((w, x), ([0.0 - v for v in w], x))


def expect_probability(w: Vector, x: Vector, limit: float = MILD) -> float:
    probability = logistic.predict_proba(w, x)
    models.require_fair_loss(probability, [w], [x], limit)
    return probability


def thresholded_query(rng: Random, size: int, wide: bool = False) -> Call:
    """A call of `predict` in which tau is left out, passed by position or passed by keyword."""
    way = rng.randrange(3)
    if way == 0:
        return Call(*query_around(rng, size, 0.0, wide))
    tau = wide_number(rng) if wide else ordinary_number(rng, size)
    w, x = query_around(rng, size, tau, wide)
    return Call(w, x, tau) if way == 1 else Call(w, x, tau=tau)


def expect_label(w: Vector, x: Vector, tau: float = 0.0) -> int:
    require_clear_side(w, x, tau)
    return logistic.predict(w, x, tau)


def likely_model(rng: Random, size: int, wide: bool = False) -> tuple[Vector, Matrix, list[int]]:
    """(w, X, y), relabelled and then cut short as far as it takes to be likely enough."""
    w, X, y = binary_model(rng, size, wide=wide)
    scores = [dot(w, x) for x in X]
    if len(X) >= 100:
        y = [label if rng.randrange(30) == 0 else int(z > 0) for z, label in zip(scores, y)]
    allowance = -math.log(10 * LEAST_LIKELIHOOD)
    for i, loss in enumerate(map(logistic.logistic_loss, scores, y)):
        allowance -= loss
        if allowance < 0:
            return w, X[:i], y[:i]
    return w, X, y


def expect_likelihood(w: Vector, X: Matrix, y: list[int]) -> Expectation:
    # The product's relative error is the absolute error of its logarithm.
    models.require_fair_loss(0.0, [w], X, MILD)
    likelihood = logistic.likelihood(w, X, y)
    require(likelihood > LEAST_LIKELIHOOD)
    return relatively(likelihood)


def expect_squared_error(w: Vector, X: Matrix, y: list[int]) -> float:
    loss = logistic.sigmoid_squared_error(w, X, y)
    models.require_fair_loss(loss, [w], X, MILD)
    return loss


def expect_nll(w: Vector, X: Matrix, y: list[int], limit: float = MILD) -> float:
    loss = logistic.nll(w, X, y)
    models.require_fair_loss(loss, [w], X, limit)
    return loss


def expect_gradient(w: Vector, X: Matrix, y: list[int], limit: float = MILD) -> Vector:
    gradient = logistic.nll_gradient(w, X, y)
    models.require_fair_gradient([gradient], [w], X, limit)
    return gradient


def descent(rng: Random, size: int, wide: bool = False) -> tuple[Source, Vector, float, int]:
    """(gradient, start, learning_rate, steps)."""
    start = vector(rng, size, row_count(rng, size if size >= 100 else min(size, 5)))
    rate = rng.choice((0.5, 0.1, 1.0, 0.25, 0.01, 0.3, 0.05, 1.5, 0.003))
    if wide:
        start, rate = [wide_number(rng) for _ in start], abs(wide_number(rng))
    # Some of the gradients take quadratic time, so long vectors keep to the first few.
    slopes = _SLOPES_OF_ANY_WIDTH[: 3 if size >= 100 else None]
    return Source(rng.choice(slopes)), start, rate, rng.randint(1, min(2 * size - 2, 20))


def expect_descent(gradient: Callable[[Vector], Vector], start: Vector, *schedule: Any) -> Vector:
    end = logistic.gradient_descent(gradient, start, *schedule)
    require(max(map(abs, end)) <= LARGEST)
    # A path that a nudge far above rounding error can divert is chaotic, or cancels.
    nudged = logistic.gradient_descent(
        lambda w: gradient([v * (1 + 1e-13) for v in w]), start, *schedule
    )
    require(close(nudged, end, TOLERANCE / 10, TOLERANCE / 10))
    return end
