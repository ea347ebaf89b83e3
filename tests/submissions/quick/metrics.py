"""A model-written right solution, in an expert's short and fast style."""

from collections import Counter
from operator import and_, eq, ne


def confusion_matrix(y_true, y_pred):
    counts = Counter(zip(y_true, y_pred))
    return [[counts[t, p] for p in (1, 0)] for t in (1, 0)]


def accuracy(y_true, y_pred):
    return sum(map(eq, y_true, y_pred)) / len(y_true)


def error_rate(y_true, y_pred):
    return sum(map(ne, y_true, y_pred)) / len(y_true)


def sensitivity(y_true, y_pred):
    return sum(map(and_, y_true, y_pred)) / (sum(y_true) or 1)


def specificity(y_true, y_pred):
    fp, tn = confusion_matrix(y_true, y_pred)[1]
    return tn / (tn + fp or 1)


def precision(y_true, y_pred):
    return sensitivity(y_pred, y_true)


def recall(y_true, y_pred):
    return sensitivity(y_true, y_pred)


def f1_score(y_true, y_pred):
    return 2 * sum(map(and_, y_true, y_pred)) / (sum(y_true) + sum(y_pred) or 1)
