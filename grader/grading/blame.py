"""Name the broken earlier exercises that a failure comes from, where no solution is at hand."""

import contextlib

from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.grading.program import Program, Unloadable
from grader.grading.run import CheckResult, ExerciseRun, replay
from grader.worker.channel import CASE, ENTERED, SUBSTITUTES_USED
from grader.worker.values import Raised

_SECONDS_FOR_A_HANG = 0.1  # enough to see where it is stuck
_RETURNED, _STOPPED = "returned", "stopped"


def at_fault(
    program: Program,
    course: Course,
    exercise: ExerciseInfo,
    run: ExerciseRun,
    broken: dict[str, ExerciseRun | None],
) -> list[str]:
    """Those that the first failing call goes through, and that can go wrong in such a way."""
    failed = [c for c in run.practice if not c.passed] or [
        c for c in run.practice if c.replies.changed
    ]
    if not (broken and failed):
        return []
    here = failed[0]
    case = here.stop.progress[CASE] if here.stop else min(here.wrong or here.replies.changed)
    if not 0 <= case < here.batch.size:
        return []
    try:
        session = program.open_with_substitutes(exercise, list(broken))
    except Unloadable:
        return []
    with contextlib.closing(session):
        seconds = _SECONDS_FOR_A_HANG if here.stop else run.seconds
        [again] = replay(run.bank, [here.batch.whole_case(case)], session, seconds)
        marks = dict(zip(broken, (session.worker.progress()[slot] for slot in SUBSTITUTES_USED)))

    def is_at_fault(theirs: ExerciseRun | None, mark: int) -> bool:
        if not theirs:  # still to do, or it cannot be loaded
            return True
        if mark == ENTERED:  # the call ended inside it
            return any(_endings(again) & _endings(each) for each in theirs.practice)
        if here.passed:
            return any(each.replies.changed for each in theirs.practice)
        # One that is wrong only at the edges does not make ordinary calls wrong.
        comparable = [theirs.main] if here is run.main else theirs.practice
        return any(_RETURNED in _endings(each) for each in comparable)

    guilty = [need for need, mark in marks.items() if mark and is_at_fault(broken[need], mark)]
    # One that builds on another of them may only be passing the mistake on.
    return [each for each in guilty if set(guilty).isdisjoint(course.exercises[each].needs)]


def _endings(checked: CheckResult) -> set[str]:
    """How the wrong cases ended: in an exception of some name, with an answer, or not at all."""
    answers = map(checked.wrong_answer, checked.wrong)
    endings = {each.kinds[0] if type(each) is Raised else _RETURNED for each in answers}
    return {_STOPPED} if checked.stop else endings
