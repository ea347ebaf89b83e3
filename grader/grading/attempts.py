"""The path to each exercise's points.

The verdict of record comes from the student's own code, loaded whole in a fresh worker. A failed
exercise runs once more with substitutes for broken earlier ones, and the better score stands.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from grader.bank.model import UNCHANGED_CHECK
from grader.course.banks import Banks
from grader.course.index import ExerciseInfo
from grader.errors import GraderFault, Killed
from grader.failure import Failure
from grader.grading.program import Program, Unloadable
from grader.grading.run import ExerciseRun
from grader.grading.session import Session
from grader.grading.shared_worker import confirms_pass
from grader.grading.substitutes import SolutionProcess
from grader.report import Result, escaped, names_of
from grader.worker.channel import SUBSTITUTES_USED
from grader.worker.values import Raised

LOAD_CHECK = "can be loaded"
_RETRIES = 2

OnSlow = Callable[[str, str], None]  # an exercise's id, and the line that it is running
Value = TypeVar("Value")


class Attempt(NamedTuple):
    result: Result  # with no failures yet, if there is a run to explain
    run: ExerciseRun | None = None  # always of the student's own code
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
        on_slow: OnSlow | None = None,
    ) -> None:
        self.program = program
        self.course = banks.course
        self._banks = banks
        self._solutions = solutions
        self._on_slow = on_slow
        self._attempts: dict[str, Attempt] = {}
        self.unsettled: set[str] = set()  # exercises whose verdict more time could change

    def grade(self, exercise: ExerciseInfo) -> Result:
        self._forget(self.unsettled & {exercise.id})
        return self.attempt_at(exercise.id).result

    def attempt_at(self, exercise_id: str) -> Attempt:
        """Each exercise is graded once, when it or a later one first needs its verdict."""
        if exercise_id not in self._attempts:
            exercise = self.course.exercises[exercise_id]
            try:
                self._attempts[exercise_id] = retried(partial(self._in_either_form, exercise))
            except GraderFault as fault:
                self._attempts[exercise_id] = Attempt(self.error(exercise, fault))
            if time.monotonic() > self.program.deadline:
                self.unsettled.add(exercise_id)
        return self._attempts[exercise_id]

    def broken_needs(self, exercise: ExerciseInfo) -> list[str]:
        """The root causes: earlier exercises that fail even with substitutes of their own."""
        broken = []
        for need in exercise.needs:
            if need in self.course.with_banks and not self.course.exercises[need].is_class:
                status = self.attempt_at(need).result.status
                if status == "error":
                    raise GraderFault(f"{need}, which this may call, could not be graded")
                if status != "passed":
                    broken.append(need)
        return broken

    def forget_unsettled(self, but: set[str]) -> None:
        """So that prerequisites which are graded only on demand get more time too."""
        self._forget(self.unsettled - but)

    def _forget(self, exercises: set[str]) -> None:
        self.unsettled -= exercises
        for exercise in exercises:
            del self._attempts[exercise]

    def error(self, exercise: ExerciseInfo, fault: GraderFault) -> Result:
        failure = Failure("grader", f"The grader failed, through no fault of yours: {fault}")
        return self._result(exercise, status="error", failures=[failure])

    def _result(self, exercise: ExerciseInfo, **fields: Any) -> Result:
        return Result(exercise.id, "failed", self.course.points[exercise.id])._replace(**fields)

    def _in_either_form(self, exercise: ExerciseInfo) -> Attempt:
        """Where the course file asks for arrays, code that was written for lists is right too."""
        if exercise.always_arrays or not exercise.arrays:
            return self._best(exercise)
        is_numpy = self.program.imports_numpy(exercise)
        attempts: list[Attempt] = []
        for on_lists in (False, True) if is_numpy else (True, False):
            attempt = self._best(exercise._replace(arrays=not on_lists))._replace(on_lists=on_lists)
            failed = [check for check, passed in attempt.result.checks.items() if not passed]
            # numpy code that changes the caller's array is not excused by working on a copy.
            if not failed or (is_numpy and not on_lists and failed == [UNCHANGED_CHECK]):
                return attempt
            attempts.append(attempt)
        return max(attempts, key=lambda each: (_merit(each.result), _fit(each), not each.on_lists))

    def _best(self, exercise: ExerciseInfo) -> Attempt:
        if self.program.is_stub(exercise):
            return self._to_do(exercise)
        can_run = self.program.may_run(exercise)
        if can_run and (confirmed := self._confirmed(exercise)):
            return confirmed
        # Over an earlier exercise that is plainly broken, a run of its own code would most likely
        # fail or hang, and no score is better than a pass with substitutes.
        known = (self._attempts[need] for need in exercise.needs if need in self._attempts)
        substitutes_first = (
            can_run
            and self.program.is_top_level_known(exercise.module)
            and any(each.run and not each.run.main_passed for each in known)
        )
        credited = self._with_substitutes(exercise) if substitutes_first else None
        if credited and credited.status == "passed" and credited.blocked_by:
            return Attempt(_noted(credited))
        own = self._own(exercise)
        if can_run and own.result.status == "failed" and not substitutes_first:
            credited = self._with_substitutes(exercise)
        if credited and _merit(credited) > _merit(own.result):
            causes = credited.blocked_by or self.broken_needs(exercise)
            credited = _noted(credited._replace(blocked_by=causes))
            if credited.status == "passed":
                return Attempt(credited)
            return Attempt(credited._replace(failures=own.result.failures), own.run)
        return own

    def _own(self, exercise: ExerciseInfo) -> Attempt:
        program = self.program
        could_skip = program.can_skip(exercise.module)
        try:
            if not program.may_run(exercise):  # find out before paying for a bank
                program.open(exercise).close()
            run = self._run(exercise, partial(self._open, exercise))
        except Unloadable as error:
            failure = Failure(
                LOAD_CHECK,
                escaped(error.summary),
                got=error.cause,
                location=error.location,
                source=program.source_line(error.location or ""),
            )
            return Attempt(self._result(exercise, failures=[failure]))
        if self._is_unwritten(exercise, run):
            return self._to_do(exercise, run)
        for checked in run.practice:
            program.note_debugger_calls(checked.replies.debugger)
        own = Attempt(self._judged(exercise, run), run)
        # Graded later, it would have been tried without its long statements. Order must not matter.
        if own.result.status == "failed" and not could_skip and program.can_skip(exercise.module):
            return self._confirmed(exercise) or own
        return own

    def _confirmed(self, exercise: ExerciseInfo) -> Attempt | None:
        if time.monotonic() > self.program.deadline:
            return None
        bank = self._banks[exercise]
        is_suspect = any(each.result.status == "failed" for each in self._attempts.values())
        if not confirms_pass(self.program, exercise, bank, is_suspect, self._slow_notice(exercise)):
            return None
        checks = dict.fromkeys(bank.checks, True)
        return Attempt(self._result(exercise, status="passed", cases=bank.size, checks=checks))

    def _with_substitutes(self, exercise: ExerciseInfo) -> Result | None:
        """Points and nothing else, so that the solutions' answers cannot be carried out."""
        solutions = self._solutions
        if not solutions or not (broken := self.broken_needs(exercise)):
            return None
        if not self.unsettled.isdisjoint(broken):
            self.unsettled.add(exercise.id)
        program = self.program
        start = partial(
            solutions.start, broken, self._banks[exercise], program.seconds_for(exercise)
        )
        open_session = partial(program.open_with_substitutes, exercise, broken, start)
        try:
            run = self._run(exercise, open_session, stop_early=True)
            marks = program.sandbox.latest.progress() if program.sandbox.latest else []
            result = self._judged(exercise, run)
        except Unloadable:
            return None
        finally:
            solutions.finish()
        used = [need for need, slot in zip(broken, SUBSTITUTES_USED) if marks[slot]]
        return result._replace(blocked_by=used, credited=True)

    def _open(self, exercise: ExerciseInfo) -> Session:
        session = self.program.open(exercise)
        session.worker.on_slow = self._slow_notice(exercise)
        return session

    def _slow_notice(self, exercise: ExerciseInfo) -> Callable[[str], None] | None:
        return partial(self._on_slow, exercise.id) if self._on_slow else None

    def _run(
        self, exercise: ExerciseInfo, open_session: Callable[[], Session], stop_early: bool = False
    ) -> ExerciseRun:
        seconds = self.program.seconds_for(exercise)
        run = ExerciseRun(self._banks[exercise], open_session, seconds, stop_early)
        if any(each.stop and each.stop.reason == "deadline" for each in run.checked):
            self.unsettled.add(exercise.id)
        return run

    def _judged(self, exercise: ExerciseInfo, run: ExerciseRun) -> Result:
        status = "passed" if all(run.checks.values()) else "failed"
        result = self._result(exercise, status=status, cases=run.bank.size, checks=run.checks)
        if run.main_passed or not self.course.settings.partial_credit:
            return result
        from grader.grading.points import partial_share

        share, reason = partial_share(exercise, run)
        result = result._replace(partial_share=share)
        is_worth_saying = result.score or not share  # a small share can round down to nothing
        return result._replace(notes=[reason]) if reason and is_worth_saying else result

    def _to_do(self, exercise: ExerciseInfo, run: ExerciseRun | None = None) -> Attempt:
        note = self.program.stub_note(exercise)
        if run and not note and not exercise.is_class:
            where = escaped(run.main.wrong_answer(0).location, 300)
            note = f"It still ends at `raise NotImplementedError` ({where}). Put a `return` there."
        return Attempt(self._result(exercise, status="todo", notes=[note] if note else []))

    def _is_unwritten(self, exercise: ExerciseInfo, run: ExerciseRun) -> bool:
        """Whether every ordinary call ends at a `raise NotImplementedError` of its own."""
        main = run.main
        if len(main.wrong) < main.batch.size:
            return False
        others = {each.name for each in self.course.exercises.values()} - {exercise.name}
        answers = map(main.wrong_answer, main.wrong)
        return all(
            type(each) is Raised
            and each.kinds[0] == "NotImplementedError"
            and each.function not in others
            for each in answers
        )


def _noted(credited: Result) -> Result:
    note = (
        f"Graded with right answers supplied for {names_of(credited.blocked_by)}, "
        "so that one mistake costs points once. Start there."
    )
    return credited._replace(notes=[note])


def _fit(attempt: Attempt) -> tuple[int, ...]:
    """Code that is given the form which it was not written for mostly raises, or is wrong."""
    if not attempt.run or attempt.run.main.stop:
        return (0,)  # between an answer that mostly raises and one that mostly returns
    main = attempt.run.main
    raised = sum(type(main.wrong_answer(index)) is Raised for index in main.wrong)
    return 1 if raised < main.batch.size / 2 else -1, -len(main.wrong), -raised


def _merit(result: Result) -> float:
    """Independent of the points, so that changing them never calls for a rerun."""
    passed = list(result.checks.values())
    return sum(passed) if passed and passed[0] else result.partial_share
