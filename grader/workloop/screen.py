"""What is known about one save, redrawn in place on a terminal or appended to a log."""

import os
import sys
import textwrap
from collections.abc import Iterable, Sequence
from itertools import chain, groupby

from grader.course.index import ExerciseInfo
from grader.report import Result, escaped
from grader.views.layout import Block, Said, Section, note_blocks, result_blocks
from grader.views.reader import Reader
from grader.views.terminal import Paint, bar, columns, slow_text
from grader.views.text import TextLine, joined, lines_of
from grader.wording import some_of
from grader.worker.location import Location

_KEYS = "h hint   q quit"
_MARKS = {"passed": ("good", "#"), "failed": ("bad", "x"), "todo": ("dim", ".")}
_UNKNOWN = ("dim", "?")
_GAP = TextLine()

Hints = Sequence[list[TextLine]]


class Board:
    """A new save gets a new board, so no verdict outlives the text that it was about."""

    def __init__(
        self, exercises: Sequence[ExerciseInfo], reader: Reader, edited: ExerciseInfo | None = None
    ) -> None:
        self.exercises, self.edited, self._reader = exercises, edited, reader
        start = exercises.index(edited) if edited else 0
        self.order = [*exercises[start:], *exercises[:start]]
        self.results: dict[str, Result] = {}
        self.remarks: list[Said] = []
        self.slow: dict[str, Location] = {}  # the line that each slow exercise is on

    @property
    def is_complete(self) -> bool:
        return len(self.results) == len(self.exercises)

    @property
    def current(self) -> ExerciseInfo | None:
        """The first exercise, from the edited one on, that is not known to pass."""
        first = self.results.get(self.order[0].id)
        causes = first.blocked_by if first and first.status == "passed" else []
        unfinished = self._unfinished()
        return next((b for b in unfinished if b.id in causes), next(iter(unfinished), None))

    def progress(self, paint: Paint, width: int) -> str:
        total = len(self.exercises)
        passed = total - len(self._unfinished())
        words = f"{passed}/{total} pass" if self.is_complete else "checking"
        if total + len(f"[] {total}/{total} pass") > width:
            return f"{bar(passed, total)} {words}"[:width]
        marks = (paint(*_MARKS.get(self._status(each), _UNKNOWN)) for each in self.exercises)
        return f"[{''.join(marks)}] {words}"

    def verdict(self) -> list[TextLine]:
        blocks: list[Block] = []
        if self.edited and self._status(self.edited) == "passed":
            blocks.append(Said("plain", f"{self.edited.name} passes."))
            blocks += result_blocks(self.results[self.edited.id], self._reader)
        if not (current := self.current):
            blocks.append(Said("plain", "Everything passes."))
        elif (result := self.results.get(current.id)) and result.status == "todo":
            to_do = f"{result.name} is still to do. Write it in {self._file(result)}, and save."
            notes = note_blocks(result, self._reader)
            blocks.append(Section([result.id], "", [Said("plain", to_do), *notes]))
        elif result:
            points = "" if result.score is None else f"{result.score} of {result.max_score}"
            blocks.append(Section([result.id], points, result_blocks(result, self._reader)))
        for key, location in self.slow.items():
            blocks += [] if key in self.results else [Said("warning", slow_text(key, location))]
        return lines_of([*blocks, *self.remarks])

    def outlook(self) -> list[TextLine]:
        """Other failures, and what comes next."""
        current = self.current
        others = [exercise for exercise in self._unfinished() if exercise is not current]
        lines = []
        if failing := [b.name for b in others if self._status(b) in ("failed", "error")]:
            lines.append(TextLine(f"Also failing: {some_of(failing, 3, ', ')}", "bad"))
        if others and (result := self.results.get(others[0].id)):
            lines.append(TextLine(f"After this: {result.name} in {self._file(result)}"))
        return lines

    def _file(self, result: Result) -> str:
        return self._reader.file(result.where)

    def _status(self, exercise: ExerciseInfo) -> str:
        return self.results[exercise.id].status if exercise.id in self.results else ""

    def _unfinished(self) -> list[ExerciseInfo]:
        return [exercise for exercise in self.order if self._status(exercise) != "passed"]


class Screen:
    def __init__(self, paint: Paint, watched: str) -> None:
        self._paint, self._footer = paint, f"{_KEYS}   watching {escaped(watched)}"
        self._drawn: object = None
        _write("\n" * self._size()[1])  # what the terminal held moves into its scrollback

    def show(self, board: Board, hints: Hints) -> None:
        size = self._size()
        rows = screenful(board, hints, self._paint, *size, self._footer)
        if self._drawn != (size, rows):
            self._drawn = size, rows
            _write("\x1b[H" + "\x1b[K\n".join(rows) + "\x1b[J")

    def close(self) -> None:
        _write("\r\x1b[K")

    def _size(self) -> tuple[int, int]:
        width, height = os.get_terminal_size(sys.stdout.fileno())
        return max((width or 80) - 1, 1), height or 24  # terminals disagree about the last column


class Log:
    """For a pipe: each save's verdict as soon as it is known, and the totals after it."""

    def __init__(self, paint: Paint) -> None:
        self._paint, self._said = paint, set[str]()
        self._board: Board | None = None
        if sys.stdin and sys.stdin.isatty():
            _write(f"Watching for saves. Keys: {_KEYS}\n\n")

    def show(self, board: Board, hints: Hints) -> None:
        if self._board not in (None, board):
            self._said.clear()
            _write("==== saved\n\n")
        self._board = board
        runs = groupby(board.verdict(), lambda line: line == _GAP)
        paragraphs = [*(list(lines) for is_gap, lines in runs if not is_gap), *hints]
        if board.is_complete:
            paragraphs.append([TextLine(board.progress(self._paint, 100)), *board.outlook()])
        for text in (joined(lines, self._paint) for lines in paragraphs):
            if text not in self._said:
                self._said.add(text)
                _write(text + "\n\n")

    def close(self) -> None:
        """Every line is already finished."""


def screenful(
    board: Board, hints: Hints, paint: Paint, width: int, height: int, footer: str = _KEYS
) -> list[str]:
    """At most `height` rows of `width`. Long values give way first, then earlier hints."""

    def rows_of(lines: Iterable[TextLine], value_rows: int = 1) -> list[str]:
        most = {"prose": height, "value": value_rows, "aligned": 1}
        return [row.painted(paint) for x in lines for row in wrapped(x, width, most[x.form])]

    verdict = board.verdict()
    if (current := board.current) and current.id not in board.results:
        verdict = [TextLine(f"Checking {current.id}...", "dim"), _GAP, *verdict]
    top = [board.progress(paint, width), ""]
    bottom = rows_of(x._replace(form="aligned") for x in (_GAP, *board.outlook(), TextLine(footer)))
    room = height - len(top) - len(bottom)
    for first in range(len(hints) or 1):
        hinted = rows_of(chain([_GAP], *hints[first:]) if hints else [])
        for value_rows in (height, 6, 3, 2, 1):
            if len(shown := rows_of(verdict, value_rows)) + len(hinted) <= room:
                return top + shown + hinted + bottom
    if (kept := max(room - len(hinted) - 1, 2)) < len(shown):
        shown[kept:] = rows_of([TextLine("... the `check` command shows the rest", form="value")])
    rows = top + shown + hinted + bottom
    return rows if len(rows) <= height else [row for row in rows if row][:height]


def wrapped(line: TextLine, width: int, most: int) -> list[TextLine]:
    """The line wrapped beside its label, and cut after `most` rows."""
    if columns(line.lead + line.text[: width + 1]) <= width:
        return [line]
    if 2 * columns(line.lead) >= width:
        line = line._replace(lead="", text=line.lead + line.text)
    text, indent = line.text[: width * most + 1], columns(line.lead)
    # Where some characters take two columns, all are given two.
    room = max((width - indent) // (2 if columns(text) > len(text) else 1), 1)
    rows = textwrap.wrap(text, room, break_on_hyphens=False) if most > 1 else [text]
    if len(rows) > most or most == 1:
        rows[most - 1 :] = [(rows[most - 1][: max(room - 3, 0)] + "...")[:room]]
    leads = [line.lead, *[" " * indent] * most]
    return [line._replace(text=row, lead=lead) for row, lead in zip(rows, leads)]


def _write(text: str) -> None:
    print(text, end="", flush=True)
