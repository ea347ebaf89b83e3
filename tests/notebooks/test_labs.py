"""The labs. `python -m benchmarks.notebooks` runs them all in a real kernel."""

import ast
import importlib
import re
import shutil
import subprocess
import sys
from itertools import chain, pairwise
from pathlib import Path

import pytest

from grader.exercises import MODULES
from grader.kit.start import python_command
from grader.notebook.cells import script_cells
from grader.notebook.desk import Desk
from grader.notebook.labs import Lab
from tests.notebooks.filling import PLAIN_LOOPS

LABS = Path(__file__).parents[2] / "labs"
USE_F1 = "from assignments.metrics import f1_score\nprint(f1_score([1] * 5000, [1] * 5000))"


@pytest.fixture
def lab(solution, course, runner, monkeypatch):
    monkeypatch.chdir(solution.parent)
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setattr(Desk, "runner", runner)
    workspace = Desk(course)
    return Lab(workspace, workspace.files)


@pytest.fixture
def tools(monkeypatch):
    monkeypatch.syspath_prepend(LABS)
    return importlib.import_module("lab_tools")


def append(path, code):
    path.write_text(f"{path.read_text()}\n{code}\n")


@pytest.mark.parametrize("module", MODULES)
def test_a_lab_uses_its_own_module_and_only_those_that_its_kit_holds(module, course):
    tree = ast.parse((LABS / f"{module}_lab.py").read_text())
    imported = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    in_kit = {f"assignments.{each.module}" for each in course.with_needs(course.find(module))}
    assert f"assignments.{module}" in imported
    assert {name for name in imported if name.startswith(("assignments", "reference"))} <= in_kit


def cells_of(module):
    return script_cells((LABS / f"{module}_lab.py").read_text(encoding="utf-8"))


@pytest.fixture
def steps(tools, monkeypatch):
    """Run cells on the solutions, ungraded and on a coarse grid. Gives each cell's panels."""
    import matplotlib.pyplot as plt

    for module in MODULES:
        solved = importlib.import_module(f"reference.{module}")
        monkeypatch.setitem(sys.modules, f"assignments.{module}", solved)
    monkeypatch.setattr(sys, "argv", ["lab"])
    monkeypatch.setattr(tools, "_grid", lambda values, _: [min(values), max(values)])
    names = {}

    def run(code):
        exec(code, names)
        drawn = [panel for number in plt.get_fignums() for panel in plt.figure(number).axes]
        plt.close("all")
        return [panel for panel in drawn if panel.get_label() != "<colorbar>"]

    return run


@pytest.mark.parametrize("module", MODULES)
def test_each_step_of_a_lab_asks_for_a_prediction_and_has_working_settings(module, tools):
    cells = cells_of(module)
    pairs = [(text.text, code.text) for text, code in pairwise(cells) if code.kind == "code"][1:]
    assert sum("**Predict.**" in text for text, _ in pairs) >= 3
    for _, code in pairs:
        assert len(tools.settings_in(code)) == code.count("# try ")
        assert "# try " not in code.partition("\n\n")[2]
    assert not any("$" in cell.text for cell in cells if cell.kind == "markdown")


@pytest.mark.parametrize("module", [m for m in MODULES if m not in ("classifiers", "tables")])
def test_each_step_draws_with_axis_names_and_a_legend(module, steps):
    """The labs on real tables are too slow for here; the benchmark runs them."""
    first, *later = (steps(cell.text) for cell in cells_of(module) if cell.kind == "code")
    assert all(later)
    for panel in chain(first, *later):
        assert panel.get_xlabel() and panel.get_ylabel()
        assert panel.get_legend() or panel.images  # a confusion matrix names its own cells


def test_no_value_that_a_student_adds_is_dropped(steps, capsys):
    rates = [0.001, 0.002, 0.004, 0.008, 0.016, 0.032, 5]
    for cell in cells_of("logistic"):
        if cell.kind == "code":
            panels = steps(re.sub(r"(?m)^rates = .*", f"rates = {rates}", cell.text))
    assert [line.get_label() for line in panels[0].lines] == [f"rate {rate}" for rate in rates]
    assert "rate 5: the loss ROSE" in capsys.readouterr().out


def test_equal_curves_and_many_bars_can_all_be_seen(steps):
    draw = "from lab_tools import *\nsame = {name: [1, 1] for name in 'abcdefg'}\n"
    [panel] = steps(draw + "draw_curves(panels(1, ''), [0, 1], same, 'xy')")
    assert len({(line.get_color(), line.get_linestyle()) for line in panel.lines}) == 7
    assert panel.lines[0].get_linestyle() != panel.lines[1].get_linestyle()
    [panel] = steps(draw + "draw_bars(panels(1, ''), ['p', 'q'], same, 'xy')")
    assert len(panel.patches) == 14


@pytest.mark.parametrize(
    ("losses", "said"),
    [
        ([3, 2, 2 + 1e-15], "fit: the loss goes from 3.00 to 2.00.\n"),
        ([3, 1, 2], "fit: the loss goes from 3.00 to 2.00, but ROSE in 1 of 2 steps.\n"),
        ([3, 990_909], "fit: the loss ROSE, from 3.00 to 990,909.00, so this fit has failed.\n"),
        ([3, float("nan")], "fit: the loss ROSE, from 3.00 to nan, so this fit has failed.\n"),
    ],
)
def test_a_loss_that_rises_is_reported(tools, capsys, losses, said):
    tools.watch_loss("fit", losses)
    assert capsys.readouterr().out.startswith(said)


def test_a_slider_keeps_the_typed_value_and_a_formula_gets_none(tools):
    code = 'k = 4  # try 9, 1\nword = "a"  # try "b"\nrate = 1 / n  # try 1\nn = 2  # try it\n'
    assert tools.settings_in(code) == {"k": (4, [1, 4, 9]), "word": ("a", ["a", "b"])}
    assert tools.with_settings(code, {"k": 9}) == code.replace("4  # try 9, 1", "9")


def test_a_cell_runs_without_ipywidgets(lab, tools, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    lab.run_cell("k = 4  # try 9\nprint(k)")
    assert capsys.readouterr().out == "4\n"


def test_a_notebook_can_read_the_labs_variables_and_keeps_its_own(lab):
    notebook = {"k": 3, "__name__": "mine"}
    lab.run_cell("k, paths, X, sigmoid = 3, [1], [1], None", notebook)
    notebook["X"] = "my rows"
    lab.run_cell("k, paths, X = 5, [2], [2]", notebook)
    assert "sigmoid" not in notebook
    assert [notebook[name] for name in ("k", "paths", "X", "__name__")] == [
        3,
        [2],
        "my rows",
        "mine",
    ]


def test_a_lab_runs_as_a_script_in_a_kit_from_any_folder(kit, tmp_path):
    def run(*options):
        command = [sys.executable, *options, kit / "labs" / "metrics_lab.py"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert not done.stderr
        return done.returncode, done.stdout

    names = "confusion_matrix, accuracy, precision, recall, f1_score"
    code, said = run("-S", "-E")
    assert code == 1 and said.endswith(f"This lab still needs {names} (to do).\n")
    shutil.copy(PLAIN_LOOPS / "metrics.py", kit / "assignments")
    advice = f"uv pip install --python {python_command()} matplotlib"  # -S hides pip too
    code, said = run("-S", "-E")
    assert code == 1 and said.endswith(f"This lab needs matplotlib. To get it: {advice}\n")
    picture = kit / "labs" / "pictures" / "metrics_lab-1.png"
    code, said = run()
    assert code == 0 and f"Saved {picture}\n" in said and not re.search("[<#*]", said)
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_the_advice_to_install_names_the_labs_own_python(lab, monkeypatch, tmp_path):
    (tmp_path / "pip.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "executable", "/pipx/venvs/lab/bin/python")
    monkeypatch.setitem(sys.modules, "sklearn", None)
    advice = "/pipx/venvs/lab/bin/python -m pip install scikit-learn"
    assert lab.run("import sklearn").endswith(advice)


def test_a_wrong_function_is_named_and_never_run_unconfined(lab, solution):
    append(solution / "metrics.py", "def f1_score(y, p):\n    import os; os._exit(0)")
    assert lab.run(USE_F1) == "This lab still needs f1_score (not passing yet)."
    assert "waits for the lab's first cell" in lab.run("print(f1_score)")


def test_a_function_that_fails_only_on_the_labs_data_is_named(lab, solution):
    append(solution / "metrics.py", "right = f1_score\ndef f1_score(y, p):")
    append(solution / "metrics.py", "    return right(y, p) + 0 / (len(y) - 5000)")
    assert lab.run(USE_F1).startswith("Your f1_score failed on this lab's data. ZeroDivisionError")


def test_top_level_code_neither_stops_a_lab_nor_writes_in_its_folder(lab, solution, capsys):
    append(solution / "metrics.py", "print('noise')\nopen('made', 'w').close()\ndef broken(:")
    assert lab.run(USE_F1) == ""
    assert capsys.readouterr().out == "1.0\n" and not Path("made").exists()
    assert lab.run("\nnowhere", 5).startswith("The lab stopped at line 6. NameError")


def test_the_pipeline_on_a_csv_file_agrees_with_scikit_learn(lab, tools, monkeypatch, capsys):
    import matplotlib.pyplot as plt

    X, y = tools.blobs([[0, 0], [1.5, 1.5]], [60, 30], 1)
    rows = [f"no. {i},{a},{1000 * b},{['well', 'ill'][y[i]]}" for i, (a, b) in enumerate(X)]
    text = "\r\n".join(["name,a,b,state", *rows, "gap,,1,ill", ",,,", ""])
    Path("my table.csv").write_bytes(text.encode("utf-8-sig"))
    monkeypatch.setattr(sys, "argv", ["lab", "--csv", "my table.csv"])
    for cell in script_cells((LABS / "classifiers_lab.py").read_text()):
        assert cell.kind == "markdown" or lab.run(cell.text) == ""
    plt.close("all")
    lines = capsys.readouterr().out.splitlines()
    assert any(line.startswith("raw: the loss ROSE") for line in lines)
    assert any(re.fullmatch(r"standardised: the loss goes [^,]*", line) for line in lines)
    assert lines[0] == "my table.csv." and "'name'" in lines[1] and lines[4].endswith("missing: 1.")
    assert lines[6] == "The positive class is 'ill', which is 33% of the rows."
    for line in lines[-3:]:
        yours, theirs = (float(word.strip(",")) for word in line.split() if word[0].isdigit())
        assert yours == theirs > 0.5
