"""Decide whether a case's answers are right."""

from typing import Any

from grader.answers import close, same_types
from grader.bank.model import Bank, Batch, Expected, Judge
from grader.worker.calls import EXACT_TYPES
from grader.worker.values import ITSELF, Raised

LAW = -1

# What a judge raises when an answer has the wrong type or shape.
WRONG_SHAPE = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError)


def verdict(judge: Judge, *arguments: Any) -> bool | str:
    """True if the judge accepts. Otherwise False, or its sentence on what is wrong."""
    try:
        said = judge(*arguments)
        return said if isinstance(said, str) else bool(said)
    except WRONG_SHAPE:
        return False


def holds(bank: Bank, judge: str, *arguments: Any) -> bool:
    return verdict(bank.function(judge), *arguments) is True


def objection(bank: Bank, answer: Any, expected: Expected) -> str:
    """What the step's judge says against the answer, if it has a judge that says anything."""
    if expected.kind != "judged" or type(answer) is Raised:
        return ""
    said = verdict(bank.function(expected.judge), answer, *expected.detail)
    return said if isinstance(said, str) else ""


def is_allowed(bank: Bank, answer: Any, expected: Expected) -> bool:
    kind = expected.kind
    if kind == "close":
        # A method with nothing to return may as well return `self`.
        return close(answer, expected.example) or (expected.example is None and answer == ITSELF)
    if type(answer) is Raised:
        return kind == "raises" and expected.detail in answer.kinds
    if kind == "judged":
        return holds(bank, expected.judge, answer, *expected.detail)
    if kind == "relative":
        return close(answer, expected.example, absolute=0.0)
    if kind == "any":
        return any(close(answer, option) for option in expected.detail)
    return kind == "exactly" and any(close(answer, each, 0.0, 0.0) for each in expected.detail)


def _has_its_types(answer: Any, expected: Expected) -> bool:
    if expected.kind in ("raises", "judged") or answer == ITSELF:
        return True
    options = expected.detail or [expected.example]
    return any(close(answer, each) and same_types(answer, each) for each in options)


def wrong_step(bank: Bank, batch: Batch, index: int, answers: list[Any]) -> int | None:
    """The first step with a wrong answer, `LAW` if only the law is broken, or None."""
    expected = batch.expected[index]
    for step, answer in enumerate(answers):
        if not is_allowed(bank, answer, expected[step]):
            return step
        if batch.flags & EXACT_TYPES and not _has_its_types(answer, expected[step]):
            return step
    if len(answers) < len(expected):
        return len(answers) - 1
    if batch.law and not holds(bank, batch.law, answers, [s[0] for s in batch.cases[index]]):
        return LAW
    return None
