"""Name the cause of a failure, but only on evidence: a wrong diagnosis is worse than none."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from grader.answers import close
from grader.bank.judge import LAW, holds
from grader.bank.model import Bank
from grader.course.index import ExerciseInfo
from grader.feedback import patterns
from grader.feedback.patterns import Sample
from grader.grading.run import CheckResult, ExerciseRun
from grader.report import Problem
from grader.worker.values import Raised, decode

# Of the cases that either the student or a known mistake gets wrong, the share on which they must
# give the same answer. It is below 1 because two ways to write one mistake can part at the edges.
AGREEMENT = 0.9
# Less will do when no other mistake comes half as near.
UNRIVALLED_AGREEMENT = 0.75
_ENOUGH_CASES = 3

_RIVAL_AGREEMENT = UNRIVALLED_AGREEMENT / 2  # a mistake that agrees less has no say

_NONE = (
    "A value is None here. Does it come from a function with no `return`, from a method that "
    "changes a list in place, or from a variable that starts as None?"
)

# For each kind of exception: what its message may hold, and what that means. The first fit wins.
_EXCEPTIONS = {
    "OverflowError": {
        "": "A step overflows a float, although the answer itself fits in one. Rearrange the "
        "formula so that no value on the way gets huge."
    },
    "ZeroDivisionError": {
        "": "A denominator is 0 for this input. Is it the one you mean, and is that case dealt "
        "with before you divide?"
    },
    "RecursionError": {"": "The recursion never reaches a case that ends it, or goes too deep."},
    "IndexError": {
        "assignment": "A value is stored at a position that the list does not have. Assigning "
        "does not make a list longer: check the list's length, and the index.",
        "": "An index runs past the end of a list or string. Is it the right index, and which "
        "length should bound it?",
    },
    "KeyError": {"": "A key is looked up that is not in the dict for this input."},
    "NameError": {"": "That name is not defined here. Is it misspelt, or is an import missing?"},
    "UnboundLocalError": {
        "": "A variable is read before anything has been assigned to it on this path. Assigning "
        "to a name anywhere in a function also hides any function of that name."
    },
    "AttributeError": {
        "^module": "The module has nothing of that name. Check its spelling, and where it lives.",
        "'NoneType'": _NONE,
        "no attribute": "The object has no such attribute. Is it misspelt, never set, or of "
        "another type?",
    },
    "AssertionError": {"": "An `assert` fails on an input that the docstring allows."},
    "RuntimeError": {"changed size": "A dict or a set is changed while a loop runs over it."},
    "EOFError": {
        r"input\(\)": "Take the values from the parameters, and remove the call to `input()`."
    },
    "SystemExit": {
        "": "The code calls `sys.exit()` or `exit()`. A function should return instead."
    },
    "PermissionError": {"": "Graded code cannot use your files, the network or other processes."},
    "StatisticsError": {"at least": "A statistic is taken of too few values for this input."},
    "TypeError": {
        "exceptions must derive": "`raise` is for errors. Give the answer back with `return`.",
        r"for \^": "In Python `^` is not a power. That is `**`.",
        "NoneType": _NONE,
        "'(function|method|builtin_function_or_method)'": "A function is used as if it were a "
        "value. Is it never called, or called with square brackets?",
        "not iterable|has no len|non-iterable|must be an iterable|support iteration": "A single "
        "value is used where a list of values is needed.",
        "not subscriptable": "Something that is not a list is indexed. Check its type, and count "
        "the levels of nesting.",
        "not callable": "Something that is not a function is called. Is it a function's result, "
        "does a variable hide a function of the same name, or is a `*` missing before a bracket?",
        "unhashable": "A list, set or dict is used as a dict key or put in a set, which Python "
        "does not allow.",
        "item assignment": "An item is assigned in something that is not a list or a dict. A "
        "tuple, a range, a string or a number cannot be changed in place.",
        "indices must be|as an integer": "An index or a count must be an int here. Is it an item "
        "rather than its position, or the result of `/`?",
        "operand.*'set'": "Sets have no such operator. They are combined by union, intersection "
        "and difference, and counted with `len`.",
        "operand.*'str'|concatenate str|real number, not str": "Arithmetic is done on a string. "
        "Strings, whether labels or points, can be compared and counted, but not computed with.",
        "multiply sequence": "A list or a string is multiplied as if it were a number. Plain "
        "lists need a loop over their items.",
        "only concatenate|operand.*'(list|tuple)'|real number, not (list|tuple)": "Arithmetic is "
        "done on a whole list or tuple. It needs a single item, or a loop over the items.",
        "not supported between": "Two values that have no order between them are compared. Is "
        "one a whole list or pair, or a label, where a number is meant?",
        "complex": "A negative number is raised to a fractional power, which has no real value.",
        r"positional argument|keyword argument|arguments? \(|expected .*argument": "A function "
        "is called with arguments that do not match its parameters.",
    },
    "ValueError": {
        "values to unpack": "The number of names does not match the number of values that are "
        "unpacked.",
        "^math domain error|^expected a (pos|nonneg)": "A logarithm or a root is taken of a "
        "number that is 0 or negative for this input.",
        "empty sequence|argument is empty": "`max` or `min` is taken of nothing: the list is "
        "empty for this input.",
        "not in list": "A value is looked for in a list that does not hold it. Is it a position "
        "rather than an item, or has the list changed since?",
        "could not convert|invalid literal": "A string is turned into a number, but strings here "
        "need not be digits. Use them as they are.",
        "same number of dimensions|is (shorter|longer) than": "Two lists that must be equally "
        "long are not. Are they the two that belong together?",
        "larger than population": "More items are drawn than there are to draw from.",
        "must not be zero": "The step of a range is 0 for this input.",
        "": "The docstring allows this input, so it must get an answer. If the `raise` is your "
        "own, check its condition.",
    },
}


class Diagnosis(NamedTuple):
    sentence: str
    cases: list[int]  # the failing cases that show it
    is_listed: bool = False  # whether it is one of the exercise's known mistakes


def diagnose(exercise: ExerciseInfo, run: ExerciseRun, failing: CheckResult) -> Diagnosis | None:
    """The most specific cause that the answers bear out."""
    batch, cases = failing.batch, list(failing.wrong)
    mistake, agreement = _nearest_mistake(run, failing)
    if mistake and mistake.is_listed and agreement >= AGREEMENT:
        return mistake
    wrong = [sample_of(failing, index, step) for index, step in failing.wrong.items()]
    breaks_law = LAW in failing.wrong.values()
    if sentence := _of_signature(exercise, run, failing) or (
        None if breaks_law else patterns.of_form(wrong)
    ):
        return Diagnosis(sentence, cases)
    if mistake:
        return mistake
    symptoms = dict(run.bank.symptoms)
    law_sentence = symptoms.pop(batch.law, None)
    for symptom, sentence in symptoms.items():
        seen = [holds(run.bank, symptom, s.got, s.want, *s.arguments) for s in wrong]
        if sum(seen) >= AGREEMENT * len(seen):
            return Diagnosis(sentence, [index for index, shows in zip(cases, seen) if shows])
    if breaks_law:
        broken = [index for index, step in failing.wrong.items() if step == LAW]
        return Diagnosis(law_sentence, broken) if law_sentence else None
    right = [sample_of(failing, i, LAW) for i in range(batch.size) if i not in failing.wrong]
    pattern = patterns.of_value(wrong, right, [] if exercise.is_class else exercise.parameters)
    if pattern:
        return Diagnosis(pattern, [i for i, s in zip(cases, wrong) if type(s.got) is not Raised])
    nothing = [i for i, s in zip(cases, wrong) if s.got is None and s.want is not None]
    if nothing and (sentence := patterns.of_form([wrong[cases.index(nothing[0])]])):
        return Diagnosis(sentence, nothing)
    return None


def _of_signature(exercise: ExerciseInfo, run: ExerciseRun, failing: CheckResult) -> str | None:
    theirs, wanted = run.parameters, exercise.parameters
    if theirs != wanted and sorted(theirs) == sorted(wanted):
        return f"The parameters are in the wrong order. {_signature(exercise)}"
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
    exercise: ExerciseInfo, raised: Raised, left_undefined: Callable[[str], Problem | None]
) -> str | None:
    kinds, message = raised.kinds, raised.message
    if kinds[0] in ("NameError", "AttributeError", "ImportError"):
        for name in re.findall(r"'(\w+)'", message)[-2:]:
            if problem := left_undefined(name):
                return f"`{name}` was never defined, because of {problem.location}: {problem.cause}"
    if kinds[0] == "TypeError" and not raised.location and "argument" in message:
        return f"The parameters do not match the stub's. {_signature(exercise)}"
    clues = _EXCEPTIONS.get(kinds[0], {})
    return next((text for clue, text in clues.items() if re.search(clue, message)), None)


def _signature(exercise: ExerciseInfo) -> str:
    if exercise.is_class:
        return "Keep the stub's `def` lines as they are."
    return (
        f"It must be `{exercise.name}({', '.join(exercise.parameters)})`, with the stub's defaults."
    )


def sample_of(outcome: CheckResult, index: int, step: int) -> Sample:
    batch = outcome.batch
    return Sample(
        outcome.answers(index)[step],
        batch.expected[index][step].example,
        batch.cases[index][step][0],
        outcome.replies.printed.get(index, ""),
    )


def _nearest_mistake(run: ExerciseRun, failing: CheckResult) -> tuple[Diagnosis | None, float]:
    bank, main = run.bank, run.outcomes[0]
    decoded = {index: failing.answers(index) for index in failing.wrong}
    candidates = []
    for number, (sentence, _) in enumerate(bank.mistakes):
        shared, either = _agreement(bank, failing, number, decoded, _RIVAL_AGREEMENT)
        is_listed = number < bank.listed_mistakes
        # A slip must account for most of the failures, however few cases it can be applied to.
        if shared and (is_listed or len(shared) >= max(_ENOUGH_CASES, len(failing.wrong) / 2)):
            # A mistake that fails the main check is not that of a student who passes it.
            either += 0 if failing is main else len(main.batch.mistaken[number])
            candidates.append(
                (len(shared) / either, number, Diagnosis(sentence, shared, is_listed))
            )
    if not candidates:
        return None, 0.0
    # The other checks tell apart mistakes that look alike on this one, but a practice failure's
    # diagnosis must not draw on secret cases.
    usable = [o for o in run.outcomes if not o.stop and o.batch.secret <= failing.batch.secret]

    def overall(candidate: tuple[float, int, Diagnosis]) -> float:
        everywhere = [_agreement(bank, outcome, candidate[1], {}) for outcome in usable]
        return sum(len(same) for same, _ in everywhere) / sum(count for _, count in everywhere)

    highest = max(agreement for agreement, _, _ in candidates)
    near = [each for each in candidates if each[0] >= max(highest - 0.05, min(highest, AGREEMENT))]
    top = max((each[2].is_listed, each[0]) for each in near)
    leaders = [each for each in near if (each[2].is_listed, each[0]) == top]
    agreement, _, best = max(leaders, key=overall) if len(leaders) > 1 else leaders[0]
    rival = max((a for a, _, d in candidates if d.sentence != best.sentence), default=0.0)
    is_unrivalled = len(best.cases) >= _ENOUGH_CASES and 2 * rival <= agreement
    needed = UNRIVALLED_AGREEMENT if is_unrivalled else AGREEMENT
    if agreement < 1 and failing is main and _is_nearly_constant(failing):
        needed = 1.0  # many mistakes end in one answer, such as 0 or an exception
    return (best, agreement) if agreement >= needed else (None, 0.0)


def _is_nearly_constant(outcome: CheckResult) -> bool:
    if 2 * len(outcome.wrong) <= outcome.batch.size:
        return False
    answers = [  # an exception's message can quote the input
        [each.kinds if type(each) is Raised else each for each in outcome.answers(index)]
        for index in range(outcome.batch.size)
    ]
    usual = max(answers[:: len(answers) // 5 + 1], key=answers.count)
    return answers.count(usual) >= 0.75 * len(answers)


def _agreement(
    bank: Bank,
    outcome: CheckResult,
    mistake: int,
    decoded: dict[int, list[Any]],
    least: float = 0.0,
) -> tuple[list[int], int]:
    """The cases on which both give the same wrong answer, and on how many either is wrong.

    No cases are given once it is clear that their share is below `least`.
    """
    theirs = outcome.batch.mistaken[mistake]
    both = [index for index in outcome.wrong if theirs.get(index)]
    either = len(outcome.wrong.keys() - theirs.keys()) + sum(map(bool, theirs.values()))
    shared, spare, crashes = [], len(both) - least * either, 0
    for index in both:
        if spare < 0:
            return [], either
        if outcome.replies.answers[index] == theirs[index] or _same(
            decoded.get(index) or outcome.answers(index), theirs[index], bank.resemblance
        ):
            shared.append(index)
        elif type(last := theirs[index][-1]) is dict and "raised" in last:
            crashes += 1
        else:
            spare -= 1
    # Where a mistake crashes, another way to write it may run on, so a few such cases are excused.
    return shared, either - crashes * (len(shared) >= max(_ENOUGH_CASES, 2 * crashes))


def _same(answers: list[Any], others: list[Any], tolerance: float) -> bool:
    for answer, other in zip(answers, map(decode, others)):
        if type(other) is Raised:
            if type(answer) is not Raised or answer.kinds[0] != other.kinds[0]:
                return False
        elif not close(answer, other, tolerance, tolerance) and repr(answer) != repr(other):
            return False
    return len(answers) == len(others)
