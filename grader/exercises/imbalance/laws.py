"""Symptoms of ways to get a ROC curve, or its area, wrong."""

import math
from collections import Counter
from itertools import pairwise
from typing import Any

from grader.answers import TOLERANCE, is_number

_COARSEST_GRID = 10  # thresholds


def breaks_ties(answer: Any, right: float, y_true: list[int], scores: list[float]) -> bool:
    """The area is off by no more than the tied pairs of a 0 and a 1 can account for."""
    rows = Counter(zip(scores, y_true))
    tied = sum(rows[score, 0] * rows[score, 1] for score in set(scores))
    reach = tied / 2 / (y_true.count(0) * y_true.count(1))
    return bool(tied and is_number(answer) and abs(answer - right) <= reach + TOLERANCE)


def lies_on_the_curve(answer: Any, right: Any, *_: Any) -> bool:
    """Every point is on the curve, and they are more than the two ends that any curve has."""
    points, on_curve = ({(round(x, 6), round(y, 6)) for x, y in each} for each in (answer, right))
    return points <= on_curve and len(points) >= min(3, len(on_curve) - 1)


def follows_a_grid(answer: Any, right: Any, y_true: list[int], scores: list[float]) -> bool:
    """There are many points, all on the curve, and none is missing that even steps must meet."""
    points = {(round(x, 6), round(y, 6)) for x, y in answer}
    on_curve = [(round(x, 6), round(y, 6)) for x, y in right]
    if len(answer) < _COARSEST_GRID or not points <= set(on_curve):
        return False
    # The thresholds that give each point lie between two neighbouring scores.
    bounds = pairwise([math.inf, *sorted(set(scores), reverse=True), -math.inf])
    skipped = [bound for point, bound in zip(on_curve, bounds) if point not in points]
    return any(
        all(
            min(above, high) - max(below, low) <= 1.01 * (high - low) / (_COARSEST_GRID - 1)
            for above, below in skipped
        )
        for low, high in [(0.0, 1.0), (min(scores), max(scores))]
    )
