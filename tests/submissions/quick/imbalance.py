"""A model-written right solution, in an expert's short and fast style."""

from itertools import pairwise

from logistic import combine, dot, fit_rows, predict_proba, softplus
from metrics import accuracy, f1_score, specificity


def apply_threshold(scores, tau):
    return [int(s >= tau) for s in scores]


def roc_curve(y_true, scores):
    n0, n1, seen, points = y_true.count(0), y_true.count(1), [0, 0], {}
    for score, t in sorted(zip(scores, y_true), reverse=True):
        seen[t] += 1
        points[score] = seen[0] / n0, seen[1] / n1
    return [(0.0, 0.0), *points.values()]


def roc_auc(y_true, scores):
    return sum((c - a) * (b + d) for (a, b), (c, d) in pairwise(roc_curve(y_true, scores))) / 2


def best_threshold(y_true, scores, candidates, metric):
    measure = {"accuracy": accuracy, "f1": f1_score}[metric]
    return max(candidates, key=lambda tau: measure(y_true, apply_threshold(scores, tau)))


def threshold_at_specificity(y_true, scores, candidates, min_specificity):
    return next(
        tau
        for tau in sorted(candidates)
        if specificity(y_true, apply_threshold(scores, tau)) >= min_specificity
    )


def balanced_class_weights(y):
    return [len(y) / (2 * y.count(c)) for c in (0, 1)]


def weighted_nll(w, X, y, class_weights):
    return sum(class_weights[t] * softplus((1 - 2 * t) * dot(w, x)) for x, t in zip(X, y))


def weighted_nll_gradient(w, X, y, class_weights):
    return combine(X, [class_weights[t] * (predict_proba(w, x) - t) for x, t in zip(X, y)])


def fit_weighted_logistic(X, y, class_weights):
    return fit_rows(X, y, [class_weights[t] for t in y])
