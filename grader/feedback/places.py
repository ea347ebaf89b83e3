"""Find the place of a bug: a small change to the student's own code that makes its cases pass.

`main_fix` needs nothing but a run, and what it finds is not searched for again.
"""

import contextlib
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from grader.bank.model import Batch
from grader.course.index import ExerciseInfo
from grader.failure import Mark
from grader.feedback.inspector import SHOWN, Candidate, Inspector, OutOfWork, Source
from grader.feedback.search import WORK_TO_VERIFY, Search
from grader.grading.program import Unloadable
from grader.grading.run import CheckResult, ExerciseRun
from grader.grading.samples import spread
from grader.grading.session import ExerciseSession
from grader.report import one_line
from grader.sandbox.worker import LOCATION, Stopped
from grader.worker.channel import CASE
from grader.worker.location import Location
from grader.worker.values import Raised

# Work is counted in nodes of the syntax tree that are run. A million take about 10 ms.
FULL_WORK = 17_000_000
SHORT_WORK = 450_000
WORK_OF_SHOWN = 600_000  # a longer call is traced in part, and no edit of it could be verified
WORK_OF_A_HANG = 60_000
MAX_PLACES = 3
_WORK_FOR_THE_REST = 2_000_000  # once the search is over: other places, and traps
_SURVEYED = 2
_AS_LIKELY = 0.8  # how much more another place may cost than the best

_PIECES = (LOCATION, str, str, str)
_SUSPECTS = {
    "edits": [(float, bool, LOCATION)],
    "twins": [(int, int)],
    "traps": [(int, bool, str, _PIECES)],
}
_DESCRIPTION = {"edits": [(str, str, _PIECES)], "sources": [(str, int, str, str, str)]}


class SprungTrap(NamedTuple):
    sentence: str
    mark: Mark


class Fix(NamedTuple):
    """One edit, or two. `kinds` and `sources` are for `grader hint`, and enter no report."""

    marks: list[Mark]
    kinds: list[str]  # an id for each edit, from `worker/inspection/costs.py`
    sources: list[Source]
    places: list[Location]  # those of the marks, and others at which one edit passes too
    trap: SprungTrap | None  # that it repairs


_SEARCHED: WeakKeyDictionary[CheckResult, Fix | None] = WeakKeyDictionary()


def main_fix(exercise: ExerciseInfo, run: ExerciseRun) -> Fix | None:
    """A confirmed fix of one or two edits that makes the main check's practice cases pass."""
    main = run.main
    case = main.stop.progress[CASE] if main.stop else min(main.wrong, default=-1)
    if main not in _SEARCHED and 0 <= case < main.batch.size:
        _SEARCHED[main] = _fix_from(Finder(exercise, run, main, main.batch.whole_case(case)))
    return _SEARCHED.get(main)


def _fix_from(finder: "Finder") -> Fix | None:
    with contextlib.closing(finder.inspector), contextlib.suppress(Stopped, Unloadable, OutOfWork):
        finder.inspector.start()
        return finder.fix(FULL_WORK) if finder.fails_again() else None
    return None


class Finder:
    """Looks for what makes `checked` pass, starting from the one case of it in `shown`.

    If its answers are right, what is to be mended is that it changes an argument.
    """

    def __init__(
        self,
        exercise: ExerciseInfo,
        run: ExerciseRun,
        checked: CheckResult,
        shown: Batch,
        session: ExerciseSession | None = None,
    ) -> None:
        self._checked, self._forbidden = checked, list(exercise.forbid)
        # While the main check fails, the others may pass by luck, or may not have been run.
        sound = [each.batch for each in run.practice if each.passed and run.main_passed]
        self._needed = needed = list(dict.fromkeys([checked.batch, *sound]))
        self._others = [each for each in run.bank.batches if not each.secret and each not in needed]
        # A changed argument is another failure's matter.
        self._may_change = not checked.passed and any(each.replies.changed for each in run.practice)
        cpu_factor = run.seconds / exercise.cpu_seconds
        self.inspector = Inspector(run, [shown, *needed], self._may_change, cpu_factor, session)
        failing = range(needed[0].size) if checked.stop else checked.wrong
        self._failing = [(1, case) for case in sorted(failing or checked.replies.changed)]
        cases = {(n, case) for n, batch in enumerate(needed, 1) for case in range(batch.size)}
        self._passing = sorted(cases.difference(self._failing))
        self.shown_work = 0
        self._is_found = False
        self._withholds_answers = run.bank.withholds_answers

    def fails_again(self) -> bool:
        """Make the shown call, and note the work that it takes."""
        inspector, has_stopped = self.inspector, bool(self._checked.stop)
        inspector.work_left = 2 * WORK_OF_SHOWN
        inspector.try_all([((), [(SHOWN, WORK_OF_A_HANG if has_stopped else WORK_OF_SHOWN)])])
        trial = inspector.outcome((), SHOWN)
        self.shown_work = 0 if has_stopped and not trial.answers else inspector.last_work
        return not trial.is_right

    def fix(self, work: int) -> Fix | None:
        if self._withholds_answers:  # the mended code would be a right answer
            return None
        if self._checked in _SEARCHED:
            return _SEARCHED[self._checked]
        if self.shown_work * len(self._failing + self._passing) > WORK_TO_VERIFY:
            return None
        edits, found = self._suspects["edits"], None
        reached = [number for number, (_, is_reached, _) in enumerate(edits) if is_reached]
        self.inspector.work_left = work
        with contextlib.suppress(OutOfWork):
            costs = [cost for cost, _, _ in edits]
            found = next(self._search.candidates(costs, reached, self._suspects["twins"]), None)
        if not found:
            return None
        self._is_found, self.inspector.work_left = True, _WORK_FOR_THE_REST
        fix = self._described(found)
        with contextlib.suppress(OutOfWork):
            if len(found) == 1 and work > SHORT_WORK:
                self._add_other_places(fix.places, found[0], edits)
        return self._confirmed(fix)

    def trap(self) -> SprungTrap | None:
        """Where no edit passes: the first trap that the shown call is seen to fall into."""
        if self._is_found:
            return None
        inspector, traps = self.inspector, self._suspects["traps"][:10]
        inspector.work_left = _WORK_FOR_THE_REST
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

    @cached_property
    def _search(self) -> Search:
        return Search(self.inspector, self._failing, self._passing, self.shown_work)

    @cached_property
    def _suspects(self) -> dict[str, Any]:
        inspector, before = self.inspector, self.inspector.outcome((), SHOWN)
        raises = bool(before.answers) and type(before.answers[before.step]) is Raised
        failing, passing = (
            sorted(spread(cases, 3 * _SURVEYED), key=inspector.size_of)[:_SURVEYED]
            for cases in ([] if self._checked.stop else self._failing, self._passing)
        )
        allowed = 20_000 + min(self.shown_work * 2, 100_000)
        request = "suspects", [SHOWN, *failing], passing, raises, allowed, self._forbidden
        return inspector.ask(_SUSPECTS, *request, is_setup=True)

    def _described(self, candidate: Candidate) -> Fix:
        reply = self.inspector.ask(_DESCRIPTION, "describe", candidate)
        marks = [_mark(pieces, where) for _, where, pieces in reply["edits"][:2]]
        return Fix(
            marks,
            [kind for kind, _, _ in reply["edits"][:2]],
            [tuple(each) for each in reply["sources"][:2]],
            list(dict.fromkeys(mark.location for mark in marks)),
            next((_trap(each) for each in self._suspects["traps"] if each[0] in candidate), None),
        )

    def _add_other_places(self, places: list[Location], best: int, edits: list[Any]) -> None:
        """Other lines at which a single edit, about as likely, passes too."""
        for number, (cost, _, location) in enumerate(edits[best:], best):
            if len(places) == MAX_PLACES or cost > edits[best][0] + _AS_LIKELY:
                return
            if Location(*location) not in places and self._search.passes_too((number,)):
                places.append(Location(*location))

    def _confirmed(self, fix: Fix) -> Fix | None:
        """The fix with notes on its marks, if its cases pass as they would in grading."""
        needed = self._needed
        passed = self.inspector.confirm(fix.sources, needed, self._others)
        changing = [each.batch for each in passed if each.replies.changed]
        if len(passed) < len(needed) or not fix.marks:
            return None
        if not self._may_change and any(each in changing for each in needed):
            return None
        if len(passed) == len(needed + self._others) and not changing:
            claim = f"all {sum(each.batch.size for each in passed)} cases pass"
        elif needed[0].size > 1:
            claim = f"all {needed[0].size} cases of this check pass"
        else:
            claim = "this check pass"
        return fix._replace(marks=_with_notes(fix.marks, claim))


def _trap(reply: list[Any]) -> SprungTrap:
    return SprungTrap(one_line(reply[2]), _mark(reply[3]))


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
