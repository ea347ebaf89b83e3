"""Add to a failure what the student's own code shows: the place, the kind of input, a trace."""

import contextlib
from collections.abc import Callable
from typing import Any

from grader.bank.judge import LAW
from grader.bank.model import Bank
from grader.course.index import ExerciseInfo
from grader.failure import Failure, Line, Mark, TraceRow
from grader.feedback.conditions import Signatures, only_when
from grader.feedback.explain import Shown
from grader.feedback.inspector import SHOWN, Inspector, OutOfWork
from grader.feedback.places import (
    BRIEF_WORK,
    FULL_WORK,
    WORK_PER_CASE,
    Finder,
    Finding,
    Fix,
    one_line,
    passed_with,
)
from grader.feedback.render import literal
from grader.grading.program import Program, Unloadable
from grader.grading.run import CheckResult, ExerciseRun
from grader.sandbox.worker import Stopped
from grader.worker.values import Malformed, decode

_START = {"functions": [(str, [str])], "listings": [[(str, int, str)]]}
_TRACE = {"rows": [(int, dict)], "function": int}
_MOST_LINES = 80
_MOST_ROWS = 24
_MOST_VARIABLES = 12
_LONGEST_VALUE = 40


def with_evidence(
    shown: Shown,
    exercise: ExerciseInfo,
    run: ExerciseRun,
    program: Program,
    on_fix: Callable[[ExerciseInfo, Fix], None] | None = None,
    is_inherited: bool = False,
) -> Failure:
    """With `is_inherited`, an earlier exercise is to blame, so no place is looked for in this one.

    `on_fix` is told the change, which the failure never holds. It also calls for a full search.
    """
    if shown.checked.batch.secret or not shown.case:
        return shown.failure
    evidence = _Evidence(shown, exercise, run, program.seconds_for(exercise) / exercise.cpu_seconds)
    # Whatever goes wrong in that worker, the failure keeps what has been found so far.
    with (
        contextlib.suppress(Stopped, Unloadable, OutOfWork),
        contextlib.closing(evidence.inspector),
    ):
        shown_work = evidence.add_trace()
        if shown_work is not None and not is_inherited:
            is_brief = evidence.is_listed and not on_fix
            fix = evidence.add_place(shown_work, BRIEF_WORK if is_brief else FULL_WORK)
            if fix and on_fix:
                on_fix(exercise, fix)
    condition = only_when(exercise, run, shown.checked, evidence.signatures)
    return evidence.failure._replace(only_when=condition)


class _Evidence:
    def __init__(
        self, shown: Shown, exercise: ExerciseInfo, run: ExerciseRun, cpu_factor: float
    ) -> None:
        assert shown.case
        self.failure = shown.failure
        self.is_listed = _is_listed(shown.failure.diagnosis or "", run.bank)
        self.signatures: Signatures = {}
        self._exercise, self._run, self._cpu_factor = exercise, run, cpu_factor
        self._listings: list[list[Line]] = []
        # A fix must put this check right. Unless that is the main check, it must spoil no other.
        practice = [each for each in run.outcomes if not each.batch.secret]
        sound = [each for each in practice if each.passed and run.main_passed]
        self._checks: list[CheckResult] = [shown.checked, *sound]
        self._may_change = any(each.replies.changed for each in practice)
        batches = [shown.case, *(each.batch for each in self._checks)]
        self.inspector = Inspector(run, batches, self._may_change, cpu_factor)

    def add_trace(self) -> int | None:
        """Returns the work that the shown call takes; None if it does not fail there."""
        inspector = self.inspector
        calls = [(batch.calls, batch.seed) for batch in inspector.batches]
        started = inspector.ask(_START, "start", calls, is_setup=True)
        for name, parameters in started["functions"]:
            names = [each for each in parameters[1:] if each.isidentifier()]
            self.signatures.setdefault(name.rpartition(".")[2], names)
        self._listings = [
            [Line(location=one_line(at), number=n, text=one_line(text)) for at, n, text in lines]
            for lines in (each[:_MOST_LINES] for each in started["listings"][:30])
        ]
        inspector.work_left = 2 * WORK_PER_CASE
        has_stopped = bool(self._checks[0].stop)
        inspector.try_all([((), [(SHOWN, WORK_PER_CASE // (10 if has_stopped else 1))])])
        outcome = inspector.outcome((), SHOWN)
        if outcome.is_right or not self._listings:
            return None
        whole = len(inspector.batches[0].cases[0])
        steps = whole if outcome.step == LAW else outcome.step + 1
        work = inspector.last_work if outcome.answers or not has_stopped else 0
        traced = inspector.ask(_TRACE, "trace", SHOWN, steps, 2 * work + 50_000)
        own = self._listings[max(0, traced["function"]) :][:1]
        self.failure = self.failure._replace(trace=_trace(traced["rows"]), listing=own)
        return work

    def add_place(self, shown_work: int, work: int) -> Fix | None:
        finder = Finder(self.inspector, self._checks, shown_work)
        finding: Finding = finder.find(work, list(self._exercise.forbid))
        self.inspector.close()
        fix = self._confirmed(finding.fix) if finding.fix else None
        marks = fix.marks if fix else []
        if finding.trap and (fix or not self.failure.diagnosis):
            sentence, mark = finding.trap
            if not self.failure.diagnosis or (fix and len(fix.kinds) == 1 and not self.is_listed):
                self.failure = self.failure._replace(diagnosis=sentence, clue=None)
            marks = marks or [mark]
        located = [mark["location"] for mark in marks]
        listing = self.failure.listing + [
            lines
            for lines in self._listings
            if lines not in self.failure.listing and any(x["location"] in located for x in lines)
        ]
        places = list(dict.fromkeys(located + finding.other_places)) if fix else []
        self.failure = self.failure._replace(marks=marks, places=places, listing=listing)
        return fix

    def _confirmed(self, fix: Fix) -> Fix | None:
        """The fix with notes on its marks, if the cases that it must pass do so in a new worker."""
        needed = [each.batch for each in self._checks]
        others = [each for each in self._run.bank.batches if not each.secret and each not in needed]
        passed = passed_with(fix, self._run, needed + others, self._cpu_factor, self._run.bank)
        changes = any(each.replies.changed for each in passed)
        if len(passed) < len(needed) or (changes and not self._may_change) or not fix.marks:
            return None
        if len(passed) == len(needed + others) and not changes:
            claim = f"all {sum(each.batch.size for each in passed)} cases pass"
        else:
            size = needed[0].size
            claim = f"all {size} cases of this check pass" if size > 1 else "this check pass"
        return fix._replace(marks=_with_notes(fix.marks, claim))


def _is_listed(diagnosis: str, bank: Bank) -> bool:
    """Whether it holds a sentence that the exercise's author wrote."""
    sentences = [each[0] for each in bank.mistakes[: bank.listed_mistakes]]
    return any(each in diagnosis for each in sentences + [words for _, words in bank.symptoms])


def _with_notes(marks: list[Mark], claim: str) -> list[Mark]:
    """Each mark's note comes as where its change is: "here", "before this" or "after this"."""
    first, last = marks[0], marks[-1]
    if len(marks) == 1:
        return [{**first, "note": f"one change {first['note']} makes {claim}"}]
    if first["location"] == last["location"] and first["note"] == last["note"]:
        line = first["before"] + first["marked"] + first["after"]
        start, end = (min(len(each[side]) for each in marks) for side in ("before", "after"))
        before, marked, after = line[:start], line[start : len(line) - end], line[len(line) - end :]
        note = f"two changes {first['note']} make {claim}"
        return [
            Mark(location=first["location"], before=before, marked=marked, after=after, note=note)
        ]
    return [
        {**first, "note": f"one change {first['note']},"},
        {**last, "note": f"and one {last['note']}, make {claim}"},
    ]


def _trace(rows: list[Any]) -> list[TraceRow] | None:
    if len(rows) > _MOST_ROWS:
        rows = [*rows[: _MOST_ROWS - 5], (0, {}), *rows[-4:]]
    names = list(dict.fromkeys(name for _, values in rows for name in values))[:_MOST_VARIABLES]
    try:
        return [
            TraceRow(
                line=line, values={one_line(k): _cell(v) for k, v in values.items() if k in names}
            )
            for line, values in rows
        ] or None
    except Malformed:
        return None


def _cell(encoded: Any) -> str:
    text = literal(decode(encoded), 4)
    return one_line(text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 3]}...")
