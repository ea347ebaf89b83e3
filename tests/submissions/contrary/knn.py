"""A model-written right solution that makes the least obvious choices allowed."""

from collections import Counter, defaultdict

from assignments.toolbox import backward_sum, last_best, shuffled, whole


def nearest_neighbors(X, query, k, distance):
    return tuple(sorted(shuffled(range(len(X))), key=lambda i: distance(query, X[i]))[:k])


def knn_classify(X, y, query, k, distance):
    labels = [y[i] for i in nearest_neighbors(X, query, k, distance)]
    return last_best(labels, labels.count)


def knn_regress(X, y, query, k, distance):
    return whole(backward_sum(y[i] / k for i in nearest_neighbors(X, query, k, distance)))


def knn_proba(X, y, query, k, distance):
    proba = Counter(dict.fromkeys(reversed(y), 0))
    for i in nearest_neighbors(X, query, k, distance):
        proba[y[i]] += 1 / k
    return proba


def weighted_knn_proba(X, y, query, k, distance):
    near = nearest_neighbors(X, query, k, distance)
    gaps = [distance(query, X[i]) for i in near]
    weights = [gaps[0] / gap if gap else 1 for gap in gaps]
    total = backward_sum(weights)
    proba = defaultdict(int, dict.fromkeys(y, 0))
    for i, weight in zip(near, weights):
        proba[y[i]] += weight / total
    return proba
