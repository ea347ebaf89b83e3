"""k nearest neighbours: no training, only a search and a vote.

Of equally distant points the earlier row is nearer. A tied vote goes to the smallest label.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import repeat

from .checks import Vector, as_count, as_list, as_vector, check_lengths, distinct_labels, labels_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .checks import Label

    Distance = Callable[[Any, Any], float]


def _distances(X: Sequence[Any], query: Any, distance: Distance) -> list[float]:
    """The distance from each point to the query, none of which may be NaN or negative."""
    if not callable(distance):
        raise ValueError(f"distance must be a function of two points, not {distance!r}")
    gaps = list(map(distance, X, repeat(query)))
    if math.isnan(sum(gaps)):
        i = list(map(math.isnan, gaps)).index(True)
        raise ValueError(f"the distance from X[{i}] to the query is NaN")
    if (least := min(gaps)) < 0:
        raise ValueError(f"the distance from X[{gaps.index(least)}] to the query is negative")
    return gaps


def nearest_neighbors(X: Sequence[Any], query: Any, k: int, distance: Distance) -> list[int]:
    """The indices of the k points nearest to the query, nearest first.

    >>> nearest_neighbors([[158, 58], [160, 60], [163, 61]], [161, 61], 2, math.dist)
    [1, 2]
    """
    X = as_list("X", X)
    k, gaps = as_count("k", k, 1, len(X)), _distances(X, query, distance)
    return heapq.nsmallest(k, range(len(X)), key=gaps.__getitem__)


def winner(votes: Mapping[Label, float]) -> Label:
    """The label with the most votes; the smallest, if several tie."""
    most = max(votes.values())
    tied = [label for label, vote in votes.items() if vote == most]
    return tied[0] if len(tied) == 1 else distinct_labels("y", tied)[0]


def knn_classify(
    X: Sequence[Any], y: Sequence[Label], query: Any, k: int, distance: Distance
) -> Label:
    """The most frequent label among the k nearest.

    >>> knn_classify([[160, 60], [163, 61], [160, 64]], ["M", "M", "L"], [161, 63], 3, math.dist)
    'M'
    """
    y = labels_for(X, y)
    votes = Counter(y[i] for i in nearest_neighbors(X, query, k, distance))
    return winner(votes)


def knn_regress(X: Sequence[Any], y: Vector, query: Any, k: int, distance: Distance) -> float:
    """The mean value of the k nearest.

    >>> knn_regress([[158], [160], [170]], [58.0, 60.0, 68.0], [161], 2, math.dist)
    59.0
    """
    y = as_vector("y", y)
    check_lengths("y", y, "X", as_list("X", X))
    values = [y[i] for i in nearest_neighbors(X, query, k, distance)]
    return math.fsum(values) / len(values)


def knn_proba(
    X: Sequence[Any], y: Sequence[Label], query: Any, k: int, distance: Distance
) -> dict[Label, float]:
    """Each label's share of the k nearest. Labels that none of them has are left out.

    >>> knn_proba([[0], [1], [2], [3]], ["M", "M", "M", "L"], [0], 4, math.dist)
    {'M': 0.75, 'L': 0.25}
    """
    y = labels_for(X, y)
    votes = Counter(y[i] for i in nearest_neighbors(X, query, k, distance))
    return {label: count / votes.total() for label, count in votes.items()}


def inverse_distances(gaps: Vector) -> list[float]:
    """Weights in proportion to 1 / distance. If some distances are 0, only those have weight.

    >>> inverse_distances([2.0, 8.0]), inverse_distances([0.0, 0.0, 3.0])
    ([1.0, 0.25], [1.0, 1.0, 0.0])
    """
    least = min(gaps)  # least / gap cannot overflow as 1 / gap can
    return [1.0 if gap == least else least / gap for gap in gaps]


def vote_shares(labels: Sequence[Label], weights: Vector) -> dict[Label, float]:
    """Each label's share of the total weight."""
    votes = dict.fromkeys(labels, 0.0)
    for label, weight in zip(labels, weights):
        votes[label] += weight
    total = math.fsum(weights)
    return {label: vote / total for label, vote in votes.items()}


def weighted_knn_proba(
    X: Sequence[Any], y: Sequence[Label], query: Any, k: int, distance: Distance
) -> dict[Label, float]:
    """The same with weights 1 / distance. If some are at distance 0, they alone count.

    >>> weighted_knn_proba([[1], [4]], ["M", "L"], [0], 2, math.dist)
    {'M': 0.8, 'L': 0.2}
    """
    X, y = as_list("X", X), labels_for(X, y)
    nearest = nearest_neighbors(X, query, k, distance)
    weights = inverse_distances([distance(X[i], query) for i in nearest])
    return vote_shares([y[i] for i in nearest], weights)
