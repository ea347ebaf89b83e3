"""The course's costs per row, with weights and a penalty, in the form that a solver needs.

`fit_penalized` and `LogisticRegression` both minimise these.

The course's `nll` and `nll_gradient` each work out the scores anew. These classes add up the same
per-row functions from scores that are worked out once per step, which is what makes a fit quick.
"""

import math
from abc import abstractmethod

from .checks import Matrix, Vector
from .linalg import dot, quick_dot, times
from .logistic import curvature, logistic_loss, probability_error, sigmoid
from .multinomial import curvatures, probability_errors, softmax_loss
from .objective import Objective, Point

TYPICAL_BEND = 0.002  # p · (1 − p) in a confident fit. It steers the scaling, never the answer.


def penalty_cost(w: Vector, penalties: Vector) -> float:
    """Σ penaltyⱼ / 2 · wⱼ². A weight whose penalty is 0 goes free.

    >>> penalty_cost([3.0, 5.0], [2.0, 0.0])
    9.0
    """
    return dot(times(penalties, w), w) / 2


class ScoreLoss(Objective):
    """Σ weightᵢ · costᵢ + l2/2 · Σ w². With a penalty, column 0 is all ones and goes free."""

    def __init__(
        self, columns: Matrix, y: list[int], class_weights: Vector, n_outputs: int, l2: float
    ) -> None:
        self.l2 = l2
        super().__init__(columns, y, class_weights, n_outputs)

    def _coordinates(self, columns: Matrix) -> tuple[Matrix, Matrix, list[float]]:
        return _rescale(columns, self.l2) if self.l2 else super()._coordinates(columns)

    @abstractmethod
    def costs(self, scores: Matrix) -> Vector:
        """Each row's cost."""

    @abstractmethod
    def slopes(self, scores: Matrix) -> Matrix:
        """Its derivative in each score, shaped like `scores`."""

    def value(self, point: Point) -> float:
        cost = dot(self.row_weights, self.costs(point.scores))
        return cost + penalty_cost(point.position, self.penalties)

    def gradient(self, point: Point) -> list[float]:
        """Xᵀ · slopes by the chain rule, plus the penalty's pull towards zero."""
        slopes = [times(self.row_weights, of_output) for of_output in self.slopes(point.scores)]
        of_loss = (quick_dot(of_output, column) for of_output in slopes for column in self.basis)
        return [slope + pull for slope, pull in zip(of_loss, times(self.penalties, point.position))]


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


class LogisticLoss(ScoreLoss):
    """−log P(yᵢ | xᵢ) for two classes."""

    def costs(self, scores: Matrix) -> Vector:
        return list(map(logistic_loss, scores[0], self.y))

    def slopes(self, scores: Matrix) -> Matrix:
        return [list(map(probability_error, scores[0], self.y))]

    def bends(self, scores: Matrix) -> Matrix:
        return [list(map(curvature, scores[0]))]


class SquaredErrorLoss(LogisticLoss):
    """(yᵢ − sigmoid(scoreᵢ))². The size q of an error is the wrong class's probability."""

    convex = False

    def _errors(self, scores: Matrix) -> Vector:
        return super().slopes(scores)[0]

    def costs(self, scores: Matrix) -> Vector:
        return [error * error for error in self._errors(scores)]

    def slopes(self, scores: Matrix) -> Matrix:
        # The likelihood's slope times 2q(1 − q), so a confident mistake hardly pulls at all.
        return [[error * 2 * (q := abs(error)) * (1 - q) for error in self._errors(scores)]]

    def bends(self, scores: Matrix) -> Matrix:
        rows = zip(super().bends(scores)[0], map(abs, self._errors(scores)))
        return [[bend * 2 * q * (2 - 3 * q) for bend, q in rows]]


class SoftmaxLoss(ScoreLoss):
    """−log P(yᵢ | xᵢ) under softmax."""

    def costs(self, scores: Matrix) -> Vector:
        return list(map(softmax_loss, zip(*scores), self.y))

    def slopes(self, scores: Matrix) -> Matrix:
        return list(zip(*map(probability_errors, zip(*scores), self.y)))

    def bends(self, scores: Matrix) -> Matrix:
        return list(zip(*map(curvatures, zip(*scores))))


class NormalizedSigmoidLoss(SoftmaxLoss):
    """The same under the slides' model, which is the softmax of u = log sigmoid(score).

    The chain rule needs u′ = sigmoid(−score) and u″ = −u′ · (1 − u′).
    """

    convex = False

    def costs(self, scores: Matrix) -> Vector:
        return super().costs(_u(scores))

    def slopes(self, scores: Matrix) -> Matrix:
        return list(map(times, super().slopes(_u(scores)), _u_slopes(scores)))

    def bends(self, scores: Matrix) -> Matrix:
        in_u, du, slopes = iter(super().bends(_u(scores))), _u_slopes(scores), self.slopes(scores)
        bends: list[Vector] = []
        for c in range(self.n_outputs):
            *mixed, own = (times(next(in_u), times(du[c], du[d])) for d in range(c + 1))
            own = [bend - slope * (1 - u) for bend, slope, u in zip(own, slopes[c], du[c])]
            bends += [*mixed, own]
        return bends


def _u(scores: Matrix) -> Matrix:
    return [[-logistic_loss(s, 1) for s in of_class] for of_class in scores]


def _u_slopes(scores: Matrix) -> Matrix:
    return [[sigmoid(-s) for s in of_class] for of_class in scores]
