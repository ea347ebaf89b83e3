"""What depends on the terminal: colour, and progress that a pipe is spared."""

import os
import sys
from typing import TextIO

from grader.views.paint import Paint, coloured, plain
from grader.views.text import bar


def is_terminal(stream: TextIO) -> bool:
    """Whether the stream is a terminal that understands escape codes."""
    is_old_console = os.name == "nt" and not {"WT_SESSION", "TERM_PROGRAM"} & os.environ.keys()
    return stream.isatty() and os.environ.get("TERM") != "dumb" and not is_old_console


def paint_for(stream: TextIO) -> Paint:
    return coloured if is_terminal(stream) and not os.environ.get("NO_COLOR") else plain


class ProgressLine:
    """Call with how many are done and of how many. A log gets a line for every tenth."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._tenth = -1

    def __call__(self, done: int, total: int) -> None:
        line = f"{self._label} {bar(done, total)} {done}/{total}"
        if is_terminal(sys.stderr):
            print(f"\r\x1b[K{line if done < total else ''}", end="", file=sys.stderr, flush=True)
        elif (tenth := 10 * done // max(total, 10)) != self._tenth or done == total:
            self._tenth = tenth
            print(line, file=sys.stderr, flush=True)


def building_progress() -> ProgressLine:
    return ProgressLine("Drawing test cases (once)")
