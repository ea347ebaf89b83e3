"""Classifying with least squares, which the lecture tries before logistic regression."""

import math

from .checks import (
    Matrix,
    Vector,
    as_count,
    as_matrix,
    as_vector,
    as_vectors,
    as_weights,
    check_lengths,
    labelled_rows,
)
from .linalg import dot, least_squares, transpose


def _as_rows_and_targets(X: Matrix, y: Vector) -> tuple[Matrix, Vector]:
    X, y = as_matrix("X", X), as_vector("y", y)
    check_lengths("y", y, "X", X)
    return X, y


def squared_error(w: Vector, X: Matrix, y: Vector) -> float:
    """Σ (yᵢ − w·xᵢ)².

    >>> squared_error([2.0], [[1.0], [2.0]], [2.0, 1.0])
    9.0
    """
    X, y = _as_rows_and_targets(X, y)
    w = as_weights(w, X)
    errors = [target - dot(w, x) for x, target in zip(X, y)]
    return math.fsum(error * error for error in errors)


def fit_least_squares(X: Matrix, y: Vector) -> list[float]:
    """The w that minimises `squared_error`. A column that repeats earlier ones gets weight 0.

    >>> [round(weight, 9) for weight in fit_least_squares([[0, 1], [1, 1], [2, 1]], [1, 3, 5])]
    [2.0, 1.0]
    """
    X, y = _as_rows_and_targets(X, y)
    # This loss needs no descent: Xw is nearest to y where it is y's projection on the columns.
    (w,) = least_squares(transpose(X), [y])
    return w


def linear_classify(w: Vector, x: Vector) -> int:
    """1 if w·x is strictly above 0.5, halfway between the labels, else 0.

    >>> linear_classify([0.25], [2.0]), linear_classify([0.25], [3.0])
    (0, 1)
    """
    w, x = as_vectors("w", w, "x", x)
    return 1 if dot(w, x) > 0.5 else 0


def indicator(y: list[int], c: int) -> list[float]:
    """The target that is 1 on the rows of class c, and 0 on the rest."""
    return [1.0 if label == c else 0.0 for label in y]


def fit_one_vs_rest(X: Matrix, y: list[int], n_classes: int) -> list[list[float]]:
    """One row of weights per class: the least-squares fit to "1 if yᵢ is that class, else 0".

    >>> fit_one_vs_rest([[1.0]] * 4, [0, 0, 0, 2], 3)
    [[0.75], [0.0], [0.25]]
    """
    X, y = labelled_rows(X, y, as_count("n_classes", n_classes, 2))
    return [fit_least_squares(X, indicator(y, c)) for c in range(n_classes)]
