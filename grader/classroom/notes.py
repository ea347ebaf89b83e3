"""What a run tells staff beyond the scores."""

from collections.abc import Iterator, Sequence

from grader.classroom.overrides import FILE_NAME, Decisions
from grader.classroom.publishing import AFTER_FINAL, Run
from grader.classroom.summary import Summary
from grader.wording import counted, some_of

_MOST_LISTED = 10


def notices_of(summary: Summary, decisions: Decisions) -> Iterator[str]:
    """Those that only the whole class shows."""
    for group in decisions.groups:
        if group not in summary.groups:
            yield f"The entry for the group {group} reaches nobody: no submission fails so now."
    if after := [row.student.name for row in summary.rows if AFTER_FINAL in row.flags]:
        yield f"Graded after --final showed the secret cases: {some_of(after, 20)}."
    if summary.rescored:
        names = some_of(sorted(summary.rescored), 20)
        yield f"The same work now gets another score than in the last run: {names}."


def terminal_lines(run: Run, summary: Summary, notices: Sequence[str]) -> Iterator[str]:
    decisions = run.scorer.decisions
    if decisions.overrides:
        applied = sum(
            each in row.grade.applied
            for row in summary.rows
            for each in decisions.overrides.get(row.student.name, ())
        )
        yield f"Overrides applied: {applied}."
    for group in filter(None, map(summary.groups.get, decisions.groups)):
        yield f"The comment on {group.id} reaches {counted(len(group.members), 'student')}."
    yield from (f"  note: {text}" for text in [*run.warnings, *notices])
    for row in summary.rows:
        texts = (text for text in (row.trouble, *row.flags) if text not in ("", AFTER_FINAL))
        yield from (f"  note: {row.student.name}: {text}" for text in texts)
    for modules, students in summary.identical[:_MOST_LISTED]:
        names = some_of([student.name for student in students])
        yield f"  note: Identical code in {', '.join(modules)}: {names}."
    if len(summary.identical) > _MOST_LISTED:
        yield "  note: The class page lists more identical code."
    for question, students in summary.waiting().items():
        yield (
            f"  needs review: no points yet for {question}, for "
            f"{counted(len(students), 'student')}. The class page has the entries to fill in."
        )
    doubted = [(row.student, doubt) for row in summary.rows for doubt in row.grade.doubts]
    if doubted:
        path = run.results.folder / FILE_NAME
        yield f"To settle each of these, paste one of its lines into {path}, and run again:"
    for student, doubt in doubted:
        yield f"  needs review: {student.name}: {doubt.reason}"
        yield from (f"      {line}" for line in doubt.lines)
