"""Any of the tied may win. A tie-break that can choose one that trails is caught."""

import pytest

from tests.submissions.samples import graded

# Each finds `tied`, the best of `options`, and leaves a tie to the rule.
CHOOSERS = {
    "knn.knn_classify": """
def knn_classify(X, y, query, k, distance):
    order = sorted(range(len(X)), key=lambda i: distance(X[i], query))
    options = [y[i] for i in order[:k]]
    tied = [c for c in options if options.count(c) == max(map(options.count, options))]
""",
    "multinomial.predict_class": """
def predict_class(W, x):
    scores = [sum(a * b for a, b in zip(w, x)) for w in W]
    options = list(range(len(W)))
    tied = [i for i in options if scores[i] == max(scores)]
""",
    "imbalance.best_threshold": """
def best_threshold(y, scores, options, metric):
    from . import metrics
    measure = getattr(metrics, {"f1": "f1_score"}.get(metric, metric))
    values = [measure(y, [int(s >= tau) for s in scores]) for tau in options]
    tied = [tau for tau, value in zip(options, values) if value > max(values) - 1e-12]
""",
    "imbalance.threshold_at_specificity": """
def threshold_at_specificity(y, scores, candidates, floor):
    def count(label, tau):
        return sum(t == label == (s >= tau) for t, s in zip(y, scores))
    options = [tau for tau in candidates if count(0, tau) / y.count(0) >= floor]
    tied = [tau for tau in options if count(1, tau) == max(count(1, t) for t in options)]
""",
    "selection.choose_k": """
def choose_k(X, y, options, folds, distance):
    values = [cross_val_accuracy(X, y, k, folds, distance) for k in options]
    tied = [k for k, value in zip(options, values) if value > max(values) - 1e-12]
""",
}
ANYWHERE = [
    "options[0]",
    "options[-1]",
    "options[len(options) // 2]",
    "min(options)",
    "max(options)",
    "sorted(options)[len(options) // 2]",
]
IN_A_VOTE = [
    "min(options, key=lambda c: sum(distance(X[i], query) for i in order[:k] if y[i] == c))",
    "max(set(options), key=y.count)",
    "next(label for label in y if label in options)",
    "min(set(options), key=options.count)",
]


def score(runner, exercise, rule):
    code = f"{CHOOSERS[exercise]}    return tied[0] if len(set(tied)) == 1 else {rule}\n"
    return graded(runner, {"exercise": exercise, "code": code}).score


@pytest.mark.parametrize("exercise", CHOOSERS)
@pytest.mark.long
def test_only_a_choice_among_the_tied_passes(runner, exercise):
    assert score(runner, exercise, "max(tied)") == 10
    rules = ANYWHERE + IN_A_VOTE * (exercise == "knn.knn_classify")
    # The lowest threshold that qualifies always has the best sensitivity.
    right = ["min(options)"] if exercise == "imbalance.threshold_at_specificity" else []
    assert [rule for rule in rules if score(runner, exercise, rule) == 10] == right
