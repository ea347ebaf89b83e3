"""A model-written right solution, in a beginner's plain loops."""

from .logistic import dot, gradient_descent


def squared_error(w, X, y):
    total = 0.0
    for i in range(len(X)):
        total += (y[i] - dot(w, X[i])) ** 2
    return total


def squared_error_gradient(w, X, y):
    gradient = [0.0] * len(w)
    for i in range(len(X)):
        error = dot(w, X[i]) - y[i]
        for j in range(len(w)):
            gradient[j] += 2 * error * X[i][j]
    return gradient


def fit_least_squares(X, y):
    def gradient(w):
        return squared_error_gradient(w, X, y)

    return gradient_descent(gradient, [0.0] * len(X[0]), 0.25 / len(X), 500)


def linear_classify(w, x):
    if dot(w, x) > 0.5:
        return 1
    return 0


def fit_one_vs_rest(X, y, n_classes):
    W = []
    for c in range(n_classes):
        targets = []
        for label in y:
            if label == c:
                targets.append(1.0)
            else:
                targets.append(0.0)
        W.append(fit_least_squares(X, targets))
    return W
