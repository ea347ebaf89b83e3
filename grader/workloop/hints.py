"""Hints, revealed one at a time: first about the student's own code, then the author's."""

import zlib
from pathlib import Path
from typing import TYPE_CHECKING

from grader.course.banks import Banks, Progress
from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.errors import UsageError
from grader.report import one_line
from grader.runner import Runner
from grader.storage import write_atomically
from grader.submission.files import Files
from grader.views.failure_text import mark_lines
from grader.views.paint import Paint, plain
from grader.views.reader import Reader
from grader.workloop.memory import memory_folder

if TYPE_CHECKING:
    from grader.feedback.places import Fix


def handed_out(course: Course, name: str) -> ExerciseInfo:
    """The one exercise that `name` stands for, which this copy must be able to grade."""
    exercise = course.find_one(name)
    if exercise.id not in course.with_banks:
        raise UsageError(f"`{name}` is not part of this handout.")
    return exercise


def next_hints(
    course: Course,
    submission: Path | Files,
    exercise: ExerciseInfo,
    reader: Reader,
    paint: Paint = plain,
) -> list[str]:
    """Note that one more hint has been seen, and return all that have."""
    return seen_hints(course, submission, exercise, reader, paint)[0]


def seen_hints(
    course: Course,
    submission: Path | Files | None,
    exercise: ExerciseInfo,
    reader: Reader,
    paint: Paint,
    on_building: Progress | None = None,
) -> tuple[list[str], bool]:
    """As `next_hints`, and whether any are left.

    A new bug starts again from its first hint, so one more key never gives its change away.
    """
    hints, name = list(exercise.hints), exercise.id
    if submission is not None and (fix := _fix_of(course, submission, exercise, on_building)):
        hints = _about_the_code(fix, course.settings.reveal_fix, reader, paint) + hints
        bug = repr(([mark.marked for mark in fix.marks], fix.kinds))
        name += f"-{zlib.crc32(bug.encode()):08x}"
    count = _see_one_more(name, len(hints))
    lines = [
        f"{paint('note', f'Hint {number} of {len(hints)}:')} {hint}"
        for number, hint in enumerate(hints[:count], 1)
    ]
    return lines or [f"{exercise.name} has no hints."], count < len(hints)


def _fix_of(
    course: Course, submission: Path | Files, exercise: ExerciseInfo, on_building: Progress | None
) -> "Fix | None":
    """The fix of the first failure that has one."""
    fixes: list[Fix] = []
    with Runner(Banks(course), on_fix=lambda _, fix: fixes.append(fix)) as runner:
        runner.grade(submission, [exercise], on_building=on_building)
    return fixes[0] if fixes else None


def _about_the_code(fix: "Fix", may_reveal: bool, reader: Reader, paint: Paint) -> list[str]:
    place = [line for mark in fix.marks for line in mark_lines(mark, reader, paint)]
    places = [reader.where(fix.marks[each].location) for each in (0, -1)]
    kinds = dict.fromkeys(f"At {location}, {kind}." for location, kind in zip(places, fix.kinds))
    hints = ["\n".join(["Look here.", *place]), " ".join(kinds)]
    if may_reveal:
        hints.append("\n".join(["This change does it.", *change_lines(fix, paint)]))
    return hints


def change_lines(fix: "Fix", paint: Paint = plain) -> list[str]:
    """The lines that go and those that come, each with its neighbours."""
    import difflib

    lines = []
    for *_, old, new in fix.sources:
        difference = difflib.unified_diff(old.split("\n")[:500], new.split("\n")[:500], n=1)
        for line in list(difference)[3:40]:
            text = "  ..." if line.startswith("@@") else f"{line[0]} {one_line(line[1:])}"
            lines.append("  " + paint({"-": "bad", "+": "good"}.get(line[0], "dim"), text))
    return lines


def _see_one_more(name: str, total: int) -> int:
    path = memory_folder() / "hints" / name
    try:
        seen = max(0, int(path.read_bytes()))
    except (FileNotFoundError, ValueError):
        seen = 0
    count = min(seen + 1, total)
    if count != seen:
        write_atomically(path, str(count))
    return count
