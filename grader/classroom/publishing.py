"""Write one submission's files: the feedback for each student, and apart from it the staff's."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.classroom.code import Code
from grader.classroom.copying import Originals
from grader.classroom.gradebook import Standing
from grader.classroom.groups import Finding
from grader.classroom.names import one_line
from grader.classroom.overrides import Override
from grader.classroom.results import Results
from grader.classroom.roster import Entry, Student
from grader.classroom.scoring import Grade, Scorer, Work
from grader.classroom.staff_pages import sample_of, student_page
from grader.classroom.summary import Outcome, Row
from grader.failure import Failure, Kind
from grader.grading.points import MEMORISED
from grader.report import Report
from grader.views import sentences
from grader.views.html import report_page
from grader.views.json import report_data
from grader.views.layout import Heading
from grader.views.reader import KIT_USER, STAFF
from grader.views.text import report_text

UNSAFE_STAMP = "Graded with --unsafe-no-isolation: student code may have changed these results."
AFTER_FINAL = "This work came in after --final showed the secret cases."


class Run(NamedTuple):
    """What all the submissions of one run share."""

    title: str
    modules: Mapping[str, Sequence[str]]  # the names of the exercises that count
    results: Results
    scorer: Scorer
    standings: Mapping[str, Standing]  # by student, if there is a gradebook
    originals: Originals
    command: str  # this call, to which `--student NAME` can be added
    final: bool
    was_revealed: bool  # whether an earlier run showed the secret cases
    unsafe: bool
    isolated: bool

    @property
    def warnings(self) -> list[str]:
        return [UNSAFE_STAMP] if self.unsafe else []


class Outputs(NamedTuple):
    data: str
    page: str
    staff_page: str
    source: str


def outputs_of(student: Student) -> Outputs:
    stem = student.file
    return Outputs(
        f"students/{stem}.json",
        f"students/{stem}.html",
        f"staff/students/{stem}.html",
        f"staff/sources/{stem}/{stem}.py",
    )


def publish(
    run: Run,
    index: int,
    entry: Entry,
    work: Work,
    code: Code,
    grades: Sequence[Grade],
    is_after_final: bool,
) -> Outcome:
    """`grades` are those of the entry's students."""
    report = work.report
    shown = _for_students(report, run.final)
    flags, digests = run.originals.compare(code)
    if memorised := [result.name for result in report.exercises if MEMORISED in result.notes]:
        flags.append(f"Right on the practice cases, as if memorised: {', '.join(memorised)}.")
    if is_after_final:
        flags.append(AFTER_FINAL)
    missing = [
        sentences.note(n, STAFF)
        for n in report.notes
        if n.kind in ("not_handed_in", "import_not_found")
    ]
    rows, text = [], ""
    for student, grade in zip(entry.students, grades):
        standing = run.standings.get(student.name, Standing())
        late = entry.late if standing.late is None else standing.late
        partners = [each.name for each in entry.students if each is not student]
        heading = _heading(run, student, grade, partners)
        trouble = _trouble(report) if grade.status != "overridden" else ""
        notes = [*run.warnings, trouble, *(doubt.reason for doubt in grade.doubts)]
        if grade.waiting:
            notes.append(f"No points yet for {', '.join(grade.waiting)}.")
        remarks = [*flags, *_cut_off(run.scorer.decisions.overrides.get(student.name, ()), report)]
        notes += [*missing, standing.note, *map(str, grade.applied), *remarks]
        notes += [f"Handed in with {', '.join(partners)}."] if partners else []
        note = " ".join(filter(None, notes))
        row = Row(student, grade, late, note, trouble or standing.note, remarks)
        rows.append(row)

        names = outputs_of(student)
        run.results.write(names.data, _json(run, row, shown))
        run.results.write(names.page, report_page(shown, KIT_USER, heading))
        run.results.write(names.staff_page, student_page(row, heading, work, code, run.command))
        # A group's work stands once, or its members would seem to have copied from each other.
        run.results.write(names.source, code.as_script() if len(rows) == 1 else "")
        if student.platform == "canvas":
            text = report_text(shown, KIT_USER, heading=heading)
    findings = [
        (_without_details(each), sample_of(each, code, rows[0].student)) for each in work.findings
    ]
    statuses = {} if report.refused else {each.id: each.status for each in report.exercises}
    return Outcome(index, rows, statuses, findings, digests, text)


def _cut_off(overrides: Sequence[Override], report: Report) -> list[str]:
    """An `add` on an exercise that has nearly all of its points may have been meant as a bonus."""
    room = {each.id: each.max_score - (each.score or 0) for each in report.exercises}
    return [
        f"{each.exercise} stops at its maximum. For a bonus, use `add` on the total."
        for each in overrides
        if each.exercise in room and (each.add or 0) > room[each.exercise]
    ]


def _heading(run: Run, student: Student, grade: Grade, partners: Sequence[str]) -> Heading:
    points = run.scorer.points
    notes: dict[str | None, list[str]] = {None: []}
    for override in grade.applied:
        text = str(override) if override.changes_score else override.reason
        notes.setdefault(override.exercise, []).append(text)
    if partners:
        notes[None].append(f"Handed in with {', '.join(partners)}.")
    warnings = run.warnings
    if grade.status == "needs_review":
        warnings.append("This score is provisional: staff have yet to look at part of it.")
    return Heading(student.name, grade.score, grade.scores, points, run.title, notes, warnings)


def _json(run: Run, row: Row, report: Report) -> str:
    grade, points = row.grade, run.scorer.points
    data = report_data(report)
    scores = dict(grade.scores)
    for exercise in data["exercises"]:
        exercise["score"] = scores.pop(exercise["id"])
    data |= {
        "student": row.student.name,
        "status": grade.status,
        "score": grade.score,
        "max_score": sum(points.values()),
        "manual": {name: {"score": s, "max_score": points[name]} for name, s in scores.items()},
        "late": row.late,
        "overrides": [override._asdict() for override in grade.applied],
        "final": run.final,
        "unsafe_no_isolation": run.unsafe,
    }
    return json.dumps(data, allow_nan=False) + "\n"


def _for_students(report: Report, is_final: bool) -> Report:
    """A fault's own words can quote a secret case or the solution, so they go to staff only."""
    fault = [Failure(Kind.FAULT, "", detail="staff have been told.")]
    results = [r._replace(failures=fault) if r.status == "error" else r for r in report.exercises]
    report = report._replace(exercises=results)
    return report if is_final else report.redacted()


def _without_details(finding: Finding) -> Finding:
    """The main process keeps these, so they lose what only a student's own page shows."""
    failure = finding.failure
    short = failure and failure._replace(trace=None, listing=[], curves=None, printed=None)
    return finding._replace(failure=short)


def _trouble(report: Report) -> str:
    """Why staff should look at this submission, if they should."""
    if report.refused:
        return f"Not graded. {report.refused}"
    failures = [(r, failure) for r in report.exercises for failure in r.failures[:1]]
    for result, failure in failures:
        if result.status == "error":
            return one_line(f"Not graded; rerun to retry. {result.id}: {failure.detail}", 500)
    unloadable = sum(not failure.check for _, failure in failures)
    if unloadable == len(report.exercises) and not report.review:
        return one_line(
            f"No exercise could be loaded. {sentences.headline(failures[0][1], STAFF)}", 500
        )
    return ""
