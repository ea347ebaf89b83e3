"""The estimator reaches the optimum on awkward data, and says so only when it has."""

import math
import warnings

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import optimize, special
from sklearn import datasets, linear_model

from reference import ConvergenceWarning, LogisticRegression, SeparationWarning

pytestmark = pytest.mark.filterwarnings("error::reference.training.ConvergenceWarning")
SOLVERS = ["newton", "lbfgs", "gd"]


def noisy(n=200, d=3, n_classes=2, seed=0, signal=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    scores = signal * X @ rng.normal(size=(d, n_classes))
    return X, (scores + rng.gumbel(size=scores.shape)).argmax(1)


def exact(l2=0.0, **options):
    C = 1 / l2 if l2 else math.inf
    return linear_model.LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12, **options)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(("l2", "weight"), [(0, None), (2, None), (0, "balanced"), (1, {1: 4})])
@pytest.mark.long
def test_agrees_with_scikit_learn(solver, n_classes, l2, weight):
    X, y = noisy(100, n_classes=n_classes)
    X = X * [0.1, 1, 30] + 2
    ours = LogisticRegression(l2=l2, class_weight=weight, solver=solver).fit(X, y)
    theirs = exact(l2, class_weight=weight).fit(X, y)
    assert ours.converged_
    assert_allclose(ours.coef_, theirs.coef_, 1e-5, 1e-6)
    assert_allclose(ours.intercept_, theirs.intercept_, 1e-5, 1e-5)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), 0, 2e-6)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), 0, 1e-6)
    assert ours.predict(X) == list(theirs.predict(X))
    assert max(np.diff(ours.loss_history_)) < 1e-10


AWKWARD = {
    "scales from 1e-9 to 1e12": lambda X: X * [1e-9, 1, 1e12],
    "large offsets": lambda X: X + np.array([1e6, 0, -1e7]),
    "constant columns": lambda X: np.c_[np.full(len(X), 0.1), X, np.zeros(len(X))],
    "a repeated column": lambda X: np.c_[X, X[:, 0]],
    "a sum of columns": lambda X: np.c_[X, 0.1 * X[:, 0] - 7 * X[:, 2] + 3],
    "start, end and duration": lambda X: np.c_[X[:, 0] + 1e6, X[:, 0] + X[:, 1] + 1e6, X[:, 1:]],
    "nearly collinear": lambda X: np.c_[X[:, 0], X[:, 0] + 1e-7 * X[:, 1], X[:, 2]],
}


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("change", AWKWARD)
def test_awkward_columns_with_the_same_span_give_the_same_model(change, n_classes, solver):
    X, y = noisy(80, n_classes=n_classes)
    awkward = AWKWARD[change](X)
    model = LogisticRegression(solver=solver).fit(awkward, y)
    assert model.converged_
    assert_allclose(model.predict_proba(awkward), exact().fit(X, y).predict_proba(X), 0, 1e-6)


def test_a_penalty_shares_weight_between_copies_and_gives_a_constant_none():
    X, y = noisy()
    X = np.c_[X * 1e4, X[:, 0] * 1e4, np.full(len(X), 7.0)]
    (w,) = LogisticRegression(l2=1).fit(X, y).coef_
    assert w[0] == pytest.approx(w[3], rel=1e-4)
    assert w[4] == 0


def test_raw_powers_of_a_year():
    X, y = noisy(d=1)
    year = np.round(2000 + 10 * X)
    raw, centred = year ** [1, 2, 3], ((year - 2000) / 10) ** [1, 2, 3]
    expected = exact().fit(centred, y).predict_proba(centred)
    assert_allclose(LogisticRegression().fit(raw, y).predict_proba(raw), expected, 0, 1e-7)


@pytest.mark.parametrize("far", [1e6, 9_999_999])
def test_one_far_outlier_is_not_mistaken_for_separation(far):
    X, y = noisy(d=1, signal=5)
    plain = LogisticRegression().fit(X, y)
    model = LogisticRegression().fit([*X, [far]], [*y, *plain.predict([[far]])])
    assert_allclose(model.coef_, plain.coef_, 1e-6)


@pytest.mark.parametrize("order", ["shuffled", "sorted", "periodic"])
def test_many_rows_in_any_order(order):
    X, y = noisy(3300, 2)
    if order == "sorted":
        X, y = X[np.argsort(y)], np.sort(y)
    if order == "periodic":
        y[::11] = 1  # the rows on which Newton's method rehearses
    assert_allclose(LogisticRegression().fit(X, y).coef_, exact().fit(X, y).coef_, 1e-8)


@pytest.mark.parametrize(
    ("n", "d", "n_classes", "l2"), [(400, 2, 15, 0), (30, 300, 2, 1), (150, 20, 10, 1)]
)
def test_many_classes_or_columns(n, d, n_classes, l2):
    X, y = noisy(n, d, n_classes, signal=0.5)
    ours, theirs = LogisticRegression(l2=l2).fit(X, y), exact(l2).fit(X, y)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), 0, 1e-6)


def test_raw_breast_cancer_table():
    X, y = datasets.load_breast_cancer(return_X_y=True)
    assert_allclose(LogisticRegression(l2=1).fit(X, y).coef_, exact(1).fit(X, y).coef_, 1e-6)
    with pytest.warns(SeparationWarning):
        assert LogisticRegression().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_separable_data_is_classified_and_reported(solver, n_classes):
    X, y = noisy(30, 2, n_classes, signal=1e6)
    with pytest.warns(SeparationWarning, match="No optimum exists"):
        model = LogisticRegression(solver=solver).fit(X, y)
    assert (model.status_, model.converged_, model.score(X, y)) == ("separable", False, 1)
    assert "No standard errors" in str(model.summary())


@pytest.mark.parametrize("solver", ["newton", "lbfgs"])
def test_partial_separation_is_reported_and_the_rest_is_still_fitted(solver):
    X, y = noisy()
    flag = np.zeros(len(y))
    flag[np.flatnonzero(y)[:3]] = 1
    with pytest.warns(SeparationWarning):
        model = LogisticRegression(solver=solver).fit(np.c_[X, flag], y)
    assert_allclose(model.coef_[0][:3], exact().fit(X[flag == 0], y[flag == 0]).coef_[0], 1e-5)
    with pytest.warns(SeparationWarning):
        model.fit(*datasets.load_iris(return_X_y=True))
    assert model.loss_history_[-1] == pytest.approx(5.9493, abs=1e-3)


def has_no_optimum(X, y):
    """By linear programming: is there a direction that widens some margin and narrows none?"""
    rows, eye = sm.add_constant(X, has_constant="add"), np.eye(max(y) + 1)
    A = np.array([np.kron(eye[label] - eye[c], x) for x, label in zip(rows, y) for c in set(y)])
    return optimize.linprog(-A.sum(0), -A, np.zeros(len(A)), bounds=(-1, 1)).fun < -1e-6


@pytest.mark.parametrize("solver", ["newton", "lbfgs"])
def test_the_verdict_agrees_with_linear_programming(solver):
    verdicts = []
    for seed in range(40):
        X, y = noisy(20, 2, 2 + seed % 2, seed, signal=2)
        X = np.round(X) if seed % 3 else X
        with warnings.catch_warnings(action="ignore"):
            verdicts.append(LogisticRegression(solver=solver).fit(X, y).status_)
        assert verdicts[-1] == ("separable" if has_no_optimum(X, y) else "converged"), seed
    assert 5 < verdicts.count("separable") < 35


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_fit_that_is_cut_short_says_so(solver):
    calls = []
    model = LogisticRegression(solver=solver, max_iter=2, callback=lambda *call: calls.append(call))
    with pytest.warns(ConvergenceWarning, match="did not converge in 2 steps"):
        model.fit(*noisy())
    assert (model.status_, model.converged_, model.n_iter_) == ("unfinished", False, 2)
    assert calls == list(enumerate(model.loss_history_))
    assert calls[0][1] == pytest.approx(200 * math.log(2))


@pytest.mark.parametrize("solver", SOLVERS)
def test_squared_error_agrees_with_scipy(solver):
    X, y = noisy()
    rows = sm.add_constant(X)
    best = optimize.least_squares(
        lambda w: special.expit(rows @ w) - y, np.zeros(4), ftol=1e-15, gtol=1e-14
    )
    model = LogisticRegression(loss="squared_error", solver=solver).fit(X, y)
    assert_allclose([*model.intercept_, *model.coef_[0]], best.x, 0, 1e-5)


@pytest.mark.parametrize("solver", ["newton", "lbfgs"])
def test_normalized_sigmoids_agree_with_scipy(solver):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(400, 1))
    rows = sm.add_constant(X)

    def log_p(w):
        return special.log_softmax(special.log_expit(rows @ np.reshape(w, (2, 3))), axis=1)

    truth = [0, 0.5, -0.5, 3, -3, 2]
    y = (log_p(truth) + rng.gumbel(size=(400, 3))).argmax(1)
    best = optimize.minimize(lambda w: -log_p(w)[range(400), y].sum(), truth)
    model = LogisticRegression(multi_class="normalized_sigmoids", solver=solver).fit(X, y)
    assert model.loss_history_[-1] == pytest.approx(best.fun)
    assert_allclose(model.predict_proba(X), np.exp(log_p(best.x)), 0, 1e-4)


def test_normalized_sigmoids_that_slide_towards_softmax_are_not_called_converged():
    model = LogisticRegression(multi_class="normalized_sigmoids", l2=1)
    with pytest.warns(ConvergenceWarning, match="had not settled"):
        assert not model.fit(*datasets.load_iris(return_X_y=True)).converged_


def test_a_flat_start_is_not_a_crash():
    model = LogisticRegression(multi_class="normalized_sigmoids")
    with pytest.warns(ConvergenceWarning, match="too flat"):
        model.fit([[0]] * 3, [0, 1, 2])
    assert_allclose(model.predict_proba([[0]]), [[1 / 3] * 3])


@pytest.mark.parametrize("name", ["spector", "anes96"])
def test_summary_agrees_with_statsmodels_on_its_published_tables(name):
    data = getattr(sm.datasets, name).load_pandas()
    theirs = sm.MNLogit(data.endog, sm.add_constant(data.exog)).fit(disp=0)
    terms = LogisticRegression().fit(data.exog, data.endog).summary().terms
    tables = theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues
    assert_allclose(
        [term[2:] for term in terms], np.transpose([np.ravel(t, "F") for t in tables]), 1e-4
    )
    assert [term.name for term in terms[:4]] == ["Intercept", *data.exog.columns[:3]]


def test_summary_leaves_out_errors_that_would_mislead():
    X, y = noisy()
    for options in {"l2": 1}, {"class_weight": "balanced"}, {"loss": "squared_error"}:
        summary = LogisticRegression(**options).fit(X, y).summary()
        assert all(math.isnan(term.standard_error) for term in summary.terms)
        assert "No standard errors" in str(summary)
    terms = LogisticRegression().fit(np.c_[X, X[:, 0]], y).summary().terms
    assert [math.isnan(term.z) for term in terms] == [False] * 4 + [True]


def test_a_score_equal_to_the_threshold_is_positive():
    X, y = noisy()
    model = LogisticRegression().fit(X, y)
    scores = model.decision_function(X)
    assert model.set_params(threshold=scores[0]).predict(X) == [z >= scores[0] for z in scores]
