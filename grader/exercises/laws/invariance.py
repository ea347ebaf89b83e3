"""Laws about what must stay the same when rows are reordered, repeated or weighted."""

from typing import Any

from grader.answers import TOLERANCE, close

_SLACK = 4 * TOLERANCE  # each answer may be off by the tolerance, and one may then be doubled


def is_unchanged(answers: list[Any], arguments: list[tuple[Any, ...]]) -> bool:
    return all(close(answer, answers[0], _SLACK, _SLACK) for answer in answers)


def counts_are_doubled(answers: list[Any], arguments: list[tuple[Any, ...]]) -> bool:
    """The calls are on some rows, the same rows reordered, and every row twice."""
    counts, reordered, doubled = answers
    twice = [[2 * count for count in row] for row in counts]
    return close(reordered, counts, _SLACK, _SLACK) and close(doubled, twice, _SLACK, _SLACK)


def classes_weigh_the_same(answers: list[Any], arguments: list[tuple[Any, ...]]) -> bool:
    [(of_zeros, of_ones)], [(y,)] = answers, arguments
    return close(of_zeros * y.count(0), of_ones * y.count(1), _SLACK, _SLACK * len(y))
