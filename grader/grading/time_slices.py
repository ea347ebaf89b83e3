"""Share a submission's time among its exercises, so that hangs cannot starve right answers."""

import math
import time
from collections.abc import Iterator, Sequence

from grader.course.index import ExerciseInfo
from grader.grading.attempts import Grading
from grader.grading.program import Program
from grader.report import Result

# An exercise can take two slices in a round: by itself, and with substitutes.
_SLICES_EACH = 2
_FIRST_ROUND_SHARE = 1 / 4
# One that earned some points before it was cut off is more likely slow than endless.
_PART_WAY_WEIGHT = 4


def in_time_slices(
    grading: Grading, program: Program, exercises: Sequence[ExerciseInfo]
) -> Iterator[Result]:
    """Give every exercise a short slice, then longer ones to those that were cut off.

    A later result for an exercise replaces the earlier one. With no deadline there is one round.
    """
    best: dict[str, Result] = {}
    share, seconds = _FIRST_ROUND_SHARE, 0.0
    weights = {exercise.id: 1 for exercise in exercises}
    while exercises:
        grading.forget_unsettled()
        left = program.deadline - time.monotonic()
        seconds = max(share * left / (_SLICES_EACH * sum(weights.values())), 2 * seconds)
        program.slice_seconds = seconds
        passed = set()
        for result in grading.first_pass(exercises):
            passed.add(result.id)
            yield result
        for exercise in (each for each in exercises if each.id not in passed):
            program.slice_seconds = seconds * weights[exercise.id]
            result = grading.attempt_at(exercise.id).result
            if (
                exercise.id not in best
                or exercise.id not in grading.unsettled
                or (result.score or 0) > (best[exercise.id].score or 0)
            ):
                best[exercise.id] = result
                yield result
        if math.isinf(left) or time.monotonic() > program.deadline:
            return
        exercises = [exercise for exercise in exercises if exercise.id in grading.unsettled]
        weights = {b.id: _PART_WAY_WEIGHT if _is_part_way(best[b.id]) else 1 for b in exercises}
        exercises.sort(
            key=lambda exercise: (-weights[exercise.id], best[exercise.id].status == "passed")
        )
        share = 1


def _is_part_way(result: Result) -> bool:
    return result.status == "failed" and bool(result.score)
