"""Run a solver, and say truthfully how it ended: at the optimum, with none to find, or short.

A small gradient proves nothing, since it also shrinks while the weights run off to infinity.
Newton's step tells the two apart. Near an optimum it vanishes; on the way to infinity it stays
long, and moves no row towards a wrong class.
"""

import math
import warnings
from collections.abc import Callable
from itertools import chain, islice

from .checks import Vector
from .linalg import add_scaled, cholesky_solve, forward_substitute
from .objective import Objective, Point
from .solvers import SOLVERS

CONVERGED, SEPARABLE, UNFINISHED = "converged", "separable", "unfinished"
MAX_STEPS = {"newton": 100, "lbfgs": 5_000, "gd": 20_000}
LARGE = 200  # with more weights than this, Hessians cost more than they save
PATIENCE = 5  # Newton steps that may pass with no fall in the loss

Callback = Callable[[int, float], object]


class ConvergenceWarning(UserWarning):
    """The weights that a fit returned are not known to be the optimum."""


class SeparationWarning(ConvergenceWarning):
    """No optimum exists, because larger weights would always fit better."""


class Fit:
    """The weights, a row per output; how the search ended; and the objective after each step."""

    def __init__(self, weights: list[list[float]], status: str, history: list[float]) -> None:
        self.weights, self.status, self.history = weights, status, history
        self.standard_errors: list[list[float]] = []


def train(
    objective: Objective,
    *,
    solver: str = "auto",
    max_iter: int | None = None,
    tol: float = 1e-6,
    callback: Callback | None = None,
    stacklevel: int = 3,
) -> Fit:
    """Minimise the objective from all-zero weights, until no score is `tol` from the optimum's."""
    if solver == "auto":
        solver = "newton" if objective.size <= LARGE else "lbfgs"
    steps = MAX_STEPS[solver] if max_iter is None else max_iter
    point, status, history = _descend(objective, solver, steps, tol, callback)

    position = point.position
    if status == CONVERGED and solver == "newton":
        position = add_scaled(position, 1.0, point.newton_step)  # known already; doubles the digits
    fit = Fit(objective.weights(position), status, history)
    if status == CONVERGED and objective.convex and not objective.l2:
        fit.standard_errors = _standard_errors(point)
    if status != CONVERGED:
        warnings.warn(_warning(status, solver, len(history) - 1, steps), stacklevel=stacklevel)
    return fit


def _descend(
    objective: Objective, solver: str, steps: int, tol: float, callback: Callback | None
) -> tuple[Point, str, list[float]]:
    weights = objective.row_weights
    lightest = min(weights)
    # A verdict needs a Hessian. Newton has one anyway; the others ask only when all but done.
    flat = tol * (math.hypot(*weights) if solver == "newton" else lightest / 100)
    point = start = Point(objective, [0.0] * objective.size)
    history: list[float] = []
    for point in chain([start], islice(SOLVERS[solver](start), steps)):
        history.append(point.value)
        if callback:
            callback(len(history) - 1, point.value)
        if point.value < lightest / 10 and _separates(point):
            return point, SEPARABLE, history
        steepness = math.hypot(*point.gradient)
        if steepness <= flat:
            if objective.l2 and objective.size > LARGE and objective.convex and solver != "newton":
                return point, CONVERGED, history  # the penalty rules out a run to infinity
            if status := _verdict(point, tol):
                return point, status, history
            if solver != "newton":
                flat = steepness / 30
            elif len(history) > PATIENCE and history[-1 - PATIENCE] <= point.value:
                break
    return point, SEPARABLE if _separates(point) else UNFINISHED, history


def _separates(point: Point) -> bool:
    """Is every row classified correctly, with no penalty to stop the weights from growing?"""
    return not point.objective.l2 and min(point.objective.margins(point.scores)) > 1e-9


def _verdict(point: Point, tol: float) -> str | None:
    """What Newton's step says about a point where the objective is nearly flat, if anything."""
    objective = point.objective
    shifts = objective.scores(point.newton_step)
    _, damping = point.factor
    # Without a penalty, any damping could be what makes the step short.
    trusted = damping == 0 or (objective.l2 and objective.convex)
    longest = max(map(abs, chain(*shifts)))
    # A far outlier's score can be in the millions, and is then right only to so many digits.
    moves = zip(chain(*shifts), chain(*point.scores))
    if trusted and (
        longest <= tol or all(abs(by) <= tol * max(1, abs(z) / 100) for by, z in moves)
    ):
        return CONVERGED
    if objective.l2 or (trusted and longest < 0.05):
        return None
    margins = objective.margins(point.scores)
    if _only_gains(margins, objective.margins(shifts)):
        return SEPARABLE
    if damping and _only_gains(margins, objective.margins(objective.scores(_flat_part(point)))):
        return SEPARABLE
    return None


def _flat_part(point: Point) -> Vector:
    """The part of the position along which the objective has no curvature left."""
    part, size = point.position, math.hypot(*point.position)
    for _ in range(4):  # each solve magnifies the flat directions far more than the others
        part = cholesky_solve(point.factor[0], part)
        rescale = size / (math.hypot(*part) or 1.0)
        part = [rescale * x for x in part]
    return part


def _only_gains(margins: Vector, gains: Vector) -> bool:
    """Does a step widen some margins that are already positive, and leave all the others alone?"""
    noise = 1e-9 * max(gains)
    return max(gains) > 0.1 and all(
        abs(gain) <= noise or (gain > 0 and margin > 0) for margin, gain in zip(margins, gains)
    )


def _standard_errors(point: Point) -> list[list[float]]:
    """√(aᵀ · Hessian⁻¹ · a) for each weight a·position; NaN for the weight of a redundant column.

    Under softmax only differences are determined, so each class is compared with class 0.
    """
    n_outputs, (lower, _) = point.objective.n_outputs, point.factor
    contrasts = [[(d == c) - (d == 0) for d in range(n_outputs)] for c in range(1, n_outputs)]

    def error(contrast: Vector, shares: Vector) -> float:
        a = [sign * share for sign in contrast for share in shares]
        return math.hypot(*forward_substitute(lower, a)) or math.nan

    by_column = list(zip(*point.objective.recipes))
    return [[error(contrast, shares) for shares in by_column] for contrast in contrasts or [[1]]]


def _warning(status: str, solver: str, taken: int, allowed: int) -> ConvergenceWarning:
    if status == SEPARABLE:
        return SeparationWarning(
            "No optimum exists: the classes are separable, wholly or in part, so larger weights "
            "always fit better. These weights classify, but their size means nothing. "
            "A penalty such as l2=1 gives a finite answer."
        )
    if taken == allowed:
        return ConvergenceWarning(
            f"The {solver} solver did not converge in {taken} steps. Try a larger max_iter, "
            "another solver, or a penalty such as l2=1."
        )
    return ConvergenceWarning(
        f"The {solver} solver did not converge: after {taken} steps the loss had stopped falling, "
        "but the weights had not settled. The optimum is at infinity, or too flat to locate."
    )
