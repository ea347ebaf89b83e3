"""What the course's own checks catch, what they charge for it, and which mistakes earn half."""

import textwrap

import pytest

from grader.feedback.points import credit_for
from grader.verify.local import run_locally
from tests.submissions.samples import diagnoses, graded


@pytest.fixture
def result_of(runner, monkeypatch):
    monkeypatch.setattr(runner, "search", False)

    def run(name, code):
        exercise = runner.course.find_one(name).id
        return graded(runner, {"exercise": exercise, "code": textwrap.dedent(code)})

    return run


def failed_checks(result):
    return [name for name, passed in result.checks.items() if not passed]


@pytest.mark.parametrize(
    "square",
    [
        "sum(p * p - 2 * p * q + q * q for p, q in zip(a, b))",
        "sum(p * p for p in a) + sum(q * q for q in b) - 2 * sum(p * q for p, q in zip(a, b))",
    ],
)
def test_a_knn_classifier_that_multiplies_the_square_out_loses_a_point(result_of, square):
    result = result_of(
        "KNNClassifier",
        f"""
        from .knn import knn_classify
        from .selection import column_stats, standardize

        class KNNClassifier:
            def __init__(self, k=3, scale=True):
                self.k, self.scale = k, scale

            def fit(self, X, y):
                self.stats = column_stats(X)
                self.X, self.y = self.scaled(X), y
                return self

            def scaled(self, X):
                return standardize(X, *self.stats) if self.scale else X

            def predict(self, X):
                measure = lambda a, b: max(0.0, {square}) ** 0.5
                return [knn_classify(self.X, self.y, x, self.k, measure) for x in self.scaled(X)]
        """,
    )
    assert result.score == 9
    assert "Multiplying the square out" in diagnoses(result)[0]


def descent(name, start, rate, steps):
    """A fit by plain descent on the rows' sum, with `start` and `rate` as expressions."""
    more, gradient = {
        "fit_logistic": ("", "nll_gradient(w, X, y)"),
        "fit_weighted_logistic": (", weights", "weighted_nll_gradient(w, X, y, weights)"),
    }[name]
    return f"""
        import random

        def {name}(X, y{more}):
            w, rate = [{start} for _ in X[0]], {rate}
            for _ in range({steps}):
                w = [v - rate * slope for v, slope in zip(w, {gradient})]
            return w
        """


@pytest.mark.parametrize(
    ("name", "start", "rate", "steps"),
    [
        ("fit_logistic", "random.uniform(-1, 1)", "0.15", 5000),
        ("fit_logistic", "random.gauss(0, 0.5)", "0.15", 6000),
        ("fit_weighted_logistic", "random.random()", "1 / sum(weights[t] for t in y)", 3000),
    ],
)
@pytest.mark.long
def test_a_fit_from_a_random_start_that_stops_short_loses_points(
    result_of, name, start, rate, steps
):
    result = result_of(name, descent(name, start, rate, steps))
    assert "converges when the features are small" in failed_checks(result)
    assert 6 <= result.score < 10


def test_a_fit_from_a_small_random_start_is_right(result_of):
    code = descent("fit_logistic", "random.gauss(0, 0.01)", "1 / len(X)", 800)
    assert result_of("fit_logistic", code).score == 10


def test_a_fit_that_stops_far_short_is_told_so_and_earns_half(result_of):
    result = result_of("fit_logistic", descent("fit_logistic", "0.0", "0.001", 500))
    assert (result.score, "stop short" in diagnoses(result)[0]) == (5, True)


@pytest.mark.parametrize("start", ["1e-4", "random.uniform(-0.01, 0.01)", "random.random()"])
def test_a_fit_that_never_sets_off_earns_nothing(result_of, start):
    assert result_of("fit_logistic", descent("fit_logistic", start, "0.1", 0)).score == 0


def refusing(name, parameters, condition):
    return f"""
        right = {name}

        def {name}({parameters}):
            if {condition}:
                raise ValueError("not supported")
            return right({parameters})
        """


KNN, FOLDS = "X, y, query, k, distance", "X, y, k, folds, distance"
STRINGS = "isinstance(y[0], str)", "takes labels that are strings"
NEGATIVE = "type(y[0]) is int and min(y) < 0", "takes any ints as labels, negative or far apart"
MISSING = "handles a class that is missing from y"


@pytest.mark.parametrize(
    ("name", "parameters", "condition", "check"),
    [
        ("knn_classify", KNN, *STRINGS),
        ("knn_proba", KNN, *NEGATIVE),
        ("weighted_knn_proba", KNN, *STRINGS),
        ("cross_val_accuracy", FOLDS, *STRINGS),
        ("choose_k", FOLDS, *NEGATIVE),
        ("gradient_descent", "g, w, rate, n", "n == 0", "stays at the start when steps is 0"),
    ],
)
def test_an_unusual_input_costs_only_its_own_check(result_of, name, parameters, condition, check):
    result = result_of(name, refusing(name, parameters, condition))
    assert (failed_checks(result), result.score) == ([check], 9)


@pytest.mark.parametrize(
    ("name", "parameters", "count"),
    [
        ("fit_logistic", "X, y", "2"),
        ("fit_one_vs_rest", "X, y, n_classes", "n_classes"),
        ("fit_multinomial", "X, y, n_classes", "n_classes"),
        ("multinomial_nll", "W, X, y", "len(W)"),
        ("multinomial_gradient", "W, X, y", "len(W)"),
    ],
)
def test_a_missing_class_is_no_ordinary_input(result_of, name, parameters, count):
    result = result_of(name, refusing(name, parameters, f"len(set(y)) < {count}"))
    assert MISSING in failed_checks(result)
    assert result.score >= 6


@pytest.mark.parametrize(
    "rank",
    [
        "sorted(range(n), key=scores.__getitem__).index(i)",
        "sorted(range(n), key=lambda j: (scores[j], j % 2)).index(i)",
        "sorted(scores).index(scores[i])",
    ],
)
def test_an_area_by_sorting_and_counting_is_told_about_ties(result_of, rank):
    result = result_of(
        "roc_auc",
        f"""
        def roc_auc(y_true, scores):
            n, ones = len(y_true), sum(y_true)
            ranks = sum({rank} for i in range(n) if y_true[i])
            return (ranks - ones * (ones - 1) / 2) / (ones * (n - ones))
        """,
    )
    assert failed_checks(result) == ["handles tied scores"]
    assert any(words in diagnoses(result)[0] for words in ("Tied scores", "the same score"))


@pytest.mark.parametrize(
    "grid",
    [
        "[step / 10 for step in range(11)]",
        "[1 - step / 49 for step in range(50)]",
        "[max(scores) - (max(scores) - min(scores)) * step / 29 for step in range(30)]",
    ],
)
def test_a_curve_on_a_grid_is_told_so_and_earns_half(result_of, grid):
    result = result_of(
        "roc_curve",
        f"""
        def roc_curve(y_true, scores):
            def rate(label, tau):
                found = sum(z >= tau for z, t in zip(scores, y_true) if t == label)
                return found / y_true.count(label)

            return [(rate(0, tau), rate(1, tau)) for tau in {grid}]
        """,
    )
    assert (result.score, "a grid" in diagnoses(result)[0]) == (5, True)


def test_a_long_curve_that_goes_nowhere_earns_nothing(result_of):
    code = "def roc_curve(y_true, scores): return [(0.0, 0.0)] * (10 + len(scores))"
    assert result_of("roc_curve", code).score == 0


@pytest.mark.long
def test_every_mistake_marked_as_a_slip_earns_half_or_passes_the_main_check(runner, course):
    short = []
    for exercise in course.definitions().values():
        info = course.exercises[exercise.id]
        for slip in (each for each in exercise.slips if each in exercise.mistakes):
            run = run_locally(runner.banks[info], slip)
            if not run.main.passed and credit_for(info, run, search=False).share != 0.5:
                short.append((exercise.id, exercise.mistakes[slip]))
    assert short == []


def test_a_split_that_seeds_numpy_is_never_given_a_negative_seed(result_of):
    code = refusing("split_indices", "n, n_val, n_test, seed", "not 0 <= seed < 2**32")
    assert result_of("split_indices", code).score == 10
