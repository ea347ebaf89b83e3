"""Symptoms of ways to get a loss wrong."""

import math
from operator import mul
from typing import Any

from grader.answers import is_number, is_sequence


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
