"""What the grader can ask of a worker that inspects. `start` comes first."""

from __future__ import annotations

import contextlib
import marshal
import mmap
import signal
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from ..batches import replay
from ..calls import SEEDS_PER_CASE
from ..channel import CASE, to_json
from ..console import MAX_PRINTED
from ..substitutes import Peer
from ..syntax import names_in_code
from .edits import REPLACE
from .functions import address, install
from .ranking import Suspects
from .rewriting import SPEND, edited, switched, switches
from .sightings import Sightings
from .source import Routine, functions_of, keeps_state
from .watching import Survey, Trace

# Work is counted in nodes of the syntax tree that were run, so that it repeats on any machine.
WORK_PER_CALL = 600
WORK_PER_EDIT = 2500  # to compile it
_NUMPY_FACTOR = 10
_WORK_PER_BYTE_RELAYED = 15  # to a substitute for an earlier exercise
_SPARE_MEMORY = 48 << 20
_WORK_OF_FILLING_IT = 1_500_000
_STALL_SECONDS = 0.2
_SECONDS_PER_WORK = 3e-7  # some thirty times what it takes
_LONGEST_ANSWER = 100_000
NO_ANSWER = -1

Case = tuple[int, int]  # a batch, and an index in it


class _OutOfWork(BaseException):
    pass


class _Bench:
    def __init__(self, server: Any, batches: list[tuple[bytes, int]]) -> None:
        job = server.loader.job
        self.server = server
        others = set(job["exercises"]) - {job["name"]}
        self.functions, self.own = functions_of(
            server.target, job["name"], server.loader.sources, others
        )
        self.addresses = {each: address(each.live) for each in self.functions}
        self.edits: list[Any] = []
        self.prepared: dict[Routine, list[int]] = {}
        self.switches: dict[int, tuple[dict[str, Any], list[str]]] = {}
        self.left = 0
        self.has_stalled = False  # in the latest run
        self.stalling: set[int] = set()  # edits that are not tried again
        self._is_seeded = job["seeded"]
        self._batches = batches
        self._resets = _resets(self.functions)
        names = {name for each in self.functions for name in names_in_code(each.code)}
        values = (each.live.__globals__.get(name) for each in self.functions for name in names)
        is_numpy = job["arrays"] or any(map(_is_from_numpy, values))
        self._factor = _NUMPY_FACTOR if is_numpy else 1
        self.ballast = _ballast()
        server.console.write(" " * MAX_PRINTED)  # so that no print is even formatted
        if hasattr(signal, "setitimer"):
            signal.signal(signal.SIGVTALRM, self._stall)
        for function in self.functions:
            function.live.__globals__[SPEND] = self._spend
        self.prepare([])

    def _spend(self, work: int) -> bool:
        self.left -= work
        if self.left < 0:
            raise _OutOfWork
        return True

    def _stall(self, *_: object) -> None:
        """One step, such as a huge power, can take any time. No clock may add to the work."""
        self.has_stalled = True
        raise _OutOfWork

    def prepare(self, numbers: list[int]) -> None:
        for function in self.functions:
            wanted = [each for each in numbers if self.edits[each].function is function]
            if self.prepared.get(function) != wanted:
                self.prepared[function] = wanted
                edits = {each: self.edits[each].edit for each in wanted}
                for number, edit in edits.items():
                    self.switches[number] = function.live.__globals__, switches(number, edit)
                self.switch(wanted, False)
                install(function.live, switched(function, edits))

    def switch(self, numbers: list[int], is_on: bool) -> None:
        for number in numbers:
            namespace, names = self.switches[number]
            for name in names:
                namespace[name] = is_on

    def run(self, case: Case, allowed: int, steps: int | None = None) -> tuple[Any, int]:
        """What `perform` gives, or None if it needs more work than is allowed; and the work."""
        calls, seed = self._batches[case[0]]
        seeded = seed + case[1] * SEEDS_PER_CASE if self._is_seeded else None
        one = _one_case(calls, case[1], steps)
        for reset in self._resets:
            reset()
        self.left = start = allowed // self._factor
        result, self.has_stalled, Peer.traffic = None, False, 0
        with contextlib.suppress(_OutOfWork):
            try:
                _alarm(_STALL_SECONDS + allowed * _SECONDS_PER_WORK)
                result = next(replay(self.server.target, one, seeded))
            except MemoryError:
                self.left = -_WORK_OF_FILLING_IT
            finally:
                _alarm(0)
        work = (
            WORK_PER_CALL * (3 if self._is_seeded else 1)
            + 3 * len(one)
            + _WORK_PER_BYTE_RELAYED * Peer.traffic
            + (start - max(0, self.left)) * self._factor
        )
        return (result, work) if self.left >= 0 else (None, work - self.left)


def _is_from_numpy(value: Any) -> bool:
    homes = (getattr(value, each, type(value).__module__) for each in ("__package__", "__module__"))
    return any(str(each).startswith("numpy") for each in homes)


def _ballast() -> list[mmap.mmap]:
    """Take up all but a little of the worker's address space, at no cost in memory.

    An edit that doubles a list again and again then fails at once, and not after half a second.
    """
    if sys.platform != "linux":  # nowhere else is the address space limited
        return []
    import resource

    size, taken = resource.getrlimit(resource.RLIMIT_AS)[0], []
    with contextlib.suppress(OSError), mmap.mmap(-1, _SPARE_MEMORY):
        while size > _SPARE_MEMORY // 8:
            try:
                taken.append(mmap.mmap(-1, size, mmap.MAP_PRIVATE, 0))
            except OSError:
                size //= 2
    return taken


def _alarm(seconds: float) -> None:
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)


_cases_in = cache(marshal.loads)


@cache
def _one_case(calls: bytes, index: int, steps: int | None) -> bytes:
    return marshal.dumps([_cases_in(calls)[index][:steps]], 2)  # this version shares no objects


def _resets(functions: list[Routine]) -> list[Callable[[], object]]:
    """What empties the caches and tables that one edit's answers could stay in."""

    def restore(kept: Any, content: Any) -> None:
        if kept != content:
            kept.clear()
            (kept.extend if type(kept) is list else kept.update)(content)

    resets: dict[int, Callable[[], object]] = {}
    for function in functions:
        named = map(function.live.__globals__.get, names_in_code(function.code))
        for value in (
            *named,
            *(function.live.__defaults__ or ()),
            function.live.__globals__.get(function.name),
        ):
            if isinstance(value, (list, dict, set)) and len(value) < 1000:
                resets[id(value)] = partial(restore, value, value.copy())
            elif type(value) is type(_one_case):
                resets[id(value)] = value.cache_clear
    return list(resets.values())


_bench: _Bench


def start(server: Any, batches: list[tuple[bytes, int]]) -> dict[str, Any]:
    """`batches` holds each one's calls and seed."""
    global _bench
    _bench = _Bench(server, batches)
    return {
        "keeps_state": any(map(keeps_state, _bench.functions)),
        "listings": [each.listing() for each in _bench.own],
    }


def finish(server: Any) -> dict[str, Any]:
    """Leave the worker as `start` found it."""
    for function in _bench.functions:
        function.live.__code__ = function.code
    _bench.ballast.clear()
    return {}


def trace(server: Any, case: Case, steps: int, allowed: int) -> dict[str, Any]:
    """The variables in the last of the case's first `steps` calls."""
    seen = Trace(_bench.functions, lambda: _bench.run(case, allowed, steps))
    if _bench.left < 0:  # it was stopped, and perhaps in an earlier call
        rows = seen.rows[: next((n for n, row in enumerate(seen.rows) if not row[0]), None)]
        seen.rows = [*rows, (0, {})] if seen.calls >= steps else []
    own = _bench.own.index(seen.function) if seen.function in _bench.own else 0
    return {"rows": seen.rows if len(to_json(seen.rows)) < 1 << 20 else [], "function": own}


def sightings(server: Any, case: Case, steps: int, allowed: int) -> dict[str, Any]:
    """Each variable in the case's first `steps` calls: its name, its lines and its values."""
    seen = Sightings(_bench.functions, lambda: _bench.run(case, allowed, steps))
    series = [[name, *map(list, zip(*each))] for (_, name), each in seen.series.items()]
    return {"series": series if len(to_json(series)) < 1 << 20 else []}


def raised(server: Any, case: Case, allowed: int) -> dict[str, Any]:
    """The innermost line of the exercise's own that the exception passed, and its misfit arrays."""
    seen = Survey(_bench.own, partial(_bench.run, case, allowed))
    raising = [seen.raised] if seen.raised and seen.is_complete else []
    return {"at": [[function.location(node.lineno), seen.misfit] for function, node, _ in raising]}


def suspects(
    server: Any,
    failing: list[Case],
    passing: list[Case],
    raises: bool,
    allowed: int,
    forbidden: list[str],
) -> dict[str, Any]:
    """List the edits, which are then known by their numbers, and the traps."""

    def surveys(cases: list[Case]) -> list[Survey]:
        return [Survey(_bench.own, partial(_bench.run, each, allowed)) for each in cases]

    found = Suspects(_bench.own, surveys(failing), surveys(passing), raises, forbidden)
    _bench.edits = found.edits
    numbers = {id(each.edit): number for number, each in enumerate(found.edits)}
    return {
        "edits": [[float(each.cost), each.is_reached] for each in found.edits],
        "twins": found.twins(),
        "traps": [
            [
                numbers.get(id(trap.repair), -1),
                trap.is_never_meant,
                trap.sentence,
                function.pieces(trap.marked),
            ]
            for function, trap in found.traps
            if not trap.repair or id(trap.repair) in numbers
        ],
    }


def attempt(
    server: Any,
    prepared: list[int] | None,
    jobs: list[tuple[list[int], list[tuple[Case, int]]]],
    budget: int,
    may_change: bool,
) -> dict[str, Any]:
    """Run each job's edits on its cases, each with the work that it is allowed.

    For each job that fits the budget, `outcomes` has a list of indexes into `answers`. It ends
    with NO_ANSWER where a call hangs or changes an argument that it may not, or edits clash.
    """
    work, outcomes = 0, []
    answers: dict[str, tuple[int, Any]] = {}
    if prepared is not None:
        _bench.prepare(prepared)
        work += WORK_PER_EDIT * len(prepared)
    for position, (numbers, cases) in enumerate(jobs):
        if work > budget:
            break
        server.progress[CASE] = position + 1
        outcome: list[int] = []
        outcomes.append(outcome)
        if _bench.stalling.intersection(numbers) or (len(numbers) > 1 and _clash(numbers)):
            outcome.append(NO_ANSWER)
            continue
        _bench.switch(numbers, True)
        for case, allowed in cases:
            result, spent = _bench.run(case, min(allowed, max(0, budget - work) + 10_000))
            text = to_json(result[0]) if result and (may_change or not result[1]) else ""
            work += spent + (10 * len(text) if len(text) > 600 else 600)
            if not 0 < len(text) < _LONGEST_ANSWER:
                outcome.append(NO_ANSWER)
                _bench.stalling.update(numbers if _bench.has_stalled and not numbers[1:] else ())
                break
            outcome.append(answers.setdefault(text, (len(answers), result[0]))[0])
        _bench.switch(numbers, False)
    server.progress[CASE] = 0
    return {"outcomes": outcomes, "answers": [each for _, each in answers.values()], "work": work}


def _clash(numbers: list[int]) -> bool:
    """Whether two edits replace the same node."""
    first, second = (_bench.edits[number].edit.changes for number in numbers)
    return any(a.node is b.node and a.where == b.where == REPLACE for a in first for b in second)


def describe(server: Any, numbers: list[int]) -> dict[str, Any]:
    """Where these edits are, and the source of each function before and after them."""
    chosen = [_bench.edits[number] for number in numbers]
    chosen.sort(key=lambda each: (_bench.own.index(each.function), each.edit.marked.lineno))
    return {
        "is_shared": any(each.function.is_shared for each in chosen),
        "edits": [
            [each.edit.kind, each.edit.where, each.function.pieces(each.edit.marked)]
            for each in chosen
        ],
        "sources": [
            [
                *_bench.addresses[function],
                edited(function, []),
                edited(function, [each.edit for each in chosen if each.function is function]),
            ]
            for function in dict.fromkeys(each.function for each in chosen)
        ],
    }
