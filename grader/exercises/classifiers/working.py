"""The working for `classifiers`. What `fit` learns is shown with the prediction that uses it."""

import math
from typing import Any

from grader.exercises.classifiers.inputs import best_cuts, cut_quality
from grader.exercises.shared import Stages
from grader.exercises.shared.numbers import Matrix
from reference.linalg import dot
from reference.logistic import add_bias, fit_logistic
from reference.selection import column_stats, standardize


class KNNClassifier:
    def __init__(self, k: int = 3, scale: bool = True) -> None:
        self.k, self.scale = k, scale

    def fit(self, X: Matrix, y: list[Any]) -> None:
        self.X, self.y = X, y

    def predict(self, X: Matrix) -> Stages:
        rows, stages = self.X, {}
        if self.scale:
            means, stds = column_stats(rows)
            rows, X = standardize(rows, means, stds), standardize(X, means, stds)
            stages = {"training means": means, "training stds": stds, "scaled queries": X}
        gaps = [[math.dist(row, query) for row in rows] for query in X]
        if any(len(set(each)) < len(each) for each in gaps):
            return {}
        nearest = [sorted(range(len(rows)), key=each.__getitem__)[: self.k] for each in gaps]
        labels = [[self.y[i] for i in each] for each in nearest]
        return stages | {"distances": gaps, "k nearest": nearest, "their labels": labels}


class TunedLogisticClassifier:
    def __init__(self, metric: str = "f1") -> None:
        self.metric = metric

    def fit(self, X_train: Matrix, y_train: list[int], X_val: Matrix, y_val: list[int]) -> None:
        self.w = fit_logistic(add_bias(X_train), y_train)
        self.scores, self.y_val = [dot(self.w, x) for x in add_bias(X_val)], y_val

    def predict(self, X: Matrix) -> Stages:
        quality = [cut_quality(self.y_val, self.scores, tau, self.metric) for tau in self.scores]
        cuts = best_cuts(self.y_val, self.scores, self.metric)
        stages: Stages = {
            "w, bias last": self.w,
            "validation scores": self.scores,
            f"{self.metric} at each": list(map(float, quality)),
            "tau": cuts[0],
        }
        scores = [dot(self.w, x) for x in add_bias(X)]
        if scores != self.scores:
            stages["scores of X"] = scores
        return stages if len(cuts) == 1 else {}
