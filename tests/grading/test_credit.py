"""One bug costs one exercise."""

import pytest

from grader.course.banks import Banks
from grader.course.course import Course
from grader.runner import Runner
from grader.views.text import report_text

WRONG_SIGMOID = "def sigmoid(z): return 0.25"
WRONG_PREDICT = "def predict(w, x, tau=0.0): return 0"


def lost(report):
    return {r.id: r.max_score - r.score for r in report.exercises if r.score < r.max_score}


def test_a_broken_sigmoid_costs_only_sigmoid(grade):
    report = grade(logistic=WRONG_SIGMOID)
    assert lost(report) == {"logistic.sigmoid": 10}
    assert report.prerequisite_credit
    credited = [result for result in report.exercises if result.credited]
    assert {"logistic.fit_logistic", "imbalance.weighted_nll_gradient"} <= {r.id for r in credited}
    assert all(r.blocked_by == ["logistic.sigmoid"] and "`sigmoid`" in r.notes[0] for r in credited)


@pytest.mark.parametrize(
    "sigmoid",
    [
        "def sigmoid(z): raise NotImplementedError",
        "def sigmoid(z) return 1",
        "def sigmoid(z): import os; os._exit(0)",
    ],
)
def test_credit_is_given_however_the_earlier_exercise_is_broken(grade, sigmoid):
    [result] = grade("predict_proba", logistic=sigmoid).exercises
    assert (result.score, result.credited, result.blocked_by) == (10, True, ["logistic.sigmoid"])


def test_credit_is_given_when_the_earlier_file_is_missing(grade, solution):
    (solution / "knn.py").unlink()
    [result] = grade("cross_val_accuracy").exercises
    assert (result.score, result.credited) == (10, True)


def test_an_exercises_own_bug_still_costs_it(grade):
    code = f"{WRONG_SIGMOID}\ndef predict_proba(w, x): return sigmoid(w[0] * x[0])"
    [result] = grade("predict_proba", logistic=code).exercises
    assert (result.score, result.credited) == (0, True)


def test_an_equivalent_exercise_is_never_supplied(grade):
    code = "def sensitivity(a, b): return 0.5\ndef recall(a, b): return sensitivity(a, b)"
    assert grade("recall", metrics=code).score == 0


def test_the_oracle_calls_back_a_students_closure(grade):
    code = """
        def gradient_descent(gradient, start, learning_rate, steps): return start
        def fit_logistic(X, y):
            start = [0.0] * len(X[0])
            return gradient_descent(lambda w: nll_gradient(w, X, y), start, 1 / len(X), 500)
    """
    [result] = grade("fit_logistic", logistic=code).exercises
    assert (result.score, result.blocked_by) == (10, ["logistic.gradient_descent"])


def test_the_oracle_answers_for_declared_exercises_only(grade):
    code = f"""
        {WRONG_SIGMOID}
        def predict_proba(w, x):
            cells = [cell.cell_contents for cell in sigmoid.__closure__]
            peer = next(each for each in cells if hasattr(each, "call"))
            sigmoid(0.0)
            return peer.call("logistic.predict_proba", w, x)
    """
    [result] = grade("predict_proba", logistic=code).exercises
    assert (result.score, result.credited) == (0, True)
    assert result.failures[0].got.startswith("raised KeyError")


def test_with_credit_turned_off_the_root_cause_is_still_named(grade, tmp_path):
    (tmp_path / "course.toml").write_text("prerequisite_credit = false\n")
    with Runner(Banks(Course(tmp_path))) as runner:
        report = grade("predict_proba", using=runner, logistic=WRONG_SIGMOID)
    [result] = report.exercises
    assert (report.prerequisite_credit, result.score, result.credited) == (False, 0, False)
    assert result.blocked_by == ["logistic.sigmoid"]
    assert "`sigmoid`" in result.failures[0].diagnosis


def test_a_broken_exercise_that_is_not_called_is_not_blamed(grade):
    [result] = grade(
        "predict_proba", logistic=f"{WRONG_SIGMOID}\ndef predict_proba(w, x): return 2"
    ).exercises
    assert (result.score, result.blocked_by, result.notes) == (0, [], [])


def test_a_supplied_predict_agrees_with_the_students_own_score_at_the_cut(grade):
    # plain_loops takes tau from a running sum, where the oracle's `predict` sums exactly.
    [result] = grade("TunedLogisticClassifier", logistic=WRONG_PREDICT).exercises
    assert (result.score, result.blocked_by) == (10, ["logistic.predict"])


def test_a_supplied_predict_may_also_choose_the_cut(grade):
    code = """
        from fractions import Fraction

        class TunedLogisticClassifier(TunedLogisticClassifier):
            def scores(self, X):  # rounded once, as by math.sumprod
                products = ([Fraction(a) * Fraction(b) for a, b in zip(self.w, x)] for x in X)
                return [float(sum(terms)) for terms in products]

            def fit(self, X_train, y_train, X_val, y_val):
                self.w = fit_logistic(add_bias(X_train), y_train)
                metric = f1_score if self.metric == "f1" else accuracy
                rows = add_bias(X_val)
                merit = lambda tau: metric(y_val, [predict(self.w, x, tau) for x in rows])
                self.tau = max(sorted(self.scores(rows)), key=merit)
                return self

            def predict(self, X):
                return [int(score >= self.tau) for score in self.scores(add_bias(X))]

        from .metrics import accuracy, f1_score
    """
    [result] = grade("TunedLogisticClassifier", logistic=WRONG_PREDICT, classifiers=code).exercises
    assert (result.score, result.blocked_by) == (10, ["logistic.predict"])


def test_a_supplied_answer_has_the_fields_of_the_students_named_tuple(grade):
    selection = """
        import collections
        Stats = collections.namedtuple("Stats", "means stds")
        def column_stats(X): raise NotImplementedError
    """
    classifiers = """
        from . import selection
        def column_stats(X): return selection.column_stats(X).means, selection.column_stats(X).stds
    """
    [result] = grade("KNNClassifier", selection=selection, classifiers=classifiers).exercises
    assert (result.score, result.blocked_by) == (10, ["selection.column_stats"])


def test_second_hand_failures_are_one_line_that_names_the_root(grade, tmp_path):
    (tmp_path / "course.toml").write_text("prerequisite_credit = false\n")
    names = ("sigmoid", "predict_proba", "sigmoid_squared_error", "nll_gradient")
    with Runner(Banks(Course(tmp_path))) as runner:
        text = report_text(grade(*names, using=runner, logistic=WRONG_SIGMOID))
    assert text.count("call  ") == text.count("It relies on `sigmoid`, which") == 1
