"""Scripts that build a classifier, fit it and ask for predictions."""

import math
from collections.abc import Callable
from fractions import Fraction
from operator import sub
from random import Random
from typing import Any, NamedTuple

from hypothesis import strategies as st

from grader.authoring import Call, Method, New, Script
from grader.exercises.knn import inputs as neighbors
from grader.exercises.knn.inputs import shaped
from grader.exercises.selection.inputs import rows_from
from grader.exercises.shared.fits import class_rows
from grader.exercises.shared.numbers import Matrix, Vector
from reference.linalg import dot, least_squares
from reference.logistic import add_bias, fit_logistic
from reference.selection import column_stats, standardize

SCORE_GAP = 0.1

Column = Callable[[Random], Callable[[], float]]


def used_once(new: New, training: tuple[Any, ...], queries: Matrix) -> Script:
    return Script(new, Method("model.fit", *training), Method("model.predict", queries))


def clear_winners(X: Matrix, y: list[Any], queries: Matrix, k: int, scale: bool) -> list[Any]:
    """Each query's label, or None where it meets a tie in distance or in the vote."""
    if scale:
        stats = column_stats(X)
        X, queries = standardize(X, *stats), standardize(queries, *stats)
    winners = []
    for query in queries:
        gaps = [math.dist(row, query) for row in X]
        order = neighbors.by_distance(gaps)
        top = neighbors.leaders(y[i] for i in order[:k])
        is_clear = len(top) == 1 and neighbors.apart(gaps[i] for i in order[: k + 1])
        winners.append(top[0] if is_clear else None)
    return winners


def _ordinary_column(rng: Random) -> Callable[[], float]:
    low, high, unit = rng.choice([(0, 20, 1), (-20, 20, 10), (100, 190, 1), (-90, 90, 0.1)])
    skew = rng.choice([1, 1, 3])  # a skewed column's range and std are far out of proportion
    return lambda: round((low + round((high - low) * rng.random() ** skew)) / unit, 1)


def _extreme_column(rng: Random) -> Callable[[], float]:
    base, unit = rng.choice([(0, 1e-6), (0, 1e6), (99_999_000, 1), (0, 1)])
    return lambda: float(f"{base + rng.randint(1, 20) * unit:.8g}")


def _distant_column(rng: Random) -> Callable[[], float]:
    """Values whose squares round by more than the squares of their differences."""
    base = rng.choice([9e7, -6e7])
    return lambda: base + rng.randint(1, 20) / 16


def _fine_column(rng: Random) -> Callable[[], float]:
    unit = rng.choice([1, 1000])
    return lambda: rng.randint(-9999, 9999) / unit


def _wide_column(rng: Random) -> Callable[[], float]:
    return lambda: float(rng.randint(-9999, 9999))


class Task(NamedTuple):
    X: Matrix
    y: list[Any]
    queries: Matrix

    def without_ties(self, *settings: tuple[int, bool]) -> "Task":
        verdicts = [clear_winners(*self, k, scale) for k, scale in settings]
        clear = [query for query, *labels in zip(self.queries, *verdicts) if None not in labels]
        return self._replace(queries=clear or self.queries)


def _task(rng: Random, n: int, width: int, n_queries: int, column: Column) -> Task:
    draws = [column(rng) for _ in range(width)]
    rows = rows_from([[draw() for _ in range(n + n_queries)] for draw in draws])
    for j in range(width):
        while len({row[j] for row in rows[:n]}) == 1:
            rows[0][j] = draws[j]()
    return Task(rows[:n], neighbors.labels(rng, n), rows[n:])


def _new_knn(rng: Random, variable: str, k: int, scale: bool) -> New:
    """Any of the ways to pass these settings."""
    ways = [New(variable, k, scale), New(variable, k=k, scale=scale), New(variable, k, scale=scale)]
    if scale:
        ways += [New(variable, k), New(variable, k=k)]
    if k == 3:
        ways += [New(variable) if scale else New(variable, scale=False)] * 4
    return rng.choice(ways)


def _knn_script(rng: Random, task: Task, k: int, scale: bool) -> Script:
    X, y, queries = task.without_ties((k, scale))
    return used_once(_new_knn(rng, "model", k, scale), (X, y), queries)


def _settings(rng: Random, n: int) -> tuple[int, bool]:
    return min(n - 1, rng.choice([1, 1, 3, 3, 3, rng.randint(2, 7)])), rng.random() < 0.7


def _ordinary_knn(rng: Random, n: int, width: int, n_queries: int) -> Script:
    task = _task(rng, n, width, n_queries, _ordinary_column)
    return _knn_script(rng, task, *_settings(rng, n))


def _borderline_knn(rng: Random, n: int, width: int) -> Script:
    """The queries that come closest to changing their label, which test the scaling hardest."""
    X, y, queries = _task(rng, n, width, 25, _ordinary_column)
    stats = column_stats(X)
    rows = standardize(X, *stats)

    def lead(query: Vector) -> float:
        (scaled,) = standardize([query], *stats)
        (gap, label), *rest = sorted(zip([math.dist(row, scaled) for row in rows], y))
        return -gap / max(1e-9, next(far for far, other in rest if other != label))

    return _knn_script(rng, Task(X, y, sorted(queries, key=lead)[:3]), 1, True)


def _extreme_knn(rng: Random, n: int) -> Script:
    k, scale = _settings(rng, n)
    column = _extreme_column if scale or rng.randrange(2) else _distant_column
    return _knn_script(rng, _task(rng, n, 2, 6, column), k, scale)


def _with_a_constant_column(rng: Random, n: int) -> Script:
    X, y, queries = _task(rng, n, 2, 5, _ordinary_column)
    at, value = rng.randrange(3), float(n * rng.randint(-2, 2))  # so that value / n is exact
    for row in X:
        row.insert(at, value)
    for row in queries:
        row.insert(at, value + rng.choice([0, 1, -3]))
    return _knn_script(rng, Task(X, y, queries), rng.choice([1, 3]), True)


def _refitted_knn(rng: Random, n: int) -> Script:
    """Fits on new rows, on new labels and on another width, with old queries asked again."""
    k, scale = _settings(rng, n)
    first, second, third = (_task(rng, n, width, 4, _ordinary_column) for width in (2, 2, 3))
    second = second._replace(queries=second.queries + first.queries)
    relabelled = second._replace(y=second.y[1:] + second.y[:1])
    calls: list[Call] = [_new_knn(rng, "model", k, scale)]
    for task in (first, second, rng.choice([relabelled, third])):
        X, y, queries = task.without_ties((k, scale))
        calls += [Method("model.fit", X, y), Method("model.predict", queries)]
    return Script(*calls, Method("model.predict", queries[::-1]))


def _two_knns(rng: Random, n: int) -> Script:
    settings = [(1, True), (3, rng.random() < 0.7)]
    rng.shuffle(settings)
    a, b = (_task(rng, n, 2, 4, _ordinary_column).without_ties(each) for each in settings)
    return Script(
        _new_knn(rng, "first", *settings[0]),
        _new_knn(rng, "second", *settings[1]),
        Method("first.fit", a.X, a.y),
        Method("second.fit", b.X, b.y),
        Method("first.predict", a.queries),
        Method("second.predict", b.queries),
    )


def large_knn(rng: Random, n: int, n_queries: int, k: int) -> Script:
    task = _task(rng, n, rng.choice([2, 3, 6]), n_queries, _fine_column)
    task.X[-1][0] *= 200  # so that the statistics are wrong without the last row
    task.queries.append(task.X[-1][:])
    return _knn_script(rng, task, k, True)


def crowded_knn(rng: Random, n: int, n_queries: int, k: int) -> Script:
    """Queries all over many rows, so that a search which skips regions skips a wrong one."""
    return _knn_script(rng, _task(rng, n, 2, n_queries, _wide_column), k, False)


_plain_knns = shaped(
    _ordinary_knn, st.integers(2, 10), st.sampled_from([2, 1, 2, 3, 4]), st.integers(1, 5)
)
_borderline_knns = shaped(_borderline_knn, st.integers(4, 10), st.integers(2, 3))
ordinary_knns = st.integers(0, 3).flatmap(lambda way: _plain_knns if way < 3 else _borderline_knns)
extreme_knns = shaped(_extreme_knn, st.integers(3, 7))
knns_with_a_constant_column = shaped(_with_a_constant_column, st.integers(4, 8))
refitted_knns = shaped(_refitted_knn, st.integers(4, 6))
pairs_of_knns = shaped(_two_knns, st.integers(4, 6))
large_knns = shaped(lambda rng, n: large_knn(rng, n, 5, rng.choice([1, 3])), st.integers(260, 400))


def cut_quality(y: list[int], scores: Vector, tau: float, metric: str) -> Fraction:
    predicted = [int(score >= tau) for score in scores]
    if metric == "accuracy":
        return Fraction(sum(a == b for a, b in zip(y, predicted)), len(y))
    return Fraction(2 * sum(a * b for a, b in zip(y, predicted)), sum(y) + sum(predicted))


def best_cuts(y: list[int], scores: Vector, metric: str) -> Vector:
    """The scores that do best as tau, from the lowest to the highest."""
    quality = {tau: cut_quality(y, scores, tau, metric) for tau in sorted(scores)}
    best = max(quality.values())
    return [tau for tau in quality if quality[tau] == best]


def scores_exactly(x: Vector) -> bool:
    """Whether every way to compute w·x plus a bias gives the same float, whatever the weights.

    That takes at most one feature that is not 0, and a power of two: one sum is all that rounds.
    """
    mantissas = [abs(math.frexp(value)[0]) for value in x if value]
    return mantissas in ([], [0.5])


class TunedFit:
    """The optimum for some training rows, and what can fairly be asked of a fit near it."""

    def __init__(self, X: Matrix, w: Vector) -> None:
        self._w = w
        columns = list(zip(*add_bias(X)))
        units = [[float(i == j) for j in range(len(X))] for i in range(len(X))]
        # How the weights move when one training row's score does.
        self._responses = [response[:-1] for response in least_squares(columns, units)]

    def score(self, x: Vector) -> float:
        return dot(self._w, [*x, 1.0])

    def is_above(self, high: Vector, low: Vector) -> bool:
        """Whether `high` outscores `low` by the gap, and still does under any accepted fit."""
        gap = self.score(high) - self.score(low)
        if gap < SCORE_GAP * 1.001:
            return False
        step = list(map(sub, high, low))
        return gap > 0.01 * sum(abs(dot(step, response)) for response in self._responses)

    def beside(self, X_val: Matrix, cuts: Vector) -> Matrix:
        """The validation rows from just below the lowest of the cuts to the highest."""
        ranked = sorted(X_val, key=self.score)
        places = [place for place, row in enumerate(ranked) if self.score(row) in cuts]
        return ranked[max(0, places[0] - 1) : places[-1] + 1]

    def cuts_exactly(self, X_val: Matrix, cuts: Vector) -> bool:
        """Whether the labels stay the same if two dot products that round differently are mixed.

        Tau is a row's own score, and may meet that score again as computed by another function,
        such as the substitute for a broken `predict`.
        """
        return all(map(scores_exactly, self.beside(X_val, cuts)))

    def can_be_asked(self, x: Vector, X_val: Matrix, cuts: Vector) -> bool:
        """Whether x is a validation row, or clear of all those beside a best cut."""
        beside = self.beside(X_val, cuts)
        return (
            x in X_val
            or all(self.is_above(x, row) for row in beside)
            or all(self.is_above(row, x) for row in beside)
        )


class Tuning(NamedTuple):
    training: tuple[Matrix, list[int], Matrix, list[int]]
    new_rows: Matrix


def _random_rows(rng: Random, n: int, width: int) -> Matrix:
    return [[rng.randint(-20, 20) / 20 for _ in range(width)] for _ in range(n)]


def _exact_rows(rng: Random, n: int, width: int) -> Matrix:
    rows = [[0.0] * width for _ in range(n)]
    for row in rows:
        row[rng.randrange(width)] = rng.choice([1, -1]) * rng.choice([1.0, 0.5, 0.25, 0.125])
    return rows


def _steep_rows(rng: Random, width: int) -> tuple[Matrix, list[int], Vector]:
    """Easy training rows whose scores spread far enough for several validation rows."""
    while True:
        rows, y = class_rows(rng, 12, bias=True)
        if len(rows[0]) == width + 1 and len(rows) <= 13:
            w = fit_logistic(rows, y)
            if 0.6 < sum(map(abs, w[:-1])) < 3:
                return [row[:-1] for row in rows], y, w


def _tuning(rng: Random, width: int, metric: str) -> Tuning:
    """A task with one best cut, which is not the best for the other metric."""
    other = "accuracy" if metric == "f1" else "f1"
    while True:
        X, y, w = _steep_rows(rng, width)
        fit = TunedFit(X, w)
        X_val: Matrix = []
        for x in _exact_rows(rng, 4, width) + _random_rows(rng, 30, width):
            if len(X_val) < 8 and all(fit.is_above(x, v) or fit.is_above(v, x) for v in X_val):
                X_val.append(x)
        rng.shuffle(X_val)
        scores = list(map(fit.score, X_val))
        for _ in range(40):
            y_val = [rng.randrange(2) for _ in X_val]
            if len(set(y_val)) < 2:
                continue
            cuts = best_cuts(y_val, scores, metric)
            beats_all_zeros = cut_quality(y_val, scores, cuts[0], metric) > cut_quality(
                y_val, scores, math.inf, metric
            )
            is_all_ones = cuts == [min(scores)]
            if len(cuts) > 1 or not beats_all_zeros or (is_all_ones and rng.random() < 0.9):
                continue
            rivals = best_cuts(y_val, scores, other)
            if len(rivals) == 1 and rivals != cuts and fit.cuts_exactly(X_val, cuts):
                rows = [x for x in _random_rows(rng, 40, width) if fit.can_be_asked(x, X_val, cuts)]
                # The rows closest to the cut are the first to show a tilted boundary.
                rows.sort(key=lambda x: abs(fit.score(x) - cuts[0] + SCORE_GAP / 2))
                return Tuning((X, y, X_val, y_val), rows[:8] + rows[-1:])


def _new_tuned(rng: Random, variable: str, metric: str) -> New:
    ways = [New(variable, metric), New(variable, metric=metric)]
    return rng.choice([*ways, New(variable), New(variable)] if metric == "f1" else ways)


def _predictions(variable: str, task: Tuning) -> list[Call]:
    return [Method(f"{variable}.predict", rows) for rows in (task.training[2], task.new_rows)]


def ordinary_tuned(rng: Random, width: int, metric: str) -> Script:
    task = _tuning(rng, width, metric)
    fit = Method("model.fit", *task.training)
    return Script(_new_tuned(rng, "model", metric), fit, *_predictions("model", task))


def refitted_tuned(rng: Random, first_width: int, metric: str) -> Script:
    calls: list[Call] = [_new_tuned(rng, "model", metric)]
    for width in (first_width, 2):
        task = _tuning(rng, width, metric)
        calls += [Method("model.fit", *task.training), *_predictions("model", task)]
    return Script(*calls)


def _two_tuned(rng: Random) -> Script:
    metrics = rng.sample(["f1", "accuracy"], 2)
    a, b = (_tuning(rng, 2, metric) for metric in metrics)
    return Script(
        _new_tuned(rng, "first", metrics[0]),
        _new_tuned(rng, "second", metrics[1]),
        Method("first.fit", *a.training),
        Method("second.fit", *b.training),
        *_predictions("first", a),
        *_predictions("second", b),
    )


_metrics = st.sampled_from(["f1", "accuracy"])
ordinary_tuneds = shaped(ordinary_tuned, st.sampled_from([1, 2, 2, 2, 2, 2]), _metrics)
refitted_tuneds = shaped(refitted_tuned, st.integers(1, 2), _metrics)
pairs_of_tuneds = shaped(_two_tuned)
