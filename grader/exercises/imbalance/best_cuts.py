"""Which thresholds are right, decided in exact arithmetic, and which inputs are fair to ask about.

The `ordinary_` forms also turn down the edges that have a check of their own.
"""

from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from typing import Any

from grader.authoring import Expectation, one_of, require
from grader.exercises.shared.numbers import Vector, clearly_apart, require_in_range
from reference.imbalance import Ranking, apply_threshold
from reference.metrics import Confusion

Labels = list[int]


def _require_comparable(*groups: Vector) -> None:
    require_in_range(*groups)
    values = sorted({value for group in groups for value in group})
    require(all(clearly_apart(low, high) for low, high in pairwise(values)))


def expect_labels(scores: Vector, tau: float) -> Labels:
    _require_comparable(scores, [tau])
    return apply_threshold(scores, tau)


def on_fair_scores(solution: Callable[[Labels, Vector], Any]) -> Callable[[Labels, Vector], Any]:
    def expect(y_true: Labels, scores: Vector) -> Any:
        _require_comparable(scores)
        return solution(y_true, scores)

    return expect


def _outcomes(y_true: Labels, scores: Vector, candidates: Vector) -> dict[float, Confusion]:
    _require_comparable(scores, candidates)
    ranking = Ranking(y_true, scores)
    return {tau: ranking.confusion(tau) for tau in candidates}


def _any_best(merits: dict[float, Fraction]) -> Expectation:
    best = max(merits.values())
    require(all(m == best or clearly_apart(float(m), float(best)) for m in merits.values()))
    return one_of([tau for tau, merit in merits.items() if merit == best], exact=True)


def best_threshold(y_true: Labels, scores: Vector, candidates: Vector, metric: str) -> Expectation:
    def merit(c: Confusion) -> Fraction:
        if metric == "accuracy":
            return Fraction(c.tp + c.tn, len(y_true))
        return Fraction(2 * c.tp, 2 * c.tp + c.fp + c.fn)

    return _any_best({tau: merit(c) for tau, c in _outcomes(y_true, scores, candidates).items()})


def ordinary_best_threshold(
    y_true: Labels, scores: Vector, candidates: Vector, metric: str
) -> Expectation:
    require(Ranking(y_true, scores).confusion(max(candidates)).tp)
    return best_threshold(y_true, scores, candidates, metric)


def threshold_at_specificity(
    y_true: Labels, scores: Vector, candidates: Vector, floor: float
) -> Expectation:
    require_in_range([floor])
    outcomes, zeros = _outcomes(y_true, scores, candidates), y_true.count(0)
    for c in outcomes.values():
        # Over a power of two, tn / n, 1 - fp / n and a running sum of 1 / n are all exact.
        exact = Fraction(c.tn, zeros) == floor and (zeros.bit_count() == 1 or floor in (0, 1))
        require(exact or clearly_apart(c.specificity(), floor, 1.0))
    merits = {tau: Fraction(c.tp) for tau, c in outcomes.items() if c.specificity() >= floor}
    require(merits)
    return _any_best(merits)


def ordinary_threshold_at_specificity(
    y_true: Labels, scores: Vector, candidates: Vector, floor: float
) -> Expectation:
    expected = threshold_at_specificity(y_true, scores, candidates, floor)
    outcomes = _outcomes(y_true, scores, candidates)
    require(outcomes[expected.example].tp)
    require(all(c.specificity() != floor for c in outcomes.values()))
    return expected
