"""The kind of input that a check's failures are confined to, such as "`seq` is empty"."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

from grader.bank.judge import LAW
from grader.bank.model import STATELESS_CHECK, Batch
from grader.course.index import ExerciseInfo
from grader.feedback.properties import ANSWER, Arguments, Property, properties
from grader.grading.run import CheckResult, ExerciseRun

MAX_LENGTH = 90
# Costs and scores are natural logarithms of odds. A hundred or so properties are tried, so one of
# them will fit a little by chance, and a pair of them more so.
_LEAST_SCORE = 3.0
_COST_OF_AND = 7.0
_COST_OF_OR = 3.0
_FEWEST_OTHERS = 5  # passing cases that the condition sets apart
_LEAST_SHARE = 0.3  # of the cases that meet the condition, those that fail

Signatures = dict[str, list[str]]  # by method, its parameters after `self`


class Condition(NamedTuple):
    words: str
    holds: Callable[[Arguments], bool]


def condition_of(
    exercise: ExerciseInfo, run: ExerciseRun, failed: CheckResult, signatures: Signatures
) -> Condition | None:
    """The simplest one that holds of each failing case, and sets them apart from the others."""
    if failed.stop or not failed.wrong or failed.batch.check == STATELESS_CHECK:
        return None
    failing, passing = samples(exercise, failed, signatures)
    for other in run.outcomes:
        if other.passed and not other.batch.secret and other.batch.check != STATELESS_CHECK:
            passing += samples(exercise, other, signatures)[1]
    if len(passing) < _FEWEST_OTHERS:
        return None
    scored = (each for each in _scored(failing, passing) if len(each[1].words) <= MAX_LENGTH)
    score, best = max(scored, key=lambda each: each[0], default=(0.0, None))
    return best if score >= _LEAST_SCORE else None


def only_when(
    exercise: ExerciseInfo, run: ExerciseRun, failed: CheckResult, signatures: Signatures
) -> str | None:
    if not (condition := condition_of(exercise, run, failed, signatures)):
        return None
    practice = [each for each in run.outcomes if not each.batch.secret]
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
    expected = batch.expected[index][step]
    return arguments | {ANSWER: expected.example} if expected.kind == "close" else arguments


def _of_script(batch: Batch, index: int, signatures: Signatures) -> Arguments:
    """The arguments of each method's first call."""
    arguments: Arguments = {}
    for args, kwargs, _, method, _ in batch.cases[index]:
        for name, value in [*zip(signatures.get(method or "__init__", ()), args), *kwargs.items()]:
            arguments.setdefault(f"`{name}` of `{method}`" if method else f"`{name}`", value)
    return arguments


def _scored(
    failing: list[Arguments], passing: list[Arguments]
) -> Iterator[tuple[float, Condition]]:
    """Each condition that holds of all the failing cases: a property, or two joined."""

    @cache
    def passes(each: Property) -> frozenset[int]:
        return frozenset(index for index, sample in enumerate(passing) if each.holds(sample))

    def score(included: frozenset[int], cost: float) -> float:
        """How unlikely it is that chance puts every failure among the cases that are included."""
        count, size = len(failing), len(failing) + len(included)
        if len(passing) - len(included) < _FEWEST_OTHERS or count < _LEAST_SHARE * size:
            return -math.inf
        return _log_choose(count + len(passing), count) - _log_choose(size, count) - cost

    every = sorted(properties(failing + passing), key=lambda each: each.cost)
    common = [each for each in every if all(map(each.holds, failing))]
    for each in common:
        yield score(passes(each), each.cost), Condition(each.words, each.holds)
    telling = [each for each in common if len(passes(each)) < len(passing)]
    for one, other in combinations(telling[:30], 2):
        cost = one.cost + other.cost + _COST_OF_AND
        yield score(passes(one) & passes(other), cost), _joined(one, other, "and")
    sure = [each for each in every if each not in common and not any(map(each.holds, passing))]
    for one in [each for each in sure if any(map(each.holds, failing))][:12]:
        rest = [sample for sample in failing if not one.holds(sample)]
        for other in every:
            if other not in common and all(map(other.holds, rest)):
                # Each half must stand up by itself, or it only mops up a few stray failures.
                size = len(rest) + len(passes(other))
                alone = _log_choose(len(rest) + len(passing), len(rest)) - _log_choose(
                    size, len(rest)
                )
                if alone - other.cost >= _LEAST_SCORE and len(rest) >= _LEAST_SHARE * size:
                    cost = one.cost + other.cost + _COST_OF_OR
                    yield score(passes(other), cost), _joined(one, other, "or")


def _joined(one: Property, other: Property, word: str) -> Condition:
    combine = all if word == "and" else any
    return Condition(
        f"{one.words} {word} {other.words}",
        lambda arguments: combine(each.holds(arguments) for each in (one, other)),
    )


def _log_choose(total: int, count: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(count + 1) - math.lgamma(total - count + 1)
