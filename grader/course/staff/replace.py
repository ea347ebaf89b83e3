"""Make an exercise from a `Replacement` and the exercise that it replaces."""

import dataclasses
import math
from collections.abc import Callable
from copy import deepcopy
from functools import wraps
from typing import Any, NamedTuple

from grader.answers import close
from grader.authoring import Exercise, Expectation, Replacement, Unfair, raises, relatively
from grader.authoring.cases import steps_of
from grader.bank.judge import LAW, verdict, wrong_step
from grader.bank.model import Batch
from grader.bank.staff.build import Builder, right_answers
from grader.errors import GraderFault, UsageError
from grader.worker.values import Raised, decode

_SAMPLE = 20  # cases drawn for each check, to see what still fits
_USUAL = "That is another common definition. This course's differs: read the docstring again."
_HINT = "This course defines it in its own way. Follow the docstring, not the lesson."
_NEEDS_EXPECT = "more than one answer is right, so give the Replacement an `expect` for them"


class Replaced(NamedTuple):
    exercise: Exercise
    dropped_mistakes: int
    dropped_checks: list[str]


def replaced(old: Exercise, new: Replacement) -> Replaced:
    if isinstance(old.solution, type) and "expect" not in new.fields:
        raise UsageError(f"{old.id} is a class, so its Replacement needs an `expect` of its own.")
    if new.fields.get("arrays"):
        raise UsageError(f"{old.id}: for a Replacement, set `arrays` in the course file.")

    def anew(expect: Callable[..., Any]) -> Callable[..., Any]:
        return new.fields.get("expect") or _expecting(new.solution, expect)

    kept: dict[str, Any] = {
        "solution": new.solution,
        "expect": old.expect and anew(old.expect),
        "checks": [dataclasses.replace(c, expect=c.expect and anew(c.expect)) for c in old.checks],
        "working": None,  # its stages lead to the old answer
        "hints": [_HINT],
        "mistakes": {},
        "symptoms": {},
        "slips": [],
        "misconceptions": [],
    }
    exercise = dataclasses.replace(old, **kept | new.fields)
    try:
        comparison = _Comparison(old, exercise)
    except (GraderFault, TypeError) as error:
        raise UsageError(f"{old.id}: {error}") from None
    main = old.all_checks[0].name
    carried = {each: _carried(each, old.solution, new.solution) for each in old.mistakes}
    fitting = {each: new_one for each, new_one in carried.items() if comparison.fits(new_one)}
    sentences = {new_one: old.mistakes[each] for each, new_one in fitting.items()}
    fitting_checks = [each for each in exercise.checks if each.name not in comparison.misfits]
    usual = {old.solution: _USUAL} if comparison.changed else {}
    exercise = dataclasses.replace(
        exercise,
        law=None if main in comparison.lawless and "law" not in new.fields else exercise.law,
        checks=new.fields.get("checks", fitting_checks),
        mistakes={**exercise.mistakes, **usual, **sentences},
        slips=[*exercise.slips, *filter(None, map(fitting.get, old.slips))],
        misconceptions=[
            *exercise.misconceptions,
            *filter(None, map(fitting.get, old.misconceptions)),
        ],
    )
    names = [check.name for check in exercise.checks]
    dropped = [check.name for check in old.checks if check.name not in names]
    return Replaced(exercise, len(old.mistakes) - len(fitting), dropped)


def _carried(
    mistake: Callable[..., Any], old: Callable[..., Any], new: Callable[..., Any]
) -> Callable[..., Any]:
    """The mistake where it strays from the old solution, and the new solution elsewhere."""
    if isinstance(old, type):
        return mistake

    @wraps(mistake)
    def carried(*args: Any, **kwargs: Any) -> Any:
        usual, right = (each(*deepcopy(args), **deepcopy(kwargs)) for each in (old, new))
        answer = mistake(*args, **kwargs)
        return right if close(answer, usual) else answer

    return carried


def _expecting(solution: Callable[..., Any], old_expect: Callable[..., Any]) -> Callable[..., Any]:
    """The new solution's answers, on the inputs that the old exercise found fair."""

    def expect(*args: Any, **kwargs: Any) -> Any:
        old = old_expect(*args, **kwargs)
        kind = old.kind if isinstance(old, Expectation) else "close"
        try:
            answer = solution(*args, **kwargs)
        except Exception as error:
            if kind == "raises":
                return raises(type(error))
            raise
        if kind in ("close", "raises"):
            return answer
        if old.kind == "relative":
            return relatively(answer)
        if old.kind == "judged":
            if verdict(old.judge, answer, *old.detail) is not True:
                raise ValueError(_NEEDS_EXPECT)
            return old
        if any(close(answer, option) for option in old.detail):
            return old
        if len(old.detail) > 1:
            raise Unfair  # a tie, and nobody has said which answers the new definition allows
        return answer

    return expect


class _Comparison:
    """The old exercise and the new, on a sample of the old one's cases."""

    def __init__(self, old: Exercise, new: Exercise) -> None:
        self.misfits: set[str] = set()  # checks that the new solution cannot pass
        self.lawless: set[str] = set()
        self._builder = Builder(new)
        self._batches: list[Batch] = []
        for check in new.all_checks:
            cases = self._builder.admit(check, map(steps_of, check.always_try))
            cases += self._builder.draw(check, "0", min(check.cases, _SAMPLE))
            batch = self._builder.batch(check, cases)
            right = right_answers(new, batch)
            verdicts = (
                wrong_step(self._builder.bank, batch, index, list(map(decode, example)))
                for index, example in enumerate(right)
            )
            if LAW in verdicts:
                self.lawless.add(check.name)
                batch.law = ""
            if check.name in self.lawless or not cases:
                self.misfits.add(check.name)
            if not self._batches or check.name not in self.misfits:
                self._batches.append(batch)
        self.changed = self._failed_by(old.solution).keys()

    def fits(self, mistake: Callable[..., Any]) -> bool:
        """Whether it still fails, and for its own reason alone, so that its sentence holds."""
        failed = self._failed_by(mistake)
        return bool(failed) and all(_is_no_answer(failed[case]) for case in self.changed & failed)

    def _failed_by(self, function: Callable[..., Any]) -> dict[tuple[str, int], Any]:
        """The last answer of each case that it gets wrong, by check and case."""
        return {
            (batch.check, index): decode(answers[-1])
            for batch in self._batches
            for index, answers in self._builder.attempt(function, batch)[0].items()
        }


def _is_no_answer(answer: Any) -> bool:
    """A crash or an overflow is wrong under any definition."""
    return type(answer) is Raised or (type(answer) is float and not math.isfinite(answer))
