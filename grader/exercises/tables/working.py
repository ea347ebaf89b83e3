"""The stages on the way to each answer, as a student would write them down."""

from typing import Any

from grader.exercises.shared import Stages
from grader.exercises.shared.numbers import Matrix, Vector
from grader.exercises.tables.inputs import safe_rate
from reference import logistic, metrics


def fill_missing(train: list[float | None], values: list[float | None]) -> Stages:
    known = [x for x in train if x is not None]
    if not known:
        return {}
    return {
        "the numbers in train": known,
        "their sum": sum(known),
        "their mean": sum(known) / len(known),
    }


def one_hot(train: list[str | None], values: list[str | None]) -> Stages:
    categories = sorted({text for text in train if text is not None})
    return {"the categories, sorted": categories, "the number of columns": len(categories)}


def macro_f1(y_true: list[Any], y_pred: list[Any]) -> Stages:
    labels = sorted({*y_true, *y_pred})
    pairs = [([a == label for a in y_true], [p == label for p in y_pred]) for label in labels]
    return {
        "the labels in either list": labels,
        "each label's precision": [metrics.precision(*pair) for pair in pairs],
        "each label's recall": [metrics.recall(*pair) for pair in pairs],
        "each label's F1": [metrics.f1_score(*pair) for pair in pairs],
    }


def penalized_nll(w: Vector, X: Matrix, y: list[int], penalty: float) -> Stages:
    squares = sum(v * v for v in w[:-1])
    return {
        "the nll": logistic.nll(w, X, y),
        "the sum of the squares of all weights but the last": squares,
        "the penalty term": penalty / 2 * squares,
    }


def fit_penalized(X: Matrix, y: list[int], penalty: float) -> Stages:
    rate, slopes = safe_rate(X, penalty), logistic.nll_gradient([0.0] * len(X[0]), X, y)
    w = [-rate * slope for slope in slopes]
    pulls = [*(penalty * v for v in w[:-1]), 0.0]
    return {
        "the learning rate": rate,
        "the gradient at zeros": slopes,
        "the weights after one step": w,
        "the gradient there": [a + b for a, b in zip(logistic.nll_gradient(w, X, y), pulls)],
    }
