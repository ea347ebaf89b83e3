"""Likely mistakes in gradient descent."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

from grader.exercises.shared import Mistakes, Slip
from grader.exercises.shared.numbers import Vector
from reference.linalg import add_scaled
from reference.logistic import gradient_descent


def _one_coordinate_at_a_time(gradient: Any, start: Vector, rate: float, steps: int) -> Vector:
    w = list(start)
    for _ in range(steps):
        for j in range(len(w)):
            w[j] -= rate * gradient(w)[j]
    return w


def _descent(
    gradient: Any, w: Vector, rate: float, steps: int, in_place: bool = False, stop: float = 0.0
) -> Vector:
    w = w if in_place else list(w)
    for _ in range(steps):
        slopes = gradient(w)
        if math.hypot(*slopes) < stop:
            break
        w[:] = add_scaled(w, -rate, slopes)
    return w


def _repeat(step: Callable[[Vector], Vector], w: Vector, steps: int) -> Vector:
    return reduce(lambda point, _: step(point), range(steps), list(w))


_REPLACED = "The point is replaced by the step. The step must be subtracted from the point."


GRADIENT_DESCENT: Mistakes = {
    lambda g, w, rate, steps: _descent(g, w, -rate, steps): Slip(
        "You step along the gradient, which points uphill. Descent goes the other way."
    ),
    lambda g, w, rate, steps: _descent(g, w, rate, steps + 1): Slip(
        "You take one step too many. With `steps` = 0 the point must not move."
    ),
    lambda g, w, rate, steps: _descent(g, w, rate, steps - 1): Slip(
        "You return the point from one step before the end. Count the updates that reach it."
    ),
    lambda g, w, rate, steps: gradient_descent(g, w, rate, min(steps, 1)): (
        "Only one step takes effect. Does each update start from the previous one's result, and "
        "do you return after the loop?"
    ),
    lambda g, w, rate, steps: add_scaled(w, -rate * steps, g(w)): (
        "Every step uses the gradient at `start`. It must be worked out again at each new point."
    ),
    lambda g, w, rate, steps: _descent(g, [0.0] * len(w), rate, steps): (
        "You set out from zeros. The path begins at `start`."
    ),
    lambda g, w, rate, steps: _descent(g, w, 1.0, steps): (
        "You step by the whole gradient. It must be scaled by `learning_rate`."
    ),
    _one_coordinate_at_a_time: (
        "The gradient is worked out again after each coordinate moves. One step moves all the "
        "coordinates by the same gradient."
    ),
    lambda g, w, rate, steps: _descent(g, w, rate, steps, in_place=True): (
        "You update the caller's `start` in place. Work on a list of your own."
    ),
    lambda g, w, rate, steps: _descent(g, w, rate, steps, stop=1e-8): (
        "You stop early when progress is slow, but it can pick up again. Take all the steps."
    ),
    lambda g, w, rate, steps: _repeat(lambda v: [-rate * s for s in g(v)], w, steps): _REPLACED,
    lambda g, w, rate, steps: _repeat(lambda v: [rate * s for s in g(v)], w, steps): _REPLACED,
    lambda g, w, rate, steps: _repeat(lambda v: add_scaled(w, -rate, g(v)), w, steps): (
        "Every step sets out from `start` again. It must set out from the point just reached."
    ),
    lambda g, w, rate, steps: _repeat(
        lambda v: [(a - rate) * s for a, s in zip(v, g(v))], w, steps
    ): ("The learning rate is subtracted before the multiplication. It scales the gradient alone."),
    lambda g, w, rate, steps: _descent(lambda v: [g(v)[0]] * len(v), w, rate, steps): (
        "Every coordinate moves by the gradient's first entry. Each has an entry of its own."
    ),
    lambda g, w, rate, steps: g(_descent(g, w, rate, steps - 1)): (
        "This is the last gradient. Return the point that the steps reach."
    ),
}
