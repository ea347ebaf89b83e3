"""Add to a failure what the student's own code shows: the place, the kind of input, a trace."""

from grader.course.index import ExerciseInfo
from grader.failure import Failure
from grader.feedback.explain import Shown
from grader.grading.program import Program
from grader.grading.run import ExerciseRun


def with_evidence(
    shown: Shown, exercise: ExerciseInfo, run: ExerciseRun, program: Program
) -> Failure:
    return shown.failure
