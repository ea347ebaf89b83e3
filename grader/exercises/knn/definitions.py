"""Exercises on k nearest neighbours. Every way to break a tie is accepted."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

from grader.authoring import Check, Exercise, Expectation, one_of, require, satisfying
from grader.authoring.cases import Case
from grader.exercises.knn import laws, mistakes, working
from grader.exercises.knn.inputs import (
    CUBED,
    LAST_COLUMN,
    LENGTH,
    SQUARED,
    Distance,
    Queries,
    apart,
    by_distance,
    labels,
    leaders,
    values,
)
from grader.exercises.knn.label_checks import label_checks
from grader.exercises.shared import diagnosed_by
from grader.exercises.shared.laws import answers_agree
from reference import knn

_MOST_TIE_BREAKS = 200


def _fair_gaps(X: list[Any], query: Any, k: int, distance: Distance) -> list[float]:
    """The distances, of which the k smallest are each equal to or clearly apart from the rest."""
    gaps = [distance(point, query) for point in X]
    require(apart(sorted(set(gaps))[: k + 1]))
    require(all(gap == 0 or gap > 5e-11 for gap in gaps))  # rounding can leave a 0 as 1e-16
    return gaps


def _neighborhoods(X: list[Any], query: Any, k: int, distance: Distance) -> list[list[int]]:
    """Every choice of the k nearest rows, nearest first."""
    gaps = _fair_gaps(X, query, k, distance)
    order = by_distance(gaps)
    last = gaps[order[k - 1]]
    certain = [i for i in order if gaps[i] < last]
    tied = [i for i in order if gaps[i] == last]
    require(math.comb(len(tied), k - len(certain)) <= _MOST_TIE_BREAKS)
    return [[*certain, *chosen] for chosen in combinations(tied, k - len(certain))]


def _nearest_first(X: list[Any], query: Any, k: int, distance: Distance) -> Any:
    gaps = _fair_gaps(X, query, k, distance)
    example = knn.nearest_neighbors(X, query, k, distance)
    if all(gaps.count(gaps[i]) == 1 for i in example):
        return example
    places = [[j for j, gap in enumerate(gaps) if gap == gaps[i]] for i in example]
    text = f"the indices of the {k} nearest, nearest first, with ties in any order"
    return satisfying(laws.fills_places, places, example=example, text=text)


def _any_winner(X: list[Any], y: list[Any], query: Any, k: int, distance: Distance) -> Expectation:
    choices = _neighborhoods(X, query, k, distance)
    return one_of((label for rows in choices for label in leaders(y[i] for i in rows)), exact=True)


def _each_answer(
    solution: Callable[..., Any], X: list[Any], y: list[Any], query: Any, k: int, distance: Distance
) -> list[Any]:
    """What the solution answers for each choice of neighbours whose labels differ."""
    choices = {tuple(y[i] for i in rows): rows for rows in _neighborhoods(X, query, k, distance)}
    return [
        solution([X[i] for i in rows], list(targets), query, k, distance)
        for targets, rows in choices.items()
    ]


def _any_mean(X: list[Any], y: list[float], query: Any, k: int, distance: Distance) -> Expectation:
    means = _each_answer(knn.knn_regress, X, y, query, k, distance)
    # However the values are added up, they must not cancel beyond the tolerance.
    require(k * max(map(abs, y)) * 1e-16 < 1e-7 * max(1.0, min(map(abs, means))))
    return one_of(means)


def _any_shares(solution: Callable[..., Any]) -> Callable[..., Expectation]:
    def expect(X: list[Any], y: list[Any], *search: Any) -> Expectation:
        options = _each_answer(solution, X, y, *search)
        text = "a dict of each label's share, with or without the labels whose share is 0"
        classes = list(dict.fromkeys(y))
        return satisfying(laws.is_one_of_shares, options, classes, example=options[0], text=text)

    return expect


def _checks(
    queries: Queries,
    law: Callable[..., bool],
    *,
    ties: Sequence[Case] = (),
    extremes: Sequence[Case] = (),
    crowds: Sequence[Case] = (),
    has_labels: bool = False,
) -> list[Check]:
    on_a_line = queries.example
    return [
        Check(
            "handles ties, repeated points and distance 0",
            queries.tied,
            always_try=[*ties, on_a_line([1, -1], 1), on_a_line([0, 1], 1), on_a_line([2] * 3, 2)],
            cases=40,
        ),
        *(
            label_checks(queries.ordinary | queries.tied, [*_LABEL_EXAMPLES, *ties])
            if has_labels
            else []
        ),
        Check("works on points that are strings", queries.strings, cases=15),
        Check(
            "handles one point, k = n, and tiny, huge and nearly equal distances",
            queries.extreme,
            always_try=[*extremes, on_a_line([1], 1), on_a_line([3, 1, 2], 3)],
            cases=30,
        ),
        Check("is right when one argument changes between calls", queries.related, cases=10),
        Check("does not depend on the order of the points", queries.reordered, cases=8, law=law),
        Check(
            "handles hundreds of points",
            queries.large,
            always_try=[
                *crowds,
                queries.crowd(401, 1),
                queries.crowd(350, 3),
                queries.crowd(300, 270),
            ],
            cases=6,
        ),
    ]


def _column_example(queries: Queries, y: list[Any]) -> Case:
    """The passed distance and the Euclidean one disagree about the nearest point."""
    return queries.arguments([[0.0, 2.0], [9.0, 1.0]], y, [0.0, 0.0], 1, LAST_COLUMN)


_SEARCHES = Queries(None)
_VOTES = Queries(labels, one_winner=True)
_SHARES = Queries(labels)
_VALUES = Queries(values)
_ORDINARY_CASES = 140

# The winner has just 2 of the 15 votes, and is neither nearest nor farthest.
_MANY_CLASSES = _VOTES.example(range(1, 17), 15, [*range(6), 7, 6, 6, *range(8, 15)])
_LABEL_TIES = [
    _SHARES.example([1, 1, 1], 3, [0, 1, 1]),
    _SHARES.example([1, 1, 1], 3, [1, 1, 0]),
    _SHARES.example([1, 2], 2, [0, 1]),
    _SHARES.example([1, 2, 3, 4, 5], 5, [2, 0, 1, 1, 0]),
    _SHARES.example([1, 2, 3, -3, 3, -3], 3, [0, 0, 1, 1, 1, 1]),
    _SHARES.example([1, 1, 2], 3, [1, 1, 0]),
    _SHARES.example([0, 1, 2], 3, [0, 1, 1]),
    _SHARES.example([0, 0, 1], 3, [0, 1, 1]),
    _SHARES.example([0, 0, 0, 1], 4, [0, 1, 1, 0]),
    _SHARES.example([0, 0, 0], 2, [0, 1, 2]),
    ([[5.0, 0.0], [0.0, 1.0]], [0, 1], [0.0, 0.0], 2, LAST_COLUMN),
    ([[0.0], [1e-5]], [0, 1], [0.0], 2, SQUARED),
    (["ab", "cd", "x"], [0, 1, 1], "ab", 3, LENGTH),
]
# Two labels tie, and a third trails. It is the least, middle or greatest label, in each place, and
# it is also the next nearest, the first row and the commonest overall.
_TRAILING_THIRD = [
    _VOTES.example([6, 1, 2, 3, 4, 5, 7, 8], 5, [odd, *tied[:place], odd, *tied[place:], odd, odd])
    for odd, tied in [(0, [1, 2, 2, 1]), (1, [0, 2, 0, 2]), (2, [0, 0, 1, 1])]
    for place in (0, 2, 4)
]
_LABEL_EXTREMES = [
    _SHARES.example([1, 200, 300], 3, [0, 1, 1]),
    _SHARES.example([1, 2, 3], 2, [0, 0, 0]),
    _SHARES.example([1e-6, 2e-6], 2, [0, 1]),
    _SHARES.example([1, 10_000], 2, [0, 1]),
    ([[1e-5], [2e-5]], [0, 1], [0.0], 2, SQUARED),
    ([[2e-5], [1e-5], [3e-5]], [0, 1, 0], [0.0], 1, SQUARED),
    ([[2e7], [1e7], [3e7]], [0, 1, 0], [0.0], 1, CUBED),
    _SHARES.example([1.000006, 1.000003, 1.000009], 1, [0, 1, 0]),
    _MANY_CLASSES,
]
_LABEL_EXAMPLES = [
    _SHARES.example([1, 2], 1, [0, 1]),
    _SHARES.example([1, 2, 3, 4], 3, [1, 0, 0, 1]),
    _SHARES.example([1, 2, 3, 4], 3, [0, 0, 1, 1]),
    _SHARES.example([1, 2, 3], 1, [0, 1, 1]),
    _SHARES.example([1, 2, 3, 4, 5], 4, [0, 1, 2, 2, 0]),
    _SHARES.example([1, 2, 3, 4, 5, 6], 5, [0, 2, 2, 1, 2, 0]),
    _column_example(_SHARES, [0, 1]),
]
_SHARE_CHECKS = _checks(
    _SHARES, laws.same_distribution, ties=_LABEL_TIES, extremes=_LABEL_EXTREMES, has_labels=True
)
_FIND_NEIGHBORS = "`nearest_neighbors` gives the positions of the k nearest points"

EXERCISES = [
    Exercise(
        knn.nearest_neighbors,
        inputs=_SEARCHES.ordinary,
        always_try=[
            _SEARCHES.example([1, 2], 1),
            _SEARCHES.example([2, 1, 3], 2),
            _column_example(_SEARCHES, []),
        ],
        cases=_ORDINARY_CASES,
        checks=_checks(
            _SEARCHES,
            laws.mirrored_indices,
            ties=[_SEARCHES.example([1, -1], 2)],
            extremes=[
                *((X, *search) for X, _, *search in _LABEL_EXTREMES),
            ],
        ),
        expect=_nearest_first,
        **diagnosed_by(mistakes.NEAREST_NEIGHBORS),
        working=working.nearest_neighbors,
        hints=[
            "Begin by measuring the distance from the query to every point, with `distance`.",
            "You need to order the points by distance without forgetting where each one was in X.",
            "Sort the indices 0 to n - 1, with each one's distance as the key. Keep the first k.",
        ],
    ),
    Exercise(
        knn.knn_classify,
        inputs=_VOTES.ordinary,
        always_try=[*_LABEL_EXAMPLES, _VOTES.example([1, 2, 3, 4, 5], 3, [0, 1, 1, 0, 0])],
        cases=_ORDINARY_CASES,
        checks=_checks(
            _VOTES,
            answers_agree,
            ties=[*_LABEL_TIES, *_TRAILING_THIRD],
            extremes=_LABEL_EXTREMES,
            crowds=[_VOTES.example(range(1, 301), 299, [0] * 149 + [1] * 150 + [0])],
            has_labels=True,
        ),
        expect=_any_winner,
        **diagnosed_by(mistakes.KNN_CLASSIFY),
        working=working.knn_classify,
        hints=[
            "There are two steps: find the neighbours, then let them vote.",
            f"{_FIND_NEIGHBORS}, and their labels are at the same positions in y.",
            "Count the labels in a dict or a `collections.Counter`, which work for any kind of "
            "label. Return the key with the highest count.",
        ],
        needs=["knn.nearest_neighbors"],
    ),
    Exercise(
        knn.knn_regress,
        inputs=_VALUES.ordinary,
        always_try=[
            _VALUES.example([1, 2], 1, [3.0, 5.0]),
            _VALUES.example([1, 2, 3], 2, [2.0, 5.0, 9.0]),
            _VALUES.example([1, 2, 3, 4], 3, [1.0, 1.0, -6.0, 9.0]),
            _column_example(_VALUES, [3.0, 5.0]),
        ],
        cases=_ORDINARY_CASES,
        checks=_checks(
            _VALUES,
            answers_agree,
            ties=[
                _VALUES.example([1, -1], 2, [2.0, 4.0]),
                _VALUES.example([1, -1], 1, [2.0, 4.0]),
                _VALUES.example([1, 1, 2], 3, [2.0, 2.0, 8.0]),
                _VALUES.example([0, 1], 2, [5.0, 9.0]),
            ],
            extremes=[
                _VALUES.example([1, 200, 300], 3, [1.0, 2.0, 6.0]),
                _VALUES.example([1, 2, 3], 2, [1e8, 3e7, -1e8]),
                _VALUES.example([1, 2, 3], 2, [2e-6, 7e-6, 1.0]),
                _VALUES.example([1, 2, 3], 2, [0.0, 0.0, 1.0]),
                *((X, [2.0**i for i in range(len(X))], *rest) for X, _, *rest in _LABEL_EXTREMES),
            ],
        ),
        expect=_any_mean,
        **diagnosed_by(mistakes.KNN_REGRESS),
        working=working.knn_regress,
        hints=[
            "The neighbours are found as for classification. Only the last step differs.",
            f"{_FIND_NEIGHBORS}, and their values are at the same positions in y.",
            "Add up those k values and divide by k. The distances play no further part.",
        ],
        needs=["knn.nearest_neighbors"],
    ),
    Exercise(
        knn.knn_proba,
        inputs=_SHARES.ordinary,
        always_try=_LABEL_EXAMPLES,
        cases=_ORDINARY_CASES,
        checks=_SHARE_CHECKS,
        expect=_any_shares(knn.knn_proba),
        **diagnosed_by(mistakes.KNN_PROBA),
        working=working.knn_proba,
        hints=[
            "This is the vote of `knn_classify`, but you report every label's result.",
            f"{_FIND_NEIGHBORS}. Count how often each label occurs at those positions of y.",
            "Divide each count by k, so that the values sum to 1. Keep the labels as the keys.",
        ],
        needs=["knn.nearest_neighbors"],
    ),
    Exercise(
        knn.weighted_knn_proba,
        inputs=_SHARES.ordinary,
        always_try=_LABEL_EXAMPLES,
        cases=_ORDINARY_CASES,
        checks=_SHARE_CHECKS,
        expect=_any_shares(knn.weighted_knn_proba),
        **diagnosed_by(mistakes.WEIGHTED_KNN_PROBA),
        working=working.weighted_knn_proba,
        hints=[
            "You need the k nearest points and also their distances to the query.",
            "Settle the weights first. If any of the k distances is 0, those neighbours weigh 1 "
            "and the others 0. Otherwise each weighs 1 / distance.",
            "Add up the weights label by label, then divide each total by the sum of all weights.",
        ],
        needs=["knn.nearest_neighbors", "knn.knn_proba"],
    ),
]
