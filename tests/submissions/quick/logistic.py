"""A model-written right solution, in an expert's short and fast style."""

from math import exp, log1p, prod
from operator import mul


def dot(u, v):
    return sum(map(mul, u, v))


def softplus(z):
    return max(z, 0.0) + log1p(exp(-abs(z)))


def solve(A, b):
    """Gauss-Jordan elimination, for a positive definite A."""
    M = [[*row, value] for row, value in zip(A, b)]
    for i in range(len(M)):
        pivot = [v / M[i][i] for v in M[i]]
        M = [[v - row[i] * p for v, p in zip(row, pivot)] for row in M]
        M[i] = pivot
    return [row[-1] for row in M]


def gram(X, weights):
    columns = list(zip(*X))
    return [[dot(map(mul, a, weights), b) for b in columns] for a in columns]


def combine(X, weights):
    return [dot(column, weights) for column in zip(*X)]


def newton(derivatives, size):
    w = [0.0] * size
    for _ in range(100):
        step = solve(*derivatives(w))
        length = max(map(abs, step))
        w = [v - s / max(length, 1.0) for v, s in zip(w, step)]
        if length < 1e-7:
            break
    return w


def fit_rows(X, y, weights):
    def derivatives(w):
        ps = [predict_proba(w, x) for x in X]
        hessian = gram(X, [c * p * (1 - p) for c, p in zip(weights, ps)])
        return hessian, combine(X, [c * (p - t) for c, p, t in zip(weights, ps, y)])

    return newton(derivatives, len(X[0]))


def sigmoid(z):
    return exp(min(z, 0.0)) / (1 + exp(-abs(z)))


def add_bias(X):
    return [[*row, 1.0] for row in X]


def predict_proba(w, x):
    return sigmoid(dot(w, x))


def predict(w, x, tau=0.0):
    return int(dot(w, x) >= tau)


def sigmoid_squared_error(w, X, y):
    return sum((t - predict_proba(w, x)) ** 2 for x, t in zip(X, y))


def likelihood(w, X, y):
    return prod(sigmoid((2 * t - 1) * dot(w, x)) for x, t in zip(X, y))


def nll(w, X, y):
    return sum(softplus((1 - 2 * t) * dot(w, x)) for x, t in zip(X, y))


def nll_gradient(w, X, y):
    return combine(X, [predict_proba(w, x) - t for x, t in zip(X, y)])


def gradient_descent(gradient, start, learning_rate, steps):
    w = start
    for _ in range(steps):
        w = [v - learning_rate * g for v, g in zip(w, gradient(w))]
    return w


def fit_logistic(X, y):
    return fit_rows(X, y, [1.0] * len(X))
