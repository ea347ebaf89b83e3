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

from collections.abc import Hashable, Sequence
from operator import countOf, eq

from .checks import as_list, check_lengths, distinct_labels

Labels = Sequence[Hashable]


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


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

    def matrix(self) -> list[list[int]]:
        return [[self.tp, self.fn], [self.fp, self.tn]]

    def accuracy(self) -> float:
        return _ratio(self.tp + self.tn, self.tp + self.fn + self.fp + self.tn)

    def sensitivity(self) -> float:
        return _ratio(self.tp, self.tp + self.fn)

    recall = sensitivity

    def specificity(self) -> float:
        return _ratio(self.tn, self.tn + self.fp)

    def precision(self) -> float:
        return _ratio(self.tp, self.tp + self.fp)

    def f1(self) -> float:
        # This is 2PR / (P + R) with a single division, so that equal scores are equal floats.
        return _ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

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


def binary_labels(name: str, labels: Labels, positive: Hashable) -> tuple[Hashable, Hashable]:
    """The positive and the negative label, once it is clear that there are only those two."""
    found = distinct_labels(name, labels)
    if positive is None:
        if not {0, 1}.issuperset(found):
            raise ValueError(
                f"{name}: found the labels {found[:5]}; use 0 and 1, or name one with positive="
            )
        return 1, 0
    others = [label for label in found if label != positive]
    if len(others) > 1:
        raise ValueError(
            f"{name}: found the labels {found[:5]}; expected positive={positive!r} and one other"
        )
    return positive, others[0] if others else f"not {positive}"


def _paired(y_true: Labels, y_pred: Labels) -> tuple[list[Hashable], list[Hashable]]:
    actual, predicted = as_list("y_true", y_true), as_list("y_pred", y_pred)
    check_lengths("y_pred", predicted, "y_true", actual)
    return actual, predicted


def confusion(y_true: Labels, y_pred: Labels, *, positive: Hashable = None) -> Confusion:
    """Count once, then ask for any metric, or print the table with its axes named.

    >>> confusion(["ill", "ill", "well"], ["ill", "well", "well"], positive="ill")
    Confusion(tp=1, fn=1, fp=0, tn=1)
    """
    actual, predicted = _paired(y_true, y_pred)
    labels = binary_labels("y_true and y_pred", actual + predicted, positive)
    yes = labels[0]
    of_positives = [guess for label, guess in zip(actual, predicted) if label == yes]
    tp = of_positives.count(yes)
    fp = predicted.count(yes) - tp
    return Confusion(tp, len(of_positives) - tp, fp, len(actual) - len(of_positives) - fp, labels)


def confusion_matrix(
    y_true: Labels, y_pred: Labels, *, positive: Hashable = None
) -> list[list[int]]:
    """[[TP, FN], [FP, TN]]: rows are actual, columns predicted, and positive comes first."""
    return confusion(y_true, y_pred, positive=positive).matrix()


def _right_and_total(y_true: Labels, y_pred: Labels, positive: Hashable) -> tuple[int, int]:
    actual, predicted = _paired(y_true, y_pred)
    if positive is not None:
        binary_labels("y_true and y_pred", actual + predicted, positive)
    classes, guesses = distinct_labels("y_true", actual), distinct_labels("y_pred", predicted)
    for guess in guesses:
        fraction = isinstance(guess, float) and not guess.is_integer()
        if guess not in classes and (
            fraction or isinstance(guess, str) != isinstance(classes[0], str)
        ):
            raise ValueError(f"y_pred holds {guess!r}, but y_true has labels like {classes[0]!r}")
    return countOf(map(eq, actual, predicted), True), len(actual)


def accuracy(y_true: Labels, y_pred: Labels, *, positive: Hashable = None) -> float:
    """The share of predictions that are right, (TP + TN) / n. Any number of classes will do.

    >>> accuracy([0] * 99 + [1], [0] * 100)  # high, though the one positive is missed
    0.99
    """
    right, total = _right_and_total(y_true, y_pred, positive)
    return right / total


def error_rate(y_true: Labels, y_pred: Labels, *, positive: Hashable = None) -> float:
    """The share of predictions that are wrong, (FP + FN) / n. Any number of classes will do."""
    right, total = _right_and_total(y_true, y_pred, positive)
    return (total - right) / total


def sensitivity(y_true: Labels, y_pred: Labels, *, positive: Hashable = None) -> float:
    """Of the actual positives, the share that were found: TP / (TP + FN)."""
    return confusion(y_true, y_pred, positive=positive).sensitivity()


def specificity(y_true: Labels, y_pred: Labels, *, positive: Hashable = None) -> float:
    """Of the actual negatives, the share that were cleared: TN / (TN + FP)."""
    return confusion(y_true, y_pred, positive=positive).specificity()


def precision(y_true: Labels, y_pred: Labels, *, positive: Hashable = None) -> float:
    """Of the predicted positives, the share that are right: TP / (TP + FP)."""
    return confusion(y_true, y_pred, positive=positive).precision()


def recall(y_true: Labels, y_pred: Labels, *, positive: Hashable = None) -> float:
    """Another name for sensitivity: TP / (TP + FN)."""
    return sensitivity(y_true, y_pred, positive=positive)


def f1_score(y_true: Labels, y_pred: Labels, *, positive: Hashable = None) -> float:
    """The harmonic mean of precision and recall: 2 · precision · recall / (precision + recall)."""
    return confusion(y_true, y_pred, positive=positive).f1()
