"""The exercises of `metrics`. They share their inputs, and differ in mistakes and hints."""

from collections.abc import Callable, Sequence
from typing import Any

from grader.authoring import Check, Exercise
from grader.exercises.metrics import inputs, mistakes, working
from grader.exercises.shared import Mistakes, diagnosed_by
from grader.exercises.shared.laws import answers_agree, counts_are_doubled
from grader.exercises.shared.numbers import constructed, seeded
from reference import metrics

_SAME_RATIO = Check(
    "is unchanged when the rows are reordered or all doubled",
    seeded(inputs.reordered_and_doubled, 8),
    cases=8,
    law=answers_agree,
)
_SAME_COUNTS = Check(
    "counts every row once, in any order",
    seeded(inputs.reordered_and_doubled, 8),
    cases=8,
    law=counts_are_doubled,
)


def _metric(
    solution: Callable[..., Any],
    likely_mistakes: Mistakes,
    hints: Sequence[str],
    needs: Sequence[str] = ("confusion_matrix",),
    law: Check = _SAME_RATIO,
    working: Callable[..., Any] | None = None,
) -> Exercise:
    return Exercise(
        solution,
        expect=solution,
        inputs=constructed(inputs.ordinary, 120),
        always_try=inputs.ORDINARY,
        cases=150,
        checks=[
            Check(
                "handles a missing class or no true positive",
                seeded(inputs.degenerate, 30),
                always_try=inputs.DEGENERATE,
                cases=25,
            ),
            Check(
                "is right on similar calls in a row",
                seeded(inputs.one_label_apart, 16),
                cases=8,
            ),
            law,
        ],
        **diagnosed_by(likely_mistakes),
        working=working,
        hints=hints,
        needs=[f"metrics.{name}" for name in needs],
    )


EXERCISES = [
    _metric(
        metrics.confusion_matrix,
        mistakes.CONFUSION_MATRIX,
        [
            "Every example falls in exactly one of four cells. Its two labels decide which.",
            "Walk through both lists together, and keep four counters that start at 0.",
            "The first row holds the real 1s: those predicted 1, then those predicted 0. The "
            "second row holds the real 0s, with the columns in the same order.",
        ],
        needs=(),
        law=_SAME_COUNTS,
    ),
    _metric(
        metrics.accuracy,
        mistakes.ACCURACY,
        [
            "A prediction is right when it equals the true label, whether that is 0 or 1.",
            "The right predictions lie on the diagonal of the confusion matrix.",
            "Count the positions where the two lists agree, and divide by their length.",
        ],
        working=working.accuracy,
    ),
    _metric(
        metrics.error_rate,
        mistakes.ERROR_RATE,
        [
            "There are two kinds of error: a missed 1 and a false alarm.",
            "Every example is predicted either rightly or wrongly. What do accuracy and the "
            "error rate add up to?",
            "Count the positions where the two lists differ, and divide by their length.",
        ],
        needs=["accuracy"],
        working=working.error_rate,
    ),
    _metric(
        metrics.sensitivity,
        mistakes.SENSITIVITY,
        [
            "Look only at the examples whose true label is 1.",
            "They make up the first row of the confusion matrix.",
            "Divide the real 1s that were predicted 1 by all the real 1s. If there are none, "
            "the answer is 0.0.",
        ],
        working=working.sensitivity,
    ),
    _metric(
        metrics.specificity,
        mistakes.SPECIFICITY,
        [
            "Look only at the examples whose true label is 0.",
            "They make up the second row of the confusion matrix. Which of its cells is right?",
            "Divide the real 0s that were predicted 0 by all the real 0s. If there are none, "
            "the answer is 0.0.",
        ],
        needs=["sensitivity"],
        working=working.specificity,
    ),
    _metric(
        metrics.precision,
        mistakes.PRECISION,
        [
            "Look only at the examples that were predicted 1.",
            "They make up the first column of the confusion matrix.",
            "Divide the predicted 1s that really are 1 by all the predicted 1s. If there are "
            "none, the answer is 0.0.",
        ],
        needs=["sensitivity"],
        working=working.precision,
    ),
    _metric(
        metrics.recall,
        mistakes.SENSITIVITY,
        [
            "Of all the 1s that there are to find, how many did the predictions find?",
            "Compare the formula with those above it. You have met it under another name.",
            "Divide the true positives by the number of 1s in y_true. If there are none, the "
            "answer is 0.0.",
        ],
        working=working.recall,
    ),
    _metric(
        metrics.f1_score,
        mistakes.F1_SCORE,
        [
            "You have already written both ingredients.",
            "The harmonic mean of two numbers is twice their product over their sum.",
            "Work out precision and recall first. If their sum is 0 the answer is 0.0; otherwise "
            "divide by the whole sum.",
        ],
        needs=["precision", "recall"],
        working=working.f1_score,
    ),
]
