"""Laws of probabilities, losses and gradients, and symptoms of ways to get them wrong.

Each answer may be off by one tolerance, so a law allows one for every answer that it involves.
"""

import math
from operator import mul
from typing import Any

from grader.answers import TOLERANCE, close, is_number, is_sequence

_SLACK = 1.01 * TOLERANCE


def answers_agree(answers: list[Any], _: object) -> bool:
    return close(answers[1], answers[0], 2 * _SLACK, 2 * _SLACK)


def answers_add_up_to_one(answers: list[Any], _: object) -> bool:
    return bool(abs(sum(answers) - 1) <= len(answers) * _SLACK)


def same_distribution(answers: list[Any], arguments: object) -> bool:
    return answers_add_up_to_one(answers[0], arguments) and answers_agree(answers, arguments)


def is_permuted_distribution(answers: list[Any], arguments: object) -> bool:
    return same_distribution([sorted(answer) for answer in answers], arguments)


def agree_and_cancel_over_classes(answers: list[Any], arguments: object) -> bool:
    return answers_agree(answers, arguments) and all(
        abs(sum(column)) <= _SLACK * sum(max(1.0, abs(slope)) for slope in column)
        for column in zip(*answers[0])
    )


def loss_is_capped(
    answer: Any, right: float, weights: Any, X: list[list[float]], y: list[int], *_: Any
) -> bool:
    """The loss is too small, by no more than the rows with a confident error can account for."""
    W = weights if is_sequence(weights[0]) else [[0.0] * len(weights), weights]
    by_row = [[sum(map(mul, w, x)) for w in W] for x in X]
    behind = [max(scores) - scores[label] for scores, label in zip(by_row, y)]
    if not (is_number(answer) and 0 <= answer < right and max(behind) > 1):
        return False
    # A floor on the probability matters less by a factor of e for each unit of score above it.
    return bool(right - answer <= sum(gap if gap > 11 else math.exp(gap - 11) for gap in behind))
