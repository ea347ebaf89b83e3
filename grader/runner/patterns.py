"""Diagnoses that fit any exercise: a regular relation between the answers and the right ones."""

import math
from collections.abc import Callable, Iterator
from itertools import permutations
from typing import Any, NamedTuple

from grader.answers import close, is_number, is_sequence
from grader.worker.values import ITSELF, Opaque, Raised

_LAZY = ("generator", "map", "zip", "filter", "range", "list_reverseiterator", "reversed", "dict_")
_ENOUGH_FAILURES = 3  # fewer can fit a numeric pattern by chance
_EARLY = "Is the `return` inside the loop?"
_LATE = "Is the result started afresh in each pass of the loop, or added to only after it?"


class Sample(NamedTuple):
    got: Any
    want: Any
    arguments: tuple[Any, ...]
    printed: str = ""


Relation = tuple[Callable[[Sample], bool], str]

_TRAITS: list[tuple[Callable[[Any], bool], str]] = [
    (
        lambda answer: not is_number(answer) and close(sum(_numbers(answer)), 1.0, 1e-4),
        "These do not add up to 1, as the right answer does. Are they all there, and all divided "
        "by their own total?",
    ),
    (
        lambda answer: all(x >= -1e-9 for x in _numbers(answer)),
        "The answer is negative, which the right one never is. Check the signs, and the order of "
        "each subtraction.",
    ),
    (
        lambda answer: all(x <= 1 + 1e-9 for x in _numbers(answer)),
        "The answer is above 1, which the right one never is. Check what is divided by what, and "
        "the brackets.",
    ),
    (
        lambda answer: not is_sequence(answer) or len(answer) < 2 or answer[1:] != answer[:-1],
        "All the items of the answer are equal. Are they one and the same list, or all computed "
        "from the same values?",
    ),
]


def of_form(wrong: list[Sample]) -> str | None:
    """The answers are the wrong kind of thing, whatever their values."""
    sentences = [_form(sample) for sample in wrong]
    commonest = max(set(sentences), key=lambda each: (sentences.count(each), each or ""))
    return commonest if sentences.count(commonest) >= 0.9 * len(wrong) else None


def of_value(wrong: list[Sample], right: list[Sample], names: list[str]) -> str | None:
    """The answers follow one rule, on the failing cases and on most of the others."""
    answered = [s for s in wrong if type(s.got) is not Raised and s.want is not None]
    if len(answered) < 0.8 * len(wrong):
        return None
    wrong = answered
    if len(wrong) >= _ENOUGH_FAILURES:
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
        or _wrong_length(wrong, names)
        or _left_at_zero(wrong)
        or _partly_right(wrong)
        or _impossible(wrong, right)
    )


def _is_rearranged(sample: Sample) -> bool:
    got, want = sorted(_numbers(sample.got)), sorted(_numbers(sample.want))
    return len(want) > 1 and close(got, want)


def _clipped(wrong: list[Sample], right: list[Sample]) -> str | None:
    if len(wrong) < _ENOUGH_FAILURES or not all(
        type(s.want) is type(s.got) is float for s in wrong
    ):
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


def _wrong_length(wrong: list[Sample], names: list[str]) -> str | None:
    if len(wrong) < _ENOUGH_FAILURES or not all(
        _kind(s.got) == _kind(s.want) in ("a list", "a set") for s in wrong
    ):
        return None
    subject, pairs = "The answer", [(s.got, s.want) for s in wrong]
    if all(len(got) == len(want) and _shape(got) and _shape(want) for got, want in pairs):
        subject, pairs = "The last list in the answer", [(got[-1], want[-1]) for got, want in pairs]
    extra = [len(got) - len(want) for got, want in pairs]
    if extra.count(0) > len(extra) / 2:
        return None
    lengths = [len(got) for got, _ in pairs]
    for position, name in enumerate(names if len(set(lengths)) > 1 else []):
        if lengths == [_size(sample, position) for sample in wrong]:
            return f"{subject} has as many items as `{name}`. Check what sets its length."
    if set(lengths) == {1}:
        return f"{subject} has a single item. Is an item added in every pass of the loop?"
    if set(extra) in ({1}, {-1}):
        amount = "many" if extra[0] > 0 else "few"
        return f"{subject} has one item too {amount}. Check where the loop starts and ends."
    if min(extra) >= 0 or max(extra) <= 0:
        amount = "many" if max(extra) > 0 else "few"
        return f"{subject} has too {amount} items. Check when items are added, and in which loop."
    return None


def _size(sample: Sample, position: int) -> int | None:
    argument = sample.arguments[position] if position < len(sample.arguments) else None
    return len(argument) if isinstance(argument, (list, str)) else None


def _left_at_zero(wrong: list[Sample]) -> str | None:
    pairs = [(list(_numbers(s.got)), list(_numbers(s.want))) for s in wrong]
    if len(pairs) < 10 or not all(len(got) == len(want) > 0 for got, want in pairs):
        return None
    for place, word, edge in ((0, "first", "starts"), (-1, "last", "ends")):
        if (
            not any(got[place] for got, _ in pairs)
            and sum(bool(want[place] % 1 and any(got)) for got, want in pairs) > len(pairs) / 3
        ):
            return f"The {word} number in the answer stays 0. Check where the loop {edge}."
    return None


def _partly_right(wrong: list[Sample]) -> str | None:
    if not all(
        is_sequence(s.got) and is_sequence(s.want) and len(s.got) == len(s.want) for s in wrong
    ):
        return None
    longer = [sample for sample in wrong if len(sample.want) > 1]
    if len(longer) < 10:
        return None
    verdicts = [list(map(close, s.got, s.want)) for s in longer]
    for word, others in (("first", slice(1, None)), ("last", slice(-1))):
        if all(all(each[others]) for each in verdicts):
            return f"Only the {word} item of the answer is wrong. Look at how that one is made."
    is_varied = len({repr(sample.want[0]) for sample in longer}) > 2
    if is_varied and len(longer) == len(wrong) and all(each[0] for each in verdicts):
        return (
            "The first item of the answer is right, but later ones are not. Look for a fixed "
            "index, or for something that one pass of the loop leaves behind for the next."
        )
    return None


def _impossible(wrong: list[Sample], right: list[Sample]) -> str | None:
    """Most of the answers lack a trait that all the right ones have."""
    wanted = [sample.want for sample in wrong + right if sample.want is not None]
    if len(wanted) < 100 or len(wrong) < 10:
        return None
    for has, sentence in _TRAITS:
        try:
            if sum(not has(s.got) for s in wrong) > 0.9 * len(wrong) and all(map(has, wanted)):
                return sentence
        except (TypeError, ArithmeticError):  # not that kind of answer
            continue
    return None


def _not_on_offer(wrong: list[Sample], right: list[Sample], names: list[str]) -> str | None:
    for position, name in enumerate(names):

        def offers(sample: Sample, value: Any, position: int = position) -> bool:
            options = sample.arguments[position : position + 1]
            return bool(options) and type(options[0]) is list and value in options[0]

        if (
            len(wrong) >= _ENOUGH_FAILURES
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
        return f"This is a {got.kind}, not {_kind(want)}. Collect its items before returning them."
    if type(got) is Opaque and got.kind.startswith("complex"):
        return "The answer is a complex number: a negative number is raised to a fractional power."
    if _kind(got) != _kind(want):
        return f"The answer is {_kind(got)}, where {_kind(want)} is wanted."
    if is_sequence(got) and got and want and _kind(got[0]) != _kind(want[0]):
        return f"Each item is {_kind(got[0])}, where {_kind(want[0])} is wanted."
    if _shape(got) != _shape(want) == _shape(got)[::-1]:
        return "The answer is transposed: its rows and columns are swapped."
    if not all(map(math.isfinite, _numbers(got))):
        return "The answer holds inf or nan: a step overflowed, or has no value for this input."
    return None


def _shape(value: Any) -> tuple[int, ...]:
    is_table = is_sequence(value) and value and all(map(is_sequence, value))
    return (len(value), *{len(row) for row in value}) if is_table else ()


def _kind(value: Any) -> str:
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
    pairs = [pair for s in wrong[:50] for pair in zip(_numbers(s.got), _numbers(s.want))]
    pairs = [(got, want) for got, want in pairs if is_number(got) and abs(want) > 1e-3]
    if len({want for _, want in pairs}) < _ENOUGH_FAILURES:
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


def _numbers(value: Any) -> Iterator[float]:
    return (leaf for leaf in _leaves(value) if isinstance(leaf, (int, float)))
