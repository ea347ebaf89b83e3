"""`grader check`: its terminal view, its JSON and its exit codes."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from dev import DEMO
from grader.course.banks import Banks
from grader.errors import GraderFault
from grader.exercises.knn.definitions import EXERCISES as KNN
from grader.report import Report, Result
from grader.views.json import report_data
from grader.views.reader import Reader
from grader.views.text import report_text
from tests.submissions.samples import METRICS

GOLDEN = Path(__file__).parent / "golden"

UNTIDY = """
import numpy
def accuracy(y_true, y_pred)
    return 1.0
def precision(y_true, y_pred):
    print("\\x1b[31mhere")
    return {}["tp"]
def recall(y_true, y_pred):
    raise SystemExit
"""


def assert_golden(name, text):
    if os.environ.get("UPDATE_GOLDEN"):
        (GOLDEN / name).write_text(text, encoding="utf-8")
    assert text == (GOLDEN / name).read_text(encoding="utf-8")


def test_the_stubs_view(cli):
    assert_golden("stubs.txt", cli("check", "--only", "sigmoid", "predict", *METRICS).stdout)


def test_the_samples_view_is_the_one_in_the_readme(cli, root):
    output = cli(*DEMO).stdout
    assert_golden("sample.txt", output)
    assert output in (root / "README.md").read_text(encoding="utf-8")


def test_an_untidy_submissions_view(cli, tmp_path):
    (tmp_path / "metrics (1).py").write_text(UNTIDY)
    only = ["accuracy", "precision", "recall", "f1_score", "nearest_neighbors", "knn_classify"]
    only += ["knn_regress", "knn_proba", "weighted_knn_proba"]
    assert_golden("untidy.txt", cli("check", tmp_path, "--only", *only).stdout)


def test_the_json_report(cli, tmp_path):
    done = cli(*DEMO, "--json", tmp_path / "report.json")
    data = json.loads((tmp_path / "report.json").read_text())
    assert (done.returncode, data["format"], data["score"], data["max_score"]) == (1, 1, 59, 80)
    precision = next(each for each in data["exercises"] if each["id"] == "metrics.precision")
    assert (precision["status"], precision["score"], precision["max_score"]) == ("failed", 0, 10)
    assert precision["cases"] >= 200
    fields = ["check", "call", "expected", "got", "location", "diagnosis"]
    assert all(precision["failures"][0][field] for field in fields)
    # With the keys that format 1 had, it still tells the same.
    assert precision["failures"][0].pop("working")
    told = report_text(Report.from_dict(data), Reader("grader"))
    assert told == re.sub(r"    working .*\n( {14}.*\n)*", "", done.stdout)


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["reference", "--only", "sigmoid", "metrics.recall"], 0, "Score: 20 of 20"),
        (["reference", "--only", "sigmoid", "--seed", "7"], 0, "Score: 10 of 10"),
        (["assignments/knn.py"], 1, f"Score: 0 of {10 * len(KNN)}\n"),
        (["--only", "sigmiod"], 2, "Did you mean `sigmoid`?"),
        (["nowhere"], 2, "There is no file or folder nowhere"),
    ],
)
def test_exit_codes(cli, arguments, code, words):
    done = cli("check", *arguments)
    assert done.returncode == code
    assert words in done.stdout + done.stderr


def test_a_console_that_is_not_utf8_still_gets_a_pasteable_call(cli, tmp_path):
    (tmp_path / "distances.py").write_text(
        "def hamming_distance(s, t):\n"
        "    if len(s) != len(t): raise ValueError\n"
        "    return sum(a != b and a < '\\u0100' for a, b in zip(s, t))\n"
    )
    arguments = ["check", tmp_path, "--only", "hamming_distance"]
    calls = []
    for encoding in ("utf-8", "ascii"):
        output = cli(*arguments, env=os.environ | {"PYTHONIOENCODING": encoding}).stdout
        calls.append(output.partition("    call ")[2].splitlines()[0].strip())
    assert calls[1].isascii() and not calls[0].isascii()
    assert len({eval(call, {"hamming_distance": lambda *pair: pair}) for call in calls}) == 1


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_colour_is_for_terminals_without_no_color(root, no_color, is_coloured):
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    command = [sys.executable, "-m", "grader", "check"]
    subprocess.run(command, stdout=theirs, env=environment, cwd=root, timeout=60)
    output = os.read(ours, 65536)
    os.close(ours), os.close(theirs)
    assert b"Score" in output
    assert (b"\x1b[" in output) == is_coloured


def test_a_fault_of_the_graders_is_never_a_zero(runner, solution, monkeypatch):
    def fail(self, exercise):
        raise GraderFault("no bank")

    monkeypatch.setattr(Banks, "__getitem__", fail)
    report = runner.grade(solution, runner.course.find("sigmoid"))
    data = report_data(report)
    assert (data["score"], data["exercises"][0]["score"], report.exit_code) == (None, None, 2)
    assert "no fault of yours" in report_text(report)


@pytest.mark.parametrize("points", range(25))
def test_scores_are_whole_and_any_failed_check_costs_a_point(points):
    def score(main, *others):
        checks = dict(enumerate([main, *others]))
        return Result("a.b", "failed", points, checks=checks).score

    assert score(False, True, True) == 0
    for count in range(1, 9):
        assert score(True, False, *[True] * (count - 1)) <= max(points - 1, 0)
        assert score(True, *[False] * count) >= min(0.6 * points, points - 1)


def test_a_module_given_as_the_path_points_to_only(cli):
    done = cli("check", "logistic")
    assert done.returncode == 2 and "Did you mean `--only logistic`?" in done.stderr


def test_from_a_folder_inside_the_work_is_graded_by_its_own_rules(cli, tmp_path):
    (tmp_path / "course.toml").write_text("[points]\ndefault = 7\n")
    (inside := tmp_path / "assignments" / "notes").mkdir(parents=True)
    (inside.parent / "metrics.py").write_text(
        "def accuracy(y, p):\n    return sum(a == b for a, b in zip(y, p)) / len(y)\n"
    )
    assert "Score: 7 of 7" in cli("check", "--only", "accuracy", cwd=inside).stdout
    assert "1 exercise, 7 points" in cli("list", "--only", "accuracy", cwd=inside).stdout
