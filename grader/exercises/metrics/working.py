"""The working for `metrics`."""

from grader.exercises.shared import Stages
from reference import metrics


def _counts(y_true: list[int], y_pred: list[int], *names: str) -> Stages:
    (tp, fn), (fp, tn) = metrics.confusion_matrix(y_true, y_pred)
    counts = {"TP": tp, "FN": fn, "FP": fp, "TN": tn}
    return {name: counts[name] for name in names}


def accuracy(y_true: list[int], y_pred: list[int]) -> Stages:
    return _counts(y_true, y_pred, "TP", "TN") | {"n": len(y_true)}


def error_rate(y_true: list[int], y_pred: list[int]) -> Stages:
    return _counts(y_true, y_pred, "FP", "FN") | {"n": len(y_true)}


def sensitivity(y_true: list[int], y_pred: list[int]) -> Stages:
    return _counts(y_true, y_pred, "TP", "FN")


def specificity(y_true: list[int], y_pred: list[int]) -> Stages:
    return _counts(y_true, y_pred, "TN", "FP")


def precision(y_true: list[int], y_pred: list[int]) -> Stages:
    return _counts(y_true, y_pred, "TP", "FP")


def recall(y_true: list[int], y_pred: list[int]) -> Stages:
    return sensitivity(y_true, y_pred)


def f1_score(y_true: list[int], y_pred: list[int]) -> Stages:
    return _counts(y_true, y_pred, "TP", "FP", "FN") | {
        "precision": metrics.precision(y_true, y_pred),
        "recall": metrics.recall(y_true, y_pred),
    }
