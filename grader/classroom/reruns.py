"""A results folder remembers its homework, its exercises and its students, and keeps them."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NoReturn

from grader.classroom.names import some_of
from grader.classroom.results import Results
from grader.classroom.roster import Student
from grader.course.course import Course
from grader.errors import UsageError

_ON_PURPOSE = "To replace them on purpose, add --replace."


def require_same_exercises(
    results: Results, course: Course, only: Sequence[str], is_practice: bool
) -> None:
    """An edit to course.toml may add or drop some. A different call may not."""
    facts = results.facts
    name, earlier = facts.get("homework"), set(facts.get("exercises", ()))
    if not earlier:
        return
    wanted = {exercise.id for exercise in course.selected}
    earlier_only = facts.get("only", [] if name else None)
    is_edit = earlier_only == list(only) and not earlier.isdisjoint(wanted)
    if name != course.homework or not (earlier == wanted or is_edit):
        options = [f"--homework {name}"] if name else []
        if earlier_only or (earlier_only is None and earlier != course.exercises.keys()):
            options.append(f"--only {' '.join(earlier_only or sorted(earlier))}")
        call = " ".join(options) or "neither --homework nor --only"
        raise UsageError(
            f"{results.folder} holds the results of {name or 'other exercises'}, which this call "
            f"would replace. To update them, pass {call}. For another homework, choose another "
            f"--out. {_ON_PURPOSE}"
        )
    if is_practice and not facts.get("practice", "secret" not in facts):
        raise UsageError(
            f"{results.folder} holds results on the secret cases, which --practice would replace. "
            f"Choose another --out. {_ON_PURPOSE}"
        )


def keeps_whole_points(results: Results, course: Course) -> bool:
    """Results from before there was partial credit go on without it, unless it is asked for."""
    facts, homework = results.facts, course.table.get("homeworks", {}).get(course.homework, {})
    is_old = facts.get("whole_points", "exercises" in facts)
    if not is_old or "partial_credit" in course.table | homework:
        return False
    course.settings = course.settings._replace(partial_credit=False)
    return True


def missing_students(results: Results, students: Sequence[Student]) -> list[str]:
    """Those who have results in the folder, and are not among `students`."""
    paths = map(PurePosixPath, results.outputs())
    stems = {path.stem for path in paths if path.suffix == ".json"}
    identities = results.facts.get("students", {})
    present = {student.identity for student in students}
    by_stem = {student.file: student.identity for student in students}
    return sorted(stem for stem in stems if identities.get(stem, by_stem.get(stem)) not in present)


def refuse_to_drop(results: Results, missing: Sequence[str]) -> NoReturn:
    raise UsageError(
        f"{results.folder} holds results for students who are not in this download: "
        f"{some_of(missing)}. To add late work, put it beside the rest, or download the whole "
        "class again. To drop them on purpose, add --replace."
    )
