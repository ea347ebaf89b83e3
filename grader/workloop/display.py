"""Show a page: redrawn in place on a terminal, or appended to a log."""

import os
import sys
from typing import Protocol

from grader.report import escaped
from grader.workloop.board import CHECKING, Page
from grader.workloop.wrapping import wrapped

KEYS = "h hint   q quit"


class Display(Protocol):
    @property
    def width(self) -> int: ...

    def begin_save(self) -> None: ...

    def show(self, page: Page, is_complete: bool) -> None: ...

    def close(self) -> None: ...


class Screen:
    def __init__(self, watched: str) -> None:
        self._footer = f"{KEYS}   watching {escaped(watched)}"
        self._drawn: tuple[os.terminal_size, Page] | None = None
        _write("\n" * self._size().lines)  # what the terminal held moves into its scrollback

    @property
    def width(self) -> int:
        return max(self._size().columns - 1, 1)  # terminals disagree about the last column

    def begin_save(self) -> None:
        """The next page replaces this one."""

    def show(self, page: Page, is_complete: bool) -> None:
        size = self._size()
        if self._drawn != (size, page):
            self._drawn = size, page
            rows = fitted(page, self.width, size.lines, self._footer)
            _write("\x1b[H" + "\x1b[K\n".join(rows) + "\x1b[J")

    def close(self) -> None:
        _write("\r\x1b[K")

    def _size(self) -> os.terminal_size:
        columns, lines = os.get_terminal_size(sys.stdout.fileno())
        return os.terminal_size((columns or 80, lines or 24))


class Log:
    """For a pipe: each save's verdict as soon as it is known, and the totals after it."""

    width = 100

    def __init__(self) -> None:
        self._said: set[str] = set()
        self._saves = 0
        if sys.stdin and sys.stdin.isatty():
            _write(f"Watching for saves. Keys: {KEYS}\n\n")

    def begin_save(self) -> None:
        self._said.clear()
        if self._saves:
            _write("==== saved\n\n")
        self._saves += 1

    def show(self, page: Page, is_complete: bool) -> None:
        blocks = [*"\n".join(page.verdict).split("\n\n"), *page.hints]
        if is_complete:
            blocks.append("\n".join([page.progress, *page.outlook]))
        for block in blocks:
            if block not in self._said and not block.startswith(CHECKING):
                self._said.add(block)
                _write(block + "\n\n")

    def close(self) -> None:
        """Every line is already finished."""


def fitted(page: Page, width: int, height: int, footer: str = KEYS) -> list[str]:
    """At most `height` rows of `width`. Long values give way first, then earlier hints."""
    top = [*wrapped(page.progress, width, 1), ""]
    bottom = ["", *(row for line in (*page.outlook, footer) for row in wrapped(line, width, 1))]
    room = height - len(top) - len(bottom)
    hints = [
        [row for line in hint.split("\n") for row in wrapped(line, width, height)]
        for hint in page.hints
    ]
    while True:
        hint_rows = ["", *(row for hint in hints for row in hint)] if hints else []
        for limit in (height, 6, 3, 2, 1):
            verdict = [
                row
                for line in page.verdict
                for row in wrapped(line, width, height if "hint:" in line[:16] else limit)
            ]
            if len(verdict) + len(hint_rows) <= room:
                return top + verdict + hint_rows + bottom
        if len(hints) <= 1:
            break
        del hints[0]
    if (kept := max(room - len(hint_rows) - 1, 2)) < len(verdict):
        verdict[kept:] = wrapped("... the `check` command shows the rest", width, 1)
    rows = top + verdict + hint_rows + bottom
    return rows if len(rows) <= height else [row for row in rows if row][:height]


def _write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()
