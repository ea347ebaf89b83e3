"""Finding neighbours: which distance, what a point is under it, and whether a tree would help."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import repeat

from . import distances
from .checks import as_count, as_list, as_matrix, check_choice
from .kdtree import KDTree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Distance = Callable[[Any, Any], float]

Neighbors = list[tuple[float, int]]  # (distance, row), nearest first

POWERS = {"l1": 1, "manhattan": 1, "l2": 2, "euclidean": 2, "linf": math.inf, "chebyshev": math.inf}
ON_STRINGS: dict[str, Distance] = {
    "hamming": distances.hamming_distance,
    "edit": distances.edit_distance,
    "jaccard": distances.set_distance,
}
KNOWN_FUNCTIONS: list[tuple[Distance, str]] = [
    (distances.l1_distance, "l1"),
    (distances.l2_distance, "l2"),
    (math.dist, "l2"),
    (distances.linf_distance, "linf"),
    (distances.hamming_distance, "hamming"),
    (distances.edit_distance, "edit"),
]


def scan(points: Sequence[Any], query: Any, k: int, distance: Distance) -> Neighbors:
    """The k nearest points, found by measuring every one. Of equals, the earlier row is nearer."""
    gaps = list(map(distance, points, repeat(query)))
    if math.isnan(sum(gaps)):
        i = list(map(math.isnan, gaps)).index(True)
        raise ValueError(f"the distance from X[{i}] to the query is NaN")
    heap = gaps.copy()
    heapq.heapify(heap)
    smallest = [heapq.heappop(heap) for _ in range(k)]
    if smallest[0] < 0:
        raise ValueError(f"the distance from X[{gaps.index(smallest[0])}] to the query is negative")
    reach = smallest[-1]
    return sorted([(gap, i) for i, gap in enumerate(gaps) if gap <= reach])[:k]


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
            self.distance = distances.minkowski(POWERS.get(self.name, p))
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

    def searcher(
        self, points: Sequence[Any], k: int, algorithm: str = "auto"
    ) -> Callable[[Any, int], Neighbors]:
        """A function from (query, k) to the neighbours among these points."""
        check_choice("algorithm", algorithm, ("auto", "brute", "kd_tree"))
        if algorithm == "kd_tree" and not self.is_lp:
            raise ValueError('algorithm="kd_tree" needs an ℓp distance; use "auto" or "brute"')
        if algorithm == "kd_tree" or (algorithm == "auto" and self.is_lp and _tree_wins(points, k)):
            return KDTree(points, self.distance).nearest
        return partial(scan, points, distance=self.distance)


def _tree_wins(points: Sequence[Any], k: int) -> bool:
    """A tree can rule boxes out only once it has cut every axis, which takes 2^d boxes."""
    return len(points) >= max(4 * 2 ** len(points[0]), 4 * k, 64)


def _is_text_cell(point: Any) -> bool:
    """Is this a row of a table whose only column holds text?"""
    return isinstance(point, list | tuple) and len(point) == 1 and isinstance(point[0], str)
