"""The exercises of `multinomial`."""

from grader.authoring import Check, Exercise, Script
from grader.exercises.multinomial import inputs, mistakes, working
from grader.exercises.shared import diagnosed_by, fits, laws
from grader.exercises.shared.model_checks import (
    any_row_order,
    faint_features,
    hundreds,
    in_a_row,
    missing_class,
    stability,
    tiny_and_huge,
    with_every_class,
)
from grader.exercises.shared.model_mistakes import CAPPED_LOSS
from grader.exercises.shared.numbers import constructed, seeded
from reference import multinomial

_SCORES = [(scores,) for scores in (*inputs.MILD_SCORES, [1e-6, -1e-6], [0.0, 2e-5])]
_QUERIES = [
    *(([[s] for s in scores], [1.0]) for scores in inputs.MILD_SCORES),
    ([[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]], [-2.0, -1.0]),
    ([[1.0, 2.0], [0.0, 1.0]], [1.0, -2.0]),
    ([[1.0, 0.0, 2.0], [0.0, 1.0, -1.0]], [0.5, 4.0, 1.0]),
]
_WIDE_QUERIES = [
    ([[1e-6], [0.0]], [1e7]),
    ([[-1e7], [2e6]], [1e-6]),
    ([[0.0, 1.0], [0.0, 2.0]], [1e8, 1.0]),
    ([[1e8, 1.0], [-1e8, 2.0]], [0.0, 1.0]),
    ([[1000.0, -1000.0], [0.0, 0.0]], [100.001, 100.0]),
    ([[1.5e-5], [0.0]], [1e6]),
    ([[0.0, 5.0], [1e-6, 0.0]], [1e7, 1.0]),
    ([[0.0, 5.0], [1e7, 0.0]], [1e-6, 1.0]),
]
_EXTREME_QUERIES = [([[s] for s in scores], [1.0]) for scores in inputs.EXTREME_SCORES]
_MISSING_CLASS = missing_class(
    [
        *((W, [x], [label]) for W, x in _QUERIES for label in (0, len(W) - 1)),
        ([[0.0], [0.0]], [[1.0], [1.0]], [0, 0]),
        ([[1.0], [0.0], [-1.0]], [[1.0], [2.0]], [1, 0]),
    ]
)
_ORDINARY_MODELS = constructed(with_every_class(inputs.model, lambda case: len(case[0])))
_MODELS = [
    ([[0.0], [0.0]], [[1.0], [2.0]], [0, 1]),
    ([[1.0], [0.0]], [[1.0], [2.0]], [1, 0]),
    ([[1.0], [0.0], [-1.0]], [[1.0], [2.0], [0.5]], [1, 0, 2]),
    ([[1.0, 0.0], [0.0, 1.0]], [[2.0, 1.0], [0.0, 1.0], [-1.0, 1.0]], [0, 1, 0]),
]
_WIDE_MODELS = [(W, [x], [label]) for W, x in _WIDE_QUERIES for label in (0, 1)]
_EXTREME_MODELS = [
    *((W, [x], [label]) for W, x in _EXTREME_QUERIES for label in (0, 1)),
    ([[1.0], [1.0]], [[0.0], [1000.0]], [0, 1]),
    ([[1.0], [0.999]], [[1000.0], [-1000.0]], [0, 1]),
    ([[300.0], [0.0]], [[1.0], [1.0], [1.0]], [1, 1, 1]),
    ([[9e-6], [0.0]], [[3e6]], [0]),  # a large feature magnifies any clipping
]
_MANY_SCORES, _MANY_CLASSES = (
    Check("handles dozens of classes", seeded(build, inputs.DOZENS), cases=4)
    for build in (inputs.scores, inputs.query)
)

EXERCISES = [
    Exercise(
        multinomial.softmax,
        inputs=constructed(inputs.scores),
        always_try=_SCORES,
        expect=inputs.expect_softmax,
        checks=[
            in_a_row(inputs.scores),
            Check(
                "adds up to 1, and ignores a shift of all the scores",
                seeded(inputs.shifted_scores, 6),
                cases=8,
                law=laws.same_distribution,
            ),
            _MANY_SCORES,
            stability(inputs.scores, inputs.expect_softmax, [(s,) for s in inputs.EXTREME_SCORES]),
        ],
        **diagnosed_by(mistakes.SOFTMAX),
        working=working.softmax,
        hints=[
            "Exponentiate every score, then divide each result by the sum of them all.",
            "Subtracting the same number from every score changes no answer. Can you see why?",
            "Subtract the largest score first. Then no exponent is positive, and the sum is at "
            "least 1.",
        ],
    ),
    Exercise(
        multinomial.normalized_sigmoids,
        inputs=constructed(inputs.scores),
        always_try=_SCORES,
        expect=inputs.expect_normalized_sigmoids,
        checks=[
            in_a_row(inputs.scores),
            Check(
                "adds up to 1, whatever the order of the scores",
                seeded(inputs.shuffled_scores, 6),
                cases=8,
                law=laws.is_permuted_distribution,
            ),
            _MANY_SCORES,
        ],
        **diagnosed_by(mistakes.NORMALIZED_SIGMOIDS),
        working=working.normalized_sigmoids,
        hints=[
            "This has the shape of `softmax`, with another function in place of the exponential.",
            "Import your `sigmoid` from `logistic`, and apply it to each score as it is.",
            "Add the sigmoids up once, and divide each by that total. Do not shift the scores.",
        ],
        needs=["logistic.sigmoid", "multinomial.softmax"],
    ),
    Exercise(
        multinomial.class_probabilities,
        inputs=constructed(inputs.query),
        always_try=_QUERIES,
        expect=inputs.expect_probabilities,
        checks=[
            tiny_and_huge(inputs.query, _WIDE_QUERIES),
            in_a_row(inputs.query),
            Check(
                "adds up to 1, whatever the order of the classes",
                seeded(inputs.shuffled_classes, 6),
                cases=6,
                law=laws.is_permuted_distribution,
            ),
            _MANY_CLASSES,
            stability(inputs.query, inputs.expect_probabilities, _EXTREME_QUERIES),
        ],
        **diagnosed_by(mistakes.CLASS_PROBABILITIES),
        working=working.class_probabilities,
        hints=[
            "There are two steps: from x to a list of scores, and from those to probabilities.",
            "Each row of W gives one score: its dot product with x.",
            "Give the list of scores to your own `softmax`. If it is stable, so is this.",
        ],
        needs=["multinomial.softmax"],
    ),
    Exercise(
        multinomial.predict_class,
        inputs=constructed(inputs.query),
        always_try=[
            *_QUERIES,
            ([[1.0], [2.0]], [1.0]),
            ([[-3.0], [-2.0]], [1.0]),
            ([[0.0], [1.0], [1.0]], [1.0]),
            ([[-2.0], [1.0]], [1.0]),
        ],
        expect=inputs.expect_class,
        checks=[
            tiny_and_huge(
                inputs.query,
                [
                    *_WIDE_QUERIES,
                    *(([[0.0], [2e-6], [0.0]], [x]) for x in (1.0, 100.0)),
                    ([[2e-6 * (c == 5)] for c in range(10)], [1.0]),
                    ([[14.9999], [15.0], [14.9999]], [1.0]),
                    ([[-15.0], [-14.9999], [-15.0]], [1.0]),
                ],
            ),
            in_a_row(
                inputs.query,
                [
                    Script(
                        ([[1.0], [2.0]], [1.0]), ([[1.0], [0.0]], [1.0]), ([[1.0], [0.0]], [-1.0])
                    )
                ],
            ),
            _MANY_CLASSES,
        ],
        **diagnosed_by(mistakes.PREDICT_CLASS),
        working=working.predict_class,
        hints=[
            "The answer is a position in a list, not a score or a probability.",
            "The softmax keeps the order of the scores, so you can do without it.",
            "Work out every class's score, and return the largest one's index. All may be below 0.",
        ],
        needs=["multinomial.class_probabilities"],
    ),
    Exercise(
        multinomial.multinomial_nll,
        inputs=_ORDINARY_MODELS,
        always_try=_MODELS,
        cases=180,
        expect=inputs.expect_nll,
        checks=[
            tiny_and_huge(inputs.model, _WIDE_MODELS),
            in_a_row(inputs.model),
            any_row_order(inputs.model),
            _MISSING_CLASS,
            hundreds(inputs.model),
            stability(inputs.model, inputs.expect_nll, _EXTREME_MODELS),
        ],
        **diagnosed_by(mistakes.MULTINOMIAL_NLL, CAPPED_LOSS),
        working=working.multinomial_nll,
        hints=[
            "Each row costs minus the logarithm of one probability: that of its own label.",
            "That probability can round to 0, so take the softmax's logarithm on paper. It splits "
            "into the label's score and the logarithm of a sum.",
            "Subtract the row's largest score from all its scores. The cost is then the logarithm "
            "of the sum of their exponentials, less the label's shifted score.",
        ],
        needs=["multinomial.class_probabilities"],
    ),
    Exercise(
        multinomial.multinomial_gradient,
        inputs=_ORDINARY_MODELS,
        always_try=_MODELS,
        cases=180,
        expect=inputs.expect_gradient,
        checks=[
            tiny_and_huge(inputs.model, _WIDE_MODELS),
            in_a_row(inputs.model),
            any_row_order(inputs.model, laws.agree_and_cancel_over_classes),
            _MISSING_CLASS,
            hundreds(inputs.model),
            stability(inputs.model, inputs.expect_gradient, _EXTREME_MODELS),
        ],
        **diagnosed_by(mistakes.MULTINOMIAL_GRADIENT),
        working=working.multinomial_gradient,
        hints=[
            "This is `nll_gradient` over again, with one error for each class instead of just one.",
            "A row's error for class c is P(c | x), less 1 if c is the row's label.",
            "Entry [c][j] adds up each row's error for class c times its feature j. Give every "
            "class a list of its own.",
        ],
        needs=["multinomial.multinomial_nll"],
    ),
    Exercise(
        multinomial.fit_multinomial,
        inputs=constructed(
            with_every_class(fits.multiclass_rows, lambda case: case[2]), fits.MAX_ROWS
        ),
        always_try=[
            ([[1.0], [1.0], [1.0]], [0, 1, 1], 2),
            ([[1.0], [1.0], [1.0], [1.0]], [2, 0, 1, 2], 3),
            ([[0.205] for _ in range(4)], [1, 1, 1, 0], 2),  # needs nearly all of the 500 steps
            (fits.STEEP_ROWS, fits.STEEP_LABELS, 2),
            ([[1.0] for _ in range(16)], [*[1] * 15, 0], 2),  # a probability near 1
            ([[1.0] for _ in range(7)], [5, 4, 3, 2, 1, 0, 4], 6),
            (
                [[a, b, 1.0] for a in (1.0, -1.0) for b in (1.0, -0.5) for _ in range(4)],
                [0, 1, 2, 0, 0, 1, 2, 1, 2, 2, 1, 2, 0, 0, 1, 2],
                3,
            ),
        ],
        cases=11,
        expect=fits.expect_multinomial_fit,
        checks=[
            in_a_row(fits.multiclass_rows, cases=1),
            faint_features(2),
            missing_class(
                [
                    # With features of both signs, the optimum is finite even so.
                    ([[1.0], [-0.5], [1.0]], [0, 0, 1], 3),
                    ([[1.0], [-0.5]], [1, 1], 2),
                    # Lopsided probabilities, on which Newton's method needs the true curvature.
                    (
                        [[0.5659], [-0.9531], [0.2349], [-0.7337], [0.8843], [-0.8526], [0.7867]],
                        [0, 3, 3, 3, 0, 2, 0],
                        4,
                    ),
                ]
            ),
        ],
        **diagnosed_by(mistakes.FIT_MULTINOMIAL, fits.SOFTMAX_SYMPTOMS),
        resemblance=fits.RESEMBLANCE,
        working=working.fit_multinomial,
        hints=[
            "This is `fit_logistic` over again, with a matrix of weights instead of a list.",
            "`gradient_descent` moves a flat list. Either flatten W for it, or write a new loop.",
            "Start from `n_classes` separate rows of zeros. At least 500 times, subtract 1 / n "
            "times `multinomial_gradient`, entry by entry.",
        ],
        needs=["logistic.gradient_descent", "multinomial.multinomial_gradient"],
        cpu_seconds=fits.CPU_SECONDS,
    ),
]
