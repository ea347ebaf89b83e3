"""A course of three quick exercises, and a way to grade a class of it."""

import csv
import html
import json
import shutil
import sys
from types import SimpleNamespace

import pytest

from grader.cli import main
from grader.course.banks import Banks
from grader.course.course import Course
from grader.course.staff import definitions
from grader.verify.quick import require_sound

RIGHT = """
def double(x):
    return 2 * x

def quadruple(x):
    return double(double(x))

def steps(n):
    return [(i / n, (i / n) ** 0.5) for i in range(n + 1)]
"""

DEFINITIONS = """
from hypothesis import strategies as st

from grader.authoring import Exercise
from tiny_solutions import sums

def squares(x):
    return x * x

NUMBERS = st.integers(10**6, 10**7).map(lambda n: (n,))
SMALL = {"cases": 8, "cpu_seconds": 0.2}
EXERCISES = [
    Exercise(sums.double, inputs=NUMBERS, mistakes={squares: "This is the square."}, **SMALL),
    Exercise(sums.quadruple, inputs=NUMBERS, needs=["sums.double"], **SMALL),
    Exercise(sums.steps, inputs=st.tuples(st.integers(2, 40)), curve=("x", "root"), **SMALL),
]
"""


SETTINGS = 'definitions = ["tiny_course"]\npartial_credit = false\n'


def forget_course():
    """As a new process would."""
    definitions._defined.cache_clear()
    for name in [name for name in sys.modules if name.startswith("tiny_")]:
        del sys.modules[name]


@pytest.fixture(scope="session")
def drawn_course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "tiny_solutions").mkdir()
    (folder / "tiny_solutions" / "__init__.py").touch()
    (folder / "tiny_solutions" / "sums.py").write_text(RIGHT)
    (folder / "tiny_course.py").write_text(DEFINITIONS)
    (folder / "course.toml").write_text(SETTINGS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADER_CACHE", str(folder.with_name("class-cache")))
        patch.setattr(sys, "path", [*sys.path])
        course = Course(folder)
        banks = Banks(course, official=True)
        for exercise in course.selected:
            banks.build(exercise)
        require_sound(course)
    forget_course()
    return folder


class Classroom:
    right = RIGHT
    forget_course = staticmethod(forget_course)

    def __init__(self, folder, capsys):
        self.course, self.work, self.out = folder / "course", folder / "class", folder / "out"
        self.work.mkdir()
        self._capsys = capsys

    def hand_in(self, student, extra=""):
        (self.work / student).mkdir(exist_ok=True)
        (self.work / student / "sums.py").write_text(RIGHT + extra, encoding="utf-8")

    def settings(self, text):
        (self.course / "course.toml").write_text(SETTINGS + text)

    def inputs(self, secret):
        course = Course(self.course)
        bank = Banks(course, official=True)[course.find_one("double")]
        cases = (case for each in bank.batches if each.secret == secret for case in each.cases)
        return {step[0][0] for case in cases for step in case}

    def decide(self, text):
        """Add to overrides.toml, as staff paste into it."""
        self.out.mkdir(exist_ok=True)
        with open(self.out / "overrides.toml", "a", encoding="utf-8") as file:
            file.write(f"{text}\n")

    def gradebook(self, text):
        path = self.work.with_name("export.csv")
        path.write_text(text, encoding="utf-8")
        return "--gradebook", path, "--column", "HW"

    def arguments(self, *options, work=None):
        folders = work if isinstance(work, list) else [work or self.work]
        paths = [*folders, "--out", self.out, "--course", self.course]
        return list(map(str, ["grade", *paths, *options]))

    def grade(self, *options, work=None, jobs=1):
        code = main(self.arguments("--jobs", jobs, *options, work=work))
        out, err = self._capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    @property
    def rows(self):
        with open(self.out / "grades.csv", newline="", encoding="utf-8") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    @property
    def scores(self):
        return {name: row["score"] for name, row in self.rows.items()}

    @property
    def statuses(self):
        return {name: row["status"] for name, row in self.rows.items()}

    def staff(self, name):
        return html.unescape((self.out / "staff" / name).read_text("utf-8"))

    def report(self, student):
        return json.loads((self.out / "students" / f"{student}.json").read_bytes())

    def published(self):
        paths = [*self.out.glob("*.*"), *self.out.glob("students/*")]
        return {path.name: path.read_text("utf-8") for path in paths if path.is_file()}


@pytest.fixture
def room(drawn_course, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GRADER_CACHE", str(drawn_course.with_name("class-cache")))
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(drawn_course, tmp_path / "course", ignore=ignore)
    yield Classroom(tmp_path, capsys)
    forget_course()
