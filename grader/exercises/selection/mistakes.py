"""Likely mistakes in scaling, splitting and cross-validating."""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate
from operator import truediv
from statistics import fmean
from typing import Any

from grader.exercises.knn.inputs import Distance
from grader.exercises.knn.mistakes import EPSILONS, majority, nearest
from grader.exercises.selection import laws
from grader.exercises.selection.inputs import Folds
from grader.exercises.shared import Misconception, Mistakes, Slip, Symptoms
from grader.exercises.shared.choice_mistakes import AGAINST_THE_PREVIOUS, last_rise
from grader.exercises.shared.numbers import Matrix, Vector
from reference.selection import column_stats, standardize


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


def _about(centre: Callable[[Sequence[float]], float], n: int = 0) -> Callable[[Matrix], Any]:
    def mistake(X: Matrix) -> tuple[Vector, Vector]:
        columns = list(zip(*X))
        means = list(map(centre, columns))
        squares = [sum((x - mean) ** 2 for x in c) for c, mean in zip(columns, means)]
        return means, [math.sqrt(total / (n or len(X))) for total in squares]

    return mistake


def _running_on_across_columns(X: Matrix) -> tuple[Vector, Vector]:
    means, stds = column_stats(X)
    return means, list(accumulate(stds, math.hypot))


_POOLED_COLUMNS = "All the columns are pooled into one mean and one std. Each column has its own."
COLUMN_STATS: Mistakes = {
    _with_spread(lambda c: math.sqrt(_squares(c) / max(1, len(c) - 1))): Slip(
        "This is the sample standard deviation, which divides by n - 1. The population's "
        "divides by n."
    ),
    _with_spread(lambda c: _squares(c) / len(c)): Slip(
        "These are variances. A standard deviation is in the column's own units, so one step "
        "is missing."
    ),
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
    lambda X: list(zip(*column_stats(X))): Slip(
        "This is one (mean, std) pair per column. Return one list of all the means, and one of "
        "all the stds."
    ),
    _with_spread(lambda c: math.sqrt(fmean(x * x for x in c))): "The values are squared as they "
    "are. The spread is measured from the column's mean, so subtract that first.",
    _with_spread(lambda c: _squares(c) / len(c) / 2): "The variance is halved, not rooted. "
    "A power binds more tightly than a division.",
    _with_spread(lambda c: math.sqrt((c[-1] - fmean(c)) ** 2 / len(c))): "Only the last row's "
    "deviation counts. Each should add to the total, not replace it.",
    lambda X: column_stats(X)[::-1]: Slip("The stds come first. The pair is (means, stds)."),
    lambda X: [
        [each[0]] * len(X[0]) for each in column_stats([[v] for x in X for v in x])
    ]: _POOLED_COLUMNS,
    lambda X: [each[0] for each in column_stats([[v] for x in X for v in x])]: _POOLED_COLUMNS,
    _about(sum): "The means are sums: they are never divided by the number of rows.",
    lambda X: _about(lambda column: sum(column) / len(X[0]), len(X[0]))(X): "This divides by the "
    "number of columns. A column has one value for each row.",
    _running_on_across_columns: "The squared deviations run on from one column into the next. "
    "Start the total afresh for each column.",
    _about(lambda column: sum(column) // len(column)): "The means are rounded down, as `//` does.",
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
        Slip(
            "Adding a small constant to std blows up a column whose std is 0, and distorts one "
            "whose std is small. Treat std 0 as its own case."
        ),
    ),
    _by_its_own_statistics: "This computes new statistics from X. Use the ones that you are "
    "given: new rows must be scaled just as the training rows were.",
    _cellwise(lambda x, mean, std: x - mean): "The values are centred, but never divided by std.",
    _cellwise(lambda x, mean, std: x / std if std else x - mean): "The values are divided by std, "
    "but the mean is not subtracted first.",
    _cellwise(lambda x, mean, std: (x - mean) * (std or 1.0)): "This multiplies by std. "
    "Dividing by it is what brings the spread to 1.",
    _cellwise(lambda x, mean, std: (x + mean) / (std or 1.0)): "The mean is added. "
    "Centring subtracts it.",
    _cellwise(lambda x, mean, std: (x - mean) / math.sqrt(std or 1.0)): "This divides by the root "
    "of std. Use each std as it is given.",
    lambda X, means, stds: [
        [(x - means[i]) / (stds[i] or 1.0) for x in row] for i, row in enumerate(X)
    ]: "The statistics are looked up by the row's index. Each column has its own.",
    lambda X, means, stds: [
        [(x - mean) / std for x, mean, std in zip(row, means, stds) if std] for row in X
    ]: "A column whose std is 0 is dropped. It stays, and is only centred.",
    _cellwise(lambda x, mean, std: (x - mean) // std if std else x - mean): "The values are "
    "rounded down, as `//` does. Keep their fractions.",
}


_FROM_ONE = Slip("Your indices run from 1 to n. They must run from 0 to n - 1.")

# A symptom that any junk has is marked as a misconception, so that junk earns nothing.
SPLIT_SYMPTOMS: Symptoms = {
    laws.counts_from_one: _FROM_ONE,
    laws.is_unshuffled: Misconception(
        "This cuts the indices in their given order, whatever the seed. Rows often come sorted, so "
        "shuffle before you cut."
    ),
    laws.slices_from_minus_zero: "A list that should be empty holds every index. "
    "That is what a slice from -0 gives, since -0 is 0.",
    laws.shares_indices: "The sizes are right, but some index appears twice and another not "
    "at all. An index that has been drawn must not be drawn again.",
    laws.swaps_val_and_test: Slip(
        "The second list has n_test indices and the third has n_val. The order is (train, val, "
        "test)."
    ),
    laws.puts_train_last: Slip("The training indices come last. The order is (train, val, test)."),
    laws.keeps_held_out_rows: "Some held-out indices are in train as well, so a model would "
    "be tested on rows that it has seen.",
    laws.loses_indices: Misconception(
        "Some index is in none of the three lists. Check where each slice starts and stops."
    ),
    laws.repeats_for_the_same_arguments: Slip(
        "The same seed gives different splits. All the "
        "randomness must come from `seed`, and 0 is a seed like any other."
    ),
    laws.varies_with_the_seed: "A held-out list has the same members whatever the seed. "
    "Shuffle all the indices, with a generator that starts from `seed`.",
    laws.has_held_out_overlap: Misconception(
        "Some index is in both val and test. Take the second from the indices that the first has "
        "left."
    ),
    laws.repeats_an_index: Misconception(
        "Some index appears more than once. Check where each slice starts and stops, and that "
        "nothing is drawn twice."
    ),
    laws.has_wrong_sizes: Misconception(
        "The lists have the wrong sizes. A slice ends at a position, not after a count: check "
        "where each one starts and stops."
    ),
}

FOLD_SYMPTOMS: Symptoms = {
    laws.repeats_one_fold: "Every fold holds every index, as happens when the folds are one "
    "and the same list. Give each fold a list of its own.",
    laws.counts_from_one: _FROM_ONE,
    laws.drops_the_remainder: Slip(
        "Every fold has n // n_folds indices, and the rest are in no "
        "fold. Those rows would never be validated."
    ),
    laws.piles_up_the_remainder: Slip(
        "All the leftover indices go into one fold. Spread them out, at most one to a fold."
    ),
    laws.rounds_the_size_up: Slip(
        "The fold size is rounded up, so the indices run out before the "
        "last fold is full. Only some of the folds get the larger size."
    ),
    laws.makes_extra_folds: Slip(
        "The leftover indices form extra folds. "
        "There must be exactly n_folds, so some folds take one index more."
    ),
    laws.takes_the_count_for_the_size: "This makes folds of n_folds indices each. "
    "n_folds is how many folds there are.",
    laws.pairs_folds_with_training_rows: Slip(
        "Each of your folds is a pair of training and validation indices. Return only the "
        "validation indices."
    ),
    laws.has_wrong_count: Misconception(
        "The number of folds is not n_folds. Check what the loop runs over."
    ),
    laws.repeats_an_index: Misconception(
        "Some index appears more than once. Each fold must start where the one before it stopped."
    ),
    laws.loses_indices: Misconception(
        "Some index is in no fold. Check where each fold starts and stops, and where the leftover"
        " indices go."
    ),
    laws.goes_out_of_range: Misconception(
        "Some item is not an index from 0 to n - 1. Check where the folds start and stop."
    ),
    laws.is_uneven: "Every index is there once, but the sizes differ by more than 1. Spread "
    "the leftover indices out, at most one to a fold.",
}

# How well k does: (X, y, k, folds, distance) -> number.
Score = Callable[[list[Any], list[Any], int, Folds, Distance], float]
Hits = list[list[bool]]


def _other_rows(n: int, fold: list[int]) -> list[int]:
    return [i for i in range(n) if i not in fold]


def _mean_over_folds(hits: Hits) -> float:
    return fmean(map(fmean, hits))


def _pooled(hits: Hits) -> float:
    return sum(map(sum, hits)) / sum(map(len, hits))


def _scoring(
    combine: Callable[[Hits], float] = _mean_over_folds,
    train_on: Callable[[int, list[int]], list[int]] = _other_rows,
    label_at: Callable[[int, int], int] = lambda place, row: row,
    measure: Distance | None = None,
    truth_at: Callable[[int, int], int] = lambda place, row: row,
) -> Score:
    """Cross-validation, with any one of its steps replaced."""

    def score(X: list[Any], y: list[Any], k: int, folds: Folds, distance: Distance) -> float:
        hits = []
        for fold in folds:
            train = train_on(len(X), fold)
            rows, labels = [X[i] for i in train], [y[label_at(*each)] for each in enumerate(train)]
            found = [nearest(rows, X[i], k, measure or distance) for i in fold]
            truths = [y[truth_at(*each)] for each in enumerate(fold)]
            hits.append([majority([labels[j] for j in js]) == t for t, js in zip(truths, found)])
        return combine(hits)

    return score


def _trained_on_each_fold(
    X: list[Any], y: list[Any], k: int, folds: Folds, distance: Distance
) -> float:
    return _RIGHT(X, y, k, [_other_rows(len(X), fold) for fold in folds], distance)


_RIGHT = _scoring()
_POOLED = _scoring(_pooled)
_LEAKING = _scoring(train_on=lambda n, fold: list(range(n)))
_EUCLIDEAN = _scoring(measure=math.dist)
_LEAK = (
    "The fold's own rows are still among the training rows, so each one finds itself as its "
    "nearest neighbour. Train only on the rows outside the fold."
)
_OWN_DISTANCE = "This measures with the Euclidean distance. Use the `distance` that is passed."


CROSS_VAL_ACCURACY: Mistakes = {
    _POOLED: Slip(
        "This is the accuracy over all rows together, in which a large fold counts for more. "
        "Take each fold's accuracy first, then their mean."
    ),
    _LEAKING: _LEAK,
    _scoring(_pooled, train_on=lambda n, fold: list(range(n))): _LEAK,
    _EUCLIDEAN: _OWN_DISTANCE,
    _scoring(lambda hits: fmean(hits[-1])): "This is the last fold's accuracy alone. "
    "Keep every fold's, and average them.",
    _scoring(lambda hits: fmean(hits[0])): "This is the first fold's accuracy alone. "
    "Do you return before the loop has finished?",
    _scoring(lambda hits: sum(map(fmean, hits))): Slip(
        "This is the sum of the folds' accuracies, not their mean."
    ),
    _scoring(label_at=lambda place, row: place): "The neighbours' positions among the training "
    "rows are looked up in the full y. Take the fold out of the labels as well.",
    _scoring(truth_at=lambda place, row: place): "A fold's predictions are compared with the "
    "first labels of y. Each goes with the label of its own row.",
    _scoring(train_on=lambda n, fold: fold): "The model is trained on the fold itself. "
    "It trains on all the other rows.",
    _trained_on_each_fold: "The model is trained on the fold and tested on the other rows. "
    "It is the other way round.",
    _scoring(lambda hits: fmean(map(sum, hits))): "The folds' numbers of right predictions are "
    "averaged. Divide each by its fold's size first.",
    _scoring(lambda hits: fmean(map(sum, hits)) / sum(map(len, hits))): "Each fold's right "
    "predictions are divided by the number of all rows. Divide by the size of that fold.",
    _scoring(lambda hits: fmean(hits[-1]) / len(hits)): "Only the last fold's accuracy is divided "
    "by the number of folds. Each should add to the total, not replace it.",
    _scoring(lambda hits: fmean(hits[0]) / len(hits)): "Only the first fold's accuracy is divided "
    "by the number of folds. Is the `return` inside the loop?",
    _scoring(lambda hits: fmean(map(truediv, accumulate(map(sum, hits)), map(len, hits)))): "The "
    "count of right predictions runs on from one fold into the next. Start it afresh for each.",
    _scoring(lambda hits: max(map(fmean, hits))): "This is the best fold's accuracy, "
    "not the mean of all of them.",
    _scoring(lambda hits: fmean(map(all, hits))): "A fold scores 1 only if all its predictions "
    "are right, and otherwise 0. Compare them one by one, and keep the fraction.",
    lambda X, y, k, *rest: _RIGHT(X, y, 1, *rest): "The nearest point decides alone, whatever k "
    "is. All k neighbours vote.",
    _scoring(lambda hits: fmean(fold[0] / len(fold) for fold in hits)): "Only the first row of "
    "each fold is counted. Is a `return` inside the loop?",
    _scoring(lambda hits: fmean(fold[-1] / len(fold) for fold in hits)): "Only the last row of "
    "each fold is counted. Does a line that belongs in the loop come after it?",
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
    lambda X, y, candidates, folds, distance: max(candidates): Misconception(
        "This is simply the largest candidate. Compare the candidates by their accuracies."
    ),
    lambda X, y, candidates, folds, distance: candidates[-1]: "This is always the last candidate. "
    "When a k does better, remember its accuracy as well as the k.",
    _choosing(_POOLED, _first_best): Slip(
        "This compares the accuracies over all rows together. `cross_val_accuracy` is the mean "
        "over the folds, which differs when their sizes do."
    ),
    _choosing(_LEAKING, _first_best): _LEAK,
    _choosing(_EUCLIDEAN, _first_best): _OWN_DISTANCE,
    _choosing(_RIGHT, last_rise): AGAINST_THE_PREVIOUS,
    _choosing(_RIGHT, lambda ks, scores: scores.index(max(scores)) + 1): "This is the best "
    "candidate's position, counted from 1. The candidates can be any ks: return the one itself.",
    lambda X, y, candidates, folds, distance: candidates[0]: "This is always the first candidate. "
    "Is the `return` inside the loop, or does every candidate get the same accuracy?",
    lambda X, y, candidates, folds, distance: min(candidates): Misconception(
        "This is simply the smallest candidate. Compare the candidates by their accuracies."
    ),
}
