"""`grader grade` from end to end."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest

from grader.classroom import results
from grader.course.banks import Banks
from grader.errors import GraderFault
from grader.runner import Runner
from grader.sandbox.launcher import Isolation, Sandbox

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="isolation needs Linux")

SQUARES = "def double(x): return x * x"


def lookup_table(room):
    table = {x: 2 * x for x in room.inputs(secret=False)}
    return f"def double(x):\n    print(x)\n    return {table}[x]"


def test_every_kind_of_submission_gets_its_row(room):
    room.hand_in("right")
    room.hand_in("squares", SQUARES)
    room.hand_in("hangs", "def steps(n):\n    while True: pass")
    room.hand_in("exits", "import os\ndef steps(n): os._exit(0)")
    (room.work / "broken.zip").write_bytes(b"PK not a zip")
    (room.work / "empty").mkdir()
    (room.work / "notes.txt").touch()
    cell = {"cell_type": "code", "source": room.right, "metadata": {}, "outputs": []}
    (room.work / "notebook.ipynb").write_text(json.dumps({"nbformat": 4, "cells": [cell]}))
    shutil.make_archive(room.work / "zipped", "zip", room.work / "right")
    run = room.grade(jobs=2)
    assert room.scores == {
        **{"right": "30", "zipped": "30", "notebook": "30"},
        **{"squares": "20", "hangs": "20", "exits": "20", "broken": "", "empty": ""},
    }
    assert list(room.rows["right"])[:7] == [
        *("student", "status", "score", "max_score"),
        *("sums.double", "sums.quadruple", "sums.steps"),
    ]
    assert room.rows["broken"]["status"] == "unreadable"
    assert room.report("broken")["score"] is None
    assert (
        room.report("squares")["exercises"][0]["failures"][0]["diagnosis"] == "This is the square."
    )
    assert run.code == 1
    for listed in ("broken.zip is not a readable zip", "notes.txt", "holds no .py"):
        assert listed in run.out
        assert listed in room.published()["index.html"]


def test_a_lookup_table_earns_nothing_and_learns_nothing_until_final(room):
    room.hand_in("table", lookup_table(room))
    secrets = [str(x) for x in room.inputs(secret=True) - room.inputs(secret=False)]
    run = room.grade()
    assert room.rows["table"]["sums.double"] == "0"
    everything = "".join([*room.published().values(), run.out, run.err])
    assert secrets
    assert not any(secret in everything for secret in secrets)
    assert any(secret in room.staff("students/table.html") for secret in secrets)
    assert "A bundle" not in run.out
    run = room.grade("--final")
    assert "Ran code for 0 of 1" in run.out
    assert "A bundle that was written earlier still grades on the secret cases" in run.out
    assert any(secret in room.published()["table.html"] for secret in secrets)
    room.hand_in("table", "# handed in again")
    assert "after --final showed the secret cases: table" in room.grade().out


def test_practice_cases_on_request(room):
    shutil.rmtree(room.course / ".grader")  # so that both banks start from one draw
    room.hand_in("table", lookup_table(room))
    assert "public practice cases only" in room.grade("--practice").out
    assert room.rows["table"]["sums.double"] == "10"
    room.grade()
    assert room.rows["table"]["sums.double"] == "0"


def test_a_changed_submission_or_course_is_graded_again(room):
    def ran(*options):
        run = room.grade(*options)
        assert run.code == 0
        return int(re.search(r"Ran code for (\d+)", run.out)[1])

    room.hand_in("a")
    room.hand_in("b", SQUARES)
    assert [ran("--only", "double"), ran("--replace"), ran()] == [2, 2, 0]
    room.settings("[points]\nsteps = 3")
    assert (ran(), room.scores) == (0, {"a": "23", "b": "13"})
    room.hand_in("b")
    assert (ran(), room.scores) == (1, {"a": "23", "b": "23"})
    rules = ""
    for rule in ("limits.cpu_factor = 2", 'forbid = ["abs"]', 'exercises.steps.forbid = ["max"]'):
        room.settings(rules := f"{rules}{rule}\n")
        assert ran() == 2


def test_partial_credit_regrades_and_the_new_scores_are_named(room):
    room.hand_in("a")
    room.hand_in("b", "def double(x): return -2 * x")
    room.grade()
    (room.course / "course.toml").write_text('definitions = ["tiny_course"]')
    assert "another score than in the last run: b." in room.grade().out
    assert room.scores == {"a": "30", "b": "25"}


def test_stored_inputs_survive_a_corrected_solution(room):
    room.hand_in("old")
    room.hand_in("new", "def double(x): return 2 * x + 1000")
    room.grade("--only", "double")
    assert room.scores == {"new": "0", "old": "10"}
    before = room.inputs(secret=True), room.inputs(secret=False)
    (room.course / "tiny_solutions" / "sums.py").write_text(room.right.replace("2 * x", "2*x+1000"))
    definitions = room.course / "tiny_course.py"
    definitions.write_text(definitions.read_text().replace("10**6, 10**7", "1, 99"))
    room.forget_course()
    assert "since the tests changed: sums.double" in room.grade("--only", "double").out
    assert room.scores == {"new": "10", "old": "0"}
    assert (room.inputs(secret=True), room.inputs(secret=False)) == before


@pytest.mark.parametrize("mishap", ["lost", "changed", "all lost"])
def test_a_lost_or_changed_secret_stops_the_run(room, mishap):
    room.hand_in("a")
    room.grade()
    before = room.published()
    official = room.course / ".grader"
    assert (official / ".gitignore").read_text() == "*\n"
    if mishap == "lost":
        (official / "secret").unlink()
    elif mishap == "changed":
        (official / "secret").write_text("another")
    else:
        shutil.rmtree(official)
    run = room.grade()
    assert (run.code, room.published()) == (2, before)
    assert "Restore" in run.err


def test_no_grading_without_isolation_unless_stamped(room, monkeypatch, tmp_path):
    room.hand_in("a")
    book = tmp_path / "book.csv"
    book.write_text("Student,ID,SIS Login ID,HW (1)\nA,1,a,\n")
    with monkeypatch.context() as patch:
        patch.setattr(Sandbox, "test", lambda *_: Isolation([], ["a guard is missing"]))
        run = room.grade()
        assert run.code == 2
        assert "a guard is missing" in run.err
        assert not room.out.exists()
        assert room.grade("--unsafe-no-isolation", "--gradebook", book, "--column", "HW").code == 0
    published = room.published()
    assert len(published) == 5
    for name, text in published.items():
        assert "unsafe-no-isolation" in (name + text).replace("_", "-")
    assert room.report("a")["isolated"] is False
    assert "Ran code for 1 of 1" in room.grade().out
    assert not any("unsafe-no" in name + text for name, text in room.published().items())


@pytest.mark.parametrize("fault", ["exception", "killed process", "bank"])
def test_a_fault_is_no_zero_and_is_retried(room, monkeypatch, fault):
    for name in "abcde":
        room.hand_in(name, f"# student {name}")
    grade, load = Runner.grade, Banks.__getitem__

    def failing(self, files, exercises):
        if b"student b" in files.sources[0].data:
            if fault == "killed process":
                os.kill(os.getpid(), signal.SIGKILL)
            raise KeyError("a secret input")
        return grade(self, files, exercises)

    def no_bank(self, exercise):
        if exercise.name == "steps":
            raise GraderFault("a secret input")
        return load(self, exercise)

    with monkeypatch.context() as patch:
        if fault == "bank":
            patch.setattr(Banks, "__getitem__", no_bank)
        else:
            patch.setattr(Runner, "grade", failing)
        assert room.grade(jobs=2).code == 2
    hit = "abcde" if fault == "bank" else "b"
    assert room.scores == {name: "" if name in hit else "30" for name in "abcde"}
    assert (room.rows["b"]["status"], room.report("b")["score"]) == ("error", None)
    assert "a secret input" not in room.published()["b.html"] + room.published()["b.json"]
    assert f"Ran code for {len(hit)} of 5" in room.grade().out
    assert set(room.scores.values()) == {"30"}


def test_a_killed_run_resumes(room):
    for number in range(10):
        hangs = number in (4, 5, 6)
        room.hand_in(f"s{number}", "def steps(n):\n    while True: pass" if hangs else "")
    command = [sys.executable, "-B", "-m", "grader", *room.arguments("--jobs", 2)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (room.out / "students" / "s2.html").exists():
            time.sleep(0.005)
        process.kill()
    assert not (room.out / "grades.csv").exists()
    assert "Ran code for 10 " not in room.grade(jobs=2).out
    assert room.scores == {f"s{n}": "20" if n in (4, 5, 6) else "30" for n in range(10)}


def test_a_second_run_on_one_folder_is_refused(room, monkeypatch):
    room.hand_in("a")
    monkeypatch.setattr(results, "_LOCK_WAIT_SECONDS", 0)
    with results.Results(room.out).locked():
        assert "Another run" in room.grade().err
    assert room.grade().code == 0


def test_other_files_in_the_results_folder_are_left_alone(room):
    room.hand_in("a")
    room.hand_in("b")
    (room.out / "students").mkdir(parents=True)
    for name in ("index.html", "students/mine.json"):
        (room.out / name).write_text("mine")
    assert "index.html was not written by the grader" in room.grade().err
    (room.out / "index.html").rename(room.out / "kept.html")
    assert room.grade().code == 0
    (room.out / "students" / "b.html").write_text("mine")
    shutil.rmtree(room.work / "b")
    assert "not in this one: b" in room.grade("--replace").out
    (room.out / "grades.csv").write_text("mine")
    assert "edited" in room.grade().err
    published = room.published()
    assert "b.json" not in published
    mine = {name for name, text in published.items() if text == "mine"}
    assert mine == {"kept.html", "mine.json", "b.html", "grades.csv"}


def test_results_may_lie_beside_the_submissions_but_not_within_one(room):
    room.hand_in("a")
    room.out = room.work / "results"
    assert room.grade().code == room.grade().code == 0
    assert room.scores == {"a": "30"}
    for out in (room.work, room.work / "a" / "results"):
        room.out = out
        assert "a folder of its own" in room.grade().err


@pytest.mark.parametrize("file", ["out/.private/results.json", "out/.private/work/a.json", "bank"])
def test_an_unknown_format_is_refused(room, tmp_path, file):
    room.hand_in("a")
    room.grade()
    path = room.course / ".grader/banks/sums.double.bank" if file == "bank" else tmp_path / file
    newer = path.read_bytes().replace(b'"format": 2', b'"format": 9').replace(b"bank 1", b"bank 9")
    path.write_bytes(newer)
    run = room.grade()
    assert (run.code, path.read_bytes()) == (2, newer)
    assert (
        f"has format 9, and this grader reads format {2 if path.suffix == '.json' else 1}"
        in run.err
    )


def test_a_damaged_stored_report_is_made_again(room):
    room.hand_in("a")
    room.grade()
    (room.out / ".private/work/a.json").write_bytes(b"")
    assert "Ran code for 1 of 1" in room.grade().out


def test_a_file_over_the_limit_matters_only_if_it_is_the_work(room):
    room.hand_in("big", "#" * (3 << 20))
    room.hand_in("data")
    (room.work / "data" / "numbers.py").write_text("#" * (3 << 20))
    room.grade()
    assert room.statuses == {"big": "needs_review", "data": "graded"}
    assert "larger than the limit" in room.rows["big"]["note"]


def test_groups_share_a_grade_and_formulas_stay_text(room):
    room.hand_in("submission_1", SQUARES)
    (room.work / "submission_metadata.yml").write_text(
        "submission_1:\n  :submitters:\n  - :name: '=1+1'\n    :email: '@x;=2'\n  - :name: ../b\n"
    )
    assert "Ran code for 1 of 1" in room.grade().out
    assert room.scores == {"'=1+1": "20", "../b": "20"}
    assert room.rows["'=1+1"]["email"] == "'@x;'=2"
    assert len(list((room.out / "students").iterdir())) == 4


def test_canvas_download_to_gradebook(room, tmp_path):
    (room.work / "one_LATE_11_901_sums-1.py").write_text(room.right + SQUARES)
    (room.work / "two_12_902_sums.py").write_text(room.right)
    (room.work / "three_13_link.html").touch()
    book = tmp_path / "book.csv"
    book.write_text("Student,ID,HW (5)\n    Points Possible,,30.00\nOne,11,\nTwo,12,\nThree,13,7\n")
    download = shutil.make_archive(tmp_path / "submissions", "zip", room.work)
    room.grade("--gradebook", book, "--column", "HW", work=download, jobs=2)
    assert {name: row["late"] for name, row in room.rows.items()} == {
        **{"one": "yes", "two": "no", "three": "no"}
    }
    assert room.published()["gradebook.csv"].endswith("30.00\nOne,11,20\nTwo,12,30\n")
