"""Find the weights that minimise a loss, given the loss, its gradient and its curvature.

Gradient descent at a fixed rate would do for the course's easy inputs. This takes Newton's steps,
on columns that it has made perpendicular, so it copes with raw data too, and warns if there is no
optimum to find. Its parts are `objective`, `solvers` and `training`.
"""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Callable
from itertools import chain

from .checks import CheckedRows, Matrix, Vector
from .linalg import transpose
from .objective import Objective, Point
from .training import train

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self


def minimize(
    loss: Callable[..., float],
    gradient: Callable[..., Vector],
    curvature: Callable[[float], float],
    X: Matrix,
    y: list[int],
    class_weights: Vector | None = None,
) -> list[float]:
    """The w that minimises `loss(w, X, y)`, or `loss(w, X, y, class_weights)` if they are given.

    `gradient` takes the same arguments. `curvature` is a row's second derivative in its score.
    """
    more = [class_weights] if class_weights else []
    formulas = _Formulas(
        lambda W, rows, labels: loss(W[0], rows, labels, *more),
        lambda W, rows, labels: [gradient(W[0], rows, labels, *more)],
        lambda scores: [list(map(curvature, scores[0]))],
    )
    (w,) = _best_weights(formulas, X, y, class_weights or [1.0, 1.0], n_outputs=1)
    return w


def minimize_over_classes(
    loss: Callable[[Matrix, Matrix, list[int]], float],
    gradient: Callable[[Matrix, Matrix, list[int]], Matrix],
    curvatures: Callable[[Vector], Vector],
    X: Matrix,
    y: list[int],
    n_classes: int,
) -> list[list[float]]:
    """The W, with a row per class, that minimises the softmax model's `loss(W, X, y)`."""
    formulas = _Formulas(loss, gradient, lambda scores: list(zip(*map(curvatures, zip(*scores)))))
    return _best_weights(formulas, X, y, [1.0] * n_classes, n_outputs=n_classes)


_Formulas = namedtuple("_Formulas", "loss gradient bends")


def _best_weights(
    formulas: _Formulas, X: Matrix, y: list[int], class_weights: Vector, n_outputs: int
) -> list[list[float]]:
    objective = _GivenLoss(formulas, transpose(X), y, class_weights, n_outputs)
    if not objective.size:  # every column is all zeros, so all weights are equally good
        return [[0.0] * len(X[0]) for _ in range(n_outputs)]
    return train(objective, stacklevel=5).weights  # a warning names the caller of the fit


class _GivenLoss(Objective):
    """Calls the given functions with the basis in place of X, and a position in place of W."""

    def __init__(self, formulas: _Formulas, *data: Any) -> None:
        super().__init__(*data)
        self.formulas, self.rows, self.stride = formulas, CheckedRows(zip(*self.basis)), 1

    def thinned(self, stride: int) -> Self:
        thin = super().thinned(stride)
        thin.rows, thin.stride = CheckedRows(self.rows[::stride]), self.stride * stride
        return thin

    def value(self, point: Point) -> float:
        loss: float = self.formulas.loss(self.per_output(point.position), self.rows, self.y)
        return self.stride * loss

    def gradient(self, point: Point) -> list[float]:
        slopes = self.formulas.gradient(self.per_output(point.position), self.rows, self.y)
        return [self.stride * slope for slope in chain(*slopes)]

    def bends(self, scores: Matrix) -> Matrix:
        bends: Matrix = self.formulas.bends(scores)
        return bends
