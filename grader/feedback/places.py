"""Find the place of a bug: a small change to the student's own code that makes its cases pass."""

import contextlib
from itertools import chain
from typing import Any, NamedTuple

from grader.bank.model import Bank, Batch
from grader.failure import Mark
from grader.feedback.inspector import SHOWN, Candidate, Inspector, OutOfWork, compiled
from grader.feedback.search import WORK_TO_VERIFY, Search, spread
from grader.grading.program import Unloadable
from grader.grading.run import CheckResult, ExerciseRun
from grader.report import escaped
from grader.sandbox.worker import Stopped
from grader.worker.values import Raised

# In nodes of the syntax tree that are run. A million take about 25 ms.
FULL_WORK = 16_000_000
BRIEF_WORK = 500_000
WORK_PER_CASE = 1_500_000  # beyond which the code is not looked into
_CONFIRM_SECONDS = 0.6
_SURVEYED = 2
MAX_PLACES = 3

_PIECES = (str, str, str, str)
_SUSPECTS = {"costs": [float], "reached": [bool], "traps": [(int, bool, str, _PIECES)]}
_DESCRIPTION = {"edits": [(str, str, _PIECES)], "sources": [(str, int, str, str, str)]}


class Fix(NamedTuple):
    """One edit, or two. Only `marks` may enter a report: the rest is for `grader hint`."""

    marks: list[Mark]
    kinds: list[str]  # of each edit, such as "a comparison is wrong"
    sources: list[tuple[str, int, str, str, str]]  # a function's address, and its old and new text


class Finding(NamedTuple):
    fix: Fix | None = None
    other_places: list[str] = []  # noqa: RUF012
    trap: tuple[str, Mark] | None = None  # its sentence, and where it lies


class Finder:
    """`checks` are the practice batches that a fix must pass, in the order of the inspector's."""

    def __init__(self, inspector: Inspector, checks: list[CheckResult], shown_work: int) -> None:
        self._inspector = inspector
        cases = [
            ((number, index), bool(check.stop) or index in check.wrong)
            for number, check in enumerate(checks, 1)
            for index in range(check.batch.size)
        ]
        self._failing = [case for case, fails in cases if fails]
        self._passing = [case for case, fails in cases if not fails]
        self._search = Search(inspector, self._failing, self._passing, shown_work)
        self._can_verify = shown_work * len(cases) <= WORK_TO_VERIFY
        self._has_stopped = any(check.stop for check in checks)
        self._shown_work = shown_work

    def find(self, work: int, forbidden: list[str]) -> Finding:
        """The fix that is found is not yet confirmed, and its marks have no notes."""
        inspector, before = self._inspector, self._inspector.outcome((), SHOWN)
        raises = bool(before.answers) and type(before.answers[before.step]) is Raised
        failing, passing = (
            sorted(spread(cases, 3 * _SURVEYED), key=inspector.size_of)[:_SURVEYED]
            for cases in (self._failing, self._passing)
        )
        surveyed = [SHOWN, *([] if self._has_stopped else failing)], passing
        allowed = min(WORK_PER_CASE, 20 * self._search.allowed(SHOWN))
        message = "suspects", *surveyed, raises, allowed, forbidden
        suspects = inspector.ask(_SUSPECTS, *message, is_setup=True)
        costs, traps = suspects["costs"], suspects["traps"]
        reached = [
            edit for edit, is_reached in enumerate(suspects["reached"][: len(costs)]) if is_reached
        ]
        found: Candidate | None = None
        inspector.work_left = work
        with contextlib.suppress(OutOfWork):
            if self._can_verify:
                singles, pairs = self._search.singles(reached), self._search.pairs(costs, reached)
                found = next(chain(singles, pairs), None)
        inspector.work_left = BRIEF_WORK + 10 * self._shown_work
        if not found:
            return Finding(trap=self._trap_without_fix(traps))
        mended = [trap for trap in traps if trap[0] in found]
        trap = (escaped(mended[0][2], 300), mark_of(mended[0][3])) if mended else None
        return Finding(self._describe(found), [], trap)

    def _describe(self, candidate: Candidate) -> Fix:
        reply = self._inspector.ask(_DESCRIPTION, "describe", candidate)
        edits = reply["edits"][:2]
        return Fix(
            [mark_of(pieces, where) for _, where, pieces in edits],
            [escaped(kind, 100) for kind, _, _ in edits],
            [tuple(each) for each in reply["sources"][:2]],
        )

    def _trap_without_fix(self, traps: list[Any]) -> tuple[str, Mark] | None:
        """The first trap that the shown call is seen to fall into."""
        inspector, traps = self._inspector, traps[:10]
        repairs = [trap[0] for trap in traps if trap[0] >= 0]
        before = repr(inspector.outcome((), SHOWN).answers)
        with contextlib.suppress(OutOfWork):
            inspector.prepare(repairs)
            inspector.try_all(
                [((each,), [(SHOWN, self._search.allowed(SHOWN))]) for each in repairs]
            )
            for repair, is_never_meant, sentence, pieces in traps:
                after = inspector.outcome((repair,), SHOWN).answers
                matters = is_never_meant and after and repr(after) != before
                if repair < 0 or matters or self._search.helps(repair):
                    return escaped(sentence, 300), mark_of(pieces)
        return None


def mark_of(pieces: list[str], note: str = "") -> Mark:
    location, before, marked, after = (one_line(each) for each in pieces)
    return Mark(location=location, before=before, marked=marked, after=after, note=one_line(note))


def one_line(text: str) -> str:
    return escaped(text.replace("\t", "    ").replace("\n", " "), 300)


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
