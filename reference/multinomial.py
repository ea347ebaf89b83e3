"""More than two classes: one row of weights per class, and scores turned into probabilities."""

import math
from operator import mul

from .checks import Matrix, Vector, as_count, as_matrix, as_vector, check_lengths, labelled_rows
from .linalg import dot
from .logistic import log_sigmoids
from .objective import Loss
from .training import train


def softmax(scores: Vector) -> list[float]:
    """e^(s_c) / Σ e^(s_j) for each class c.

    >>> softmax([1000.0, 1000.0, 0.0])
    [0.5, 0.5, 0.0]
    """
    return _softmax_and_log_total(as_vector("scores", scores))[0]


def _softmax_and_log_total(scores: Vector) -> tuple[list[float], float]:
    """The softmax, and the logarithm of its denominator."""
    top = max(scores)  # subtracting it changes no ratio, and keeps exp from overflowing
    powers = [math.exp(s - top) for s in scores]
    total = math.fsum(powers)
    return [power / total for power in powers], top + math.log(total)


def normalized_sigmoids(scores: Vector) -> list[float]:
    """sigmoid(s_c) / Σ sigmoid(s_j): the slides' model, which is not the softmax.

    >>> [round(p, 3) for p in normalized_sigmoids([0.0, 1000.0])]
    [0.333, 0.667]
    """
    # Going through logarithms avoids 0 / 0 when every sigmoid underflows.
    return softmax(log_sigmoids(as_vector("scores", scores)))


def class_scores(W: Matrix, x: Vector) -> list[float]:
    """W[c]·x for each class c."""
    W, x = as_matrix("W", W), as_vector("x", x)
    check_lengths("a row of W", W[0], "x", x)
    return [dot(w, x) for w in W]


def argmax(values: Vector) -> int:
    """The index of the largest value; the first, if several tie."""
    return values.index(max(values))


def class_probabilities(W: Matrix, x: Vector) -> list[float]:
    """P(c | x) for each class c: the softmax of the scores.

    >>> class_probabilities([[1.0, 0.0], [0.0, 2.0]], [2.0, 1.0])
    [0.5, 0.5]
    """
    return softmax(class_scores(W, x))


def predict_class(W: Matrix, x: Vector) -> int:
    """The most probable class, which is the one with the highest score.

    >>> predict_class([[1.0], [3.0], [2.0]], [1.0])
    1
    """
    return argmax(class_scores(W, x))


def _loss_and_scores(W: Matrix, X: Matrix, y: list[int]) -> tuple[Loss, Matrix, Matrix]:
    W = as_matrix("W", W)
    X, y = labelled_rows(X, y, len(W))
    check_lengths("a row of W", W[0], "a row of X", X[0])
    return SoftmaxLoss(y, [1.0] * len(y), len(W)), X, [[dot(w, x) for x in X] for w in W]


def multinomial_nll(W: Matrix, X: Matrix, y: list[int]) -> float:
    """−Σ log P(yᵢ | xᵢ) under softmax.

    >>> multinomial_nll([[1000.0], [0.0]], [[1.0]], [1])
    1000.0
    """
    loss, _, scores = _loss_and_scores(W, X, y)
    return loss.evaluate(scores)[0]


def multinomial_gradient(W: Matrix, X: Matrix, y: list[int]) -> list[list[float]]:
    """Row c is Σ (P(c | xᵢ) − [yᵢ = c]) xᵢ.

    >>> multinomial_gradient([[0.0], [0.0]], [[4.0]], [0])
    [[-2.0], [2.0]]
    """
    loss, X, scores = _loss_and_scores(W, X, y)
    return loss.gradient(X, scores)


def fit_multinomial(X: Matrix, y: list[int], n_classes: int) -> list[list[float]]:
    """The W that minimises `multinomial_nll` and whose rows add up to zero.

    >>> W = fit_multinomial([[1.0]] * 4, [0, 1, 2, 2], 3)
    >>> [round(p, 9) for p in class_probabilities(W, [1.0])]
    [0.25, 0.25, 0.5]
    """
    X, y = labelled_rows(X, y, as_count("n_classes", n_classes, 2))
    return train(list(zip(*X)), SoftmaxLoss(y, [1.0] * len(y), n_classes)).weights


class SoftmaxLoss(Loss):
    """−Σ weightᵢ · log P(yᵢ | xᵢ) under softmax."""

    def margins(self, scores: Matrix) -> list[float]:
        rows = zip(zip(*scores), self.y)
        return [row[label] - s for row, label in rows for c, s in enumerate(row) if c != label]

    def evaluate(self, scores: Matrix) -> tuple[float, Matrix, list[Matrix]]:
        probabilities, costs, errors = [], [], []
        for row, label in zip(zip(*scores), self.y):
            p, cost = _softmax_and_log_total([s - row[label] for s in row])
            error = [*p[:label], 0.0, *p[label + 1 :]]
            error[label] = -math.fsum(error)  # p − 1, without losing the digits of a p near 1
            probabilities.append(p)
            costs.append(cost)
            errors.append(error)
        weights = self.row_weights
        slopes = [list(map(mul, weights, column)) for column in zip(*errors)]
        by_class = list(zip(*probabilities))
        bends: list[Matrix] = [
            [
                [
                    w * (p * ((c == d) - q) + 1 / len(scores))
                    for w, p, q in zip(weights, by_class[c], by_class[d])
                ]
                for d in range(c + 1)
            ]
            for c in range(len(scores))
        ]
        return dot(weights, costs), slopes, bends
