"""Two complete classifiers, put together from the earlier modules.

Lesson: docs/lessons/classifiers.md

In both classes, `fit` returns `self`, and a second `fit` forgets the first. `predict(X)` is called
only after `fit`, any number of times, and returns a list with one label per row of X, in order.
Instances share no state. What you call your attributes is up to you. Here `X` has no bias column.

You may keep the lists that `fit` is given: the caller does not change them afterwards.

By default: leave arguments unchanged, keep no state outside the instance, and use only the
standard library and your own files. The full rules are in assignments/__init__.py.
"""

from typing import Self


class KNNClassifier:
    """The unweighted vote of the k nearest training rows, under the l2 distance.

    With `scale`, the training rows and the queries are both standardised with the training rows'
    statistics, as `selection.column_stats` and `selection.standardize` do it; so a constant column
    is centred but not divided. Without `scale`, rows are used as they are.

    Labels are all ints or all strings, of any number of classes. k is between 1 and the number of
    training rows. No query meets a tie in distance or in the vote.

    >>> X, y = [[0.0, 0.0], [1.0, 100.0]], ["near", "far"]
    >>> list(KNNClassifier(k=1).fit(X, y).predict([[0.0, 60.0]]))
    ['near']
    >>> list(KNNClassifier(k=1, scale=False).fit(X, y).predict([[0.0, 60.0]]))
    ['far']
    """

    def __init__(self, k: int = 3, scale: bool = True) -> None:
        """A classifier that consults k neighbours, and standardises the columns if `scale`."""
        raise NotImplementedError

    def fit(self, X: list[list[float]], y: list[int] | list[str]) -> Self:
        """Learn from the rows X and their labels y, forgetting any earlier fit. Return self."""
        raise NotImplementedError

    def predict(self, X: list[list[float]]) -> list[int] | list[str]:
        """For each row of X, the most frequent label among its k nearest training rows."""
        raise NotImplementedError


class TunedLogisticClassifier:
    """Logistic regression whose threshold is chosen on validation data.

    `fit` learns the weights on the training rows, and then takes the threshold that does best on
    the validation rows. `predict` labels new rows with both. Labels are 0 and 1, and both sets of
    rows hold both. All features lie in [-1, 1]; do not scale them.

    >>> X_train, y_train = [[-1.0]] * 3 + [[1.0]] * 3, [0, 0, 1, 0, 1, 1]
    >>> X_val, y_val = [[-1.0], [-0.5], [-0.25], [0.5]], [0, 1, 1, 1]
    >>> model = TunedLogisticClassifier().fit(X_train, y_train, X_val, y_val)
    >>> [int(label) for label in model.predict(X_val)]  # tau = 0 would give [0, 0, 0, 1]
    [0, 1, 1, 1]

    Fit: 500 steps of gradient descent from zeros at learning rate 1 / n, for n training rows, are
    enough. With the bias column added, the training rows are an easy input (at most 16 rows and 3
    independent columns, and a finite optimum), and any method will do that brings their scores
    within 0.01 of the optimum's.

    Small errors in the weights do not matter. At the optimum, the validation scores are at least
    0.1 apart, and labelling every row 0 is not among the best cuts. `predict` is checked on the
    validation rows, and on rows that score at least 0.1 above or below all the validation scores
    next to a best cut.
    """

    def __init__(self, metric: str = "f1") -> None:
        """A classifier that tunes its threshold for `metric`, which is "f1" or "accuracy"."""
        raise NotImplementedError

    def fit(
        self,
        X_train: list[list[float]],
        y_train: list[int],
        X_val: list[list[float]],
        y_val: list[int],
    ) -> Self:
        """Learn the weights w and the threshold tau, forgetting any earlier fit. Return self.

        Add a bias column. w minimises the unweighted `logistic.nll` on the training rows alone.
        The candidates for tau are the validation rows' scores w.x, and tau is any of them that
        gives the highest `metric` on the validation rows.
        """
        raise NotImplementedError

    def predict(self, X: list[list[float]]) -> list[int]:
        """For each row of X, 1 if its score (bias included) is >= tau, otherwise 0."""
        raise NotImplementedError
