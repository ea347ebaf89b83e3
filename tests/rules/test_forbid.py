"""`forbid` costs the exercises that use a name, however they reach it, and no others."""

import pytest

from grader.course.course import Course
from grader.errors import UsageError
from grader.worker.location import Location

COURSE = """
forbid = [
    "math.dist", "sorted", "statistics", "list.sort", "set", "collections.Counter",
    "random.Random.shuffle", "random.choice", "list.count", "dict.get",
]
[exercises.distances.minkowski_distance]
forbid = ["abs"]
"""
L1 = "def l1_distance(a, b):\n    {}\n    return sum(abs(x - y) for x, y in zip(a, b))\n"


@pytest.fixture(scope="module")
def grade(open_runner, tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "course.toml").write_text(COURSE)
    course = Course(folder)
    with open_runner(course, search=False) as runner:

        def grade(text, name="l1_distance", **others):
            texts = {"distances": text, **others}
            return runner.check({f"{key}.py": each for key, each in texts.items()}, name).exercises[
                0
            ]

        yield grade


@pytest.mark.parametrize(
    ("above", "inside", "name"),
    [
        ("import math", "math.dist(a, b)", "math.dist"),
        ("import math as m; far = m.dist", "far(a, b)", "math.dist"),
        ("from math import *", "dist(a, b)", "math.dist"),
        ("import math", "getattr(math, 'di' + 'st')(a, b)", "math.dist"),
        ("import importlib", "importlib.import_module('math').dist(a, b)", "math.dist"),
        ("import math, sys", "sys.modules['math'].dist(a, b)", "math.dist"),
        ("import builtins", "builtins.sorted(a)", "sorted"),
        ("", "list(map(sorted, [a]))", "sorted"),
        ("import heapq", "heapq.nsmallest(2, [a, b, a], key=sorted)", "sorted"),
        ("import contextlib", "with contextlib.suppress(BaseException): sorted(a)", "sorted"),
        ("", "from statistics import fmean; fmean(a)", "statistics"),
        ("", "list(a).sort()", "list.sort"),
        ("", "v = [*a, 0]; max(v, key=v.count)", "list.count"),
        ("", "d = {1: 2}; max(d, key=d.get)", "dict.get"),
        ("", "list(map(list.sort, [list(a)]))", "list.sort"),
        ("", "getattr(list(a), 'sort')()", "list.sort"),
        ("find = {}.get", "find(1)", "dict.get"),
        ("class Mine:\n    def count(self): pass", "Mine().count(); [0].count(0)", "list.count"),
        ("class Mine(list): ...", "Mine(a).sort()", "list.sort"),
        ("from typing import Counter", "Counter(a)", "collections.Counter"),
        ("from random import shuffle", "shuffle(list(a))", "random.Random.shuffle"),
        ("from collections import Counter as C", "C(a)", "collections.Counter"),
        ("import collections\nclass C(collections.Counter): ...", "C(a)", "collections.Counter"),
        ("import random", "random.choice(a)", "random.choice"),
        ("import random", "random.shuffle(list(a))", "random.Random.shuffle"),
    ],
)
def test_a_use_earns_nothing_and_names_its_line(grade, above, inside, name):
    result = grade(f"{above}\n{L1.format(inside)}")
    [failure] = result.failures
    assert (result.score, failure.location) == (
        0,
        Location("distances.py", line=3 + above.count("\n")),
    )
    assert f"used `{name}`" in failure.detail


def test_a_use_in_a_helper_file(grade):
    result = grade(L1.format("import mine; mine.f(a)"), mine="def f(a):\n    return sorted(a)")
    assert (result.score, result.failures[0].location) == (0, Location("mine.py", line=2))


@pytest.mark.parametrize(
    ("above", "inside"),
    [
        ("def sorted(items): return items", "sorted(a)"),
        ("class Mine:\n    def sort(self): pass", "Mine().sort()"),
        ("", "'ab'.count('a'); (1, 2).count(1); count = get = 0"),
        ("import itertools, os", "itertools.count(); os.environ.get('A')"),
        (
            "class Mine(dict):\n    count = 0\n    def get(self): pass",
            "m = Mine(); m.get(); m.count += 1",
        ),
        ("class K:\n    count = 1", "match 1:\n        case K.count: assert K.count == 1"),
        ("def test(zs): zs.sort()\ntest([2, 1])", "if not len(a) + 1: a.sort()"),
        ("from typing import Counter, List", "x: Counter[int] = List[int]"),
        ("import heapq, json", "heapq.nsmallest(99, a); json.dumps({1: 2}, sort_keys=True)"),
        ("import statistics\ndef f(): return sorted([statistics.mean([1])])\nT = f()", "T[0]"),
        ("def l2_distance(a, b):\n    import math; return math.dist(a, b)", "'sorted'"),
        ("import math\nx: set[int] | None = set()", "assert isinstance(x, set) and math.exp(0)"),
    ],
)
def test_what_is_no_use(grade, above, inside):
    assert grade(f"{above}\n{L1.format(inside)}").score == 10


def test_code_that_mentions_a_forbidden_method_is_not_watched_call_by_call(grade):
    above = "import sys\ndef test(zs): zs.sort()\ntest([2, 1])\n"
    assert grade(above + L1.format("assert not (sys.getprofile() or sys.gettrace())")).score == 10


def test_an_earlier_exercise_keeps_its_own_rules(grade):
    text = L1.format("pass") + (
        "def minkowski_distance(a, b, p):\n"
        "    gaps = [{} for x, y in zip(a, b)]\n"
        "    top = max(gaps)\n"
        "    return top and top * sum((gap / top) ** p for gap in gaps) ** (1 / p)\n"
    )
    assert grade(text.format("l1_distance([x], [y])"), "minkowski_distance").score == 10
    assert grade(text.format("abs(x - y)"), "minkowski_distance").score == 0


def test_a_homework_replaces_the_list_for_its_own_exercises(tmp_path):
    (tmp_path / "course.toml").write_text(
        'forbid = ["min"]\n[homeworks.a]\nexercises = ["sigmoid"]\nforbid = []\n'
        '[homeworks.b]\nexercises = ["nll"]\nforbid = ["max"]'
    )
    exercises = Course(tmp_path, "b").exercises
    names = ("sigmoid", "nll", "likelihood")
    assert [exercises[f"logistic.{name}"].forbid for name in names] == [[], ["max"], ["min"]]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("sort", "`list.sort`"),
        ("statistcs", "`statistics`"),
        ("math.dst", "`dist`"),
        ("math.pi", "a constant"),
        ("for", "name a function"),
        ("sorted()", "name a function"),
    ],
)
def test_a_name_that_would_forbid_nothing_is_refused(tmp_path, name, words):
    (tmp_path / "course.toml").write_text(f'forbid = ["{name}"]')
    with pytest.raises(UsageError, match=words):
        Course(tmp_path)
