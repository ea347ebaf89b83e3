"""Likely mistakes with gaps, categories, folds, macro F1, the penalty and whole tables."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from statistics import fmean, median
from typing import Any, Self

from grader.exercises.shared import Misconception, Mistakes, Slip, Symptoms
from grader.exercises.shared.numbers import Matrix, Vector
from grader.exercises.tables import laws, table_inputs
from grader.exercises.tables.inputs import but_the_last, descend, safe_rate
from grader.exercises.tables.table_inputs import Row
from reference import logistic, metrics, tables
from reference.linalg import dot

Column = list[Any]


def _known(column: Column) -> Column:
    return [x for x in column if x is not None]


def _filled_with(filler: Callable[[Column, Column], float]) -> Callable[[Column, Column], Vector]:
    return lambda train, values: [filler(train, values) if x is None else x for x in values]


def _mean(numbers: Column) -> float:
    return fmean(numbers or [0.0])


FILL_MISSING: Mistakes = {
    lambda train, values: tables.fill_missing(values, values): (
        "The mean is taken from `values`. It must come from `train`, so that nothing is learned "
        "from the rows that you test on."
    ),
    lambda train, values: tables.fill_missing(train + values, values): (
        "The mean is taken over both lists. It must come from `train` alone."
    ),
    lambda train, values: tables.fill_missing(train, train): Misconception(
        "This is `train` with its gaps filled. `train` only gives the mean; fill `values`."
    ),
    _filled_with(lambda train, values: sum(_known(train)) / len(train)): Slip(
        "The sum is divided by the length of `train`, gaps included. Divide by how many numbers "
        "it has."
    ),
    _filled_with(lambda train, values: median(_known(train) or [0.0])): Slip(
        "The gaps get the median. This exercise asks for the mean."
    ),
    _filled_with(lambda train, values: 0.0): Misconception(
        "Every gap gets 0.0. That is only for a `train` with no number; otherwise use its mean."
    ),
    _filled_with(lambda train, values: _mean([x for x in train if x])): Slip(
        "A 0.0 in `train` is left out of the mean, as if it were a gap. Test with `is None`."
    ),
    lambda train, values: [x or _mean(_known(train)) for x in values]: Slip(
        "A 0.0 in `values` is replaced, as if it were a gap. Test with `is None`."
    ),
    lambda train, values: _known(values): Misconception(
        "The gaps are dropped. Each must get the mean instead."
    ),
    _filled_with(lambda train, values: sum(_known(train)) / len(_known(train))): (
        "With no number in `train` there is no mean to take. The gaps then get 0.0."
    ),
}


def _with_columns(columns: Callable[[Column, Column], Iterable[Any]]) -> Callable[..., Matrix]:
    return lambda train, values: [[int(v == c) for c in columns(train, values)] for v in values]


def _categories(train: Column) -> list[str]:
    return sorted(set(_known(train)))


ONE_HOT: Mistakes = {
    _with_columns(lambda train, values: dict.fromkeys(_known(train))): Slip(
        "The columns are in the order in which the strings first appear. Sort them."
    ),
    _with_columns(lambda train, values: _categories(values)): (
        "The columns come from `values`. They must come from `train`, so that a column means the "
        "same thing for every row that the model ever sees."
    ),
    _with_columns(lambda train, values: _categories(train + values)): (
        "A string that only `values` holds gets a column. The columns come from `train` alone."
    ),
    _with_columns(lambda train, values: sorted(_known(train))): (
        "A string that occurs twice in `train` gets two columns. Each distinct string gets one."
    ),
    _with_columns(lambda train, values: _categories(train)[1:]): Slip(
        "The first category has no column. Some libraries drop it, but here each one has its own."
    ),
    _with_columns(lambda train, values: sorted(set(train), key=str)): (
        "None gets a column of its own. A gap is no category: its row is all zeros."
    ),
    _with_columns(lambda train, values: sorted(_categories(train), key=str.lower)): (
        "The columns are sorted without regard to case. Use the order that plain `sorted` gives."
    ),
    lambda train, values: tables.one_hot(train, train): Misconception(
        "These are the rows for `train`. `train` only gives the columns; encode `values`."
    ),
    lambda train, values: [row for row in tables.one_hot(train, values) if any(row)]: (
        "A gap or an unseen string gets no row. It needs one, of zeros, to keep the rows in step."
    ),
}

FOLD_SYMPTOMS: Symptoms = {
    laws.piles_up_the_remainders: Slip(
        "Each class is spread evenly, but the folds' sizes differ by more than 1: the leftover "
        "rows of several classes land in the same folds. Let each class go on from the fold at "
        "which the last one stopped."
    ),
    laws.has_uneven_classes: Misconception(
        "Every index is there once, but some class has at least two more rows in one fold than in "
        "another. Share out each class's rows in turn."
    ),
    laws.holds_labels: Misconception("The folds hold labels. They must hold the rows' indices."),
    laws.loses_indices: Misconception(
        "Some indices are in no fold. Leftover rows need a place too."
    ),
    laws.repeats_an_index: Misconception(
        "Some index occurs more than once. Each is in exactly one fold."
    ),
    laws.has_wrong_count: Misconception("The number of lists is not `n_folds`."),
    laws.follows_the_seed: (
        "The folds do not follow `seed`. The same seed must give the same folds, and other seeds "
        "must give others. Shuffle with a generator that starts from `seed`."
    ),
}


def _per_label(
    metric: Callable[..., float], y_true: Column, y_pred: Column, labels: Iterable[Any]
) -> Vector:
    return [metric([a == c for a in y_true], [p == c for p in y_pred]) for c in labels]


def _macro(
    metric: Callable[..., float] = metrics.f1_score,
    labels: Callable[[Column, Column], Iterable[Any]] = lambda t, p: {*t, *p},
    combine: Callable[[Vector], float] = _mean,
) -> Callable[[Column, Column], float]:
    return lambda t, p: combine(_per_label(metric, t, p, sorted(labels(t, p))))


def _of_the_means(y_true: Column, y_pred: Column) -> float:
    p, r = (_macro(metric)(y_true, y_pred) for metric in (metrics.precision, metrics.recall))
    return 2 * p * r / (p + r) if p + r else 0.0


MACRO_F1: Mistakes = {
    _macro(labels=lambda t, p: set(t)): Slip(
        "A label that occurs only in `y_pred` is left out. It counts too, with an F1 of 0."
    ),
    _macro(labels=lambda t, p: set(p)): Slip(
        "A label that is never predicted is left out. It counts too, with an F1 of 0."
    ),
    _macro(combine=lambda scores: _mean([f1 for f1 in scores if f1])): (
        "Labels whose F1 is 0 are left out of the mean. They are the ones that it must show."
    ),
    _macro(labels=lambda t, p: t): (
        "Each label's F1 is weighted by its number of rows. In the macro mean, every distinct "
        "label counts once."
    ),
    _macro(combine=sum): "The labels' F1 scores are added up. Divide by the number of labels.",
    _macro(metrics.recall): "This is the mean of the labels' recalls. Take the mean of their F1.",
    _macro(metrics.precision): "This is the mean of the precisions. Take the mean of the F1s.",
    _of_the_means: Slip(
        "This is the F1 of the mean precision and the mean recall. Work out each label's own F1 "
        "first, and then take the mean."
    ),
    lambda t, p: metrics.accuracy(t, p): Misconception(
        "This is the accuracy, which is also what you get by pooling all the labels' counts. Work "
        "out an F1 for each label."
    ),
}


def _plus(cost: Callable[[Vector], float]) -> Callable[[Vector, Matrix, list[int], float], float]:
    return lambda w, X, y, penalty: logistic.nll(w, X, y) + penalty * cost(w)


def _squares(w: Vector) -> float:
    return sum(v * v for v in w)


def _unstable(w: Vector, X: Matrix, y: list[int], penalty: float) -> float:
    scores = [dot(w, x) for x in X]
    loss = sum(math.log(1 + math.exp(z)) - label * z for z, label in zip(scores, y))
    return loss + penalty / 2 * _squares(w[:-1])


_BIAS_TOO = Slip("The bias's weight is penalised too. It is the last one, and it goes free.")
_FIRST_FREE = Slip("The first weight goes free. Here the bias's weight is the last one.")

PENALIZED_NLL: Mistakes = {
    _plus(lambda w: _squares(w) / 2): _BIAS_TOO,
    _plus(lambda w: _squares(w[1:]) / 2): _FIRST_FREE,
    _plus(lambda w: _squares(w[:-1])): Slip("The penalty term is twice too large. Halve it."),
    _plus(lambda w: -_squares(w[:-1]) / 2): (
        "The penalty is subtracted, which rewards large weights. Add it."
    ),
    _plus(lambda w: sum(map(abs, w[:-1])) / 2): "The weights' sizes are added. Add their squares.",
    _plus(lambda w: sum(w[:-1]) ** 2 / 2): (
        "This squares the sum of the weights. Square each weight, then add."
    ),
    _plus(lambda w: math.hypot(*w[:-1]) / 2): (
        "This takes the root of the sum of the squares. The penalty uses the sum itself."
    ),
    _plus(lambda w: 0.0): Misconception("This is `nll` alone. The penalty has no effect."),
    lambda w, X, y, penalty: tables.penalized_nll(w, X, y, penalty * len(X)): (
        "The penalty is added once for each row. Add it once, after the loop."
    ),
    lambda w, X, y, penalty: tables.penalized_nll(w, X, y, penalty * len(X)) / len(X): Slip(
        "This takes the mean of the rows' losses. `nll` is their sum."
    ),
    _unstable: "e^score overflows for a large score. Build on a stable `nll`.",
}


def _descent(
    penalties: Callable[[Matrix, float], Vector] = but_the_last,
    rate: Callable[[Matrix, float], float] = safe_rate,
    steps: int = 5000,
) -> Callable[[Matrix, list[int], float], Vector]:
    return lambda X, y, p: descend(X, y, penalties(X, p), rate(X, p), steps)[0]


FIT_PENALIZED: Mistakes = {
    _descent(lambda X, p: [p] * len(X[0])): _BIAS_TOO,
    _descent(lambda X, p: but_the_last(X, p)[::-1]): _FIRST_FREE,
    lambda X, y, penalty: tables.fit_penalized(X, y, 2 * penalty): Slip(
        "These are the best weights for twice the penalty. The derivative of penalty / 2 * w ** 2 "
        "is penalty * w."
    ),
    lambda X, y, penalty: tables.fit_penalized(X, y, penalty / 2): Slip(
        "These are the best weights for half the penalty. The derivative of penalty / 2 * w ** 2 "
        "is penalty * w."
    ),
    lambda X, y, penalty: tables.fit_penalized(X, y, len(X) * penalty): (
        "The penalty is n times too strong. Either it is added for each row, or the rows' "
        "gradients are averaged where they should be summed."
    ),
    _descent(steps=500): Slip(
        "These are the weights after 500 steps, and this input needs more. Go on until no entry "
        "of the gradient is above 1e-4 in size."
    ),
}


def _knn(k: int, **treatment: str) -> type:
    class Careless:
        def fit(self, rows: list[Row], labels: list[str]) -> Self:
            self.rows, self.labels = rows, labels
            return self

        def predict(self, rows: list[Row]) -> list[str]:
            ranked = table_inputs.neighbors(self.rows, self.labels, rows, **treatment)
            return table_inputs.votes(ranked, k)

    return Careless


class _Commonest:
    def fit(self, rows: list[Row], labels: list[str]) -> Self:
        [(self.label, _)] = Counter(labels).most_common(1)
        return self

    def predict(self, rows: list[Row]) -> list[str]:
        return [self.label] * len(rows)


_UNSCALED = (
    "These are kNN's answers on raw columns, where the one with the largest numbers decides alone. "
    "Standardise with the training rows' statistics."
)
_NO_TEXT = (
    "These are kNN's answers without the column of text, and some labels differ in nothing else. "
    "Encode it with `one_hot`."
)

TABLE_CLASSIFIER: Mistakes = {
    **{_knn(k, numbers="raw", texts="raw"): _UNSCALED for k in (3, 5)},
    **{_knn(k, texts="dropped"): _NO_TEXT for k in (3, 5)},
    _Commonest: Misconception("Every row gets the commonest label. That is the baseline to beat."),
}
