"""What is known about one save, redrawn in place on a terminal or appended to a log."""

import sys
import textwrap
from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from shutil import get_terminal_size

from grader.course.index import ExerciseInfo
from grader.report import Result, escaped
from grader.views import sentences
from grader.views.agenda import agenda, lacks_only_edges
from grader.views.layout import Block, Said, Section, note_blocks, result_blocks
from grader.views.reader import Reader
from grader.views.terminal import Paint, bar, columns, slow_text
from grader.views.text import TextLine, joined, lines_of
from grader.wording import some_of
from grader.worker.location import Location

_KEYS = "h hint   q quit"
_MARKS = {
    "passed": ("good", "#"),
    "failed": ("bad", "x"),
    "edges": ("note", "+"),
    "todo": ("dim", "."),
}
_UNKNOWN = ("dim", "?")
_GAP = TextLine()

Hints = Sequence[list[TextLine]]


class Board:
    """A new save gets a new board, so no verdict outlives the text that it was about."""

    def __init__(
        self, exercises: Sequence[ExerciseInfo], reader: Reader, edited: ExerciseInfo | None = None
    ) -> None:
        self.exercises, self.edited, self.reader = exercises, edited, reader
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
        """The first root cause, from the edited exercise on."""
        return next(iter(self._unfinished()), None)

    def progress(self, paint: Paint, width: int) -> str:
        total = len(self.exercises)
        passed = sum(each.status == "passed" for each in self.results.values())
        words = f"{passed}/{total} pass" if self.is_complete else "checking"
        if max(total + len("[]"), len(words)) > width:
            return f"{bar(passed, total)} {words}"[:width]
        marks = (paint(*_MARKS.get(self._status(each), _UNKNOWN)) for each in self.exercises)
        gap = " " if total + len(f"[] {total}/{total} pass") <= width else "\n"
        return f"[{''.join(marks)}]{gap}{words}"

    def verdict(self) -> list[TextLine]:
        current = self.current
        blocks = self._on_edited() if self.edited != current else []
        if not current:
            blocks.append(Said("good", sentences.done(self.reader)))
        elif (result := self.results.get(current.id)) and result.status == "todo":
            to_do = f"{result.name} is still to do. Write it in {self._file(result)}, and save."
            notes = note_blocks(result, self.reader)
            blocks.append(Section([result.id], "", [Said("plain", to_do), *notes]))
        elif result:
            points = "" if result.score is None else f"{result.score} of {result.max_score}"
            blocks.append(Section([result.id], points, result_blocks(result, self.reader)))
        for key, location in self.slow.items():
            blocks += [] if key in self.results else [Said("warning", slow_text(key, location))]
        return lines_of([*blocks, *self.remarks])

    def _on_edited(self) -> list[Block]:
        """Why the screen has moved on from the exercise that was edited."""
        if not (result := self.results.get(self.edited.id) if self.edited else None):
            return []
        if result.status == "passed":
            return [Said("good", f"{result.name} passes."), *note_blocks(result, self.reader)]
        if lacks_only_edges(result):
            later = "Its edge cases come back at the end of the module."
            return [Said("good", f"{result.name} passes on ordinary inputs. {later}")]
        return [Said("plain", f"{result.name} waits on what follows.")]

    def outlook(self) -> list[TextLine]:
        """Other failures, and what comes next."""
        others = [self.results[b.id] for b in self._unfinished()[1:] if b.id in self.results]
        failing = [r.name for r in others if r.status != "todo" and not lacks_only_edges(r)]
        lines = [TextLine(f"Also failing: {some_of(failing, 3, ', ')}", "bad")] if failing else []
        return lines + [TextLine(f"After this: {r.name} in {self._file(r)}") for r in others[:1]]

    def _file(self, result: Result) -> str:
        return self.reader.file(result.where)

    def _status(self, exercise: ExerciseInfo) -> str:
        result = self.results.get(exercise.id)
        return "" if not result else "edges" if lacks_only_edges(result) else result.status

    def _unfinished(self) -> list[ExerciseInfo]:
        """In the order of work. One that has no verdict yet may well be next."""
        by_id = {each.id: each for each in self.order}
        results = [self.results.get(id) or Result(id, "todo", 0) for id in by_id]
        return [by_id[each.id] for each in agenda(results, errors_first=False)]


class Screen:
    def __init__(self, paint: Paint, watched: str) -> None:
        self._paint, self._footer = paint, f"{_KEYS}   watching {escaped(watched)}"
        self._drawn: object = None
        _write("\n" * get_terminal_size().lines)  # what the terminal held moves into its scrollback

    def show(self, board: Board, hints: Hints) -> None:
        width, height = size = get_terminal_size()  # terminals disagree about the last column
        rows = screenful(board, hints, self._paint, max(width - 1, 1), height, self._footer)
        if self._drawn != (size, rows):
            self._drawn = size, rows
            _write("\x1b[H" + "\x1b[K\n".join(rows) + "\x1b[J")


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
    top = [*board.progress(paint, width).split("\n"), ""]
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
