"""A results folder remembers its homework, its exercises and its students, and keeps them."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from grader.classroom.results import Results
from grader.classroom.roster import Student
from grader.course.course import Course
from grader.errors import UsageError
from grader.grading.compilation import NOT_HANDED_IN
from grader.report import Report
from grader.wording import some_of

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


def keeps_whole_points(results: Results, course: Course, notices: list[str]) -> bool:
    """Results from before there was partial credit go on without it, unless it is asked for."""
    facts, homework = results.facts, course.table.get("homeworks", {}).get(course.homework, {})
    is_old = facts.get("whole_points", "exercises" in facts)
    if not is_old or "partial_credit" in course.table | homework:
        return False
    course.settings = course.settings._replace(partial_credit=False)
    notices.append(
        "These results were first graded without partial credit, and stay so. To give it, set "
        "`partial_credit = true` in course.toml."
    )
    return True


def require_everybody(
    results: Results, students: Sequence[Student], may_drop: bool, notices: list[str]
) -> None:
    stems = {path.stem for path in map(PurePosixPath, results.outputs()) if path.suffix == ".json"}
    now = {student.file: student.identity for student in students}
    earlier = now | results.facts.get("students", {})
    # A student's files are renamed when a namesake joins the class.
    renamed = {identity for stem, identity in now.items() if stem not in stems}
    kept = {stem for stem in now if earlier[stem] == now[stem]}
    missing = sorted(stem for stem in stems - kept if earlier.get(stem) not in renamed)
    if missing and not may_drop:
        raise UsageError(
            f"{results.folder} holds results for students who are not in this download: "
            f"{some_of(missing)}. To add late work, put it beside the rest, or download the whole "
            "class again. To drop them on purpose, add --replace."
        )
    if missing:
        notices.append(f"In the last run, but not in this one: {some_of(missing, 50)}.")


def step_back(earlier: Report, now: Report, is_older_upload: bool) -> str:
    """Why new work may be the wrong download rather than a resubmission, if it may."""
    absent = " ".join(note for note in now.notes if note.startswith(NOT_HANDED_IN))
    earned = {result.id for result in earlier.exercises if result.score}
    gone = [
        result.name
        for result in now.exercises
        if result.id in earned and (result.status == "todo" or f" {result.module}.py" in absent)
    ]
    if gone:
        return f"The last run's work earned points for {some_of(gone, 5)}, which this lacks."
    if is_older_upload and (now.score or 0) < (earlier.score or 0):
        return "The last run graded a later upload, which scored more than this one."
    return ""
