"""The first pass: confirm right answers in one worker, since a fork costs more than most exercises.

Only a clean pass counts here. Anything else is graded afresh in a worker of its own, so that no
exercise fails, and nothing is shown, because of what an earlier one left behind.
"""

import contextlib
from collections.abc import Callable

from grader.bank.model import Bank, Batch
from grader.course.index import ExerciseInfo
from grader.grading.program import Program, Unloadable
from grader.grading.run import replay
from grader.sandbox.worker import Stopped
from grader.worker.location import Location

_SHARE_OF_BUDGET = 1 / 8


def confirms_pass(
    program: Program,
    exercise: ExerciseInfo,
    bank: Bank,
    is_suspect: bool,
    on_slow: Callable[[Location], None] | None,
) -> bool:
    """With `is_suspect`, one case goes first, since a try that fails is time lost."""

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
