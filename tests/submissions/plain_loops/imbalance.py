"""A model-written right solution, in a beginner's plain loops."""

from .logistic import gradient_descent, nll, nll_gradient
from .metrics import accuracy, f1_score, sensitivity, specificity


def apply_threshold(scores, tau):
    labels = []
    for score in scores:
        if score >= tau:
            labels.append(1)
        else:
            labels.append(0)
    return labels


def roc_curve(y_true, scores):
    points = [(0.0, 0.0)]
    for tau in sorted(set(scores), reverse=True):
        y_pred = apply_threshold(scores, tau)
        points.append((1 - specificity(y_true, y_pred), sensitivity(y_true, y_pred)))
    return points


def roc_auc(y_true, scores):
    points = roc_curve(y_true, scores)
    area = 0.0
    for i in range(1, len(points)):
        width = points[i][0] - points[i - 1][0]
        area += width * (points[i][1] + points[i - 1][1]) / 2
    return area


def best_threshold(y_true, scores, candidates, metric):
    measure = accuracy if metric == "accuracy" else f1_score
    best_tau = None
    best_value = -1
    for tau in candidates:
        value = measure(y_true, apply_threshold(scores, tau))
        if value > best_value:
            best_tau = tau
            best_value = value
    return best_tau


def threshold_at_specificity(y_true, scores, candidates, min_specificity):
    best_tau = None
    best_value = -1
    for tau in candidates:
        y_pred = apply_threshold(scores, tau)
        value = sensitivity(y_true, y_pred)
        if specificity(y_true, y_pred) >= min_specificity and value > best_value:
            best_tau = tau
            best_value = value
    return best_tau


def balanced_class_weights(y):
    n = len(y)
    return [n / (2 * y.count(0)), n / (2 * y.count(1))]


def weighted_nll(w, X, y, class_weights):
    total = 0.0
    for i in range(len(X)):
        total += class_weights[y[i]] * nll(w, [X[i]], [y[i]])
    return total


def weighted_nll_gradient(w, X, y, class_weights):
    gradient = [0.0] * len(w)
    for i in range(len(X)):
        row_gradient = nll_gradient(w, [X[i]], [y[i]])
        for j in range(len(w)):
            gradient[j] += class_weights[y[i]] * row_gradient[j]
    return gradient


def fit_weighted_logistic(X, y, class_weights):
    def gradient(w):
        return weighted_nll_gradient(w, X, y, class_weights)

    total_weight = 0.0
    for label in y:
        total_weight += class_weights[label]
    return gradient_descent(gradient, [0.0] * len(X[0]), 1 / total_weight, 500)
