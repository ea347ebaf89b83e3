"""Likely mistakes in the confusion matrix and its ratios."""

from collections import Counter
from collections.abc import Callable
from itertools import compress
from typing import Any

from grader.exercises.shared import Misconception, Mistakes, Slip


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


_PARTS = (
    (slice(-1), "The last example is never counted. Check where the loop ends."),
    (slice(1, None), "The first example is never counted. Indices start at 0."),
    (slice(1), "Only the first example is counted. Is the `return` inside the loop?"),
    (slice(-1, None), "Only the last example is counted. Does each pass restart the count?"),
)
_CELLS = ("TP", "FN", "FP", "TN")
_ALL = " + ".join(_CELLS)
_COUNTS = {
    "TP": "the real 1s that are predicted 1",
    "FN": "the real 1s that are predicted 0",
    "FP": "the real 0s that are predicted 1",
    "TN": "the real 0s that are predicted 0",
    "TP + FN": "the real 1s",
    "FP + TN": "the real 0s",
    "TP + FP": "the predicted 1s",
    "FN + TN": "the predicted 0s",
    "TP + TN": "the right predictions",
    "FN + FP": "the wrong predictions",
    _ALL: "all the examples",
}
_OF_ONE_LIST = ("TP + FN", "FP + TN", "TP + FP", "FN + TN")  # the lists are never compared


def _quotient(top: str, bottom: str) -> Callable[[int, int, int, int], float]:
    above, below = ([cell in cells for cell in _CELLS] for cells in (top, bottom))
    return lambda *counts: _ratio(sum(compress(counts, above)), sum(compress(counts, below)))


def _counting_part(top: str, bottom: str, part: slice) -> Callable[..., float]:
    """The numerator from some of the examples, over the denominator from all of them."""
    above, below = _total(top), _total(bottom)
    return lambda y_true, y_pred: _ratio(above(y_true[part], y_pred[part]), below(y_true, y_pred))


def _total(cells: str) -> Callable[..., int]:
    return _from_counts(lambda *counts: sum(n for n, cell in zip(counts, _CELLS) if cell in cells))


def _of_ratio(
    top: str, bottom: str, sentences: dict[Callable[[int, int, int, int], Any], str]
) -> Mistakes:
    """These mistakes, and those with another count in place of `top` or of `bottom`."""
    probe = (2, 3, 7, 19)  # no two different quotients agree here
    taken = {1.0, _quotient(top, bottom)(*probe), *(formula(*probe) for formula in sentences)}
    marks = dict.fromkeys(_OF_ONE_LIST if bottom == _ALL else (), Misconception)
    others = {
        _quotient(cells, bottom): marks.get(cells, str)(
            f"The numerator counts {words}. It should count {_COUNTS[top]}."
        )
        for cells, words in _COUNTS.items()
        if cells != _ALL
    } | {
        _quotient(top, cells): f"This divides by {words}. Divide by {_COUNTS[bottom]}."
        for cells, words in _COUNTS.items()
    }
    new = {formula: text for formula, text in others.items() if formula(*probe) not in taken}
    return _formulas(sentences | new) | {
        _counting_part(top, bottom, part): sentence for part, sentence in _PARTS
    }


def _only_classes_that_occur(tp: int, fn: int, fp: int, tn: int) -> list[list[int]]:
    return [[tp, fn], [fp, tn]] if fn or fp or (tp and tn) else [[tp + tn]]


def _harmonic(a: float, b: float) -> float:
    return _ratio(2 * a * b, a + b)


def _unguarded_sum(tp: int, fn: int, fp: int, tn: int) -> float:
    precision, recall = _ratio(tp, tp + fp), _ratio(tp, tp + fn)
    return 2 * precision * recall / (precision + recall)


_BRACKETS = (
    "Division comes before addition, so this divides by one count and then adds the other. The "
    "denominator is the whole sum."
)
_ONE_CELL_EMPTY = "You return 0 as soon as one count is 0. Only the whole denominator matters."
_CANCELLING = "False positives and false negatives cancel here. Each of them is an error."
_FLOORED = "The fraction is rounded down to a whole number. Which kind of division did you use?"

CONFUSION_MATRIX = _formulas(
    {
        lambda tp, fn, fp, tn: [[tp, fp], [fn, tn]]: Slip(
            "FN and FP have changed places. A row is an actual class, so a real 1 that was "
            "predicted 0 belongs in the first row."
        ),
        lambda tp, fn, fp, tn: [[tn, fp], [fn, tp]]: Slip(
            "This is scikit-learn's layout, with class 0 first. Here the positive class comes "
            "first, in the rows and in the columns."
        ),
        lambda tp, fn, fp, tn: [[tn, fn], [fp, tp]]: Slip(
            "TP and TN have changed places. The top left cell counts the real 1s predicted 1."
        ),
        lambda tp, fn, fp, tn: [[tp, fn], [tn, fp]]: Slip(
            "The second row is back to front. Its first column also means predicted 1."
        ),
        lambda tp, fn, fp, tn: [[tp + fp, fn + tn]] * 2: (
            "Both rows hold the column totals, as happens when they are one and the same list. "
            "Give each row a list of its own."
        ),
        lambda tp, fn, fp, tn: [tp, fn, fp, tn]: Slip(
            "The counts are right, but in one flat sequence. The matrix is two rows of two."
        ),
        _only_classes_that_occur: (
            "The matrix shrinks when only one class occurs. It is always 2 by 2, with zeros in "
            "the empty cells."
        ),
        lambda tp, fn, fp, tn: [[min(tp, 1), min(fn, 1)], [min(fp, 1), min(tn, 1)]]: (
            "No count gets past 1. Each example must add to its cell, not set it."
        ),
    }
)

ACCURACY = _of_ratio(
    "TP + TN",
    _ALL,
    {
        lambda tp, fn, fp, tn: tp + tn: Slip(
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
        lambda tp, fn, fp, tn: (fn + fp == 0) / (tp + fn + fp + tn): Misconception(
            "The two lists are compared as wholes. Compare them position by position."
        ),
    },
)

ERROR_RATE = _of_ratio(
    "FN + FP",
    _ALL,
    {
        lambda tp, fn, fp, tn: fp + fn: Slip(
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
        lambda tp, fn, fp, tn: abs(fn - fp) / (tp + fn + fp + tn): _CANCELLING,
        lambda tp, fn, fp, tn: (fn - fp) / (tp + fn + fp + tn): _CANCELLING,
        lambda tp, fn, fp, tn: (fp - fn) / (tp + fn + fp + tn): _CANCELLING,
        lambda tp, fn, fp, tn: fn + fp / (tp + fn + fp + tn): (
            "Only FP is divided by n, because division comes before addition. The whole sum "
            "should be divided."
        ),
        lambda tp, fn, fp, tn: _ratio(fn, tp + fn) + _ratio(fp, fp + tn): (
            "This adds the error rates of the two classes. Divide all the errors by all the "
            "examples."
        ),
    },
)

SENSITIVITY = _of_ratio(
    "TP",
    "TP + FN",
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
        lambda tp, fn, fp, tn: tp / tp + fn if tp + fn else 0.0: _BRACKETS,
        lambda tp, fn, fp, tn: 1 + fn if tp else 0.0: _BRACKETS,
        lambda tp, fn, fp, tn: _ratio(tp, tp + fn) if fn else 0.0: _ONE_CELL_EMPTY,
    },
)

SPECIFICITY = _of_ratio(
    "TN",
    "FP + TN",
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
        lambda tp, fn, fp, tn: tn / tn + fp if tn + fp else 0.0: _BRACKETS,
        lambda tp, fn, fp, tn: 1 + fp if tn else 0.0: _BRACKETS,
        lambda tp, fn, fp, tn: _ratio(tn, tn + fp) if fp else 0.0: _ONE_CELL_EMPTY,
    },
)

PRECISION = _of_ratio(
    "TP",
    "TP + FP",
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
        lambda tp, fn, fp, tn: tp / tp + fp if tp + fp else 0.0: _BRACKETS,
        lambda tp, fn, fp, tn: 1 + fp if tp else 0.0: _BRACKETS,
        lambda tp, fn, fp, tn: _ratio(tp, tp + fp) if fp else 0.0: _ONE_CELL_EMPTY,
    },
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
        lambda tp, fn, fp, tn: _ratio(tp, 2 * tp + fp + fn): Slip(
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
        lambda tp, fn, fp, tn: 2 * _ratio(tp, tp + fp) * _ratio(tp, tp + fn): Misconception(
            "The product is never divided by the sum of precision and recall."
        ),
        lambda tp, fn, fp, tn: _ratio(2 * tp, tp + fp + fn): (
            "The denominator counts TP once. Precision and recall each bring it along."
        ),
        lambda tp, fn, fp, tn: _ratio(tp, tp + fp + fn): (
            "This is the overlap of the real and the predicted 1s. In F1, TP counts twice."
        ),
        lambda tp, fn, fp, tn: _harmonic(_ratio(tp, tp + fp), _ratio(tn, tn + fp)): (
            "This combines precision with specificity. F1 combines it with recall."
        ),
        lambda tp, fn, fp, tn: _harmonic((tp + tn) / (tp + fn + fp + tn), _ratio(tp, tp + fn)): (
            "This combines recall with accuracy. F1 combines it with precision."
        ),
        lambda tp, fn, fp, tn: _harmonic((tp + tn) / (tp + fn + fp + tn), _ratio(tp, tp + fp)): (
            "This combines precision with accuracy. F1 combines it with recall."
        ),
    }
)
