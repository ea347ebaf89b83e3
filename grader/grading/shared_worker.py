"""Confirm right answers one after another in one worker: a fork costs more than most exercises.

Only a clean pass counts here. Anything else is graded afresh in a worker of its own, so that no
exercise fails, and nothing is shown, because of what an earlier one left behind.
"""

from grader.bank.model import Bank
from grader.course.index import ExerciseInfo
from grader.grading.program import Program
from grader.grading.run import CheckResult
from grader.sandbox.worker import Stopped

_SHARE_OF_BUDGET = 1 / 8
# A try that fails is time lost, so a submission gets only so many more of those than of passes.
_PATIENCE = 4
_COST_OF_A_STOP = 8


class SharedWorker:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._patience = _PATIENCE

    def passes(self, exercise: ExerciseInfo, bank: Bank, seconds: float) -> bool:
        if self._patience <= 0 or not self._program.can_share(exercise.module):
            return False
        try:
            has_passed = self._replay(exercise, bank, seconds)
        except Stopped:
            self._patience -= _COST_OF_A_STOP
            return False
        self._patience += 1 if has_passed else -1
        return has_passed

    def _replay(self, exercise: ExerciseInfo, bank: Bank, seconds: float) -> bool:
        session = self._program.open_shared(exercise, _SHARE_OF_BUDGET)
        if not session:
            return False
        session.allow(_SHARE_OF_BUDGET * seconds)
        for batch in sorted(bank.batches, key=lambda batch: batch.secret):
            outcome = CheckResult(bank, batch, session)
            if outcome.stop:
                raise outcome.stop
            if outcome.wrong or outcome.replies.changed or outcome.replies.debugger:
                return False
        return True
