"""The working for `logistic`."""

from collections.abc import Callable

from grader.exercises.linear.working import linear_classify
from grader.exercises.shared import Stages
from grader.exercises.shared.numbers import Matrix, Vector
from reference import logistic
from reference.linalg import add_scaled, dot


def predict_proba(w: Vector, x: Vector) -> Stages:
    return linear_classify(w, x)


def predict(w: Vector, x: Vector, tau: float = 0.0) -> Stages:
    return linear_classify(w, x)


def _probabilities(w: Vector, X: Matrix) -> Stages:
    scores = [dot(w, x) for x in X]
    return {"scores": scores, "probabilities": list(map(logistic.sigmoid, scores))}


def sigmoid_squared_error(w: Vector, X: Matrix, y: list[int]) -> Stages:
    stages = _probabilities(w, X)
    errors = [label - p for label, p in zip(y, stages["probabilities"])]
    return stages | {"y - p": errors, "squares": [each**2 for each in errors]}


def likelihood(w: Vector, X: Matrix, y: list[int]) -> Stages:
    stages = _probabilities(w, X)
    own = [p if label else 1 - p for label, p in zip(y, stages["probabilities"])]
    return stages | {"P(its label)": own}


def nll(w: Vector, X: Matrix, y: list[int]) -> Stages:
    stages = _probabilities(w, X)
    return stages | {"costs": list(map(logistic.logistic_loss, stages["scores"], y))}


def nll_gradient(w: Vector, X: Matrix, y: list[int]) -> Stages:
    stages = _probabilities(w, X)
    errors = list(map(logistic.probability_error, stages["scores"], y))
    shares = [[error * feature for feature in x] for error, x in zip(errors, X)]
    return stages | {"errors": errors, "each row's share": shares}


def gradient_descent(
    gradient: Callable[[Vector], Vector], start: Vector, learning_rate: float, steps: int
) -> Stages:
    if not 2 <= steps <= 4:
        return {}
    points = [
        logistic.gradient_descent(gradient, start, learning_rate, n) for n in range(steps + 1)
    ]
    return {"gradients": list(map(gradient, points[:-1])), "after each step": points[1:]}


def first_steps(
    loss: Callable[[Vector], float], gradient: Callable[[Vector], Vector], best: Vector, n: float
) -> Stages:
    """How descent at the rate 1 / n sets off, and how far the loss has to fall."""
    zeros = [0.0] * len(best)
    moved = add_scaled(zeros, -1 / n, gradient(zeros))
    return {
        "gradient at zeros": gradient(zeros),
        f"w after a step of 1/{n:g}": moved,
        "gradient there": gradient(moved),
        "loss at zeros": loss(zeros),
        "loss at best": loss(best),
    }


def fit_logistic(X: Matrix, y: list[int]) -> Stages:
    return first_steps(
        lambda w: logistic.nll(w, X, y),
        lambda w: logistic.nll_gradient(w, X, y),
        logistic.fit_logistic(X, y),
        len(X),
    )
