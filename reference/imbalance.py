"""When one class is rare: move the threshold, read the ROC curve, or weight the loss."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable
from itertools import pairwise, zip_longest

from .checks import (
    CheckedRows,
    Labels,
    Matrix,
    Vector,
    as_classes,
    as_count,
    as_list,
    as_model,
    as_number,
    as_positive,
    as_vector,
    binary_labels,
    check_choice,
    check_lengths,
    labelled_rows,
)
from .linalg import dot
from .logistic import curvature, nll, nll_gradient
from .metrics import Confusion
from .minimizer import minimize

METRICS = (
    "accuracy",
    "balanced_accuracy",
    "f1",
    "precision",
    "recall",
    "sensitivity",
    "specificity",
)
Metric = str | Callable[[list[int], list[int]], float]


def apply_threshold(scores: Vector, tau: float) -> list[int]:
    """1 where the score is at least tau, else 0.

    >>> apply_threshold([-1.0, 0.5, 2.0], 0.5)
    [0, 1, 1]
    """
    tau, scores = as_number("tau", tau, finite=False), as_vector("scores", scores)
    return [1 if score >= tau else 0 for score in scores]


def _as_labels_and_scores(
    y_true: Labels, scores: Vector, positive: Hashable
) -> tuple[list[int], list[float]]:
    """The labels as 0 and 1, of which there must be both, and a score for each."""
    labels, scores = as_list("y_true", y_true), as_vector("scores", scores)
    check_lengths("scores", scores, "y_true", labels)
    yes, _ = binary_labels("y_true", labels, positive)
    y = [1 if label == yes else 0 for label in labels]
    if not (0 in y and 1 in y):
        raise ValueError(f"y_true must hold both classes, but every label is {labels[0]!r}")
    return y, scores


def roc_curve(
    y_true: Labels, scores: Vector, *, positive: Hashable = None
) -> list[tuple[float, float]]:
    """(false positive rate, true positive rate) at (0, 0), then as tau falls through the scores.

    >>> roc_curve([1, 0, 1, 0], [0.9, 0.5, 0.5, 0.1])
    [(0.0, 0.0), (0.0, 0.5), (0.5, 1.0), (1.0, 1.0)]
    """
    y, scores = _as_labels_and_scores(y_true, scores, positive)
    n_negatives, n_positives = y.count(0), y.count(1)
    curve, tp, fp, tau = [], 0, 0, math.inf
    for i in sorted(range(len(y)), key=scores.__getitem__, reverse=True):
        if scores[i] < tau:  # rows with equal scores cross the threshold together
            curve.append((fp / n_negatives, tp / n_positives))
            tau = scores[i]
        tp += y[i]
        fp += 1 - y[i]
    return [*curve, (1.0, 1.0)]


def roc_auc(y_true: Labels, scores: Vector, *, positive: Hashable = None) -> float:
    """The area under the ROC curve, by trapezoids.

    >>> roc_auc([1, 0, 1, 0], [0.9, 0.5, 0.5, 0.1])
    0.875
    """
    curve = roc_curve(y_true, scores, positive=positive)
    return math.fsum([(x1 - x0) * (y0 + y1) / 2 for (x0, y0), (x1, y1) in pairwise(curve)])


class Ranking:
    """Each class's scores in sorted order, so that judging a threshold takes two bisections."""

    def __init__(self, y_true: Labels, scores: Vector, positive: Hashable = None) -> None:
        self.y, self.scores = _as_labels_and_scores(y_true, scores, positive)
        self.positives = sorted(z for z, label in zip(self.scores, self.y) if label)
        self.negatives = sorted(z for z, label in zip(self.scores, self.y) if not label)

    def confusion(self, tau: float) -> Confusion:
        """The counts when scores of at least tau are called positive."""
        fn, tn = bisect_left(self.positives, tau), bisect_left(self.negatives, tau)
        return Confusion(len(self.positives) - fn, fn, len(self.negatives) - tn, tn)

    def measure(self, metric: Metric, tau: float) -> float:
        """A named metric at tau, or any function of (y_true, y_pred), which gets 0s and 1s."""
        if callable(metric):
            return as_number(
                "metric's value", metric(list(self.y), apply_threshold(self.scores, tau))
            )
        check_choice("metric", metric, METRICS)
        return float(getattr(self.confusion(tau), metric)())


def _as_thresholds(candidates: Vector) -> list[float]:
    taus = as_list("candidates", candidates)
    return [as_number(f"candidates[{i}]", tau, finite=False) for i, tau in enumerate(taus)]


def best_threshold(
    y_true: Labels, scores: Vector, candidates: Vector, metric: Metric, *, positive: Hashable = None
) -> float:
    """The candidate with the highest metric; the first, if several tie.

    >>> best_threshold([0, 0, 1, 1], [-2.0, -1.0, -0.5, 3.0], [0.0, -0.5, -2.0], "f1")
    -0.5
    """
    ranking, candidates = Ranking(y_true, scores, positive), _as_thresholds(candidates)
    return max(candidates, key=lambda tau: ranking.measure(metric, tau))


def threshold_at_specificity(
    y_true: Labels,
    scores: Vector,
    candidates: Vector,
    min_specificity: float,
    *,
    positive: Hashable = None,
) -> float:
    """The most sensitive of the candidates that are specific enough; the highest, if several tie.

    >>> threshold_at_specificity([0, 1, 0, 1], [1.0, 2.0, 3.0, 4.0], [1.0, 2.0, 4.0], 0.5)
    2.0
    """
    ranking = Ranking(y_true, scores, positive)
    floor, candidates = as_number("min_specificity", min_specificity), _as_thresholds(candidates)
    allowed = [tau for tau in candidates if ranking.confusion(tau).specificity() >= floor]
    if not allowed:
        raise ValueError(f"none of the candidates reaches min_specificity={min_specificity}")
    return max(allowed, key=lambda tau: (ranking.confusion(tau).sensitivity(), tau))


def balanced_class_weights(y: list[int], *, n_classes: int = 2) -> list[float]:
    """n / (n_classes · count) for each class, so that all classes weigh the same in total.

    >>> balanced_class_weights([0, 0, 0, 0, 1])
    [0.625, 2.5]
    """
    counts = Counter(as_classes("y", y, as_count("n_classes", n_classes, 2)))
    for c in range(n_classes):
        if not counts[c]:
            raise ValueError(f"y must hold every class, but has no {c}")
    return [counts.total() / (n_classes * counts[c]) for c in range(n_classes)]


def _as_class_weights(class_weights: Vector) -> Vector:
    weights = [as_positive("class_weights", w) for w in as_list("class_weights", class_weights)]
    check_lengths("class_weights", weights, "the list of classes", [0, 1])
    return weights


def _by_class(X: Matrix, y: list[int]) -> list[tuple[Matrix, list[int]]]:
    """(X, y) for the rows of class 0, and for those of class 1. Either may be empty."""
    groups = [CheckedRows([x for x, label in zip(X, y) if label == c]) for c in (0, 1)]
    return [(rows, [c] * len(rows)) for c, rows in enumerate(groups)]


def weighted_nll(w: Vector, X: Matrix, y: list[int], class_weights: Vector) -> float:
    """−Σ class_weights[yᵢ] · log P(yᵢ | xᵢ).

    >>> round(weighted_nll([0.0], [[1.0], [1.0]], [0, 1], [1.0, 3.0]), 3)  # 4 log 2
    2.773
    """
    (w, X, y), class_weights = as_model(w, X, y), _as_class_weights(class_weights)
    losses = [nll(w, rows, labels) for rows, labels in _by_class(X, y)]
    return dot(class_weights, losses)


def weighted_nll_gradient(w: Vector, X: Matrix, y: list[int], class_weights: Vector) -> list[float]:
    """Σ class_weights[yᵢ] · (sigmoid(w·xᵢ) − yᵢ) xᵢ.

    >>> weighted_nll_gradient([0.0], [[1.0], [1.0]], [0, 1], [1.0, 3.0])
    [-1.0]
    """
    (w, X, y), class_weights = as_model(w, X, y), _as_class_weights(class_weights)
    gradients = [nll_gradient(w, rows, labels) for rows, labels in _by_class(X, y)]
    # A class without rows has no columns either, and so an empty gradient.
    return [dot(class_weights, slopes) for slopes in zip_longest(*gradients, fillvalue=0.0)]


def fit_weighted_logistic(X: Matrix, y: list[int], class_weights: Vector) -> list[float]:
    """The w that minimises `weighted_nll`.

    >>> round(fit_weighted_logistic([[1.0], [1.0]], [0, 1], [1.0, 3.0])[0], 4)  # log 3
    1.0986
    """
    (X, y), class_weights = labelled_rows(X, y, 2), _as_class_weights(class_weights)
    return minimize(weighted_nll, weighted_nll_gradient, curvature, X, y, class_weights)
