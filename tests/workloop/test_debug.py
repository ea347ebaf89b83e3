import json
import shutil

import pytest

UNTIDY = """\
import numpy
from helpers import dot
print("top-level noise")
name = input()
def broken(:
def linear_classify(w, x):
    score = dot(w, x)
    return int(score >= 0.5)
"""


@pytest.fixture
def debug(project, cli):
    helper = "def dot(w, x):\n    return sum(a * b for a, b in zip(w, x))\n"
    (project.assignments / "helpers.py").write_text(helper)
    (project.assignments / "linear.py").write_text(UNTIDY)
    return lambda typed, *path, id="linear_classify": cli(
        "debug", id, *path, input=typed, cwd=project.path
    )


def test_it_stops_in_the_students_function_and_asks_once(project, debug):
    output = debug("yes\ns\nr\nn\np 'score is', score\nc\n").stdout
    assert f"> {project.assignments}/linear.py(7)linear_classify()\n-> score = dot(w, x)" in output
    assert "helpers.py(2)dot()" in output and "('score is', 0.5)" in output
    assert "top-level noise" not in output
    again = debug("q\n").stdout
    assert "(Pdb)" in again and "Type yes" not in again


def test_files_that_import_each_other_are_loaded_as_in_grading(project, debug):
    helper = "from linear import START\ndef dot(w, x):\n    return START + 0.5\n"
    (project.assignments / "helpers.py").write_text(helper)
    (project.assignments / "linear.py").write_text(UNTIDY + "START = 0\n")
    in_debugger = debug("yes\nc\n").stdout.partition("(Pdb)")[2]
    assert in_debugger and "NameError" not in in_debugger


def test_nothing_runs_unconfined_without_a_yes(project, debug, tmp_path, runner):
    if not runner.isolation.holds:
        pytest.skip("grading itself is not confined here")
    trace = tmp_path / "ran"
    with open(project.assignments / "linear.py", "a") as file:
        file.write(f"open({str(trace)!r}, 'w')\n")
    result = debug("\n")
    assert result.returncode == 2 and "(Pdb)" not in result.stdout
    assert not trace.exists()
    zipped = shutil.make_archive(tmp_path / "theirs", "zip", project.assignments)
    assert "opens no zip" in debug("yes\n", zipped).stderr
    debug("yes\nq\n")
    assert trace.exists()


def test_a_notebook_works_and_another_path_is_asked_about_every_time(project, debug):
    code = "%time x = 1\ndef linear_classify(w, x):\n    return int(w[0] * x[0] / 0)\n"
    cells = [{"cell_type": "markdown", "source": "Notes"}, {"cell_type": "code", "source": code}]
    (project.path / "work.ipynb").write_text(json.dumps({"nbformat": 4, "cells": cells}))
    output = debug("yes\nc\nq\n", "work.ipynb").stdout
    assert output.count("cell 2(3)linear_classify()\n-> return int(w[0] * x[0] / 0)") == 2
    assert "This is where it was raised" in output
    assert debug("", "work.ipynb").returncode == 2


def test_there_is_nothing_to_debug_without_a_failing_call(project, debug):
    project.save(project.right)
    assert debug("").stdout == "linear_classify passes: nothing to debug.\n"
    result = debug("", id="squared_error")
    assert result.returncode == 1 and "still to do" in result.stdout
