"""An example for each of eight claims from the lectures. Many others would do as well."""

import math

from .checks import Vector, as_count, as_number, as_positive, as_vector


def squared_error_is_not_convex(x: float, label: int) -> tuple[float, float]:
    """A weight that is undecided, and one that is confidently wrong.

    The loss levels off at 1, so halfway between them it is nearly as high as at the worse end.

    >>> squared_error_is_not_convex(2.0, 1)
    (0.0, -5.0)
    """
    if as_number("x", x) == 0:
        raise ValueError("x is 0, so every weight has the same loss")
    wrong_score = -10.0 if as_count("label", label, 0, 1) == 1 else 10.0
    return 0.0, wrong_score / x


def least_squares_is_fooled(n: int) -> tuple[list[float], list[int]]:
    """One point of class 1 lies so far out that the line is almost flat over all the others.

    Most of those are of class 0, so the line stays below 0.5 there.

    >>> least_squares_is_fooled(5)
    ([0.0, 0.0, 0.0, 1.0, 100.0], [0, 0, 0, 1, 1])
    """
    zeros = as_count("n", n, 4) - 2
    return [0.0] * zeros + [1.0, 100.0], [0] * zeros + [1, 1]


def accurate_but_useless(n: int) -> tuple[list[int], list[int]]:
    """There is a single positive, and the classifier always says 0.

    >>> [sum(labels) for labels in accurate_but_useless(100)]
    [1, 0]
    """
    n = as_count("n", n, 100)
    return [1] + [0] * (n - 1), [0] * n


def good_test_false_alarms(limit: float) -> list[list[int]]:
    """The one ill person is found, and so are 1% of a great many healthy ones.

    >>> good_test_false_alarms(0.25)
    [[1, 0], [4, 396]]
    """
    false_alarms = math.ceil(1 / as_positive("limit", limit))
    return [[1, 0], [false_alarms, 99 * false_alarms]]


def ranks_well_labels_badly(n: int) -> tuple[list[int], list[float]]:
    """The one positive has the highest score, but no score is below the threshold of 0.

    >>> ranks_well_labels_badly(4)
    ([0, 0, 0, 1], [0.0, 1.0, 2.0, 3.0])
    """
    n = as_count("n", n, 2)
    return [0] * (n - 1) + [1], [float(rank) for rank in range(n)]


def distances_disagree(query: Vector) -> list[list[float]]:
    """ℓ1 favours a step along an axis, ℓ∞ one along the diagonal, and ℓ2 one in between.

    >>> distances_disagree([0.0, 0.0])
    [[10.0, 0.0], [8.0, 3.0], [7.0, 7.0]]
    """
    x, y = as_vector("query", query)
    return [[x + 10, y], [x + 8, y + 3], [x + 7, y + 7]]


def units_change_the_neighbor(factor: float) -> tuple[list[float], list[float], list[float]]:
    """The factor moves a point on the first axis past one on the second, which stays put.

    >>> units_change_the_neighbor(4.0)
    ([0.0, 0.0], [1.0, 0.0], [0.0, 2.0])
    """
    if as_positive("factor", factor) == 1:
        raise ValueError("factor is 1, which changes nothing")
    # The square root lies between 1 and the factor, on whichever side of 1 that is.
    query, moves, stays = [0.0, 0.0], [1.0, 0.0], [0.0, math.sqrt(factor)]
    return (query, moves, stays) if factor > 1 else (query, stays, moves)


def k_changes_the_vote(k: int) -> tuple[list[float], list[int]]:
    """Class 1 wins among the k nearest by a single vote, which the next two overturn.

    >>> k_changes_the_vote(3)
    ([0.0, 1.0, 2.0, 3.0, 4.0], [0, 1, 1, 0, 0])
    """
    half, is_odd = divmod(as_count("k", k, 3), 2)
    if not is_odd:
        raise ValueError(f"k must be odd, not {k}")
    y = [0] * half + [1] * (half + 1) + [0, 0]
    return [float(place) for place in range(len(y))], y
