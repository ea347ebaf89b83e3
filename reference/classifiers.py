"""The course's two classifiers, which put the earlier modules together."""

from __future__ import annotations

from collections.abc import Hashable

from .checks import (
    Labels,
    Matrix,
    as_classes,
    as_count,
    as_matrix,
    check_fitted,
    check_lengths,
    labels_for,
)
from .distances import l2_distance
from .imbalance import Metric, apply_threshold, best_threshold
from .knn import knn_classify
from .linalg import dot
from .logistic import add_bias, fit_logistic
from .selection import column_stats, standardize

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self


class KNNClassifier:
    """A vote of the k nearest training rows under ℓ2, with the columns standardised if `scale`.

    `from reference import KNNClassifier` gives the library's version, which has more options.

    >>> shirts = [[158, 58], [160, 60], [163, 61], [160, 64], [165, 65], [170, 68]]
    >>> KNNClassifier(k=3).fit(shirts, list("MMMLLL")).predict([[161, 61], [168, 66]])
    ['M', 'L']
    """

    def __init__(self, k: int = 3, scale: bool = True) -> None:
        self.k, self.scale = k, scale

    def fit(self, X: Matrix, y: Labels) -> Self:
        """Remember the rows, on the scale that queries will be put on, and their labels."""
        X, y = as_matrix("X", X), labels_for(X, y)
        as_count("k", self.k, 1, len(X))
        self.stats_ = column_stats(X) if self.scale else None
        self.X_, self.y_ = self._scaled(X), y
        return self

    def predict(self, X: Matrix) -> list[Hashable]:
        """The label with the most votes for each row; the smallest, if several tie."""
        check_fitted(self, hasattr(self, "X_"))
        queries = self._scaled(as_matrix("X", X, width=len(self.X_[0])))
        return [knn_classify(self.X_, self.y_, query, self.k, l2_distance) for query in queries]

    def _scaled(self, X: Matrix) -> Matrix:
        return standardize(X, *self.stats_) if self.stats_ else X


def _as_labelled(
    part: str, X: Matrix, y: list[int], width: int | None = None
) -> tuple[Matrix, list[int]]:
    X, y = as_matrix(f"X_{part}", X, width), as_classes(f"y_{part}", y, 2)
    check_lengths(f"y_{part}", y, f"X_{part}", X)
    return X, y


class TunedLogisticClassifier:
    """Logistic regression on labels 0 and 1, with the threshold that does best on validation rows.

    >>> X, y = [[0], [0], [0], [1], [1], [1]], [0, 0, 1, 0, 1, 1]
    >>> TunedLogisticClassifier().fit(X, y, [[-1], [0]], [0, 1]).predict([[-0.5], [0.25]])
    [0, 1]
    """

    def __init__(self, metric: Metric = "f1") -> None:
        self.metric = metric

    def fit(self, X_train: Matrix, y_train: list[int], X_val: Matrix, y_val: list[int]) -> Self:
        """Fit the weights `w_` on the training rows, then choose `tau_` on the validation rows."""
        X_train, y_train = _as_labelled("train", X_train, y_train)
        X_val, y_val = _as_labelled("val", X_val, y_val, width=len(X_train[0]))
        w = fit_logistic(add_bias(X_train), y_train)
        scores = [dot(w, x) for x in add_bias(X_val)]
        self.w_, self.tau_ = w, best_threshold(y_val, scores, candidates=scores, metric=self.metric)
        return self

    def predict(self, X: Matrix) -> list[int]:
        """1 for each row whose score is at least `tau_`, else 0."""
        check_fitted(self, hasattr(self, "w_"))
        X = as_matrix("X", X, width=len(self.w_) - 1)
        return apply_threshold([dot(self.w_, x) for x in add_bias(X)], self.tau_)
