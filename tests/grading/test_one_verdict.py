"""Every way to a verdict gives the same one, and one exercise hides nothing about another."""

import json
import textwrap
from unittest.mock import patch

import pytest

from grader.course.banks import Banks
from grader.course.course import Course
from grader.course.staff.pack import pack
from grader.submission.files import Files
from grader.views.json import report_data
from grader.views.text import report_text, score_text

NAMES = ["sigmoid", "predict_proba", "nll_gradient", "metrics"]
PLAIN_SIGMOID = "def sigmoid(z): return 1 / (1 + math.exp(-z))\n"
SWAPPED_COUNTS = """
    right_counts = confusion_matrix
    def confusion_matrix(y_true, y_pred): return right_counts(y_pred, y_true)
"""

# What is added to a right solution. All of it is model-written.
SUBMISSIONS = {
    "right": {},
    "untidy": {
        "logistic": "print(sigmoid(0), predict_proba([1.0], [2.0]))\nweights = undefined",
        "metrics": """
            import time
            TABLE = {}
            def fill(table):
                end = time.process_time() + 0.04
                while time.process_time() < end: table["one"] = 1
            [fill(each) for each in [globals()["TABLE"]]]
            right_rate = error_rate
            def error_rate(a, b): return right_rate(a, b) * TABLE.get("one", 0)
            print(sensitivity([1], [1]))
        """,
    },
    "opposite conventions": {
        "logistic": """
            def sigmoid(z): return 1 / (1 + math.exp(min(z, 700)))
            def predict_proba(w, x): return sigmoid(-dot(w, x))
        """,
        "metrics": SWAPPED_COUNTS + "    print(confusion_matrix([1], [0]))",
    },
    "buggy": {
        "logistic": PLAIN_SIGMOID + "def predict_proba(w, x): return 1 - sigmoid(dot(w, x))",
        "metrics": """
            def sensitivity(y_true, y_pred): return sum(y_pred) / len(y_pred)
            def precision(y_true, y_pred):
                hits = sum(a and b for a, b in zip(y_true, y_pred))
                return hits / sum(y_true) if sum(y_true) else 0.0
            print(sensitivity([1], [1]))
        """,
    },
}


@pytest.fixture(scope="module")
def chosen(root):
    return Course(root, only=NAMES)


@pytest.fixture(scope="module")
def kit(open_runner, chosen, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    for name, data in pack(Banks(chosen), with_solutions=False).items():
        if name.startswith("grader/packed/"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
    with open_runner(folder / "grader" / "packed", search=False) as runner:
        yield runner


@pytest.fixture(scope="module")
def contents(root):
    def with_added(added):
        folder = root / "tests" / "submissions" / "plain_loops"
        return {
            f"{module}.py": (folder / f"{module}.py").read_bytes()
            + f"\n{textwrap.dedent(added.get(module, ''))}\n".encode()
            for module in ("logistic", "metrics")
        }

    return with_added


def in_kit(kit, contents, name, **added):
    [result] = kit.grade(Files.of(contents(added)), kit.course.find(name)).exercises
    return result


@pytest.mark.parametrize("submission", SUBMISSIONS)
@pytest.mark.long
def test_a_score_depends_on_neither_company_order_nor_sharing(
    open_runner, chosen, contents, submission
):
    files, exercises = Files.of(contents(SUBMISSIONS[submission])), chosen.selected
    with open_runner(chosen, search=False) as runner:

        def scores(some):
            return {result.id: result.score for result in runner.grade(files, some).exercises}

        together = scores(exercises)
        assert scores(exercises[::-1]) == together
        assert {
            key: score for each in exercises for key, score in scores([each]).items()
        } == together
        with patch("grader.grading.attempts.confirms_pass", return_value=False):
            assert scores(exercises) == together
    is_right = submission in ("right", "untidy")
    assert (set(together.values()) == {10}) == is_right


@pytest.mark.long
def test_a_kit_check_and_grade_give_the_same_feedback(
    open_runner, kit, chosen, contents, cli, tmp_path
):
    def feedback(report):
        return {
            each["id"]: [(f["check"], f["diagnosis"], f["clue"]) for f in each["failures"]]
            for each in report["exercises"]
            if each["status"] == "failed"
        }

    for name, added in SUBMISSIONS.items():
        (tmp_path / "class" / name).mkdir(parents=True)
        for file, data in contents(added).items():
            (tmp_path / "class" / name / file).write_bytes(data)
    cli("grade", tmp_path / "class", "--out", tmp_path / "out", "--practice", "--only", *NAMES)
    compared = 0
    with open_runner(chosen, search=False) as check:
        for name in SUBMISSIONS:
            graded = feedback(json.loads((tmp_path / "out/students" / f"{name}.json").read_bytes()))
            checked, at_home = (
                feedback(report_data(runner.grade(tmp_path / "class" / name)))
                for runner in (check, kit)
            )
            assert checked == graded
            assert graded.items() <= at_home.items()  # a kit also fails what substitutes save
            compared += len(graded)
    assert compared >= 6


def test_a_plain_sigmoid_hides_no_later_diagnosis(kit, contents):
    report = kit.grade(Files.of(contents(SUBMISSIONS["buggy"])))
    result = next(each for each in report.exercises if each.name == "predict_proba")
    [failure] = result.failures
    assert failure.call in report_text(report) and failure.diagnosis in report_text(report)
    assert result.blocked_by == [] and "sigmoid" not in str(result.notes)


def test_a_top_level_call_blames_nothing(kit, contents):
    result = in_kit(kit, contents, "precision", **SUBMISSIONS["buggy"])
    assert "recall" in result.failures[0].diagnosis and result.blocked_by == []


def test_a_kit_says_which_points_wait(kit, runner, contents):
    files = Files.of(contents({"metrics": SWAPPED_COUNTS}))
    at_home, official = (each.grade(files, each.course.find("metrics")) for each in (kit, runner))
    waiting = official.score - at_home.score
    assert (
        waiting > 0
        and f"(up to {waiting} more points wait on `confusion_matrix`)" in score_text(at_home)
    )
    assert "wait" not in score_text(official)
    assert all(result.failures[0].call for result in at_home.exercises if result.blocked_by)


@pytest.mark.parametrize(
    ("sigmoid", "predict_proba", "is_named"),
    [
        ("return 0.25", "return sigmoid(dot(w, x))", True),
        ("z = None; raise NotImplementedError", "return sigmoid(dot(w, x))", True),
        ("return 1 / (1 + exp(-z))", "return sigmoid(dot(w, x))", True),
        ("return 1 / (1 + math.exp(-z))", "return sigmoid(dot(w, x))", True),  # it overflows
        ("return 1 / (1 + math.exp(-z))", "return sigmoid(w)", False),  # the caller's own fault
        ("return 0.25", "return 2 if w else sigmoid(0)", False),
        ("return right(abs(z))", "return sigmoid(dot(w, x))", True),
        ("return right(z) if z < 500 else 0", "return 2 * sigmoid(dot(w, x))", False),
    ],
)
def test_an_earlier_exercise_is_named_only_on_evidence(
    kit, contents, sigmoid, predict_proba, is_named
):
    code = f"right = sigmoid\ndef sigmoid(z): {sigmoid}\ndef predict_proba(w, x): {predict_proba}"
    result = in_kit(kit, contents, "predict_proba", logistic=code)
    assert result.failures[0].call
    assert result.blocked_by == (["logistic.sigmoid"] if is_named else [])


def test_under_a_deadline_places_are_sought_after_all_the_points(open_runner, contents, tmp_path):
    (tmp_path / "course.toml").write_text("[limits]\nsubmission_seconds = 600\n")
    files = Files.of(contents({"logistic": "def predict_proba(w, x): return sigmoid(-dot(w, x))"}))
    heard = []
    with open_runner(tmp_path, only=["predict_proba", "accuracy"]) as runner:
        runner.grade(files, on_result=heard.append)
    has_place = [(each.name, any(f.places for f in each.failures)) for each in heard]
    assert has_place == [("accuracy", False), ("predict_proba", False), ("predict_proba", True)]
