"""One small course with every rule, through verify, handout, check, grade and a bundle."""

import json
import subprocess
import sys

import pytest

from tests.platforms.hosts import PrairieLearn, grades_in

KEEPS = {
    "metrics.py": """
def confusion_matrix(y_true, y_pred):
    counts = [[0, 0], [0, 0]]
    for actual, said in zip(y_true, y_pred):
        counts[actual][said] += 1
    return counts

def precision(y_true, y_pred):
    return (y_true @ y_pred) / y_pred.sum() if y_pred.any() else 0.0
""",
    "toy.py": """
from .tools import largest

def sorted(items):
    return [items.pop(items.index(min(items))) for _ in items[:]]

def order(items):
    items[:] = sorted(items)

def top(items):
    items[:] = [largest(items)]
    return items.pop()

def signs(items): return [item > 0 for item in items]
def gap(a, b): return sum((x - y) ** 2 for x, y in zip(a, b)) ** 0.5
def pull(X, r): return X.T @ r
def huge(n): return n**20 + 10**7
""",
}
BREAKS = {
    "metrics.py": """
def confusion_matrix(y_true, y_pred):
    counts = [[0, 0], [0, 0]]
    for actual, said in zip(y_true, y_pred):
        counts[1 - actual][1 - said] += 1
    return counts

def precision(y_true, y_pred):
    import statistics
    hits = [int(actual) for actual, said in zip(y_true, y_pred) if said]
    return statistics.fmean(hits) if hits else 0.0
""",
    "toy.py": """
from math import dist as far

def order(items): items = items[::-1]
def top(items): return sorted(items)[-1]
def signs(items): return [int(item > 0) for item in items]
def gap(a, b): return far(a, b)
def pull(X, r): return X @ r
def huge(n): return n**20 + 10**7 + 9
""",
}
SAID = {
    "metrics.confusion_matrix": "another common definition",
    "metrics.precision": "`statistics`",
    "toy.order": "must change it in place",
    "toy.top": "`sorted`",
    "toy.signs": "exact type",
    "toy.gap": "toy.py:7",
    "toy.pull": "pull(np.array([[",
    "toy.huge": "10000009",
}


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    for student, files in {"keeps": KEEPS, "breaks": BREAKS}.items():
        (folder / student).mkdir()
        for name, text in files.items():
            (folder / student / name).write_text(text)
    return folder


@pytest.fixture
def options(ruled):
    return "--course", ruled, "--homework", "hw"


def assert_graded(path, student):
    results = {each["id"]: each for each in json.loads(path.read_bytes())["exercises"]}
    scores = {key: results[key]["score"] for key in SAID}
    assert scores == dict.fromkeys(SAID, 10 if student == "keeps" else 0)
    for key, words in SAID.items() if student == "breaks" else ():
        assert words in json.dumps(results[key]["failures"]), key


def test_verify_passes_and_names_what_a_replacement_affects(command, options):
    code, printed = command("verify", *options)
    assert code == 0, printed
    assert "metrics.confusion_matrix is replaced" in printed
    assert "may call it: metrics.accuracy, " in printed


@pytest.mark.parametrize("student", ["keeps", "breaks"])
def test_check(command, options, work, tmp_path, student):
    command("check", work / student, *options, "--json", tmp_path / "report.json")
    assert_graded(tmp_path / "report.json", student)


def test_a_kit_tells_the_rules_and_applies_them(command, options, work, tmp_path, root):
    kit = tmp_path / "kit"
    code, printed = command("handout", kit, *options, "--no-zip")
    assert code == 0, printed
    stubs = {p.name: " ".join(p.read_text("utf-8").split()) for p in kit.glob("assignments/*.py")}
    for words in [
        "In every exercise, do not use `statistics`.",
        "In `gap`, do not use `math.dist`.",
        "In `precision` and `pull`, vectors and tables come as numpy arrays",
        "In `top`, you may change the arguments.",
        "`order` must change `items` in place.",
        "In `signs`, types must be exact",
        "You may import from `tools.py`",
        "There is no partial credit",
        "essay (5)",
    ]:
        assert words in stubs["__init__.py"]
    rules = stubs["__init__.py"]
    assert rules.index("own rules, which go before any that differs") < rules.index("no numpy")
    assert "[[TN, FP], [FN, TP]]" in stubs["metrics.py"] and "def recall" in stubs["metrics.py"]
    assert "def largest" in stubs["tools.py"]
    for student in ("keeps", "breaks"):
        report = tmp_path / f"{student}.json"
        check = [sys.executable, "grade.py", "check", work / student, "--json", report]
        subprocess.run(check, cwd=kit, capture_output=True, timeout=120)
        assert_graded(report, student)


@pytest.mark.long
def test_grade_and_a_bundle(command, options, work, tmp_path, runner):
    if not runner.isolation.holds:
        pytest.skip("student code cannot be isolated on this machine")
    command("grade", work, "--out", tmp_path / "results", *options, "--jobs", 1)
    assert command("bundle", "prairielearn", "--out", tmp_path / "question", *options)[0] == 0
    host = PrairieLearn(tmp_path / "question", tmp_path / "host")
    host.command = lambda: [sys.executable, host.root / "tests" / "autograder.py"]  # has numpy
    for student, points in {"keeps": 10, "breaks": 0}.items():
        row = grades_in(tmp_path / "results")[student]
        assert {key: int(row[key]) for key in SAID} == dict.fromkeys(SAID, points)
        assert host.grade(work / student) == dict.fromkeys(SAID, points)


def test_a_body_of_pass_earns_nothing_in_place(command, options, tmp_path):
    (tmp_path / "toy.py").write_text("def order(items):\n    pass\n")
    code, printed = command("check", tmp_path, *options, "--only", "order")
    assert (code, "Score: 0 of 10" in printed) == (1, True)


def test_list(command, options):
    code, printed = command("list", *options)
    lines = [" ".join(line.split()) for line in printed.splitlines()]
    assert lines[0].startswith("metrics.confusion_matrix 10 hw; replaced; forbids statistics")
    assert (code, lines[-2:]) == (0, ["essay 5 written", "8 exercises, 85 points."])


def test_init_starts_a_course_and_overwrites_nothing(command, course, tmp_path):
    assert command("init", tmp_path / "new")[0] == 0
    file = tmp_path / "new" / "course.toml"
    lines = file.read_text().splitlines()
    file.write_text(text := "\n".join(e.removeprefix("# ") if " = " in e else e for e in lines))
    count = len(course.find("metrics"))
    listed = command("list", "--course", file, "--homework", "hw1")
    assert f"{count} exercises, {10 * count + 5} points." in listed[1]
    code, printed = command("init", tmp_path / "new")
    assert (code, "already exists" in printed, file.read_text()) == (2, True, text)
