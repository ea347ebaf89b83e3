"""Diagnoses that fit any exercise: a regular relation between the answers and the right ones."""

import math
from collections.abc import Callable, Iterator
from itertools import permutations
from typing import Any, NamedTuple

from grader.answers import close, is_number, is_sequence
from grader.worker.values import ITSELF, Opaque, Raised

_LAZY = ("generator", "map", "zip", "filter", "range", "list_reverseiterator", "reversed", "dict_")
ENOUGH_FAILURES = 3  # fewer can fit a numeric pattern by chance
_EARLY = "Is the `return` inside the loop?"
_LATE = "Is the result started afresh in each pass of the loop, or added to only after it?"


class Sample(NamedTuple):
    got: Any
    want: Any
    arguments: tuple[Any, ...]
    printed: str = ""


Relation = tuple[Callable[[Sample], bool], str]


def of_form(wrong: list[Sample]) -> str | None:
    """The answers are the wrong kind of thing, whatever their values."""
    sentences = [_form(sample) for sample in wrong]
    commonest = max(set(sentences), key=lambda each: (sentences.count(each), each or ""))
    return commonest if sentences.count(commonest) >= 0.9 * len(wrong) else None


def answered(wrong: list[Sample]) -> list[Sample]:
    """The samples with two values to compare; none, if too many are exceptions."""
    kept = [s for s in wrong if type(s.got) is not Raised and s.want is not None]
    return kept if len(kept) >= 0.8 * len(wrong) else []


def of_value(wrong: list[Sample], right: list[Sample], names: list[str]) -> str | None:
    """The answers follow one rule, on the failing cases and on most of the others."""
    if not (wrong := answered(wrong)):
        return None
    if len(wrong) >= ENOUGH_FAILURES:
        for holds, sentence in _relations(wrong, right, names):
            # A rule that the right answers follow too explains nothing.
            if (
                _nearly_all(holds, wrong, 0.05 * len(wrong))
                and _nearly_all(holds, right, 0.2 * (len(wrong) + len(right)))
                and not _nearly_all(holds, [s._replace(got=s.want) for s in wrong], len(wrong) / 2)
            ):
                return sentence
    if _nearly_all(lambda s: is_sequence(s.got) and close(sorted(s.got), sorted(s.want)), wrong, 0):
        return "The right items are there, in the wrong order."
    if _nearly_all(_is_rearranged, wrong, 0):
        return "The right numbers are there, but not in the right places. Check the layout."
    return (
        _clipped(wrong, right)
        or _near_miss(wrong)
        or _not_on_offer(wrong, right, names)
        or _left_at_zero(wrong)
    )


def _is_rearranged(sample: Sample) -> bool:
    got, want = sorted(numbers_in(sample.got)), sorted(numbers_in(sample.want))
    return len(want) > 1 and close(got, want)


def _clipped(wrong: list[Sample], right: list[Sample]) -> str | None:
    if len(wrong) < ENOUGH_FAILURES or not all(type(s.want) is type(s.got) is float for s in wrong):
        return None
    answers = [sample.got for sample in wrong + right if is_number(sample.got)]
    limit = wrong[0].got
    varies = len(set(answers)) > 2  # or the limit is just the usual answer
    if len(right) > len(wrong) and varies and all(sample.got == limit for sample in wrong):
        if limit == min(answers) and all(sample.want < limit for sample in wrong):
            return f"The answer never goes below {limit:.6g}, though it should. Is it clipped?"
        if limit == max(answers) and all(sample.want > limit for sample in wrong):
            return f"The answer never goes above {limit:.6g}, though it should. Is it clipped?"
    return None


def _near_miss(wrong: list[Sample]) -> str | None:
    if all(close(s.got, s.want, 1e-3, 1e-3) and type(s.want) is not int for s in wrong):
        return (
            "The answer is close, but not close enough. Look for rounding, clipping, an early "
            "stop, an approximate constant, or a small number added for safety."
        )
    return None


def _left_at_zero(wrong: list[Sample]) -> str | None:
    pairs = [(list(numbers_in(s.got)), list(numbers_in(s.want))) for s in wrong]
    if len(pairs) < 10 or not all(len(got) == len(want) > 0 for got, want in pairs):
        return None
    for place, word, edge in ((0, "first", "starts"), (-1, "last", "ends")):
        if (
            not any(got[place] for got, _ in pairs)
            and sum(bool(want[place] % 1 and any(got)) for got, want in pairs) > len(pairs) / 3
        ):
            return f"The {word} number in the answer stays 0. Check where the loop {edge}."
    return None


def _not_on_offer(wrong: list[Sample], right: list[Sample], names: list[str]) -> str | None:
    for position, name in enumerate(names):

        def offers(sample: Sample, value: Any, position: int = position) -> bool:
            options = sample.arguments[position : position + 1]
            return bool(options) and type(options[0]) is list and value in options[0]

        if (
            len(wrong) >= ENOUGH_FAILURES
            and all(offers(sample, sample.want) for sample in wrong + right)
            and sum(not offers(sample, sample.got) for sample in wrong) >= 0.9 * len(wrong)
        ):
            return f"The answer must be one of the items of `{name}`, and this is not."
    return None


def _nearly_all(holds: Callable[[Sample], bool], samples: list[Sample], misses: float) -> bool:
    for sample in samples:
        try:
            misses -= not holds(sample)
        except (TypeError, ValueError, LookupError, ArithmeticError):  # not that kind of answer
            misses -= 1
        if misses < 0:
            return False
    return True


def _form(sample: Sample) -> str | None:
    got, want = sample.got, sample.want
    if type(got) is Raised or want is None:
        return None
    if want == ITSELF:
        return "This method must end by returning `self`."
    if got is None:
        if sample.printed.strip() and any(str(n)[:4] in sample.printed for n in _leaves(want)):
            return "The answer is printed, but not returned. The caller only gets what is returned."
        return (
            "Nothing is returned, so the caller gets None. Is a `return` missing on this path, or "
            "is the value that it returns None?"
        )
    if type(got) is Opaque and got.kind.startswith(_LAZY):
        return (
            f"This is a {got.kind}, not {kind_of(want)}. Collect its items before returning them."
        )
    if type(got) is Opaque and got.kind.startswith("complex"):
        return "The answer is a complex number: a negative number is raised to a fractional power."
    if kind_of(got) != kind_of(want):
        return f"The answer is {kind_of(got)}, where {kind_of(want)} is wanted."
    if is_sequence(got) and got and want and kind_of(got[0]) != kind_of(want[0]):
        return f"Each item is {kind_of(got[0])}, where {kind_of(want[0])} is wanted."
    if shape_of(got) != shape_of(want) == shape_of(got)[::-1]:
        return "The answer is transposed: its rows and columns are swapped."
    if not all(map(math.isfinite, numbers_in(got))):
        return "The answer holds inf or nan: a step overflowed, or has no value for this input."
    return None


def shape_of(value: Any) -> tuple[int, ...]:
    is_table = is_sequence(value) and value and all(map(is_sequence, value))
    return (len(value), *{len(row) for row in value}) if is_table else ()


def kind_of(value: Any) -> str:
    if isinstance(value, (int, float)):
        return "a number"
    if is_sequence(value):
        return "a list"
    names = {str: "a string", set: "a set", dict: "a dict", type(None): "None"}
    return names.get(type(value), "an object of another kind")


def _relations(wrong: list[Sample], right: list[Sample], names: list[str]) -> Iterator[Relation]:
    first = wrong[0].got
    if first in ([], {}, set()):
        yield (lambda s: s.got == first), "The answer is empty. Are its items ever added to it?"
    is_varied = len({repr(sample.want) for sample in wrong}) > 1 or len(wrong) > 20
    if is_varied and all(sample.got == first for sample in wrong + right):
        yield (
            (lambda s: s.got == first),
            (
                "The answer is the same whatever the input. Is the result ever updated, and is it "
                "returned only after the loop?"
            ),
        )
    for position, name in enumerate(names):
        yield _is_argument(position), f"This is `{name}` as it came in. Is the result ever kept?"
    yield _mapped(lambda x: -x), "The sign is flipped: this is minus the right answer."
    yield _mapped(lambda x: 1 - x), "This is 1 minus the right answer."
    yield (
        _mapped(lambda x: 100 * x),
        "This is a percentage. The answer is a fraction, not times 100.",
    )
    yield (
        lambda s: close(s.got, [list(column) for column in zip(*s.want, strict=True)]),
        "The answer is transposed: its rows and columns are swapped.",
    )
    yield (lambda s: close(s.got, s.want[::-1])), "The answer is in reverse order."
    yield (lambda s: close(s.got, s.want[:-1])), "The last item is missing."
    yield (lambda s: close(s.got, s.want[1:])), "The first item is missing."
    yield (lambda s: close(s.got, s.want[:1])), "Only the first item is there. " + _EARLY
    yield (lambda s: close(s.got, s.want[-1:])), "Only the last item is there. " + _LATE
    yield (
        (lambda s: close(s.got, s.want[-1:] * len(s.want))),
        (
            "Every item equals the last one. Are they all one and the same list, or all made from "
            "the loop's last value?"
        ),
    )
    for digits in range(6):
        yield (
            _mapped(lambda x, digits=digits: round(x, digits), 1e-12),
            f"The answer is rounded to {digits} decimals. Return it unrounded.",
        )
    yield _mapped(math.trunc), "The fraction is cut off, as `//` or `int` would do."
    yield _mapped(abs), "This is the absolute value of the right answer, which can be negative."
    yield _mapped(lambda x: x * x), "This is the square of the right answer."
    yield _mapped(math.sqrt), "This is the square root of the right answer."
    yield _mapped(lambda x: 1 / x if x else 0), "This is 1 over the right answer: upside down."
    yield _mapped(math.log), "This is the logarithm of the right answer."
    yield _mapped(math.exp), "This is e to the power of the right answer. Is a logarithm missing?"
    yield from _size_errors(wrong[0], names)
    yield from _constant_errors(wrong)


def _is_argument(position: int) -> Callable[[Sample], bool]:
    return lambda s: s.got == s.arguments[position]


def _size_errors(example: Sample, names: list[str]) -> Iterator[Relation]:
    sizes = {
        position: name if type(value) is int else f"len({name})"
        for position, (name, value) in enumerate(zip(names, example.arguments))
        if type(value) in (int, list)
    }
    for position, size in sizes.items():
        advice = "Is a sum wanted, or a mean?"
        yield _scaled(None, position), f"This is the right answer divided by {size}. {advice}"
        yield _scaled(position, None), f"This is the right answer times {size}. {advice}"
    for (top, wanted), (bottom, used) in permutations(sizes.items(), 2):
        yield _scaled(top, bottom), f"This divides by {used}, where it should divide by {wanted}."


def _constant_errors(wrong: list[Sample]) -> Iterator[Relation]:
    pairs = [pair for s in wrong[:50] for pair in zip(numbers_in(s.got), numbers_in(s.want))]
    pairs = [(got, want) for got, want in pairs if is_number(got) and abs(want) > 1e-3]
    if len({want for _, want in pairs}) < ENOUGH_FAILURES:
        return
    factor = sorted(got / want for got, want in pairs)[len(pairs) // 2]
    offset = sorted(got - want for got, want in pairs)[len(pairs) // 2]
    if abs(factor - 1) > 1e-3 and factor:
        yield (
            _mapped(lambda x: factor * x),
            f"The answer is always {factor:.6g} times the right one.",
        )
    if abs(offset) > 1e-3:
        direction = "large" if offset > 0 else "small"
        yield (
            _mapped(lambda x: x + offset),
            f"The answer is always too {direction} by {abs(offset):.6g}.",
        )


def _mapped(change: Callable[..., Any], tolerance: float = 1e-5) -> Callable[[Sample], bool]:
    return lambda s: close(s.got, _map_numbers(change, s.want), tolerance, tolerance)


def _scaled(top: int | None, bottom: int | None) -> Callable[[Sample], bool]:
    def size(sample: Sample, position: int | None) -> int:
        argument: Any = 1 if position is None else sample.arguments[position]
        return argument if type(argument) is int else len(argument)

    return lambda s: _mapped(lambda x: x * size(s, top) / size(s, bottom))(s)


def _map_numbers(change: Callable[[Any], Any], value: Any) -> Any:
    if is_sequence(value):
        return [_map_numbers(change, item) for item in value]
    if type(value) is dict:
        return {key: _map_numbers(change, item) for key, item in value.items()}
    return change(value) if is_number(value) else value


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, (list, tuple, set, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value


def numbers_in(value: Any) -> Iterator[float]:
    return (leaf for leaf in _leaves(value) if isinstance(leaf, (int, float)))
