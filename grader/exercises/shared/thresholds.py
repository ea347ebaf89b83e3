"""Inputs for exercises that compare a score w·x with a threshold."""

from random import Random

from grader.authoring import require
from grader.exercises.shared.models import binary_query, bulk
from grader.exercises.shared.numbers import (
    Vector,
    clearly_apart,
    is_exact_dot,
    require_in_range,
    significant,
    wide_number,
)
from reference.linalg import dot

_QUARTERS = (0.0, 1.0, -1.0, 2.0, -2.0, 0.5, -0.5, 0.25, 1.5, -0.75, 3.0)
_MARGINS = (0.0, 0.0, 0.25, -0.25, 0.02, -0.02, 0.0005, -0.0005)


def query_around(
    rng: Random, size: int, threshold: float, wide: bool = False
) -> tuple[Vector, Vector]:
    """(w, x), often with a score on or just beside `threshold`."""
    if wide:
        width = rng.randint(1, 3)
        return [wide_number(rng) for _ in range(width)], [wide_number(rng) for _ in range(width)]
    w, x = binary_query(rng, size)
    if size >= 100 or rng.randrange(5) < 3:
        return w, x
    w, x = [rng.choice(_QUARTERS) for _ in w[:4]], [rng.choice(_QUARTERS) for _ in x[:4]]
    bias = significant(threshold + rng.choice(_MARGINS) - dot(w, x), 8)
    return [*w, bias], [*x, 1.0]


def require_clear_side(w: Vector, x: Vector, threshold: float) -> None:
    """The score is clearly above or below the threshold, or exactly on it however it is summed."""
    require_in_range(w, x, [threshold])
    score = dot(w, x)
    if score == threshold:
        require(is_exact_dot([*w, threshold], [*x, -1.0]))
    else:
        require(clearly_apart(score, threshold, bulk(w, x)))
