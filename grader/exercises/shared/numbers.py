"""The course's numbers, ways to build inputs from them, and the rules against rounding.

Most inputs come from a builder, `build(rng, size)`: a plain function that makes one case of up to
about `size` rows. `constructed` and `seeded` turn a builder into a strategy.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from random import Random
from typing import TypeVar

from hypothesis import strategies as st

from grader.answers import TOLERANCE
from grader.authoring import require

T = TypeVar("T")
Vector = list[float]
Matrix = list[list[float]]

SMALLEST, LARGEST = 1e-6, 1e8
SMALL = 3  # up to this size, a builder keeps to short numbers
HUNDREDS = 600
_TAPE_LENGTH = 40

# The simplest come first, because the first draws lean towards the front.
SHORT = [0.0] + [
    sign * size
    for size in (1.0, 2.0, 0.5, 3.0, 1.5, 0.25, 4.0, 0.1, 2.5, 0.3, 0.75, 1.2, 0.7, 5.0, 1.9)
    for sign in (1, -1)
]


def seeded(build: Callable[[Random, int], T], size: int = HUNDREDS) -> st.SearchStrategy[T]:
    """Cases expanded from one drawn seed: cheap and evenly spread."""
    return st.integers(0, 2**64).map(lambda seed: build(Random(seed), size))


def constructed(build: Callable[[Random, int], T], size: int = 12) -> st.SearchStrategy[T]:
    """Cases of which a third have size `SMALL`, so that a failure can be shown on a small one.

    The first draws take each of the builder's first options, so the simplest option goes first.
    """
    sizes = st.sampled_from((SMALL, size, size))
    tapes = st.binary(min_size=_TAPE_LENGTH, max_size=_TAPE_LENGTH)
    choices = st.tuples(sizes, st.builds(_Taped, tapes, st.integers(0, 2**64)))
    return choices.map(lambda drawn: build(drawn[1], drawn[0]))


class _Taped(Random):
    """Takes each of its first choices from one byte of a tape, and the rest from a seed.

    A tape is a single cheap draw, and is evenly spread, yet Hypothesis tries simple ones too.
    """

    def __init__(self, tape: bytes, seed: int) -> None:
        super().__init__(seed)
        self.tape = iter(tape)

    def random(self) -> float:
        byte = next(self.tape, None)
        if byte is None:
            return super().random()
        return (byte + super().random()) / 256 if byte else 0.0

    def _randbelow(self, n: int) -> int:
        # Random's own version scrambles the order, so a smaller byte would not be a simpler choice.
        return min(int(self.random() * n), n - 1)


def row_count(rng: Random, size: int, least: int = 1) -> int:
    """From `least` to `size`; where `size` is in the hundreds, always close to it."""
    return rng.randint(size * 7 // 8 if size >= 100 else least, max(least, size))


def significant(value: float, digits: int = 3) -> float:
    """`value` made short to print, and moved into the course's range."""
    value = float(f"{value:.{digits}g}")
    return 0.0 if abs(value) < SMALLEST else max(-LARGEST, min(LARGEST, value))


def ordinary_number(rng: Random, size: int) -> float:
    """A number within ±5. Above size `SMALL`, a few have enough digits to expose rounding."""
    if size <= SMALL or (kind := rng.random()) < 0.4:
        return rng.choice(SHORT)
    return significant(rng.uniform(-5, 5), 2 if kind < 0.7 else 3 if kind < 0.93 else 8)


def wide_number(rng: Random) -> float:
    """A number of either sign and any allowed size, or now and then 0."""
    if rng.randrange(12) == 11:
        return 0.0
    return significant(rng.choice((1, -1)) * rng.randint(100, 1000) * 10.0 ** rng.randint(-8, 5))


def vector(rng: Random, size: int, length: int) -> Vector:
    """`length` ordinary numbers."""
    return [ordinary_number(rng, size) for _ in range(length)]


def matrix(rng: Random, size: int, n_rows: int, width: int) -> Matrix:
    """Rows of ordinary numbers. Some repeat an earlier row, though never as the same list."""
    rows: Matrix = []
    for _ in range(n_rows):
        repeats = rows and rng.randrange(8) == 7
        rows.append(list(rng.choice(rows)) if repeats else vector(rng, size, width))
    return rows


def labels(rng: Random, n_rows: int, n_classes: int = 2) -> list[int]:
    """Labels from 0 to `n_classes` - 1, sometimes lopsided, sorted, or with classes missing."""
    pool = list(range(n_classes))
    kind = rng.randrange(8)
    if kind == 5:
        pool += [rng.choice(pool)] * 6
    elif kind == 6:
        pool.remove(rng.choice(pool))
    y = [rng.choice(pool) for _ in range(n_rows)]
    return sorted(y) if kind == 7 else y


def require_in_range(*groups: Iterable[float]) -> None:
    """Every number is 0, or between 1e-6 and 1e8 in size."""
    require(all(x == 0 or SMALLEST <= abs(x) <= LARGEST for group in groups for x in group))


def require_no_cancellation(answer: float, bulk: float) -> None:
    """`answer` survives the rounding of intermediate values whose sizes add up to `bulk`."""
    require(1e-15 * bulk <= TOLERANCE / 10 * max(1.0, abs(answer)))


def fair_sum(terms: Sequence[float]) -> float:
    """The exact sum, provided that the order of adding changes it by under 0.1 tolerances."""
    exact = math.fsum(terms)
    require_no_cancellation(exact, math.fsum(map(abs, terms)))
    for order in (terms, reversed(terms)):
        total = 0.0
        for term in order:  # since Python 3.12, `sum` is more exact than a student's loop
            total += term
        require(abs(total - exact) <= TOLERANCE / 10 * max(1.0, abs(exact)))
    return exact


def is_exact_dot(a: Sequence[float], b: Sequence[float]) -> bool:
    """Whether a·b involves no rounding at all, in any order of adding."""
    products = [Fraction(x) * Fraction(y) for x, y in zip(a, b)]
    grain = max(product.denominator for product in products)
    return sum(map(abs, products)) * grain <= 2**53


def clearly_apart(a: float, b: float, scale: float = 0.0) -> bool:
    """Whether two values differ by 1e-6 of the larger, and of the `scale` that they came from."""
    return abs(a - b) > TOLERANCE * max(abs(a), abs(b), scale)
