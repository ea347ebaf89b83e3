"""What depends on the terminal: colour, and progress that a pipe is spared."""

import os
import sys
import unicodedata
from collections.abc import Callable
from typing import TextIO

from grader.views.reader import STAFF
from grader.worker.location import Location

Paint = Callable[[str, str], str]  # (style, text)

_COLOURS = {"good": "32", "bad": "31", "note": "33", "dim": "2", "bold": "1"}
_BAR_WIDTH = 20
_ESCAPE_CODES = 0x1 | 0x4  # ENABLE_PROCESSED_OUTPUT, ENABLE_VIRTUAL_TERMINAL_PROCESSING


def plain(style: str, text: str) -> str:
    return text


def coloured(style: str, text: str) -> str:
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if style and text.strip() else text


def columns(text: str) -> int:
    """How wide the text is on a terminal."""
    if text.isascii():
        return len(text)
    shown = (each for each in text if not unicodedata.combining(each))
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in shown)


def bar(done: int, total: int) -> str:
    filled = _BAR_WIDTH * done // total if total else _BAR_WIDTH
    return f"[{'#' * filled}{'.' * (_BAR_WIDTH - filled)}]"


def is_terminal(stream: TextIO) -> bool:
    """Whether the stream is a terminal that understands escape codes."""
    return stream.isatty() and os.environ.get("TERM") != "dumb" and _takes_escape_codes(stream)


def _takes_escape_codes(stream: TextIO) -> bool:
    """A Windows console does once it is asked to."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        console = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        is_console = kernel.GetConsoleMode(console, ctypes.byref(mode))
        return bool(is_console and kernel.SetConsoleMode(console, mode.value | _ESCAPE_CODES))
    return True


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


def slow_text(exercise_id: str, location: Location) -> str:
    name, where = exercise_id.partition(".")[2], STAFF.where(location)
    return f"{name} is still running, at {where}. Is there a loop that never ends?"


def show_slow(exercise_id: str, location: Location) -> None:
    """Said at once, because the limit may be many seconds away."""
    start = "\r\x1b[K" if is_terminal(sys.stderr) else ""
    text = f"{slow_text(exercise_id, location)} Ctrl-C stops the check."
    print(start + paint_for(sys.stderr)("note", text), file=sys.stderr, flush=True)
