"""The claims: their judges agree with the course's own functions, and say what is wrong."""

import math
from random import Random

import pytest

from grader.exercises.claims import laws
from reference import distances, imbalance, knn, linear, logistic, metrics
from tests.submissions.samples import SUBMISSIONS

ORIGIN = [0.0, 0.0]
STEPS = [(10, 0), (8, 3), (7, 7)]
NORMS = [distances.l1_distance, distances.l2_distance, distances.linf_distance]


def not_convex(rng):
    x, label = rng.uniform(-3, 3), rng.randrange(2)
    a, b = rng.uniform(-4, 4), rng.uniform(-4, 4)
    low, middle, high = (
        logistic.sigmoid_squared_error([w], [[x]], [label]) for w in (a, (a + b) / 2, b)
    )
    return laws.bulges((a, b), x, label), middle - (low + high) / 2 >= 0.01


def fooled(rng):
    xs, y = sorted(rng.gauss(0, 1) for _ in range(10)), sorted(rng.choices([0, 1], k=10))
    w = linear.fit_least_squares(X := logistic.add_bias([[x] for x in xs]), y)
    return laws.fools_the_line((xs, y), 10), [linear.linear_classify(w, x) for x in X] != y


def useless(rng):
    y, said = (rng.choices([0, 1], [99, 1], k=100) for _ in range(2))
    holds = 1 in y and metrics.accuracy(y, said) >= 0.99 and metrics.recall(y, said) == 0
    return laws.misses_every_positive((y, said), 100), holds


def false_alarms(rng):
    tp, fn, fp, tn = rng.randrange(3), rng.randrange(2), rng.randrange(5), rng.randrange(500)
    labels = [1] * (tp + fn) + [0] * (fp + tn + 1), [1] * tp + [0] * fn + [1] * fp + [0] * (tn + 1)
    is_good = min(metrics.sensitivity(*labels), metrics.specificity(*labels)) >= 0.99
    holds = is_good and metrics.precision(*labels) < 0.5
    return laws.raises_false_alarms(metrics.confusion_matrix(*labels), 0.5), holds


def ranks_well(rng):
    y = [0, 1, *rng.choices([0, 1], k=2)]
    scores = [float(rng.randint(-2, 1) + 2 * label) for label in y]
    right = metrics.accuracy(y, imbalance.apply_threshold(scores, 0))
    return laws.only_ranks_well((y, scores), 4), imbalance.roc_auc(y, scores) == 1 and right <= 0.5


def disagree(rng):
    points = [[v + rng.randint(-1, 1) for v in step] for step in STEPS]
    far = [[round(norm(ORIGIN, point), 9) for point in points] for norm in NORMS]
    holds = all(row[i] < min(row[:i] + row[i + 1 :]) for i, row in enumerate(far))
    return laws.each_wins_once(points, ORIGIN), holds


def units(rng):
    points = [[rng.randint(-3, 3), rng.randint(-3, 3)] for _ in range(3)]
    (q, a, b), (Q, A, B) = points, ([2 * x, y] for x, y in points)
    holds = math.dist(q, a) < math.dist(q, b) - 1e-9 and math.dist(Q, B) < math.dist(Q, A) - 1e-9
    return laws.changes_with_units(points, 2.0), holds


def votes(rng):
    xs, y = [rng.uniform(-1, 1) for _ in range(6)], rng.choices([0, 1], k=6)
    said = [knn.knn_classify([[x] for x in xs], y, [0.0], k, NORMS[0]) for k in (1, 3, 5)]
    return laws.flips_twice((xs, y), 3), said == [0, 1, 0]


@pytest.mark.parametrize(
    "trial", [not_convex, fooled, useless, false_alarms, ranks_well, disagree, units, votes]
)
def test_a_judge_agrees_with_the_courses_own_functions(trial):
    outcomes = [trial(Random(seed)) for seed in range(400)]
    assert {holds for _, holds in outcomes} == {True, False}
    assert all(said is True if holds else type(said) is str for said, holds in outcomes)


@pytest.mark.parametrize(
    ("judge", "answer", "arguments"),
    [
        (laws.bulges, (10**300, 0), (10.0, 0)),
        (laws.bulges, [-1.7e308, 1e-300], (10.0, 1)),
        (laws.fools_the_line, ([0] * 8 + [1e-300, 1e300], [False] * 8 + [1.0, True]), (10,)),
        (laws.fools_the_line, ([0.1] * 5 + [0.2] * 4 + [0.9], [0] * 5 + [1] * 5), (10,)),
        (laws.misses_every_positive, ((1, 1) + (0,) * 198, [0.0] * 200), (200,)),
        (laws.raises_false_alarms, ((99.0, 1), (9900 * 0.01 * 10, 99 * 990)), (0.1,)),
        (laws.raises_false_alarms, [[1, 0], [2000, 10**6]], (0.5,)),
        (laws.raises_false_alarms, [[10**200, 0], [10**201, 10**300]], (0.1,)),
        (laws.only_ranks_well, ([0, 0, 1, 1], [-0.0, 0, 5e-324, 10**300]), (4,)),
        (laws.each_wins_once, [[x * 1e-300, y * 1e-300] for x, y in STEPS], (ORIGIN,)),
        (laws.each_wins_once, [[x * 1e307, y * 1e307] for x, y in STEPS], ([1.0, 2.0],)),
        (laws.changes_with_units, ((0, 0), (1e307, 0), (0, 1.5e307)), (100.0,)),
        (laws.flips_twice, ([10**30 + 1, 0, -1e-300, 2, 10**30, 1e99], [0, 0, 1, 1, 0, 1]), (3,)),
    ],
)
def test_an_unusual_example_is_accepted(judge, answer, arguments):
    assert judge(answer, *arguments) is True


@pytest.mark.parametrize(
    ("judge", "answer", "arguments", "said"),
    [
        (laws.misses_every_positive, ([1] * 5 + [0] * 95, [0] * 100), (100,), "accuracy is 0.95;"),
        (laws.misses_every_positive, ([1] * 2 + [0] * 197, [0] * 199), (199,), "is 0.9899;"),
        (laws.misses_every_positive, ([2] * 100, [0] * 100), (100,), "labels 0 and 1, not 2."),
        (laws.raises_false_alarms, [[1, 0], [9, 891]], (0.1,), "is 0.1; it must be below 0.1."),
        (laws.raises_false_alarms, [[1, 0], [10**6, 99 * 10**6 - 1]], (0.1,), "is 0.9899999999;"),
        (laws.raises_false_alarms, [[True, 0], [20, 2000]], (0.1,), "TP must be a whole number"),
        (laws.raises_false_alarms, [[1, -1], [20, 2000]], (0.1,), "FN must be a whole number"),
        (laws.raises_false_alarms, [[1, 0], [20.5, 9999]], (0.1,), "FP must be a whole number"),
        (laws.raises_false_alarms, [[0, 0], [0, 0]], (0.1,), "sensitivity is 0;"),
        (laws.only_ranks_well, ([0, 0, 0, 1], [1, 1, 2, 2]), (4,), "class 0 has 2 and class 1"),
        (laws.flips_twice, ([1, -1, 2, 3, 4], [0, 1, 1, 0, 0]), (3,), "are both 1 from 0"),
        # A tie on paper, which rounding breaks in the student's favour.
        (laws.changes_with_units, ((0.1, 0), (0.3, 0), (0.1, 0.2)), (2.0,), "is 0.2; `a` must"),
    ],
)
def test_a_near_miss_is_told_what_it_misses(judge, answer, arguments, said):
    assert said in judge(answer, *arguments)


def spoilt(answer):
    """The answer, with one part of it replaced by something that makes no sense there."""
    yield from (None, "01", math.nan, math.inf, {0, 1}, {0: 1}, [])
    if isinstance(answer, list | tuple):
        yield answer[:-1]
        yield from ([each, *answer[1:]] for each in spoilt(answer[0]))
        yield from ([*answer[:-1], each] for each in spoilt(answer[-1]))


def test_a_wrong_shape_gets_a_sentence(course):
    for exercise in (course.definitions()[each.id] for each in course.find("claims")):
        arguments = exercise.always_try[0]
        judge = exercise.expect(*arguments).judge
        for answer in spoilt(exercise.solution(*arguments)):
            assert type(judge(answer, *arguments)) is str, (exercise.name, answer)


def test_another_right_answer_gets_full_marks(runner):
    report = runner.check(SUBMISSIONS / "plain_loops", "claims")
    assert report.score == report.max_score > 0


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("def good_test_false_alarms(limit): return [[1, 0], [99, 10**6]]", "must be below"),
        ("def squared_error_is_not_convex(x, label): return 0, 100", "below their mean"),
        ("def units_change_the_neighbor(factor): return (0, 0), (2, 0), (0, 3)", "1 / factor"),
        ("def distances_disagree(query): return (10, 0), (8, 3), (7, 7)", "at the origin"),
        ("def good_test_false_alarms(p): return [[10**6, 1 // p + 1], [0, 1]]", "class last"),
        ("def good_test_false_alarms(p): return [[1, 1 // p + 1], [0, 10**6]]", "FN and FP"),
        ("def squared_error_is_not_convex(x, y): return 0, 9 - 18 * y", "would do as scores"),
        # One small edit from right, which must neither be suggested nor earn points.
        ("def accurate_but_useless(n): return [1, 1] + [0] * (n - 2), [0] * n", "accuracy is"),
        ("def ranks_well_labels_badly(n): return [0] * (n - 1) + [1], [1] * n", "AUC is below 1"),
    ],
)
def test_an_example_that_serves_only_some_calls_earns_nothing(runner, monkeypatch, code, said):
    monkeypatch.setattr(runner, "search", True)
    [result] = runner.check({"claims.py": code}, code[4:].partition("(")[0]).exercises
    [failure] = result.failures
    assert result.score == 0 and said in failure.diagnosis
    assert "such as" not in failure.expected and not failure.places
