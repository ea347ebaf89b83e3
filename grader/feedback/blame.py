"""Name a broken earlier exercise, but only if a failing call went through it and it is at fault.

No solution is at hand in a kit, so the evidence is that it goes wrong here in the way that it
goes wrong on its own cases.
"""

import contextlib
from collections.abc import Iterator

from grader.bank.model import UNCHANGED_CHECK, Batch
from grader.course.index import ExerciseInfo
from grader.feedback.explain import Shown
from grader.grading.attempts import Attempt, Grading
from grader.grading.program import Unloadable
from grader.grading.run import CheckResult, ExerciseRun
from grader.worker.channel import ENTERED, SUBSTITUTES_USED
from grader.worker.values import Raised

_SECONDS_FOR_A_HANG = 0.1  # enough to see where it is stuck
_RETURNED, _STOPPED = "returned", "stopped"


def at_fault(grading: Grading, exercise: ExerciseInfo, run: ExerciseRun, shown: Shown) -> list[str]:
    if shown.checked.batch.secret or not (broken := grading.broken_needs(exercise)):
        return []
    case = shown.case or _changing_case(shown.checked)
    if case is None:
        return []
    with (
        contextlib.suppress(Unloadable),
        contextlib.closing(grading.program.open_with_substitutes(exercise, broken)) as session,
    ):
        session.allow(_SECONDS_FOR_A_HANG if shown.checked.stop else run.seconds)
        repeated = CheckResult(run.bank, case, session)
        marks = session.worker.progress()
        ending = _STOPPED if repeated.stop else next(_endings(repeated), _RETURNED)
        guilty = [
            need
            for need, slot in zip(broken, SUBSTITUTES_USED)
            if marks[slot]
            and _fails_so(
                grading.attempt_at(need), ending if marks[slot] == ENTERED else None, shown
            )
        ]
        # One that builds on another of them may only be passing the mistake on.
        needs = {each: grading.course.exercises[each].needs for each in guilty}
        return [each for each in guilty if needs.keys().isdisjoint(needs[each])]
    return []


def _changing_case(checked: CheckResult) -> Batch | None:
    for index in checked.replies.changed:
        return checked.batch.excerpt([(index, n) for n in range(len(checked.batch.cases[index]))])
    return None


def _fails_so(earlier: Attempt, ending: str | None, shown: Shown) -> bool:
    """`ending` is how the call ended inside the earlier exercise, or None if that returned."""
    if not earlier.run:  # it is still to do, or cannot be loaded
        return True
    practice = [each for each in earlier.run.outcomes if not each.batch.secret]
    if ending == _STOPPED:
        return any(each.stop for each in practice)
    if ending:
        return any(ending in _endings(each) for each in practice)
    if shown.failure.check == UNCHANGED_CHECK:
        return any(each.replies.changed for each in practice)
    # Its wrong answers must be common enough, on such inputs, to account for these failures.
    here = shown.checked
    alike = (
        each for each in practice if each is practice[0] or each.batch.check == here.batch.check
    )
    needed = 0.5 if here.stop else len(here.wrong) / here.batch.size / 2
    return any([*_endings(each)].count(_RETURNED) >= needed * each.batch.size for each in alike)


def _endings(checked: CheckResult) -> Iterator[str]:
    """For each wrong case, the exception's name, or that it returned."""
    for index, step in checked.wrong.items():
        answer = checked.answers(index)[step]
        yield answer.kinds[0] if type(answer) is Raised else _RETURNED
