"""What can be said of wrong answers when no cause can be named."""

from collections.abc import Callable
from typing import Any

from grader.answers import close, is_number, is_sequence
from grader.bank.judge import LAW
from grader.course.index import ExerciseInfo
from grader.feedback.diagnose import sample_of
from grader.feedback.patterns import (
    ENOUGH_FAILURES,
    Sample,
    answered,
    kind_of,
    numbers_in,
    shape_of,
)
from grader.grading.run import CheckResult, ExerciseRun

_TRAITS: list[tuple[Callable[[Any], bool], str]] = [
    (
        lambda answer: not is_number(answer) and close(sum(numbers_in(answer)), 1.0, 1e-4),
        "These do not add up to 1, as the right answer does. Are they all there, and all divided "
        "by their own total?",
    ),
    (
        lambda answer: all(x >= -1e-9 for x in numbers_in(answer)),
        "The answer is negative, which the right one never is. Check the signs, and the order of "
        "each subtraction.",
    ),
    (
        lambda answer: all(x <= 1 + 1e-9 for x in numbers_in(answer)),
        "The answer is above 1, which the right one never is. Check what is divided by what, and "
        "the brackets.",
    ),
    (
        lambda answer: not is_sequence(answer) or len(answer) < 2 or answer[1:] != answer[:-1],
        "All the items of the answer are equal. Are they one and the same list, or all computed "
        "from the same values?",
    ),
]


def clue(exercise: ExerciseInfo, run: ExerciseRun, failing: CheckResult) -> str | None:
    wrong = answered([sample_of(failing, index, step) for index, step in failing.wrong.items()])
    if LAW in failing.wrong.values() or not wrong:
        return _narrow_down(run, failing)
    passed = (index for index in range(failing.batch.size) if index not in failing.wrong)
    return (
        _wrong_length(wrong, [] if exercise.is_class else exercise.parameters)
        or _partly_right(wrong)
        or _impossible(wrong, [sample_of(failing, index, LAW) for index in passed])
        or _narrow_down(run, failing)
    )


def _narrow_down(run: ExerciseRun, failing: CheckResult) -> str | None:
    """The kind of input that the failures are confined to."""
    if failing is not run.outcomes[0]:
        return None
    kinds = [each for each in run.bank.conditions if each[1].issuperset(failing.wrong)]
    if not kinds:
        return None
    words, cases = min(kinds, key=lambda each: len(each[1]))
    rate = len(failing.wrong) / len(cases)
    # Were the kind not to blame, this is the chance that all the other cases pass.
    by_chance = (1 - min(rate, 0.8)) ** (failing.batch.size - len(cases))
    if rate >= 0.6 and by_chance < 1e-3:
        return f"On ordinary inputs, this goes wrong only when {words}"
    return None


def _wrong_length(wrong: list[Sample], names: list[str]) -> str | None:
    if len(wrong) < ENOUGH_FAILURES or not all(
        kind_of(s.got) == kind_of(s.want) in ("a list", "a set") for s in wrong
    ):
        return None
    subject, pairs = "The answer", [(s.got, s.want) for s in wrong]
    if all(len(got) == len(want) and shape_of(got) and shape_of(want) for got, want in pairs):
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
        return f"{subject} has too {amount} items."
    return None


def _size(sample: Sample, position: int) -> int | None:
    argument = sample.arguments[position] if position < len(sample.arguments) else None
    return len(argument) if isinstance(argument, (list, str)) else None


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
