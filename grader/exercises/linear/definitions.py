"""The exercises of `linear`."""

from grader.authoring import Check, Exercise, Script
from grader.exercises.linear import inputs, mistakes, working
from grader.exercises.shared import diagnosed_by, fits
from grader.exercises.shared.model_checks import (
    any_row_order,
    faint_features,
    hundreds,
    in_a_row,
    missing_class,
    tiny_and_huge,
    with_every_class,
)
from grader.exercises.shared.numbers import constructed
from reference import linear

_LINE = [[-1.0, 1.0], [0.0, 1.0], [1.0, 1.0]]
_PLANE = [[1.0, 0.5, 1.0], [-1.0, 1.0, 1.0], [0.5, -1.0, 1.0], [0.0, 0.0, 1.0]]

EXERCISES = [
    Exercise(
        linear.squared_error,
        inputs=constructed(inputs.regression_model),
        always_try=[
            ([1.0], [[1.0]], [3.0]),
            ([1.0], [[2.0]], [2.0]),
            ([2.0], [[1.0], [2.0]], [2.5, 3.0]),
            ([0.0], [[1.0], [1.0]], [-1.5, -1.5]),
            ([1.0, -1.0], [[2.0, 0.5], [0.0, 3.0], [1.0, 1.0]], [1.0, 0.0, 1.0]),
        ],
        expect=inputs.expect_squared_error,
        checks=[
            tiny_and_huge(
                inputs.regression_model,
                [
                    ([1e8], [[1e8]], [-1e8]),
                    ([1e-6], [[1e8]], [1.0]),
                    ([1e8], [[1e-6]], [1.0]),
                    ([1.0], [[0.002]], [0.0]),
                    ([1.0], [[1000000.1]], [1000001.2]),
                ],
            ),
            in_a_row(inputs.regression_model),
            any_row_order(inputs.regression_model),
            hundreds(inputs.regression_model),
        ],
        **diagnosed_by(mistakes.SQUARED_ERROR),
        working=working.squared_error,
        hints=[
            "This is like `sigmoid_squared_error`, with one step fewer.",
            "A row's prediction is its score w·x, and its error is the distance to its target.",
            "Square each row's error, then add them up. Do not divide by anything.",
        ],
    ),
    Exercise(
        linear.fit_least_squares,
        inputs=constructed(fits.regression_rows, fits.MAX_ROWS),
        always_try=[
            ([[1.0]], [2.0]),
            ([[1.0], [1.0], [1.0]], [0.0, 0.0, 1.0]),
            ([[0.0, 1.0], [1.0, 0.0]], [-1.0, 0.5]),
            ([[0.0, 1.0], [1.0, 1.0]], [0.0, 1.0]),
            ([[1.0], [0.0], [-0.5]], [0.0, 0.0, 0.0]),
            ([[1.0]], [0.02]),
            (fits.STEEP_ROWS, [float(label) for label in fits.STEEP_LABELS]),
            (_LINE, [0.0, 2.0, 1.6]),
            (_PLANE, [120.0, -250.0, 31.5, 400.0]),
            ([[0.18], [0.18]], [1.0, 3.0]),  # needs nearly all of the 500 steps
            ([[(i - 8) / 8, 1.0] for i in range(16)], [float(i % 5) for i in range(16)]),
        ],
        cases=14,
        expect=fits.expect_least_squares_fit,
        checks=[
            in_a_row(fits.regression_rows, cases=2),
            Check(
                "converges when the columns nearly coincide",
                always_try=[([[1.0, 1.0, 1.0]] * 14 + fits.STEEP_ROWS[13:15], [1.0, 2.0] * 8)],
            ),
            faint_features(y=[1.0, -1.0]),
        ],
        **diagnosed_by(mistakes.FIT_LEAST_SQUARES, fits.SYMPTOMS),
        resemblance=fits.RESEMBLANCE,
        working=working.fit_least_squares,
        hints=[
            "Your `gradient_descent` can minimise this loss too, once you have its gradient.",
            "Differentiate one row's squared error in w[j], with the chain rule. Mind the sign.",
            "Entry j adds up 2 · (score − target) · feature j over the rows. Start from zeros, and "
            "take at least 500 steps at the rate 0.25 / n.",
        ],
        needs=["logistic.gradient_descent", "linear.squared_error"],
        cpu_seconds=fits.CPU_SECONDS,
    ),
    Exercise(
        linear.linear_classify,
        inputs=constructed(inputs.query),
        always_try=[
            *(([z], [1.0]) for z in (0.5, 0.75, 0.25, 0.0, 1.0, 2.0, -1.0)),
            ([1.0, -1.5], [2.0, 1.0]),
        ],
        expect=inputs.expect_label,
        checks=[
            tiny_and_huge(
                inputs.query,
                [
                    *(([z], [1.0]) for z in (0.5000006, 0.4999994)),
                    *(([z], [1e8]) for z in (1e8, -1e8, 1e-6)),
                    ([1e8, -99.0], [1e-6, 1.0]),
                    ([1e-6, -99.0], [1e8, 1.0]),
                    ([1e-6], [1e-6]),
                ],
            ),
            in_a_row(
                inputs.query,
                [
                    Script(
                        ([1.0, 1.0], [0.0, 1.0]), ([1.0, 0.0], [0.0, 1.0]), ([1.0, 0.0], [1.0, 1.0])
                    )
                ],
            ),
            hundreds(inputs.query, "features"),
        ],
        **diagnosed_by(mistakes.LINEAR_CLASSIFY),
        working=working.linear_classify,
        hints=[
            "Least squares aims each score at the label, 0 or 1. Which of the two is nearer?",
            "There is no sigmoid here: use the score w·x as it is.",
            "The label is 1 only if the score is strictly above 0.5.",
        ],
        needs=["logistic.predict"],
    ),
    Exercise(
        linear.fit_one_vs_rest,
        inputs=constructed(
            with_every_class(inputs.labelled_rows, lambda case: case[2]), fits.MAX_ROWS
        ),
        always_try=[
            ([[1.0], [0.5]], [0, 1], 2),
            ([[1.0], [-0.5]], [1, 0], 2),
            ([[1.0], [1.0], [1.0], [1.0]], [2, 0, 2, 1], 3),
            (_LINE, [0, 0, 1], 2),
            (_PLANE, [3, 1, 0, 2], 4),
            ([[0.24], [0.0]], [1, 0], 2),  # needs nearly all of the 500 steps
            (fits.STEEP_ROWS, fits.STEEP_LABELS, 2),
            ([[(i - 8) / 8, 1.0] for i in range(16)], [i // 6 for i in range(16)], 3),
        ],
        cases=12,
        expect=fits.expect_one_vs_rest_fit,
        checks=[
            in_a_row(
                inputs.labelled_rows,
                [Script(([[1.0], [0.5]], [0, 1], 2), ([[1.0], [0.5]], [0, 1], 3))],
                cases=2,
            ),
            faint_features(2, y=[0, 0, 1, 1], signs=[1, -1, 1, -1]),
            missing_class(
                [
                    ([[1.0]], [0], 2),
                    ([[1.0]], [1], 2),
                    ([[1.0], [1.0], [1.0]], [2, 0, 2], 3),
                    ([[1.0], [-0.5]], [1, 0], 3),
                    ([[1.0], [0.5]], [10, 1], 11),
                ]
            ),
        ],
        **diagnosed_by(mistakes.FIT_ONE_VS_REST, fits.SYMPTOMS),
        resemblance=fits.RESEMBLANCE,
        working=working.fit_one_vs_rest,
        hints=[
            "This is `n_classes` separate problems, each of a kind that you have already solved.",
            "For class c, make a new list of targets: 1 where the label is c, and 0 elsewhere.",
            "Call `fit_least_squares` for every c below `n_classes`, whether or not it is in y.",
        ],
        needs=["linear.fit_least_squares"],
        cpu_seconds=fits.CPU_SECONDS,
    ),
]
