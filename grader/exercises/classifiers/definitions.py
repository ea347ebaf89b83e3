"""Exercises that put a whole classifier together."""

import math
from itertools import combinations
from random import Random
from typing import Any, Self

from grader.authoring import Check, Exercise, Expectation, Method, New, Script, one_of, require
from grader.exercises.classifiers import inputs, mistakes, working
from grader.exercises.classifiers.inputs import used_once
from grader.exercises.knn.label_checks import label_checks
from grader.exercises.selection.inputs import rows_from
from grader.exercises.shared import diagnosed_by
from grader.exercises.shared.fits import CPU_SECONDS, easy_logistic_optimum
from grader.exercises.shared.numbers import Matrix, Vector, require_in_range
from reference import classifiers
from reference.logistic import add_bias

_REFIT = "forgets the first fit after a second"
_INSTANCES = "keeps instances apart"


class _FairKNN:
    def __init__(self, k: int = 3, scale: bool = True) -> None:
        self.k, self.scale = k, scale

    def fit(self, X: Matrix, y: list[Any]) -> Self:
        require_in_range(*X)
        n = len(X)
        require(self.k <= n)
        for column in zip(*X):
            if self.scale and len(set(column)) == 1:
                # A mean that is off by rounding would give the column a tiny std, and a huge say.
                means = {sum(column) / n, sum(column) * (1 / n), sum(x / n for x in column)}
                require(means == {column[0]} and column[0].is_integer())
        self.X, self.y = X, y
        return self

    def predict(self, X: Matrix) -> list[Any]:
        require_in_range(*X)
        winners = inputs.clear_winners(self.X, self.y, X, self.k, self.scale)
        require(None not in winners)
        return winners


class _FairTuned:
    def __init__(self, metric: str = "f1") -> None:
        self.metric = metric

    def fit(self, X_train: Matrix, y_train: list[int], X_val: Matrix, y_val: list[int]) -> Self:
        require(set(y_train) == set(y_val) == {0, 1})
        self.X_val = X_val
        self.model = inputs.TunedFit(X_train, easy_logistic_optimum(add_bias(X_train), y_train))
        ranked = sorted(X_val, key=self.model.score)
        require(all(self.model.is_above(high, low) for low, high in combinations(ranked, 2)))
        scores = list(map(self.model.score, X_val))
        self.cuts = inputs.best_cuts(y_val, scores, self.metric)
        best, all_zeros = (
            inputs.cut_quality(y_val, scores, tau, self.metric) for tau in (self.cuts[0], math.inf)
        )
        require(best > all_zeros and self.model.cuts_exactly(X_val, self.cuts))
        return self

    def predict(self, X: Matrix) -> Expectation:
        require(X and all(abs(value) <= 1 for x in X for value in x))
        require(all(self.model.can_be_asked(x, self.X_val, self.cuts) for x in X))
        return one_of([int(self.model.score(x) >= tau) for x in X] for tau in self.cuts)


def _floats(rows: list[Any]) -> Matrix:
    """Rows from lists of numbers, where a bare number is a row of one column."""
    return [list(map(float, row)) if isinstance(row, list) else [float(row)] for row in rows]


def _knn(X: list[Any], y: Any, queries: list[Any], *args: Any, **kwargs: Any) -> Script:
    return used_once(New("model", *args, **kwargs), (_floats(X), list(y)), _floats(queries))


def _fit(variable: str, X: list[Any], y: Any) -> Method:
    return Method(f"{variable}.fit", _floats(X), list(y))


def _predict(variable: str, queries: list[Any]) -> Method:
    return Method(f"{variable}.predict", _floats(queries))


# The optimum's score is x · ln 2.
_RISING = _floats([-1, -1, -1, 1, 1, 1]), [0, 0, 1, 0, 1, 1]
_FALLING = _RISING[0], [1, 1, 0, 1, 0, 0]
_FOUR = [-1, -0.5, -0.25, 0.5]
_FIVE = [-1, -0.5, 0, 0.5, 1]


def _tuned(
    training: tuple[list[Any], list[int]],
    X_val: list[Any],
    y_val: list[int],
    *metric: str,
    queries: list[Any] | None = None,
) -> Script:
    rows = _floats(training[0]), training[1], _floats(X_val), y_val
    return used_once(New("model", *metric), rows, _floats(queries or X_val))


def _tune(variable: str, training: tuple[Matrix, list[int]], y_val: list[int]) -> Method:
    return Method(f"{variable}.fit", *training, _floats(_FIVE), y_val)


def _tilted(first: Vector, second: Vector, y: list[int], X_val: Matrix, query: Vector) -> Script:
    """Two training columns, and a query above the cut that the wrong weights put below it."""
    return _tuned((rows_from([first, second]), y), X_val, [1, 0], queries=[*X_val, query])


# Tuning tau hides most errors in the weights. Each of these tasks exposes one.
_TILTED = [
    # No bias column.
    _tilted(
        [1, 0, 1, -1, -1, 1, 1, 0],
        [-0.5, 1, 1, 1, 1, -0.5, 0, 0.5],
        [1, 1, 0, 0, 1, 1, 1, 0],
        [[1, 0], [0, 1]],
        [-1, 0.3],
    ),
    # Least squares.
    _tilted(
        [0, 1, -0.5, -0.5, 0, -0.5, -1, -1, -1, 1, -1],
        [-0.5, -1, -0.5, 0.5, -1, 0.5, 0.5, 0.5, -1, -1, -1],
        [0, 0, 0, 1, 0, 1, 1, 0, 0, 0, 1],
        [[0, 1], [1, 0]],
        [-1, -0.2],
    ),
    # Balanced class weights.
    _tilted(
        [1, 1, -1, 0, -1, 1, 1, 0.5, 1, 1, 1],
        [0.5, 0, 0, -0.5, -1, 0, 0, -0.5, 0, 0, 0.5],
        [0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0],
        [[0, -1], [1, 0]],
        [1, 1],
    ),
    # Descent that stops after 100 steps or fewer.
    _tilted(
        [-1, -1, 0.5, 0, -0.5, -0.5, -0.5, 1, 1, -1, 0.5],
        [0.5, 1, 0.5, 0.5, 0.5, 0.5, 0.5, 1, 0, 1, 1],
        [0, 1, 0, 1, 1, 1, 1, 0, 1, 1, 1],
        [[0, 0.5], [1, 0]],
        [1, -0.7],
    ),
    # A penalty term.
    _tilted(
        [0, -1, 0.5, -1, -0.5, -1, 1, 0.5, 1, 1, 1],
        [-0.5, 1, 0, 0, 0.5, 1, -1, 0, -1, -1, -1],
        [0, 0, 1, 1, 0, 0, 1, 0, 1, 1, 1],
        [[1, 0], [0, 1]],
        [-1, 0.1],
    ),
]
_DIAGONAL = [[0, 0], [1, 100]]

EXERCISES = [
    Exercise(
        classifiers.KNNClassifier,
        inputs=inputs.ordinary_knns,
        always_try=[
            _knn(_DIAGONAL, [0, 1], [[0, 60]], k=1),
            _knn(_DIAGONAL, [0, 1], [[0, 60]], k=1, scale=False),
            _knn([10, 20], [0, 1], [12, 19], 1),
            _knn([10, 20], [0, 1], [11, 12], 1),
            _knn([1, 2, 4, 8, 16], [0, 1, 1, 0, 0], [0]),
            _knn([1, 2, 4, 8], [0, 1, 1, 0], [0], 1),
            _knn([[3, 3], [0, 5]], [0, 1], [[0, 0]], 1, False),
            _knn([[0, 0], [2, 2]], [0, 1], [[0, 3], [0, 50]], 1),
            _knn([[4, 1], [9, 2], [1, 3]], [0, 0, 1], [[6, 3]], 1),
            _knn([[4, 2], [7, 1], [6, 2], [0, 1], [6, 9]], [0, 0, 0, 0, 1], [[0, 8]], 1),
        ],
        cases=165,
        checks=[
            Check(
                "handles constant columns, one row, k = n and repeated queries",
                inputs.knns_with_a_constant_column,
                always_try=[
                    _knn([[0, 4], [2, 4]], [0, 1], [[0, 4], [3, 7]], 1),
                    _knn([[1, 2]], [0], [[3, 5]], 1),
                    _knn([[1, 2]], [0], [[1, 2]], 1, False),
                    _knn([1, 2, 4], [0, 1, 1], [0]),
                    _knn([1, 2, 4, 8], [0, 1, 2, 2], [0, 1], 4),
                    _knn([1, 2, 4, 8, 16], [0, 1, 2, 2, 0], [0], 4),
                    _knn([1, 2, 4, 8], [0, 1, 1, 0], [1, 8], 3),
                    _knn([1, 3], [0, 1], [3, 1, 1, 3, 3], 1),
                    _knn([1, 2, 4, 8], [0, 0, 0, 0], [0]),
                ],
                cases=15,
            ),
            *label_checks(
                inputs.ordinary_knns,
                [
                    _knn(_DIAGONAL, [0, 1], [[0, 60]], k=1),
                    _knn([1, 2, 4, 8], [0, 1, 2, 2], [0, 1], 4),
                    _knn([1, 2, 4, 8, 16], [0, 1, 2, 2, 0], [0], 4),
                    _knn([1, 3, 9], [0, 1, 2], [3, 1, 9], 1),
                ],
            ),
            Check(
                "handles tiny and huge columns, and nearly equal distances",
                inputs.extreme_knns,
                always_try=[
                    _knn([[0, 0], [2e-6, 2]], [0, 1], [[2e-6, 2e-5], [2e-6, -2e-5]], 1),
                    _knn([[99_999_999, 0], [1e8, 2]], [0, 1], [[1e8, 0.5], [1e8, -0.5]], 1),
                    _knn([[0, 0], [2, 2]], [0, 1], [[500, -300], [300, -500]], 1),
                    _knn([1e-6, 4e-6], [0, 1], [2e-6, 3e-6], 1, False),
                    _knn([0, 2e7, 9e7], [0, 1, 1], [-1e7], 3, False),
                    *(
                        _knn([far, far + 0.25], [0, 1], [far + 0.0625, far + 0.1875], 1, False)
                        for far in (9e7, -7e7, 3e7)
                    ),
                    _knn([[9e7, 0], [9e7, 0.5]], [0, 1], [[9e7, 0.1], [9e7, 0.4]], 1, False),
                ],
                cases=20,
            ),
            Check(
                _REFIT,
                inputs.refitted_knns,
                always_try=[
                    Script(
                        New("model", 1),
                        _fit("model", [0, 9], [0, 1]),
                        _predict("model", [1]),
                        _fit("model", [3, 9], [1, 0]),
                        _predict("model", [1]),
                    ),
                    Script(
                        New("model", 1),
                        _fit("model", [[0, 0], [1, 1]], [0, 1]),
                        _fit("model", _DIAGONAL, [0, 1]),
                        _predict("model", [[0, 60]]),
                    ),
                ],
                cases=12,
            ),
            Check(
                _INSTANCES,
                inputs.pairs_of_knns,
                always_try=[
                    Script(
                        New("first", 1),
                        New("second", 1),
                        _fit("first", [0, 9], [0, 1]),
                        _fit("second", [0, 9], [1, 0]),
                        _predict("first", [1]),
                        _predict("second", [1]),
                    )
                ],
                cases=10,
            ),
            Check(
                "handles hundreds of rows",
                inputs.large_knns,
                always_try=[
                    _knn([*range(400)], [0] * 398 + [1, 1], [400, 0]),
                    inputs.large_knn(Random(1), 8, 300, 3),
                    inputs.large_knn(Random(2), 100, 10, 31),
                    inputs.crowded_knn(Random(32), 100, 40, 3),
                    inputs.crowded_knn(Random(4), 84, 20, 19),
                ],
                cases=3,
            ),
        ],
        expect=_FairKNN,
        **diagnosed_by(mistakes.KNN_CLASSIFIER),
        working=working.KNNClassifier,
        hints=[
            "kNN learns nothing but its data. What must `fit` remember for `predict`?",
            "With `scale`, `fit` keeps the training rows' means and stds, and the rows as "
            "standardised by them. Store all of it on `self`, and return `self`.",
            "`predict` standardises its rows with the stored statistics, never with new ones, "
            "and then asks `knn_classify` about each row.",
        ],
        needs=[
            "distances.l2_distance",
            "distances.minkowski_distance",
            "knn.knn_classify",
            "knn.knn_proba",
            "selection.column_stats",
            "selection.standardize",
        ],
    ),
    Exercise(
        classifiers.TunedLogisticClassifier,
        inputs=inputs.ordinary_tuneds,
        always_try=[
            _tuned(_RISING, _FOUR, [0, 1, 1, 1]),
            _tuned(_FALLING, _FIVE, [1, 0, 0, 1, 0]),
            _tuned(_FALLING, _FIVE, [1, 0, 0, 1, 0], "accuracy"),
            _tuned(_RISING, [-1, 0.5, 1], [0, 0, 1], "f1"),
            _tuned(_RISING, _FIVE, [0, 1, 0, 0, 0], "f1"),
            # F1 has one best cut in each of these, and other blends of its two parts have another.
            _tuned(_RISING, _FIVE, [1, 0, 0, 0, 1]),
            _tuned(_RISING, _FIVE, [0, 1, 0, 1, 1]),
            _tuned(_RISING, [-1, -0.7, -0.4, 0, 0.25, 0.5, 1], [1, 0, 0, 0, 0, 1, 0]),
            _tuned(_RISING, [-1, -0.8, 0.8, 1], [1, 1, 0, 0]),
            *_TILTED,
        ],
        cases=10,
        checks=[
            Check(
                "handles tied cuts, and a best cut at either end",
                always_try=[
                    _tuned(_RISING, _FOUR, [0, 1, 0, 1], "accuracy"),
                    _tuned(_RISING, [-0.5, 0, 0.5], [1, 1, 0], queries=[-1, -0.5, 0.5, 0.5, 1]),
                    _tuned(_RISING, [-0.25, 0], [0, 1], queries=[0.2, -0.4, 0, -0.25] * 75),
                ],
            ),
            Check(
                _REFIT,
                inputs.refitted_tuneds,
                always_try=[
                    Script(
                        New("model"),
                        _tune("model", _RISING, [0, 0, 0, 0, 1]),
                        _predict("model", _FIVE),
                        _tune("model", _RISING, [0, 1, 0, 1, 1]),
                        _predict("model", _FIVE),
                        _tune("model", _FALLING, [1, 0, 1, 1, 0]),
                        _predict("model", _FIVE),
                    )
                ],
                cases=2,
            ),
            Check(
                _INSTANCES,
                inputs.pairs_of_tuneds,
                always_try=[
                    Script(
                        New("first"),
                        New("second", metric="accuracy"),
                        _tune("first", _RISING, [0, 1, 0, 0, 1]),
                        _tune("second", _FALLING, [1, 0, 0, 1, 0]),
                        _predict("first", _FIVE),
                        _predict("second", _FIVE),
                    )
                ],
                cases=1,
            ),
        ],
        expect=_FairTuned,
        **diagnosed_by(mistakes.TUNED_LOGISTIC_CLASSIFIER),
        working=working.TunedLogisticClassifier,
        hints=[
            "`fit` has two stages: the training rows give w, and the validation rows give tau.",
            "Every row needs the bias column before it is scored, in `fit` and in `predict` alike.",
            "Use `fit_logistic` for w. Give `best_threshold` the validation scores both as scores "
            "and as candidates. In `predict`, compute scores in just the same way.",
        ],
        needs=[
            "logistic.add_bias",
            "logistic.predict",
            "logistic.predict_proba",
            "logistic.fit_logistic",
            "logistic.nll_gradient",
            "logistic.gradient_descent",
            "metrics.accuracy",
            "metrics.f1_score",
            "imbalance.apply_threshold",
            "imbalance.best_threshold",
        ],
        cpu_seconds=CPU_SECONDS,
    ),
]
