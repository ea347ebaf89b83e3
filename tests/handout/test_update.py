"""However a student takes the next kit, the work survives."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest

from grader.commands.update import read_kit
from grader.errors import UsageError
from grader.kit.folder import EDITION, Edition, Folder
from grader.kit.update import update
from grader.storage import digest

WORK = (
    "import math\ndef sigmoid(z):  # mine\n    return 0.5 + 0.5 * math.tanh(z / 2)\n"
    "def predict_proba(w, x):\n    return sigmoid(sum(a * b for a, b in zip(w, x)))\n"
)
SCRIPT, NOTEBOOK = "assignments/logistic.py", "notebooks/logistic.ipynb"


def unzip_over(kit, archive):
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(kit.with_name("unzipped"))
    shutil.copytree(kit.with_name("unzipped") / "kit", kit, dirs_exist_ok=True)


WAYS = {
    "update from a zip": lambda kit, new, grade: grade(kit, "update", f"{new}.zip", code=0),
    "update from a folder": lambda kit, new, grade: grade(kit, "update", new, code=0),
    "unzip the handout's zip over it": lambda kit, new, grade: unzip_over(kit, f"{new}.zip"),
    "copy the folder over it": lambda kit, new, grade: shutil.copytree(
        new, kit, dirs_exist_ok=True
    ),
}


def assert_updated(kit, grade):
    assert "Score: 10 of 10" in grade(kit, "--homework", "hw1", code=0)
    assert (kit / SCRIPT).read_text() == WORK
    assert "def linear_classify" in (kit / "assignments/linear.py").read_text(encoding="utf-8")


@pytest.mark.parametrize("way", WAYS)
def test_work_survives(kit, editions, grade, way):
    (kit / SCRIPT).write_text(WORK)
    notebook = json.loads((kit / NOTEBOOK).read_bytes())
    notebook["cells"].append({"cell_type": "markdown", "source": "My notes"})
    (kit / NOTEBOOK).write_text(json.dumps(notebook))
    if way == "copy the folder over it":  # only what the grader has seen can come back
        grade(kit, "--help")
    WAYS[way](kit, editions / "hw2", grade)
    assert_updated(kit, grade)
    assert json.loads((kit / NOTEBOOK).read_bytes()) == notebook


@pytest.fixture
def first_release(tmp_path):
    """`grader handout --only sigmoid` of release 0.1.0, less the pictures. Never rewrite it."""
    zipfile.ZipFile(Path(__file__).with_name("kit-0.1.0.zip")).extractall(tmp_path / "old kit")
    return tmp_path / "old kit"


def test_a_kit_from_the_first_release_takes_the_zip_over_it(first_release, editions, grade):
    (first_release / SCRIPT).write_text(WORK)
    unzip_over(first_release, editions / "hw2.zip")
    assert_updated(first_release, grade)
    assert not (first_release / "grader/classroom").exists()
    assert not (first_release / "updates/replaced").exists()


def test_work_from_the_first_release_can_be_copied_into_a_new_kit(first_release, editions, grade):
    (first_release / SCRIPT).write_text(WORK)
    kit = first_release.with_name("new")
    unzip_over(kit, editions / "hw2.zip")
    shutil.copytree(first_release / "assignments", kit / "assignments", dirs_exist_ok=True)
    assert_updated(kit, grade)


def test_a_fresh_zip_unpacks_its_stubs_once(editions, grade, tmp_path):
    zipfile.ZipFile(editions / "hw1.zip").extractall(tmp_path)
    kit = tmp_path / "kit"
    assert "1 to do" in grade(kit, code=1)
    assert (kit / SCRIPT).read_bytes() == (editions / "hw1" / SCRIPT).read_bytes()
    (kit / SCRIPT).rename(kit / "assignments/mine.py")
    grade(kit, "--help")
    assert not (kit / SCRIPT).exists()


@pytest.mark.parametrize("starts_over", ["one file", "the folder"])
def test_starting_over_is_not_undone_but_the_copy_is_named(kit, editions, grade, starts_over):
    (kit / SCRIPT).write_text(WORK)
    grade(kit, "--help")
    if starts_over == "one file":
        shutil.copy(editions / "hw1" / SCRIPT, kit / SCRIPT)
    else:
        shutil.rmtree(kit)
        shutil.copytree(editions / "hw2", kit)
    note = grade(kit, "--help").splitlines()[0]
    assert "# mine" not in (kit / SCRIPT).read_text(encoding="utf-8")
    assert Path(note.partition("Its last version is ")[2]).read_text() == WORK
    assert "note:" not in grade(kit, "--help")


def test_an_older_kit_is_refused(editions, grade, first_release, tmp_path):
    kit = shutil.copytree(editions / "hw2", tmp_path / "newer")
    assert "is older than" in grade(kit, "update", editions / "hw1.zip", code=2)
    assert "no kit that is newer" in grade(kit, "update", first_release, code=2)


def test_a_change_of_homework_is_told(kit, editions, grade):
    said = grade(kit, "update", editions / "hw2.zip", code=0)
    assert "Commands now grade hw2. To grade hw1, add --homework hw1." in said
    unzip_over(kit, editions / "hw1.zip")
    assert "note: This kit is older than your last." in grade(kit, "--help")


def test_what_is_no_whole_kit_is_refused(kit, editions, tmp_path):
    (tmp_path / "cut.zip").write_bytes((editions / "hw2.zip").read_bytes()[:5000])
    with zipfile.ZipFile(shutil.copy(editions / "hw2.zip", tmp_path / "out.zip"), "a") as archive:
        archive.writestr("kit/C:/notes.txt", "")
    (kit / "grader/cli.py").unlink()
    for path, message in {
        tmp_path / "absent": "There is no file",
        tmp_path / "cut.zip": "not a readable zip",
        tmp_path / "out.zip": "leads out of the kit",
        kit / "docs": "holds no kit",
        kit: "grader/cli.py is missing",
        editions: "holds 3 kits",
    }.items():
        with pytest.raises(UsageError, match=message):
            read_kit(path)


def take(folder, files, exercises=("m.one", "m.two")):
    """Update to an edition that has these files, and the exercises `one` and `two`."""
    files = {name: text.encode() for name, text in files.items()}
    starters = {n: d.decode() for n, d in files.items() if not n.startswith("grader/")}
    digests = {name: digest(data) for name, data in files.items()}
    edition = Edition(1.0, digests, starters, {}, list(exercises))
    return update(Folder(folder), files | {EDITION: edition.to_bytes()}, edition)


ONE = "def one():\n    raise NotImplementedError\n"
TWO = "from math import pi\n\n" + ONE + "\ndef two(r=pi):\n    raise NotImplementedError\n"


@pytest.mark.parametrize(
    "mine, gains_two",
    [
        (b"def one():\n    return 1", True),
        (b"\xef\xbb\xbfdef one():\r\n    return 1  # \xc3\xa9\r\n", True),
        (b"def one(:\n", True),
        (b"def one():\n    # two = 1 + 1\n    return 1\n", True),
        (b"def one():\n    two = 2\n    return two - dict(two=1)['two']\n", True),
        (b"def one(): return 1\ntwo = 2\n", True),
        (b'def one(): return 1\n"""\ndef two(): return 2\n"""\nimport os  # two, pi\n', True),
        (b"def one(): return 1\ndef two(:\n", False),
        (b"def one():\n    return 1\ntwo = lambda r: 2\n", False),
        (b"from helpers import (\n    one,\n    two,\n)\n", False),
        ("def one():\n    return 1\n".encode("utf-16"), False),
    ],
)
def test_a_new_exercise_is_added_after_the_students_text(tmp_path, mine, gains_two):
    file = tmp_path / "assignments/m.py"
    take(tmp_path, {"assignments/m.py": ONE})
    file.write_bytes(mine)
    assert "updates/assignments/m.py" in take(tmp_path, {"assignments/m.py": TWO})[-1]
    assert take(tmp_path, {"assignments/m.py": TWO}) == []
    assert (tmp_path / "updates/assignments/m.py").read_text() == TWO
    assert file.read_bytes().startswith(mine)
    added = file.read_bytes().removeprefix(mine).decode().split()
    assert added == (TWO.replace(ONE, "").split() if gains_two else [])


@pytest.mark.parametrize(
    "scratch, gains_two",
    [("two = 2", True), ("from assignments.m import two", True), ("def two(r): return 2", False)],
)
def test_only_a_definition_in_another_file_keeps_a_stub_out(tmp_path, scratch, gains_two):
    take(tmp_path, {"assignments/m.py": ONE})
    (tmp_path / "assignments/m.py").write_text("def one():\n    return 1\n")
    (tmp_path / "scratch.py").write_text(scratch)
    take(tmp_path, {"assignments/m.py": TWO})
    assert ("def two" in (tmp_path / "assignments/m.py").read_text()) == gains_two


def test_a_new_exercise_is_added_after_the_students_cells(tmp_path):
    def notebook(*sources):
        cells = [{"cell_type": "code", "source": s, "id": str(n)} for n, s in enumerate(sources)]
        return json.dumps({"cells": cells, "nbformat": 4})

    mine, two = (
        ["def one():\n    return 1", "%time two = 'é'  # def two"],
        ["def two(): ...", "check(two)"],
    )
    take(tmp_path, {"notebooks/m.ipynb": notebook(ONE)})
    (tmp_path / "notebooks/m.ipynb").write_text(notebook(*mine))
    take(tmp_path, {"notebooks/m.ipynb": notebook(ONE, *two)})
    cells = json.loads((tmp_path / "notebooks/m.ipynb").read_bytes())["cells"]
    assert [cell["source"] for cell in cells] == mine + two
    assert len({cell["id"] for cell in cells}) == 4


def test_edits_anywhere_else_are_kept_too(tmp_path):
    names = ["grader/changed.py", "grader/retired.py", "assignments/m.py", "assignments/crlf.py"]
    take(tmp_path, dict.fromkeys(names, "first\n"))
    for name in names[:3]:
        (tmp_path / name).write_text(f"mine in {name}")
    (tmp_path / names[3]).write_bytes(b"first\r\n")
    names.remove("grader/retired.py")
    take(tmp_path, dict.fromkeys(names, "second\n"))
    (tmp_path / "updates/assignments/m.py").write_text("mine in updates")
    take(tmp_path, dict.fromkeys(names, "third\n"))
    texts = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    assert len([text for text in texts if text.startswith("mine in")]) == 4
    assert (tmp_path / names[0]).read_text() == (tmp_path / names[2]).read_text() == "third\n"


def test_a_stub_that_was_deleted_comes_back_when_it_is_due(tmp_path):
    starter = {"assignments/m.py": ONE + ONE.replace("one", "two")}
    take(tmp_path, starter, ["m.one"])
    (tmp_path / "assignments/m.py").write_text("def one():\n    return 1\n")
    assert take(tmp_path, starter, ["m.one"]) == []
    assert take(tmp_path, starter) == ["assignments/m.py has new exercises at its end: two."]


@pytest.mark.parametrize("name", [SCRIPT, NOTEBOOK])
def test_update_names_the_exercise_that_changed_and_gives_its_text(kit, name):
    files, edition = read_kit(kit)
    Folder(kit).write(files, Folder(kit).plan(files), edition)
    (kit / name).write_bytes(files[name] + b"\n")
    newer = re.sub(r"(def predict_proba\(w)", r"\1eights", edition.starters[name])
    edition = edition._replace(starters=edition.starters | {name: newer})
    said = update(Folder(kit), files | edition.starter_files(), edition)
    [told] = [each for each in said if "It now reads" in each]
    assert told.startswith("`predict_proba` has changed") and "def predict_proba(weights" in told
