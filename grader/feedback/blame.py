"""Name a broken earlier exercise, but only if a failing call went through it and it is at fault.

No solution is at hand in a kit, so the evidence is that it goes wrong here in the way that it
goes wrong on its own cases, or that it was given the kind of input that it gets wrong.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

from grader.course.index import ExerciseInfo
from grader.failure import Kind
from grader.feedback.conditions import condition_of
from grader.feedback.explain import Shown
from grader.grading.attempts import Grading
from grader.grading.program import Unloadable
from grader.grading.run import CheckResult, ExerciseRun, replay
from grader.grading.session import SandboxedSession
from grader.sandbox.worker import Stopped
from grader.worker.channel import ENTERED, SUBSTITUTES_USED
from grader.worker.values import Malformed, Raised, decode

_SECONDS_FOR_A_HANG = 0.1  # enough to see where it is stuck
_RETURNED, _STOPPED = "returned", "stopped"

Calls = list[list[Any]]  # the positional arguments of each


def at_fault(grading: Grading, exercise: ExerciseInfo, run: ExerciseRun, shown: Shown) -> list[str]:
    if shown.checked.batch.secret or not (broken := grading.broken_needs(exercise)):
        return []
    if not (case := shown.case or shown.checked.changing_case()):
        return []
    try:
        session = grading.program.open_with_substitutes(exercise, broken)
    except Unloadable:
        return []
    with contextlib.closing(session):
        seconds = _SECONDS_FOR_A_HANG if shown.checked.stop else run.seconds
        [repeated] = replay(run.bank, [case], session, seconds)
        marks = session.worker.progress()
        calls = {} if repeated.stop else dict(zip(broken, _calls_made(session)))
    ending = _STOPPED if repeated.stop else next(_endings(repeated), _RETURNED)

    def is_at_fault(need: str, mark: int) -> bool:
        if not (theirs := grading.attempt_at(need).run):  # still to do, or it cannot be loaded
            return True
        if mark == ENTERED:  # the call ended inside it
            return any(ending in _endings(each) for each in theirs.practice)
        if shown.failure.kind is Kind.CHANGED:
            return any(each.replies.changed for each in theirs.practice)
        info = grading.course.exercises[need]
        return _answers_wrongly(info, theirs, calls.get(need, []), shown.checked)

    called = [(need, marks[slot]) for need, slot in zip(broken, SUBSTITUTES_USED) if marks[slot]]
    guilty = {need for need, mark in called if is_at_fault(need, mark)}
    # One that builds on another of them may only be passing the mistake on.
    exercises = grading.course.exercises
    return [each for each in broken if each in guilty and guilty.isdisjoint(exercises[each].needs)]


def _answers_wrongly(
    earlier: ExerciseInfo, run: ExerciseRun, calls: Calls, here: CheckResult
) -> bool:
    named = [dict(zip(earlier.parameters, each)) for each in calls]
    for checked in run.practice:
        if not (wrong := [*_endings(checked)].count(_RETURNED)):
            continue
        cases = enumerate(checked.batch.cases)
        right = [list(steps[0][0]) for index, steps in cases if index not in checked.wrong]
        if calls and all(each in right for each in calls):
            return False
        if calls and (condition := condition_of(earlier, run, checked)):
            if any(map(condition.holds, named)):
                return True
        elif checked is run.main or checked.batch.check == here.batch.check:
            # If the inputs that it gets wrong are of no one kind, they must be common enough.
            failing = 1.0 if here.stop else len(here.wrong) / here.batch.size
            if wrong / checked.batch.size >= failing / 2:
                return True
    return False


def _calls_made(session: SandboxedSession) -> list[Calls]:
    with contextlib.suppress(Stopped, Malformed):
        reply = session.worker.request({"calls": [[list]]}, "calls_made")
        return [[decode(call) for call in calls] for calls in reply["calls"]]
    return []


def _endings(checked: CheckResult) -> Iterator[str]:
    """How each wrong case ended: in an exception of some name, with an answer, or not at all."""
    if checked.stop:
        yield _STOPPED
    for answer in map(checked.wrong_answer, checked.wrong):
        yield answer.kinds[0] if type(answer) is Raised else _RETURNED
