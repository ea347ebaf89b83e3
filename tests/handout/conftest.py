import os
import shutil
import subprocess
import sys

import pytest

COURSE = """
[homeworks.hw1]
exercises = ["predict_proba"]
[homeworks.hw2]
exercises = ["linear_classify"]
"""


@pytest.fixture(scope="session")
def editions(cli, tmp_path_factory):
    """A course's folder, with `hw1` and the later `hw2`, each as a folder and as a zip."""
    home = tmp_path_factory.mktemp("course")
    (home / "course.toml").write_text(COURSE)
    (home / "lessons").mkdir()
    (home / "lessons/hw3_answers.md").write_text("Forty-two.")
    for name in ("hw1", "hw2"):
        result = cli("handout", "kit", "--homework", name, "--notebooks", cwd=home)
        assert result.returncode == 0, result.stderr
        assert "\n  hw3_answers.md\n" in result.stdout
        shutil.copytree(home / "kit", home / name)
        shutil.copy(home / "kit.zip", home / f"{name}.zip")
    return home


@pytest.fixture
def kit(editions, tmp_path):
    return shutil.copytree(editions / "hw1", tmp_path / "my kit é")


@pytest.fixture
def grade(tmp_path):
    """Runs a kit's grade.py with no library in reach, and returns all that it printed."""

    def run(kit, *words, code=None, cwd=None, input="", flags=("-S",)):
        result = subprocess.run(
            [sys.executable, *flags, kit / "grade.py", *words],
            cwd=cwd or kit,
            env=os.environ | {"GRADER_CACHE": str(tmp_path / "cache"), "PIP_NO_INDEX": "1"},
            input=input,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=120,
        )
        assert "Traceback" not in result.stdout and code in (None, result.returncode), result.stdout
        return result.stdout

    return run
