"""The order in which edits are tried: single ones, the likeliest first, and then pairs."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from grader.answers import is_number, is_sequence
from grader.feedback.inspector import SHOWN, Candidate, Case, CaseResult, Inspector
from grader.grading.samples import leaves, spread
from grader.worker.values import Raised

# Edits are compiled in lots, so that a likely one is found before the rest are paid for.
_LOTS = (30, 90, 250, 550, 900)
_PAIRS = (200, 1500, 5000)
_WORK_TO_VERIFY = 12_000_000  # for edits that pass the shown call, beyond the search's own
_MOST_STARTS = 80
_MIXED_CASES = 14
_ALIKE_STARTS = 3  # of the edits that give one and the same wrong answer


class Search:
    """`failing` and `passing` are all the cases that a fix must pass, by how they go now."""

    def __init__(
        self, inspector: Inspector, failing: list[Case], passing: list[Case], shown_work: int
    ) -> None:
        self._inspector = inspector
        self._outcome = inspector.outcome
        self._failing = set(failing)
        # Where calls are long, a few cases stand for all until the fix is confirmed.
        count = max(3, _WORK_TO_VERIFY // max(1, shown_work))
        failing, passing = spread(failing, count), spread(passing, count)
        self._all = failing + passing
        self._shown_work = shown_work
        self._reserve = max(_WORK_TO_VERIFY, 60 * shown_work)
        self._allowances: dict[Case, int] = {}
        halves = zip(spread(failing, _MIXED_CASES // 2), spread(passing, _MIXED_CASES // 2))
        mixed = [case for pair in halves for case in pair] + spread(self._all, _MIXED_CASES)
        self._mixed = list(dict.fromkeys(mixed))[:_MIXED_CASES]
        self._telling: list[Case] = []  # cases that have ruled out a candidate, the latest first

    def candidates(
        self, costs: list[float], reached: list[int], twins: list[list[int]]
    ) -> Iterator[Candidate]:
        """Those that pass every case. `reached` are the edits that the shown call runs.

        Pairs are tried only if no single edit passes, and only the first of them is given.
        """
        is_found = False
        for start, end in zip((0, *_LOTS), _LOTS):
            if lot := reached[start:end]:
                self._inspector.prepare(lot)
                for each in self._passing([((edit,), SHOWN) for edit in lot]):
                    is_found = True
                    yield each
        if not is_found:
            self._inspector.prepare(sorted({edit for pair in twins for edit in pair}))
            alike = self._passing([(tuple(pair), SHOWN) for pair in twins])
            yield from islice(chain(alike, self._pairs(costs, reached)), 1)

    def _pairs(self, costs: list[float], tried: list[int]) -> Iterator[Candidate]:
        """One edit of each pair has already done some good alone."""
        tried = tried[: _LOTS[-1]]
        partners = self._partner_costs(costs, set(tried))
        by_cost = sorted(range(len(costs)), key=partners.__getitem__)

        def with_each(cost: float, first: int, case: Case) -> Iterator[Any]:
            return ((cost + partners[other], first, other, case) for other in by_cost)

        starts = self._starts(costs, tried)
        ranked = heapq.merge(*(with_each(*start) for start in starts))
        seen: set[Candidate] = set()
        for count in _PAIRS:
            lot: list[tuple[Candidate, Case]] = []
            for _, first, other, case in islice(ranked, count):
                pair = (min(first, other), max(first, other))
                if first != other and pair not in seen:
                    seen.add(pair)
                    lot.append((pair, case))
            self._inspector.prepare(sorted({edit for pair, _ in lot for edit in pair}))
            yield from self._passing(lot)

    def helps(self, edit: int) -> bool:
        """Whether the edit alone puts the shown call right, and spoils none of a few others."""
        if not self._outcome((edit,), SHOWN).is_right:
            return False
        self._inspector.prepare([edit])
        self._try([(edit,)], self._mixed)
        return not self._spoils((edit,))

    def _passing(self, lot: list[tuple[Candidate, Case]]) -> Iterator[Candidate]:
        """Each candidate comes with the case that is likeliest to rule it out."""
        self._inspector.try_all([(each, [(case, self.allowed(case))]) for each, case in lot])
        left = [each for each, case in lot if self._outcome(each, case).is_right]
        # What has come so far may well be right, so it is not dropped for want of work.
        had = self._inspector.work_left
        self._inspector.work_left += self._reserve
        for cases in self._mixed[:1], self._mixed[1:4]:
            left = self._try(left, cases)
        for each in left:
            if self.survives(
                each, self._telling[:4], self._mixed, spread(self._all, 40), self._all
            ):
                yield each
        self._reserve = max(0, self._inspector.work_left - had)
        self._inspector.work_left -= self._reserve

    def survives(self, candidate: Candidate, *stages: list[Case]) -> bool:
        """Whether it passes these cases. Each stage is run only if the one before has passed."""
        for cases in stages:
            if not self._try([candidate], cases, generous=True):
                wrong = next(each for each in cases if not self._outcome(candidate, each).is_right)
                self._telling = list(dict.fromkeys([wrong, *self._telling]))
                return False
        return True

    def _try(
        self, candidates: list[Candidate], cases: Sequence[Case], generous: bool = False
    ) -> list[Candidate]:
        """Those of the candidates that pass these cases."""
        allowed = [(case, self.allowed(case) * (30 if generous else 4)) for case in cases]
        self._inspector.try_all([(each, allowed) for each in candidates])
        return [each for each in candidates if all(self._outcome(each, c).is_right for c in cases)]

    def allowed(self, case: Case) -> int:
        """The work after which a call counts as endless. It grows with the size of the input."""
        if case not in self._allowances:
            size, shown = (self._inspector.size_of(each) for each in (case, SHOWN))
            self._allowances[case] = 3000 + 40 * size + 4 * self._shown_work * max(1, size // shown)
        return self._allowances[case]

    def _spoils(self, candidate: Candidate) -> bool:
        right_now = (case for case in self._mixed if case not in self._failing)
        return not all(self._outcome(candidate, case).is_right for case in right_now)

    def _starts(self, costs: list[float], tried: list[int]) -> list[tuple[float, int, Case]]:
        """First halves of pairs: a cost less what the edit achieves, and a case that it fails."""
        before = self._outcome((), SHOWN)
        mending = [edit for edit in tried if self._outcome((edit,), SHOWN).is_right][:_MOST_STARTS]
        self._inspector.prepare(mending)
        self._try([(edit,) for edit in mending], self._mixed)
        starts = []
        for edit in mending:
            known = [*self._mixed, *self._telling]
            wrong = [case for case in known if self._inspector.is_wrong((edit,), case)]
            mended = sum(
                self._outcome((edit,), c).is_right for c in self._mixed if c in self._failing
            )
            share = mended / max(1, len(self._failing.intersection(self._mixed)))
            gain = 3 * share + (0 if self._spoils((edit,)) else 1.5)
            is_constant = len({repr(self._outcome((edit,), c).answers) for c in self._mixed}) == 1
            if wrong and not is_constant:
                starts.append((costs[edit] - gain, edit, min(wrong, key=self._inspector.size_of)))
        alike: dict[str, int] = {}
        right = self._inspector.batches[0].expected[0][before.step].example
        for edit in tried:
            after = self._outcome((edit,), SHOWN)
            if not after.is_right and (progress := _progress(before, after, right)) is not None:
                key = repr(after.answers)
                alike[key] = alike.get(key, 0) + 1
                if alike[key] <= _ALIKE_STARTS:
                    starts.append((costs[edit] - progress, edit, SHOWN))
        return sorted(starts)[:_MOST_STARTS]

    def _partner_costs(self, costs: list[float], tried: set[int]) -> list[float]:
        """An edit that brings on an exception by itself is seldom one half of a fix."""
        if _exception(self._outcome((), SHOWN)):
            return costs
        raising = {edit for edit in tried if _exception(self._outcome((edit,), SHOWN))}
        return [cost + (2.0 if edit in raising else 0.0) for edit, cost in enumerate(costs)]


def _exception(outcome: CaseResult) -> Raised | None:
    answer = outcome.answers[outcome.step] if outcome.answers else None
    return answer if type(answer) is Raised and not outcome.is_right else None


def _progress(before: CaseResult, after: CaseResult, right: Any) -> float | None:
    """How much nearer one wrong answer is than another; None if it is surely no nearer."""
    if not after.answers or repr(after.answers) == repr(before.answers):
        return None
    old, new = _exception(before), _exception(after)
    if new:
        if old and old.location and new.location:  # has it come any further?
            return 1.5 if new.location.line > old.location.line else -0.5
        return 1.0 if old or not before.answers else None
    if old or not before.answers:
        return 2.0
    was, now = before.answers[before.step], after.answers[after.step]
    if was is None or is_sequence(now) == is_sequence(right) != is_sequence(was):
        return 1.5
    (extra, gap), former = _distance(now, right), _distance(was, right)
    return 1.4 if (extra, 3 * gap) < former else 0.7 if (extra, gap) < former else 0.0


def _distance(answer: Any, right: Any) -> tuple[int, float]:
    """How many values it has too many or too few, and then how far off its numbers are."""
    got, wanted = leaves(answer), leaves(right)
    gaps = (abs(a - b) if is_number(a) and is_number(b) else a != b for a, b in zip(got, wanted))
    return abs(len(got) - len(wanted)), sum(min(gap, 1e9) for gap in gaps)
