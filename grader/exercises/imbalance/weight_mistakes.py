"""Likely mistakes in class weights, and in the loss and the fit that use them."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from grader.exercises.shared import Misconception, Mistakes, Slip
from grader.exercises.shared.fits import descend
from grader.exercises.shared.model_mistakes import gradient_slips, sigmoids
from grader.exercises.shared.numbers import Vector
from reference import imbalance, logistic
from reference.linalg import dot
from reference.logistic import logistic_loss

Labels = list[int]


def _per_class(weight: Callable[[int, int], float]) -> Callable[[Labels], Vector]:
    return lambda y: [weight(len(y), y.count(label)) for label in (0, 1)]


BALANCED_CLASS_WEIGHTS: Mistakes = {
    _per_class(lambda n, count: n / (2 * (n - count))): Slip(
        "The two weights have changed places. Class 0 comes first, and the rarer class gets "
        "the larger weight."
    ),
    _per_class(lambda n, count: n / count): Slip(
        "Both weights are twice too large. Each class should carry half of the total weight n."
    ),
    _per_class(lambda n, count: n / 2 * count): (
        "n / 2 is multiplied by the count, not divided by it. The whole product belongs in the "
        "denominator."
    ),
    _per_class(lambda n, count: count / n): Misconception(
        "These are the classes' shares of the rows. A rare class needs a large weight."
    ),
    _per_class(lambda n, count: 1 - count / n): Slip(
        "These weights balance the classes, but add up to 1. Scale them so that the weights of "
        "all the rows add up to n."
    ),
    _per_class(lambda n, count: n // (2 * count)): (
        "The weights are rounded down to whole numbers. Which kind of division did you use?"
    ),
    _per_class(lambda n, count: 1 / count): Slip(
        "These weights balance the classes, but are too small. Scale them so that the weights "
        "of all the rows add up to n."
    ),
    _per_class(lambda n, count: n / (2 + count)): "The count is added to 2, not multiplied by it.",
    lambda y: [1.0, y.count(0) / y.count(1)]: Slip(
        "These weights balance the classes, but fix class 0's at 1. Scale them so that the "
        "weights of all the rows add up to n."
    ),
}


_ONE_WEIGHT = "All the rows get the same class weight. Each row's own label picks its weight."
_TWICE = "The class weights are applied twice. Each row's term takes its weight once."


def _reweighted(solution: Callable[..., Any], change: Callable[[Vector], Vector]) -> Any:
    return lambda *args: solution(*args[:-1], change(args[-1]))


def _wrong_weights(solution: Callable[..., Any]) -> Mistakes:
    return {
        _reweighted(solution, lambda weights: [1.0, 1.0]): Misconception(
            "The class weights have no effect. Each row's term is multiplied by the weight of "
            "that row's label."
        ),
        _reweighted(solution, lambda weights: weights[::-1]): Slip(
            "The class weights have changed places. The first is for class 0, and the second for "
            "class 1."
        ),
        _reweighted(solution, lambda weights: [1.0, weights[1]]): (
            "Only the rows of class 1 are weighted. Class 0 has a weight too."
        ),
    }


def _divided(solution: Callable[..., Any], by: Callable[[Labels, Vector], float]) -> Any:
    return lambda w, X, y, weights: solution(w, X, y, [each / by(y, weights) for each in weights])


def _wrong_factors(solution: Callable[..., Any]) -> Mistakes:
    return {
        _divided(solution, lambda y, weights: len(y)): Slip(
            "This is the mean over the rows. The loss is their sum."
        ),
        _divided(solution, lambda y, weights: sum(weights[label] for label in y)): Slip(
            "This is a weighted mean, divided by the rows' total weight. The loss is the weighted "
            "sum."
        ),
        _divided(solution, lambda y, weights: sum(weights)): Slip(
            "The class weights are rescaled to add up to 1. Use them as they are given."
        ),
        _reweighted(solution, lambda weights: [1 / weight for weight in weights]): (
            "The rows' terms are divided by their class weights. Multiply them."
        ),
        _reweighted(solution, lambda weights: [weights[0]] * 2): _ONE_WEIGHT,
        _reweighted(solution, lambda weights: [weights[1]] * 2): _ONE_WEIGHT,
        lambda w, X, y, weights: solution(w, X, y, [weights[y[-1]]] * 2): _ONE_WEIGHT,
        lambda w, X, y, weights: solution(w, X, y, [weights[y[0]]] * 2): _ONE_WEIGHT,
        _reweighted(solution, lambda weights: [sum(weights)] * 2): (
            "Every row gets both class weights. It gets only that of its own label."
        ),
        _reweighted(solution, lambda weights: [c * c for c in weights]): _TWICE,
        lambda w, X, y, weights: solution(w, X, y, imbalance.balanced_class_weights(y)): (
            "This uses the balanced class weights. Use the weights that the caller gives."
        ),
    }


def _summed_loss(
    loss: Callable[[float, int], float], w: Vector, X: list[Vector], y: Labels, weights: Vector
) -> float:
    return sum(weights[label] * loss(dot(w, x), label) for x, label in zip(X, y))


def _summed_slope(
    slope: Callable[[float, int, float], float],
    w: Vector,
    X: list[Vector],
    y: Labels,
    weights: Vector,
) -> Vector:
    slopes = [slope(dot(w, x), label, weights[label]) for x, label in zip(X, y)]
    return [sum(s * x for s, x in zip(slopes, column)) for column in zip(*X)]


def _weighted_by(
    term: Callable[[float, int, Vector], float],
    w: Vector,
    X: list[Vector],
    y: Labels,
    weights: Vector,
) -> float:
    return sum(term(dot(w, x), label, weights) for x, label in zip(X, y))


def _slopes(scores: Vector, y: Labels, weights: Vector) -> Vector:
    return [weights[label] * (p - label) for p, label in zip(sigmoids(scores), y)]


def _probability(z: float, label: int) -> float:
    return logistic.sigmoid(z) if label else 1 - logistic.sigmoid(z)


_ONE_PART = "The class weight multiplies only one part of a row's term. It scales the whole term."
_ON_THE_SCORE = "The class weight multiplies the score. It scales the row's finished term."
_OVERFLOW = (
    "The exponential of a large score overflows. Arrange the formula so that only numbers at or "
    "below 0 are exponentiated."
)

WEIGHTED_NLL: Mistakes = {
    **_wrong_weights(imbalance.weighted_nll),
    **_wrong_factors(imbalance.weighted_nll),
    partial(_summed_loss, lambda z, label: math.log(1 + math.exp(z)) - label * z): _OVERFLOW,
    partial(_summed_loss, lambda z, label: -math.log(_probability(z, label))): (
        "At a large score the probability rounds to 0, which has no logarithm. Work out each "
        "row's loss from its score, without forming the probability."
    ),
    partial(_summed_loss, lambda z, label: -math.log(max(1e-15, _probability(z, label)))): Slip(
        "The probability is kept away from 0, which caps a row's loss. A confident wrong score "
        "should cost about its own size: work from the score, not the probability."
    ),
    partial(
        _weighted_by, lambda z, t, weights: weights[t] * logistic_loss(z, 0) - t * z
    ): _ONE_PART,
    partial(
        _weighted_by, lambda z, t, weights: logistic_loss(z, 0) - weights[t] * t * z
    ): _ONE_PART,
    partial(_weighted_by, lambda z, t, weights: logistic_loss(weights[t] * z, t)): _ON_THE_SCORE,
    partial(_weighted_by, lambda z, t, weights: logistic_loss(z, t) - math.log(weights[t])): (
        "The class weight is inside the logarithm. It multiplies the finished logarithm."
    ),
    partial(_weighted_by, lambda z, t, weights: weights[t] + logistic_loss(z, t)): (
        "The class weight is added to the row's loss. It multiplies it."
    ),
    partial(_weighted_by, lambda z, t, weights: weights[z >= 0] * logistic_loss(z, t)): (
        "The predicted label picks the class weight. The true label must."
    ),
    partial(_summed_loss, lambda z, label: logistic_loss(z, 1)): (
        "Every row is charged −log P(1 | x). A row labelled 0 costs −log P(0 | x)."
    ),
    partial(_summed_loss, lambda z, label: label * logistic_loss(z, 1)): (
        "Rows labelled 0 cost nothing here. They cost −log P(0 | x), times their weight."
    ),
    partial(_summed_loss, lambda z, label: logistic_loss(-z, label)): (
        "Each row is charged for the label that it does not have. Check the score's sign."
    ),
    partial(_summed_loss, lambda z, label: -_probability(z, label)): "The logarithm is missing.",
}

WEIGHTED_NLL_GRADIENT: Mistakes = {
    **_wrong_weights(imbalance.weighted_nll_gradient),
    **_wrong_factors(imbalance.weighted_nll_gradient),
    partial(_summed_slope, lambda z, label, weight: weight * (label - logistic.sigmoid(z))): Slip(
        "The sign is flipped, so this is the gradient of the log-likelihood. The loss is its "
        "negative."
    ),
    partial(_summed_slope, lambda z, label, weight: weight * logistic.sigmoid(z) - label): (
        "The class weight multiplies the probability alone. It scales the row's whole term, label "
        "included."
    ),
    partial(_summed_slope, lambda z, label, weight: weight * (1 / (1 + math.exp(-z)) - label)): (
        _OVERFLOW
    ),
    **gradient_slips(_slopes),
    partial(_summed_slope, lambda z, label, weight: logistic.sigmoid(z) - weight * label): (
        "The class weight multiplies the label alone. It scales the row's whole term, probability "
        "included."
    ),
    partial(
        _summed_slope, lambda z, label, weight: logistic.sigmoid(weight * z) - label
    ): _ON_THE_SCORE,
    partial(_summed_slope, lambda z, label, weight: weight * (z - label)): (
        "The label is subtracted from the raw score. Measure a row's error from its probability."
    ),
    lambda w, X, y, weights: [
        g * weights[j] for j, g in enumerate(logistic.nll_gradient(w, X, y))
    ]: ("The class weights are indexed by the column. A row's label picks its weight."),
}


def _at_the_unweighted_rate(X: list[Vector], y: Labels, weights: Vector) -> Vector:
    return descend(X, 1, lambda scores: [_slopes(scores[0], y, weights)], 1 / len(X))[0]


FIT_WEIGHTED_LOGISTIC: Mistakes = {
    **_wrong_weights(imbalance.fit_weighted_logistic),
    _reweighted(imbalance.fit_weighted_logistic, lambda weights: [c * c for c in weights]): _TWICE,
    lambda X, y, weights: imbalance.fit_weighted_logistic(
        X, y, imbalance.balanced_class_weights(y)
    ): "This fit uses the balanced class weights. Use the weights that the caller gives.",
    _at_the_unweighted_rate: (
        "The learning rate is 1 / n, whatever the class weights. They scale the gradient, so the "
        "rate must scale the other way."
    ),
}
