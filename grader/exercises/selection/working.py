"""The working for `selection`."""

from statistics import fmean
from typing import Any

from grader.exercises.knn.working import Distance
from grader.exercises.shared import Stages
from grader.exercises.shared.numbers import Matrix, Vector
from reference import knn, selection


def column_stats(X: Matrix) -> Stages:
    columns = list(zip(*X))
    means = list(map(fmean, columns))
    squares = [sum((x - mean) ** 2 for x in column) for column, mean in zip(columns, means)]
    return {
        "means": means,
        "summed squared gaps": squares,
        "variances": [total / len(X) for total in squares],
    }


def standardize(X: Matrix, means: Vector, stds: Vector) -> Stages:
    return {
        "less the means": [[x - mean for x, mean in zip(row, means)] for row in X],
        "divisors": [std or 1.0 for std in stds],
    }


def k_fold(n: int, n_folds: int) -> Stages:
    sizes = [len(fold) for fold in selection.k_fold(n, n_folds)]
    return {"sizes, in any order": sizes} if n > n_folds else {}


def cross_val_accuracy(
    X: list[Any], y: list[Any], k: int, folds: list[list[int]], distance: Distance
) -> Stages:
    training = [[i for i in range(len(X)) if i not in fold] for fold in folds]
    predicted = []
    for fold, rest in zip(folds, training):
        rows, labels = [X[i] for i in rest], [y[i] for i in rest]
        predicted.append([knn.knn_classify(rows, labels, X[j], k, distance) for j in fold])
    actual = [[y[j] for j in fold] for fold in folds]
    hits = [[a == b for a, b in zip(*pair)] for pair in zip(predicted, actual)]
    return {
        "training rows": training,
        "predicted": predicted,
        "actual": actual,
        "accuracies": list(map(fmean, hits)),
    }


def choose_k(
    X: list[Any], y: list[Any], candidates: list[int], folds: list[list[int]], distance: Distance
) -> Stages:
    by_fold = [cross_val_accuracy(X, y, k, folds, distance)["accuracies"] for k in candidates]
    return {"each k, by fold": by_fold, "mean accuracies": list(map(fmean, by_fold))}
