"""The kit works on Python alone, with no solution and no staff code at hand."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from fnmatch import fnmatch

import pytest

from grader.course.course import Course
from grader.handout.contents import KIT_PACKAGES, marked
from grader.kit import libraries
from grader.kit.start import python_command

WRONG = (
    "import math\ndef predict_proba(w, x):\n"
    "    return 0.5 - 0.5 * math.tanh(sum(a * b for a, b in zip(w, x)) / 2)\n"
)
RIGHT = WRONG.replace("0.5 - ", "0.5 + ")


def names_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_it_holds_what_students_need_and_no_more(editions, root):
    names = names_in(editions / "hw1")
    assert {name for name in names if name.startswith("assignments/")} == {
        "assignments/__init__.py",
        "assignments/logistic.py",
    }
    assert {name for name in names if name.startswith("docs/") and name.endswith(".md")} == {
        "docs/lessons/README.md",
        "docs/lessons/logistic.md",
    }
    assert {"docs/lessons/pictures/sigmoid.png", ".github/workflows/check.yml", "grade.py"} < names
    assert "grader/packed/banks/logistic.sigmoid.bank" in names
    staff = ("exercises", "packed/solutions", "authoring", "classroom", "handout", "platforms")
    staff += ("verify", "bank/staff", "course/staff", "commands/staff", "views/templates/staff")
    assert not [n for n in names if n.startswith(("reference", *(f"grader/{s}" for s in staff)))]
    ours, its = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (root, editions / "hw1")
    )
    assert its["name"] != ours["name"] and its["entry-points"] == ours["entry-points"]
    assert "hypothesis" not in str(its["dependencies"])


def test_the_import_contract_covers_the_kits_packages_and_forbids_all_others(root):
    contracts = tomllib.loads((root / "pyproject.toml").read_text())["tool"]["importlinter"]
    (contract,) = (each for each in contracts["contracts"] if "kit's engine" in each["name"])
    assert contract["source_modules"] == [f"{package}.*" for package in KIT_PACKAGES]
    for file in (root / "grader").rglob("__init__.py"):
        package = ".".join(file.parent.relative_to(root).parts)
        is_forbidden = any(fnmatch(f"{package}.x", each) for each in contract["forbidden_modules"])
        assert is_forbidden != (package in KIT_PACKAGES), package


def test_every_module_but_those_for_pytest_and_pages_imports_on_python_alone(kit):
    code = """
import importlib, pathlib
for path in pathlib.Path("grader").rglob("*.py"):
    try:
        importlib.import_module(".".join(path.with_suffix("").parts).removesuffix(".__init__"))
    except ModuleNotFoundError as error:
        print(error.name)
"""
    lacking = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=kit, text=True)
    assert {*lacking.split()} == {"pytest", "jinja2"}


def test_it_checks_hints_and_debugs_on_python_alone_from_any_folder(kit, grade, tmp_path):
    (kit / "assignments/logistic.py").write_text(WRONG)
    (kit / "random.py").write_text("raise SystemExit('a scratch file ran outside the sandbox')")
    output = grade(kit, "--json", "report.json", cwd=tmp_path, code=1)
    assert "predict_proba returned the wrong value" in output and "  hint: " in output
    assert json.loads((tmp_path / "report.json").read_text())["max_score"] == 10
    (tmp_path / "other.py").write_text(RIGHT)
    assert "Score: 10 of 10" in grade(kit, "check", "other.py", cwd=tmp_path, code=0)
    assert "Hint 1" in grade(kit, "hint", "sigmoid", cwd=tmp_path, code=0)
    assert "(Pdb)" in grade(kit, "debug", "predict_proba", cwd=tmp_path, input="yes\nq\n", code=0)
    assert "not part of this handout" in grade(kit, "hint", "recall", code=2)
    assert "`hw2` is not part of this handout" in grade(kit, "--homework", "hw2", code=2)
    assert not (kit / ".venv").exists()


def test_it_has_no_staff_commands(kit, grade):
    listed = {line.split()[0] for line in grade(kit, "--help").splitlines() if line[:4] == "    "}
    assert {"check", "watch", "update", "submit"} < listed
    assert not listed & {"grade", "verify", "handout", "bundle", "solution", "init"}
    assert "invalid choice" in grade(kit, "solution", "sigmoid", code=2)


def test_the_page_needs_none_of_the_staffs_templates(kit, grade):
    grade(kit, "--html", "report.html", flags=(), code=1)
    assert "predict_proba" in (kit / "report.html").read_text(encoding="utf-8")


def test_pytest_finds_the_kits_own_plugin(kit, grade):
    (kit / "assignments/logistic.py").write_text(RIGHT)
    assert "1 passed" in grade(kit, "pytest", "assignments/logistic.py", flags=(), code=0)
    plain = [sys.executable, "-P", "-m", "pytest", "assignments"]
    assert "1 passed" in subprocess.check_output(plain, cwd=kit, text=True)


@pytest.mark.parametrize(
    "line, modules",
    [
        ("check", {"numpy"}),
        ("watch", {"numpy"}),
        ("check --html=r.html", {"numpy", "jinja2"}),
        ("pytest -x", {"numpy", "pytest"}),
        ("lab classifiers", {"numpy", "matplotlib", "sklearn", "bs4"}),
        ("update kit.zip", set()),
        ("check --help", set()),
    ],
)
def test_a_command_asks_only_for_the_libraries_that_it_needs(line, modules):
    assert libraries.needed_by(line.split(), {"numpy": "numpy"}).keys() == modules


def test_a_suggested_command_starts_the_python_that_is_running(tmp_path, monkeypatch):
    ours, other = tmp_path / "my python/python3", tmp_path / "other/python3"
    for path in ours, other:
        path.parent.mkdir()
        path.touch()
    monkeypatch.setattr(sys, "executable", str(ours))
    # As macOS's framework builds have it.
    monkeypatch.setattr(sys, "orig_argv", ["/Library/Python.app/Contents/MacOS/Python"])
    monkeypatch.setenv("PATH", os.pathsep.join([str(ours.parent), str(other.parent)]))
    assert python_command() == "python3"
    monkeypatch.setenv("PATH", os.pathsep.join([str(other.parent), str(ours.parent)]))
    assert python_command() == f'"{ours}"'


def test_it_marks_what_is_due(editions):
    stub = (editions / "hw1/assignments/logistic.py").read_text(encoding="utf-8")
    assert "\n# Due in hw1.\ndef predict_proba(" in stub and stub.count("# Due") == 1
    first, second = ((editions / name / "README.md").read_text() for name in ("hw1", "hw2"))
    assert "| `predict_proba` | 10 |" in first and "can use them: `sigmoid`." in first
    assert "| `linear_classify` | 10 |" in second and "| `predict_proba`" not in second


def test_students_are_told_of_written_questions(cli, grade, tmp_path):
    settings = '[homeworks.hw1]\nexercises = ["sigmoid"]\nmanual = { essay = 5 }\n'
    (tmp_path / "course.toml").write_text(settings)
    assert cli("handout", "kit", "--homework", "hw1", cwd=tmp_path).returncode == 0
    assert "| Written answer | essay | 5 |" in (tmp_path / "kit/README.md").read_text()
    assert "Staff also mark `essay`." in grade(tmp_path / "kit", "submit")


def test_marks_without_homeworks(course, root):
    stub = course.stub_file("metrics").read_bytes()
    assert marked(stub, "metrics", course) == stub
    some = marked(stub, "metrics", Course(root, only=["recall"]))
    assert some == stub.replace(b"\ndef recall(", b"\n# Due.\ndef recall(")
    quoted, real = b'"""\r\ndef recall(a, b):\r\n"""\r\n', b"@cache\r\ndef recall(a, b): ...\r\n"
    some = marked(quoted + real, "metrics", course.select(course.find("recall")))
    assert some == quoted + b"# Due.\r\n" + real


def test_submit_zips_the_work_alone_and_grades_that_zip(kit, grade, cli, editions, tmp_path):
    cell = {"cell_type": "code", "source": RIGHT}
    (kit / "hw1.ipynb").write_text(json.dumps({"cells": [cell], "nbformat": 4}))
    (kit / "assignments/answers.md").write_text("Because.")
    shutil.copytree(editions / "hw2", kit / "next kit")
    assert "Score: 10 of 10" in grade(kit, code=0)
    for _ in range(2):  # the second zip must not hold the first
        assert grade(kit, "submit", cwd=tmp_path, code=0).endswith("Score: 10 of 10\n")
    assert zipfile.ZipFile(kit / "submission.zip").namelist() == [
        "assignments/__init__.py",
        "assignments/answers.md",
        "assignments/logistic.py",
        "hw1.ipynb",
    ]
    staff = cli("check", kit / "submission.zip", "--homework", "hw1", cwd=editions)
    assert "Score: 10 of 10" in staff.stdout


def test_an_installed_copy_of_the_engine_finds_the_kit(kit, tmp_path):
    (kit / "assignments/logistic.py").write_text(RIGHT)
    shutil.copytree(kit / "grader", tmp_path / "site-packages/grader")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site-packages")}
    command = [sys.executable, "-S", "-P", "-m", "grader", "submit"]
    printed = subprocess.check_output(command, cwd=kit / "assignments", env=environment)
    assert b"Score: 10 of 10" in printed and (kit / "submission.zip").exists()


def test_submit_hands_in_a_mended_duplicate_beside_its_stale_original(kit, grade):
    for name, code in (("logistic.ipynb", WRONG), ("logistic-Copy1.ipynb", RIGHT)):
        cells = [{"cell_type": "code", "source": code}]
        (kit / "notebooks" / name).write_text(json.dumps({"cells": cells, "nbformat": 4}))
    printed = grade(kit, "submit", code=0)
    assert "Used notebooks/logistic-Copy1.ipynb" in printed and "Score: 10 of 10" in printed


def test_a_rerun_updates_and_adds_but_keeps_what_was_edited(kit, cli, editions):
    (kit / "assignments/logistic.py").write_text(WRONG)
    (kit / "README.md").write_text("My notes")
    engine = (kit / "grader/cli.py").read_bytes()
    for name in ("grader/cli.py", "grader/retired.py", "grader/mine.py"):
        (kit / name).write_text("# older")
    manifest = json.loads((kit / ".kit.json").read_text())
    manifest["files"]["grader/retired.py"] = "any"
    (kit / ".kit.json").write_text(json.dumps(manifest))
    kit.with_suffix(".zip").write_text("Made by hand")

    result = cli("handout", kit, "--homework", "hw2", "--keep-work", cwd=editions)
    assert result.returncode == 0 and "  assignments/logistic.py" in result.stdout
    assert (kit / "assignments/logistic.py").read_text() == WRONG
    assert (kit / "README.md").read_text() == "My notes"
    assert (kit / "grader/cli.py").read_bytes() == engine
    assert (kit / "grader/mine.py").exists() and not (kit / "grader/retired.py").exists()
    assert (kit / "assignments/linear.py").exists()
    assert kit.with_suffix(".zip").read_text() == "Made by hand"
    selected = json.loads((kit / "grader/packed/course.json").read_text())["selected"]
    assert selected == ["logistic.predict_proba", "linear.linear_classify"]
