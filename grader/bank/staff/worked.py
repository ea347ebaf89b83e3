"""Choose the cases whose working a bank keeps."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

from grader.answers import close, is_number, is_sequence
from grader.bank.model import Batch, Stages
from grader.bank.stages import as_lists, is_telling, leaves, shape
from grader.errors import GraderFault
from grader.storage import freeze
from grader.worker.batches import replay
from grader.worker.calls import IN_PLACE, arguments_of
from grader.worker.values import ITSELF, Raised, decode

_MOST_CASES = 24  # so that a bug which shows on one input in ten has one
_MOST_GIVEN, _MOST_IN_A_STAGE, _LONGEST_ROW = 45, 30, 8  # numbers or strings


def worked_cases(working: Callable[..., Any], batch: Batch) -> dict[int, list[Stages]]:
    """By index, each call's stages on a few small cases, the clearest first."""
    ranked = []
    for index, case in enumerate(batch.cases):
        arguments = as_lists([each for step in case for each in arguments_of(step)])
        if len(leaves(arguments)) > _MOST_GIVEN:
            continue
        calls = freeze([[(*step[:4], step[4] % IN_PLACE) for step in case]])
        answers, _ = next(replay(working, calls, batch.seed))
        steps = [_stages(decode(answer), step[:2]) for answer, step in zip(answers, case)]
        last = list(steps[-1].values())
        shapes = list(map(shape, arguments + last))
        is_square = any(len(set(each)) < len(each) for each in shapes)
        has_twins = any(close(leaves(a), leaves(b)) for a, b in combinations(last, 2))
        is_shown = all(_can_be_shown(values) for each in steps for values in each.values())
        if last and is_shown and not (is_square or has_twins):
            ranked.append((_blemishes(last, arguments), index, steps))
    return {index: steps for _, index, steps in sorted(ranked)[:_MOST_CASES]}


def _blemishes(stages: list[Any], arguments: list[Any]) -> int:
    """What hides a mistake, or a stage that is right: values all alike, faint or commonplace."""
    lists = [each for each in stages + arguments if is_sequence(each) and each]
    alike = sum(1 in shape(each) or each.count(each[0]) == len(each) for each in lists)
    faint = sum(1e-12 < abs(each) < 0.001 for each in filter(is_number, leaves(stages)))
    plain = sum(not is_telling(s, arguments) if is_sequence(s) else s in (0, 1) for s in stages)
    return alike + faint + plain


def _stages(answer: Any, call: Any) -> Stages:
    if answer is None or answer == ITSELF:
        return {}
    if type(answer) is dict and all(type(name) is str for name in answer):
        stages = {name: as_lists(values) for name, values in answer.items()}
        if {*map(type, leaves([*stages.values()]))} <= {int, float, bool, str}:
            return stages
    raise GraderFault(
        f"`working` {'raised' if type(answer) is Raised else 'returned'} {answer!r:.300} on "
        f"{call!r:.300} (arguments, keywords). It must return a dict from each stage's name to "
        "numbers or strings, or to lists, tuples, sets or dicts of them."
    )


def _can_be_shown(values: Any) -> bool:
    flat = leaves(values)
    is_finite = all(is_number(each) or type(each) is str for each in flat)
    is_small = len(flat) <= _MOST_IN_A_STAGE and max(shape(values), default=0) <= _LONGEST_ROW
    return bool(flat) and is_finite and is_small
