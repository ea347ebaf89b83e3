"""The two kNN estimators, with a choice of distance, of weights and of search."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from numbers import Real

from ..checks import (
    Matrix,
    Vector,
    as_count,
    as_matrix,
    as_vector,
    check_choice,
    check_lengths,
    encode_labels,
)
from ..knn import inverse_distances, nearest_neighbors, vote_shares, winner
from ..linalg import dot
from ..search import ON_STRINGS, KDTree, Space
from ..selection import column_stats, mean_and_std, standardize
from .estimator import Array, Classifier, Estimator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

    from ..knn import Distance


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
            stats = column_stats(rows)
            points = _scaled(rows, *stats)
        self._search = self._search_among(points, k, space)
        self._space, self._stats, self._points, self._y = space, stats, points, y
        self.n_samples_fit_ = len(points)
        return self._finish_fit(X, len(points[0]) if stats or space.is_lp else None)

    def _search_among(
        self, points: list[Any], k: int, space: Space
    ) -> Callable[[Any, int], list[int]]:
        check_choice("algorithm", self.algorithm, ("auto", "brute", "kd_tree"))
        if self.algorithm == "kd_tree" and not space.is_lp:
            raise ValueError('algorithm="kd_tree" needs an ℓp distance; use "auto" or "brute"')
        if self.algorithm == "kd_tree" or (
            self.algorithm == "auto" and space.suits_a_tree(points, k)
        ):
            return KDTree(points, space.distance).nearest
        return partial(nearest_neighbors, points, distance=space.distance)

    def _neighbors(self, X: Any, k: int | None = None) -> list[tuple[Any, list[int]]]:
        """Each query as it is measured, and its nearest training rows."""
        self._check_ready(X)
        k = as_count("k", self.k if k is None else k, 1, self.n_samples_fit_)
        if self._stats:
            points = _scaled(self._rows(X), *self._stats)
        else:
            points = self._space.points(X, self._width)
        return [(query, self._search(query, k)) for query in map(self._space.query, points)]

    def _gaps(self, query: Any, rows: list[int]) -> list[float]:
        return [self._space.distance(self._points[i], query) for i in rows]

    def _ballots(self, X: Any) -> Iterator[tuple[list[Any], list[float]]]:
        """For each query, its neighbours' labels or values, and their weights."""
        for query, rows in self._neighbors(X):
            if self.weights == "distance":
                weights = inverse_distances(self._gaps(query, rows))
            else:
                weights = [1.0] * len(rows)
            yield [self._y[i] for i in rows], weights

    def kneighbors(self, X: Any, k: int | None = None) -> tuple[list[list[float]], list[list[int]]]:
        """(distances, training rows) of each query's neighbours, nearest first, after scaling."""
        found = self._neighbors(X, k)
        return [self._gaps(query, rows) for query, rows in found], [rows for _, rows in found]


def _scaled(rows: Matrix, means: Vector, stds: Vector) -> list[Any]:
    return list(map(tuple, standardize(rows, means, stds)))  # math.dist is quickest on tuples


def _is_vector(point: object) -> bool:
    items = point.tolist() if hasattr(point, "tolist") else point
    return isinstance(items, list | tuple) and all(isinstance(x, Real) for x in items)


class KNNClassifier(KNNEstimator, Classifier):
    """Predicts by a vote of the k nearest training points. See `KNNEstimator` for options.

    >>> shirts = [[158, 58], [160, 60], [163, 61], [160, 64], [165, 65], [170, 68]]
    >>> KNNClassifier(k=3).fit(shirts, list("MMMLLL")).predict([[161, 61], [168, 66]])
    ['M', 'L']
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Remember the points and their labels."""
        classes, codes = encode_labels(y, fewest=1)
        self._remember(X, codes)
        self.classes_, self._labels = Array(classes), classes
        return self

    def _votes(self, X: Any) -> list[dict[int, float]]:
        return [vote_shares(labels, weights) for labels, weights in self._ballots(X)]

    def predict(self, X: Any) -> list[Hashable]:
        """The label with the most votes for each query; the smallest, if several tie."""
        return [self._labels[winner(votes)] for votes in self._votes(X)]

    def predict_proba(self, X: Any) -> Array:
        """For each query, the share of the vote of each class in `classes_`."""
        return Array(
            [votes.get(c, 0.0) for c in range(len(self._labels))] for votes in self._votes(X)
        )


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
        return [dot(weights, values) / math.fsum(weights) for values, weights in self._ballots(X)]

    def score(self, X: Any, y: Any) -> float:
        """R² = 1 − squared error / variance. For a constant y it is 1 if exact, and else 0."""
        actual, predicted = as_vector("y", y), self.predict(X)
        check_lengths("y", actual, "X", predicted)
        error, (_, spread) = math.dist(actual, predicted), mean_and_std(actual)
        return 1 - (error / spread) ** 2 / len(actual) if spread else float(error == 0)
