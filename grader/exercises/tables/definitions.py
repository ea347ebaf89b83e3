"""Exercises on what a real table needs: gaps, categories, fair folds and scores, and a penalty."""

from random import Random
from typing import Any

from grader.authoring import Check, Exercise, Expectation, Script, require, satisfying
from grader.exercises.shared import diagnosed_by, fit_laws, fits, model_checks, models
from grader.exercises.shared.laws import answers_agree
from grader.exercises.shared.numbers import (
    Matrix,
    Vector,
    constructed,
    fair_sum,
    require_in_range,
    seeded,
)
from grader.exercises.tables import inputs, laws, mistakes, table_inputs, working
from reference import tables

_RELATED = "is right on similar calls in a row"
_ROW_STEPS = 100_000  # rows times steps of plain descent, which keeps it far inside the time limit


def _fair_filling(train: list[float | None], values: list[float | None]) -> Vector:
    known = [x for x in train if x is not None]
    fair_sum([x / len(known) for x in known])
    return tables.fill_missing(train, values)


def _any_folds(y: list[Any], n_folds: int, seed: int) -> Expectation:
    text = (
        f"{n_folds} lists that hold each of range({len(y)}) once, and differ by at most 1 in size "
        "and in each class's count"
    )
    example = tables.stratified_folds(y, n_folds, seed)
    return satisfying(laws.is_stratified, y, n_folds, example=example, text=text)


def _fair_loss(
    w: Vector, X: Matrix, y: list[int], penalty: float, limit: float = models.MILD
) -> float:
    loss = tables.penalized_nll(w, X, y, penalty)
    models.require_fair_loss(loss, [w], X, limit)
    require(all(x[-1] == 1.0 for x in X))
    return loss


def _fair_fit(X: Matrix, y: list[int], penalty: float) -> Expectation:
    """The descent that the stub describes must end soon, and well inside the tolerance."""
    require(set(y) == {0, 1} and 4 <= len(X) <= 200 and 0.01 <= penalty <= 100)
    require_in_range(*X)
    best = tables.fit_penalized(X, y, penalty)
    models.require_scores([best], X, models.MILD)
    rate, penalties = inputs.safe_rate(X, penalty), inputs.but_the_last(X, penalty)
    reached, has_settled = inputs.descend(X, y, penalties, rate, _ROW_STEPS // len(X))
    scores = fit_laws.scores([reached, best], X)
    require(has_settled and fit_laws.within(scores[:1], scores[1:], 0.003))
    text = "weights whose scores are within 0.01 of the optimum's"
    example = [round(v, 4) + 0.0 for v in best]
    return satisfying(fit_laws.same_scores, X, best, example=example, text=text)


def _on_a_line(xs: Vector, y: list[int], penalty: float) -> tuple[Matrix, list[int], float]:
    return [[float(x), 1.0] for x in xs], y, penalty


_FILL_MISSING = Exercise(
    tables.fill_missing,
    inputs=constructed(inputs.number_columns, 8),
    always_try=[
        ([1.0, 5.0], [None]),
        ([1.0, None, 5.0], [None, 10.0]),
        ([1.0, 2.0, 6.0], [None]),
        ([0.0, 4.0], [None]),
        ([4.0], [0.0, None]),
    ],
    cases=170,
    checks=[
        Check(
            "handles a column with no numbers, or with no gaps",
            always_try=[
                ([None], [None]),
                ([None, None], [3.0, None]),
                ([None], [2.0, -1.0]),
                ([1.0, 2.0], [5.0]),
                ([1.0, -1.0], [None, 4.0]),
            ],
        ),
        model_checks.tiny_and_huge(inputs.number_columns),
        Check(
            _RELATED,
            always_try=[Script(([1.0, 3.0], [None]), ([1.0, 7.0], [None]), ([None], [None]))],
        ),
        model_checks.hundreds(inputs.number_columns),
    ],
    expect=_fair_filling,
    **diagnosed_by(mistakes.FILL_MISSING),
    working=working.fill_missing,
    hints=[
        "There are two steps: learn one number from `train`, then use it on `values`.",
        "Collect the items of `train` that are not None. `if x` would lose 0.0 as well.",
        "Take their mean, or 0.0 if there are none. In a new list, it replaces each None.",
    ],
    needs=["selection.column_stats"],
)

_ONE_HOT = Exercise(
    tables.one_hot,
    inputs=constructed(inputs.text_columns, 7),
    always_try=[
        (["b", "a"], ["a"]),
        (["a", "b", "a"], ["b", "a"]),
        (["a", None], ["a", None]),
        (["a", "c"], ["b", "c"]),
    ],
    cases=180,
    checks=[
        Check(
            "handles one category, or none",
            always_try=[(["a"], ["a"]), (["a", "a"], ["b"]), ([None], ["a", None])],
        ),
        Check(
            "takes strings as they are",
            seeded(inputs.awkward_columns, 6),
            always_try=[
                (["a", "B"], ["a"]),
                (["9", "10"], ["9"]),
                (["a", "a "], ["a ", "A"]),
                (["None", None], [None, "None"]),
                (["ab", "a"], ["a", "b", "abc"]),
            ],
            cases=20,
        ),
        Check(
            _RELATED,
            always_try=[Script((["a", "b"], ["b"]), (["b", "c"], ["b"]), (["b"], ["a", "b"]))],
        ),
        model_checks.hundreds(inputs.text_columns),
    ],
    **diagnosed_by(mistakes.ONE_HOT),
    working=working.one_hot,
    hints=[
        "First settle the columns, from `train` alone. Then make a row for each of `values`.",
        "A set drops the repeats. Take None out before you sort, as it cannot be compared.",
        "An entry is 1 where the value equals that column's string. Gaps and unseen strings then "
        "need no code of their own.",
    ],
)

_STRATIFIED_FOLDS = Exercise(
    tables.stratified_folds,
    inputs=constructed(inputs.fold_task, 24),
    always_try=[
        ([0, 0, 1, 1], 2, 0),
        ([0, 1, 0, 1], 2, 1),
        (list("aaabbb"), 2, 0),
        (list("aaaabbbbcccc"), 3, 2),
        Script(*[(list("aaaaaabbbbbb"), 3, 1)] * 2),
        inputs.by_seeds([0] * 12 + [1] * 8, 2),
    ],
    cases=180,
    law=laws.follows_the_seed,
    checks=[
        Check(
            "gives the same folds for the same seed, and others for other seeds",
            seeded(inputs.fold_task_by_seeds, 14),
            cases=5,
            law=laws.follows_the_seed,
        ),
        Check(
            "handles one class, rare classes, and one row per fold",
            always_try=[
                ([0, 0], 2, 0),
                ([0, 1], 2, 0),
                (["a"] * 7, 3, 1),
                (list("abcde"), 2, 0),
                (list("aabbc"), 5, 3),
                ([1] + [0] * 20 + [2, 2], 5, 2**40),
            ],
        ),
        Check("handles hundreds of rows", seeded(inputs.fold_task), cases=5),
    ],
    expect=_any_folds,
    **diagnosed_by({}, mistakes.FOLD_SYMPTOMS),
    hints=[
        "Try three cats and three dogs in two folds on paper. Where must the odd dog go?",
        "Collect each class's indices, and shuffle them with one `random.Random(seed)`.",
        "Lay the classes end to end in one list, and deal that list out like cards.",
    ],
    needs=["selection.split_indices", "selection.k_fold"],
)

_MACRO_F1 = Exercise(
    tables.macro_f1,
    inputs=constructed(inputs.predictions, 14),
    always_try=[
        ([0, 0], [0, 1]),
        ([0, 1], [0, 0]),
        ([0, 0, 1], [0, 1, 1]),
        (list("aabb"), list("aabc")),
        (list("aaabc"), list("abbbc")),
    ],
    checks=[
        Check(
            "handles a single label, and no right answer",
            always_try=[([0], [0]), ([1, 1], [1, 1]), (["a"], ["b"]), ([2, 5], [5, 2])],
        ),
        Check(
            "does not depend on what the labels are called",
            always_try=[
                Script(
                    *(
                        ([a, a, a, b, c], [a, b, b, b, a])
                        for a, b, c in [(0, 1, 2), (1, 0, -1), (900, 7, 300), ("ab", "a", "A")]
                    )
                )
            ],
            law=answers_agree,
        ),
        model_checks.hundreds(inputs.predictions),
    ],
    **diagnosed_by(mistakes.MACRO_F1),
    working=working.macro_f1,
    hints=[
        "You have an F1 for two classes. How can one label against the rest look like that?",
        "For each label, turn both lists into 1 where they hold that label, and 0 elsewhere.",
        "Call `f1_score` on each such pair, for the labels of both lists, and take the mean.",
    ],
    needs=[
        "metrics.confusion_matrix",
        "metrics.precision",
        "metrics.recall",
        "metrics.f1_score",
    ],
)

_PENALIZED_NLL = Exercise(
    tables.penalized_nll,
    inputs=constructed(inputs.penalized_model),
    always_try=[
        ([3.0, -3.0], [[1.0, 1.0]], [1], 2.0),
        ([2.0, 1.0], [[0.0, 1.0], [1.0, 1.0]], [0, 1], 1.0),
        ([3.0, -4.0, 1.0], [[1.0, 1.0, 1.0]], [0], 0.5),
    ],
    cases=160,
    checks=[
        model_checks.stability(
            inputs.penalized_model,
            _fair_loss,
            [
                ([1.0, 0.0], [[z, 1.0]], [label], 1.0)
                for z in (40.0, -40.0, 1000.0, -1000.0)
                for label in (0, 1)
            ],
        ),
        Check(
            "handles a penalty of 0, and a bias alone",
            always_try=[
                ([2.0, 1.0], [[1.0, 1.0]], [0], 0.0),
                ([2.0], [[1.0], [1.0]], [0, 1], 3.0),
                ([2.0, 2.0], [[1.0, 1.0]], [1], 1.0),
            ],
        ),
        model_checks.tiny_and_huge(inputs.penalized_model),
        model_checks.hundreds(inputs.penalized_model),
    ],
    expect=_fair_loss,
    **diagnosed_by(mistakes.PENALIZED_NLL),
    working=working.penalized_nll,
    hints=[
        "This is a loss that you have already written, plus one term that looks only at w.",
        "`w[:-1]` is every weight but the last.",
        "Add up their squares, multiply by penalty / 2, and add that once to `nll(w, X, y)`.",
    ],
    needs=["logistic.nll"],
)

_FIT_PENALIZED = Exercise(
    tables.fit_penalized,
    inputs=constructed(inputs.fit_task, 30),
    always_try=[
        _on_a_line([0, 1, 2, 3], [0, 0, 1, 1], 2.0),
        _on_a_line([-1, 0, 0, 1], [0, 1, 1, 1], 1.0),
        _on_a_line([-1, 0, 1, 2], [1, 0, 1, 0], 0.5),
        # Columns that nearly coincide, which Newton's method must untangle.
        (
            [[a, b, a, 1.0] for a, b in [(0.0, 0.5), (1.0, 1.5), (-1.0, -0.5), (-2.0, -2.0)]],
            [0, 1, 1, 1],
            0.1,
        ),
        inputs.fit_task(Random(4), 30),
        # The first is slow to settle, and a rate that is safe for the second is hopeless on it.
        _on_a_line([0, 1, 2, 3], [0, 0, 0, 1], 0.2),
        _on_a_line([-5, -4, 4, 5] * 50, [0, 1, 1, 0, 0, 0, 1, 1] * 21 + [1] * 32, 1.0),
    ],
    cases=10,
    checks=[
        Check(
            "handles a strong penalty, and columns that repeat or are constant",
            always_try=[
                _on_a_line([-1, 0, 1, 2], [0, 1, 1, 1], 100.0),
                _on_a_line([0, 0, 0, 0], [0, 1, 1, 1], 1.0),
                ([[x, x, 1.0] for x in (-1.0, 0.0, 1.0, 2.0)], [0, 1, 0, 1], 1.0),
                ([[x, 1.0, 1.0] for x in (-1.0, 0.0, 1.0, 2.0)], [0, 1, 1, 1], 1.0),
            ],
        ),
        Check(
            "goes on until it has converged",
            always_try=[
                _on_a_line([-1, -1, 1, 1], [0, 0, 1, 1], 0.01),
                _on_a_line([2, 3, 4, 5], [0, 0, 1, 1], 0.5),
                _on_a_line([3, 4, 4, 5], [1, 0, 1, 0], 0.3),
            ],
        ),
        Check("handles up to 200 rows", seeded(inputs.fit_task, 200), cases=3),
    ],
    expect=_fair_fit,
    **diagnosed_by(mistakes.FIT_PENALIZED, fits.SYMPTOMS),
    resemblance=fits.RESEMBLANCE,
    working=working.fit_penalized,
    hints=[
        "Two things differ from `fit_logistic`: the gradient, and when to stop.",
        "The penalty adds penalty * w[j] to entry j of `nll_gradient`, for every j but the last.",
        "Work out the docstring's rate once. Then loop: take the gradient, return w if its largest "
        "entry in size is at most 1e-4, and otherwise take a step.",
    ],
    needs=["logistic.nll_gradient", "logistic.gradient_descent", "tables.penalized_nll"],
    cpu_seconds=fits.CPU_SECONDS,
)

_TABLE_CLASSIFIER = Exercise(
    tables.TableClassifier,
    inputs=seeded(table_inputs.ordinary),
    always_try=[
        table_inputs.used_once(Random(2), 2),
        table_inputs.used_once(Random(3), 3, scales=table_inputs.FAR_FROM_ZERO),
        table_inputs.used_once(Random(4), 4, scales=table_inputs.FAR_FROM_ZERO),
    ],
    cases=5,
    checks=[
        Check(
            "handles constant and empty columns, and a category that it has not seen",
            seeded(table_inputs.untidy),
            cases=2,
        ),
        Check("labels one row at a time", seeded(table_inputs.row_by_row), cases=1),
        Check("forgets the first fit after a second", seeded(table_inputs.refitted), cases=1),
        Check("keeps instances apart", seeded(table_inputs.side_by_side), cases=1),
    ],
    expect=table_inputs.FairClassifier,
    **diagnosed_by(mistakes.TABLE_CLASSIFIER),
    hints=[
        "Write one method that turns rows into lists of numbers, and call it from both `fit` and "
        "`predict`. It may learn only from the rows that `fit` was given.",
        "Take one column at a time, with None for each gap. If `float` reads all of its training "
        "values, it needs `fill_missing`; otherwise it needs `one_hot`.",
        "Join each row's pieces in one list. Your `KNNClassifier` then does the scaling and the "
        "vote.",
    ],
    needs=[
        "logistic.add_bias",
        "logistic.predict_proba",
        "multinomial.predict_class",
        "multinomial.fit_multinomial",
        "knn.knn_classify",
        "selection.choose_k",
        "classifiers.KNNClassifier",
        "tables.fill_missing",
        "tables.one_hot",
        "tables.stratified_folds",
        "tables.macro_f1",
        "tables.fit_penalized",
    ],
    cpu_seconds=60.0,  # softmax by plain descent, on tables far larger than a Fit exercise's
)

EXERCISES = [
    _FILL_MISSING,
    _ONE_HOT,
    _STRATIFIED_FOLDS,
    _MACRO_F1,
    _PENALIZED_NLL,
    _FIT_PENALIZED,
    _TABLE_CLASSIFIER,
]
