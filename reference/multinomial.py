"""More than two classes: one row of weights per class, and scores turned into probabilities."""

import math

from .checks import Matrix, Vector, as_count, as_matrix, as_vector, check_lengths, labelled_rows
from .linalg import dot, times, transpose
from .logistic import log_sigmoids, sigmoids
from .objective import Loss
from .training import train


def softmax(scores: Vector) -> list[float]:
    """e^(s_c) / Σ e^(s_j) for each class c.

    >>> softmax([1000.0, 1000.0, 0.0])
    [0.5, 0.5, 0.0]
    """
    return _softmax(as_vector("scores", scores))


def _softmax(scores: Vector) -> list[float]:
    top = max(scores)  # subtracting it changes no ratio, and keeps exp from overflowing
    powers = [math.exp(s - top) for s in scores]
    total = math.fsum(powers)
    return [power / total for power in powers]


def _surprise(scores: Vector, label: int) -> float:
    """−log softmax(scores)[label], right even where that probability rounds to 0 or 1."""
    *others, top = sorted(scores)
    return top - scores[label] + math.log1p(math.fsum([math.exp(s - top) for s in others]))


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
    return loss.value(scores)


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
    return train(transpose(X), SoftmaxLoss(y, [1.0] * len(y), n_classes)).weights


class SoftmaxLoss(Loss):
    """−Σ weightᵢ · log P(yᵢ | xᵢ) under softmax."""

    def margins(self, scores: Matrix) -> list[float]:
        rows = zip(zip(*scores), self.y)
        return [row[label] - s for row, label in rows for c, s in enumerate(row) if c != label]

    def value(self, scores: Matrix) -> float:
        return dot(self.row_weights, list(map(_surprise, zip(*scores), self.y)))

    def slopes(self, scores: Matrix) -> Matrix:
        errors = list(map(_softmax, zip(*scores)))
        for error, label in zip(errors, self.y):
            error[label] = 0.0
            error[label] = -math.fsum(error)  # p − 1, without losing the digits of a p near 1
        return [times(self.row_weights, of_class) for of_class in zip(*errors)]

    def bends(self, scores: Matrix) -> list[Matrix]:
        # Adding one number to all of a row's scores changes nothing, so the true Hessian is flat
        # in that direction. No gradient points along it, so bending it alters no Newton step.
        return self.softmax_bends(scores, extra=1 / self.n_outputs**2)

    def softmax_bends(self, scores: Matrix, extra: float) -> list[Matrix]:
        """weight · (p_c · ([c = d] − p_d) + extra)."""
        P = list(zip(*map(_softmax, zip(*scores))))

        def bend(c: int, d: int) -> list[float]:
            same = float(c == d)
            return [w * (p * (same - q) + extra) for w, p, q in zip(self.row_weights, P[c], P[d])]

        return [[bend(c, d) for d in range(c + 1)] for c in range(self.n_outputs)]


class NormalizedSigmoidLoss(SoftmaxLoss):
    """The same under the slides' model, which is the softmax of u = log sigmoid(score).

    The chain rule needs u′ = sigmoid(−score) and u″ = −u′ · (1 − u′).
    """

    convex = False

    def value(self, scores: Matrix) -> float:
        return super().value(list(map(log_sigmoids, scores)))

    def slopes(self, scores: Matrix) -> Matrix:
        in_u = super().slopes(list(map(log_sigmoids, scores)))
        return list(map(times, in_u, self._u_slopes(scores)))

    def bends(self, scores: Matrix) -> list[Matrix]:
        in_u = self.softmax_bends(list(map(log_sigmoids, scores)), extra=0.0)
        du, slopes = self._u_slopes(scores), self.slopes(scores)
        bends: list[Matrix] = []
        for c, of_class in enumerate(in_u):
            row = [times(bend, times(du[c], du[d])) for d, bend in enumerate(of_class)]
            row[c] = [bend - slope * (1 - u) for bend, slope, u in zip(row[c], slopes[c], du[c])]
            bends.append(row)
        return bends

    @staticmethod
    def _u_slopes(scores: Matrix) -> Matrix:
        return [sigmoids([-s for s in of_class]) for of_class in scores]
