"""Overrides, written questions, and scores that wait for staff."""

import re
import shutil
import sys

import pytest

from grader.report import Report, Result
from grader.views.layout import Heading
from grader.views.reader import STAFF
from grader.views.text import report_text

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="isolation needs Linux")

SQUARES = "def double(x): return x * x\n"
BOOK = "Student,ID,SIS Login ID,Section,HW (1)\nAnn,1,a,,7\nBob,2,b,,\n"
LATE = '[[override]]\nstudent = "a"\nadd = -2\nreason = "Late."\n'


def override(student, change, exercise="double"):
    line = f'exercise = "{exercise}"' if exercise else ""
    return f'[[override]]\nstudent = "{student}"\n{line}\n{change}\nreason = "Why."\n'


def offered(run, word):
    return re.findall(rf"(?m)^ +({word}\..*)$", run.out)


def imported(room):
    return room.published()["gradebook.csv"].splitlines()[1:]


def test_overrides_run_no_code_and_the_student_reads_why(room):
    room.hand_in("a", SQUARES)
    (room.work / "b.zip").touch()
    room.grade()
    text = override("a", "score = 7.5") + LATE + override("b", "score = 12", None)
    (room.out / "overrides.toml").write_text(text, encoding="utf-8-sig")
    run = room.grade()
    assert (run.code, room.scores) == (0, {"a": "25.5", "b": "12"})
    assert "Ran code for 0" in run.out
    assert "sums.double was set to 7.5: Why." in room.published()["a.html"]
    assert "Everything passes" not in room.published()["b.html"]
    assert "override is unused" in room.grade("--only", "steps", "quadruple", "--replace").out


def test_no_exercise_goes_above_its_maximum_but_the_total_may(room):
    room.hand_in("a")
    room.hand_in("b")
    room.decide(override("a", "add = 5") + override("b", "add = 5", None))
    room.grade()
    assert room.scores == {"a": "30", "b": "35"}


@pytest.mark.parametrize("newcomer", ["doe_12_902_sums.py", "doeroe_11_950_sums.py"])
def test_an_override_stays_tied_when_its_student_is_renamed(room, newcomer):
    first = room.work / "doe_11_901_sums.py"
    first.write_text(room.right + SQUARES)
    room.decide(override("11", "score = 5"))
    room.grade()
    first.write_text(room.right)
    (room.work / newcomer).write_text(room.right)
    if "_11_" in newcomer:
        first.unlink()
    assert "The work has changed since this override" in room.grade().out
    assert [row["status"] for row in room.rows.values() if row["id"] == "11"] == ["needs_review"]


def test_a_written_answer_is_reviewed_when_it_changes_and_keeps_its_size(room):
    room.settings("manual = { quiz = 5 }")
    room.hand_in("a")
    room.decide(override("a", "score = 0", "quiz"))
    for answer, status in (("A", "graded"), ("B", "needs_review")):
        (room.work / "a" / "quiz.txt").write_text(answer)
        room.grade()
        assert room.statuses == {"a": status}


@pytest.mark.parametrize(("change", "kept"), [("add = 5", "30"), ("score = 5", "25")])
@pytest.mark.parametrize("is_applied_first", [True, False])
def test_an_override_is_reviewed_once_its_work_changes(room, change, kept, is_applied_first):
    room.hand_in("a", SQUARES)
    room.grade(*room.gradebook(BOOK))
    room.decide(override("a", change))
    if is_applied_first:
        room.grade()
        assert imported(room) == ["Ann,1,a,,25"]
    room.hand_in("a")
    for _ in range(2):
        run = room.grade()
        assert (run.code, room.statuses, room.scores) == (1, {"a": "needs_review"}, {"a": "30"})
    assert imported(room) == []
    for text in (run.out, room.rows["a"]["note"], room.published()["index.html"]):
        assert "The work has changed since this override" in text
    assert "provisional" in room.published()["a.html"]
    room.decide(*offered(run, "accept"))
    assert (room.grade().code, imported(room)) == (0, [f"Ann,1,a,,{kept}"])
    assert ("Everything passes" in room.published()["a.html"]) == (kept == "30")


def test_an_override_outlives_changes_to_other_work(room):
    room.hand_in("a", SQUARES)
    room.decide(override("a", "score = 5"))
    room.grade()
    room.hand_in("a", f"{SQUARES}# a comment\ndef steps(n): return 1")
    room.grade()
    assert (room.statuses, room.scores) == ({"a": "overridden"}, {"a": "15"})
    room.decide(LATE)
    room.hand_in("a", SQUARES)
    room.grade()
    assert (room.statuses, room.scores) == ({"a": "needs_review"}, {"a": "23"})


def test_the_first_releases_results_keep_their_homework_overrides_and_rules(room, root, tmp_path):
    shutil.unpack_archive(root / "tests/stored/format-1.zip", stored := tmp_path / "stored")
    room.course, room.work, room.out = (stored / name for name in ("course", "class", "results"))
    assert "pass --homework hw1." in room.grade().err
    with open(room.work / "late" / "sums.py", "a") as file:
        file.write("def double(x): return -2 * x\n")
    room.grade("--homework", "hw1")
    assert room.statuses == {"late": "needs_review", "right": "graded", "wrong": "graded"}
    assert "first graded without partial credit" in room.grade("--homework", "hw1").out
    assert room.rows["late"]["sums.double"] == "0"
    settings = room.course / "course.toml"
    settings.write_text(f"partial_credit = true\n{settings.read_text()}")
    assert "another score than in the last run: late" in room.grade("--homework", "hw1").out
    assert room.rows["late"]["sums.double"] == "2"


def test_a_set_score_is_reviewed_once_its_maximum_changes(room):
    room.hand_in("a", SQUARES)
    room.decide(override("a", "score = 10"))
    assert room.grade().code == 0
    assert "Next:" not in room.published()["a.html"]
    room.settings("[points]\ndouble = 20")
    for _ in range(2):
        assert "was set to 10 of 10, and is now out of 20" in room.grade().out
        assert room.statuses == {"a": "needs_review"}
    (room.out / "overrides.toml").write_text(override("a", "score = 20"))
    assert (room.grade().code, room.scores) == (0, {"a": "40"})


def test_many_files_that_fall_short_wait_until_staff_choose(room):
    for folder in ("first", "second", "third", "fourth", "fifth"):
        (room.work / "a" / folder).mkdir(parents=True)
        (room.work / "a" / folder / "sums.py").write_text(f"{room.right}{SQUARES}\n# {folder}")
    room.hand_in("b")
    room.decide(LATE)
    run = room.grade(*room.gradebook(BOOK))
    assert (run.code, room.statuses["a"], imported(room)) == (1, "needs_review", ["Bob,2,b,,30"])
    assert "# second" in (page := room.staff("students/a.html")) and SQUARES.strip() in page
    [first] = [line for line in offered(run, "use") if "first/sums.py" in line]
    room.decide(first)
    assert (room.grade().code, imported(room)[0]) == (0, "Ann,1,a,,18")
    (room.work / "a" / "second" / "sums.py").write_text(f"{room.right}{SQUARES}\n# handed in again")
    assert offered(room.grade(), "use")


@pytest.mark.parametrize(
    ("paths", "status", "said"),
    [
        (["ann/sums.py", "bob/sums.py"], "needs_review", "several students' work"),
        (["hw/a/assignments/sums.py", "hw/b/x.py"], "needs_review", "several students' work"),
        ([f"{name}.py" for name in "abcde"], "needs_review", "several students' work"),
        (["s_1.py", "s_2.py"], "graded", "If they are different students'"),
        (["sums.py", "ann/sums.py", "bob/sums.py"], "graded", "If they are different students'"),
        (["assignments/sums.py", "old/sums.py"], "graded", ""),
        (["sums (1).py", "sums.py"], "graded", ""),
    ],
)
def test_a_section_that_is_not_named_is_no_silent_grade(room, paths, status, said):
    for path in (room.work / "sec1" / each for each in paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(room.right)
    run = room.grade()
    note = room.rows["sec1"]["note"]
    assert (room.statuses, bool(note)) == ({"sec1": status}, bool(said))
    assert said in note and note in run.out
    if status == "needs_review":
        room.decide(*offered(run, "accept"))
        assert room.grade().code == 0


@pytest.mark.parametrize("way", ["accept", "total", "exercises"])
def test_a_part_that_cannot_be_read_waits_for_staff(room, way):
    (room.work / "a").mkdir()
    (room.work / "a" / "sums.ipynb").write_text('{"cells": [{"cell_type": "code", "sou')
    run = room.grade(*room.gradebook(BOOK))
    assert (room.statuses, room.scores, imported(room)) == ({"a": "needs_review"}, {"a": "0"}, [])
    names = ("double", "quadruple", "steps")
    texts = {
        "accept": offered(run, "accept")[0],
        "total": override("a", "score = 0", None),
        "exercises": "".join(override("a", "score = 0", name) for name in names),
    }
    room.decide(texts[way])
    assert (room.grade().code, imported(room)) == (0, ["Ann,1,a,,0"])


def test_staff_can_have_a_renamed_file_graded(room):
    (room.work / "a.py.txt").write_text(room.right)
    room.decide(*offered(room.grade(), "use"))
    assert (room.grade().code, room.scores) == (0, {"a": "30"})


def test_a_later_attempt_beats_an_earlier_one(room):
    (room.work / "doe_11_901_sums.py").write_text(room.right + SQUARES)
    (room.work / "doe_LATE_11_950_sums-1.py").write_text(room.right)
    assert (room.grade().code, room.scores, room.rows["doe"]["late"]) == (0, {"doe": "30"}, "yes")


def test_a_name_that_does_not_fit_its_id_waits_for_staff(room):
    (room.work / "smith_2_901_sums.py").write_text(room.right)
    run = room.grade(*room.gradebook(BOOK))
    assert (room.statuses, imported(room)) == ({"smith": "needs_review"}, [])
    assert "Bob" in room.rows["smith"]["note"]
    assert "Bob" not in room.published()["smith.html"] + room.published()["smith.json"]
    room.decide(offered(run, "row")[0])
    assert (room.grade().code, imported(room)) == (0, ["Bob,2,b,,30"])


def test_written_questions_count_and_wait_for_their_points(room):
    room.hand_in("a")
    room.hand_in("b", SQUARES)
    room.settings("manual = { essay = 5 }")
    run = room.grade(*room.gradebook(BOOK))
    assert (run.code, imported(room)) == (1, [])
    assert "no points yet for essay, for 2 students" in run.out
    assert [room.rows["a"][key] for key in ("score", "max_score", "essay")] == ["30", "35", ""]
    room.decide('[[override]]\nstudent = "a"\nexercise = "essay"\nscore = 3.5')
    assert "Ran code for 0" in room.grade().out
    assert room.statuses == {"a": "graded", "b": "needs_review"}
    assert imported(room) == ["Ann,1,a,,33.5"]
    assert room.report("a")["manual"] == {"essay": {"score": 3.5, "max_score": 5}}
    assert "3.5 of 5" in room.published()["a.html"]
    room.decide(override("b", "score = 1", "esay"))
    assert "Did you mean `essay`?" in room.grade().err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[override]]\nstudent="anna"\nscore=1', "`reason` is missing"),
        (override("ana", "score=1"), "Did you mean `anna`?"),
        (override("anna", "scroe=1"), "Did you mean `score`?"),
        (override("anna", "score=nan"), "must be a number"),
        (override("anna", "score=7,5"), "decimal mark is a point"),
        (override("anna", "score=11"), "between 0 and 10"),
        (override("anna", "score=1\nadd=1"), "either"),
        (override("anna", "add=1") * 2, "twice"),
        ('[[group]]\nid="sums.steps/1"\ncomment=""', "written between the quotes"),
        ('[[group]]\nid="sums/1"\ncomment="x"\nscore=11', "between 0 and 10"),
        ('[[group]]\nid="sums/1"\ncomment="x"\n' * 2, "two entries"),
        ('accept = "anna"', "as `grader grade` prints it"),
        ("row.anna = 1.5", "must be an id"),
    ],
)
def test_a_doubtful_decision_stops_the_run(room, text, message):
    room.hand_in("anna")
    room.decide(text)
    assert message in room.grade().err
    assert not (room.out / "grades.csv").exists()


@pytest.mark.parametrize("place", ["course/overrides.toml", "out/overrides.toml.txt"])
def test_overrides_in_the_wrong_place_are_pointed_out(room, place):
    room.hand_in("a")
    room.out.mkdir()
    (room.out.parent / place).write_text(LATE)
    assert "was not read. Overrides go in" in room.grade().out


def test_a_bonus_that_restores_a_lowered_total(room):
    (room.work / "a_11_901_sums.py").write_text(room.right)
    room.decide('[[override]]\nstudent = "a"\nexercise = "double"\nscore = 5\nreason = "Style."')
    room.decide('[[override]]\nstudent = "a"\nadd = 5\nreason = "A typo found."')
    assert room.grade().code == 0
    assert (room.statuses, room.scores) == ({"a": "overridden"}, {"a": "30"})
    assert "Style." in room.published()["a.html"] and "Next" not in room.published()["a.html"]


def test_a_restored_total_where_the_exercise_has_one_check():
    report = Report([Result("sums.double", "passed", 10, checks={"is right": True})])
    heading = Heading("a", 10, {"sums.double": 5}, {"sums.double": 10}, "hw1", {}, [])
    assert (
        report_text(report, STAFF, heading=heading)
        == "hw1, a: 10 of 10\n  sums     5/10  1 failed\n"
    )
