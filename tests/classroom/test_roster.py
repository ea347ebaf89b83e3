"""Reading a class as it comes, both unpacked and zipped."""

import os
import re
import unicodedata
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.classroom.names import distinct, file_names, one_line
from grader.classroom.roster import read_roster
from grader.errors import UsageError
from grader.submission.files import Unreadable


@pytest.fixture(params=["folder", "zip"])
def read(request, tmp_path):
    def read(*names, **contents):
        files = dict.fromkeys(names, "x = 1") | contents
        path = tmp_path / "class"
        if request.param == "zip":
            with zipfile.ZipFile(path, "w") as archive:
                for name, text in files.items():
                    archive.writestr(name, text)
        else:
            for name, text in files.items():
                (path / name).parent.mkdir(parents=True, exist_ok=True)
                (path / name).write_text(text, encoding="utf-8")
        return read_roster(path, ["knn"])

    return read


def work(roster):
    found = {}
    for entry in roster.entries:
        try:
            paths = [file.path for file in entry.files().sources if file.data == b"x = 1"]
        except Unreadable:
            paths = None
        found |= {(student.name, student.id): paths for student in entry.students}
    return found


def test_one_entry_per_student(read):
    roster = read("a/x/knn.py", "a.py", "b.ipynb", "c.rar", ".d/knn.py", ".DS_Store", "read.me")
    assert work(roster) == {
        ("a (a)", ""): ["x/knn.py"],
        ("a (a.py)", ""): ["a.py"],
        ("b", ""): ["b.ipynb"],
        ("c", ""): None,
        (".d", ""): ["knn.py"],
    }
    assert len(roster.notices) == 3
    assert "read.me" in roster.notices[0]


def test_canvas(read):
    roster = read(
        "one_LATE_11_901_knn-1.py",
        "one_LATE_11_902_my helper_2.py",
        "twö_b2_12_903_knn.py",
        "one_13_904_knn.py",
        "four_late_14_text.html",
        "LATE_anon_Ab3xZ_905_knn.py",
    )
    assert work(roster) == {
        ("one (11)", "11"): ["knn-1.py", "my helper_2.py"],
        ("one (13)", "13"): ["knn.py"],
        ("twö_b2", "12"): ["knn.py"],
        ("four", "14"): None,
        ("anon_Ab3xZ", ""): ["knn.py"],
    }
    late = {entry.students[0].name for entry in roster.entries if entry.late}
    assert late == {"one (11)", "four", "anon_Ab3xZ"}


@pytest.mark.parametrize("wrapper", ["", "HW 1-4711/"])
def test_moodle(read, wrapper):
    names = [
        "Student One_11_assignsubmission_file/knn.py",
        "Student One_11_assignsubmission_onlinetext/onlinetext.html",
        "Student Two_12_assignsubmission_file_/a/knn.py",
        "Student Three_13_assignsubmission_file_knn.py",
        ". Four_14_assignsubmission_onlinetext_/onlinetext.html",
        "Default group_assignsubmission_file/knn.py",
    ]
    assert work(read(*(wrapper + name for name in names))) == {
        ("Student One", "11"): ["knn.py"],
        ("Student Two", "12"): ["a/knn.py"],
        ("Student Three", "13"): ["knn.py"],
        (". Four", "14"): None,
        ("Default group", ""): ["knn.py"],
    }


METADATA = """---
submission_1:
  :submitters:
  - :name: Student One
    :sid: 0042
    :email: one@example.org
  - :name: Student Two
    :sid:
  :created_at: 2026-04-26 17:34:00.861687000 Z
  :results:
    output: 'two lines

'
...
submission_2:
  :submitters: []
submission_3:
  :submitters:
  - :email: three@example.org
"""


def test_gradescope(read):
    root = "assignment_7_export"
    folders = (f"{root}/submission_{number}/knn.py" for number in (1, 2, 4))
    roster = read(*folders, **{f"{root}/submission_metadata.yml": METADATA})
    assert work(roster) == {
        ("Student One", "0042"): ["knn.py"],
        ("Student Two", ""): ["knn.py"],
        ("three@example.org", ""): None,
        ("submission_2", ""): ["knn.py"],
        ("submission_4", ""): ["knn.py"],
    }
    assert len(roster.notices) == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("knn.py", "one student's submission"),
        ("assignments/knn.py", "one student's submission"),
        ("notes.txt", "holds no submission"),
        ("submission_metadata.yml", "does not list submissions"),
    ],
)
def test_what_is_no_class_is_refused(read, name, message):
    with pytest.raises(UsageError, match=message):
        read(name)


def test_a_class_of_one(read):
    assert work(read("a/assignments/knn.py", "a/docs/x.md")) == {("a", ""): ["assignments/knn.py"]}


def test_a_zipped_class_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        for name in ("hw/", "hw/a/knn.py", "hw/b/", "hw/c/../../knn.py", "__MACOSX/hw/._a"):
            archive.writestr(name, "x = 1" * name.endswith("py"))
    found = work(read_roster(tmp_path / "class.zip", ["knn"]))
    assert found == {("a", ""): ["knn.py"], ("b", ""): None, ("c", ""): None}


@pytest.mark.skipif(os.name == "nt", reason="links need special rights on Windows")
def test_links_out_of_the_class_are_not_followed(tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "knn.py").write_text("x = 1")
    (tmp_path / "class" / "c").mkdir(parents=True)
    (tmp_path / "class" / "a").symlink_to(tmp_path / "outside")
    for name in ("b.py", "c/knn.py"):
        (tmp_path / "class" / name).symlink_to(tmp_path / "outside" / "knn.py")
    found = work(read_roster(tmp_path / "class", ["knn"]))
    assert found == {("a", ""): None, ("b", ""): None, ("c", ""): None}


AWKWARD = ["Ann", "ann", "é", "e\u0301", "É", "..", "a/b", "a\\b", "a_b", "NUL", "con.x", "é" * 300]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from([*AWKWARD, "\udcff", "a\x1b\n", "Ann (1)"]) | st.text()))
def test_names_become_distinct_safe_file_names(raw):
    names = distinct(list(map(one_line, raw)), ["1"] * len(raw))
    stems = file_names(names)
    assert len({unicodedata.normalize("NFD", stem).casefold() for stem in stems}) == len(raw)
    for stem in stems:
        assert stem.isprintable()
        assert 0 < len(stem.encode()) < 200
        assert not re.search(r'[/\\:*?"<>|]|^[.-]|^(nul|con)(\.|$)', stem, re.IGNORECASE)
