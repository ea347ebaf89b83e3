"""Put each failure in a group: by the mistake that it was named as, or by how it behaves.

A group's id comes from the facts of one report alone. So a later submission that behaves the same
joins the same group, and no change of wording loosens what staff wrote for it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from grader.failure import Failure, Kind
from grader.feedback.fingerprints import trait_of
from grader.report import Report, Result
from grader.storage import digest

Pins = Mapping[str, Sequence[str]]  # by exercise: ids that its failures bore before, in order
Cause = tuple[str, ...]  # its kind, and then what sets it apart

_UNWRITTEN: Sequence[Failure | None] = [None]
_MOSTLY_RIGHT = 0.25  # of the points


class Membership(NamedTuple):
    group: str  # its id
    exercise: str
    cause: Cause
    failure: Failure | None  # None if the exercise is not written
    share: float  # of the points that the exercise lost


def memberships(report: Report, pins: Pins, answered: Collection[str]) -> Iterator[Membership]:
    """A failure stays in the group that it is pinned to, if staff have answered that group."""
    for result in () if report.refused else report.exercises:
        if result.status not in ("todo", "failed"):
            continue
        failures = result.failures or _UNWRITTEN
        pinned = pins.get(result.id, ())
        places = list(zip_longest(failures, pinned, fillvalue=None))
        for position, (failure, pin) in enumerate(places):
            failure = failure or failures[-1]
            cause = _cause(report, result, failure)
            is_files = failure and (failure.kind.is_about_file or failure.kind is Kind.LATE)
            own = f"{result.module if is_files else result.id}/{digest(ascii(cause), 8)}"
            if pin and pin in answered:
                yield Membership(pin, result.id, cause, failure, 1 / len(places))
            elif position < len(failures):
                yield Membership(own, result.id, cause, failure, 1 / len(places))


def pins_kept(pins: Pins, earlier: Report, now: Report) -> Pins:
    """New work keeps the pins of the exercises that still fail in the same way."""

    def ways(report: Report) -> set[tuple[str, object]]:
        found = list(memberships(report, {}, ()))
        marks = [
            (m.exercise, m.failure.fingerprint[:8])
            for m in found
            if m.failure and m.failure.fingerprint
        ]
        return {*marks, *((each.exercise, each.cause) for each in found)}

    return {each: pins[each] for each, _ in ways(earlier) & ways(now) if each in pins}


def scope_of(group: str) -> str:
    """The exercise that a group is in, or the module if its whole file is at fault."""
    return group.rpartition("/")[0]


def _cause(report: Report, result: Result, failure: Failure | None) -> Cause:
    if not failure:
        return ("unwritten",)
    if not failure.check:
        return (failure.kind.value,)
    if result.blocked_by and not report.prerequisite_credit:
        return ("calls", *result.blocked_by)
    if failure.mistake:
        return ("mistake", failure.mistake)
    if failure.kind in (Kind.STOPPED, Kind.CHANGED):  # on any input
        return (failure.kind.value, failure.fingerprint or "")
    if trait := trait_of(failure.fingerprint):
        return (trait,)
    position = [*result.checks, failure.check].index(failure.check)
    # Code that is right on most inputs is not like code that is wrong on most.
    is_mostly_right = failure.kind is not Kind.RAISED and result.partial_share >= _MOSTLY_RIGHT
    return ("answer", str(position), failure.fingerprint or "", str(is_mostly_right))
