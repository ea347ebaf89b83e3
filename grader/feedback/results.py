"""Add to a failed result all that can be said of it. It comes from the student's own code."""

import contextlib
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from grader.course.index import ExerciseInfo
from grader.failure import Note
from grader.feedback.blame import at_fault
from grader.feedback.explain import Explainer
from grader.grading.attempts import Grading
from grader.grading.program import Program, Unloadable
from grader.grading.run import ExerciseRun, replay
from grader.report import Result

if TYPE_CHECKING:
    from grader.feedback.places import Fix

OnFix = Callable[[ExerciseInfo, "Fix"], None]


def explained(
    grading: Grading,
    exercise: ExerciseInfo,
    search: bool,
    on_fix: OnFix | None,
) -> Result:
    result, run, on_lists = grading.attempt_at(exercise.id)
    if on_lists:
        exercise = exercise._replace(arrays=False)
    if not run:
        return result
    program = grading.program
    _skip_slow_statements(program, exercise, run)
    failures, causes = [], []
    explainer = Explainer(exercise, run, program.left_undefined)
    for shown in explainer.shown():
        guilty = at_fault(grading, exercise, run, shown)
        causes += guilty
        failure = shown.failure
        if search:
            from grader.feedback.evidence import with_evidence

            failure, fix = with_evidence(shown, explainer, bool(on_fix), bool(guilty))
            if fix and on_fix:
                on_fix(exercise, fix)
        failures.append(failure._replace(source=program.source_line(failure.location)))
    if not causes or result.credited:
        return result._replace(failures=failures)
    causes = list(dict.fromkeys(causes))
    note = Note("goes_through", tuple(causes))
    return result._replace(failures=failures, notes=[*result.notes, note], blocked_by=causes)


def _skip_slow_statements(program: Program, exercise: ExerciseInfo, run: ExerciseRun) -> None:
    """Explaining loads the code several times, so leave out what changes none of the answers."""
    if not program.can_skip(exercise.module) or any(each.stop for each in run.checked):
        return
    open_quickly = partial(program.open, exercise, quickly=True)
    with contextlib.suppress(Unloadable), contextlib.closing(open_quickly()) as session:
        again = replay(run.bank, [each.batch for each in run.practice], session, run.seconds)
        if all(a.replies.answers == b.replies.answers for a, b in zip(again, run.practice)):
            run.open_session = open_quickly
