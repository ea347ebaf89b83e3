"""The working for `multinomial`."""

import math

from grader.exercises.shared import Stages
from grader.exercises.shared.numbers import Matrix, Vector
from reference import multinomial
from reference.logistic import sigmoid


def softmax(scores: Vector) -> Stages:
    if max(map(abs, scores)) > 10:
        return {}
    powers = list(map(math.exp, scores))
    return {"exponentials": powers, "their sum": sum(powers)}


def normalized_sigmoids(scores: Vector) -> Stages:
    sigmoids = list(map(sigmoid, scores))
    return {"sigmoids": sigmoids, "their sum": sum(sigmoids)}


def class_probabilities(W: Matrix, x: Vector) -> Stages:
    stages = predict_class(W, x)
    rest = softmax(stages["scores"])
    return rest and stages | rest


def predict_class(W: Matrix, x: Vector) -> Stages:
    return {"scores": multinomial.class_scores(W, x)}


def _probabilities(W: Matrix, X: Matrix) -> Stages:
    scores = [multinomial.class_scores(W, x) for x in X]
    return {"scores": scores, "probabilities": list(map(multinomial.softmax, scores))}


def multinomial_nll(W: Matrix, X: Matrix, y: list[int]) -> Stages:
    stages = _probabilities(W, X)
    return stages | {"costs": list(map(multinomial.softmax_loss, stages["scores"], y))}


def multinomial_gradient(W: Matrix, X: Matrix, y: list[int]) -> Stages:
    stages = _probabilities(W, X)
    return stages | {"errors": list(map(multinomial.probability_errors, stages["scores"], y))}


def fit_multinomial(X: Matrix, y: list[int], n_classes: int) -> Stages:
    best = multinomial.fit_multinomial(X, y, n_classes)
    zeros = [[0.0] * len(w) for w in best]
    slopes = multinomial.multinomial_gradient(zeros, X, y)
    moved = [[-slope / len(X) for slope in row] for row in slopes]
    return {
        "gradient at zeros": slopes,
        f"W after a step of 1/{len(X)}": moved,
        "gradient there": multinomial.multinomial_gradient(moved, X, y),
        "loss at zeros": multinomial.multinomial_nll(zeros, X, y),
        "loss at best": multinomial.multinomial_nll(best, X, y),
    }
