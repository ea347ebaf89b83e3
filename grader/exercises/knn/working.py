"""The working for `knn`. Where a tie leaves a choice of neighbours, none is shown."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from grader.exercises.shared import Stages

Distance = Callable[[Any, Any], float]


def nearest_neighbors(X: list[Any], query: Any, k: int, distance: Distance) -> Stages:
    gaps = [distance(point, query) for point in X]
    if len(set(gaps)) < len(gaps) or not 1 < k < len(X):
        return {}
    return {"distances": gaps, "nearest first": sorted(range(len(X)), key=gaps.__getitem__)}


def _neighbours(X: list[Any], query: Any, k: int, distance: Distance) -> Stages:
    stages = nearest_neighbors(X, query, k, distance)
    return stages and {"distances": stages["distances"], "k nearest": stages["nearest first"][:k]}


def knn_classify(X: list[Any], y: list[Any], query: Any, k: int, distance: Distance) -> Stages:
    if not (stages := _neighbours(X, query, k, distance)):
        return {}
    labels = [y[i] for i in stages["k nearest"]]
    return stages | {"their labels": labels, "[label, votes]": Counter(labels)}


def knn_regress(X: list[Any], y: list[float], query: Any, k: int, distance: Distance) -> Stages:
    stages = _neighbours(X, query, k, distance)
    return stages and stages | {"their values": [y[i] for i in stages["k nearest"]]}


def knn_proba(X: list[Any], y: list[Any], query: Any, k: int, distance: Distance) -> Stages:
    return knn_classify(X, y, query, k, distance)


def weighted_knn_proba(
    X: list[Any], y: list[Any], query: Any, k: int, distance: Distance
) -> Stages:
    stages = _neighbours(X, query, k, distance)
    if not stages or 0 in stages["distances"]:
        return {}
    weights = [1 / stages["distances"][i] for i in stages["k nearest"]]
    labels = [y[i] for i in stages["k nearest"]]
    return stages | {"their labels": labels, "their weights": weights, "total": sum(weights)}
