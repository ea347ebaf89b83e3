"""What 0.2.0 wrote opens whole. Never rewrite the sample: add another.

format-1-added-keys.zip holds a course with its official cases and a throwaway secret, 19
model-written submissions, and their results after `--final`, with every kind of line in
overrides.toml. It also holds a kit with work in a script and in a notebook.
"""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from grader.bank.model import Bank

HOMEWORK = ["--course", "course", "--homework", "hw1"]
GRADE = ["grade", "class", "--out", "results", *HOMEWORK, "--final", "--jobs", "1"]
# Nobody set these students' points for `triple`, so they follow the rule of the day.
LEFT_TO_THE_GRADER = {"sample_answer_a", "sample_answer_b", "sample_use"}
# The same call, but with every stored report taken to be up to date.
REPUBLISH = """
import sys
from grader.classroom.graded import Graded
from grader.cli import main

Graded.is_current = lambda *arguments: True
sys.exit(main(sys.argv[1:]))
"""
# Killed when the reports have been converted, and the folder's record has not.
KILLED = """
import os, sys
from grader.classroom.results import Results
from grader.cli import main

Results.remember = lambda *arguments, **facts: os._exit(9)
main(sys.argv[1:])
"""


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1-added-keys.zip"), tmp_path)
    return tmp_path


def python(folder, *arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=240)


def decisions_in(folder):
    """By student: the status, what staff decided, and the scores that follow from it."""
    found = {}
    for path in (folder / "results/students").glob("*.json"):
        report = json.loads(path.read_bytes())
        scores = {each["id"]: each["score"] for each in report["exercises"]}
        scores["total"] = report["score"]
        if path.stem in LEFT_TO_THE_GRADER:
            assert scores.pop("sums.triple") < 20  # for sample_use, the worse file was chosen
            del scores["total"]
        found[path.stem] = (report["status"], report["overrides"], report["manual"], scores)
    return found


def imported(folder):
    with open(folder / "results/gradebook.csv", newline="", encoding="utf-8") as file:
        rows = csv.DictReader(file)
        return {r["ID"]: r["hw1 (7)"] for r in rows if r["Student"] not in LEFT_TO_THE_GRADER}


def secret_inputs(folder):
    banks = map(Bank.load, sorted(folder.glob("course/.grader/banks/*.bank")))
    return {(b.id, each.check): each.cases for b in banks for each in b.batches if each.secret}


@pytest.mark.parametrize(
    ("start", "ran"), [(["-c", REPUBLISH], 0), (["-m", "grader"], 19)], ids=["republish", "regrade"]
)
def test_the_same_decisions_reach_the_same_students(stored, start, ran):
    decisions, grades, inputs = decisions_in(stored), imported(stored), secret_inputs(stored)
    assert len(decisions) == 19 and grades["114"] == "42" and inputs
    with open(stored / "course/course.toml", "a") as settings:
        settings.write("[limits]\nmemory_mb = 400\n")  # a new limit outdates every report
    overrides = (stored / "results/overrides.toml").read_bytes()
    if not ran:
        assert python(stored, "-c", KILLED, *GRADE).returncode == 9
    done = python(stored, *start, *GRADE)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"Ran code for {ran} of 19" in done.stdout
    assert decisions_in(stored) == decisions
    assert imported(stored) == grades
    assert (stored / "results/overrides.toml").read_bytes() == overrides
    assert inputs.items() <= secret_inputs(stored).items()


def test_the_kit_updates_and_keeps_its_work(stored, cli):
    done = cli("handout", "newer", *HOMEWORK, "--notebooks", cwd=stored)
    assert done.returncode == 0, done.stderr
    done = python(stored / "kit", "grade.py", "update", "../newer.zip")
    assert done.returncode == 0, done.stderr
    for name in ("grader/__init__.py", "grade.py"):
        assert (stored / "kit" / name).read_bytes() == (stored / "newer" / name).read_bytes()
    assert "return double(x) + x" in (stored / "kit/assignments/sums.py").read_text("utf-8")
    assert "return sum(t == p" in (stored / "kit/notebooks/metrics.ipynb").read_text("utf-8")
    done = python(stored / "kit", "grade.py", "check")
    assert done.returncode == 0 and "40 of 40" in done.stdout, done.stdout + done.stderr
