"""Logistic regression: P(y = 1 | x) = sigmoid(w·x), fitted by maximum likelihood."""

import math
from collections.abc import Callable

from .checks import (
    Matrix,
    Vector,
    as_count,
    as_matrix,
    as_model,
    as_number,
    as_vector,
    as_vectors,
    check_lengths,
    labelled_rows,
)
from .linalg import dot
from .minimizer import minimize


def sigmoid(z: float) -> float:
    """e^z / (1 + e^z), which turns a score into a probability.

    >>> sigmoid(0.0), sigmoid(-1000.0), sigmoid(1000.0)
    (0.5, 0.0, 1.0)
    """
    z = as_number("z", z, finite=False)
    # The two forms are equal, and each is used where its exp cannot overflow.
    if z >= 0:
        return 1 / (1 + math.exp(-z))
    power = math.exp(z)
    return power / (1 + power)


def add_bias(X: Matrix) -> list[list[float]]:
    """New rows that end in 1.0, so that the last weight acts as an intercept.

    >>> add_bias([[158.0, 58.0], [170.0, 68.0]])
    [[158.0, 58.0, 1.0], [170.0, 68.0, 1.0]]
    """
    X = as_matrix("X", X)
    return [[*row, 1.0] for row in X]


def predict_proba(w: Vector, x: Vector) -> float:
    """P(y = 1 | x) = sigmoid(w·x).

    >>> predict_proba([2.0, -6.0], [3.0, 1.0])
    0.5
    """
    w, x = as_vectors("w", w, "x", x)
    return sigmoid(dot(w, x))


def predict(w: Vector, x: Vector, tau: float = 0.0) -> int:
    """1 if the score w·x is at least tau, else 0.

    >>> predict([2.0, -6.0], [3.0, 1.0]), predict([2.0, -6.0], [3.0, 1.0], tau=0.25)
    (1, 0)
    """
    (w, x), tau = as_vectors("w", w, "x", x), as_number("tau", tau, finite=False)
    return 1 if dot(w, x) >= tau else 0


def probability_error(score: float, label: int) -> float:
    """sigmoid(score) − label: how far one row's probability is from its label.

    >>> probability_error(0.0, 1)
    -0.5
    """
    # sigmoid(score) − 1 is −sigmoid(−score), which keeps its digits when the score is large.
    return -sigmoid(-score) if label == 1 else sigmoid(score)


def sigmoid_squared_error(w: Vector, X: Matrix, y: list[int]) -> float:
    """Σ (yᵢ − sigmoid(w·xᵢ))², the loss that the lecture tries first. It is not convex.

    >>> sigmoid_squared_error([0.0], [[1.0], [2.0]], [0, 1])
    0.5
    """
    w, X, y = as_model(w, X, y)
    return math.fsum(probability_error(dot(w, x), label) ** 2 for x, label in zip(X, y))


def likelihood(w: Vector, X: Matrix, y: list[int]) -> float:
    """Π P(yᵢ | xᵢ), the probability that the model gives to all the labels at once.

    >>> likelihood([0.0], [[1.0], [2.0]], [0, 1])
    0.25
    """
    w, X, y = as_model(w, X, y)
    scores = [dot(w, x) for x in X]
    # P(0 | x) = 1 − sigmoid(z) = sigmoid(−z)
    return math.prod(sigmoid(z if label == 1 else -z) for z, label in zip(scores, y))


def logistic_loss(score: float, label: int) -> float:
    """The cost −log P(label) of one row, where P(1) = sigmoid(score).

    >>> round(logistic_loss(0.0, 1), 4)  # log 2
    0.6931
    """
    margin = score if label == 1 else -score
    # Both forms are log(1 + e^(−margin)), and each is used where its exp cannot overflow.
    if margin >= 0:
        return math.log1p(math.exp(-margin))
    return math.log1p(math.exp(margin)) - margin


def nll(w: Vector, X: Matrix, y: list[int]) -> float:
    """The negative log-likelihood, −Σ log P(yᵢ | xᵢ) = −Σ [yᵢ w·xᵢ − log(1 + e^(w·xᵢ))].

    >>> nll([1000.0], [[1.0]], [0])  # confident and wrong: large, yet finite
    1000.0
    """
    w, X, y = as_model(w, X, y)
    return math.fsum([logistic_loss(dot(w, x), label) for x, label in zip(X, y)])


def nll_gradient(w: Vector, X: Matrix, y: list[int]) -> list[float]:
    """Σ (sigmoid(w·xᵢ) − yᵢ) xᵢ.

    >>> nll_gradient([0.0, 0.0], [[4.0, 1.0]], [1])
    [-2.0, -0.5]
    """
    w, X, y = as_model(w, X, y)
    errors = [probability_error(dot(w, x), label) for x, label in zip(X, y)]
    return [dot(errors, column) for column in zip(*X)]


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
        w = [weight - learning_rate * slope for weight, slope in zip(w, slopes)]
    return w


def curvature(score: float) -> float:
    """p · (1 − p) for p = sigmoid(score): the second derivative of one row's cost.

    It tells the minimiser how long a step to take.

    >>> curvature(0.0)
    0.25
    """
    power = math.exp(-abs(score))  # a score and its negative have the same curvature
    return power / (1 + power) / (1 + power)


def fit_logistic(X: Matrix, y: list[int]) -> list[float]:
    """The w that minimises `nll`. On separable rows there is none, and a warning says so.

    >>> w = fit_logistic([[1.0]] * 4, [1, 1, 1, 0])
    >>> round(predict_proba(w, [1.0]), 9)
    0.75
    """
    X, y = labelled_rows(X, y, 2)
    return minimize(nll, nll_gradient, curvature, X, y)
