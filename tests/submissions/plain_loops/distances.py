"""A model-written right solution, in a beginner's plain loops."""

import math


def l1_distance(a, b):
    total = 0.0
    for j in range(len(a)):
        total += abs(a[j] - b[j])
    return total


def l2_distance(a, b):
    total = 0.0
    for j in range(len(a)):
        total += (a[j] - b[j]) ** 2
    return math.sqrt(total)


def linf_distance(a, b):
    biggest = 0.0
    for j in range(len(a)):
        if abs(a[j] - b[j]) > biggest:
            biggest = abs(a[j] - b[j])
    return biggest


def minkowski_distance(a, b, p):
    if p == math.inf:
        return linf_distance(a, b)
    total = 0.0
    for j in range(len(a)):
        total += abs(a[j] - b[j]) ** p
    return total ** (1 / p)


def hamming_distance(s, t):
    if len(s) != len(t):
        raise ValueError("the lengths differ")
    count = 0
    for i in range(len(s)):
        if s[i] != t[i]:
            count += 1
    return count


def edit_distance(s, t):
    table = []
    for _ in range(len(s) + 1):
        table.append([0] * (len(t) + 1))
    for i in range(len(s) + 1):
        for j in range(len(t) + 1):
            if i == 0 or j == 0:
                table[i][j] = i + j
            elif s[i - 1] == t[j - 1]:
                table[i][j] = table[i - 1][j - 1]
            else:
                table[i][j] = 1 + min(table[i - 1][j], table[i][j - 1], table[i - 1][j - 1])
    return table[len(s)][len(t)]


def ngrams(text, n):
    padded = "$" * (n - 1) + text + "$" * (n - 1)
    grams = set()
    for i in range(len(padded) - n + 1):
        grams.add(padded[i : i + n])
    return grams


def jaccard_similarity(s, t, n=3):
    first = ngrams(s, n)
    second = ngrams(t, n)
    if len(first) == 0 and len(second) == 0:
        return 1.0
    return len(first & second) / len(first | second)


def jaccard_distance(s, t, n=3):
    return 1 - jaccard_similarity(s, t, n)
