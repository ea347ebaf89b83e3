"""Find the place of a bug: a small change to the student's own code that makes its cases pass."""

import contextlib
from typing import Any, NamedTuple

from grader.bank.model import Bank, Batch
from grader.failure import Mark
from grader.feedback.explain import Shown
from grader.feedback.inspector import SHOWN, Candidate, Inspector, OutOfWork, compiled
from grader.feedback.search import WORK_TO_VERIFY, Search, spread
from grader.grading.program import Unloadable
from grader.grading.run import CheckResult, ExerciseRun
from grader.report import one_line
from grader.sandbox.worker import LOCATION, Stopped
from grader.worker.location import Location
from grader.worker.values import Raised

# Work is counted in nodes of the syntax tree that are run. A million take about 10 ms.
FULL_WORK = 17_000_000
SHORT_WORK = 450_000
MAX_PLACES = 3
_WORK_FOR_THE_REST = 2_000_000  # once the search is over: other checks, other places, traps
_CONFIRM_SECONDS = 0.6
_SURVEYED = 2
_AS_LIKELY = 0.8  # how much more another place may cost than the best

_PIECES = (LOCATION, str, str, str)
_SUSPECTS = {
    "edits": [(float, bool, LOCATION)],
    "twins": [(int, int)],
    "traps": [(int, bool, str, _PIECES)],
}
_DESCRIPTION = {"edits": [(str, str, _PIECES)], "sources": [(str, int, str, str, str)]}


class Fix(NamedTuple):
    """One edit, or two. Only `marks` may enter a report: the rest is for `grader hint`."""

    marks: list[Mark]
    kinds: list[str]  # of each edit, such as "a comparison is wrong"
    sources: list[tuple[str, int, str, str, str]]  # a function's address, and its old and new text


class Trap(NamedTuple):
    sentence: str
    mark: Mark


class Goal(NamedTuple):
    """What a fix must achieve. All of these are practice cases."""

    run: ExerciseRun
    needed: list[Batch]  # the failed check, and then those that a fix must not spoil
    others: list[Batch]
    failing: set[int] | None  # the cases of the first batch that fail; None if it was stopped
    may_change: bool  # whether arguments may be changed, because that is another failure's matter
    cpu_factor: float


def goal_of(shown: Shown, run: ExerciseRun, cpu_factor: float) -> Goal:
    checked, practice = shown.checked, run.practice
    # While the main check fails, the others may pass by luck, or may not have been run.
    sound = [each.batch for each in practice if each.passed and run.main_passed]
    needed = list(dict.fromkeys([checked.batch, *sound]))
    others = [each for each in run.bank.batches if not each.secret and each not in needed]
    failing = set(checked.wrong if shown.case else checked.replies.changed)
    may_change = bool(shown.case) and any(each.replies.changed for each in practice)
    return Goal(run, needed, others, None if checked.stop else failing, may_change, cpu_factor)


class Finder:
    """The inspector's batches are the shown call, then `goal.needed`, then `goal.others`."""

    def __init__(self, inspector: Inspector, goal: Goal, shown_work: int) -> None:
        self._inspector, self._goal, self._shown_work = inspector, goal, shown_work
        cases = [
            (n, i) for n, batch in enumerate(inspector.batches) for i in range(batch.size) if n
        ]
        self._failing = [
            case
            for case in cases
            if case[0] == 1 and (goal.failing is None or case[1] in goal.failing)
        ]
        self._others = [case for case in cases if case[0] > len(goal.needed)]
        self._passing = sorted(set(cases).difference(self._failing, self._others))
        self._search = Search(inspector, self._failing, self._passing, shown_work)

    def find(
        self, work: int, forbidden: list[str]
    ) -> tuple[Fix | None, list[Location], Trap | None]:
        """A confirmed fix, the places, and a trap that is true of the failure."""
        inspector, search = self._inspector, self._search
        suspects = self._suspects(forbidden)
        edits, traps = suspects["edits"], suspects["traps"]
        reached = [number for number, (_, is_reached, _) in enumerate(edits) if is_reached]
        found = None
        inspector.work_left = work
        if self._shown_work * len(self._failing + self._passing) <= WORK_TO_VERIFY:
            with contextlib.suppress(OutOfWork):
                costs = [cost for cost, _, _ in edits]
                found = next(search.candidates(costs, reached, suspects["twins"]), None)
        inspector.work_left = _WORK_FOR_THE_REST
        if not found:
            return None, [], self._trap_without_fix(traps)
        fix, passes_all = self._describe(found), False
        places = [mark.location for mark in fix.marks]
        with contextlib.suppress(OutOfWork):
            passes_all = search.survives(found, self._others)
            if len(found) == 1 and work > SHORT_WORK:
                self._add_other_places(places, found[0], edits)
        inspector.close()
        if not (confirmed := self._confirmed(fix, passes_all)):
            return None, [], None
        trap = next((_trap(each) for each in traps if each[0] in found), None)
        return confirmed, list(dict.fromkeys(places)), trap

    def _suspects(self, forbidden: list[str]) -> dict[str, Any]:
        inspector, before = self._inspector, self._inspector.outcome((), SHOWN)
        raises = bool(before.answers) and type(before.answers[before.step]) is Raised
        failing, passing = (
            sorted(spread(cases, 3 * _SURVEYED), key=inspector.size_of)[:_SURVEYED]
            for cases in (self._failing if self._goal.failing else [], self._passing)
        )
        allowed = 20_000 + min(self._shown_work * 2, 100_000)
        request = "suspects", [SHOWN, *failing], passing, raises, allowed, forbidden
        return inspector.ask(_SUSPECTS, *request, is_setup=True)

    def _describe(self, candidate: Candidate) -> Fix:
        reply = self._inspector.ask(_DESCRIPTION, "describe", candidate)
        edits = reply["edits"][:2]
        return Fix(
            [_mark(pieces, where) for _, where, pieces in edits],
            [one_line(kind) for kind, _, _ in edits],
            [tuple(each) for each in reply["sources"][:2]],
        )

    def _add_other_places(self, places: list[Location], best: int, edits: list[Any]) -> None:
        """Other lines at which a single edit, about as likely, passes too."""
        for number, (cost, _, location) in enumerate(edits[best:], best):
            if len(places) == MAX_PLACES or cost > edits[best][0] + _AS_LIKELY:
                return
            if Location(*location) not in places and self._search.passes_too((number,)):
                places.append(Location(*location))

    def _confirmed(self, fix: Fix, passes_all: bool) -> Fix | None:
        """The fix with notes on its marks, if its cases pass in a new worker too."""
        run, needed, others, _, may_change, cpu_factor = self._goal
        passed = passed_with(
            fix, run, needed + others if passes_all else needed, cpu_factor, run.bank
        )
        changing = [each.batch for each in passed if each.replies.changed]
        if len(passed) < len(needed) or not fix.marks:
            return None
        if not may_change and any(each in changing for each in needed):
            return None
        if len(passed) == len(needed + others) and not changing:
            claim = f"all {sum(each.batch.size for each in passed)} cases pass"
        elif needed[0].size > 1:
            claim = f"all {needed[0].size} cases of this check pass"
        else:
            claim = "this check pass"
        return fix._replace(marks=_with_notes(fix.marks, claim))

    def _trap_without_fix(self, traps: list[Any]) -> Trap | None:
        """The first trap that the shown call is seen to fall into."""
        inspector, traps = self._inspector, traps[:10]
        repairs = [trap[0] for trap in traps if trap[0] >= 0]
        before, allowed = repr(inspector.outcome((), SHOWN).answers), self._search.allowed(SHOWN)
        with contextlib.suppress(OutOfWork):
            inspector.prepare(repairs)
            inspector.try_all([((each,), [(SHOWN, allowed)]) for each in repairs])
            for trap in traps:
                repair, is_never_meant = trap[:2]
                after = inspector.outcome((repair,), SHOWN).answers
                matters = is_never_meant and after and repr(after) != before
                if repair < 0 or matters or self._search.helps(repair):
                    return _trap(trap)
        return None


def passed_with(
    fix: Fix, run: ExerciseRun, batches: list[Batch], cpu_factor: float, bank: Bank
) -> list[CheckResult]:
    """The first of the batches that pass with the fix, run and judged as in grading.

    A new worker is used, so nothing that other edits left behind can have a part in it.
    """
    passed: list[CheckResult] = []
    sources = [(file, line, name, new) for file, line, name, _, new in fix.sources]
    request = "inspect", compiled("functions"), "inspection.functions.rewrite", sources
    with (
        contextlib.suppress(Stopped, Unloadable),
        contextlib.closing(run.open_session()) as session,
    ):
        session.allow(min(run.seconds, _CONFIRM_SECONDS * cpu_factor))
        is_done = session.worker.request({"done": bool}, *request)["done"]  # type: ignore[attr-defined]
        for batch in batches if is_done else ():
            if not (check := CheckResult(bank, batch, session)).passed:
                break
            passed.append(check)
    return passed


def _trap(reply: list[Any]) -> Trap:
    return Trap(one_line(reply[2]), _mark(reply[3]))


def _mark(pieces: list[Any], note: str = "") -> Mark:
    location, *texts = pieces
    return Mark(Location(*location), *map(one_line, [*texts, note]))


def _with_notes(marks: list[Mark], claim: str) -> list[Mark]:
    """Each mark's note comes as where its change is: "here", "before this" or "after this"."""
    first, last = marks[0], marks[-1]
    if len(marks) == 1:
        return [first._replace(note=f"one change {first.note} makes {claim}")]
    if first.location == last.location and first.note == last.note:
        line = first.before + first.marked + first.after
        start = min(len(first.before), len(last.before))
        end = len(line) - min(len(first.after), len(last.after))
        pieces = [first.location, line[:start], line[start:end], line[end:]]
        return [_mark(pieces, f"two changes {first.note} make {claim}")]
    return [
        first._replace(note=f"one change {first.note},"),
        last._replace(note=f"and one {last.note}, make {claim}"),
    ]
