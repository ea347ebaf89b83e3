"""Frames between the grader and a worker: a kind, a length, then that many bytes."""

from __future__ import annotations

import json
import os
import signal
from collections.abc import Callable
from typing import Any

PACKAGE = "assignments"  # the folder that students edit, and the name that it is loaded under

# With one of these names in use, any of the student's files may get imported.
DYNAMIC_IMPORTS = frozenset({"importlib", "__import__"})

# Importing one of these has no side effect, and none has settings that outlast a call.
INERT_MODULES = frozenset(
    {
        *("__future__", "abc", "array", "bisect", "cmath", "collections", "copy", "dataclasses"),
        *("fractions", "functools", "heapq", "itertools", "math", "numbers", "operator", "random"),
        *("re", "statistics", "string", "time", "typing"),
    }
)

REQUEST = b"Q"  # grader to worker, marshal
REPLY = b"A"  # worker to grader, JSON
CODE = b"C"  # compiled source, which the grader hands on to later workers without opening it
RELAY = b"R"  # between a student's worker and the solution process, never opened either

HEADER_SIZE = 5
MAX_FRAME = {REPLY: 8 << 20, CODE: 32 << 20, RELAY: 1 << 20}

# The page of memory that a worker shares with the grader tells what it was doing when it died.
PROGRESS_SIZE = 16384
CASE, STATEMENT = 0, 1
SUBSTITUTES_USED = range(2, 200)  # for each function that has a substitute: 0, or one of these
ENTERED, RETURNED = 1, 2
POSITION = slice(200 * 8, PROGRESS_SIZE)  # in bytes, as JSON: see `Server.note_position`

# The grader sends this signal to have a worker note its position and go on.
WHERE_ARE_YOU = getattr(signal, "SIGURG", None)
# Windows has no such signal. It asks with this empty frame, which a thread answers.
WHERE_ARE_YOU_FRAME = b"W"

MESSAGE_SIZE = 16384  # messages to the fork server are padded to this, so that each is one read

to_json: Callable[[Any], str] = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def frame(kind: bytes, body: bytes) -> bytes:
    return kind + len(body).to_bytes(4) + body


class Channel:
    """The worker's end."""

    def __init__(self, read: Callable[[int], bytes], descriptor: int) -> None:
        self._read = read
        self._descriptor = descriptor
        self._write = os.write

    def send(self, kind: bytes, body: bytes) -> None:
        data = frame(kind, body)
        sent = self._write(self._descriptor, data)
        while sent < len(data):
            sent += self._write(self._descriptor, memoryview(data)[sent:])

    def reply(self, data: Any) -> None:
        self.send(REPLY, to_json(data).encode())

    def receive(self) -> bytes:
        """The next frame's body. The worker ends when the grader hangs up."""
        header = self._read(HEADER_SIZE)
        if len(header) < HEADER_SIZE:
            os._exit(0)
        return self._read(int.from_bytes(header[1:]))
