"""A model-written right solution, in an expert's short and fast style."""


def squared_error_is_not_convex(x, label):
    return 0, (5 - 10 * label) / x


def least_squares_is_fooled(n):
    return [0] * (n - 2) + [1, 100], [0] * (n - 2) + [1, 1]


def accurate_but_useless(n):
    return [1] + [0] * (n - 1), [0] * n


def good_test_false_alarms(limit):
    return [[1, 0], [1000, 99000]]


def ranks_well_labels_badly(n):
    y = [1] + [0] * (n - 1)
    return y, y


def distances_disagree(query):
    return [[query[0] + a, query[1] + b] for a, b in ((10, 0), (8, 3), (7, 7))]


def units_change_the_neighbor(factor):
    return [0, 0], *sorted([[1, 0], [0, factor**0.5]], key=sum)


def k_changes_the_vote(k):
    return list(range(k + 2)), [0, 1] * (k // 2) + [1, 0, 0]
