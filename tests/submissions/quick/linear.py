"""A model-written right solution, in an expert's short and fast style."""

from logistic import combine, dot, gram, solve


def squared_error(w, X, y):
    return sum((t - dot(w, x)) ** 2 for x, t in zip(X, y))


def fit_least_squares(X, y):
    return solve(gram(X, [1.0] * len(X)), combine(X, y))


def linear_classify(w, x):
    return int(dot(w, x) > 0.5)


def fit_one_vs_rest(X, y, n_classes):
    return [fit_least_squares(X, [t == c for t in y]) for c in range(n_classes)]
