"""The grader's handle on one worker. Nothing that comes from it is trusted."""

import contextlib
import json
import math
import os
import re
import time
from collections.abc import Callable
from typing import Any, NoReturn

from grader.errors import GraderFault, Killed
from grader.sandbox.budget import Budget, Usage, cpu_seconds, usage
from grader.sandbox.links import Link, share_a_core
from grader.storage import freeze
from grader.worker.channel import (
    CASE,
    HEADER_SIZE,
    MAX_FRAME,
    POSITION,
    RELAY,
    REPLY,
    REQUEST,
    STATEMENT,
    WHERE_ARE_YOU,
    WHERE_ARE_YOU_FRAME,
    frame,
)
from grader.worker.location import Location

LOCATION = (str, int, int)  # its shape in a reply
MAX_THREADS = 64
MAX_SCRATCH_BYTES = 32 << 20
MAX_SCRATCH_FILES = 200
MAX_CONTAINERS = 400_000  # in one reply: parsed, each takes twenty times its size as text
_POLL_SECONDS = 0.025
_START_SECONDS = 120
_SLOW_STEP_SECONDS = 1.0
_SECONDS_TO_ANSWER = 0.3
_FROM_OUTSIDE = (-1, -9, -15)  # hung up, killed, terminated: a confined worker cannot send these


class Stopped(Exception):
    """The worker is gone. `reason` is one of: time, sleep, loading, deadline, memory, threads,
    disk, garbled, forbidden (then `name` is what it used), or exit (then `status` is its exit
    status, negative for a signal)."""

    def __init__(self, reason: str, seconds: float, status: int, progress: list[int]) -> None:
        self.reason = reason
        self.seconds = seconds
        self.status = status
        self.progress = progress
        self.location: Location | None = None
        self.printed = self.name = ""
        self.depth = 0
        self.step_seconds = 0.0  # how long the last case or statement had been running


def shaped(data: Any, shape: Any) -> bool:
    """Whether JSON data has a shape: a type, `[item]`, a tuple of fields, or a dict of fields."""
    if isinstance(shape, type):
        return type(data) is shape or shape is object
    if isinstance(shape, dict):
        return type(data) is dict and all(map(shaped, map(data.get, shape), shape.values()))
    if type(data) is not list:
        return False
    if isinstance(shape, tuple):
        return len(data) == len(shape) and all(map(shaped, data, shape))
    if not data or isinstance(shape[0], type):
        return not data or {shape[0]}.issuperset(map(type, data))
    return all(shaped(item, shape[0]) for item in data)


class Worker:
    def __init__(self, link: Link, folder: str, memory: int, deadline: float = math.inf) -> None:
        self.partner: Worker | None = None  # the solution process that it may ask
        self.pipes_to_it: tuple[int, ...] = ()  # if it is the solution process
        self.on_slow: Callable[[Location], None] | None = None  # told, once, where a long call is
        self._link = link
        self._page = os.path.join(folder, "progress")
        self._scratch = os.path.join(folder, "jail", "scratch")
        self._memory = memory
        self.deadline = math.inf
        self._is_cut_off = False
        self._received = bytearray()
        self.is_running = True
        self._pid = 0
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
        partner_cpu = self.partner.cpu_used() if self.partner else 0.0
        self._budget = Budget(seconds, self.cpu_used(), partner_cpu, per_statement)
        self._looked = self._allowed_at = time.monotonic()

    def pair_with(self, solutions: "Worker") -> None:
        self.partner = solutions
        share_a_core(self._pid, solutions._pid)

    def cpu_used(self) -> float:
        return cpu_seconds(self._pid) if self._pid else 0.0

    def cpu_spent(self) -> float:
        """Since the last `allow`."""
        return self.cpu_used() - self._budget.cpu_at_start

    def raise_if_killed(self) -> None:
        if self.is_running and self._link.has_died(self._pid):
            with contextlib.suppress(Stopped):
                self.stop("exit")

    def end_within(self, seconds: float) -> None:
        """Bring the wall-clock deadline forward."""
        self.deadline = min(self.deadline, time.monotonic() + seconds)

    def request(self, shape: dict[str, Any], *message: Any) -> dict[str, Any]:
        self._link.send(frame(REQUEST, freeze(message)))
        return self._reply(shape)

    def receive(self, kind: bytes) -> bytes:
        while True:
            found, body = self._next_frame()
            if found == kind:
                return body
            if found == RELAY and self.partner:
                self._link.send(frame(RELAY, self.partner._exchange(body)))
            else:
                self.stop("garbled")

    def _exchange(self, question: bytes) -> bytes:
        """Where two workers cannot share pipes, the grader carries their messages."""
        with contextlib.suppress(Stopped):  # the student's arguments were too much for it
            if self.is_running:
                self.allow(self._budget.seconds)
                self._link.send(frame(RELAY, question))
                return self.receive(RELAY)
        return b""

    def progress(self) -> list[int]:
        with open(self._page, "rb") as page:
            return memoryview(page.read(POSITION.start)).cast("q").tolist()

    def stop(self, reason: str, ask_where: bool = False) -> NoReturn:
        progress, position = self.progress(), self._position(ask_where)
        has_died = reason == "exit" and (not self._pid or self._link.has_died(self._pid))
        self.is_running = False
        status = self._link.end(want_status=True)
        if "reason" in position:  # it gave up by itself
            reason = position["reason"] if position["reason"] in ("memory", "forbidden") else "time"
        elif has_died and status in _FROM_OUTSIDE:
            raise Killed(f"a worker was ended from outside, by signal {-status}")
        stopped = Stopped(reason, self._budget.seconds, status, progress)
        stopped.step_seconds = self._budget.step_seconds
        if ask_where or "reason" in position:
            stopped.location = Location.received(position.get("location"))
            stopped.printed, stopped.depth = position.get("printed", ""), position.get("depth", 0)
            stopped.name = re.sub(r"[^\w.]", "", str(position.get("name"))[:100])
        raise stopped

    def _position(self, ask: bool) -> dict[str, Any]:
        """What the worker noted, if anything. One that is inside a C call cannot answer."""
        give_up = time.monotonic() + (_SECONDS_TO_ANSWER if ask else 0)
        with open(self._page, "r+b", buffering=0) as page:
            if ask:
                page.seek(POSITION.start)
                page.write(b"\0")  # which spoils the last answer
                self._ask_where()
            while True:
                page.seek(POSITION.start)
                position: dict[str, Any] = _parsed(page.read())
                if shaped(position, {"printed": str, "depth": int}):
                    return position
                if time.monotonic() >= give_up:
                    return {}
                time.sleep(0.001)

    def _tell_position(self, on_slow: Callable[[Location], None]) -> None:
        """It does not wait: the answer is there at a later look."""
        if location := Location.received(self._position(ask=False).get("location")):
            self.on_slow = None
            on_slow(location)
        else:
            self._ask_where()

    def _ask_where(self) -> None:
        if WHERE_ARE_YOU:
            with contextlib.suppress(OSError):
                os.kill(self._pid, WHERE_ARE_YOU)
        else:
            self._link.send(frame(WHERE_ARE_YOU_FRAME, b""))

    def _reply(self, shape: dict[str, Any]) -> dict[str, Any]:
        reply: dict[str, Any] = _parsed(self.receive(REPLY))
        if not shaped(reply, shape):
            self.stop("garbled")
        return reply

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
        if now > self.deadline or self._is_cut_off:
            self.stop("deadline")
        if not self._pid:
            if now - self._allowed_at > _START_SECONDS:
                self.stop("time")
            return
        used, progress = usage(self._pid), self.progress()
        partner = usage(self.partner._pid) if self.partner else Usage(0.0)
        step = progress[STATEMENT], progress[CASE]
        if reason := self._budget.exceeded(used, partner, step, elapsed):
            self.stop(reason, ask_where=reason != "loading")
        if self.on_slow and self._budget.step_wall_seconds > _SLOW_STEP_SECONDS:
            self._tell_position(self.on_slow)
        if used.memory > self._memory:
            self.stop("memory")
        if used.threads > MAX_THREADS:
            self.stop("threads")
        if _is_overfull(self._scratch):
            self.stop("disk")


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
