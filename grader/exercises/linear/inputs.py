"""Inputs for `linear`, and what is expected of each. Builders take `(rng, size)`."""

from random import Random

from grader.exercises.shared.fits import varied_rows
from grader.exercises.shared.models import binary_model, bulk
from grader.exercises.shared.numbers import (
    Matrix,
    Vector,
    labels,
    require_in_range,
    require_no_cancellation,
    vector,
    wide_number,
)
from grader.exercises.shared.thresholds import query_around, require_clear_side
from reference import linear
from reference.linalg import dot


def regression_model(rng: Random, size: int, wide: bool = False) -> tuple[Vector, Matrix, Vector]:
    """(w, X, y), whose targets are usually any numbers, and sometimes labels."""
    w, X, y = binary_model(rng, size)
    if wide:
        w, *X = [[wide_number(rng) for _ in row] for row in (w, *X)]
        return w, X, [wide_number(rng) for _ in X]
    return w, X, list(map(float, y)) if rng.randrange(5) == 4 else vector(rng, size, len(X))


def expect_squared_error(w: Vector, X: Matrix, y: Vector) -> float:
    require_in_range(w, y, *X)
    loss = linear.squared_error(w, X, y)
    # Squaring multiplies a residual's rounding error by twice the residual.
    exposure = sum(2 * (1 + abs(t - dot(w, x))) * (abs(t) + bulk(w, x)) for x, t in zip(X, y))
    require_no_cancellation(loss, exposure)
    return loss


def query(rng: Random, size: int, wide: bool = False) -> tuple[Vector, Vector]:
    """(w, x), often with a score on or just beside 0.5."""
    return query_around(rng, size, 0.5, wide)


def expect_label(w: Vector, x: Vector) -> int:
    require_clear_side(w, x, 0.5)
    return linear.linear_classify(w, x)


def labelled_rows(rng: Random, size: int) -> tuple[Matrix, list[int], int]:
    """(X, y, n_classes). Least squares needs no overlap, so classes may be apart or missing."""
    X, _ = varied_rows(rng, size, n_classes=1)
    n_classes = rng.randint(2, min(size, 4))
    return X, labels(rng, len(X), n_classes), n_classes
