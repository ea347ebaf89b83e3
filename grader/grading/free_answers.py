"""Answers that take no understanding: a constant, an argument, another exercise's, or a guess."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from grader.answers import close, is_sequence
from grader.bank.model import ANOTHER_EXERCISE, Bank, Batch
from grader.grading.run import CheckResult
from grader.grading.samples import AnswerPair, against_mistake, leaves, map_numbers, sample_of

# By how many standard deviations an answer must beat a guess. On the practice cases a guess does
# so about once in 4,000 tries. The secret cases are fewer, and only have to confirm it.
_LUCK = {False: 3.5, True: 2.0}


def is_free(bank: Bank, checked: CheckResult, wrong: list[AnswerPair]) -> bool:
    """Whether the answers are one constant, one argument, or those of another exercise."""
    answers = checked.replies.answers
    if all(each[-1] == answers[0][-1] for each in answers):
        return True
    for position in range(min(len(sample.arguments) for sample in wrong)):
        samples = (sample_of(bank, checked, case) for case in reversed(range(len(answers))))
        if all(close([s.got], s.arguments[position : position + 1]) for s in samples):
            return True
    near = bank.resemblance
    for theirs in _other_exercises(bank, checked.batch):
        # The other exercise turns some inputs down, and so has no answer for them.
        answered = [sample for sample in wrong if theirs.get(sample.case, True)]
        if (
            len(answered) > len(wrong) / 2
            and all(case in checked.wrong for case, answers in theirs.items() if answers)
            and all(close(s.got, against_mistake(s, theirs).want, near, near) for s in answered)
        ):
            return True
    return False


def share_beyond_free(bank: Bank, checked: CheckResult) -> float:
    """Of the cases that the best free answer gets wrong, the share that are right, from 0 to 1."""
    size = checked.batch.size
    right = size - len(checked.wrong)
    if right <= _LUCK[checked.batch.secret]:
        return 0.0
    free = _best_free_score(bank, checked.batch)
    spread = math.sqrt(max(free, 1) * max(0, 1 - free / size))
    if right <= free + _LUCK[checked.batch.secret] * spread:
        return 0.0
    return (right - free) / (size - free)


def order_is_the_task(wrong: list[AnswerPair]) -> bool:
    """Whether an argument, or the positions 0, 1, 2 ..., hold the right items, as in a sort."""

    def items(value: Any) -> list[str]:
        return sorted(map(repr, leaves(value)))

    def is_given(sample: AnswerPair) -> bool:
        wanted = items(sample.want)
        return wanted in map(items, (list(range(len(wanted))), sample.arguments, *sample.arguments))

    largest = wrong[-20:]
    return all(map(is_given, largest))


def _other_exercises(bank: Bank, batch: Batch) -> Iterator[dict[int, list[Any]]]:
    for mistake, theirs in zip(bank.mistakes, batch.mistaken):
        if mistake.id.startswith(ANOTHER_EXERCISE) and theirs:
            yield theirs


@lru_cache(maxsize=256)  # a class asks for it again and again
def _best_free_score(bank: Bank, batch: Batch) -> float:
    return max(_free_scores(bank, batch))


def _free_scores(bank: Bank, batch: Batch) -> Iterator[float]:
    """How many cases each free answer gets right; for a guess, on average."""
    allowed = [
        last.detail if last.kind in ("any", "exactly") else [last.example]
        for *_, last in batch.expected
    ]
    arguments = [
        {(n, position): v for n, step in enumerate(case) for position, v in enumerate(step[0])}
        for case in batch.cases
    ]
    as_text = repr if batch.expected[0][-1].kind == "relative" else _rounded_text
    texts = [[as_text(answer) for answer in answers] for answers in allowed]
    yield max(Counter(text for each in texts for text in each).values())
    yield from (batch.size - len(theirs) for theirs in _other_exercises(bank, batch))
    yield _guessing_by_shape(arguments, texts)
    for place in arguments[-1]:
        pairs = [(values.get(place), answers) for values, answers in zip(arguments, allowed)]
        yield sum(value in answers for value, answers in pairs)
        yield sum(_chance_of_drawing(answers, value) for value, answers in pairs)


def _rounded_text(answer: Any) -> str:
    """One constant is right for all the short answers that are within the tolerance of it."""
    text = repr(answer)
    return repr(map_numbers(lambda x: round(x, 5) + 0.0, answer)) if len(text) < 100 else text


def _guessing_by_shape(arguments: list[dict[Any, Any]], texts: list[list[str]]) -> float:
    """The guess is the answer to another case whose lists are as long."""
    groups: dict[tuple[int, ...], list[str]] = {}
    for values, answers in zip(arguments, texts):
        shape = tuple(len(v) for v in values.values() if isinstance(v, (list, tuple, str)))
        groups.setdefault(shape, []).append(answers[0])
    return sum(
        count * (count - 1) / (len(group) - 1)
        for group in groups.values()
        for count in Counter(group).values()
        if count > 1
    )


def _chance_of_drawing(answers: list[Any], pool: Any) -> float:
    """That a pick from `pool`, or one pick for each item, is one of the answers."""
    if not is_sequence(pool) or not pool or is_sequence(pool[0]):
        return 0.0
    return sum(
        math.prod(pool.count(item) / len(pool) for item in (each if is_sequence(each) else [each]))
        for each in answers
    )
