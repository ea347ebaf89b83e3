"""Search the student's function for a smaller failing input. No score uses this."""

import contextlib
from typing import TYPE_CHECKING, Any

from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.errors import GraderFault
from grader.grading.program import Unloadable
from grader.grading.run import CheckResult, ExerciseRun
from grader.grading.session import Session
from grader.worker.calls import Step
from grader.worker.values import Raised

if TYPE_CHECKING:
    from grader.authoring import Check, Exercise

_FAILURES_PER_SUBMISSION = 3
_WORKER_SECONDS = 1.0


class Shrinker:
    """Budgets count inputs, not time, so that every run finds the same one."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._failures_left = _FAILURES_PER_SUBMISSION

    def __call__(
        self, info: ExerciseInfo, run: ExerciseRun, known: CheckResult
    ) -> CheckResult | None:
        """The smallest failure like `known` that turns up, if any is as small."""
        if not self._failures_left or len(known.batch.cases[0]) > 1:  # a script seldom shrinks
            return None
        self._failures_left -= 1
        exercise = self._course.definitions()[info.id]
        check = next((c for c in exercise.all_checks if c.name == known.batch.check), None)
        if check is None:
            return None
        examples = [case for batch in run.bank.batches[:1] for case in batch.cases]
        tries = exercise.cases  # an author asks for few cases where each is dear
        with contextlib.suppress(Unloadable), contextlib.closing(run.open_session()) as session:
            session.allow(_WORKER_SECONDS)
            search = _Search(exercise, check, session, known)
            # Trimming is several times quicker than Hypothesis, and finds inputs as small. But
            # only `expect` can tell whether an input that no strategy drew is within the contract.
            if check.expect or exercise.expect:
                search.trim(examples, tries)
            else:
                search.draw(tries)
            return search.smallest()
        return None


class _StillFails(Exception):
    pass


class _Search:
    def __init__(
        self, exercise: "Exercise", check: "Check", session: Session, known: CheckResult
    ) -> None:
        from grader.bank.build import Builder

        self._builder = Builder(exercise)
        self._check = check
        self._session = session
        self._known = known
        self._found: list[CheckResult] = []
        self._tries_left = 0
        self._is_over = False

    def smallest(self) -> CheckResult | None:
        return min(reversed(self._found), key=_size, default=None)

    def draw(self, tries: int) -> None:
        from grader.authoring.cases import steps_of
        from grader.bank.draw import explore

        def visit(case: Any) -> None:
            if self._fails(steps_of(case)):
                raise _StillFails

        self._tries_left = tries
        if self._check.inputs is not None:
            # It ends in the failure itself, or in Hypothesis finding that unrepeatable.
            with contextlib.suppress(Exception):
                explore(self._check.inputs, visit, 0, tries)

    def trim(self, examples: list[list[Step]], tries: int) -> None:
        from grader.bank.draw import Enough
        from grader.feedback.trim import trim

        self._tries_left = tries
        step = self._known.batch.cases[0][0]
        ordinary = [case[0][0] for case in examples]
        with contextlib.suppress(Enough):
            trim(step[0], ordinary, lambda args: self._fails([(args, *step[1:])]))

    def _fails(self, steps: list[Step]) -> bool:
        from grader.bank.draw import Enough

        if self._is_over or not self._tries_left:
            raise Enough
        self._tries_left -= 1
        self._builder.seen.clear()
        try:
            admitted = self._builder.admit(self._check, [steps])
        except GraderFault:  # the solution turned the input down
            return False
        if not admitted:
            return False
        batch = self._builder.batch(self._check, admitted)
        checked = CheckResult(self._builder.bank, batch, self._session, trace=True)
        self._is_over = checked.stop is not None
        # The search must not wander off to another bug than the one that was diagnosed.
        if checked.wrong and _symptom(checked) == _symptom(self._known):
            self._found.append(checked)
            return True
        return False


def _size(checked: CheckResult) -> int:
    return len(repr(checked.batch.cases))


def _symptom(checked: CheckResult) -> str:
    answer = checked.wrong_answer(0)
    return answer.kinds[0] if type(answer) is Raised else "a wrong value"
