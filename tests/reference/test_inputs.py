"""Bad input gets an error that names it, and good input is neither changed nor kept."""

import copy
import math
import re

import pandas as pd
import pytest

from reference import (
    KNNClassifier,
    KNNRegressor,
    LeastSquaresClassifier,
    LogisticRegression,
    StandardScaler,
    classifiers,
    distances,
    imbalance,
    knn,
    linear,
    logistic,
    metrics,
    multinomial,
    selection,
)
from reference.splits import split
from reference.tuning import tune_threshold

X, Y = [[0.0], [1.0], [2.0], [4.0]], [0, 1, 0, 1]
NAN = math.nan

BAD_CALLS = [
    (lambda: logistic.sigmoid(NAN), "z is NaN"),
    (lambda: logistic.add_bias([[1, 2], [3]]), "X[1] has length 1, but rows need length 2"),
    (lambda: logistic.add_bias([[1, NAN]]), "X[0][1] is NaN"),
    (lambda: logistic.add_bias([[1], ["2"]]), "X[1][0] must be a number, not '2'"),
    (lambda: logistic.add_bias([[None]]), "X[0][0] must be a number, not None"),
    (lambda: logistic.add_bias([[1e200]]), "X[0][0] is 1e+200, but must be finite"),
    (lambda: logistic.add_bias([1, 2]), "X[0] must be a list, not int"),
    (lambda: logistic.add_bias([]), "X is empty"),
    (lambda: logistic.add_bias([[]]), "X[0] is empty"),
    (lambda: logistic.predict([1, 2], [1]), "w has length 2, but x has length 1"),
    (lambda: logistic.nll([1], X, [0, 1]), "y has length 2, but X has length 4"),
    (lambda: logistic.nll([1], X, [0, 1, -1, 1]), "y holds -1, but the classes are 0 to 1"),
    (lambda: logistic.gradient_descent(lambda w: [1, 2], [0], 1, 1), "gradient(w) has length 2"),
    (lambda: logistic.gradient_descent(list, [0], 1, -1), "steps must be at least 0"),
    (lambda: linear.fit_least_squares(X, [0, 1, NAN, 1]), "y[2] is NaN"),
    (lambda: multinomial.multinomial_nll([[1], [2]], X, [0, 1, 2, 0]), "y holds 2"),
    (lambda: metrics.recall([0, 2], [0, 1]), "found the labels [0, 1, 2]"),
    (lambda: metrics.recall(["a", "b"], ["a", "b"], positive="A"), "expected positive='A'"),
    (lambda: metrics.accuracy([0, 1], [0.2, 0.9]), "y_pred holds 0.2"),
    (lambda: metrics.accuracy([0, 1], ["0", "1"]), "y_pred holds '0'"),
    (lambda: metrics.accuracy([0, 1], [0]), "y_pred has length 1, but y_true has length 2"),
    (lambda: imbalance.best_threshold(Y, Y, [0], "auc"), "metric must be one of"),
    (lambda: imbalance.threshold_at_specificity(Y, Y, [0], 0.5), "min_specificity=0.5"),
    (lambda: imbalance.weighted_nll([1], X, Y, [1, 0]), "class_weights must be positive"),
    (lambda: imbalance.balanced_class_weights([1, 1]), "has no 0"),
    (lambda: distances.l2_distance([0], [0, 5]), "a has length 1, but b has length 2"),
    (lambda: distances.minkowski_distance([0], [1], 0.5), "p must be at least 1"),
    (lambda: distances.hamming_distance("A", "AB"), "s has length 1, but t has length 2"),
    (lambda: knn.nearest_neighbors(X, [0], 5, math.dist), "k must be from 1 to 4, not 5"),
    (lambda: knn.nearest_neighbors([[0], [NAN]], [0], 1, math.dist), "X[1] to the query is NaN"),
    (lambda: knn.nearest_neighbors(X, [1], 1, lambda a, b: a[0] - b[0]), "is negative"),
    (lambda: selection.split_indices(5, 2, 3, 0), "n_test must be from 0 to 2"),
    (lambda: selection.choose_k(X, Y, [1], [[0, 1], [1, 2]], "l2"), "each of the 4 rows once"),
    (lambda: selection.choose_k(X, Y, [3], [[0, 1], [2, 3]], "l2"), "k must be from 1 to 2"),
    (lambda: classifiers.KNNClassifier().predict(X), "KNNClassifier is not fitted yet"),
    (lambda: classifiers.KNNClassifier(5).fit(X, Y), "k must be from 1 to 4"),
    (lambda: classifiers.KNNClassifier().fit(X, Y).predict([[1, 2]]), "X[0] has length 2"),
    (lambda: classifiers.TunedLogisticClassifier().predict(X), "LogisticClassifier is not fitted"),
    (lambda: classifiers.TunedLogisticClassifier().fit(X, Y, X, [0]), "y_val has length 1"),
    (lambda: LogisticRegression().predict(X), "not fitted yet"),
    (lambda: LogisticRegression().fit(X, Y).predict([[1, 2]]), "rows need length 1"),
    (lambda: LogisticRegression().fit(X, [1] * 4), "at least two classes"),
    (lambda: LogisticRegression().fit(X, [0.1, 0.2, 0.3, 0.4]), "measurements"),
    (lambda: LogisticRegression().fit(X, [0, 1, NAN, 1]), "missing label"),
    (lambda: LogisticRegression().fit(X, pd.array([0, 1, None, 1])), "missing label"),
    (lambda: LogisticRegression().fit(X, X), "flat list of labels"),
    (lambda: LogisticRegression(l2=-1).fit(X, Y), "l2 must be 0 or more"),
    (lambda: LogisticRegression(class_weight={"1": 3}).fit(X, Y), "class_weight names '1'"),
    (lambda: LogisticRegression(threshold=1).fit(X, [0, 1, 2, 0]), "threshold needs two classes"),
    (lambda: LogisticRegression().set_params(C=1), "no parameter 'C'"),
    (lambda: LeastSquaresClassifier("threshold").fit(X, [0, 1, 2, 0]), "needs two classes"),
    (lambda: KNNClassifier(distance="cosine").fit(X, Y), "distance must be one of"),
    (lambda: KNNClassifier(p=3).fit(X, Y), 'p=3 needs distance="minkowski"'),
    (lambda: KNNClassifier(1, distance="edit", algorithm="kd_tree").fit(["a"], [0]), "ℓp"),
    (lambda: split(X, Y, val=0.5, test=0.5), "add up to under 1"),
    (lambda: tune_threshold([1, 0], [0, 1], at_least={"precision": 0.9}), "no threshold reaches"),
]


@pytest.mark.parametrize(("call", "message"), BAD_CALLS, ids=[message for _, message in BAD_CALLS])
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        call()


def scribble(value):
    """Empty a list and all the lists inside it."""
    if isinstance(value, list | tuple):
        for item in value:
            scribble(item)
    if isinstance(value, list):
        value.clear()


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (logistic.add_bias, [X]),
        (logistic.gradient_descent, [list, [1.0], 0.5, 0]),
        (logistic.fit_logistic, [X, Y]),
        (linear.fit_one_vs_rest, [X, Y, 2]),
        (multinomial.multinomial_gradient, [[[1.0], [2.0]], X, Y]),
        (imbalance.roc_curve, [Y, [3.0, 1.0, 2.0, 0.0]]),
        (selection.standardize, [X, [0.0], [1.0]]),
        (selection.choose_k, [X, Y, [2, 1], [[3, 0], [2, 1]], math.dist]),
    ],
)
def test_arguments_are_neither_changed_nor_returned(function, arguments):
    given = copy.deepcopy(arguments)
    scribble(function(*given))
    assert given == arguments


@pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(),
        LeastSquaresClassifier(),
        KNNClassifier(1, scale=False),
        KNNRegressor(1, scale=False, distance=lambda a, b: math.dist(a, b)),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_model_keeps_its_own_copy_and_survives_a_failed_fit(model):
    data = copy.deepcopy([X, Y])
    before = model.fit(*data).predict(X)
    scribble(data)
    with pytest.raises(ValueError, match="length"):
        model.fit([[1, 2]], [0, 1])
    assert model.predict(X) == before


def test_reordered_columns_are_refused():
    frame = pd.DataFrame({"a": [1, 2], "b": [3, 5]})
    with pytest.raises(ValueError, match=re.escape("columns ['b', 'a']")):
        StandardScaler().fit(frame).transform(frame[["b", "a"]])
