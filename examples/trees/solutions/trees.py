import math
from collections import Counter


def entropy(labels):
    shares = [count / len(labels) for count in Counter(labels).values()]
    return sum(p * math.log2(1 / p) for p in shares)


def information_gain(labels, groups):
    remaining = 0.0
    for group in dict.fromkeys(groups):
        members = [label for label, g in zip(labels, groups) if g == group]
        remaining += len(members) / len(labels) * entropy(members)
    return entropy(labels) - remaining
