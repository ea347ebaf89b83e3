"""What a solver minimises: a loss on a linear model's scores, plus an optional penalty.

Raw columns may differ in scale by many orders, or repeat each other, and either defeats a solver.
So the objective works in a well-behaved basis of the same space, and translates back at the end.
"""

import math
from abc import ABC, abstractmethod
from copy import copy
from functools import cached_property

from .checks import Matrix, Vector
from .linalg import (
    cholesky,
    cholesky_solve,
    combine,
    dot,
    orthonormalize,
    quick_dot,
    times,
    transpose,
)

TYPICAL_BEND = 0.002  # p · (1 − p) in a confident fit. It steers the scaling, never the answer.


class Loss(ABC):
    """A sum of one cost per row, as a function of the scores.

    `scores[c][i]` is output c for row i. A two-class model has one output, others one per class.
    """

    convex = True

    def __init__(self, y: list[int], row_weights: Vector, n_outputs: int = 1) -> None:
        self.y, self.row_weights, self.n_outputs = y, row_weights, n_outputs

    @abstractmethod
    def value(self, scores: Matrix) -> float:
        """The loss."""

    @abstractmethod
    def slopes(self, scores: Matrix) -> Matrix:
        """Its derivative in each score, shaped like `scores`."""

    @abstractmethod
    def bends(self, scores: Matrix) -> list[Matrix]:
        """Its second derivatives: `bends[c][d][i]` in row i's scores c and d, for d ≤ c."""

    @abstractmethod
    def margins(self, scores: Matrix) -> list[float]:
        """For each row and wrong class, how far the right class's score is ahead."""

    def gradient(self, X: Matrix, scores: Matrix) -> list[list[float]]:
        """The derivative in each output's weights: Σ slopeᵢ · xᵢ, by the chain rule."""
        columns = transpose(X)
        return [[dot(slopes, column) for column in columns] for slopes in self.slopes(scores)]


class Objective:
    """loss(scores) + l2/2 · Σ w². With a penalty, column 0 is all ones and goes unpenalised."""

    def __init__(self, columns: Matrix, loss: Loss, l2: float = 0.0) -> None:
        self.loss, self.l2 = loss, l2
        if l2:
            self.basis, self.recipes, penalties = _rescale(columns, l2)
        else:
            self.basis, self.recipes = orthonormalize(columns)
            penalties = [0.0] * len(self.basis)
        self.penalties = penalties * loss.n_outputs
        self.size = len(self.penalties)

    def thinned(self, stride: int) -> "Objective":
        """A rough and cheap version, in the same coordinates, that sees one row in `stride`."""
        thin, loss = copy(self), self.loss
        thin.basis = [column[::stride] for column in self.basis]
        weights = [stride * weight for weight in loss.row_weights[::stride]]
        thin.loss = type(loss)(loss.y[::stride], weights, loss.n_outputs)
        return thin

    def per_output(self, position: Vector) -> list[Vector]:
        """A flat list of coordinates, cut into one piece for each output."""
        width = len(self.basis)
        return [position[c * width : (c + 1) * width] for c in range(self.loss.n_outputs)]

    def scores(self, position: Vector) -> list[list[float]]:
        """Every output's score for every row."""
        return [combine(self.basis, piece) for piece in self.per_output(position)]

    def weights(self, position: Vector) -> list[list[float]]:
        """Every output's weights on the original columns."""
        return [combine(self.recipes, piece) for piece in self.per_output(position)]


def _rescale(
    columns: Matrix, l2: float
) -> tuple[list[list[float]], list[list[float]], list[float]]:
    """Centre and scale the columns without mixing them, so that each keeps a penalty of its own."""
    basis, recipes, penalties = [], [], []
    for j, column in enumerate(columns):
        constant = min(column) == max(column)
        if j and constant:
            continue  # the intercept does the same work for free
        mean, penalty = (math.fsum(column) / len(column), l2) if j else (0.0, 0.0)
        centred = [x - mean for x in column]
        length = math.hypot(*centred, math.sqrt(penalty / TYPICAL_BEND))
        recipe = [0.0] * len(columns)
        recipe[0], recipe[j] = -mean / length, 1 / length
        basis.append([x / length for x in centred])
        recipes.append(recipe)
        penalties.append(penalty / length / length)
    return basis, recipes, penalties


class Point:
    """The objective at one position. The costly derivatives are worked out on first use."""

    def __init__(self, objective: Objective, position: list[float]) -> None:
        self.objective, self.position = objective, position
        self.scores = objective.scores(position)
        self._pull = times(objective.penalties, position)
        self.value = objective.loss.value(self.scores) + dot(self._pull, position) / 2

    @cached_property
    def gradient(self) -> list[float]:
        """Xᵀ · slopes by the chain rule, plus the penalty's pull towards zero."""
        basis, slopes = self.objective.basis, self.objective.loss.slopes(self.scores)
        of_loss = (quick_dot(of_output, column) for of_output in slopes for column in basis)
        return [slope + pull for slope, pull in zip(of_loss, self._pull)]

    def hessian(self) -> list[list[float]]:
        """The lower triangle of Xᵀ · bends · X, with a block for each pair of outputs."""
        rows: list[list[float]] = []
        for bends in self.objective.loss.bends(self.scores):
            blocks = [_weighted_products(self.objective.basis, bend) for bend in bends]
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
