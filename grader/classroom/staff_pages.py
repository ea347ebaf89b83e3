"""The pages that staff read. Those under `staff/` show secret cases and students' code."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from grader import __version__
from grader.classroom.code import Code, Listing, without_docstring
from grader.classroom.groups import Finding
from grader.classroom.overrides import Override, quoted
from grader.classroom.roster import Student
from grader.classroom.scoring import Work
from grader.classroom.summary import Row, Sample, Summary
from grader.failure import Failure
from grader.storage import digest
from grader.views.html import template
from grader.views.layout import Heading
from grader.views.reader import STAFF
from grader.views.text import remarks
from grader.worker.location import Location

_LONGEST_SAMPLE = 4000  # characters


def exercise_page_name(exercise: str) -> str:
    return f"staff/exercises/{exercise}.html"


def sample_of(finding: Finding, code: Code, student: Student) -> Sample:
    rank = digest(student.name)
    if not finding.failure:
        return Sample(rank, student, [], [])
    locations = _faulty_places([finding.failure])
    listings = _excerpt(code, finding.exercise, locations)
    short = [each._replace(text=each.text[:_LONGEST_SAMPLE]) for each in listings]
    return Sample(rank, student, short, locations)


def student_page(row: Row, heading: Heading, work: Work, code: Code, command: str) -> str:
    report = work.report
    findings: dict[str, list[Finding]] = {}
    for finding in work.findings:
        findings.setdefault(finding.exercise, []).append(finding)
    cards = []
    for result in () if report.refused else report.exercises:
        if result.status != "passed" or result.id in heading.notes:
            places = _faulty_places(result.failures)
            shown = _excerpt(code, result.id, places) if result.failures else []
            cards.append((result, findings.get(result.id, []), shown, places))
    marked = [place for *_, places in cards for place in places]
    return template("student").render(
        row=row,
        heading=heading,
        remarks=remarks(report._replace(review=[] if row.grade.doubts else report.review), STAFF),
        cards=cards,
        code=code,
        marked=marked + [problem.location for problem in report.problems],
        command=f"{command} --student={shlex.quote(row.student.name)}",
        quoted=quoted,
    )


def exercise_pages(
    title: str, summary: Summary, entries: Mapping[str, Override]
) -> Iterator[tuple[str, str]]:
    """Each exercise's groups: the page's name, and the page."""
    for rate in summary.rates():
        page = template("exercise").render(
            title=title, rate=rate, maximum=summary.points[rate.exercise], entries=entries
        )
        yield exercise_page_name(rate.exercise), page


def class_page(
    title: str,
    mode: str,
    summary: Summary,
    notices: Sequence[str],
    warnings: Sequence[str],
    is_final: bool,
) -> str:
    """This one may be shown in a lecture, so it holds no secret case until they are revealed."""
    names = Counter(exercise.rpartition(".")[2] for exercise in summary.points)
    exercises = {rate.exercise for rate in summary.rates()}
    columns = [
        (short if each in exercises and names[short] == 1 else each, maximum)
        for each, maximum in summary.points.items()
        for short in [each.rpartition(".")[2]]
    ]
    return template("class").render(
        title=title,
        mode=mode,
        summary=summary,
        columns=columns,
        notices=notices,
        warnings=warnings,
        is_final=is_final,
        version=__version__,
        quoted=quoted,
    )


def _faulty_places(failures: Iterable[Failure]) -> list[Location]:
    """Where one change makes a failure go away; failing that, where it showed."""
    places: list[Location] = []
    for failure in failures:
        best = [mark.location for mark in failure.marks] or failure.places[:1]
        places += best or ([failure.location] if failure.location else [])
    return places


def _excerpt(code: Code, exercise: str, locations: Sequence[Location]) -> list[Listing]:
    around = code.around(exercise.rpartition(".")[2], locations)
    return [piece for listing in around for piece in without_docstring(listing)]
