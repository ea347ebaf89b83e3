"""The values of a stage of the working, and whether meeting them elsewhere could be chance."""

from itertools import pairwise
from typing import Any

from grader.answers import is_number, is_sequence

_LARGEST_COUNT = 10  # a whole number up to this may be any counter or index


def as_lists(value: Any) -> Any:
    """Tuples, sets and dicts as lists, the last two in a fixed order and a dict in pairs."""
    if type(value) in (set, dict):
        value = value.items() if type(value) is dict else value
        return sorted(map(as_lists, value), key=repr)
    return list(map(as_lists, value)) if is_sequence(value) else value


def leaves(value: Any) -> list[Any]:
    return [leaf for item in value for leaf in leaves(item)] if is_sequence(value) else [value]


def shape(value: Any) -> list[int]:
    """As numpy gives it. Rows of different lengths count as single items."""
    if not is_sequence(value):
        return []
    inner = list(map(shape, value))
    return [len(value), *(inner[0] if inner and inner.count(inner[0]) == len(inner) else [])]


def rare_numbers(values: Any, arguments: list[Any]) -> set[float]:
    """Those that code does not come by without computing them."""
    numbers = set(filter(is_number, leaves(values))).difference(leaves(arguments))
    return {each for each in numbers if (each % 1 and each != 0.5) or abs(each) > _LARGEST_COUNT}


def is_telling(values: Any, arguments: list[Any]) -> bool:
    """Whether a variable that holds all of these values at once has computed this stage."""
    flat = leaves(values)
    given = [*arguments, *(row for each in arguments if is_sequence(each) for row in each)]
    return bool(rare_numbers(values, arguments)) or not (
        len(flat) < 3
        or {0, 1}.issuperset(flat)
        or all(is_number(a) and b in (a, a + 1) for a, b in pairwise(flat))
        or flat in map(leaves, given)
    )
