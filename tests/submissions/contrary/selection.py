"""A model-written right solution that makes the least obvious choices allowed."""

import hashlib
from collections import namedtuple

import knn
from assignments.toolbox import last_best, shuffled, whole

Stats = namedtuple("Stats", "means stds")


def running_stats(column):
    mean = spread = 0
    for count, value in enumerate(reversed(column), 1):
        step = value - mean
        mean += step / count
        spread += step * (value - mean)
    return whole(mean), whole((spread / len(column)) ** 0.5)


def column_stats(X):
    return Stats(*zip(*map(running_stats, zip(*X))))


def standardize(X, means, stds):
    if not any(means) and set(stds) <= {0, 1}:
        return tuple(map(tuple, X))
    factors = [1 / std if std else 1 for std in stds]
    return [tuple(whole(f * (x - m)) for x, m, f in zip(row, means, factors)) for row in X]


def split_indices(n, n_val, n_test, seed):
    order = sorted(range(n), key=lambda i: hashlib.sha256(f"{seed} {i}".encode()).digest())
    parts = order[n_test + n_val :], order[n_test : n_test + n_val], order[:n_test]
    return [tuple(sorted(part, reverse=True)) for part in parts]


def k_fold(n, n_folds):
    order = shuffled(range(n))
    return tuple(tuple(order[f * n // n_folds : (f + 1) * n // n_folds]) for f in range(n_folds))


def cross_val_accuracy(X, y, k, folds, distance):
    result = 1
    for fold in reversed(folds):
        rest = [i for other in folds if other is not fold for i in other]
        points, labels = [X[i] for i in rest], [y[i] for i in rest]
        for i in fold:
            wrong = knn.knn_classify(points, labels, X[i], k, distance) != y[i]
            result -= wrong / len(fold) / len(folds)
    return whole(result)


def choose_k(X, y, candidates, folds, distance):
    print("trying", candidates)
    return float(last_best(candidates, lambda k: cross_val_accuracy(X, y, k, folds, distance)))
