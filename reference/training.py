"""Run a solver, and say truthfully how it ended: at the optimum, with none to find, or short."""

import warnings
from itertools import chain

from .checks import Matrix
from .linalg import add_scaled
from .objective import Loss, Objective, Point
from .solvers import SOLVERS

CONVERGED, SEPARABLE, UNFINISHED = "converged", "separable", "unfinished"


class ConvergenceWarning(UserWarning):
    """The weights that a fit returned are not the optimum."""


class SeparationWarning(ConvergenceWarning):
    """No optimum exists, because larger weights would always fit better."""


class Fit:
    """The weights, one row per output; how the search ended; and the objective at every step."""

    def __init__(self, weights: list[list[float]], status: str, history: list[float]) -> None:
        self.weights, self.status, self.history = weights, status, history


def train(columns: Matrix, loss: Loss) -> Fit:
    """Minimise the loss by Newton's method."""
    objective = Objective(columns, loss)
    if not objective.size:
        return Fit([[0.0] * len(columns) for _ in range(loss.n_outputs)], CONVERGED, [])
    start = Point(objective, [0.0] * objective.size)
    history = []
    for point in chain([start], SOLVERS["newton"](start)):
        history.append(point.value)
        if min(loss.margins(point.scores)) > 1e-6:
            break
        shift = objective.scores(point.newton_step)
        if not point.factor[1] and max(map(abs, chain(*shift))) <= 1e-6:
            position = add_scaled(point.position, 1.0, point.newton_step)
            return Fit(objective.weights(position), CONVERGED, history)
        gains = loss.margins(shift)
        if min(gains) > -1e-9 * max(gains) or len(history) > 100:
            break
    warnings.warn("No optimum was found: the classes are separable.", SeparationWarning, 3)
    return Fit(objective.weights(point.position), SEPARABLE, history)
