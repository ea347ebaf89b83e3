"""The working beside a wrong answer: which case has it, what is ticked, and how it is shown."""

import inspect
import json

import pytest

from grader.bank.stages import is_telling, shape
from grader.course.banks import Banks
from grader.exercises.imbalance import working as imbalance_working
from grader.failure import Stage
from grader.feedback.working import ticked
from grader.handout.copies import CopyFinder, private_passages
from grader.report import Report
from grader.views.html import report_page
from grader.views.json import report_json
from grader.views.text import report_text

# The errors have the wrong sign, and the first row is left out.
LOOPS = """import math
def score(w, x):
    z = 0
    for a, b in zip(w, x):
        z += a * b
    return z
def nll_gradient(w, X, y):
    total = [0.0] * len(w)
    for i in range(len(X)):
        p = 1 / (1 + math.exp(-score(w, X[i])))
        for j in range(len(w) if i else 0):
            total[j] += (y[i] - p) ** 3 * X[i][j]
    return total
"""
# A column of scores broadcasts against the labels.
ARRAYS = """import numpy as np
def nll_gradient(w, X, y):
    z = np.array(X) @ np.array(w).reshape(-1, 1)
    p = 1 / (1 + np.exp(-z))
    return (np.array(X).T @ (p - np.array(y))).sum(axis=1).tolist()
"""


def ticks(failure):
    return {s.stage: s.found and (s.variable, s.found.line) for s in failure.working}


@pytest.fixture(scope="module")
def searching(open_runner, course):
    with open_runner(course.with_settings(allow_imports=("numpy",))) as runner:
        yield runner


@pytest.fixture(scope="module")
def report(searching):
    return searching.check({"logistic.py": LOOPS}, "nll_gradient")


def test_stages_are_ticked_one_value_at_a_time_and_in_helpers(report):
    assert ticks(report.exercises[0].failures[0]) == {
        "scores": ("z", 5),
        "probabilities": ("p", 10),
        "errors": None,
        "each row's share": None,
    }


def test_an_array_is_ticked_with_its_shape_if_that_differs(searching):
    report = searching.check({"logistic.py": ARRAYS}, "nll_gradient")
    scores, probabilities, errors, _ = report.exercises[0].failures[0].working
    assert (scores.variable, probabilities.variable, errors.found) == ("z", "p", None)
    assert f"your `z` of shape ({len(scores.values)}, 1), line 3" in report_text(report)


def test_the_working_is_that_of_the_call_shown(report):
    failure = report.exercises[0].failures[0]
    w, X, _ = eval(failure.call, {"nll_gradient": lambda *arguments: arguments})
    scores = [sum(a * b for a, b in zip(w, x)) for x in X]
    assert failure.working[0].values == pytest.approx(scores)


def test_every_view_has_it_in_place_of_the_variables(report):
    text = report_text(report)
    assert "    working   scores " in text and "your `p`, line 10" in text
    assert "    trace " not in text and not report.exercises[0].failures[0].marks
    assert "✓ your <code>p</code>, line 10" in report_page(report)
    stages = json.loads(report_json(report))["exercises"][0]["failures"][0]["working"]
    assert [each["found"] for each in stages] == ["logistic.py:5", "logistic.py:10", None, None]
    assert Report.from_dict(json.loads(report.to_json())) == report


def found(values, seen, name="found", arguments=()):
    places = [["a.py", 0, 1]] * len(seen)
    sightings = [[name, places, seen]]
    return bool(
        ticked([Stage("TP", values)], sightings, list(arguments), ([values], sightings))[0].found
    )


@pytest.mark.parametrize(
    ("values", "seen"),
    [
        ([1, 0, 1, 1], [[1, 0, 1, 1]]),
        (3, [1, 2, 3]),
        (0.5, [0.5]),
        ([2, 3, 4], [[2, 3, 4]]),
        ([2, 4, 5], [1, 2, 3, 4, 5]),
        ([0.3, 0.7, 0.2], [[0.3, 0.7, 0.2]]),
        ([0.7, 0.3, 0.2], [0.3, 0.7, 0.2, 0.3, 0.7, 0.2]),
        ([0.25, 0.25, 0.75], [0.25, 0.75, 0.75]),
        ([1.25, 2.75], [[2.75, 1.25]]),
        ([1.25, 2.75], [{"set": 1}]),
    ],
)
def test_a_coincidence_is_not_ticked(values, seen):
    assert not found(values, seen, arguments=[[0.3, 0.7, 0.2]])


def test_what_is_no_coincidence():
    assert found(3, [1, 2, 3], "tp") and not found(2, [1, 2, 3], "tp")
    assert found([2, 0, 3], [[{"tuple": [0.1, 2]}, {"tuple": [0.2, 0]}, {"tuple": [0.4, 3]}]])
    assert found([[0, 1, 2], [1, 0, 1], [2, 1, 1]], [[0, 1, 2], [1], [1, 0, 1], [2, 1, 1]])
    assert is_telling([0.7, 0.3, 0.2], [[0.3, 0.7, 0.2]])


def test_a_list_that_grows_past_a_stage_is_not_ticked(searching):
    code = (
        "def knn_regress(X, y, query, k, distance):\n"
        "    gaps = [distance(x, query) for x in X]\n"
        "    values = []\n"
        "    for i in sorted(range(len(X)), key=gaps.__getitem__)[: k + 1]:\n"
        "        values.append(y[i])\n"
        "    return max(values) ** 2\n"
    )
    seen = ticks(searching.check({"knn.py": code}, "knn_regress").exercises[0].failures[0])
    assert (seen["distances"], seen["their values"]) == (("gaps", 2), None)


def test_counts_are_ticked_by_name_and_thresholds_in_turn(searching):
    code = (
        "def roc_curve(y_true, scores):\n"
        "    n_pos, points = sum(y_true), []\n"
        "    for tau in sorted(scores, reverse=True):\n"
        "        tp = sum([y for y, s in zip(y_true, scores) if s >= tau])\n"
        "        fp = sum([1 - y for y, s in zip(y_true, scores) if s > tau + 1])\n"
        "        points.append((fp / len(scores), tp / n_pos))\n"
        "    return points\n"
    )
    seen = ticks(searching.check({"imbalance.py": code}, "roc_curve").exercises[0].failures[0])
    assert list(seen.values()) == [("tau", 3), None, ("tp", 4), None, ("n_pos", 2)]


def test_lines_stay_right_after_a_long_loop(searching):
    padding = "    for i in range(300):\n        total = [i]\n        last = i\n    total = [0.0]"
    code = LOOPS.replace("    total = [0.0]", padding)
    seen = ticks(searching.check({"logistic.py": code}, "nll_gradient").exercises[0].failures[0])
    assert seen["probabilities"] == ("p", 13)


def test_a_number_chosen_from_an_earlier_stage_needs_its_name():
    stages, at = [Stage("scores", [0.25, 0.75]), Stage("tau", 0.75)], [["a.py", 0, 1]]
    for name, is_ticked in ("last", False), ("self.tau_", True):
        seen, values = [[name, at, [0.75]]], [each.values for each in stages]
        assert bool(ticked(stages, seen, [], (values, seen))[1].found) == is_ticked


@pytest.mark.parametrize(("again", "is_ticked"), [(0.25, True), (0.4, False)])
def test_a_tick_must_hold_on_a_second_case(again, is_ticked):
    first, second = ([["recall", [["a.py", 0, 1]], [each]]] for each in (0.6, again))
    [stage] = ticked([Stage("precision", 0.6)], first, [], ([0.25], second))
    assert bool(stage.found) == is_ticked


def test_a_fit_is_told_how_far_off_it_is(runner):
    def failure(weight):
        code = f"def fit_logistic(X, y):\n    return [{weight}] * len(X[0])\n"
        return runner.check({"logistic.py": code}, "fit_logistic").exercises[0].failures[0]

    assert failure(0.0).diagnosis.startswith("Your weights are all 0")
    far = failure(-9.0)
    X, _ = eval(far.call, {"fit_logistic": lambda *arguments: arguments})
    best = eval(far.expected.rpartition("such as ")[2])
    off = max(abs(sum((-9 - v) * each for v, each in zip(best, x))) for x in X)
    assert far.diagnosis.startswith(f"Your scores are up to {off:.3g} from the optimum's")
    stages = {each.stage: each.values for each in far.working}
    assert stages["loss at best"] < stages["loss at zeros"] == pytest.approx(0.693147 * len(X))


def test_every_working_has_clear_cases_and_only_in_the_main_check(course):
    banks = Banks(course)
    for id, exercise in course.definitions().items():
        main, *others = banks[course.exercises[id]].batches
        assert bool(main.working) == bool(exercise.working), id
        assert not any(each.working for each in others)
        for *_, stages in main.working.values():
            assert all(len(set(shape(each))) == len(shape(each)) for each in stages.values())
            assert len(set(map(repr, stages.values()))) == len(stages)


def test_the_leak_search_knows_the_workings_code(course):
    finder = CopyFinder(private_passages([course.definitions()["imbalance.roc_auc"]], ()))
    copy = inspect.getsource(imbalance_working.roc_auc).replace("points", "corners")
    assert "the working of imbalance.roc_auc" in [p.description for p in finder.copies_in(copy)]
