"""The exercises of `logistic`."""

from grader.authoring import Call, Check, Exercise, Script, Source
from grader.exercises.logistic import inputs, mistakes, working
from grader.exercises.shared import diagnosed_by, fits
from grader.exercises.shared.laws import answers_add_up_to_one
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
from grader.exercises.shared.models import binary_model, binary_query
from grader.exercises.shared.numbers import constructed, seeded
from reference import logistic

_MODELS = [
    *(([z], [[1.0]], [label]) for z in inputs.MILD_SCORES for label in (0, 1)),
    ([1.0], [[0.0], [2.0]], [1, 0]),
    ([0.0], [[1.0], [1.0]], [1, 1]),
    ([1.0, -1.0], [[2.0, 1.0], [0.5, 3.0]], [0, 1]),
    ([0.5, -1.0], [[1.0, 1.0], [2.0, 1.0], [-1.0, 1.0]], [0, 0, 1]),
    ([1.0, 2.0], [[1.0, 0.0], [1.0, 0.0], [0.0, 0.0]], [1, 0, 0]),
]
_WIDE_QUERIES = [
    ([1e-6], [1e7]),
    ([-1e7], [1e-6]),
    ([1e8, 1.0], [0.0, 2.0]),
    ([0.0, 1.0], [1e8, 2.0]),
    ([1000.0, -1000.0], [100.001, 100.0]),
]
_WIDE_MODELS = [
    *((w, [x], [0]) for w, x in _WIDE_QUERIES),
    ([1.5e-5], [[1e6]], [1]),
    ([1e-6], [[100.0]], [1]),
    ([1.0], [[5e-6]], [1]),
]
_EXTREME_MODELS = [
    *(([z], [[1.0]], [label]) for z in inputs.EXTREME_SCORES for label in (0, 1)),
    ([1.0], [[1000.0], [-1000.0], [0.5]], [0, 1, 1]),
    ([1.0], [[-300.0], [-300.0], [-300.0]], [1, 1, 1]),
    # A large feature magnifies what clipping does to a probability.
    ([9e-6], [[3e6]], [1]),
    ([-9e-6], [[3e6]], [0]),
]
_SQUARE = Source("lambda w: [2 * w[0]]")
_ONE = Source("lambda w: [1.0]")

EXERCISES = [
    Exercise(
        logistic.sigmoid,
        inputs=constructed(inputs.score),
        always_try=[(z,) for z in (*inputs.MILD_SCORES, 2.0, -2.0, 1e-6, -1e-6, 1e-5, -1e-5)],
        expect=inputs.expect_sigmoid,
        checks=[
            Check(
                "gives z and −z probabilities that add up to 1",
                seeded(inputs.opposite_scores, 12),
                cases=10,
                law=answers_add_up_to_one,
            ),
            stability(inputs.score, inputs.expect_sigmoid, [(z,) for z in inputs.EXTREME_SCORES]),
        ],
        **diagnosed_by(mistakes.SIGMOID),
        hints=[
            "Start with the formula as it is written, using `math.exp`. Then try z = 1000.",
            "Divide the top and the bottom by e^z, and you have a second form of the function. "
            "Which scores make each form overflow?",
            "Branch on the sign of z, and on each side use the form with no positive exponent.",
        ],
    ),
    Exercise(
        logistic.add_bias,
        expect=logistic.add_bias,
        inputs=constructed(inputs.rows),
        always_try=[([[2.0]],), ([[1.0]],), ([[0.0]],), ([[2.0, 1.0], [2.0, 1.0], [0.5, 1.0]],)],
        checks=[
            tiny_and_huge(inputs.rows, [([[1e8, -1e-6], [-1e8, 4.4e-6]],)]),
            in_a_row(inputs.rows),
            hundreds(inputs.rows),
        ],
        **diagnosed_by(mistakes.ADD_BIAS),
        hints=[
            "The result has as many rows as X, and each is one entry longer.",
            "`append` changes a list in place, and the caller still needs the original rows.",
            "Joining two lists with + makes a new one. Do that for each row, and collect them.",
        ],
    ),
    Exercise(
        logistic.predict_proba,
        inputs=constructed(binary_query),
        always_try=[*(([z], [1.0]) for z in inputs.MILD_SCORES), ([2.0, -1.0], [1.5, 2.0])],
        expect=inputs.expect_probability,
        checks=[
            tiny_and_huge(binary_query, _WIDE_QUERIES),
            in_a_row(binary_query),
            Check(
                "gives w and −w probabilities that add up to 1",
                seeded(inputs.opposite_weights, 6),
                cases=6,
                law=answers_add_up_to_one,
            ),
            hundreds(binary_query, "features"),
            stability(
                binary_query,
                inputs.expect_probability,
                [*(([z], [1.0]) for z in inputs.EXTREME_SCORES), ([1.0, -1.0], [1000.0, 999.0])],
            ),
        ],
        **diagnosed_by(mistakes.PREDICT_PROBA),
        working=working.predict_proba,
        hints=[
            "There are two steps: from the row to a score, and from the score to a probability.",
            "The score is the sum of each weight times its feature. `zip` pairs them up.",
            "Give that score to your own `sigmoid`. If it is stable, so is this.",
        ],
        needs=["logistic.sigmoid"],
    ),
    Exercise(
        logistic.predict,
        inputs=constructed(inputs.thresholded_query),
        always_try=[
            *(([z], [1.0]) for z in (0.0, 0.25, -0.25, 1.0, -1.0)),
            *(([z], [1.0], tau) for z in (0.0, 0.5, -1.0, 2.0) for tau in (0.0, 0.5, -1.0, 2.0)),
            Call([0.25], [1.0], tau=0.5),
            Call([-0.25], [1.0], tau=-0.5),
            ([2.0, -6.0], [3.0, 1.0]),
        ],
        expect=inputs.expect_label,
        checks=[
            tiny_and_huge(
                inputs.thresholded_query,
                [
                    *(([z], [1e-6]) for z in (1e-6, -1e-6)),
                    *(([z], [1e8]) for z in (1e8, -1e8)),
                    *(([z], [1.0], 1.0) for z in (0.999998, 1.000002)),
                    *(([z], [1.0], 1e-6) for z in (0.0, 2e-6)),
                    ([40.0], [1.0], 50.0),
                    ([-900.0], [1.0], -800.0),
                    ([1e8], [1.0], 1e8),
                    ([1e-6], [1e8], 99.0),
                    ([1e8], [1e-6], 99.0),
                ],
            ),
            in_a_row(
                binary_query,
                [Script(*(([1.0], [1.0], *tau) for tau in ([], [2.0], [], [1.0], [3.0], [-1.0])))],
            ),
            hundreds(inputs.thresholded_query, "features"),
        ],
        **diagnosed_by(mistakes.PREDICT),
        working=working.predict,
        hints=[
            "You need the score w·x, but not the probability.",
            "With the default tau, the label is 1 just when the probability is at least 0.5.",
            "Compare the score with tau itself, and let a tie go to class 1.",
        ],
        needs=["logistic.predict_proba"],
    ),
    Exercise(
        logistic.sigmoid_squared_error,
        inputs=constructed(binary_model),
        always_try=_MODELS,
        expect=inputs.expect_squared_error,
        checks=[
            tiny_and_huge(binary_model, _WIDE_MODELS),
            in_a_row(binary_model),
            any_row_order(binary_model),
            hundreds(binary_model),
        ],
        **diagnosed_by(mistakes.SIGMOID_SQUARED_ERROR),
        working=working.sigmoid_squared_error,
        hints=[
            "Work out one row's share first: how far is its probability from its label?",
            "`predict_proba` gives a row's probability, and `zip` pairs rows with their labels.",
            "Square each row's difference, then add them up. Do not divide by anything.",
        ],
        needs=["logistic.predict_proba"],
    ),
    Exercise(
        logistic.likelihood,
        inputs=constructed(inputs.likely_model),
        always_try=_MODELS,
        expect=inputs.expect_likelihood,
        checks=[
            tiny_and_huge(
                inputs.likely_model,
                [*_WIDE_MODELS, ([15.0], [[1.0] for _ in range(15)], [0] * 15)],
            ),
            in_a_row(inputs.likely_model),
            any_row_order(inputs.likely_model),
            hundreds(inputs.likely_model),
        ],
        **diagnosed_by(mistakes.LIKELIHOOD),
        working=working.likelihood,
        hints=[
            "For each row, ask what probability the model gives to the label that the row has.",
            "`predict_proba` answers that for a label of 1. What is left belongs to a label of 0.",
            "Multiply those probabilities together, starting from 1. Do not round or clip them.",
        ],
        needs=["logistic.predict_proba"],
    ),
    Exercise(
        logistic.nll,
        inputs=constructed(binary_model),
        always_try=_MODELS,
        expect=inputs.expect_nll,
        checks=[
            tiny_and_huge(binary_model, _WIDE_MODELS),
            in_a_row(binary_model),
            any_row_order(binary_model),
            hundreds(binary_model),
            stability(binary_model, inputs.expect_nll, _EXTREME_MODELS),
        ],
        **diagnosed_by(mistakes.NLL, CAPPED_LOSS),
        working=working.nll,
        hints=[
            "Add up one cost for each row, and work from the row's score, not its probability.",
            "Only log(1 + e^z) is in danger. For a large z it is nearly z, yet e^z overflows.",
            "For a positive z, factor e^z out of 1 + e^z. The logarithm then splits into z and a "
            "term whose exponent is negative.",
        ],
        needs=["logistic.predict_proba", "logistic.likelihood"],
    ),
    Exercise(
        logistic.nll_gradient,
        inputs=constructed(binary_model),
        always_try=_MODELS,
        expect=inputs.expect_gradient,
        checks=[
            tiny_and_huge(binary_model, _WIDE_MODELS),
            in_a_row(binary_model),
            any_row_order(binary_model),
            hundreds(binary_model),
            stability(binary_model, inputs.expect_gradient, _EXTREME_MODELS),
        ],
        **diagnosed_by(mistakes.NLL_GRADIENT),
        working=working.nll_gradient,
        hints=[
            "Differentiate one row's cost in its score z first. What is the slope of log(1 + e^z)?",
            "That slope is the row's probability less its label. By the chain rule, the slope in "
            "w[j] has one more factor: how fast z changes with w[j].",
            "For entry j, add up each row's (probability − label) times its feature j.",
        ],
        needs=["logistic.nll"],
    ),
    Exercise(
        logistic.gradient_descent,
        inputs=constructed(inputs.descent),
        always_try=[
            *((_SQUARE, [1.0], 0.25, steps) for steps in (1, 2, 3)),
            (_SQUARE, [1.0], 1.0, 3),  # jumps to and fro
            (_SQUARE, [1.0], 2.0, 4),  # overshoots further each time
            (_ONE, [0.0], 0.5, 2),
            (Source("lambda w: [w[1], w[0]]"), [1.0, 2.0], 0.5, 1),
            (Source("lambda w: [0.0, w[1]]"), [1.0, 2.0], 0.5, 2),
        ],
        expect=inputs.expect_descent,
        checks=[
            tiny_and_huge(
                inputs.descent,
                [(_ONE, [1.0], 0.0, 2), (_ONE, [0.0], 1e-6, 9), (_SQUARE, [1e8], 0.25, 2)],
            ),
            in_a_row(
                inputs.descent,
                [
                    Script(
                        (_ONE, [3.0], 0.25, 2),
                        (_SQUARE, [3.0], 0.25, 2),
                        (_SQUARE, [3.0], 0.125, 2),
                        (_SQUARE, [3.0], 0.125, 1),
                    )
                ],
            ),
            Check(
                "stays at the start when steps is 0",
                always_try=[
                    (_SQUARE, [1.0], 0.25, 0),
                    (_ONE, [0.0], 0.5, 0),
                    (Source("lambda w: [w[1], w[0]]"), [1.0, 2.0], 0.5, 0),
                ],
            ),
            Check(
                "takes every step, however many and however small",
                always_try=[
                    (Source("lambda w: [1e-6]"), [0.0], 1.0, 20),
                    (Source("lambda w: [-w[0] - 1e-15]"), [0.0], 1.0, 50),
                    (_ONE, [1e8], 0.05, 4000),
                    (_ONE, [0.0], 0.5, 300),
                    (_ONE, [0.0], 0.001, 10_500),
                    (Source("lambda w: [1.0 for v in w]"), [0.5 * j for j in range(40)], 0.5, 2),
                ],
            ),
        ],
        **diagnosed_by(mistakes.GRADIENT_DESCENT),
        working=working.gradient_descent,
        hints=[
            "Keep a current point, which begins as a copy of `start`, and update it `steps` times.",
            "Call `gradient` once in each step, on the current point.",
            "The next point is a new list: each coordinate, less `learning_rate` times its slope.",
        ],
    ),
    Exercise(
        logistic.fit_logistic,
        inputs=constructed(with_every_class(fits.varied_rows), fits.MAX_ROWS),
        always_try=[
            ([[1.0], [1.0], [1.0]], [1, 1, 0]),
            ([[1.0], [0.0], [-0.5]], [0, 1, 0]),
            ([[1.0], [1.0]], [0, 1]),
            ([[1.0], [1.0], [0.03]], [0, 1, 1]),
            (fits.STEEP_ROWS, fits.STEEP_LABELS),
            ([[float(i > 2), 1.0] for i in range(7)], [0, 0, 1, 0, 1, 1, 1]),
            ([[0.29] for _ in range(4)], [1, 1, 1, 0]),  # needs nearly all of the 500 steps
            ([[0.22], [0.22], [1.0]], [1, 0, 1]),  # the loss is flat well before the optimum
            ([[0.53] for _ in range(16)], [0] * 15 + [1]),
            (
                [[a, b, 1.0] for a in (1.0, -1.0) for b in (1.0, -0.5) for _ in range(3)],
                [1, 1, 0, 1, 1, 1, 0, 1, 0, 1, 0, 0],
            ),
        ],
        cases=14,
        expect=fits.expect_logistic_fit,
        checks=[
            in_a_row(fits.class_rows, cases=2),
            faint_features(),
            # With features of both signs, the optimum is finite even so.
            missing_class([([[1.0], [-0.5]], [1, 1]), ([[1.0], [-0.5]], [0, 0])]),
        ],
        **diagnosed_by(mistakes.FIT_LOGISTIC, fits.SYMPTOMS),
        resemblance=fits.RESEMBLANCE,
        working=working.fit_logistic,
        hints=[
            "You have written both of the pieces: a gradient, and a way to follow one downhill.",
            "`gradient_descent` wants a function of w alone. Define one inside `fit_logistic`, "
            "where it can see X and y.",
            "Start from one zero for each column, and take at least 500 steps at the rate 1 / n.",
        ],
        needs=["logistic.add_bias", "logistic.nll_gradient", "logistic.gradient_descent"],
        cpu_seconds=fits.CPU_SECONDS,
    ),
]
