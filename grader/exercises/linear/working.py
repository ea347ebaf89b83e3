"""The working for `linear`."""

from grader.exercises.shared import Stages
from grader.exercises.shared.numbers import Matrix, Vector
from reference import linear
from reference.linalg import dot


def squared_error(w: Vector, X: Matrix, y: Vector) -> Stages:
    scores = [dot(w, x) for x in X]
    errors = [target - score for target, score in zip(y, scores)]
    return {"scores": scores, "y - score": errors, "squares": [each**2 for each in errors]}


def fit_least_squares(X: Matrix, y: Vector) -> Stages:
    slopes = [-2 * dot(column, y) for column in zip(*X)]
    best = linear.fit_least_squares(X, y)
    return {
        "gradient at zeros": slopes,
        "after a step of 0.25/n": [-0.25 * slope / len(X) for slope in slopes],
        "loss at zeros": dot(y, y),
        "loss at best": linear.squared_error(best, X, y),
    }


def linear_classify(w: Vector, x: Vector) -> Stages:
    return {"products": [a * b for a, b in zip(w, x)], "score": dot(w, x)}


def fit_one_vs_rest(X: Matrix, y: list[int], n_classes: int) -> Stages:
    targets = [linear.indicator(y, c) for c in range(n_classes)]
    fits = [fit_least_squares(X, each) for each in targets]
    names = "gradient at zeros", "after a step of 0.25/n"
    return {"targets": targets} | {name: [fit[name] for fit in fits] for name in names}
