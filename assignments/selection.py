"""Scaling the features, holding data out, and choosing k.

Lesson: docs/lessons/selection.md

`X` is a list of n rows. In the last two exercises, points, labels and `distance` are as in knn.py:
vectors or strings, labels that are all ints or all strings, and a symmetric function that the
caller passes. Use the points as given, without scaling them.

`folds` is a list of two or more non-empty lists of validation indices, which between them hold
each index of X exactly once, in any order. Folds may differ in size. Every k fits the smallest
training set, and no query meets a tie in distance or in the vote.

By default: be within 1e-6, leave arguments unchanged, keep no state between calls, and use only
the standard library and your own files. The full rules are in assignments/__init__.py.
"""

from collections.abc import Callable
from typing import TypeVar

Point = TypeVar("Point")
Label = TypeVar("Label", int, str)


def column_stats(X: list[list[float]]) -> tuple[list[float], list[float]]:
    """The pair (means, stds): two lists, each with one entry per column of X.

    Use the population standard deviation, which divides by n, not by n - 1. It is 0 for a
    constant column, and so for a single row. A column's values can be large and close together.

    >>> means, stds = column_stats([[1.0, 10.0], [2.0, 15.0]])
    >>> [round(mean, 3) for mean in means], [round(std, 3) for std in stds]
    ([1.5, 12.5], [0.5, 2.5])
    """
    raise NotImplementedError


def standardize(X: list[list[float]], means: list[float], stds: list[float]) -> list[list[float]]:
    """New rows, in which each value x of column j becomes (x - means[j]) / stds[j].

    Where stds[j] is exactly 0, it becomes x - means[j]. Use the statistics that you are given:
    they may come from other rows than these.

    >>> rows = standardize([[4.0, 7.5], [0.0, 4.5]], [1.0, 5.0], [2.0, 0.0])
    >>> [[round(value, 3) for value in row] for row in rows]
    [[1.5, 2.5], [-0.5, -0.5]]
    """
    raise NotImplementedError


def split_indices(
    n: int, n_val: int, n_test: int, seed: int
) -> tuple[list[int], list[int], list[int]]:
    """A random split of range(n) into three lists of indices: (train, val, test).

    val has n_val indices, test has n_test, and train has the rest. Each index is in exactly one
    list, in any order. n_val and n_test may each be 0, and n_val + n_test < n.

    The seed is an int, 0 or more. The same arguments must always give the same split. The seed
    must also matter: where n >= 20 and n_val or n_test is not 0, which indices land in that list
    (not just their order) must vary over several seeds.

    >>> train, val, test = split_indices(10, 3, 2, seed=0)
    >>> len(train), len(val), len(test)
    (5, 3, 2)
    >>> sorted([*train, *val, *test]) == list(range(10))
    True
    """
    raise NotImplementedError


def k_fold(n: int, n_folds: int) -> list[list[int]]:
    """range(n) divided into `n_folds` lists of indices, whose sizes differ by at most 1.

    Each index is in exactly one list, and 2 <= n_folds <= n. Any such division is accepted, in any
    order, and it may be random. For use on real tables, deal or shuffle the indices: if the rows
    are sorted by class, a run of neighbouring rows holds one class, and its score means nothing.

    >>> folds = k_fold(7, 3)
    >>> sorted(len(fold) for fold in folds)
    [2, 2, 3]
    >>> sorted(i for fold in folds for i in fold) == list(range(7))
    True
    """
    raise NotImplementedError


def cross_val_accuracy(
    X: list[Point],
    y: list[Label],
    k: int,
    folds: list[list[int]],
    distance: Callable[[Point, Point], float],
) -> float:
    """The mean over the folds of kNN's accuracy on the fold, when trained on all the other rows.

    kNN is the unweighted vote of the k nearest. A fold's accuracy is the fraction of its rows
    whose label is predicted correctly. Every fold counts equally in the mean, whatever its size.

    >>> import math
    >>> X, y = [[0.0], [1.0], [3.0], [7.0], [12.0]], ["a", "a", "b", "b", "b"]
    >>> round(cross_val_accuracy(X, y, 1, [[0, 2, 4], [1, 3]], math.dist), 3)  # (2/3 + 2/2) / 2
    0.833
    """
    raise NotImplementedError


def choose_k(
    X: list[Point],
    y: list[Label],
    candidates: list[int],
    folds: list[list[int]],
    distance: Callable[[Point, Point], float],
) -> int:
    """The candidate k with the highest `cross_val_accuracy`. If several tie, any of them.

    The candidates come in any order. Return the k itself, not its index or its accuracy.

    >>> import math
    >>> X, y = [[0.0], [1.0], [3.0], [7.0], [12.0], [20.0]], ["a", "a", "a", "b", "b", "b"]
    >>> int(choose_k(X, y, [5, 1], [[0], [1], [2], [3], [4], [5]], math.dist))
    1
    """
    raise NotImplementedError
