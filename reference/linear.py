"""Classifying with least squares, which the lecture tries before logistic regression."""

import math

from .checks import Matrix, Vector, as_count, as_matrix, as_vector, check_lengths, labelled_rows
from .linalg import least_squares, transpose
from .logistic import row_scores, score


def _rows_and_targets(X: Matrix, y: Vector) -> tuple[Matrix, Vector]:
    X, y = as_matrix("X", X), as_vector("y", y)
    check_lengths("y", y, "X", X)
    return X, y


def squared_error(w: Vector, X: Matrix, y: Vector) -> float:
    """Σ (yᵢ − w·xᵢ)².

    >>> squared_error([2.0], [[1.0], [2.0]], [2.0, 1.0])
    9.0
    """
    X, y = _rows_and_targets(X, y)
    errors = [target - z for target, z in zip(y, row_scores(w, X))]
    return math.fsum(error * error for error in errors)


def fit_least_squares(X: Matrix, y: Vector) -> list[float]:
    """The w that minimises `squared_error`. A column that repeats earlier ones gets weight 0.

    >>> [round(weight, 9) for weight in fit_least_squares([[0, 1], [1, 1], [2, 1]], [1, 3, 5])]
    [2.0, 1.0]
    """
    X, y = _rows_and_targets(X, y)
    return least_squares(transpose(X), [y])[0]


def linear_classify(w: Vector, x: Vector) -> int:
    """1 if w·x is strictly above 0.5, halfway between the labels, else 0.

    >>> linear_classify([0.25], [2.0]), linear_classify([0.25], [3.0])
    (0, 1)
    """
    return int(score(w, x) > 0.5)


def fit_one_vs_rest(X: Matrix, y: list[int], n_classes: int) -> list[list[float]]:
    """One row of weights per class: the least-squares fit to "1 if yᵢ is that class, else 0".

    >>> fit_one_vs_rest([[1.0]] * 4, [0, 0, 0, 2], 3)
    [[0.75], [0.0], [0.25]]
    """
    X, y = labelled_rows(X, y, as_count("n_classes", n_classes, 2))
    return least_squares(transpose(X), indicators(y, n_classes))


def indicators(y: list[int], n_classes: int) -> list[list[float]]:
    """For each class, the target that is 1 on its rows and 0 on the rest."""
    return [[float(label == c) for label in y] for c in range(n_classes)]
