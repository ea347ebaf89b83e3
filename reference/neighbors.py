"""What the two kNN estimators share, and the regressor. The classifier is in `classifiers.py`."""

from __future__ import annotations

import math
from numbers import Real

from .checks import as_count, as_matrix, as_vector, check_choice, check_lengths
from .estimator import Estimator
from .knn import mean_value
from .linalg import transpose
from .search import ON_STRINGS, Neighbors, Space
from .selection import mean_and_std, standard_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

    from .search import Distance


class KNNEstimator(Estimator):
    """Remembers the training points, and finds the k nearest to each query.

    scale: standardise rows of numbers by the training rows. Never applies to string distances.
    distance: "l1", "l2", "linf", "minkowski" (with p), "hamming", "edit", "jaccard" (with
        ngram), or any function of two points.
    weights: "uniform", or "distance" for 1 / distance.
    algorithm: "auto", "brute" or "kd_tree". All give the same answers.
    """

    def __init__(
        self,
        k: int = 3,
        scale: bool = True,
        *,
        distance: str | Distance = "l2",
        p: float = 2,
        ngram: int = 3,
        weights: str = "uniform",
        algorithm: str = "auto",
    ) -> None:
        self.k, self.scale, self.distance, self.p, self.ngram = k, scale, distance, p, ngram
        self.weights, self.algorithm = weights, algorithm

    def _remember(self, X: Any, y: list[Any]) -> Self:
        check_choice("weights", self.weights, ("uniform", "distance"))
        space = Space(self.distance, p=self.p, ngram=self.ngram)
        points = space.points(X)
        check_lengths("y", y, "X", points)
        k = as_count("k", self.k, 1, len(points))
        stats = None
        if self.scale and space.name not in ON_STRINGS and _is_vector(points[0]):
            rows = points if space.is_lp else as_matrix("X", points)
            means, stds = zip(*map(mean_and_std, transpose(rows)))
            stats, points = (means, stds), standard_rows(rows, means, stds)
        self._search = space.searcher(points, k, self.algorithm)
        self._space, self._stats, self._y = space, stats, y
        self.n_samples_fit_ = len(points)
        return self._finish_fit(X, len(points[0]) if stats or space.is_lp else None)

    def _neighbors(self, X: Any, k: int | None = None) -> list[Neighbors]:
        self._check_ready(X)
        k = as_count("k", self.k if k is None else k, 1, self.n_samples_fit_)
        if self._stats:
            queries = standard_rows(self._rows(X), *self._stats)
        else:
            queries = self._space.points(X, self._width)
        return [self._search(query, k) for query in queries]

    def kneighbors(self, X: Any, k: int | None = None) -> tuple[list[list[float]], list[list[int]]]:
        """(distances, training rows) of each query's neighbours, nearest first, after scaling."""
        found = self._neighbors(X, k)
        return [[gap for gap, _ in near] for near in found], [
            [i for _, i in near] for near in found
        ]


def _is_vector(point: object) -> bool:
    items = point.tolist() if hasattr(point, "tolist") else point
    return isinstance(items, list | tuple) and all(isinstance(x, Real) for x in items)


class KNNRegressor(KNNEstimator):
    """Predicts the mean value of the k nearest training points. See `KNNEstimator` for options.

    >>> KNNRegressor(k=2).fit([[158], [160], [170]], [58, 60, 68]).predict([[161]])
    [59.0]
    """

    _role = "regressor"

    def fit(self, X: Any, y: Any) -> Self:
        """Remember the points and their values."""
        return self._remember(X, as_vector("y", y))

    def predict(self, X: Any) -> list[float]:
        """A value for each query."""
        return [
            mean_value(near, self._y, self.weights == "distance") for near in self._neighbors(X)
        ]

    def score(self, X: Any, y: Any) -> float:
        """R² = 1 − squared error / variance. For a constant y it is 1 if exact, and else 0."""
        actual, predicted = as_vector("y", y), self.predict(X)
        check_lengths("y", actual, "X", predicted)
        error, (_, spread) = math.dist(actual, predicted), mean_and_std(actual)
        return 1 - (error / spread) ** 2 / len(actual) if spread else float(error == 0)
