"""Likely mistakes in thresholds and ROC curves."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate, pairwise
from statistics import fmean
from typing import Any

from grader.exercises.imbalance import laws
from grader.exercises.shared import Misconception, Mistakes, Slip, Symptoms
from grader.exercises.shared.choice_mistakes import AGAINST_THE_PREVIOUS, last_rise
from grader.exercises.shared.numbers import Vector
from reference import imbalance, logistic
from reference.imbalance import Ranking
from reference.metrics import Confusion

Labels = list[int]
Curve = list[tuple[float, float]]

_STRICT = Slip("A score equal to the threshold is predicted 0 here. The rule is score >= tau.")
_REVERSED = "The labels are the wrong way round. High scores mean class 1."
_UNSORTED = "The thresholds are not taken in order. They run from the highest score to the lowest."
_APART = "The scores are sorted without their labels, so the two no longer line up."
_STEPPED = (
    "Tied scores are taken one row at a time. No threshold can part them, so rows with equal "
    "scores move the curve together, in a single step."
)

APPLY_THRESHOLD: Mistakes = {
    lambda scores, tau: [int(z > tau) for z in scores]: _STRICT,
    lambda scores, tau: [int(z < tau) for z in scores]: _REVERSED,
    lambda scores, tau: [int(z >= 0.5) for z in scores]: (
        "The scores are compared with 0.5. The threshold is the argument tau."
    ),
    lambda scores, tau: [int(z >= 0) for z in scores]: (
        "The scores are compared with 0. The threshold is the argument tau."
    ),
    lambda scores, tau: [int(logistic.sigmoid(z) >= tau) for z in scores]: (
        "The scores go through the sigmoid first. tau is on the scale of the scores themselves."
    ),
    lambda scores, tau: [z for z in scores if z >= tau]: Misconception(
        "These are the scores that reach tau. The answer has a label, 0 or 1, for every score."
    ),
    lambda scores, tau: [int(z <= tau) for z in scores]: _REVERSED,
    lambda scores, tau: [1 if z >= tau else -1 for z in scores]: Slip(
        "The labels are 0 and 1, not −1 and 1."
    ),
    lambda scores, tau: [1 for z in scores if z >= tau]: (
        "The scores below tau get no label. Each of them needs a 0."
    ),
    lambda scores, tau: [int(abs(z) >= tau) for z in scores]: (
        "The scores lose their signs before they meet tau."
    ),
    lambda scores, tau: [int(i >= tau) for i in range(len(scores))]: Misconception(
        "Each position is compared with tau. Compare the score at that position."
    ),
}


def _curve_through(
    thresholds: Callable[[Vector], Iterable[float]], cut: Callable[..., int] = bisect_left
) -> Callable[[Labels, Vector], Curve]:
    def curve(y_true: Labels, scores: Vector) -> Curve:
        ranking = Ranking(y_true, scores)
        no, yes = ranking.negatives, ranking.positives
        points = [
            (1 - cut(no, tau) / len(no), 1 - cut(yes, tau) / len(yes)) for tau in thresholds(scores)
        ]
        return [(0.0, 0.0), *points]

    return curve


def _row_by_row(order: Callable[[Labels, Vector], list[tuple[float, int]]]) -> Callable[..., Curve]:
    def curve(y_true: Labels, scores: Vector) -> Curve:
        ones, zeros = y_true.count(1), y_true.count(0)
        found = accumulate((label for _, label in order(y_true, scores)), initial=0)
        return [((seen - tp) / zeros, tp / ones) for seen, tp in enumerate(found)]

    return curve


def _rescaled(scale: Callable[[int, int], tuple[float, float]]) -> Callable[..., Curve]:
    def curve(y_true: Labels, scores: Vector) -> Curve:
        across, up = scale(y_true.count(0), y_true.count(1))
        return [(x * across, y * up) for x, y in imbalance.roc_curve(y_true, scores)]

    return curve


def _curve_of(point: Callable[[Confusion], tuple[float, float]]) -> Callable[..., Curve]:
    def curve(y_true: Labels, scores: Vector) -> Curve:
        counts = Ranking(y_true, scores).confusion
        return [(0.0, 0.0), *(point(counts(tau)) for tau in sorted(set(scores), reverse=True))]

    return curve


def _sorted_apart(y_true: Labels, scores: Vector) -> Curve:
    return imbalance.roc_curve(y_true, sorted(scores, reverse=True))


def _running_on(y_true: Labels, scores: Vector) -> Curve:
    across, up = zip(*imbalance.roc_curve(y_true, scores))
    return list(zip(accumulate(across), accumulate(up)))


_ties_in_row_order = _row_by_row(lambda y, z: sorted(zip(z, y), key=lambda row: -row[0]))
_ties_with_ones_first = _row_by_row(lambda y, z: sorted(zip(z, y), reverse=True))
_strict_curve = _curve_through(lambda scores: sorted(set(scores), reverse=True), bisect_right)
_counts = _rescaled(lambda zeros, ones: (zeros, ones))

ROC_CURVE: Mistakes = {
    lambda y_true, scores: imbalance.roc_curve(y_true, scores)[1:]: Slip(
        "The first point is missing. The curve starts at (0, 0), where nothing is predicted 1."
    ),
    lambda y_true, scores: [(y, x) for x, y in imbalance.roc_curve(y_true, scores)]: Slip(
        "The axes are swapped. The false positive rate comes first in each point."
    ),
    lambda y_true, scores: (
        [(0, 0)] + [(1 - x, y) for x, y in imbalance.roc_curve(y_true, scores)[1:]]
    ): Slip(
        "The first coordinate is the specificity. The false positive rate is the share of real "
        "0s that are predicted 1."
    ),
    lambda y_true, scores: [*imbalance.roc_curve(y_true, scores), (1, 1)]: Slip(
        "(1, 1) appears twice. The lowest score, taken as tau, already gives that point."
    ),
    _curve_through(lambda scores: sorted(set(scores))): Slip(
        "The thresholds run from the lowest score upwards. Start from the highest."
    ),
    _curve_through(lambda scores: sorted(scores, reverse=True)): (
        "A repeated score gives a repeated point. Take each distinct score as tau just once."
    ),
    _strict_curve: _STRICT,
    _ties_in_row_order: _STEPPED,
    _ties_with_ones_first: _STEPPED,
    _counts: Slip("These are counts. Divide each by the size of its own class to get a rate."),
    _rescaled(lambda zeros, ones: (zeros / (zeros + ones), ones / (zeros + ones))): (
        "The counts are divided by the number of rows. Each rate has its own denominator: the "
        "real 0s for one, and the real 1s for the other."
    ),
    _curve_through(lambda scores: dict.fromkeys(scores)): _UNSORTED,
    _curve_through(set): _UNSORTED,
    _curve_through(list): _UNSORTED,
    _rescaled(lambda zeros, ones: (zeros / ones, ones / zeros)): (
        "Each count is divided by the size of the other class. False positives are real 0s, and "
        "true positives are real 1s."
    ),
    _curve_of(lambda c: (1 - c.specificity(), c.precision())): (
        "The second coordinate is the precision. The true positive rate divides by the real 1s."
    ),
    _curve_of(lambda c: (c.fp / (c.fp + c.tp), c.sensitivity())): (
        "The false positives are divided by the predicted 1s. Their rate divides by the real 0s."
    ),
    _sorted_apart: _APART,
    _running_on: "The counts run on from one threshold to the next. Start them afresh for each.",
}


def _area(
    curve: Callable[..., Curve] = imbalance.roc_curve,
    height: Callable[[float, float], float] = lambda left, right: (left + right) / 2,
) -> Callable[[Labels, Vector], float]:
    return lambda y_true, scores: sum(
        (x1 - x0) * height(y0, y1) for (x0, y0), (x1, y1) in pairwise(curve(y_true, scores))
    )


def _strips(y_true: Labels, scores: Vector, width: Callable[[float, float], float]) -> Vector:
    points = imbalance.roc_curve(y_true, scores)
    return [width(x0, x1) * (y0 + y1) / 2 for (x0, y0), (x1, y1) in pairwise(points)]


_NO_WIDTHS = "The heights are combined without their widths. Each strip has a width of its own."
_ONE_SIDE_HALVED = "Only one side of each trapezoid is halved. The sum of the two needs brackets."


def _never_below_half(y_true: Labels, scores: Vector) -> float:
    return 0.5 + abs(imbalance.roc_auc(y_true, scores) - 0.5)


def _by_ranks(place: Callable[[Vector, float], int]) -> Callable[[Labels, Vector], float]:
    """The sum of the real 1s' places among the sorted scores, made into an area."""

    def area(y_true: Labels, scores: Vector) -> float:
        ranked, ones, zeros = sorted(scores), y_true.count(1), y_true.count(0)
        places = sum(place(ranked, z) for z, label in zip(scores, y_true) if label)
        return (places - ones * (ones - 1) / 2) / (ones * zeros)

    return area


def _even_steps(low: float, high: float, count: int) -> Vector:
    return [low + (high - low) * step / (count - 1) for step in reversed(range(count))]


def _closed(thresholds: Callable[[Vector], Vector]) -> Callable[[Labels, Vector], Curve]:
    return lambda y_true, scores: [*_curve_through(thresholds)(y_true, scores), (1.0, 1.0)]


_GRIDS: list[Callable[[Vector], Vector]] = [
    lambda scores: _even_steps(0, 1, 101),
    lambda scores: _even_steps(0, 1, 100),
    lambda scores: _even_steps(0, 1, 11),
    lambda scores: _even_steps(min(scores), max(scores), 100),
]
_GRID = Slip(
    "The thresholds come from a grid of even steps. Scores can be any numbers, however close: "
    "take the scores themselves as thresholds."
)
_TIED_RANKS = (
    "Tied scores all get their group's first rank, or all its last. They share the mean of their "
    "ranks, so that a tie between a 0 and a 1 counts half."
)

ROC_CURVE_SYMPTOMS: Symptoms = {
    laws.follows_a_grid: _GRID,
    laws.lies_on_the_curve: "Each of your points is on the curve, but some are missing, repeated "
    "or out of order. After (0, 0), each distinct score gives one, from the highest down.",
}
ROC_AUC_SYMPTOMS: Symptoms = {
    laws.breaks_ties: (
        "Your area is off only where a 0 and a 1 have the same score. Sorting puts one of them "
        "first, but no threshold can part them, so such a pair counts half."
    )
}

ROC_AUC: Mistakes = {
    _area(height=min): (
        "A tie between a 0 and a 1 earns nothing here. It makes the curve slope, and the area "
        "under a slope is a trapezoid, so such a pair counts half."
    ),
    _area(height=max): (
        "A tie between a 0 and a 1 counts in full here. It makes the curve slope, and the area "
        "under a slope is a trapezoid, so such a pair counts half."
    ),
    _area(_ties_in_row_order): _STEPPED,
    _area(_row_by_row(lambda y, z: sorted(zip(z, y), key=lambda row: row[0])[::-1])): _STEPPED,
    _by_ranks(bisect_left): _TIED_RANKS,
    _by_ranks(lambda ranked, score: bisect_right(ranked, score) - 1): _TIED_RANKS,
    _area(lambda y_true, scores: imbalance.roc_curve(y_true, scores)[1:]): (
        "The first strip of the area is missing. The curve starts at (0, 0)."
    ),
    _area(lambda y_true, scores: imbalance.roc_curve(y_true, scores)[:-1]): (
        "The last strip of the area is missing. The curve goes all the way to (1, 1)."
    ),
    _area(height=lambda left, right: left + right): Slip(
        "This is twice the area. A trapezoid's height is the mean of its two sides, not their sum."
    ),
    _area(_counts): (
        "This area is measured in counts of rows. Both axes are rates, so it is at most 1."
    ),
    **dict.fromkeys(
        [_area(curve) for grid in _GRIDS for curve in (_curve_through(grid), _closed(grid))],
        _GRID,
    ),
    _never_below_half: Slip(
        "An area below 0.5 is flipped. Return it as it is: it shows that the scores rank the "
        "classes backwards."
    ),
    _area(_sorted_apart): _APART,
    _area(lambda y_true, scores: [(y, x) for x, y in imbalance.roc_curve(y_true, scores)]): Slip(
        "This is 1 minus the area. Are the two rates swapped, or the scores ranked backwards?"
    ),
    _area(height=lambda left, right: left + right / 2): _ONE_SIDE_HALVED,
    _area(height=lambda left, right: left / 2 + right): _ONE_SIDE_HALVED,
    lambda y_true, scores: fmean(y for _, y in imbalance.roc_curve(y_true, scores)): _NO_WIDTHS,
    lambda y_true, scores: sum(y for _, y in imbalance.roc_curve(y_true, scores)): _NO_WIDTHS,
    lambda y_true, scores: sum(_strips(y_true, scores, lambda x0, x1: 1)): _NO_WIDTHS,
    lambda y_true, scores: sum(_strips(y_true, scores, lambda x0, x1: x1)): (
        "A strip's width is measured from 0. It runs from the previous point to this one."
    ),
    lambda y_true, scores: _strips(y_true, scores, lambda x0, x1: x1 - x0)[-1]: (
        "Only the last strip counts. Each should add to the area, not replace it."
    ),
}


def _strictly_above(scores: Vector) -> Vector:
    """Scores on which >= acts as > does on the real ones."""
    return [math.nextafter(z, -math.inf) for z in scores]


def _measures(y_true: Labels, scores: Vector, candidates: Vector, metric: str) -> Vector:
    ranking = Ranking(y_true, scores)
    return [ranking.measure(metric, tau) for tau in candidates]


def _choosing(choose: Callable[[Vector, Vector], Any]) -> Callable[..., Any]:
    return lambda y_true, scores, candidates, metric: choose(
        candidates, _measures(y_true, scores, candidates, metric)
    )


def _always(fixed: str) -> Callable[..., float]:
    return lambda y_true, scores, candidates, metric: imbalance.best_threshold(
        y_true, scores, candidates, fixed
    )


def _unguarded_f1(y_true: Labels, scores: Vector, candidates: Vector, metric: str) -> float:
    if metric == "f1" and 0 in _measures(y_true, scores, candidates, metric):
        raise ZeroDivisionError
    return imbalance.best_threshold(y_true, scores, candidates, metric)


BEST_THRESHOLD: Mistakes = {
    _choosing(lambda taus, values: max(values)): (
        "This is the best value of the metric. Return the threshold that reaches it."
    ),
    _choosing(lambda taus, values: values.index(max(values))): (
        "This is the best candidate's position in the list. Return the candidate itself."
    ),
    _choosing(lambda taus, values: taus[values.index(min(values))]): (
        "This candidate has the lowest metric. Higher is better, for accuracy and for F1."
    ),
    _choosing(lambda taus, values: taus[-1]): (
        "This is always the last candidate. Keep the best metric so far beside its threshold, and "
        "update the two together."
    ),
    _choosing(lambda taus, values: taus[values.index(max(values))] if any(values) else None): (
        "When every candidate's metric is 0, none is chosen. One of them is still the answer, so "
        "0 is not a low enough start for the best so far."
    ),
    _always("accuracy"): 'The argument metric is ignored: accuracy is used even for "f1".',
    _always("f1"): 'The argument metric is ignored: F1 is used even for "accuracy".',
    lambda y_true, scores, candidates, metric: imbalance.best_threshold(
        y_true, _strictly_above(scores), candidates, metric
    ): _STRICT,
    _unguarded_f1: (
        "A candidate that finds no real 1 leaves F1 nothing to divide by. Its F1 is 0, so look "
        "before you divide."
    ),
    lambda y_true, scores, candidates, metric: imbalance.best_threshold(
        y_true, scores, candidates, "f1" if metric == "accuracy" else "accuracy"
    ): 'The two metrics have changed places: F1 is used for "accuracy", and accuracy for "f1".',
    _choosing(lambda taus, values: max(taus)): Misconception(
        "This is simply the largest candidate. Compare the candidates by their metric."
    ),
    _choosing(last_rise): AGAINST_THE_PREVIOUS,
}


def _picking(
    rank: Callable[[Confusion], float] = Confusion.sensitivity,
    qualifies: Callable[[Confusion, float], bool] = lambda c, floor: c.specificity() >= floor,
    answer: Callable[[float, Confusion], float | None] = lambda tau, counts: tau,
    order: Callable[[Vector], Iterable[float]] = list,
) -> Callable[..., float | None]:
    def pick(y_true: Labels, scores: Vector, candidates: Vector, floor: float) -> float | None:
        counts = Ranking(y_true, scores).confusion
        allowed = [tau for tau in order(candidates) if qualifies(counts(tau), floor)]
        best = max(allowed, key=lambda tau: rank(counts(tau)), default=None)
        return None if best is None else answer(best, counts(best))

    return pick


THRESHOLD_AT_SPECIFICITY: Mistakes = {
    _picking(rank=lambda counts: 0): (
        "This is the first candidate that is specific enough. The list is in no order, so compare "
        "the sensitivity of all that qualify."
    ),
    _picking(rank=Confusion.specificity): (
        "This candidate has the highest specificity. That only has to reach the minimum: among "
        "those that do, sensitivity decides."
    ),
    _picking(qualifies=lambda counts, floor: counts.specificity() > floor): (
        "A specificity exactly equal to min_specificity is turned down here. It qualifies."
    ),
    _picking(qualifies=lambda counts, floor: True): (
        "This candidate has the highest sensitivity of all, but is not specific enough. Leave out "
        "those below min_specificity first."
    ),
    _picking(Confusion.specificity, lambda counts, floor: counts.sensitivity() >= floor): (
        "Sensitivity and specificity have changed roles. The minimum applies to specificity, the "
        "share of real 0s predicted 0."
    ),
    _picking(answer=lambda tau, counts: counts.sensitivity()): (
        "This is the best sensitivity. Return the threshold that reaches it."
    ),
    _picking(answer=lambda tau, counts: tau if counts.tp else None): (
        "When every candidate that qualifies has sensitivity 0, none is chosen. One of them is "
        "still the answer, so 0 is not a low enough start for the best so far."
    ),
    lambda y_true, scores, candidates, floor: _picking()(
        y_true, _strictly_above(scores), candidates, floor
    ): _STRICT,
    _picking(rank=lambda counts: 0, order=reversed): (
        "This is the last candidate that is specific enough. Keep the best sensitivity so far "
        "beside its threshold, and update the two together."
    ),
    _picking(rank=lambda counts: 0, order=lambda taus: sorted(taus, reverse=True)): (
        "This is the highest candidate that is specific enough, which finds the fewest 1s. Among "
        "those that qualify, the highest sensitivity wins."
    ),
    _picking(qualifies=lambda counts, floor: counts.specificity() <= floor): (
        "The test is reversed. A candidate's specificity must be at least min_specificity."
    ),
    _picking(qualifies=lambda counts, floor: 1 - counts.specificity() >= floor): (
        "The minimum is applied to the false positive rate. Specificity is 1 minus that."
    ),
    _picking(qualifies=lambda counts, floor: counts.precision() >= floor): (
        "The minimum is applied to the precision. Specificity is the share of real 0s predicted 0."
    ),
    _picking(qualifies=lambda counts, floor: counts.sensitivity() >= floor): (
        "The minimum is applied to the sensitivity. It is the specificity that must reach it."
    ),
    _picking(rank=Confusion.precision): (
        "This candidate has the highest precision. Sensitivity divides by the real 1s."
    ),
    _picking(rank=Confusion.accuracy): (
        "This candidate has the highest accuracy. Among those that qualify, sensitivity decides."
    ),
    _picking(answer=lambda tau, counts: counts.specificity()): (
        "This is the best candidate's specificity. Return the threshold itself."
    ),
}
