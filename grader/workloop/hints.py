"""Hints, revealed one at a time: the author's idea, the place in the code, then the change."""

import difflib
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

from grader.course.banks import Banks, Progress
from grader.course.index import ExerciseInfo
from grader.report import one_line
from grader.runner import Runner
from grader.storage import write_atomically
from grader.submission.files import Files
from grader.views.layout import Underlined
from grader.views.reader import Reader
from grader.views.text import TextLine, labelled, lines_of
from grader.workloop.own_work import OwnWork, memory_folder

if TYPE_CHECKING:
    from grader.feedback.places import Fix

Hint = tuple[str, list[TextLine]]  # its words, and the code that is shown under them

# The words for each kind of change in `worker/inspection/costs.py`.
_KINDS = {
    "operator": "an operator is wrong",
    "comparison": "a comparison is wrong",
    "condition": "a condition is wrong",
    "name": "the wrong variable or value is used",
    "constant": "a constant is wrong",
    "off_by_one": "something is off by one",
    "sign": "a sign is wrong",
    "index": "an index or a slice is wrong or missing",
    "function": "the wrong function is called, or it is called in the wrong way",
    "missing_step": "a step is missing",
    "extra": "something there is not needed",
    "swap": "two things have changed places",
    "brackets": "the brackets group the wrong parts",
    "assignment": "the assignment is of the wrong kind",
    "indentation": "a statement is in the wrong block",
    "order": "statements are in the wrong order",
    "return": "a `return` is missing or wrong",
    "transpose": "rows and columns have changed places",
    "axis": "an array is reduced along the wrong axis",
    "guard": "a special case needs a test of its own",
}


def next_hints(
    work: OwnWork,
    submission: Path | Files | None,
    exercise: ExerciseInfo,
    reader: Reader,
    on_building: Progress | None = None,
) -> tuple[list[list[TextLine]], bool]:
    """Note that one more hint has been seen. Return all that have, and whether any are left.

    A new bug starts again from its first hint, so one more key never gives its change away.
    """
    hints: list[Hint] = [(each, []) for each in exercise.hints]
    name, fixes = exercise.id, list["Fix"]()
    if submission is not None:
        with Runner(Banks(work.course), on_fix=lambda _, fix: fixes.append(fix)) as runner:
            [result] = runner.grade(submission, [exercise], on_building=on_building).exercises
        if result.status == "passed":
            return [[TextLine(f"{exercise.name} passes, so it needs no hint.")]], False
        if result.is_usable and hints[1:]:
            hints, name = hints[1:], f"{name}-edges"  # the first is how to begin
    for fix in fixes[:1]:
        hints += _about_the_code(fix, work.course.settings.reveal_fix, reader)
        bug = repr(([mark.marked for mark in fix.marks], fix.kinds))
        name += f"-{zlib.crc32(bug.encode()):08x}"
    count = _see_one_more(memory_folder(work.workspace) / "hints" / name, len(hints))
    seen = [
        labelled(f"Hint {number} of {len(hints)}: ", words) + code
        for number, (words, code) in enumerate(hints[:count], 1)
    ]
    return seen or [[TextLine(f"{exercise.name} has no hints.")]], count < len(hints)


def _about_the_code(fix: "Fix", may_reveal: bool, reader: Reader) -> list[Hint]:
    marks = [Underlined(reader.beside_code(mark.location), mark) for mark in fix.marks]
    places = marks[0].where, marks[-1].where
    words = (_KINDS.get(kind, "something is wrong") for kind in fix.kinds)
    kinds = dict.fromkeys(f"At {where}, {kind}." for where, kind in zip(places, words))
    hints: list[Hint] = [(" ".join(kinds), lines_of(marks))]
    return hints + ([("This change does it.", change_lines(fix))] if may_reveal else [])


def change_lines(fix: "Fix") -> list[TextLine]:
    """The lines that go and those that come, each with its neighbours."""
    lines = []
    for *_, old, new in fix.sources:
        difference = difflib.unified_diff(old.split("\n")[:500], new.split("\n")[:500], n=1)
        for line in list(difference)[3:40]:
            text = "  ..." if line.startswith("@@") else f"{line[0]} {one_line(line[1:])}"
            lines.append(TextLine(text, {"-": "bad", "+": "good"}.get(line[0], "dim"), "  "))
    return lines


def _see_one_more(path: Path, total: int) -> int:
    try:
        seen = max(0, int(path.read_bytes()))
    except (FileNotFoundError, ValueError):
        seen = 0
    count = min(seen + 1, total)
    write_atomically(path, str(count))
    return count
