"""Logistic regression for more than two classes.

Lesson: docs/lessons/multinomial.md

There are K >= 2 classes, numbered 0 to K - 1; a class may be missing from `y` whenever the answer
still exists. `W` has one row of weights per class, each as long as a row of `X`. The scores of a
row x are the K dot products W[c].x. If there is a bias column it is already in the rows: do not
add one. The loss is a sum over the n rows, not a mean, and has no penalty term. Logarithms are
natural.

"Stable": also right for scores as large as +1000 and -1000, in any mixture. Elsewhere, a score
that gets exponentiated is within 15 of zero.

By default: be within 1e-6, leave arguments unchanged, keep no state between calls, and use only
the standard library and your own files. The full rules are in assignments/__init__.py.
"""


def softmax(scores: list[float]) -> list[float]:
    """One probability per score, in the same order: e^(s_c) / (the sum of e^(s_j) over all j).

    Stable: right for scores from -1000 to 1000, even if all are huge or all are very negative.

    >>> [round(p, 3) for p in softmax([2.0, 1.0, 0.0])]
    [0.665, 0.245, 0.09]
    """
    raise NotImplementedError


def normalized_sigmoids(scores: list[float]) -> list[float]:
    """One probability per score: sigmoid(s_c) / (the sum of sigmoid(s_j) over all j).

    The lecture's slides call this softmax, but it is a different function. No other exercise
    uses it.

    >>> [round(p, 3) for p in normalized_sigmoids([2.0, 1.0, 0.0])]
    [0.417, 0.346, 0.237]
    """
    raise NotImplementedError


def class_probabilities(W: list[list[float]], x: list[float]) -> list[float]:
    """P(c | x) for each class c, in order: the softmax of the scores of x.

    Stable: right for scores from -1000 to 1000.

    >>> W = [[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]
    >>> [round(p, 3) for p in class_probabilities(W, [2.0, 1.0])]  # the scores are 2, 1, 0
    [0.665, 0.245, 0.09]
    """
    raise NotImplementedError


def predict_class(W: list[list[float]], x: list[float]) -> int:
    """The index of the most probable class for x. If several tie, any of them.

    The scores lie between -15 and 15.

    >>> int(predict_class([[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]], [-2.0, -1.0]))
    2
    """
    raise NotImplementedError


def multinomial_nll(W: list[list[float]], X: list[list[float]], y: list[int]) -> float:
    """The sum over the rows of -log P(y_i | x_i), where P is the softmax of the row's scores.

    Stable: right for scores from -1000 to 1000, even where P(y_i | x_i) is too small for a float.

    >>> W = [[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]
    >>> round(multinomial_nll(W, [[2.0, 1.0], [0.0, 0.0]], [0, 2]), 3)  # -log(0.665) - log(1/3)
    1.506
    """
    raise NotImplementedError


def multinomial_gradient(
    W: list[list[float]], X: list[list[float]], y: list[int]
) -> list[list[float]]:
    """The gradient of `multinomial_nll`, shaped like W: entry [c][j] is the derivative in W[c][j].

    Stable: right for scores from -1000 to 1000.

    >>> W = [[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]
    >>> [[round(g, 2) for g in row] for row in multinomial_gradient(W, [[2.0, 1.0]], [0])]
    [[-0.67, -0.33], [0.49, 0.24], [0.18, 0.09]]
    """
    raise NotImplementedError


def fit_multinomial(X: list[list[float]], y: list[int], n_classes: int) -> list[list[float]]:
    """Any W that minimises `multinomial_nll`: `n_classes` rows, each as long as a row of X.

    Many W do, because adding one vector to every row of W changes no probability.

    Fit: any method will do. On every row of X, each class's score minus class 0's score must be
    within 0.01 of that difference at the optimum. There are at most 16 rows and 1 to 3
    independent columns, features lie in [-1, 1], and the optimum is finite. 500 steps of gradient
    descent from zeros at learning rate 1 / n are enough.

    >>> W = fit_multinomial([[1.0]] * 7, [0, 1, 1, 2, 2, 2, 2], 3)
    >>> round(W[1][0] - W[0][0], 1), round(W[2][0] - W[0][0], 1)  # log(2) and log(4)
    (0.7, 1.4)
    """
    raise NotImplementedError
