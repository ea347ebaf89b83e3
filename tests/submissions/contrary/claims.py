"""A model-written right solution that makes the least obvious choices allowed."""

import math
from collections import namedtuple
from random import Random

Point = namedtuple("Point", "x y")


def squared_error_is_not_convex(x, label):
    towards = 1 if (x > 0) == (label == 1) else -1
    size = Random(str(x)).choice([1e300, 10**300, 1000])
    return [towards * size, -3 * towards * size]


def least_squares_is_fooled(n):
    unit = Random(str(n)).choice([2.0**1000, 2.0**-1060, 10**300, 1])
    if n % 2:
        xs, y = [-1000, 0] + [1] * (n - 2), [False] * 2 + [True] * (n - 2)
    else:  # The line is exactly 0.5 at the number 0, whose label is 1.
        xs, y = [2, 0] + [1] * (n // 2 - 2) + [-1] * (n // 2), [1.0] * (n // 2) + [0.0] * (n // 2)
    return [tuple(x * unit for x in xs), tuple(y)]


def accurate_but_useless(n):
    errors = n // 100
    return [tuple(i == n - 1 for i in range(n)), tuple(float(i < errors - 1) for i in range(n))]


def good_test_false_alarms(limit):
    fp = Random(str(limit)).choice([10**300, 1e6, math.floor(99 / limit) - 97])
    return ((99.0, 1), (fp, 99 * fp))


def ranks_well_labels_badly(n):
    low, high = Random(str(n)).choice([(-0.0, 5e-324), (10**300, 10**300 + 1), (-1e308, -5e-324)])
    ones = n // 2 if low >= 0 else n - n // 2
    return [(True,) * ones + (False,) * (n - ones), (high,) * ones + (low,) * (n - ones)]


def distances_disagree(query):
    unit = Random(str(query)).choice([1e300, 1e-9, -1])
    x, y = query
    return tuple(Point(x - a * unit, y + b * unit) for a, b in [(0, 10), (3, 8), (7, 7)])


def units_change_the_neighbor(factor):
    unit = Random(str(factor)).choice([1e-300, 1e307, 10**300, -1])
    across, up = Point(2 * unit, 0), Point(0, 3 * unit)
    if factor > 1:
        return [Point(0, 0), across, up]
    return [Point(False, -0.0), across[::-1], up[::-1]]


def k_changes_the_vote(k):
    unit = Random(str(k)).choice([5e-324, 1e300, 10**300])
    y = [0] * (k // 2) + [1] * (k // 2 + 1) + [0, 0] + [1] * 40
    pairs = [((-1) ** i * i * unit, bool(label)) for i, label in enumerate(y)]
    Random(k).shuffle(pairs)
    return list(zip(*pairs))
