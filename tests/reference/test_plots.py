"""The plots put the right numbers in the right places, and the lessons' pictures redraw."""

import importlib
import sys
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from PIL import Image

from reference import plots

PICTURES = Path(__file__).parents[2] / "docs" / "lessons" / "pictures"
Y, SCORES = [0, 1, 1, 0], [-1.0, 3.0, 0.5, 0.5]


@pytest.fixture
def ax():
    return Figure().subplots()


def curves(ax):
    return {line.get_label(): line.get_xydata().tolist() for line in ax.lines}


def test_the_command_redraws_exactly_the_pictures_that_ship(tmp_path):
    plots.main([str(tmp_path / "new"), "--resolution", "8"])
    drawn = sorted((tmp_path / "new").iterdir())
    assert [path.name for path in drawn] == sorted(path.name for path in PICTURES.iterdir())
    for path in drawn:
        with Image.open(path) as new, Image.open(PICTURES / path.name) as shipped:
            assert new.size == shipped.size
        assert (PICTURES / path.name).stat().st_size < 40_000


def test_the_command_names_a_folder_that_it_cannot_make(tmp_path, capsys):
    (tmp_path / "taken").touch()
    with pytest.raises(SystemExit, match="2"):
        plots.main([str(tmp_path / "taken")])
    assert "taken" in capsys.readouterr().err


def test_a_missing_matplotlib_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.axes", None)
    monkeypatch.delitem(sys.modules, "reference.plots")
    with pytest.raises(ModuleNotFoundError, match="`plots` extra"):
        importlib.import_module("reference.plots")


def test_roc_marks_the_chosen_threshold(ax):
    plots.plot_roc(ax, Y, SCORES, tau=0.5)
    assert curves(ax)["AUC = 0.875"] == [[0, 0], [0, 0.5], [0.5, 1], [1, 1]]
    assert curves(ax)["τ = 0.5"] == [[0.5, 1]]


def test_each_metric_is_drawn_against_its_threshold(ax):
    plots.plot_threshold_metrics(ax, ["no", "yes", "yes", "no"], SCORES, positive="yes")
    assert curves(ax) == {
        "Sensitivity": [[3, 0.5], [0.5, 1], [-1, 1]],
        "Specificity": [[3, 1], [0.5, 0.5], [-1, 0]],
        "Precision": [[3, 1], [0.5, 2 / 3], [-1, 0.5]],
        "F1": [[3, 2 / 3], [0.5, 0.8], [-1, 2 / 3]],
    }


def test_confusion_matrix_has_actual_rows_and_the_positive_class_first(ax):
    plots.plot_confusion_matrix(ax, list("aaabbb"), list("abbbbb"), positive="a")
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    assert cells == {(0, 0): "TP\n1", (1, 0): "FN\n2", (0, 1): "FP\n0", (1, 1): "TN\n3"}
    assert [label.get_text() for label in ax.get_yticklabels()] == ["actual a", "actual b"]
    assert ax.yaxis_inverted()


def test_only_the_straight_fit_leaves_the_range_of_a_probability(ax):
    plots.plot_linear_and_logistic(ax, [[0], [1], [2], [3], [4], [9]], [0, 0, 1, 0, 1, 1])
    assert max(height for _, height in curves(ax)["least squares"]) > 1
    assert all(0 < height < 1 for _, height in curves(ax)["logistic regression"])


def shaded(ax, point):
    """For each class, whether its shading covers the point."""
    return [any(path.contains_point(point) for path in area.get_paths()) for area in ax.collections]


def test_the_highest_curve_is_shaded(ax):
    plots.plot_class_curves(ax, lambda x: [-x, x], [[-1], [1]], [0, 1])
    assert (shaded(ax, (-0.5, 0.5)), shaded(ax, (0.5, 0.5))) == ([True, False], [False, True])


def test_regions_lie_where_the_model_predicts_them(ax):
    def predict(rows):
        return ["left" if x < 2 else "right" for x, _ in rows]

    plots.plot_regions(ax, predict, [[0, 0], [10, 10]], ["left", "right"], resolution=30)
    assert (shaded(ax, (1, 9)), shaded(ax, (3, 1))) == ([True, False], [False, True])
    assert curves(ax) == {"left": [[0, 0]], "right": [[10, 10]]}


def test_labels_are_drawn_as_plain_text(ax):
    names = [r"$\oops$", "_other"]
    plots.plot_regions(ax, lambda rows: names[:1] * len(rows), [[0, 0], [1, 1]], names)
    ax.figure.draw_without_rendering()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == names


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, 2, 3]], [0], "rows need length 2"),
        ([[1, 2]], [0, 1], "y has"),
        ([[i, i] for i in range(7)], list(range(7)), "7 classes"),
    ],
)
def test_data_that_cannot_be_drawn_is_refused(ax, X, y, message):
    with pytest.raises(ValueError, match=message):
        plots.plot_regions(ax, list, X, y)
