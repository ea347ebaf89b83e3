"""Mark one submission's exercises, so that one bug costs one exercise."""

import contextlib
import time
from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from grader.course.banks import Banks
from grader.course.index import ExerciseInfo
from grader.errors import GraderFault
from grader.failure import Failure
from grader.grading.program import Program, Unloadable
from grader.grading.run import ExerciseRun
from grader.grading.shared_worker import SharedWorker
from grader.report import Result, escaped
from grader.worker.values import Raised

if TYPE_CHECKING:
    from grader.feedback.explain import Shrinker
    from grader.grading.substitutes import SolutionProcess

LOAD_CHECK = "can be loaded"


class _Attempt(NamedTuple):
    result: Result  # with no failures yet, if there is a run to explain
    run: ExerciseRun | None = None


class Grading:
    def __init__(
        self,
        program: Program,
        banks: Banks,
        oracle: "Callable[[], SolutionProcess] | None",
        shrink: "Shrinker | None",
    ) -> None:
        self._program = program
        self._banks = banks
        self._course = banks.course
        self._oracle = oracle
        self._shrink = shrink
        self._shared = SharedWorker(program)
        self._endless: set[str] = set()  # exercises that hang or crash on ordinary inputs
        self._verdicts: dict[str, Result] = {}
        self.unsettled: set[str] = set()  # exercises whose verdict more time could change

    def mark(self, exercise: ExerciseInfo, explain: bool = True) -> Result:
        self.unsettled.discard(exercise.id)
        try:
            with contextlib.ExitStack() as stack:
                attempt = self._best_attempt(exercise, stack)
                if attempt.run and attempt.run.outcomes[0].stop:
                    self._endless.add(exercise.id)
                result = self._explained(exercise, attempt) if explain else attempt.result
        except GraderFault as fault:
            failure = Failure("grader", f"The grader failed, through no fault of yours: {fault}")
            result = self._result(exercise, status="error", failures=[failure])
        if time.monotonic() > self._program.deadline:
            self.unsettled.add(exercise.id)
        self._verdicts[exercise.id] = result
        return result

    def forget_unsettled(self, but: set[str]) -> None:
        """So that prerequisites which are marked only on demand get another turn too."""
        for exercise in self.unsettled - but:
            self.unsettled.remove(exercise)
            del self._verdicts[exercise]

    def _result(self, exercise: ExerciseInfo, **fields: object) -> Result:
        result = Result(exercise.id, "failed", self._course.points[exercise.id])
        return result._replace(**fields)  # type: ignore[arg-type]

    def _best_attempt(self, exercise: ExerciseInfo, stack: contextlib.ExitStack) -> _Attempt:
        @cache
        def unaided() -> _Attempt:
            return self._by_shortcut(exercise) or self._with_slow_statements(
                exercise, self._attempt(exercise)
            )

        # Stand-ins come first after a hang, which would otherwise use up each caller's budget too.
        may_hang = self._program.may_run(exercise) and not self._endless.isdisjoint(exercise.needs)
        if may_hang or (unaided().result.status == "failed" and unaided().run):
            return self._with_helpers(exercise, unaided, stack, may_hang)
        return unaided()

    def _by_shortcut(self, exercise: ExerciseInfo) -> _Attempt | None:
        if self._program.may_run(exercise) and time.monotonic() < self._program.deadline:
            bank = self._banks[exercise]
            if self._shared.passes(exercise, bank, self._seconds(exercise)):
                checks = dict.fromkeys(bank.checks, True)
                return _Attempt(
                    self._result(exercise, status="passed", cases=bank.size, checks=checks)
                )
        return None

    def _attempt(
        self,
        exercise: ExerciseInfo,
        helpers: dict[str, bool] | None = None,
        relay: Callable[[bytes], bytes] | None = None,
    ) -> _Attempt:
        if self._program.is_stub(exercise):
            return self._to_do(exercise)
        open_session = partial(self._program.open, exercise, helpers, relay)
        try:
            if not self._program.may_run(exercise):  # find out before paying for a bank
                open_session().close()
            run = ExerciseRun(
                self._banks[exercise], open_session, self._seconds(exercise), bool(relay)
            )
        except Unloadable as error:
            failure = Failure(
                LOAD_CHECK,
                escaped(error.summary),
                got=error.cause,
                location=error.location,
                source=self._program.source_line(error.location or ""),
            )
            return _Attempt(self._result(exercise, failures=[failure]))
        if self._is_unwritten(exercise, run):
            return self._to_do(exercise)
        for outcome in run.outcomes:
            if outcome.stop and outcome.stop.reason == "deadline":
                self.unsettled.add(exercise.id)
            if not outcome.batch.secret:
                self._program.note_debugger_calls(outcome.replies.debugger)
        status = "passed" if all(run.checks.values()) else "failed"
        result = self._result(exercise, status=status, cases=run.bank.size, checks=run.checks)
        return _Attempt(result, run)

    def _to_do(self, exercise: ExerciseInfo) -> _Attempt:
        where = self._program.hiding_raise(exercise)
        note = f"Delete `raise NotImplementedError` ({where}). The code below it never runs."
        return _Attempt(self._result(exercise, status="todo", notes=[note] if where else []))

    def _with_slow_statements(self, exercise: ExerciseInfo, hasty: _Attempt) -> _Attempt:
        """Names do not show every dependence, such as on a file that top-level code writes."""
        if self._program.could_load_more(exercise) and hasty.run and hasty.run.has_raised:
            self._program.in_full.add(exercise.name)
            full = self._attempt(exercise)
            if full.run and _merit(full.result) > _merit(hasty.result):
                return full
            self._program.in_full.remove(exercise.name)
        return hasty

    def _seconds(self, exercise: ExerciseInfo) -> float:
        return exercise.cpu_seconds * self._course.settings.limits.cpu_factor

    def _is_unwritten(self, exercise: ExerciseInfo, run: ExerciseRun) -> bool:
        """Whether every ordinary call ends at a `raise NotImplementedError` of its own."""
        main = run.outcomes[0]
        if len(main.wrong) < main.batch.size:
            return False
        others = {each.name for each in self._course.exercises.values()} - {exercise.name}
        answers = (main.answers(index)[step] for index, step in main.wrong.items())
        return all(
            type(each) is Raised
            and each.kinds[0] == "NotImplementedError"
            and each.function not in others
            for each in answers
        )

    def _verdict(self, exercise: str) -> Result:
        if exercise not in self._verdicts:
            self.mark(self._course.exercises[exercise], explain=False)
        if self._verdicts[exercise].status == "error":
            raise GraderFault(f"{exercise}, which this may call, could not be graded")
        return self._verdicts[exercise]

    def _with_helpers(
        self,
        exercise: ExerciseInfo,
        unaided: Callable[[], _Attempt],
        stack: contextlib.ExitStack,
        may_hang: bool,
    ) -> _Attempt:
        """Try again with a stand-in for each earlier exercise that does not pass by itself."""
        verdicts = {
            need: self._verdict(need)
            for need in exercise.needs
            if need in self._course.with_banks and not self._course.exercises[need].is_class
        }
        if not self.unsettled.isdisjoint(verdicts):
            self.unsettled.add(exercise.id)
        helpers = {
            need: False for need, v in verdicts.items() if v.status != "passed" or v.credited
        }
        if not helpers:
            return unaided()
        relay = None
        if self._oracle:
            answering = self._oracle().answering(
                list(helpers), self._banks[exercise], self._seconds(exercise)
            )
            relay = stack.enter_context(answering)
        aided = self._attempt(exercise, helpers, relay)
        causes = {
            cause
            for need, is_used in helpers.items()
            if is_used
            for cause in _causes(verdicts[need])
        }
        if not causes:
            return unaided()
        blocked_by = [each for each in self._course.exercises if each in causes]
        *firsts, last = (f"`{each.partition('.')[2]}`" for each in blocked_by)
        names = f"{', '.join(firsts)} and {last}" if firsts else last
        note = f"It relies on {names}, which must be put right first."
        credited = bool(relay and aided.run) and (
            aided.result.status == "passed" or _merit(aided.result) >= _merit(unaided().result)
        )
        # With no answers supplied, the stand-ins change nothing, and a rerun would hang again.
        has_hung = may_hang and not relay and aided.run and aided.run.outcomes[0].stop
        chosen = aided if credited or has_hung else unaided()
        if credited:
            note = (
                f"Graded with right answers supplied for {names}, "
                "so that one mistake costs points once. Start there."
            )
        elif chosen.result.status != "failed":
            return chosen
        result = chosen.result._replace(notes=[note], blocked_by=blocked_by, credited=credited)
        return _Attempt(result, chosen.run)

    def _explained(self, exercise: ExerciseInfo, attempt: _Attempt) -> Result:
        result, run = attempt
        if result.status != "failed" or not run:
            return result
        from grader.feedback.explain import Explainer

        # Such a failure may well be the earlier exercise's, so it is neither named nor shrunk.
        is_second_hand = result.is_second_hand
        shrink = None if is_second_hand else self._shrink
        failures = [
            failure._replace(
                source=self._program.source_line(failure.location or ""),
                diagnosis=result.notes[0] if is_second_hand else failure.diagnosis,
                clue=None if is_second_hand else failure.clue,
            )
            for failure in Explainer(exercise, run, self._program.left_undefined, shrink).failures()
        ]
        return result._replace(failures=failures, notes=[] if is_second_hand else result.notes)


def _causes(verdict: Result) -> list[str]:
    """The exercises to put right first, for one that does not pass unaided."""
    has_own_bug = verdict.status != "passed" and not verdict.is_second_hand
    return [verdict.id] if has_own_bug else verdict.blocked_by


def _merit(result: Result) -> int:
    """Independent of the points, so that changing them never calls for a rerun."""
    passed = list(result.checks.values())
    return sum(passed) if passed and passed[0] else 0
