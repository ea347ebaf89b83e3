"""Exercises on scaling, holding rows out, and choosing k."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from grader.answers import TOLERANCE, close
from grader.authoring import Check, Exercise, Expectation, Script, one_of, require, satisfying
from grader.authoring.cases import Case
from grader.exercises.knn.inputs import CUBED, EUCLIDEAN, LAST_COLUMN, SQUARED, Distance
from grader.exercises.knn.label_checks import label_checks
from grader.exercises.selection import inputs, laws, mistakes, working
from grader.exercises.selection.inputs import Folds, Validations
from grader.exercises.shared import diagnosed_by
from grader.exercises.shared.laws import answers_agree
from grader.exercises.shared.numbers import (
    Matrix,
    Vector,
    constructed,
    fair_sum,
    require_in_range,
    require_no_cancellation,
    seeded,
)
from reference import selection

_RELATED = "is right when one argument changes between calls"
_HUNDREDS = "handles hundreds of rows"
_IGNORES_THE_SEED = (
    "The split does not follow `seed`. The same seed must give the same split, and other seeds "
    "must hold out other rows. Shuffle with a generator that starts from `seed`."
)


def _fair_stats(X: Matrix) -> tuple[Vector, Vector]:
    require_in_range(*X)
    means, stds = selection.column_stats(X)
    for column, std in zip(zip(*X), stds):
        # Dividing each value first is the least exact of the usual ways to take a mean.
        parts = [x / len(X) for x in column]
        fair_sum(parts)
        rough = math.dist(column, [sum(parts)] * len(X)) / math.sqrt(len(X))
        require(close(rough, std, TOLERANCE / 10, TOLERANCE / 10))
    return means, stds


def _fair_rows(X: Matrix, means: Vector, stds: Vector) -> Matrix:
    require_in_range(*X, means, stds)
    rows = selection.standardize(X, means, stds)
    for row in rows:
        for value, mean, std in zip(row, means, stds):
            require_no_cancellation(value, abs(mean) / (std or 1.0))
    return rows


def _any_split(n: int, n_val: int, n_test: int, seed: int) -> Expectation:
    sizes = [n - n_val - n_test, n_val, n_test]
    text = "three lists of {}, {} and {} indices that hold".format(*sizes)
    example = selection.split_indices(n, n_val, n_test, seed)
    return satisfying(laws.is_split, sizes, example=example, text=f"{text} each of range({n}) once")


def _any_folds(n: int, n_folds: int) -> Expectation:
    text = f"{n_folds} lists that hold each of range({n}) once, and differ in size by at most 1"
    example = selection.k_fold(n, n_folds)
    return satisfying(laws.is_even_partition, n, n_folds, example=example, text=text)


def _fair_accuracies(
    X: list[Any], y: list[Any], candidates: list[int], folds: Folds, distance: Distance
) -> dict[int, Fraction]:
    require(max(candidates) <= len(X) - max(map(len, folds)))
    ranked = inputs.ranked_training_rows(X, folds, distance)
    require(inputs.has_no_distance_tie(ranked, max(candidates)))
    accuracies = {k: inputs.exact_accuracy(ranked, y, k, folds) for k in candidates}
    require(None not in accuracies.values())
    return {k: accuracy for k, accuracy in accuracies.items() if accuracy is not None}


def _fair_accuracy(X: list[Any], y: list[Any], k: int, folds: Folds, distance: Distance) -> float:
    return float(_fair_accuracies(X, y, [k], folds, distance)[k])


def _any_best_k(*arguments: Any) -> Expectation:
    accuracies = _fair_accuracies(*arguments)
    best = max(accuracies.values())
    require(all(each == best or best - each > TOLERANCE for each in accuracies.values()))
    return one_of((k for k, accuracy in accuracies.items() if accuracy == best), exact=True)


def _on_a_line(line: Sequence[float], y: Sequence[Any], k: Any, folds: Folds) -> tuple[Any, ...]:
    return [[float(x)] for x in line], list(y), k, folds, EUCLIDEAN


def _each_alone(n: int) -> Folds:
    return [[i] for i in range(n)]


def _at_extreme_scales(k: Any) -> list[Case]:
    """The same labels in clusters and interleaved, so that only the distances tell which."""
    y = [0, 0, 0, 0, 1, 1]
    return [
        ([[step * unit] for step in steps], y, k, _each_alone(6), distance)
        for steps in ([1, 2, 4, 8, 20, 23], [1, 4, 13, 23, 2, 8])
        for unit, distance in [(1e-6, EUCLIDEAN), (1e-5, SQUARED), (4e6, EUCLIDEAN), (4e6, CUBED)]
    ]


def _with_twins(k: Any) -> Case:
    """Every point has a copy in the other fold."""
    return _on_a_line([0, 1, 3, 7] * 2, [0, 1, 0, 0] * 2, k, [[0, 1, 2, 3], [4, 5, 6, 7]])


def _won_by_two_of_four(k: Any) -> Case:
    """The second fold's rows get the votes 0, 1, 2, 2, 0, so only k = 4 is right about them."""
    line = [5, 4, 3, 2, 1, 11, 12, 13, 14, 15]
    return _on_a_line(line, [0, 1, 2, 2, 0, 2, 2, 2, 2, 2], k, [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]])


def _small_clusters(k: Any) -> list[Case]:
    ys = [0, 0, 1, 1], [0, 1, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]
    return [_on_a_line([0, 1, 5, 7], y, k, _each_alone(4)) for y in ys]


_SCORED, _CHOSEN = Validations(choosing=False), Validations(choosing=True)
# Standardising these would change every row's nearest neighbour.
_UNSCALED = [[0.0, 0.0], [21.0, 0.0], [9.0, 1.0], [32.0, 1.0]]
# k = 1, 3 and 5 get 10, 8 and 5 of these rows right.
_CLUSTERS = [-31, -30, 0, 1, 3, 7, 15, 100, 101, 103], [1, 1, 0, 0, 0, 0, 0, 1, 1, 1]
_ZIGZAG = [[0.0, 0.0], [20.0, 1.0], [1.0, 5.0], [22.0, 7.0]]

EXERCISES = [
    Exercise(
        selection.column_stats,
        inputs=constructed(inputs.varied_rows, 9),
        always_try=[([[1.0], [5.0]],), ([[0.0], [0.0], [3.0]],), ([[0.0, 100.0], [2.0, 300.0]],)],
        cases=160,
        checks=[
            Check(
                "handles constant columns and a single row",
                seeded(inputs.flat_rows, 7),
                always_try=[([[5.0]],), ([[5.0], [5.0]],), ([[0.1]] * 3,), ([[0.0, -2.0]],)],
            ),
            Check(
                "handles tiny values, and huge ones that are close together",
                seeded(inputs.extreme_rows, 6),
                always_try=[
                    ([[99_999_999.0], [1e8]],),
                    ([[1e-5], [3e-5]],),
                    ([[1e8], [-5e7]],),
                    ([[1.0], [1.00001]],),
                ],
            ),
            Check(_RELATED, seeded(inputs.related_rows, 3), cases=6),
            Check(
                "does not depend on the order of the rows",
                seeded(inputs.reordered_rows, 6),
                cases=8,
                law=answers_agree,
            ),
            Check(
                _HUNDREDS,
                seeded(inputs.varied_rows),
                always_try=[([[float(j), j * 3.0 + 1] * 20 for j in range(3)],)],
                cases=4,
            ),
        ],
        expect=_fair_stats,
        **diagnosed_by(mistakes.COLUMN_STATS),
        working=working.column_stats,
        hints=[
            "Work on one column at a time. Column j is entry j of every row.",
            "Find the column's mean first, then look at how far each value lies from it.",
            "The standard deviation is the square root of the mean of those squared differences.",
        ],
    ),
    Exercise(
        selection.standardize,
        inputs=constructed(inputs.scalings, 7),
        always_try=[
            ([[7.0]], [1.0], [2.0]),
            ([[4.0, 7.0], [0.0, 4.0], [2.0, 1.0]], [1.0, 5.0], [2.0, 0.5]),
            ([[1.0], [3.0]], [2.0], [1.0]),
            ([[5.0]], [0.0], [2.0]),
            ([[5.0]], [2.0], [1.0]),
        ],
        cases=160,
        checks=[
            Check(
                "only centres a column whose std is 0",
                seeded(inputs.scalings_with_zero, 4),
                always_try=[([[7.0]], [5.0], [0.0]), ([[5.0], [3.0]], [5.0], [0.0])],
            ),
            Check(
                "handles tiny and huge values",
                seeded(inputs.extreme_scalings),
                always_try=[([[3e-6]], [1e-6], [1e-6]), ([[1e8]], [-1e8], [1e-6])],
            ),
            Check(_RELATED, seeded(inputs.related_scalings, 3), cases=6),
            Check(
                _HUNDREDS,
                seeded(inputs.scalings),
                always_try=[([[float(j) for j in range(40)]], [1.0] * 40, [2.0] * 40)],
                cases=4,
            ),
        ],
        expect=_fair_rows,
        **diagnosed_by(mistakes.STANDARDIZE),
        working=working.standardize,
        hints=[
            "Each value needs only the mean and the std of its own column.",
            "Build a new list for every row, so that X stays as it was.",
            "Subtract the mean in every case. Then divide by the std, unless it is 0.",
        ],
    ),
    Exercise(
        selection.split_indices,
        inputs=inputs.splits,
        always_try=[
            *[(3, 1, 1, 1), (4, 1, 2, 1), (6, 2, 1, 0), (10, 3, 2, 0), (49, 1, 2, 1)],
            Script((12, 3, 4, 1), (12, 3, 4, 1)),
            inputs.split_by_many_seeds(20, 4, 3, 1),
        ],
        cases=170,
        law=laws.follows_the_seed,
        checks=[
            Check(
                "gives the same split for the same seed",
                inputs.repeated_splits,
                always_try=[inputs.repeated_split(12, 3, 4, seed) for seed in (1, 0)],
                cases=8,
                law=laws.repeats_for_the_same_arguments,
            ),
            Check(
                "holds out different rows for different seeds",
                inputs.splits_by_many_seeds,
                always_try=[
                    inputs.split_by_many_seeds(20, *sizes, 0) for sizes in [(4, 3), (1, 1), (10, 9)]
                ],
                cases=5,
                law=laws.varies_with_the_seed,
            ),
            Check(
                "handles an empty val or test, and still varies with the seed",
                inputs.splits_with_an_empty_part,
                always_try=[
                    (1, 0, 0, 1),
                    (2, 1, 0, 1),
                    (2, 0, 1, 1),
                    (5, 0, 0, 0),
                    inputs.split_by_many_seeds(20, 5, 0, 0),
                    inputs.split_by_many_seeds(20, 0, 5, 0),
                ],
                law=laws.varies_with_the_seed,
            ),
            Check(_HUNDREDS, inputs.large_splits, cases=5),
        ],
        expect=_any_split,
        **diagnosed_by({}, mistakes.SPLIT_SYMPTOMS | {laws.follows_the_seed: _IGNORES_THE_SEED}),
        hints=[
            "Think of shuffling a deck of n cards once, and cutting it into three piles.",
            "`random.Random(seed)` is a generator of your own, which does the same thing every "
            "time for the same seed.",
            "Shuffle the list of indices with it, then take three slices that meet end to end. "
            "Count from the front: a slice from -0 is the whole list.",
        ],
    ),
    Exercise(
        selection.k_fold,
        inputs=inputs.fold_counts,
        always_try=[(n, n_folds) for n in range(3, 16) for n_folds in range(2, n)],
        cases=130,
        checks=[
            Check("handles one index per fold", always_try=[(n, n) for n in (2, 3, 4, 7, 49, 300)]),
            Check(
                _RELATED,
                always_try=[
                    Script((7, 3), (7, 2), (8, 2), (7, 3)),
                    Script((12, 4), (4, 2), (9, 4)),
                ],
            ),
            Check(_HUNDREDS, inputs.large_fold_counts, always_try=[(599, 300)], cases=12),
        ],
        expect=_any_folds,
        **diagnosed_by({}, mistakes.FOLD_SYMPTOMS),
        working=working.k_fold,
        hints=[
            "Try 8 indices and 3 folds on paper. What sizes must the folds have?",
            "When n_folds does not divide n, each leftover index goes to a different fold.",
            "Deal the indices out like cards: one to each fold in turn, until none is left.",
        ],
    ),
    Exercise(
        selection.cross_val_accuracy,
        inputs=_SCORED.ordinary,
        always_try=[
            _on_a_line([0, 1, 3], [0, 0, 1], 1, [[0], [1, 2]]),
            _on_a_line([0, 1, 3], [1, 0, 0], 1, [[0, 2], [1]]),
            _on_a_line([0, 1, 5, 7], [0, 0, 1, 1], 1, [[0, 2], [1, 3]]),
            _on_a_line([0, 1, 3, 7, 12], [0, 0, 1, 1, 1], 1, [[0, 2, 4], [1, 3]]),
            _on_a_line([0, 1, 3, 7, 12], [0, 0, 1, 1, 1], 3, [[4, 0], [2], [1, 3]]),
            (_ZIGZAG, [0, 0, 1, 1], 1, [[0, 3], [1, 2]], LAST_COLUMN),
            (_UNSCALED, [0, 1, 0, 1], 1, _each_alone(4), EUCLIDEAN),
        ],
        cases=165,
        checks=[
            Check(
                "handles single-row folds, repeated points and a class missing from training",
                always_try=[
                    _on_a_line([0, 1], [0, 1], 1, _each_alone(2)),
                    _on_a_line([0, 1], [0, 0], 1, _each_alone(2)),
                    _on_a_line([0, 0, 5, 5], [0, 0, 1, 1], 1, [[0, 2], [1, 3]]),
                    _on_a_line([0, 0, 5, 5], [0, 1, 1, 1], 1, [[0, 2], [1, 3]]),
                    _on_a_line([0, 1, 5, 7], [0, 0, 1, 2], 1, [[0, 2], [1, 3]]),
                    _on_a_line([0, 1, 3, 7], [0, 0, 0, 1], 3, _each_alone(4)),
                    _with_twins(1),
                    _won_by_two_of_four(4),
                    *_at_extreme_scales(1),
                    *_at_extreme_scales(3),
                ],
            ),
            *label_checks(_SCORED.ordinary, _small_clusters(1)),
            Check("works on points that are strings", _SCORED.strings, cases=12),
            Check(_RELATED, _SCORED.related, cases=10),
            Check(
                "does not depend on the order of the rows or the folds",
                _SCORED.reordered,
                cases=6,
                law=answers_agree,
            ),
            Check(
                _HUNDREDS,
                _SCORED.medium,
                always_try=[
                    _SCORED.lopsided(300, [1]),
                    _SCORED.lopsided(50, [13]),
                    inputs.round_a_clock(),
                ],
                cases=3,
            ),
        ],
        expect=_fair_accuracy,
        **diagnosed_by(mistakes.CROSS_VAL_ACCURACY),
        working=working.cross_val_accuracy,
        hints=[
            "Each fold takes one turn as the validation set, while all the other rows train.",
            "For a fold, build the training points and their labels from the indices that are "
            "not in it. Then classify each of the fold's points with `knn_classify`.",
            "Divide a fold's correct predictions by that fold's size. Average these fractions.",
        ],
        needs=["knn.knn_classify", "knn.knn_proba", "metrics.accuracy"],
    ),
    Exercise(
        selection.choose_k,
        inputs=_CHOSEN.ordinary,
        always_try=[
            _on_a_line([0, 1, 5, 7], [0, 0, 1, 1], [1, 3], _each_alone(4)),
            _on_a_line([0, 1, 5, 7], [0, 0, 1, 1], [3, 1], _each_alone(4)),
            _on_a_line([0, 1, 3, 7], [0, 1, 0, 0], [1, 3], _each_alone(4)),
            _on_a_line([0, 1, 3, 7], [0, 1, 0, 0], [3, 1], _each_alone(4)),
            (_ZIGZAG, [0, 0, 1, 1], [3, 1], _each_alone(4), LAST_COLUMN),
            (_UNSCALED, [0, 1, 0, 1], [3, 1], _each_alone(4), EUCLIDEAN),
            _on_a_line([0, 1, 3, 7, 15, 40, 41], [0, 0, 0, 0, 0, 1, 1], [3, 1], _each_alone(7)),
            _on_a_line(*_CLUSTERS, [3, 5, 1], _each_alone(10)),
            _on_a_line(*_CLUSTERS, [1, 5, 3], _each_alone(10)),
            inputs.close_contest(6, [3, 1]),
            inputs.close_contest(6, [1, 3]),
        ],
        cases=170,
        checks=[
            Check(
                "handles one candidate, ties, close contests and an accuracy of 0",
                always_try=[
                    _on_a_line([0, 1], [0, 1], [1], _each_alone(2)),
                    _on_a_line([0, 1, 5, 7], [0, 0, 1, 1], [3], _each_alone(4)),
                    _on_a_line([0, 1, 5, 7], [0, 1, 0, 1], [3, 1], _each_alone(4)),
                    _on_a_line([0, 1, 3, 7], [0, 0, 0, 0], [3, 2], _each_alone(4)),
                    _on_a_line([0, 1, 5, 7], [0, 0, 1, 1], [3, 3, 1, 1], _each_alone(4)),
                    *_at_extreme_scales([5, 1]),
                    _with_twins([3, 1]),
                    _won_by_two_of_four([1, 4]),
                    _won_by_two_of_four([4, 1]),
                    inputs.close_contest(40, [3, 1]),
                    inputs.close_contest(40, [1, 3]),
                ],
            ),
            *label_checks(_CHOSEN.ordinary, _small_clusters([3, 1])),
            Check("works on points that are strings", _CHOSEN.strings, cases=10),
            Check(_RELATED, _CHOSEN.related, cases=12),
            Check(
                "handles hundreds of rows, and many candidates",
                _CHOSEN.medium,
                always_try=[
                    _CHOSEN.lopsided(300, [9, 1]),
                    inputs.won_by_the_largest([1, 3, 5, 7, 9, 11]),
                ],
                cases=2,
            ),
        ],
        expect=_any_best_k,
        **diagnosed_by(mistakes.CHOOSE_K),
        working=working.choose_k,
        hints=[
            "You already have a function that tells how well one k does.",
            "Score every candidate with `cross_val_accuracy`, on the same folds.",
            "Keep the candidate with the highest score. `max` takes a `key` for just this.",
        ],
        needs=["selection.cross_val_accuracy"],
    ),
]
