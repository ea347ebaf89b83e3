"""Broad symptoms of a wrong division of range(n), for when no particular one fits."""

from typing import Any


def _indices(parts: Any) -> list[Any]:
    return sorted(index for part in parts for index in part)


def has_held_out_overlap(answer: Any, *_: Any) -> bool:
    _train, val, test = answer
    return not set(val).isdisjoint(test)


def repeats_an_index(answer: Any, *_: Any) -> bool:
    indices = _indices(answer)
    return len(set(indices)) < len(indices)


def goes_out_of_range(answer: Any, right: Any, n: int, *_: int) -> bool:
    return not set(_indices(answer)) <= set(range(n))


def has_wrong_sizes(answer: Any, right: Any, *_: int) -> bool:
    return len(answer) == len(right) and [*map(len, answer)] != [*map(len, right)]


def has_wrong_count(answer: Any, right: Any, *_: int) -> bool:
    return len(answer) != len(right)


def is_uneven(answer: Any, right: Any, *_: int) -> bool:
    sizes = list(map(len, answer))
    return _indices(answer) == _indices(right) and max(sizes) - min(sizes) > 1
