"""Choosing a model fairly: put columns on one scale, hold rows out, and cross-validate."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import partial

from .checks import (
    Matrix,
    Vector,
    as_count,
    as_list,
    as_matrix,
    as_vector,
    check_lengths,
    encode_labels,
)
from .knn import nearest_neighbors, winner
from .linalg import dot
from .search import KDTree, Space

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .knn import Distance

Folds = Sequence[Sequence[int]]


def mean_and_std(column: Vector) -> tuple[float, float]:
    """The mean, and the root of the mean squared distance from it."""
    n = len(column)
    if column.count(column[0]) == n:
        return column[0], 0.0  # a rounded mean could miss the value, and so invent a spread
    mean = math.fsum(column) / n
    deviations = [x - mean for x in column]
    return mean, math.sqrt(dot(deviations, deviations) / n)


def column_stats(X: Matrix) -> tuple[list[float], list[float]]:
    """Each column's mean and population standard deviation (dividing by n).

    >>> column_stats([[158.0, 0.1], [170.0, 0.1]])
    ([164.0, 0.1], [6.0, 0.0])
    """
    X = as_matrix("X", X)
    means, stds = zip(*[mean_and_std(column) for column in zip(*X)])
    return list(means), list(stds)


def _as_scaling(X: Matrix, means: Vector, stds: Vector) -> tuple[Matrix, Vector, Vector]:
    X, means, stds = as_matrix("X", X), as_vector("means", means), as_vector("stds", stds)
    check_lengths("means", means, "a row of X", X[0])
    check_lengths("stds", stds, "a row of X", X[0])
    if min(stds) < 0:
        raise ValueError(f"stds holds {min(stds)}, but a standard deviation is never negative")
    return X, means, stds


def standardize(X: Matrix, means: Vector, stds: Vector) -> list[list[float]]:
    """New rows of (x − mean) / std. Where std is 0, the column is only centred.

    >>> standardize([[158.0, 7.0]], [164.0, 5.0], [6.0, 0.0])
    [[-1.0, 2.0]]
    """
    X, means, stds = _as_scaling(X, means, stds)
    return [[(x - mean) / (std or 1.0) for x, mean, std in zip(row, means, stds)] for row in X]


def shuffled(n: int, seed: int) -> list[int]:
    """range(n) in an order that depends on the seed alone."""
    from random import Random  # slow to import, and most programs never shuffle

    return Random(as_count("seed", seed, -math.inf)).sample(range(n), n)


def split_indices(
    n: int, n_val: int, n_test: int, seed: int
) -> tuple[list[int], list[int], list[int]]:
    """A random partition of range(n) into training, validation and test rows.

    >>> [len(part) for part in split_indices(10, 2, 3, seed=0)]
    [5, 2, 3]
    """
    n = as_count("n", n, 1)
    n_val = as_count("n_val", n_val, 0, n - 1)
    n_test = as_count("n_test", n_test, 0, n - 1 - n_val)
    rows = shuffled(n, seed)
    return rows[n_val + n_test :], rows[:n_val], rows[n_val : n_val + n_test]


def k_fold(n: int, n_folds: int, *, seed: int | None = None) -> list[list[int]]:
    """range(n) dealt out like cards into folds whose sizes differ by at most 1.

    With a seed, the rows are shuffled first.

    >>> k_fold(5, 2)
    [[0, 2, 4], [1, 3]]
    """
    n_folds = as_count("n_folds", n_folds, 2, as_count("n", n, 2))
    rows = list(range(n)) if seed is None else shuffled(n, seed)
    return [rows[start::n_folds] for start in range(n_folds)]


def _as_folds(folds: Folds, n: int) -> list[list[int]]:
    checked = [
        [as_count(f"an index in folds[{f}]", i, 0, n - 1) for i in as_list(f"folds[{f}]", fold)]
        for f, fold in enumerate(as_list("folds", folds))
    ]
    if len(checked) < 2 or sorted(i for fold in checked for i in fold) != list(range(n)):
        raise ValueError(f"folds must be two or more lists that hold each of the {n} rows once")
    return checked


def _as_validation(
    X: Sequence[Any], y: Sequence[Hashable], candidates: Sequence[int], folds: Folds, space: Space
) -> tuple[Sequence[Any], list[int], list[int], Folds]:
    """The arguments, checked, with the labels numbered in sorted order."""
    X, (_, codes) = space.points(X), encode_labels(y, fewest=1)
    check_lengths("y", codes, "X", X)
    folds = _as_folds(folds, len(X))
    fewest = len(X) - max(map(len, folds))
    return X, codes, [as_count("k", k, 1, fewest) for k in as_list("candidates", candidates)], folds


def _neighbor_labels(
    X: Sequence[Any], y: list[int], k: int, folds: Folds, space: Space
) -> list[list[int]]:
    """For each row, the labels of the k nearest rows outside its fold, nearest first."""
    labels: list[list[int]] = [[] for _ in X]
    for fold in folds:
        train = sorted(set(range(len(X))).difference(fold))
        points = [X[i] for i in train]
        nearest = partial(nearest_neighbors, points, k=k, distance=space.distance)
        if space.suits_a_tree(points, k):  # it finds the same neighbours, sooner
            nearest = partial(KDTree(points, space.distance).nearest, k=k)
        for i in fold:
            labels[i] = [y[train[j]] for j in nearest(space.query(X[i]))]
    return labels


def _mean_accuracy(y: list[int], predicted: Sequence[int], folds: Folds) -> float:
    """The mean over the folds of the share of a fold's rows that are predicted right."""
    # Every fold is worth the same whole number of points, so that equal means tie exactly.
    worth = math.lcm(*map(len, folds))
    points = [sum([predicted[i] == y[i] for i in fold]) * worth // len(fold) for fold in folds]
    return sum(points) / (worth * len(folds))


def cross_val_accuracy(
    X: Sequence[Any], y: Sequence[Hashable], k: int, folds: Folds, distance: str | Distance
) -> float:
    """The mean over the folds of kNN's accuracy on the fold, trained on all the other rows.

    >>> cross_val_accuracy([[0], [1], [3], [9]], [0, 0, 1, 1], 1, [[0, 2], [1, 3]], math.dist)
    0.75
    """
    space = Space(distance)
    X, y, (k,), folds = _as_validation(X, y, [k], folds, space)
    predicted = [winner(Counter(labels)) for labels in _neighbor_labels(X, y, k, folds, space)]
    return _mean_accuracy(y, predicted, folds)


def _leaders(labels: list[int]) -> Iterator[int]:
    """The winner after one vote, after two, and so on.

    >>> list(_leaders([1, 0, 1]))
    [1, 0, 1]
    """
    votes, leader = dict.fromkeys(labels, 0), labels[0]
    for label in labels:
        votes[label] += 1
        if (votes[label], leader) > (votes[leader], label):  # a tie goes to the smaller
            leader = label
        yield leader


def accuracy_by_k(
    X: Sequence[Any],
    y: Sequence[Hashable],
    candidates: Sequence[int],
    folds: Folds,
    distance: str | Distance,
) -> dict[int, float]:
    """`cross_val_accuracy` for each candidate k, from a single neighbour search per row."""
    space = Space(distance)
    X, y, candidates, folds = _as_validation(X, y, candidates, folds, space)
    neighbors = _neighbor_labels(X, y, max(candidates), folds, space)
    predicted_by_k = list(zip(*map(_leaders, neighbors)))
    return {k: _mean_accuracy(y, predicted_by_k[k - 1], folds) for k in candidates}


def choose_k(
    X: Sequence[Any],
    y: Sequence[Hashable],
    candidates: Sequence[int],
    folds: Folds,
    distance: str | Distance,
) -> int:
    """The candidate with the highest `cross_val_accuracy`; the first, if several tie.

    >>> choose_k([[0], [1], [8], [9]], [0, 0, 1, 1], [3, 1], [[0], [1], [2], [3]], math.dist)
    1
    """
    accuracies = accuracy_by_k(X, y, candidates, folds, distance)
    return max(accuracies, key=accuracies.__getitem__)
