"""A model-written right solution, in a beginner's plain loops."""

import math
import random

from .knn import knn_classify


def column_stats(X):
    means = []
    stds = []
    for j in range(len(X[0])):
        column = []
        for row in X:
            column.append(row[j])
        mean = sum(column) / len(column)
        if min(column) == max(column):
            mean = column[0]  # the sum can round, and this std has to be exactly 0
        total = 0.0
        for value in column:
            total += (value - mean) ** 2
        means.append(mean)
        stds.append(math.sqrt(total / len(column)))
    return means, stds


def standardize(X, means, stds):
    rows = []
    for row in X:
        new_row = []
        for j in range(len(row)):
            if stds[j] == 0:
                new_row.append(row[j] - means[j])
            else:
                new_row.append((row[j] - means[j]) / stds[j])
        rows.append(new_row)
    return rows


def split_indices(n, n_val, n_test, seed):
    indices = list(range(n))
    random.seed(seed)
    random.shuffle(indices)
    n_train = n - n_val - n_test
    return indices[:n_train], indices[n_train : n_train + n_val], indices[n_train + n_val :]


def k_fold(n, n_folds):
    folds = []
    for _ in range(n_folds):
        folds.append([])
    for i in range(n):
        folds[i % n_folds].append(i)
    return folds


def fold_accuracy(X, y, k, fold, distance):
    X_train = []
    y_train = []
    for i in range(len(X)):
        if i not in fold:
            X_train.append(X[i])
            y_train.append(y[i])
    correct = 0
    for i in fold:
        if knn_classify(X_train, y_train, X[i], k, distance) == y[i]:
            correct += 1
    return correct / len(fold)


def cross_val_accuracy(X, y, k, folds, distance):
    total = 0.0
    for fold in folds:
        total += fold_accuracy(X, y, k, fold, distance)
    return total / len(folds)


def choose_k(X, y, candidates, folds, distance):
    best_k = None
    best_value = -1
    for k in candidates:
        value = cross_val_accuracy(X, y, k, folds, distance)
        if value > best_value:
            best_k = k
            best_value = value
    return best_k
