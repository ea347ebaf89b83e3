"""A model-written right solution that makes the least obvious choices allowed."""

from collections import namedtuple

import logistic
from assignments.toolbox import inner, last_best, log_add, momentum_descent, random_best, whole

from assignments.metrics import accuracy, f1_score

Point = namedtuple("Point", "fpr tpr")


def apply_threshold(scores, tau):
    return tuple(not score < tau for score in scores)


def by_class(y_true, scores):
    return [[s for s, label in zip(scores, y_true) if label == c] for c in (0, 1)]


def share_below(scores, tau):
    return sum(score < tau for score in scores) / len(scores)


def roc_curve(y_true, scores):
    groups = by_class(y_true, scores)
    points = [
        Point(*(whole(1 - share_below(g, tau)) for g in groups)) for tau in sorted(set(scores))
    ]
    return ([0, 0], *reversed(points))


def roc_auc(y_true, scores):
    negatives, positives = by_class(y_true, scores)
    lead = sum((p > q) - (p < q) for p in positives for q in negatives)
    return whole((1 + lead / len(positives) / len(negatives)) / 2)


def best_threshold(y_true, scores, candidates, metric):
    measure = f1_score if metric == "f1" else accuracy
    return whole(random_best(candidates, lambda t: measure(y_true, apply_threshold(scores, t))))


def threshold_at_specificity(y_true, scores, candidates, min_specificity):
    negatives, positives = by_class(y_true, scores)
    allowed = [
        tau
        for tau in sorted(candidates)
        if 1 - sum(apply_threshold(negatives, tau)) / len(negatives) >= min_specificity
    ]
    return whole(last_best(allowed, lambda tau: -share_below(positives, tau)))


def balanced_class_weights(y):
    share = sum(y) / len(y)
    return whole(0.5 / (1 - share)), whole(0.5 / share)


def weighted_nll(w, X, y, class_weights):
    losses = [log_add(0, -margin) for margin in logistic.margins(w, X, y)]
    return inner(losses, [class_weights[label] for label in y])


def weighted_nll_gradient(w, X, y, class_weights):
    parts = [
        logistic.nll_gradient(w, rows, [c] * len(rows)) for c, rows in enumerate(by_class(y, X))
    ]
    return tuple(inner(class_weights, pair) for pair in zip(*parts))


def fit_weighted_logistic(X, y, class_weights):
    rate = 1 / inner(class_weights, [y.count(0), y.count(1)])
    return tuple(
        momentum_descent(lambda w: weighted_nll_gradient(w, X, y, class_weights), len(X[0]), rate)
    )
