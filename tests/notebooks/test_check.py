"""`check` in a real kernel, in a kit that is not installed. The tests share the kernel."""

import shutil

import nbformat
import pytest

from tests.notebooks.filling import PLAIN_LOOPS, fill, read

RIGHT = "def accuracy(y, p):\n    return sum(a == b for a, b in zip(y, p)) / len(y)"
WRONG = RIGHT.replace("==", "!=")
PASSED = (
    "accuracy: 10 of 10 points, passed\n\nYour saved files, which you hand in, score 0 of 10. They "
    "differ in `accuracy` (metrics.py) from the cells that you ran. Save the notebook, and check "
    "again. If this stays, restart the kernel, and run all the cells from the top."
)


@pytest.fixture(scope="module")
def started(fresh_kit, kernel_in, tmp_path_factory):
    kit = shutil.copytree(fresh_kit, tmp_path_factory.mktemp("check") / "my kit é")
    kernel = kernel_in(kit / "notebooks")
    kernel.kit = kit
    assert kernel.run(read(kit / "notebooks" / "metrics.ipynb").cells[0].source) == ""
    assert str(kit) in kernel.run("import grader; print(grader.__file__)")
    return kernel


@pytest.fixture
def kernel(started):
    started.run("pass", "last", deleted=list("abcd"))
    return started


def test_the_latest_version_of_a_cell_counts(kernel):
    kernel.run("def accuracy(y, p):\n    raise NotImplementedError", "a")
    assert kernel.run("check(accuracy)") == "accuracy: 0 of 10 points, to do"
    kernel.run(RIGHT, "a")
    assert kernel.run("check(accuracy)") == PASSED
    kernel.run(WRONG, "a")
    number = kernel.number
    shown = kernel.run("check(accuracy)")
    assert "failed" in shown and f"cell [{number}] " in shown and "line 2" not in shown
    assert "<mark>" in kernel.html and "this notebook.ipynb" not in kernel.html
    lines = [kernel.run("hint(accuracy)") for _ in range(4)][-1].splitlines()
    at = next(number for number, line in enumerate(lines) if "^^^" in line)
    code, underline = lines[at - 1 : at + 1]
    assert "Hint 1" in lines[0] and code[underline.index("^") :].startswith("a != b")


def test_a_second_name_for_a_function_is_checked_under_that_name(kernel):
    kernel.run(RIGHT, "a")
    assert kernel.run("recall = accuracy\ncheck(recall)", "b").startswith("recall: 0 of 10")
    assert kernel.run("check(accuracy)") == PASSED


def test_a_broken_cell_fails_although_the_kernel_keeps_the_old_function(kernel):
    kernel.run(RIGHT, "a")
    kernel.run(RIGHT.replace("):", ")", 1), "a")
    assert "SyntaxError" in kernel.run("check(accuracy)")
    kernel.run(RIGHT, "a")
    assert kernel.run("check(accuracy)") == PASSED


def test_a_helper_that_no_cell_has_any_more_is_missed(kernel):
    kernel.run("def same(a, b):\n    return a == b", "a")
    kernel.run(RIGHT.replace("a == b", "same(a, b)"), "b")
    assert kernel.run("check(accuracy)") == PASSED
    assert "NameError" in kernel.run("check(accuracy)", "c", deleted=["a"])
    assert kernel.run("check(accuracy)", "c", deleted=["b"]) == "accuracy: 0 of 10 points, to do"


def test_running_the_imports_again_does_not_move_them_below_their_use(kernel):
    kernel.run("import operator", "a")
    kernel.run("same = operator.eq\n" + RIGHT.replace("a == b", "same(a, b)"), "b")
    kernel.run("import operator, math", "a")
    assert kernel.run("check(accuracy)") == PASSED


def test_the_code_runs_outside_the_kernel(kernel):
    kernel.run("import os\ndef accuracy(y, p):\n    os._exit(3)", "a")
    assert "0 of 10 points, failed" in kernel.run("check(accuracy)")
    assert kernel.run("1 + 1") == "2"


def test_the_kernel_outlives_an_interrupted_cell_and_an_interrupted_check(kernel):
    interrupt = kernel.manager.interrupt_kernel
    endless = "while True:\n    print(end='.' * first, flush=True); first = 0"
    kernel.run(f"\n{RIGHT}\nfirst = 1\n{endless}", "a", on_output=interrupt)
    assert kernel.run("check(accuracy).report.problems") == "[]"
    kernel.run("def accuracy(y, p):\n    while True:\n        pass", "a")
    timer = "import _thread, threading; threading.Timer(0.2, _thread.interrupt_main).start()"
    kernel.run(f"{timer}; check(accuracy)", "b")
    assert "KeyboardInterrupt" in "".join(kernel.errors)
    kernel.run(RIGHT, "a")
    assert kernel.run("check(accuracy)", "b") == PASSED


def test_a_module_its_score_and_several_checks_in_one_cell(kernel):
    kernel.run(RIGHT, "a")
    assert "10 of 80 points, 1 passed, 7 to do" in kernel.run("check('metrics')")
    assert kernel.run("r = check('metrics'); r.score, r.max_score, bool(r)") == "(10, 80, False)"
    assert kernel.run("check(accuracy)\ncheck('accuracy')\npass") == 2 * PASSED
    assert kernel.run("check('roc_auc')") == "roc_auc: not part of this handout"


@pytest.mark.parametrize(
    ("call", "message"),
    [("check('acuracy')", "Did you mean `accuracy`?"), ("check(0.5)", "the function itself")],
)
def test_a_wrong_call_gets_one_line(kernel, call, message):
    kernel.run(call)
    [error] = kernel.errors
    assert message in error


def test_what_a_student_prints_stays_text(kernel):
    kernel.run("def accuracy(y, p):\n    print('<script>')\n    return '<img src=x>'", "a")
    kernel.run("check(accuracy)")
    assert "&lt;script&gt;" in kernel.html and "<img" not in kernel.html


def test_without_jinja_the_text_is_shown(kernel):
    kernel.run(WRONG, "a")
    kernel.run("import sys; jinja2, sys.modules['jinja2'] = sys.modules['jinja2'], None", "b")
    assert "expected" in kernel.run("check(accuracy)") and not kernel.html
    kernel.run("sys.modules['jinja2'] = jinja2", "b")


def test_earlier_work_is_found_in_a_notebook_or_a_script_as_it_is_saved(kernel):
    saved, script = kernel.kit / "notebooks/metrics.ipynb", kernel.kit / "assignments/metrics.py"
    before = {path: path.read_bytes() for path in (saved, script)}
    best = (
        "def best_threshold(y, scores, candidates, metric):\n"
        "    f = {'f1': metrics.f1_score, 'accuracy': metrics.accuracy}[metric]\n"
        "    return max(candidates, key=lambda t: f(y, [int(s >= t) for s in scores]))"
    )
    use = "from assignments import metrics\nmetrics.accuracy([1, 0], [1, 1])"
    kernel.run(use, "a")
    assert "NotImplementedError" in kernel.errors[-1]
    kernel.run(best, "b")
    for path in saved, script:
        if path is saved:
            notebook = fill(read(saved), PLAIN_LOOPS / "metrics.py")
            notebook.cells.append(nbformat.v4.new_code_cell("print('noise'); 1 / 0"))
            nbformat.write(notebook, saved)
        else:
            shutil.copy(PLAIN_LOOPS / "metrics.py", script)
        assert kernel.run(use, "a") == "0.5"
        assert kernel.run("check(best_threshold).score") == "10"
        path.write_bytes(before[path])
        assert kernel.run("check(best_threshold).score") == "0"


def test_a_slow_experiment_is_left_out_but_a_slow_table_is_not(kernel):
    slow = "for i in range(2):\n    time.sleep(0.04)\n"
    uses_table = RIGHT.replace("a == b", "SAME.get((a, b), 0)")
    kernel.run(f"import time\nSAME = {{}}\n{uses_table}", "a")
    kernel.run(f"%%time\n{slow}    SAME[i, i] = 1", "b")
    kernel.run(slow.replace(" i ", " j ") + "    1 / (1 - j)", "c")
    assert kernel.run("r = check(accuracy); r.score, r.report.problems") == "(10, [])"


def test_a_check_works_after_the_graders_processes_were_killed(kernel):
    kernel.run(RIGHT, "a")
    kernel.run("import psutil\nfor child in psutil.Process().children():\n    child.kill()", "b")
    assert kernel.run("check(accuracy)", deleted=["b"], cell="c") == PASSED


def test_a_kit_offers_its_own_command_even_without_its_launcher(kernel):
    code = "import grader.workspace as w; w.Workspace.find().command"
    assert kernel.run(code, "a") == "'python grade.py'"
