"""Grade trusted code, such as a known mistake, in this process but with the real judge."""

import json
from collections.abc import Callable
from typing import Any

from grader.bank.model import Bank
from grader.grading.run import ExerciseRun
from grader.grading.session import Replies
from grader.worker.batches import replay
from grader.worker.channel import to_json
from grader.worker.location import Location


class LocalSession:
    """An `ExerciseSession` with no sandbox and no time limit. Never give it a student's code."""

    def __init__(self, target: Callable[..., Any]) -> None:
        self.location: Location | None = None
        self.parameters: list[str] = []
        self._target = target

    def allow(self, seconds: float) -> None:
        pass

    def run(self, calls: bytes, size: int, seed: int, trace: bool = False) -> Replies:
        performed = list(replay(self._target, calls, seed))
        answers = json.loads(to_json([answers for answers, _ in performed]))
        changed = {index: change for index, (_, change) in enumerate(performed) if change}
        return Replies(answers, changed, {}, [], [])

    def close(self) -> None:
        pass


def run_locally(bank: Bank, target: Callable[..., Any]) -> ExerciseRun:
    return ExerciseRun(bank, lambda: LocalSession(target), 0.0)
