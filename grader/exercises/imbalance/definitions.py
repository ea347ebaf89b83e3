"""The exercises of `imbalance`. Those that weight the loss are defined in `weight_definitions`."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any

from grader.authoring import Check, Exercise, Script
from grader.exercises.imbalance import best_cuts, inputs, mistakes, weight_definitions, working
from grader.exercises.imbalance.inputs import EXTREME, TIED, in_a_row
from grader.exercises.shared import diagnosed_by
from grader.exercises.shared.laws import answers_agree
from grader.exercises.shared.numbers import constructed, seeded
from reference import imbalance

_IN_A_ROW = "is right on similar calls in a row"
_EXTREMES = "tells close, tiny and huge scores apart"
_TIES = "handles tied scores, and candidates equal to a score"
_METRICS = ("accuracy", "f1")

# Each pair is merged or skipped by rounding, an epsilon, a sigmoid, or a large number used as ∞.
_LOW_AND_HIGH = [
    (0.411, 0.412),
    (1.0, 1.000003),
    (-1.000003, -1.0),
    (0.0, 1e-6),
    (-1e-6, 0.0),
    (1e-6, 1.00001e-6),
    (1.00999e-6, 1.01e-6),
    (40.0, 50.0),
    (-900.0, -800.0),
    (99999700.0, 1e8),
    (-1e8, -99999700.0),
]

_APPLY_THRESHOLD = Exercise(
    imbalance.apply_threshold,
    inputs=constructed(inputs.with_tau, 14),
    always_try=[
        ([1.0], 0.0),
        ([1.0], 2.0),
        ([0.25], 0.0),
        ([-1.0], -2.0),
        ([0.0], 0.5),
        ([0.0], -0.5),
        ([2.0, -1.0], 1.0),
        ([1.0, 1.0, -1.0, 1.0], 0.5),
        *(inputs.with_tau(Random(size), size) for size in (130, 900)),
    ],
    cases=170,
    expect=best_cuts.expect_labels,
    checks=[
        Check(
            "labels a score equal to tau 1",
            seeded(partial(inputs.with_tau, kind=TIED), 8),
            always_try=[
                ([2.0, -1.0, 0.5], 0.5),
                *(([tau], tau) for tau in (0.0, 1.0, -1.0, 0.1, 1e-6, 1e8)),
                inputs.with_tau(Random(0), 600, TIED),
            ],
            cases=20,
        ),
        Check(
            _EXTREMES,
            seeded(partial(inputs.with_tau, kind=EXTREME), 6),
            always_try=[
                case for low, high in _LOW_AND_HIGH for case in (([low], high), ([high], low))
            ],
            cases=20,
        ),
        Check(_IN_A_ROW, seeded(in_a_row(inputs.with_tau, -20.0, 20.0), 8), cases=6),
    ],
    **diagnosed_by(mistakes.APPLY_THRESHOLD),
    hints=[
        "Each score is judged by itself, against the same threshold.",
        "tau is on the scale of the scores, so no sigmoid is needed.",
        "Build a new list with a 1 for every score that is at least tau, and a 0 for every other.",
    ],
)


def _roc(solution: Callable[..., Any], **details: Any) -> Exercise:
    return Exercise(
        solution,
        inputs=constructed(inputs.labelled, 12),
        always_try=[
            ([0, 1], [0.2, 0.8]),
            ([1, 0], [0.2, 0.8]),
            ([1, 0], [2.0, 1.0]),
            ([0, 1], [-2.0, -1.0]),
            ([1, 0], [0.0, -1.0]),
            ([0, 0, 1], [1.0, 3.0, 2.0]),
            ([1, 1, 0], [1.0, 3.0, 2.0]),
            ([0, 0, 0, 1], [1.0, 2.0, 3.0, 4.0]),
            ([1, 1, 0, 0], [4.0, 3.0, 2.0, 1.0]),
            ([0] * 33 + [1, 0] + [1] * 33, [i / 10 for i in range(68)]),  # all but perfect
            ([1] * 33 + [0, 1] + [0] * 33, [i / 10 for i in range(68)]),
            # Counting afresh for every threshold is quadratic, so only one case is this long.
            ([int(i % 7 < 2) for i in range(263)], [i * 100 % 263 / 100 for i in range(263)]),
        ],
        cases=150,
        expect=best_cuts.on_fair_scores(solution),
        checks=[
            Check(
                "handles tied scores",
                seeded(partial(inputs.labelled, kind=TIED), 12),
                always_try=[
                    ([0, 1], [0.5, 0.5]),
                    ([1, 0], [0.5, 0.5]),
                    ([1, 0, 0], [2.0, 1.0, 1.0]),
                    ([1, 1, 0], [2.0, 2.0, 1.0]),
                    ([1, 0, 1], [0.0, 0.0, 1.0]),
                    ([1, 0, 0], [0.0, 0.0, -1.0]),
                    ([0, 1, 0], [1.0, 1.0, 1.0]),
                    ([0, 1, 1, 0], [-1.0, 3.0, 0.5, 0.5]),
                    ([int(i % 5 < i % 3) for i in range(601)], [i % 9 / 4 for i in range(601)]),
                    ([int(i % 7 > i % 3) for i in range(520)], [i % 6 / 2 for i in range(520)]),
                ],
                cases=35,
            ),
            Check(
                _EXTREMES,
                seeded(partial(inputs.labelled, kind=EXTREME), 7),
                always_try=[(y, list(pair)) for pair in _LOW_AND_HIGH for y in ([0, 1], [1, 0])],
                cases=15,
            ),
            Check(_IN_A_ROW, seeded(in_a_row(inputs.labelled), 7), cases=6),
            Check(
                "depends only on how the scores rank the rows",
                seeded(inputs.reordered_and_stretched, 7),
                cases=6,
                law=answers_agree,
            ),
        ],
        **details,
    )


_ROC_CURVE = _roc(
    imbalance.roc_curve,
    **diagnosed_by(mistakes.ROC_CURVE, mistakes.ROC_CURVE_SYMPTOMS),
    curve=("false positive rate", "true positive rate"),
    working=working.roc_curve,
    hints=[
        "Picture a threshold that starts above every score and slides down. The rates change "
        "only when it reaches a score.",
        "The thresholds to try are the distinct scores, sorted from the highest to the lowest.",
        "Start the list with (0, 0). For each threshold, find the share of real 0s predicted 1, "
        "then the share of real 1s predicted 1, and add that pair.",
    ],
    needs=["imbalance.apply_threshold", "metrics.specificity", "metrics.recall"],
)

_ROC_AUC = _roc(
    imbalance.roc_auc,
    **diagnosed_by(mistakes.ROC_AUC, mistakes.ROC_AUC_SYMPTOMS),
    working=working.roc_auc,
    hints=[
        "Draw the curve of the example, and cut the area under it into vertical strips.",
        "Each strip lies between two neighbouring points, and is a trapezoid.",
        "A strip's area is its width, the change in false positive rate, times the mean of its "
        "two true positive rates. Add up the strips.",
    ],
    needs=["imbalance.roc_curve"],
)

_FIVE_ROWS = [0, 1, 0, 0, 1], [1.0, 2.0, 3.0, 4.0, 5.0]
_FOUR_ROWS = [0, 1, 0, 1], [1.0, 2.0, 3.0, 4.0]
# Only the last of these, 20.5, parts the classes.
_MANY_CANDIDATES = [0, 0, 1, 1], [10.0, 20.4, 20.6, 30.0], [*(i / 15 for i in range(300)), 20.5]
# The real 0 scores just under the one candidate that parts the classes.
_NARROW_MISSES = [
    ([0, 1], [low, 1000.0], candidates)
    for low, high in _LOW_AND_HIGH
    if abs(low) < 2
    for candidates in ([-1000.0, high], [high, -1000.0])
] + [
    ([0, 1], [middle - 1e6, middle + 1e6], [middle - 2e6, middle, middle - 3e6])
    for middle in (-9e7, 9e7)
]
_LATE_CHANGES = [
    ([0, 1, 0, 1], [1.0, 5.0, 2.0, 3.0], [0.5, 3.5, 2.5]),
    ([0, 1, 0, 1], [1.0, 5.0, 2.0, 3.0], [0.5, 3.5, 2.75]),
    ([0, 1, 0, 1], [1.0, 5.0, 3.0, 4.0], [0.5, 3.5, 2.75]),
    ([0, 1, 1, 0], [1.0, 5.0, 3.0, 2.0], [0.5, 3.5, 2.75]),
]
_MANY_ROWS = [inputs.with_floor(Random(size), size) for size in (130, 400, 900)]

_BEST_THRESHOLD = Exercise(
    imbalance.best_threshold,
    inputs=constructed(inputs.with_metric, 16),
    always_try=[
        *(
            (*rows, metric)
            for metric in _METRICS
            for rows in [
                ([0, 1], [1.0, 2.0], [1.5]),
                ([0, 1], [1.0, 2.0], [0.5, 1.5]),
                ([0, 1], [1.0, 2.0], [1.5, 0.5]),
                ([0, 1], [-1.0, 1.0], [0.0, -2.0]),
                ([0, 1], [-1.0, 1.0], [-2.0, 0.0]),
                ([0, 1], [0.7, 0.9], [0.5, 0.8, 0.5]),
                ([0, 1], [1.0, 2.0], [0.5]),
                ([1, 0, 0, 1], [1.0, 2.0, 3.0, 4.0], [0.5, 3.5]),
                (*_FIVE_ROWS, [4.5, 0.5, 1.5]),
                ([1, 1, 0, 0, 0, 1], [1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [5.5, 0.5]),
                _MANY_CANDIDATES,
                *(case[:3] for case in _MANY_ROWS),
            ]
        ),
        *(
            (*rows, metric)
            for false_alarms, metric in [(49, "f1"), (51, "f1"), (51, "accuracy")]
            for rows in inputs.close_calls(false_alarms)
        ),
    ],
    cases=150,
    expect=best_cuts.ordinary_best_threshold,
    checks=[
        Check(
            _TIES,
            seeded(partial(inputs.with_metric, kind=TIED), 14),
            always_try=[
                (*rows, metric)
                for metric in _METRICS
                for rows in [
                    ([0, 1], [1.0, 2.0], [1.0, 2.0]),
                    ([0, 1, 1], [1.0, 1.0, 2.0], [1.0, 2.0]),
                    ([0, 0, 0, 1, 1], [1.0, 1.0, 1.0, 1.0, 2.0], [1.0, 2.0]),
                    ([1, 1, 0, 1], [1.0, 1.0, 1.0, 2.0], [2.0, 1.0]),
                ]
            ],
            cases=35,
        ),
        Check(
            "handles candidates that find no real 1",
            always_try=[
                (*rows, metric)
                for metric in _METRICS
                for rows in [
                    ([0, 1], [1.0, 2.0], [3.0]),
                    ([0, 1], [1.0, 2.0], [3.0, 1.5]),
                    ([0, 1], [1.0, 2.0], [0.5, 3.0]),
                    ([1, 0], [1.0, 2.0], [1.5]),
                    ([1, 0], [1.0, 2.0], [1.5, 3.0]),
                    ([1, 0, 0], [1.0, 2.0, 3.0], [0.5, 4.0, 2.5]),
                    (*_FIVE_ROWS, [3.5, 1.5, 5.5]),
                ]
            ],
            expect=best_cuts.best_threshold,
        ),
        Check(
            _EXTREMES,
            seeded(partial(inputs.with_metric, kind=EXTREME), 7),
            always_try=[(*rows, metric) for rows in _NARROW_MISSES for metric in _METRICS],
            cases=15,
        ),
        Check(
            _IN_A_ROW,
            seeded(in_a_row(inputs.with_metric, *_METRICS), 9),
            always_try=[Script(*[(*rows, "f1") for rows in _LATE_CHANGES])],
            cases=8,
        ),
    ],
    **diagnosed_by(mistakes.BEST_THRESHOLD),
    working=working.best_threshold,
    hints=[
        "There is no formula for the best threshold. Try every candidate.",
        "For one candidate: turn the scores into labels, then measure those with the metric that "
        "was asked for.",
        "Keep the best candidate so far together with its metric. Start from the first "
        "candidate, since every metric may be 0.",
    ],
    needs=["imbalance.apply_threshold", "metrics.error_rate", "metrics.f1_score"],
)

_THIRDS = [0, 0, 1, 0, 1], [1.0, 2.0, 3.0, 4.0, 5.0], [4.5, 2.5]  # specificity 1 and 2 / 3

_THRESHOLD_AT_SPECIFICITY = Exercise(
    imbalance.threshold_at_specificity,
    inputs=constructed(inputs.with_floor, 16),
    always_try=[
        ([0, 1], [1.0, 2.0], [1.5], 0.5),
        ([0, 1], [1.0, 2.0], [0.5, 1.5], 0.5),
        ([0, 1], [-1.0, 1.0], [-2.0, 0.0, -2.0], 0.9),
        ([0, 1, 1], [-1.0, 1.0, 2.0], [0.0, 1.5], 0.9),
        ([0, 1, 1], [-1.0, 1.0, 2.0], [1.5, 0.0], 0.9),
        ([1, 0, 1], [1.0, 2.0, 3.0], [0.5, 2.5], 0.6),
        *((*_FOUR_ROWS, [3.5, 0.5, 1.5], floor) for floor in (0.4, 0.9, 0.001, 0.999)),
        *((*_THIRDS, floor) for floor in (0.66, 0.67, 0.666664, 0.666669)),
        (*_MANY_CANDIDATES, 0.9),
        *_MANY_ROWS,
        *((*rows, floor) for rows in inputs.close_calls(49) for floor in (0.8, 0.89)),
    ],
    cases=150,
    expect=best_cuts.ordinary_threshold_at_specificity,
    checks=[
        Check(
            "handles a minimum that is met exactly, and a sensitivity of 0",
            seeded(inputs.with_floor_met_exactly, 7),
            always_try=[
                ([0, 1], [1.0, 2.0], [1.5], 1.0),
                ([0, 1], [1.0, 2.0], [3.0], 0.5),
                ([1, 0], [1.0, 2.0], [0.5, 3.0], 0.5),
                ([1, 0], [1.0, 2.0], [3.0, 0.5], 0.0),
                *((*_FOUR_ROWS, [3.5, 0.5, 1.5], floor) for floor in (0.5, 1.0, 0.0)),
            ],
            cases=20,
            expect=best_cuts.threshold_at_specificity,
        ),
        Check(
            _TIES,
            seeded(partial(inputs.with_floor, kind=TIED), 14),
            always_try=[
                ([0, 1], [1.0, 2.0], [1.0, 2.0], 0.5),
                ([0, 1, 1], [1.0, 2.0, 3.0], [3.0, 2.0], 0.5),
                ([0, 1, 1], [1.0, 1.0, 2.0], [1.0, 2.0], 0.5),
                ([1, 0, 1], [1.0, 1.0, 2.0], [2.0, 1.0], 0.5),
            ],
        ),
        Check(
            _EXTREMES,
            seeded(partial(inputs.with_floor, kind=EXTREME), 7),
            always_try=[(*rows, 0.5) for rows in _NARROW_MISSES],
            cases=20,
        ),
        Check(
            _IN_A_ROW,
            seeded(in_a_row(inputs.with_floor, 0.01), 9),
            always_try=[
                Script(*[(*_FOUR_ROWS, [3.5, 1.5], floor) for floor in (0.4, 0.9, 0.4)]),
                Script(*[(*rows, 0.9) for rows in _LATE_CHANGES]),
            ],
            cases=8,
        ),
    ],
    **diagnosed_by(mistakes.THRESHOLD_AT_SPECIFICITY),
    working=working.threshold_at_specificity,
    hints=[
        "There are two steps: decide which candidates are allowed, then choose among them.",
        "Lowering the threshold finds more of the real 1s, but clears fewer of the real 0s.",
        "Keep the candidates whose specificity is at least the minimum, and return one with the "
        "highest sensitivity, even if that is 0.",
    ],
    needs=["imbalance.roc_curve"],
)

EXERCISES = [
    _APPLY_THRESHOLD,
    _ROC_CURVE,
    _ROC_AUC,
    _BEST_THRESHOLD,
    _THRESHOLD_AT_SPECIFICITY,
    *weight_definitions.EXERCISES,
]
