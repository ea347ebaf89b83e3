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
# give the same answer. It is below 1 because two ways to write one mistake can part at the edges.
AGREEMENT = 0.9
# Less will do when no other mistake comes half as near.
UNRIVALLED_AGREEMENT = 0.75
_ENOUGH_CASES = 4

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
_TYPE_ERRORS = {
    r"for \^": "In Python `^` is not a power. That is `**`.",
    "'NoneType'": "A value is None here. Does it come from a function with no `return`, or from a "
    "method that changes a list in place?",
    "not iterable|has no len": "A single value is used where a list of values is needed.",
    "not subscriptable": "Something that is not a list is indexed. Count the levels of nesting.",
    "not callable": "Something that is not a function is called. Does a variable hide a function "
    "of the same name, or is a `*` missing before a bracket?",
    "unhashable": "A list is used as a dict key or put in a set, which Python does not allow.",
    "indices must be|as an integer": "An index or a count must be an int here. Is it an item "
    "rather than its position, or the result of `/`?",
    "multiply sequence|only concatenate|operand.*'list'|real number, not list": "Arithmetic is "
    "done on a whole list. Plain lists need a loop over their items.",
    "positional argument": "A function is called with the wrong number of arguments.",
}


class Diagnosis(NamedTuple):
    sentence: str
    cases: list[int]  # the failing cases that show it
    is_listed: bool = False  # whether it is one of the exercise's known mistakes


def diagnose(brief: Brief, sitting: Sitting, failing: Outcome) -> Diagnosis | None:
    """The most specific cause that the answers bear out."""
    batch, cases = failing.batch, list(failing.wrong)
    mistake, agreement = _nearest_mistake(sitting, failing)
    if mistake and mistake.is_listed and agreement >= AGREEMENT:
        return mistake
    wrong = [_sample(failing, index, step) for index, step in failing.wrong.items()]
    breaks_law = LAW in failing.wrong.values()
    if sentence := _of_signature(brief, sitting, failing) or (
        None if breaks_law else patterns.of_form(wrong)
    ):
        return Diagnosis(sentence, cases)
    if mistake:
        return mistake
    symptoms = dict(sitting.bank.symptoms)
    law_sentence = symptoms.pop(batch.law, None)
    for symptom, sentence in symptoms.items():
        seen = [holds(sitting.bank, symptom, s.got, s.want, *s.arguments) for s in wrong]
        if sum(seen) >= AGREEMENT * len(seen):
            return Diagnosis(sentence, [index for index, shows in zip(cases, seen) if shows])
    if breaks_law:
        broken = [index for index, step in failing.wrong.items() if step == LAW]
        return Diagnosis(law_sentence, broken) if law_sentence else None
    right = [_sample(failing, i, LAW) for i in range(batch.size) if i not in failing.wrong]
    pattern = patterns.of_value(wrong, right, [] if brief.is_class else brief.parameters)
    return Diagnosis(pattern, cases) if pattern else None


def _of_signature(brief: Brief, sitting: Sitting, failing: Outcome) -> str | None:
    theirs, wanted = sitting.parameters, brief.parameters
    if theirs != wanted and sorted(theirs) == sorted(wanted):
        return f"The parameters are in the wrong order. {_signature(brief)}"
    for position, name in enumerate(wanted):
        omitting = {
            index
            for index, steps in enumerate(failing.batch.cases)
            if position >= len(steps[0][0]) and name not in steps[0][1]
        }
        # Were the default not to blame, this is the chance that every failure omits it.
        by_chance = (len(omitting) / failing.batch.size) ** len(failing.wrong)
        if omitting.issuperset(failing.wrong) and by_chance < 0.01:
            return f"This goes wrong only when `{name}` is left out. Is its default the stub's?"
    return None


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
    if kinds[0] == "TypeError":
        return next((text for clue, text in _TYPE_ERRORS.items() if re.search(clue, message)), None)
    if kinds[0] == "AttributeError" and "object has no attribute" in message:
        return "The object has no such attribute. Is it misspelt, never set, or of another type?"
    if kinds[0] == "ValueError" and "values to unpack" in message:
        return "The number of names does not match the number of values that are unpacked."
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


def _nearest_mistake(sitting: Sitting, failing: Outcome) -> tuple[Diagnosis | None, float]:
    bank, main = sitting.bank, sitting.outcomes[0]
    candidates = []
    for number, (sentence, _) in enumerate(bank.mistakes):
        shared, either = _agreement(bank, failing, number)
        if shared:
            # A mistake that fails the main check is not that of a student who passes it.
            either += 0 if failing is main else _agreement(bank, main, number)[1]
            diagnosis = Diagnosis(sentence, shared, number < bank.listed_mistakes)
            candidates.append((len(shared) / either, number, diagnosis))
    if not candidates:
        return None, 0.0
    # The other checks tell apart mistakes that look alike on this one, but a practice failure's
    # diagnosis must not draw on secret cases.
    usable = [o for o in sitting.outcomes if not o.stop and o.batch.secret <= failing.batch.secret]

    def rank(candidate: tuple[float, int, Diagnosis]) -> tuple[bool, float]:
        everywhere = [_agreement(bank, outcome, candidate[1]) for outcome in usable]
        overall = sum(len(same) for same, _ in everywhere) / sum(count for _, count in everywhere)
        return candidate[2].is_listed, overall

    highest = max(agreement for agreement, _, _ in candidates)
    leaders = [
        each for each in candidates if each[0] >= max(highest - 0.05, min(highest, AGREEMENT))
    ]
    agreement, _, best = max(leaders, key=rank)
    rival = max((a for a, _, d in candidates if d.sentence != best.sentence), default=0.0)
    is_unrivalled = len(best.cases) >= _ENOUGH_CASES and 2 * rival <= agreement
    is_enough = agreement >= (UNRIVALLED_AGREEMENT if is_unrivalled else AGREEMENT)
    return (best, agreement) if is_enough else (None, 0.0)


def _agreement(bank: Bank, outcome: Outcome, mistake: int) -> tuple[list[int], int]:
    """The cases on which both give the same wrong answer, and on how many either is wrong."""
    theirs = outcome.batch.mistaken[mistake]
    answers = outcome.replies.answers
    shared = [
        index
        for index in outcome.wrong
        if index in theirs and _same(answers[index], theirs[index], bank.resemblance)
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
