"""Pictures of classifiers. This is the only module that needs matplotlib (the `plots` extra).

Each `plot_` function draws on the axes that you pass:

    import matplotlib.pyplot as plt
    plot_roc(plt.gca(), y_true, scores, tau=-1.5)
    plt.show()

`python -m reference.plots docs/lessons/pictures` redraws the lessons' pictures.
"""

import argparse
import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

try:
    from matplotlib.axes import Axes
    from matplotlib.colors import ListedColormap
    from matplotlib.figure import Figure
    from PIL import Image
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "reference.plots needs matplotlib: install it, or this package's `plots` extra",
        name=error.name,
    ) from error

from . import datasets
from .checks import Labels, Matrix, Vector, as_count, as_matrix, distinct_labels, labels_for
from .classifiers import TunedLogisticClassifier
from .imbalance import Ranking, best_threshold, roc_auc, roc_curve
from .knn import knn_classify
from .library.neighbors import KNNClassifier
from .linalg import dot
from .linear import fit_least_squares, fit_one_vs_rest
from .logistic import (
    add_bias,
    fit_logistic,
    gradient_descent,
    nll,
    nll_gradient,
    sigmoid,
)
from .metrics import accuracy, confusion
from .multinomial import class_probabilities, class_scores, fit_multinomial
from .search import minkowski
from .selection import accuracy_by_k, k_fold

# The Okabe–Ito colours, which colour-blind readers can tell apart. Classes differ in shape too.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = "o^sDvP"
GUIDE: dict[str, Any] = {"color": "gray", "linestyle": ":", "linewidth": 1}


def _scores(w: Vector, X: Matrix) -> list[float]:
    return [dot(w, x) for x in X]


def _grid(low: float, high: float, count: int = 200) -> list[float]:
    return [low + (high - low) * i / (count - 1) for i in range(count)]


def _padded(values: Vector) -> tuple[float, float]:
    margin = 0.05 * (max(values) - min(values)) or 1.0
    return min(values) - margin, max(values) + margin


def _classes(y: Labels) -> list[Hashable]:
    classes = distinct_labels("y", y)
    if len(classes) > len(COLORS):
        raise ValueError(f"y has {len(classes)} classes, but a plot has room for {len(COLORS)}")
    return classes


def _legend(ax: Axes, loc: Any = "best", **layout: Any) -> None:
    # Labels are the caller's text, but matplotlib would hide "_other" and typeset "$5 to $10".
    named = [line for line in ax.lines if not str(line.get_label()).startswith("_child")]
    legend = ax.legend(named, [""] * len(named), loc=loc, fontsize="small", **layout)
    for text, line in zip(legend.get_texts(), named):
        text.set(text=line.get_label(), parse_math=False)


def plot_sigmoid(ax: Axes) -> None:
    """The sigmoid, with the point where a score of 0 meets a probability of 0.5."""
    scores = _grid(-8, 8)
    ax.plot(scores, [sigmoid(z) for z in scores], color=COLORS[0])
    ax.axhline(0.5, **GUIDE)
    ax.axvline(0, **GUIDE)
    ax.text(-7.8, 0.56, "score < 0: predict 0")
    ax.text(7.8, 0.4, "score ≥ 0: predict 1", ha="right")
    ax.set(xlabel="score z", ylabel="sigmoid(z)", yticks=_grid(0, 1, 5))


def plot_linear_and_logistic(ax: Axes, X: Matrix, y: list[int]) -> None:
    """Both fits to labels 0 and 1, where X has one column and no bias."""
    values = [x for (x,) in as_matrix("X", X, width=1)]
    xs = _grid(*_padded(values))
    rows, along = add_bias(X), add_bias([[x] for x in xs])
    line = _scores(fit_least_squares(rows, y), along)
    curve = [sigmoid(z) for z in _scores(fit_logistic(rows, y), along)]
    ax.plot(xs, line, "--", color=COLORS[1], label="least squares")
    ax.plot(xs, curve, color=COLORS[0], label="logistic regression")
    ax.plot(values, y, "|", color="black", alpha=0.3)
    ax.axhline(0.5, **GUIDE)
    ax.set(ylabel="label, and each model's output", yticks=[0, 0.5, 1])
    _legend(ax, (0.02, 0.66))


def plot_class_curves(
    ax: Axes, outputs: Callable[[float], Vector], X: Matrix, y: list[int]
) -> None:
    """A curve for each class over X's one column, with the rows as ticks and the winner shaded.

    `outputs(x)` gives a score or a probability for each class; the labels `y` count from 0.
    """
    values, y = [x for (x,) in as_matrix("X", X, width=1)], labels_for(X, y)
    xs = _grid(*_padded(values), 400)
    heights = [outputs(x) for x in xs]
    floor = ax.get_xaxis_transform()
    for c, _ in enumerate(_classes(range(len(heights[0])))):
        ax.plot(xs, [row[c] for row in heights], color=COLORS[c], label=f"class {c}")
        own = [x for x, label in zip(values, y) if label == c]
        ax.plot(own, [0.04] * len(own), "|", color=COLORS[c], transform=floor)
        wins = [row[c] == max(row) for row in heights]
        ax.fill_between(xs, 0, 1, where=wins, color=COLORS[c], alpha=0.1, lw=0, transform=floor)
    ax.margins(x=0, y=0.12)
    _legend(ax, "lower center", bbox_to_anchor=(0.5, 1), ncols=len(COLORS), frameon=False)


def plot_losses(ax: Axes, histories: Mapping[str, Vector]) -> None:
    """One named curve for each history of losses."""
    for i, (name, losses) in enumerate(histories.items()):
        ax.plot(losses, color=COLORS[i % len(COLORS)], label=name)
    ax.set(xlabel="step", ylabel="loss")
    _legend(ax)


def plot_confusion_matrix(
    ax: Axes, y_true: Labels, y_pred: Labels, *, positive: Hashable = None
) -> None:
    """The four counts, with the positive class first."""
    counts = confusion(y_true, y_pred, positive=positive)
    ax.imshow([[0, 1], [1, 0]], cmap=ListedColormap(COLORS[:2]), alpha=0.2)
    for row, (names, cells) in enumerate(zip([("TP", "FN"), ("FP", "TN")], counts.matrix())):
        for column, (name, count) in enumerate(zip(names, cells)):
            ax.text(column, row, f"{name}\n{count}", ha="center", va="center", size="x-large")
    for axis, name in [(ax.xaxis, "predicted"), (ax.yaxis, "actual")]:
        axis.set_ticks([0, 1], [f"{name} {label}" for label in counts.labels], parse_math=False)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)


def plot_roc(
    ax: Axes, y_true: Labels, scores: Vector, tau: float | None = None, *, positive: Hashable = None
) -> None:
    """The ROC curve and its area, with the point that the threshold `tau` gives."""
    across, up = zip(*roc_curve(y_true, scores, positive=positive))
    area = roc_auc(y_true, scores, positive=positive)
    ax.plot(across, up, color=COLORS[0], label=f"AUC = {area:.3f}")
    ax.fill_between(across, up, color=COLORS[0], alpha=0.1, lw=0)
    ax.plot([0, 1], [0, 1], label="guessing", **GUIDE)
    if tau is not None:
        at = Ranking(y_true, scores, positive).confusion(tau)
        ax.plot(1 - at.specificity(), at.sensitivity(), "o", c=COLORS[1], label=f"τ = {tau:.3g}")
    ax.set(xlabel="false positive rate", ylabel="true positive rate", aspect="equal")
    _legend(ax, "lower right")


def plot_threshold_metrics(
    ax: Axes, y_true: Labels, scores: Vector, tau: float | None = None, *, positive: Hashable = None
) -> None:
    """Four metrics at every threshold, with a line at `tau`."""
    ranking = Ranking(y_true, scores, positive)
    taus = sorted(set(ranking.scores), reverse=True)
    for metric, color in zip(["sensitivity", "specificity", "precision", "f1"], COLORS):
        values = [ranking.measure(metric, threshold) for threshold in taus]
        ax.step(taus, values, where="post", color=color, label=metric.capitalize())
    if tau is not None:
        ax.axvline(tau, label=f"τ = {tau:.3g}", **GUIDE)
    ax.set(xlabel="threshold τ on the score", ylabel="value of the metric")
    _legend(ax, "center left")


def plot_regions(
    ax: Axes, predict: Callable[[Any], Labels], X: Matrix, y: Labels, *, resolution: int = 150
) -> None:
    """Rows of two features, over the regions that a fitted model's `predict` gives each class.

    `predict` is called once, on a grid of `resolution` by `resolution` points.
    """
    rows, y = as_matrix("X", X, width=2), labels_for(X, y)
    side, classes = as_count("resolution", resolution, 2), _classes(y)
    xs, ys = (_grid(*_padded(column), side) for column in zip(*rows))
    guesses = list(predict([[across, up] for up in ys for across in xs]))
    for c, name in enumerate(classes):
        wins = [float(guess == name) for guess in guesses]
        region = [wins[start : start + side] for start in range(0, len(wins), side)]
        ax.contourf(xs, ys, region, levels=[0.5, 1.5], colors=[COLORS[c]], alpha=0.2)
        across, up = zip(*[row for row, label in zip(rows, y) if label == name])
        ax.plot(across, up, MARKERS[c], color=COLORS[c], markersize=3.5, label=str(name))
    _legend(ax)


def _figure(width: float, height: float = 3.3, panels: int = 1) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, list(figure.subplots(1, panels, squeeze=False, sharey=True)[0])


def _model_pictures() -> Iterator[tuple[str, Figure]]:
    figure, [ax] = _figure(5.5, 3)
    plot_sigmoid(ax)
    yield "sigmoid", figure

    X, y = datasets.mixture()
    rows, n, histories = add_bias(X), len(X), {}
    for verdict, rate in [("too small", 0.03), ("about right", 1.0), ("too large", 3.0)]:
        path = [[0.0, 0.0, 0.0]]
        for _ in range(30):
            path += [gradient_descent(partial(nll_gradient, X=rows, y=y), path[-1], rate / n, 1)]
        histories[f"rate {rate:g} / n: {verdict}"] = [nll(w, rows, y) for w in path]
    figure, [ax] = _figure(6)
    plot_losses(ax, histories)
    yield "losses", figure

    X, y = datasets.credit_default()
    figure, [ax] = _figure(6)
    plot_linear_and_logistic(ax, [row[:1] for row in X], y)
    ax.set(xlabel="card balance")
    yield "linear-vs-logistic", figure

    X, y = datasets.three_classes()
    lines, softmax = fit_one_vs_rest(add_bias(X), y, 3), fit_multinomial(add_bias(X), y, 3)
    for name, quantity, outputs in [
        ("masking", "least-squares output", lambda x: class_scores(lines, [x, 1])),
        ("softmax", "probability", lambda x: class_probabilities(softmax, [x, 1])),
    ]:
        figure, [ax] = _figure(6)
        plot_class_curves(ax, outputs, X, y)
        ax.set(xlabel="x (ticks: training rows; shading: predicted class)", ylabel=quantity)
        yield name, figure


def _metric_pictures() -> Iterator[tuple[str, Figure]]:
    figure, [ax] = _figure(3.6, 3)
    plot_confusion_matrix(ax, [1] * 7 + [0] * 43, [1] * 3 + [0] * 4 + [1] * 6 + [0] * 37)
    yield "confusion-matrix", figure

    X, y = datasets.credit_default()
    X_val, y_val = datasets.credit_default(seed=1)
    scores = _scores(fit_logistic(add_bias(X), y), add_bias(X_val))
    tau = best_threshold(y_val, scores, scores, "f1")
    for name, plot, width in [("roc", plot_roc, 3.9), ("thresholds", plot_threshold_metrics, 6)]:
        figure, [ax] = _figure(width, 3.8)
        plot(ax, y_val, scores, tau)
        ax.set_title("Card defaults, with τ chosen for the best F1", size="medium")
        yield name, figure


def _distance_pictures(resolution: int) -> Iterator[tuple[str, Figure]]:
    norms = {"ℓ1": minkowski(1), "ℓ2": minkowski(2), "ℓ∞": minkowski(math.inf)}
    figure, axes = _figure(7.5, 2.8, panels=3)
    rays = [(math.cos(angle), math.sin(angle)) for angle in _grid(0, math.tau, 201)]
    for ax, (name, distance) in zip(axes, norms.items()):
        outline = [[part / distance(ray, (0, 0)) for part in ray] for ray in rays]
        ax.plot(*zip(*outline), color=COLORS[0])
        ax.plot(0, 0, "+", color="black")
        ax.set(title=f"{name} = 1", aspect="equal", xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    yield "unit-circles", figure

    X, y = datasets.mixture(12, seed=2)

    def nearest(name: str, queries: Matrix) -> list[int]:
        return [knn_classify(X, y, query, 1, norms[name]) for query in queries]

    figure, axes = _figure(9, 3.1, panels=3)
    for ax, name in zip(axes, norms):
        plot_regions(ax, partial(nearest, name), X, y, resolution=2 * resolution)
        ax.set(title=f"{name}, k = 1", aspect="equal", xticks=[], yticks=[])
        ax.legend().remove()
    yield "knn-by-distance", figure


def _knn_pictures(resolution: int) -> Iterator[tuple[str, Figure]]:
    def compare(models: Mapping[str, Any], X: Matrix, y: Labels, **style: Any) -> Figure:
        figure, axes = _figure(9, 3 if len(models) > 2 else 3.6, panels=len(models))
        for ax, (title, model) in zip(axes, models.items()):
            plot_regions(ax, model.predict, X, y, resolution=resolution)
            ax.set(title=title, **style)
            ax.label_outer()
            ax.legend().remove()
        _legend(axes[-1], "upper left", bbox_to_anchor=(1, 1), frameon=False)
        return figure

    X, y = datasets.mixture()
    by_k = {f"k = {k}": KNNClassifier(k, scale=False).fit(X, y) for k in (1, 15, 101)}
    yield "knn-by-k", compare(by_k, X, y, xticks=[], yticks=[])

    tuned = TunedLogisticClassifier("accuracy").fit(X, y, *datasets.mixture(seed=1))
    both = {"kNN, k = 15": KNNClassifier(15).fit(X, y), "logistic regression": tuned}
    yield "classifiers", compare(both, X, y, xticks=[], yticks=[])

    ks = [1, 3, 5, 7, 11, 15, 21, 31, 45, 71, 101]
    trained = [accuracy(y, KNNClassifier(k, scale=False).fit(X, y).predict(X)) for k in ks]
    held_out = accuracy_by_k(X, y, ks, k_fold(len(X), 5), math.dist)
    figure, [ax] = _figure(6)
    ax.plot(ks, trained, "^--", color=COLORS[1], label="on the training rows")
    ax.plot(ks, [held_out[k] for k in ks], "o-", color=COLORS[0], label="cross-validated, 5 folds")
    ax.set(xscale="log", xlabel="k", ylabel="accuracy")
    ax.set_xticks(ks, list(map(str, ks)))
    ax.minorticks_off()
    _legend(ax)
    yield "choosing-k", figure

    # As many of each class, so that the picture is about scaling and not about imbalance.
    X, y = datasets.credit_default()
    X = [row for label in (0, 1) for row in [x for x, c in zip(X, y) if c == label][:60]]
    outcomes = ["paid"] * 60 + ["unpaid"] * 60
    titles = {"raw columns, k = 5": False, "standardised columns, k = 5": True}
    models = {title: KNNClassifier(5, scale).fit(X, outcomes) for title, scale in titles.items()}
    yield "scaling", compare(models, X, outcomes, xlabel="card balance", ylabel="income")


def lesson_pictures(resolution: int = 200) -> Iterator[tuple[str, Figure]]:
    """Each picture of the lessons, with its name. `resolution` is as in `plot_regions`."""
    yield from _model_pictures()
    yield from _metric_pictures()
    yield from _distance_pictures(resolution)
    yield from _knn_pictures(resolution)


def main(arguments: Sequence[str] | None = None) -> None:
    """Write the lessons' pictures into a folder."""
    parser = argparse.ArgumentParser("python -m reference.plots", description=main.__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--resolution", type=int, default=200, help="grid points along a side")
    options = parser.parse_args(arguments)
    try:
        as_count("--resolution", options.resolution, 2)
        options.folder.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    for name, figure in lesson_pictures(options.resolution):
        path = options.folder / f"{name}.png"
        figure.savefig(path, dpi=100)
        # A palette makes the file a third of the size.
        with Image.open(path) as picture:
            picture.convert("RGB").quantize(255).save(path, optimize=True)
        print(path)


if __name__ == "__main__":
    main()
