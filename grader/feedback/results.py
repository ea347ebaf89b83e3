"""Add to a failed result all that can be said of it. It comes from the run that set its points."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from grader.course.index import ExerciseInfo
from grader.feedback.explain import Explainer
from grader.grading.attempts import Grading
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
    if not run or result.status == "passed":
        return result
    exercise = exercise._replace(arrays=False) if on_lists else exercise
    program, failures = grading.program, []
    explainer = Explainer(exercise, run, program.left_undefined)
    with grading.running():
        for shown in explainer.shown():
            failure = shown.failure
            if result.blocked_by and not result.credited:  # its own code may well be right
                failure = failure._replace(diagnosis=None, mistake="", clue=None)
            elif search:
                from grader.feedback.evidence import with_evidence

                failure, fix = with_evidence(shown, explainer, bool(on_fix), False)
                if fix and on_fix:
                    on_fix(exercise, fix)
            failures.append(failure._replace(source=program.source_line(failure.location)))
    return result._replace(failures=failures)
