"""How good are the predictions? Every metric is a ratio of the confusion matrix's four counts.

Labels are 0 and 1, unless `positive=` names the positive one. A ratio over 0 is 0.0.

The examples use the lecture's 50 cases:

>>> y_true = [1] * 7 + [0] * 43
>>> y_pred = [1] * 3 + [0] * 4 + [1] * 6 + [0] * 37
>>> confusion_matrix(y_true, y_pred)
[[3, 4], [6, 37]]
>>> accuracy(y_true, y_pred), error_rate(y_true, y_pred), f1_score(y_true, y_pred)
(0.8, 0.2, 0.375)
>>> sensitivity(y_true, y_pred) == recall(y_true, y_pred) == 3 / 7
True
>>> specificity(y_true, y_pred) == 37 / 43, precision(y_true, y_pred) == 3 / 9
(True, True)
"""

from __future__ import annotations

from collections.abc import Hashable

from .checks import Labels, as_list, binary_labels, check_lengths, distinct_labels

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _as_pairs(y_true: Labels, y_pred: Labels) -> tuple[list[Any], list[Any]]:
    y_true, y_pred = as_list("y_true", y_true), as_list("y_pred", y_pred)
    check_lengths("y_pred", y_pred, "y_true", y_true)
    return y_true, y_pred


def confusion(y_true: Labels, y_pred: Labels, *, positive: Hashable = None) -> Confusion:
    """Count the true and false positives and negatives. The result has a method for each metric.

    >>> confusion(["ill", "ill", "well"], ["ill", "well", "well"], positive="ill")
    Confusion(tp=1, fn=1, fp=0, tn=1)
    """
    if isinstance(y_true, Confusion):  # counted already
        return y_true
    y_true, y_pred = _as_pairs(y_true, y_pred)
    yes, no = binary_labels("y_true and y_pred", y_true + y_pred, positive)
    of_positives = [predicted for actual, predicted in zip(y_true, y_pred) if actual == yes]
    tp = of_positives.count(yes)
    fn, fp = len(of_positives) - tp, y_pred.count(yes) - tp
    return Confusion(tp, fn, fp, len(y_true) - tp - fn - fp, (yes, no))


def confusion_matrix(
    y_true: Labels, y_pred: Labels, *, positive: Hashable = None
) -> list[list[int]]:
    """[[TP, FN], [FP, TN]]: rows are actual, columns predicted, and positive comes first."""
    counts = confusion(y_true, y_pred, positive=positive)
    return [[counts.tp, counts.fn], [counts.fp, counts.tn]]


def _as_comparable(y_true: Labels, y_pred: Labels, positive: Hashable) -> tuple[Labels, Labels]:
    """Labels of any number of classes. Probabilities, or text beside numbers, are refused."""
    y_true, y_pred = _as_pairs(y_true, y_pred)
    if positive is not None:
        binary_labels("y_true and y_pred", y_true + y_pred, positive)
    classes, guesses = distinct_labels("y_true", y_true), distinct_labels("y_pred", y_pred)
    for guess in guesses:
        fraction = isinstance(guess, float) and not guess.is_integer()
        if guess not in classes and (
            fraction or isinstance(guess, str) != isinstance(classes[0], str)
        ):
            raise ValueError(f"y_pred holds {guess!r}, but y_true has labels like {classes[0]!r}")
    return y_true, y_pred


def accuracy(y_true: Labels, y_pred: Labels, *, positive: Hashable = None) -> float:
    """The share of predictions that are right, (TP + TN) / n. Any number of classes will do.

    >>> accuracy([0] * 99 + [1], [0] * 100)  # high, though the one positive is missed
    0.99
    """
    y_true, y_pred = _as_comparable(y_true, y_pred, positive)
    right = sum(1 for actual, predicted in zip(y_true, y_pred) if actual == predicted)
    return right / len(y_true)


def error_rate(y_true: Labels, y_pred: Labels, *, positive: Hashable = None) -> float:
    """The share of predictions that are wrong, (FP + FN) / n. Any number of classes will do."""
    y_true, y_pred = _as_comparable(y_true, y_pred, positive)
    wrong = sum(1 for actual, predicted in zip(y_true, y_pred) if actual != predicted)
    return wrong / len(y_true)


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def sensitivity(y_true: Labels, y_pred: Labels, *, positive: Hashable = None) -> float:
    """Of the actual positives, the share that were found: TP / (TP + FN)."""
    (tp, fn), _ = confusion_matrix(y_true, y_pred, positive=positive)
    return _ratio(tp, tp + fn)


def specificity(y_true: Labels, y_pred: Labels, *, positive: Hashable = None) -> float:
    """Of the actual negatives, the share that were cleared: TN / (TN + FP)."""
    _, (fp, tn) = confusion_matrix(y_true, y_pred, positive=positive)
    return _ratio(tn, tn + fp)


def precision(y_true: Labels, y_pred: Labels, *, positive: Hashable = None) -> float:
    """Of the predicted positives, the share that are right: TP / (TP + FP)."""
    (tp, _), (fp, _) = confusion_matrix(y_true, y_pred, positive=positive)
    return _ratio(tp, tp + fp)


def recall(y_true: Labels, y_pred: Labels, *, positive: Hashable = None) -> float:
    """Another name for sensitivity: TP / (TP + FN)."""
    return sensitivity(y_true, y_pred, positive=positive)


def f1_score(y_true: Labels, y_pred: Labels, *, positive: Hashable = None) -> float:
    """The harmonic mean of precision and recall: 2 · precision · recall / (precision + recall)."""
    (tp, fn), (fp, _) = confusion_matrix(y_true, y_pred, positive=positive)
    # The same with a single division, so that two equal F1 scores are equal floats.
    return _ratio(2 * tp, 2 * tp + fp + fn)


class Confusion:
    """The four counts of a two-class problem, and the metrics that follow from them.

    >>> print(Confusion(tp=3, fn=4, fp=6, tn=37))
              predicted 1  predicted 0
    actual 1            3            4
    actual 0            6           37
    """

    def __init__(
        self, tp: int, fn: int, fp: int, tn: int, labels: tuple[Hashable, Hashable] = (1, 0)
    ) -> None:
        self.tp, self.fn, self.fp, self.tn, self.labels = tp, fn, fp, tn, labels

    # The functions above take a Confusion in place of the labels that it counted.

    def matrix(self: Any) -> list[list[int]]:
        return confusion_matrix(self, self)

    def accuracy(self) -> float:
        return _ratio(self.tp + self.tn, self.tp + self.fn + self.fp + self.tn)

    def sensitivity(self: Any) -> float:
        return sensitivity(self, self)

    recall = sensitivity

    def specificity(self: Any) -> float:
        return specificity(self, self)

    def precision(self: Any) -> float:
        return precision(self, self)

    def f1(self: Any) -> float:
        return f1_score(self, self)

    def balanced_accuracy(self) -> float:
        return (self.sensitivity() + self.specificity()) / 2

    def __repr__(self) -> str:
        return f"Confusion(tp={self.tp}, fn={self.fn}, fp={self.fp}, tn={self.tn})"

    def __str__(self) -> str:
        heads = [f"predicted {label}" for label in self.labels]
        sides = [f"actual {label}" for label in self.labels]
        cells = [heads, *([str(count) for count in row] for row in self.matrix())]
        width = max(map(len, sides))
        return "\n".join(
            "  ".join([side.ljust(width), *(x.rjust(len(h)) for x, h in zip(row, heads))])
            for side, row in zip(["", *sides], cells)
        )
