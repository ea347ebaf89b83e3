"""A model-written right solution, in an expert's short and fast style."""

from math import dist, sqrt
from random import Random
from statistics import fmean

from knn import knn_classify


def column_stats(X):
    columns = list(zip(*X))
    means = [c[0] + fmean(v - c[0] for v in c) for c in columns]
    return means, [dist(c, [m] * len(X)) / sqrt(len(X)) for c, m in zip(columns, means)]


def standardize(X, means, stds):
    return [[(x - m) / (s or 1) for x, m, s in zip(row, means, stds)] for row in X]


def split_indices(n, n_val, n_test, seed):
    order = Random(seed).sample(range(n), n)
    return order[n_val + n_test :], order[:n_val], order[n_val : n_val + n_test]


def k_fold(n, n_folds):
    return [list(range(f, n, n_folds)) for f in range(n_folds)]


def cross_val_accuracy(X, y, k, folds, distance):
    def score(fold):
        points, labels = zip(*((X[i], y[i]) for i in set(range(len(X))).difference(fold)))
        return fmean(knn_classify(points, labels, X[i], k, distance) == y[i] for i in fold)

    return fmean(map(score, folds))


def choose_k(X, y, candidates, folds, distance):
    return max(candidates, key=lambda k: cross_val_accuracy(X, y, k, folds, distance))
