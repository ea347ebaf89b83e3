import math

from .tools import largest


def order(items):
    items.sort()


def top(items):
    return largest(items)


def signs(items):
    return [item > 0 for item in items]


def gap(a, b):
    return math.dist(a, b)


def pull(X, r):
    return X.T @ r


def huge(n):
    return 10_000_000 + n**20
