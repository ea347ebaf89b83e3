"""Folders and archives are untrusted: nothing leads out of them, and excess is refused."""

import os
import stat
import struct
import unicodedata
import zipfile
import zlib

import pytest

from grader.grading.program import Program
from grader.submission import tree as limits
from grader.submission.files import Files, Unreadable
from tests.robustness.kit import RIGHT, WRONG, case, grade, verify, write, zipped
from tests.robustness.test_choice import RATIO, USES_HELPER

MISSING = "metrics.py is missing."
LEADS_OUT = "is a link, or a path that leads out of the archive; not read."


def link_member():
    member = zipfile.ZipInfo("metrics.py")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def with_zip64_index(size):
    """The ordinary last record claims a small index, and the zip64 one overrules it."""
    record = struct.pack("<4sQ2H2L4Q", b"PK\6\6", 44, 45, 45, 0, 0, 1, 1, size, 0)
    return record + struct.pack("<4sLQL", b"PK\6\7", 0, 0, 1) + zipped({})


ARCHIVES = {
    "parent path": (lambda: zipped({"../metrics.py": RIGHT}), LEADS_OUT),
    "Windows parent path": (lambda: zipped({"a\\..\\..\\metrics.py": RIGHT}), LEADS_OUT),
    "absolute path": (lambda: zipped({"/metrics.py": RIGHT}), LEADS_OUT),
    "link": (lambda: zipped({link_member(): "../outside/metrics.py"}), LEADS_OUT),
    "bomb": (lambda: zipped({"metrics.py": "#" * (3 << 20)}), "larger than the limit of 2 MB"),
    "bzip2": (lambda: zipped({"metrics.py": RIGHT}, zipfile.ZIP_BZIP2), "not compressed in the"),
    "cut off": (lambda: zipped({"metrics.py": RIGHT})[:-30], "not a readable zip file"),
    "damaged": (
        lambda: zipped({"metrics.py": RIGHT}, zipfile.ZIP_STORED).replace(b"sum", b"mus"),
        "metrics.py: It cannot be read: Bad CRC-32",
    ),
    "nested zips": (
        lambda: zipped({"b.zip": zipped({"c.zip": zipped({"metrics.py": RIGHT})})}),
        "nested more than 2 deep",
    ),
    "many zips": (lambda: zipped({f"{n}.zip": "" for n in range(11)}), "is 10 of them"),
    "many sources": (lambda: zipped({f"{n}.py": "" for n in range(2001)}), "2,000 source files"),
    "huge index": (lambda: with_zip64_index(1 << 30), "more than 100,000 files"),
    "deep folders": (lambda: zipped({"a/" * 13 + "metrics.py": RIGHT}), "12 folders deep"),
    "very long name": (lambda: zipped({"-" * 60_000 + "x.py": "1"}), MISSING),
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_a_hostile_zip_is_refused_and_nothing_is_unpacked(small, tmp_path, name):
    make, message = ARCHIVES[name]
    write(tmp_path, {"in/a.zip": make(), "outside/metrics.py": RIGHT})
    before = sorted(tmp_path.rglob("*"))
    report = grade(small, tmp_path / "in" / "a.zip")
    review = "" if report.refused or message == MISSING else message
    verify(report, case("", 0, 0, message, review=review))
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.skipif(os.name == "nt", reason="needs links and named pipes")
def test_links_are_followed_inside_the_submission_only(small, tmp_path):
    write(tmp_path, {"outside/metrics.py": RIGHT, "in/work.txt": RIGHT})
    inside = tmp_path / "in"
    (inside / "metrics.py").symlink_to("../outside/metrics.py")
    (inside / "folder").symlink_to("../outside")
    (inside / "loop").symlink_to(".")
    (inside / "self.py").symlink_to("self.py")
    os.mkfifo(inside / "pipe.py")
    note = "metrics.py is a link that leads out of the submission; not followed."
    verify(grade(small, inside), case("", 0, 0, review=note))
    (inside / "metrics.py").unlink()
    (inside / "metrics.py").symlink_to("work.txt")
    assert grade(small, inside).score == 20


def test_a_folder_past_a_limit_is_refused(small, tmp_path, monkeypatch):
    write(tmp_path, {"a/" * 13 + "metrics.py": RIGHT})
    verify(grade(small, tmp_path), case("", 0, 0, review="more than 12 folders deep"))
    for number in range(5):
        with open(tmp_path / f"{number}.ipynb", "wb") as sparse:
            sparse.truncate(45 << 20)
    assert grade(small, tmp_path).refused == "The submission holds over 200 MB of source."
    monkeypatch.setattr(limits, "MAX_ENTRIES", 4)
    with pytest.raises(Unreadable, match="more than 4 files"):
        Files.at(tmp_path)


def zip_naming(stored, extra=b""):
    """A right submission whose helper's name is these bytes, without the flag for UTF-8."""
    member = zipfile.ZipInfo("?" * len(stored))
    member.extra = extra
    files = {"metrics.py": USES_HELPER.replace("helpers", "hilfe_für"), member: RATIO}
    return zipped(files).replace(member.filename.encode(), stored)


def unicode_name(name, stands_for):
    field = struct.pack("<BL", 1, zlib.crc32(stands_for)) + name.encode()
    return struct.pack("<HHB", 0x5455, 1, 0) + struct.pack("<HH", 0x7075, len(field)) + field


@pytest.mark.parametrize(
    "data",
    [
        zip_naming("hilfe_für.py".encode()),
        zip_naming(unicodedata.normalize("NFD", "hilfe_für.py").encode()),
        zip_naming("hilfe_für.py".encode("cp437")),
        zip_naming(b"hilfe_f_r.py", unicode_name("hilfe_für.py", b"hilfe_f_r.py")),
        zip_naming("hilfe_für.py".encode(), unicode_name("before.py", b"before.py")),
    ],
    ids=["zip", "Finder", "Windows", "Info-ZIP", "renamed since Info-ZIP"],
)
def test_names_keep_their_letters_in_an_upload_and_in_a_download(small, tmp_path, data):
    path = write(tmp_path, {"a.zip": data}) / "a.zip"
    for submission in (path, Files.under(limits.tree_at(path))):
        assert small.grade(submission, small.course.find("metrics")).score == 20


def test_another_kind_of_file_is_named(small, tmp_path):
    report = grade(small, write(tmp_path, {"hw.rar": WRONG}) / "hw.rar")
    assert report.refused == "hw.rar is not a folder, a .zip, a .py or an .ipynb file."


def test_each_real_stub_gives_way_to_a_renamed_answer(root, course, small):
    for module in course.modules:
        stub, answer = (root / home / f"{module}.py" for home in ("assignments", "reference"))
        files = Files.of({stub.name: stub.read_bytes(), f"{module} (1).py": answer.read_bytes()})
        layout = Program(files, course, small.sandbox).layout
        assert layout.aliases[module] == f"{module} (1).py"
