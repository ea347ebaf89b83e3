"""Mistakes that any exercise invites, made from its solution: no author has to list them."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, combinations
from operator import add
from typing import Any

from grader.authoring import Exercise
from grader.worker.calls import Step

Change = Callable[[list[Any]], dict[int, Any]]  # from the arguments to new values for some
Columns = list[tuple[Any, ...]]  # for each parameter, its value in every case

_ENOUGH_CASES = 100  # with fewer, as for a fit, such a match would be weak evidence
_PARTS = (
    (slice(-1), "The last {} is left out. Check where the loop ends."),
    (slice(1, None), "The first {} is left out. Indices start at 0."),
    (slice(1), "Only the first {} is used. Is a `return` inside the loop, or an index fixed?"),
    (
        slice(-1, None),
        "Only the last {} counts. Does each pass of the loop replace the result so far, "
        "or does a line that belongs in the loop come after it?",
    ),
)


def is_lookalike(other: Exercise, exercise: Exercise) -> bool:
    """Whether another exercise has the same parameters, but for one at the end."""
    is_too_slow = other.cases < _ENOUGH_CASES <= exercise.cases  # as a fit is, for so many cases
    if other is exercise or isinstance(other.solution, type) or is_too_slow:
        return False
    theirs, names = other.parameters, exercise.parameters
    return theirs in (names, names[:-1]) or theirs[:-1] == names


def on_its_own_arguments(other: Exercise) -> Callable[..., Any]:
    def answer(*args: Any, **kwargs: Any) -> Any:
        with warnings.catch_warnings(action="ignore"):  # the input was not made for it
            known = {name: value for name, value in kwargs.items() if name in other.parameters}
            return other.solution(*args[: len(other.parameters)], **known)

    return answer


def slips(exercise: Exercise, cases: list[list[Step]]) -> Iterator[tuple[Callable[..., Any], str]]:
    names = [f"`{name}`" for name in exercise.parameters]
    columns = list(zip(*(case[0][0] for case in cases)))
    for kind in (_loop_slips, _pairing_slips, _value_slips) if len(cases) >= _ENOUGH_CASES else ():
        for change, sentence in kind(names, columns):
            yield _changed(exercise.solution, change), sentence


def _is_table(values: Sequence[Any]) -> bool:
    """Whether every value is a list of equally long lists."""
    return all(
        type(rows) is list
        and rows
        and all(type(row) is list and len(row) == len(rows[0]) for row in rows)
        for rows in values
    )


def _changed(solution: Callable[..., Any], change: Change) -> Callable[..., Any]:
    def slipped(*args: Any, **kwargs: Any) -> Any:
        new = change(list(args))
        return solution(*(new.get(i, value) for i, value in enumerate(args)), **kwargs)

    return slipped


def _axes(columns: Columns) -> list[tuple[list[int], list[int]]]:
    """What one loop runs over: the lists, and the tables' rows, that are always equally long."""
    axes: dict[tuple[int, ...], tuple[list[int], list[int]]] = {}
    for position, values in enumerate(columns):
        if all(type(value) is list for value in values):
            axes.setdefault(tuple(map(len, values)), ([], []))[0].append(position)
        if _is_table(values):
            axes.setdefault(tuple(len(rows[0]) for rows in values), ([], []))[1].append(position)
    return list(axes.values())


def _loop_slips(names: list[str], columns: Columns) -> Iterator[tuple[Change, str]]:
    for lists, tables in _axes(columns):
        noun, owners = ("column", tables) if tables else ("item", lists)
        listed = " and ".join(names[position] for position in owners)
        for part, sentence in _PARTS:
            yield _cut(lists, tables, part), sentence.format(f"{noun} of {listed}")


def _cut(lists: list[int], tables: list[int], part: slice) -> Change:
    return lambda args: (
        {i: args[i][part] for i in lists} | {i: [row[part] for row in args[i]] for i in tables}
    )


def _pairing_slips(names: list[str], columns: Columns) -> Iterator[tuple[Change, str]]:
    for lists, _ in _axes(columns):
        flat = [i for i in lists if not _is_table(columns[i])]
        for i, j in combinations(flat, 2):
            yield _swapped(i, j), f"{names[i]} and {names[j]} have changed places."
        for i in lists if len(lists) > 1 else ():
            yield (
                _of_one(i, lambda items: items[:1] * len(items)),
                f"The first item of {names[i]} is used at every position. Check its index.",
            )


def _value_slips(names: list[str], columns: Columns) -> Iterator[tuple[Change, str]]:
    for i, (name, values) in enumerate(zip(names, columns)):
        if all(type(value) is int for value in values):
            advice = "Is a bound or a comparison off by one?"
            yield _of_one(i, lambda n: n - 1), f"This is right for one less than {name}. {advice}"
            yield _of_one(i, lambda n: n + 1), f"This is right for one more than {name}. {advice}"
        elif _is_table(values):
            yield (
                _of_one(i, lambda rows: list(accumulate(rows, lambda a, b: list(map(add, a, b))))),
                f"A total runs on from one row of {name} into the next. Start it afresh for each.",
            )
        elif all(type(v) is list and all(item in (0, 1) for item in v) for v in values):
            yield (
                _of_one(i, lambda labels: [1 - label for label in labels]),
                f"The 0s of {name} are treated as 1s, and the 1s as 0s.",
            )


def _swapped(i: int, j: int) -> Change:
    return lambda args: {i: args[j], j: args[i]}


def _of_one(position: int, change: Callable[[Any], Any]) -> Change:
    return lambda args: {position: change(args[position])}
