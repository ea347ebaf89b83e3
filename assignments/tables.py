"""What it takes to use the course on a table of your own.

Lesson: docs/lessons/tables.md

Whatever is learned, such as a mean or a list of categories, comes from the training rows alone.
`train` is a column of those rows. `values` is the same column of any rows, and may be longer or
shorter. `None` marks a gap. Labels are all ints or all strings, of any number of classes, except
in `penalized_nll` and `fit_penalized`, where they are 0 and 1.

By default: leave arguments unchanged, keep no state between calls, and use only the standard
library and your own files. The full rules are in assignments/__init__.py.
"""

from typing import Self


def fill_missing(train: list[float | None], values: list[float | None]) -> list[float]:
    """`values`, with each None replaced by the mean of the numbers in `train`.

    The gaps in `train` do not count towards that mean. If `train` has no number, use 0.0.
    A 0.0 in either list is a number like any other.

    >>> [float(x) for x in fill_missing([1.0, None, 5.0], [None, 10.0, 0.0])]
    [3.0, 10.0, 0.0]
    """
    raise NotImplementedError


def one_hot(train: list[str | None], values: list[str | None]) -> list[list[int]]:
    """A row of 0s and 1s for each value, with a 1 in the column of that value's category.

    There is a column for each distinct string of `train`, in the order that `sorted` gives. Strings
    are compared as they are, case and spaces included, and none is empty. None gets no column. The
    row for None, or for a string that `train` lacks, is all zeros. If `train` has no string, every
    row is an empty list.

    >>> rows = one_hot(["red", None, "blue", "red"], ["red", "blue", "green", None])
    >>> [[int(x) for x in row] for row in rows]
    [[0, 1], [1, 0], [0, 0], [0, 0]]
    """
    raise NotImplementedError


def stratified_folds(y: list[int] | list[str], n_folds: int, seed: int) -> list[list[int]]:
    """The indices of y, divided at random into `n_folds` lists that each mirror the whole.

    Each index is in exactly one list, in any order. Between any two lists, the sizes differ by at
    most 1, and so do the counts of each class. 2 <= n_folds <= len(y), and a class may have fewer
    rows than there are folds.

    The seed is an int, 0 or more. The same arguments must always give the same folds. The seed
    must also matter: where there are 20 rows or more, and each class has at least two for every
    fold, which indices land in a fold (not just their order) must vary over several seeds.

    >>> y = ["cat", "cat", "cat", "cat", "dog", "dog"]
    >>> [sorted(y[i] for i in fold) for fold in stratified_folds(y, 2, seed=0)]
    [['cat', 'cat', 'dog'], ['cat', 'cat', 'dog']]
    """
    raise NotImplementedError


def macro_f1(y_true: list[int] | list[str], y_pred: list[int] | list[str]) -> float:
    """The mean, over the labels that occur in either list, of that label's F1.

    A label's F1 takes that label as the positive class, and all the others as the negative one.
    It is 0.0 if the label is never predicted rightly. Every label counts the same, however rare.
    The lists are equally long.

    >>> round(macro_f1(["a", "a", "b", "b"], ["a", "a", "b", "c"]), 3)  # (1 + 2/3 + 0) / 3
    0.556
    """
    raise NotImplementedError


def penalized_nll(w: list[float], X: list[list[float]], y: list[int], penalty: float) -> float:
    """`logistic.nll`, plus penalty / 2 times the sum of the squares of all weights but the last.

    The last column of X is already the bias column of 1.0s, and its weight goes free. It may be the
    only column. `penalty` is 0 or more.

    Stable: right for scores from -1000 to 1000, whatever the label.

    >>> round(penalized_nll([3.0, -3.0], [[1.0, 1.0]], [1], 2.0), 3)  # log 2 + 2 / 2 * 3 ** 2
    9.693
    """
    raise NotImplementedError


def fit_penalized(X: list[list[float]], y: list[int], penalty: float) -> list[float]:
    """The weights that minimise `penalized_nll`, one for each column of X.

    Any method will do, if every row's score w.x is within 0.01 of its score at the optimum.

    These inputs are harder than those of the earlier fits. There are 4 to 200 rows and 2 to 4
    columns, of which the last is already all 1.0. Features lie in [-5, 5], and columns may repeat.
    Both classes occur, and they may be separable. `penalty` is from 0.01 to 100.

    So no one learning rate suits them all, and some take thousands of steps. This is enough:
    gradient descent from zeros at the rate 1 / (penalty + S / 4), where S is the sum of the squares
    of all the entries of X, until no entry of the gradient is above 1e-4 in size. With plain loops
    that takes under a fifth of the 15 seconds, for all of about 40 fits.

    >>> X = [[0.0, 1.0], [1.0, 1.0], [2.0, 1.0], [3.0, 1.0]]
    >>> [round(v, 1) for v in fit_penalized(X, [0, 0, 1, 1], 2.0)]
    [0.6, -0.9]
    """
    raise NotImplementedError


class TableClassifier:
    """A classifier for any table. The method is yours to choose.

    It passes if its `macro_f1` on rows that it has not seen is at least 0.8, on every table. You
    get there easily if you fill the gaps, encode the categories, standardise, and then use kNN
    (k from 3 to 9) or softmax. Both the scaling and the categories matter. If you fit weights, mind
    that the classes are separable, and that a column's 0s and 1s add up to the bias column. Plain
    descent from zeros, 500 steps at the rate 1 / n, copes with both.

    A row is a dict from column name to string, as `csv.DictReader` gives it, without the label.
    Names differ from table to table, and all rows of a table have the same ones. "" is a gap, and
    any row may have one. A column holds one of two things:

    * Numbers, on any scale. `float` reads each of them, such as "42", "-0.5" or "3e-05".
    * A few categories. `float` reads none of them. `predict` may meet one that `fit` did not.

    A column may be useless, or constant, or hold nothing but gaps. There are 30 to 60 training rows
    and 2 to 4 labels, which are strings. The rows may be sorted by label.

    `predict` is called only after `fit`, any number of times. It may be given a single row, which
    is then typical of its label and must get it. Instances share no state. You may keep the lists
    that `fit` is given, but change no row. There are 60 seconds of CPU time for about 25 fits.

    >>> rows = [{"colour": colour, "kg": "0.2"} for colour in ["red", "green"] * 15]
    >>> model = TableClassifier().fit(rows, ["ripe", "raw"] * 15)
    >>> list(model.predict([{"colour": "green", "kg": ""}, {"colour": "red", "kg": "0.2"}]))
    ['raw', 'ripe']
    """

    def __init__(self) -> None:
        """A classifier that has learnt nothing yet."""
        raise NotImplementedError

    def fit(self, rows: list[dict[str, str]], labels: list[str]) -> Self:
        """Learn from the rows and their labels, forgetting any earlier fit. Return self."""
        raise NotImplementedError

    def predict(self, rows: list[dict[str, str]]) -> list[str]:
        """A list with one of the training labels for each row, in order."""
        raise NotImplementedError
