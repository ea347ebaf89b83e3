"""How far apart two vectors, or two strings, are."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from operator import ne, sub

from .checks import Vector, as_count, as_number, as_vector, check_lengths


def _vectors(a: Vector, b: Vector) -> tuple[Vector, Vector]:
    a, b = as_vector("a", a), as_vector("b", b)
    check_lengths("a", a, "b", b)
    return a, b


def l1_distance(a: Vector, b: Vector) -> float:
    """Σ |aⱼ − bⱼ|, the Manhattan distance.

    >>> l1_distance([0.0, 0.0], [3.0, -4.0])
    7.0
    """
    return minkowski_distance(a, b, 1)


def l2_distance(a: Vector, b: Vector) -> float:
    """√Σ (aⱼ − bⱼ)², the Euclidean distance.

    >>> l2_distance([0.0, 0.0], [3.0, -4.0])
    5.0
    """
    return math.dist(*_vectors(a, b))


def linf_distance(a: Vector, b: Vector) -> float:
    """max |aⱼ − bⱼ|.

    >>> linf_distance([0.0, 0.0], [3.0, -4.0])
    4.0
    """
    return minkowski_distance(a, b, math.inf)


def minkowski_distance(a: Vector, b: Vector, p: float) -> float:
    """(Σ |aⱼ − bⱼ|^p)^(1/p) for p ≥ 1, and its limit, the ℓ∞ distance, for `math.inf`.

    >>> minkowski_distance([0.0, 0.0], [10.0, 9.0], 400)
    10.0
    """
    return minkowski(p)(*_vectors(a, b))


def minkowski(p: float) -> Callable[[Vector, Vector], float]:
    """The ℓp distance as a function that trusts its vectors, for searches that call it often."""
    if as_number("p", p, finite=False) < 1:
        raise ValueError(f"p must be at least 1, not {p!r}")
    return {1: _sum_of_gaps, 2: math.dist, math.inf: _widest_gap}.get(
        p, partial(_root_of_powers, p=p)
    )


def _sum_of_gaps(a: Vector, b: Vector) -> float:
    return math.fsum(map(abs, map(sub, a, b)))


def _widest_gap(a: Vector, b: Vector) -> float:
    return max(map(math.fabs, map(sub, a, b)))


def _root_of_powers(a: Vector, b: Vector, p: float) -> float:
    widest = _widest_gap(a, b)
    if widest == 0:
        return 0.0
    # In units of the widest gap every term is at most 1, so no power overflows.
    return widest * math.pow(math.fsum([(abs(x - y) / widest) ** p for x, y in zip(a, b)]), 1 / p)


def _check_sequences(s: object, t: object) -> None:
    for name, value in ("s", s), ("t", t):
        if not hasattr(value, "__len__"):
            raise ValueError(f"{name} must be a string or a list, not {value!r}")


def hamming_distance(s: Sequence[object], t: Sequence[object]) -> int:
    """The number of positions at which two equally long strings differ.

    >>> hamming_distance("ABCDE", "AGDDF")
    3
    """
    _check_sequences(s, t)
    check_lengths("s", s, "t", t)
    return sum(map(ne, s, t))


def edit_distance(s: Sequence[object], t: Sequence[object]) -> int:
    """The fewest inserts, deletes and replacements that turn s into t.

    >>> edit_distance("ROBOT", "BOT")
    2
    """
    _check_sequences(s, t)
    above = list(range(len(t) + 1))  # above[j] is the distance from s[:i - 1] to t[:j]
    for i, old in enumerate(s, 1):
        row = [i]
        for j, new in enumerate(t, 1):
            row.append(min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (old != new)))
        above = row
    return above[-1]


def ngrams(text: str, n: int) -> set[str]:
    """The n-character substrings of the text, padded with n − 1 "$" on each side.

    >>> sorted(ngrams("BOT", 3))
    ['$$B', '$BO', 'BOT', 'OT$', 'T$$']
    """
    return _ngrams("text", text, n)


def _ngrams(name: str, text: str, n: int) -> set[str]:
    if not isinstance(text, str):
        raise ValueError(f"{name} must be a string, not {text!r}")
    padding = "$" * (as_count("n", n, 1) - 1)
    padded = padding + text + padding
    return {padded[i : i + n] for i in range(len(padded) - n + 1)}


def _overlap(a: set[str], b: set[str]) -> float:
    """|A ∩ B| / |A ∪ B|, and 1.0 for two empty sets."""
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared) if a or b else 1.0


def set_distance(a: set[str], b: set[str]) -> float:
    """The Jaccard distance of two strings that are already cut into n-grams."""
    return 1 - _overlap(a, b)


def jaccard_similarity(s: str, t: str, n: int = 3) -> float:
    """The share of their n-grams that two strings have in common.

    >>> jaccard_similarity("ROBOT", "BOT") == 3 / 9
    True
    """
    return _overlap(_ngrams("s", s, n), _ngrams("t", t, n))


def jaccard_distance(s: str, t: str, n: int = 3) -> float:
    """1 − `jaccard_similarity`.

    >>> round(jaccard_distance("ROBOT", "BOT"), 4)  # 6 / 9
    0.6667
    """
    return set_distance(_ngrams("s", s, n), _ngrams("t", t, n))
