"""From a table as it comes, with gaps and text and sorted rows, to a model and an honest score.

Whatever is learned, such as a mean or a list of categories, comes from the training rows alone.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence

from .checks import (
    Labels,
    Matrix,
    Vector,
    as_list,
    as_model,
    as_number,
    as_positive,
    as_text,
    check_fitted,
    encode_labels,
    labelled_rows,
    labels_for,
)
from .classifiers import KNNClassifier
from .linalg import transpose
from .logistic import nll
from .losses import LogisticLoss, penalty_cost
from .metrics import _as_comparable, f1_score
from .selection import k_fold, mean_and_std, shuffled
from .training import train as minimum_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Self

Rows = Sequence[Mapping[str, str]]


def _with_gaps(name: str, values: Any, check: Callable[[str, Any], Any]) -> list[Any]:
    """A list whose items are each None, or pass `check`."""
    return [
        None if value is None else check(f"an item of {name}", value)
        for value in as_list(name, values)
    ]


def fill_missing(train: Sequence[float | None], values: Sequence[float | None]) -> list[float]:
    """`values`, with each None replaced by the mean of the numbers in `train`, or by 0.0 if none.

    >>> fill_missing([1.0, None, 5.0], [None, 10.0])
    [3.0, 10.0]
    """
    train, values = _with_gaps("train", train, as_number), _with_gaps("values", values, as_number)
    known = [x for x in train if x is not None]
    mean = mean_and_std(known)[0] if known else 0.0
    return [mean if x is None else x for x in values]


def one_hot(train: Sequence[str | None], values: Sequence[str | None]) -> list[list[int]]:
    """A row for each value, with a column for each distinct string of `train`, in sorted order.

    >>> one_hot(["red", None, "blue"], ["red", "green", None])
    [[0, 1], [0, 0], [0, 0]]
    """
    train, values = _with_gaps("train", train, as_text), _with_gaps("values", values, as_text)
    categories = sorted({text for text in train if text is not None})
    return [[int(value == category) for category in categories] for value in values]


def grouped_by_class(y: Labels, seed: int) -> list[int]:
    """The rows, one class after another and shuffled within each. Even picks then stratify."""
    _, codes = encode_labels(y, fewest=1)
    return sorted(shuffled(len(codes), seed), key=codes.__getitem__)


def stratified_folds(y: Labels, n_folds: int, seed: int) -> list[list[int]]:
    """Folds whose sizes differ by at most 1, as do their counts of each class.

    >>> y = list("aaaabb")
    >>> [[y[i] for i in fold] for fold in stratified_folds(y, 2, seed=0)]
    [['a', 'a', 'b'], ['a', 'a', 'b']]
    """
    rows = grouped_by_class(y, seed)
    # Our `k_fold` deals like cards, so each class starts at the fold after the last one's end.
    return [[rows[place] for place in fold] for fold in k_fold(len(rows), n_folds)]


def macro_f1(y_true: Labels, y_pred: Labels) -> float:
    """The mean, over the labels in either list, of F1 with that label as the positive one.

    >>> macro_f1(["a", "a", "a", "b"], ["a", "a", "a", "a"]) == (6 / 7 + 0) / 2
    True
    """
    y_true, y_pred = _as_comparable(y_true, y_pred, None)
    scores = [
        f1_score([actual == label for actual in y_true], [said == label for said in y_pred])
        for label in {*y_true, *y_pred}
    ]
    return math.fsum(scores) / len(scores)


def penalized_nll(w: Vector, X: Matrix, y: list[int], penalty: float) -> float:
    """`nll` + penalty / 2 · Σ wⱼ², over every weight but the last, which is the bias's.

    >>> penalized_nll([3.0, 1000.0], [[0.0, 1.0]], [1], penalty=2.0)
    9.0
    """
    w, X, y = as_model(w, X, y)
    if as_number("penalty", penalty) < 0:
        raise ValueError(f"penalty must be 0 or more, not {penalty!r}")
    return nll(w, X, y) + penalty_cost(w[:-1], [penalty for _ in w[:-1]])


def fit_penalized(X: Matrix, y: list[int], penalty: float) -> list[float]:
    """The w that minimises `penalized_nll`. It exists even where the classes are separable.

    Gradient descent would do on standardised columns. Newton's steps cope with raw ones too.

    >>> [round(v, 3) for v in fit_penalized([[0.0, 1.0], [2.0, 1.0]], [0, 1], penalty=1.0)]
    [0.675, -0.675]
    """
    X, y = labelled_rows(X, y, 2)
    encode_labels(y)  # with one class, the bias would grow for ever
    *features, ones = transpose(X)
    if set(ones) != {1.0}:
        raise ValueError("the last column of X must be all 1.0; use add_bias")
    # The loss keeps the weight that goes free in front.
    loss = LogisticLoss([ones, *features], y, [1.0, 1.0], 1, as_positive("penalty", penalty))
    [[bias, *w]] = minimum_of(loss).weights
    return [*w, bias]


def _column(rows: Rows, name: str) -> list[str | None]:
    """One column's texts, with None for each gap."""
    if not all(isinstance(row, Mapping) and name in row for row in rows):
        raise ValueError(f"every row must be a dict with the column {name!r}")
    return [as_text(f"a value of {name!r}", row[name]) or None for row in rows]


def _numbers(texts: Sequence[str | None]) -> list[float | None]:
    return [None if text is None else float(text) for text in texts]


def encode_column(train: Sequence[str | None], values: Sequence[str | None]) -> Matrix:
    """For each value, the numbers that stand for it. `train` decides the column's kind.

    >>> encode_column(["1", "5"], [None]), encode_column(["1", "5+"], ["5+"])
    ([[3.0]], [[0, 1]])
    """
    try:
        known = _numbers(train)
    except ValueError:
        return one_hot(train, values)
    return [[x] for x in fill_missing(known, _numbers(values))]


class TableClassifier:
    """kNN on rows as `csv.DictReader` gives them: gaps filled, text encoded, columns standardised.

    >>> rows = [{"colour": colour, "kg": ""} for colour in ["red"] * 3 + ["green"] * 3]
    >>> model = TableClassifier().fit(rows, ["ripe"] * 3 + ["raw"] * 3)
    >>> model.predict([{"colour": "green", "kg": "0.2"}])
    ['raw']
    """

    def __init__(self, *, k: int = 5) -> None:
        self.k = k

    def fit(self, rows: Rows, labels: Labels) -> Self:
        """Keep the training columns, which decide every later encoding, and fit on their own."""
        rows, labels = as_list("rows", rows), labels_for(rows, labels)
        self.columns_ = {name: _column(rows, name) for name in rows[0]}
        self.model_ = KNNClassifier(min(self.k, len(rows))).fit(self._encoded(rows), labels)
        return self

    def predict(self, rows: Rows) -> list[Hashable]:
        """A label for each row."""
        check_fitted(self, hasattr(self, "model_"))
        return self.model_.predict(self._encoded(as_list("rows", rows)))

    def _encoded(self, rows: Rows) -> Matrix:
        parts = [encode_column(train, _column(rows, name)) for name, train in self.columns_.items()]
        return [[x for part in of_row for x in part] for of_row in zip(*parts)]
