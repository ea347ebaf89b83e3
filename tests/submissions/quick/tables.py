"""A model-written right solution, in an expert's short and fast style."""

from collections import Counter
from math import dist, exp, log1p, tanh
from operator import mul
from random import Random
from statistics import fmean, pstdev


def fill_missing(train, values):
    mean = fmean([v for v in train if v is not None] or [0])
    return [mean if v is None else v for v in values]


def one_hot(train, values):
    names = sorted(set(train) - {None})
    return [[int(v == name) for name in names] for v in values]


def stratified_folds(y, n_folds, seed):
    order = sorted(Random(seed).sample(range(len(y)), len(y)), key=y.__getitem__)
    return [order[i::n_folds] for i in range(n_folds)]


def macro_f1(y_true, y_pred):
    hits = Counter(t for t, p in zip(y_true, y_pred) if t == p)
    return fmean(2 * hits[c] / n for c, n in Counter([*y_true, *y_pred]).items())


def penalized_nll(w, X, y, penalty):
    against = [(1 - 2 * t) * sum(map(mul, w, x)) for x, t in zip(X, y)]
    loss = sum(max(z, 0) + log1p(exp(-abs(z))) for z in against)
    return loss + penalty / 2 * sum(v * v for v in w[:-1])


def fit_penalized(X, y, penalty):
    """Newton's method, one weight at a time."""
    columns, w = list(zip(*X)), [0.0] * len(X[0])
    z, steepest = [0.0] * len(X), 1
    while steepest > 1e-5:
        steepest = 0
        for j, column in enumerate(columns):
            pull = penalty * (j < len(w) - 1)
            p = [0.5 + tanh(s / 2) / 2 for s in z]
            slope = sum((q - t) * x for q, t, x in zip(p, y, column)) + pull * w[j]
            curve = sum(q * (1 - q) * x * x for q, x in zip(p, column)) + pull
            step = max(-0.2, min(0.2, slope / curve))
            w[j] -= step
            z = [s - step * x for s, x in zip(z, column)]
            steepest = max(steepest, abs(slope))
    return w


def encoder(cells):
    try:
        numbers = [float(c) for c in cells if c]
        mean, spread = fmean(numbers), pstdev(numbers) or float("inf")
    except ValueError:
        names = sorted(set(cells) - {""})
        return lambda c: [c == name for name in names]
    return lambda c: [(float(c) - mean) / spread if c else 0]


class TableClassifier:
    def encode(self, row):
        return [v for name, code in self.codes.items() for v in code(row[name])]

    def fit(self, rows, labels):
        self.codes = {name: encoder([row[name] for row in rows]) for name in rows[0]}
        self.known = list(zip(map(self.encode, rows), labels))
        return self

    def predict(self, rows):
        ranked = (sorted(self.known, key=lambda k: dist(k[0], x)) for x in map(self.encode, rows))
        return [Counter(label for _, label in r[:9]).most_common(1)[0][0] for r in ranked]
