"""Find the slip that turns the right answers into a student's: a factor, an order, lost digits.

The points and the diagnoses both use this, so they agree on what was found.
"""

import math
from collections.abc import Callable, Iterator
from itertools import permutations
from typing import Any, NamedTuple

from grader.answers import close, is_number
from grader.bank.judge import LAW
from grader.grading.samples import AnswerPair, leaves, map_numbers, numbers_in
from grader.worker.values import Raised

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
    """The one thing that is done to the right answer."""

    factor: Factor | None = None
    layout: Arrangement | None = None
    digits: int | None = None
    is_approximate: bool = False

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
            return close(got, want, SMALL_ERROR, SMALL_ERROR)
        return close(got, want, _EXACT, _EXACT / 10 * scale)


def find_slip(wrong: list[AnswerPair], names: list[str], misses: float = 0) -> Slip | None:
    """The simplest slip that explains all but `misses` of `wrong`.

    `names` are the parameters, whose lengths a factor may be made of.
    """
    layouts = _LAYOUTS if isinstance(wrong[-1].want, (list, tuple)) else ()
    slips = [*map(Slip, _factors(wrong, names)), *(Slip(layout=each) for each in layouts)]
    if digits := _digits(wrong):  # rounding to none leaves too little of the answer
        slips.append(Slip(digits=digits))
    slips.append(Slip(is_approximate=True))
    return next((each for each in slips if nearly_all(each.explains, wrong[::-1], misses)), None)


def slip_behind(wrong: list[AnswerPair], names: list[str]) -> Slip | None:
    """The slip that earns points: it explains every wrong answer, and is not the task itself."""

    def items(value: Any) -> list[str]:
        return sorted(map(repr, leaves(value)))

    def is_given(sample: AnswerPair) -> bool:
        """Whether an argument, or the positions 0, 1, 2 ..., hold the right items, as in a sort."""
        wanted = items(sample.want)
        return wanted in map(items, (list(range(len(wanted))), sample.arguments, *sample.arguments))

    if any(each.step == LAW or type(each.got) is Raised for each in wrong):
        return None
    slip = find_slip(wrong, names)
    is_any_order = slip and slip.layout and slip.layout.is_any_order
    return None if is_any_order and all(map(is_given, wrong[-20:])) else slip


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


def _factors(wrong: list[AnswerPair], names: list[str]) -> list[Factor]:
    """Factors that fit the largest answers, which small errors blur least."""
    spread = wrong[:: len(wrong) // 25 + 1]
    alike = (s for s in spread if type(s.got) is dict or len(leaves(s.got)) == len(leaves(s.want)))
    measured = [(_magnitude(s.got), _magnitude(s.want), s) for s in alike]
    usable = [each for each in measured if 0 < each[0] < math.inf and 0 < each[1] < math.inf]
    probes = sorted(usable, key=lambda each: each[0])[-_PROBES:]
    # A constant can be fitted to any one answer, so an unusual one needs several.
    may_fit = len({want for _, want, _ in usable}) >= ENOUGH_FAILURES
    fitted = []
    for shape in _shapes(spread, names) if probes else ():
        try:
            ratios = [got / (want * abs(shape.on(sample))) for got, want, sample in probes]
        except ArithmeticError:  # a size is 0
            continue
        middle = sorted(ratios)[len(ratios) // 2]
        is_unusual = may_fit and all(abs(middle / c - 1) > SMALL_ERROR for c in _USUAL_CONSTANTS)
        for constant in (*_USUAL_CONSTANTS, middle) if is_unusual else _USUAL_CONSTANTS:
            fits = [abs(ratio - constant) <= 0.02 * constant for ratio in ratios]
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
