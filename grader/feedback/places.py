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
from grader.feedback.search import Search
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
WORK_OF_SHOWN = 600_000  # a longer call is traced in part
WORK_OF_A_HANG = 60_000
_WORK_FOR_TRAPS = 2_000_000
_SURVEYED = 2
_CASES_TO_START_FROM = 12
# An exercise whose author allows it more time than this fits a model, and gets more work too.
_USUAL_SECONDS = 2.0
_TIMES_FOR_A_FIT = 4
_EDITS_OF_A_FIT, _LONG_CALL = 250, 50_000  # more edits of such a call leave no work for pairs
_WORK_OF_A_FIT = 400_000  # a fit that raises at once will need about this much when it is mended

_PIECES = (LOCATION, str, str, str)
_SOURCE = (str, int, str, str, str)
_SUSPECTS = {
    "edits": [(float, bool)],
    "twins": [(int, int)],
    "traps": [(int, bool, str, _PIECES)],
}
_DESCRIPTION = {"edits": [(str, str, _PIECES)], "sources": [_SOURCE], "is_shared": bool}


class SprungTrap(NamedTuple):
    sentence: str
    mark: Mark


class Fix(NamedTuple):
    """One edit, or two. `kinds` and `sources` are for `grader hint`, and enter no report."""

    marks: list[Mark]
    kinds: list[str]  # an id for each edit, from `worker/inspection/costs.py`
    sources: list[Source]
    trap: SprungTrap | None  # that it repairs
    is_shared: bool  # whether it changes a helper that another exercise calls too


_SEARCHED: WeakKeyDictionary[CheckResult, Fix | None] = WeakKeyDictionary()


def main_fix(exercise: ExerciseInfo, run: ExerciseRun) -> Fix | None:
    """A confirmed fix of one or two edits that makes the main check's practice cases pass."""
    main = run.main
    # Of the small failing cases, the one whose answer an edit is least likely to hit by luck.
    count = 1 if exercise.cpu_seconds > _USUAL_SECONDS else _CASES_TO_START_FROM
    examples, few = main.batch.examples, sorted(main.wrong)[:count]
    telling = min(few, key=lambda each: examples.count(examples[each]), default=-1)
    case = main.stop.progress[CASE] if main.stop else telling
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
        sound = [each.batch for each in run.practice if each.passed]
        self._needed = needed = list(dict.fromkeys([checked.batch, *sound]))
        self._others = [each for each in run.bank.batches if not each.secret and each not in needed]
        # A changed argument is another failure's matter.
        self._may_change = not checked.passed and any(each.replies.changed for each in run.practice)
        cpu_factor = run.seconds / exercise.cpu_seconds
        batches = [shown, *needed, *self._others]
        self.inspector = Inspector(run, batches, self._may_change, cpu_factor, session)
        self._is_fit = exercise.cpu_seconds > _USUAL_SECONDS
        self._times = _TIMES_FOR_A_FIT if self._is_fit else 1
        self._most_shown = WORK_OF_SHOWN * self._times
        failing = range(needed[0].size) if checked.stop else checked.wrong
        self._failing = [(1, case) for case in sorted(failing or checked.replies.changed)]
        cases = {(n, case) for n, batch in enumerate(needed, 1) for case in range(batch.size)}
        self._passing = sorted(cases.difference(self._failing))
        wrong = {each.batch: sorted(each.wrong) for each in run.practice}
        self._wanted = [  # a few cases of the checks that a fix need not pass
            (number, case)
            for number, batch in enumerate(self._others, 1 + len(needed))
            for case in spread(wrong.get(batch, []), 4) + spread(list(range(batch.size)), 12)
        ]
        self.shown_work = 0
        self._is_found = False
        self._withholds_answers = run.bank.withholds_answers

    def fails_again(self) -> bool:
        """Make the shown call, and note the work that it takes."""
        inspector, has_stopped = self.inspector, bool(self._checked.stop)
        inspector.work_left = allowed = WORK_OF_A_HANG if has_stopped else self._most_shown
        inspector.try_all([((), [(SHOWN, allowed)])])
        trial = inspector.outcome((), SHOWN)
        self.shown_work = 0 if has_stopped and not trial.answers else inspector.last_work
        return not trial.is_right

    def fix(self, work: int) -> Fix | None:
        if self._withholds_answers:  # the mended code would be a right answer
            return None
        if self._checked in _SEARCHED:
            return _SEARCHED[self._checked]
        if self.shown_work >= self._most_shown:
            return None
        edits, found = self._suspects["edits"], None
        reached = [number for number, (_, is_reached) in enumerate(edits) if is_reached]
        if self._is_fit and self.shown_work > _LONG_CALL:
            reached = reached[:_EDITS_OF_A_FIT]
        self.inspector.work_left = work * self._times
        with contextlib.suppress(OutOfWork):
            costs = [cost for cost, _ in edits]
            for each in self._search.candidates(costs, reached, self._suspects["twins"]):
                found = found or each
                # One that leaves another check failing may only have undone the code meant for it.
                if self._search.survives(each, self._wanted[:1], self._wanted):
                    found = each
                    break
        self._is_found = bool(found)
        return self._confirmed(self._described(found)) if found else None

    def trap(self) -> SprungTrap | None:
        """Where no edit passes: the first trap that the shown call is seen to fall into."""
        if self._is_found:
            return None
        inspector, traps = self.inspector, self._suspects["traps"][:10]
        inspector.work_left = _WORK_FOR_TRAPS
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
        work = max(self.shown_work, _WORK_OF_A_FIT * self._is_fit)
        return Search(self.inspector, self._failing, self._passing, work)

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
            next((_trap(each) for each in self._suspects["traps"] if each[0] in candidate), None),
            reply["is_shared"],
        )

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
