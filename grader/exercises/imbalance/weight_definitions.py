"""The second half of `imbalance`: class weights, and the loss and the fit that use them."""

from collections.abc import Callable
from random import Random
from typing import Any

from grader.authoring import Check, Exercise, Script
from grader.exercises.imbalance import inputs, working
from grader.exercises.imbalance import weight_mistakes as mistakes
from grader.exercises.selection.inputs import rows_from
from grader.exercises.shared import diagnosed_by, fits, model_checks, models
from grader.exercises.shared.laws import classes_weigh_the_same
from grader.exercises.shared.model_mistakes import CAPPED_LOSS
from grader.exercises.shared.models import MILD
from grader.exercises.shared.numbers import Matrix, Vector, constructed, seeded
from reference import imbalance

_BALANCED = Exercise(
    imbalance.balanced_class_weights,
    expect=imbalance.balanced_class_weights,
    inputs=constructed(inputs.labels_alone, 40),
    always_try=[
        ([0, 1],),
        ([1, 0],),
        ([0, 0, 1],),
        ([1, 0, 0],),
        ([1, 1, 0],),
        ([0, 0, 1, 0, 0],),
        ([0] * 99 + [1],),
        ([0] * 600 + [1],),
        ([1] * 300 + [0] + [1] * 200,),
        ([0, 1] * 300 + [1],),
    ],
    cases=200,
    checks=[
        Check(
            "gives both classes the same total weight",
            seeded(inputs.labels_alone, 60),
            cases=12,
            law=classes_weigh_the_same,
        ),
    ],
    **diagnosed_by(mistakes.BALANCED_CLASS_WEIGHTS),
    working=working.balanced_class_weights,
    hints=[
        "After weighting, each class should count for half of the n rows.",
        "Count the 0s and the 1s. The class with fewer rows needs the larger weight.",
        "A class's weight is n divided by twice its count. Class 0 comes first, whichever label "
        "comes first in y.",
    ],
)


def _expect_loss(w: Vector, X: Matrix, y: list[int], weights: Vector, limit: float = MILD) -> float:
    loss = imbalance.weighted_nll(w, X, y, weights)
    models.require_fair_loss(loss, [w], X, limit, [weights[label] for label in y])
    return loss


def _expect_gradient(
    w: Vector, X: Matrix, y: list[int], weights: Vector, limit: float = MILD
) -> Vector:
    gradient = imbalance.weighted_nll_gradient(w, X, y, weights)
    models.require_fair_gradient([gradient], [w], X, limit, [weights[label] for label in y])
    return gradient


_REORDERED_IN_TURN = Script(
    ([1.0, 2.0], [[1.0, 0.0], [0.5, 2.0], [0.0, -1.0]], [0, 1, 1], [1.0, 3.0]),
    ([2.0, 1.0], [[1.0, 0.0], [0.5, 2.0], [0.0, -1.0]], [0, 1, 1], [1.0, 3.0]),
    ([2.0, 1.0], [[0.5, 2.0], [1.0, 0.0], [0.0, -1.0]], [0, 1, 1], [1.0, 3.0]),
    ([2.0, 1.0], [[0.5, 2.0], [1.0, 0.0], [0.0, -1.0]], [0, 1, 0], [1.0, 3.0]),
    ([2.0, 1.0], [[0.5, 2.0], [1.0, 0.0], [0.0, -1.0]], [0, 1, 0], [3.0, 1.0]),
)


def _weighted(solution: Callable[..., Any], expect: Callable[..., Any], **details: Any) -> Exercise:
    model = inputs.weighted_model
    return Exercise(
        solution,
        inputs=constructed(model),
        always_try=[
            ([0.0], [[1.0], [1.0]], [0, 1], [1.0, 3.0]),
            ([0.0], [[1.0], [1.0]], [1, 0], [2.0, 1.0]),
            ([1.0], [[0.0], [2.0]], [1, 0], [1.0, 3.0]),
            ([1.0], [[1.0], [2.0]], [0, 1], [1.0, 1.0]),
            ([1.0], [[1.0], [-2.0]], [0, 1], [2.0, 2.0]),
            ([1.0], [[1.0], [1.0], [1.0]], [0, 0, 1], [0.5, 2.0]),
            ([1.0, 0.0], [[0.0, 1.0], [2.0, 1.0]], [1, 0], [1.0, 3.0]),
            ([1.0, -1.0, 0.5], [[1.0, 2.0, 3.0], [0.0, -1.0, 2.0]], [0, 1], [0.25, 1.5]),
            ([15.0], [[1.0], [-1.0]], [0, 1], [1.0, 2.0]),
            ([15.0], [[1.0], [-1.0]], [1, 0], [100.0, 200.0]),
            *(model(Random(size), size) for size in (130, 400, 900)),
        ],
        cases=160,
        expect=expect,
        checks=[
            model_checks.stability(
                model,
                expect,
                [
                    ([z], [[1.0], [side]], y, [1.0, 2.0])
                    for z in (40.0, -40.0, 1000.0, -1000.0)
                    for side in (0.0, -1.0)
                    for y in ([0, 1], [1, 0])
                ],
            ),
            model_checks.tiny_and_huge(
                model,
                [
                    ([0.0], [[1.0], [1.0]], [0, 1], [1e8, 1.0]),
                    ([0.0], [[1.0], [1.0]], [0, 1], [1e-5, 1e-4]),
                    ([1e-6], [[1e6], [-2e6]], [0, 1], [1.0, 2.0]),
                    ([1e6], [[1e-6], [-2e-6]], [0, 1], [1e3, 2e3]),
                ],
            ),
            model_checks.in_a_row(model, [_REORDERED_IN_TURN]),
            model_checks.any_row_order(model),
        ],
        **details,
    )


_LOSS = _weighted(
    imbalance.weighted_nll,
    _expect_loss,
    **diagnosed_by(mistakes.WEIGHTED_NLL, CAPPED_LOSS),
    working=working.weighted_nll,
    hints=[
        "With both class weights 1 this is `nll`. What does a weight of 3 do to one row?",
        "A row's label tells you which of the two class weights it takes.",
        "Work out each row's loss from its score, as a stable `nll` does. Multiply it by the "
        "row's class weight, and add up.",
    ],
    needs=["logistic.predict_proba", "logistic.likelihood", "logistic.nll"],
)

_GRADIENT = _weighted(
    imbalance.weighted_nll_gradient,
    _expect_gradient,
    **diagnosed_by(mistakes.WEIGHTED_NLL_GRADIENT),
    working=working.weighted_nll_gradient,
    hints=[
        "A constant factor on one term of a sum stays on that term when you differentiate.",
        "In `nll_gradient`, each row adds its features times the gap between its probability "
        "and its label.",
        "Multiply that whole gap by the class weight of the row's label, and add up as before.",
    ],
    needs=["logistic.nll_gradient", "imbalance.weighted_nll"],
)

_TWINS = [[1.0], [1.0]]

_FIT = Exercise(
    imbalance.fit_weighted_logistic,
    inputs=constructed(fits.weighted_rows),
    always_try=[
        (_TWINS, [0, 1], [1.0, 3.0]),
        (_TWINS, [1, 0], [1.5, 0.5]),
        (_TWINS, [0, 1], [1.0, 1.25]),
        (_TWINS, [0, 1], [1.0, 12.0]),
        (_TWINS, [0, 1], [1.0, 45.0]),  # about as slow to converge as the contract allows
        (_TWINS, [0, 1], [0.06, 0.02]),
        (_TWINS, [0, 1], [300.0, 100.0]),
        ([[1.0], [1.0], [1.0]], [0, 0, 1], [2.0, 2.0]),
        ([[-1.0], [0.5], [1.0]], [1, 1, 0], [0.3, 0.7]),
        (
            [[1.0, 1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, 1.0], [-1.0, 1.0]],
            [0, 1, 0, 0, 1],
            [1.0, 3.0],
        ),
        (
            [[1.0, 0.5, -1.0], [-1.0, 1.0, 0.0], [0.5, 1.0, 1.0], [0.0, -1.0, 0.5]] * 4,
            [1, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0],
            [0.75, 2.0],
        ),
        # Weights far apart, on which Newton's method needs the true curvature.
        (
            rows_from(
                [
                    [-0.5, 1, 0.5, -1, -0.5, 0.5, 0, -0.5, 1, -1],
                    [-0.5, 1, 0, 1, -1, 0.5, 1, -1, -0.5, -0.5],
                    [0.5, 1, 0, -0.5, 1, 0.5, -1, -1, 0, -0.5],
                ]
            ),
            [0, 1, 0, 0, 0, 1, 0, 1, 0, 1],
            [0.25, 4.75],
        ),
    ],
    cases=10,
    expect=fits.expect_logistic_fit,
    checks=[
        Check(
            "is right on similar calls in a row",
            always_try=[
                Script(
                    ([[1.0], [0.5]], [0, 1], [1.0, 3.0]),
                    ([[1.0], [0.5]], [0, 1], [2.0, 1.0]),
                    ([[1.0], [0.5]], [1, 0], [2.0, 1.0]),
                    ([[1.0], [0.8]], [1, 0], [2.0, 1.0]),
                    ([[0.8], [1.0]], [1, 0], [2.0, 1.0]),
                    ([[0.8], [1.0]], [1, 0], [1.0, 2.0]),
                )
            ],
        ),
        Check(
            "converges when both weights are small", always_try=[(_TWINS, [0, 1], [0.015, 0.005])]
        ),
        model_checks.faint_features([2.0, 2.0]),
    ],
    **diagnosed_by(mistakes.FIT_WEIGHTED_LOGISTIC, fits.SYMPTOMS),
    resemblance=fits.RESEMBLANCE,
    working=working.fit_weighted_logistic,
    hints=[
        "This is `fit_logistic` with another gradient.",
        "Larger class weights make the gradient larger, so the steps must be smaller.",
        "Run 500 steps of gradient descent on `weighted_nll_gradient`, from zeros. The learning "
        "rate is 1 over the total of all the rows' class weights.",
    ],
    needs=[
        "logistic.gradient_descent",
        "logistic.fit_logistic",
        "imbalance.weighted_nll_gradient",
    ],
    cpu_seconds=fits.CPU_SECONDS,
)

EXERCISES = [_BALANCED, _LOSS, _GRADIENT, _FIT]
