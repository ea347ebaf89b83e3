"""Likely mistakes in the confusion matrix and its ratios."""

from collections import Counter
from collections.abc import Callable
from typing import Any

Mistakes = dict[Callable[..., Any], str]


def _from_counts(formula: Callable[[int, int, int, int], Any]) -> Callable[..., Any]:
    def mistake(y_true: list[int], y_pred: list[int]) -> Any:
        cells = Counter(zip(y_true, y_pred))
        return formula(cells[1, 1], cells[1, 0], cells[0, 1], cells[0, 0])

    return mistake


def _formulas(sentences: dict[Callable[[int, int, int, int], Any], str]) -> Mistakes:
    """Each mistake here is a wrong formula over TP, FN, FP and TN."""
    return {_from_counts(formula): sentence for formula, sentence in sentences.items()}


def _ratio(part: float, whole: float, if_empty: float = 0.0) -> float:
    return part / whole if whole else if_empty


def _only_classes_that_occur(tp: int, fn: int, fp: int, tn: int) -> list[list[int]]:
    return [[tp, fn], [fp, tn]] if fn or fp or (tp and tn) else [[tp + tn]]


def _harmonic(a: float, b: float) -> float:
    return _ratio(2 * a * b, a + b)


def _unguarded_sum(tp: int, fn: int, fp: int, tn: int) -> float:
    precision, recall = _ratio(tp, tp + fp), _ratio(tp, tp + fn)
    return 2 * precision * recall / (precision + recall)


_FLOORED = "The fraction is rounded down to a whole number. Which kind of division did you use?"

CONFUSION_MATRIX = _formulas(
    {
        lambda tp, fn, fp, tn: [[tp, fp], [fn, tn]]: (
            "FN and FP have changed places. A row is an actual class, so a real 1 that was "
            "predicted 0 belongs in the first row."
        ),
        lambda tp, fn, fp, tn: [[tn, fp], [fn, tp]]: (
            "This is scikit-learn's layout, with class 0 first. Here the positive class comes "
            "first, in the rows and in the columns."
        ),
        lambda tp, fn, fp, tn: [[tn, fn], [fp, tp]]: (
            "TP and TN have changed places. The top left cell counts the real 1s predicted 1."
        ),
        lambda tp, fn, fp, tn: [[tp, fn], [tn, fp]]: (
            "The second row is back to front. Its first column also means predicted 1."
        ),
        lambda tp, fn, fp, tn: [[tp + fp, fn + tn]] * 2: (
            "Both rows hold the column totals, as happens when they are one and the same list. "
            "Give each row a list of its own."
        ),
        lambda tp, fn, fp, tn: [tp, fn, fp, tn]: (
            "The counts are right, but in one flat sequence. The matrix is two rows of two."
        ),
        _only_classes_that_occur: (
            "The matrix shrinks when only one class occurs. It is always 2 by 2, with zeros in "
            "the empty cells."
        ),
    }
)

ACCURACY = _formulas(
    {
        lambda tp, fn, fp, tn: tp + tn: (
            "This is the number of right predictions. Accuracy is their share of all examples."
        ),
        lambda tp, fn, fp, tn: tp / (tp + fn + fp + tn): (
            "Only the true positives are counted. A 0 that is predicted 0 is right too."
        ),
        lambda tp, fn, fp, tn: (tp + tn) // (tp + fn + fp + tn): _FLOORED,
        lambda tp, fn, fp, tn: tp + tn / (tp + fn + fp + tn): (
            "Only TN is divided by n, because division comes before addition. The whole sum "
            "should be divided."
        ),
        lambda tp, fn, fp, tn: (_ratio(tp, tp + fn) + _ratio(tn, tn + fp)) / 2: (
            "This is the mean of sensitivity and specificity, in which each class counts equally. "
            "In accuracy each example counts equally."
        ),
        lambda tp, fn, fp, tn: (fp + fn) / (tp + fn + fp + tn): (
            "This is the error rate. Accuracy counts the examples where the two labels agree."
        ),
    }
)

ERROR_RATE = _formulas(
    {
        lambda tp, fn, fp, tn: fp + fn: (
            "This is the number of errors. The rate is their share of all examples."
        ),
        lambda tp, fn, fp, tn: fp / (tp + fn + fp + tn): (
            "Only the false positives are counted. A missed 1 is an error too."
        ),
        lambda tp, fn, fp, tn: fn / (tp + fn + fp + tn): (
            "Only the false negatives are counted. A false alarm is an error too."
        ),
        lambda tp, fn, fp, tn: fp + fn / (tp + fn + fp + tn): (
            "Only FN is divided by n, because division comes before addition. The whole sum "
            "should be divided."
        ),
        lambda tp, fn, fp, tn: _ratio(fp + fn, tp + tn): (
            "The errors are divided by the right predictions. Divide by all the examples."
        ),
        lambda tp, fn, fp, tn: (fp + fn) // (tp + fn + fp + tn): _FLOORED,
        lambda tp, fn, fp, tn: (tp + tn) / (tp + fn + fp + tn): (
            "This is the accuracy. The error rate counts the examples where the two labels differ."
        ),
    }
)

SENSITIVITY = _formulas(
    {
        lambda tp, fn, fp, tn: _ratio(tp, tp + fp): (
            "This is the precision, which divides by the predicted 1s. Divide by the real 1s, and "
            "check that FN and FP have not changed places."
        ),
        lambda tp, fn, fp, tn: _ratio(tn, tn + fp): (
            "This is the specificity, which is about the real 0s. The positive class is 1."
        ),
        lambda tp, fn, fp, tn: tp / (tp + fn + fp + tn): (
            "The true positives are divided by all the examples. Only the real 1s belong in the "
            "denominator."
        ),
        lambda tp, fn, fp, tn: _ratio(tp, tp + tn): (
            "The denominator is TP + TN, the right predictions. The real 1s are those that were "
            "found and those that were missed."
        ),
        lambda tp, fn, fp, tn: tp / (tp + fn): (
            "With no 1 in y_true the denominator is 0. The answer is then 0.0, so look before "
            "you divide."
        ),
        lambda tp, fn, fp, tn: _ratio(tp, tp + fn, 1.0): (
            "With no 1 in y_true you return 1. In this course a ratio over 0 is 0.0."
        ),
    }
)

SPECIFICITY = _formulas(
    {
        lambda tp, fn, fp, tn: _ratio(tn, tn + fn): (
            "This divides by the predicted 0s. Divide by the real 0s, and check that FN and FP "
            "have not changed places."
        ),
        lambda tp, fn, fp, tn: _ratio(fp, tn + fp): (
            "This is the false positive rate. Specificity is the share of real 0s predicted 0."
        ),
        lambda tp, fn, fp, tn: _ratio(tp, tp + fn): (
            "This is the sensitivity, which is about the real 1s. Specificity is about the real 0s."
        ),
        lambda tp, fn, fp, tn: tn / (tp + fn + fp + tn): (
            "The true negatives are divided by all the examples. Only the real 0s belong in the "
            "denominator."
        ),
        lambda tp, fn, fp, tn: tn / (tn + fp): (
            "With no 0 in y_true the denominator is 0. The answer is then 0.0, so look before "
            "you divide."
        ),
        lambda tp, fn, fp, tn: _ratio(tn, tn + fp, 1.0): (
            "With no 0 in y_true you return 1, as 1 minus the false positive rate does. In this "
            "course a ratio over 0 is 0.0."
        ),
    }
)

PRECISION = _formulas(
    {
        lambda tp, fn, fp, tn: _ratio(tp, tp + fn): (
            "This is the recall, which divides by the real 1s. Divide by the predicted 1s, and "
            "check that FN and FP have not changed places."
        ),
        lambda tp, fn, fp, tn: _ratio(tn, tn + fn): (
            "This is the precision of class 0. The positive class is 1."
        ),
        lambda tp, fn, fp, tn: tp / (tp + fn + fp + tn): (
            "The true positives are divided by all the examples. Only those predicted 1 belong in "
            "the denominator."
        ),
        lambda tp, fn, fp, tn: _ratio(tp, tp + tn): (
            "The denominator is TP + TN, the right predictions. It should be everything that was "
            "predicted 1, rightly or wrongly."
        ),
        lambda tp, fn, fp, tn: tp / (tp + fp): (
            "With no 1 in y_pred the denominator is 0. The answer is then 0.0, so look before "
            "you divide."
        ),
        lambda tp, fn, fp, tn: _ratio(tp, tp + fp, 1.0): (
            "With no 1 in y_pred you return 1. In this course a ratio over 0 is 0.0."
        ),
    }
)

F1_SCORE = _formulas(
    {
        lambda tp, fn, fp, tn: (_ratio(tp, tp + fp) + _ratio(tp, tp + fn)) / 2: (
            "This is the ordinary mean of precision and recall. F1 is their harmonic mean, which "
            "stays near the smaller one."
        ),
        lambda tp, fn, fp, tn: (_ratio(tp, tp + fp) * _ratio(tp, tp + fn)) ** 0.5: (
            "This is the geometric mean of precision and recall. F1 is their harmonic mean."
        ),
        lambda tp, fn, fp, tn: _ratio(tp, 2 * tp + fp + fn): (
            "This is half of F1, so a factor of 2 is missing. Perfect predictions should score 1."
        ),
        lambda tp, fn, fp, tn: _harmonic(_ratio(tp, tp + fn), _ratio(tn, tn + fp)): (
            "This combines recall with specificity. F1 combines it with precision, and never "
            "looks at TN."
        ),
        lambda tp, fn, fp, tn: 3 * _ratio(tp, tp + fn): (
            "The product is divided by precision alone, and recall is added afterwards. The "
            "denominator is the whole sum."
        ),
        _unguarded_sum: (
            "With no true positive, precision and recall are both 0 or have nothing to divide by. "
            "F1 is then 0.0, so look before each division."
        ),
        lambda tp, fn, fp, tn: 2 * tp / (2 * tp + fp + fn): (
            "With no 1 in either list the denominator is 0. F1 is then 0.0, so look before you "
            "divide."
        ),
        lambda tp, fn, fp, tn: _ratio(2 * tp, 2 * tp + fp + fn, 1.0): (
            "With no 1 in either list you return 1. Precision and recall are both 0.0 there, and "
            "so is F1."
        ),
    }
)
