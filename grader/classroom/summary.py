"""The class as a whole: grades.csv, and the figures on its page. Reports are not kept in memory."""

import csv
import io
import re
import statistics
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from grader.classroom.roster import Student
from grader.failure import Failure
from grader.report import Report, Status, escaped
from grader.views.html import number

MOST_MISTAKES = 10
MOST_UNEXPLAINED = 30
_MOST_EXERCISE_COLUMNS = 12
# Also after a semicolon, at which spreadsheets split cells in many countries.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")

Key = tuple[str, bool, str]  # exercise, whether it is diagnosed, and the diagnosis or fingerprint


class Row(NamedTuple):
    student: Student
    status: str  # graded, overridden, unreadable or error
    score: float | None
    scores: tuple[float | None, ...]
    late: bool | None
    note: str
    trouble: str


class Outcome(NamedTuple):
    """All that the main process hears of one submission."""

    entry: int
    rows: list[Row]
    statuses: list[Status]
    findings: dict[Key, Failure]
    ran_code: bool
    is_new_work: bool


class Group:
    """Students with the same mistake."""

    def __init__(self, exercise: str, example: Failure) -> None:
        self.exercise = exercise
        self.example = example
        self.students: list[Student] = []
        self.submissions = 0


def findings_in(report: Report, final: bool) -> dict[Key, Failure]:
    """Named mistakes and unexplained wrong answers, each with a short example."""
    findings: dict[Key, Failure] = {}
    for result in report.exercises:
        if not result.failures or result.is_second_hand:
            continue  # that mistake is counted where it was made
        for failure, shown in zip(
            result.failures, (result if final else result.redacted()).failures
        ):
            if not (shown.diagnosis or failure.fingerprint):
                continue
            texts = (shown.call, shown.expected, shown.got)
            call, expected, got = (escaped(text, 400) if text else None for text in texts)
            example = Failure(
                shown.check, shown.summary, call, expected, got, diagnosis=shown.diagnosis
            )
            what = shown.diagnosis or f"{failure.check} {failure.fingerprint}"
            findings.setdefault((result.id, bool(shown.diagnosis), what), example)
    return findings


class Summary:
    def __init__(self, points: Mapping[str, int]) -> None:
        self.exercises = points
        self.max_score = sum(points.values())
        self.rows: list[Row] = []
        self._statuses: dict[str, Counter[Status]] = {each: Counter() for each in points}
        self._groups: dict[Key, Group] = {}

    def add(self, outcome: Outcome) -> None:
        self.rows += outcome.rows
        for counts, status in zip(self._statuses.values(), outcome.statuses):
            counts[status] += len(outcome.rows)
        for key, example in outcome.findings.items():
            group = self._groups.setdefault(key, Group(key[0], example))
            group.example = min(group.example, example, key=lambda e: (len(repr(e)), repr(e)))
            group.students += (row.student for row in outcome.rows)
            group.submissions += 1

    def finish(self) -> None:
        """Put everything in an order that does not depend on who finished first."""
        self.rows.sort(key=lambda row: _alphabetical(row.student))
        for group in self._groups.values():
            group.students.sort(key=_alphabetical)

    def grades_csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text)
        header = ["student", "status", "score", "max_score", *self.exercises]
        writer.writerow([*header, "late", "id", "email", "note"])
        for row in self.rows:
            student = row.student
            numbers = map(number, (row.score, self.max_score, *row.scores))
            late = {True: "yes", False: "no", None: ""}[row.late]
            cells = [student.name, row.status, *numbers, late, student.id, student.email, row.note]
            writer.writerow(_FORMULA.sub(r"\1'", cell) for cell in cells)
        return text.getvalue()

    def troubled(self) -> list[Row]:
        return [row for row in self.rows if row.trouble]

    def figures(self) -> list[tuple[str, str]]:
        scores = self._scores()
        return [
            ("students", str(len(self.rows))),
            ("median score", number(statistics.median(scores)) if scores else "–"),
            ("mean score", number(round(statistics.mean(scores), 1)) if scores else "–"),
            ("with full marks", str(sum(score >= self.max_score for score in scores))),
            ("without a score", str(len(self.rows) - len(scores))),
        ]

    def distribution(self) -> dict[str, int]:
        tenths = Counter(min(10, int(10 * s / (self.max_score or 1))) for s in self._scores())
        return {f"{10 * n}–{10 * n + 9}%": tenths[n] for n in range(10)} | {"100%": tenths[10]}

    def rates(self) -> dict[str, list[tuple[str, int | None, int]]]:
        """By module: each exercise's name, and the percentages that passed and failed it."""
        rates: dict[str, list[tuple[str, int | None, int]]] = {}
        for exercise, counts in self._statuses.items():
            module, _, name = exercise.partition(".")
            total = counts.total() - counts["error"]
            passed = 100 * counts["passed"] // total if total else None
            tried = 100 * (counts["passed"] + counts["failed"]) // (total or 1)
            rates.setdefault(module, []).append((name, passed, tried - (passed or 0)))
        return rates

    def mistakes(self) -> list[Group]:
        return self._largest(is_diagnosed=True)[:MOST_MISTAKES]

    def unexplained(self) -> list[Group]:
        groups = self._largest(is_diagnosed=False)
        return [group for group in groups if group.submissions > 1][:MOST_UNEXPLAINED]

    def columns(self) -> dict[str, list[int]]:
        """The table's columns, with their exercises' positions: modules, if there are many."""
        names = [exercise.partition(".")[2] for exercise in self.exercises]
        if len(names) > min(_MOST_EXERCISE_COLUMNS, len(set(names))):
            names = [exercise.partition(".")[0] for exercise in self.exercises]
        return {name: [i for i, each in enumerate(names) if each == name] for name in names}

    def cells(
        self, row: Row, columns: Mapping[str, Sequence[int]]
    ) -> Iterator[tuple[float | None, str]]:
        points = list(self.exercises.values())
        for positions in columns.values():
            scores = [row.scores[position] for position in positions]
            score, maximum = sum(s or 0 for s in scores), sum(points[i] for i in positions)
            if None in scores:
                yield None, ""
            else:
                yield score, "passed" if score >= maximum else "failed" * (2 * score < maximum)

    def _scores(self) -> list[float]:
        return [row.score for row in self.rows if row.score is not None]

    def _largest(self, is_diagnosed: bool) -> list[Group]:
        keys = sorted(key for key in self._groups if key[1] == is_diagnosed)
        return sorted((self._groups[key] for key in keys), key=lambda group: -len(group.students))


def _alphabetical(student: Student) -> tuple[str, str]:
    return student.name.casefold(), student.name
