"""A k-d tree: exact nearest neighbours under any ℓp distance, without measuring every point."""

import math
from collections.abc import Callable
from itertools import repeat

from .checks import Matrix, Vector

LEAF_SIZE = 32


class Node:
    """A box of points. A leaf lists them; any other node halves them along one axis."""

    def __init__(self, points: Matrix, columns: Matrix, rows: list[int]) -> None:
        self.halves: tuple[Node, Node] | None = None
        if len(rows) <= LEAF_SIZE:
            self.rows, self.points = rows, [points[i] for i in rows]
            return
        sample = [points[i] for i in rows[:: len(rows) // 8]]
        spreads = [max(column) - min(column) for column in zip(*sample)]
        self.axis = spreads.index(max(spreads))
        rows = sorted(rows, key=columns[self.axis].__getitem__)
        middle = len(rows) // 2
        self.cut = points[rows[middle]][self.axis]
        self.halves = Node(points, columns, rows[:middle]), Node(points, columns, rows[middle:])


class KDTree:
    """Gives exactly the neighbours that `search.scan` gives, ties included.

    >>> KDTree([(float(x),) for x in range(100)], math.dist).nearest((49.5,), 3)
    [(0.5, 49), (0.5, 50), (1.5, 48)]
    """

    def __init__(self, points: Matrix, distance: Callable[[Vector, Vector], float]) -> None:
        self.root = Node(points, list(map(list, zip(*points))), list(range(len(points))))
        self.distance = distance

    def nearest(self, query: Vector, k: int) -> list[tuple[float, int]]:
        """(distance, row) of the k nearest points, nearest first."""
        distance = self.distance
        best: list[tuple[float, int]] = []
        reach = math.inf  # how far away the k-th best point is
        # Each box still to visit, with its closest spot to the query and how far away that is.
        boxes = [(self.root, tuple(query), 0.0)]
        while boxes:
            node, spot, gap = boxes.pop()
            if gap > reach * (1 + 1e-12):  # the slack keeps ties, however they were rounded
                continue
            while node.halves:
                axis, cut = node.axis, node.cut
                node, far = node.halves if query[axis] < cut else node.halves[::-1]
                far_spot = (*spot[:axis], cut, *spot[axis + 1 :])
                boxes.append((far, far_spot, distance(far_spot, query)))
            gaps = list(map(distance, node.points, repeat(query)))
            if min(gaps) <= reach:
                best += [found for found in zip(gaps, node.rows) if found[0] <= reach]
                best.sort()
                del best[k:]
                if len(best) == k:
                    reach = best[-1][0]
        return best
