"""The grader's side of a worker that inspects: it sends edits, and judges their answers."""

import contextlib
import marshal
from collections.abc import Sequence
from functools import cache
from importlib.machinery import SourceFileLoader
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from grader.bank.judge import wrong_step
from grader.bank.model import Batch
from grader.failure import Line
from grader.grading.program import Unloadable
from grader.grading.run import CheckResult, ExerciseRun, replay
from grader.report import one_line
from grader.sandbox.worker import LOCATION, Stopped, Worker
from grader.storage import freeze
from grader.worker import inspection
from grader.worker.channel import CASE
from grader.worker.location import Location
from grader.worker.values import Malformed, decode

Case = tuple[int, int]  # a batch, and an index in it
Candidate = tuple[int, ...]  # the numbers of its edits; none for the code as it is
Source = tuple[str, int, str, str, str]  # a function's address, and its old and new text
SHOWN: Case = (0, 0)

# Each after those that it imports.
_MODULES = (
    *("functions", "source", "costs", "edits", "expression_edits", "statement_edits"),
    *("traps", "observed_traps", "rewriting", "watching", "sightings", "ranking", "requests"),
)
_START = {"listings": [[(LOCATION, str)]], "keeps_state": bool}
_ATTEMPT = {"outcomes": [[int]], "answers": [list], "work": int}
_WORK_TO_JUDGE = 800
_WORK_PER_REQUEST = 8000
_RESTARTS = 2
_MOST_FUNCTIONS, _MOST_LINES = 30, 80

# The search is bounded by work. These catch what never reports any, such as a sleep, and are so
# far above what the work takes that a slow or busy machine finds the same fix.
_REQUEST_SECONDS = 6.0
_WALL_SECONDS = 120
_OTHER_SECONDS = 0.3  # for the checks that a fix need not pass, and so may hang on


class OutOfWork(Exception):
    """The search has had its share."""


class CaseResult(NamedTuple):
    is_right: bool
    answers: list[Any]  # decoded; empty if the call hung
    step: int = -1  # the first wrong one


_NO_ANSWER = CaseResult(False, [])


@cache
def compiled(*names: str) -> dict[str, bytes]:
    """Modules of `worker/inspection`, as a worker takes them."""
    folder = Path(inspection.__file__).parent
    files = {"inspection": "__init__"} | {f"inspection.{each}": each for each in names}
    return {
        name: marshal.dumps(SourceFileLoader(name, str(folder / f"{file}.py")).get_code(name))
        for name, file in files.items()
    }


def rewrite(session: Any, sources: list[Source]) -> bool:
    """Give a `SandboxedSession`'s functions their new text. Returns whether that was done."""
    new = [(file, line, name, text) for file, line, name, _, text in sources]
    request = "inspect", compiled("functions"), "inspection.functions.rewrite", new
    return bool(session.worker.request({"done": bool}, *request)["done"])


class Inspector:
    """`batches` are practice cases; the first holds only the call that is shown.

    `session`, if there is one, has only reproduced that call. Unless the code can keep something
    from one call to the next, that worker also traces, searches and confirms.

    Any method can raise `Stopped` or `Unloadable`.
    """

    def __init__(
        self,
        run: ExerciseRun,
        batches: list[Batch],
        may_change: bool,
        cpu_factor: float,
        session: Any,  # a `SandboxedSession`, or None
    ) -> None:
        assert not any(batch.secret for batch in batches)
        self.batches = batches
        self.work_left = 0
        self.last_work = 0  # of the latest `try_all`
        self._run = run
        self._may_change = may_change
        self._factor = cpu_factor
        self._restarts = 0
        self._session: Any = session if session and session.worker.is_running else None
        self._is_set_up = False
        self._keeps_state = True
        self._setup: list[tuple[Any, ...]] = []
        self._prepared: list[int] | None = None
        self._is_prepared = True
        self._fatal: set[Candidate] = set()
        self._known: dict[tuple[Candidate, Case], CaseResult] = {}

    def close(self) -> None:
        if self._session:
            self._session.close()
        self._session, self._is_set_up, self._is_prepared = None, False, False

    def start(self) -> list[list[Line]]:
        """Returns the lines of the exercise's own functions."""
        is_used = bool(self._session)
        calls = [(batch.calls, batch.seed) for batch in self.batches]
        started = self.ask(_START, "start", calls, is_setup=True)
        self._keeps_state = started["keeps_state"]
        if is_used and self._keeps_state:
            self.close()
        return [
            [Line(Location(*at), one_line(text)) for at, text in lines[:_MOST_LINES]]
            for lines in started["listings"][:_MOST_FUNCTIONS]
        ]

    def confirm(
        self, sources: list[Source], needed: list[Batch], others: list[Batch]
    ) -> list[CheckResult]:
        """The first of the batches that pass with the new sources, run and judged as in grading."""
        if self._keeps_state or not self._session:
            self.close()
        else:
            self.ask({}, "finish")
        run, passed = self._run, list[CheckResult]()
        with contextlib.suppress(Stopped, Unloadable):
            self._session = self._session or run.open_session()
            session = self._session
            session.allow(run.seconds)
            is_done = rewrite(session, sources)
            for batches, seconds in (needed, run.seconds), (others, _OTHER_SECONDS * self._factor):
                checks = replay(run.bank, batches if is_done else [], session, seconds)
                passed += takewhile(lambda each: each.passed, checks)
                is_done = len(passed) == len(needed)
        return passed

    def ask(self, shape: dict[str, Any], *message: Any, is_setup: bool = False) -> dict[str, Any]:
        """With `is_setup`, the request is repeated in a worker that replaces this one."""
        modules = {}
        if not self._is_set_up:
            self._session = self._session or self._run.open_session()
            self._session.worker.end_within(_WALL_SECONDS)
            self._is_set_up, modules = True, compiled(*_MODULES)
            for earlier in self._setup:
                self._request({}, modules, earlier)
                modules = {}
        if is_setup:
            self._setup.append(message)
        return self._request(shape, modules, message)

    def _request(self, shape: Any, modules: dict[str, bytes], message: Any) -> dict[str, Any]:
        worker: Worker = self._session.worker
        name, *arguments = message
        worker.allow(_REQUEST_SECONDS * self._factor)
        return worker.request(shape, "inspect", modules, f"inspection.requests.{name}", *arguments)

    def prepare(self, edits: list[int]) -> None:
        """Have these edits compiled, in place of any earlier ones."""
        self._prepared, self._is_prepared = edits, False

    def outcome(self, candidate: Candidate, case: Case) -> CaseResult:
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
        judged: dict[tuple[Case, int], CaseResult] = {}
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
        self._fatal.add(candidates[position])
        self.close()

    def _judge(self, case: Case, replies: list[list[Any]], index: int) -> CaseResult:
        batch, number = self.batches[case[0]], case[1]
        if not (0 <= index < len(replies) and 0 < len(replies[index]) <= len(batch.cases[number])):
            return _NO_ANSWER
        try:
            answers = [decode(each) for each in replies[index]]
        except Malformed:
            return _NO_ANSWER
        if replies[index] == batch.examples[number]:
            return CaseResult(True, answers)
        step = wrong_step(self._run.bank, batch, number, answers)
        return CaseResult(step is None, answers, -1 if step is None else step)
