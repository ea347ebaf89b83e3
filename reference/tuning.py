"""Choosing the threshold and the class weights on validation data."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping

from .checks import Labels, Vector, as_list, as_number, binary_labels, distinct_labels
from .imbalance import Metric, Ranking
from .library.linear_models import LogisticRegression

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Floors = Mapping[Any, float]


def _best_cut(
    ranking: Ranking, metric: Metric, at_least: Floors | None
) -> tuple[float, float] | None:
    """(the metric's best value, the highest threshold that gives it), if any meets the floors."""
    floors = [(m, as_number(f"at_least[{m!r}]", floor)) for m, floor in (at_least or {}).items()]
    return max(
        (
            (ranking.measure(metric, tau), tau)
            for tau in {math.inf, *ranking.scores}
            if all(ranking.measure(other, tau) >= floor for other, floor in floors)
        ),
        default=None,
    )


def tune_threshold(
    y_true: Labels,
    scores: Vector,
    metric: Metric = "f1",
    *,
    at_least: Floors | None = None,
    positive: Hashable = None,
) -> float:
    """The threshold with the best metric, among those that keep other metrics `at_least` so high.

    Every distinct score is tried, and infinity, which calls nothing positive.

    >>> tune_threshold([0, 1, 0, 1], [1, 2, 3, 4], "recall", at_least={"precision": 0.9})
    4.0
    """
    best = _best_cut(Ranking(y_true, scores, positive), metric, at_least)
    if best is None:
        raise ValueError(f"no threshold reaches at_least={at_least}")
    return best[1]


def tune(
    model: LogisticRegression,
    X_train: Any,
    y_train: Any,
    X_val: Any,
    y_val: Any,
    *,
    metric: Metric = "f1",
    at_least: Floors | None = None,
    class_weights: Iterable[Mapping[Any, float] | str | None] | None = None,
    positive: Hashable = None,
) -> LogisticRegression:
    """A fitted copy of the model, with the `class_weight` and `threshold` that validate best.

    `class_weights` lists the candidates, by default the model's own and "balanced". The first wins
    a tie.
    """
    labels = as_list("y_train", y_train) + as_list("y_val", y_val)
    yes, _ = binary_labels("y_train and y_val", labels, positive)
    # The model's score speaks for the last class. If that is the negative one, turn it round.
    sign = 1 if yes == distinct_labels("y_train", labels)[-1] else -1
    if class_weights is None:
        class_weights = [model.class_weight, "balanced"]
    results = []
    for class_weight in as_list("class_weights", class_weights):
        trial = type(model)(**model.get_params() | {"class_weight": class_weight})
        scores = [sign * z for z in trial.fit(X_train, y_train).decision_function(X_val)]
        if best := _best_cut(Ranking(y_val, scores, positive), metric, at_least):
            value, tau = best
            trial.threshold = tau if sign == 1 else math.nextafter(-tau, math.inf)
            results.append((value, trial))
    if not results:
        raise ValueError(f"no class weight and threshold reach at_least={at_least}")
    return max(results, key=lambda result: result[0])[1]
