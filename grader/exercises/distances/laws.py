"""Laws of distances. Most read four calls, on the pairs (a, b), (b, a), (b, c) and (a, c)."""

from typing import Any

from grader.answers import TOLERANCE


def is_a_metric(answers: list[Any], arguments: list[tuple[Any, ...]]) -> bool:
    there, back, onward, direct = answers
    slack = 4 * TOLERANCE * max(1, *answers)  # each answer may be off by the tolerance
    symmetric = abs(there - back) <= slack
    return bool(symmetric and -slack <= direct <= there + onward + slack)


def is_one_minus_a_metric(answers: list[Any], arguments: list[tuple[Any, ...]]) -> bool:
    return is_a_metric([1 - answer for answer in answers], arguments)


def mirrors_the_text(answers: list[Any], arguments: list[tuple[Any, ...]]) -> bool:
    """The second call's text is the first's, reversed."""
    forward, backward = answers
    return {gram[::-1] for gram in forward} == set(backward)
