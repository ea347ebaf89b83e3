"""How good are the predictions? The confusion matrix and the ratios read from it.

Lesson: docs/lessons/metrics.md

Every function takes the true labels, then the predicted ones: two lists of 0s and 1s, of the same
length n >= 1. Either list may lack a class. 1 is the positive class, which gives four counts:

    TP  really 1, predicted 1        FN  really 1, predicted 0
    FP  really 0, predicted 1        TN  really 0, predicted 0

Ratios are fractions from 0 to 1, not percentages. A ratio whose denominator is 0 is 0.0.
The examples use the lecture's 50 cases: TP 3, FN 4, FP 6, TN 37.

By default: be within 1e-6, leave arguments unchanged, keep no state between calls, and use only
the standard library and your own files. The full rules are in assignments/__init__.py.
"""


def confusion_matrix(y_true: list[int], y_pred: list[int]) -> list[list[int]]:
    """The four counts, as [[TP, FN], [FP, TN]].

    Rows are the actual class and columns the predicted class, with the positive class first
    (scikit-learn puts it last). The matrix is always 2 by 2, even if a class never occurs.

    >>> y_true = [1] * 7 + [0] * 43
    >>> y_pred = [1] * 3 + [0] * 4 + [1] * 6 + [0] * 37
    >>> [[int(count) for count in row] for row in confusion_matrix(y_true, y_pred)]
    [[3, 4], [6, 37]]
    """
    raise NotImplementedError


def accuracy(y_true: list[int], y_pred: list[int]) -> float:
    """The fraction of all examples that are predicted correctly: (TP + TN) / n.

    >>> y_true = [1] * 7 + [0] * 43
    >>> y_pred = [1] * 3 + [0] * 4 + [1] * 6 + [0] * 37
    >>> round(accuracy(y_true, y_pred), 3)  # 40 / 50
    0.8
    >>> round(accuracy([0] * 19 + [1], [0] * 20), 3)  # always saying 0, where 1 is rare
    0.95
    """
    raise NotImplementedError


def error_rate(y_true: list[int], y_pred: list[int]) -> float:
    """The fraction of all examples that are predicted wrongly: (FP + FN) / n.

    >>> y_true = [1] * 7 + [0] * 43
    >>> y_pred = [1] * 3 + [0] * 4 + [1] * 6 + [0] * 37
    >>> round(error_rate(y_true, y_pred), 3)  # 10 / 50
    0.2
    """
    raise NotImplementedError


def sensitivity(y_true: list[int], y_pred: list[int]) -> float:
    """Of the examples that really are 1, the fraction predicted 1: TP / (TP + FN).

    With no 1 in y_true, return 0.0.

    >>> y_true = [1] * 7 + [0] * 43
    >>> y_pred = [1] * 3 + [0] * 4 + [1] * 6 + [0] * 37
    >>> round(sensitivity(y_true, y_pred), 3)  # 3 / 7
    0.429
    """
    raise NotImplementedError


def specificity(y_true: list[int], y_pred: list[int]) -> float:
    """Of the examples that really are 0, the fraction predicted 0: TN / (TN + FP).

    With no 0 in y_true, return 0.0.

    >>> y_true = [1] * 7 + [0] * 43
    >>> y_pred = [1] * 3 + [0] * 4 + [1] * 6 + [0] * 37
    >>> round(specificity(y_true, y_pred), 3)  # 37 / 43
    0.86
    """
    raise NotImplementedError


def precision(y_true: list[int], y_pred: list[int]) -> float:
    """Of the examples predicted 1, the fraction that really are 1: TP / (TP + FP).

    With no 1 in y_pred, return 0.0.

    >>> y_true = [1] * 7 + [0] * 43
    >>> y_pred = [1] * 3 + [0] * 4 + [1] * 6 + [0] * 37
    >>> round(precision(y_true, y_pred), 3)  # 3 / 9
    0.333
    """
    raise NotImplementedError


def recall(y_true: list[int], y_pred: list[int]) -> float:
    """The fraction of the real 1s that the predictions find: TP / (TP + FN).

    With no 1 in y_true, return 0.0.

    >>> y_true = [1] * 7 + [0] * 43
    >>> y_pred = [1] * 3 + [0] * 4 + [1] * 6 + [0] * 37
    >>> round(recall(y_true, y_pred), 3)  # 3 / 7
    0.429
    """
    raise NotImplementedError


def f1_score(y_true: list[int], y_pred: list[int]) -> float:
    """The harmonic mean of precision and recall: 2 * precision * recall / (precision + recall).

    Each of the two is 0.0 where its own denominator is 0. If both are 0, return 0.0.

    >>> y_true = [1] * 7 + [0] * 43
    >>> y_pred = [1] * 3 + [0] * 4 + [1] * 6 + [0] * 37
    >>> round(f1_score(y_true, y_pred), 3)  # precision 3 / 9, recall 3 / 7
    0.375
    """
    raise NotImplementedError
