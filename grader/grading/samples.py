"""One answer beside the right one, which is what slips, patterns and clues are found in."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from grader.answers import is_number, is_sequence
from grader.bank.judge import is_allowed
from grader.bank.model import Bank
from grader.grading.run import CheckResult
from grader.worker.values import decode

Item = TypeVar("Item")

_CONTAINERS = {list, tuple, set, dict}


class AnswerPair(NamedTuple):
    case: int
    step: int
    got: Any
    want: Any
    arguments: tuple[Any, ...]
    printed: str = ""
    is_allowed: Callable[[Any], bool] | None = None  # where `want` is not the only right answer


def sample_of(bank: Bank, checked: CheckResult, case: int) -> AnswerPair:
    """The first wrong step of the case, or else its last step."""
    batch, step = checked.batch, checked.wrong.get(case, -1)
    expected = batch.expected[case][step]
    has_options = expected.kind in ("any", "exactly") and len(expected.detail) > 1
    return AnswerPair(
        case,
        step,
        decode(checked.replies.answers[case][step]),
        expected.example,
        batch.cases[case][step][0],
        checked.replies.printed.get(case, ""),
        partial(is_allowed, bank, expected=expected)
        if has_options or expected.kind == "judged"
        else None,
    )


def wrong_samples(bank: Bank, checked: CheckResult) -> list[AnswerPair]:
    return [sample_of(bank, checked, case) for case in checked.wrong]


def against_mistake(sample: AnswerPair, mistaken: dict[int, list[Any]]) -> AnswerPair:
    """The sample, with a known mistake's answer where the right one was."""
    if sample.case not in mistaken:
        return sample
    answers = mistaken[sample.case]
    want = decode(answers[sample.step]) if answers and sample.step < len(answers) else None
    return sample._replace(want=want, is_allowed=None)


def spread(cases: list[Item], count: int) -> list[Item]:
    """At most `count` of the cases, evenly apart."""
    return cases if len(cases) <= count else [cases[n * len(cases) // count] for n in range(count)]


def map_numbers(change: Callable[[Any], Any], value: Any) -> Any:
    if is_sequence(value):
        return [map_numbers(change, item) for item in value]
    if type(value) is dict:
        return {key: map_numbers(change, item) for key, item in value.items()}
    return change(value) if is_number(value) else value


def leaves(value: Any) -> list[Any]:
    if type(value) not in _CONTAINERS:
        return [value]
    items = list(value.values() if type(value) is dict else value)
    if _CONTAINERS.isdisjoint(map(type, items)):
        return items
    return [leaf for item in items for leaf in leaves(item)]


def numbers_in(value: Any) -> list[float]:
    return [leaf for leaf in leaves(value) if isinstance(leaf, (int, float))]


def is_finite(value: Any) -> bool:
    return all(math.isfinite(leaf) for leaf in leaves(value) if type(leaf) is float)
