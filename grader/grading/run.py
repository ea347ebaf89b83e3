"""Replay one bank against one exercise, and judge every answer."""

from collections.abc import Callable
from typing import Any

from grader.bank.judge import wrong_step
from grader.bank.model import UNCHANGED_CHECK, Bank, Batch
from grader.grading.session import Replies, Session
from grader.grading.stops import OUT_OF_TIME
from grader.sandbox.worker import Stopped
from grader.worker.values import Malformed, decode


class CheckResult:
    """How one batch went."""

    def __init__(self, bank: Bank, batch: Batch, session: Session, trace: bool = False) -> None:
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
            self.stop = session.reject()

    def _judge(self, bank: Bank) -> None:
        for index, (step, position) in self.replies.changed.items():
            steps = self.batch.cases[index] if 0 <= index < self.batch.size else []
            if not (0 <= step < len(steps) and 0 <= position < len(steps[step][0])):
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


class ExerciseRun:
    """Practice cases all come first, so nothing that they print or raise can hold a secret one."""

    def __init__(
        self,
        bank: Bank,
        open_session: Callable[[], Session],
        seconds: float,
        stop_early: bool = False,
    ) -> None:
        """With `stop_early`, checks that can earn nothing are not run."""
        self._stop_early = stop_early
        self.bank = bank
        self.open_session = open_session
        self.seconds = seconds
        self.outcomes: list[CheckResult] = []
        self.checks = dict.fromkeys(bank.checks, True)
        self._session: Session | None = open_session()
        self.location = self._session.location
        self.parameters = self._session.parameters
        try:
            self._replay([batch for batch in bank.batches if not batch.secret])
            if self.main_passed:
                self._replay([b for b in bank.batches if b.secret and self.checks[b.check]])
        finally:
            if self._session:
                self._session.close()
        if any(outcome.replies.changed for outcome in self.outcomes):
            self.checks[UNCHANGED_CHECK] = False

    @property
    def main_passed(self) -> bool:
        return self.checks[self.bank.checks[0]]

    def _replay(self, batches: list[Batch]) -> None:
        if self._session and batches:
            self._session.allow(self.seconds)
        for position, batch in enumerate(batches):
            if not self._session:
                self._session = self.open_session()
                self._session.allow(self.seconds)
            outcome = CheckResult(self.bank, batch, self._session)
            self.outcomes.append(outcome)
            self.checks[batch.check] &= outcome.passed
            if outcome.stop:
                self._session = None
            is_late = outcome.stop and outcome.stop.reason in OUT_OF_TIME
            if is_late or (not self.main_passed and (outcome.stop or self._stop_early)):
                self.checks |= {later.check: False for later in batches[position:]}
                return
