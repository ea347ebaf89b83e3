"""The course has grown, but whatever is under way keeps its exercises and its maximum."""

import re
import runpy
import shutil
import sys
from unittest.mock import Mock

import pytest

from grader import cli
from grader.course.course import Course
from grader.course.settings import ADDED_MODULES
from grader.errors import UsageError
from tests.submissions.samples import SUBMISSIONS

SMALL = 'definitions = ["two"]\n'
TWO = """
from grader.exercises.claims.definitions import EXERCISES as claims
from grader.exercises.metrics.definitions import EXERCISES as metrics

EXERCISES = [metrics[0], next(each for each in claims if not each.needs)]
"""
ASKED = 'add_modules = ["claims"]\n'


def ids(course):
    return [each.id for each in course.selected]


@pytest.fixture
def before(course):
    return [each.id for each in course.selected if each.module not in ADDED_MODULES]


@pytest.fixture
def written(tmp_path):
    def written(text, *options):
        (tmp_path / "course.toml").write_text(text)
        return Course(tmp_path, *options)

    return written


def test_without_a_course_file_only_something_new_takes_them(course, before):
    assert len(before) == 60 and not course.left_out()
    assert ids(course.continuing([])) == ids(course.continuing(ids(course))) == ids(course)
    assert ids(course.continuing(before)) == before
    assert "add_modules" in course.continuing(before).left_out()[0]


def test_a_course_file_takes_those_that_it_lists(written, before):
    assert ids(written("[points]\ndefault = 5\n")) == before
    asked = written(ASKED).continuing(before)
    assert ids(asked) == before + [each.id for each in asked.find("claims")]
    assert not asked.left_out()
    with pytest.raises(UsageError, match="add_modules"):
        written('add_modules = ["metrics"]\n')


def test_a_homework_can_name_them(written, before):
    course = written('[homeworks.hw]\nexercises = ["claims"]\n', "hw").continuing(before)
    assert {each.module for each in course.selected} == {"claims"}


def test_a_course_keeps_the_names_that_it_used(written):
    course = written('[homeworks.claims]\nexercises = ["recall"]\nmanual = {tables = 5}', "claims")
    assert ids(course) == [each.id for each in course.find("claims")] == ["metrics.recall"]


def test_a_course_keeps_a_module_of_its_own_with_such_a_name(written, tmp_path, before):
    (tmp_path / "own_claims").mkdir()
    (tmp_path / "own_claims/claims.py").write_text("def double(n): return 2 * n\n")
    (tmp_path / "own_claims/listed.py").write_text(
        "from hypothesis import strategies as st\nfrom grader.authoring import Exercise\n"
        "from own_claims.claims import double\n"
        "EXERCISES = [Exercise(double, inputs=st.tuples(st.integers(0, 9)))]\n"
    )
    course = written('definitions = ["grader.exercises", "own_claims.listed"]\n')
    assert ids(course) == [*before, "claims.double"]


@pytest.mark.parametrize(
    "command",
    [
        "handout kit --no-zip",
        "bundle gradescope --out bundle.zip",
        "bundle classroom50 --out bundle",
        "grade class --out results --unsafe-no-isolation",
    ],
)
def test_a_command_goes_by_what_it_wrote_before(command, tmp_path, monkeypatch, capsys):
    """The course file is silent, then asks for the module, and then is silent again."""
    (tmp_path / "class/ada").mkdir(parents=True)
    shutil.copy(SUBMISSIONS / "plain_loops/claims.py", tmp_path / "class/ada")
    (tmp_path / "two.py").write_text(TWO)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", sys.path[:])
    said = []
    for text in (SMALL, SMALL + ASKED, SMALL):
        (tmp_path / "course.toml").write_text(text)
        assert cli.main(command.split()) == 0
        said.append(capsys.readouterr().out)
        shutil.rmtree(tmp_path / "practice-cases", ignore_errors=True)
    sizes = [re.search(r"(\d) exercise|Out of (\d)0", each).groups("") for each in said]
    assert list(map("".join, sizes)) == ["1", "2", "2"]
    assert "Left out" in said[0] and "Left out" not in said[1] + said[2]


@pytest.mark.parametrize("is_asked", [False, True])
def test_an_older_workspace_grows_only_when_asked(root, tmp_path, monkeypatch, capsys, is_asked):
    dev, calls = runpy.run_path(str(root / "dev.py"))["main"].__globals__, []
    dev.update(install=lambda: None, LAST_WORKSPACE=tmp_path / "last", signal=Mock())
    dev.update(run=lambda *words, **_: calls.append(words) or 0)
    options = ["--add-modules"] if is_asked else []
    monkeypatch.setattr("sys.argv", ["dev.py", "learn", str(tmp_path), *options])
    assert dev["main"]() == 0 and "--add-modules" in capsys.readouterr().out
    assert any(each[-3:] == ("--only", *ADDED_MODULES) for each in calls) == is_asked
