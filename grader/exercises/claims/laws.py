"""Judges of the claims. Each returns True, or a sentence on the first condition that fails.

They count and compare exactly, so that neither the size of a number nor rounding decides.
"""

import functools
import math
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from grader.answers import close, is_number, is_sequence

_GOOD = Fraction(99, 100)
_BULGE = 0.01
_FAR = Fraction(100)  # a score beyond which the loss is flat
_ROUNDING = Decimal("2e-15")  # of a float, after a few operations
_ORDINALS = ("first", "second", "third")

Point = list[Decimal]


class _Unmet(Exception):
    """Carries the sentence."""


def _judge(conditions: Callable[..., None]) -> Callable[..., bool | str]:
    @functools.wraps(conditions)
    def judge(*arguments: Any) -> bool | str:
        try:
            conditions(*arguments)
        except _Unmet as unmet:
            return str(unmet)
        return True

    return judge


@_judge
def bulges(answer: Any, x: float, label: int) -> None:
    a, b = map(_exact, _numbers(answer, "The answer, (a, b),", 2))

    def loss(weight: Fraction) -> float:
        margin = max(-_FAR, min(_FAR, weight * _exact(x) * (1 if label else -1)))
        return (1 - math.tanh(margin / 2)) ** 2 / 4

    halfway, mean = loss((a + b) / 2), (loss(a) + loss(b)) / 2
    if halfway - mean < _BULGE - 1e-12:
        gap = f"{_beside(abs(halfway - mean), _BULGE)} {'above' if halfway >= mean else 'below'}"
        raise _Unmet(
            f"The loss is {loss(a):.4g} at a, {loss(b):.4g} at b, and {halfway:.4g} halfway. That "
            f"is {gap} their mean; at least {_BULGE} above is needed."
        )


@_judge
def fools_the_line(answer: Any, n: int) -> None:
    given, y = _items(answer, "The answer, (xs, y),", 2)
    given, y = _numbers(given, "`xs`", n), _labels(y, "`y`", n)
    if overlap := _overlap(given, y, "`y`"):
        raise _Unmet(f"Every x of class 1 must be above every x of class 0, but {overlap}.")
    # A tie counts whether it holds for the floats as they are written, or as they are stored.
    heights, stored = (_line(list(map(read, given)), y) for read in (_exact, Fraction))
    half = Fraction(1, 2)
    if [h > half for h in heights] == [h > half for h in stored] == y:
        i = min(range(n), key=lambda i: abs(heights[i] - half))
        raise _Unmet(
            f"The line labels all {n} numbers rightly. It comes nearest to a mistake at "
            f"x = {given[i]:.15g}, of class {y[i]}, where it is {_beside(heights[i], half)}; "
            f"it would have to be {'at most' if y[i] else 'above'} 0.5."
        )


@_judge
def misses_every_positive(answer: Any, n: int) -> None:
    y_true, y_pred = _items(answer, "The answer, (y_true, y_pred),", 2)
    pairs = Counter(zip(_labels(y_true, "`y_true`", n), _labels(y_pred, "`y_pred`", n)))
    found, missed = pairs[1, 1], pairs[1, 0]
    if not found + missed:
        raise _Unmet("`y_true` holds no 1; at least one is needed.")
    if found:
        raise _Unmet(f"Your recall is {found / (found + missed):.4g}; it must be 0.")
    _require_good("accuracy", pairs[0, 0], missed + pairs[0, 1])


@_judge
def raises_false_alarms(answer: Any, limit: float) -> None:
    rows = _items(answer, "The answer, [[TP, FN], [FP, TN]],", 2)
    cells = [cell for row in rows for cell in _items(row, "Each row of the matrix", 2)]
    tp, fn, fp, tn = map(_count, cells, ("TP", "FN", "FP", "TN"))
    _require_good("sensitivity", tp, fn)
    _require_good("specificity", tn, fp)
    if (share := Fraction(tp, tp + fp)) >= (high := _exact(limit)):
        raise _Unmet(f"Your precision is {_beside(share, high)}; it must be below {limit}.")


@_judge
def only_ranks_well(answer: Any, n: int) -> None:
    y_true, scores = _items(answer, "The answer, (y_true, scores),", 2)
    y_true, scores = _labels(y_true, "`y_true`", n), _numbers(scores, "`scores`", n)
    if overlap := _overlap(scores, y_true, "`y_true`"):
        raise _Unmet(f"Your AUC is below 1, because among the scores {overlap}.")
    right = sum((score >= 0) == label for score, label in zip(scores, y_true))
    if 2 * right > n:
        raise _Unmet(f"Your accuracy at tau = 0 is {right / n:.4g}; at most 0.5 is allowed.")


@_judge
def each_wins_once(answer: Any, query: list[float]) -> None:
    points = _items(answer, "The answer, three points,", 3)
    points = [_point(each, f"The {nth} point") for each, nth in zip(points, _ORDINALS)]
    lengths = {"ℓ1": _taxicab, "ℓ2": _straight, "ℓ∞": max}
    for winner, (name, length) in enumerate(lengths.items()):
        for rival in (each for each in range(3) if each != winner):
            if gaps := _not_nearer(_point(query, ""), points[winner], points[rival], length):
                raise _Unmet(
                    f"Under {name} the {_ORDINALS[winner]} point must be strictly the nearest, but "
                    f"it is {gaps[0]} from the query, and the {_ORDINALS[rival]} is {gaps[1]}."
                )


@_judge
def changes_with_units(answer: Any, factor: float) -> None:
    points = _items(answer, "The answer, (query, a, b),", 3)
    query, a, b = map(_point, points, ("`query`", "`a`", "`b`"))
    if gaps := _not_nearer(query, a, b, _straight):
        raise _Unmet(
            f"Before the change, `a` is {gaps[0]} from the query and `b` is {gaps[1]}; "
            "`a` must be strictly nearer."
        )
    query, a, b = ([x * Decimal(factor), y] for x, y in (query, a, b))
    if gaps := _not_nearer(query, b, a, _straight):
        raise _Unmet(
            f"With every first coordinate multiplied by {factor:g}, `a` is {gaps[1]} from the "
            f"query and `b` is {gaps[0]}; `b` must be strictly nearer."
        )


@_judge
def flips_twice(answer: Any, k: int) -> None:
    xs, y = _items(answer, "The answer, (xs, y),", 2)
    xs = _numbers(xs, "`xs`", len(xs) if is_sequence(xs) else k + 2)
    if len(xs) < k + 2:
        raise _Unmet(f"`xs` has length {len(xs)}; at least {k + 2} neighbours are needed.")
    at: dict[float, int] = {}
    for x, label in zip(xs, _labels(y, "`y`", len(xs))):
        if abs(x) in at:
            raise _Unmet(f"Two numbers are both {abs(x):.15g} from 0; the distances must differ.")
        at[abs(x)] = label
    outwards = [at[distance] for distance in sorted(at)]
    if outwards[0]:
        raise _Unmet("The nearest number has the label 1; with one neighbour kNN must say 0.")
    for voters, wanted in {k: 1, k + 2: 0}.items():
        if 2 * (votes := outwards[:voters].count(wanted)) < voters:
            raise _Unmet(
                f"Among the {voters} nearest, the label {wanted} loses by {votes} to "
                f"{voters - votes}; it must win."
            )


# Symptoms: the answer would be right if it were read in another way.


def gives_scores(answer: Any, _: None, x: float, label: int) -> bool:
    return bulges(answer, 1.0, label) is True


def has_positive_last(answer: Any, _: None, limit: float) -> bool:
    return raises_false_alarms([row[::-1] for row in answer[::-1]], limit) is True


def is_transposed(answer: Any, _: None, limit: float) -> bool:
    return raises_false_alarms(list(zip(*answer)), limit) is True


def ignores_the_query(answer: Any, _: None, query: list[float]) -> bool:
    return each_wins_once(answer, [0, 0]) is True


def suits_the_inverse(answer: Any, _: None, factor: float) -> bool:
    return changes_with_units(answer, 1 / factor) is True


def _items(value: Any, name: str, count: int) -> list[Any]:
    if not is_sequence(value):
        advice = " Is a `return` missing?" if value is None else ""
        raise _Unmet(f"{name} must be a list or a tuple, not {value!r:.60}.{advice}")
    if len(value) != count:
        raise _Unmet(f"{name} must have length {count}, not {len(value)}.")
    return value


def _numbers(value: Any, name: str, count: int) -> list[Any]:
    for each in _items(value, name, count):
        if not is_number(each):
            raise _Unmet(f"{name} must hold finite numbers, not {each!r:.40}.")
    return list(value)


def _labels(value: Any, name: str, count: int) -> list[int]:
    for each in _items(value, name, count):
        if each != 0 and each != 1:
            raise _Unmet(f"{name} must hold the labels 0 and 1, not {each!r:.40}.")
    return list(map(int, value))


def _count(value: Any, name: str) -> int:
    is_whole = is_number(value) and close(value, float(round(value)), relative=1e-12)
    if type(value) is bool or not is_whole or round(value) < 0:
        raise _Unmet(f"{name} must be a whole number from 0 up, not {value!r:.40}.")
    count: int = round(value)
    return count


def _point(value: Any, name: str) -> Point:
    return list(map(Decimal, _numbers(value, name, 2)))


def _exact(number: float) -> Fraction:
    """A float as it is written, so that 0.1 is one tenth."""
    return Fraction(repr(number) if type(number) is float else number)


def _line(xs: list[Fraction], y: list[int]) -> list[Fraction]:
    """The height of the least-squares line at each x."""
    centre = Fraction(sum(xs), len(xs))
    offsets = [x - centre for x in xs]
    slope = Fraction(sum(d for d, label in zip(offsets, y) if label), sum(d * d for d in offsets))
    return [Fraction(sum(y), len(y)) + slope * d for d in offsets]


def _beside(value: Fraction | float, bound: Fraction | float) -> str:
    """With as many digits as it takes to tell it from the bound."""
    texts = (f"{float(value):.{digits}g}" for digits in range(4, 18))
    return next((text for text in texts if float(text) != float(bound)), f"{float(bound):g}")


def _require_good(name: str, right: int, wrong: int) -> None:
    if (share := Fraction(right, right + wrong or 1)) < _GOOD:
        raise _Unmet(f"Your {name} is {_beside(share, _GOOD)}; at least 0.99 is needed.")


def _overlap(values: list[float], y: list[int], name: str) -> str:
    """What keeps class 1 from lying wholly above class 0, if anything does."""
    if len(set(y)) < 2:
        raise _Unmet(f"Every label in {name} is {y[0]}; both classes are needed.")
    top = max(value for value, label in zip(values, y) if not label)
    bottom = min(value for value, label in zip(values, y) if label)
    return "" if top < bottom else f"class 0 has {top:.15g} and class 1 has {bottom:.15g}"


def _taxicab(gaps: Point) -> Decimal:
    return gaps[0] + gaps[1]


def _straight(gaps: Point) -> Decimal:
    return (gaps[0] ** 2 + gaps[1] ** 2).sqrt()


def _not_nearer(query: Point, near: Point, far: Point, length: Any) -> list[str]:
    """Nothing if `near` is nearer by more than rounding; otherwise both distances."""
    gaps = [length([abs(x - query[0]), abs(y - query[1])]) for x, y in (near, far)]
    if gaps[1] - gaps[0] > _ROUNDING * max(map(abs, [*query, *near, *far])):
        return []
    return [f"{float(gap):.6g}" for gap in gaps]
