"""A model-written right solution that makes the least obvious choices allowed."""

from collections import namedtuple

from assignments.toolbox import inner, whole

Row = namedtuple("Row", "predicted_1 predicted_0")
Matrix = namedtuple("Matrix", "really_1 really_0")


def confusion_matrix(y_true, y_pred):
    tp = float(inner(y_true, y_pred))
    fn, fp = sum(y_true) - tp, sum(y_pred) - tp
    return Matrix(Row(tp, fn), Row(fp, len(y_true) - tp - fn - fp))


def accuracy(y_true, y_pred):
    return 1 - error_rate(y_true, y_pred)


def error_rate(y_true, y_pred):
    return whole(sum(abs(a - b) for a, b in zip(y_true, y_pred)) / len(y_true))


def sensitivity(y_true, y_pred):
    return precision(y_pred, y_true)


def specificity(y_true, y_pred):
    return sensitivity([not a for a in y_true], [not b for b in y_pred])


def precision(y_true, y_pred):
    return any(y_pred) and whole(inner(y_true, y_pred) / sum(y_pred))


recall = sensitivity


def f1_score(y_true, y_pred):
    try:
        return whole(2 / (1 / precision(y_true, y_pred) + 1 / recall(y_true, y_pred)))
    except ZeroDivisionError:
        print("no true positives")
        return 0
