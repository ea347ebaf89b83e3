"""k nearest neighbours: predict from the training points that lie closest to the query.

Lesson: docs/lessons/knn.md

`X` is a list of n points, `y` has one label or value per point, and 1 <= k <= n. The caller passes
`distance(a, b)`, a symmetric function. Points are whatever it takes, vectors or strings, so measure
them with `distance` alone. Labels are all ints or all strings, of any number of classes.

Points may repeat, even with different labels, and each copy is a neighbour of its own. The query
may equal a point. Exactly k points are the neighbours: where several tie for the k-th place,
choose any of them.

By default: be within 1e-6, leave arguments unchanged, keep no state between calls, and use only
the standard library and your own files. The full rules are in assignments/__init__.py.
"""

from collections.abc import Callable
from typing import TypeVar

Point = TypeVar("Point")
Label = TypeVar("Label", int, str)


def nearest_neighbors(
    X: list[Point], query: Point, k: int, distance: Callable[[Point, Point], float]
) -> list[int]:
    """The indices in X of the k points nearest to the query, nearest first.

    The k indices are all different. Points at equal distances may come in any order.

    >>> import math
    >>> [int(i) for i in nearest_neighbors([[9.0], [2.0], [4.0], [1.0]], [0.0], 3, math.dist)]
    [3, 1, 2]
    """
    raise NotImplementedError


def knn_classify(
    X: list[Point], y: list[Label], query: Point, k: int, distance: Callable[[Point, Point], float]
) -> Label:
    """The most frequent label among the k nearest points. If several tie, any of them.

    >>> import math
    >>> X, y = [[9.0], [2.0], [4.0], [1.0]], ["cat", "dog", "dog", "cat"]
    >>> print(knn_classify(X, y, [0.0], 1, math.dist), knn_classify(X, y, [0.0], 3, math.dist))
    cat dog
    """
    raise NotImplementedError


def knn_regress(
    X: list[Point], y: list[float], query: Point, k: int, distance: Callable[[Point, Point], float]
) -> float:
    """The plain mean of the values y of the k nearest points.

    >>> import math
    >>> X, y = [[9.0], [2.0], [4.0], [1.0]], [90.0, 25.0, 40.0, 10.0]
    >>> round(knn_regress(X, y, [0.0], 2, math.dist), 3)
    17.5
    """
    raise NotImplementedError


def knn_proba(
    X: list[Point], y: list[Label], query: Point, k: int, distance: Callable[[Point, Point], float]
) -> dict[Label, float]:
    """A dict from each label to its count among the k nearest points, divided by k.

    A label of y that no neighbour has may be listed with probability 0, or left out. List no
    label that is not in y.

    >>> import math
    >>> X, y = [[9.0], [2.0], [4.0], [1.0]], ["cat", "dog", "dog", "cat"]
    >>> proba = knn_proba(X, y, [0.0], 3, math.dist)
    >>> round(proba["cat"], 3), round(proba["dog"], 3)
    (0.333, 0.667)
    """
    raise NotImplementedError


def weighted_knn_proba(
    X: list[Point], y: list[Label], query: Point, k: int, distance: Callable[[Point, Point], float]
) -> dict[Label, float]:
    """A dict from each label to its share of the vote, where a neighbour weighs 1 / distance.

    The k nearest points vote, and the shares sum to 1. If some of those k are at distance exactly
    0, they alone count, each equally. A label of y with probability 0 may be listed or left out.
    List no label that is not in y.

    >>> import math
    >>> X, y = [[9.0], [2.0], [4.0], [1.0]], ["cat", "dog", "dog", "cat"]
    >>> proba = weighted_knn_proba(X, y, [0.0], 3, math.dist)
    >>> round(proba["cat"], 3), round(proba["dog"], 3)  # 1 against 1/2 + 1/4
    (0.571, 0.429)
    """
    raise NotImplementedError
