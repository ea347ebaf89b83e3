"""Laws of probabilities, losses and gradients, and symptoms of ways to get them wrong.

Each answer may be off by one tolerance, so a law allows one for every answer that it involves.
"""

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


def loss_is_capped(answer: Any, right: float, weights: Any, X: list[list[float]], *_: Any) -> bool:
    """The loss is too small, though not negative, where some score is far from zero."""
    W = weights if is_sequence(weights[0]) else [weights]
    farthest = max(abs(sum(map(mul, w, x))) for w in W for x in X)
    return is_number(answer) and 0 <= answer < right and farthest > 3
