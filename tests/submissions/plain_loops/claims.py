def squared_error_is_not_convex(x, label):
    if label == 1:
        return [-1 / x, -7 / x]
    return [1 / x, 7 / x]


def least_squares_is_fooled(n):
    xs = []
    y = []
    for i in range(n - 1):
        xs.append(i)
        y.append(1 if i > n / 2 else 0)
    xs.append(30 * n)
    y.append(1)
    return xs, y


def accurate_but_useless(n):
    y_true = [0] * n
    for i in range(n // 100):
        y_true[i] = 1
    return y_true, [0] * n


def good_test_false_alarms(limit):
    false_alarms = 1
    while 99 / (99 + false_alarms) >= limit:
        false_alarms *= 2
    return [[99, 1], [false_alarms, 99 * false_alarms]]


def ranks_well_labels_badly(n):
    y_true = []
    scores = []
    for i in range(n):
        y_true.append(0 if i < n // 2 else 1)
        scores.append(i - n)
    return y_true, scores


def distances_disagree(query):
    points = []
    for across, up in [(0, -1), (-0.8, 0.3), (0.7, 0.7)]:
        points.append((query[0] + across, query[1] + up))
    return points


def units_change_the_neighbor(factor):
    if factor > 1:
        return (1, 1), (3, 1), (1, 4)
    return (1, 1), (1, 3), (4, 1)


def k_changes_the_vote(k):
    xs = []
    y = []
    for i in range(1, k + 3):
        xs.append(i if i % 2 else -i)
        y.append(1 if 1 < i <= k // 2 + 2 else 0)
    return xs, y
