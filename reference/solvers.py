"""Three ways downhill. Each yields ever lower points, and ends only if it cannot find another.

Whether a point is good enough is for `training.py` to say.
"""

from collections import deque
from collections.abc import Iterator
from itertools import islice

from .checks import Vector
from .linalg import add_scaled, dot
from .objective import Point


def line_search(point: Point, direction: Vector, length: float = 1.0) -> tuple[Point, float] | None:
    """Halve the step until the objective falls by a fair share of what its slope promised."""
    slope = dot(point.gradient, direction)
    for _ in range(60 if slope < 0 else 0):
        trial = Point(point.objective, add_scaled(point.position, length, direction))
        fall = point.value - trial.value
        if abs(fall) <= 1e-13 * point.value:
            # So small a fall is lost in rounding. The mean of the two slopes still measures it.
            fall = -length * (slope + dot(trial.gradient, direction)) / 2
        if fall >= -0.1 * length * slope and trial.position != point.position:
            return trial, length
        length /= 2
    return None


def steepest_descent(point: Point) -> Iterator[Point]:
    """Gradient descent that finds its own learning rate, trying twice the last one first."""
    rate = 1.0
    while found := line_search(point, [-g for g in point.gradient], 2 * rate):
        point, rate = found
        yield point


def newton(point: Point) -> Iterator[Point]:
    """Newton's method: few steps, each of which costs a Hessian."""
    if found := _rehearse(point):
        point, _ = found
        yield point
    while found := line_search(point, point.newton_step):
        point, _ = found
        yield point


def _rehearse(point: Point, stride: int = 11) -> tuple[Point, float] | None:
    """With many rows, take the rough early steps on a sample, then move towards where they led."""
    objective = point.objective
    if not objective.convex or len(objective.y) < 50 * stride * objective.size:
        return None
    sample = Point(objective.thinned(stride), point.position)
    *_, rough = sample, *islice(newton(sample), 5)
    return line_search(point, add_scaled(rough.position, -1.0, point.position))


def lbfgs(point: Point, memory: int = 60) -> Iterator[Point]:
    """L-BFGS: imitate Newton's step from how the gradient changed over the last few moves."""
    moves: deque[tuple[Vector, Vector, float]] = deque(maxlen=memory)
    while found := line_search(point, _imitate_newton(point.gradient, moves)):
        previous, (point, _) = point, found
        move = add_scaled(point.position, -1.0, previous.position)
        change = add_scaled(point.gradient, -1.0, previous.gradient)
        curvature = dot(move, change)
        if curvature > 0 and dot(change, change) > 0:
            moves.append((move, change, curvature))
        else:
            moves.clear()
        yield point


def _imitate_newton(gradient: Vector, moves: deque[tuple[Vector, Vector, float]]) -> list[float]:
    """The two-loop recursion: -gradient times an inverse Hessian that agrees with the moves."""
    step, shares = [-g for g in gradient], []
    for move, change, curvature in reversed(moves):
        shares.append(dot(move, step) / curvature)
        step = add_scaled(step, -shares[-1], change)
    if moves:
        _, change, curvature = moves[-1]
        scale = curvature / dot(change, change)
        step = [scale * x for x in step]
    for move, change, curvature in moves:
        step = add_scaled(step, shares.pop() - dot(change, step) / curvature, move)
    return step


SOLVERS = {"newton": newton, "lbfgs": lbfgs, "gd": steepest_descent}
