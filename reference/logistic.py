"""Logistic regression: P(y = 1 | x) = sigmoid(w·x), fitted by maximum likelihood."""

import math
from collections.abc import Callable

from .checks import (
    Matrix,
    Vector,
    as_count,
    as_matrix,
    as_number,
    as_vector,
    check_lengths,
    labelled_rows,
)
from .linalg import add_scaled, dot, transpose
from .objective import Loss
from .training import train


def sigmoid(z: float) -> float:
    """e^z / (1 + e^z), which turns a score into a probability.

    >>> sigmoid(0.0), sigmoid(-1000.0), sigmoid(1000.0)
    (0.5, 0.0, 1.0)
    """
    return sigmoids([as_number("z", z, finite=False)])[0]


def sigmoids(scores: Vector) -> list[float]:
    """The sigmoid of each score. The two forms are equal, and neither lets exp overflow."""
    exp = math.exp
    return [1 / (1 + exp(-z)) if z >= 0 else (e := exp(z)) / (1 + e) for z in scores]


def log_sigmoids(scores: Vector) -> list[float]:
    """The logarithm of each sigmoid, right even where the sigmoid itself rounds to 0 or 1.

    >>> log_sigmoids([-1000.0])
    [-1000.0]
    """
    exp, log1p = math.exp, math.log1p
    return [-log1p(exp(-z)) if z >= 0 else z - log1p(exp(z)) for z in scores]


def add_bias(X: Matrix) -> list[list[float]]:
    """New rows that end in 1.0, so that the last weight acts as an intercept.

    >>> add_bias([[158.0, 58.0], [170.0, 68.0]])
    [[158.0, 58.0, 1.0], [170.0, 68.0, 1.0]]
    """
    return [[*row, 1.0] for row in as_matrix("X", X)]


def score(w: Vector, x: Vector) -> float:
    """w·x, the log-odds of class 1."""
    w, x = as_vector("w", w), as_vector("x", x)
    check_lengths("w", w, "x", x)
    return dot(w, x)


def row_scores(w: Vector, rows: Matrix) -> list[float]:
    """w·x for each row of a checked matrix."""
    w = as_vector("w", w)
    check_lengths("w", w, "a row of X", rows[0])
    return [dot(w, x) for x in rows]


def predict_proba(w: Vector, x: Vector) -> float:
    """P(y = 1 | x) = sigmoid(w·x).

    >>> predict_proba([2.0, -6.0], [3.0, 1.0])
    0.5
    """
    return sigmoid(score(w, x))


def predict(w: Vector, x: Vector, tau: float = 0.0) -> int:
    """1 if the score w·x is at least tau, else 0.

    >>> predict([2.0, -6.0], [3.0, 1.0]), predict([2.0, -6.0], [3.0, 1.0], tau=0.25)
    (1, 0)
    """
    return int(score(w, x) >= as_number("tau", tau, finite=False))


def sigmoid_squared_error(w: Vector, X: Matrix, y: list[int]) -> float:
    """Σ (yᵢ − sigmoid(w·xᵢ))², the loss that the lecture tries first. It is not convex.

    >>> sigmoid_squared_error([0.0], [[1.0], [2.0]], [0, 1])
    0.5
    """
    X, y = labelled_rows(X, y, 2)
    return SquaredErrorLoss(y, [1.0] * len(y)).value([row_scores(w, X)])


def likelihood(w: Vector, X: Matrix, y: list[int]) -> float:
    """Π P(yᵢ | xᵢ), the probability that the model gives to all the labels at once.

    >>> likelihood([0.0], [[1.0], [2.0]], [0, 1])
    0.25
    """
    X, y = labelled_rows(X, y, 2)
    return math.prod(sigmoids([z if label else -z for z, label in zip(row_scores(w, X), y)]))


def nll(w: Vector, X: Matrix, y: list[int]) -> float:
    """The negative log-likelihood, −Σ log P(yᵢ | xᵢ) = −Σ [yᵢ w·xᵢ − log(1 + e^(w·xᵢ))].

    >>> nll([1000.0], [[1.0]], [0])  # confident and wrong: large, yet finite
    1000.0
    """
    X, y = labelled_rows(X, y, 2)
    return LogisticLoss(y, [1.0] * len(y)).value([row_scores(w, X)])


def nll_gradient(w: Vector, X: Matrix, y: list[int]) -> list[float]:
    """Σ (sigmoid(w·xᵢ) − yᵢ) xᵢ.

    >>> nll_gradient([0.0, 0.0], [[4.0, 1.0]], [1])
    [-2.0, -0.5]
    """
    X, y = labelled_rows(X, y, 2)
    return LogisticLoss(y, [1.0] * len(y)).gradient(X, [row_scores(w, X)])[0]


def gradient_descent(
    gradient: Callable[[list[float]], Vector], start: Vector, learning_rate: float, steps: int
) -> list[float]:
    """The point after `steps` updates w ← w − learning_rate · gradient(w).

    >>> gradient_descent(lambda w: [2 * w[0]], [8.0], 0.25, 3)
    [1.0]
    """
    w, learning_rate = as_vector("start", start), as_number("learning_rate", learning_rate)
    for _ in range(as_count("steps", steps, 0)):
        slopes = as_vector("gradient(w)", gradient(list(w)))
        check_lengths("gradient(w)", slopes, "start", w)
        w = add_scaled(w, -learning_rate, slopes)
    return w


def fit_logistic(X: Matrix, y: list[int]) -> list[float]:
    """The w that minimises `nll`. On separable rows there is none, and a warning says so.

    >>> w = fit_logistic([[1.0]] * 4, [1, 1, 1, 0])
    >>> round(predict_proba(w, [1.0]), 9)
    0.75
    """
    X, y = labelled_rows(X, y, 2)
    return train(transpose(X), LogisticLoss(y, [1.0] * len(y))).weights[0]


class LogisticLoss(Loss):
    """−Σ weightᵢ · log P(yᵢ | xᵢ).

    A row's margin m is its score, negated if its label is 0. Then P(yᵢ | xᵢ) = sigmoid(m).
    """

    def margins(self, scores: Matrix) -> list[float]:
        return [z if label else -z for z, label in zip(scores[0], self.y)]

    def misses(self, scores: Matrix) -> list[float]:
        """The wrong class's probability, sigmoid(−m), which is more exact than 1 − sigmoid(m)."""
        return sigmoids([-z if label else z for z, label in zip(scores[0], self.y)])

    def value(self, scores: Matrix) -> float:
        return abs(dot(self.row_weights, log_sigmoids(self.margins(scores))))

    def slopes(self, scores: Matrix) -> Matrix:
        rows = zip(self.row_weights, self.misses(scores), self.y)
        return [[-weight * q if label else weight * q for weight, q, label in rows]]

    def bends(self, scores: Matrix) -> list[Matrix]:
        # p · (1 − p), which is the same for a score and its negative
        exp, rows = math.exp, zip(self.row_weights, scores[0])
        return [[[weight * (e := exp(-abs(z))) / (1 + e) / (1 + e) for weight, z in rows]]]


class SquaredErrorLoss(LogisticLoss):
    """Σ weightᵢ · (yᵢ − sigmoid(scoreᵢ))², in which each error is the wrong class's probability."""

    convex = False

    def value(self, scores: Matrix) -> float:
        return dot(self.row_weights, [q * q for q in self.misses(scores)])

    def slopes(self, scores: Matrix) -> Matrix:
        # The likelihood's slope times 2q(1 − q), so a confident mistake hardly pulls at all.
        rows = zip(super().slopes(scores)[0], self.misses(scores))
        return [[slope * 2 * q * (1 - q) for slope, q in rows]]

    def bends(self, scores: Matrix) -> list[Matrix]:
        rows = zip(super().bends(scores)[0][0], self.misses(scores))
        return [[[bend * 2 * q * (2 - 3 * q) for bend, q in rows]]]
