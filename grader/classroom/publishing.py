"""Write the results: each student's feedback, the staff's pages, and the zips for platforms.

The pages under `staff/` show secret cases and students' code.
"""

import json
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import PurePath
from typing import Any, NamedTuple

from grader import __version__
from grader.classroom.code import Code
from grader.classroom.gradebook import Dates, Gradebook
from grader.classroom.groups import Membership
from grader.classroom.names import one_line
from grader.classroom.overrides import decisions_in, first_maxima
from grader.classroom.results import Results
from grader.classroom.roster import Entry, Part, Student
from grader.classroom.scoring import Case, Grade, Scorer
from grader.classroom.summary import Excerpt, Published, Row, Summary
from grader.failure import Failure, Kind, Note
from grader.report import Report
from grader.storage import digest, zipped
from grader.views import staff
from grader.views.html import template
from grader.views.json import report_data
from grader.views.layout import Heading, report_blocks
from grader.views.reader import KIT_USER, STAFF
from grader.views.text import blocks_text, remarks
from grader.worker.location import Location

GRADES = "grades.csv"
PAGE = "index.html"
STUBS = "staff/stubs/stubs.py"
EXERCISE_PAGE = "staff/exercises/{}.html"
UPLOAD = "feedback/{}.zip"
# Each student's files, by their stem.
DATA, FEEDBACK = "students/{0}.json", "students/{0}.html"
STAFF_PAGE, SOURCE = "staff/students/{0}.html", "staff/sources/{0}/{0}.py"

_LONGEST_EXCERPT = 4000  # characters
_WRITABLE = (".py", ".ipynb", ".zip", ".html", ".txt", ".md")


class Run(NamedTuple):
    """A call of `grade`, with what it found in the course and the download."""

    title: str
    mode: str  # which cases the feedback shows, in words
    command: str  # the call, to which `--student NAME` can be added
    final: bool
    unsafe: bool
    since: str | None
    points: Mapping[str, int]  # with the written questions
    exercises: Sequence[str]
    names: Mapping[str, str | None]  # as `overrides.names_in` gives them
    course: Sequence[str]  # its path, in full and then from the results folder
    notices: Sequence[str]
    entries: Sequence[Entry]  # their parts have no `item`
    conditions: str = ""  # as in ClassBanks

    @property
    def questions(self) -> list[str]:
        return [each for each in self.points if each not in self.exercises]


class Publisher:
    """The results of a run under one version of overrides.toml, which `table` holds."""

    def __init__(
        self, results: Results, run: Run, book: Gradebook | None, table: Mapping[str, Any]
    ) -> None:
        self.results, self.run, self.book = results, run, book
        self.notices = list(run.notices)
        self.warnings = [staff.UNSAFE] if run.unsafe else []
        # A gradebook has no cell to spare, so its name bears the stamp.
        self.import_name = f"gradebook{'-unsafe-no-isolation' if run.unsafe else ''}.csv"
        self._students = students = [each for entry in run.entries for each in entry.students]
        self._platforms = sorted({e.students[0].platform for e in run.entries if e.prefix})
        decisions = decisions_in(table, results, run.names, run.points, students, self.notices)
        maxima = first_maxima(decisions, students, run.points, results.facts.get("maxima", {}))
        standings = book.standings(students, decisions.rows) if book else {}
        self.scorer = Scorer(run.points, decisions, maxima, standings)

    def claim_files(self) -> list[str]:
        """Returns the names of those that are about the whole class."""
        shared = [GRADES, PAGE, *([self.import_name] if self.book else [])]
        shared += map(UPLOAD.format, self._platforms)
        kinds = (DATA, FEEDBACK, STAFF_PAGE, SOURCE)
        own = [kind.format(student.file) for student in self._students for kind in kinds]
        pages = map(EXERCISE_PAGE.format, self.run.exercises)
        if "gradebook.csv" in self.results.claim([*shared, STUBS, *pages, *own]) and not self.book:
            self.notices.append("gradebook.csv was out of date, and is gone. Pass --gradebook.")
        return shared

    def publish_code(self, entry: Entry, code: Code) -> None:
        """A group's work stands once, or its members would seem to have copied from each other."""
        for position, student in enumerate(entry.students):
            self.results.write(SOURCE.format(student.file), "" if position else code.as_script())

    def publish(self, case: Case) -> Published:
        """The files of one submission that a decision can change."""
        (entry, graded, grades), write = case, self.results.write
        report, shown = graded.report, _for_students(graded.report, self.run.final)
        rows, text = [], ""
        for student, grade in zip(entry.students, grades):
            row, heading = self._row(case, student, grade), self._heading(entry, student, grade)
            write(DATA.format(student.file), self._json(row, shown))
            blocks = report_blocks(shown, KIT_USER, heading)
            page = template("report").render(heading=heading, blocks=blocks)
            write(FEEDBACK.format(student.file), page)
            write(STAFF_PAGE.format(student.file), self.student_page(case, row))
            rows.append(row)
            if student.platform == "canvas":
                text = blocks_text(blocks) + "\n"
        excerpts = [_excerpt(each, graded.code, rows[0].student) for each in grades[0].groups]
        statuses = {} if report.refused else {each.id: each.status for each in report.exercises}
        return Published(rows, statuses, excerpts, graded.modules, text)

    def publish_class(self, done: Sequence[Published], summary: Summary) -> Dates:
        """The files that are about everybody. Returns the dates of the gradebook's grades."""
        results, since, answers = self.results, self.run.since, self.scorer.decisions.groups
        summary.finish()
        self.notices += summary.notices(answers)
        dates = Dates(
            results.facts.get("grade_dates", {}), datetime.fromisoformat(since) if since else None
        )
        if self.book:
            scores = summary.final_scores()
            text = self.book.for_import(self.scorer.standings, scores, dates, self.notices)
            results.remember(grade_dates=dates.record)
            results.write(self.import_name, text)
        self._publish_uploads(done)
        results.write(GRADES, summary.grades_csv())
        for rate in summary.rates():
            results.write(EXERCISE_PAGE.format(rate.exercise), self.page("exercise", rate=rate))
        results.write(PAGE, self.class_page(summary))
        return dates

    def page(self, name: str, live: object = None, **values: Any) -> str:
        """`live` is what the review server adds. Without it, a page has no forms."""
        values["answers"] = self.scorer.decisions.groups
        return template(name).render(values, run=self.run, staff=staff, live=live)

    def class_page(self, summary: Summary, live: object = None) -> str:
        """It may be shown in a lecture, so it holds no secret case before --final."""
        short = {each: each.rpartition(".")[2] for each in self.run.exercises}
        uses = Counter(short.get(each, each) for each in summary.points)
        columns = [
            (short[each] if uses[short.get(each, "")] == 1 else each, maximum)
            for each, maximum in summary.points.items()
        ]
        values = {"columns": columns, "notices": self.notices, "warnings": self.warnings}
        return self.page("class", live, summary=summary, version=__version__, **values)

    def _publish_uploads(self, done: Sequence[Published]) -> None:
        """Named so that the platform finds each file's student. Provisional scores are left out."""
        zips: dict[str, dict[str, bytes]] = {name: {} for name in self._platforms}
        for entry, published in zip(self.run.entries, done):
            student, page_name = entry.students[0], FEEDBACK.format(entry.students[0].file)
            if not entry.prefix or published.rows[0].grade.status in ("needs_review", "error"):
                continue
            files, page = zips[student.platform], (self.results.folder / page_name).read_bytes()
            # Moodle passes over a name that starts like a hidden file's.
            stem = one_line(entry.prefix, 1000).replace("\\", "").lstrip(".~")
            if student.platform == "moodle":
                files[f"{stem}_assignsubmission_file_feedback.html"] = page
            elif parts := [part for part in entry.parts if _suffix(part) in _WRITABLE]:
                last = max(parts, key=lambda part: part.order)
                content = _opening_as(_suffix(last), published.feedback_text, page)
                files[f"{stem}_{last.order}_feedback{_suffix(last)}"] = content
            else:
                self.notices.append(
                    f"{UPLOAD.format('canvas')} leaves out {student.name}: Canvas would call the "
                    f"feedback {one_line(entry.parts[0].name)}. Send {page_name} yourself."
                )
        for platform, files in zips.items():
            self.results.write(UPLOAD.format(platform), zipped(files))

    def _row(self, case: Case, student: Student, grade: Grade) -> Row:
        report, standing = case.graded.report, grade.standing
        flags = [*case.graded.flags, *[Note("after_final")] * case.graded.after_final]
        known = [r.name for r in report.exercises if any(n.kind == "memorised" for n in r.notes)]
        flags += [Note("as_if_memorised", tuple(known))] if known else []
        trouble = staff.trouble(report) if grade.status != "overridden" else ""
        absent = (n for n in report.notes if n.kind in ("not_handed_in", "import_not_found"))
        notes = [
            *self.warnings,
            trouble,
            *(staff.note(*doubt.reasons) for doubt in grade.doubts),
            f"No points yet for {', '.join(grade.waiting)}." if grade.waiting else "",
            staff.note(*absent),
            standing.note,
            *(staff.override(*each) for each in grade.applied),
            staff.note(*flags),
            *_together(case.entry, student),
        ]
        return Row(
            student._replace(full_name=standing.full_name),
            grade._replace(groups=()),  # the main process keeps the rows, and not the failures
            case.entry.late if standing.late is None else standing.late,
            " ".join(filter(None, notes)),
            trouble or standing.note,
            flags,
        )

    def _heading(self, entry: Entry, student: Student, grade: Grade) -> Heading:
        notes: dict[str | None, list[str]] = {None: []}
        for each in grade.applied:
            text = staff.override(*each) if each.changes_score else each.reason
            notes.setdefault(each.exercise, []).append(text)
        notes[None] += _together(entry, student)
        warnings = self.warnings + [staff.PROVISIONAL] * (grade.status == "needs_review")
        points, title = self.run.points, self.run.title
        return Heading(student.name, grade.score, grade.scores, points, title, notes, warnings)

    def _json(self, row: Row, report: Report) -> str:
        data, scores, points = report_data(report), dict(row.grade.scores), self.run.points
        for exercise in data["exercises"]:
            exercise["score"] = scores.pop(exercise["id"])
        data |= {
            "student": row.student.name,
            "status": row.grade.status,
            "score": row.grade.score,
            "max_score": sum(points.values()),
            "manual": {name: {"score": s, "max_score": points[name]} for name, s in scores.items()},
            "late": row.late,
            "overrides": [override._asdict() for override in row.grade.applied],
            "final": self.run.final,
            "unsafe_no_isolation": self.run.unsafe,
        }
        return json.dumps(data, allow_nan=False) + "\n"

    def student_page(self, case: Case, row: Row, live: object = None) -> str:
        heading = self._heading(case.entry, row.student, row.grade)
        report, code, cards = case.graded.report, case.graded.code, []
        for result in () if report.refused else report.exercises:
            if result.status != "passed" or result.id in heading.notes:
                places = _faulty_places(result.failures)
                shown = code.around(result.name, places) if result.failures else []
                groups = [each for each in case.grades[0].groups if each.exercise == result.id]
                cards.append((result, groups, shown, places))
        marked = [place for *_, places in cards for place in places]
        return self.page(
            "student",
            live,
            row=row,
            heading=heading,
            remarks=remarks(report._replace(review=[]) if row.grade.doubts else report, STAFF),
            cards=cards,
            code=code,
            marked=marked + [problem.location for problem in report.problems],
            command=f"{self.run.command} --student={shlex.quote(row.student.name)}",
        )


def _together(entry: Entry, student: Student) -> list[str]:
    partners = ", ".join(each.name for each in entry.students if each.name != student.name)
    return [f"Handed in with {partners}."] if partners else []


def _for_students(report: Report, is_final: bool) -> Report:
    """A fault's own words can quote a secret case or the solution, so they go to staff only."""
    fault = [Failure(Kind.FAULT, "", detail="staff have been told.")]
    results = [r._replace(failures=fault) if r.status == "error" else r for r in report.exercises]
    report = report._replace(exercises=results)
    return report if is_final else report.redacted()


def _excerpt(member: Membership, code: Code, student: Student) -> Excerpt:
    """The main process keeps these, so they lose what only a student's own page shows."""
    rank = digest(student.name)
    if not member.failure:
        return Excerpt(rank, student, member, [], [])
    places = _faulty_places([member.failure])
    around = code.around(member.exercise.rpartition(".")[2], places)
    listings = [each._replace(text=each.text[:_LONGEST_EXCERPT]) for each in around]
    short = member.failure._replace(trace=None, listing=[], curves=None, printed=None)
    return Excerpt(rank, student, member._replace(failure=short), listings, places)


def _faulty_places(failures: Iterable[Failure]) -> list[Location]:
    """Where one change makes a failure go away; failing that, where it showed."""
    places: list[Location] = []
    for failure in failures:
        best = [mark.location for mark in failure.marks] or failure.places[:1]
        places += best or ([failure.location] if failure.location else [])
    return places


def _suffix(part: Part) -> str:
    return PurePath(part.name).suffix.lower()


def _opening_as(suffix: str, text: str, page: bytes) -> bytes:
    """Canvas gives the feedback the name of the student's upload, so it must be of that kind."""
    if suffix == ".zip":
        return zipped({"feedback.html": page})
    if suffix == ".ipynb":  # a raw cell, so that nothing in it is run or rendered
        cells = [{"cell_type": "raw", "metadata": {}, "source": text}]
        text = json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})
    elif suffix != ".txt":
        margin = "# " if suffix == ".py" else "    "
        text = "".join(f"{margin}{line}\n" for line in text.splitlines())
    return page if suffix == ".html" else text.encode()
