"""A rerun destroys nothing."""

import csv
import io
import json
import re
import shutil
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="isolation needs Linux")

HOMEWORKS = """
[homeworks.one]
exercises = ["double", "steps"]
[homeworks.all]
exercises = ["sums"]
points.default = 1
"""
BOOK = "Student,ID,SIS Login ID,Section,HW (1)\nPoints Possible,,,,100\nA,1,a,,\nB,2,b,,\n"


def everything(room):
    paths = (path for path in room.out.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in paths}


@pytest.mark.parametrize(
    ("first", "others", "advice"),
    [
        (
            "--homework one",
            ["", "--only steps", "--homework one --only steps", "--homework all"],
            "pass --homework one.",
        ),
        ("--homework all", [""], "pass --homework all."),
        ("--only steps", ["", "--only steps double"], "pass --only steps."),
        ("", ["--only steps", "--homework all"], "pass neither --homework nor --only."),
        ("", ["--practice"], "which --practice would replace"),
    ],
)
def test_another_call_is_refused_unless_it_is_on_purpose(room, first, others, advice):
    room.hand_in("a")
    room.settings(HOMEWORKS)
    room.grade(*first.split(), *room.gradebook(BOOK), "--scale")
    before = everything(room)
    for other in others:
        run = room.grade(*other.split(), *room.gradebook(BOOK), "--scale")
        assert (run.code, everything(room)) == (2, before)
        assert advice in run.err
        assert "--replace" in run.err
    assert room.grade(*others[0].split(), "--replace").code == 0


def test_a_folder_of_late_work_alone_is_refused(room):
    room.hand_in("a")
    room.grade()
    before = everything(room)
    late = shutil.copytree(room.work / "a", room.work.with_name("late") / "b").parent
    run = room.grade(work=late)
    assert (run.code, everything(room)) == (2, before)
    assert "not in this download: a. To add late work, name its folder" in run.err
    assert "Ran code for 1 of 2" in room.grade(work=[room.work, late]).out


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("doe_11_950_other.py", "x = 1", "earned points for double; quadruple; steps"),
        ("doe_11_900_sums.py", None, "graded a later upload"),
    ],
)
def test_another_download_of_the_same_students_needs_review(room, name, text, reason):
    (room.work / "doe_11_901_sums.py").write_text(room.right)
    room.grade()
    wrong = room.work.with_name("wrong")
    wrong.mkdir()
    (wrong / name).write_text(text or f"{room.right}def steps(n): return 1")
    for _ in range(2):
        assert reason in room.grade(work=wrong).out
        assert room.statuses == {"doe": "needs_review"}
    assert (room.grade().code, room.scores) == (0, {"doe": "30"})


def test_a_namesake_does_not_make_a_student_missing(room):
    (room.work / "doe_11_901_sums.py").write_text(room.right)
    room.grade()
    (room.work / "doe_12_902_sums.py").write_text(room.right)
    assert room.grade().code == 0
    (room.work / "doe_11_901_sums.py").unlink()
    assert "not in this download: doe (11)." in room.grade().err


def test_the_course_file_may_drop_an_exercise(room):
    room.hand_in("a")
    room.settings(HOMEWORKS)
    room.grade("--homework", "one")
    room.settings(HOMEWORKS.replace(', "steps"', ""))
    assert "These no longer count: sums.steps." in room.grade("--homework", "one").out
    assert room.scores == {"a": "10"}


def test_the_gradebook_is_remembered_and_kept_up_to_date(room):
    room.hand_in("a")
    room.grade(*room.gradebook(BOOK), "--scale")
    room.work.with_name("export.csv").unlink()
    room.hand_in("b", "def steps(n): return 1")
    room.grade()
    assert room.published()["gradebook.csv"].endswith("A,1,a,,100\nB,2,b,,66.67\n")


WORKSHEET = """Identifier,Full name,Grade,Maximum Grade,Last modified (grade)
Participant 1,Ann,,30,-
Participant 2,Bob,,30,-
Participant 3,Cy,,30,-
"""


def test_a_second_import_need_not_undo_what_was_changed_by_hand(room):
    def dates():
        rows = csv.DictReader(io.StringIO(room.published()["gradebook.csv"]))
        return {row["Full name"]: row["Last modified (grade)"] for row in rows}

    room.hand_in("Ann")
    room.hand_in("Bob")
    run = room.grade(*room.gradebook(WORKSHEET)[:2])
    assert "gradebook.csv fills the column `Grade`. It holds every final grade." in run.out
    since, first = re.search(r"--since \S+", run.out)[0].split(), dates()
    room.hand_in("Cy")
    room.decide('[[override]]\nstudent = "Bob"\nscore = 9\nreason = "Late."')
    room.grade()
    # Moodle skips a row that is older than its own last change, such as the first import.
    assert first["Ann"] == dates()["Ann"] < dates()["Bob"] == dates()["Cy"]
    for _ in range(2):
        assert "It holds only the grades that changed after" in room.grade(*since).out
        assert list(dates()) == ["Bob", "Cy"]
    room.grade()
    assert list(dates()) == ["Ann", "Bob", "Cy"]


def test_another_homeworks_column_is_not_filled(room):
    room.hand_in("a")
    room.settings(HOMEWORKS)
    options = ["--homework", "one", *room.gradebook(BOOK)[:2], "--scale"]
    run = room.grade(*options)
    assert (run.code, room.out.exists()) == (2, False)
    assert "no one grade column `one`, so it needs --column TITLE. It has: HW (1)." in run.err
    assert "fills the column `HW (1)`" in room.grade(*options, "--column", "hw").out
    record = room.out / ".private" / "results.json"  # as 0.2.0 left it
    record.write_text(
        record.read_text()
        .replace('"column": "HW (1)"', '"column": null')
        .replace('"format": 2', '"format": 1')
    )
    assert "fills the column `HW (1)`" in room.grade("--homework", "one").out


def test_the_layout_is_asked_for_once(room):
    for number in (1001, 1002):
        (room.work / f"lab_1_{number}_sums.py").write_text(room.right)
    assert "Pass --layout canvas, or --layout own" in room.grade().err
    assert room.grade("--layout", "own").code == room.grade().code == 0
    assert list(room.scores) == ["lab_1_1001_sums", "lab_1_1002_sums"]


def test_revealed_secret_cases_serve_their_own_results_only(room):
    room.hand_in("a", f"def double(x): return 2 * x * (x in {room.inputs(secret=False)})")
    room.grade("--final")

    def shown():
        return room.report("a")["exercises"][0]["failures"][0]["call"]

    revealed = shown()
    assert "Ran code for 0 of 1" in room.grade("--final").out
    assert revealed in room.grade("--student", "a").out
    room.out = room.out.with_name("resit")
    room.grade("--final")
    assert shown() != revealed


def as_the_first_release_left_it(room):
    record = room.out / ".private" / "results.json"
    facts = json.loads(record.read_bytes())
    kept = ("format", "secret", "maxima", "homework", "exercises", "revealed", "cases")
    record.write_text(json.dumps({key: facts[key] for key in kept if key in facts} | {"format": 1}))
    shutil.rmtree(room.course / ".grader" / "revealed", ignore_errors=True)


def test_cases_that_the_first_release_revealed_are_not_used_again(room):
    room.hand_in("a")
    revealed = room.inputs(secret=True)
    room.grade("--final", "--only", "double")
    as_the_first_release_left_it(room)
    room.out = room.out.with_name("resit")
    room.grade("--only", "double")
    assert room.inputs(secret=True).isdisjoint(revealed)


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        ("team_1_4005_sums.py", "team_1_4005_9007_sums.py", 1),
        ("jose_11_901_sums.py", "josé_11_901_sums.py", 0),
        ("team_1_4005_sums.py", "teamwork_12_9007_sums.py", 2),
    ],
)
def test_a_name_that_the_first_release_misread_is_no_missing_student(room, before, after, code):
    (room.work / before).write_text(room.right)
    room.grade()
    as_the_first_release_left_it(room)
    (room.work / before).rename(room.work / after)
    assert room.grade().code == code


@pytest.mark.parametrize(
    ("extra", "status"), [("", "overridden"), ("def steps(n): return 1", "needs_review")]
)
def test_overrides_on_unknown_work_hold_while_the_scores_do(room, extra, status):
    room.hand_in("a")
    room.grade()
    path = room.out / ".private" / "work" / "a.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"work": ""}))
    room.decide('[[override]]\nstudent = "a"\nscore = 9\nreason = "Late."')
    room.hand_in("a", extra)
    room.grade()
    assert room.statuses == {"a": status}


def test_an_unsound_course_grades_nobody(room):
    room.hand_in("a")
    (room.course / "assignments").mkdir()
    (room.course / "assignments" / "sums.py").write_text(
        'def double(x):\n    """\n    >>> double(2)\n    5\n    """\n'
    )
    run = room.grade("--only", "double")
    assert (run.code, room.out.exists()) == (2, False)
    assert "would give wrong grades" in run.err
