"""What an answer earns when it fails the main check. docs/scores.md states the rule."""

import contextlib
import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from grader.bank.judge import LAW, holds
from grader.bank.model import Batch
from grader.course.index import ExerciseInfo
from grader.failure import Kind, Note
from grader.feedback.diagnose import Examination
from grader.feedback.inspector import Source, rewrite
from grader.feedback.known_mistakes import Comparison
from grader.feedback.places import main_fix
from grader.grading.attempts import CLOSE, ON_THE_WAY, Credit
from grader.grading.free_answers import beyond_free, is_another_exercise, is_free
from grader.grading.program import Unloadable
from grader.grading.run import CheckResult, ExerciseRun, replay
from grader.grading.samples import wrong_samples
from grader.grading.slips import Slip, slip_behind
from grader.sandbox.worker import Stopped
from grader.worker.starter import TOKEN, bare

# Of the cases that the best free answer gets wrong, the share that a reason must account for.
_WELL_BEYOND = 1 / 2
_ON_SECRET_CASES = {CLOSE: 2 / 3, ON_THE_WAY: 1 / 3}  # less, to leave room for the draw

# A change is small if the function has this many tokens for each that it adds, or is no mere line.
_TOKENS_PER_ADDED, _MORE_THAN_A_LINE = 8, 30
# As `ast.unparse` writes them.
_NO_CODE = re.compile(r"(?m)^ *(def|class|import|from) .*|(?s:\"\"\".*?\"\"\")")


def _right(checked: CheckResult) -> int:
    return checked.batch.size - len(checked.wrong)


class Reason(NamedTuple):
    """Why an answer earns its share, and how to see whether that holds on other cases."""

    share: float
    note: Note | None = None
    accounts_for: Callable[[CheckResult], int] = _right  # how many of a batch's cases
    fix: list[Source] | None = None  # to be made before they are run


_OTHER_TASK = Reason(0.0, Note("other_task"))


def credit_for(exercise: ExerciseInfo, run: ExerciseRun, search: bool) -> Credit:
    """The practice cases give the reason, as in a kit. It must hold on the secret ones too."""
    if run.bank.withholds_answers:  # one example that was found by luck can serve most calls
        return Credit()
    reason = _reason(exercise, run, search)
    if reason.share and not _holds_on_secret_cases(run, reason):
        return Credit(0.0, Note("memorised" if run.main.passed else "worse_on_secret"))
    return Credit(reason.share, reason.note)


def _reason(exercise: ExerciseInfo, run: ExerciseRun, search: bool) -> Reason:
    bank, main = run.bank, run.main
    if main.passed:  # so it was a secret case that failed
        return Reason(CLOSE, Note("right_on_secret"))
    if main.stop:  # how many calls were finished depends on the machine
        return (search and main.stop.reason != "deadline" and _by_fix(exercise, run)) or Reason(0.0)
    wrong = wrong_samples(bank, main)
    diagnosis = Examination(exercise, run, main).diagnosis()
    mistake = diagnosis.mistake if diagnosis and diagnosis.is_listed else ""
    as_listed = partial(_like_mistake, run, mistake)
    # Real work with one bug can give a free answer, such as None. Only its code shows that.
    is_earned = not is_free(bank, main)

    if is_another_exercise(bank, main, wrong):
        return _OTHER_TASK
    if mistake in bank.misconceptions and mistake in dict(bank.symptoms):
        # Junk has this symptom, but so has real work. Only the code tells them apart.
        return (search and _by_fix(exercise, run)) or Reason(0.0)
    if mistake in bank.misconceptions:  # unless one slip of the pen made it look like one
        return (search and _by_fix(exercise, run, most_edits=1)) or _OTHER_TASK

    if is_earned and mistake in bank.slips:
        return Reason(CLOSE, Note("slip"), as_listed)
    if is_earned and (slip := slip_behind(wrong, [] if exercise.is_class else exercise.parameters)):
        return Reason(CLOSE, Note("slip"), partial(_like_slip, run, slip))
    if search and (fixed := _by_fix(exercise, run)):
        return fixed

    if is_earned and mistake:
        return Reason(ON_THE_WAY, Note("listed_mistake"), as_listed)
    if is_earned and beyond_free(bank, main.batch, _right(main)) >= _WELL_BEYOND:
        return Reason(ON_THE_WAY, Note("partly_right", (str(_right(main)), str(main.batch.size))))

    return Reason(0.0)


def _by_fix(exercise: ExerciseInfo, run: ExerciseRun, most_edits: int = 2) -> Reason | None:
    """`return sum(y)` can be one edit from right, but then the search has done the work."""
    if not (fix := main_fix(exercise, run)) or len(fix.kinds) > most_edits:
        return None
    old = Counter(token for *_, before, _ in fix.sources for token in _tokens(before))
    new = Counter(token for *_, after in fix.sources for token in _tokens(after))
    added = max((new - old).total(), len(fix.kinds))
    given = {line.strip() for each in exercise.starters for line in each.split("\n")}
    lines = (line for *_, before, _ in fix.sources for line in bare(before[:5000]).split("\n"))
    own = sum(len(_tokens(line)) for line in lines if line.strip() not in given)
    size = min(old.total(), 2 * own)  # starter code counts for no more than the student's own
    is_small = size >= min(_TOKENS_PER_ADDED * added, _MORE_THAN_A_LINE)
    return Reason(CLOSE, Note("small_fix"), fix=fix.sources) if is_small else None


def _tokens(function: str) -> list[str]:
    """Those of its body. It is a student's text, so it is not parsed in this process."""
    return TOKEN.findall(_NO_CODE.sub("", function[:5000]))


def _like_slip(run: ExerciseRun, slip: Slip, checked: CheckResult) -> int:
    return _right(checked) + sum(map(slip.explains, wrong_samples(run.bank, checked)))


def _like_mistake(run: ExerciseRun, mistake: str, checked: CheckResult) -> int:
    bank = run.bank
    if ways := [number for number, each in enumerate(bank.mistakes) if each.id == mistake]:
        agreements = map(Comparison(bank, checked).agreement, ways)
        return checked.batch.size - min(either - len(same) for same, either in agreements)
    wrong = wrong_samples(bank, checked)
    if mistake == checked.batch.law:
        return _right(checked) + sum(s.step == LAW for s in wrong)
    return _right(checked) + sum(holds(bank, mistake, s.got, s.want, *s.arguments) for s in wrong)


def _holds_on_secret_cases(run: ExerciseRun, reason: Reason) -> bool:
    """It does not for a table of the practice cases, with or without a slip on top."""
    check = run.main.batch.check
    batch = next((each for each in run.bank.batches if each.secret and each.check == check), None)
    if not batch:
        return True
    try:
        known = (each for each in run.checked if each.batch is batch)
        secret = next(known, None) or _afresh(run, batch, reason.fix)
        if secret.stop:
            raise secret.stop
    except Stopped as stop:  # our own deadline takes nothing from the score that a kit shows
        return stop.reason == "deadline" and not run.main.passed
    except Unloadable as error:
        return error.failure.kind is Kind.LATE
    accounted = beyond_free(run.bank, batch, reason.accounts_for(secret))
    return secret.passed or accounted >= _ON_SECRET_CASES[reason.share]


def _afresh(run: ExerciseRun, batch: Batch, fix: list[Source] | None) -> CheckResult:
    with contextlib.closing(run.open_session()) as session:
        if fix:
            session.allow(run.seconds)
            rewrite(session, fix)
        return next(replay(run.bank, [batch], session, run.seconds))
