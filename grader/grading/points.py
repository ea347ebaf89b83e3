"""The share of an exercise's points that an answer earns when it fails the main check."""

import math
from functools import partial
from typing import NamedTuple

from grader.bank.judge import LAW, holds
from grader.bank.model import Bank
from grader.course.index import ExerciseInfo
from grader.failure import Note
from grader.grading.free_answers import is_free, order_is_the_task, share_beyond_free
from grader.grading.run import CheckResult, ExerciseRun
from grader.grading.samples import AnswerPair, against_mistake, map_numbers, wrong_samples
from grader.grading.slips import Slip, find_slip, nearly_all
from grader.worker.values import Raised

HALF = 0.5
MEMORISED = Note("memorised")
_BY_SECRET_CASES = Note("right_on_secret")
_WORSE = Note("worse_on_secret")
_SLIP = Note("slip")

# In standard errors: a drop on the secret cases that costs the points, and one that is reported.
_SIGNIFICANT, _CERTAIN = 2.0, 4.0


class Credit(NamedTuple):
    share: float = 0.0
    reason: Note | None = None


_FREE = Credit()


def partial_share(exercise: ExerciseInfo, run: ExerciseRun) -> tuple[float, Note | None]:
    """From 0 to 0.5, for a run whose main check failed, and a note that says why."""
    practice = run.main
    # If the practice cases pass, it was a secret one that failed.
    credit = Credit(HALF) if practice.passed else _credit(exercise, run.bank, practice)
    secret = _secret_cases(run) if credit.share else None
    if not secret:
        return credit
    if secret.stop:  # that earns nothing, as on a practice case, unless our deadline caused it
        return credit if secret.stop.reason == "deadline" and not practice.passed else Credit()
    on_secret = Credit(HALF) if secret.passed else _credit(exercise, run.bank, secret)
    drop = _drop(practice, secret)
    none_is_right = len(secret.wrong) == secret.batch.size
    is_no_chance = drop > _SIGNIFICANT or credit.reason == _SLIP or on_secret is _FREE
    if on_secret.share < credit.share / 2 and (is_no_chance or none_is_right):
        # With few cases, even the largest possible drop is only three or four standard errors.
        is_total = practice.passed and none_is_right and drop > 3
        return 0.0, MEMORISED if drop > _CERTAIN or is_total else _WORSE
    if practice.passed:
        return Credit(on_secret.share, _BY_SECRET_CASES) if on_secret.share else Credit()
    return credit  # so that a kit shows the official score


def _drop(practice: CheckResult, secret: CheckResult) -> float:
    """By how many standard errors more of the secret cases are wrong than of the practice ones."""
    sizes = practice.batch.size, secret.batch.size
    rate = (len(practice.wrong) + len(secret.wrong)) / sum(sizes)
    error = math.sqrt(rate * (1 - rate) * (1 / sizes[0] + 1 / sizes[1]))
    return (len(secret.wrong) / sizes[1] - len(practice.wrong) / sizes[0]) / error if error else 0.0


def _credit(exercise: ExerciseInfo, bank: Bank, checked: CheckResult) -> Credit:
    if checked.stop:
        return Credit()
    wrong = wrong_samples(bank, checked)
    if is_free(bank, checked, wrong):
        return _FREE
    if _is_slip(bank, checked, wrong, [] if exercise.is_class else exercise.parameters):
        return Credit(HALF, _SLIP)
    if share := HALF * share_beyond_free(bank, checked):
        size = checked.batch.size
        return Credit(share, Note("partly_right", (str(size - len(wrong)), str(size))))
    return Credit()


def _is_slip(bank: Bank, checked: CheckResult, wrong: list[AnswerPair], names: list[str]) -> bool:
    # The secret cases only confirm a slip, so a rare input among them does not undo it.
    misses = len(wrong) // 4 if checked.batch.secret else 0
    answered = [s for s in wrong if s.step != LAW and type(s.got) is not Raised]
    if (misses := misses - (len(wrong) - len(answered))) < 0:
        return False
    slip = find_slip(answered, names, misses=misses)
    if slip and not (slip.layout and slip.layout.is_any_order and order_is_the_task(answered)):
        return True
    for number in bank.near_misses:
        theirs = checked.batch.mistaken[number]
        if theirs and find_slip([against_mistake(s, theirs) for s in answered], names, 1, misses):
            return True
    return bool(bank.near_symptoms) and _has_marked_symptom(bank, answered, names, misses)


def _has_marked_symptom(bank: Bank, wrong: list[AnswerPair], names: list[str], misses: int) -> bool:
    """Whether the answers have one, as they are or once a factor is taken out."""

    def has(symptom: str, slip: Slip | None, s: AnswerPair) -> bool:
        got = s.got
        if slip and (factor := slip.factor):
            if slip.explains(s):
                return True
            got = map_numbers(lambda x: x / factor.on(s), got)
        return holds(bank, symptom, got, s.want, *s.arguments)

    few = wrong[:: len(wrong) // 20 + 1]
    # The factor shows on the answers that the symptom all but spares.
    slip = find_slip(few, names, misses=len(few) / 2)
    slips = [None, slip] if slip and slip.factor and not slip.layout else [None]
    return any(
        nearly_all(partial(has, symptom, each), wrong, misses)
        for symptom in bank.near_symptoms
        for each in slips
    )


def _secret_cases(run: ExerciseRun) -> CheckResult | None:
    """How the main check's secret cases go, if the bank has any."""
    main = run.bank.checks[0]
    batch = next((each for each in run.bank.batches if each.secret and each.check == main), None)
    known = next((each for each in run.checked if each.batch is batch), None)
    if known or not batch:
        return known
    return run.afresh(batch)
