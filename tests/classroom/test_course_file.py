"""course.toml."""

import re
import sys

import pytest

from grader.course.course import Course
from grader.errors import UsageError


@pytest.fixture
def load(tmp_path):
    def load(text, *arguments):
        (tmp_path / "course.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return Course(tmp_path, *arguments)

    return load


@pytest.fixture
def documented(root):
    return re.search(r"```toml\n(.*?)```", (root / "docs/course-file.md").read_text("utf-8"), re.S)[
        1
    ]


@pytest.mark.parametrize(("start", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_the_documented_example(load, documented, start, ending):
    course = load(start + documented.replace("\n", ending), "hw2")
    points = {exercise.name: course.points[exercise.id] for exercise in course.selected}
    assert points == {"sigmoid": 2, "nll": 20, "nll_gradient": 5}
    assert course.settings.limits.cpu_factor == 2.5
    assert course.settings.limits.memory_mb == 1024
    assert course.settings.prerequisite_credit is False


def test_a_homework_can_be_named_like_an_exercise(load, documented):
    course = load(documented, None, ["hw1"])
    assert {exercise.module for exercise in course.selected} == {"metrics", "distances"}
    assert course.settings.prerequisite_credit is True


def test_the_narrowest_points_win(load):
    points = load("[points]\nlogistic.nll = 7\nsigmoid = 3\nmetrics = 2\ndefault = 1").points
    ids = ("logistic.nll", "logistic.sigmoid", "metrics.recall", "knn.knn_classify")
    assert [points[each] for each in ids] == [7, 3, 2, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[limit]\ncpu_factor = 2", "`limit` is not a setting. Did you mean `limits`?"),
        ("[limits]\nmemory = 256", "`limits.memory` is not a setting. Did you mean `memory_mb`?"),
        ("[limits]\ncpu_factor = 1,5", "the decimal mark is a point"),
        ("[limits]\ncpu_factor = nan", "must be a number above 0"),
        ('[limits]\ncpu_factor = "2"', "must be a number above 0"),
        ("[points]\nsigmod = 2", "Did you mean `sigmoid`?"),
        ("[points]\nnll = 2.5", "`points.nll` must be a whole number"),
        ("[points]\nnll = true", "`points.nll` must be a whole number"),
        ("[points]\nlogistic = 5\nlogistic.nll = 2", 'in quotes, as in "logistic.nll"'),
        ('[points]\nlogistic.nll = 5\n"logistic.nll" = 2', "`points.logistic.nll` is set twice"),
        ("[points]\nallow_imports = []", "above the first [heading]"),
        ("[limits]\nprerequisite_credit = false", "above the first [heading]"),
        ('[homeworks.a]\nexercise = ["knn"]', "is not a setting. Did you mean `exercises`?"),
        ("[homeworks.a]\narrays = true", "`homeworks.a` needs `exercises`"),
        ("[points]\nnll = 2.0", "`points.nll` must be a whole number"),
        ("[points]\nlogistic.nll = -1", "`points.logistic.nll` must be a whole number"),
        ("[manual]\nformat = 1", "above the first [heading]"),
        ("[exercises.logistic.nll]\narrays = 1", "`exercises.logistic.nll.arrays` must be true"),
        ('forbid = ["sorted", 2]', "`forbid` (item 2) must be a name in quotes, not 2"),
        ('"\\u001b[2J" = 1', "`'\\x1b[2J'` is not a setting"),
        ('manual = { "a\\nb" = 5 }', "a name in `manual` must be one line"),
        ('[homeworks.a]\nexercises = ["metric"]', "Did you mean `metrics`?"),
        ("[homeworks.a]\nexercises = []", "must list exercises"),
        ('[homeworks.a]\nexercises = ["knn"; "nll"]', "separated by commas"),
        ("[homeworks.a]\nexercises = [“knn”]", "straight quotes"),
        ('[homeworks.a]\nexercises = ["knn"]\npoints.nll = 3', "`nll` is not part of a"),
        ('[homeworks.a]\nexercises = ["knn"]\n[points]\na = 3', "`a` is a homework"),
        ('allow_imports = ["reference"]', "cannot hold `reference`"),
        ("manual = { essay = -1 }", "`manual.essay` must be a whole number"),
        ("manual = { nll = 5 }", "`nll` already means something else"),
        ("manual = { q1.a = 5 }", "a name with a dot in quotes"),
        ('manual = { " " = 5 }', "a name in `manual` must be one line"),
        ('manual = ["essay"]', "`manual` must be a table"),
        ('partial_credit = "no"', "must be true or false"),
        ("reveal_fix = 0", "must be true or false"),
        ('forbid = "sorted"', "must be a list of names"),
        ('exercises = ["knn"]', "goes under [homeworks.NAME]"),
        ("[exercises.nl]\narrays = true", "Did you mean `nll`?"),
        ("[exercises.nll]\nforbit = []", "Did you mean `forbid`?"),
        ("definitions = []", "`definitions` must"),
        ("format = 2", "has format 2"),
        ("# é".encode("cp1252"), "not UTF-8"),
        ("format = 1".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_mistake_is_named(load, text, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        load(text)


def test_a_mistyped_homework(load, documented):
    with pytest.raises(UsageError, match="Did you mean `hw2`"):
        load(documented, "HW2")


def test_each_name_after_only_must_be_in_the_homework(load):
    text = '[homeworks.hw1]\nexercises = ["accuracy"]'
    with pytest.raises(UsageError, match="`recall` is not part of hw1"):
        load(text, "hw1", ["accuracy", "recall"])
    assert [each.name for each in load(text, "hw1", ["metrics"]).selected] == ["accuracy"]


def test_a_file_is_checked_once_and_again_when_it_changes(load, documented, monkeypatch):
    first = load(documented).table
    with pytest.raises(UsageError, match="memory_mb` must be"):
        load(documented.replace("1024", "1"))
    monkeypatch.setitem(sys.modules, "grader.course.staff.schema", None)
    assert load(documented).table == first
