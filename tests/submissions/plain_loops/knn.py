"""A model-written right solution, in a beginner's plain loops."""


def nearest_neighbors(X, query, k, distance):
    pairs = []
    for i in range(len(X)):
        pairs.append((distance(X[i], query), i))
    pairs.sort()
    indices = []
    for pair in pairs[:k]:
        indices.append(pair[1])
    return indices


def count_votes(y, indices):
    counts = {}
    for i in indices:
        counts[y[i]] = counts.get(y[i], 0) + 1
    return counts


def shares(votes):
    total = sum(votes.values())
    proba = {}
    for label in votes:
        proba[label] = votes[label] / total
    return proba


def knn_classify(X, y, query, k, distance):
    counts = count_votes(y, nearest_neighbors(X, query, k, distance))
    best_label = None
    best_count = 0
    for label in counts:
        if counts[label] > best_count:
            best_label = label
            best_count = counts[label]
    return best_label


def knn_regress(X, y, query, k, distance):
    total = 0.0
    for i in nearest_neighbors(X, query, k, distance):
        total += y[i]
    return total / k


def knn_proba(X, y, query, k, distance):
    return shares(count_votes(y, nearest_neighbors(X, query, k, distance)))


def weighted_knn_proba(X, y, query, k, distance):
    exact = []
    votes = {}
    for i in nearest_neighbors(X, query, k, distance):
        d = distance(X[i], query)
        if d == 0:
            exact.append(i)
        else:
            votes[y[i]] = votes.get(y[i], 0) + 1 / d
    if len(exact) > 0:
        return shares(count_votes(y, exact))
    return shares(votes)
