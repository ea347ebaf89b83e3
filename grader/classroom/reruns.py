"""A results folder remembers its homework, its exercises and its students, and keeps them."""

import csv
from collections.abc import Sequence
from pathlib import PurePosixPath

from grader.classroom.names import file_names
from grader.classroom.results import Results
from grader.classroom.roster import Entry
from grader.course.course import Course
from grader.errors import UsageError
from grader.report import Report
from grader.storage import write_atomically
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
    notices.append(
        "These results were first graded without partial credit, and stay so. To give it, set "
        "`partial_credit = true` in course.toml."
    )
    return True


def require_everybody(
    results: Results, entries: Sequence[Entry], may_drop: bool, notices: list[str]
) -> None:
    stems = {path.stem for path in map(PurePosixPath, results.outputs()) if path.suffix == ".json"}
    now = {student.file: student.identity for entry in entries for student in entry.students}
    earlier = now | _identities(results)
    # A student's files are renamed when a namesake joins the class.
    renamed = {identity for stem, identity in now.items() if stem not in stems}
    kept = {stem for stem in now if earlier[stem] == now[stem]}
    missing = sorted(stem for stem in stems - kept if earlier.get(stem) not in renamed)
    lost = missing
    if "students" not in results.facts:
        # The first release took `team_1` for `team`, and a section's folder for one student.
        new = [e for e in entries if e.students[0].file not in stems]
        starts = {
            each for e in new for p in e.parts for each in (e.source, *_starts_of(p.item.name))
        }
        lost = [stem for stem in missing if stem not in starts]
    if lost and not may_drop:
        raise UsageError(
            f"{results.folder} holds results for students who are not in this download: "
            f"{some_of(lost)}. To add late work, name its folder or download after the "
            "others. Name each section's folder too. To drop them on purpose, add --replace."
        )
    if missing:
        notices.append(f"In the last run, but not in this one: {some_of(missing, 50)}.")


def _starts_of(name: str) -> list[str]:
    return [name[:end] for end, letter in enumerate(name) if letter == "_"]


def _identities(results: Results) -> dict[str, str]:
    """By the stem of their files, who the last run's students were."""
    if "students" in results.facts:
        return dict(results.facts["students"])
    grades = results.folder / "grades.csv"
    if grades.name not in results.outputs() or not grades.is_file():
        return {}
    # The first release recorded this nowhere else.
    with open(grades, newline="", encoding="utf-8", errors="replace") as file:
        rows = [row for row in csv.DictReader(file) if row.get("student")]
    stems = file_names([row["student"] for row in rows])
    identities = (row.get("id") or row.get("email") for row in rows)
    return {stem: identity for stem, identity in zip(stems, identities) if identity}


def follow_renamings(results: Results, entries: Sequence[Entry]) -> None:
    """What is known of a student's earlier work stays theirs when their name or team changes."""
    identities = _identities(results)
    places = {stem: stem for stem in identities} | results.facts.get("reports", {})
    earlier = {identity: places[stem] for stem, identity in identities.items()}
    moved = {}
    for entry in entries:
        own = entry.students[0].file
        known = [earlier[each.identity] for each in entry.students if each.identity in earlier]
        is_settled = places.get(own) == own and identities.get(own) == entry.students[0].identity
        if known and not is_settled and results.stored_report(known[0]).exists():
            moved[own] = results.stored_report(known[0]).read_bytes()
    for stem, data in moved.items():
        write_atomically(results.stored_report(stem), data, mode=0o600)
    results.remember(
        students={each.file: each.identity for entry in entries for each in entry.students},
        reports={each.file: entry.students[0].file for entry in entries for each in entry.students},
    )


def step_back(earlier: Report, now: Report, is_older_upload: bool) -> str:
    """Why new work may be the wrong download rather than a resubmission, if it may."""
    absent = {file for note in now.notes if note.kind == "not_handed_in" for file in note.subject}
    earned = {result.id for result in earlier.exercises if result.score}
    gone = [
        result.name
        for result in now.exercises
        if result.id in earned and (result.status == "todo" or f"{result.module}.py" in absent)
    ]
    if gone:
        return f"The last run's work earned points for {some_of(gone, 5)}, which this lacks."
    if is_older_upload and (now.score or 0) < (earlier.score or 0):
        return "The last run graded a later upload, which scored more than this one."
    return ""
