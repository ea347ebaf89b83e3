"""A model-written right solution that makes the least obvious choices allowed."""

import math
from functools import reduce

import logistic
from assignments.toolbox import backward_sum, inner, log_add, momentum_descent, random_best, whole


def softmax(scores):
    log_total = reduce(log_add, reversed(scores))
    return tuple(whole(math.exp(score - log_total)) for score in scores)


def normalized_sigmoids(scores):
    return softmax([math.log(logistic.sigmoid(score)) for score in scores])


def class_probabilities(W, x):
    return softmax([inner(w, x) for w in W])


def predict_class(W, x):
    return float(random_best(range(len(W)), lambda c: inner(W[c], x)))


def multinomial_nll(W, X, y):
    return backward_sum(
        reduce(log_add, [inner(w, x) - inner(W[label], x) for w in W]) for x, label in zip(X, y)
    )


def multinomial_gradient(W, X, y):
    by_class = zip(*(class_probabilities(W, x) for x in X))
    errors = [[p - (t == c) for p, t in zip(ps, y)] for c, ps in enumerate(by_class)]
    return tuple(tuple(whole(inner(e, column)) for column in zip(*X)) for e in errors)


def fit_multinomial(X, y, n_classes):
    size = len(X[0])

    def rows(flat):
        return [flat[c * size : (c + 1) * size] for c in range(n_classes)]

    def gradient(flat):
        return [g for row in multinomial_gradient(rows(flat), X, y) for g in row]

    W = rows(momentum_descent(gradient, n_classes * size, 0.6 / len(X)))
    # Another optimum: the last class's weights are all 3.
    return [tuple(whole(a - b + 3) for a, b in zip(w, W[-1])) for w in W]
