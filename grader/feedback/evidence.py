"""Add to a failure what the student's own code shows: the place, the kind of input, a trace."""

from collections.abc import Callable

from grader.course.index import ExerciseInfo
from grader.failure import Failure
from grader.feedback.explain import Shown
from grader.feedback.places import Fix
from grader.grading.program import Program
from grader.grading.run import ExerciseRun


def with_evidence(
    shown: Shown,
    exercise: ExerciseInfo,
    run: ExerciseRun,
    program: Program,
    on_fix: Callable[[ExerciseInfo, Fix], None] | None = None,
) -> Failure:
    return shown.failure
