"""Graded hints, revealed one at a time."""

from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.errors import UsageError
from grader.storage import write_atomically
from grader.views.paint import Paint
from grader.workloop.memory import memory_folder


def handed_out(course: Course, name: str) -> ExerciseInfo:
    """The one exercise that `name` stands for, which this copy must be able to grade."""
    exercise = course.find_one(name)
    if exercise.id not in course.with_banks:
        raise UsageError(f"`{name}` is not part of this handout.")
    return exercise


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
