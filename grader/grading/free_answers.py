"""Answers that take no understanding: a constant, an argument or an item of one, another task's."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from grader.answers import close, is_sequence
from grader.bank.model import ANOTHER_EXERCISE, Bank, Batch
from grader.grading.run import CheckResult
from grader.grading.samples import AnswerPair, against_mistake, leaves, map_numbers


def is_free(bank: Bank, checked: CheckResult) -> bool:
    """Whether the answers are all made of one constant, or are all the same pick of an argument."""
    answers, cases = checked.replies.answers, checked.batch.cases
    if all(each[-1] == answers[0][-1] for each in answers):
        return True
    constant, picks = leaves(checked.answers(-1)[-1])[:1], set(_picks(cases[-1][-1][0]))
    for case in reversed(range(len(cases))):
        got, values = checked.answers(case)[-1], _picks(cases[case][-1][0])
        picks = {how for how in picks if how in values and close(got, values[how])}
        constant = constant if all([each] == constant for each in leaves(got)) else []
        if not (picks or constant):
            return False
    return True


def is_another_exercise(bank: Bank, checked: CheckResult, wrong: list[AnswerPair]) -> bool:
    near = bank.resemblance
    for mistake, theirs in zip(bank.mistakes, checked.batch.mistaken):
        if mistake.id.startswith(ANOTHER_EXERCISE) and theirs:
            # The other exercise turns some inputs down, and so has no answer for them.
            answered = [sample for sample in wrong if theirs.get(sample.case, True)]
            if (
                len(answered) > len(wrong) / 2
                and all(case in checked.wrong for case, answers in theirs.items() if answers)
                and all(close(s.got, against_mistake(s, theirs).want, near, near) for s in answered)
            ):
                return True
    return False


def beyond_free(bank: Bank, batch: Batch, right: int) -> float:
    """How far so many right cases go from the best free answer's count, at 0, to all, at 1."""
    free = _best_free_count(bank, batch)
    return (right - free) / max(1, batch.size - free)


@lru_cache(maxsize=256)  # a class asks for it again and again
def _best_free_count(bank: Bank, batch: Batch) -> int:
    allowed = [
        last.detail if last.kind in ("any", "exactly") else [last.example]
        for *_, last in batch.expected
    ]
    as_text = repr if batch.expected[0][-1].kind == "relative" else _rounded_text
    counts: Counter[object] = Counter(as_text(answer) for each in allowed for answer in each)
    for case, answers in zip(batch.cases, allowed):
        counts.update(how for how, value in _picks(case[-1][0]).items() if value in answers)
    return max(*counts.values(), *_other_tasks(bank, batch), 0)


def _other_tasks(bank: Bank, batch: Batch) -> Iterator[int]:
    for mistake, theirs in zip(bank.mistakes, batch.mistaken):
        if theirs and (
            mistake.id.startswith(ANOTHER_EXERCISE) or mistake.id in bank.misconceptions
        ):
            yield batch.size - len(theirs)


def _picks(arguments: tuple[Any, ...]) -> dict[tuple[int, str], Any]:
    """What can be handed back, by the argument's position and how it is picked."""
    picks = {(position, "whole"): value for position, value in enumerate(arguments)}
    for position, items in enumerate(arguments):
        if is_sequence(items) and items:
            picks |= {(position, "first"): items[0], (position, "last"): items[-1]}
            with contextlib.suppress(TypeError):
                picks |= {(position, "least"): min(items), (position, "greatest"): max(items)}
    return picks


def _rounded_text(answer: Any) -> str:
    """One constant is right for all the short answers that are within the tolerance of it."""
    text = repr(answer)
    return repr(map_numbers(lambda x: round(x, 5) + 0.0, answer)) if len(text) < 100 else text
