"""Groups, the staff's pages, notes on copying, and the feedback that goes back."""

import ast
import io
import json
import re
import shutil
import sys
import zipfile

import pytest

from grader.classroom.code import Code, Originals
from grader.classroom.summary import Rate
from grader.views import sentences, staff

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="isolation needs Linux")

SQUARES = "def double(x): return x * x\n"


def groups(room, exercise):
    """The members of each group on an exercise's page, the largest first."""
    sections = room.staff(f"exercises/sums.{exercise}.html").split('<section class="group"')[1:]
    return [sorted(set(re.findall("<bdi>(.*?)</bdi>", section))) for section in sections]


def ids(room, exercise):
    return re.findall('class="id">(.*?)<', room.staff(f"exercises/sums.{exercise}.html"))


def test_every_failure_is_in_a_group(room):
    kinds = {
        "syntax": ["def steps(n): return (", "\n\ndef steps(n) return 1"],
        "hangs": ["def steps(n):\n while 1: pass", "\n\ndef steps(k):\n while k: k += 1"],
        "raises": ["def steps(n): return n / 0", "\n\ndef steps(k): return [1 / (k - k)]"],
        "todo": ["def steps(n): raise NotImplementedError"] * 2,
        "misnamed": ["def step(n): return 1", "def Steps(n): return 1"],
    }
    for kind, versions in kinds.items():
        for number, text in enumerate(versions):
            (room.work / f"{kind}{number}.py").write_text(room.right.split("def steps")[0] + text)
    room.grade(jobs=2)
    assert sorted(groups(room, "steps")) == sorted([f"{kind}0", f"{kind}1"] for kind in kinds)
    assert room.staff("exercises/sums.steps.html").count("It cost 20 points") == len(kinds)


def test_one_entry_answers_a_group_and_whoever_joins_it(room):
    room.hand_in("a", SQUARES)
    room.hand_in("b", "def double(y): return y ** 2")
    room.hand_in("c", "def double(x): return 0")
    room.grade()
    assert groups(room, "double") == [["a", "b"], ["c"]]
    group = ids(room, "double")[0]
    room.decide(f'[[group]]\nid = "{group}"\ncomment = "Twice, not squared."')
    assert "Ran code for 0" in room.grade().out
    assert set(room.statuses.values()) == {"graded"}

    def told():
        return [
            name for name in "abcd" if "not squared" in room.published().get(f"{name}.html", "")
        ]

    assert told() == ["a", "b"]
    room.decide(
        'score = 4\n[[override]]\nstudent = "b"\nexercise = "double"\nadd = 1\nreason = "x"'
    )
    room.hand_in("a")
    room.hand_in("d", "def double(x): return pow(x, 2)")
    assert "reaches 2 students" in room.grade().out
    assert room.scores == {"a": "30", "b": "21", "c": "20", "d": "24"}
    assert told() == ["b", "d"]
    room.decide(f'[[group]]\nid = "{group}0"\ncomment = "x"')
    assert f"{group}0 reaches nobody" in room.grade().out


def test_secret_cases_are_for_staff_and_one_command_shows_them(room):
    table = {x: 2 * x for x in room.inputs(secret=False)}
    (room.work / "doe_11_901_sums.py").write_text(f"{room.right}def double(x): return {table}[x]")
    (room.course / "course.toml").write_text('definitions = ["tiny_course"]')
    assert "as if memorised: double" in room.grade().out
    secrets = room.inputs(secret=True) - room.inputs(secret=False)

    def has_secret(text):
        return any(f"double({secret})" in text for secret in secrets)

    with zipfile.ZipFile(room.out / "feedback/canvas.zip") as archive:
        sent = [archive.read(name).decode() for name in archive.namelist()]
    assert "A secret case is an input" in sent[0]
    before = room.published()
    assert not any(map(has_secret, [*sent, *before.values()]))
    assert not any("staff/" in text for text in (*sent, before["doe.html"], before["doe.json"]))
    assert has_secret(room.staff("students/doe.html"))
    assert has_secret(room.staff("exercises/sums.double.html"))
    run = room.grade("--student", "11")
    assert (run.code, has_secret(run.out), room.published()) == (1, True, before)
    assert "--student=doe" in room.staff("students/doe.html")
    assert "Did you mean `doe`?" in room.grade("--student", "do").err


def test_canvas_feedback_opens_as_what_canvas_will_call_it(room):
    room.hand_in("work", SQUARES)
    code = (room.work / "work" / "sums.py").read_text()
    shutil.make_archive(room.work / "a_1_91_submission", "zip", room.work / "work")
    shutil.rmtree(room.work / "work")
    notebook = {"nbformat": 4, "cells": [{"cell_type": "code", "source": code}]}
    (room.work / "b_2_92_hw.ipynb").write_text(json.dumps(notebook))
    (room.work / "c_3_93_sums.py").write_text(code)
    for name in ("c_3_94_essay.pdf", "d_4_95_essay.pdf"):
        (room.work / name).write_text("%PDF")
    assert "canvas.zip leaves out d: Canvas would call the feedback essay.pdf" in room.grade().out
    with zipfile.ZipFile(room.out / "feedback/canvas.zip") as archive:
        sent = {name: archive.read(name) for name in archive.namelist()}
    assert list(sent) == ["a_1_91_feedback.zip", "b_2_92_feedback.ipynb", "c_3_93_feedback.py"]
    zipped, notebook, script = sent.values()
    with zipfile.ZipFile(io.BytesIO(zipped)) as archive:
        assert archive.read("feedback.html").decode() == room.published()["a.html"]
    assert "This is the square." in json.loads(notebook)["cells"][0]["source"]
    assert b"This is the square." in script and not ast.parse(script).body


def test_feedback_is_named_as_each_platform_expects(room):
    names = ["team_1_LATE_4005_9007_sums.py", "anon_Ab3xZ_905_sums.py", "x_12_text.html"]
    names += ["Jo Doe_7_assignsubmission_file_sums.py", "Al_8_assignsubmission_file_sums.py"]
    downloads = [room.work.with_name("canvas"), room.work]
    downloads[0].mkdir()
    for name in names:
        (downloads["assign" in name] / name).write_text(room.right + SQUARES)
    (room.work / names[-1]).write_text(room.right, encoding="utf-16")
    room.grade(work=downloads)
    assert room.statuses["Al"] == "needs_review"
    with zipfile.ZipFile(room.out / "feedback/canvas.zip") as archive:
        assert archive.namelist() == [
            "anon_Ab3xZ_905_feedback.py",
            "team_n1_4005_9007_feedback.py",
        ]
        text = archive.read("team_n1_4005_9007_feedback.py").decode()
    assert text.startswith("# sums, team_1: 20 of 30") and "This is the square." in text
    with zipfile.ZipFile(room.out / "feedback/moodle.zip") as archive:
        [name] = archive.namelist()
        assert name == "Jo Doe_7_assignsubmission_file_feedback.html"
        assert archive.read(name).decode() == room.published()["Jo Doe.html"]


def test_the_sources_of_a_notebook_are_plain_python(room):
    cells = [
        ("markdown", "# Notes"),
        ("code", "%matplotlib inline"),
        ("code", room.right + SQUARES),
    ]
    notebook = {"nbformat": 4, "cells": [{"cell_type": k, "source": text} for k, text in cells]}
    (room.work / "a.ipynb").write_text(repr(notebook).replace("'", '"'))
    room.grade()
    source = room.staff("sources/a/a.py")
    compile(source, "a.py", "exec")
    assert SQUARES in source and "Notes" not in source
    assert f"<mark>{SQUARES.strip()}</mark>" in room.staff("students/a.html").split('id="code"')[1]


def test_only_what_cannot_be_chance_is_noted(course, root, tmp_path):
    originals = Originals(course.select(course.find("metrics")))

    def compare(text):
        (tmp_path / "metrics.py").write_text(text, "utf-8")
        return originals.compare(Code.of_our_own([tmp_path / "metrics.py"]))

    solution = (root / "reference/metrics.py").read_text("utf-8")
    disguised = re.sub(r'(?s)""".*?"""', '"""Mine."""', solution).replace(" / ", "/")
    assert compare(disguised)[0][0].kind == "solutions_code"
    assert compare((root / "assignments/metrics.py").read_text("utf-8")) == ([], {})
    assert compare(re.search(r"(?s)def accuracy.*?\n\n\n", solution)[0]) == ([], {})
    own, other = (
        (root / f"tests/submissions/{name}/metrics.py").read_text("utf-8")
        for name in ("plain_loops", "contrary")
    )
    assert compare(own)[0] == compare(other)[0] == []
    assert compare(own)[1] == compare(f"# Mine.\n{own}")[1] != compare(other)[1]
    assert compare(own)[1]


def test_identical_work_is_noted_and_costs_nothing(room):
    long = "def steps(n):\n" + "".join(f"    value_{i} = n + {i}\n" for i in range(40))
    for name in "ab":
        room.hand_in(name, f"{long}    return [(i / n, (i / n) ** 0.5) for i in range(n + 1)]")
    room.hand_in("c")
    room.hand_in("d")
    run = room.grade()
    assert (run.code, set(room.scores.values())) == (0, {"30"})
    assert re.findall("Identical code.*", run.out) == ["Identical code in sums: a; b."]
    assert room.rows["a"]["note"] == "Identical code in sums: b."


@pytest.mark.parametrize(
    ("passed", "graded", "percent"), [(2, 3, 67), (499, 500, 99), (1, 500, 1), (5, 5, 100)]
)
def test_pass_rates_are_rounded_but_never_to_all_or_none(passed, graded, percent):
    assert Rate("a.b", passed, 0, graded, 0, []).percent == percent


def test_the_next_step_is_the_one_that_costs_most(room):
    slip = "def double(x): return -2 * x\n"
    room.hand_in("syntax", slip)
    path = room.work / "syntax" / "sums.py"
    path.write_text(path.read_text().replace("def steps(n):", "def steps(n)"))
    (room.work / "missing").mkdir()
    (room.work / "missing" / "notes.py").write_text("x = 1")
    (room.course / "course.toml").write_text('definitions = ["tiny_course"]')
    room.grade()
    assert "Next: fix the error at sums.py:8." in room.published()["syntax.html"]
    assert "Next: hand in a sums.py" in room.published()["missing.html"]
    assert room.rows["missing"]["status"] == "graded"
    assert "Not handed in: sums.py." in room.rows["missing"]["note"]


def test_a_def_in_a_string_is_not_the_students_code(room):
    room.hand_in("a", f"{SQUARES}'''\ndef double(x):\n    return abandoned\n'''\n")
    room.grade()
    page = room.staff("exercises/sums.double.html")
    assert SQUARES.strip() in page and "abandoned" not in page
    assert "python grade.py hint" in room.published()["a.html"]
    assert "For a hint" not in room.staff("students/a.html")


def test_decisions_outlive_every_sentence(room, monkeypatch):
    for name, text in {
        "a": SQUARES,
        "b": "def double(x): return y",
        "c": "def double(x): return 1",
    }.items():
        room.hand_in(name, text)
    room.hand_in("d")
    room.grade()
    for group in ids(room, "double"):
        room.decide(f'[[group]]\nid = "{group}"\ncomment = "x"\nscore = 3')
    (room.work / "d" / "sums.py").write_text(
        room.right.partition("return [")[0] + "raise NotImplementedError"
    )
    room.decide(*re.findall(r"accept\..*", room.grade().out))
    assert room.grade().code == 0
    before = room.scores, room.statuses
    assert list(room.statuses.values()) == ["overridden"] * 3 + ["graded"]
    for table in (sentences.HEADLINES, sentences.NOTES, staff.NOTES, staff.GROUPS):
        for key in table:
            monkeypatch.setitem(table, key, "Other words.")
    definitions = room.course / "tiny_course.py"
    definitions.write_text(definitions.read_text().replace("This is the square.", "Squared."))
    room.forget_course()
    room.settings("[limits]\nmemory_mb = 400")
    assert "Ran code for 4 of 4" in room.grade().out
    assert (room.scores, room.statuses) == before
