"""When one class is rare: move the threshold, or weight the classes.

Lesson: docs/lessons/imbalance.md

Labels are 0 and 1, 1 is positive, and every list of labels here holds both classes. `scores` has
one real number per label: not just probabilities, in any order, and possibly tied. A threshold tau
predicts 1 where score >= tau. `candidates` is a list of thresholds, in any order; they need not be
among the scores. Metrics are as in metrics.py, so a ratio whose denominator is 0 is 0.0.

`class_weights` is [weight of class 0, weight of class 1], both positive. As in logistic.py, `w` is
as long as a row, any bias column is already in `X`, and P(1 | x) = sigmoid(w.x). The loss is a sum
over the n rows, not a mean, and has no penalty term. Logarithms are natural.

"Stable": also right for scores w.x as large as +1000 and -1000.

By default: be within 1e-6, leave arguments unchanged, keep no state between calls, and use only
the standard library and your own files. The full rules are in assignments/__init__.py.
"""


def apply_threshold(scores: list[float], tau: float) -> list[int]:
    """One label per score, in the same order: 1 where score >= tau, otherwise 0.

    >>> [int(label) for label in apply_threshold([2.0, -1.0, 0.5], 0.5)]
    [1, 0, 1]
    """
    raise NotImplementedError


def roc_curve(y_true: list[int], scores: list[float]) -> list[tuple[float, float]]:
    """The ROC curve, as a list of points (false positive rate, true positive rate).

    The rates are FP / (FP + TN) and TP / (TP + FN). The list starts with (0, 0). Then comes one
    point for each distinct score taken as tau, from the highest score to the lowest, so the last
    point is (1, 1). Equal scores share one point. Keep every point, even on a straight stretch.

    >>> for fpr, tpr in roc_curve([0, 1, 1, 0], [-1.0, 3.0, 0.5, 0.5]):
    ...     print(round(100 * fpr), round(100 * tpr))  # as percentages, for display
    0 0
    0 50
    50 100
    100 100
    """
    raise NotImplementedError


def roc_auc(y_true: list[int], scores: list[float]) -> float:
    """The area under the points of `roc_curve`, joined by straight lines.

    Tied scores can make a line slope. An area below 0.5 is returned as it is.

    >>> round(roc_auc([0, 1, 1, 0], [-1.0, 3.0, 0.5, 0.5]), 3)
    0.875
    """
    raise NotImplementedError


def best_threshold(
    y_true: list[int], scores: list[float], candidates: list[float], metric: str
) -> float:
    """The candidate whose predictions have the highest `metric`. If several tie, any of them.

    `metric` is "accuracy" or "f1". Return the threshold itself, not its index or its metric.
    A candidate may predict no 1 at all; its F1 is then 0.

    >>> y_true, scores = [0, 1, 0, 0, 1], [1.0, 2.0, 3.0, 4.0, 5.0]
    >>> best_threshold(y_true, scores, [4.5, 0.5, 2.5], "accuracy")
    4.5
    >>> best_threshold(y_true, scores, [3.5, 1.5, 5.5], "f1")
    1.5
    """
    raise NotImplementedError


def threshold_at_specificity(
    y_true: list[int], scores: list[float], candidates: list[float], min_specificity: float
) -> float:
    """The candidate with the highest sensitivity, among those with specificity >= min_specificity.

    At least one candidate qualifies, though its sensitivity may be 0. A specificity exactly equal
    to `min_specificity` qualifies. If several tie on sensitivity, return any of them.

    >>> y_true, scores = [0, 1, 0, 1], [1.0, 2.0, 3.0, 4.0]
    >>> threshold_at_specificity(y_true, scores, [3.5, 0.5, 1.5], 0.5)
    1.5
    >>> threshold_at_specificity(y_true, scores, [3.5, 0.5, 1.5], 0.9)
    3.5
    """
    raise NotImplementedError


def balanced_class_weights(y: list[int]) -> list[float]:
    """Weights that make both classes count equally: [n / (2 * n_0), n / (2 * n_1)].

    n_0 is the number of 0s in y, n_1 the number of 1s, and n their sum.

    >>> [round(weight, 3) for weight in balanced_class_weights([0, 0, 1, 0, 0])]
    [0.625, 2.5]
    """
    raise NotImplementedError


def weighted_nll(
    w: list[float], X: list[list[float]], y: list[int], class_weights: list[float]
) -> float:
    """The sum over the rows of -class_weights[y_i] * log P(y_i | x_i).

    Use the class weights as given, without rescaling them.
    Stable: right for scores from -1000 to 1000, whatever the label.

    >>> round(weighted_nll([1.0], [[0.0], [2.0]], [1, 0], [1.0, 3.0]), 3)  # 3 * 0.693 + 2.127
    4.206
    """
    raise NotImplementedError


def weighted_nll_gradient(
    w: list[float], X: list[list[float]], y: list[int], class_weights: list[float]
) -> list[float]:
    """The gradient of `weighted_nll`: a list as long as w, whose entry j is the derivative in w[j].

    Stable: right for scores from -1000 to 1000.

    >>> X = [[0.0, 1.0], [2.0, 1.0]]
    >>> [round(g, 3) for g in weighted_nll_gradient([1.0, 0.0], X, [1, 0], [1.0, 3.0])]
    [1.762, -0.619]
    """
    raise NotImplementedError


def fit_weighted_logistic(
    X: list[list[float]], y: list[int], class_weights: list[float]
) -> list[float]:
    """The weights w that minimise `weighted_nll`, one for each column of X.

    Fit: any method will do, if every row's score w.x is within 0.01 of its score at the optimum.
    There are at most 16 rows and 1 to 3 independent columns, features lie in [-1, 1], and the
    optimum is finite. 500 steps of gradient descent from zeros are enough, at the learning rate
    1 / (the sum over the rows of class_weights[y_i]).

    >>> [round(v, 1) for v in fit_weighted_logistic([[1.0], [1.0]], [0, 1], [1.0, 3.0])]  # log(3)
    [1.1]
    """
    raise NotImplementedError
