"""Likely mistakes in distances between vectors."""

import math
from collections.abc import Callable
from typing import Any

from grader.exercises.shared import Misconception, Mistakes, Slip
from grader.exercises.shared.numbers import Vector
from reference import distances


def _gaps(a: Vector, b: Vector) -> Vector:
    return [x - y for x, y in zip(a, b)]


def _sizes(a: Vector, b: Vector) -> Vector:
    return [abs(x - y) for x, y in zip(a, b)]


def _squares(a: Vector, b: Vector) -> float:
    return sum(gap * gap for gap in _gaps(a, b))


def expanded_square(a: Vector, b: Vector) -> float:
    cross = sum(x * y for x, y in zip(a, b))
    return math.sqrt(max(0.0, sum(x * x for x in a) + sum(y * y for y in b) - 2 * cross))


def _powers(a: Vector, b: Vector, p: float) -> float:
    return float(sum(size**p for size in _sizes(a, b)))


def _for_finite_p(formula: Callable[[Vector, Vector, float], Any]) -> Callable[..., Any]:
    return lambda a, b, p: max(_sizes(a, b)) if p == math.inf else formula(a, b, p)


def _on_every_pair(solution: Callable[..., float]) -> Mistakes:
    def mistake(a: Vector, b: Vector, *rest: float) -> float:
        return solution([x for x in a for _ in b], b * len(a), *rest)

    return {
        mistake: "Every entry of a is compared with every entry of b. Only entries at the same "
        "position belong together, so one loop is enough."
    }


def _slips_of(solution: Callable[..., float]) -> Mistakes:
    """Wrong ways to pair the entries of two vectors, under any norm."""
    return _on_every_pair(solution) | {
        lambda a, b, *rest: solution(a, [-y for y in b], *rest): Misconception(
            "The entries are added. A distance is made of their differences."
        ),
        lambda a, b, *rest: solution([*map(abs, a)], [*map(abs, b)], *rest): _SIZES_FIRST,
    }


_NO_ABS = "The differences keep their signs. How far apart two numbers are is never negative."
_SIZES_FIRST = (
    "The absolute value is taken of each entry, before subtracting. That makes 1 and -1 the same "
    "point: subtract first."
)

CANCELS = (
    "Multiplying the square out subtracts huge, nearly equal numbers, and the difference is "
    "lost in rounding. Subtract the entries first, then square."
)
_SQUARES_FIRST = "The entries are squared before they are subtracted. Square their difference."

L1_DISTANCE: Mistakes = {
    lambda a, b: sum(_gaps(a, b)): _NO_ABS,
    lambda a, b: abs(sum(_gaps(a, b))): (
        "The absolute value is taken of the total, after differences of opposite sign have "
        "cancelled. Each difference needs its own."
    ),
    **_slips_of(distances.l1_distance),
    lambda a, b: sum(abs(x) - abs(y) for x, y in zip(a, b)): _SIZES_FIRST,
    lambda a, b: sum(_sizes(a, b)) / len(a): Slip(
        "This is the mean over the coordinates. The distance is their sum."
    ),
    lambda a, b: _sizes(a, b)[-1]: (
        "Only the last coordinate counts. Add each difference to the total so far."
    ),
    lambda a, b: sum(_sizes(a, b)[:-1]): "The last coordinate is left out. Every one counts.",
}

L2_DISTANCE: Mistakes = {
    _squares: Slip("This is the squared distance. The square root of the sum is missing."),
    lambda a, b: sum(_sizes(a, b)): (
        "This is the Manhattan distance, as you get by taking the root of each square. The root "
        "is taken once, of the whole sum."
    ),
    lambda a, b: _squares(a, b) / 2: (
        "The sum of squares is halved, not rooted. A power binds more tightly than a division."
    ),
    lambda a, b: math.sqrt(_squares(a, b) / len(a)): Slip(
        "The squares are averaged before the root. The distance uses their sum."
    ),
    lambda a, b: abs(sum(_gaps(a, b))): (
        "The differences are added before they are squared, so opposite signs cancel. Square "
        "each one first."
    ),
    lambda a, b: math.sqrt(sum(_sizes(a, b))): "The differences are not squared before the sum.",
    expanded_square: CANCELS,
    **_slips_of(distances.l2_distance),
    lambda a, b: math.sqrt(sum(x * x - y * y for x, y in zip(a, b))): _SQUARES_FIRST,
    lambda a, b: math.sqrt(sum(abs(x * x - y * y) for x, y in zip(a, b))): _SQUARES_FIRST,
    lambda a, b: math.sqrt(sum(x - y * y for x, y in zip(a, b))): (
        "Only the entry of b is squared. The square belongs on the whole difference."
    ),
    lambda a, b: math.sqrt(2 * sum(_gaps(a, b))): "The differences are doubled, not squared.",
    lambda a, b: abs(math.hypot(*a) - math.hypot(*b)): Misconception(
        "This is the difference of the vectors' lengths. You need the length of their difference."
    ),
}

LINF_DISTANCE: Mistakes = {
    lambda a, b: max(_gaps(a, b)): _NO_ABS,
    lambda a, b: max(0.0, *_gaps(a, b)): (
        "A coordinate where b is the larger never counts. Compare the sizes of the differences, "
        "whatever their signs."
    ),
    lambda a, b: abs(max(_gaps(a, b))): (
        "The largest signed difference is chosen first, so a large negative one loses. Take the "
        "absolute values before comparing."
    ),
    lambda a, b: max(_gaps(a, b), key=abs): (
        "The right coordinate is chosen, but its difference keeps its sign. A distance is never "
        "negative."
    ),
    lambda a, b: min(_sizes(a, b)): "This is the smallest difference. You need the largest.",
    lambda a, b: abs(max(a) - max(b)): Misconception(
        "This compares the largest entry of each vector. Take the differences coordinate by "
        "coordinate, and then the largest of those."
    ),
    **_slips_of(distances.linf_distance),
    lambda a, b: max(abs(x) - abs(y) for x, y in zip(a, b)): _SIZES_FIRST,
    lambda a, b: _sizes(a, b).index(max(_sizes(a, b))): (
        "This is the position of the largest difference. Return the difference itself."
    ),
}

MINKOWSKI_DISTANCE: Mistakes = {
    _for_finite_p(_powers): Slip("The sum of the powers is right, but its p-th root is missing."),
    _for_finite_p(lambda a, b, p: _powers(a, b, p) / p): (
        "The sum is divided by p, not raised to 1 / p. A power binds more tightly than a division."
    ),
    _for_finite_p(lambda a, b, p: math.sqrt(_powers(a, b, p))): (
        "This takes the square root whatever p is. The root must undo the power p."
    ),
    _for_finite_p(lambda a, b, p: sum(gap**p for gap in _gaps(a, b)) ** (1 / p)): (
        "The differences keep their signs, which only an even power removes. Take each one's "
        "absolute value before the power."
    ),
    _for_finite_p(lambda a, b, p: distances.minkowski_distance(a, b, int(p))): (
        "p is cut down to a whole number. It can be any real number, such as 1.5."
    ),
    lambda a, b, p: _powers(a, b, p) ** (1 / p): (
        "With p infinite the formula ends in a power of 0, which always gives 1. That case needs "
        "the limit: the l-infinity distance."
    ),
    lambda a, b, p: max(_gaps(a, b)) if p == math.inf else _powers(a, b, p) ** (1 / p): (
        "With p infinite, the differences keep their signs. Compare their absolute values."
    ),
    **_slips_of(distances.minkowski_distance),
    _for_finite_p(lambda a, b, p: sum(_sizes(a, b)) ** (1 / p)): (
        "The differences are not raised to the power p before the sum."
    ),
    _for_finite_p(lambda a, b, p: _squares(a, b) ** (1 / p)): (
        "The differences are squared whatever p is. Their power is p."
    ),
    _for_finite_p(lambda a, b, p: _powers(a, b, p) ** p): (
        "The sum is raised to the power p. The root undoes that power, so its exponent is 1 / p."
    ),
    _for_finite_p(lambda a, b, p: sum(_sizes(a, b))): (
        "This is the Manhattan distance whatever p is, so the power and the root undo each other. "
        "Each difference gets the power, and only their whole sum gets the root."
    ),
    _for_finite_p(lambda a, b, p: (p * sum(_sizes(a, b))) ** (1 / p)): (
        "The differences are multiplied by p, not raised to that power."
    ),
    _for_finite_p(lambda a, b, p: _powers(a, b, p) ** (1 // p)): (
        "The root's exponent comes out as 0, which always gives 1. Which kind of division is it?"
    ),
}
