"""Five of the course's exercises, with few cases and small budgets, so that the tests are quick."""

from hypothesis import strategies as st

from grader.authoring import Exercise
from reference import imbalance, logistic, metrics

_SMALL = {"cases": 20, "cpu_seconds": 0.5}
_NUMBERS = st.integers(-3000, 3000).map(lambda n: n / 1000)
_PAIRS = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1)), min_size=1, max_size=12)
_LABELS = _PAIRS.map(lambda pairs: tuple(map(list, zip(*pairs))))
_VECTORS = st.lists(_NUMBERS, min_size=2, max_size=2)

EXERCISES = [
    Exercise(metrics.accuracy, inputs=_LABELS, always_try=[([1], [1])], **_SMALL),
    Exercise(metrics.error_rate, inputs=_LABELS, always_try=[([1], [0])], **_SMALL),
    Exercise(logistic.sigmoid, inputs=st.tuples(_NUMBERS), **_SMALL),
    Exercise(
        logistic.predict_proba,
        inputs=st.tuples(_VECTORS, _VECTORS),
        needs=["logistic.sigmoid"],
        **_SMALL,
    ),
    Exercise(imbalance.apply_threshold, inputs=st.tuples(_VECTORS, _NUMBERS), **_SMALL),
]
