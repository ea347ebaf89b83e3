"""Metrics, thresholds, distances, kNN and selection against scikit-learn and SciPy."""

import math
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import distance as scipy_distance
from sklearn import metrics as sk
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.utils import compute_class_weight

from reference import distances, imbalance, knn, metrics, selection
from reference.classifiers import TunedLogisticClassifier
from reference.tuning import tune_threshold


@pytest.fixture(params=range(10))
def rng(request):
    return np.random.default_rng(request.param)


def test_metrics(rng):
    for n in (1, 3, 40):
        y, guess = (rng.random((2, n)) < rng.random((2, 1))).astype(int).tolist()
        precision, recall, f1, _ = sk.precision_recall_fscore_support(
            y, guess, labels=[0, 1], zero_division=0
        )
        assert (
            metrics.confusion_matrix(y, guess)
            == sk.confusion_matrix(y, guess, labels=[1, 0]).tolist()
        )
        assert metrics.accuracy(y, guess) == sk.accuracy_score(y, guess)
        assert metrics.error_rate(y, guess) == pytest.approx(sk.zero_one_loss(y, guess))
        assert metrics.sensitivity(y, guess) == metrics.recall(y, guess) == recall[1]
        assert metrics.specificity(y, guess) == recall[0]
        assert metrics.precision(y, guess) == precision[1]
        assert metrics.f1_score(y, guess) == pytest.approx(f1[1])
        assert metrics.precision(y, guess, positive=0) == precision[0]


def tied_scores(rng):
    y = np.r_[0, 1, rng.integers(0, 2, 20)]
    return y.tolist(), (rng.integers(-3, 3, len(y)) + y * 1.0).tolist()


def test_roc_and_class_weights(rng):
    y, scores = tied_scores(rng)
    fpr, tpr, _ = sk.roc_curve(y, scores, drop_intermediate=False)
    assert imbalance.roc_curve(y, scores) == list(zip(fpr, tpr))
    assert imbalance.roc_auc(y, scores) == pytest.approx(sk.roc_auc_score(y, scores))
    expected = compute_class_weight("balanced", classes=np.array([0, 1]), y=y)
    assert_allclose(imbalance.balanced_class_weights(y), expected)


def test_thresholds_are_the_best_of_an_exhaustive_search(rng):
    y, scores = tied_scores(rng)
    candidates = rng.permutation([-5, -2, -0.5, 0, 1, 2, 9]).tolist()
    cuts = {tau: (np.array(scores) >= tau).astype(int) for tau in candidates}
    assert all(imbalance.apply_threshold(scores, tau) == list(cuts[tau]) for tau in cuts)
    for name, function in ("accuracy", sk.accuracy_score), ("f1", sk.f1_score):
        values = {tau: function(y, guess) for tau, guess in cuts.items()}
        for metric in name, function:
            best = imbalance.best_threshold(y, scores, candidates, metric)
            assert values[best] == pytest.approx(max(values.values()))
    recalls = {tau: sk.recall_score(y, guess, average=None) for tau, guess in cuts.items()}
    specificity, sensitivity = recalls[
        imbalance.threshold_at_specificity(y, scores, candidates, 0.5)
    ]
    assert specificity >= 0.5
    assert sensitivity == max(tpr for tnr, tpr in recalls.values() if tnr >= 0.5)


def test_tuned_threshold_is_the_best_on_the_precision_recall_curve(rng):
    y, scores = tied_scores(rng)
    precisions, recalls, _ = sk.precision_recall_curve(y, scores)
    guess = np.array(scores) >= tune_threshold(y, scores, "precision", at_least={"recall": 0.6})
    assert sk.recall_score(y, guess) >= 0.6
    assert sk.precision_score(y, guess) == max(precisions[recalls >= 0.6])


def test_tuned_classifier_makes_the_best_cut(rng):
    X, y = [[-1.0]] * 3 + [[1.0]] * 3, [1, 1, 0, 1, 0, 0]  # the score falls as x rises
    y_val, scores = tied_scores(rng)
    X_val = [[-z / 4] for z in scores]
    guess = TunedLogisticClassifier().fit(X, y, X_val, y_val).predict(X_val)
    best = max(sk.f1_score(y_val, np.array(scores) >= tau) for tau in set(scores))
    assert sk.f1_score(y_val, guess) == pytest.approx(best)


def test_vector_distances(rng):
    a, b = rng.normal(size=(2, 6)) * 10.0 ** rng.integers(-6, 8, 6)
    assert_allclose(distances.l1_distance(a, b), scipy_distance.cityblock(a, b), 1e-14)
    assert_allclose(distances.l2_distance(a, b), scipy_distance.euclidean(a, b), 1e-14)
    assert distances.linf_distance(a, b) == scipy_distance.chebyshev(a, b)
    for p in (1, 1.5, 2, 3, 10, math.inf):
        assert_allclose(
            distances.minkowski_distance(a, b, p), scipy_distance.minkowski(a, b, p), 1e-13
        )
        assert distances.minkowski_distance(a, a, p) == 0


@cache
def edit_by_definition(s, t):
    if not s or not t:
        return len(s + t)
    keep = edit_by_definition(s[1:], t[1:]) + (s[0] != t[0])
    return min(keep, edit_by_definition(s[1:], t) + 1, edit_by_definition(s, t[1:]) + 1)


def test_string_distances(rng):
    s, t = ("".join(rng.choice(list("aAé猫"), 9)) for _ in range(2))
    share = scipy_distance.hamming(list(map(ord, s)), list(map(ord, t)))
    assert distances.hamming_distance(s, t) == round(9 * share)
    for n in range(1, 5):
        t = t[: rng.integers(0, 10)]
        assert distances.edit_distance(s, t) == edit_by_definition(s, t)
        grams = CountVectorizer(analyzer="char", ngram_range=(n, n), lowercase=False)
        A, B = (
            grams.fit_transform(["$" * (n - 1) + x + "$" * (n - 1) for x in (s, t)]).toarray() > 0
        )
        assert distances.ngrams(s, n) == set(grams.get_feature_names_out()[A])
        assert distances.jaccard_distance(s, t, n) == pytest.approx(scipy_distance.jaccard(A, B))
        assert distances.jaccard_similarity(s, t, n) == pytest.approx(sk.jaccard_score(A, B))
    assert distances.ngrams("", 3) == {"$$$"}


def test_knn(rng):
    X, y, k = rng.normal(size=(25, 3)), rng.choice(list("abc"), 25), rng.integers(1, 26)
    values = rng.normal(size=25)
    plain = KNeighborsClassifier(k, algorithm="kd_tree").fit(X, y)
    weighted = KNeighborsClassifier(k, algorithm="kd_tree", weights="distance").fit(X, y)
    for query in (rng.normal(size=3), X[4]):
        call = query.tolist(), k, math.dist
        assert knn.nearest_neighbors(X, *call) == list(plain.kneighbors([query])[1][0])
        assert knn.knn_classify(X, y, *call) == plain.predict([query])[0]
        mean = KNeighborsRegressor(k).fit(X, values).predict([query])[0]
        assert knn.knn_regress(X, values, *call) == pytest.approx(mean)
        for function, model in (knn.knn_proba, plain), (knn.weighted_knn_proba, weighted):
            shares = function(X, y, *call)
            assert_allclose([shares.get(c, 0) for c in "abc"], model.predict_proba([query])[0])


def test_scaling(rng):
    X = np.c_[rng.normal(size=(9, 3)) * [1e-6, 1, 1e8], np.full(9, 0.1)]
    scaler, (means, stds) = StandardScaler().fit(X), selection.column_stats(X)
    assert_allclose(means, scaler.mean_, 1e-12)
    assert_allclose(stds, [*scaler.scale_[:3], 0], 1e-12)
    assert_allclose(
        selection.standardize(X + 1, means, stds), scaler.transform(X + 1), 1e-12, 1e-12
    )


def test_cross_validation(rng):
    n = rng.choice([23, 131])  # the larger is searched with a tree
    X, y = rng.normal(size=(n, 2)), rng.choice(list("abc"), n)
    folds = [fold.tolist() for fold in np.split(rng.permutation(n), [3, 12])]
    cv = [(np.setdiff1d(range(n), fold), fold) for fold in folds]
    expected = {k: cross_val_score(KNeighborsClassifier(k), X, y, cv=cv).mean() for k in (4, 1, 7)}
    for distance in (math.dist, lambda a, b: math.dist(a, b)):
        for k, accuracy in expected.items():
            assert selection.cross_val_accuracy(X, y, k, folds, distance) == pytest.approx(accuracy)
        best = selection.choose_k(X, y, list(expected), folds, distance)
        assert expected[best] == pytest.approx(max(expected.values()))


def test_splits_and_folds_are_partitions(rng):
    n, seed = rng.integers(20, 60), rng.integers(-5, 5)
    parts = selection.split_indices(n, 4, 7, seed)
    assert list(map(len, parts)) == [n - 11, 4, 7]
    assert sorted(np.concatenate(parts)) == list(range(n))
    assert parts == selection.split_indices(n, 4, 7, seed) != selection.split_indices(n, 4, 7, 99)
    for folds in selection.k_fold(n, 7), selection.k_fold(n, 7, seed=seed):
        assert sorted(np.concatenate(folds)) == list(range(n))
        assert len(folds) == 7
        assert np.ptp(list(map(len, folds))) <= 1
