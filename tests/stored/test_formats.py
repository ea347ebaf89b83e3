"""What a release wrote must open in every later one. Never rewrite a sample: add another.

format-1.zip, from 0.1.0, holds a small course with its official cases and a throwaway secret,
three model-written submissions, and the results of
`grader grade class --out results --course course --homework hw1`.
format-2.zip holds the same course and class, graded by 0.3.0, with a group's score and an `accept`.
"""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from grader.bank.model import Bank
from grader.report import Report


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    return tmp_path


def inputs_in(folder):
    banks = map(Bank.load, sorted(folder.glob("course/.grader/banks/*.bank")))
    return {(b.id, each.check, each.secret): each.cases for b in banks for each in b.batches}


def test_a_stored_report_loses_nothing(stored):
    written = json.loads((stored / "results/.private/reports/wrong.json").read_bytes())
    report = Report.from_dict(written)
    assert (report.score, report.max_score) == (written["score"], written["max_score"]) == (20, 25)
    assert report.exercises[0].failures[0].call == written["exercises"][0]["failures"][0]["call"]


def test_a_regrade_keeps_the_secret_cases_the_overrides_and_the_grades(stored, cli):
    grades, inputs = (stored / "results/grades.csv").read_bytes(), inputs_in(stored)
    assert any(is_secret for _, _, is_secret in inputs) and b"One day late." in grades
    with open(stored / "course/sums.py", "a") as solution:
        solution.write("# An edit, so that the answers are worked out anew.\n")
    options = ["--out", "results", "--course", "course", "--homework", "hw1"]
    done = cli("grade", "class", *options, cwd=stored)
    assert done.returncode == 0, done.stderr
    assert (stored / "results/grades.csv").read_bytes() == grades
    assert inputs_in(stored) == inputs


def test_a_name_that_a_zip_holds_in_cp437_keeps_its_results(stored, cli):
    then = "Jos\\udc82"  # as the byte was shown before
    record = stored / "results/.private/results.json"
    students = {"late": then, "right": "right", "wrong": "wrong"}
    record.write_text(json.dumps(json.loads(record.read_bytes()) | {"students": students}))
    overrides = stored / "results/overrides.toml"
    overrides.write_text(overrides.read_text().replace('"late"', json.dumps(then)))
    with zipfile.ZipFile(path := stored / "class.zip", "w") as archive:
        for name in students:
            archive.write(
                stored / f"class/{name}/sums.py", f"{name.replace('late', 'Jos?')}/sums.py"
            )
    path.write_bytes(path.read_bytes().replace(b"Jos?", b"Jos\x82"))
    options = ["--out", "results", "--course", "course", "--homework", "hw1"]
    done = cli("grade", "class.zip", *options, cwd=stored)
    assert done.returncode == 0, done.stderr
    assert "José,overridden" in (stored / "results/grades.csv").read_text("utf-8")


def test_a_folder_of_format_2_keeps_its_decisions(tmp_path, cli):
    shutil.unpack_archive(Path(__file__).with_name("format-2.zip"), tmp_path)
    grades = (tmp_path / "results/grades.csv").read_bytes()
    assert grades.count(b"overridden") == 2 and b"needs_review" not in grades
    options = ["--out", "results", "--course", "course", "--homework", "hw1"]
    done = cli("grade", "class", *options, cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "results/grades.csv").read_bytes() == grades
