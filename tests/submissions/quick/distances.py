"""A model-written right solution, in an expert's short and fast style."""

from math import dist, inf
from operator import sub


def l1_distance(a, b):
    return sum(map(abs, map(sub, a, b)))


def l2_distance(a, b):
    return dist(a, b)


def linf_distance(a, b):
    return max(map(abs, map(sub, a, b)))


def minkowski_distance(a, b, p):
    return linf_distance(a, b) if p == inf else sum(abs(d) ** p for d in map(sub, a, b)) ** (1 / p)


def hamming_distance(s, t):
    return sum(a != b for a, b in zip(s, t, strict=True))


def edit_distance(s, t):
    row = range(len(t) + 1)
    for i, a in enumerate(s, 1):
        above, row = row, [i]
        for b, diagonal, up in zip(t, above, above[1:]):
            row.append(min(diagonal + (a != b), up + 1, row[-1] + 1))
    return row[-1]


def ngrams(text, n):
    pad = "$" * (n - 1)
    padded = pad + text + pad
    return {padded[i : i + n] for i in range(len(text) + n - 1)}


def jaccard_similarity(s, t, n=3):
    a, b = ngrams(s, n), ngrams(t, n)
    return len(a & b) / len(a | b) if a or b else 1.0


def jaccard_distance(s, t, n=3):
    return 1 - jaccard_similarity(s, t, n)
