"""Losses, gradients and fits against SciPy, statsmodels, scikit-learn and 60-digit arithmetic."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import special
from sklearn.metrics import log_loss

from reference import SeparationWarning, imbalance, linear, logistic, losses, multinomial
from reference.objective import Point

pytestmark = pytest.mark.filterwarnings("error::reference.training.ConvergenceWarning")


@pytest.fixture(params=range(12))
def rng(request):
    return np.random.default_rng(request.param)


def problem(rng, n_classes=2, size=1.0):
    """Weights, rows and labels. Every row comes once with each label, so an optimum exists."""
    n, d = rng.integers(4, 9), rng.integers(1, 4)
    X = rng.uniform(-1, 1, (n, d))
    y = np.r_[np.repeat(range(n_classes), n), rng.integers(0, n_classes, n)]
    W = rng.normal(size=(n_classes, d)) * size
    return W.tolist(), np.tile(X, (n_classes + 1, 1)).tolist(), y.tolist()


def finite_differences(function, at, step=1e-5):
    at = np.array(at)
    nudges = step * np.eye(at.size).reshape(-1, *at.shape)
    rises = [np.subtract(function((at + e).tolist()), function((at - e).tolist())) for e in nudges]
    return np.array(rises) / (2 * step)


def test_links_match_scipy_out_to_1000(rng):
    for size in (1e-6, 1, 15, 40, 1000):
        z = rng.uniform(-size, size, 5)
        assert_allclose([logistic.sigmoid(v) for v in z], special.expit(z), 1e-13, 1e-300)
        assert_allclose(multinomial.softmax(z), special.softmax(z), 1e-12, 1e-300)
        shares = special.softmax(special.log_expit(z))
        assert_allclose(multinomial.normalized_sigmoids(z), shares, 1e-12, 1e-300)


def test_binary_model_matches_statsmodels(rng):
    (w, _), X, y = problem(rng, size=3)
    model = sm.Logit(y, np.array(X))
    p = model.predict(np.array(w))
    assert_allclose([logistic.predict_proba(w, x) for x in X], p, 1e-12)
    assert [logistic.predict(w, x, 0.3) for x in X] == list(p >= special.expit(0.3))
    assert_allclose(logistic.nll(w, X, y), -model.loglike(w), 1e-12)
    assert_allclose(logistic.likelihood(w, X, y), np.exp(model.loglike(w)), 1e-11)
    assert_allclose(logistic.nll_gradient(w, X, y), -model.score(w), 1e-10)
    assert_allclose(logistic.sigmoid_squared_error(w, X, y), ((y - p) ** 2).sum(), 1e-12)
    assert_allclose(logistic.fit_logistic(X, y), model.fit(disp=0, tol=1e-13).params, 0, 1e-10)


def test_weighted_model_matches_scikit_learn_and_statsmodels(rng):
    (w, _), X, y = problem(rng)
    weights = rng.uniform(0.1, 10, 2)
    loss = log_loss(y, special.expit(np.dot(X, w)), sample_weight=weights[y], normalize=False)
    assert_allclose(imbalance.weighted_nll(w, X, y, weights), loss, 1e-12)
    best = sm.GLM(y, np.array(X), sm.families.Binomial(), var_weights=weights[y]).fit(tol=1e-13)
    for scale in (1e-6, 1, 1e7):
        fitted = imbalance.fit_weighted_logistic(X, y, weights * scale)
        assert_allclose(fitted, best.params, 0, 1e-9)


def test_multinomial_model_matches_statsmodels(rng):
    n_classes = rng.integers(2, 6)
    W, X, y = problem(rng, n_classes)
    model = sm.MNLogit(y, np.array(X))
    params = (np.array(W[1:]) - W[0]).T
    P = model.predict(params)
    assert_allclose([multinomial.class_probabilities(W, x) for x in X], P, 1e-12)
    assert [multinomial.predict_class(W, x) for x in X] == list(P.argmax(1))
    assert_allclose(multinomial.multinomial_nll(W, X, y), -model.loglike(params.ravel("F")), 1e-12)
    fitted = np.array(multinomial.fit_multinomial(X, y, n_classes))
    assert_allclose(fitted[1:] - fitted[0], model.fit(disp=0, tol=1e-13).params.T, 0, 1e-10)
    assert_allclose(fitted.sum(0), 0, atol=1e-9)


def test_least_squares_matches_statsmodels(rng):
    W, X, y = problem(rng, 3)
    targets = rng.normal(size=len(X)) * 1e8
    best = sm.OLS(targets, np.array(X)).fit()
    assert_allclose(linear.fit_least_squares(X, targets), best.params, 1e-10)
    assert_allclose(linear.squared_error(best.params, X, targets), best.ssr, 1e-12)
    assert_allclose(
        linear.fit_one_vs_rest(X, y, 4), np.linalg.lstsq(X, np.eye(4)[y])[0].T, 0, 1e-12
    )
    assert [linear.linear_classify(W[0], x) for x in X] == list(np.dot(X, W[0]) > 0.5)


def test_gradients_match_finite_differences(rng):
    (w, _), X, y = problem(rng, size=4)
    numeric = finite_differences(lambda v: logistic.nll(v, X, y), w)
    assert_allclose(logistic.nll_gradient(w, X, y), numeric, 1e-6, 1e-8)
    numeric = finite_differences(lambda v: imbalance.weighted_nll(v, X, y, [0.5, 3]), w)
    assert_allclose(imbalance.weighted_nll_gradient(w, X, y, [0.5, 3]), numeric, 1e-6, 1e-8)
    W, X, y = problem(rng, 4, size=4)
    numeric = finite_differences(lambda V: multinomial.multinomial_nll(V, X, y), W)
    assert_allclose(np.ravel(multinomial.multinomial_gradient(W, X, y)), numeric, 1e-6, 1e-8)


@pytest.mark.parametrize("l2", [0.0, 0.7])
@pytest.mark.parametrize(
    ("loss_type", "n_outputs"),
    [
        (losses.LogisticLoss, 1),
        (losses.SquaredErrorLoss, 1),
        (losses.SoftmaxLoss, 3),
        (losses.NormalizedSigmoidLoss, 3),
    ],
)
def test_solver_derivatives_match_finite_differences(loss_type, n_outputs, l2):
    rng = np.random.default_rng(0)
    _, X, y = problem(rng, max(2, n_outputs))
    class_weights = rng.uniform(0.5, 2, max(2, n_outputs)).tolist()
    objective = loss_type([[1.0] * len(y), *zip(*X)], y, class_weights, n_outputs, l2)
    at = (3 * rng.normal(size=objective.size)).tolist()
    point = Point(objective, at)
    assert_allclose(
        point.gradient, finite_differences(lambda v: Point(objective, v).value, at), 0, 1e-8
    )
    lower = np.array([row + [0] * (len(at) - len(row)) for row in point.hessian()])
    hessian = lower + np.tril(lower, -1).T
    numeric = finite_differences(lambda v: Point(objective, v).gradient, at)
    # Softmax's Hessian is altered on purpose along the shift that all classes share.
    centre = np.eye(n_outputs) - (loss_type is losses.SoftmaxLoss) / n_outputs
    keep = np.kron(centre, np.eye(len(objective.basis)))
    assert_allclose(hessian @ keep, numeric @ keep, 0, 1e-8)


@pytest.mark.parametrize("size", [15, 1000])
def test_extreme_scores_and_values_match_60_digit_arithmetic(rng, size):
    # One row at a time, so that a tiny loss or slope is not hidden in a sum of large ones.
    for x, label in zip(rng.choice([-1e8, 1e-6, 1.0, 1e8], 8).tolist(), [0, 1] * 4):
        W = (rng.uniform(-size, size, (3, 1)) / x).tolist()
        with localcontext(prec=60):
            powers = [(Decimal(w) * Decimal(x)).exp() for (w,) in W]
            cases = [[Decimal(1), powers[0]], powers]
            P = [[power / sum(case) for power in case] for case in cases]
            costs = [float(-p[label].ln()) for p in P]
            slopes = [[float((q - (c == label)) * Decimal(x)) for c, q in enumerate(p)] for p in P]
        data = [[x]], [label]
        assert_allclose(logistic.nll(W[0], *data), costs[0], 1e-10, 1e-40)
        assert_allclose(logistic.likelihood(W[0], *data), float(P[0][label]), 1e-10, 1e-300)
        assert_allclose(logistic.nll_gradient(W[0], *data), slopes[0][1:], 1e-10, 1e-40)
        assert_allclose(multinomial.multinomial_nll(W, *data), costs[1], 1e-10, 1e-40)
        assert_allclose(
            np.ravel(multinomial.multinomial_gradient(W, *data)), slopes[1], 1e-10, 1e-40
        )


def test_gradient_descent_follows_the_closed_form_on_a_quadratic(rng):
    A, start, steps = rng.normal(size=(3, 3)), rng.normal(size=3), rng.integers(0, 9)
    expected = np.linalg.matrix_power(np.eye(3) - 0.1 * A, steps) @ start
    assert_allclose(logistic.gradient_descent(lambda w: A @ w, start, 0.1, steps), expected, 1e-10)


def test_fits_of_balanced_or_empty_columns_are_zero():
    assert logistic.fit_logistic([[1.0], [1.0]], [0, 1]) == [0.0]
    assert logistic.fit_logistic([[0.0], [0.0]], [0, 1]) == [0.0]
    assert linear.fit_least_squares([[0.0]], [3.0]) == [0.0]


def test_one_class_can_have_an_optimum_when_there_is_no_bias():
    (w,) = logistic.fit_logistic([[1.0], [1.0], [-1.0]], [1, 1, 1])
    assert w == pytest.approx(np.log(2), abs=1e-11)


@pytest.mark.parametrize(
    ("fit", "more"),
    [
        (logistic.fit_logistic, []),
        (imbalance.fit_weighted_logistic, [[1, 2]]),
        (multinomial.fit_multinomial, [2]),
    ],
)
def test_a_fit_with_no_optimum_warns_at_its_callers_line(fit, more):
    with pytest.warns(SeparationWarning) as caught:
        fit([[-1.0], [1.0]], [0, 1], *more)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("label", [0, 1])
def test_the_weighted_loss_takes_rows_of_one_class(label):
    w, X, y = [0.5, -1.0], [[1.0, 2.0], [3.0, 1.0]], [label] * 2
    weights = [2.0, 8.0]
    assert imbalance.weighted_nll(w, X, y, weights) == weights[label] * logistic.nll(w, X, y)
    slopes = [weights[label] * slope for slope in logistic.nll_gradient(w, X, y)]
    assert imbalance.weighted_nll_gradient(w, X, y, weights) == slopes
