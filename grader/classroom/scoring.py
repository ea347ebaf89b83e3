"""Decide one student's grade of record from graded work and the staff's decisions.

Nothing here runs code or touches a file, so a whole class is decided again in a moment.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from grader.classroom.code import Code, with_code
from grader.classroom.gradebook import Gradebook, Standing
from grader.classroom.groups import Membership, Pins, memberships
from grader.classroom.kept import Copy
from grader.classroom.names import one_line
from grader.classroom.overrides import Decisions, Line, Override, first_maxima, key_of
from grader.classroom.results import Results
from grader.classroom.roster import Student
from grader.failure import Note
from grader.report import Report
from grader.storage import digest
from grader.submission.files import Files
from grader.views import staff
from grader.wording import number

Status = Literal["graded", "overridden", "needs_review", "unreadable", "error"]
Seen = Sequence[str | None]  # what an override judged: digests of the work and of the answer


class Piece(NamedTuple):
    """A document, a picture or a notebook's text cell, of which the results keep a copy."""

    where: str
    kind: str  # its media type; none if it was too large to keep
    key: str
    is_earlier: bool = False  # whether it came with earlier work


class Graded(NamedTuple):
    """One submission as it was graded, with what earlier runs knew of it."""

    digest: str
    report: Report
    code: Code = Code()
    answers: Mapping[str, str] = {}  # by exercise and written question, digests of the answer
    rivals: Sequence[str] = ()  # files among which staff may choose
    doubts: Sequence[Note] = ()  # about whose it is, or whether it is the latest
    flags: Sequence[Note] = ()  # these change no score
    pins: Pins = {}  # noqa: RUF012
    judged: Mapping[str, Seen] = {}  # by override's key; any other judges this very work
    modules: Mapping[str, str] = {}  # digests of their answers, by which copies are found
    written: Sequence[Piece] = ()
    use: Sequence[str] = ()  # the files that staff chose
    copy: Copy | None = None


class Doubt(NamedTuple):
    reasons: Sequence[Note]
    choices: list[Line]  # any one of them settles it


class Grade(NamedTuple):
    status: Status
    score: float | None
    scores: dict[str, float | None]  # by exercise and written question
    applied: Sequence[Override] = ()
    doubts: Sequence[Doubt] = ()
    waiting: Sequence[str] = ()  # written questions that have no points yet
    groups: Sequence[Membership] = ()


def token(identity: str, work: str, *subject: object) -> str:
    """Names a decision about this very work, so that it lapses when the work changes."""
    return digest(ascii((identity, work, *subject)), 10)


def chosen_files(
    students: Sequence[Student], files: Files, work: str, decisions: Decisions
) -> list[str]:
    """The paths that staff chose among competing files."""
    return [
        file.path
        for file in (with_code(files) if decisions.tokens else ())
        if any(token(s.identity, work, "use", file.path) in decisions.tokens for s in students)
    ]


def has_changed(seen: Seen, work: Graded, override: Override) -> bool:
    """An answer has a digest for each of its pieces. To leave some out of new work is no change."""
    then, now = seen[1], work.answers.get(override.exercise or "", "")
    return seen[0] != work.digest and (then is None or not {*now.split()} <= {*then.split()})


class Scorer(NamedTuple):
    points: Mapping[str, int]  # with the written questions
    decisions: Decisions
    maxima: Mapping[str, int]  # by override's key, what its score was first out of
    standings: Mapping[str, Standing]  # by student, if there is a gradebook

    @classmethod
    def of(
        cls,
        decisions: Decisions,
        results: Results,
        points: Mapping[str, int],
        students: Sequence[Student],
        book: Gradebook | None,
    ) -> "Scorer":
        maxima = first_maxima(decisions, students, points, results.facts.get("maxima", {}))
        return cls(
            points, decisions, maxima, book.standings(students, decisions.rows) if book else {}
        )

    def grade(self, student: Student, work: Graded) -> Grade:
        report, name = work.report, student.name
        if not work.digest:  # the grader failed before it knew the work
            return Grade("error", None, dict.fromkeys(self.points))
        doubts: list[Doubt] = []

        def is_doubted(reasons: list[Note], *subject: object, others: Sequence[Line] = ()) -> bool:
            code = token(student.identity, work.digest, *subject)
            if is_open := bool(reasons) and code not in self.decisions.tokens:
                doubts.append(Doubt(reasons, [*others, Line("accept", {code: name})]))
            return is_open

        def holds(owner: str, override: Override) -> bool:
            key, now = key_of(owner, override), override.out_of(self.points)
            reasons = []
            if key in work.judged and has_changed(work.judged[key], work, override):
                reasons = [
                    Note(
                        "work_changed", (override.exercise or "",), detail=staff.override(*override)
                    )
                ]
            elif (then := self.maxima.get(key, now)) != now:
                figures = map(number, (override.score, then, now))
                reasons = [Note("maximum_changed", (override.exercise or "The total", *figures))]
            return not is_doubted(reasons, "override", key, now)

        written = self.points.keys() - {result.id for result in report.exercises}
        # A penalty or a written answer's points stay in the provisional score.
        own = [
            each
            for each in self.decisions.overrides.get(name, ())
            if holds(student.identity, each)
            or each.exercise in written
            or (each.add and not each.exercise)
        ]
        groups = list(memberships(report, work.pins, self.decisions.groups))
        applied = [each for group, each in self._of_groups(groups, own) if holds(group, each)] + own
        score, scores = self._scores(applied, report)

        decided = {each.exercise for each in own if each.score is not None}
        lost = {result.id for result in report.exercises if result.status != "passed"}
        if not (None in decided or (lost and decided >= lost)):
            codes = {token(student.identity, work.digest, "use", p): p for p in work.rivals}
            choices = [
                Line("use", {c: one_line(f"{name}: {p}", 500)}, one_line(p))
                for c, p in codes.items()
            ]
            is_doubted(report.review, "files", others=choices)
        for each in work.doubts:
            is_whose = each.kind in ("two_readings", "holds_download")
            is_doubted([] if is_whose and name in self.decisions.rows else [each], each.kind)
        if (match := self.standings.get(name, Standing()).match).doubt:
            rows = [Line("row", {name: match.guess or "ID"}), Line("row", {name: []})]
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
        return Grade(status, score, scores, applied, doubts, waiting, groups)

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
