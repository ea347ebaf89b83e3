"""Replay one bank against one exercise, and judge every answer."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from grader.bank.judge import wrong_step
from grader.bank.model import UNCHANGED_CHECK, Bank, Batch
from grader.course.index import ExerciseInfo
from grader.grading.program import Program, Unloadable
from grader.grading.session import ExerciseSession, Replies
from grader.grading.stops import OUT_OF_TIME
from grader.sandbox.worker import Stopped
from grader.worker.calls import arguments_of
from grader.worker.location import Location
from grader.worker.values import Malformed, decode

_SHARE_OF_BUDGET = 1 / 8  # for a try in the shared worker


class CheckResult:
    """How one batch went."""

    def __init__(
        self, bank: Bank, batch: Batch, session: ExerciseSession, trace: bool = False
    ) -> None:
        self.batch = batch
        self.replies = Replies([], {}, {}, [], [])
        self.wrong: dict[int, int] = {}  # case: its first wrong step, or LAW
        self.stop: Stopped | None = None
        try:
            self.replies = session.run(batch.calls, batch.size, batch.seed, trace)
            self._judge(bank)
        except Stopped as stop:
            self.stop = stop
        except Malformed:
            self.replies, self.wrong = Replies([], {}, {}, [], []), {}
            self.stop = Stopped("garbled", 0, 0, [-1])
            session.close()

    def _judge(self, bank: Bank) -> None:
        if len(self.replies.answers) != self.batch.size or not all(self.replies.answers):
            raise Malformed
        for index, (step, position) in self.replies.changed.items():
            steps = self.batch.cases[index] if 0 <= index < self.batch.size else []
            if not (0 <= step < len(steps) and 0 <= position < len(arguments_of(steps[step]))):
                raise Malformed
        if self.replies.answers == self.batch.examples:
            return
        for index, (answers, example) in enumerate(zip(self.replies.answers, self.batch.examples)):
            if answers != example:
                if len(answers) > len(example):
                    raise Malformed
                wrong = wrong_step(bank, self.batch, index, [decode(each) for each in answers])
                if wrong is not None:
                    self.wrong[index] = wrong

    @property
    def passed(self) -> bool:
        return not self.wrong and not self.stop

    def answers(self, index: int) -> list[Any]:
        return [decode(answer) for answer in self.replies.answers[index]]

    def wrong_answer(self, index: int) -> Any:
        """That of the case's first wrong step; where only the law is broken, of its last."""
        return decode(self.replies.answers[index][self.wrong[index]])

    def changing_case(self) -> Batch | None:
        """The smallest case in which an argument was changed, if there is one."""
        return self.batch.whole_case(min(self.replies.changed)) if self.replies.changed else None


def replay(
    bank: Bank,
    batches: Iterable[Batch],
    session: ExerciseSession,
    seconds: float,
    trace: bool = False,
) -> Iterator[CheckResult]:
    """Run and judge each batch when the caller asks for it, all on one budget of CPU time.

    A batch that stops the worker is the last. The session stays the caller's to close.
    """
    session.allow(seconds)
    for batch in batches:
        yield (checked := CheckResult(bank, batch, session, trace))
        if checked.stop:
            return


class ExerciseRun:
    """Practice cases all come first, so nothing that they print or raise can hold a secret one."""

    def __init__(
        self,
        bank: Bank,
        open_session: Callable[[], ExerciseSession],
        seconds: float,
        stop_early: bool = False,
    ) -> None:
        """With `stop_early`, checks that can earn nothing are not run."""
        self._stop_early = stop_early
        self.bank = bank
        self.open_session = open_session
        self.seconds = seconds
        self.checked: list[CheckResult] = []
        self.checks = dict.fromkeys(bank.checks, True)
        self._session: ExerciseSession | None = open_session()
        self.location = self._session.location
        self.parameters = self._session.parameters
        try:
            self._replay([batch for batch in bank.batches if not batch.secret])
            if self.main_passed:
                self._replay([b for b in bank.batches if b.secret and self.checks[b.check]])
        finally:
            if self._session:
                self._session.close()
        if any(each.replies.changed for each in self.checked):
            self.checks[UNCHANGED_CHECK] = False

    @property
    def main(self) -> CheckResult:
        """How the main check's practice cases went."""
        return self.checked[0]

    @property
    def practice(self) -> list[CheckResult]:
        return [each for each in self.checked if not each.batch.secret]

    @property
    def main_passed(self) -> bool:
        return self.checks[self.bank.checks[0]]

    def _replay(self, waiting: list[Batch]) -> None:
        """After a stop, a new worker takes the batches that are left."""
        while waiting:
            self._session = self._session or self.open_session()
            for checked in replay(self.bank, waiting.copy(), self._session, self.seconds):
                self.checked.append(checked)
                self.checks[waiting.pop(0).check] &= checked.passed
                if checked.stop:
                    self._session = None
                is_late = checked.stop and checked.stop.reason in OUT_OF_TIME
                if is_late or (not self.main_passed and (checked.stop or self._stop_early)):
                    self.checks |= {later.check: False for later in waiting}
                    return


def confirms_pass(
    program: Program,
    exercise: ExerciseInfo,
    bank: Bank,
    is_suspect: bool,
    on_slow: Callable[[Location], None] | None,
) -> bool:
    """The first pass, in one shared worker, since a fork costs more than most exercises.

    Only a clean pass counts here. Anything else is graded afresh, so that no exercise fails, and
    nothing is shown, because of what an earlier one left behind. With `is_suspect`, one case goes
    first, since a try that fails is time lost.
    """

    def passes(batches: list[Batch]) -> bool:
        session = None
        if program.can_share(exercise.module):
            session = program.open_shared(exercise, _SHARE_OF_BUDGET)
        elif program.acts_when_loaded(exercise.module):  # it is still spared long statements
            session = program.open(exercise, quickly=True)
        if not session:
            return False
        session.worker.on_slow = on_slow
        checks = replay(bank, batches, session, _SHARE_OF_BUDGET * program.seconds_for(exercise))
        return all(c.passed and not (c.replies.changed or c.replies.debugger) for c in checks)

    main = bank.batches[0]
    with contextlib.suppress(Stopped, Unloadable):
        if is_suspect and not passes([main.whole_case(main.size // 2)]):
            return False
        return passes(sorted(bank.batches, key=lambda batch: batch.secret))
    return False
