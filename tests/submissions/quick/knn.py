"""A model-written right solution, in an expert's short and fast style."""

from collections import Counter
from heapq import nsmallest
from statistics import fmean, mode


def nearest_neighbors(X, query, k, distance):
    return nsmallest(k, range(len(X)), key=lambda i: distance(X[i], query))


def knn_classify(X, y, query, k, distance):
    return mode(y[i] for i in nearest_neighbors(X, query, k, distance))


def knn_regress(X, y, query, k, distance):
    return fmean(y[i] for i in nearest_neighbors(X, query, k, distance))


def knn_proba(X, y, query, k, distance):
    votes = Counter(y[i] for i in nearest_neighbors(X, query, k, distance))
    return {label: count / k for label, count in votes.items()}


def weighted_knn_proba(X, y, query, k, distance):
    near = nsmallest(k, zip((distance(x, query) for x in X), y))
    votes = Counter(label for d, label in near if d == 0)
    if not votes:
        for d, label in near:
            votes[label] += 1 / d
    return {label: vote / votes.total() for label, vote in votes.items()}
