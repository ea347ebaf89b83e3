"""Byte streams to a worker that never block the grader, whatever the worker does."""

import _socket
import contextlib
import os
import select
import sys
from collections.abc import Callable

_CHUNK = 1 << 16
_IS_EXITING = 0x4  # among a process's flags on Linux; set before its files are closed
_FLAGS, _CORE = 9, 39  # fields of /proc/PID/stat


def _status(pid: int, field: int) -> int:
    with open(f"/proc/{pid}/stat", "rb") as file:
        return int(file.read().rpartition(b")")[2].split()[field - 3])


def share_a_core(pid: int, other: int) -> None:
    """Two processes that take turns spend half their time waking a second core."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            core = {_status(pid, _CORE)}
            os.sched_setaffinity(pid, core)
            os.sched_setaffinity(other, core)


class SocketLink:
    """To a forked worker. `stop` asks the fork server to kill it."""

    def __init__(self, socket: _socket.socket, stop: Callable[[bool], int]) -> None:
        socket.setblocking(False)
        self._socket = socket
        self._stop = stop
        self._unsent = memoryview(b"")
        self._poll = select.poll()

    def send(self, data: bytes) -> None:
        # The two sides take turns, so nothing is queued for a worker that speaks without reading.
        self._unsent = memoryview(data)
        self._flush()

    def _flush(self) -> None:
        try:
            self._unsent = self._unsent[self._socket.send(self._unsent) :]
        except BlockingIOError:
            pass
        except ConnectionError:
            self._unsent = memoryview(b"")

    def receive(self, timeout: float) -> bytes | None:
        """Some bytes; none if the worker hung up; None if it was silent."""
        self._poll.register(self._socket, select.POLLIN | (select.POLLOUT if self._unsent else 0))
        self._poll.poll(timeout * 1000)
        if self._unsent:
            self._flush()
        try:
            return self._socket.recv(_CHUNK)
        except BlockingIOError:
            return None
        except ConnectionError:
            return b""

    def has_died(self, pid: int) -> bool:
        """Whether the worker is gone already, as against having closed its end."""
        with contextlib.suppress(OSError):
            return bool(_status(pid, _FLAGS) & _IS_EXITING)
        return False

    def end(self, want_status: bool) -> int:
        """Kill the worker. Its exit status, negative for a signal, if that is wanted."""
        try:
            return self._stop(want_status)
        finally:
            self._socket.close()


class PipeLink:
    """To a fresh interpreter. Windows cannot poll a pipe, so threads do the waiting."""

    def __init__(self, command: list[str], environment: dict[str, str], folder: str) -> None:
        import queue
        import subprocess
        import threading

        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, env=environment, cwd=folder
        )
        self._incoming: queue.Queue[bytes] = queue.Queue(maxsize=16)
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._silence, self._still_running = queue.Empty, subprocess.TimeoutExpired
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        threading.Thread(target=self._write, daemon=True).start()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as stream:
            while data := stream.read1(_CHUNK):  # type: ignore[attr-defined]
                self._incoming.put(data)
        with contextlib.suppress(self._still_running):  # so that `has_died` can tell
            self._process.wait(0.2)
        self._incoming.put(b"")

    def _write(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError), self._process.stdin as stream:
            while data := self._outgoing.get():
                stream.write(data)
                stream.flush()

    def send(self, data: bytes) -> None:
        self._outgoing.put(data)

    def receive(self, timeout: float) -> bytes | None:
        try:
            return self._incoming.get(timeout=timeout)
        except self._silence:
            return None

    def has_died(self, pid: int) -> bool:
        return self._process.poll() is not None

    def end(self, want_status: bool) -> int:
        self._process.kill()
        self._outgoing.put(b"")
        for _ in range(self._incoming.maxsize * 2):  # let the reader, if it is blocked, finish
            self.receive(0)
        return self._process.wait()


Link = SocketLink | PipeLink
