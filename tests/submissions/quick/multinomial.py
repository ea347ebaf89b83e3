"""A model-written right solution, in an expert's short and fast style."""

from math import exp, log

from logistic import combine, dot, gram, newton, sigmoid


def normalize(values):
    total = sum(values)
    return [v / total for v in values]


def softmax(scores):
    top = max(scores)
    return normalize([exp(s - top) for s in scores])


def normalized_sigmoids(scores):
    return normalize([sigmoid(s) for s in scores])


def class_probabilities(W, x):
    return softmax([dot(w, x) for w in W])


def predict_class(W, x):
    return max(range(len(W)), key=lambda c: dot(W[c], x))


def multinomial_nll(W, X, y):
    rows = ([dot(w, x) for w in W] for x in X)
    return sum(max(s) - s[t] - log(max(softmax(s))) for s, t in zip(rows, y))


def multinomial_gradient(W, X, y):
    P = [class_probabilities(W, x) for x in X]
    return [combine(X, [p[c] - (t == c) for p, t in zip(P, y)]) for c in range(len(W))]


def fit_multinomial(X, y, n_classes):
    d, free = len(X[0]), range(1, n_classes)

    def unpack(w):
        return [[0.0] * d, *(w[i : i + d] for i in range(0, len(w), d))]

    def derivatives(w):
        W = unpack(w)
        P = [class_probabilities(W, x) for x in X]
        blocks = [[gram(X, [p[a] * ((a == b) - p[b]) for p in P]) for b in free] for a in free]
        hessian = [[v for block in band for v in block[j]] for band in blocks for j in range(d)]
        return hessian, [g for row in multinomial_gradient(W, X, y)[1:] for g in row]

    return unpack(newton(derivatives, d * len(free)))
