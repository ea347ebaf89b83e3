"""Likely mistakes in least squares."""

import math
from collections.abc import Callable
from itertools import accumulate
from operator import mul

from grader.exercises.shared import Misconception, Mistakes, Slip
from grader.exercises.shared.fits import descend
from grader.exercises.shared.model_mistakes import (
    EXTRA_BIAS,
    SKIPS_LAST_ROW,
    of_score,
    over_rows,
    slips_in_adding_up,
    wrong_scores,
    wrong_squares,
)
from grader.exercises.shared.numbers import Matrix, Vector
from reference.linalg import dot
from reference.linear import fit_least_squares, fit_one_vs_rest
from reference.logistic import add_bias, sigmoid

SQUARED_ERROR: Mistakes = {
    **slips_in_adding_up(lambda z, target: (target - z) ** 2),
    over_rows(lambda z, target: (target - sigmoid(z)) ** 2): (
        "The score goes through the sigmoid here. Least squares uses the score as it is."
    ),
    **wrong_squares(float),
    over_rows(lambda z, target: target - z, lambda errors: math.hypot(*errors)): Slip(
        "This is the square root of the loss. Return the sum of squares itself."
    ),
    over_rows(lambda z, target: (target - z) ** 2 / 2): Slip(
        "This is half of the loss. Some books put ½ in front, but this course does not."
    ),
    over_rows(lambda z, target: target - z**2): (
        "Only the score is squared. The square belongs on the whole difference."
    ),
    over_rows(lambda z, target: target**2 - z**2): (
        "The target and the score are squared before they are subtracted. Square their difference."
    ),
    over_rows(lambda z, target: (target - (z > 0.5)) ** 2): (
        "The score is turned into a label first. The error is measured from the score itself."
    ),
    lambda w, X, y: sum((t - v * f) ** 2 for x, t in zip(X, y) for v, f in zip(w, x)): (
        "Each product is compared with the target by itself. Add up a row's products first."
    ),
    lambda w, X, y: sum((t - z) ** 2 for x, t in zip(X, y) for z in accumulate(map(mul, w, x))): (
        "An error is added after every feature, while the score is still unfinished. That line "
        "belongs after the inner loop."
    ),
}


def _fit_by_descent(X: Matrix, y: Vector) -> Vector:
    """Unlike the solution, this shares a weight equally among repeated columns, as students do."""
    rate = 0.5 / len(X)
    return descend(X, 1, lambda scores: [[z - t for z, t in zip(scores[0], y)]], rate)[0]


FIT_LEAST_SQUARES: Mistakes = {
    lambda X, y: _fit_by_descent(add_bias(X), y): EXTRA_BIAS,
    lambda X, y: fit_least_squares(X[:-1] or X, y[:-1] or [0.0]): SKIPS_LAST_ROW,
    lambda X, y: [dot(column, y) / dot(column, column) for column in zip(*X)]: (
        "Each column is fitted as if it were the only one. Columns overlap, so their weights must "
        "be found together."
    ),
    lambda X, y: [dot(column, y) for column in zip(*X)]: Misconception(
        "This is Xᵀy, the right-hand side of the normal equations. They have yet to be solved."
    ),
    lambda X, y: _fit_by_descent(X[-1:], y[-1:]): (
        "Only the last row is fitted. Each row should add to the gradient, not replace it."
    ),
}

_REVERSED = "The labels are the wrong way round. A high score means 1."

LINEAR_CLASSIFY: Mistakes = {
    of_score(lambda z: int(z >= 0.5)): Slip(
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
    of_score(lambda z: 1 if z > 0.5 else -1): Slip("The labels are 0 and 1, not −1 and 1."),
    dot: Misconception("This is the score w·x. It has yet to be turned into a label."),
    **wrong_scores(lambda z: int(z > 0.5)),
    of_score(lambda z: int(z <= 0.5)): _REVERSED,
    of_score(lambda z: int(z < 0.5)): _REVERSED,
    of_score(lambda z: int(abs(z) > 0.5)): "The score loses its sign. A negative score means 0.",
    of_score(lambda z: int(z >= 1)): (
        "You cut at a score of 1, as happens when the score is rounded down first. Cut at 0.5."
    ),
    of_score(int): "Cutting off the score's fraction can give any whole number, not just 0 or 1.",
}


def _per_class(target: Callable[[int, int], float]) -> Callable[..., Matrix]:
    return lambda X, y, n_classes: [
        fit_least_squares(X, [float(target(label, c)) for label in y]) for c in range(n_classes)
    ]


def _overwriting_the_labels(X: Matrix, y: Vector, n_classes: int) -> Matrix:
    W = []
    for c in range(n_classes):
        y = [float(label == c) for label in y]
        W.append(fit_least_squares(X, y))
    return W


FIT_ONE_VS_REST: Mistakes = {
    _per_class(lambda label, c: 1 if label == c else -1): Slip(
        "The other classes have the target −1 here. Their target is 0."
    ),
    _per_class(lambda label, c: label != c): (
        "The targets are the wrong way round. Row c aims at 1 on class c, and 0 on the rest."
    ),
    _per_class(lambda label, c: label): Misconception(
        "Every row is fitted to the labels themselves. Each class needs its own targets of 0 and 1."
    ),
    _per_class(lambda label, c: label == c + 1): Slip(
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
    _overwriting_the_labels: (
        "Only class 0's row is right: the later ones are fitted as if y held the previous "
        "targets. Keep the labels and the targets apart."
    ),
    lambda X, y, n_classes: [
        _fit_by_descent(add_bias(X), [float(t == c) for t in y]) for c in range(n_classes)
    ]: EXTRA_BIAS,
    _per_class(lambda label, c: label * (label == c)): (
        "The rows of class c keep their label as the target. Their target is 1."
    ),
}
