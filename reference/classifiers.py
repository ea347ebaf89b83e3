"""The course's two classifiers, which put the earlier modules together."""

from __future__ import annotations

import math

from .checks import as_count, as_matrix
from .imbalance import apply_threshold, best_threshold
from .knn import knn_classify, labels_for
from .logistic import add_bias, fit_logistic, row_scores
from .selection import column_stats, standardize


class KNNClassifier:
    """kNN under ℓ2, on columns standardised by the training rows if `scale` is set."""

    def __init__(self, k=3, scale=True):
        self.k, self.scale = k, scale

    def fit(self, X, y):
        X = as_matrix("X", X)
        as_count("k", self.k, 1, len(X))
        self._y = labels_for(X, y)
        self._stats = column_stats(X) if self.scale else ([0.0] * len(X[0]), [1.0] * len(X[0]))
        self._X = standardize(X, *self._stats)
        return self

    def predict(self, X):
        queries = standardize(X, *self._stats)
        return [knn_classify(self._X, self._y, query, self.k, math.dist) for query in queries]


class TunedLogisticClassifier:
    """Logistic regression whose threshold is the best one on validation rows."""

    def __init__(self, metric="f1"):
        self.metric = metric

    def fit(self, X_train, y_train, X_val, y_val):
        self.w_ = fit_logistic(add_bias(X_train), y_train)
        scores = row_scores(self.w_, add_bias(X_val))
        self.tau_ = best_threshold(y_val, scores, scores, self.metric)
        return self

    def predict(self, X):
        return apply_threshold(row_scores(self.w_, add_bias(X)), self.tau_)
