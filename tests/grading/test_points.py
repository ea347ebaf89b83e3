"""Partial credit, from the sandbox to the score."""

import pytest
from grader.grading.points import MEMORISED

from tests.submissions.samples import diagnoses, entries, graded, title

NEAR_MISSES = entries("near_misses")


def runner_for(open_runner, folder, settings, **options):
    (folder / "course.toml").write_text(settings)
    return open_runner(folder, **options, search=False)


def result_of(runner, exercise, code):
    return graded(runner, {"exercise": runner.course.find_one(exercise).id, "code": code})


@pytest.fixture(scope="module")
def near_misses(open_runner, tmp_path_factory):
    with runner_for(
        open_runner, tmp_path_factory.mktemp("course"), 'allow_imports = ["numpy"]'
    ) as runner:
        return {title(entry): graded(runner, entry) for entry in NEAR_MISSES}


@pytest.fixture(scope="module")
def official(open_runner, tmp_path_factory):
    with runner_for(open_runner, tmp_path_factory.mktemp("course"), "", official=True) as runner:
        yield runner


def test_most_near_misses_earn_4_or_more_and_none_earns_everything(near_misses):
    scores = [result.score for result in near_misses.values()]
    assert len(scores) >= 50 and max(scores) < 10
    assert sum(score >= 4 for score in scores) >= 0.8 * len(scores)


def test_two_slips_earn_points(near_misses):
    assert min(near_misses[title(each)].score for each in entries("near_misses", "two slips")) >= 4


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("numpy", ("overflow", "denominator", "divide", "logarithm")),
        ("ties and repeats", ("tie", "Tied", "equally far")),
        ("a fit that stops short", ("stop short",)),
        ("a fixed grid", ("grid", "fixed")),
    ],
)
def test_each_kind_of_near_miss_is_named_and_earns_points(near_misses, kind, words):
    for entry in entries("near_misses", kind):
        result = near_misses[title(entry)]
        assert any(word in diagnoses(result)[0] for word in words), title(entry)
        assert result.score >= 4, title(entry)


@pytest.mark.parametrize(
    ("answer", "score"),
    [
        ("right(a, b) * 3.7", 5),
        ("-right(a, b) / len(a)", 5),
        ("round(100 * right(a, b), 1) + 0 * len(a)", 5),
        ("right(a, b) + 5e-4", 5),
        ("right(a, b) + 0.01", 0),  # too large an error
        ("right(a, b) ** 2 + 1", 0),
        ("right(a, b) * 1e-9", 5),
        ("1e-9 * len(a)", 0),  # near a tiny multiple, but no multiple
        ("2 * right(a, b) + (len(a) == 3)", 0),  # the slip must explain every wrong answer
        ("right(a, b) + (len(a) == 3 and a[0] > 0)", 4),
    ],
)
def test_the_rule(runner, answer, score):
    code = f"right = l2_distance\ndef l2_distance(a, b): return {answer}"
    result = result_of(runner, "l2_distance", code)
    assert (result.score, len(result.notes)) == (score, int(score > 0))


def test_without_partial_credit_the_main_check_is_all_or_nothing(
    open_runner, tmp_path, near_misses
):
    plain = [entry for entry in NEAR_MISSES if entry["kind"] != "numpy"][::4]
    with runner_for(open_runner, tmp_path, "partial_credit = false") as runner:
        for entry in plain:
            result, with_credit = graded(runner, entry), near_misses[title(entry)]
            passes_main = next(iter(result.checks.values()))
            assert result.score == (with_credit.score if passes_main else 0), title(entry)
            assert result.notes == []


@pytest.mark.parametrize(
    "answer", ["right(a, b) / len(a)", "right(a, b) + (len(a) == 3)", "right(a, b) ** 2"]
)
def test_the_official_score_is_the_one_that_a_kit_shows(runner, official, answer):
    code = f"right = l2_distance\ndef l2_distance(a, b): return {answer}"
    scores = [result_of(each, "l2_distance", code).score for each in (runner, official)]
    assert scores[0] == scores[1] > 0


@pytest.mark.parametrize(("step", "sign"), [(1, 1), (2, 1), (1, -1)])
def test_a_table_of_the_practice_cases_earns_nothing_officially(runner, official, step, sign):
    batches = runner.banks[runner.course.find_one("l2_distance")].batches
    table = {
        repr(call[0]): sign * expected.example
        for batch in batches
        for case in list(zip(batch.cases, batch.expected))[::step]
        for call, expected in zip(*case)
    }
    code = f"TABLE = {table}\ndef l2_distance(a, b): return TABLE.get(repr((a, b)), len(a))"
    assert result_of(runner, "l2_distance", code).score > 0  # a kit cannot tell
    result = result_of(official, "l2_distance", code)
    assert result.score == 0
    assert sign < 0 or result.notes == [MEMORISED]
