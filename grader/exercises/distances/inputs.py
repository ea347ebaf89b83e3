"""Pairs of vectors to measure between. The builders take `(rng, size)`: see `numbers`."""

from collections.abc import Callable
from random import Random
from typing import Any

from grader.authoring import Script
from grader.exercises.shared.numbers import (
    SMALL,
    Vector,
    row_count,
    significant,
    vector,
    wide_number,
)

Pair = tuple[Vector, Vector]

_WHOLE = (1, 2, 3, 1.0, 2.0, 3.0, 4, 5, 6.0, 7, 8.0, 9, 10, 10.0)
_FRACTIONAL = (1.5, 2.5, 1.25, 3.5, 1.01, 1.9, 2.01, 9.5, 9.99, 1.001, 2.718)


def _other_than(rng: Random, size: int, a: Vector) -> Vector:
    b = vector(rng, size, len(a))
    return b if b != a else [*a[:-1], -a[-1] or 1.0]


def ordinary(rng: Random, size: int) -> Pair:
    """Two different points, which now and then share all coordinates but one."""
    a = vector(rng, size, row_count(rng, size))
    b = _other_than(rng, size, a)
    if size > SMALL and rng.randrange(6) == 5:
        at = rng.choice([j for j in range(len(a)) if a[j] != b[j]])
        b = [*a[:at], b[at], *a[at + 1 :]]
    return a, b


def extreme(rng: Random, size: int) -> Pair:
    """Coordinates of any size, and often close to the other point's."""
    a = [wide_number(rng) for _ in range(row_count(rng, size))]
    if rng.randrange(2):
        return a, [wide_number(rng) for _ in a]
    shrunk = 1 - 10.0 ** -rng.randint(2, 9)
    return a, [significant(x * shrunk, 13) for x in a]


def widest_at(position: int, length: int) -> Pair:
    """Long vectors in which one coordinate stands out, so that skipping it shows in any norm."""
    a, b = (vector(Random(seed + position), length, length) for seed in (0, length))
    b[position] = 25.0
    return a, b


def triangle(rng: Random, size: int) -> Script:
    """The calls that `laws.distances.is_a_metric` reads, on three different points."""
    a, b = ordinary(rng, size)
    c = [*vector(rng, size, len(a) - 1), 6.0]
    return Script((a, b), (b, a), (b, c), (a, c))


def finite_p(rng: Random, size: int) -> float:
    if size > SMALL and rng.randrange(5) == 4:
        return rng.randint(10, 100) / 10
    return rng.choice(rng.choice((_WHOLE, _FRACTIONAL)))


def with_p(
    build: Callable[[Random, int], Any], choose: Callable[[Random, int], float] = finite_p
) -> Callable[[Random, int], Any]:
    """A builder of the same cases, with one p added to every call."""

    def build_case(rng: Random, size: int) -> Any:
        case: Any = build(rng, size)
        p = choose(rng, size)
        calls: Any = case.calls if isinstance(case, Script) else None
        return Script(*[(*call, p) for call in calls]) if calls else (*case, p)

    return build_case


def one_change_at_a_time(rng: Random, size: int) -> Script:
    """Each call moves the last coordinate of one point, or reorders its coordinates."""
    a, b = ([*point, last] for point, last in zip(ordinary(rng, size), (6.0, -7.0)))
    moved = [*a[:-1], 9.0]
    return Script(
        (a, b), (moved, b), (moved, [*b[:-1], 8.0]), (a, b), (a, b[::-1]), (a[::-1], b[::-1])
    )
