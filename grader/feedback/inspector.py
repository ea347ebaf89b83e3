"""The grader's side of a worker that inspects: it sends edits, and judges their answers."""

import marshal
from collections.abc import Sequence
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any, NamedTuple

from grader.bank.judge import wrong_step
from grader.bank.model import Batch
from grader.grading.run import ExerciseRun
from grader.sandbox.worker import Stopped, Worker
from grader.storage import freeze
from grader.worker import inspection
from grader.worker.channel import CASE
from grader.worker.values import Malformed, decode

Case = tuple[int, int]  # a batch, and an index in it
Candidate = tuple[int, ...]  # the numbers of its edits; none for the code as it is
SHOWN: Case = (0, 0)

# Each after those that it imports.
_MODULES = (
    *("functions", "source", "edits", "expression_edits", "value_edits", "statement_edits"),
    *("statement_traps", "expression_traps", "observed_traps"),
    *("rewriting", "watching", "ranking", "requests"),
)
_ATTEMPT = {"outcomes": [[int]], "answers": [list], "work": int}
_WORK_TO_JUDGE = 800
_WORK_PER_REQUEST = 8000
_RESTARTS = 2

# The search is bounded by work. These only catch what work does not count, such as sleeping.
_REQUEST_SECONDS = 0.5
_ALL_SECONDS = 1.0
_WALL_SECONDS = 30


class OutOfWork(Exception):
    """The search has had its share."""


class Outcome(NamedTuple):
    is_right: bool
    answers: list[Any]  # decoded; empty if the call hung
    step: int = -1  # the first wrong one


_NO_ANSWER = Outcome(False, [])


@cache
def compiled(*names: str) -> dict[str, bytes]:
    """Modules of `worker/inspection`, as a worker takes them."""
    folder = Path(inspection.__file__).parent
    files = {"inspection": "__init__"} | {f"inspection.{each}": each for each in names}
    return {
        name: marshal.dumps(SourceFileLoader(name, str(folder / f"{file}.py")).get_code(name))
        for name, file in files.items()
    }


class Inspector:
    """`batches` are practice cases; the first holds only the call that is shown.

    Any method can raise `Stopped` or `Unloadable`.
    """

    def __init__(
        self, run: ExerciseRun, batches: list[Batch], may_change: bool, cpu_factor: float
    ) -> None:
        assert not any(batch.secret for batch in batches)
        self.batches = batches
        self.work_left = 0
        self.last_work = 0  # of the latest `try_all`
        self._run = run
        self._may_change = may_change
        self._factor = cpu_factor
        self._seconds_left = _ALL_SECONDS * cpu_factor
        self._restarts = 0
        self._worker: Worker | None = None
        self._setup: list[tuple[Any, ...]] = []
        self._prepared: list[int] | None = None
        self._is_prepared = True
        self._fatal: set[Candidate] = set()
        self._known: dict[tuple[Candidate, Case], Outcome] = {}

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def ask(self, shape: dict[str, Any], *message: Any, is_setup: bool = False) -> dict[str, Any]:
        """With `is_setup`, the request is repeated in a worker that replaces a dead one."""
        modules = {}
        if not self._worker:
            self._worker = self._run.open_session().worker  # type: ignore[attr-defined]
            self._worker.end_within(_WALL_SECONDS)
            modules = compiled(*_MODULES)
            for earlier in self._setup:
                self._request({}, modules, earlier)
                modules = {}
        if is_setup:
            self._setup.append(message)
        return self._request(shape, modules, message)

    def _request(self, shape: Any, modules: dict[str, bytes], message: Any) -> dict[str, Any]:
        assert self._worker
        if self._seconds_left <= 0:
            raise OutOfWork
        name, *arguments = message
        self._worker.allow(min(self._seconds_left, _REQUEST_SECONDS * self._factor))
        reply = self._worker.request(
            shape, "inspect", modules, f"inspection.requests.{name}", *arguments
        )
        self._seconds_left -= self._worker.cpu_spent()
        return reply

    def prepare(self, edits: list[int]) -> None:
        """Have these edits compiled, in place of any earlier ones."""
        self._prepared, self._is_prepared = edits, False

    def outcome(self, candidate: Candidate, case: Case) -> Outcome:
        """As far as `try_all` has found out."""
        return self._known.get((candidate, case), _NO_ANSWER)

    def is_wrong(self, candidate: Candidate, case: Case) -> bool:
        """Whether the candidate has been tried on the case, and has failed."""
        return (candidate, case) in self._known and not self._known[candidate, case].is_right

    def size_of(self, case: Case) -> int:
        return len(freeze(self.batches[case[0]].cases[case[1]]))

    def try_all(self, jobs: Sequence[tuple[Candidate, Sequence[tuple[Case, int]]]]) -> None:
        """Run each candidate on its cases, each case with the work that it is allowed.

        Raises `OutOfWork` only once nothing more fits, so what was tried can still be used.
        """
        due = [
            (candidate, new)
            for candidate, cases in jobs
            if candidate not in self._fatal
            and (new := [each for each in cases if (candidate, each[0]) not in self._known])
        ]
        if not due:
            return
        if self.work_left <= 0:
            raise OutOfWork
        try:
            prepared = None if self._is_prepared else self._prepared
            reply = self.ask(_ATTEMPT, "attempt", prepared, due, self.work_left, self._may_change)
        except Stopped as stop:
            self._survive(stop, [candidate for candidate, _ in due])
            return self.try_all(jobs)
        self._is_prepared = True
        judged: dict[tuple[Case, int], Outcome] = {}
        for (candidate, cases), indexes in zip(due, reply["outcomes"]):
            for (case, _), index in zip(cases, indexes):
                if (case, index) not in judged:
                    judged[case, index] = self._judge(case, reply["answers"], index)
                self._known[candidate, case] = judged[case, index]
        self.last_work = max(0, reply["work"])
        self.work_left -= self.last_work + _WORK_TO_JUDGE * len(judged) + _WORK_PER_REQUEST

    def _survive(self, stop: Stopped, candidates: list[Candidate]) -> None:
        """Go on without the candidate that ended the worker."""
        position = stop.progress[CASE] - 1
        can_recover = stop.reason in ("time", "memory", "exit") and self._restarts < _RESTARTS
        if not (can_recover and 0 <= position < len(candidates)):
            raise stop
        self._restarts += 1
        self._seconds_left -= stop.seconds if stop.reason == "time" else 0
        self._fatal.add(candidates[position])
        self._worker, self._is_prepared = None, False

    def _judge(self, case: Case, replies: list[list[Any]], index: int) -> Outcome:
        batch, number = self.batches[case[0]], case[1]
        if not (0 <= index < len(replies) and 0 < len(replies[index]) <= len(batch.cases[number])):
            return _NO_ANSWER
        try:
            answers = [decode(each) for each in replies[index]]
        except Malformed:
            return _NO_ANSWER
        if replies[index] == batch.examples[number]:
            return Outcome(True, answers)
        step = wrong_step(self._run.bank, batch, number, answers)
        return Outcome(step is None, answers, -1 if step is None else step)
