"""Least squares used as a classifier: the obvious idea, and where it breaks.

Lesson: docs/lessons/linear.md

`x` is one row and `X` a list of n rows. The weights `w` are as long as a row, and a row's score is
the dot product w.x. If there is a bias column it is already in the rows: do not add one. The loss
is a sum over the rows, not a mean, and has no penalty term.

"Fit": any method will do, if every training row's score is within 0.01 of its score at the
optimum. There are at most 16 rows and 1 to 3 independent columns, and features lie in [-1, 1].

By default: be within 1e-6, leave arguments unchanged, keep no state between calls, and use only
the standard library and your own files. The full rules are in assignments/__init__.py.
"""


def squared_error(w: list[float], X: list[list[float]], y: list[float]) -> float:
    """The sum over the rows of (y_i - w.x_i)^2. Here y holds any floats, not just 0 and 1.

    >>> round(squared_error([2.0], [[1.0], [2.0]], [2.5, 3.0]), 3)  # 0.5^2 + 1^2
    1.25
    """
    raise NotImplementedError


def fit_least_squares(X: list[list[float]], y: list[float]) -> list[float]:
    """The weights that minimise `squared_error` on X and y, one for each column of X.

    Fit: every row's score must be within 0.01 of the optimum's. 500 steps of gradient descent on
    `squared_error`, from zeros at learning rate 0.25 / n, are enough.

    >>> X = [[-1.0, 1.0], [0.0, 1.0], [1.0, 1.0]]  # one feature, then the bias column
    >>> [round(v, 1) for v in fit_least_squares(X, [0.0, 2.0, 1.6])]
    [0.8, 1.2]
    """
    raise NotImplementedError


def linear_classify(w: list[float], x: list[float]) -> int:
    """The label for x: 1 if w.x > 0.5, otherwise 0.

    The comparison is strict, unlike the one in `logistic.predict`: exactly 0.5 gives 0.

    >>> int(linear_classify([0.75], [1.0])), int(linear_classify([0.5], [1.0]))
    (1, 0)
    """
    raise NotImplementedError


def fit_one_vs_rest(X: list[list[float]], y: list[int], n_classes: int) -> list[list[float]]:
    """`n_classes` rows of weights: row c is the least-squares fit to "1 if y_i is c, else 0".

    Labels run from 0 to n_classes - 1, and n_classes >= 2. A class that is missing from y still
    gets its row. Each row has one weight for each column of X.

    Fit: every class's score on every row of X must be within 0.01 of the optimum's. For each
    class, 500 steps of gradient descent from zeros at learning rate 0.25 / n are enough.

    >>> X = [[-1.0, 1.0], [0.0, 1.0], [1.0, 1.0]]
    >>> [[round(v, 1) for v in row] for row in fit_one_vs_rest(X, [0, 0, 1], 2)]
    [[-0.5, 0.7], [0.5, 0.3]]
    """
    raise NotImplementedError
