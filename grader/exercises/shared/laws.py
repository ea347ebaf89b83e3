"""Laws about what stays the same when inputs are reordered, repeated, shifted or weighted."""

from typing import Any

from grader.answers import TOLERANCE, close

_SLACK = 4 * TOLERANCE  # each answer may be off by the tolerance, and one may then be doubled
_SLACK_PER_TERM = 1.01 * TOLERANCE  # of a sum of answers


def answers_agree(answers: list[Any], arguments: object) -> bool:
    return all(close(answer, answers[0], _SLACK, _SLACK) for answer in answers)


def counts_are_doubled(answers: list[Any], arguments: list[tuple[Any, ...]]) -> bool:
    """The calls are on some rows, the same rows reordered, and every row twice."""
    counts, reordered, doubled = answers
    twice = [[2 * count for count in row] for row in counts]
    return close(reordered, counts, _SLACK, _SLACK) and close(doubled, twice, _SLACK, _SLACK)


def classes_weigh_the_same(answers: list[Any], arguments: list[tuple[Any, ...]]) -> bool:
    [(of_zeros, of_ones)], [(y,)] = answers, arguments
    return close(of_zeros * y.count(0), of_ones * y.count(1), _SLACK, _SLACK * len(y))


def answers_add_up_to_one(answers: list[Any], _: object) -> bool:
    return bool(abs(sum(answers) - 1) <= len(answers) * _SLACK_PER_TERM)


def same_distribution(answers: list[Any], arguments: object) -> bool:
    return answers_add_up_to_one(answers[0], arguments) and answers_agree(answers, arguments)


def is_permuted_distribution(answers: list[Any], arguments: object) -> bool:
    return same_distribution([sorted(answer) for answer in answers], arguments)


def agree_and_cancel_over_classes(answers: list[Any], arguments: object) -> bool:
    return answers_agree(answers, arguments) and all(
        abs(sum(column)) <= _SLACK_PER_TERM * sum(max(1.0, abs(slope)) for slope in column)
        for column in zip(*answers[0])
    )
