"""Likely mistakes in least squares."""

import math
from collections.abc import Callable

from grader.exercises.mistakes.models import (
    EXTRA_BIAS,
    SKIPS_LAST_ROW,
    UNMOVED,
    Mistakes,
    of_score,
    over_rows,
    sigmoid,
    slips_in_adding_up,
)
from grader.exercises.strategies.fits import descend
from grader.exercises.strategies.numbers import Matrix, Vector
from reference.linalg import dot
from reference.linear import fit_least_squares, fit_one_vs_rest
from reference.logistic import add_bias

SQUARED_ERROR: Mistakes = {
    **slips_in_adding_up(lambda z, target: (target - z) ** 2),
    over_rows(lambda z, target: (target - sigmoid(z)) ** 2): (
        "The score goes through the sigmoid here. Least squares uses the score as it is."
    ),
    over_rows(lambda z, target: abs(target - z)): (
        "This adds up the sizes of the errors. Each error must be squared."
    ),
    over_rows(lambda z, target: target - z): (
        "The errors are not squared, so those of opposite sign cancel."
    ),
    over_rows(lambda z, target: target - z, lambda errors: sum(errors) ** 2): (
        "This is the square of the summed errors. Square each row's error, then add."
    ),
    over_rows(lambda z, target: target - z, lambda errors: math.hypot(*errors)): (
        "This is the square root of the loss. Return the sum of squares itself."
    ),
    over_rows(lambda z, target: (target - z) ** 2 / 2): (
        "This is half of the loss. Some books put ½ in front, but this course does not."
    ),
}


def _fit_by_descent(X: Matrix, y: Vector) -> Vector:
    """Unlike the oracle, this shares a weight equally among repeated columns, as students do."""
    rate = 0.5 / len(X)
    return descend(X, 1, lambda scores: [[z - t for z, t in zip(scores[0], y)]], rate)[0]


FIT_LEAST_SQUARES: Mistakes = {
    lambda X, y: _fit_by_descent(add_bias(X), y): EXTRA_BIAS,
    lambda X, y: fit_least_squares(X[:-1] or X, y[:-1] or [0.0]): SKIPS_LAST_ROW,
    lambda X, y: [dot(column, y) / dot(column, column) for column in zip(*X)]: (
        "Each column is fitted as if it were the only one. Columns overlap, so their weights must "
        "be found together."
    ),
    lambda X, y: [dot(column, y) for column in zip(*X)]: (
        "This is Xᵀy, the right-hand side of the normal equations. They have yet to be solved."
    ),
    lambda X, y: [0.0] * len(X[0]): UNMOVED,
}

LINEAR_CLASSIFY: Mistakes = {
    of_score(lambda z: int(z >= 0.5)): (
        "A score of exactly 0.5 gives 1 here. This comparison is strict, unlike `predict`'s."
    ),
    of_score(lambda z: int(z > 0)): (
        "You cut at a score of 0, which a sigmoid would turn into 0.5. Least squares has no "
        "sigmoid: the score itself is compared with 0.5."
    ),
    of_score(lambda z: int(z >= 0)): (
        "You cut at a score of 0, as logistic regression does. This score aims at the labels 0 and "
        "1 themselves, so the cut is halfway between them."
    ),
    of_score(round): "Rounding the score can give any whole number. The label is 0 or 1.",
    of_score(lambda z: 1 if z > 0.5 else -1): "The labels are 0 and 1, not −1 and 1.",
    dot: "This is the score w·x. It has yet to be turned into a label.",
}


def _per_class(target: Callable[[int, int], float]) -> Callable[..., Matrix]:
    return lambda X, y, n_classes: [
        fit_least_squares(X, [float(target(label, c)) for label in y]) for c in range(n_classes)
    ]


FIT_ONE_VS_REST: Mistakes = {
    _per_class(lambda label, c: 1 if label == c else -1): (
        "The other classes have the target −1 here. Their target is 0."
    ),
    _per_class(lambda label, c: label != c): (
        "The targets are the wrong way round. Row c aims at 1 on class c, and 0 on the rest."
    ),
    _per_class(lambda label, c: label): (
        "Every row is fitted to the labels themselves. Each class needs its own targets of 0 and 1."
    ),
    _per_class(lambda label, c: label == c + 1): (
        "Your classes are numbered from 1, as on the slides. Here they start at 0."
    ),
    lambda X, y, n_classes: [w for c, w in enumerate(fit_one_vs_rest(X, y, n_classes)) if c in y]: (
        "A class that is missing from y gets no row. There must be `n_classes` rows."
    ),
    lambda X, y, n_classes: fit_one_vs_rest(X, y, n_classes)[: max(y) + 1]: (
        "The rows stop at the largest label in y. There must be `n_classes` of them."
    ),
    lambda X, y, n_classes: [fit_one_vs_rest(X, y, n_classes)[-1]] * n_classes: (
        "Every row holds the last class's weights. Are the rows all one and the same list?"
    ),
}
