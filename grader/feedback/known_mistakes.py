"""Match a student's wrong answers with those that the bank holds for each known mistake."""

from typing import Any

from grader.answers import close
from grader.bank.model import Bank
from grader.feedback.patterns import Diagnosis
from grader.grading.run import CheckResult, ExerciseRun
from grader.grading.samples import is_finite
from grader.grading.slips import ENOUGH_FAILURES
from grader.worker.values import Raised, decode

# Of the cases that either the student or a known mistake gets wrong, the share on which they must
# give the same answer. It is below 1 because two ways to write one mistake can part at the edges.
AGREEMENT = 0.9
# Less will do when no other mistake comes half as near.
UNRIVALLED_AGREEMENT = 0.75
_RIVAL_AGREEMENT = UNRIVALLED_AGREEMENT / 2  # a mistake that agrees less has no say

# Where Python raises one of these, numpy gives nan or inf.
_NOT_FINITE = {"ZeroDivisionError", "OverflowError", "ValueError", "FloatingPointError"}


class Comparison:
    """One batch's wrong answers, decoded once, to compare with every mistake's."""

    def __init__(self, bank: Bank, checked: CheckResult) -> None:
        self._bank = bank
        self.checked = checked
        self._decoded = {case: checked.answers(case) for case in checked.wrong}
        self._raising = {c for c, answers in self._decoded.items() if type(answers[-1]) is Raised}
        self.not_finite = {c for c, answers in self._decoded.items() if not is_finite(answers)}

    def agreement(self, mistake: int, least: float = 0.0) -> tuple[list[int], int]:
        """The cases on which both give the same wrong answer, and on how many either is wrong.

        No cases are given once it is clear that their share is below `least`.
        """
        wrong, theirs = self.checked.wrong, self.checked.batch.mistaken[mistake]
        both = [case for case in wrong if theirs.get(case)]
        only_theirs = [each for case, each in theirs.items() if each and case not in wrong]
        if self.not_finite:  # numpy can pass through inf on its way to the right answer
            only_theirs = [each for each in only_theirs if _raised(each) not in _NOT_FINITE]
        only_ours = wrong.keys() - theirs.keys()
        either = len(both) + len(only_theirs) + len(only_ours)
        shared, our_crashes, their_crashes = [], len(only_ours & self._raising), 0
        misses_left = len(both) + our_crashes - least * either
        for case in both:
            if misses_left < 0:
                return [], either
            if self.is_same(case, theirs[case]):
                shared.append(case)
            elif _raised(theirs[case]):
                their_crashes += 1
            elif case in self._raising:
                our_crashes += 1
            else:
                misses_left -= 1
        # Where one way to write a mistake crashes, another may run on, so such cases are excused
        # if the others are more.
        if len(shared) >= max(ENOUGH_FAILURES, 2 * their_crashes):
            either -= their_crashes
        if len(set(shared) - self._raising) >= max(ENOUGH_FAILURES, our_crashes):
            either -= our_crashes
        return shared, either

    def is_same(self, case: int, theirs: list[Any]) -> bool:
        if self.checked.replies.answers[case] == theirs:
            return True
        answers, tolerance = self._decoded[case], self._bank.resemblance
        for answer, other in zip(answers, map(decode, theirs)):
            if type(other) is not Raised:
                if not close(answer, other, tolerance, tolerance) and (
                    case not in self.not_finite or repr(answer) != repr(other)
                ):
                    return False
            elif type(answer) is Raised:
                if answer.kinds[0] != other.kinds[0]:
                    return False
            elif other.kinds[0] not in _NOT_FINITE or is_finite(answer):
                return False
        return len(answers) == len(theirs)

    def lookalikes(self, case: int, named: str) -> int:
        """How many mistakes, other than the one with this id, give the same answer on this case."""
        pairs = zip(self._bank.mistakes, self.checked.batch.mistaken)
        answers = [(each.id, theirs.get(case)) for each, theirs in pairs if each.id != named]
        return len({id for id, each in answers if each and self.is_same(case, each)})


def nearest_mistake(run: ExerciseRun, comparison: Comparison) -> tuple[Diagnosis | None, float]:
    """The known mistake that the answers bear out, if any, and how far they agree."""
    bank, main, failing = run.bank, run.main, comparison.checked
    candidates = []
    for number, (id, sentence, _, is_listed) in enumerate(bank.mistakes):
        shared, either = comparison.agreement(number, _RIVAL_AGREEMENT)
        # A slip must account for most of the failures, however few cases it can be applied to.
        if shared and (is_listed or len(shared) >= max(ENOUGH_FAILURES, len(failing.wrong) / 2)):
            if failing is not main:  # a mistake that fails the main check is not this student's
                either += len(main.batch.mistaken[number])
            finding = Diagnosis(sentence, shared, id, is_listed)
            candidates.append((len(shared) / either, number, finding))
    if not candidates:
        return None, 0.0
    highest = max(agreement for agreement, _, _ in candidates)
    near = [each for each in candidates if each[0] >= max(highest - 0.05, min(highest, AGREEMENT))]
    top = max((each[2].is_listed, each[0]) for each in near)
    leaders = [each for each in near if (each[2].is_listed, each[0]) == top]
    agreement, _, best = leaders[0]
    if len({finding.mistake for _, _, finding in leaders}) > 1:
        # The other checks tell apart mistakes that look alike on this one, but a practice
        # failure's diagnosis must not draw on secret cases.
        usable = [
            each
            for each in (run.checked if failing.batch.secret else run.practice)
            if not each.stop
        ]
        others = [comparison if each is failing else Comparison(bank, each) for each in usable]
        agreement, _, best = max(leaders, key=lambda each: _overall(others, each[1]))
    rival = max((a for a, _, d in candidates if d.mistake != best.mistake), default=0.0)
    is_unrivalled = len(best.cases) >= ENOUGH_FAILURES and 2 * rival <= agreement
    needed = UNRIVALLED_AGREEMENT if is_unrivalled else AGREEMENT
    if needed <= agreement < 1 and failing is main and _is_nearly_constant(failing):
        needed = 1.0  # many mistakes end in one answer, such as 0 or an exception
    return (best, agreement) if agreement >= needed else (None, 0.0)


def _overall(comparisons: list[Comparison], mistake: int) -> float:
    everywhere = [each.agreement(mistake) for each in comparisons]
    return sum(len(same) for same, _ in everywhere) / sum(count for _, count in everywhere)


def _is_nearly_constant(checked: CheckResult) -> bool:
    if 2 * len(checked.wrong) <= checked.batch.size:
        return False
    # An exception's message can quote the input.
    answers = [_raised(each) or each for each in checked.replies.answers]
    usual = max(answers[:: len(answers) // 5 + 1], key=answers.count)
    return answers.count(usual) >= 0.75 * len(answers)


def _raised(encoded: list[Any]) -> str | None:
    """The kind of exception in which a case ends, if it does."""
    last = encoded[-1]
    return last["raised"][3] if type(last) is dict and "raised" in last else None
