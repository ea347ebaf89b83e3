"""Likely mistakes in scaling, splitting and cross-validating."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from grader.exercises.laws import partitions
from grader.exercises.mistakes.knn import EPSILONS, Mistakes, majority, nearest
from grader.exercises.strategies.neighbors import Distance
from grader.exercises.strategies.numbers import Matrix, Vector
from grader.exercises.strategies.selection import Folds
from reference.selection import column_stats, standardize

Symptoms = dict[Callable[..., bool], str]


def _squares(column: Sequence[float]) -> float:
    mean = fmean(column)
    return sum((x - mean) ** 2 for x in column)


def _with_spread(spread: Callable[[Sequence[float]], float]) -> Callable[[Matrix], Any]:
    return lambda X: ([fmean(column) for column in zip(*X)], list(map(spread, zip(*X))))


def _mean_absolute_deviation(column: Sequence[float]) -> float:
    mean = fmean(column)
    return fmean(abs(x - mean) for x in column)


def _by_the_shortcut(column: Sequence[float]) -> float:
    n = len(column)
    return math.sqrt(max(0.0, sum(x * x for x in column) / n - (sum(column) / n) ** 2))


COLUMN_STATS: Mistakes = {
    _with_spread(lambda c: math.sqrt(_squares(c) / max(1, len(c) - 1))): "This is the sample "
    "standard deviation, which divides by n - 1. The population's divides by n.",
    _with_spread(lambda c: _squares(c) / len(c)): "These are variances. "
    "A standard deviation is in the column's own units, so one step is missing.",
    _with_spread(lambda c: math.sqrt(_squares(c))): "The squared deviations are summed but never "
    "averaged, so your spread grows with the number of rows.",
    _with_spread(lambda c: math.sqrt(_squares(c)) / len(c)): "This divides by n after taking the "
    "root. Average the squared deviations first.",
    _with_spread(_mean_absolute_deviation): "This is the mean absolute deviation. "
    "The standard deviation averages the squares, and takes one root at the end.",
    _with_spread(lambda c: math.sqrt(_squares(c) / len(c)) or 1.0): "A constant column gets 1 "
    "here, but its standard deviation is 0. It is `standardize` that avoids dividing by it.",
    _with_spread(_by_the_shortcut): "The mean of the squares minus the squared mean loses its "
    "digits when values are large and close together. Subtract the mean before you square.",
    lambda X: column_stats(list(zip(*X))): "These are the statistics of each row. "
    "A column takes one value from every row.",
    lambda X: list(zip(*column_stats(X))): "This is one (mean, std) pair per column. "
    "Return one list of all the means, and one of all the stds.",
}


def _cellwise(formula: Callable[[float, float, float], float]) -> Callable[..., Matrix]:
    return lambda X, means, stds: [list(map(formula, row, means, stds)) for row in X]


def _softened(epsilon: float) -> Callable[..., Matrix]:
    return _cellwise(lambda x, mean, std: (x - mean) / (std + epsilon))


def _by_its_own_statistics(X: Matrix, means: Vector, stds: Vector) -> Matrix:
    return standardize(X, *column_stats(X))


STANDARDIZE: Mistakes = {
    _cellwise(lambda x, mean, std: (x - mean) / std): "A constant column has std 0, and cannot be "
    "divided by it. Such a column is only centred.",
    _cellwise(lambda x, mean, std: (x - mean) / std if std else 0.0): "Where std is 0 you give 0. "
    "New rows need not equal the mean there, so they keep their difference from it.",
    _cellwise(lambda x, mean, std: (x - mean) / std if std else x): "Where std is 0 you leave the "
    "value as it is. It must still be centred.",
    _cellwise(lambda x, mean, std: x - mean / (std or 1.0)): "Only the mean is divided by std. "
    "Division binds tighter than subtraction.",
    _cellwise(lambda x, mean, std: (x - mean) / (std**2 or 1.0)): "This divides by the variance. "
    "Use each std as it is given.",
    **dict.fromkeys(
        map(_softened, EPSILONS),
        "Adding a small constant to std blows up a column whose std is 0, and "
        "distorts one whose std is small. Treat std 0 as its own case.",
    ),
    _by_its_own_statistics: "This computes new statistics from X. Use the ones that you are "
    "given: new rows must be scaled just as the training rows were.",
}


_FROM_ONE = "Your indices run from 1 to n. They must run from 0 to n - 1."

SPLIT_SYMPTOMS: Symptoms = {
    partitions.counts_from_one: _FROM_ONE,
    partitions.is_unshuffled: "This cuts the indices in their given order, whatever the seed. "
    "Rows often come sorted, so shuffle before you cut.",
    partitions.slices_from_minus_zero: "A list that should be empty holds every index. "
    "That is what a slice from -0 gives, since -0 is 0.",
    partitions.shares_indices: "The sizes are right, but some index appears twice and another not "
    "at all. An index that has been drawn must not be drawn again.",
    partitions.swaps_val_and_test: "The second list has n_test indices and the third has n_val. "
    "The order is (train, val, test).",
    partitions.puts_train_last: "The training indices come last. The order is (train, val, test).",
    partitions.keeps_held_out_rows: "Some held-out indices are in train as well, so a model would "
    "be tested on rows that it has seen.",
    partitions.loses_indices: "Some index is in none of the three lists. "
    "Check where each slice starts and stops.",
    partitions.repeats_for_the_same_arguments: "The same seed gives different splits. All the "
    "randomness must come from `seed`, and 0 is a seed like any other.",
    partitions.varies_with_the_seed: "A held-out list has the same members whatever the seed. "
    "Shuffle all the indices, with a generator that starts from `seed`.",
}

FOLD_SYMPTOMS: Symptoms = {
    partitions.repeats_one_fold: "Every fold holds every index, as happens when the folds are one "
    "and the same list. Give each fold a list of its own.",
    partitions.counts_from_one: _FROM_ONE,
    partitions.drops_the_remainder: "Every fold has n // n_folds indices, and the rest are in no "
    "fold. Those rows would never be validated.",
    partitions.piles_up_the_remainder: "All the leftover indices go into one fold. "
    "Spread them out, at most one to a fold.",
    partitions.rounds_the_size_up: "The fold size is rounded up, so the indices run out before the "
    "last fold is full. Only some of the folds get the larger size.",
    partitions.makes_extra_folds: "The leftover indices form extra folds. "
    "There must be exactly n_folds, so some folds take one index more.",
    partitions.takes_the_count_for_the_size: "This makes folds of n_folds indices each. "
    "n_folds is how many folds there are.",
    partitions.pairs_folds_with_training_rows: "Each of your folds is a pair of training and "
    "validation indices. Return only the validation indices.",
}

# How well k does: (X, y, k, folds, distance) -> number.
Score = Callable[[list[Any], list[Any], int, Folds, Distance], float]
Hits = list[list[bool]]


def _other_rows(n: int, fold: list[int]) -> list[int]:
    return [i for i in range(n) if i not in fold]


def _mean_over_folds(hits: Hits) -> float:
    return fmean(map(fmean, hits))


def _scoring(
    combine: Callable[[Hits], float] = _mean_over_folds,
    train_on: Callable[[int, list[int]], list[int]] = _other_rows,
    label_at: Callable[[int, int], int] = lambda place, row: row,
    measure: Distance | None = None,
) -> Score:
    """Cross-validation, with any one of its steps replaced."""

    def score(X: list[Any], y: list[Any], k: int, folds: Folds, distance: Distance) -> float:
        hits = []
        for fold in folds:
            train = train_on(len(X), fold)
            rows, labels = [X[i] for i in train], [y[label_at(*each)] for each in enumerate(train)]
            found = [nearest(rows, X[i], k, measure or distance) for i in fold]
            hits.append([majority([labels[j] for j in js]) == y[i] for i, js in zip(fold, found)])
        return combine(hits)

    return score


_RIGHT = _scoring()
_POOLED = _scoring(lambda hits: sum(map(sum, hits)) / sum(map(len, hits)))
_LEAKING = _scoring(train_on=lambda n, fold: list(range(n)))
_EUCLIDEAN = _scoring(measure=math.dist)
_LEAK = (
    "The fold's own rows are still among the training rows, so each one finds itself as its "
    "nearest neighbour. Train only on the rows outside the fold."
)
_OWN_DISTANCE = "This measures with the Euclidean distance. Use the `distance` that is passed."


CROSS_VAL_ACCURACY: Mistakes = {
    _POOLED: "This is the accuracy over all rows together, in which a large fold counts for more. "
    "Take each fold's accuracy first, then their mean.",
    _LEAKING: _LEAK,
    _EUCLIDEAN: _OWN_DISTANCE,
    _scoring(lambda hits: fmean(hits[-1])): "This is the last fold's accuracy alone. "
    "Keep every fold's, and average them.",
    _scoring(lambda hits: fmean(hits[0])): "This is the first fold's accuracy alone. "
    "Do you return before the loop has finished?",
    _scoring(lambda hits: sum(map(fmean, hits))): "This is the sum of the folds' accuracies, "
    "not their mean.",
    _scoring(label_at=lambda place, row: place): "The neighbours' positions among the training "
    "rows are looked up in the full y. Take the fold out of the labels as well.",
}


def _choosing(score: Score, pick: Callable[[list[int], list[float]], Any]) -> Callable[..., Any]:
    def mistake(X: list[Any], y: list[Any], candidates: list[int], *rest: Any) -> Any:
        return pick(candidates, [score(X, y, k, *rest) for k in candidates])

    return mistake


def _first_best(candidates: list[int], scores: list[float]) -> int:
    return candidates[scores.index(max(scores))]


CHOOSE_K: Mistakes = {
    _choosing(_RIGHT, lambda ks, scores: ks[scores.index(min(scores))]): "This is the k with the "
    "lowest accuracy. Accuracy is not a loss: higher is better.",
    _choosing(_RIGHT, lambda ks, scores: max(scores)): "This is the best accuracy. "
    "Return the k that reached it.",
    _choosing(_RIGHT, lambda ks, scores: scores.index(max(scores))): "This is the best "
    "candidate's position in the list. Return the candidate itself.",
    lambda X, y, candidates, folds, distance: max(candidates): "This is simply the largest "
    "candidate. Compare the candidates by their accuracies.",
    lambda X, y, candidates, folds, distance: candidates[-1]: "This is always the last candidate. "
    "When a k does better, remember its accuracy as well as the k.",
    _choosing(_POOLED, _first_best): "This compares the accuracies over all rows together. "
    "`cross_val_accuracy` is the mean over the folds, which differs when their sizes do.",
    _choosing(_LEAKING, _first_best): _LEAK,
    _choosing(_EUCLIDEAN, _first_best): _OWN_DISTANCE,
}
