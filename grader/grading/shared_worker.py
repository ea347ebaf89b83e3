"""Confirm right answers one after another in one worker: a fork costs more than most exercises.

Only a clean pass counts here. Anything else is graded afresh in a worker of its own, so that no
exercise fails, and nothing is shown, because of what an earlier one left behind.
"""

import contextlib
from collections.abc import Callable

from grader.bank.model import Bank
from grader.course.index import ExerciseInfo
from grader.grading.program import Program, Unloadable
from grader.grading.run import CheckResult
from grader.grading.session import SandboxedSession
from grader.sandbox.worker import Stopped

_SHARE_OF_BUDGET = 1 / 8


def confirms_pass(
    program: Program, exercise: ExerciseInfo, bank: Bank, on_slow: Callable[[str], None] | None
) -> bool:
    """Code that cannot share a worker is still spared its slow top-level statements."""
    with contextlib.suppress(Stopped, Unloadable):
        session = None
        if program.can_share(exercise.module):
            session = program.open_shared(exercise, _SHARE_OF_BUDGET)
        elif program.slow_statements:
            session = program.open(exercise, quickly=True)
        if session:
            session.worker.on_slow = on_slow
            session.allow(_SHARE_OF_BUDGET * program.seconds_for(exercise))
            return _passes(session, bank)
    return False


def _passes(session: SandboxedSession, bank: Bank) -> bool:
    for batch in sorted(bank.batches, key=lambda batch: batch.secret):
        checked = CheckResult(bank, batch, session)
        if not checked.passed or checked.replies.changed or checked.replies.debugger:
            return False
    return True
