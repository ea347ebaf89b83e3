"""Edges that surprise scikit-learn's users. Each has a right answer here, or a clear error."""

import math

import pytest
from pytest import approx

from reference import (
    KNNClassifier,
    KNNRegressor,
    LogisticRegression,
    SeparationWarning,
    StandardScaler,
)
from reference.distances import (
    hamming_distance,
    jaccard_distance,
    jaccard_similarity,
    l2_distance,
    minkowski_distance,
)
from reference.imbalance import balanced_class_weights, roc_auc, roc_curve, weighted_nll
from reference.logistic import nll
from reference.metrics import confusion_matrix, f1_score, precision, recall
from reference.selection import column_stats
from reference.tuning import tune_threshold


def column(*values):
    return [[value] for value in values]


def test_an_empty_denominator_gives_zero():
    assert precision([1, 0], [0, 0]) == recall([0, 0], [1, 0]) == 0


@pytest.mark.parametrize(("y_true", "y_pred"), [([0, 1], [1, 0]), ([1, 0], [0, 0]), ([0], [0])])
def test_f1_without_a_true_positive_is_zero(y_true, y_pred):
    assert f1_score(y_true, y_pred) == 0


def test_confusion_matrix_never_shrinks():
    assert confusion_matrix([1, 1], [1, 1]) == [[2, 0], [0, 0]]


def test_confusion_matrix_has_the_lectures_layout():
    y_pred = [1] * 3 + [0] * 4 + [1] * 6 + [0] * 37
    assert confusion_matrix([1] * 7 + [0] * 43, y_pred) == [[3, 4], [6, 37]]


def test_tied_scores_make_a_diagonal():
    assert roc_curve([0, 1], [0.5, 0.5]) == [(0, 0), (1, 1)]
    assert roc_auc([0, 1], [0.5, 0.5]) == 0.5


@pytest.mark.parametrize(
    ("y", "scores"), [([1, 0, 0], [1e-10, 0, 0]), ([0, 1], [0.3, 0.1 + 0.2]), ([0, 1], [40, 50])]
)
def test_only_equal_scores_tie(y, scores):
    assert roc_auc(y, scores) == 1


def test_roc_of_one_class_is_an_error():
    with pytest.raises(ValueError, match="both classes"):
        roc_auc([1, 1], [0.2, 0.8])


@pytest.mark.parametrize("top", [0.8, 1e17])
def test_the_first_threshold_is_above_every_score(top):
    assert roc_curve([0, 1], [0.2, top]) == [(0, 0), (0, 1), (1, 1)]
    assert tune_threshold([1, 0], [0.2, top], "specificity") == math.inf


def test_roc_keeps_collinear_points():
    assert len(roc_curve([0, 0, 0, 1], [1, 2, 3, 4])) == 5


def test_an_infinite_score_is_an_error():
    with pytest.raises(ValueError, match=r"scores\[1\] is inf"):
        roc_auc([0, 1], [0, math.inf])


def test_a_tied_vote_goes_to_the_smallest_label():
    assert KNNClassifier(2).fit(column(0, 3), [1, 0]).predict([[1]]) == [0]
    assert KNNClassifier(3).fit(column(1, 2, 3), list("cba")).predict([[0]]) == ["a"]


@pytest.mark.parametrize("algorithm", ["brute", "kd_tree"])
def test_a_tied_distance_goes_to_the_earlier_row(algorithm):
    model = KNNClassifier(1, algorithm=algorithm)
    assert model.fit(column(-1, 1), [1, 0]).predict([[0]]) == [1]
    assert model.fit(column(1, -1), [0, 1]).predict([[0]]) == [0]


def test_only_exact_matches_count_at_distance_zero():
    assert KNNRegressor(2, weights="distance").fit(column(0, 1), [5, 9]).predict([[0]]) == [5]
    model = KNNClassifier(3, weights="distance").fit(column(0, 0, 1), [0, 1, 1])
    assert model.predict_proba([[0]]) == [[0.5, 0.5]]


def test_a_constant_column_is_only_centred():
    assert StandardScaler().fit(column(5, 5)).transform(column(5, 7)) == column(0, 2)
    assert StandardScaler().fit_transform(column(0.1, 0.1, 0.1)) == column(0, 0, 0)


@pytest.mark.parametrize("values", [(1e-20, 3e-20), (1e9, 1e9 + 1)])
def test_a_tiny_spread_or_large_offset_is_still_scaled(values):
    assert StandardScaler().fit_transform(column(*values)) == [[approx(-1)], [approx(1)]]


def test_the_deviation_divides_by_n():
    assert column_stats(column(1, 3)) == ([2], [1])


def test_separation_is_reported_because_there_is_no_default_penalty():
    with pytest.warns(SeparationWarning):
        model = LogisticRegression().fit(column(-1, 1), [0, 1])
    assert model.predict(column(-1, 1)) == [0, 1]


@pytest.mark.parametrize(("weight", "slope"), [(1, 0.6748), (10, 2.128)])
def test_class_weights_count_against_the_penalty(weight, slope):
    model = LogisticRegression(l2=1, class_weight={0: weight, 1: weight})
    assert model.fit(column(-1, 1), [0, 1]).coef_ == [[approx(slope, abs=1e-4)]]


@pytest.mark.parametrize("l2", [0, 5])
def test_class_weights_multiply_each_rows_loss_and_the_intercept_is_free(l2):
    model = LogisticRegression(l2=l2, class_weight={0: 1, 1: 3}).fit(column(0, 0), [0, 1])
    assert model.intercept_ == [approx(math.log(3))]


def test_balanced_weights():
    assert balanced_class_weights([0, 0, 0, 1]) == [2 / 3, 2]


def test_the_weighted_loss_is_a_sum():
    assert weighted_nll([0], column(1, 1), [0, 1], [1, 3]) == approx(4 * math.log(2))


def test_the_loss_is_never_clipped():
    assert nll([-1000], [[1]], [1]) == 1000


def test_euclidean_distance_does_not_cancel():
    assert l2_distance([1e8], [1e8 + 1]) == 1


@pytest.mark.parametrize("algorithm", ["brute", "kd_tree"])
def test_neighbours_far_from_the_origin(algorithm):
    model = KNNClassifier(1, False, algorithm=algorithm).fit(column(1e9 + 3, 1e9 + 1), [0, 1])
    assert model.kneighbors([[1e9]]) == ([[1]], [[1]])


def test_a_large_p_does_not_overflow():
    assert minkowski_distance([0, 0], [10, 9], 400) == approx(10)


@pytest.mark.parametrize(
    ("metric", "second"), [(roc_auc, [0.9, 0.1]), (f1_score, ["cancer", "healthy"])]
)
def test_text_labels_need_a_named_positive(metric, second):
    assert metric(["cancer", "healthy"], second, positive="cancer") == 1
    with pytest.raises(ValueError, match="positive="):
        metric(["cancer", "healthy"], second)


def test_text_labels_are_never_matched_to_columns_by_guesswork():
    with pytest.raises(ValueError, match="y holds 'cat'"):
        nll([1], column(1, -1), ["dog", "cat"])
    model = KNNClassifier(1).fit(column(1, -1), ["dog", "cat"])
    assert dict(zip(model.classes_, model.predict_proba([[1]])[0])) == {"cat": 0, "dog": 1}


def test_hamming_is_a_count():
    assert hamming_distance("ABCDE", "AGDDF") == 3


def test_two_empty_sets_are_the_same():
    assert (jaccard_similarity("", "", 1), jaccard_distance("", "", 1)) == (1, 0)
