"""k nearest neighbours: no training, only a search and a vote.

Of equally distant points the earlier row is nearer. A tied vote goes to the smallest label.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence

from .checks import Vector, as_count, as_list, as_vector, check_lengths, distinct_labels
from .search import Neighbors, scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from .search import Distance

    Label = TypeVar("Label", bound=Hashable)


def vote_weights(neighbors: Neighbors, by_distance: bool) -> list[float]:
    """Each neighbour's say: equal, or in proportion to 1 / distance."""
    nearest = neighbors[0][0]
    if not by_distance:
        return [1.0] * len(neighbors)
    # nearest / gap cannot overflow as 1 / gap can. If the nearest is at 0, only its equals count.
    return [1.0 if gap == nearest else nearest / gap for gap, _ in neighbors]


def vote_shares(
    neighbors: Neighbors, y: Sequence[Label], by_distance: bool = False
) -> dict[Label, float]:
    """Each label's share of the neighbours' votes."""
    weights = vote_weights(neighbors, by_distance)
    votes: dict[Label, float] = {}
    for (_, i), weight in zip(neighbors, weights):
        votes[y[i]] = votes.get(y[i], 0.0) + weight
    total = math.fsum(weights)
    return {label: vote / total for label, vote in votes.items()}


def winner(votes: dict[Label, float]) -> Label:
    """The label with the most votes; the smallest, if several tie."""
    most = max(votes.values())
    tied = [label for label, vote in votes.items() if vote == most]
    return tied[0] if len(tied) == 1 else distinct_labels("y", tied)[0]


def mean_value(neighbors: Neighbors, y: Vector, by_distance: bool = False) -> float:
    """The weighted mean of the neighbours' values."""
    weights = vote_weights(neighbors, by_distance)
    return math.fsum(w * y[i] for w, (_, i) in zip(weights, neighbors)) / math.fsum(weights)


def _search(X: Sequence[Any], query: Any, k: int, distance: Distance) -> Neighbors:
    points = as_list("X", X)
    if not callable(distance):
        raise ValueError(f"distance must be a function of two points, not {distance!r}")
    return scan(points, query, as_count("k", k, 1, len(points)), distance)


def labels_for(X: Sequence[Any], y: Sequence[Label]) -> list[Label]:
    """One class label for each point, checked."""
    labels = as_list("y", y)
    distinct_labels("y", labels)
    check_lengths("y", labels, "X", as_list("X", X))
    return labels


def nearest_neighbors(X: Sequence[Any], query: Any, k: int, distance: Distance) -> list[int]:
    """The indices of the k points nearest to the query, nearest first.

    >>> nearest_neighbors([[158, 58], [160, 60], [163, 61]], [161, 61], 2, math.dist)
    [1, 2]
    """
    return [i for _, i in _search(X, query, k, distance)]


def knn_classify(
    X: Sequence[Any], y: Sequence[Label], query: Any, k: int, distance: Distance
) -> Label:
    """The most frequent label among the k nearest.

    >>> knn_classify([[160, 60], [163, 61], [160, 64]], ["M", "M", "L"], [161, 63], 3, math.dist)
    'M'
    """
    return winner(knn_proba(X, y, query, k, distance))


def knn_regress(X: Sequence[Any], y: Vector, query: Any, k: int, distance: Distance) -> float:
    """The mean value of the k nearest.

    >>> knn_regress([[158], [160], [170]], [58.0, 60.0, 68.0], [161], 2, math.dist)
    59.0
    """
    values = as_vector("y", y)
    check_lengths("y", values, "X", as_list("X", X))
    return mean_value(_search(X, query, k, distance), values)


def knn_proba(
    X: Sequence[Any], y: Sequence[Label], query: Any, k: int, distance: Distance
) -> dict[Label, float]:
    """Each label's share of the k nearest. Labels that none of them has are left out.

    >>> knn_proba([[0], [1], [2], [3]], ["M", "M", "M", "L"], [0], 4, math.dist)
    {'M': 0.75, 'L': 0.25}
    """
    return vote_shares(_search(X, query, k, distance), labels_for(X, y))


def weighted_knn_proba(
    X: Sequence[Any], y: Sequence[Label], query: Any, k: int, distance: Distance
) -> dict[Label, float]:
    """The same with weights 1 / distance. If some are at distance 0, they alone count.

    >>> weighted_knn_proba([[1], [4]], ["M", "L"], [0], 2, math.dist)
    {'M': 0.8, 'L': 0.2}
    """
    return vote_shares(_search(X, query, k, distance), labels_for(X, y), by_distance=True)
