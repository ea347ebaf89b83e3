"""The solutions of `tables` against scikit-learn, and its exercises against plain answers."""

from random import Random

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from grader.exercises.tables import inputs, table_inputs
from grader.submission.files import Files
from reference import tables
from tests.submissions.samples import SUBMISSIONS

PLAIN = (SUBMISSIONS / "plain_loops/tables.py").read_text("utf-8")


@pytest.mark.parametrize("seed", range(5))
def test_macro_f1_and_the_fit_agree_with_scikit_learn(seed):
    y_true, y_pred = inputs.predictions(Random(seed), 30)
    theirs = f1_score(y_true, y_pred, average="macro", zero_division=0)
    assert tables.macro_f1(y_true, y_pred) == pytest.approx(theirs)
    X, y, penalty = inputs.fit_task(Random(seed), 40)
    model = LogisticRegression(C=1 / penalty, tol=1e-10).fit([x[:-1] for x in X], y)
    theirs = [*model.coef_[0], *model.intercept_]
    assert tables.fit_penalized(X, y, penalty) == pytest.approx(theirs, abs=1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tables.fill_missing(["1"], [None]), "must be a number"),
        (lambda: tables.one_hot([1], ["a"]), "must be a string"),
        (lambda: tables.penalized_nll([1], [[1]], [0], -1), "0 or more"),
        (lambda: tables.fit_penalized([[1], [2]], [0, 1], 1), "add_bias"),
        (lambda: tables.fit_penalized([[1], [1]], [1, 1], 1), "two classes"),
        (lambda: tables.TableClassifier().fit([{"a": "1"}, {}], [0, 1]), "column 'a'"),
        (lambda: tables.TableClassifier().predict([{"a": "1"}]), "not fitted"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_judge_looks_up_the_true_macro_f1():
    rng = Random(0)
    made = table_inputs.fair_table(rng, 3)
    expected = table_inputs.FairClassifier().fit(made.rows, made.labels).predict(made.unseen)
    assert expected.example == made.answers
    verdicts = set()
    for _ in range(60):
        said = [rng.choice(made.labels) if rng.random() < 0.3 else each for each in made.answers]
        score = tables.macro_f1(made.answers, said)
        verdict = expected.judge(said, *expected.detail)
        verdicts.add(verdict is True)
        assert (
            verdict is True if round(score, 9) >= 0.8 else f"is {min(score, 0.79):.2f};" in verdict
        )
    assert verdicts == {True, False}


def graded(runner, code, *names):
    files = {path.name: path.read_bytes() for path in (SUBMISSIONS / "plain_loops").glob("*.py")}
    exercises = [each for name in names for each in runner.course.find(name)]
    return runner.grade(Files.of(files | {"tables.py": code.encode()}), exercises)


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("(v - mean) / spread", "v", "on raw columns"),
        ("return one_hot(", "return [[]] * len(rows) or one_hot(", "without the column of text"),
    ],
)
def test_a_careless_pipeline_is_told_its_figure_and_the_bar(runner, right, wrong, cause):
    [result] = graded(runner, PLAIN.replace(right, wrong), "TableClassifier").exercises
    said = result.failures[0].diagnosis
    assert "Your macro F1 is 0." in said and "at least 0.8 is needed" in said and cause in said
