"""Show a page: redrawn in place on a terminal, or appended to a log."""

import os
import re
import sys
from functools import lru_cache
from typing import Protocol

from rich.console import Console
from rich.text import Text

from grader.workloop.board import CHECKING, Page

KEYS = "h hint   q quit"
_LABEL = re.compile(r" {4}.{10}| *(?:hint|note|Hint \d+ of \d+): |")
_CONSOLE = Console(force_terminal=True, color_system="standard", legacy_windows=False)


class Display(Protocol):
    @property
    def width(self) -> int: ...

    def begin_save(self) -> None: ...

    def show(self, page: Page, is_complete: bool) -> None: ...

    def close(self) -> None: ...


class Screen:
    def __init__(self) -> None:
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
            rows = fitted(page, self.width, size.lines)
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


def fitted(page: Page, width: int, height: int) -> list[str]:
    """At most `height` rows of `width`. Long values give way first, then earlier hints."""
    top = [*_rows(page.progress, width, 1), ""]
    bottom = ["", *(row for line in (*page.outlook, KEYS) for row in _rows(line, width, 1))]
    room = height - len(top) - len(bottom)
    hints = [_rows(line, width, height) for line in page.hints]
    while True:
        hint_rows = [""] * bool(hints) + [row for hint in hints for row in hint]
        for limit in (height, 6, 3, 2, 1):
            verdict = [
                row
                for line in page.verdict
                for row in _rows(line, width, height if "hint:" in line[:16] else limit)
            ]
            if len(verdict) + len(hint_rows) <= room:
                return top + verdict + hint_rows + bottom
        if len(hints) <= 1:
            break
        del hints[0]
    more = _rows("... `grader check` shows the rest", width, 1)
    kept = max(room - len(hint_rows) - 1, 2)
    rows = top + verdict[:kept] + [*more] * (kept < len(verdict)) + hint_rows + bottom
    return rows if len(rows) <= height else [row for row in rows if row][:height]


@lru_cache(maxsize=512)
def _rows(line: str, width: int, limit: int) -> tuple[str, ...]:
    """The line wrapped beside its label, and cut after `limit` rows."""
    if not line or (len(line) <= width and line.isascii()):
        return (line,)
    text = Text.from_ansi(line[: width * limit + 2000])
    if text.cell_len <= width:
        return (line,)
    label = _LABEL.match(text.plain)
    indent = label.end() if label and 2 * label.end() < width else 0
    rows = list(text[indent:].wrap(_CONSOLE, width - indent))
    if len(rows) > limit:
        rows[limit - 1].truncate(max(width - indent - 3, 0))
        rows[limit - 1].append("..."[:width])
    margins = [text[:indent], *[Text(" " * indent)] * (limit - 1)]
    return tuple(_ansi(margin + row) for margin, row in zip(margins, rows))


def _ansi(text: Text) -> str:
    parts = text.render(_CONSOLE)
    return "".join(part.style.render(part.text) if part.style else part.text for part in parts)


def _write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()
