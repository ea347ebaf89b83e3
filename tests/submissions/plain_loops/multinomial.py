"""A model-written right solution, in a beginner's plain loops."""

import math

from .logistic import dot, sigmoid


def class_scores(W, x):
    scores = []
    for w in W:
        scores.append(dot(w, x))
    return scores


def normalize(values):
    total = sum(values)
    shares = []
    for value in values:
        shares.append(value / total)
    return shares


def zeros(n_rows, n_columns):
    rows = []
    for _ in range(n_rows):
        rows.append([0.0] * n_columns)
    return rows


def softmax(scores):
    biggest = max(scores)
    powers = []
    for score in scores:
        powers.append(math.exp(score - biggest))
    return normalize(powers)


def normalized_sigmoids(scores):
    values = []
    for score in scores:
        values.append(sigmoid(score))
    return normalize(values)


def class_probabilities(W, x):
    return softmax(class_scores(W, x))


def predict_class(W, x):
    probabilities = class_probabilities(W, x)
    best = 0
    for c in range(len(W)):
        if probabilities[c] > probabilities[best]:
            best = c
    return best


def multinomial_nll(W, X, y):
    total = 0.0
    for i in range(len(X)):
        scores = class_scores(W, X[i])
        biggest = max(scores)
        inside = 0.0
        for score in scores:
            inside += math.exp(score - biggest)
        total += biggest + math.log(inside) - scores[y[i]]
    return total


def multinomial_gradient(W, X, y):
    gradient = zeros(len(W), len(W[0]))
    for i in range(len(X)):
        probabilities = class_probabilities(W, X[i])
        for c in range(len(W)):
            error = probabilities[c]
            if y[i] == c:
                error -= 1
            for j in range(len(X[i])):
                gradient[c][j] += error * X[i][j]
    return gradient


def fit_multinomial(X, y, n_classes):
    W = zeros(n_classes, len(X[0]))
    for _ in range(500):
        gradient = multinomial_gradient(W, X, y)
        for c in range(n_classes):
            for j in range(len(X[0])):
                W[c][j] -= gradient[c][j] / len(X)
    return W
