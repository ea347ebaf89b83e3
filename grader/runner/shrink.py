"""Let Hypothesis search the student's function for a smaller failing input. No score uses this."""

import contextlib
import time
from typing import Any

from grader.course.course import Course
from grader.course.outline import Brief
from grader.errors import GraderFault
from grader.runner.program import Unloadable
from grader.runner.sitting import Outcome, Sitting
from grader.worker.values import Raised

SECONDS_PER_FAILURE = 1.0
SECONDS_PER_SUBMISSION = 3.0
_MAX_DRAWS = 300


class _StillFails(Exception):
    pass


class Shrinker:
    """Budgets count this process's CPU time, so that a busy machine finds the same input."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._seconds_left = SECONDS_PER_SUBMISSION

    def __call__(self, brief: Brief, sitting: Sitting, known: Outcome) -> Outcome | None:
        if self._seconds_left <= 0:
            return None
        from grader.authoring.cases import steps_of
        from grader.bank.build import Builder
        from grader.bank.draw import Enough, explore

        exercise = self._course.definitions()[brief.id]
        check = next((c for c in exercise.all_checks if c.name == known.batch.check), None)
        if check is None or check.inputs is None:
            return None
        builder = Builder(exercise)
        found: list[Outcome] = []
        started = time.process_time()

        def visit(case: Any) -> None:
            if time.process_time() - started > SECONDS_PER_FAILURE:
                raise Enough
            builder.seen.clear()
            if admitted := builder.admit(check, [steps_of(case)]):
                outcome = Outcome(builder.bank, builder.batch(check, admitted), session, trace=True)
                if outcome.stop:
                    raise Enough
                if outcome.wrong and _symptom(outcome) == _symptom(known):
                    found.append(outcome)
                    raise _StillFails

        with contextlib.suppress(Unloadable), contextlib.closing(sitting.open_session()) as session:
            session.allow(SECONDS_PER_FAILURE)
            try:
                explore(check.inputs, visit, 0, _MAX_DRAWS)
            except GraderFault:
                found.clear()
            except Exception:  # the failure itself, or Hypothesis finding it unrepeatable
                pass
        self._seconds_left -= time.process_time() - started
        return min(reversed(found), key=lambda outcome: len(outcome.batch.calls), default=None)


def _symptom(outcome: Outcome) -> str:
    """The search must not wander off to another bug than the one that was diagnosed."""
    answer = outcome.answers(0)[outcome.wrong[0]]
    return answer.kinds[0] if type(answer) is Raised else "a wrong value"
