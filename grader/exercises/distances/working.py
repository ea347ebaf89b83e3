"""The working for `distances`."""

import math

from grader.exercises.shared import Stages
from grader.exercises.shared.numbers import Vector
from reference import distances


def l1_distance(a: Vector, b: Vector) -> Stages:
    differences = [one - other for one, other in zip(a, b)]
    return {"differences": differences, "absolute values": list(map(abs, differences))}


def l2_distance(a: Vector, b: Vector) -> Stages:
    differences = l1_distance(a, b)["differences"]
    squares = [each**2 for each in differences]
    return {"differences": differences, "squares": squares, "their sum": sum(squares)}


def linf_distance(a: Vector, b: Vector) -> Stages:
    return l1_distance(a, b)


def minkowski_distance(a: Vector, b: Vector, p: float) -> Stages:
    if p == math.inf:
        return l1_distance(a, b)
    gaps = l1_distance(a, b)["absolute values"]
    powers = [gap**p for gap in gaps]
    return {"absolute gaps": gaps, "to the power p": powers, "their sum": sum(powers)}


def edit_distance(s: str, t: str) -> Stages:
    table = [
        [distances.edit_distance(s[:i], t[:j]) for j in range(len(t) + 1)]
        for i in range(len(s) + 1)
    ]
    return {"s[:i] to t[:j]": table} if min(len(s), len(t)) > 1 else {}


def ngrams(text: str, n: int) -> Stages:
    padded = text.center(len(text) + 2 * (n - 1), "$")
    starts = range(len(padded) - n + 1)
    return {"padded": padded, "starts": list(starts)} if text and n > 1 else {}


def jaccard_similarity(s: str, t: str, n: int = 3) -> Stages:
    of_s, of_t = distances.ngrams(s, n), distances.ngrams(t, n)
    return {
        "n-grams of s": of_s,
        "n-grams of t": of_t,
        "shared": len(of_s & of_t),
        "in either": len(of_s | of_t),
    }


def jaccard_distance(s: str, t: str, n: int = 3) -> Stages:
    return jaccard_similarity(s, t, n) | {"similarity": distances.jaccard_similarity(s, t, n)}
