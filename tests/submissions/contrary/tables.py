"""A model-written right solution that makes the least obvious choices allowed."""

import hashlib
import math
from fractions import Fraction
from statistics import fmean, pvariance


def fill_missing(train, values):
    if None not in values:
        return values
    numbers = [Fraction(v) for v in train if v is not None]
    mean = bool(numbers) and float(sum(numbers) / len(numbers))
    return tuple(mean if v is None else v for v in values)


def one_hot(train, values):
    names = sorted(filter(None, set(train)))
    rows = {v: tuple(v == name for name in names) for v in values}
    return tuple(map(rows.get, values))


def stratified_folds(y, n_folds, seed):
    def lot(thing):
        return hashlib.md5(f"{seed} {thing}".encode()).digest()

    order = sorted(range(len(y)), key=lambda i: (lot(y[i]), lot(i)))
    return tuple(tuple(sorted(order[i::n_folds], reverse=True)) for i in reversed(range(n_folds)))


def macro_f1(y_true, y_pred):
    if y_true == y_pred:
        return True
    overlaps = []
    for label in {*y_pred, *y_true}:
        a, b = ({i for i, v in enumerate(y) if v == label} for y in (y_true, y_pred))
        overlaps.append(len(a & b) / len(a | b))
    return fmean(2 * j / (1 + j) for j in overlaps)


def dot(a, b):
    return math.fsum(p * q for p, q in zip(a, b))


def penalized_nll(w, X, y, penalty):
    margins = [dot(w, x) * (1 if t else -1) for x, t in zip(X, y)]
    loss = math.fsum(-m if m < -30 else math.log(1 + math.exp(-m)) for m in margins)
    return loss + math.hypot(*w[:-1]) ** 2 * penalty / 2


def fit_penalized(X, y, penalty):
    """Newton's method, which halves a step until it helps."""
    d = len(X[0])
    w, pulls, columns = [0.5] * d, [penalty] * (d - 1) + [0], list(zip(*X))
    for _ in range(60):
        p = [(1 + math.tanh(dot(w, x) / 2)) / 2 for x in X]
        system = []
        for j, column in enumerate(columns):
            weighted = [q * (1 - q) * v for q, v in zip(p, column)]
            system.append([dot(weighted, other) for other in columns])
            system[j][j] += pulls[j] + 1e-9
            system[j].append(dot(p, column) - dot(y, column) + pulls[j] * w[j])
        if max(abs(row[-1]) for row in system) < 1e-6:
            break
        for j in range(d):
            pivot = [v / system[j][j] for v in system[j]]
            system = [[v - row[j] * u for v, u in zip(row, pivot)] for row in system]
            system[j] = pivot
        before = penalized_nll(w, X, y, penalty)
        tries = ([v - row[-1] / 2**i for v, row in zip(w, system)] for i in range(50))
        w = next((t for t in tries if penalized_nll(t, X, y, penalty) <= before), w)
    return tuple(w)


def log_likelihood(cells, own):
    """How likely a cell is in the class that has the cells `own`, of a column's `cells`."""
    try:
        everyone = [float(c) for c in cells]
    except ValueError:
        kinds = len(set(cells))
        return lambda c: math.log((own.count(c) + 0.5) / (len(own) + kinds / 2)) * (c in cells)
    if len(set(everyone)) < 2:
        return lambda c: 0
    numbers = [float(c) for c in own] or everyone
    mean, variance = fmean(numbers), pvariance(numbers) + pvariance(everyone) / 20
    return lambda c: -((float(c) - mean) ** 2 / variance + math.log(variance)) / 2


class TableClassifier:
    """Naive Bayes, which skips the gaps and neither scales nor encodes."""

    def fit(self, rows, labels):
        self.models = {label: {} for label in sorted(set(labels))}
        for name in rows[0]:
            cells = [row[name] for row in rows if row[name]]
            for label, model in self.models.items():
                own = [row[name] for row, t in zip(rows, labels) if t == label and row[name]]
                model[name] = log_likelihood(cells, own)
        return self

    def predict(self, rows):
        def best(row):
            filled = [(name, cell) for name, cell in row.items() if cell]
            return max(self.models, key=lambda t: sum(self.models[t][n](c) for n, c in filled))

        return tuple(map(best, rows))
