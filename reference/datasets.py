"""Small data sets to try things on: the lecture's T-shirts, and three made-up populations.

Each function returns a fresh `(X, y)`. The same `n` and `seed` always give the same rows.
"""

import math
import random

from .checks import as_count
from .logistic import sigmoid

Rows = list[list[float]]

_T_SHIRTS = {  # size: {height: weights}
    "medium": {158: (58, 59, 63), 160: (59, 60), 163: (60, 61)},
    "large": {160: (64,), 163: (64,), 165: (61, 62, 65), 168: (62, 63, 66), 170: (63, 64, 68)},
}


def t_shirts() -> tuple[Rows, list[str]]:
    """The lecture's 18 customers: [height in cm, weight in kg], and "medium" or "large".

    A straight line separates the sizes, so logistic regression has no optimum on them.

    >>> X, y = t_shirts()
    >>> X[0], y[0]
    ([158.0, 58.0], 'medium')
    """
    X, y = [], []
    for size, customers in _T_SHIRTS.items():
        for height, weights in customers.items():
            X += [[float(height), float(weight)] for weight in weights]
            y += [size] * len(weights)
    return X, y


def credit_default(n: int = 1000, *, seed: int = 0) -> tuple[Rows, list[int]]:
    """Card holders: [balance, yearly income], and 1 for the roughly 7% who default.

    The labels come from a logistic model, so a fit on many rows recovers its weights:
    P(default) = sigmoid(0.004 · balance − 0.00001 · income − 6.5).
    """
    rng = random.Random(seed)
    X, y = [], []
    for _ in range(as_count("n", n, 1)):
        balance = round(max(0.0, rng.gauss(800, 450)), 2)
        income = round(rng.lognormvariate(math.log(40_000), 0.35), 2)
        X.append([balance, income])
        y.append(int(rng.random() < sigmoid(0.004 * balance - 0.00001 * income - 6.5)))
    return X, y


def three_classes(n: int = 150, *, seed: int = 0) -> tuple[Rows, list[int]]:
    """One feature, with classes 0, 1 and 2 centred on −3, 0 and 3. Least squares masks class 1.

    >>> three_classes(5)[1]
    [0, 1, 2, 0, 1]
    """
    rng = random.Random(seed)
    y = [i % 3 for i in range(as_count("n", n, 1))]
    return [[rng.gauss(3 * (label - 1), 0.8)] for label in y], y


def mixture(n: int = 200, *, seed: int = 0) -> tuple[Rows, list[int]]:
    """Two features, and classes 0 and 1 in turn, which overlap along a zigzag boundary.

    Each class is a mixture of four round Gaussian clusters. The clusters do not depend on the
    seed, so another seed gives new rows from the same population.
    """
    centers = [
        [(-3.0, -1.6), (-1.0, 0.6), (1.0, -1.6), (3.0, 0.6)],
        [(-3.0, 0.4), (-1.0, 2.6), (1.0, 0.4), (3.0, 2.6)],
    ]
    rng = random.Random(seed)
    y = [i % 2 for i in range(as_count("n", n, 1))]
    return [[rng.gauss(mean, 0.7) for mean in rng.choice(centers[label])] for label in y], y
