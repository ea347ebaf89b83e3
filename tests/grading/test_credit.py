"""One bug costs one exercise."""

import pytest

from grader.classroom.groups import memberships
from grader.failure import Note
from grader.views.text import report_text, result_text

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
    assert all(
        r.blocked_by == ["logistic.sigmoid"] and "`sigmoid`" in result_text(r) for r in credited
    )


@pytest.mark.parametrize(
    "sigmoid",
    [
        "def sigmoid(z): z = None; raise NotImplementedError",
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


def test_an_equivalent_exercise_never_gets_a_substitute(grade):
    code = "def sensitivity(a, b): return 0.5\ndef recall(a, b): return sensitivity(a, b)"
    assert grade("recall", metrics=code).score == 0


def test_a_substitute_calls_back_a_students_closure(grade):
    code = """
        def gradient_descent(gradient, start, learning_rate, steps): return start
        def fit_logistic(X, y):
            start = [0.0] * len(X[0])
            return gradient_descent(lambda w: nll_gradient(w, X, y), start, 1 / len(X), 500)
    """
    [result] = grade("fit_logistic", logistic=code).exercises
    assert (result.score, result.blocked_by) == (10, ["logistic.gradient_descent"])


def test_the_solution_process_takes_no_request_from_a_student(grade):
    # Were the request served, its reply would let this pass.
    code = f"""
        {WRONG_SIGMOID}
        import marshal
        def predict_proba(w, x):
            cells = [cell.cell_contents for cell in sigmoid.__closure__]
            channel = next(each for each in cells if hasattr(each, "func")).func.__self__._channel
            answer = sigmoid(float(sum(a * b for a, b in zip(w, x))))
            if not hasattr(channel, "is_served"):
                channel.send(b"R", b"{{}}")
                channel.send(b"Q", marshal.dumps(("probe", [], "none")))
                channel.is_served = channel.receive()
            return answer
    """
    assert grade("predict_proba", logistic=code).score == 0


def test_with_credit_turned_off_the_root_cause_is_still_named(open_runner, grade, tmp_path):
    (tmp_path / "course.toml").write_text("prerequisite_credit = false\n")
    with open_runner(tmp_path) as runner:
        report = grade("predict_proba", using=runner, logistic=WRONG_SIGMOID)
    [result] = report.exercises
    assert (report.prerequisite_credit, result.score, result.credited) == (False, 0, False)
    assert result.blocked_by == ["logistic.sigmoid"]
    assert result.notes == [Note("goes_through", ("logistic.sigmoid",))] and result.failures[0].call
    assert not result.failures[0].diagnosis


def test_a_broken_exercise_that_is_not_called_is_not_blamed(grade):
    [result] = grade(
        "predict_proba", logistic=f"{WRONG_SIGMOID}\ndef predict_proba(w, x): return 2"
    ).exercises
    assert (result.score, result.blocked_by, result.notes) == (0, [], [])


def test_a_substitute_for_predict_agrees_with_the_students_own_score_at_the_cut(grade):
    # plain_loops takes tau from a running sum, where the solution's `predict` sums exactly.
    [result] = grade("TunedLogisticClassifier", logistic=WRONG_PREDICT).exercises
    assert (result.score, result.blocked_by) == (10, ["logistic.predict"])


def test_a_substitute_for_predict_may_also_choose_the_cut(grade):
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


def test_a_substitutes_answer_has_the_fields_of_the_students_named_tuple(grade):
    selection = """
        import collections
        Stats = collections.namedtuple("Stats", "means stds")
        def column_stats(X): return Stats([], [])
    """
    classifiers = """
        from . import selection
        def column_stats(X): return selection.column_stats(X).means, selection.column_stats(X).stds
    """
    [result] = grade("KNNClassifier", selection=selection, classifiers=classifiers).exercises
    assert (result.score, result.blocked_by) == (10, ["selection.column_stats"])


def test_only_root_causes_get_substitutes(grade):
    # The solution's `knn_proba` leaves out the zero shares, on which this classifier relies.
    knn = """
        right_neighbors, right_proba = nearest_neighbors, knn_proba
        def nearest_neighbors(X, query, k, distance):
            return right_neighbors(X, query, len(X), distance)[::-1][:k]
        def knn_proba(X, y, query, k, distance):
            return dict.fromkeys(y, 0.0) | right_proba(X, y, query, k, distance)
    """
    classifiers = """
        from . import knn
        def knn_classify(X, y, query, k, distance):
            shares = knn.knn_proba(X, y, query, k, distance)
            return max(y, key=lambda label: shares[label])
    """
    report = grade(
        "nearest_neighbors", "knn_proba", "KNNClassifier", knn=knn, classifiers=classifiers
    )
    assert lost(report) == {"knn.nearest_neighbors": 5}


def test_where_a_substitute_cannot_take_the_arguments_the_students_function_does(grade):
    code = """
        right = sigmoid
        def sigmoid(z, scale=2): return right(z * scale)
        def predict_proba(w, x): return sigmoid(sum(a * b for a, b in zip(w, x)), scale=1) + SLIP
    """
    assert grade("predict_proba", logistic=code + "    SLIP = 0").score == 10
    report = grade("predict_proba", logistic="SLIP = 7")
    assert report.score == 5 and "keyword" not in report_text(report)


def test_a_helper_that_takes_arrays_shows_no_exception_of_ours(open_runner, grade, tmp_path):
    pytest.importorskip("numpy")
    (tmp_path / "course.toml").write_text('allow_imports = ["numpy"]\n')
    code = """
        import numpy as np
        def sigmoid(z): return 1 / (1 + np.exp(-z)) if np.ndim(z) else 0.25
        def nll_gradient(w, X, y): return np.array(X).T @ (sigmoid(np.array(X) @ w) - y) + 7
        def softmax(scores): return scores
    """
    with open_runner(tmp_path) as runner:
        [result] = grade("nll_gradient", using=runner, logistic=code).exercises
    assert result.score == 5 and result.failures[0].got.startswith("[")


def test_the_failure_that_is_shown_and_grouped_is_the_one_that_cost_the_points(grade):
    f1 = """
        def f1_score(y_true, y_pred):
            p, r = precision(y_true, y_pred), recall(y_true, y_pred)
            return 2 * p * r / (p + r)
    """
    alone = grade("f1_score", metrics=f1)
    helped = grade("f1_score", metrics="def precision(*lists): return sensitivity(*lists)")
    assert helped.exercises[0].blocked_by == ["metrics.precision"]
    assert 6 <= helped.score == alone.score < 10
    assert helped.exercises[0].failures == alone.exercises[0].failures
    assert len({each.group for r in (alone, helped) for each in memberships(r, {}, ())}) == 1


def test_the_search_runs_with_the_substitutes_and_on_practice_cases(open_runner, grade, tmp_path):
    code = f"""
        {WRONG_SIGMOID}
        def predict_proba(w, x):
            score = 0
            for weight, value in zip(w, x):
                score = weight * value
            return sigmoid(score)
    """
    with open_runner(tmp_path, only=["predict_proba"], official=True) as runner:
        [result] = grade("predict_proba", using=runner, logistic=code).exercises
    [failure] = result.failures
    assert (result.score, result.credited, failure.secret) == (5, True, False)
    assert failure.got != "0.25" and "weight * value" in "".join(failure.marks[0][1:4])


@pytest.mark.parametrize("names", [["predict_proba"], ["sigmoid", "predict_proba"]])
@pytest.mark.parametrize(("factor", "score"), [(1, 10), (2, 5)])
def test_a_definition_that_a_broken_exercise_spoils_gets_credit_alone_too(
    grade, names, factor, score
):
    code = f"""
        def sigmoid(z): return 1 / 0
        def predict_proba(w, x, half=sigmoid(0.0)): return {factor} * sigmoid(dot(w, x))
    """
    result = grade(*names, logistic=code).exercises[-1]
    assert (result.score, result.blocked_by) == (score, ["logistic.sigmoid"])
    assert [each.kind for each in result.failures] == ([] if score == 10 else ["wrong"])
