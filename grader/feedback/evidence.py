"""Add to a failure what the student's own code shows: the place, the kind of input, a trace."""

import contextlib
from collections.abc import Callable
from typing import Any

from grader.bank.judge import LAW
from grader.course.index import ExerciseInfo
from grader.failure import Failure, Line, TraceRow
from grader.feedback.conditions import Signatures, only_when
from grader.feedback.explain import Shown
from grader.feedback.inspector import SHOWN, Inspector, OutOfWork
from grader.feedback.places import FULL_WORK, SHORT_WORK, Finder, Fix, Goal, goal_of
from grader.feedback.render import literal
from grader.grading.program import Program, Unloadable
from grader.grading.run import ExerciseRun
from grader.report import one_line
from grader.sandbox.worker import LOCATION, Stopped
from grader.worker.location import Location
from grader.worker.values import Malformed, decode

_START = {"functions": [(str, [str])], "listings": [[(LOCATION, str)]]}
_TRACE = {"rows": [(int, dict)], "function": int}
_WORK_OF_SHOWN = 600_000  # a longer call is traced in part, and no edit of it could be verified
_WORK_OF_A_HANG = 60_000
_MOST_FUNCTIONS = 30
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
    case = shown.case or (shown.checked.changing_case() if shown.checked.passed else None)
    if shown.checked.batch.secret or not case:
        return shown.failure
    goal = goal_of(shown, run, program.seconds_for(exercise) / exercise.cpu_seconds)
    batches = [case, *goal.needed, *goal.others]
    with contextlib.closing(Inspector(run, batches, goal.may_change, goal.cpu_factor)) as inspector:
        evidence = _Evidence(shown, goal, inspector)
        # Whatever goes wrong in that worker, the failure keeps what has been found so far.
        with contextlib.suppress(Stopped, Unloadable, OutOfWork):
            shown_work = evidence.add_trace()
            if shown_work is not None and not is_inherited:
                work = SHORT_WORK if shown.failure.mistake and not on_fix else FULL_WORK
                fix = evidence.add_place(shown_work, work, list(exercise.forbid))
                if fix and on_fix:
                    on_fix(exercise, fix)
    condition = only_when(exercise, run, shown.checked, evidence.signatures) if shown.case else None
    return evidence.failure._replace(only_when=condition)


class _Evidence:
    def __init__(self, shown: Shown, goal: Goal, inspector: Inspector) -> None:
        self.failure = shown.failure
        self.signatures: Signatures = {}
        self._shown, self._goal, self._inspector = shown, goal, inspector
        self._listings: list[list[Line]] = []

    def add_trace(self) -> int | None:
        """Returns the work that the shown call takes; None if it does not fail in this worker."""
        inspector, has_stopped = self._inspector, bool(self._shown.checked.stop)
        self._start()
        inspector.work_left = 2 * _WORK_OF_SHOWN
        inspector.try_all([((), [(SHOWN, _WORK_OF_A_HANG if has_stopped else _WORK_OF_SHOWN)])])
        outcome = inspector.outcome((), SHOWN)
        if outcome.is_right or not self._listings:
            return None
        work = 0 if has_stopped and not outcome.answers else inspector.last_work
        self.failure = self.failure._replace(listing=self._listings[:1])
        if self._shown.case:
            steps = len(self._shown.case.cases[0]) if outcome.step == LAW else outcome.step + 1
            allowed = min(_WORK_OF_SHOWN, work + _WORK_OF_A_HANG)
            traced = inspector.ask(_TRACE, "trace", SHOWN, steps, allowed)
            listing = self._listings[max(0, traced["function"]) :][:1]
            self.failure = self.failure._replace(trace=_trace(traced["rows"]), listing=listing)
        return work

    def _start(self) -> None:
        calls = [(batch.calls, batch.seed) for batch in self._inspector.batches]
        started = self._inspector.ask(_START, "start", calls, is_setup=True)
        for name, parameters in started["functions"][:_MOST_FUNCTIONS]:
            names = [each for each in parameters[1:] if each.isidentifier()]
            self.signatures.setdefault(name.rpartition(".")[2], names)
        self._listings = [
            [Line(Location(*at), one_line(text)) for at, text in lines]
            for lines in (each[:_MOST_LINES] for each in started["listings"][:_MOST_FUNCTIONS])
        ]

    def add_place(self, shown_work: int, work: int, forbidden: list[str]) -> Fix | None:
        fix, places, trap = Finder(self._inspector, self._goal, shown_work).find(work, forbidden)
        failure, marks = self.failure, fix.marks if fix else []
        if trap and not failure.mistake:
            failure = failure._replace(diagnosis=trap.sentence, clue=None, problem=None)
            marks = marks or [trap.mark]
        marked = {mark.location for mark in marks}
        helpers = [
            lines
            for lines in self._listings
            if lines not in failure.listing and any(line.location in marked for line in lines)
        ]
        listing = failure.listing + helpers
        self.failure = failure._replace(marks=marks, places=places, listing=listing)
        return fix


def _trace(rows: list[Any]) -> list[TraceRow] | None:
    if len(rows) > _MOST_ROWS:
        rows = [*rows[: _MOST_ROWS - 5], (0, {}), *rows[-4:]]
    names = list(dict.fromkeys(name for _, values in rows for name in values))[:_MOST_VARIABLES]
    try:
        cells = [{one_line(k): _cell(v) for k, v in row[1].items() if k in names} for row in rows]
    except Malformed:
        return None
    return [TraceRow(line=row[0], values=values) for row, values in zip(rows, cells)] or None


def _cell(encoded: Any) -> str:
    text = literal(decode(encoded), 4)
    return one_line(text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 3]}...")
