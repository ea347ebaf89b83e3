"""True labels beside predicted ones. The builders take `(rng, size)`: see `numbers`."""

from itertools import product
from random import Random

from grader.authoring import Script
from grader.exercises.shared.numbers import row_count

Labels = list[int]
Predictions = tuple[Labels, Labels]

_CELLS = [(1, 1), (1, 0), (0, 1), (0, 0)]


def _columns(rows: list[tuple[int, int]]) -> Predictions:
    return [actual for actual, _ in rows], [predicted for _, predicted in rows]


def with_counts(tp: int, fn: int, fp: int, tn: int, *, shuffled: bool = False) -> Predictions:
    rows = [cell for cell, count in zip(_CELLS, (tp, fn, fp, tn)) for _ in range(count)]
    if shuffled:
        Random(len(rows)).shuffle(rows)
    return _columns(rows)


def _has_no_zero_denominator(predictions: Predictions) -> bool:
    y_true, y_pred = predictions
    return 0 in y_true and 0 in y_pred and (1, 1) in zip(y_true, y_pred)


def _random_rows(rng: Random, cells: list[tuple[int, int]], n: int) -> list[tuple[int, int]]:
    # Uneven odds make one cell rare or dominant far more often than a fair coin would.
    pool = [cell for cell in cells for _ in range(rng.choice((1, 1, 2, 4, 12)))]
    return [rng.choice(pool) for _ in range(n)]


def ordinary(rng: Random, size: int) -> Predictions:
    """Each list holds both classes and some 1 is found, so that no ratio needs a guard."""
    rows = [(1, 1), *rng.choice([[(0, 0)], [(1, 0), (0, 1)]])]
    rows += _random_rows(rng, _CELLS, rng.randint(0, rng.choice((min(size, 12), size))))
    rng.shuffle(rows)
    return _columns(rows)


def degenerate(rng: Random, size: int) -> Predictions:
    """Some cells of the confusion matrix are empty."""
    cells = rng.choice([_CELLS[1:], *(rng.sample(_CELLS, count) for count in (1, 2, 2, 2))])
    return _columns(_random_rows(rng, cells, row_count(rng, size)))


def one_label_apart(rng: Random, size: int) -> Script:
    """The same lists again, with one label flipped or one list reordered at each call."""
    y_true, y_pred = ordinary(rng, size)
    at = rng.randrange(len(y_true))
    flipped_true = [*y_true[:at], 1 - y_true[at], *y_true[at + 1 :]]
    flipped_pred = [*y_pred[:-1], 1 - y_pred[-1]]
    calls = [
        (y_true, y_pred),
        (y_true, flipped_pred),
        (flipped_true, flipped_pred),
        (flipped_true, rng.sample(flipped_pred, len(y_pred))),
        (y_true, y_pred),
    ]
    return Script(*filter(_has_no_zero_denominator, calls))


def reordered_and_doubled(rng: Random, size: int) -> Script:
    rows = list(zip(*ordinary(rng, size)))
    return Script(_columns(rows), _columns(rng.sample(rows, len(rows))), _columns(rows * 2))


_TINY = [_columns(list(rows)) for n in (1, 2, 3) for rows in product(_CELLS, repeat=n)]

ORDINARY = [
    with_counts(3, 4, 6, 37),  # the lecture's
    *filter(_has_no_zero_denominator, _TINY),
    with_counts(1, 2, 0, 1),
    with_counts(1, 0, 2, 1),
    with_counts(2, 1, 1, 1),
    with_counts(1, 2, 3, 4),
    # Every cell in turn passes 256, and the ratios come close to 0 and to 1.
    with_counts(411, 1, 2, 1, shuffled=True),
    with_counts(1, 303, 1, 27, shuffled=True),
    with_counts(1, 2, 290, 1, shuffled=True),
    with_counts(2, 1, 1, 508, shuffled=True),
    with_counts(67, 41, 23, 69, shuffled=True),
    with_counts(263, 97, 131, 270, shuffled=True),
]
DEGENERATE = [
    *(case for case in _TINY if len(case[0]) < 3 and not _has_no_zero_denominator(case)),
    with_counts(0, 1, 1, 1),
    with_counts(2, 1, 0, 0),
    with_counts(2, 0, 1, 0),
    with_counts(0, 0, 1, 2),
    with_counts(0, 1, 0, 99),  # the lecture's classifier that always says 0
    with_counts(300, 0, 0, 0),
    with_counts(0, 0, 0, 300),
    with_counts(0, 140, 160, 0, shuffled=True),
]
