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
from grader.classroom.gradebook import Dates, Gradebook, Standing
from grader.classroom.groups import Membership
from grader.classroom.kept import Run
from grader.classroom.names import one_line
from grader.classroom.overrides import Override
from grader.classroom.results import Results
from grader.classroom.roster import Entry, Part, Student
from grader.classroom.scoring import Grade, Graded, Scorer
from grader.classroom.summary import Excerpt, Published, Row, Summary
from grader.failure import Failure, Kind, Note
from grader.report import Report
from grader.storage import digest, zipped
from grader.views import staff
from grader.views.html import report_page, template
from grader.views.json import report_data
from grader.views.layout import Heading
from grader.views.reader import KIT_USER, STAFF
from grader.views.text import remarks, report_text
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


def platforms_of(entries: Iterable[Entry]) -> list[str]:
    """Those that take a zip of feedback."""
    return sorted({entry.students[0].platform for entry in entries if entry.prefix})


class Publisher(NamedTuple):
    results: Results
    run: Run

    @property
    def warnings(self) -> list[str]:
        return [staff.UNSAFE] if self.run.unsafe else []

    @property
    def import_name(self) -> str:
        """A gradebook has no cell to spare, so its name bears the stamp."""
        return f"gradebook{'-unsafe-no-isolation' if self.run.unsafe else ''}.csv"

    def publish(
        self, entry: Entry, work: Graded, grades: Sequence[Grade], scorer: Scorer
    ) -> Published:
        """One submission's files. `grades` are those of its students."""
        report, write = work.report, self.results.write
        shown = _for_students(report, self.run.final)
        memorised = [
            r.name for r in report.exercises if any(n.kind == "memorised" for n in r.notes)
        ]
        flags = [Note("as_if_memorised", tuple(memorised))] if memorised else []
        rows: list[Row] = []
        text = ""
        for student, grade in zip(entry.students, grades):
            heading = self._heading(entry, student, grade)
            own = [
                *work.flags,
                *flags,
                *_cut_off(scorer.decisions.overrides.get(student.name, ()), report),
            ]
            standing = scorer.standings.get(student.name, Standing())
            trouble = staff.trouble(report) if grade.status != "overridden" else ""
            notes = [
                *self.warnings,
                trouble,
                *(staff.note(*doubt.reasons) for doubt in grade.doubts),
                f"No points yet for {', '.join(grade.waiting)}." if grade.waiting else "",
                staff.note(
                    *(n for n in report.notes if n.kind in ("not_handed_in", "import_not_found"))
                ),
                standing.note,
                *(staff.override(*each) for each in grade.applied),
                staff.note(*own),
                *_together(entry, student),
            ]
            late = entry.late if standing.late is None else standing.late
            note = " ".join(filter(None, notes))
            # The main process keeps the rows, so they lose the failures.
            row = Row(
                student._replace(full_name=standing.full_name),
                grade._replace(groups=()),
                late,
                note,
                trouble or standing.note,
                own,
            )
            write(DATA.format(student.file), self._json(row, shown, scorer.points))
            write(FEEDBACK.format(student.file), report_page(shown, KIT_USER, heading))
            write(STAFF_PAGE.format(student.file), self.student_page(entry, row, work, grade))
            # A group's work stands once, or its members would seem to have copied from each other.
            write(SOURCE.format(student.file), "" if rows else work.code.as_script())
            rows.append(row)
            if student.platform == "canvas":
                text = report_text(shown, KIT_USER, heading=heading)
        excerpts = [_excerpt(each, work.code, rows[0].student) for each in grades[0].groups]
        statuses = {} if report.refused else {each.id: each.status for each in report.exercises}
        return Published(rows, statuses, excerpts, work.modules, text)

    def publish_class(
        self,
        done: Sequence[tuple[Entry, Published]],
        summary: Summary,
        scorer: Scorer,
        book: Gradebook | None,
        notices: list[str],
    ) -> Dates:
        """The files that are about everybody. Returns the dates of the gradebook's grades."""
        results, since = self.results, self.run.since
        summary.finish()
        notices += summary.notices(scorer.decisions.groups)
        dates = Dates(
            results.facts.get("grade_dates", {}), datetime.fromisoformat(since) if since else None
        )
        if book:
            text = book.for_import(scorer.standings, summary.final_scores(), dates, notices)
            results.remember(grade_dates=dates.record)
            results.write(self.import_name, text)
        self._publish_uploads(done, notices)
        results.write(GRADES, summary.grades_csv())
        for rate in summary.rates():
            results.write(
                EXERCISE_PAGE.format(rate.exercise),
                self.page("exercise", rate=rate, answers=scorer.decisions.groups),
            )
        results.write(PAGE, self.class_page(summary, scorer, notices))
        return dates

    def page(self, name: str, live: object = None, **values: Any) -> str:
        """`live` is what the review server adds. Without it, a page has no forms."""
        return template(name).render(values, run=self.run, staff=staff, live=live)

    def class_page(
        self, summary: Summary, scorer: Scorer, notices: Sequence[str], live: object = None
    ) -> str:
        """It may be shown in a lecture, so it holds no secret case before --final."""
        short = {each: each.rpartition(".")[2] for each in self.run.exercises}
        uses = Counter(short.get(each, each) for each in summary.points)
        columns = [
            (short[each] if uses[short.get(each, "")] == 1 else each, maximum)
            for each, maximum in summary.points.items()
        ]
        values = {"columns": columns, "notices": notices, "warnings": self.warnings}
        return self.page(
            "class",
            live,
            summary=summary,
            answers=scorer.decisions.groups,
            version=__version__,
            **values,
        )

    def _publish_uploads(self, done: Sequence[tuple[Entry, Published]], notices: list[str]) -> None:
        """Named so that the platform finds each file's student. Provisional scores are left out."""
        zips: dict[str, dict[str, bytes]] = {name: {} for name in platforms_of(e for e, _ in done)}
        for entry, published in done:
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
                notices.append(
                    f"{UPLOAD.format('canvas')} leaves out {student.name}: Canvas would call the "
                    f"feedback {one_line(entry.parts[0].name)}. Send {page_name} yourself."
                )
        for platform, files in zips.items():
            self.results.write(UPLOAD.format(platform), zipped(files))

    def _heading(self, entry: Entry, student: Student, grade: Grade) -> Heading:
        notes: dict[str | None, list[str]] = {None: []}
        for each in grade.applied:
            text = staff.override(*each) if each.changes_score else each.reason
            notes.setdefault(each.exercise, []).append(text)
        notes[None] += _together(entry, student)
        warnings = self.warnings + [staff.PROVISIONAL] * (grade.status == "needs_review")
        return Heading(
            student.name,
            grade.score,
            grade.scores,
            self.run.points,
            self.run.title,
            notes,
            warnings,
        )

    def _json(self, row: Row, report: Report, points: Mapping[str, int]) -> str:
        data, scores = report_data(report), dict(row.grade.scores)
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

    def student_page(
        self, entry: Entry, row: Row, work: Graded, grade: Grade, live: object = None
    ) -> str:
        heading = self._heading(entry, row.student, grade)
        report, cards = work.report, []
        for result in () if report.refused else report.exercises:
            if result.status != "passed" or result.id in heading.notes:
                places = _faulty_places(result.failures)
                shown = work.code.around(result.name, places) if result.failures else []
                groups = [each for each in grade.groups if each.exercise == result.id]
                cards.append((result, groups, shown, places))
        marked = [place for *_, places in cards for place in places]
        return self.page(
            "student",
            live,
            row=row,
            heading=heading,
            remarks=remarks(report._replace(review=[] if grade.doubts else report.review), STAFF),
            cards=cards,
            code=work.code,
            marked=marked + [problem.location for problem in report.problems],
            command=f"{self.run.command} --student={shlex.quote(row.student.name)}",
        )


def _together(entry: Entry, student: Student) -> list[str]:
    partners = ", ".join(each.name for each in entry.students if each.name != student.name)
    return [f"Handed in with {partners}."] if partners else []


def _cut_off(overrides: Sequence[Override], report: Report) -> list[Note]:
    """An `add` on an exercise that has nearly all of its points may have been meant as a bonus."""
    room = {each.id: each.max_score - (each.score or 0) for each in report.exercises}
    return [
        Note("stops_at_maximum", (each.exercise,))
        for each in overrides
        if each.exercise and each.exercise in room and (each.add or 0) > room[each.exercise]
    ]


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
