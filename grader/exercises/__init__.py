"""The classification course: a folder for each topic, and `shared` for what topics have in common.

In a topic's folder:
    definitions  lists its `EXERCISES` in teaching order.
    inputs       draws cases, and says which of them are fair.
    mistakes     holds small wrong implementations. They never reach students.
    laws         judges answers. Banks carry a copy, so it stands alone and solves nothing.
"""

MODULES = [
    "logistic",
    "linear",
    "multinomial",
    "metrics",
    "imbalance",
    "distances",
    "knn",
    "selection",
    "classifiers",
    "claims",
    "tables",
]
