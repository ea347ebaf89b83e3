"""What the labs share: starting as scripts, sliders, made-up data, and drawing."""

import ast
import math
import random
import re
import sys
from importlib.util import find_spec
from itertools import cycle, pairwise
from pathlib import Path

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"]
MARKERS = "o^s"
FEATURES = ("feature 1", "feature 2")
# A line such as `k = 3  # try 1, 9, 25` gets a slider.
_SETTING = re.compile(r"(?m)^(?P<name>\w+) = (?P<value>.+?) +# try (?P<others>.+)$")

# A kit is not installed: its grader lies beside this folder.
_KIT = Path(__file__).resolve().parent.parent
if (_KIT / "grader").is_dir() and str(_KIT) not in sys.path:
    sys.path.insert(0, str(_KIT))


def run_and_exit(lab):
    """Run the lab's cells one by one on your own functions, as a notebook does."""
    from grader.notebook.labs import run_script

    sys.exit(run_script(Path(lab)))


def with_sliders(code, run):
    """Run a notebook's cell, and again whenever one of its sliders is moved."""
    settings = settings_in(code)
    if not settings or not find_spec("ipywidgets"):
        run(code)
        return
    from IPython.display import display
    from ipywidgets import SelectionSlider

    class Slider(SelectionSlider):
        def __repr__(self):  # what a saved notebook shows in the slider's place
            return f"{self.description} has a slider once this cell is run."

    def rerun(_):
        chosen = {name: slider.value for name, slider in sliders.items()}
        for place, output in zip(places, _outputs(run, with_settings(code, chosen))):
            place.update(output, raw=True)

    look = {"style": {"description_width": "8em"}, "layout": {"width": "36em"}}
    sliders = {
        name: Slider(description=name, value=value, options=stops, continuous_update=False, **look)
        for name, (value, stops) in settings.items()
    }
    for slider in sliders.values():
        slider.observe(rerun, "value")
        display(slider)
    # Ordinary outputs, unlike a widget's, are saved with the notebook and show in any viewer.
    places = [display(output, raw=True, display_id=True) for output in _outputs(run, code)]


def settings_in(code):
    """For each setting of a cell, its value and all the values that its slider stops at."""
    settings = {}
    for line in _SETTING.finditer(code):
        try:
            value, *others = ast.literal_eval(f"[{line['value']}, {line['others']}]")
            settings[line["name"]] = value, sorted({value, *others})
        except (SyntaxError, TypeError, ValueError):
            continue  # a formula, a list or a plain comment has no slider
    return settings


def with_settings(code, chosen):
    """The cell, with these values in place of those that are typed in it."""

    def changed(line):
        name = line["name"]
        return f"{name} = {chosen[name]!r}" if name in chosen else line[0]

    return _SETTING.sub(changed, code)


def _outputs(run, code):
    """The cell's text and its pictures. A blank keeps the place of a picture that failed."""
    from IPython.utils.capture import capture_output

    with capture_output() as captured:
        run(code)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.show()
    pictures = [output.data for output in captured.outputs] or [{"text/plain": ""}]
    return [{"text/plain": captured.stdout + captured.stderr}, *pictures]


def watch_loss(name, losses):
    """Say how a fit's loss changed, and warn if it rose. The first and last loss are enough."""
    first, last = losses[0], losses[-1]
    rises = sum(not after <= before + 1e-9 * abs(before) for before, after in pairwise(losses))
    change = f"from {first:,.2f} to {last:,.2f}"
    if not rises:
        print(f"{name}: the loss goes {change}.")
    elif last <= first:
        print(f"{name}: the loss goes {change}, but ROSE in {rises} of {len(losses) - 1} steps.")
        print("  Those steps overshoot. Lower the learning rate.")
    else:
        print(f"{name}: the loss ROSE, {change}, so this fit has failed.")
        print("  Its steps overshoot. Lower the learning rate, or make the columns smaller.")


def blobs(centres, sizes, spread, seed=0):
    """Rows scattered around each centre, and the number of each row's centre as its label."""
    chance = random.Random(seed)
    y = [label for label, size in enumerate(sizes) for _ in range(size)]
    return [[chance.gauss(value, spread) for value in centres[label]] for label in y], y


def rings(count, seed=0):
    """Points of class 0 around the origin, and more of class 1 in a ring that overlaps them."""
    chance = random.Random(seed)
    y = [int(i % 5 < 3) for i in range(count)]
    polar = [(chance.gauss(1 + label, 0.45), chance.uniform(0, math.tau)) for label in y]
    return [[r * math.cos(angle), r * math.sin(angle)] for r, angle in polar], y


def evenly(low, high, steps=100):
    """Evenly spaced numbers from low to high."""
    return [low + (high - low) * step / steps for step in range(steps + 1)]


def panels(count, title, height=3.4, **options):
    """A new picture with `count` panels side by side."""
    import matplotlib.pyplot as plt

    size = (min(11, 2.5 + 3.5 * count), height)
    figure, axes = plt.subplots(1, count, figsize=size, layout="constrained", **options)
    figure.suptitle(title)
    return axes


def finish(panel, axes, **options):
    """Name the two axes, and add a legend of whatever has a label."""
    panel.set(xlabel=axes[0], ylabel=axes[1], **options)
    if panel.get_legend_handles_labels()[1]:
        panel.legend(fontsize=8)


def draw_curves(panel, across, curves, axes, colours=COLOURS, **options):
    """A line for each name in `curves`. Their dashes differ, so that none can hide another."""
    looks = zip(cycle(colours), cycle(["-", "--", "-.", ":"]), cycle("ox+s"))
    for (name, values), (colour, dashes, marker) in zip(curves.items(), looks):
        marker = marker if len(across) < 20 else ""
        panel.plot(across, values, color=colour, linestyle=dashes, marker=marker, label=name)
    finish(panel, axes, **options)
    if options.get("xscale") == "log":
        panel.set_xticks(across, [f"{value:g}" for value in across])
        panel.minorticks_off()


def draw_points(panel, X, y, names=None, axes=FEATURES, **options):
    """The first two columns of each row, with a colour and a shape for each label."""
    for label in sorted(set(y)):
        across, up = zip(*(x[:2] for x, own in zip(X, y) if own == label))
        style = {"color": COLOURS[label % len(COLOURS)], "marker": MARKERS[label % len(MARKERS)]}
        name = names[label] if names else f"class {label}"
        panel.scatter(across, up, s=26, linewidth=0.4, edgecolor="white", label=name, **style)
    finish(panel, axes, **options)


def draw_regions(panel, classify, X, y, names=None, axes=FEATURES, steps=60, **options):
    """The rows, on a background that is coloured by `classify([across, up])`."""
    from matplotlib.colors import ListedColormap

    across, up = (_grid([x[column] for x in X], steps) for column in (0, 1))
    labels = [[int(classify([a, b])) % len(COLOURS) for a in across] for b in up]
    scale = {"cmap": ListedColormap(COLOURS), "vmin": 0, "vmax": len(COLOURS) - 1}
    panel.pcolormesh(across, up, labels, alpha=0.22, **scale)
    draw_points(panel, X, y, names, axes, **options)


def draw_boundaries(panel, path, X, y, **options):
    """For each [a, b, bias] of the path, the line where a * across + b * up + bias is 0."""
    for step, (a, b, bias) in enumerate(path, 1):
        if size := a * a + b * b:
            across, up, is_last = -bias * a / size, -bias * b / size, step == len(path)
            style = {"color": str(0.85 * (1 - step / len(path))), "lw": 2 if is_last else 0.7}
            name = "boundary" if is_last else "earlier steps" if step == 1 else None
            panel.axline([across, up], [across - b, up + a], label=name, zorder=0, **style)
    xlim, ylim = (_grid([x[column] for x in X], 1) for column in (0, 1))
    draw_points(panel, X, y, xlim=xlim, ylim=ylim, **options)


def draw_bars(panel, groups, series, axes, form="{:.2f}", **options):
    """For each name in `series`, one bar in each group."""
    width = 0.8 / len(series)
    for number, ((name, values), colour) in enumerate(zip(series.items(), cycle(COLOURS))):
        places = [group + (number + 0.5) * width - 0.4 for group in range(len(groups))]
        bars = panel.bar(places, values, width, label=name, color=colour)
        panel.bar_label(bars, fmt=form, fontsize=8 if len(series) < 4 else 6.5)
    panel.set_xticks(range(len(groups)), groups)
    panel.margins(y=0.3)
    panel.set(xlabel=axes[0], ylabel=axes[1], **options)
    panel.legend(fontsize=8, ncols=len(series), loc="upper center")


def draw_folds(panel, folds, labels, title):
    """A bar for each fold, divided by class."""
    places, below = [str(number + 1) for number in range(len(folds))], [0] * len(folds)
    for name, colour in zip(sorted(set(labels)), cycle(COLOURS)):
        counts = [sum(labels[i] == name for i in fold) for fold in folds]
        shown = f" {name}".replace("$", r"\$")  # Matplotlib gives $ and a leading _ a meaning
        panel.bar(places, counts, bottom=below, color=colour, edgecolor="white", label=shown)
        below = [a + b for a, b in zip(below, counts)]
    finish(panel, ("fold", "rows"), title=title, ylim=(0, 1.4 * max(below)))


def draw_matrix(panel, matrix, names):
    """A confusion matrix, with the positive class first in it and in `names`."""
    panel.imshow([[1, 0], [0, 1]], cmap="Blues", vmax=4)
    for row, cells in enumerate([["TP", "FN"], ["FP", "TN"]]):
        for column, cell in enumerate(cells):
            panel.text(column, row, f"{cell}\n{matrix[row][column]:,.0f}", ha="center", va="center")
    panel.set_xticks([0, 1], names)
    panel.set_yticks([0, 1], names)
    finish(panel, ("predicted", "actual"))


def draw_scores(panel, scores, y, names, thresholds):
    """A histogram of each class's scores, and a line for each name in `thresholds`."""
    for label, name in enumerate(names):
        own = [score for score, truth in zip(scores, y) if truth == label]
        panel.hist(own, _grid(scores, 30), color=COLOURS[label], alpha=0.6, label=name)
    for (name, tau), colour in zip(thresholds.items(), cycle(COLOURS[2:])):
        panel.axvline(tau, color=colour, label=name)
    finish(panel, ("score", "rows"))


def draw_roc(panel, curve, points):
    """An ROC curve, with a dot for each name in `points`."""
    panel.plot(*zip(*curve), color="black", label="ROC curve")
    panel.plot([0, 1], [0, 1], ":", color="grey", label="guessing")
    for (name, point), colour, size in zip(points.items(), cycle(COLOURS[2:]), cycle([12, 9, 6])):
        panel.plot(*point, "o", color=colour, markersize=size, label=name)
    finish(panel, ("false positive rate", "true positive rate"))


def draw_nearness(panel, distance):
    """Shade the plane by the distance from the origin, with a line where it is 1."""
    grid = evenly(-1.5, 1.5, 60)
    far = [[distance([0.0, 0.0], [a, b]) for a in grid] for b in grid]
    panel.figure.colorbar(panel.contourf(grid, grid, far, 12, cmap="Blues"), label="distance")
    panel.contour(grid, grid, far, [1], colors="black")
    panel.plot([], [], color="black", label="distance 1")
    finish(panel, FEATURES, aspect="equal")


def draw_neighbours(panel, query, neighbours, X, y, **options):
    """The rows, with a line from the query to each of its neighbours."""
    for number, point in enumerate(neighbours):
        name = None if number else "to a neighbour"
        panel.plot(*zip(query, point), color="grey", lw=0.8, zorder=0, label=name)
    panel.plot(*query, "k*", markersize=12, label="query")
    draw_points(panel, X, y, **options)


def _grid(values, steps):
    margin = 0.05 * (max(values) - min(values))
    return evenly(min(values) - margin, max(values) + margin, steps)
