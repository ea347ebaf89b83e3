"""The kit works with no solution at hand, and can be written again over a student's work."""

import json
import shutil
import subprocess
import sys
import tomllib

import pytest

WRONG = "import math\ndef sigmoid(z):\n    return 1 / (1 + math.exp(z))\n"


@pytest.fixture(scope="module")
def original(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout") / "kit"
    result = cli("handout", folder, "--only", "predict_proba")
    assert result.returncode == 0, result.stderr
    return folder


@pytest.fixture
def kit(original, tmp_path):
    return shutil.copytree(original, tmp_path / "kit")


def test_it_holds_what_students_need_and_no_more(original, root):
    names = {p.relative_to(original).as_posix() for p in original.rglob("*") if p.is_file()}
    assert {name for name in names if name.startswith("assignments/")} == {
        "assignments/__init__.py",
        "assignments/logistic.py",
    }
    assert {"docs/lessons/pictures/sigmoid.png", ".github/workflows/check.yml", "grade.py"} < names
    assert "grader/packed/banks/logistic.sigmoid.bank" in names
    private = ("reference", "grader/exercises", "grader/packed/solutions")
    assert not [name for name in names if name.startswith(private)]
    ours, its = (
        tomllib.loads((f / "pyproject.toml").read_text())["project"] for f in (root, original)
    )
    assert its["name"] != ours["name"] and its["entry-points"] == ours["entry-points"]
    assert set(its["dependencies"]) < set(ours["dependencies"])
    assert "hypothesis" not in str(its["dependencies"])


def test_it_diagnoses_and_hints_on_the_standard_library_alone(kit, tmp_path):
    def grader(*arguments):
        command = [sys.executable, "-S", "-m", "grader", *arguments]
        environment = {"GRADER_CACHE": str(tmp_path / "cache")}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.run(command, cwd=kit, env=environment, timeout=60, **options).stdout

    (kit / "assignments/logistic.py").write_text(
        "import math\ndef predict_proba(w, x):\n"
        "    return 0.5 - 0.5 * math.tanh(sum(a * b for a, b in zip(w, x)) / 2)\n"
    )
    output = grader("check")
    assert "predict_proba returned the wrong value" in output and "  hint: " in output
    assert "Hint 1 of" in grader("hint", "sigmoid")
    assert "not part of this handout" in grader("hint", "recall")
    assert "needs the full course" in grader("handout", "copy")
    assert "full course" in (refusal := grader("verify")) and "Traceback" not in refusal


def test_a_rerun_updates_and_adds_but_keeps_a_students_work(kit, cli):
    (kit / "assignments/logistic.py").write_text(WRONG)
    (kit / "README.md").write_text("My notes")
    engine = (kit / "grader/cli.py").read_bytes()
    for name in ("grader/cli.py", "grader/retired.py", "grader/mine.py"):
        (kit / name).write_text("# older")
    manifest = json.loads((kit / ".kit.json").read_text())
    manifest["files"]["grader/retired.py"] = "any"
    (kit / ".kit.json").write_text(json.dumps(manifest))

    result = cli("handout", kit, "--only", "linear_classify")
    assert result.returncode == 0 and "  assignments/logistic.py" in result.stdout
    assert (kit / "assignments/logistic.py").read_text() == WRONG
    assert (kit / "README.md").read_text() == "My notes"
    assert (kit / "grader/cli.py").read_bytes() == engine
    assert (kit / "grader/mine.py").exists() and not (kit / "grader/retired.py").exists()
    assert (kit / "assignments/linear.py").exists()
    selected = json.loads((kit / "grader/packed/course.json").read_text())["selected"]
    assert selected == ["logistic.predict_proba", "linear.linear_classify"]


def test_a_homework_that_the_kit_lacks_is_refused(cli, tmp_path):
    homeworks = '[homeworks.a]\nexercises = ["sigmoid"]\n[homeworks.b]\nexercises = ["accuracy"]\n'
    (tmp_path / "course.toml").write_text(homeworks)
    assert cli("handout", "kit", "--homework", "a", cwd=tmp_path).returncode == 0
    done = cli("check", "--homework", "b", cwd=tmp_path / "kit")
    assert done.returncode == 2 and "`b` is not part of this handout" in done.stderr
