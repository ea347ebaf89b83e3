"""What the student's own code shows of a bug: its place, its kind of input, a trace, a trap."""

import json
import pickle
import re
import textwrap

import pytest

from grader.feedback import inspector, places, results
from grader.report import Report
from grader.sandbox.worker import Worker
from grader.views.html import report_page
from grader.views.junit import junit_xml
from grader.views.reader import STAFF
from grader.views.text import failure_lines, report_text
from grader.worker.location import Location
from tests.grading.small_course import write_course
from tests.submissions.samples import SUBMISSIONS

STRICT = """
def search(x, seq):
    for i, item in enumerate(seq):
        if x < item:
            return i
    return len(seq)
"""


class Grader:
    """Grades one function, and keeps the fixes that were found."""

    def __init__(self, runner):
        self.runner, self.fixes = runner, []

    def report(self, name, code, file=None, others=None):
        exercise = self.runner.course.find_one(name)
        data = code if file else textwrap.dedent(code).lstrip("\n")
        files = {file or f"{exercise.module}.py": data.encode()}
        return self.runner.check((others or {}) | files, name)

    def __call__(self, *arguments, **options):
        return self.report(*arguments, **options).exercises[0].failures[0]


@pytest.fixture(scope="module")
def own(open_runner, tmp_path_factory):
    """For an instructor's course that lists no mistakes."""
    with open_runner(write_course(tmp_path_factory.mktemp("course"))) as runner:
        yield Grader(runner)


@pytest.fixture(scope="module")
def built_in(open_runner, course):
    """Searches in full, as for a hint."""
    with open_runner(course) as runner:
        grader = Grader(runner)
        runner.on_fix = lambda exercise, fix: grader.fixes.append(fix)
        yield grader


def marked(failure):
    return [(STAFF.where(mark.location), mark.marked) for mark in failure.marks]


def text(failure):
    return "\n".join(failure_lines(failure))


def test_the_place_is_underlined_and_the_kind_of_input_is_named(own):
    failure = own("search", STRICT)
    cases = own.runner.banks[own.runner.course.find_one("search")].size
    assert failure.places == [Location("question1.py", line=3)]
    assert failure.only_when == "It fails only when `x` is in `seq`."
    assert failure_lines(failure)[-3:-1] == [
        "  question1.py:3   if x < item:",
        f"                      ^^^^^^^^ one change here makes all {cases} cases pass",
    ]
    assert own("search", STRICT) == failure


@pytest.mark.parametrize(
    ("body", "expected", "note"),
    [
        (  # a missing return
            "for i in range(len(seq)):\n    if x <= seq[i]:\n        return i",
            [(2, "for i in range(len(seq))")],
            "one change after this",
        ),
        (  # a missing guard
            "if x > seq[-1]:\n    return len(seq)\nreturn [x <= y for y in seq].index(True)",
            [(2, "seq[-1]")],
            "one change before this",
        ),
        (  # indentation
            "for i in range(len(seq)):\n    if x <= seq[i]:\n        return i\n"
            "    x += 0\n    return len(seq)",
            [(6, "return len(seq)")],
            "one change here",
        ),
        (  # two slips
            "count = 1\nfor item in seq:\n    if item <= x:\n        count += 1\nreturn count",
            [(2, "1"), (4, "item <= x")],
            "and one here, make all",
        ),
        (  # two slips, of which the first hides the second
            "count = 0\nfor item in seq:\n    if item <= x:\n        count += 1\nreturn cuont",
            [(4, "item <= x"), (6, "cuont")],
            "and one here, make all",
        ),
        (  # the cause is taken away, and not made up for
            "count = sum(item < x for item in seq)\nreturn count * 2",
            [(3, "count * 2")],
            "one change here",
        ),
    ],
)
def test_kinds_of_place(own, body, expected, note):
    failure = own("search", f"def search(x, seq):\n{textwrap.indent(body, '    ')}\n")
    assert marked(failure) == [(f"question1.py:{line}", code) for line, code in expected]
    assert failure.marks[-1].note.startswith(note)


def test_the_search_follows_calls_into_a_cached_helper_in_another_file(own):
    helper = b"import functools\n@functools.cache\ndef before(a, b):\n    return a <= b\n"
    code = (
        "from tools import before\ndef search(x, seq):\n    return sum(before(y, x) for y in seq)"
    )
    failure = own("search", code, others={"tools.py": helper})
    assert marked(failure) == [("tools.py:4", "a <= b")]
    assert [STAFF.where(lines[0].location) for lines in failure.listing] == [
        "question1.py:2",
        "tools.py:3",
    ]


def test_a_place_in_a_notebook(own):
    sources = ["%matplotlib inline\nimport math", "%%time\n" + STRICT.replace("item", "é")]
    cells = [{"cell_type": "code", "source": source} for source in sources]
    failure = own("search", json.dumps({"nbformat": 4, "cells": cells}), "question1.ipynb")
    assert marked(failure) == [("question1.ipynb, cell 2, line 5", "x < é")]
    assert failure.trace


def test_a_place_in_a_method(built_in):
    others = {path.name: path.read_bytes() for path in (SUBMISSIONS / "plain_loops").glob("*.py")}
    right = others["classifiers.py"].decode()
    wrong = right.replace("self.y, row, self.k,", "self.y, row, 1,")
    assert wrong != right
    failure = built_in("KNNClassifier", wrong, "classifiers.py", others)
    assert [mark.marked for mark in failure.marks] == ["1"]
    assert "self.k" in built_in.fixes[-1].sources[0][-1].partition("knn_classify")[2]


def test_no_place_is_sought_in_another_exercise(built_in):
    code = """
    def accuracy(y_true, y_pred):
        return sum(a == b for a, b in zip(y_true, y_pred)) / len(y_true)
    def error_rate(y_true, y_pred):
        return accuracy(y_true, y_pred)
    """
    assert built_in("error_rate", code).places == [Location("metrics.py", line=4)]


def test_the_line_that_changes_an_argument(built_in):
    code = """
    def apply_threshold(scores, tau):
        for i in range(len(scores)):
            scores[i] = int(scores[i] >= tau)
        return list(scores)
    """
    assert marked(built_in("apply_threshold", code)) == [("imbalance.py:3", "scores[i]")]


def test_an_endless_loop_gets_its_place(own, monkeypatch):
    monkeypatch.setattr("grader.grading.program.Program.seconds_for", lambda *_: 0.3)
    monkeypatch.setattr(inspector, "_REQUEST_SECONDS", 30.0)
    code = """
    def search(x, seq):
        i = 0
        while i < len(seq) and seq[i] < x:
            i + 1
        return i
    """
    failure = own("search", code)
    assert marked(failure) == [("question1.py:4", "i + 1")]
    assert "throws it away" in failure.diagnosis
    assert failure.trace[-1].line == 0


def test_a_loop_is_called_stuck_only_if_a_pass_changes_nothing(own, monkeypatch):
    monkeypatch.setattr("grader.grading.program.Program.seconds_for", lambda *_: 0.2)
    monkeypatch.setattr(inspector, "_REQUEST_SECONDS", 30.0)
    monkeypatch.setattr("grader.feedback.evidence.FULL_WORK", 100_000)
    stuck = "def search(x, seq):\n    while len(seq) < 50:\n        n = 3\n    return n * 9 - x\n"
    assert "repeats for ever" in own("search", stuck).diagnosis
    entered_again = """
    def search(x, seq):
        for n in [7, 7, 7]:
            while n < 0:
                n = n - 2
        return n * x - 30 + len(seq) ** 2
    """
    assert own("search", entered_again).marks == []


@pytest.mark.parametrize(
    "harm",
    [
        "while True: print('flood' * 99)",
        "__import__('os')._exit(3)",
        "10 ** 10 ** (9 + len(seq))",
        "[0] * 10 ** 11",
        "search(x, seq)",
        "raise SystemExit",
    ],
)
def test_an_edit_that_hangs_crashes_or_floods_costs_nothing_else(own, harm):
    """One of the very first edits, to `<=`, sets it off. The fix comes well after that."""
    code = f"""
    def search(x, seq):
        if x < x:
            {harm}
        return -sum(item < x for item in seq) + len(seq) - len(seq) - sum(y < x for y in ())
    """
    code = code.replace("return -sum(item < x", "return sum(item < x + 1")
    assert [place for place, _ in marked(own("search", code))] == ["question1.py:4"]


def test_a_change_that_passes_only_after_other_calls_is_not_claimed(own):
    """In the worker that searches, this soon passes with any edit that does no harm."""
    code = """
    import itertools
    answers = itertools.chain(["early"] * 2, itertools.repeat(None))
    def search(x, seq):
        return next(answers) or sum(item < x for item in seq) + 0
    """
    assert own("search", code).places == []


@pytest.mark.parametrize(
    ("name", "body", "words"),
    [
        ("search(x, seq)", "sum(y < x for y in seq) + 0 * seq[0]", "`seq` is empty"),
        ("search(x, seq)", "sum(y < x for y in seq) + (seq == ())", "`seq` is an empty tuple"),
        ("remove_extras(lst)", "lst", None),  # most ordinary cases fail
        ("top_k(lst, k)", "sorted(lst)[-k:][::-1]", "`k` is 0"),
        (
            "unique_day(day, possible_birthdays)",
            "day in str(possible_birthdays)",
            "`day` is in `possible_birthdays` more than once",
        ),
        ("search(x, seq)", "sum(y < x for y in seq) + (hash((x, *seq)) % 3 == 0)", None),
    ],
)
def test_kinds_of_input(own, name, body, words):
    failure = own(name.partition("(")[0], f"def {name}:\n    return {body}\n")
    assert failure.only_when == (words and f"It fails only when {words}.")


def test_no_relation_is_named_between_arguments_that_have_none(built_in):
    code = """
    def minkowski_distance(a, b, p):
        return sum((x - y) ** p for x, y in zip(a, b)) ** (1 / p)
    """
    assert built_in("minkowski_distance", code).only_when is None


def test_a_condition_speaks_for_its_own_check_where_another_fails_otherwise(built_in):
    def conditions(answer):
        code = f"def hamming_distance(s, t):\n    return {answer}\n"
        failures = built_in.report("hamming_distance", code).exercises[0].failures
        return [each.only_when for each in failures]

    count = "sum(a != b for a, b in zip(s, t))"
    assert conditions(count) == ["It fails only when `s` and `t` differ in length."]
    assert conditions(f"{count} or 9") == ["This check fails only when `s` equals `t`."]


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        ("n = 0\nfor y in seq:\n    if y < x:\n        n =+ 1\nreturn n", "n =+ 1", "n = (+...)"),
        (
            "rows = [[0] * 1] * (len(seq) + 1)\nfor i in range(len(seq)):\n"
            "    rows[i][0] = seq[i] < x\nreturn sum(row[0] for row in rows)",
            "[[0] * 1] * (len(seq) + 1)",
            "one and the same",
        ),
        ("a = [*seq, x]\na = a.sort()\nreturn a.index(x)", "a = a.sort()", "`a` becomes None"),
        ("sum = 0\nsum += sum(y < x for y in seq)\nreturn sum", "sum", "hides the function `sum`"),
        (
            "a = list(seq)\nb = a\nwhile b and b[0] < x:\n    del b[0]\nreturn len(a) - len(b)",
            "a",
            "does not copy `a`",
        ),
        (
            "found = None\nfor i, y in enumerate(seq):\n    if found is None and x <= y:\n"
            "        found = i\nif found:\n    return found\nreturn len(seq)",
            "found",
            "counts as false when it is 0",
        ),
        ("n = 7\nfor i in len(seq):\n    n += x * 3\nreturn n", "len(seq)", "does not count"),
        ("count = 7 * x\nreturn cont * 3 - 9", "cont", "only `count` has a value"),
        (
            "n = 0\nfor y in seq:\n    if y < x & 1 == 1:\n        n += 1\nreturn n",
            "y < x & 1 == 1",
            "`&` is not `and`",
        ),
        ("x = 4\nseq = [1]\nreturn sum(y < x for y in seq)", "x = 4", "throws away the `x`"),
        ("return floor(x * 7) + 90", "floor", "`from math import floor`"),
        ("return math.floor(x * 7) + 90", "math", "`import math`"),
        (  # with more mistakes than the search can mend
            "n = 5\nfor y in [x, *seq]:\n    n =+ 2\nreturn n * x - 30 + len(seq) ** 2",
            "n =+ 2",
            "forgets what it held",
        ),
    ],
)
def test_traps(own, monkeypatch, body, code, words):
    monkeypatch.setattr("grader.feedback.evidence.FULL_WORK", 1_000_000)
    function = f"def search(x, seq):\n{textwrap.indent(body, '    ')}\n"
    failure = own("search", function)
    assert words in failure.diagnosis
    assert [mark.marked for mark in failure.marks] == [code]


@pytest.mark.parametrize(
    ("above", "body", "words"),
    [
        ("", "return sum(y_true[i] != y_pred[i] for i in y_true) / len(y_true)", "as a position"),
        ("FP, FN = 6, 4", "return (FP + FN) / len(y_true)", "`y_pred` is never used, and `FP`"),
        ("def f():\n    FP = 6", "return FP / len(y_true)", "The `FP` in `f` exists only there"),
        ("FP = 0", "FP += 1\n    return FP * 7 - 90", "apart from the `FP` outside"),
    ],
)
def test_traps_of_beginners(built_in, monkeypatch, above, body, words):
    monkeypatch.setattr("grader.feedback.evidence.FULL_WORK", 1_000_000)
    code = f"{above}\ndef error_rate(y_true, y_pred):\n    {body}\n"
    assert words in built_in("error_rate", code).diagnosis


@pytest.mark.parametrize(
    "harmless", ["n =+ 1", "rows = [[0] * 2] * 2", "same = seq", "sum = 0", "seq[:0]"]
)
def test_a_trap_that_does_no_harm_is_not_named(own, harmless):
    failure = own("search", STRICT.replace("    for", f"    {harmless}\n    for"))
    assert marked(failure) == [("question1.py:4", "x < item")]
    assert failure.diagnosis == own("search", STRICT).diagnosis


def test_the_trace_is_in_the_terminal_only_when_nothing_else_applies(own, monkeypatch):
    monkeypatch.setattr("grader.feedback.evidence.FULL_WORK", 1_000_000)
    code = """
    def top_k(lst, k):
        "A docstring."
        total = 100
        for item in [4, 5]:
            total += item
        return [total + k + len(lst)] * 20
    """
    failure = own("top_k", code)._replace(diagnosis=None)
    assert [row.values.get("total") for row in failure.trace[:3]] == ["100", "104", "109"]
    assert (
        "    trace     line  total  item\n"
        "              3     100\n"
        "              5     104    4\n"
        "              5     109    5"
    ) in text(failure)
    assert [line.location.line for line in failure.listing[0]] == [1, 3, 4, 5, 6]
    placed = own("search", STRICT)
    assert placed.trace and "trace" not in text(placed)


def test_the_page_has_the_function_and_the_trace_but_no_format_has_the_change(own):
    report = own.report("search", STRICT.replace("return i", "return i  # </pre><script>\x1b[2J"))
    page = report_page(report)
    assert "<mark>x &lt; item</mark>" in page and 'class="trace"' in page
    assert "return len(seq)" in page and "<script>" not in page
    for shown in page, report.to_json(), report_text(report), junit_xml(report).decode():
        assert "<= item" not in shown and "&lt;= item" not in shown and "\x1b" not in shown
    assert Report.from_dict(json.loads(report.to_json())) == report


def test_the_worker_that_searches_gets_no_expected_answer_and_no_secret_case(
    open_runner, tmp_path, monkeypatch
):
    """Each right answer is a word that no input holds, so it is found in whatever form it goes."""
    code = "def tag(n):\n    return 'answer-' + str(n + 1)\n"
    files = {
        "course.toml": 'definitions = ["tag_exercises"]',
        "tag_exercises.py": "from hypothesis import strategies as st\n"
        "from grader.authoring import Exercise\nfrom tag_solutions import tags\n"
        "EXERCISES = [Exercise(tags.tag, inputs=st.tuples(st.integers(0, 9999)), cases=30)]",
        "tag_solutions/tags.py": code.replace(" + 1", ""),
        "assignments/tags.py": "def tag(n):\n    raise NotImplementedError\n",
    }
    for name, source in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(source)
    sent, request = [], Worker.request

    def noting(worker, shape, *message):
        sent.append((worker, message))
        return request(worker, shape, *message)

    monkeypatch.setattr(Worker, "request", noting)
    with open_runner(tmp_path, official=True) as runner:
        assert Grader(runner)("tag", code).places
        batches = runner.banks[runner.course.selected[0]].batches
    searching = {worker for worker, message in sent if "inspection.requests" in repr(message[2:3])}
    # A pickle holds each string and bytes object letter for letter, however deep it lies.
    everything = pickle.dumps([message for worker, message in sent if worker in searching], 3)
    assert batches[0].calls in everything
    assert any(batch.secret for batch in batches)
    for batch in batches:
        assert not batch.secret or batch.calls not in everything
        assert not any(each.encode() in everything for case in batch.examples for each in case)


@pytest.mark.parametrize(("above", "workers"), [("", 2), ("seen = []\n", 4)])
def test_one_worker_searches_and_one_explains_unless_the_code_can_keep_state(
    own, monkeypatch, above, workers
):
    used, request = [], Worker.request

    def noting(worker, shape, *message):
        if message[0] == "inspect" or (message[0] == "run" and message[-1]):  # a traced call
            used.append(worker)
        return request(worker, shape, *message)

    monkeypatch.setattr(Worker, "request", noting)
    code = above + STRICT.replace("    for", "    seen.append(x)\n    for" if above else "    for")
    assert [mark.marked for mark in own("search", code).marks] == ["x < item"]
    assert len(set(used)) == workers


def test_the_main_checks_fix_needs_only_a_run_and_is_not_searched_for_again(own, monkeypatch):
    fixes, explainer = [], results.Explainer

    def asking_first(exercise, run, *more):
        fixes.append(places.main_fix(exercise, run))
        monkeypatch.setattr(places.Search, "candidates", None)
        return explainer(exercise, run, *more)

    monkeypatch.setattr(results, "Explainer", asking_first)
    failure = own("search", STRICT)
    assert fixes[0].kinds == ["comparison"] and "x <= item" in fixes[0].sources[0][-1]
    assert failure.marks == fixes[0].marks


def test_an_edit_never_brings_in_a_forbidden_function(open_runner, tmp_path):
    code = "def top_k(lst, k):\n    ordered = lst\n    return ordered[::-1][:k]\n"
    folder = write_course(tmp_path)
    with open_runner(folder) as runner:
        assert Grader(runner)("top_k", code).places
    settings = folder / "course.toml"
    settings.write_text('forbid = ["sorted"]\n' + settings.read_text())
    with open_runner(folder) as runner:
        assert not Grader(runner)("top_k", code).places


def on_top(built_in, name, code):
    """The first failure of this code, at the end of a right module, and the module's lines."""
    others = {path.name: path.read_bytes() for path in (SUBMISSIONS / "plain_loops").glob("*.py")}
    file = f"{built_in.runner.course.find_one(name).module}.py"
    code = f"{others[file].decode()}\n{textwrap.dedent(code)}"
    return built_in(name, code, file, others)


def test_an_error_inside_a_function_that_passes_is_shown_at_the_call(built_in):
    call = "return gradient_descent(lambda w: nll_gradient(w, X, y), 0.0, 1 / len(X), 500)"
    assert on_top(built_in, "fit_logistic", f"def fit_logistic(X, y):\n    {call}").source == call


def test_a_fix_does_not_bring_back_the_overflow(built_in):
    code = """
    def nll(w, X, y):
        total = 0.0
        for x, t in zip(X, y):
            z = dot(w, x)
            if z > 0:
                total += math.log1p(math.exp(-z)) - t * z
            else:
                total += math.log1p(math.exp(z)) - t * z
        return total
    """
    [mark] = on_top(built_in, "nll", code).marks
    cases = built_in.runner.banks[built_in.runner.course.find_one("nll")].size
    assert mark.note.endswith(f"all {cases} cases pass")
    assert "exp(-z)" in built_in.fixes[-1].sources[0][-1]


def test_the_logarithm_of_a_long_product_gets_the_word_on_underflow(built_in):
    code = "def nll(w, X, y):\n    return -math.log(likelihood(w, X, y))"
    assert "underflows" in text(on_top(built_in, "nll", code))


@pytest.mark.parametrize(
    ("name", "guard", "divisor", "wrong"),
    [
        ("recall", "fp", "fn", "fp"),
        ("precision", "fp", "fn", "fn"),
        ("precision", "fn", "fn", "fn"),
    ],
)
def test_the_use_is_underlined_and_not_the_definition(built_in, name, guard, divisor, wrong):
    code = f"""
    def {name}(y_true, y_pred):
        tp = fp = fn = 0
        for t, p in zip(y_true, y_pred):
            if t == 1 and p == 1:
                tp += 1
            elif t == 0 and p == 1:
                fp += 1
            elif t == 1 and p == 0:
                fn += 1
        if tp + {guard} == 0:
            return 0.0
        return tp / (tp + {divisor})
    """
    [mark] = built_in(name, code).marks
    assert mark.marked == wrong and mark.location.line >= 10
    assert "this check" not in mark.note


SHARED = """
def counts(y_true, y_pred):
    pairs = list(zip(y_true, y_pred))
    return pairs.count((1, 1)), pairs.count((0, 1)), pairs.count((1, 0))
def recall(y_true, y_pred):
    tp, _, fn = counts(y_true, y_pred)
    return tp / (tp + fn) if tp else 0.0
def precision(y_true, y_pred):
    tp, _, fp = counts(y_true, y_pred)
    return tp / (tp + fp) if tp else 0.0
"""


def test_a_helper_that_serves_its_other_callers_is_not_underlined(built_in):
    assert [mark.location.line for mark in built_in("precision", SHARED).marks] == [8]
    hidden = SHARED.partition("    tp, _, fp")[0] + (  # so that only the helper can be changed
        "    match counts(y_true, y_pred):\n        case 0, _, _:\n            return 0.0\n"
        "        case tp, _, fp:\n            return tp / (tp + fp)\n"
    )
    assert all(mark.location.line > 7 for mark in built_in("precision", hidden).marks)
    wrong_for_one = SHARED.replace("tp, _, fp", "tp, fp, _").replace("(0, 1)", "(0, 0)")
    assert [mark.location.line for mark in built_in("precision", wrong_for_one).marks] == [3]


def test_a_counter_that_never_changes_is_named(own, monkeypatch):
    monkeypatch.setattr("grader.grading.program.Program.seconds_for", lambda *_: 0.2)
    monkeypatch.setattr(inspector, "_REQUEST_SECONDS", 60.0)
    code = """
    def top_k(lst, k):
        ordered, out, i = sorted(lst, reverse=True)[:k], [], 0
        while i < len(ordered):
            out.append(ordered[i])
        return out
    """
    failure = own("top_k", code)
    assert failure.diagnosis.startswith("`i` never changes")
    assert failure.marks[0].note.startswith("one change in this loop")


def test_what_holds_of_most_inputs_is_not_named(built_in):
    code = """
    def knn_classify(X, y, query, k, distance):
        idx = nearest_neighbors(X, query, k, distance)
        labels = [y[i] for i in idx]
        return max(labels, key=lambda c: idx.count(c))
    """
    failure = on_top(built_in, "knn_classify", code)
    assert failure.only_when in (None, "It fails only when `k` is above 1.")
    assert [mark.marked for mark in failure.marks] == ["idx"]


@pytest.mark.parametrize(
    ("shuffle", "is_in_order"),
    [("pass", True), ("random.Random(0).shuffle(idx)", False), ("idx.reverse()", False)],
)
def test_a_split_is_said_to_be_in_order_only_if_it_is(runner, shuffle, is_in_order):
    code = f"""
    import random
    def split_indices(n, n_val, n_test, seed):
        idx = list(range(n))
        {shuffle}
        return idx[n_val + n_test :], idx[:n_val], idx[n_val : n_val + n_test]
    """
    assert ("given order" in Grader(runner)("split_indices", code).diagnosis) == is_in_order


def test_a_class_with_an_unwritten_method_is_to_do(runner):
    files = {path.name: path.read_text() for path in (SUBMISSIONS / "plain_loops").glob("*.py")}
    start = "        labels = []\n        for row in self.prepare"
    for guard in ("", "if self.scale: "):
        stub = f"        {guard}raise NotImplementedError\n{start}"
        code = files["classifiers.py"].replace(start, stub)
        [result] = runner.check(files | {"classifiers.py": code}, "KNNClassifier").exercises
        assert (result.status, result.failures) == ("todo", [])


@pytest.fixture(scope="module")
def on_arrays(open_runner, tmp_path_factory):
    folder = tmp_path_factory.mktemp("arrays")
    (folder / "course.toml").write_text("arrays = true\n")
    with open_runner(folder) as runner:
        yield Grader(runner)


FIT = """
import numpy as np
def fit_logistic(X, y):
    w = np.zeros(X.shape[1])
    for _ in range(500):
        p = 1 / (1 + np.exp(-(X @ w)))
        w = w - X.T @ (p - y) / len(y)
    return w
"""


def test_a_star_for_a_matrix_product_gets_the_shapes_and_the_place(on_arrays):
    failure = on_arrays("fit_logistic", FIT.replace("X @ w", "X * w"))
    assert marked(failure) == [("logistic.py:5", "X * w")]
    assert re.search(r"`p` has shape \(\d+, \d\) and `y` has shape \(\d+,\)", failure.clue)


@pytest.mark.parametrize(("right", "wrong"), [("X.T @", "X @"), ("(p - y)", "(y - p)")])
def test_a_fit_gets_its_place(on_arrays, right, wrong):
    [mark] = on_arrays("fit_logistic", FIT.replace(right, wrong)).marks
    assert mark.location.line == 6


def test_two_missing_axes_are_one_slip(on_arrays):
    code = "import numpy as np\ndef column_stats(X):\n    return np.mean(X), np.std(X)\n"
    assert marked(on_arrays("column_stats", code)) == [("selection.py:3", "np.mean(X), np.std(X)")]
