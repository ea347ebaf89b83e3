"""Searching many times over: distances by name, their points, and a k-d tree that saves time."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import repeat

from . import distances
from .checks import CheckedPoint, Matrix, Vector, as_count, as_list, as_matrix, check_choice
from .linalg import transpose

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .knn import Distance


def _set_distance(A: set[str], B: set[str]) -> float:
    """The Jaccard distance of two strings that are already cut into n-grams."""
    return 1 - distances.overlap(A, B)


POWERS = {"l1": 1, "manhattan": 1, "l2": 2, "euclidean": 2, "linf": math.inf, "chebyshev": math.inf}
ON_STRINGS: dict[str, Distance] = {
    "hamming": distances.hamming_distance,
    "edit": distances.edit_distance,
    "jaccard": _set_distance,
}
KNOWN_FUNCTIONS: list[tuple[Distance, str]] = [
    (distances.l1_distance, "l1"),
    (distances.l2_distance, "l2"),
    (math.dist, "l2"),
    (distances.linf_distance, "linf"),
    (distances.hamming_distance, "hamming"),
    (distances.edit_distance, "edit"),
]
LEAF_SIZE = 20


def minkowski(p: float) -> Distance:
    """The ℓp distance as a function of two points."""
    p = distances.as_power(p)
    if p == 2:
        return math.dist  # the same answers as `l2_distance`, several times sooner
    return distances.NAMED_POWERS.get(p, partial(distances.minkowski_distance, p=p))


class Space:
    """A distance, given by name or as a function, and the points that it can measure."""

    def __init__(self, distance: str | Distance, *, p: float = 2, ngram: int = 3) -> None:
        self.name = next((name for known, name in KNOWN_FUNCTIONS if known is distance), None)
        if not callable(distance):
            check_choice("distance", distance, [*POWERS, "minkowski", *ON_STRINGS])
            self.name = distance
        self.is_lp = self.name in POWERS or self.name == "minkowski"
        self.ngram = as_count("ngram", ngram, 1)
        self.distance: Distance
        if self.name is not None and self.is_lp:
            if self.name != "minkowski" and p not in (2, POWERS[self.name]):
                raise ValueError(f'p={p!r} needs distance="minkowski", not {self.name!r}')
            self.distance = minkowski(POWERS.get(self.name, p))
        elif callable(distance):
            self.distance = distance
        else:
            self.distance = ON_STRINGS[distance]

    def points(self, X: Any, width: int | None = None) -> list[Any]:
        """The points of X, checked, and in the form that `self.distance` takes."""
        if self.is_lp:
            return as_matrix("X", X, width)
        points = as_list("X", X)
        if self.name in ON_STRINGS and all(map(_is_text_cell, points)):
            points = [text for (text,) in points]
        if self.name == "jaccard":  # cut each string into n-grams once, not once per pair
            return [distances.ngrams(text, self.ngram) for text in points]
        return [point.copy() if type(point) is list else point for point in points]

    def query(self, point: Any) -> Any:
        """One of `points`, marked so that measuring from it repeats no check."""
        return CheckedPoint(point) if self.is_lp else point

    def suits_a_tree(self, points: Sequence[Any], k: int) -> bool:
        """A tree can rule boxes out only once it has cut every axis, which takes 2^d boxes."""
        return self.is_lp and len(points) >= max(4 * 2 ** len(points[0]), 4 * k, 64)


def _is_text_cell(point: Any) -> bool:
    """Is this a row of a table whose only column holds text?"""
    return isinstance(point, list | tuple) and len(point) == 1 and isinstance(point[0], str)


class Node:
    """A box of points. A leaf lists them; any other node halves them along one axis."""

    def __init__(self, points: Matrix, columns: Matrix, rows: list[int]) -> None:
        self.split: tuple[int, float, Node, Node] | None = None
        if len(rows) <= LEAF_SIZE:
            self.rows, self.points = rows, [points[i] for i in rows]
            return
        sample = [points[i] for i in rows[:: len(rows) // 8]]
        spreads = [max(column) - min(column) for column in zip(*sample)]
        axis = spreads.index(max(spreads))
        rows = sorted(rows, key=columns[axis].__getitem__)
        middle = len(rows) // 2
        low, high = Node(points, columns, rows[:middle]), Node(points, columns, rows[middle:])
        self.split = axis, points[rows[middle]][axis], low, high


class KDTree:
    """Under any ℓp distance, gives what `knn.nearest_neighbors` gives, ties included.

    >>> KDTree([(float(x),) for x in range(100)], math.dist).nearest((49.5,), 3)
    [49, 50, 48]
    """

    def __init__(self, points: Matrix, distance: Callable[[Vector, Vector], float]) -> None:
        self.root = Node(points, transpose(points), list(range(len(points))))
        self.distance = distance

    def nearest(self, query: Vector, k: int) -> list[int]:
        """The indices of the k nearest points, nearest first, without measuring every point."""
        distance = self.distance
        best: list[tuple[float, int]] = []
        reach = math.inf  # how far away the k-th best point is
        # Boxes passed on the way down, each with the cut that hides it and its parent's spot.
        # A box's spot is the place in it that is closest to the query.
        boxes = [(self.root, 0, query[0], tuple(query))]
        while boxes:
            node, axis, cut, spot = boxes.pop()
            if abs(query[axis] - cut) > reach:
                continue
            spot = (*spot[:axis], cut, *spot[axis + 1 :])
            if distance(spot, query) > reach * (1 + 1e-12):  # the slack keeps ties despite rounding
                continue
            while node.split:
                axis, cut, low, high = node.split
                node, far = (low, high) if query[axis] < cut else (high, low)
                boxes.append((far, axis, cut, spot))
            gaps = list(map(distance, node.points, repeat(query)))
            if min(gaps) <= reach:
                best += [found for found in zip(gaps, node.rows) if found[0] <= reach]
                best.sort()
                del best[k:]
                if len(best) == k:
                    reach = best[-1][0]
        return [row for _, row in best]
