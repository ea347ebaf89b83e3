"""Name the cause of a failure, but only on evidence: a wrong diagnosis is worse than none."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from grader.answers import close
from grader.bank.judge import LAW, holds
from grader.bank.model import Bank
from grader.course.outline import Brief
from grader.report import Problem
from grader.runner import patterns
from grader.runner.patterns import Sample
from grader.runner.sitting import Outcome, Sitting
from grader.worker.values import Raised, decode

# Of the cases that either the student or a known mistake gets wrong, the share on which they must
# give the same answer. It is below 1 because they may break ties differently.
AGREEMENT = 0.9

_EXCEPTIONS = {
    "OverflowError": "A step overflows a float, although the answer itself fits in one. "
    "Rearrange the formula so that no value on the way gets huge.",
    "ZeroDivisionError": "A denominator is 0 for this input. The docstring says what is wanted.",
    "RecursionError": "The recursion never reaches a case that ends it, or goes too deep.",
    "IndexError": "An index runs past the end of a list or string. Which length should bound it?",
    "KeyError": "A key is looked up that is not in the dict for this input.",
    "UnboundLocalError": "A variable is read before anything has been assigned to it on this path.",
    "SystemExit": "The code calls `sys.exit()` or `exit()`. A function should return instead.",
    "PermissionError": "Graded code cannot use your files, the network or other processes.",
}


class Diagnosis(NamedTuple):
    sentence: str
    cases: list[int]  # the failing cases that show it
    is_listed: bool = False  # whether it is one of the exercise's known mistakes


def diagnose(brief: Brief, sitting: Sitting, failing: Outcome) -> Diagnosis | None:
    cases = list(failing.wrong)
    mistake = _matching_mistake(sitting, failing)
    if mistake and mistake.is_listed:
        return mistake
    batch = failing.batch
    wrong = [_sample(failing, index, step) for index, step in failing.wrong.items()]
    if form := patterns.of_form(wrong) if LAW not in failing.wrong.values() else None:
        return Diagnosis(form, cases)
    if sorted(sitting.parameters) == sorted(brief.parameters) != [] and (
        sitting.parameters != brief.parameters and not brief.is_class
    ):
        return Diagnosis(f"The parameters are in the wrong order. {_signature(brief)}", cases)
    if mistake:
        return mistake
    for symptom, sentence in sitting.bank.symptoms:
        seen = [holds(sitting.bank, symptom, s.got, s.want, *s.arguments) for s in wrong]
        if sum(seen) >= AGREEMENT * len(seen):
            return Diagnosis(sentence, [index for index, shows in zip(cases, seen) if shows])
    right = [_sample(failing, i, LAW) for i in range(batch.size) if i not in failing.wrong]
    pattern = patterns.of_value(wrong, right, [] if brief.is_class else brief.parameters)
    return Diagnosis(pattern, cases) if pattern else None


def explain_exception(
    brief: Brief, raised: Raised, left_undefined: Callable[[str], Problem | None]
) -> str | None:
    kinds, message = raised.kinds, raised.message
    if kinds[0] in ("NameError", "AttributeError", "ImportError"):
        for name in re.findall(r"'(\w+)'", message)[-2:]:
            if problem := left_undefined(name):
                return f"`{name}` was never defined, because of {problem.location}: {problem.cause}"
        if kinds[0] == "NameError":
            return "That name is not defined here. Is it misspelt, or is an import missing?"
    if kinds[0] == "TypeError" and not raised.location and "argument" in message:
        return f"The parameters do not match the stub's. {_signature(brief)}"
    if kinds[0] == "ValueError" and re.match("math domain error|expected a (pos|nonneg)", message):
        return "A logarithm or a root is taken of a number that is 0 or negative for this input."
    if kinds[0] == "EOFError" and "input()" in message:
        return "Take the values from the parameters, and remove the call to `input()`."
    return _EXCEPTIONS.get(kinds[0])


def _signature(brief: Brief) -> str:
    if brief.is_class:
        return "Keep the stub's `def` lines as they are."
    return f"It must be `{brief.name}({', '.join(brief.parameters)})`, with the stub's defaults."


def _sample(outcome: Outcome, index: int, step: int) -> Sample:
    batch = outcome.batch
    return Sample(
        outcome.answers(index)[step],
        batch.expected[index][step].example,
        batch.cases[index][step][0],
        outcome.replies.printed.get(index, ""),
    )


def _matching_mistake(sitting: Sitting, failing: Outcome) -> Diagnosis | None:
    bank = sitting.bank
    # A practice failure's diagnosis must not draw on secret cases.
    usable = [o for o in sitting.outcomes if not o.stop and o.batch.secret <= failing.batch.secret]
    best, best_rank = None, (False, 0.0)
    for number, (sentence, _) in enumerate(bank.mistakes):
        shared, either = _agreement(bank, failing, number)
        if not shared or len(shared) < AGREEMENT * either:
            continue
        everywhere = [_agreement(bank, outcome, number) for outcome in usable]
        if failing is not usable[0] and len(shared) < AGREEMENT * (either + everywhere[0][1]):
            continue  # the mistake fails the main check, which the student passes
        overall = sum(len(same) for same, _ in everywhere) / sum(count for _, count in everywhere)
        is_listed = number < bank.listed_mistakes
        if (rank := (is_listed, overall))[::-1] > best_rank[::-1]:
            best, best_rank = Diagnosis(sentence, shared, is_listed), rank
    return best


def _agreement(bank: Bank, outcome: Outcome, mistake: int) -> tuple[list[int], int]:
    """The cases on which both give the same wrong answer, and on how many either is wrong."""
    theirs = outcome.batch.mistaken[mistake]
    shared = [
        index
        for index in outcome.wrong
        if index in theirs
        and _same(outcome.replies.answers[index], theirs[index], bank.resemblance)
    ]
    return shared, len(outcome.wrong.keys() | theirs.keys())


def _same(answers: list[Any], others: list[Any], tolerance: float) -> bool:
    if answers == others:
        return True
    for answer, other in zip(map(decode, answers), map(decode, others)):
        if type(other) is Raised:
            if type(answer) is not Raised or answer.kinds[0] != other.kinds[0]:
                return False
        elif not close(answer, other, tolerance, tolerance) and repr(answer) != repr(other):
            return False
    return len(answers) == len(others)
