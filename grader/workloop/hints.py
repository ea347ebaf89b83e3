"""Hints, revealed one at a time: first about the student's own code, then the author's."""

from pathlib import Path
from typing import TYPE_CHECKING

from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.errors import UsageError
from grader.storage import write_atomically
from grader.submission.files import Files
from grader.views.paint import Paint, plain
from grader.workloop.memory import memory_folder

if TYPE_CHECKING:
    pass


def handed_out(course: Course, name: str) -> ExerciseInfo:
    """The one exercise that `name` stands for, which this copy must be able to grade."""
    exercise = course.find_one(name)
    if exercise.id not in course.with_banks:
        raise UsageError(f"`{name}` is not part of this handout.")
    return exercise


def next_hints(
    course: Course, submission: Path | Files, exercise: ExerciseInfo, paint: Paint = plain
) -> list[str]:
    """Note that one more hint has been seen, and return all that have."""
    return hint_lines(exercise, reveal(exercise), paint)


def reveal(exercise: ExerciseInfo) -> int:
    """Note that one more hint has been seen, and return how many have."""
    path = memory_folder() / "hints" / exercise.id
    try:
        seen = max(0, int(path.read_bytes()))
    except (FileNotFoundError, ValueError):
        seen = 0
    count = min(seen + 1, len(exercise.hints))
    if count != seen:
        write_atomically(path, str(count))
    return count


def hint_lines(exercise: ExerciseInfo, count: int, paint: Paint) -> list[str]:
    return [
        f"{paint('note', f'Hint {number} of {len(exercise.hints)}:')} {hint}"
        for number, hint in enumerate(exercise.hints[:count], 1)
    ] or [f"{exercise.name} has no hints."]
