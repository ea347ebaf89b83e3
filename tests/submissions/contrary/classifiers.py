"""A model-written right solution that makes the least obvious choices allowed."""

import copy

import logistic
from assignments.toolbox import inner

from assignments.distances import l2_distance
from assignments.imbalance import apply_threshold, best_threshold
from assignments.knn import knn_classify
from assignments.selection import column_stats


class KNNClassifier:
    __slots__ = ("_memory", "_settings")

    def __init__(self, k=3, scale=True):
        self._settings = k, scale

    def fit(self, X, y):
        self._memory = copy.deepcopy((X[::-1], y[::-1]))
        return self

    def predict(self, X):
        (k, scale), (rows, labels) = self._settings, self._memory
        # Centring moves no distance, so dividing is enough.
        units = [(scale and std) or 1 for std in column_stats(rows).stds]

        def distance(a, b):
            return l2_distance([(p - q) / u for p, q, u in zip(a, b, units)], [0] * len(a))

        return tuple(knn_classify(rows, labels, query, k, distance) for query in X)


class TunedLogisticClassifier:
    def __init__(self, metric="f1"):
        self._goal = metric

    def _scores(self, X):
        return [inner(self._theta, (1, *row)) for row in X]

    def fit(self, X_train, y_train, X_val, y_val):
        self._theta = logistic.fit_logistic([(1, *row) for row in X_train], y_train)
        scores = self._scores(X_val)
        self._cut = best_threshold(y_val, scores, scores, self._goal)
        print("cut at", self._cut)
        return self

    def predict(self, X):
        return apply_threshold(self._scores(X), self._cut)
