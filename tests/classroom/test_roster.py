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
    def read(*names, layout=None, **contents):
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
        return read_roster([path], ["knn"], layout=layout)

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
    assert len(roster.notices) == 2
    assert "They are graded as a (a); a (a.py)." in roster.notices[1]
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


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["team_1_4005_9007_knn.py"], {("team_1", "4005"): ["knn.py"]}),
        (["lab_3_4005_9007_knn-1.py"], {("lab_3", "4005"): ["knn-1.py"]}),
        (["team_1_2_LATE_4005_9007_3_hw.py"], {("team_1_2", "4005"): ["3_hw.py"]}),
        (["team_1_4005_text.html"], {("team_1", "4005"): None}),
        (["7_4005_9007_hw.py"], {("7", "4005"): ["hw.py"]}),
        (["doe_11_901_2_knn.py"], {("doe", "11"): ["2_knn.py"]}),
        (["doe_11_901_01_knn.py"], {("doe", "11"): ["01_knn.py"]}),
        (["anon_12345_905_knn.py"], {("anon_12345", ""): ["knn.py"]}),
        (["x_2_4005_9007_a.py", "x_2_4005_9008_b.py"], {("x_2", "4005"): ["a.py", "b.py"]}),
        (
            ["doe_11_901_20271234_knn.py", "doe_11_902_a.py"],
            {("doe", "11"): ["20271234_knn.py", "a.py"]},
        ),
    ],
)
def test_numbers_beside_canvas_ids(read, names, expected):
    roster = read(*names, layout="canvas")
    assert work(roster) == expected


def test_a_canvas_name_with_two_readings_is_a_doubt_unless_the_gradebook_knows(read, tmp_path):
    [entry] = read("doe_11_901_2027_hw.py").entries
    assert [set(each.subject[1:]) for each in entry.doubts] == [{"11", "901"}]
    [entry] = read_roster([tmp_path / "class"], ["knn"], None, lambda *key: key == ("doe", "11"))[0]
    assert (entry.students[0].id, entry.doubts) == ("11", [])


@pytest.mark.parametrize(
    "stems",
    [
        ["hw1_2027_11_a", "hw1_2027_11_b"],
        ["hw_2027_1_a", "hw_2027_2_b"],
        ["lab_1_1001_knn", "lab_1_1002_knn"],
        ["HW_2_1001_ann", "HW_2_1002_bob"],
        ["cs_101_2027_ann", "cs_101_2027_bob", "cs_101_2027_cy"],
        ["cs_1_4001_knn", "cs_1_4002_knn", "cs_2_4003_knn"],
        ["ann_1001_2027_knn", "bob_1002_2027_knn"],
        ["ann_2027_11_knn", "bob_2027_12_knn"],
    ],
)
def test_names_that_only_look_like_canvass_need_the_layout(read, tmp_path, stems):
    names = [f"{stem}.py" for stem in stems]
    with pytest.raises(UsageError, match="Pass --layout canvas, or --layout own"):
        read(*names)
    known = read_roster([tmp_path / "class"], ["knn"], None, lambda *key: True)
    for roster in (known, read(*names, layout="canvas")):
        assert {student.platform for student in roster.students} == {"canvas"}
    assert [student.name for student in read(*names, layout="own").students] == stems


@pytest.mark.parametrize("layout", ["canvas", "moodle", "gradescope"])
def test_a_layout_that_fits_nothing_is_refused(read, layout):
    with pytest.raises(UsageError, match=f"named as --layout {layout}"):
        read("a/knn.py", layout=layout)


def test_no_folder_is_taken_for_a_section(read):
    roster = read("late/a/knn.py", "sec1/old/knn.py", "sec1/new/knn.py", "Secord/knn.py")
    assert sorted(student.name for student in roster.students) == ["Secord", "late", "sec1"]


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        ({"x": "a.py", "y": "a.py"}, {("a (x)", ""): ["a.py"], ("a (y)", ""): ["a.py"]}),
        ({"x": "a.py", "x/late": "b.py"}, {("a", ""): ["a.py"], ("b", ""): ["b.py"]}),
        (
            {"x": "a_1_91_knn.py", "y": "a_1_91_knn.py", "z": "a_1_95_knn-1.py", "own": "b.py"},
            {("a", "1"): ["knn-1.py", "knn.py"], ("b", ""): ["b.py"]},
        ),
        (
            {"y": "A_1_assignsubmission_file_old.py", "x": "A_1_assignsubmission_file_new.py"},
            {("A", "1"): ["new.py"]},
        ),
    ],
    ids=["namesakes", "nested", "canvas", "moodle"],
)
def test_several_folders_make_one_class(tmp_path, folders, expected):
    for folder, name in folders.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_text("x = 1")
    assert work(read_roster([tmp_path / folder for folder in folders], ["knn"])) == expected


@pytest.mark.parametrize(
    ("names", "doubted"),
    [
        (["a_11_901_knn.py", "friday/a_LATE_11_950_knn-1.py"], ["friday"]),
        (["x/A_1_assignsubmission_file/knn.py", "x/B_2_assignsubmission_file_a.py", "c.py"], ["x"]),
        (["a/a_11_901_knn.py", "b/hw_1_2027_knn.py"], []),
    ],
)  # fmt: skip
def test_a_download_in_a_folder_is_no_student(read, names, doubted):
    entries = read(*names).entries
    assert [e.students[0].name for e in entries if e.doubts_about(e.files())] == doubted


def test_a_zips_names_are_utf8_whether_or_not_it_says_so(tmp_path):
    path = tmp_path / "class.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("Jose??/knn.py", "x = 1")
    unflagged = path.read_bytes()
    path.write_bytes(unflagged.replace(b"??", "\u0301".encode()))
    assert work(read_roster([path], ["knn"])) == {("José", ""): ["knn.py"]}


def test_names_in_another_encoding_are_read_and_kept_apart(tmp_path):
    path = tmp_path / "class.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name in ("Jos<1>", "Jos<2>", "Ann", "Zoë"):
            archive.writestr(f"{name}/knn.py", "x = 1")
    path.write_bytes(path.read_bytes().replace(b"<1>", b"\x82 A").replace(b"<2>", b"\x8a A"))
    found = work(read_roster([path], ["knn"]))
    assert list(found.values()) == [["knn.py"]] * 4
    assert {("Ann", ""), ("Zoë", "")} < found.keys()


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
    found = work(read_roster([tmp_path / "class.zip"], ["knn"]))
    assert found == {("a", ""): ["knn.py"], ("b", ""): None, ("c", ""): None}


@pytest.mark.skipif(os.name == "nt", reason="links need special rights on Windows")
def test_links_out_of_the_class_are_not_followed(tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "knn.py").write_text("x = 1")
    (tmp_path / "class" / "c").mkdir(parents=True)
    (tmp_path / "class" / "a").symlink_to(tmp_path / "outside")
    for name in ("b.py", "c/knn.py"):
        (tmp_path / "class" / name).symlink_to(tmp_path / "outside" / "knn.py")
    for name in "de":
        (tmp_path / "class" / name).mkdir()
    (tmp_path / "class" / "d" / "knn.py").write_text("x = 1")
    (tmp_path / "class" / "e" / "knn.py").symlink_to("../d/knn.py")
    found = work(read_roster([tmp_path / "class"], ["knn"]))
    assert found == {(name, ""): ["knn.py"] if name == "d" else None for name in "abcde"}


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
