"""Columns to scale, ranges to divide, and rows to cross-validate."""

import math
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

from hypothesis import strategies as st

from grader.authoring import Script, Source
from grader.exercises.knn import inputs as neighbors
from grader.exercises.knn.inputs import EUCLIDEAN, Distance, shaped
from grader.exercises.shared.numbers import Matrix, Vector, matrix, row_count, vector, wide_number

Folds = list[list[int]]


def rows_from(columns: Matrix) -> Matrix:
    return [list(row) for row in zip(*columns)]


def varied_rows(rng: Random, size: int) -> tuple[Matrix]:
    """Two or more rows, with no constant column."""
    X = matrix(rng, size, row_count(rng, size, 2), rng.randint(1, min(size, 5)))
    for j, column in enumerate(zip(*X)):
        if len(set(column)) == 1:
            X[-1][j] = column[0] + 2
    return (X,)


def flat_rows(rng: Random, size: int) -> tuple[Matrix]:
    """At least one column is constant."""
    n = row_count(rng, size)
    columns = [[value] * n for value in vector(rng, size, rng.randint(1, 2))]
    columns += [vector(rng, size, n) for _ in range(rng.randrange(3))]
    return (rows_from(rng.sample(columns, len(columns))),)


def extreme_rows(rng: Random, size: int) -> tuple[Matrix]:
    """Each column is of every size, or large and close together, or tiny."""
    offset = rng.choice([99_999_000.0, -54_321_000.0, 1e6])
    kinds: list[Callable[[], float]] = [
        lambda: wide_number(rng),
        lambda: offset + rng.randint(-9, 9),
        lambda: rng.randint(1, 99) / 1e5,
    ]
    n = row_count(rng, size, 2)
    return (rows_from([[kind() for _ in range(n)] for kind in rng.sample(kinds, 2)]),)


def related_rows(rng: Random, size: int) -> Script:
    """The same rows with one value changed, with a row more, and with a column fewer."""
    X = matrix(rng, size, rng.randint(3, 5), 2)
    changed = [X[0], [X[1][0], X[1][1] + 2], *X[2:]]
    return Script((X,), (changed,), ([*X, X[0][:]],), ([row[1:] for row in X],), (X,))


def reordered_rows(rng: Random, size: int) -> Script:
    (X,) = varied_rows(rng, size)
    return Script((X,), (X[1:] + X[:1],))


def scalings(rng: Random, size: int) -> tuple[Matrix, Vector, Vector]:
    """(X, means, stds) with positive stds, which are not the statistics of X."""
    width = rng.randint(1, min(size, 5))
    stds = [abs(value) or 2.0 for value in vector(rng, size, width)]
    return matrix(rng, size, row_count(rng, size), width), vector(rng, size, width), stds


def scalings_with_zero(rng: Random, size: int) -> tuple[Matrix, Vector, Vector]:
    X, means, stds = scalings(rng, size)
    for j in rng.choices(range(len(stds)), k=2):
        stds[j] = 0.0
    return X, means, stds


def extreme_scalings(rng: Random, size: int) -> tuple[Matrix, Vector, Vector]:
    width = rng.randint(1, 3)
    means, stds, *X = ([wide_number(rng) for _ in range(width)] for _ in range(rng.randint(3, 5)))
    return X, means, [abs(std) or 1e-6 for std in stds]


def related_scalings(rng: Random, size: int) -> Script:
    first = X, means, stds = scalings(rng, size)
    return Script(
        first,
        (X, [*means[:-1], means[-1] + 2], stds),
        (X, means, [*stds[:-1], stds[-1] * 2]),
        ([*X[:-1], [value + 2 for value in X[-1]]], means, stds),
        first,
    )


def _any_seed(rng: Random) -> int:
    return rng.choice([rng.randint(1, 99), rng.randint(100, 10**8)])


def _split(rng: Random, n: int) -> tuple[int, int, int, int]:
    held_out = rng.randint(2, n - 1)
    n_val = rng.randint(1, held_out - 1)
    return n, n_val, held_out - n_val, _any_seed(rng)


def _split_with_an_empty_part(rng: Random, n: int) -> tuple[int, int, int, int]:
    size = rng.randrange(n)
    return (n, size, 0, _any_seed(rng)) if rng.randrange(2) else (n, 0, size, _any_seed(rng))


def repeated_split(n: int, n_val: int, n_test: int, seed: int) -> Script:
    """The same call three times, among calls that differ from it in one argument."""
    same = n, n_val, n_test, seed
    others = (n + 1, n_val, n_test, seed), (n, n_test, n_val, seed), (n, n_val, n_test, seed + 1)
    return Script(same, same, *others, same)


def split_by_many_seeds(n: int, n_val: int, n_test: int, first_seed: int) -> Script:
    # Even a single index in 20 is the same for ten seeds only once in 20⁹ tries.
    return Script(*((n, n_val, n_test, first_seed + step) for step in range(10)))


splits = shaped(_split, st.integers(3, 60))
large_splits = shaped(_split, st.integers(200, 600))
splits_with_an_empty_part = shaped(_split_with_an_empty_part, st.integers(1, 20))
repeated_splits = shaped(_split, st.integers(8, 30)).map(lambda split: repeated_split(*split))
splits_by_many_seeds = shaped(_split, st.integers(20, 40)).map(lambda s: split_by_many_seeds(*s))
fold_counts = shaped(lambda rng, n: (n, rng.randint(2, n - 1)), st.integers(3, 80))
large_fold_counts = shaped(lambda rng, n: (n, rng.randint(2, 50)), st.integers(100, 600))


def ranked_training_rows(
    X: list[Any], folds: Folds, distance: Distance
) -> dict[int, list[tuple[float, int]]]:
    """For each row, the (distance, index) of the rows outside its fold, nearest first."""
    ranked = {}
    for fold in folds:
        train = sorted(set(range(len(X))).difference(fold))
        for i in fold:
            ranked[i] = sorted([(distance(X[j], X[i]), j) for j in train])
    return ranked


def has_no_distance_tie(ranked: dict[int, list[tuple[float, int]]], k: int) -> bool:
    return all(neighbors.apart(gap for gap, _ in rows[: k + 1]) for rows in ranked.values())


def exact_accuracy(
    ranked: dict[int, list[tuple[float, int]]], y: list[Any], k: int, folds: Folds
) -> Fraction | None:
    """The mean accuracy over the folds, or None if some vote is tied."""
    winners = {i: neighbors.leaders(y[j] for _, j in rows[:k]) for i, rows in ranked.items()}
    if any(len(top) > 1 for top in winners.values()):
        return None
    accuracies = [Fraction(sum(winners[i] == [y[i]] for i in fold), len(fold)) for fold in folds]
    return sum(accuracies, Fraction(0)) / len(folds)


class Validation(NamedTuple):
    X: list[Any]
    y: list[Any]
    candidates: list[int]
    folds: Folds
    distance: Source


def _folds(rng: Random, n: int) -> Folds:
    """Shuffled folds, usually of different sizes, that leave at least half of the rows to train."""
    rows = rng.sample(range(n), n)
    while True:
        n_folds = rng.choice([2, 2, 3, 3, 4, 5, n] if n < 20 else [2, 3, 5])
        cuts = sorted(rng.sample(range(1, n), min(n_folds, n) - 1))
        folds = [rows[start:stop] for start, stop in pairwise([0, *cuts, n])]
        if max(map(len, folds)) <= math.ceil(n / 2):
            return folds


def _validation(rng: Random, n: int, width: int, distance: Source, n_ks: int) -> Validation:
    """Rows without ties, on which the candidates differ in accuracy. Width 0 means strings."""
    for _ in range(12):
        X: list[Any] = neighbors.vectors(rng, n, width) if width else neighbors.words(rng, n)
        folds = _folds(rng, n)
        allowed = range(1, min(n - max(map(len, folds)), 9) + 1)
        # An even k can tie the vote, and is freed of ties only by making the labels more alike.
        odd_first = sorted(allowed, key=lambda k: rng.random() + (0 if k % 2 else 0.4))
        ks = rng.sample(odd_first[:n_ks], min(n_ks, len(allowed)))
        ranked = ranked_training_rows(X, folds, distance)
        y = neighbors.labels(rng, n)
        if not has_no_distance_tie(ranked, max(ks)):
            continue
        ballots = [[j for _, j in rows[:k]] for rows in ranked.values() for k in ks if k > 1]
        neighbors.break_vote_ties(rng, y, ballots)
        accuracies = {exact_accuracy(ranked, y, k, folds) for k in ks}
        if None not in accuracies and len(set(y)) > 1 and len(accuracies) >= min(n_ks, 2):
            break
    return Validation(X, y, ks, folds, distance)


class Validations:
    """The kinds of input for `choose_k` if `choosing`, and otherwise for `cross_val_accuracy`."""

    def __init__(self, *, choosing: bool) -> None:
        self._choosing = choosing
        sizes = st.integers(5, 9) if choosing else st.integers(3, 10)
        distances = st.sampled_from(neighbors.VECTOR_DISTANCES)
        self.ordinary = shaped(self._call, sizes, st.integers(1, 3), distances)
        self.strings = shaped(self._call, sizes, st.just(0), st.just(neighbors.CODES))
        self.medium = shaped(self._call, st.integers(20, 30), st.just(2), st.just(EUCLIDEAN))
        self.related = shaped(self._related, st.integers(6, 8))
        self.reordered = shaped(self._reordered, st.integers(6, 8))

    def arguments(
        self, X: list[Any], y: list[Any], ks: list[int], folds: Folds, distance: Source
    ) -> tuple[Any, ...]:
        return X, y, ks if self._choosing else ks[0], folds, distance

    def _build(self, rng: Random, n: int, width: int, distance: Source) -> Validation:
        return _validation(rng, n, width, distance, rng.randint(2, 3) if self._choosing else 1)

    def _call(self, rng: Random, n: int, width: int, distance: Source) -> tuple[Any, ...]:
        return self.arguments(*self._build(rng, n, width, distance))

    def _related(self, rng: Random, n: int) -> Script:
        """Two classes and an odd k, so that no change can tie a vote."""
        y = rng.sample([0, 1] * n, n)
        halves = [[*range(0, n, 2)], [*range(1, n, 2)]]
        first = Validation(neighbors.vectors(rng, n, 2), y, [1, 3], halves, neighbors.STRETCHED)
        changes: list[dict[str, Any]] = [
            {"candidates": [3]},
            {"distance": neighbors.TOTAL},
            {"X": first.X[:1] + first.X[:0:-1]},
            {"y": y[1:] + y[:1]},
            {"folds": [[*range(n // 2)], [*range(n // 2, n)]]},
        ]
        calls = [first, *(first._replace(**change) for change in rng.sample(changes, 3))]
        return Script(*(self.arguments(*call) for call in calls))

    def _reordered(self, rng: Random, n: int) -> Script:
        first = X, y, ks, folds, distance = self._build(rng, n, 2, EUCLIDEAN)
        mirrored = [[n - 1 - i for i in fold] for fold in reversed(folds)]
        return Script(
            self.arguments(*first), self.arguments(X[::-1], y[::-1], ks, mirrored, distance)
        )

    def lopsided(self, n: int, ks: list[int]) -> tuple[Any, ...]:
        """Many rows, cheaply: one fold holds all but 15, whose best guides are its last rows."""
        X = neighbors.vectors(Random(n), n - 15, 2)
        X += [[round(a + 0.5, 2), b] for a, b in X[-15:]]
        folds = [[*range(n - 15)], [*range(n - 15, n)]]
        return self.arguments(X, [0] * (n - 30) + [1] * 30, ks, folds, EUCLIDEAN)


def round_a_clock() -> tuple[Any, ...]:
    """Many rows under a distance that wraps round, so the largest value is near the least."""
    values = [*range(10, 80), 99.3, 40.25]
    distance = Source("lambda a, b: min(abs(a[0] - b[0]), 100 - abs(a[0] - b[0]))")
    y = [int(50 < value < 90) for value in values]
    return [[float(value)] for value in values], y, 1, [[*range(70)], [70, 71]], distance


def won_by_the_largest(candidates: list[int]) -> tuple[Any, ...]:
    """Two folds side by side. The five rows nearest to the second mislead every k below 11."""
    X = [[float(x)] for x in range(22)]
    y = [1] * 6 + [0] * 5 + [1] * 11
    return X, y, candidates, [[*range(11)], [*range(11, 22)]], EUCLIDEAN


def close_contest(fold_size: int, candidates: list[int]) -> tuple[Any, ...]:
    """k = 1 and k = 3 get equally many rows right, but k = 1's extra row is in the smaller fold."""
    smaller = [(0, 1), (5, 0), (20, 0), (104, 1), (105.5, 0), (121, 0)]
    larger = [(4, 1), (5.5, 0), (21, 0), (100, 0), (105, 0), (120, 0)]
    padding = [(i * i, 0) for i in range(20, 2 * fold_size + 9)]
    rows = [*smaller, *padding[1::2], *larger, *padding[::2]]
    folds = [[*range(fold_size)], [*range(fold_size, len(rows))]]
    return [[float(x)] for x, _ in rows], [label for _, label in rows], candidates, folds, EUCLIDEAN
