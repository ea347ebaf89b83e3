"""What student code sees in place of a terminal: prints are capped, and nothing ever waits."""

from __future__ import annotations

import builtins
import io
import sys
from typing import Any

from .location import Location, is_students

MAX_PRINTED = 600


class Console(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self) -> None:
        self.text = ""
        self.debugger_calls: set[Location] = set()
        self.buffer = self

    def write(self, text: str | bytes) -> int:
        room = MAX_PRINTED - len(self.text)
        if room > 0:
            kept = text[:room]
            self.text += kept if isinstance(kept, str) else kept.decode(errors="replace")
        return len(text)

    def take(self) -> str:
        text, self.text = self.text, ""
        return text

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        """A student's `sys.stdout.close()` must not break later prints."""

    def reconfigure(self, **options: Any) -> None:
        """Every setting is fine, since any text can be kept."""

    def print(self, *values: object, file: Any = None, **options: Any) -> None:
        # Formatting is what makes a print in an inner loop slow, so skip it once nothing is kept.
        if len(self.text) < MAX_PRINTED or (file or sys.stdout) is not self:
            print(*values, file=file, **options)

    def skip_debugger(self, *args: object, **options: object) -> None:
        caller = sys._getframe(1)
        if is_students(caller.f_code.co_filename):
            self.debugger_calls.add(Location.of_frame(caller))

    def install(self) -> dict[str, Any]:
        """Take over the standard streams, and return the built-in names for student code."""
        sys.stdout = sys.stderr = self
        sys.stdin = io.StringIO()
        sys.breakpointhook = self.skip_debugger
        return vars(builtins) | {"print": self.print, "display": self.print, "input": _no_input}


class Silent:
    """Stands for IPython's shell and for `grader` while a notebook is graded."""

    __all__ = ("check",)

    def __getattr__(self, name: str) -> Silent:
        return self

    def __call__(self, *args: object, **options: object) -> Silent:
        return self

    def __repr__(self) -> str:
        return ""


def _no_input(prompt: object = "") -> str:
    raise EOFError("input() was called, but nobody is there to type while grading")
