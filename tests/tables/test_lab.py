"""Plain student code, through the last lab, does as well as scikit-learn."""

import re
import shutil
import sys
from pathlib import Path
from random import Random

import matplotlib.pyplot as plt
import pytest
from sklearn.datasets import load_iris

from grader.handout.contents import lab_files
from grader.notebook.cells import script_cells
from grader.notebook.desk import Desk
from grader.notebook.labs import Lab
from tests.submissions.samples import SUBMISSIONS


def sorted_iris():
    iris = load_iris()
    rows = zip(iris.data.tolist(), iris.target_names[iris.target])
    return ["a,b,c,d,kind", *(",".join([*map(str, x), kind]) for x, kind in rows)]


def only_text_is_useful():
    chance, crops = Random(0), {"clay": "beans", "sand": "carrots", "peat": "berries"}
    soils = [soil for soil in crops for _ in range(30)]
    rows = (f"{crops[soil]},{i},{chance.gauss(9000, 2000)},{soil}" for i, soil in enumerate(soils))
    return ["kind,plot,cost,soil", *rows]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (None, "Gorman"),
        (sorted_iris, "runs of rows: 5 of 5 folds LACK A CLASS"),
        (only_text_is_useful, "only number the rows: 'plot'"),
    ],
)
def test_the_students_pipeline_is_close_to_scikit_learn(
    lines, said, root, course, runner, tmp_path, monkeypatch, capsys
):
    shutil.copytree(SUBMISSIONS / "plain_loops", tmp_path / "assignments")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setattr(sys, "argv", ["lab"])
    monkeypatch.setattr(Desk, "runner", runner)
    # Grading is what would take the time, and test_fixtures.py shows that these answers pass.
    monkeypatch.setattr(Lab, "_missing", lambda *_: [])
    if lines:
        Path("table.csv").write_text("\n".join(lines()))
        sys.argv += ["--csv=table.csv", "--label=kind"]
    desk = Desk(course)
    lab = Lab(desk, desk.files)
    for cell in script_cells((root / "labs" / "tables_lab.py").read_text()):
        assert cell.kind == "markdown" or lab.run(cell.text) == ""
    plt.close("all")
    out = capsys.readouterr().out
    scores = {name: float(score) for name, score in re.findall(r"(\S.*?) +macro F1 (\S+)", out)}
    assert said in out and "raw: the loss ROSE" in out
    assert scores["baseline"] < 0.25 and scores["your TableClassifier"] > 0.9
    for model in ("kNN", "softmax"):
        assert abs(scores["your TableClassifier"] - scores[f"scikit-learn {model}"]) <= 0.03


def test_a_kit_holds_the_reader_only_if_a_lab_uses_it(course):
    assert "labs/table_reader.py" in lab_files(course, ["tables"])
    assert "labs/table_reader.py" not in lab_files(course, ["metrics"])
