"""More than two classes: one row of weights per class, and scores turned into probabilities."""

import math

from .checks import (
    Matrix,
    Vector,
    as_count,
    as_matrix,
    as_multiclass_model,
    as_vector,
    check_lengths,
    labelled_rows,
)
from .linalg import dot
from .logistic import sigmoid
from .minimizer import minimize_over_classes


def softmax(scores: Vector) -> list[float]:
    """e^(s_c) / Σ e^(s_j) for each class c.

    >>> softmax([1000.0, 1000.0, 0.0])
    [0.5, 0.5, 0.0]
    """
    scores = as_vector("scores", scores)
    top = max(scores)  # subtracting it changes no ratio, and keeps exp from overflowing
    powers = [math.exp(s - top) for s in scores]
    total = math.fsum(powers)
    return [power / total for power in powers]


def normalized_sigmoids(scores: Vector) -> list[float]:
    """sigmoid(s_c) / Σ sigmoid(s_j): the slides' model, which is not the softmax.

    >>> [round(p, 3) for p in normalized_sigmoids([0.0, 1000.0])]
    [0.333, 0.667]
    """
    scores = as_vector("scores", scores)
    if max(scores) < -40:  # down here sigmoid(s) is e^s, and every one of them may round to 0
        return softmax(scores)
    sigmoids = [sigmoid(s) for s in scores]
    total = math.fsum(sigmoids)
    return [p / total for p in sigmoids]


def _as_query(W: Matrix, x: Vector) -> tuple[Matrix, Vector]:
    W, x = as_matrix("W", W), as_vector("x", x)
    check_lengths("a row of W", W[0], "x", x)
    return W, x


def class_scores(W: Matrix, x: Vector) -> list[float]:
    """W[c]·x for each class c."""
    return [dot(w, x) for w in W]


def argmax(values: Vector) -> int:
    """The index of the largest value; the first, if several tie."""
    return values.index(max(values))


def class_probabilities(W: Matrix, x: Vector) -> list[float]:
    """P(c | x) for each class c: the softmax of the scores.

    >>> class_probabilities([[1.0, 0.0], [0.0, 2.0]], [2.0, 1.0])
    [0.5, 0.5]
    """
    W, x = _as_query(W, x)
    return softmax(class_scores(W, x))


def predict_class(W: Matrix, x: Vector) -> int:
    """The most probable class, which is the one with the highest score.

    >>> predict_class([[1.0], [3.0], [2.0]], [1.0])
    1
    """
    W, x = _as_query(W, x)
    return argmax(class_scores(W, x))


def softmax_loss(scores: Vector, label: int) -> float:
    """The cost of one row: −log softmax(scores)[label] = log Σ e^(s_j) − scores[label].

    >>> round(softmax_loss([0.0, 0.0, 0.0], 2), 4)  # log 3
    1.0986
    """
    # With e^top taken out of the sum, nothing overflows, and the top term is the 1 in log1p.
    *others, top = sorted(scores)
    return top - scores[label] + math.log1p(math.fsum([math.exp(s - top) for s in others]))


def multinomial_nll(W: Matrix, X: Matrix, y: list[int]) -> float:
    """−Σ log P(yᵢ | xᵢ) under softmax.

    >>> multinomial_nll([[1000.0], [0.0]], [[1.0]], [1])
    1000.0
    """
    W, X, y = as_multiclass_model(W, X, y)
    return math.fsum([softmax_loss(class_scores(W, x), label) for x, label in zip(X, y)])


def probability_errors(scores: Vector, label: int) -> list[float]:
    """P(c) − [label = c] for each class c of one row.

    >>> probability_errors([0.0, 0.0], 0)
    [-0.5, 0.5]
    """
    errors = softmax(scores)
    # P(label) − 1 is minus the sum of the others, which keeps its digits when P(label) is near 1.
    errors[label] = 0.0
    errors[label] = -math.fsum(errors)
    return errors


def multinomial_gradient(W: Matrix, X: Matrix, y: list[int]) -> list[list[float]]:
    """Row c is Σ (P(c | xᵢ) − [yᵢ = c]) xᵢ.

    >>> multinomial_gradient([[0.0], [0.0]], [[4.0]], [0])
    [[-2.0], [2.0]]
    """
    W, X, y = as_multiclass_model(W, X, y)
    errors = [probability_errors(class_scores(W, x), label) for x, label in zip(X, y)]
    columns = list(zip(*X))
    return [[dot(of_class, column) for column in columns] for of_class in zip(*errors)]


def curvatures(scores: Vector) -> list[float]:
    """P(c) · ([c = d] − P(d)) for each pair d ≤ c: the second derivatives of one row's cost.

    They tell the minimiser how long a step to take.

    >>> curvatures([0.0, 0.0])
    [0.25, -0.25, 0.25]
    """
    P = softmax(scores)
    return [p * ((1 if c == d else 0) - P[d]) for c, p in enumerate(P) for d in range(c + 1)]


def fit_multinomial(X: Matrix, y: list[int], n_classes: int) -> list[list[float]]:
    """The W that minimises `multinomial_nll` and whose rows add up to zero.

    >>> W = fit_multinomial([[1.0]] * 4, [0, 1, 2, 2], 3)
    >>> [round(p, 9) for p in class_probabilities(W, [1.0])]
    [0.25, 0.25, 0.5]
    """
    X, y = labelled_rows(X, y, as_count("n_classes", n_classes, 2))
    return minimize_over_classes(multinomial_nll, multinomial_gradient, curvatures, X, y, n_classes)
