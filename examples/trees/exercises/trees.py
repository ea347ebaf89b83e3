import math

from hypothesis import strategies as st
from solutions.trees import entropy, information_gain

from grader.authoring import Check, Exercise

label = st.sampled_from("abcd")
rows = st.lists(st.tuples(label, st.integers(0, 2)), min_size=1, max_size=30)


def in_nats(labels):
    return entropy(labels) * math.log(2)


def unweighted(labels, groups):
    parts = [[y for y, g in zip(labels, groups) if g == group] for group in set(groups)]
    return entropy(labels) - sum(map(entropy, parts)) / len(parts)


EXERCISES = [
    Exercise(
        entropy,
        inputs=st.tuples(st.lists(label, min_size=2, max_size=30)),
        always_try=[(["a", "b"],)],
        checks=[Check("handles a single label", always_try=[(["a"],), ([7, 7, 7],)])],
        mistakes={in_nats: "This uses the natural logarithm. Entropy is in bits: use log2."},
        hints=["Count each label first.", "A label's share is its count over len(labels)."],
    ),
    Exercise(
        information_gain,
        inputs=rows.map(lambda pairs: ([y for y, _ in pairs], [g for _, g in pairs])),
        always_try=[(["a", "b", "b"], [0, 0, 1])],
        mistakes={unweighted: "Every group counts the same here. Weight each by its size."},
        hints=["Collect the labels of each group.", "Call `entropy` on each collection."],
        needs=["trees.entropy"],
    ),
]
