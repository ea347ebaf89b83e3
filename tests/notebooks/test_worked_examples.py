"""The numbers that the lessons work out by hand, in examples and in answers, are the true ones."""

import math
import re
from pathlib import Path

import pytest

from grader.exercises import MODULES
from reference import (
    classifiers,
    datasets,
    distances,
    imbalance,
    knn,
    linear,
    logistic,
    metrics,
    multinomial,
    selection,
)

LESSONS = Path(__file__).parents[2] / "docs" / "lessons"


def written(value):
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        inside = ", ".join(map(written, value))
        return f"[{inside}]" if isinstance(value, list) else f"({inside})"
    return f"{round(value, 3):zg}".replace("-", "−")


def says(module, pattern, *values):
    text = " ".join((LESSONS / f"{module}.md").read_text(encoding="utf-8").split())
    phrase = pattern.format(*map(written, values))
    assert re.search(re.escape(phrase) + r"(?!\.?\d)", text), phrase


def has_row(module, *values):
    says(module, "|" + " {} |" * len(values), *values)


def dot(w, x):
    return sum(a * b for a, b in zip(w, x))


@pytest.mark.parametrize("module", MODULES)
def test_a_lesson_has_a_worked_example_and_folded_answers(module):
    text = (LESSONS / f"{module}.md").read_text(encoding="utf-8")
    assert text.count("## By hand") == 1
    questions = re.findall(r"\?</summary>", text.partition("## Questions")[2])
    assert len(questions) == text.count("<details>") == text.count("</details>") in (2, 3)


def test_logistic():
    w, x = [2, -1, 0.5], [3, 4, 2]
    says("logistic", "{} · {} = 2·3 + (−1)·4 + 0.5·2 = {}", w, x, dot(w, x))
    X, y, start = [[2, 1], [-1, 1], [1, 1]], [1, 0, 0], [0, 0]
    for x, label in zip(X, y):
        error = logistic.predict_proba(start, x) - label
        has_row("logistic", x, label, error, logistic.nll_gradient(start, [x], [label]))
    says("logistic", "3 · log 2 = {}", logistic.nll(start, X, y))
    says("logistic", "the gradient, {}", logistic.nll_gradient(start, X, y))
    w = logistic.gradient_descent(lambda w: logistic.nll_gradient(w, X, y), start, 0.5, 1)
    says("logistic", "rate of 0.5, w becomes {}", w)
    each = [logistic.likelihood(w, [x], [label]) for x, label in zip(X, y)]
    says("logistic", "{}, {} and {}, and the NLL has fallen to {}", *each, logistic.nll(w, X, y))
    says("logistic", "log 9 = {}", math.log(9))
    assert logistic.sigmoid(math.log(9)) == pytest.approx(0.9)


def test_descent_needs_the_t_shirts_scaled():
    rows, sizes = datasets.t_shirts()
    y = [int(size == "large") for size in sizes]

    def descend(X):
        gradient = lambda w: logistic.nll_gradient(w, X, y)  # noqa: E731
        return logistic.gradient_descent(gradient, [0.0] * 3, 1 / len(X), 500)

    raw = logistic.add_bias(rows)
    says("logistic", "rises from {} into the thousands", round(logistic.nll([0] * 3, raw, y), 1))
    assert logistic.nll(descend(raw), raw, y) > 2000
    says("logistic", "(height − 164) / 6 and (weight − 63) / 5")
    scaled = logistic.add_bias([[(height - 164) / 6, (weight - 63) / 5] for height, weight in rows])
    assert max(abs(value) for x in scaled for value in x) <= 1
    w = descend(scaled)
    assert [logistic.predict(w, x) for x in scaled] == y


def test_linear():
    X, y, w = [[0, 1], [1, 1], [2, 1]], [0, 0, 1], [0.5, 0]
    for x, label in zip(X, y):
        has_row("linear", x, label, dot(w, x), dot(w, x) - label, linear.linear_classify(w, x))
    says("linear", "The squared error is {}", linear.squared_error(w, X, y))
    nudged = [[w[0] + 1e-6, w[1]], [w[0], w[1] + 1e-6]]
    slopes = [
        (linear.squared_error(v, X, y) - linear.squared_error(w, X, y)) / 1e-6 for v in nudged
    ]
    says("linear", "2 · 0.5 · [1, 1] = {}", slopes)
    best = linear.fit_least_squares(X, y)
    says("linear", "ends at {}, with a squared error of {}", best, linear.squared_error(best, X, y))
    says("linear", "(1 − 3)² = {} to", linear.squared_error([3], [[1]], [1]))
    says("linear", "only {} to the NLL", logistic.nll([3], [[1]], [1]))


def test_multinomial():
    W, x = [[1, 0], [0, 1], [0, 0]], [2, 1]
    scores, gradient = [dot(w, x) for w in W], multinomial.multinomial_gradient(W, [x], [1])
    for c, p in enumerate(multinomial.class_probabilities(W, x)):
        has_row("multinomial", c, scores[c], math.exp(scores[c]), p, p - (c == 1), gradient[c])
    says("multinomial", "its sum, {}", sum(map(math.exp, scores)))
    says("multinomial", "−log 0.245, or {}", multinomial.multinomial_nll(W, [x], [1]))


def test_metrics():
    text = (LESSONS / "metrics.md").read_text(encoding="utf-8")
    really, said = (
        [int(label) for label in re.search(rf"(?m)^{word} +(.*)", text)[1].split()]
        for word in ("really", "predicted")
    )
    says("metrics", "matrix is {}", metrics.confusion_matrix(really, said))
    names = ["accuracy", "error_rate", "recall", "specificity", "precision", "f1_score"]
    ratios = [float(a) / float(b) for a, b in re.findall(r"\| ([\d.]+) / ([\d.]+)", text)]
    assert ratios == pytest.approx([getattr(metrics, name)(really, said) for name in names])
    rare = metrics.precision([1] * 10 + [0] * 990, [0] + [1] * 108 + [0] * 891)
    says("metrics", "9 / 108 = {}", rare)


def test_imbalance():
    scores, y = [4, 3, 2, 2, 1], [1, 0, 1, 0, 0]
    says(
        "imbalance",
        "scores {}, {}, {}, {} and {}, and the labels {}, {}, {}, {} and {}",
        *scores,
        *y,
    )
    for tau, (fpr, tpr) in zip(
        ["above 4", 4, 3, 2, 1], imbalance.roc_curve(y, scores), strict=True
    ):
        has_row("imbalance", tau, 2 * tpr, 3 * fpr, (fpr, tpr))
    says("imbalance", "1/6 + 1/4 + 1/3 = {}", imbalance.roc_auc(y, scores))
    weights = imbalance.balanced_class_weights([0] * 90 + [1] * 10)
    says("imbalance", "= {} for class 0, and 100 / 20 = {} for class 1", *weights)


def test_distances():
    a, b = [1, 5, 2], [4, 1, 2]
    says("distances", "From a = {} to b = {}", a, b)
    for p, working in (1, "4 + 0$"), (2, "16 + 0}$"), (3, "^{1/3}$"), (math.inf, "4, 0)$"):
        says("distances", "{} | {} |", working, distances.minkowski_distance(a, b, p))
    counts = [f("ABCDE", "BCDEA") for f in (distances.hamming_distance, distances.edit_distance)]
    says("distances", "All {} positions differ, but {} edits", *counts)


def test_knn():
    X, labels, values = [[1], [-2], [4], [9]], ["cat", "dog", "dog", "cat"], [10, 20, 60, 90]
    near = knn.nearest_neighbors(X, [0], 3, math.dist)
    for i, [x] in enumerate(X):
        weight = 1 / abs(x) if i in near else "not a neighbour"
        has_row("knn", x, labels[i], values[i], abs(x), weight)
    vote = knn.knn_classify(X, labels, [0], 3, math.dist)
    says(
        "knn",
        "goes to {}, with P(dog) = {} / 3",
        vote,
        3 * knn.knn_proba(X, labels, [0], 3, math.dist)["dog"],
    )
    says("knn", "60) / 3 = {}", knn.knn_regress(X, values, [0], 3, math.dist))
    says("knn", "P(cat) = 1 / {}", 1 / knn.weighted_knn_proba(X, labels, [0], 3, math.dist)["cat"])


def test_selection():
    column = [[1], [3], [4], [5], [7]]
    means, stds = selection.column_stats(column)
    says("selection", "holds 1, 3, 4, 5 and 7. Its mean is 20 / 5 = {}", *means)
    *scaled, later = (x for [x] in selection.standardize([*column, [10]], means, stds))
    says("selection", "√(20 / 5) = {}, and the column becomes {}", *stds, scaled)
    says("selection", "(10 − 4) / 2 = {}", later)


def test_classifiers():
    X, y, query = [[0, 0], [1, 1000]], ["near", "far"], [0, 600]
    means, stds = selection.column_stats(X)
    says("classifiers", "the means {} and the stds {}", means, stds)
    *rows, scaled = selection.standardize([*X, query], means, stds)
    for x, label, row in zip(X, y, rows):
        has_row("classifiers", x, label, math.dist(x, query), row, math.dist(row, scaled))
    raw, standardised = (
        classifiers.KNNClassifier(1, scale).fit(X, y).predict([query])[0] for scale in (False, True)
    )
    says("classifiers", 'alone, and the answer is "{}"', raw)
    says("classifiers", 'becomes {}, and the answer is "{}"', scaled, standardised)
