"""How an exercise must treat its arguments and types: as flags on calls, cases and mistakes."""

import dataclasses
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from grader.authoring import Exercise, Expectation
from grader.authoring.cases import WERE_ARRAYS
from grader.errors import GraderFault
from grader.storage import freeze
from grader.worker.arrays import taking_arrays
from grader.worker.calls import (
    EMPTY_ANSWER,
    EXACT_TYPES,
    HAS_FUNCTIONS,
    IN_PLACE,
    MAY_CHANGE,
    SAME_LISTS,
    Step,
    answer_position,
)

Answered = tuple[list[Step], list[Expectation]]

_OTHER_TYPE: dict[type, type] = {list: tuple, tuple: list, int: float, bool: int}


def called_with_lists(exercise: Exercise) -> Exercise:
    """An exercise that is written for arrays, as one that takes the lists which a bank holds."""
    if not exercise.arrays:
        return exercise
    mistakes = {each: taking_arrays(each) for each in exercise.mistakes}
    return dataclasses.replace(
        exercise,
        solution=taking_arrays(exercise.solution),
        expect=exercise.expect and taking_arrays(exercise.expect),
        working=exercise.working and taking_arrays(exercise.working),
        checks=[
            dataclasses.replace(check, expect=check.expect and taking_arrays(check.expect))
            for check in exercise.checks
        ],
        mistakes={mistakes[each]: sentence for each, sentence in exercise.mistakes.items()},
        slips=[mistakes.get(each, each) for each in exercise.slips],
        misconceptions=[mistakes.get(each, each) for each in exercise.misconceptions],
    )


def flags_of(exercise: Exercise) -> int:
    flags = MAY_CHANGE if exercise.may_change_arguments else 0
    if exercise.exact_types:
        flags |= EXACT_TYPES
    if exercise.in_place:
        flags |= IN_PLACE * (1 + exercise.parameters.index(exercise.in_place))
    return flags


def flagged(step: Step, exercise: Exercise, flags: int) -> Step:
    """The step under today's conventions: a stored one may have been drawn under others."""
    if step[4] & WERE_ARRAYS and not exercise.arrays:
        raise TypeError(
            "a case holds a numpy array. To pass arrays, set arrays=True on the Exercise; to pass "
            "lists, end its strategy with .map(numpy.ndarray.tolist)"
        )
    position = answer_position(flags)
    if position is not None and position >= len(step[0]):
        raise TypeError("the argument that `in_place` names must be given by position")
    return (*step[:4], step[4] & HAS_FUNCTIONS | flags)


def answering_in_place(
    expect: Callable[..., Any], exercise: Exercise, flags: int
) -> Callable[..., Any]:
    """`expect` may return what the argument must hold, or change it as a solution does."""

    def answer(*args: Any, **kwargs: Any) -> Any:
        returned = expect(*args, **kwargs)
        is_in_argument = returned is None or expect is exercise.solution
        return args[answer_position(flags) or 0] if is_in_argument else returned

    return answer


def has_arguments_to_keep(cases: list[list[Step]]) -> bool:
    return any(
        type(value) is list and position != answer_position(flags)
        for case in cases
        for args, kwargs, *_, flags in case
        if not flags & MAY_CHANGE
        for position, value in enumerate((*args, *kwargs.values()))
    )


def with_reuse(ordinary: list[Answered]) -> list[Answered]:
    """Scripts in which the caller empties an answer, and refills and reuses the argument lists."""
    calls = [(steps[0], expected[0]) for steps, expected in ordinary if not steps[0][2]]
    # Neighbours in size often have one shape, which a cache keyed on id and length mixes up.
    calls.sort(key=lambda call: len(freeze(call[0])))
    pairs = [
        (first, second)
        for first, second in pairwise(calls)
        if first[1].example != second[1].example and len(first[0][0]) == len(second[0][0])
    ]
    pairs = pairs[: len(pairs) * 2 // 3 + 1]
    wanted = min(10, len(ordinary) // 10 + 1)
    scripts: list[Answered] = []
    for first, second in pairs[:: max(1, len(pairs) // wanted)][:wanted]:
        plan = [(first, EMPTY_ANSWER), (first, SAME_LISTS), (second, SAME_LISTS), (first, 0)]
        steps = [
            (*step[:4], step[4] & ~(EMPTY_ANSWER | SAME_LISTS) | flags) for (step, _), flags in plan
        ]
        scripts.append((steps, [expectation for (_, expectation), _ in plan]))
    return scripts


def require_an_answer(expected: list[list[Expectation]]) -> None:
    if all(each.kind == "close" and each.example is None for case in expected for each in case):
        raise GraderFault(
            "The solution returns None on every ordinary case, so a body of `pass` "
            'would be right. If it changes an argument, name that: in_place="items".'
        )


def require_one_type(exercise: Exercise, cases: list[Answered]) -> None:
    """`sum([])` is an int by accident, and a student's 0.0 must not fail for that."""
    if not exercise.exact_types or exercise.expect or isinstance(exercise.solution, type):
        return
    answers = {type(each.example) for _, expected in cases for each in expected}
    arguments = _types_in([step[:2] for steps, _ in cases for step in steps])
    if {int, float} <= answers and not {int, float} <= arguments:
        raise GraderFault(
            "The solution returns an int on some cases and a float on others, and "
            "`exact_types` would insist on that. Return one type, or if it is meant, set `expect`."
        )


def _types_in(value: Any) -> set[type]:
    if isinstance(value, (list, tuple, set, dict)):
        parts = value.values() if isinstance(value, dict) else value
        return set[type]().union(*map(_types_in, parts))
    return {type(value)}


def breaches(exercise: Exercise) -> list[tuple[Callable[..., Any], str]]:
    """The mistakes that the exercise's conventions invite, each with its sentence."""
    found: list[tuple[Callable[..., Any], str]] = []
    if exercise.in_place:
        sentence = (
            f"`{exercise.in_place}` is the same after the call. The function must change it in "
            "place: returning a new value, or assigning one to the name, does not change it."
        )
        found.append((lambda *args, **kwargs: None, sentence))
    elif exercise.exact_types and not isinstance(exercise.solution, type):
        sentence = "The value is right, but this exercise also insists on its exact type."
        found.append((lambda *args, **kw: _retyped(exercise.solution(*args, **kw)), sentence))
    return found


def _retyped(answer: Any) -> Any:
    if type(answer) is dict:
        return {key: _retyped(value) for key, value in answer.items()}
    if type(answer) is float and answer.is_integer():
        return int(answer)
    return _OTHER_TYPE[type(answer)](answer) if type(answer) in _OTHER_TYPE else answer
