"""The grader's handle on one worker. Nothing that comes from it is trusted."""

import contextlib
import json
import math
import os
import time
from collections.abc import Callable
from typing import Any, NoReturn

from grader.errors import GraderFault
from grader.sandbox.links import Link
from grader.sandbox.usage import Usage, cpu_seconds, usage
from grader.storage import freeze
from grader.worker.channel import (
    HEADER_SIZE,
    MAX_FRAME,
    RELAY,
    REPLY,
    REQUEST,
    STATEMENT,
    WHERE_ARE_YOU,
    frame,
)

MAX_THREADS = 64
MAX_SCRATCH_BYTES = 32 << 20
MAX_SCRATCH_FILES = 200
MAX_CONTAINERS = 400_000  # in one reply: parsed, each takes twenty times its size as text
LOADING_ALLOWANCE = 10  # all top-level statements together get this many budgets
RELAY_ALLOWANCE = 4  # asking the oracle is slower than calling one's own function
_POLL_SECONDS = 0.025
_START_SECONDS = 120
# After a longer gap between looks, it was the grader that was busy or suspended.
_LONGEST_GAP = 0.2


class Stopped(Exception):
    """The worker is gone. `reason` is one of: time, sleep, loading, deadline, memory, threads,
    disk, garbled, or exit (then `status` is its exit status, negative for a signal)."""

    def __init__(self, reason: str, seconds: float, status: int, progress: list[int]) -> None:
        self.reason = reason
        self.seconds = seconds
        self.status = status
        self.progress = progress
        self.location = self.printed = ""
        self.depth = 0


def shaped(data: Any, shape: Any) -> bool:
    """Whether JSON data has a shape: a type, `[item]`, a tuple of fields, or a dict of fields."""
    if isinstance(shape, type):
        return type(data) is shape
    if isinstance(shape, dict):
        return type(data) is dict and all(shaped(data.get(key), shape[key]) for key in shape)
    if type(data) is not list:
        return False
    if isinstance(shape, tuple):
        return len(data) == len(shape) and all(map(shaped, data, shape))
    if isinstance(shape[0], type):
        return {shape[0]}.issuperset(map(type, data))
    return all(shaped(item, shape[0]) for item in data)


class Worker:
    def __init__(self, link: Link, folder: str, memory: int, deadline: float = math.inf) -> None:
        self.relay: Callable[[bytes], bytes] | None = None
        self._link = link
        self._folder = folder
        self._memory = memory
        self.deadline = math.inf
        self._is_cut_off = False
        self._received = bytearray()
        self.is_running = True
        self._pid = 0
        self._is_queueing_known = True
        self.allow(_START_SECONDS)
        try:
            ready = self._reply({})
        except Stopped as stop:
            raise GraderFault(f"the sandbox did not start ({stop.reason} {stop.status})") from None
        if "fault" in ready:
            self.close()
            raise GraderFault(f"the sandbox could not be set up: {ready['fault']}")
        self._pid = ready["pid"]
        self.deadline = deadline
        self.guards: list[str] = ready["guards"]

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self.is_running:
            self.is_running = False
            self._link.end(want_status=False)

    def cut_off(self) -> None:
        """Make the deadline pass now. Any thread may call this."""
        self._is_cut_off = True

    def allow(self, seconds: float, per_statement: bool = False) -> None:
        """Start a budget of CPU time: for all that follows, or for each top-level statement."""
        self._seconds = self._limit = seconds
        self._per_statement = per_statement
        self._statement = 0
        self._cpu_at_start = self._cpu_before = cpu_seconds(self._pid) if self._pid else 0.0
        self._looked = time.monotonic()
        self._seen: float | None = None
        self._idle = self._idle_before = self._waited = 0.0

    def cpu_spent(self) -> float:
        """Since the last `allow`."""
        return cpu_seconds(self._pid) - self._cpu_at_start

    def end_within(self, seconds: float) -> None:
        """Bring the wall-clock deadline forward."""
        self.deadline = min(self.deadline, time.monotonic() + seconds)

    def request(self, shape: dict[str, Any], *message: Any) -> dict[str, Any]:
        self._link.send(frame(REQUEST, freeze(message)))
        return self._reply(shape)

    def exchange(self, body: bytes) -> bytes:
        """Hand a relayed frame to this worker, and return the one that it sends back."""
        self._seen = None  # until now it was waiting for a question, not sleeping
        self._link.send(frame(RELAY, body))
        return self.receive(RELAY)

    def receive(self, kind: bytes) -> bytes:
        while True:
            found, body = self._next_frame()
            if found == kind:
                return body
            if found == RELAY and self.relay:
                self._limit = self._seconds * RELAY_ALLOWANCE
                self._link.send(frame(RELAY, self.relay(body)))
                self._seen = None  # waiting for the oracle is not sleeping
            else:
                self._stop_on(_parsed(body) if found == REPLY else None)

    def progress(self) -> list[int]:
        with open(os.path.join(self._folder, "progress"), "rb") as file:
            return memoryview(file.read()).cast("q").tolist()

    def stop(self, reason: str, last_words: Any = None) -> NoReturn:
        progress = self.progress()
        self.is_running = False
        stopped = Stopped(reason, self._limit, self._link.end(want_status=True), progress)
        if shaped(last_words, {"gave_up": {"location": str, "printed": str, "depth": int}}):
            words = last_words["gave_up"]
            stopped.location, stopped.printed = words["location"], words["printed"]
            stopped.depth = words["depth"]
        raise stopped

    def _reply(self, shape: dict[str, Any]) -> dict[str, Any]:
        reply: dict[str, Any] = _parsed(self.receive(REPLY))
        if not shaped(reply, shape) or "gave_up" in reply:
            self._stop_on(reply)
        return reply

    def _stop_on(self, reply: Any) -> NoReturn:
        if shaped(reply, {"gave_up": {"reason": str}}):
            self.stop("memory" if reply["gave_up"]["reason"] == "memory" else "time", reply)
        self.stop("garbled")

    def _next_frame(self) -> tuple[bytes, bytes]:
        received = self._received
        while True:
            if time.monotonic() - self._looked >= _POLL_SECONDS:
                self._enforce_limits()
            if len(received) >= HEADER_SIZE:
                kind, size = bytes(received[:1]), int.from_bytes(received[1:HEADER_SIZE])
                if size > MAX_FRAME.get(kind, -1):
                    self.stop("garbled")
                if len(received) >= HEADER_SIZE + size:
                    body = bytes(received[HEADER_SIZE : HEADER_SIZE + size])
                    del received[: HEADER_SIZE + size]
                    return kind, body
            data = self._link.receive(_POLL_SECONDS)
            if data == b"":
                self.stop("exit")
            received += data or b""

    def _enforce_limits(self) -> None:
        now = time.monotonic()
        elapsed, self._looked = now - self._looked, now
        self._waited += min(elapsed, _LONGEST_GAP)
        if now > self.deadline or self._is_cut_off:
            self.stop("deadline")
        if not self._pid:
            if self._waited > self._limit:
                self.stop("time")
            return
        used = usage(self._pid)
        self._enforce_time(used, elapsed)
        if used.memory > self._memory:
            self.stop("memory")
        if used.threads > MAX_THREADS:
            self.stop("threads")
        if _is_overfull(os.path.join(self._folder, "jail", "scratch")):
            self.stop("disk")

    def _enforce_time(self, used: Usage, elapsed: float) -> None:
        # Time spent queueing for a core is not the student's, so a busy machine changes no score.
        active = used.cpu + (used.queued or 0.0)
        if self._seen is not None:
            self._idle += min(elapsed - (active - self._seen), _LONGEST_GAP)
        self._seen = active
        self._is_queueing_known &= used.queued is not None and used.threads == 1
        patience = self._limit + 1 if self._is_queueing_known else 5 * self._limit + 5
        if self._per_statement:
            if (statement := self.progress()[STATEMENT]) != self._statement:
                self._statement, self._waited = statement, 0.0
                self._cpu_before, self._idle_before = used.cpu, self._idle
            budgets = (used.cpu - self._cpu_at_start) / self._seconds + self._idle / patience
            if budgets > LOADING_ALLOWANCE:
                self.stop("loading")
        if used.cpu - self._cpu_before > self._limit:
            self._ask_where_and_stop("time")
        if self._idle - self._idle_before > patience or self._waited > 20 * self._limit + 20:
            self._ask_where_and_stop("sleep")

    def _ask_where_and_stop(self, reason: str) -> NoReturn:
        data = None
        if WHERE_ARE_YOU and not self._received:
            with contextlib.suppress(OSError):
                os.kill(self._pid, WHERE_ARE_YOU)
                data = self._link.receive(0.3)
        self.stop(reason, _parsed(data[HEADER_SIZE:]) if data else None)


def _parsed(body: bytes) -> Any:
    if len(body) > MAX_CONTAINERS and body.count(b"[") + body.count(b"{") > MAX_CONTAINERS:
        return None
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _is_overfull(folder: str) -> bool:
    count = total = 0
    waiting = [folder]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    count += 1
                    with contextlib.suppress(FileNotFoundError):
                        total += entry.stat(follow_symlinks=False).st_size
                    if count > MAX_SCRATCH_FILES or total > MAX_SCRATCH_BYTES:
                        return True
                    waiting += [entry.path] if entry.is_dir(follow_symlinks=False) else []
        except (FileNotFoundError, NotADirectoryError):  # it has just been removed
            pass
        except OSError:  # a folder that cannot be looked into could hold any amount
            return True
    return False
