"""The kind of input that a check's failures are confined to, such as "`seq` is empty"."""

import heapq
import math
from collections.abc import Callable, Iterator, Sized
from functools import cache
from itertools import combinations, islice
from typing import NamedTuple

from grader.bank.judge import LAW
from grader.bank.model import STATELESS_CHECK, Batch
from grader.course.index import ExerciseInfo
from grader.feedback.properties import ANSWER, Arguments, Property, properties
from grader.feedback.search import spread
from grader.grading.run import CheckResult, ExerciseRun

MAX_LENGTH = 76
# Costs and scores are natural logarithms of odds. A hundred or so properties are tried, so one of
# them will fit a little by chance, and a pair of them more so.
_LEAST_SCORE = 3.0
_COST_OF_AND = 7.0
_COST_OF_OR = 3.0
_FEWEST_OTHERS = 5  # passing cases that the condition sets apart
_PLAIN = 2.0  # the greatest cost of a property that may be joined to another
_SAMPLE = 60
_FINALISTS = 6

Signatures = dict[str, list[str]]  # by method, its parameters after `self`


class Condition(NamedTuple):
    words: str
    cost: float
    holds: Callable[[Arguments], bool]
    # Of the cases that meet it, those that fail. With fewer it only goes along with the cause,
    # and another seed would soon find a failure outside it.
    least_share: float
    names: tuple[str, ...]  # of the arguments that it is about


def condition_of(
    exercise: ExerciseInfo, run: ExerciseRun, failed: CheckResult, signatures: Signatures
) -> Condition | None:
    """The simplest one that holds of each failing case, and sets them apart from the others."""
    if failed.stop or not failed.wrong or failed.batch.check == STATELESS_CHECK:
        return None
    failing, passing = samples(exercise, failed, signatures)
    # Another check's inputs differ in many ways at once, so they are used only for want of better.
    for other in run.checked if failed is not run.main else ():
        if other.passed and not other.batch.secret and other.batch.check != STATELESS_CHECK:
            passing += samples(exercise, other, signatures)[1]
    if len(passing) < _FEWEST_OTHERS:
        return None
    true = (each for each in _screened(failing, passing) if all(map(each.holds, failing)))
    scores = {each: _score(each, failing, passing) for each in islice(true, _FINALISTS)}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= _LEAST_SCORE else None


def only_when(
    exercise: ExerciseInfo, run: ExerciseRun, failed: CheckResult, signatures: Signatures
) -> str | None:
    if not (condition := condition_of(exercise, run, failed, signatures)):
        return None
    practice = run.practice
    is_all_run = len(practice) == sum(not batch.secret for batch in run.bank.batches)
    if is_all_run and not any(each.stop for each in practice):
        failing = (
            one for each in practice if each.wrong for one in samples(exercise, each, signatures)[0]
        )
        if all(map(condition.holds, failing)):
            return f"It fails only when {condition.words}."
    return f"This check fails only when {condition.words}."


def samples(
    exercise: ExerciseInfo, check: CheckResult, signatures: Signatures
) -> tuple[list[Arguments], list[Arguments]]:
    """The arguments of each case that fails, and of each that passes."""
    failing: list[Arguments] = []
    passing: list[Arguments] = []
    for index in range(check.batch.size):
        step = check.wrong.get(index, 0)
        if exercise.is_class:
            arguments = _of_script(check.batch, index, signatures)
        else:
            arguments = _of_call(
                check.batch, index, 0 if step == LAW else step, exercise.parameters
            )
        (failing if index in check.wrong else passing).append(arguments)
    return failing, passing


def _of_call(batch: Batch, index: int, step: int, names: list[str]) -> Arguments:
    args, kwargs = batch.cases[index][step][:2]
    arguments = {f"`{name}`": value for name, value in [*zip(names, args), *kwargs.items()]}
    if type(answer := batch.examples[index][step]) is bool:
        arguments[ANSWER] = answer
    return arguments


def _of_script(batch: Batch, index: int, signatures: Signatures) -> Arguments:
    """The arguments of each method's first call."""
    arguments: Arguments = {}
    for args, kwargs, _, method, _ in batch.cases[index]:
        for name, value in [*zip(signatures.get(method or "__init__", ()), args), *kwargs.items()]:
            arguments.setdefault(f"`{name}` of `{method}`" if method else f"`{name}`", value)
    return arguments


def _screened(failing: list[Arguments], passing: list[Arguments]) -> list[Condition]:
    """The conditions that do best on a sample of the cases: a property, or two joined."""
    scale = len(passing) / len(spread(passing, _SAMPLE))
    all_failing, all_passing = len(failing), len(passing)
    smallest = heapq.nsmallest(_SAMPLE // 6, failing, key=_size)  # where rare failures tend to be
    failing = smallest + spread(failing, _SAMPLE // 3) if all_failing > _SAMPLE // 2 else failing
    passing = spread(passing, _SAMPLE)

    @cache
    def passes(each: Property) -> frozenset[int]:
        return frozenset(index for index, sample in enumerate(passing) if each.holds(sample))

    every = sorted(properties(failing + passing), key=lambda each: each.cost)
    common = [each for each in every if all(map(each.holds, failing))]
    plain = [each for each in every if each.cost <= _PLAIN and each not in common]
    telling = [each for each in common if len(passes(each)) < len(passing)]
    found = [(_alone(each), passes(each)) for each in telling]
    for one, other in combinations([each for each in telling if each.cost <= _PLAIN][:20], 2):
        found.append((_joined(one, other, "and"), passes(one) & passes(other)))
    found += [(_joined(*two, "or"), passes(two[1])) for two in _halves(plain, failing, passing)]
    scores = {
        condition: _surprise(all_failing, len(included) * scale, all_passing) - condition.cost
        for condition, included in found
        if len(condition.words) <= MAX_LENGTH
    }
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _halves(
    candidates: list[Property], failing: list[Arguments], passing: list[Arguments]
) -> Iterator[tuple[Property, Property]]:
    """A property of failing cases alone, and one of the rest, unless those are a few strays."""
    for one in candidates:
        if one.cost <= 1.5 and not any(map(one.holds, passing)) and any(map(one.holds, failing)):
            rest = [each for each in failing if not one.holds(each)]
            for other in candidates:
                if all(map(other.holds, rest)) and (
                    len(rest) >= len(failing) / 2 or not any(map(other.holds, passing))
                ):
                    yield one, other


def _size(arguments: Arguments) -> int:
    return sum(len(each) for each in arguments.values() if isinstance(each, Sized))


def _score(condition: Condition, failing: list[Arguments], passing: list[Arguments]) -> float:
    included = sum(map(condition.holds, passing))
    share = len(failing) / (len(failing) + included)
    if len(passing) - included < _FEWEST_OTHERS or share < condition.least_share:
        return -math.inf
    return _surprise(len(failing), included, len(passing)) - condition.cost


def _surprise(failing: int, included: float, passing: int) -> float:
    """How unlikely it is that chance leaves so few passing cases beside all the failing ones."""
    return _log_choose(failing + passing, failing) - _log_choose(failing + included, failing)


def _alone(one: Property) -> Condition:
    is_natural = one.cost <= 1 or one.names == (ANSWER,)
    return Condition(one.words, one.cost, one.holds, 0.25 if is_natural else 0.5, one.names)


def _joined(one: Property, other: Property, word: str) -> Condition:
    words, cost = f"{one.words} {word} {other.words}", one.cost + other.cost
    names = (*one.names, *other.names)
    if word == "and":
        return Condition(
            words, cost + _COST_OF_AND, lambda x: one.holds(x) and other.holds(x), 0.75, names
        )
    return Condition(
        words, cost + _COST_OF_OR, lambda x: one.holds(x) or other.holds(x), 0.5, names
    )


def _log_choose(total: float, count: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(count + 1) - math.lgamma(total - count + 1)
