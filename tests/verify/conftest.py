import shutil

import pytest


@pytest.fixture
def trees(root, tmp_path):
    """A copy of the tutorial's course."""
    ignore = shutil.ignore_patterns("__pycache__", ".grader")
    return shutil.copytree(root / "examples" / "trees", tmp_path / "trees", ignore=ignore)


@pytest.fixture(scope="session")
def write_course(tmp_path_factory):
    """Writes a course whose one module is `toy`, and returns its folder."""

    def write(solutions, stubs, exercises):
        folder = tmp_path_factory.mktemp("course")
        (folder / "course.toml").write_text('definitions = ["exercises.toy"]\n')
        heading = (
            "from hypothesis import strategies as st\n"
            "from grader.authoring import *\n"
            "from solutions.toy import *\n"
        )
        texts = {"solutions": solutions, "assignments": stubs, "exercises": heading + exercises}
        for name, text in texts.items():
            (folder / name).mkdir()
            (folder / name / "toy.py").write_text(text, encoding="utf-8")
        return folder

    return write
