"""The path to each exercise's points, in two passes.

First every exercise is tried in one worker, where only a clean pass counts. Then each of the rest
is graded afresh: with the student's own code, and with substitutes for broken earlier exercises.
The better score stands, and the run that set it is the one to explain.
"""

import contextlib
import math
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeVar

from grader.bank.model import UNCHANGED_CHECK
from grader.course.banks import Banks
from grader.course.index import ExerciseInfo
from grader.errors import GraderFault, Killed
from grader.failure import Failure, Kind, Note
from grader.grading.blame import at_fault
from grader.grading.program import Program, Unloadable
from grader.grading.run import ExerciseRun, confirms_pass, replay
from grader.grading.session import ExerciseSession
from grader.grading.substitutes import SolutionProcess
from grader.report import Result
from grader.worker.channel import SUBSTITUTES_USED
from grader.worker.location import Location
from grader.worker.values import Raised

CLOSE, ON_THE_WAY = 0.5, 0.3  # of the points, for an answer that fails the main check
_RETRIES = 2

OnSlow = Callable[[str, Location], None]  # an exercise's id, and the line that it is running
Value = TypeVar("Value")


class Credit(NamedTuple):
    share: float = 0.0
    note: Note | None = None  # why


class Attempt(NamedTuple):
    result: Result  # with no failures yet, if there is a run to explain
    run: ExerciseRun | None = None
    on_lists: bool = False  # that run had lists, where the course passes arrays


def retried(work: Callable[[], Value]) -> Value:
    """A kill from outside is the machine's trouble, and often passes."""
    for _ in range(_RETRIES):
        try:
            return work()
        except Killed:
            continue
    return work()


class Grading:
    def __init__(
        self,
        program: Program,
        banks: Banks,
        solutions: SolutionProcess | None,
        credit_for: Callable[[ExerciseInfo, ExerciseRun, bool], Credit],
        on_slow: OnSlow | None = None,
    ) -> None:
        """`credit_for` scores a run that fails the main check, with or without a search."""
        self.program = program
        self.course = banks.course
        self.banks = banks
        self._solutions = solutions
        self._credit_for = credit_for
        self._on_slow = on_slow
        self._attempts: dict[str, Attempt] = {}
        self._tried: set[str] = set()  # in the first pass
        self.unsettled: set[str] = set()  # exercises whose verdict more time could change

    def first_pass(self, exercises: Iterable[ExerciseInfo]) -> Iterator[Result]:
        """The results of those that pass there. Each exercise is tried once."""
        new = [self.course.exercises[each.id] for each in exercises if each.id not in self._tried]
        self._tried.update(each.id for each in new)
        forms = [self._forms(each)[0] for each in new if self.program.may_run(each)]
        for exercise in forms:
            with contextlib.suppress(GraderFault):  # the second pass will meet it again
                retried(partial(self.program.meet_top_level, exercise))
        is_suspect = False
        for exercise in forms:
            if self._passes_at_once(exercise, is_suspect):
                bank = self.banks[exercise]
                checks = dict.fromkeys(bank.checks, True)
                result = self._result(exercise, status="passed", cases=bank.size, checks=checks)
                self._attempts[exercise.id] = Attempt(result)
                yield result
            else:
                is_suspect = True

    def attempt_at(self, exercise_id: str) -> Attempt:
        """Each exercise is graded once, when it or a later one first needs its verdict."""
        exercise = self.course.exercises[exercise_id]
        list(self.first_pass([exercise]))
        if exercise_id not in self._attempts:
            try:
                self._attempts[exercise_id] = retried(partial(self._second_pass, exercise))
            except GraderFault as fault:
                self._attempts[exercise_id] = Attempt(self.error(exercise, fault))
            if time.monotonic() > self.program.deadline:
                self.unsettled.add(exercise_id)
        return self._attempts[exercise_id]

    def broken_needs(self, exercise: ExerciseInfo) -> list[str]:
        """The root causes: earlier exercises that fail even with substitutes of their own."""
        needs = [self.course.exercises[n] for n in exercise.needs if n in self.course.with_banks]
        needs = [each for each in needs if not each.is_class]
        list(self.first_pass(needs))
        statuses = {each.id: self.attempt_at(each.id).result.status for each in needs}
        for need in (need for need in statuses if statuses[need] == "error"):
            raise GraderFault(f"{need}, which this may call, could not be graded")
        return [need for need in statuses if statuses[need] != "passed"]

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Around any use of a run, since one with substitutes starts a worker to answer them."""
        try:
            yield
        finally:
            if self._solutions:
                self._solutions.finish()

    def forget_unsettled(self) -> None:
        """So that they are graded again, with more time."""
        for exercise in self.unsettled:
            del self._attempts[exercise]
        self._tried -= self.unsettled
        self.unsettled = set()

    def error(self, exercise: ExerciseInfo, fault: GraderFault) -> Result:
        failure = Failure(Kind.FAULT, exercise.name, detail=str(fault))
        return self._result(exercise, status="error", failures=[failure])

    def _result(self, exercise: ExerciseInfo, **fields: Any) -> Result:
        return Result(exercise.id, "failed", self.course.points[exercise.id])._replace(**fields)

    def _forms(self, exercise: ExerciseInfo) -> list[ExerciseInfo]:
        """Where the course file asks for arrays, code that was written for lists is right too."""
        if exercise.always_arrays or not exercise.arrays:
            return [exercise]
        forms = [exercise, exercise._replace(arrays=False)]
        return forms if self.program.imports_numpy(exercise) else forms[::-1]

    def _passes_at_once(self, exercise: ExerciseInfo, is_suspect: bool) -> bool:
        with contextlib.suppress(GraderFault):
            bank, on_slow = self.banks[exercise], self._slow_notice(exercise)
            return time.monotonic() <= self.program.deadline and retried(
                partial(confirms_pass, self.program, exercise, bank, is_suspect, on_slow)
            )
        return False

    def _second_pass(self, exercise: ExerciseInfo) -> Attempt:
        if self.program.is_stub(exercise):
            own = self._own(exercise, stop_early=True) if exercise.starters else None
            return own if own and _checks_passed(own) else self._to_do(exercise)
        attempts: list[Attempt] = []
        for form in self._forms(exercise):
            on_lists = exercise.arrays and not form.arrays
            new = [each._replace(on_lists=on_lists) for each in self._attempts_at(form)]
            checks = max(new, key=_promise).result.checks
            failed = [check for check, passed in checks.items() if not passed]
            # numpy code that changes the caller's array is not excused by working on a copy.
            if not failed or (form.arrays and not attempts and failed == [UNCHANGED_CHECK]):
                attempts = new
                break
            attempts += new
        return self._best(exercise, attempts)

    def _best(self, exercise: ExerciseInfo, attempts: list[Attempt]) -> Attempt:
        """A search is dear, so only the most promising run has one."""
        first, *others = sorted(attempts, key=_promise, reverse=True)
        best = self._scored(exercise, first, search=True)
        for other in others:
            if not _checks_passed(best) and best.result.partial_share < CLOSE:
                other = self._scored(exercise, other, search=False)
                best = max(best, other, key=lambda each: each.result.partial_share)
        if not (result := best.result).credited:
            return best
        causes = result.blocked_by or self.broken_needs(exercise)
        result = result._replace(
            blocked_by=causes, notes=[Note("credited", tuple(causes)), *result.notes]
        )
        # A substitute's answers can be printed, and some are themselves the solution.
        if any(self.banks[self.course.exercises[each]].withholds_answers for each in causes):
            best = next((each for each in attempts if not each.result.credited), best)
        return best._replace(result=result._replace(failures=best.result.failures))

    def _attempts_at(self, exercise: ExerciseInfo) -> list[Attempt]:
        """The student's own run, and the run with substitutes where that could do better."""
        known = (self._attempts[need] for need in exercise.needs if need in self._attempts)
        if any(each.run and not each.run.main_passed for each in known):
            # The own run would most likely fail or hang, and no score is better than a pass.
            credited = self._with_substitutes(exercise)
            is_used = any(each.result.blocked_by for each in credited)
            if is_used and credited[0].result.status == "passed":
                return credited
            own = self._own(exercise, stop_early=is_used)
        else:
            own = self._own(exercise)
            credited = self._with_substitutes(exercise) if own.result.status == "failed" else []
        return [own, *credited] if own.result.status == "failed" else [own]

    def _scored(self, exercise: ExerciseInfo, attempt: Attempt, search: bool) -> Attempt:
        """With its partial credit, and without substitutes, the earlier exercises at fault."""
        result, run, on_lists = attempt
        if not run or result.status != "failed":
            return attempt
        exercise = exercise._replace(arrays=False) if on_lists else exercise
        if not result.credited:
            self._skip_slow_statements(exercise, run)
        if not self._solutions:
            broken = {need: self.attempt_at(need).run for need in self.broken_needs(exercise)}
            if causes := at_fault(self.program, self.course, exercise, run, broken):
                note, search = Note("goes_through", tuple(causes)), False
                result = result._replace(blocked_by=causes, notes=[note])
        is_begun = not self.program.is_barely_begun(exercise)
        if not run.main_passed and is_begun and self.course.settings.partial_credit:
            # This is bounded by work and by CPU time. A slice of the clock must not cut it short.
            slice_seconds, self.program.slice_seconds = self.program.slice_seconds, math.inf
            try:
                with self.running():
                    share, why = self._credit_for(exercise, run, search)
            finally:
                self.program.slice_seconds = slice_seconds
            result = result._replace(partial_share=share)
            if why and (result.score or not share):  # a small share can round down to nothing
                result = result._replace(notes=[*result.notes, why])
        return attempt._replace(result=result)

    def _skip_slow_statements(self, exercise: ExerciseInfo, run: ExerciseRun) -> None:
        """The code is loaded several times more, so leave out what changes none of the answers."""
        if not self.program.can_skip(exercise.module) or any(each.stop for each in run.checked):
            return
        open_quickly = partial(self.program.open, exercise, quickly=True)
        with contextlib.suppress(Unloadable), contextlib.closing(open_quickly()) as session:
            again = replay(run.bank, [each.batch for each in run.practice], session, run.seconds)
            if all(a.replies.answers == b.replies.answers for a, b in zip(again, run.practice)):
                run.open_session = open_quickly

    def _own(self, exercise: ExerciseInfo, stop_early: bool = False) -> Attempt:
        program = self.program
        try:
            if not program.may_run(exercise):  # find out before paying for a bank
                program.open(exercise).close()
            run = self._run(exercise, partial(self._open, exercise), stop_early)
        except Unloadable as error:
            failure = error.failure._replace(source=program.source_line(error.failure.location))
            return Attempt(self._result(exercise, failures=[failure]))
        if self._is_unwritten(exercise, run):
            return self._to_do(exercise, run)
        for checked in run.practice:
            program.note_debugger_calls(checked.replies.debugger)
        return Attempt(self._judged(exercise, run), run)

    def _with_substitutes(self, exercise: ExerciseInfo) -> list[Attempt]:
        solutions = self._solutions if self.program.may_run(exercise) else None
        if not (solutions and (broken := self.broken_needs(exercise))):
            return []
        if not self.unsettled.isdisjoint(broken):
            self.unsettled.add(exercise.id)
        program = self.program
        start = partial(
            solutions.start, broken, self.banks[exercise], program.seconds_for(exercise)
        )
        open_session = partial(program.open_with_substitutes, exercise, broken, start)
        with self.running():
            try:
                run = self._run(exercise, open_session, stop_early=True)
            except Unloadable:
                return []
            marks = program.sandbox.latest.progress() if program.sandbox.latest else []
        used = [need for need, slot in zip(broken, SUBSTITUTES_USED) if marks[slot]]
        return [Attempt(self._judged(exercise, run)._replace(blocked_by=used, credited=True), run)]

    def _open(self, exercise: ExerciseInfo) -> ExerciseSession:
        session = self.program.open(exercise)
        session.worker.on_slow = self._slow_notice(exercise)
        return session

    def _slow_notice(self, exercise: ExerciseInfo) -> Callable[[Location], None] | None:
        return partial(self._on_slow, exercise.id) if self._on_slow else None

    def _run(
        self,
        exercise: ExerciseInfo,
        open_session: Callable[[], ExerciseSession],
        stop_early: bool,
    ) -> ExerciseRun:
        seconds = self.program.seconds_for(exercise)
        run = ExerciseRun(self.banks[exercise], open_session, seconds, stop_early)
        if any(each.stop and each.stop.reason == "deadline" for each in run.checked):
            self.unsettled.add(exercise.id)
        return run

    def _judged(self, exercise: ExerciseInfo, run: ExerciseRun) -> Result:
        status = "passed" if all(run.checks.values()) else "failed"
        return self._result(exercise, status=status, cases=run.bank.size, checks=run.checks)

    def _to_do(self, exercise: ExerciseInfo, run: ExerciseRun | None = None) -> Attempt:
        note = self.program.stub_note(exercise)
        if run and not note and not exercise.is_class:
            note = Note("still_raises", location=run.main.wrong_answer(0).location)
        return Attempt(self._result(exercise, status="todo", notes=[note] if note else []))

    def _is_unwritten(self, exercise: ExerciseInfo, run: ExerciseRun) -> bool:
        """Whether every ordinary call ends at a `raise NotImplementedError` of its own.

        A class is unwritten as long as one method is, though some cases do not call it.
        """
        main = run.main
        if len(main.wrong) < (1 if exercise.is_class else main.batch.size):
            return False
        others = {each.name for each in self.course.exercises.values()} - {exercise.name}
        answers = map(main.wrong_answer, main.wrong)
        return all(
            type(each) is Raised
            and each.kinds[0] == "NotImplementedError"
            and each.function not in others
            for each in answers
        )


def _promise(attempt: Attempt) -> tuple[Any, ...]:
    """At equal checks, the failure that is left once substitutes help is the one that costs."""
    result = attempt.result
    is_helped = result.status == "failed" and bool(result.blocked_by)
    return _checks_passed(attempt), is_helped, _fit(attempt), not attempt.on_lists


def _checks_passed(attempt: Attempt) -> int:
    """They count only with the main check."""
    passed = list(attempt.result.checks.values())
    return sum(passed) if passed and passed[0] else 0


def _fit(attempt: Attempt) -> tuple[int, ...]:
    """Code that is given the form which it was not written for mostly raises, or is wrong."""
    if not attempt.run or attempt.run.main.stop:
        return (0,)  # between an answer that mostly raises and one that mostly returns
    main = attempt.run.main
    raised = sum(type(main.wrong_answer(index)) is Raised for index in main.wrong)
    return 1 if raised < main.batch.size / 2 else -1, -len(main.wrong), -raised
