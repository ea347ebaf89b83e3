"""Eight claims from the lectures. Prove each one with an example of your own.

Lesson: docs/lessons/claims.md

Any example that meets the conditions will do, typed out or computed. The argument changes from
call to call, and your example must suit it. You are never shown a right example: a
failure says which condition yours does not meet. There is no partial credit in this module.

Your numbers may be any floats but nan and inf, or ints of up to 307 digits. Labels are 0 and 1.
A point is a pair of numbers.
"At least" and "at most" allow equality; "above", "below" and "strictly" do not.
Two distances in the plane that differ only by rounding, in the 15th digit of the coordinates, are
equal. Each exercise has 10 seconds of CPU time for up to 110 calls.

By default: tuples do for lists, leave arguments unchanged, keep no state between calls, and use
only the standard library and your own files. The full rules are in assignments/__init__.py.
"""


def squared_error_is_not_convex(x: float, label: int) -> tuple[float, float]:
    """Two weights (a, b) that show that the squared error of a sigmoid is not convex.

    On the one row [x] with this label, the weight w has the loss (label - sigmoid(w * x))^2, which
    is `sigmoid_squared_error`. The loss at (a + b) / 2 must be at least 0.01 above the mean of the
    losses at a and at b. `label` is 0 or 1, x has either sign, and 0.1 <= abs(x) <= 10.

    >>> len(squared_error_is_not_convex(2.0, 1))
    2
    """
    raise NotImplementedError


def least_squares_is_fooled(n: int) -> tuple[list[float], list[int]]:
    """(xs, y): n numbers and their n labels, on which least squares fails where it need not.

    Both classes occur, and every x of class 1 is above every x of class 0. Numbers may repeat
    within a class, and come in any order. The grader fits the line slope * x + intercept to the
    labels by least squares, exactly, and says 1 where the line is above 0.5, otherwise 0. That must
    mislabel at least one of your numbers. 10 <= n <= 50.

    >>> [len(part) for part in least_squares_is_fooled(12)]
    [12, 12]
    """
    raise NotImplementedError


def accurate_but_useless(n: int) -> tuple[list[int], list[int]]:
    """(y_true, y_pred), n labels each, with an accuracy of at least 0.99 and a recall of 0.

    y_true must hold at least one 1. 100 <= n <= 1000.

    >>> [len(part) for part in accurate_but_useless(150)]
    [150, 150]
    """
    raise NotImplementedError


def good_test_false_alarms(limit: float) -> list[list[int]]:
    """The confusion matrix [[TP, FN], [FP, TN]] of a good test whose alarms are mostly false.

    The counts are whole numbers from 0 up, not bools. Sensitivity and specificity must both be at
    least 0.99. Precision must be below `limit`. A ratio whose denominator is 0 is 0.
    0.001 <= limit <= 0.5.

    >>> [len(row) for row in good_test_false_alarms(0.25)]
    [2, 2]
    """
    raise NotImplementedError


def ranks_well_labels_badly(n: int) -> tuple[list[int], list[float]]:
    """(y_true, scores), n of each, with an AUC of exactly 1 and an accuracy of at most 0.5.

    Both classes occur in y_true. The AUC is that of `roc_auc`. The accuracy is that of predicting 1
    where score >= 0, otherwise 0. n is odd or even, and 4 <= n <= 100.

    >>> [len(part) for part in ranks_well_labels_badly(7)]
    [7, 7]
    """
    raise NotImplementedError


def distances_disagree(query: list[float]) -> list[list[float]]:
    """Three points in the plane, each of which is the nearest to `query` under another distance.

    Of the three, the first is strictly the nearest under l1, the second under l2, and the third
    under l-infinity. `query` is a point whose coordinates lie between -1000 and 1000.

    >>> [len(point) for point in distances_disagree([2.5, 2.5])]
    [2, 2, 2]
    """
    raise NotImplementedError


def units_change_the_neighbor(factor: float) -> tuple[list[float], list[float], list[float]]:
    """(query, a, b): three points in the plane, where a change of units changes the neighbour.

    Under l2, a is strictly nearer to query than b is. Once the first coordinate of all three points
    is multiplied by `factor`, b is strictly the nearer. Return the points as they are before that
    change. `factor` is from 0.01 to 0.5, or from 2 to 100.

    >>> [len(point) for point in units_change_the_neighbor(10.0)]
    [2, 2, 2]
    """
    raise NotImplementedError


def k_changes_the_vote(k: int) -> tuple[list[float], list[int]]:
    """(xs, y): numbers and their labels, on which kNN changes its mind twice as k grows.

    The query is the number 0. kNN must say 0 with one neighbour, 1 with k neighbours, and 0 with
    k + 2. Give k + 2 or more numbers, in any order, and no two at the same distance from 0.
    k is odd, and 3 <= k <= 21.

    >>> xs, y = k_changes_the_vote(5)
    >>> len(xs) == len(y) >= 7
    True
    """
    raise NotImplementedError
