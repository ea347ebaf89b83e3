"""Tables from two textbooks, to their printed digits, with default settings.

ISL is James, Witten, Hastie, Tibshirani and Taylor, An Introduction to Statistical Learning.
ESL is Hastie, Tibshirani and Friedman, The Elements of Statistical Learning.
Their data is not part of this project, so these tests skip where it is absent.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from reference import KNNClassifier, LeastSquaresClassifier, LogisticRegression
from reference.imbalance import roc_auc

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
pytestmark = [
    pytest.mark.skipif(not DATA.is_dir(), reason="the textbook data is not installed"),
    pytest.mark.filterwarnings("error::reference.training.ConvergenceWarning"),
]


@pytest.fixture(scope="module")
def credit():
    table = pd.read_csv(DATA / "Default.csv")
    return table.assign(student=table.student == "Yes", thousands=table.income / 1000)


def printed(model, digits):
    terms = model.summary().terms
    return [round(t.coefficient, digits) for t in terms], [
        round(t.standard_error, digits) for t in terms
    ]


def test_isl_4_1(credit):
    model = LogisticRegression().fit(credit[["balance"]], credit.default)
    assert printed(model, 4) == ([-10.6513, 0.0055], [0.3612, 0.0002])
    assert "Yes    Intercept     -10.6513      0.3612  -29.49  <0.0001" in str(model.summary())
    assert model.loss_history_[-1] == pytest.approx(798.2258417, abs=1e-7)
    scores = model.decision_function(credit[["balance"]])
    assert roc_auc(credit.default, scores, positive="Yes") == pytest.approx(0.9479784947, abs=1e-10)


def test_isl_4_2(credit):
    model = LogisticRegression().fit(credit[["student"]], credit.default)
    assert printed(model, 4) == ([-3.5041, 0.4049], [0.0707, 0.1150])


@pytest.mark.parametrize(("income", "unit"), [("thousands", 1), ("income", 1000)])
def test_isl_4_3(credit, income, unit):
    model = LogisticRegression().fit(credit[["balance", income, "student"]], credit.default)
    weights = np.array([*model.intercept_, *model.coef_[0]]) * [1, 1, unit, 1]
    expected = [-10.86904521, 0.005736505266, 0.003033450119, -0.6467758082]
    assert weights == pytest.approx(expected, rel=1e-9)


def test_esl_4_2():
    table = pd.read_csv(DATA / "SAheart.csv")
    table = table.assign(famhist=(table.famhist == "Present") * 1)
    X = table[["sbp", "tobacco", "ldl", "famhist", "obesity", "alcohol", "age"]]
    model = LogisticRegression().fit(X, table.chd)
    assert printed(model, 3) == (
        [-4.130, 0.006, 0.080, 0.185, 0.939, -0.035, 0.001, 0.043],
        [0.964, 0.006, 0.026, 0.057, 0.225, 0.029, 0.004, 0.010],
    )
    assert model.loss_history_[-1] == pytest.approx(241.5870162, abs=1e-7)
    z = sm.Logit(table.chd, sm.add_constant(X)).fit(disp=0).tvalues
    assert [term.z for term in model.summary().terms] == pytest.approx(list(z), rel=1e-6)


@pytest.mark.parametrize(
    ("model", "mistakes"),
    [
        (LeastSquaresClassifier(), [252, 308]),
        (LogisticRegression(), [118, 237]),
        (KNNClassifier(1, scale=False), [0, 462 - 260]),
    ],
    ids=repr,
)
def test_vowels(model, mistakes):
    train, test = (pd.read_csv(DATA / f"vowel_{part}.csv") for part in ("train", "test"))
    model.fit(train.drop(columns="y"), train.y)
    assert [sum(t.y != model.predict(t.drop(columns="y"))) for t in (train, test)] == mistakes
    if isinstance(model, LogisticRegression):
        assert model.loss_history_[-1] == pytest.approx(338.4989241, abs=1e-7)
