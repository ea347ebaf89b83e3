"""The working for `imbalance`."""

from itertools import pairwise

from grader.answers import close
from grader.exercises.logistic import working as plain
from grader.exercises.shared import Stages
from grader.exercises.shared.numbers import Matrix, Vector
from reference import imbalance, metrics


def _counts(y_true: list[int], scores: Vector, taus: Vector) -> Stages:
    """At each threshold."""
    above = [[label for label, score in zip(y_true, scores) if score >= tau] for tau in taus]
    return {"FP": [each.count(0) for each in above], "TP": [each.count(1) for each in above]}


def _rates(metric: str, y_true: list[int], scores: Vector, taus: Vector) -> Vector:
    measure = getattr(metrics, metric)
    return [measure(y_true, imbalance.apply_threshold(scores, tau)) for tau in taus]


def roc_curve(y_true: list[int], scores: Vector) -> Stages:
    taus = sorted(set(scores), reverse=True)
    sizes = {"N, negatives": y_true.count(0), "P, positives": y_true.count(1)}
    is_clear = 1 < min(sizes.values()) < max(sizes.values())
    return {"thresholds": taus} | _counts(y_true, scores, taus) | sizes if is_clear else {}


def roc_auc(y_true: list[int], scores: Vector) -> Stages:
    if not (curve := roc_curve(y_true, scores)):
        return {}
    points = imbalance.roc_curve(y_true, scores)
    return {
        "thresholds": curve["thresholds"],
        "FPR, from 0": [x for x, _ in points],
        "TPR, from 0": [y for _, y in points],
        "strips' areas": [(b[0] - a[0]) * (a[1] + b[1]) / 2 for a, b in pairwise(points)],
    }


def best_threshold(y_true: list[int], scores: Vector, candidates: Vector, metric: str) -> Stages:
    f1, accuracy = (_rates(each, y_true, scores, candidates) for each in ("f1_score", "accuracy"))
    if close(sorted(f1), sorted(accuracy)):  # one would be taken for the other
        return {}
    values = f1 if metric == "f1" else accuracy
    labels = [imbalance.apply_threshold(scores, tau) for tau in candidates]
    return {"predictions": labels} | _counts(y_true, scores, candidates) | {metric: values}


def threshold_at_specificity(
    y_true: list[int], scores: Vector, candidates: Vector, min_specificity: float
) -> Stages:
    specificities = _rates("specificity", y_true, scores, candidates)
    return {
        "predictions": [imbalance.apply_threshold(scores, tau) for tau in candidates],
        "specificity": specificities,
        "sensitivity": _rates("sensitivity", y_true, scores, candidates),
        "qualifying": [tau for tau, s in zip(candidates, specificities) if s >= min_specificity],
    }


def balanced_class_weights(y: list[int]) -> Stages:
    return {"n": len(y), "n_0": y.count(0), "n_1": y.count(1)}


def weighted_nll(w: Vector, X: Matrix, y: list[int], class_weights: Vector) -> Stages:
    stages = plain.nll(w, X, y)
    weighted = [class_weights[label] * cost for label, cost in zip(y, stages["costs"])]
    return stages | {"weighted costs": weighted}


def weighted_nll_gradient(w: Vector, X: Matrix, y: list[int], class_weights: Vector) -> Stages:
    stages = plain.nll_gradient(w, X, y)
    del stages["each row's share"]
    weighted = [class_weights[label] * error for label, error in zip(y, stages["errors"])]
    return stages | {"weighted errors": weighted}


def fit_weighted_logistic(X: Matrix, y: list[int], class_weights: Vector) -> Stages:
    return plain.first_steps(
        lambda w: imbalance.weighted_nll(w, X, y, class_weights),
        lambda w: imbalance.weighted_nll_gradient(w, X, y, class_weights),
        imbalance.fit_weighted_logistic(X, y, class_weights),
        sum(class_weights[label] for label in y),
    )
