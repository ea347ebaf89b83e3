"""Likely mistakes in finding neighbours and counting their votes."""

import math
from collections import Counter
from collections.abc import Callable
from functools import reduce
from statistics import fmean, median
from typing import Any

from grader.exercises.knn.inputs import Distance, by_distance
from grader.exercises.shared import Misconception, Mistakes, Slip

Search = Callable[[list[Any], Any, int, Distance], list[int]]
# What to make of the neighbours' labels, their distances, and all the labels.
Summary = Callable[[list[Any], list[float], list[Any]], Any]

EPSILONS = (1e-5, 1e-6, 1e-8, 1e-9, 1e-10, 1e-12)  # what people add to a denominator


def _gaps(X: list[Any], query: Any, distance: Distance) -> list[float]:
    return [distance(point, query) for point in X]


def nearest(X: list[Any], query: Any, k: int, distance: Distance) -> list[int]:
    return by_distance(_gaps(X, query, distance))[:k]


def _farthest(X: list[Any], query: Any, k: int, distance: Distance) -> list[int]:
    return nearest(X, query, len(X), distance)[::-1][:k]


def _always_euclidean(X: list[Any], query: Any, k: int, distance: Distance) -> list[int]:
    return nearest(X, query, k, math.dist)


def _first_at_each_distance(X: list[Any], query: Any, k: int, distance: Distance) -> list[int]:
    gaps = _gaps(X, query, distance)
    return [gaps.index(gap) for gap in sorted(gaps)[:k]]


def _one_per_distance(X: list[Any], query: Any, k: int, distance: Distance) -> list[int]:
    rows = {gap: i for i, gap in enumerate(_gaps(X, query, distance))}
    return [rows[gap] for gap in sorted(rows)[:k]]


def _all_that_tie(X: list[Any], query: Any, k: int, distance: Distance) -> list[int]:
    gaps = _gaps(X, query, distance)
    order = by_distance(gaps)
    return [i for i in order if gaps[i] <= gaps[order[k - 1]]]


def _skips_the_nearest(X: list[Any], query: Any, k: int, distance: Distance) -> list[int]:
    return nearest(X, query, k + 1, distance)[1:]


def _one_too_many(X: list[Any], query: Any, k: int, distance: Distance) -> list[int]:
    return nearest(X, query, k + 1, distance)


def _first_rows(X: list[Any], query: Any, k: int, distance: Distance) -> list[int]:
    return list(range(k))


def _sorted_by_point(X: list[Any], query: Any, k: int, distance: Distance) -> list[int]:
    return sorted(range(len(X)), key=X.__getitem__)[:k]


def _popping(X: list[Any], query: Any, k: int, distance: Distance) -> list[int]:
    rows = nearest(X, query, k, distance)
    return [row - sum(earlier < row for earlier in rows[:place]) for place, row in enumerate(rows)]


def _first_equal_point(X: list[Any], query: Any, k: int, distance: Distance) -> list[int]:
    return [X.index(X[i]) for i in nearest(X, query, k, distance)]


def _without_exact_matches(X: list[Any], query: Any, k: int, distance: Distance) -> list[int]:
    return [i for i in nearest(X, query, len(X), distance) if distance(X[i], query)][:k]


def _without_the_first_row(X: list[Any], query: Any, k: int, distance: Distance) -> list[int]:
    return [i for i in nearest(X, query, k + 1, distance) if i][:k]


def _all_rows(X: list[Any], query: Any, k: int, distance: Distance) -> list[int]:
    return nearest(X, query, len(X), distance)


_WRONG_SEARCHES: dict[Search, str] = {
    _farthest: "These are the k farthest points. Which end of the sorted list is the near one?",
    _always_euclidean: "This measures with the Euclidean distance, whatever the caller passed. "
    "Only the `distance` argument knows how to compare two points.",
    _first_at_each_distance: "Looking a point up by its distance finds the same point twice when "
    "two are equally far. Keep each index together with its distance.",
    _one_per_distance: "Points at the same distance collapse into one, as they do when distances "
    "are the keys of a dict. Each of them is a neighbour of its own.",
    _all_that_tie: "This takes every point that ties for the k-th place. "
    "There are exactly k neighbours, so some of the tied points stay out.",
    _skips_the_nearest: "The very nearest point is skipped. The query is not one of the training "
    "points, so the nearest counts like any other.",
    _one_too_many: "This uses k + 1 neighbours. Check where you cut the sorted list.",
    _first_rows: Misconception(
        "This takes the first k rows, wherever they lie. Is the sorted result kept, and does each "
        "distance stay with its own index?"
    ),
    _sorted_by_point: Misconception(
        "The points are sorted by their own values. Sort them by their distance from the query."
    ),
    _popping: "Removing a chosen point shifts the positions of all that follow it. "
    "Keep each point's original index.",
    _first_equal_point: "Looking a point up by its value finds the first of its copies every "
    "time. Keep each index together with its distance.",
    _without_exact_matches: "Points at distance 0 are skipped. They are the nearest of all.",
    _all_rows: Misconception("This uses all the training points. Only the k nearest count."),
    _without_the_first_row: "The first point of X is never a neighbour. Indices start at 0.",
}


_USUAL_SEARCHES: list[Search] = [
    _farthest,
    _always_euclidean,
    _first_at_each_distance,
    _one_per_distance,
    _one_too_many,
    _skips_the_nearest,
    _first_rows,
]


def _composed(search: Search, summary: Summary) -> Callable[..., Any]:
    def mistake(X: list[Any], y: list[Any], query: Any, k: int, distance: Distance) -> Any:
        rows = search(X, query, k, distance)
        return summary([y[i] for i in rows], [distance(X[i], query) for i in rows], y)

    return mistake


def _mistakes(right: Summary, searches: list[Search], summaries: dict[Summary, str]) -> Mistakes:
    """The right summary of the wrong neighbours, and wrong summaries of the right ones."""
    return {_composed(search, right): _WRONG_SEARCHES[search] for search in searches} | {
        _composed(nearest, summary): sentence for summary, sentence in summaries.items()
    }


def _also_listing_zeros(mistakes: Mistakes) -> Mistakes:
    """A student may list the labels that got no vote, so each mistake comes in both forms."""

    def padded(mistake: Callable[..., Any]) -> Callable[..., Any]:
        return lambda X, y, *rest: dict.fromkeys(y, 0.0) | mistake(X, y, *rest)

    return mistakes | {padded(mistake): sentence for mistake, sentence in mistakes.items()}


def majority(votes: list[Any]) -> Any:
    return Counter(votes).most_common(1)[0][0]


def _totals(votes: list[Any], weights: list[float], whole: float = 1.0) -> dict[Any, float]:
    totals: dict[Any, float] = {}
    for label, weight in zip(votes, weights):
        totals[label] = totals.get(label, 0.0) + weight / whole
    return totals


def _shares(votes: list[Any], weights: list[float] | None = None) -> dict[Any, float]:
    weights = weights or [1.0] * len(votes)
    return _totals(votes, weights, sum(weights))


def _weights(gaps: list[float], weight: Callable[[float], float] = lambda d: 1 / d) -> list[float]:
    return [float(gap == 0) for gap in gaps] if 0 in gaps else list(map(weight, gaps))


def _weighted_shares(votes: list[Any], gaps: list[float], y: list[Any]) -> dict[Any, float]:
    weights = _weights(gaps)
    return {label: share for label, share in _shares(votes, weights).items() if share}


def _weighted_winner(votes: list[Any], gaps: list[float], y: list[Any]) -> Any:
    shares = _weighted_shares(votes, gaps, y)
    return max(shares, key=shares.__getitem__)


def _weighted_mean(values: list[float], gaps: list[float], y: list[float]) -> float:
    return sum(value * share for value, share in _weighted_shares(values, gaps, y).items())


def _softened(epsilon: float) -> Summary:
    return lambda votes, gaps, y: _shares(votes, [1 / (gap + epsilon) for gap in gaps])


def _softened_mean(values: list[float], gaps: list[float], y: list[float]) -> float:
    return float(sum(value * share for value, share in _softened(1e-5)(values, gaps, y).items()))


def _first_exact_match(votes: list[Any], gaps: list[float], y: list[Any]) -> dict[Any, float]:
    return {votes[0]: 1.0} if gaps[0] == 0 else _weighted_shares(votes, gaps, y)


def _last_weight_only(votes: list[Any], gaps: list[float], y: list[Any]) -> dict[Any, float]:
    last = dict(zip(votes, _weights(gaps)))
    return _shares(list(last), list(last.values()))


def _of_the_nearest(pick: Callable[[Any, int, float], Any]) -> Callable[..., Any]:
    return lambda X, query, k, distance: [
        pick(X[i], i, distance(X[i], query)) for i in nearest(X, query, k, distance)
    ]


def _over_k(search: Search, summary: Callable[[list[Any], int], Any]) -> Callable[..., Any]:
    """For a search that can find fewer than k points, though the sum is still divided by k."""
    return lambda X, y, query, k, distance: summary(
        [y[i] for i in search(X, query, k, distance)], k
    )


def _on_indices(summary: Callable[[list[int]], Any]) -> Callable[..., Any]:
    return lambda X, y, query, k, distance: summary(nearest(X, query, k, distance))


_INDICES = "This works on the neighbours' positions in X. Look each of them up in y first."
_TWO_CLASSES = (
    "This takes the labels to be 0 and 1. They can be any ints or strings, "
    "of any number of classes."
)
_AVERAGED = "The labels are averaged. They are names, not amounts: count how often each occurs."


NEAREST_NEIGHBORS: Mistakes = {
    **_WRONG_SEARCHES,
    lambda *arguments: sorted(nearest(*arguments)): Slip(
        "These are the right points, but in the order of their indices. The nearest must come "
        "first."
    ),
    _of_the_nearest(lambda point, i, gap: point): "These are the points themselves. "
    "Return their positions in X.",
    _of_the_nearest(lambda point, i, gap: gap): "These are the distances of the nearest points. "
    "Return the points' positions in X.",
    _of_the_nearest(lambda point, i, gap: (gap, i)): Slip(
        "These are (distance, index) pairs. Return the indices alone."
    ),
    lambda X, query, k, distance: nearest(X, query, 1, distance) * k: "The nearest point is "
    "chosen every time. Once chosen, it must be out of the running.",
}

KNN_CLASSIFY = _mistakes(
    lambda votes, gaps, y: majority(votes),
    _USUAL_SEARCHES,
    {
        lambda votes, gaps, y: votes[0]: "The nearest point decides alone. All k neighbours vote.",
        lambda votes, gaps, y: votes[-1]: "The k-th nearest point decides alone. "
        "All k neighbours vote, so the count must last through the whole loop.",
        lambda votes, gaps, y: max(votes): "This is the largest label among the neighbours, not "
        "the most frequent. Compare the labels by their counts.",
        lambda votes, gaps, y: max(Counter(votes).values()): "This is the winner's number of "
        "votes. Return the label that got them.",
        lambda votes, gaps, y: Counter(votes).most_common(1)[0]: Slip(
            "This is a (label, count) pair. Return the label alone."
        ),
        lambda votes, gaps, y: majority(y): Misconception(
            "This is the most frequent label in all of y. Only the k nearest points vote."
        ),
        _weighted_winner: "Nearer neighbours count for more here. In this exercise each of the k "
        "has one vote.",
        lambda votes, gaps, y: min(votes, key=votes.count): "This is the least frequent label "
        "among the neighbours. The most frequent wins.",
        lambda votes, gaps, y: min(votes): "This is the smallest label among the neighbours, not "
        "the most frequent. Compare the labels by their counts.",
        lambda votes, gaps, y: list(Counter(votes))[-1]: "The last label to be counted wins. When "
        "a label does better, remember its count as well.",
        lambda votes, gaps, y: int(2 * sum(votes) > len(votes)): _TWO_CLASSES,
        lambda votes, gaps, y: int(2 * sum(votes) >= len(votes)): _TWO_CLASSES,
        lambda votes, gaps, y: int(2 * votes.count(1) > len(votes)): _TWO_CLASSES,
        lambda votes, gaps, y: int(votes.count(1) > votes.count(0)): _TWO_CLASSES,
        lambda votes, gaps, y: round(sum(votes) / len(votes)): _AVERAGED,
        lambda votes, gaps, y: sum(votes) / len(votes): _AVERAGED,
    },
) | {_on_indices(majority): _INDICES}

KNN_REGRESS = _mistakes(
    lambda values, gaps, y: sum(values) / len(values),
    [*_USUAL_SEARCHES, _all_that_tie],
    {
        lambda values, gaps, y: sum(values): Slip(
            "This is the sum of the neighbours' values, not their mean."
        ),
        lambda values, gaps, y: sum(values) / len(y): "This divides by the number of training "
        "points. How many values did you add up?",
        lambda values, gaps, y: sum(values) // len(values): "The mean is rounded down, as `//` "
        "does. Keep its fraction.",
        lambda values, gaps, y: sum(gaps) / len(gaps): Misconception(
            "This is the mean of the neighbours' distances. Average their values in y."
        ),
        lambda values, gaps, y: sum(y) / len(y): Misconception(
            "This is the mean of all of y. Only the k nearest points count."
        ),
        **dict.fromkeys(
            [_weighted_mean, _softened_mean],
            "This weights each value by 1 / distance. Here all k neighbours count equally.",
        ),
        lambda values, gaps, y: median(values): "This is the median of the neighbours' values, "
        "not their mean.",
        lambda values, gaps, y: values[-1] / len(values): "Only the k-th neighbour's value is "
        "divided by k. Each value should add to the total, not replace it.",
        lambda values, gaps, y: values[0] / len(values): "Only the nearest neighbour's value is "
        "divided by k. Is the `return` inside the loop?",
        lambda values, gaps, y: values[0]: "The nearest point decides alone. All k count.",
        lambda values, gaps, y: sum(values[:-1]) / len(values): "Only k - 1 values are added up. "
        "Check where the loop ends.",
        lambda values, gaps, y: sum(values) / (len(values) - 1): (
            "This divides by k - 1. A mean divides by the number of values."
        ),
        lambda values, gaps, y: reduce(lambda t, v: (t + v) / len(values), values, 0.0): "The "
        "total is divided by k in every pass of the loop. Divide once, after it.",
    },
) | {
    _on_indices(fmean): _INDICES,
    _over_k(_one_per_distance, lambda values, k: sum(values) / k): _WRONG_SEARCHES[
        _one_per_distance
    ],
}

KNN_PROBA = _also_listing_zeros(
    _mistakes(
        lambda votes, gaps, y: _shares(votes),
        [*_USUAL_SEARCHES, _all_that_tie, _all_rows],
        {
            lambda votes, gaps, y: dict(Counter(votes)): Slip(
                "These are counts. A probability is the label's share of the k votes."
            ),
            lambda votes, gaps, y: _totals(votes, [1.0] * len(votes), len(y)): "This divides by "
            "the number of training points. How many of them voted?",
            lambda votes, gaps, y: _totals(votes, [1.0] * len(votes), len(set(votes))): "This "
            "divides by the number of different labels, not by the number of votes.",
            lambda votes, gaps, y: dict.fromkeys(votes, 1 / len(votes)): "Each label gets one "
            "vote at most. A label's votes must add up, not replace each other.",
            lambda votes, gaps, y: _totals(votes, [1.0] * len(votes), len(set(y))): "This divides "
            "by the number of classes, not by the number of votes.",
            lambda votes, gaps, y: {c: (n - 1) / len(votes) for c, n in Counter(votes).items()}: (
                "Each label is one vote short. Its first vote counts too."
            ),
            lambda votes, gaps, y: {c: (n + 1) / len(votes) for c, n in Counter(votes).items()}: (
                "Each label has one vote too many. Is its first vote counted twice?"
            ),
        },
    )
) | {
    _on_indices(_shares): _INDICES,
    _over_k(_one_per_distance, lambda votes, k: _totals(votes, [1.0] * k, k)): _WRONG_SEARCHES[
        _one_per_distance
    ],
}

WEIGHTED_KNN_PROBA = _also_listing_zeros(
    _mistakes(
        _weighted_shares,
        [_farthest, _always_euclidean, _first_rows, _all_rows],
        {
            lambda votes, gaps, y: _shares(votes, _weights(gaps, lambda d: d)): "Each neighbour "
            "weighs its distance, so the far ones count most. The near ones should.",
            lambda votes, gaps, y: _shares(votes, _weights(gaps, lambda d: d**-2)): Slip(
                "These weights are 1 / distance². Use the distance as the function returns it."
            ),
            lambda votes, gaps, y: _shares(votes, [1 / (1 + gap) for gap in gaps]): "These "
            "weights are 1 / (1 + distance). Add nothing, and treat distance 0 as its own case.",
            lambda votes, gaps, y: _totals(votes, _weights(gaps)): "These are the labels' total "
            "weights. They still have to be scaled so that they sum to 1.",
            lambda votes, gaps, y: _totals(votes, _weights(gaps), len(votes)): "This divides the "
            "weights by k. What must you divide by for the shares to sum to 1?",
            lambda votes, gaps, y: _shares(votes): "Every neighbour has the same weight here. "
            "A neighbour weighs 1 / distance.",
            lambda votes, gaps, y: _shares(votes, gaps): "Each neighbour weighs its distance, so "
            "the far ones count most. The near ones should.",
            lambda votes, gaps, y: _totals(votes, _weights(gaps), sum(gaps) or 1.0): "This "
            "divides by the sum of the distances. Divide by the sum of the weights.",
            lambda votes, gaps, y: _shares(votes, [1 / gap if gap else 0.0 for gap in gaps]): (
                "A neighbour at distance 0 gets no vote here. Such neighbours alone vote."
            ),
            lambda votes, gaps, y: _shares(votes, [1 / gap if gap else 1.0 for gap in gaps]): (
                "A neighbour at distance 0 gets the weight 1, and the others still vote. Those at "
                "distance 0 alone vote."
            ),
            _last_weight_only: "Only the last neighbour with each label counts. "
            "A label's weights must add up, not replace each other.",
            **dict.fromkeys(
                map(_softened, EPSILONS),
                Slip(
                    "A small constant added to the distances distorts the weights when the "
                    "distances are small too. Treat distance 0 as its own case."
                ),
            ),
            _first_exact_match: "The first neighbour at distance 0 takes the whole vote. "
            "When several are at distance 0, they share it equally.",
        },
    )
) | {
    _composed(nearest, lambda votes, gaps, y: _shares(votes, [1 / gap for gap in gaps])): (
        "A neighbour at distance 0 has no weight 1 / distance. Look for such neighbours before "
        "you divide: they alone vote."
    )
}
