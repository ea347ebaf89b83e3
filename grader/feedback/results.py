"""Add to a failed result all that can be said of it. It comes from the run that set its points."""

from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING

from grader.course.index import ExerciseInfo
from grader.feedback.explain import Explainer
from grader.grading.attempts import Grading
from grader.grading.program import Unloadable
from grader.grading.run import replay
from grader.report import Result
from grader.sandbox.worker import Stopped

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
    if not run or result.status == "passed":
        return result
    exercise = exercise._replace(arrays=False) if on_lists else exercise
    program, failures = grading.program, []
    explainer = Explainer(exercise, run, program.left_undefined)
    spoils = partial(_spoils_another, grading, exercise)
    with grading.running():
        for shown in explainer.shown():
            failure = shown.failure
            if result.blocked_by and not result.credited:  # its own code may well be right
                failure = failure._replace(diagnosis=None, mistake="", clue=None)
            elif search:
                from grader.feedback.evidence import with_evidence

                failure, fix = with_evidence(shown, explainer, bool(on_fix), spoils)
                if fix and on_fix:
                    on_fix(exercise, fix)
            failures.append(failure._replace(source=program.source_line(failure.location)))
    return result._replace(failures=failures)


def _spoils_another(grading: Grading, exercise: ExerciseInfo, fix: "Fix") -> bool:
    """Whether an exercise of the same module is right on ordinary inputs, but not with the fix."""
    from grader.feedback.inspector import rewrite

    program, course = grading.program, grading.course
    for other in (each for each in course.exercises.values() if each.module == exercise.module):
        if other.id != exercise.id and other.id in course.with_banks and program.may_run(other):
            bank, seconds = grading.banks[other], program.seconds_for(other)
            with suppress(Stopped, Unloadable), closing(program.open(other)) as session:
                checks = replay(bank, bank.batches[:1] * 2, session, 2 * seconds)
                is_changed = next(checks).passed and rewrite(session, fix.sources)
                if is_changed and not next(checks).passed:
                    return True
    return False
