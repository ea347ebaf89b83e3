"""The course's two classifiers, which put the earlier modules together."""

from __future__ import annotations

from collections.abc import Hashable

from .checks import Matrix, as_classes, as_matrix, check_lengths, encode_labels
from .estimator import Array, Classifier
from .imbalance import Metric, apply_threshold, best_threshold
from .knn import vote_shares, winner
from .logistic import add_bias, fit_logistic, row_scores
from .neighbors import KNNEstimator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self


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
        return [
            vote_shares(near, self._y, self.weights == "distance") for near in self._neighbors(X)
        ]

    def predict(self, X: Any) -> list[Hashable]:
        """The label with the most votes for each query; the smallest, if several tie."""
        return [self._labels[winner(votes)] for votes in self._votes(X)]

    def predict_proba(self, X: Any) -> Array:
        """For each query, the share of the vote of each class in `classes_`."""
        return Array(
            [votes.get(c, 0.0) for c in range(len(self._labels))] for votes in self._votes(X)
        )


class TunedLogisticClassifier(Classifier):
    """Logistic regression on labels 0 and 1, with the threshold that does best on validation rows.

    >>> X, y = [[0], [0], [0], [1], [1], [1]], [0, 0, 1, 0, 1, 1]
    >>> TunedLogisticClassifier().fit(X, y, [[-1], [0]], [0, 1]).predict([[-0.5], [0.25]])
    [0, 1]
    """

    def __init__(self, metric: Metric = "f1") -> None:
        self.metric = metric

    def fit(self, X_train: Matrix, y_train: list[int], X_val: Matrix, y_val: list[int]) -> Self:
        """Fit the weights `w_` on the training rows, then choose `tau_` on the validation rows."""
        train = as_matrix("X_train", X_train)
        val = as_matrix("X_val", X_val, len(train[0]))
        y_train, y_val = as_classes("y_train", y_train, 2), as_classes("y_val", y_val, 2)
        check_lengths("y_train", y_train, "X_train", train)
        check_lengths("y_val", y_val, "X_val", val)
        w = fit_logistic(add_bias(train), y_train)
        scores = row_scores(w, add_bias(val))
        self.w_, self.tau_ = w, best_threshold(y_val, scores, scores, self.metric)
        return self._finish_fit(X_train, len(train[0]))

    def predict(self, X: Matrix) -> list[int]:
        """1 for each row whose score is at least `tau_`, else 0."""
        rows = add_bias(self._rows(X))
        return apply_threshold(row_scores(self.w_, rows), self.tau_)
