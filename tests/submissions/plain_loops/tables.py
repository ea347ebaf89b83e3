"""A model-written right solution, in a careful beginner's plain loops."""

import math
import random


def fill_missing(train, values):
    total = 0.0
    count = 0
    for value in train:
        if value is not None:
            total += value
            count += 1
    mean = 0.0
    if count > 0:
        mean = total / count
    filled = []
    for value in values:
        if value is None:
            filled.append(mean)
        else:
            filled.append(value)
    return filled


def one_hot(train, values):
    categories = []
    for value in train:
        if value is not None and value not in categories:
            categories.append(value)
    categories.sort()
    rows = []
    for value in values:
        row = [0] * len(categories)
        if value in categories:
            row[categories.index(value)] = 1
        rows.append(row)
    return rows


def stratified_folds(y, n_folds, seed):
    rng = random.Random(seed)
    folds = [[] for _ in range(n_folds)]
    turn = 0
    for label in sorted(set(y)):
        indices = [i for i in range(len(y)) if y[i] == label]
        rng.shuffle(indices)
        for i in indices:
            folds[turn % n_folds].append(i)
            turn += 1
    return folds


def macro_f1(y_true, y_pred):
    labels = set(y_true) | set(y_pred)
    total = 0.0
    for label in labels:
        tp = fp = fn = 0
        for i in range(len(y_true)):
            if y_true[i] == label and y_pred[i] == label:
                tp += 1
            elif y_pred[i] == label:
                fp += 1
            elif y_true[i] == label:
                fn += 1
        if tp > 0:
            precision = tp / (tp + fp)
            recall = tp / (tp + fn)
            total += 2 * precision * recall / (precision + recall)
    return total / len(labels)


def score_of(w, row):
    z = 0.0
    for j in range(len(w)):
        z += w[j] * row[j]
    return z


def chance_of(z):
    if z >= 0:
        return 1 / (1 + math.exp(-z))
    return math.exp(z) / (1 + math.exp(z))


def penalized_nll(w, X, y, penalty):
    total = 0.0
    for i in range(len(X)):
        z = score_of(w, X[i])
        total += max(z, 0) + math.log(1 + math.exp(-abs(z))) - y[i] * z
    for j in range(len(w) - 1):
        total += penalty / 2 * w[j] ** 2
    return total


def penalized_gradient(w, X, y, penalty):
    gradient = [0.0] * len(w)
    for i in range(len(X)):
        error = chance_of(score_of(w, X[i])) - y[i]
        for j in range(len(w)):
            gradient[j] += error * X[i][j]
    for j in range(len(w) - 1):
        gradient[j] += penalty * w[j]
    return gradient


def fit_penalized(X, y, penalty):
    squares = 0.0
    for row in X:
        for value in row:
            squares += value * value
    rate = 1 / (penalty + squares / 4)
    w = [0.0] * len(X[0])
    while True:
        gradient = penalized_gradient(w, X, y, penalty)
        if max(abs(g) for g in gradient) <= 1e-4:
            return w
        for j in range(len(w)):
            w[j] -= rate * gradient[j]


def holds_numbers(cells):
    for cell in cells:
        if cell != "":
            try:
                float(cell)
            except ValueError:
                return False
    return True


class TableClassifier:
    def __init__(self):
        self.rows = []

    def encode_column(self, name, rows):
        train = [row[name] for row in self.rows]
        cells = [row[name] for row in rows]
        if not any(train) or not holds_numbers(train):
            return one_hot([c or None for c in train], [c or None for c in cells])
        train = [float(c) if c else None for c in train]
        values = fill_missing(train, [float(c) if c else None for c in cells])
        train = fill_missing(train, train)
        if min(train) == max(train):
            return [[] for _ in values]
        mean = sum(train) / len(train)
        spread = math.sqrt(sum((v - mean) ** 2 for v in train) / len(train))
        return [[(v - mean) / spread] for v in values]

    def encode(self, rows):
        X = [[] for _ in rows]
        for name in self.rows[0]:
            part = self.encode_column(name, rows)
            for i in range(len(rows)):
                X[i].extend(part[i])
        return X

    def fit(self, rows, labels):
        self.rows = rows
        self.labels = labels
        self.X = self.encode(rows)
        return self

    def predict(self, rows):
        answers = []
        for query in self.encode(rows):
            pairs = []
            for i in range(len(self.X)):
                pairs.append((math.dist(query, self.X[i]), self.labels[i]))
            pairs.sort()
            nearest = [label for _, label in pairs[:3]]
            answers.append(max(nearest, key=nearest.count))
        return answers
