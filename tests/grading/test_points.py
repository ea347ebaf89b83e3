"""Partial credit, from the sandbox to the score."""

import pytest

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


@pytest.mark.long
def test_near_misses_earn_points_and_none_earns_everything(near_misses):
    single = [near_misses[title(each)].score for each in NEAR_MISSES if each["kind"] != "two slips"]
    assert len(single) >= 35 and max(result.score for result in near_misses.values()) < 10
    assert sum(score >= 5 for score in single) >= 0.9 * len(single)


@pytest.mark.long
def test_lazy_lines_earn_nothing_or_next_to_nothing(runner):
    """`python -m benchmarks.scores lazy` grades them all."""
    lazy = entries("lazy")
    assert len(lazy) >= 100 and len({each["exercise"] for each in lazy}) >= 60
    scores = [graded(runner, each).score for each in lazy[::10]]
    assert max(scores) <= 3 and scores.count(0) >= 0.8 * len(scores)


VOTE = """
def knn_classify(X, y, query, k, distance):
    labels = [y[i] for i in nearest_neighbors(X, query, k, distance)]
    return {}
"""
FIT = """
def fit_least_squares(X, y, rate={}, steps=500):
    w = [0.0] * len(X[0])
    for _ in range(steps):
        errors = [dot(w, x) - target for x, target in zip(X, y)]
        w = [v - rate * dot(errors, column) for v, column in zip(w, zip(*X))]
    return w
"""


@pytest.mark.parametrize(
    ("exercise", "code", "score"),
    [
        ("sigmoid", "import math\ndef sigmoid(z): return 1 / (1 + math.epx(-z))", 5),
        ("fit_least_squares", FIT.format(1.0), 5),
        ("fit_least_squares", "def fit_least_squares(X, y): return [v / 99 for v in X[0]]", 0),
        (
            "l2_distance",
            "def l2_distance(a, b): return sqrt(sum((p - q) ** 2 for p, q in zip(a, b)))",
            5,
        ),
        ("knn_classify", VOTE.format("max(labels, key=lables.count)"), 5),
        ("knn_classify", VOTE.format("max(labels, key=labels.count)").replace("return ", ""), 5),
        ("knn_classify", "def knn_classify(X, y, *rest): return max(y, key=y.count)", 0),
        ("predict_proba", "def predict_proba(w, x): return sigmod(dot(w, x))", 5),
        ("predict_proba", "def predict_proba(w, x): return dot(w, x)", 0),
        ("apply_threshold", "def apply_threshold(s, tau): return [int(tau > 0) for z in s]", 0),
        ("l1_distance", "def l1_distance(a, b): return abs(sum(a) - sum(b))", 3),
        (
            "balanced_class_weights",
            "def balanced_class_weights(y): return [y.count(c) / len(y) for c in (0, 1)]",
            0,
        ),
    ],
)
def test_a_small_change_earns_half_only_in_real_work(runner, exercise, code, score):
    assert result_of(runner, exercise, code).score == score


def test_the_search_sets_points_under_a_deadline_too(open_runner, tmp_path):
    with runner_for(open_runner, tmp_path, "[limits]\nsubmission_seconds = 600") as runner:
        code = "def predict_proba(w, x): return sigmod(dot(w, x))"
        assert result_of(runner, "predict_proba", code).score == 5


@pytest.mark.long
def test_an_honest_slip_earns_the_same_under_every_secret(open_runner, tmp_path_factory):
    code = "def linear_classify(w, x): return int(dot(w, x) >= 0.5)"
    for _ in range(3):
        folder = tmp_path_factory.mktemp("course")
        with runner_for(open_runner, folder, "", official=True) as runner:
            assert result_of(runner, "linear_classify", code).score == 5


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("numpy", ("overflow", "denominator", "divide", "logarithm")),
        ("ties and repeats", ("tie", "Tied", "equally far")),
        ("a fit that stops short", ("stop short",)),
        ("a fixed grid", ("grid", "fixed")),
    ],
)
@pytest.mark.long
def test_each_kind_of_near_miss_is_named_and_earns_points(near_misses, kind, words):
    for entry in entries("near_misses", kind):
        result = near_misses[title(entry)]
        assert any(word in diagnoses(result)[0] for word in words), title(entry)
        assert result.score >= 5, title(entry)


@pytest.mark.parametrize(
    ("answer", "score"),
    [
        ("right(a, b) * 3.7", 5),
        ("right(a, b) / len(a)", 5),
        ("round(right(a, b), 1)", 5),
        ("right(a, b) + 5e-4", 5),
        ("right(a, b) + 0.01", 0),  # too large an error
        ("right(a, b) ** 2 + 1", 0),
        ("round(100 * right(a, b))", 0),  # two slips
        ("right(a, b) * 1e-9", 5),
        ("1e-9 * len(a)", 0),  # near a tiny multiple, but no multiple
        ("2 * right(a, b) + (len(a) == 3)", 0),  # the slip must explain every wrong answer
        ("right(a, b) + (len(a) == 3 and a[0] > 0)", 3),
        ("right(a, b) + (len(a) > 2)", 0),  # wrong on most cases
    ],
)
def test_the_rule_where_no_change_is_found(runner, monkeypatch, answer, score):
    monkeypatch.setattr("grader.feedback.points.main_fix", lambda *_: None)
    code = f"right = l2_distance\ndef l2_distance(a, b): return {answer}"
    result = result_of(runner, "l2_distance", code)
    assert (result.score, len(result.notes)) == (score, int(score > 0))


@pytest.mark.long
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


@pytest.mark.parametrize(
    ("kept", "answer"), [(1, "found"), (0.8, "found"), (1, "-found"), (1, "fuond")]
)
def test_a_table_of_the_practice_cases_earns_nothing_officially(runner, official, kept, answer):
    batches = runner.banks[runner.course.find_one("l2_distance")].batches
    table = {
        repr(call[0]): expected.example
        for batch in batches
        for case in list(zip(batch.cases, batch.expected))[: int(kept * batch.size)]
        for call, expected in zip(*case)
    }
    code = f"TABLE = {table}\ndef l2_distance(a, b):\n"
    code += f"    found = TABLE.get(repr((a, b)), len(a))\n    return {answer}"
    assert result_of(runner, "l2_distance", code).score > 0  # a kit cannot tell
    result = result_of(official, "l2_distance", code)
    assert result.score == 0
    is_whole = (kept, answer) == (1, "found")
    assert [note.kind for note in result.notes] == ["memorised" if is_whole else "worse_on_secret"]
