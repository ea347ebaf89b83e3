"""A model-written right solution, in a beginner's plain loops."""

import math


def dot(w, x):
    total = 0.0
    for j in range(len(w)):
        total += w[j] * x[j]
    return total


def sigmoid(z):
    if z >= 0:
        return 1 / (1 + math.exp(-z))
    return math.exp(z) / (1 + math.exp(z))


def add_bias(X):
    rows = []
    for row in X:
        new_row = list(row)
        new_row.append(1.0)
        rows.append(new_row)
    return rows


def predict_proba(w, x):
    return sigmoid(dot(w, x))


def predict(w, x, tau=0.0):
    if dot(w, x) >= tau:
        return 1
    return 0


def sigmoid_squared_error(w, X, y):
    total = 0.0
    for i in range(len(X)):
        total += (y[i] - predict_proba(w, X[i])) ** 2
    return total


def likelihood(w, X, y):
    product = 1.0
    for i in range(len(X)):
        p = predict_proba(w, X[i])
        if y[i] == 1:
            product *= p
        else:
            product *= 1 - p
    return product


def nll(w, X, y):
    total = 0.0
    for i in range(len(X)):
        z = dot(w, X[i])
        if z > 0:
            total += z + math.log(1 + math.exp(-z)) - y[i] * z
        else:
            total += math.log(1 + math.exp(z)) - y[i] * z
    return total


def nll_gradient(w, X, y):
    gradient = [0.0] * len(w)
    for i in range(len(X)):
        error = predict_proba(w, X[i]) - y[i]
        for j in range(len(w)):
            gradient[j] += error * X[i][j]
    return gradient


def gradient_descent(gradient, start, learning_rate, steps):
    w = list(start)
    for _ in range(steps):
        g = gradient(w)
        new_w = []
        for j in range(len(w)):
            new_w.append(w[j] - learning_rate * g[j])
        w = new_w
    return w


def fit_logistic(X, y):
    def gradient(w):
        return nll_gradient(w, X, y)

    return gradient_descent(gradient, [0.0] * len(X[0]), 1 / len(X), 500)
