"""The data sets repeat exactly, and each has the property that it is there to show."""

import math
import random
from collections import Counter

import pytest

from reference.datasets import credit_default, mixture, t_shirts, three_classes
from reference.knn import knn_classify
from reference.linear import fit_one_vs_rest
from reference.logistic import add_bias, fit_logistic, predict
from reference.metrics import accuracy
from reference.multinomial import fit_multinomial, predict_class

GENERATORS = [credit_default, three_classes, mixture]


def test_t_shirts_are_the_lectures_table():
    X, y = t_shirts()
    table = {"medium": [], "large": []}
    for (height, weight), size in zip(X, y, strict=True):
        table[size].append(f"{height:g} {weight:g}")
    assert ", ".join(table["medium"]) == "158 58, 158 59, 158 63, 160 59, 160 60, 163 60, 163 61"
    assert ", ".join(table["large"]) == (
        "160 64, 163 64, 165 61, 165 62, 165 65, 168 62, 168 63, 168 66, 170 63, 170 64, 170 68"
    )


def test_changing_the_t_shirts_does_not_affect_the_next_caller():
    t_shirts()[0][0][0] = 0.0
    assert t_shirts()[0][0][0] == 158.0


@pytest.mark.parametrize("generate", GENERATORS)
def test_the_seed_alone_decides_the_rows(generate):
    state = random.getstate()
    X, y = generate(30, seed=0)
    assert len(X) == len(y) == 30
    assert (X, y) == generate(30, seed=0)
    assert generate(30, seed=1)[0] != X
    assert random.getstate() == state


@pytest.mark.parametrize("generate", GENERATORS)
@pytest.mark.parametrize("n", [0, -1, 2.5, "10"])
def test_a_bad_size_is_named(generate, n):
    with pytest.raises(ValueError, match="n must be"):
        generate(n)


def test_defaults_are_rare_and_follow_the_stated_model():
    X, y = credit_default(20_000)
    assert sum(y) / len(y) == pytest.approx(0.07, abs=0.01)
    balance, income, bias = fit_logistic(add_bias(X), y)
    assert [balance, bias] == pytest.approx([0.004, -6.5], rel=0.07)
    assert income == pytest.approx(-0.00001, rel=0.5)


def test_least_squares_masks_the_middle_class_and_softmax_does_not():
    X, y = three_classes()
    rows = add_bias(X)
    lines, softmax = fit_one_vs_rest(rows, y, 3), fit_multinomial(rows, y, 3)
    assert Counter(predict_class(lines, x) for x in rows)[1] < 5
    assert accuracy(y, [predict_class(softmax, x) for x in rows]) > 0.9


def test_the_mixture_rewards_a_boundary_that_bends():
    (X, y), (X_new, y_new) = mixture(), mixture(500, seed=1)
    w = fit_logistic(add_bias(X), y)
    straight = accuracy(y_new, [predict(w, x) for x in add_bias(X_new)])
    bent = accuracy(y_new, [knn_classify(X, y, x, 15, math.dist) for x in X_new])
    assert straight + 0.05 < bent < 0.95
