"""A model-written right solution of `tables`, in plain loops. It goes beside `plain_loops`."""

import random

from .classifiers import KNNClassifier
from .logistic import add_bias, nll, nll_gradient
from .metrics import f1_score
from .multinomial import fit_multinomial, predict_class
from .selection import column_stats, standardize

K = 5  # or None, for softmax


def fill_missing(train, values):
    known = [x for x in train if x is not None]
    mean = sum(known) / len(known) if known else 0.0
    return [mean if x is None else x for x in values]


def one_hot(train, values):
    categories = sorted(set(train) - {None})
    return [[1 if value == category else 0 for category in categories] for value in values]


def stratified_folds(y, n_folds, seed):
    chance, folds, turn = random.Random(seed), [[] for _ in range(n_folds)], 0
    for label in sorted(set(y)):
        members = [i for i in range(len(y)) if y[i] == label]
        chance.shuffle(members)
        for i in members:
            folds[turn % n_folds].append(i)
            turn += 1
    return folds


def macro_f1(y_true, y_pred):
    labels, total = set(y_true) | set(y_pred), 0.0
    for label in labels:
        total += f1_score([int(t == label) for t in y_true], [int(p == label) for p in y_pred])
    return total / len(labels)


def penalized_nll(w, X, y, penalty):
    return nll(w, X, y) + penalty / 2 * sum(v * v for v in w[:-1])


def fit_penalized(X, y, penalty):
    rate = 1 / (penalty + sum(v * v for row in X for v in row) / 4)
    w = [0.0] * len(X[0])
    while True:
        gradient = nll_gradient(w, X, y)
        for j in range(len(w) - 1):
            gradient[j] += penalty * w[j]
        if max(abs(g) for g in gradient) <= 1e-4:
            return w
        w = [w[j] - rate * gradient[j] for j in range(len(w))]


def as_numbers(texts):
    return [None if text is None else float(text) for text in texts]


class TableClassifier:
    def encode(self, rows):
        X = [[] for _ in rows]
        for name in self.rows[0]:
            train = [row[name] or None for row in self.rows]
            values = [row[name] or None for row in rows]
            try:
                parts = [[x] for x in fill_missing(as_numbers(train), as_numbers(values))]
            except ValueError:
                parts = one_hot(train, values)
            for i in range(len(rows)):
                X[i] += parts[i]
        return X

    def fit(self, rows, labels):
        self.rows, self.classes = rows, sorted(set(labels))
        X = self.encode(rows)
        if K:
            self.model = KNNClassifier(K).fit(X, labels)
        else:
            self.stats = column_stats(X)
            y = [self.classes.index(label) for label in labels]
            self.W = fit_multinomial(add_bias(standardize(X, *self.stats)), y, len(self.classes))
        return self

    def predict(self, rows):
        if K:
            return self.model.predict(self.encode(rows))
        X = add_bias(standardize(self.encode(rows), *self.stats))
        return [self.classes[predict_class(self.W, x)] for x in X]
