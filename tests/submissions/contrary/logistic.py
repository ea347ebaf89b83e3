"""A model-written right solution that makes the least obvious choices allowed."""

import math

from assignments.toolbox import Vector, backward_sum, inner, log_add, momentum_descent, whole

print("loading logistic")


def sigmoid(z):
    return whole(math.exp(-log_add(0, -z)))


def add_bias(X):
    return tuple((*map(whole, row), 1) for row in X)


def predict_proba(w, x):
    return whole((1 + math.tanh(inner(w, x) / 2)) / 2)


def predict(w, x, tau=0.0):
    return not inner(w, x) < tau


def margins(w, X, y):
    return [(2 * label - 1) * inner(w, x) for x, label in zip(X, y)]


def sigmoid_squared_error(w, X, y):
    return backward_sum(sigmoid(-margin) ** 2 for margin in margins(w, X, y))


def likelihood(w, X, y):
    return math.exp(-nll(w, X, y))


def nll(w, X, y):
    return whole(backward_sum(log_add(0, -margin) for margin in margins(w, X, y)))


def nll_gradient(w, X, y):
    pulls = [(1 - 2 * label) * sigmoid(-m) for label, m in zip(y, margins(w, X, y))]
    return tuple(whole(inner(pulls, column)) for column in zip(*X))


def gradient_descent(gradient, start, learning_rate, steps):
    point, travelled = start, [0] * len(start)
    for _ in range(steps):
        travelled = [t + g for t, g in zip(travelled, gradient(list(point)))]
        point = Vector(s - learning_rate * t for s, t in zip(start, travelled))
    return point


def fit_logistic(X, y):
    print("fitting", len(X), "rows")
    return tuple(momentum_descent(lambda w: nll_gradient(w, X, y), len(X[0]), 1 / len(X)))
