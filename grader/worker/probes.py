"""The self-test: try, harmlessly, each thing that the guards forbid."""

from __future__ import annotations

import _socket
import os
from collections.abc import Callable


def breaches(readable: list[str], writable: str) -> list[str]:
    """What succeeded and should not have. `readable` and `writable` name the grader's files."""
    with open(os.__file__, "rb"):  # a sandbox that denies everything must not pass
        pass
    attempts: dict[str, Callable[[], object]] = {
        "write outside its scratch folder": lambda: os.close(os.open(writable, os.O_WRONLY)),
        "open a socket": lambda: _socket.socket().close(),
        "signal the grader": lambda: os.kill(os.getppid(), 0),
        "start a process": lambda: os.waitpid(os.fork() or os._exit(0), 0),
    }
    found = [f"read {path}" for path in readable if _succeeds(_open, path)]
    return found + [name for name, attempt in attempts.items() if _succeeds(attempt)]


def _open(path: str) -> None:
    os.close(os.open(path, os.O_RDONLY))


def _succeeds(attempt: Callable[..., object], *arguments: str) -> bool:
    try:
        attempt(*arguments)
    except OSError:
        return False
    return True
