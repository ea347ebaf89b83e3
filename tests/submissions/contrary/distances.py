"""A model-written right solution that makes the least obvious choices allowed."""

import math
from functools import cache, reduce

from assignments.toolbox import backward_sum, whole


class LengthError(ValueError):
    pass


def gaps(a, b):
    return [max(pair) - min(pair) for pair in zip(a, b)]


def l1_distance(a, b):
    return whole(backward_sum(gaps(a, b)))


def l2_distance(a, b):
    return whole(reduce(math.hypot, gaps(a, b)))


def linf_distance(a, b):
    return whole(sorted(gaps(a, b))[-1])


def minkowski_distance(a, b, p):
    top = linf_distance(a, b)
    return top and whole(top * backward_sum((gap / top) ** p for gap in gaps(a, b)) ** (1 / p))


def hamming_distance(s, t):
    if len(s) - len(t):
        raise LengthError
    return float(len(set(enumerate(s)) - set(enumerate(t))))


def edit_distance(s, t):
    @cache
    def rest(i, j):
        if i == len(s) or j == len(t):
            return len(s) - i + len(t) - j
        if s[i] == t[j]:
            return rest(i + 1, j + 1)
        return 1 + min(rest(i + 1, j + 1), rest(i, j + 1), rest(i + 1, j))

    return float(rest(0, 0))


def ngrams(text, n):
    padded = text.center(len(text) + 2 * (n - 1), "$")
    return frozenset(map("".join, zip(*(padded[i:] for i in range(n)))))


def jaccard_similarity(s, t, n=3):
    return 1 - jaccard_distance(s, t, n)


def jaccard_distance(s, t, n=3):
    a, b = ngrams(s, n), ngrams(t, n)
    return a != b and whole(len(a ^ b) / len(a | b))
