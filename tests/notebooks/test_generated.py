"""The notebooks that `grader handout --notebooks` writes."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from grader.course.course import Course
from grader.errors import UsageError
from grader.exercises import MODULES
from grader.handout.contents import lab_files
from grader.handout.notebooks import notebook_files
from tests.notebooks.filling import PLAIN_LOOPS, fill, pictures, read, run, shown, starting
from tests.submissions.samples import METRICS

ROOT = Path(__file__).parents[2]
STUB = (
    '"""Rules."""\n\nimport math\n\n\n# The first.\ndef precision(y, p):\n    raise E\n    # soon\n'
    "\n\ndef given():\n    return 1\n\n\n@decorated\ndef recall(y, p):\n    raise E\n"
)


def generated(course, files, module):
    text = notebook_files(files, course)[f"notebooks/{module}.ipynb"].decode()
    notebook = nbformat.reads(text, as_version=4)
    nbformat.validate(notebook)
    return [cell.source for cell in notebook.cells]


def headings(course, lesson, pattern=r"^#+ (?:Exercise: )?`?(\w+)"):
    files = {"assignments/metrics.py": STUB.encode(), "docs/lessons/metrics.md": lesson.encode()}
    cells = generated(course, files, "metrics")
    return [
        found[1] for cell in cells if "raise" not in cell and (found := re.match(pattern, cell))
    ]


@pytest.mark.parametrize("module", MODULES)
def test_a_built_in_notebook_has_its_exercises_in_the_lesson_and_ends_with_its_lab(course, module):
    paths = [*ROOT.glob("assignments/*.py"), *ROOT.glob("docs/lessons/**/*.*")]
    files = {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in paths}
    files = {k: v for k, v in files.items() if not k.endswith(".py") or module in k}
    cells = generated(course, files | lab_files(course, [module]), module)
    names = course.modules[module]
    checks = [index for index, cell in enumerate(cells) if cell.startswith("check(")]
    assert [cells[i] for i in checks] == [*(f"check({n})" for n in names), f'check("{module}")']
    assert all(re.search(rf"(def|class) {n}\b", cells[i - 1]) for i, n in zip(checks, names))
    assert cells[checks[-1] + 1].startswith("## Lab") and cells[-2].startswith("%%lab\n")
    text = "\n".join(cells)
    assert "<!--" not in text and "](pictures/" not in text
    assert text.count("](data:image/png") == files[f"docs/lessons/{module}.md"].count(
        b"](pictures/"
    )
    marks = re.findall(r"<!-- exercises: (.*) -->", files[f"docs/lessons/{module}.md"].decode())
    marked = ", ".join(marks).split(", ")
    assert marked == [name for name in names if name in marked]


@pytest.mark.parametrize(
    ("lesson", "order"),
    [
        ("", "metrics precision recall"),
        ("# T\n## A\n<!-- exercises: precision -->\n## B\nx", "T A precision B recall"),
        (
            "# T\nprecision, recall\n## A\nPrecision\n## B\n`recall`\n## C",
            "T A precision B recall C",
        ),
        ("# T\n## A\nrecall, precision\n## Precision\n## C", "T A Precision precision recall C"),
        (
            "\ufeff# T\r\n## A\r\n```\r\n# B\r\n<!-- exercises: x -->\r\n```\r\n",
            "T A precision recall",
        ),
        ("# T\n<!-- end of notebook -->\n## A\nprecision", "T precision recall"),
    ],
)
def test_an_exercise_follows_the_text_that_teaches_it(course, lesson, order):
    found = [word for word in headings(course, lesson) if word not in ("Put", "Your")]
    assert found == order.split()


def test_a_mark_with_no_such_exercise_is_refused(course):
    with pytest.raises(UsageError, match=r"metrics\.md.*Did you mean `recall`"):
        headings(course, "# T\n<!-- exercises: recal -->")


def test_all_of_a_stub_reaches_the_notebook_in_order(course):
    cells = generated(course, {"assignments/metrics.py": STUB.encode()}, "metrics")
    assert cells[3].endswith("\nimport math")
    assert "# The first.\ndef precision(y, p):\n    raise E\n    # soon" in cells
    assert "def given():\n    return 1\n\n\n@decorated\ndef recall(y, p):\n    raise E" in cells


def test_a_course_of_ones_own_needs_no_lesson_and_gets_no_built_in_lab(root):
    course = Course(root / "examples" / "trees")
    assert lab_files(course, ["trees"]) == {}
    cells = generated(
        course, {"assignments/trees.py": course.stub_file("trees").read_bytes()}, "trees"
    )
    assert cells[-1] == 'check("trees")'


def test_untouched_and_partly_set_it_runs_without_a_traceback(kit):
    notebook = run(read(kit / "notebooks" / "imbalance.ipynb"), kit / "notebooks")
    said = {cell.source: shown(cell) for cell in starting(notebook, "check(")}
    assert said["check(roc_curve)"] == "roc_curve: 0 of 10 points, to do"
    assert said["check(roc_auc)"] == "roc_auc: not part of this handout"
    lab, *steps = starting(notebook, "%%lab")
    assert all(shown(step).count("waits for the lab's first cell") == 1 for step in steps)
    assert shown(lab) == "This lab still needs roc_curve, best_threshold (to do).\n"


def test_filled_in_it_passes_draws_and_gets_that_score_as_a_file(kit, runner):
    path = kit / "notebooks" / "metrics.ipynb"
    notebook = fill(read(path), PLAIN_LOOPS / "metrics.py")
    notebook.cells.append(nbformat.v4.new_code_cell("print(counts)"))
    run(notebook, path.parent)
    assert shown(notebook.cells.pop()).startswith("[5000, 2000, ")
    assert "80 of 80 points, 8 passed" in shown(starting(notebook, 'check("metrics")')[0])
    assert "F1             0.375     0.000" in shown(starting(notebook, "%%example")[0])
    assert [len(pictures(step)) for step in starting(notebook, "%%lab")[1:]] == [1, 1, 1]
    nbformat.write(notebook, path)
    report = runner.check(path, *METRICS)
    assert (report.score, report.problems, report.review) == (80, [], [])


def test_moving_a_slider_replaces_the_steps_text_and_picture(kit):
    first = read(kit / "notebooks" / "metrics.ipynb").cells[0]
    step = "%%lab\nk = 2  # try 1, 3\n\nprint(10 * k)\nlab_tools.panels(k, 'Panels')"
    move = "from ipywidgets.widgets.widget import _instances as widgets\n"
    move += "[slider] = (each for each in widgets.values() if hasattr(each, 'options'))\n"
    code = ["%%lab\nimport lab_tools", step, move + "slider.value = 1", step]
    notebook = nbformat.v4.new_notebook(cells=[first, *map(nbformat.v4.new_code_cell, code)])
    _, _, moved, _, untouched = run(notebook, kit / "notebooks").cells
    assert "10\n<Figure" in shown(moved) and "20\n<Figure" in shown(untouched)
    assert shown(moved).startswith("k has a slider")
    assert len(pictures(moved)) == 1 and pictures(moved) != pictures(untouched)


def test_importing_the_package_imports_nothing_else(root):
    program = "import sys; had = {*sys.modules}; import grader; print(*{*sys.modules} - had)"
    done = subprocess.run([sys.executable, "-S", "-c", program], cwd=root, capture_output=True)
    assert done.stdout.split() == [b"grader"]
