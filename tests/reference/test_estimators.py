"""kNN, least squares, splits and tuning, and all estimators inside scikit-learn's tools."""

import enum
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import datasets, linear_model, neighbors, preprocessing
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline

from reference import (
    KNNClassifier,
    KNNRegressor,
    LeastSquaresClassifier,
    LogisticRegression,
    StandardScaler,
    classifiers,
    distances,
    metrics,
    search,
)
from reference.splits import split, stratified_folds, stratified_split_indices
from reference.tuning import tune

X, Y = datasets.make_classification(120, 4, flip_y=0.2, weights=[0.7], random_state=0)
NAMES = np.array(["well", "ill"])[Y]
CLASSIFIERS = [LogisticRegression(), LeastSquaresClassifier(), KNNClassifier()]


@pytest.mark.parametrize("p", [1, 2, 3, math.inf])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_knn_agrees_with_scikit_learn(p, weights):
    options = {"distance": "minkowski", "p": p, "weights": weights}
    train, queries = X[:100], X[100:]
    scaler = preprocessing.StandardScaler().fit(train)
    scaled_train, scaled = scaler.transform(train), scaler.transform(queries)
    ours = KNNClassifier(4, **options).fit(train, NAMES[:100])
    theirs = neighbors.KNeighborsClassifier(4, p=p, weights=weights).fit(scaled_train, NAMES[:100])
    assert ours.predict(queries) == list(theirs.predict(scaled))
    assert_allclose(ours.predict_proba(queries), theirs.predict_proba(scaled))
    assert_allclose(ours.kneighbors(queries, 6), theirs.kneighbors(scaled, 6))
    ours = KNNRegressor(4, scale=False, **options).fit(train, train[:, 0] ** 2)
    theirs = neighbors.KNeighborsRegressor(4, p=p, weights=weights).fit(train, train[:, 0] ** 2)
    assert_allclose(ours.predict(queries), theirs.predict(queries))
    assert_allclose(ours.score(queries, Y[100:]), theirs.score(queries, Y[100:]))


@pytest.mark.parametrize("p", [1, 2, 2.5, math.inf])
@pytest.mark.parametrize("d", [1, 2, 5])
@pytest.mark.parametrize("step", [1, 0.1])
def test_tree_and_scan_agree_exactly_on_a_grid_full_of_ties(p, d, step):
    rng = np.random.default_rng(d)
    points, queries = rng.integers(0, 5, (200, d)) * step, rng.integers(-2, 12, (12, d)) * step / 2
    tree, brute = (
        KNNClassifier(1, False, distance="minkowski", p=p, algorithm=algorithm).fit(
            points, [0] * 200
        )
        for algorithm in ("kd_tree", "brute")
    )
    for k in (1, 7, 200):
        assert tree.kneighbors(queries, k) == brute.kneighbors(queries, k)


def test_the_tree_is_chosen_in_few_dimensions_and_measures_few_points(monkeypatch):
    calls = []
    monkeypatch.setattr(
        search, "minkowski", lambda p: lambda a, b: calls.append(1) or math.dist(a, b)
    )
    for d, allowed in (2, range(200)), (20, [2000]):
        calls.clear()
        points = np.random.default_rng(0).random((2000, d))
        KNNClassifier().fit(points, [0] * 2000).predict([[0.5] * d])
        assert len(calls) in allowed


@pytest.mark.parametrize("name", ["hamming", "edit", "jaccard"])
def test_string_distances(name):
    words, function = ["robot", "robin", "table", "cable"], getattr(distances, f"{name}_distance")
    expected = sorted(function(word, "fable") for word in words)
    for given, distance in (words, name), (words, function), (pd.DataFrame({"word": words}), name):
        model = KNNClassifier(2, distance=distance).fit(given, list("rrtt"))
        assert model.predict(["robol", "fable"]) == ["r", "t"]
        assert model.kneighbors(["fable"], 4)[0] == [expected]


def test_any_function_on_any_points():
    model = KNNClassifier(1, distance=lambda a, b: len(a ^ b)).fit([{1, 2}, {7}], ["low", "high"])
    assert model.predict([{1}, {7, 8}]) == ["low", "high"]
    own = KNNClassifier(distance=lambda a, b: math.dist(a, b)).fit(X * [1, 9, 1, 1], Y)
    assert own.kneighbors(X) == KNNClassifier().fit(X * [1, 9, 1, 1], Y).kneighbors(X)


def test_least_squares_codings_agree_with_linear_regression():
    rows, y = datasets.load_iris(return_X_y=True)
    for coding, targets in ("one_vs_rest", np.eye(3)[y]), ("integer", y):
        outputs = linear_model.LinearRegression().fit(rows, targets).predict(rows)
        model = LeastSquaresClassifier(coding).fit(rows, y)
        assert_allclose(model.decision_function(rows), outputs, 0, 1e-12)
        labels = outputs.argmax(1) if outputs.ndim == 2 else outputs.round().clip(0, 2)
        assert model.predict(rows) == list(labels)
    outputs = linear_model.LinearRegression().fit(X, Y).predict(X)
    assert LeastSquaresClassifier("threshold").fit(X, Y).predict(X) == list(outputs > 0.5)


@pytest.mark.parametrize("model", CLASSIFIERS, ids=repr)
def test_any_container_and_any_labels(model):
    expected = clone(model).fit(X.tolist(), Y.tolist()).predict(X.tolist())
    frame = pd.DataFrame(X, columns=list("abcd"), index=range(500, 380, -1))
    size = enum.Enum("Size", "MEDIUM LARGE")
    for rows in X, frame, tuple(map(tuple, X)), list(X):
        for labels in ["b", "a"], [-1, 1], [False, True], [0.5, 2.5], list(size), [(1, 2), (0, 0)]:
            y = pd.Series([labels[c] for c in Y], index=frame.index)
            assert clone(model).fit(rows, y).predict(rows) == [labels[c] for c in expected]


@pytest.mark.parametrize("model", [*CLASSIFIERS, KNNRegressor(distance="minkowski", p=3)], ids=repr)
def test_pickle_and_repr_round_trip(model):
    fitted = clone(model).fit(X, Y)
    assert pickle.loads(pickle.dumps(fitted)).predict(X) == fitted.predict(X)
    assert eval(repr(fitted)).get_params() == model.get_params()


def test_scaler_round_trip():
    scaler = StandardScaler()
    assert_allclose(scaler.inverse_transform(scaler.fit_transform(X)), X)


@pytest.mark.parametrize("scoring", [None, "f1", "roc_auc", "neg_log_loss"])
def test_grid_search_over_a_pipeline_scores_as_scikit_learn_does(scoring):
    def scores(scaler, model, name, values):
        pipeline = make_pipeline(scaler, model)
        grid = {f"{pipeline.steps[-1][0]}__{name}": values}
        found = GridSearchCV(pipeline, grid, cv=3, scoring=scoring, error_score="raise").fit(X, Y)
        return [*found.cv_results_["mean_test_score"], *found.predict(X)]

    ours, theirs = StandardScaler(), preprocessing.StandardScaler()
    assert_allclose(
        scores(ours, KNNClassifier(scale=False), "k", [1, 4]),
        scores(theirs, neighbors.KNeighborsClassifier(), "n_neighbors", [1, 4]),
    )
    assert_allclose(
        scores(ours, LogisticRegression(), "l2", [0.1, 100]),
        scores(theirs, linear_model.LogisticRegression(tol=1e-10), "C", [10, 0.01]),
        1e-6,
    )


def test_scorers_that_name_the_first_class_as_positive():
    from sklearn.metrics import average_precision_score, make_scorer

    scoring = {
        method: make_scorer(average_precision_score, response_method=method, pos_label="ill")
        for method in ("predict_proba", "decision_function")
    }
    ours, theirs = (
        cross_validate(model, X, NAMES, cv=2, scoring=scoring, error_score="raise")
        for model in (LogisticRegression(l2=1), linear_model.LogisticRegression(tol=1e-10))
    )
    for method in scoring:
        assert_allclose(ours[f"test_{method}"], theirs[f"test_{method}"])


@pytest.mark.parametrize("seed", range(10))
def test_stratified_parts_keep_each_class_in_proportion(seed):
    y = np.random.default_rng(seed).choice(3, 103, p=[0.8, 0.15, 0.05])
    folds, parts = stratified_folds(y, 5, seed), stratified_split_indices(y, 21, 30, seed)
    assert list(map(len, parts)) == [52, 21, 30]
    assert np.ptp([np.bincount(y[fold], minlength=3) for fold in folds], axis=0).max() <= 1
    for partition in folds, parts:
        assert sorted(np.concatenate(partition)) == list(range(103))
    for part in parts:
        assert_allclose(np.bincount(y[part], minlength=3), np.bincount(y) * len(part) / 103, 0, 1.5)
    assert parts != stratified_split_indices(y, 21, 30, seed + 1)


@pytest.mark.parametrize("stratify", [True, False])
def test_split_keeps_rows_with_their_labels(stratify):
    parts = split(np.c_[Y, X], Y, val=0.25, test=0.1, stratify=stratify)
    assert [len(y) for _, y in parts] == [78, 30, 12]
    assert all([row[0] for row in rows] == y for rows, y in parts)


@pytest.mark.parametrize("positive", ["ill", "well"])
def test_tune_finds_the_best_weights_and_threshold_for_either_class(positive):
    train, val, _ = split(X, NAMES, val=0.4, test=0)
    weights, is_positive = [None, {positive: 20}], np.array(val[1]) == positive
    reachable = []
    for weight in weights:
        model = LogisticRegression(class_weight=weight).fit(*train)
        p = np.array(model.predict_proba(val[0]))[:, model.classes_.index(positive)]
        tables = [metrics.confusion(is_positive, p >= cut) for cut in p]
        reachable += [table.recall() for table in tables if table.specificity() >= 0.7]
    goal = {"metric": "recall", "at_least": {"specificity": 0.7}, "positive": positive}
    model = tune(LogisticRegression(), *train, *val, class_weights=weights, **goal)
    table = metrics.confusion(val[1], model.predict(val[0]), positive=positive)
    assert table.specificity() >= 0.7
    assert table.recall() == max(reachable)


def test_confusion_prints_its_labels():
    table = metrics.confusion(["ill", "ill", "well"], ["ill", "well", "well"], positive="ill")
    assert str(table).splitlines() == [
        "             predicted ill  predicted well",
        "actual ill               1               1",
        "actual well              0               1",
    ]


@pytest.mark.parametrize("model", CLASSIFIERS, ids=repr)
@pytest.mark.parametrize("labels", [Y, NAMES], ids=["ints", "strings"])
def test_classes_compare_with_one_label_as_an_array_does(model, labels):
    classes, array = clone(model).fit(X, labels).classes_, np.unique(labels)
    for label in [*classes, *array, labels[0]]:
        assert (classes == label) == list(array == label)
        assert (classes != label) == list(array != label)
    assert (classes == list(classes), classes != list(classes)) == (True, False)
    assert (classes == [], classes != []) == (False, True)


def test_the_courses_knn_classifier_agrees_with_the_librarys():
    for k, scale in (1, True), (4, True), (5, False):
        plain = classifiers.KNNClassifier(k, scale).fit(X[:100], NAMES[:100])
        assert plain.predict(X) == KNNClassifier(k, scale).fit(X[:100], NAMES[:100]).predict(X)
