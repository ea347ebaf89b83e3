"""The diagnoses that are written once for all exercises, and the search for a smaller input."""

import math

import pytest

from grader.answers import close
from grader.views.text import report_text

# (exercise, a body that may call `right` with the same arguments, words of the diagnosis)
GENERAL = [
    ("l1_distance", "return 3 * right(a, b)", "3 times"),
    ("linf_distance", "return -right(a, b)", "sign is flipped"),
    ("linf_distance", "return right(a, b) / len(a)", "divided by len(a)"),
    ("l2_distance", "return 1 - right(a, b)", "1 minus"),
    ("l2_distance", "return round(right(a, b), 3)", "rounded to 3"),
    ("l2_distance", "return right(a, b) * 1.0001", "close, but not close enough"),
    ("jaccard_distance", "return 100 * right(s, t, n)", "percentage"),
    ("add_bias", "return [list(column) for column in zip(*right(X))]", "transposed"),
    ("softmax", "return right(scores)[::-1]", "reverse order"),
    ("softmax", "return sorted(right(scores))", "wrong order"),
    ("softmax", "return (p for p in right(scores))", "generator"),
    ("softmax", "return [[p] for p in right(scores)]", "Each item is a list"),
    ("l1_distance", "right(a, b)", "Nothing is returned"),
    ("l1_distance", "print(right(a, b))", "printed, but not returned"),
    ("l1_distance", "return str(right(a, b))", "a string, where a number"),
    ("l1_distance", "answer = right(a, b); a.append(0); return answer", "`a` is changed"),
    ("l1_distance", "return kept.setdefault(len(a), right(a, b))", "earlier call"),
    ("l1_distance", "return kept.setdefault(repr(a), right(a, b))", "earlier call"),
    ("ngrams", "return kept.setdefault((text, n), right(text, n))", "earlier call"),
    ("hamming_distance", "return edit_distance(s, t)", "`edit_distance`"),
    ("f1_score", "return right(y_true[1:] or [0], y_pred[1:] or [0])", "first item of `y_true`"),
    ("nll_gradient", "return right(w, X[:-1], y[:-1]) if X[1:] else [0] * len(w)", "last item"),
    ("nll", "return right(w[:1], [x[:1] for x in X], y)", "first column of `X`"),
    ("nll", "return right(w, X, y[:1] * len(y))", "first item of `y` is used at every"),
    ("standardize", "return []", "is empty"),
    ("standardize", "return X", "`X` as it came in"),
    ("knn_regress", "return right(X, y, query, max(1, k - 1), distance)", "one less than `k`"),
    ("precision", "return right(y_true, y_pred) // 1", "cut off"),
    ("precision", "return right(y_true, y_pred) and 1 / right(y_true, y_pred)", "upside down"),
    ("roc_auc", "return 0.0", "same whatever the input"),
    ("hamming_distance", "assert len(s) == len(t); return right(s, t)", "not AssertionError"),
    ("hamming_distance", "return right(s, t) if len(s) == len(t) else ValueError()", "returned"),
    ("fit_logistic", "return [0.8 * each for each in right(X, y)]", "stop short"),
    ("fit_logistic", "return [1e30 * each for each in right(X, y)]", "blown up"),
]
CLUES = [
    ("l1_distance", "return right(a, b) + 0 * 2.0 ** 9999", "overflows"),
    ("l1_distance", "return right(a, b) + 1e308 * 10", "inf or nan"),
    ("l2_distance", "return __import__('math').sqrt(-1 - right(a, b))", "a root is taken"),
    ("l2_distance", "raise ValueError(a)", "docstring allows this input"),
    ("knn_classify", "return str(y[0]) + 1", "done on a string"),
    ("knn_classify", "return max([])", "taken of nothing"),
    ("l1_distance", "return a[len(a) // 2 * 2] * 0 + right(a, b)", "index runs"),
    ("softmax", "return [p**3 for p in right(scores)]", "add up to 1"),
    ("softmax", "return [*right(scores), 0.0]", "one item too many"),
    ("ngrams", "return set(sorted(right(text, n))[2:])", "too few items"),
]


@pytest.fixture(autouse=True)
def without_search(runner, monkeypatch):
    monkeypatch.setattr(runner, "search", False)


def redefined(course, name, body):
    exercise = course.find_one(name)
    parameters = ", ".join(exercise.parameters).replace("s, t, n", "s, t, n=3")
    return {exercise.module: f"right, kept = {name}, {{}}\ndef {name}({parameters}): {body}"}


@pytest.mark.parametrize(("name", "body", "words"), GENERAL)
def test_a_general_diagnosis(grade, course, name, body, words):
    [result] = grade(name, **redefined(course, name, body)).exercises
    assert words in (result.failures[0].diagnosis or "")


@pytest.mark.parametrize(("name", "body", "words"), CLUES)
def test_a_clue_is_shown_but_is_no_diagnosis(grade, course, name, body, words):
    report = grade(name, **redefined(course, name, body))
    failure = report.exercises[0].failures[0]
    assert words in failure.clue and failure.diagnosis is None
    assert failure.clue in report_text(report)


def test_a_wrong_default_is_named(grade):
    code = "right = jaccard_distance\ndef jaccard_distance(s, t, n=4): return right(s, t, n)"
    [result] = grade("jaccard_distance", distances=code).exercises
    assert "`n` is left out" in result.failures[0].diagnosis


def test_an_unlisted_bug_is_shown_on_one_of_the_small_cases(grade, course):
    code = redefined(course, "l1_distance", "return right(a, b) + a[-1] ** 2")
    [result] = grade("l1_distance", **code).exercises
    assert len(result.failures[0].call) < 40


def test_a_bug_with_no_pattern_gets_no_diagnosis(grade, course):
    body = "return right(a, b) + abs(a[0]) ** 0.3 + len(a) % 3"
    [result] = grade("l1_distance", **redefined(course, "l1_distance", body)).exercises
    assert (result.score, result.failures[0].diagnosis) == (5, None)  # its extras can be dropped


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("minkowski_distance", "return right(a, b, p) + (p == math.inf)"),
        ("l1_distance", "return kept.setdefault(len(a), right(a, b))"),
        ("ngrams", "return kept.setdefault((text, n), right(text, n))"),
        ("knn_regress", "return right(X, y, query, k, distance) + 1"),
    ],
)
def test_pasting_the_call_gives_what_the_report_says(grade, course, name, body):
    exercise = course.find_one(name)
    [code] = redefined(course, name, body).values()
    failure = grade(name, **{exercise.module: f"import math\n{code}"}).exercises[0].failures[0]
    namespace = {"math": math, name: course.definitions()[exercise.id].solution}
    *setup, last = failure.call.splitlines()
    exec("\n".join([code, *setup]), namespace)
    assert close(eval(last, namespace), eval(failure.got), absolute=1e-5)
