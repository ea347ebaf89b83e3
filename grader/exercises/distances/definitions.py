"""The exercises of `distances`. Those on strings are defined in `string_definitions`."""

import math
from collections.abc import Callable
from typing import Any

from grader.authoring import Check, Exercise, Script
from grader.exercises.distances import inputs, mistakes, string_definitions, working
from grader.exercises.distances.inputs import widest_at, with_p
from grader.exercises.distances.laws import is_a_metric
from grader.exercises.distances.string_definitions import IN_A_ROW, METRIC
from grader.exercises.shared import diagnosed_by
from grader.exercises.shared.numbers import constructed, seeded
from reference import distances

_EXTREMES = "handles equal, close, tiny and huge coordinates"

_POINTS = [
    ([0.0], [1.0]),
    ([1.0], [-1.0]),
    ([3.0], [1.0]),
    ([0.0], [0.5]),
    ([0.0, 0.0], [3.0, 4.0]),
    ([0.0, 2.0], [1.5, 0.0]),
    ([1.0, -1.0], [0.0, 0.0]),
    ([1.0, 2.0], [2.0, 1.0]),
    ([1.0, 0.0], [0.0, 3.0]),
    ([2.0, 2.0], [1.0, 1.0]),
    ([0.0, 1.0, 0.0], [0.0, -2.0, 0.0]),
    ([0.12345678], [0.0]),
    widest_at(32, 33),
    widest_at(0, 130),
    widest_at(150, 300),
    widest_at(600, 601),
]
_EXTREME_POINTS = [
    ([0.0], [0.0]),
    ([1.5, -2.0], [1.5, -2.0]),
    ([1e8], [1e8]),
    ([1e8], [99999999.0]),
    ([1e8, 1.0], [1e8, 2.0]),
    ([1e8], [99999999.99]),
    ([1e8], [-1e8]),
    ([-1e8, 1e8, -1e8], [1e8, -1e8, 1e8]),
    ([0.0], [3e-6]),
    ([1e-5, 0.0], [0.0, 2e-5]),
    ([1.0], [1.00001]),
    ([0.001, 0.002], [0.0, 0.0]),
    ([1e-6] * 30, [0.0] * 30),
    ([1.1e-6] * 100, [1e-6] * 100),
]


def _norm(solution: Callable[..., float], **details: Any) -> Exercise:
    return Exercise(
        solution,
        expect=solution,
        inputs=constructed(inputs.ordinary, 9),
        always_try=_POINTS,
        cases=180,
        checks=[
            Check(_EXTREMES, seeded(inputs.extreme, 4), always_try=_EXTREME_POINTS),
            Check(IN_A_ROW, seeded(inputs.one_change_at_a_time, 6), cases=6),
            Check(METRIC, seeded(inputs.triangle, 5), cases=8, law=is_a_metric),
        ],
        **details,
    )


_NORMS = [
    _norm(
        distances.l1_distance,
        **diagnosed_by(mistakes.L1_DISTANCE),
        working=working.l1_distance,
        hints=[
            "Think of walking from a to b along a grid of streets, one direction at a time.",
            "Pair each entry of a with the entry of b in the same position.",
            "Take the absolute value of each pair's difference, and only then add them up.",
        ],
    ),
    _norm(
        distances.l2_distance,
        **diagnosed_by(mistakes.L2_DISTANCE),
        working=working.l2_distance,
        hints=[
            "This is Pythagoras' theorem, in any number of dimensions.",
            "Subtract the entries pair by pair before you square anything.",
            "Square each difference, add the squares, and take one square root at the very end.",
        ],
    ),
    _norm(
        distances.linf_distance,
        **diagnosed_by(mistakes.LINF_DISTANCE),
        working=working.linf_distance,
        hints=[
            "Only one coordinate matters: the one in which the points are furthest apart.",
            "A difference of -5 is further than a difference of 3.",
            "Take the absolute value of each difference first, and then the largest of those.",
        ],
    ),
    Exercise(
        distances.minkowski_distance,
        expect=distances.minkowski_distance,
        inputs=constructed(with_p(inputs.ordinary), 9),
        always_try=[
            *((*pair, p) for pair in _POINTS[:-4] for p in (3, 1.5)),
            *(([0.0, 0.0], [3.0, 4.0], p) for p in (1, 2, 1.001, 2.001, 10)),
            *((*pair, p) for pair, p in zip(_POINTS[-4:], (1, 2, 3, 1.5))),
        ],
        cases=150,
        checks=[
            Check(
                "handles p = math.inf",
                seeded(with_p(inputs.ordinary, lambda rng, size: math.inf), 6),
                always_try=[
                    *((*pair, math.inf) for pair in _POINTS),
                    ([1e8, 1e8], [-1e8, -1e8], math.inf),
                    ([3e-6], [0.0], math.inf),
                    ([1.0], [1.0], math.inf),
                ],
                cases=12,
            ),
            Check(
                _EXTREMES,
                seeded(with_p(inputs.extreme), 4),
                always_try=[(*pair, p) for pair in _EXTREME_POINTS for p in (1, 2, 9.5)],
                cases=20,
            ),
            Check(
                IN_A_ROW,
                seeded(with_p(inputs.one_change_at_a_time), 6),
                always_try=[Script(*[([0.0, 0.0], [3.0, 4.0], p) for p in (2, 2.5, 1, 3, 2)])],
                cases=6,
            ),
            Check(METRIC, seeded(with_p(inputs.triangle), 5), cases=8, law=is_a_metric),
        ],
        **diagnosed_by(mistakes.MINKOWSKI_DISTANCE),
        working=working.minkowski_distance,
        hints=[
            "With p = 1 and p = 2 you should get the first two distances of this module.",
            "Take each difference's absolute value before the power, and mind the brackets in "
            "the exponent 1 / p.",
            "The formula cannot be evaluated at infinity. Test for that case first, and give "
            "the largest absolute difference.",
        ],
        needs=["distances.l1_distance", "distances.l2_distance", "distances.linf_distance"],
    ),
]


EXERCISES = [*_NORMS, *string_definitions.EXERCISES]
