"""The course against solutions and bugs that were written without sight of its checks."""

import json
import os

import pytest

from tests.submissions.samples import (
    RIGHT,
    SUBMISSIONS,
    answered,
    assert_is_caught_as_recorded,
    entries,
    graded,
    title,
)

FITTED_CLASSES = ("TunedLogisticClassifier", "TableClassifier")


def test_the_reference_scores_everything(runner, course, root):
    report = runner.grade(root / "reference")
    assert report.score == report.max_score == 10 * len(course.exercises)


def test_the_stubs_are_all_to_do_and_need_no_bank(cli, course, tmp_path):
    cache, output = tmp_path / "cache", tmp_path / "report.json"
    done = cli("check", "--json", output, env=os.environ | {"GRADER_CACHE": str(cache)})
    report, count = json.loads(output.read_text()), len(course.exercises)
    assert (done.returncode, report["score"], report["max_score"]) == (1, 0, 10 * count)
    assert [each["status"] for each in report["exercises"]] == ["todo"] * count
    assert not list(cache.rglob("*.bank"))


@pytest.mark.parametrize("style", RIGHT)
def test_a_right_solution_gets_full_marks_and_no_remark(runner, style):
    ids = answered(runner.course, style)
    assert {each["exercise"] for each in entries("bugs")} <= set(ids)
    report = runner.check(SUBMISSIONS / style, *ids)
    assert [r for r in report.exercises if r.status != "passed" or r.failures or r.notes] == []
    assert (report.score, report.problems, report.notes) == (10 * len(ids), [], [])


@pytest.mark.parametrize("variant", entries("variants"), ids=title)
@pytest.mark.long
def test_a_right_variant_passes(runner, variant):
    result = graded(runner, variant)
    assert (result.status, result.failures) == ("passed", [])


@pytest.mark.parametrize("bug", entries("bugs", "subtle"), ids=title)
@pytest.mark.long
def test_a_subtle_bug_loses_points_and_keeps_its_diagnosis(runner, bug):
    assert_is_caught_as_recorded(runner, bug)


@pytest.mark.parametrize("constant", ["0", "1.0", "[]", "None"])
@pytest.mark.long
def test_a_constant_earns_nothing(grade, course, constant):
    modules = {
        module: "\n".join(f"def {name}(*args, **kwargs): return {constant}" for name in names)
        for module, names in course.modules.items()
    }
    assert grade(*course.exercises, **modules).score == 0


def test_every_exercise_has_enough_distinct_cases(runner):
    for exercise in runner.course.selected:
        distinct = {repr(case) for batch in runner.banks[exercise].batches for case in batch.cases}
        # Fits are dear, and a claim's one argument may have few values, such as the odd k to 21.
        fits = exercise.name.startswith("fit_") or exercise.name in FITTED_CLASSES
        least = 10 if runner.banks[exercise].withholds_answers else 12 if fits else 200
        assert len(distinct) >= least, exercise.id
