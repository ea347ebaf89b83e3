"""How far apart two vectors, or two strings, are."""

import math
from collections.abc import Iterator, Sequence
from operator import ne, sub

from .checks import CheckedPoint, Vector, as_count, as_number, as_text, as_vectors, check_lengths


def _gaps(a: Vector, b: Vector) -> Iterator[float]:
    """|aⱼ − bⱼ| for each j."""
    if type(b) is not CheckedPoint:
        a, b = as_vectors("a", a, "b", b)
    return map(abs, map(sub, a, b))


def l1_distance(a: Vector, b: Vector) -> float:
    """Σ |aⱼ − bⱼ|, the Manhattan distance.

    >>> l1_distance([0.0, 0.0], [3.0, -4.0])
    7.0
    """
    return math.fsum(_gaps(a, b))


def l2_distance(a: Vector, b: Vector) -> float:
    """√Σ (aⱼ − bⱼ)², the Euclidean distance.

    >>> l2_distance([0.0, 0.0], [3.0, -4.0])
    5.0
    """
    return math.hypot(*_gaps(a, b))  # √Σ gap², even where a square would round to 0


def linf_distance(a: Vector, b: Vector) -> float:
    """max |aⱼ − bⱼ|.

    >>> linf_distance([0.0, 0.0], [3.0, -4.0])
    4.0
    """
    return max(_gaps(a, b))


NAMED_POWERS = {1: l1_distance, 2: l2_distance, math.inf: linf_distance}


def as_power(p: float) -> float:
    """The p of an ℓp distance, checked."""
    power = as_number("p", p, finite=False)
    if power < 1:
        raise ValueError(f"p must be at least 1, not {p!r}")
    return power


def minkowski_distance(a: Vector, b: Vector, p: float) -> float:
    """(Σ |aⱼ − bⱼ|^p)^(1/p) for p ≥ 1, and its limit, the ℓ∞ distance, for `math.inf`.

    >>> minkowski_distance([0.0, 0.0], [10.0, 9.0], 400)
    10.0
    """
    p = as_power(p)
    if p in NAMED_POWERS:
        return NAMED_POWERS[p](a, b)
    gaps = list(_gaps(a, b))
    unit = max(gaps) or 1.0  # in units of the widest gap, no power overflows
    return unit * math.pow(math.fsum([(gap / unit) ** p for gap in gaps]), 1 / p)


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
    text, n = as_text("text", text), as_count("n", n, 1)
    padded = "$" * (n - 1) + text + "$" * (n - 1)
    return {padded[i : i + n] for i in range(len(padded) - n + 1)}


def overlap(A: set[str], B: set[str]) -> float:
    """|A ∩ B| / |A ∪ B|, and 1.0 for two empty sets."""
    shared = len(A & B)
    return shared / (len(A) + len(B) - shared) if A or B else 1.0


def jaccard_similarity(s: str, t: str, n: int = 3) -> float:
    """The share of their n-grams that two strings have in common.

    >>> jaccard_similarity("ROBOT", "BOT") == 3 / 9
    True
    """
    s, t = as_text("s", s), as_text("t", t)
    return overlap(ngrams(s, n), ngrams(t, n))


def jaccard_distance(s: str, t: str, n: int = 3) -> float:
    """1 − `jaccard_similarity`.

    >>> round(jaccard_distance("ROBOT", "BOT"), 4)  # 6 / 9
    0.6667
    """
    return 1 - jaccard_similarity(s, t, n)
