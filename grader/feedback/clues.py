"""What can be said of wrong answers when no cause can be named."""

from collections.abc import Callable
from typing import Any

from grader.answers import close, is_number, is_sequence
from grader.feedback.exceptions import meaning_of
from grader.feedback.patterns import Diagnosis, kind_of, shape_of, where
from grader.grading.samples import Sample, is_finite, numbers_in
from grader.grading.slips import ENOUGH_FAILURES
from grader.worker.values import Raised

_TRAITS: list[tuple[Callable[[Any], bool], str]] = [
    (
        lambda answer: not is_number(answer) and close(sum(numbers_in(answer)), 1.0, 1e-4),
        "These do not add up to 1, as the right answer does. Are they all there, and all divided "
        "by their own total?",
    ),
    (
        lambda answer: all(x >= -1e-9 for x in numbers_in(answer)),
        "The answer is negative, which the right one never is.",
    ),
    (
        lambda answer: all(x <= 1 + 1e-9 for x in numbers_in(answer)),
        "The answer is above 1, which the right one never is.",
    ),
]


def of_answer(answer: Any) -> str | None:
    """What one answer means, if it is no real answer at all."""
    if type(answer) is Raised:
        return meaning_of(answer)
    if answer is None:
        return "Nothing is returned for this input. Is a `return` missing on this path?"
    if not is_finite(answer):
        return (
            "The answer holds inf or nan: a step overflowed, divided by 0 or took the logarithm "
            "of 0. Where Python would raise an exception, numpy carries on with these."
        )
    return None


def clue(wrong: list[Sample], right: list[Sample], names: list[str]) -> Diagnosis | None:
    return _wrong_length(wrong, names) or _one_wrong_item(wrong) or _impossible(wrong, right)


def _wrong_length(wrong: list[Sample], names: list[str]) -> Diagnosis | None:
    if len(wrong) < ENOUGH_FAILURES or not all(
        kind_of(s.got) == kind_of(s.want) in ("a list", "a set") for s in wrong
    ):
        return None
    subject = "The answer"
    if all(len(s.got) == len(s.want) and shape_of(s.got) and shape_of(s.want) for s in wrong):
        subject = "The last list in the answer"
        wrong = [sample._replace(got=sample.got[-1], want=sample.want[-1]) for sample in wrong]
    differing = [sample for sample in wrong if len(sample.got) != len(sample.want)]
    if len(differing) < len(wrong) / 2:
        return None
    words = _length_in_words(wrong, {len(s.got) - len(s.want) for s in differing}, names)
    return Diagnosis(f"{subject} {words}", [s.case for s in differing]) if words else None


def _length_in_words(wrong: list[Sample], extra: set[int], names: list[str]) -> str | None:
    lengths = [len(sample.got) for sample in wrong]
    for position, name in enumerate(names if len(set(lengths)) > 1 else []):
        if lengths == [_size(sample, position) for sample in wrong]:
            return f"has as many items as `{name}`. Check what sets its length."
    if set(lengths) == {1} and max(extra) < 0:
        return "has a single item. Is an item added in every pass of the loop?"
    amount = "many" if max(extra) > 0 else "few"
    if extra in ({1}, {-1}):
        return f"has one item too {amount}."
    return f"has too {amount} items." if min(extra) > 0 or max(extra) < 0 else None


def _size(sample: Sample, position: int) -> int | None:
    argument = sample.arguments[position] if position < len(sample.arguments) else None
    return len(argument) if isinstance(argument, (list, str)) else None


def _one_wrong_item(wrong: list[Sample]) -> Diagnosis | None:
    if not all(
        is_sequence(s.got) and is_sequence(s.want) and len(s.got) == len(s.want) for s in wrong
    ):
        return None
    longer = [sample for sample in wrong if len(sample.want) > 1]
    for word, others in (("first", slice(1, None)), ("last", slice(-1))):
        if len(longer) >= 10 and all(close(s.got[others], s.want[others]) for s in longer):
            sentence = f"Only the {word} item of the answer is wrong. Look at how that one is made."
            return Diagnosis(sentence, [sample.case for sample in longer])
    return None


def _impossible(wrong: list[Sample], right: list[Sample]) -> Diagnosis | None:
    """Most of the answers lack a trait that all the right ones have."""
    wanted = [sample.want for sample in wrong + right if sample.want is not None]
    if len(wanted) < 100 or len(wrong) < 10:
        return None
    for has, sentence in _TRAITS:
        try:
            lacking = all(map(has, wanted)) and where(lambda s: not has(s.got), sentence, wrong)  # noqa: B023
        except (TypeError, ArithmeticError):  # not that kind of answer
            continue
        if lacking and len(lacking.cases) > 0.9 * len(wrong):
            return lacking
    return None
