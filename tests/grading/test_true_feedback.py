"""A sentence must be true of the very call that is shown beside it."""

import ast
import textwrap

import pytest

from tests.submissions.samples import entries, graded

SOLUTIONS = """
def occurs_once(x, items):
    return items.count(x) == 1

def count_below(x, items):
    return sum(item < x for item in items)

def evens(items):
    return [item for item in items if item % 2 == 0]

def ranked(items):
    return sorted(items)

def double(x):
    return 2 * x
"""
DEFINITIONS = """
from hypothesis import strategies as st
from grader.authoring import Exercise
from list_solutions import lists

item = st.integers(0, 5)
items = st.lists(item, max_size=7)
EXERCISES = [
    Exercise(lists.occurs_once, inputs=st.tuples(item, items), cases=100),
    Exercise(lists.count_below, inputs=st.tuples(item, items), cases=100),
    Exercise(lists.evens, inputs=st.tuples(items), always_try=[([],)], cases=100, cpu_seconds=0.3),
    Exercise(lists.ranked, inputs=st.tuples(items), cases=100),
    Exercise(lists.double, inputs=st.tuples(st.integers(1, 500)), cases=30),
]
"""


@pytest.fixture(scope="module")
def own_course(open_runner, tmp_path_factory):
    """The result of a function, in an instructor's course that lists no mistakes."""
    folder = tmp_path_factory.mktemp("course")
    heads = [line for line in SOLUTIONS.splitlines() if line.startswith("def ")]
    files = {
        "course.toml": 'definitions = ["list_exercises"]',
        "list_exercises.py": DEFINITIONS,
        "list_solutions/lists.py": SOLUTIONS,
        "assignments/lists.py": "".join(f"{h}\n    raise NotImplementedError\n" for h in heads),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    with open_runner(folder, search=False) as runner:

        def result(code):
            code = textwrap.dedent(code)
            return runner.check({"lists.py": code}, ast.parse(code).body[-1].name).exercises[0]

        yield result


@pytest.fixture
def failure_of(runner, monkeypatch):
    monkeypatch.setattr(runner, "search", False)

    def failure(name, code):
        entry = {"exercise": runner.course.find_one(name).id, "code": textwrap.dedent(code)}
        return graded(runner, entry).failures[0]

    return failure


def arguments(failure):
    return [ast.literal_eval(each) for each in ast.parse(failure.call).body[0].value.args]


@pytest.mark.parametrize(
    ("answer", "diagnosis"),
    [
        ("x not in items", None),
        ("items.count(x) != 1", "The answer is always the opposite of the right one."),
        ("items.count(x)", "The answer is a number, where True or False is wanted."),
        ("str(items.count(x) == 1)", "The answer is a string, where True or False is wanted."),
    ],
)
def test_a_truth_value_is_not_spoken_of_as_a_number(own_course, answer, diagnosis):
    [failure] = own_course(f"def occurs_once(x, items): return {answer}").failures
    assert failure.clue is None
    assert failure.diagnosis.startswith(diagnosis) if diagnosis else failure.diagnosis is None


def test_a_comparison_that_is_off_by_one_is_not_taken_for_a_range(own_course):
    [failure] = own_course("def count_below(x, items): return sum(e <= x for e in items)").failures
    assert "one more than `x`" in failure.diagnosis and "comparison" in failure.diagnosis


def test_nothing_is_returned_on_the_call_that_is_said_to_return_nothing(own_course):
    [failure] = own_course("def evens(items): first = items[0]").failures
    assert (failure.got, failure.diagnosis[:19]) == ("None", "Nothing is returned")


def test_adding_an_item_to_a_list_is_not_taken_for_arithmetic(own_course):
    code = """
        def evens(items):
            out = []
            for item in items:
                out = out + item
            return out
    """
    [failure] = own_course(code).failures
    assert "write `[item]`" in failure.clue and failure.diagnosis is None


def test_an_exception_from_a_library_is_not_called_the_students_own(own_course):
    [failure] = own_course("import math\ndef evens(items): return math.factorial(-1)").failures
    assert "your own" not in failure.clue and "passes to the function" in failure.clue


def test_a_slow_answer_is_told_how_slow_and_an_endless_one_is_not(own_course):
    spin = "import time\ndef evens(items):\n    end = time.process_time() + {}\n"
    spin += "    while time.process_time() < end: pass"
    [slow], [endless] = (own_course(spin.format(seconds)).failures for seconds in (0.02, 60))
    assert "too slow: it finished" in slow.diagnosis and "calls that share" in slow.diagnosis
    assert slow.clue is None
    assert "never ends" in endless.clue and endless.diagnosis is None
    assert endless.fingerprint


def test_where_the_order_is_the_task_a_wrong_order_is_no_slip(own_course):
    assert own_course("def ranked(items): return items[::-1]").score == 0
    assert own_course("def ranked(items): return sorted(items)[::-1]").score == 5


def test_a_number_that_counts_nothing_is_no_factor(own_course):
    result = own_course("def double(x): return x * x")
    assert (result.score, result.failures[0].diagnosis) == (0, None)


def test_the_same_wrong_behaviour_has_the_same_fingerprint(own_course):
    answers = ["[e for e in items if e % 2]", "list(filter(lambda e: e & 1, items))"]
    results = [own_course(f"def evens(items): return {answer}") for answer in answers]
    first, second = (result.failures[0].fingerprint for result in results)
    assert first == second is not None
    assert own_course("def evens(items): return items[0]").failures[0].fingerprint != first


def test_a_clue_about_length_is_shown_on_lists_of_different_lengths(own_course):
    code = "def ranked(items): return sorted(items)[:-1] if len(items) > 3 else items"
    [failure] = own_course(code).failures
    got, expected = map(ast.literal_eval, (failure.got, failure.expected))
    assert failure.clue == "The answer has one item too few."
    assert len(got) == len(expected) - 1


def test_a_mistake_is_named_although_it_also_crashes_now_and_then(failure_of):
    code = """
        def jaccard_similarity(s, t, n=3):
            a, b = ({x[i : i + n] for i in range(len(x) - n + 1)} for x in (s, t))
            return len(a & b) / len(a | b)
    """
    failure = failure_of("jaccard_similarity", code)
    assert "pad" in failure.diagnosis and "raised" not in failure.got


def test_a_broken_law_is_shown_beside_answers_that_keep_it(failure_of):
    code = "right = split_indices\ndef split_indices(n, a, b, seed): return right(n, a, b, 0)"
    failure = failure_of("split_indices", code)
    assert failure.expected.startswith("answers that fit together, such as [(")
    assert "seed" in failure.diagnosis


def test_two_slips_at_once_are_not_named(failure_of):
    twice = entries("near_misses", "two slips")[0]
    assert failure_of("squared_error", twice["code"]).diagnosis is None


def test_a_mean_is_not_shown_on_two_rows_where_it_looks_like_a_half(failure_of):
    code = "right = squared_error\ndef squared_error(w, X, y): return right(w, X, y) / len(X)"
    failure = failure_of("squared_error", code)
    assert "mean" in failure.diagnosis and len(arguments(failure)[1]) > 2


@pytest.mark.parametrize("value", ["nan", "inf"])
def test_nan_and_inf_get_the_diagnosis_of_the_matching_exception(failure_of, value):
    code = "right = precision\ndef precision(t, p): return right(t, p) if 1 in p else {}"
    raising, quiet = (
        failure_of("precision", code.format(x)) for x in ("1 / 0", f"float('{value}')")
    )
    assert quiet.diagnosis == raising.diagnosis is not None
    assert quiet.got == value
