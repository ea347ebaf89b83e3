"""One student's grade of record: the report, the staff's decisions, and whatever is in doubt."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from grader.classroom.code import Code, bare, with_code
from grader.classroom.gradebook import Standing
from grader.classroom.groups import Finding
from grader.classroom.names import one_line
from grader.classroom.overrides import Decisions, Override, maximum_key, quoted
from grader.classroom.roster import Student
from grader.report import Report
from grader.storage import digest
from grader.submission.files import Files
from grader.views import sentences
from grader.views.reader import STAFF
from grader.wording import number

Status = Literal["graded", "overridden", "needs_review", "unreadable", "error"]


class Doubt(NamedTuple):
    reason: str
    lines: list[str]  # for overrides.toml; any one of them settles it


class Grade(NamedTuple):
    status: Status
    score: float | None
    scores: dict[str, float | None]  # by exercise and written question
    applied: Sequence[Override] = ()
    doubts: Sequence[Doubt] = ()
    waiting: Sequence[str] = ()  # written questions that have no points yet


class Work(NamedTuple):
    """One submission, as it was graded."""

    digest: str
    report: Report
    findings: Sequence[Finding] = ()
    rivals: Sequence[str] = ()  # files among which staff may choose
    doubt: str = ""  # about whose it is
    step_back: str = ""  # why it may be older than the work that it replaced


def token(student: Student, work: str, subject: str) -> str:
    """Names a decision about this very work, so that it lapses when the work changes."""
    return digest(ascii((student.identity, work, subject)), 10)


def chosen_files(
    students: Sequence[Student], files: Files, work: str, decisions: Decisions
) -> list[str]:
    """The paths that staff chose among competing files."""
    return [
        file.path
        for file in (with_code(files) if decisions.tokens else ())
        if any(token(student, work, file.path) in decisions.tokens for student in students)
    ]


def answers_in(report: Report, code: Code) -> dict[str, str]:
    """By exercise, a digest of its code and its behaviour."""
    digests = {}
    for result in report.exercises:
        definition = code.definitions.get(result.name)
        behaviour = (result.status, result.checks, [each.fingerprint for each in result.failures])
        text = ascii((definition and bare(definition.text), behaviour))
        digests[result.id] = digest(text, 12)
    return digests


class Ties:
    """What each override judged: the work that staff last saw when they wrote it."""

    def __init__(self, before: Mapping[str, Any], work: str, answers: Mapping[str, str]) -> None:
        self._before = before
        self._now = {"work": work, "answers": answers}
        self.judged: dict[str, Sequence[str | None]] = {}

    def has_changed(self, student: Student, override: Override) -> bool:
        key = repr((student.identity, *override))
        seen = self._before if "work" in self._before else self._now
        work, answer = self._before.get("judged", {}).get(key) or _part(seen, override)
        work_now, answer_now = _part(self._now, override)
        has_changed = work != work_now and (answer is None or answer != answer_now)
        self.judged[key] = (work, answer) if has_changed else (work_now, answer_now)
        return has_changed


def _part(state: Mapping[str, Any], override: Override) -> tuple[str, str | None]:
    return state["work"], state.get("answers", {}).get(override.exercise)


class Scorer:
    def __init__(
        self, points: Mapping[str, int], decisions: Decisions, maxima: Mapping[str, int]
    ) -> None:
        """`points` covers the written questions too."""
        self.points = points
        self.decisions = decisions
        self._maxima = maxima

    def grade(self, student: Student, work: Work, ties: Ties, standing: Standing) -> Grade:
        report = work.report
        doubts: list[Doubt] = []

        def is_doubted(reason: str, subject: str, others: Sequence[str] = ()) -> bool:
            key = token(student, work.digest, subject)
            if key not in self.decisions.tokens:
                doubts.append(Doubt(reason, [*others, f"accept.{key} = {quoted(student.name)}"]))
            return key not in self.decisions.tokens

        written = self.points.keys() - {result.id for result in report.exercises}
        own = []
        for override in self.decisions.overrides.get(student.name, ()):
            reason = self._rescaled(student.identity, override)
            # A penalty or a written answer's points stay in the provisional score.
            stays = override.exercise in written or (override.add and not override.exercise)
            if ties.has_changed(student, override):
                reason = f"The work has changed since this override: {override}"
            subject = f"{override} {override.out_of(self.points)}"
            if not (reason and is_doubted(reason, subject)) or stays:
                own.append(override)
        applied = [
            override
            for group, override in self._of_groups(work, own)
            if not (reason := self._rescaled(group, override)) or not is_doubted(reason, reason)
        ] + own
        score, scores = self._scores(applied, report)

        decided = {each.exercise for each in own if each.score is not None}
        lost = {result.id for result in report.exercises if result.status != "passed"}
        if report.review and not (None in decided or (lost and decided >= lost)):
            choices = [
                f"use.{token(student, work.digest, path)} = "
                + quoted(one_line(f"{student.name}: {path}"))
                for path in work.rivals
            ]
            is_doubted(
                one_line(" ".join(sentences.note(n, STAFF) for n in report.review), 1500),
                "",
                choices,
            )
        if work.doubt and student.name not in self.decisions.rows:
            is_doubted(work.doubt, work.doubt)
        if work.step_back:
            is_doubted(work.step_back, work.step_back)
        if standing.match.doubt:
            row = f"row.{quoted(student.name)} = "
            lines = [f"{row}{quoted(standing.match.guess or 'ID')}", f"{row}[]"]
            doubts.append(Doubt(standing.match.doubt, lines))

        worth = [name for name, points in self.points.items() if name in written and points]
        waiting = [name for name in worth if decided.isdisjoint((name, None))]
        status: Status = "graded"
        if score is None:
            status = "unreadable" if report.refused else "error"
        elif doubts or waiting:
            status = "needs_review"
        elif any(each.changes_score and each.exercise not in written for each in applied):
            status = "overridden"
        return Grade(status, score, scores, applied, doubts, waiting)

    def _rescaled(self, owner: str, override: Override) -> str:
        now = override.out_of(self.points)
        then = self._maxima.get(maximum_key(owner, override), now)
        if then == now:
            return ""
        return (
            f"{override.exercise or 'The total'} was set to {number(override.score)} of {then}, "
            f"and is now out of {now}. Edit that entry, or accept it."
        )

    def _of_groups(self, work: Work, own: Sequence[Override]) -> list[tuple[str, Override]]:
        """A student's own override takes the place of a group's score. The comment stays."""
        found: dict[tuple[str, Override], None] = {}
        for finding in work.findings:
            if entry := self.decisions.groups.get(finding.group):
                if any(each.exercise == finding.exercise for each in own):
                    entry = entry._replace(score=None, add=None)
                found[finding.group, entry._replace(exercise=finding.exercise)] = None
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
