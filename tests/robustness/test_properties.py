"""Seeded properties of what reads untrusted data: the reply decoder and the source loader."""

import ast
import contextlib
import json
import marshal
import warnings

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from grader.feedback.explain import Explainer
from grader.grading.run import ExerciseRun
from grader.grading.session import Replies
from grader.sandbox.worker import shaped
from grader.submission.files import Files, Unreadable
from grader.verify.local import LocalSession
from grader.views.reader import STAFF
from grader.worker.channel import to_json
from grader.worker.compiler import compile_file
from grader.worker.location import Location
from grader.worker.values import Malformed, Opaque, Raised, decode, encode
from tests.robustness.kit import RIGHT, notebook, zipped


def seeded(*strategies, examples=150):
    options = settings(
        max_examples=examples, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    return lambda test: seed(0)(options(given(*strategies)(test)))


ATOMS = st.none() | st.booleans() | st.integers(-(2**62), 2**62) | st.text(max_size=5)
KEYS = ATOMS | st.tuples(ATOMS, ATOMS) | st.tuples(st.frozensets(ATOMS, max_size=2))
VALUES = st.recursive(
    ATOMS | st.floats(allow_nan=False) | st.sets(KEYS, max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(KEYS, inner, max_size=2)
    ),
    max_leaves=6,
)
TAGS = st.sampled_from(["tuple", "set", "dict", "raised", "opaque", "other"])
JSON = st.recursive(
    ATOMS | st.floats() | st.integers() | st.builds(dict, raised=st.lists(st.text(max_size=3))),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TAGS, inner, max_size=2),
    max_leaves=10,
)


def is_plain(value):
    if type(value) is dict:
        return all(map(is_plain, value.items()))
    if type(value) in (list, tuple, set, frozenset):
        return all(map(is_plain, value))
    return type(value) in (type(None), bool, int, float, str, Opaque, Raised)


@seeded(VALUES)
def test_a_plain_value_crosses_the_channel_unchanged(value):
    crossed = decode(json.loads(to_json(encode(value))))
    assert crossed == value and type(crossed) is type(value)


@seeded(JSON, examples=300)
def test_any_json_decodes_to_plain_values_or_is_malformed(data):
    with contextlib.suppress(Malformed):
        assert is_plain(decode(data))


@seeded(JSON)
def test_a_reply_has_a_shape_only_if_every_part_has(data):
    is_pairs = type(data) is list and all(
        type(pair) is list and list(map(type, pair)) == [int, str] for pair in data
    )
    assert shaped({"printed": data}, {"printed": [(int, str)]}) is is_pairs


class Replaying:
    """A session that gives the same few answers, in turn, to every call."""

    location, parameters = "", ()
    allow = close = staticmethod(lambda *_: None)

    def __init__(self, answers):
        self.answers = answers

    def run(self, calls, size, seed, trace=False):
        cases = marshal.loads(calls)
        answers = [[self.answers[n % len(self.answers)]] * len(c) for n, c in enumerate(cases)]
        return Replies(answers, {}, {}, [], [])


@pytest.mark.parametrize("name", ["sigmoid", "apply_threshold"])
def test_any_answers_are_judged_and_explained(small, name):
    exercise = small.course.find_one(name)

    @seeded(st.lists(JSON | st.lists(st.floats(), min_size=2, max_size=2), min_size=1, max_size=2))
    def check(answers):
        run = ExerciseRun(small.banks[exercise], lambda: Replaying(answers), 1)
        assert not run.main_passed
        failures = Explainer(exercise, run).failures()
        assert failures and json.dumps(failures, allow_nan=False)

    check()


def test_a_worker_draws_what_an_eagerly_seeded_process_draws(small):
    """A worker seeds `random` only at a call's first draw."""
    source = b"""import random
from random import gauss
class Dice:
    roll = random.randint
def sigmoid(z):
    if z < 0:
        return None
    return [random.random(), gauss(0, 1), Dice().roll(1, 10**6), random.getstate()[1][0]]
"""
    exercise = small.course.find_one("sigmoid")
    batch = small.banks[exercise].batches[0]
    program = small.best_program(Files.of({"logistic.py": source}), exercise)
    with contextlib.closing(program.open(exercise)) as session:
        drawn = session.run(batch.calls, batch.size, batch.seed).answers
    exec(source, namespace := {})
    assert drawn == LocalSession(namespace["sigmoid"]).run(batch.calls, 0, batch.seed).answers
    assert [None] in drawn and len(set(map(str, drawn))) > 2


def compiled(data, name="a.py"):
    with warnings.catch_warnings(action="ignore"):
        summary, statements = compile_file(name, data)
    return summary, marshal.loads(statements)["statements"]


FRAGMENTS = st.sampled_from(
    [
        *(
            "\n",
            "\r",
            " ",
            "    ",
            "\t",
            "\f",
            "\0",
            "\\",
            "(",
            ")",
            "[",
            "'",
            '"""',
            ":",
            "#",
            "@",
        ),
        *("def f", "class C", "(x):", "x = ", "1", "lambda", "if x", "else", "return", "import a"),
        *("é", "\ufeff", "f'{", "# coding: ", "utf-16", "idna", "hex", "unicode_escape", "\\ud800"),
    ]
)
SOURCE = st.lists(FRAGMENTS, max_size=25).map("".join)


@seeded(SOURCE.map(str.encode) | st.binary(max_size=60), examples=500)
def test_any_bytes_load_and_valid_python_loads_without_a_problem(data):
    summary, _ = compiled(data)
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(data, "a.py", "exec")
    except (SyntaxError, ValueError):
        return
    assert (summary["problems"], summary["unreadable"]) == ([], "")


@seeded(JSON | st.builds(dict, cells=st.lists(st.builds(dict, cell_type=JSON, source=JSON))))
def test_any_json_is_a_notebook_or_is_said_not_to_be(data):
    summary, statements = compiled(json.dumps(data).encode(), "a.ipynb")
    assert not statements
    assert not summary["problems"]
    assert not summary["unreadable"] or summary["unreadable"].startswith("This is not a notebook")


FUNCTIONS = [
    'def a(x):\n    """Doc.\n\nFlush left.\n    """\n    return x\n',
    "@staticmethod\ndef b(x,\n      y):\n    def inner(): pass\n    return [\n1]\n",
    "class c:\n\tdef m(self):\n\t\treturn 1\n# comment\n\tdef n(self): pass\n",
    "def d(x):\n  if x:\n    return 1 + \\\n2\n  else:\n    return 3\n",
]
JUNK = st.lists(FRAGMENTS.filter(lambda f: f not in ("\n", "\r", '"""', "\\")), max_size=6)


@seeded(st.permutations(FUNCTIONS), st.integers(0, 4), JUNK, st.sampled_from(["\n", "\r\n"]))
def test_one_broken_function_spoils_no_other_and_moves_no_line(functions, place, junk, newline):
    def with_body(line):
        return "".join([*functions[:place], f"def z():\n    {line}\n", *functions[place:]])

    _, statements = compiled(with_body(f"$ {''.join(junk)}").replace("\n", newline).encode())
    found = {
        names[0]: STAFF.where(Location(*where)) for code, _, names, where in statements if code
    }
    expected = ast.parse(with_body("pass")).body
    assert found == {node.name: f"a.py:{node.lineno}" for node in expected if node.name != "z"}


ZIP = zipped({"hw/metrics.py": RIGHT, "hw/a.ipynb": notebook(RIGHT)})


@seeded(st.lists(st.tuples(st.integers(0, len(ZIP) - 1), st.integers(0, 255)), max_size=4))
def test_a_damaged_zip_gives_the_true_source_or_a_refusal(changes):
    damaged = bytearray(ZIP)
    for position, byte in changes:
        damaged[position] = byte
    with contextlib.suppress(Unreadable):
        for file in Files.of({"a.zip": bytes(damaged)}).sources:
            assert file.data.decode() in (RIGHT, notebook(RIGHT))
