"""The exercises of `claims`. A judge's sentence says more here than a listed mistake could."""

from collections.abc import Callable
from random import Random
from typing import Any

from hypothesis import strategies as st

from grader.authoring import Exercise, satisfying
from grader.exercises.claims import laws
from grader.exercises.shared.numbers import seeded, significant
from reference import claims

# Few calls and a long limit, since an answer may search for its example.
_CASES = 60
_CPU_SECONDS = 10.0


def _claim(
    solution: Callable[..., Any],
    judge: Callable[..., bool | str],
    text: str,
    cases: int = _CASES,
    **fields: Any,
) -> Exercise:
    """The expectation has no example, since an example is the whole solution."""
    return Exercise(
        solution,
        expect=lambda *arguments: satisfying(judge, *arguments, text=text),
        cpu_seconds=_CPU_SECONDS,
        cases=cases,
        **fields,
    )


def _each_of(values: range) -> dict[str, Any]:
    """There are so few inputs that all of them are tried."""
    cases = [(value,) for value in values]
    return {"inputs": st.sampled_from(cases), "always_try": cases, "cases": 0}


def _between(rng: Random, low: float, high: float) -> float:
    """Spread evenly over the orders of magnitude."""
    return significant(low * (high / low) ** rng.random(), rng.randint(1, 3))


def _row(rng: Random, size: int) -> tuple[float, int]:
    return rng.choice((1, -1)) * _between(rng, 0.1, 10), rng.randrange(2)


def _limit(rng: Random, size: int) -> tuple[float]:
    return (_between(rng, 0.001, 0.5),)


def _query(rng: Random, size: int) -> tuple[list[float]]:
    return ([rng.choice((1, -1)) * _between(rng, 0.1, 1000) for _ in "xy"],)


def _factor(rng: Random, size: int) -> tuple[float]:
    return (_between(rng, *rng.choice([(0.01, 0.5), (2, 100)])),)


EXERCISES = [
    _claim(
        claims.squared_error_is_not_convex,
        laws.bulges,
        "two weights, with the loss halfway between them at least 0.01 above their mean loss",
        inputs=seeded(_row),
        always_try=[(x, label) for x in (1.0, -1.0, 0.1, -0.1, 10.0, -10.0) for label in (0, 1)],
        symptoms={
            laws.gives_scores: "Your numbers would do as scores, but they are weights: "
            "the score is the weight times x."
        },
        hints=[
            "Sketch the loss against the score w · x. Can it grow without end?",
            "A curve lies above its chord where it levels off. Is the model right or wrong there?",
            "Choose two scores first, on the side that the label decides. Then ask which weights "
            "give those scores for this x.",
        ],
        needs=["logistic.sigmoid_squared_error"],
    ),
    _claim(
        claims.least_squares_is_fooled,
        laws.fools_the_line,
        "separable numbers and labels, of which the least-squares line mislabels one",
        **_each_of(range(10, 51)),
        hints=[
            "Least squares charges for a score far above 1, although its label is right.",
            "Which point would the line most want to avoid overshooting? What does that do to "
            "its slope?",
            "Start from two tidy groups, and move one point. Watch where the line crosses 0.5.",
        ],
        needs=["linear.fit_least_squares", "linear.linear_classify"],
    ),
    _claim(
        claims.accurate_but_useless,
        laws.misses_every_positive,
        "labels and predictions with an accuracy of at least 0.99 and a recall of 0",
        inputs=st.tuples(st.integers(100, 1000)),
        always_try=[(100,), (101,), (150,), (199,), (200,), (999,), (1000,)],
        hints=[
            "What does a recall of 0 say about the rows whose true label is 1?",
            "Each of those rows is an error. How many errors can n rows afford?",
            "Any other error only uses up that allowance. Check your count for the smallest n.",
        ],
        needs=["metrics.accuracy", "metrics.recall"],
    ),
    _claim(
        claims.good_test_false_alarms,
        laws.raises_false_alarms,
        "counts with a sensitivity and specificity of at least 0.99, and a precision below limit",
        inputs=seeded(_limit),
        always_try=[(limit,) for limit in (0.5, 0.25, 0.2, 0.1, 0.01, 0.001)],
        symptoms={
            laws.has_positive_last: "Your matrix would do with the positive class last, but "
            "this course puts it first.",
            laws.is_transposed: "Your matrix would do with FN and FP swapped. Rows are the "
            "actual classes, and columns the predicted ones.",
        },
        hints=[
            "Sensitivity looks only at the first row, and specificity only at the second. "
            "Precision compares the two.",
            "Multiply a whole row by ten. Which of the three figures changes?",
            "Settle the first row. Work out from `limit` how many false alarms that takes, and "
            "then how many true negatives make up for them.",
        ],
    ),
    _claim(
        claims.ranks_well_labels_badly,
        laws.only_ranks_well,
        "labels and scores with an AUC of 1, and an accuracy of at most 0.5 at tau = 0",
        **_each_of(range(4, 101)),
        hints=[
            "The AUC depends only on the order of the scores. Does the accuracy?",
            "Start from a perfect classifier. What can you do to every score that keeps the order?",
            "One class will still be labelled rightly. Mind its size when n is odd.",
        ],
        needs=["imbalance.roc_auc", "imbalance.apply_threshold", "metrics.accuracy"],
    ),
    _claim(
        claims.distances_disagree,
        laws.each_wins_once,
        "three points, which are strictly the nearest under ℓ1, ℓ2 and ℓ∞ in turn",
        inputs=seeded(_query),
        always_try=[([0.0, 0.0],), ([1.0, 2.0],), ([-0.1, 0.7],), ([1000.0, -1000.0],)],
        symptoms={
            laws.ignores_the_query: "Your points would do for a query at the origin, but this "
            "query lies elsewhere."
        },
        hints=[
            "Under each distance, draw all the points that are equally far from the query.",
            "The diamond, the circle and the square each stick out in other directions. "
            "In which direction is each distance the most forgiving?",
            "Find three steps that work from the origin, with a table of their nine lengths. "
            "Then take those steps from the query.",
        ],
        needs=["distances.l1_distance", "distances.l2_distance", "distances.linf_distance"],
    ),
    _claim(
        claims.units_change_the_neighbor,
        laws.changes_with_units,
        "(query, a, b), with a strictly nearer before the change of units, and b after it",
        inputs=seeded(_factor),
        always_try=[(2.0,), (0.5,), (10.0,), (0.1,), (100.0,), (0.01,)],
        symptoms={
            laws.suits_the_inverse: "Your points would do for 1 / factor. A factor below 1 "
            "shrinks the first axis, and one above 1 stretches it."
        },
        hints=[
            "Which differences between two points does the factor change, and which not?",
            "Let one neighbour's distance depend on the factor, and the other's not.",
            "Treat stretching and shrinking apart. The two distances must be close enough for "
            "the mildest factor to swap them.",
        ],
        needs=["distances.l2_distance"],
    ),
    _claim(
        claims.k_changes_the_vote,
        laws.flips_twice,
        "numbers and labels on which kNN says 0 with one neighbour, 1 with k, and 0 with k + 2",
        **_each_of(range(3, 22, 2)),
        hints=[
            "Only the order of the distances matters. Write the labels from the nearest outwards.",
            "Two more neighbours bring two more votes. How large a lead can they overturn?",
            "Count how many of the first k labels must be 1, and remember who is nearest.",
        ],
        needs=["knn.knn_classify"],
    ),
]
