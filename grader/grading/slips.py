"""Find the slip that turns the right answers into a student's: a factor, an order, lost digits.

The points and the diagnoses both use this, so they agree on what was found.
"""

import math
from collections.abc import Callable, Iterator
from itertools import permutations, product
from typing import Any, NamedTuple

from grader.answers import close, is_number
from grader.grading.samples import AnswerPair, leaves, map_numbers, numbers_in

SMALL_ERROR = 1e-3
ENOUGH_FAILURES = 3  # fewer can fit a numeric pattern by chance

_EXACT = 1e-5  # a little over the judge's tolerance, which a factor magnifies
_MOST_DIGITS = 5  # rounding to more passes
_USUAL_CONSTANTS = (1.0, 100.0, 0.5, 2.0)
_PROBES = 5


def _transposed(rows: Any) -> Any:
    return [list(column) for column in zip(*rows, strict=True)]


def _sorted_numbers(value: Any) -> Any:
    return sorted(numbers_in(value)) or value


class Arrangement(NamedTuple):
    sentence: str
    rearrange: Callable[[Any], Any]
    is_any_order: bool = False  # then `rearrange` sorts, and is applied to both answers


_LAYOUTS = (
    Arrangement("The answer is transposed: its rows and columns are swapped.", _transposed),
    Arrangement("The answer is in reverse order.", lambda items: items[::-1]),
    Arrangement(
        "The right items are there, in the wrong order.",
        lambda items: sorted(items[:]),
        is_any_order=True,
    ),
    Arrangement(
        "The right numbers are there, but not in the right places. Check the layout.",
        _sorted_numbers,
        is_any_order=True,
    ),
)


class Size(NamedTuple):
    position: int  # of an argument that is a count or a list
    text: str  # `k`, or `len(X)`

    def of(self, sample: AnswerPair) -> int:
        argument = sample.arguments[self.position]
        return argument if type(argument) is int else len(argument)


class Factor(NamedTuple):
    """The constant, times one size, over another."""

    constant: float = 1.0
    top: Size | None = None
    bottom: Size | None = None

    def on(self, sample: AnswerPair) -> float:
        top = self.top.of(sample) if self.top else 1
        return self.constant * top / (self.bottom.of(sample) if self.bottom else 1)


class Slip(NamedTuple):
    """What is done to the right answer, in this order. With no part set, nothing is."""

    factor: Factor | None = None
    layout: Arrangement | None = None
    digits: int | None = None
    is_approximate: bool = False

    @property
    def parts(self) -> int:
        is_inexact = self.digits is not None or self.is_approximate
        return bool(self.factor) + bool(self.layout) + is_inexact

    def explains(self, sample: AnswerPair) -> bool:
        try:
            factor = self.factor.on(sample) if self.factor else 1
            if sample.is_allowed:  # one of many right answers, so the judge is asked
                if self.layout and self.layout.is_any_order:
                    return False
                got = self.layout.rearrange(sample.got) if self.layout else sample.got
                if sample.is_allowed(
                    map_numbers(lambda x: x / factor, got) if self.factor else got
                ):
                    return True
            want = map_numbers(lambda x: x * factor, sample.want) if self.factor else sample.want
            return self._matches(sample.got, want, min(1, abs(factor)))
        except (TypeError, ValueError, LookupError, ArithmeticError):  # not that kind of answer
            return False

    def _matches(self, got: Any, want: Any, scale: float) -> bool:
        """Errors shrink by `scale`, or any tiny answer would be near a tiny multiple."""
        if self.layout:
            want = self.layout.rearrange(want)
            got = self.layout.rearrange(got) if self.layout.is_any_order else got
        if type(got) is type(want) is dict:  # a share of 0 may be listed or left out
            got, want = dict.fromkeys(want, 0) | got, dict.fromkeys(got, 0) | want
        if self.digits is not None:
            return close(got, want, 0.0, 0.5001 * 10.0**-self.digits)
        if self.is_approximate:
            return close(got, want, SMALL_ERROR, SMALL_ERROR * scale)
        return close(got, want, _EXACT, _EXACT / 10 * scale)


def find_slip(
    wrong: list[AnswerPair], names: list[str], most: int = 2, misses: float = 0
) -> Slip | None:
    """The simplest slip, of at most `most` parts, that explains all but `misses` of `wrong`.

    `names` are the parameters, whose lengths a factor may be made of.
    """
    digits = _digits(wrong)
    factors = [None, *_factors(wrong, names, digits)] if most else [None]
    layouts = [None, *_LAYOUTS] if isinstance(wrong[-1].want, (list, tuple)) else [None]
    precisions: list[tuple[int | None, bool]] = [(None, False), (digits, False), (None, True)]
    slips = [
        Slip(factor, layout, *precision)
        for precision, layout, factor in product(dict.fromkeys(precisions), layouts, factors)
        if _leaves_enough(precision[0], abs(factor.constant) if factor else 1)
    ]
    for slip in sorted(slips, key=lambda each: each.parts):
        if slip.parts <= most and nearly_all(slip.explains, wrong[::-1], misses):
            return slip
    return None


def _leaves_enough(digits: int | None, constant: float) -> bool:
    """Whether rounding keeps something of the answer: whole numbers do only for percentages."""
    return digits is None or (constant == 100 if digits == 0 else constant >= 0.1)


def simple_slips(sample: AnswerPair, names: list[str]) -> Iterator[Slip]:
    """The usual factors, which one call can be too small to tell apart: a half, or a mean of 2."""
    yield from (Slip(Factor(constant)) for constant in (-1.0, 0.5, 2.0))
    yield from (
        Slip(each) for each in _shapes([sample], names) if bool(each.top) != bool(each.bottom)
    )


def nearly_all(
    holds: Callable[[AnswerPair], bool], samples: list[AnswerPair], misses: float
) -> bool:
    for sample in samples:
        try:
            misses -= not holds(sample)
        except (TypeError, ValueError, LookupError, ArithmeticError):  # not that kind of answer
            misses -= 1
        if misses < 0:
            return False
    return True


def _digits(wrong: list[AnswerPair]) -> int | None:
    """To how many decimals all the answers are rounded, if they are."""
    digits = 0
    for sample in wrong:
        for number in filter(is_number, numbers_in(sample.got)):
            while abs(round(number, digits) - number) > 1e-12 * abs(number):
                if (digits := digits + 1) > _MOST_DIGITS:
                    return None
    return digits


def _factors(wrong: list[AnswerPair], names: list[str], digits: int | None) -> list[Factor]:
    """Factors that fit the largest answers, which rounding and small errors blur least."""
    spread = wrong[:: len(wrong) // 25 + 1]
    alike = (s for s in spread if type(s.got) is dict or len(leaves(s.got)) == len(leaves(s.want)))
    measured = [(_magnitude(s.got), _magnitude(s.want), s) for s in alike]
    usable = [each for each in measured if 0 < each[0] < math.inf and 0 < each[1] < math.inf]
    probes = sorted(usable, key=lambda each: each[0])[-_PROBES:]
    # A constant can be fitted to any one answer, so an unusual one needs several.
    may_fit = len({want for _, want, _ in usable}) >= ENOUGH_FAILURES
    blur = 0.0 if digits is None else 10.0**-digits
    slack = [0.02 + blur * len(numbers_in(sample.got)) / got for got, _, sample in probes]
    fitted = []
    for shape in _shapes(spread, names) if probes else ():
        try:
            ratios = [got / (want * abs(shape.on(sample))) for got, want, sample in probes]
        except ArithmeticError:  # a size is 0
            continue
        middle = sorted(ratios)[len(ratios) // 2]
        is_unusual = may_fit and all(abs(middle / c - 1) > SMALL_ERROR for c in _USUAL_CONSTANTS)
        for constant in (*_USUAL_CONSTANTS, middle) if is_unusual else _USUAL_CONSTANTS:
            fits = [abs(ratio - constant) <= room * constant for ratio, room in zip(ratios, slack)]
            if constant and 2 * sum(fits) > len(fits):
                fitted += [shape._replace(constant=sign * constant) for sign in (1, -1)]
    return sorted((each for each in fitted if each != Factor()), key=_oddness)


def _oddness(factor: Factor) -> tuple[bool, int]:
    parts = (factor.constant != 1) + bool(factor.top) + bool(factor.bottom)
    return abs(factor.constant) not in _USUAL_CONSTANTS, parts


def _magnitude(value: Any) -> float:
    try:
        return math.fsum(map(abs, numbers_in(value)))
    except OverflowError:
        return math.inf


def _shapes(samples: list[AnswerPair], names: list[str]) -> Iterator[Factor]:
    """The factors with a constant of 1. Of sizes that are always equal, only the first is used."""
    sizes: dict[tuple[int, ...], Size] = {}
    # Beside no list, a whole number is the data rather than a count of it.
    has_lists = any(type(value) in (list, tuple, str) for value in samples[-1].arguments)
    for position, name in enumerate(names if has_lists else []):
        values = [sample.arguments[position : position + 1] for sample in samples]
        if all(each and (type(each[0]) in (int, list, tuple, str)) for each in values):
            size = Size(position, name if type(values[0][0]) is int else f"len({name})")
            sizes.setdefault(tuple(map(size.of, samples)), size)
    yield Factor()
    for size in sizes.values():
        yield from (Factor(bottom=size), Factor(top=size))
    yield from (Factor(1.0, top, bottom) for top, bottom in permutations(sizes.values(), 2))
