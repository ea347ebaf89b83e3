"""Inputs for `multinomial`, and what is expected of each. Builders take `(rng, size)`."""

from random import Random

from grader.authoring import Expectation, Script, one_of, require
from grader.exercises.logistic.inputs import score
from grader.exercises.shared import models
from grader.exercises.shared.models import MILD, class_count, multiclass_model
from grader.exercises.shared.numbers import (
    Matrix,
    Vector,
    clearly_apart,
    is_exact_dot,
    require_in_range,
    significant,
    vector,
)
from reference import multinomial

DOZENS = 40  # of classes; with hundreds, a softmax that repeats its sum would run out of time

# Shifts that leave every score within the limit, and take e^s near or past the range of a float.
_SHIFTS = (980.0, -980.0, 709.0, -740.0, 100.0, -100.0)

EXTREME_SCORES = [
    [1000.0, 0.0],
    [0.0, 1000.0],
    [-1000.0, 0.0],
    [-1000.0, -1000.0],
    [1000.0, 1000.0],
    [999.0, 1000.0],
    [-999.0, -1000.0],
    [-1000.0, 1000.0],
    [-1000.0, 999.0, 1000.0],
    [1000.0, -1000.0, -1000.0, -1000.0],
    [709.0, 709.0, 709.0],  # each power is a float, but their sum is not
    [-740.0, -741.0],  # the powers are not yet 0, but have lost most of their digits
    [500.0, -500.0],
    [0.0, 40.0],
    [50.0, 51.0],
    [-50.0, -51.0],
]
MILD_SCORES = [
    [0.0, 0.0],
    [1.0, 0.0],
    [2.0, 1.0, 0.0],
    [0.0, 2.0, 1.0],
    [1.0, 1.0, 0.0],
    [-1.0, -2.0],
    [0.25, 0.75],  # already adds up to 1
    [15.0, -15.0],
    [-15.0, 15.0],
    [15.0, 14.0],
    [-15.0, -14.0],
    [-15.0, -15.0, -15.0],
    [0.0, 13.0],
]


def scores(rng: Random, size: int, limit: float = MILD) -> tuple[Vector]:
    """(scores,): spread out, or bunched around some value, and sometimes tied."""
    count = size if size >= DOZENS else class_count(rng, size)
    if rng.randrange(3) == 2:
        values = [score(rng, size, limit)[0] for _ in range(count)]
    else:
        shift = rng.choice(_SHIFTS if limit > MILD else (0.0, 0.0, 0.0, 10.0, -10.0))
        values = [significant(v + shift, 8) for v in vector(rng, size, count)]
    if rng.randrange(8) == 7:
        values[-1] = rng.choice(values)
    return (values,)


def shifted_scores(rng: Random, size: int) -> Script:
    values = [rng.randint(-16, 16) / 4 for _ in range(class_count(rng, size))]
    shift = rng.choice((1.0, -3.0, 10.0, -10.0))
    return Script((values,), ([v + shift for v in values],))


def shuffled_scores(rng: Random, size: int) -> Script:
    [values] = scores(rng, size)
    return Script((values,), (rng.sample(values, len(values)),))


def expect_softmax(scores: Vector, limit: float = MILD) -> Vector:
    require_in_range(scores)
    require(max(map(abs, scores)) <= limit)
    return multinomial.softmax(scores)


def expect_normalized_sigmoids(scores: Vector) -> Vector:
    require_in_range(scores)
    require(max(map(abs, scores)) <= MILD)
    return multinomial.normalized_sigmoids(scores)


def model(
    rng: Random, size: int, limit: float = MILD, wide: bool = False
) -> tuple[Matrix, Matrix, list[int]]:
    """(W, X, y). Half of the extreme ones have huge scores that lie close together."""
    if limit == MILD or rng.randrange(2) == 0:
        return multiclass_model(rng, size, limit, wide)
    W, X, y = multiclass_model(rng, size)
    shift = rng.choice(_SHIFTS)
    return [[*w, shift] for w in W], [[*x, rng.choice((1.0, -1.0, 0.0))] for x in X], y


def query(rng: Random, size: int, limit: float = MILD, wide: bool = False) -> tuple[Matrix, Vector]:
    """(W, x). From `DOZENS` up, `size` counts the classes."""
    if limit > MILD:
        W, X, _ = model(rng, size, limit)
    elif size >= DOZENS:
        X, W = models.weights_and_rows(rng, size, 1, size)
    else:
        W, X = models.weights_and_rows(rng, size, class_count(rng, size), 1, wide=wide)
    return W, X[0]


def shuffled_classes(rng: Random, size: int) -> Script:
    W, x = query(rng, size)
    return Script((W, x), (rng.sample(W, len(W)), x))


def expect_probabilities(W: Matrix, x: Vector, limit: float = MILD) -> Vector:
    models.require_fair_loss(1.0, W, [x], limit)
    return multinomial.class_probabilities(W, x)


def expect_class(W: Matrix, x: Vector) -> Expectation:
    # The scale is at least 1, so that the probabilities are as clearly apart as the scores.
    [scale] = models.require_scores(W, [x], MILD)
    class_scores = multinomial.class_scores(W, x)
    top = max(class_scores)
    best = [c for c, s in enumerate(class_scores) if s == top]
    require(all(s == top or clearly_apart(s, top, scale) for s in class_scores))
    require(all(W[c] == W[best[0]] for c in best) or all(is_exact_dot(W[c], x) for c in best))
    return one_of(best, exact=True)


def expect_nll(W: Matrix, X: Matrix, y: list[int], limit: float = MILD) -> float:
    loss = multinomial.multinomial_nll(W, X, y)
    models.require_fair_loss(loss, W, X, limit)
    return loss


def expect_gradient(W: Matrix, X: Matrix, y: list[int], limit: float = MILD) -> Matrix:
    gradient = multinomial.multinomial_gradient(W, X, y)
    models.require_fair_gradient(gradient, W, X, limit)
    return gradient
