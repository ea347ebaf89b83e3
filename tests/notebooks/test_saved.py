"""A kernel beside saved notebooks: the score that is handed in, and imports of earlier work."""

import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tests.notebooks.filling import PLAIN_LOOPS, fill, read

HELPER = "def same(a, b):\n    return a == b"
WRONG_HELPER = HELPER.replace("==", "!=")
ACCURACY = "def accuracy(y, p):\n    return sum(map(same, y, p)) / len(y)"
PASSED, FAILED = "accuracy: 10 of 10 points, passed", "accuracy: 0 of 10 points, failed"


def opened(kit, kernel_in, tells_deletions=True):
    kernel = kernel_in(kit / "notebooks")
    kernel.tells_deletions = tells_deletions
    kernel.path = kit / "notebooks/metrics.ipynb"
    assert kernel.run(read(kernel.path).cells[0].source) == ""
    return kernel


def save(kernel, *cells):
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(new_notebook(cells=cells), kernel.path)


@pytest.fixture(scope="module")
def started(fresh_kit, kernel_in, tmp_path_factory):
    return opened(shutil.copytree(fresh_kit, tmp_path_factory.mktemp("saved") / "kit"), kernel_in)


@pytest.fixture
def kernel(started):
    started.run("pass", "last", deleted=list("abc"))
    return started


@pytest.mark.parametrize(
    "cells",
    [
        pytest.param([HELPER, WRONG_HELPER, ACCURACY], id="run out of order"),
        pytest.param([HELPER, ACCURACY, ACCURACY.replace("sum", "max")], id="defined twice"),
        pytest.param([WRONG_HELPER, ACCURACY], id="edited but not run"),
        pytest.param([new_markdown_cell(HELPER), ACCURACY], id="changed to Markdown"),
    ],
)
def test_a_saved_notebook_that_scores_less_is_told(kernel, runner, cells):
    for cell, text in zip("abc", [WRONG_HELPER, HELPER, ACCURACY]):
        kernel.run(text, cell)
    save(kernel, *cells)
    handed_in = runner.grade(kernel.path, runner.course.find("accuracy")).score
    said = kernel.run("check(accuracy)")
    assert said.startswith(PASSED) and handed_in < 10
    assert f"you hand in, score {handed_in} of 10" in said and "run all the cells" in kernel.html
    save(kernel, HELPER, ACCURACY)
    assert kernel.run("check(accuracy)") == PASSED


def test_saved_cells_that_are_those_which_ran_are_graded_once(kit, kernel_in):
    kernel = opened(kit, kernel_in)
    first = read(kernel.path).cells[0].source
    count = "from grader.notebook.checking import _kernel\nlen(_kernel()._saved._reports)"
    kernel.run(HELPER, "a")
    kernel.run(ACCURACY, "b")
    stub = "# Due.\ndef recall(y, p):\n    raise NotImplementedError"
    save(kernel, first, HELPER, ACCURACY, "check(accuracy)", stub, "check(recall)")
    assert kernel.run("check(accuracy)") == PASSED
    assert kernel.run(count, "c") == "0"
    save(kernel, first, HELPER, ACCURACY, f"{stub}\nsame = max")
    assert "you hand in, score 0 of 10" in kernel.run("check(accuracy)", deleted=["c"])


def test_a_slip_in_saved_work_is_still_explained(kernel):
    save(kernel, HELPER, ACCURACY)
    kernel.run(HELPER, "a")
    kernel.run(ACCURACY.replace("same", "sam"), "b")
    said = kernel.run("check(accuracy)")
    assert said.startswith(FAILED) and "NameError" in said and "score 10 of 10" in said


def test_a_front_end_that_tells_of_no_deletion(kit, kernel_in):
    kernel = opened(kit, kernel_in, tells_deletions=False)
    kernel.run(HELPER, "a")
    kernel.run(ACCURACY, "b")
    save(kernel, HELPER, ACCURACY)
    assert "deleted a cell since you saved, save and check again" in kernel.run("check(accuracy)")
    save(kernel, ACCURACY)
    assert "you hand in, score 0 of 10" in kernel.run("check(accuracy)")


def test_after_a_restart_it_says_to_run_the_cells_above(kit, kernel_in):
    kernel = opened(kit, kernel_in)
    notebook = fill(read(kernel.path), PLAIN_LOOPS / "metrics.py")
    save(kernel, *notebook.cells, HELPER, ACCURACY)
    kernel.run(ACCURACY, "a")
    said = kernel.run("check('metrics')")
    assert said.startswith("metrics: 0 of 80 points, 8 not run\n")
    assert "Run the cells above" in said and "score 80 of 80" in said
    assert not any(word in said + kernel.html for word in ("to do", "misspelt", "NameError"))


def test_an_import_takes_the_file_that_scores_best(kit, kernel_in):
    kernel = opened(kit, kernel_in)
    for in_script, in_notebook in (HELPER, WRONG_HELPER), (WRONG_HELPER, HELPER):
        (kit / "assignments/metrics.py").write_text(f"{in_script}\n{ACCURACY}")
        save(kernel, in_notebook, ACCURACY)
        assert kernel.run("from metrics import accuracy\naccuracy([1], [1])", "a") == "1.0"


def test_an_import_survives_a_needed_statement_that_crashes(kernel):
    crash = "import os\nSAME = {(1, 1): 1}\nSAME[0, 0] = os._exit(1)"
    save(kernel, crash, "def same(a, b):\n    return SAME.get((a, b), 0)", ACCURACY)
    assert kernel.run("from assignments import metrics\nmetrics.accuracy([1], [1])", "a") == "1.0"


def test_an_import_runs_only_what_its_names_need(kernel, tmp_path):
    (result := tmp_path / "results" / "run.txt").parent.mkdir()
    result.write_text("A night's work")
    save(
        kernel,
        "from grader import check",
        f"import shutil\nRESULTS = {str(result.parent)!r}\nSAME = {{}}",
        "for label in 0, 1:\n    SAME[label, label] = 1",
        "def same(a, b):\n    return SAME.get((a, b), 0)",
        ACCURACY,
        "__import__('os').environ.update(OLD_CELL='ran')\nshutil.rmtree(RESULTS)",
        # This one is needed, since it could change the table.
        "if SAME:\n    shutil.rmtree(RESULTS, ignore_errors=True)",
        "grid = [2 * n for n in range(3)]",
    )
    for line in "from assignments.metrics import accuracy", "from metrics import *":
        assert kernel.run(f"{line}\naccuracy([1, 0], [1, 1])", "a") == "0.5"
    assert kernel.run("check.__module__") == "'grader.notebook.checking'"
    assert kernel.run("from assignments.metrics import grid\ngrid", "a") == "[0, 2, 4]"
    assert kernel.run("import os\n'OLD_CELL' in os.environ", "a") == "False"
    assert result.read_text() == "A night's work"
    kernel.run(f"import os\nos.remove({str(result)!r})", "a")  # the student's own cells are free
    assert not result.exists()
