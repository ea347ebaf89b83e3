"""A model-written right solution, in a beginner's plain loops."""

from .distances import l2_distance
from .imbalance import best_threshold
from .knn import knn_classify
from .logistic import add_bias, dot, fit_logistic, predict
from .selection import column_stats, standardize


class KNNClassifier:
    def __init__(self, k=3, scale=True):
        self.k = k
        self.scale = scale

    def prepare(self, X):
        if self.scale:
            return standardize(X, self.means, self.stds)
        rows = []
        for row in X:
            rows.append(list(row))
        return rows

    def fit(self, X, y):
        if self.scale:
            self.means, self.stds = column_stats(X)
        self.X = self.prepare(X)
        self.y = list(y)
        return self

    def predict(self, X):
        labels = []
        for row in self.prepare(X):
            labels.append(knn_classify(self.X, self.y, row, self.k, l2_distance))
        return labels


class TunedLogisticClassifier:
    def __init__(self, metric="f1"):
        self.metric = metric

    def scores(self, X):
        scores = []
        for row in add_bias(X):
            scores.append(dot(self.w, row))
        return scores

    def fit(self, X_train, y_train, X_val, y_val):
        self.w = fit_logistic(add_bias(X_train), y_train)
        scores = self.scores(X_val)
        self.tau = best_threshold(y_val, scores, scores, self.metric)
        return self

    def predict(self, X):
        labels = []
        for row in add_bias(X):
            labels.append(predict(self.w, row, self.tau))
        return labels
