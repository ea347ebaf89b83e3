"""Splits and folds that keep each class's share, which matters most when one class is rare."""

from __future__ import annotations

from . import tables
from .checks import as_count, as_list, as_number, check_lengths
from .selection import split_indices

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def stratified_folds(y: Any, n_folds: int, seed: int = 0) -> list[list[int]]:
    """The course's `stratified_folds`, with the default seed that the splits here have.

    >>> y = list("aaaabb")
    >>> [[y[i] for i in fold] for fold in stratified_folds(y, 2)]
    [['a', 'a', 'b'], ['a', 'a', 'b']]
    """
    return tables.stratified_folds(y, n_folds, seed)


def _take_evenly(rows: list[int], count: int) -> tuple[list[int], list[int]]:
    """`count` evenly spaced rows, and the others."""
    taken = [rows[(2 * j + 1) * len(rows) // (2 * count)] for j in range(count)]
    gone = set(taken)
    return taken, [i for i in rows if i not in gone]


def stratified_split_indices(
    y: Any, n_val: int, n_test: int, seed: int = 0
) -> tuple[list[int], list[int], list[int]]:
    """`split_indices`, with each class shared out in proportion."""
    rows = tables.grouped_by_class(y, seed)
    n_val = as_count("n_val", n_val, 0, len(rows) - 1)
    test, rest = _take_evenly(rows, as_count("n_test", n_test, 0, len(rows) - 1 - n_val))
    val, train = _take_evenly(rest, n_val)
    return sorted(train), sorted(val), sorted(test)


def split(
    X: Any, y: Any, *, val: float = 0.2, test: float = 0.2, seed: int = 0, stratify: bool = True
) -> list[tuple[list[Any], list[Any]]]:
    """(X, y) for training, validation and test. `val` and `test` are shares of the rows.

    >>> train, val, test = split([[x] for x in range(10)], [0, 1] * 5)
    >>> sorted(train[1]), sorted(val[1]), sorted(test[1])
    ([0, 0, 0, 1, 1, 1], [0, 1], [0, 1])
    """
    points, labels = as_list("X", X), as_list("y", y)
    check_lengths("y", labels, "X", points)
    if min(as_number("val", val), as_number("test", test)) < 0 or val + test >= 1:
        raise ValueError(
            f"val and test must be shares that add up to under 1, not {val} and {test}"
        )
    sizes = round(val * len(labels)), round(test * len(labels))
    if stratify:
        parts = stratified_split_indices(labels, *sizes, seed)
    else:
        parts = split_indices(len(labels), *sizes, seed)
    return [([points[i] for i in part], [labels[i] for i in part]) for part in parts]
