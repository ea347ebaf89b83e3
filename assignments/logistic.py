"""Logistic regression: from a score to a probability, a loss and a fitted model.

Lesson: docs/lessons/logistic.md

`x` is one row, `X` a list of n rows, and `y` their labels, 0 or 1; one class may be missing.
The weights `w` are as long as a row. A row's score is the dot product w.x. If there is a bias
column it is already in the rows, so only `add_bias` adds one. Losses are sums over the rows, not
means, and have no penalty term. Logarithms are natural.

"Stable": also right for scores as large as +1000 and -1000. Elsewhere, a score that gets
exponentiated is within 15 of zero.

By default: be within 1e-6, leave arguments unchanged, keep no state between calls, and use only
the standard library and your own files. The full rules are in assignments/__init__.py.
"""

from collections.abc import Callable


def sigmoid(z: float) -> float:
    """The score z squashed into a probability: e^z / (1 + e^z).

    Stable: right for every z from -1000 to 1000.

    >>> round(sigmoid(0.0), 3), round(sigmoid(2.0), 3), round(sigmoid(-2.0), 3)
    (0.5, 0.881, 0.119)
    """
    raise NotImplementedError


def add_bias(X: list[list[float]]) -> list[list[float]]:
    """New rows: each row of X with 1.0 appended at its end. X and its rows stay as they were.

    >>> [list(row) for row in add_bias([[2.0, 3.0], [4.0, 5.0]])] == [[2, 3, 1], [4, 5, 1]]
    True
    """
    raise NotImplementedError


def predict_proba(w: list[float], x: list[float]) -> float:
    """The probability that the row x has label 1: P(1 | x) = sigmoid(w.x).

    Stable: right for scores from -1000 to 1000.

    >>> round(predict_proba([2.0, -1.0], [1.5, 1.0]), 3)  # the score is 2
    0.881
    """
    raise NotImplementedError


def predict(w: list[float], x: list[float], tau: float = 0.0) -> int:
    """The label for x: 1 if w.x >= tau, otherwise 0.

    The threshold tau applies to the score, not to the probability. A score equal to tau gives 1.

    >>> int(predict([0.25], [1.0]))
    1
    >>> int(predict([0.25], [1.0], tau=0.5))
    0
    """
    raise NotImplementedError


def sigmoid_squared_error(w: list[float], X: list[list[float]], y: list[int]) -> float:
    """The sum over the rows of (y_i - sigmoid(w.x_i))^2.

    >>> round(sigmoid_squared_error([1.0], [[0.0], [2.0]], [1, 0]), 3)  # 0.5^2 + 0.881^2
    1.026
    """
    raise NotImplementedError


def likelihood(w: list[float], X: list[list[float]], y: list[int]) -> float:
    """The probability that the model gives to the labels y: the product of P(y_i | x_i).

    P(1 | x) is sigmoid(w.x), and P(0 | x) is 1 - P(1 | x). The answer can be tiny, though it is
    always above 1e-100, so here the tolerance of 1e-6 is relative only.

    >>> round(likelihood([1.0], [[0.0], [2.0]], [1, 0]), 4)  # 0.5 * 0.119
    0.0596
    """
    raise NotImplementedError


def nll(w: list[float], X: list[list[float]], y: list[int]) -> float:
    """The negative log-likelihood: the sum over the rows of log(1 + e^(w.x_i)) - y_i * w.x_i.

    Stable: right for scores from -1000 to 1000, whatever the label.

    >>> round(nll([1.0], [[0.0], [2.0]], [1, 0]), 3)  # -log(0.0596)
    2.82
    """
    raise NotImplementedError


def nll_gradient(w: list[float], X: list[list[float]], y: list[int]) -> list[float]:
    """The gradient of `nll`: a list as long as w, whose entry j is the derivative in w[j].

    Stable: right for scores from -1000 to 1000.

    >>> [round(g, 3) for g in nll_gradient([1.0, 0.0], [[0.0, 1.0], [2.0, 1.0]], [1, 0])]
    [1.762, 0.381]
    """
    raise NotImplementedError


def gradient_descent(
    gradient: Callable[[list[float]], list[float]],
    start: list[float],
    learning_rate: float,
    steps: int,
) -> list[float]:
    """The point reached from `start` by exactly `steps` updates w <- w - learning_rate * g.

    Each update uses g = gradient(w) at the current point: `gradient` takes a list and returns a
    list of the same length. Do not stop early. `steps` may be many thousands, or 0, in which case
    the answer equals `start`.

    >>> def slope_of_square(w):
    ...     return [2 * w[0]]
    >>> [round(v, 3) for v in gradient_descent(slope_of_square, [1.0], 0.1, 2)]  # 1, 0.8, 0.64
    [0.64]
    """
    raise NotImplementedError


def fit_logistic(X: list[list[float]], y: list[int]) -> list[float]:
    """The weights that minimise `nll` on X and y, one for each column of X.

    Fit: any method will do, if every row's score w.x is within 0.01 of its score at the optimum.
    There are at most 16 rows and 1 to 3 independent columns, features lie in [-1, 1], and the
    optimum is finite. 500 steps of gradient descent from zeros at learning rate 1 / n are enough.
    On larger features that rate makes the loss rise, so standardise real data before you fit it.

    >>> X = [[0.0, 1.0]] * 3 + [[1.0, 1.0]] * 4  # one feature, then the bias column
    >>> [round(v, 1) for v in fit_logistic(X, [0, 0, 1, 0, 1, 1, 1])]
    [1.8, -0.7]
    """
    raise NotImplementedError
