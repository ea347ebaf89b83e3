"""The class as a whole: grades.csv, and the figures on its pages. Reports are not kept."""

import csv
import io
import re
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from grader.classroom.code import Listing
from grader.classroom.groups import Membership
from grader.classroom.names import without_accents
from grader.classroom.roster import Student
from grader.classroom.scoring import Grade
from grader.failure import Note
from grader.report import Status
from grader.views import staff
from grader.wording import number, some_of
from grader.worker.location import Location

_CANDIDATES = 4  # for a sample, of each diagnosis
# Also after a semicolon, at which spreadsheets split cells in many countries.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")


class Row(NamedTuple):
    student: Student
    grade: Grade
    late: bool | None = None
    note: str = ""
    trouble: str = ""
    flags: Sequence[Note] = ()  # notes that change no score


class Excerpt(NamedTuple):
    """The code behind one failure."""

    rank: str  # an order that is as good as random, and the same in every run
    student: Student
    member: Membership
    listings: list[Listing]
    locations: list[Location]


class Published(NamedTuple):
    """All that the main process hears of one submission."""

    rows: list[Row]
    statuses: Mapping[str, Status]
    excerpts: list[Excerpt]
    digests: Mapping[str, str]  # by module, of the answers
    feedback_text: str  # for Canvas
    ran_code: bool = False
    is_rescored: bool = False  # whether the same work got another score than in the last run


class Group:
    """Students whose code fails in the same way."""

    def __init__(self, id: str) -> None:
        self.id = id
        self.anchor = id.rpartition("/")[2]
        self.members: list[Student] = []
        self.costs: dict[str, float] = {}  # by exercise
        self.has_unexplained_zero = False
        self._diagnoses: Counter[str] = Counter()
        self._candidates: dict[str, list[Excerpt]] = {}

    def add(self, excerpt: Excerpt, rows: Sequence[Row], maximum: int) -> None:
        member = excerpt.member
        lost = sum(maximum - (row.grade.scores[member.exercise] or 0) for row in rows)
        self.costs[member.exercise] = self.costs.get(member.exercise, 0) + lost * member.share
        if (failure := member.failure) and failure.check and lost == maximum * len(rows) > 0:
            is_explained = failure.diagnosis or failure.places or member.cause[0] == "calls"
            self.has_unexplained_zero |= not is_explained
        if self.members[-1:] == [rows[-1].student]:  # another failure of the same submission
            return
        self.members += (row.student for row in rows)
        diagnosis = (failure and failure.diagnosis) or ""
        self._diagnoses[diagnosis] += len(rows)
        candidates = [*self._candidates.get(diagnosis, ()), excerpt]
        self._candidates[diagnosis] = sorted(candidates, key=lambda each: each.rank)[:_CANDIDATES]

    @cached_property
    def samples(self) -> list[Excerpt]:
        """Two that are unlike, so that a comment which fits both is likely to fit the rest."""
        commonest = sorted(self._diagnoses, key=lambda each: (-self._diagnoses[each], each))
        first, *alike = self._candidates[commonest[0]]
        others = [*(self._candidates[each][0] for each in commonest[1:]), *alike]
        texts = [listing.text for listing in first.listings]
        others.sort(key=lambda each: [listing.text for listing in each.listings] == texts)
        return [first, *others[:1]]

    @property
    def example(self) -> Membership:
        return self.samples[0].member

    @property
    def title(self) -> str:
        """The diagnosis, if all members were given the same."""
        diagnosis, *others = self._diagnoses
        if diagnosis and not others:
            return diagnosis
        return staff.group_title(self.example.cause, self.example.failure)

    @property
    def cost(self) -> float:
        return sum(self.costs.values())


class Rate(NamedTuple):
    exercise: str
    passed: int
    failed: int
    graded: int
    lost: float
    groups: list[Group]  # the largest first

    @property
    def percent(self) -> int | None:
        """100 only if everybody passed, and 0 only if nobody did."""
        if not self.graded:
            return None
        rounded = int(100 * self.passed / self.graded + 0.5)
        return rounded if self.passed in (0, self.graded) else min(99, max(1, rounded))


class Summary:
    def __init__(self, points: Mapping[str, int], exercises: Sequence[str]) -> None:
        """`points` covers the written questions too."""
        self.points = points
        self.max_score = sum(points.values())
        self.rows: list[Row] = []
        self.rescored: list[str] = []
        self.groups: dict[str, Group] = {}
        self.identical: list[tuple[list[str], list[Student]]] = []  # modules, and whose they are
        self._statuses: dict[str, Counter[Status]] = {each: Counter() for each in exercises}
        self._lost: dict[str, float] = dict.fromkeys(exercises, 0)
        self._answers: dict[tuple[str, str], list[Student]] = {}

    def add(self, published: Published) -> None:
        self.rows += published.rows
        self.rescored += (row.student.name for row in published.rows if published.is_rescored)
        for row in published.rows:
            for exercise, status in published.statuses.items():
                score, maximum = row.grade.scores[exercise], self.points[exercise]
                if score is not None:  # an override can pass or fail an exercise
                    lesser: Status = "todo" if status == "todo" else "failed"
                    is_passed = score >= maximum if maximum else status == "passed"
                    self._statuses[exercise]["passed" if is_passed else lesser] += 1
                    self._lost[exercise] += maximum - score
        for excerpt in published.excerpts:
            group = self.groups.setdefault(excerpt.member.group, Group(excerpt.member.group))
            group.add(excerpt, published.rows, self.points[excerpt.member.exercise])
        for key in published.digests.items():
            self._answers.setdefault(key, []).append(published.rows[0].student)

    def finish(self) -> None:
        """Put everything in an order that does not depend on who finished first."""
        self.rows.sort(key=lambda row: _alphabetical(row.student))
        largest = sorted(
            self.groups.values(), key=lambda g: (-len(g.members), -round(g.cost), g.id)
        )
        self.groups = {group.id: group for group in largest}
        for group in largest:
            group.members.sort(key=_alphabetical)
        modules: dict[tuple[Student, ...], list[str]] = {}
        for (module, _), students in sorted(self._answers.items()):
            if len(students) > 1:
                modules.setdefault(tuple(sorted(students, key=_alphabetical)), []).append(module)
        self.identical = [(names, list(students)) for students, names in modules.items()]

    def notices(self, answered: Iterable[str]) -> Iterator[str]:
        """Those that only the whole class shows."""
        for group in answered:
            if group not in self.groups:
                yield f"The entry for the group {group} reaches nobody: no submission fails so now."
        if after := [row.student.name for row in self.rows if Note("after_final") in row.flags]:
            yield f"Graded after --final showed the secret cases: {some_of(after, 20)}."
        if self.rescored:
            names = some_of(sorted(self.rescored), 20)
            yield f"The same work now gets another score than in the last run: {names}."

    def grades_csv(self) -> str:
        alike: dict[Student, str] = {}
        for modules, students in self.identical:
            for student in students:
                others = some_of([each.name for each in students if each is not student], 5)
                note = f" Identical code in {', '.join(modules)}: {others}."
                alike[student] = alike.get(student, "") + note
        text = io.StringIO()
        header = ["student", "status", "score", "max_score", *self.points]
        lines = [[*header, "late", "id", "email", "note"]]
        for student, grade, late, note, *_ in self.rows:
            numbers = map(number, (grade.score, self.max_score, *grade.scores.values()))
            details = [{True: "yes", False: "no", None: ""}[late], student.id, student.email]
            note = (note + alike.get(student, "")).strip()
            lines.append([student.name, grade.status, *numbers, *details, note])
        csv.writer(text).writerows([_FORMULA.sub(r"\1'", cell) for cell in line] for line in lines)
        return text.getvalue()

    def final_scores(self) -> dict[str, float]:
        return {
            row.student.name: row.grade.score
            for row in self.rows
            if row.grade.score is not None and row.grade.status != "needs_review"
        }

    def troubled(self) -> list[Row]:
        return [row for row in self.rows if row.trouble or row.grade.doubts]

    def waiting(self) -> dict[str, list[Student]]:
        """By written question, the students who have no points for it yet."""
        found = {
            name: [row.student for row in self.rows if name in row.grade.waiting]
            for name in self.points
            if name not in self._statuses
        }
        return {name: students for name, students in found.items() if students}

    def figures(self) -> list[tuple[str, str]]:
        scores = self._scores()
        return [
            ("students", str(len(self.rows))),
            ("median score", number(statistics.median(scores)) if scores else "–"),
            ("mean score", number(round(statistics.mean(scores), 1)) if scores else "–"),
            ("with full marks", str(sum(score >= self.max_score for score in scores))),
            ("to review", str(sum(row.grade.status == "needs_review" for row in self.rows))),
            ("without a score", str(len(self.rows) - len(scores))),
        ]

    def distribution(self) -> dict[str, int]:
        tenths = Counter(min(10, int(10 * s / (self.max_score or 1))) for s in self._scores())
        return {f"{10 * n}–{10 * n + 9}%": tenths[n] for n in range(10)} | {"100%": tenths[10]}

    def rates(self) -> list[Rate]:
        """The worst exercise first."""
        rates = [
            Rate(
                exercise,
                counts["passed"],
                counts["failed"],
                counts.total(),
                self._lost[exercise],
                [group for group in self.groups.values() if exercise in group.costs],
            )
            for exercise, counts in self._statuses.items()
        ]
        return sorted(rates, key=lambda r: (r.passed / r.graded if r.graded else 2, -round(r.lost)))

    def mistakes(self) -> list[Group]:
        """The largest first."""
        return [group for group in self.groups.values() if group.example.failure]

    def _scores(self) -> list[float]:
        return [row.grade.score for row in self.rows if row.grade.score is not None]


def _alphabetical(student: Student) -> tuple[str, str]:
    return without_accents(student.name), student.name
