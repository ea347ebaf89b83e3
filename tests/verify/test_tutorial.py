"""The tutorial shows the files of examples/trees, and its commands work on them."""

import csv
import dataclasses
import json
import re
import shlex
import subprocess
import sys

import pytest

from grader import authoring


@pytest.fixture
def page(root):
    return (root / "docs" / "writing-exercises.md").read_text(encoding="utf-8")


def test_the_page_shows_every_file_as_it_is(page, trees):
    shown = dict(re.findall(r"(?ms)^`([\w./]+)`\n\n```\w+\n(.*?)^```$", page))
    files = (path for path in trees.rglob("*") if path.is_file())
    assert shown == {p.relative_to(trees).as_posix(): p.read_text("utf-8") for p in files}


def test_the_reference_covers_the_api(page):
    fields = [field.name for field in dataclasses.fields(authoring.Exercise)]
    assert re.findall(r"(?m)^\| `(\w+)` \|", page) == fields
    assert [name for name in authoring.__all__ if f"`{name}" not in page] == ["Expectation"]


@pytest.mark.parametrize("stands_alone", [False, True])
def test_verify_handout_and_grade(page, trees, cli, stands_alone):
    if stands_alone:
        settings = trees / "course.toml"
        settings.write_text(settings.read_text().replace('"grader.exercises", ', ""))
    right = (trees / "solutions" / "trees.py").read_text()
    in_nats = right.replace("math.log2", "math.log")
    stub = (trees / "assignments" / "trees.py").read_text(encoding="utf-8")
    for number, text in enumerate([right, in_nats, stub], 1):
        folder = trees.parent / "submissions" / f"student-00{number}"
        folder.mkdir(parents=True)
        (folder / "trees.py").write_text(text, encoding="utf-8")

    runs = [cli(*shlex.split(line), cwd=trees) for line in re.findall(r"(?m)^grader (.*)", page)]
    assert [run.returncode for run in runs] == [0, 0, 0], [run.stderr for run in runs]
    assert "0 problems, 0 warnings in 2 exercises." in runs[0].stdout

    results = trees.parent / "results"
    with open(results / "grades.csv", encoding="utf-8-sig", newline="") as file:
        assert [row["score"] for row in csv.DictReader(file)] == ["20", "15", "0"]
    report = json.loads((results / "students" / "student-002.json").read_bytes())
    assert "natural logarithm" in report["exercises"][0]["failures"][0]["diagnosis"]

    kit = trees.parent / "kit"
    handed_out = (kit / "assignments" / "trees.py").read_text(encoding="utf-8")
    assert handed_out.replace("# Due in splits.\n", "") == stub
    assert not any(b"log2(1 / p)" in p.read_bytes() for p in kit.rglob("*") if p.is_file())
    (kit / "assignments" / "trees.py").write_text(in_nats)
    command = [sys.executable, "-m", "grader", "check"]
    check = subprocess.run(command, cwd=kit, capture_output=True, encoding="utf-8", timeout=120)
    assert "natural logarithm" in check.stdout, check.stderr
