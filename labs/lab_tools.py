"""What the labs share: starting as a script, made-up data, drawing, and reading a table."""

import argparse
import csv
import math
import random
import sys
from collections import Counter
from pathlib import Path

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"]
MARKERS = "o^s"
# So that plain loops finish well within a minute.
MAX_ROWS, MAX_COLUMNS = 1000, 40

# A kit is not installed: its grader lies beside this folder.
_KIT = Path(__file__).resolve().parent.parent
if (_KIT / "grader").is_dir() and str(_KIT) not in sys.path:
    sys.path.insert(0, str(_KIT))


def run_and_exit(lab):
    """Run the lab's cells one by one on your own functions, as a notebook does."""
    from grader.notebook.labs import run_script

    sys.exit(run_script(Path(lab)))


def blobs(centres, sizes, spread, seed=0):
    """Rows scattered around each centre, and the number of each row's centre as its label."""
    chance = random.Random(seed)
    y = [label for label, size in enumerate(sizes) for _ in range(size)]
    return [[chance.gauss(value, spread) for value in centres[label]] for label in y], y


def panels(count, title, height=3.4, **options):
    """A new picture with `count` panels side by side."""
    import matplotlib.pyplot as plt

    size = (min(11, 1 + 4 * count), height)
    figure, axes = plt.subplots(1, count, figsize=size, layout="constrained", **options)
    figure.suptitle(title)
    return axes


def draw_points(panel, X, y, names=None):
    for label in sorted(set(y)):
        across, up = zip(*(x[:2] for x, own in zip(X, y) if own == label))
        style = {"color": COLOURS[label], "marker": MARKERS[label], "edgecolor": "white"}
        name = names[label] if names else f"class {label}"
        panel.scatter(across, up, s=26, linewidth=0.4, label=name, **style)


def draw_regions(panel, classify, X, y, names=None, steps=60):
    """The rows, on a background that is coloured by `classify([across, up])`."""
    from matplotlib.colors import ListedColormap

    across, up = (_grid([x[column] for x in X], steps) for column in (0, 1))
    labels = [[int(classify([a, b])) for a in across] for b in up]
    colours = ListedColormap(COLOURS[:3])
    panel.pcolormesh(across, up, labels, cmap=colours, vmin=0, vmax=2, alpha=0.22)
    draw_points(panel, X, y, names)


def draw_bars(panel, groups, series, form="{:.2f}"):
    """For each name in `series`, one bar in each group."""
    width = 0.8 / len(series)
    for number, (name, values) in enumerate(series.items()):
        places = [group + (number + 0.5) * width - 0.4 for group in range(len(groups))]
        bars = panel.bar(places, values, width, label=name, color=COLOURS[number])
        panel.bar_label(bars, fmt=form, fontsize=8)
    panel.set_xticks(range(len(groups)), groups)
    panel.margins(y=0.1)


def _grid(values, steps):
    low, span = min(values), max(values) - min(values)
    return [low + span * (1.1 * step / steps - 0.05) for step in range(steps + 1)]


def csv_argument():
    """The FILE of `--csv FILE` on the command line, if there is one."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--csv")
    return parser.parse_known_args()[0].csv


def load_table(path=None):
    """The rows, their labels and the two classes' names. The rarer class gets the label 1.

    With no path, this is the Breast Cancer Wisconsin (Diagnostic) data of W. H. Wolberg,
    W. N. Street and O. L. Mangasarian, which comes with scikit-learn: its first ten columns.
    """
    if path:
        X, classes = _read_csv(Path(path))
    else:
        from sklearn.datasets import load_breast_cancer

        tumours = load_breast_cancer()
        X, classes = tumours.data[:, :10].tolist(), tumours.target_names[tumours.target].tolist()
    names = [name for name, _ in Counter(classes).most_common()]
    if len(names) != 2:
        _refuse(f"The last column of {path} must hold two classes, and holds {len(names)}.")
    return X, [names.index(name) for name in classes], names


def require_both_classes(**parts):
    for name, labels in parts.items():
        if len(set(labels)) < 2:
            _refuse(f"The {name} rows lack a class. Try another seed, or a larger table.")


def _read_csv(path):
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = [row for row in csv.reader(file) if any(row)] or [[]]
    except (OSError, UnicodeError, csv.Error) as error:
        _refuse(f"{path} cannot be read as a UTF-8 CSV file: {error}")
    if len(header) < 2 or not rows:
        _refuse(f"{path} needs a header and rows, with commas between two or more columns.")
    if len(rows) > MAX_ROWS:
        print(f"Using {MAX_ROWS:,} of the {len(rows):,} rows, chosen at random.")
        rows = random.Random(0).sample(rows, MAX_ROWS)
    whole = [row for row in rows if len(row) == len(header) and row[-1].strip()]
    features = range(len(header) - 1)
    numeric = [j for j in features if 2 * sum(_is_number(row[j]) for row in whole) > len(whole)]
    if not (used := numeric[:MAX_COLUMNS]):
        _refuse(f"{path} has no column of numbers before its last column.")
    if unused := [header[j] for j in features if j not in used]:
        print(f"Left out, as text or beyond {MAX_COLUMNS} columns: {ascii(unused)[1:-1]}.")
    whole = [row for row in whole if all(_is_number(row[j]) for j in used)]
    if len(whole) < len(rows):
        print(f"Rows left out because a value is missing: {len(rows) - len(whole)}.")
    if len(whole) < 20:
        _refuse(f"{path} needs at least 20 complete rows, and has {len(whole)}.")
    return [[float(row[j]) for j in used] for row in whole], [row[-1].strip() for row in whole]


def _is_number(text):
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def _refuse(reason):
    from grader.errors import UsageError

    raise UsageError(reason) from None
