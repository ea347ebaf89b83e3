"""What the minimiser minimises: the loss of a linear model, as a function of one flat position.

Raw columns may differ in scale by many orders, or repeat each other, and either defeats a solver.
So the objective works in a well-behaved basis of the same space, and translates back at the end.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from copy import copy
from functools import cached_property

from .checks import Matrix, Vector
from .linalg import cholesky, cholesky_solve, combine, orthonormalize, quick_dot, times

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self


class Objective(ABC):
    """A weighted sum of one cost per row, which depends on the row's scores.

    `scores[c][i]` is output c for row i. A two-class model has one output, others one per class.
    """

    convex = True
    l2 = 0.0  # the strength of a penalty, whose second derivatives are `penalties`

    def __init__(
        self, columns: Matrix, y: list[int], class_weights: Vector, n_outputs: int
    ) -> None:
        self.y, self.n_outputs = y, n_outputs
        self.row_weights = [class_weights[label] for label in y]
        self.basis, self.recipes, penalties = self._coordinates(columns)
        self.penalties = penalties * n_outputs
        self.size = len(self.penalties)

    def _coordinates(self, columns: Matrix) -> tuple[Matrix, Matrix, list[float]]:
        """The basis, the recipe of each of its vectors, and the penalty on each."""
        basis, recipes = orthonormalize(columns)
        return basis, recipes, [0.0] * len(basis)

    @abstractmethod
    def value(self, point: Point) -> float:
        """The objective at the point."""

    @abstractmethod
    def gradient(self, point: Point) -> list[float]:
        """Its derivative in each coordinate."""

    @abstractmethod
    def bends(self, scores: Matrix) -> Matrix:
        """For each pair of outputs d ≤ c, the second derivative of every row's unweighted cost."""

    def thinned(self, stride: int) -> Self:
        """A rough and cheap version, in the same coordinates, that sees one row in `stride`."""
        thin = copy(self)
        thin.basis, thin.y = [column[::stride] for column in self.basis], self.y[::stride]
        thin.row_weights = [stride * weight for weight in self.row_weights[::stride]]
        return thin

    def per_output(self, position: Vector) -> list[Vector]:
        """A flat list of coordinates, cut into one piece for each output."""
        width = len(self.basis)
        return [position[c * width : (c + 1) * width] for c in range(self.n_outputs)]

    def scores(self, position: Vector) -> list[list[float]]:
        """Every output's score for every row."""
        return [combine(self.basis, piece) for piece in self.per_output(position)]

    def weights(self, position: Vector) -> list[list[float]]:
        """Every output's weights on the original columns."""
        return [combine(self.recipes, piece) for piece in self.per_output(position)]

    def margins(self, scores: Matrix) -> list[float]:
        """For each row and wrong class, how far the right class's score is ahead."""
        if self.n_outputs == 1:
            return [z if label else -z for z, label in zip(scores[0], self.y)]
        rows = zip(zip(*scores), self.y)
        return [row[label] - s for row, label in rows for c, s in enumerate(row) if c != label]

    def weighted_bends(self, scores: Matrix) -> Matrix:
        """`bends`, times the rows' weights."""
        if self.n_outputs == 1 or not self.convex:
            return [times(self.row_weights, bends) for bends in self.bends(scores)]
        # Adding one number to all of a row's scores changes no softmax, so the true Hessian is
        # flat that way. No gradient points along it, so bending it alters no Newton step.
        extra = 1 / self.n_outputs**2
        return [
            [weight * (bend + extra) for weight, bend in zip(self.row_weights, bends)]
            for bends in self.bends(scores)
        ]


class Point:
    """The objective at one position. Each costly part is worked out on first use."""

    def __init__(self, objective: Objective, position: list[float]) -> None:
        self.objective, self.position = objective, position

    @cached_property
    def scores(self) -> list[list[float]]:
        """Every output's score for every row."""
        return self.objective.scores(self.position)

    @cached_property
    def value(self) -> float:
        """The objective here."""
        return self.objective.value(self)

    @cached_property
    def gradient(self) -> list[float]:
        """Its derivative in each coordinate."""
        return self.objective.gradient(self)

    def hessian(self) -> list[list[float]]:
        """The lower triangle of Xᵀ · bends · X, with a block for each pair of outputs."""
        rows: list[list[float]] = []
        bends = iter(self.objective.weighted_bends(self.scores))
        for c in range(self.objective.n_outputs):
            blocks = [_weighted_products(self.objective.basis, next(bends)) for _ in range(c + 1)]
            for j in range(len(self.objective.basis)):
                row = [entry for block in blocks for entry in block[j]][: len(rows) + 1]
                row[-1] += self.objective.penalties[len(rows)]
                rows.append(row)
        return rows

    @cached_property
    def factor(self) -> tuple[list[list[float]], float]:
        """The Cholesky factor of Hessian + damping · I, and the damping that this took.

        The damping is 0 wherever the objective curves upwards in every direction.
        """
        hessian = damped = self.hessian()
        scale = max(abs(entry) for row in hessian for entry in row) or 1.0
        damping = 0.0
        while (lower := cholesky(damped)) is None:
            damping = 10 * damping or 1e-12
            damped = [[*row[:-1], row[-1] + damping * scale] for row in hessian]
        return lower, damping

    @cached_property
    def newton_step(self) -> list[float]:
        """-Hessian⁻¹ · gradient: the way to the bottom of the parabola that fits here."""
        return [-x for x in cholesky_solve(self.factor[0], self.gradient)]


def _weighted_products(columns: Matrix, weights: Vector) -> list[list[float]]:
    """The symmetric matrix of Σᵢ weightᵢ · aᵢ · bᵢ over all pairs of columns a and b."""
    rows: list[list[float]] = []
    for column in columns:
        weighted = times(weights, column)
        row = [quick_dot(weighted, other) for other in columns[: len(rows) + 1]]
        for earlier, entry in zip(rows, row):
            earlier.append(entry)
        rows.append(row)
    return rows
