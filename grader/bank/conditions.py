"""Kinds of input. Code that fails on just one kind has shown where its mistake is."""

import math
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

from grader.authoring import Exercise
from grader.bank.slips import Columns, arguments_in, is_table, parameters_of
from grader.worker.calls import Step

Tests = dict[str, Callable[[Any], bool]]

_SEVERAL = "Check the indices in the loop, and what each pass adds to, replaces or resets."
_BRANCH = "Follow the path that your code takes there."

_OF_NUMBERS: Tests = {
    f"is negative. {_BRANCH}": lambda x: x < 0,
    f"is not negative. {_BRANCH}": lambda x: x >= 0,
    f"is not 0. {_BRANCH}": lambda x: x != 0,
    f"is infinite. {_BRANCH}": math.isinf,
    f"is finite. {_BRANCH}": math.isfinite,
}
_OF_COUNTS: Tests = {f"is above 1. {_SEVERAL}": lambda n: n > 1}
_OF_LISTS: Tests = {
    f"has more than one item. {_SEVERAL}": lambda items: len(items) > 1,
    "holds strings. Does the code take its items for numbers?": lambda items: (
        str in map(type, items)
    ),
    "holds equal items. Are they merged, looked up by value, or treated as a special case?": (
        lambda items: any(type(x) in (float, list) and x in items[:i] for i, x in enumerate(items))
    ),
    "holds a number above 10. Does a step size, or a constant, suit only small ones?": (
        lambda items: any(type(item) is float and item > 10 for item in items)
    ),
    "holds a negative number. Check what the code assumes about signs.": lambda items: any(
        type(item) is float and item < 0 for item in items
    ),
}
_OF_TABLES: Tests = {f"has more than one column. {_SEVERAL}": lambda rows: len(rows[0]) > 1}


def conditions(exercise: Exercise, cases: list[list[Step]]) -> list[tuple[str, set[int]]]:
    """For each kind of input, the words that follow "only when", and the cases of that kind."""
    if isinstance(exercise.solution, type):
        return []
    names, columns = parameters_of(exercise), arguments_in(cases)
    return [
        (words, {index for index, holds in enumerate(truths) if holds})
        for words, truths in (*_of_each(names, columns), *_of_sizes(names, columns))
        if any(truths) and not all(truths)
    ]


def _of_each(names: list[str], columns: Columns) -> Iterator[tuple[str, list[bool]]]:
    for name, values in zip(names, columns):
        for words, test in _tests_for(values).items():
            yield f"`{name}` {words}", list(map(test, values))


def _tests_for(values: tuple[Any, ...]) -> Tests:
    kinds = set(map(type, values))
    if kinds <= {int, float}:
        return _OF_COUNTS if kinds == {int} else _OF_NUMBERS
    if kinds == {list}:
        return _OF_LISTS | _OF_TABLES if is_table(values) else _OF_LISTS
    if kinds == {str} and len(set(values)) <= 4:
        return {f'is "{option}". {_BRANCH}': option.__eq__ for option in sorted(set(values))}
    return {}


def _of_sizes(names: list[str], columns: Columns) -> Iterator[tuple[str, list[bool]]]:
    sizes: dict[tuple[int, ...], str] = {}
    for name, values in zip(names, columns):
        if all(type(value) in (list, str) for value in values):
            sizes.setdefault(tuple(map(len, values)), f"len({name})")
        elif all(type(value) is int for value in values):
            sizes.setdefault(values, name)
        if is_table(values):
            sizes.setdefault(tuple(len(rows[0]) for rows in values), f"len({name}[0])")
    varying = [(each, name) for each, name in sizes.items() if len(set(each)) > 1]
    for (these, one), (those, other) in combinations(varying, 2):
        words = f"{one} differs from {other}. Is one used where the other is meant?"
        yield words, [a != b for a, b in zip(these, those)]
