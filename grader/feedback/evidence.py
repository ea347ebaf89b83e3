"""Add to a failure what the student's own code shows: the place, the kind of input, a trace."""

import contextlib
from collections.abc import Callable
from typing import Any

from grader.bank.judge import LAW
from grader.bank.model import Batch
from grader.failure import Failure, Kind, Line, TraceRow
from grader.feedback.conditions import only_when
from grader.feedback.explain import Explainer, Shown
from grader.feedback.inspector import SHOWN, OutOfWork
from grader.feedback.places import (
    FULL_WORK,
    SHORT_WORK,
    WORK_OF_A_HANG,
    WORK_OF_SHOWN,
    Finder,
    Fix,
    SprungTrap,
)
from grader.feedback.render import literal
from grader.feedback.working import SIGHTINGS, ticked
from grader.grading.program import Unloadable
from grader.report import one_line
from grader.sandbox.worker import LOCATION, Stopped
from grader.worker.calls import arguments_of
from grader.worker.location import Location
from grader.worker.values import Malformed, decode

_TRACE = {"rows": [(int, dict)], "function": int}
_MOST_ROWS = 24
_MOST_VARIABLES = 12
_LONGEST_VALUE = 40


def with_evidence(
    shown: Shown, explainer: Explainer, is_thorough: bool, spoils: Callable[[Fix], bool]
) -> tuple[Failure, Fix | None]:
    """`spoils` tells whether a fix breaks another exercise, and so is in a helper that is right.

    Unless `is_thorough`, the search is brief where a listed mistake is named already.
    """
    (failure, checked, case), fix = shown, None
    if checked.batch.secret or not case:
        return failure, None
    exercise, run = explainer.exercise, explainer.run
    failure = failure._replace(only_when=only_when(exercise, run, checked))
    finder = Finder(exercise, run, checked, case, explainer.session)
    # Whatever goes wrong in that worker, the failure keeps what has been found so far.
    with contextlib.closing(finder.inspector), contextlib.suppress(Stopped, Unloadable, OutOfWork):
        if not ((listings := finder.inspector.start()) and finder.fails_again()):
            return failure, None
        failure = failure._replace(listing=listings[:1])
        if not checked.passed:
            failure = _traced(failure, finder, case, listings)
        if failure.kind is Kind.RAISED:
            failure = _where_raised(failure, finder)
        fix = finder.fix(SHORT_WORK if failure.mistake and not is_thorough else FULL_WORK)
        fix = None if fix and fix.is_shared and spoils(fix) else fix
        trap = None if failure.mistake else fix.trap if fix else finder.trap()
        failure = _marked(failure, fix, trap, listings)
    return failure, fix


def _traced(failure: Failure, finder: Finder, case: Batch, listings: list[list[Line]]) -> Failure:
    step = finder.inspector.outcome((), SHOWN).step
    steps = len(case.cases[0]) if step == LAW else step + 1
    allowed = min(WORK_OF_SHOWN, finder.shown_work + WORK_OF_A_HANG)
    traced = finder.inspector.ask(_TRACE, "trace", SHOWN, steps, allowed)
    if failure.working:
        seen = finder.inspector.ask(SIGHTINGS, "sightings", SHOWN, steps, allowed)["series"]
        arguments = [each for step in case.cases[0] for each in arguments_of(step)]
        second, batch = (
            ([each.values for each in failure.working], seen),
            finder.inspector.batches[1],
        )
        for n, (*_, stages) in batch.working.items():
            if len(stages) == len(second[0]) and batch.cases[n][-1] not in case.cases[0]:
                request = "sightings", (1, n), len(batch.cases[n]), 2 * allowed
                second = [*stages.values()], finder.inspector.ask(SIGHTINGS, *request)["series"]
                break
        failure = failure._replace(working=ticked(failure.working, seen, arguments, second))
    listing = listings[max(0, traced["function"]) :][:1]
    return failure._replace(trace=_trace(traced["rows"]), listing=listing)


def _where_raised(failure: Failure, finder: Finder) -> Failure:
    """The exercise's own line, since another exercise that it calls has not been found at fault."""
    request = "raised", SHOWN, finder.shown_work + WORK_OF_A_HANG
    for at, words in finder.inspector.ask({"at": [(LOCATION, str)]}, *request)["at"][:1]:
        clue = one_line(words) if words and not failure.diagnosis else failure.clue
        failure = failure._replace(location=Location(*at), clue=clue)
    return failure


def _marked(
    failure: Failure, fix: Fix | None, trap: SprungTrap | None, listings: list[list[Line]]
) -> Failure:
    if trap:
        failure = failure._replace(
            diagnosis=trap.sentence, clue=None, problem=None, marks=[trap.mark]
        )
    if fix:
        places = list(dict.fromkeys(mark.location for mark in fix.marks))
        failure = failure._replace(marks=fix.marks, places=places)
    marked = {mark.location for mark in failure.marks}
    helpers = [
        lines
        for lines in listings
        if lines not in failure.listing and any(line.location in marked for line in lines)
    ]
    return failure._replace(listing=failure.listing + helpers)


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
