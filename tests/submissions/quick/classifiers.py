"""A model-written right solution, in an expert's short and fast style."""

from dataclasses import dataclass
from math import dist

from imbalance import apply_threshold, best_threshold
from knn import knn_classify
from logistic import add_bias, dot, fit_logistic
from selection import column_stats, standardize


@dataclass
class KNNClassifier:
    k: int = 3
    scale: bool = True

    def fit(self, X, y):
        self.stats = column_stats(X) if self.scale else ([0.0] * len(X[0]),) * 2
        self.X, self.y = standardize(X, *self.stats), list(y)
        return self

    def predict(self, X):
        return [knn_classify(self.X, self.y, q, self.k, dist) for q in standardize(X, *self.stats)]


@dataclass
class TunedLogisticClassifier:
    metric: str = "f1"

    def decision_function(self, X):
        return [dot(self.w, x) for x in add_bias(X)]

    def fit(self, X_train, y_train, X_val, y_val):
        self.w = fit_logistic(add_bias(X_train), y_train)
        scores = self.decision_function(X_val)
        self.tau = best_threshold(y_val, scores, scores, self.metric)
        return self

    def predict(self, X):
        return apply_threshold(self.decision_function(X), self.tau)
