"""The classification course. Each module lists its `EXERCISES` in teaching order."""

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
]
