"""Decide one student's grade of record from graded work and the staff's decisions.

Nothing here runs code or touches a file, so a whole class is decided again in a moment.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from grader.classroom.gradebook import Standing
from grader.classroom.graded import Graded
from grader.classroom.groups import Membership, memberships
from grader.classroom.names import one_line
from grader.classroom.overrides import DecisionLine, Decisions, Override, key_of, token
from grader.classroom.roster import Entry, Student
from grader.classroom.written import TYPED
from grader.failure import Note
from grader.report import Report
from grader.views import staff
from grader.wording import number

Status = Literal["graded", "overridden", "needs_review", "unreadable", "error"]


class Doubt(NamedTuple):
    reasons: Sequence[Note]
    choices: list[DecisionLine]  # any one of them settles it


class Grade(NamedTuple):
    status: Status
    score: float | None
    scores: dict[str, float | None]  # by exercise and written question
    applied: Sequence[Override] = ()
    doubts: Sequence[Doubt] = ()
    waiting: Sequence[str] = ()  # written questions that have no points yet
    groups: Sequence[Membership] = ()
    standing: Standing = Standing()


class Case(NamedTuple):
    """One submission, and its students' grades under one version of the decisions."""

    entry: Entry
    graded: Graded
    grades: list[Grade]


class Scorer(NamedTuple):
    points: Mapping[str, int]  # with the written questions
    decisions: Decisions
    maxima: Mapping[str, int]  # by override's key, what its score was first out of
    standings: Mapping[str, Standing]  # by student, if there is a gradebook

    def case(self, entry: Entry, graded: Graded) -> Case:
        return Case(entry, graded, [self._grade(student, graded) for student in entry.students])

    def _grade(self, student: Student, graded: Graded) -> Grade:
        report, name = graded.report, student.name
        standing = self.standings.get(name, Standing())
        if graded.before_fault:
            return Grade("error", None, dict.fromkeys(self.points), standing=standing)
        doubts: list[Doubt] = []

        def is_doubted(
            reasons: Sequence[Note], *subject: object, use: Sequence[DecisionLine] = ()
        ) -> bool:
            code = token(student.identity, graded.work, *subject)
            if is_open := bool(reasons) and code not in self.decisions.tokens:
                doubts.append(Doubt(reasons, [*use, DecisionLine("accept", {code: name})]))
            return is_open

        def holds(owner: str, override: Override) -> bool:
            key, now = key_of(owner, override), override.out_of(self.points)
            reasons, what, seen = [], override.exercise, graded.judged.get(key)
            if seen and graded.differs_from(seen, what):
                reasons = [Note("work_changed", (what or "",), detail=staff.override(*override))]
            elif (then := self.maxima.get(key, now)) != now:
                figures = map(number, (override.score, then, now))
                reasons = [Note("maximum_changed", (what or "The total", *figures))]
            # Typed text is no part of the work's digest, so an `accept` must name it too.
            typed = [p.key for p in graded.written if p.where == TYPED and seen and seen[1]]
            return not is_doubted(reasons, "override", key, now, *typed)

        written = self.points.keys() - {result.id for result in report.exercises}
        # A penalty or a written answer's points stay in the provisional score.
        own = [
            each
            for each in self.decisions.overrides.get(name, ())
            if holds(student.identity, each)
            or each.exercise in written
            or (each.add and not each.exercise)
        ]
        groups = list(memberships(report, graded.pins, self.decisions.groups))
        applied = [each for group, each in self._of_groups(groups, own) if holds(group, each)] + own
        score, scores = self._scores(applied, report)

        decided = {each.exercise for each in own if each.score is not None}
        lost = {result.id for result in report.exercises if result.status != "passed"}
        if not (None in decided or (lost and decided >= lost)):
            codes = {token(student.identity, graded.work, "use", p): p for p in graded.rivals}
            choices = [
                DecisionLine("use", {c: one_line(f"{name}: {p}", 500)}, one_line(p))
                for c, p in codes.items()
            ]
            is_doubted(graded.review, "files", use=choices)
        for each in (*graded.doubts, *graded.step_back):
            is_whose = each.kind in ("two_readings", "holds_download")
            is_doubted([] if is_whose and name in self.decisions.rows else [each], each.kind)
        if (match := standing.match).doubt:
            rows = [
                DecisionLine("row", {name: match.guess or "ID"}),
                DecisionLine("row", {name: []}),
            ]
            doubts.append(Doubt([match.doubt], rows))

        worth = [each for each, points in self.points.items() if each in written and points]
        waiting = [each for each in worth if decided.isdisjoint((each, None))]
        status: Status = "graded"
        if score is None:
            status = "unreadable" if report.refused else "error"
        elif doubts or waiting:
            status = "needs_review"
        elif any(each.changes_score and each.exercise not in written for each in applied):
            status = "overridden"
        return Grade(status, score, scores, applied, doubts, waiting, groups, standing)

    def _of_groups(
        self, groups: Sequence[Membership], own: Sequence[Override]
    ) -> list[tuple[str, Override]]:
        """A student's own override takes the place of a group's score. The comment stays."""
        found: dict[tuple[str, Override], None] = {}
        for member in groups:
            if entry := self.decisions.groups.get(member.group):
                if any(each.exercise == member.exercise for each in own):
                    entry = entry._replace(score=None, add=None)
                found[member.group, entry._replace(exercise=member.exercise)] = None
        return list(found)

    def _scores(
        self, overrides: Sequence[Override], report: Report
    ) -> tuple[float | None, dict[str, float | None]]:
        """The total and its parts. What could not be graded has no score, unless one is set."""
        scores: dict[str, float | None] = dict.fromkeys(self.points)
        scores |= {r.id: None if report.refused else r.score for r in report.exercises}
        changes: dict[str, list[float]] = {}
        for override in overrides:
            if override.exercise and override.changes_score:
                changed = override.applied_to(scores[override.exercise])
                if changed is not None:
                    changes.setdefault(override.exercise, []).append(changed)
        # Of the scores of two groups, the lower holds: the code has both faults.
        scores |= {name: min(*changed, self.points[name]) for name, changed in changes.items()}
        total = None
        if all(scores[result.id] is not None for result in report.exercises):
            total = round(sum(score or 0 for score in scores.values()), 2)
        for override in sorted(overrides, key=lambda each: each.add is not None):
            if not override.exercise:
                total = override.applied_to(total)
        return total, scores
