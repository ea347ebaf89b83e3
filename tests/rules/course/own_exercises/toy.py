import numpy as np
from hypothesis import strategies as st
from own_solutions import metrics, tools, toy

from grader.authoring import Exercise, Replacement

number = st.integers(-9, 9)
items = st.tuples(st.lists(number, min_size=2, max_size=5))
pair = st.lists(number.map(float), min_size=2, max_size=2)
table = st.lists(pair, min_size=2, max_size=2).map(np.array)
usual = {"cases": 30, "hints": ["Use a loop."]}

EXERCISES = [
    Replacement(metrics.confusion_matrix),
    Exercise(toy.order, inputs=items, in_place="items", **usual),
    Exercise(toy.top, inputs=items, may_change_arguments=True, helpers=[tools], **usual),
    Exercise(toy.signs, inputs=items, exact_types=True, forbid=["map"], **usual),
    Exercise(toy.gap, inputs=st.tuples(pair, pair), **usual),
    Exercise(toy.pull, inputs=st.tuples(table, pair), arrays=True, **usual),
    Exercise(toy.huge, inputs=st.tuples(st.integers(0, 99)), **usual),
]
