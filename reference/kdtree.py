"""A k-d tree: exact nearest neighbours under any ℓp distance, without measuring every point."""

import math
from collections.abc import Callable
from itertools import repeat

from .checks import Matrix, Vector
from .linalg import transpose

LEAF_SIZE = 20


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
    """Gives exactly the neighbours that `search.scan` gives, ties included.

    >>> KDTree([(float(x),) for x in range(100)], math.dist).nearest((49.5,), 3)
    [(0.5, 49), (0.5, 50), (1.5, 48)]
    """

    def __init__(self, points: Matrix, distance: Callable[[Vector, Vector], float]) -> None:
        self.root = Node(points, transpose(points), list(range(len(points))))
        self.distance = distance

    def nearest(self, query: Vector, k: int) -> list[tuple[float, int]]:
        """(distance, row) of the k nearest points, nearest first."""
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
        return best
