"""`grader verify --mutants`."""

import ast
import re
import sys

import pytest

from grader.cli import main

pytest.importorskip("mutmut", reason="needs the `mutants` extra")

from grader.verify.mutants import changes_to
from grader.verify.trial import Mutant

SOLUTION = """\
def unused(x):
    return x + 1

def _half(x):
    return x // 2

TWO = _half(4)

def capped(x):
    if x > 50:
        return 50
    return _half(x)

def countdown(n):
    steps = 0
    while n:
        n -= 1
        steps += 1
    return steps
"""
STUBS = "def capped(x): raise NotImplementedError\ndef countdown(n): raise NotImplementedError"
# The strategy looks up the bank's seed, so that only the fresh ones are sure to draw 50.
EXERCISES = """
import sys
from grader.bank.staff import build

def by_seed(_):
    frame = sys._getframe()
    while frame.f_code is not build.build_bank.__code__:
        frame = frame.f_back
    return (50,) if frame.f_locals["seed"] else (8,)

EXERCISES = [
    Exercise(capped, inputs=st.none().map(by_seed), always_try=[(7,), (99,)], cases=1, hints=["A"]),
    Exercise(countdown, inputs=st.tuples(st.integers(0, 9)), cases=8, hints=["B"]),
]
"""


def test_survivors_are_listed_and_told_apart(cli, write_course):
    run = cli("verify", "--mutants", cwd=write_course(SOLUTION, STUBS, EXERCISES))
    assert run.returncode == 1, run.stdout + run.stderr
    alive, missed = run.stdout.split("Survivors that")[1:]
    changes = re.compile(r"  (toy.py:\d+).*\n    - .*\n    \+ (.*)")
    assert ("toy.py:10", "if x > 51:") in changes.findall(alive)
    assert {place for place, _ in changes.findall(alive)} == {"toy.py:7", "toy.py:10"}
    assert changes.findall(missed) == [("toy.py:10", "if x >= 50:")]
    assert "toy.capped, seed 1" in missed
    assert re.search(r"\d+ lose points, 1 only on a fresh seed, 4 on none", missed)
    assert "Not mutated: 1 function that no case calls." in missed


def test_no_mutant_of_our_metrics_survives(root, capsys):
    solution = root / "tests/submissions/plain_loops"
    assert main(["verify", "--only", "confusion_matrix", "--mutants", str(solution)]) == 0
    assert re.search(r"\n(\d\d) mutants: \1 lose points", capsys.readouterr().out)


def test_a_wrong_solution_is_refused(tmp_path, capsys):
    (tmp_path / "metrics.py").write_text("def accuracy(y_true, y_pred): return 1")
    assert main(["verify", "--only", "accuracy", "--mutants", str(tmp_path)]) == 2
    assert "needs a right solution, and this one fails metrics.accuracy" in capsys.readouterr().err


def test_a_missing_extra_or_path_is_named_at_once(monkeypatch, capsys):
    assert main(["verify", "--mutants", "nowhere"]) == 2
    monkeypatch.setitem(sys.modules, "mutmut", None)
    assert main(["verify", "--mutants"]) == 2
    output = capsys.readouterr()
    assert "no file or folder nowhere" in output.err
    assert 'pip install ".[mutants]"' in output.err
    assert not output.out


def test_a_mutant_changes_its_own_text_and_nothing_else():
    source = """\
def f(é: "int", b) -> "int":
    "Left alone."
    if b:
        match é:
            case None:
                raise ValueError("left alone")
            case _:
                return (é +
                        b)
"""
    mutants = [Mutant("f.py", *each) for each in changes_to(source)]
    mutated = [mutant.applied_to(source) for mutant in mutants]
    assert [mutant.line for mutant in mutants] == [4, 4, 8]
    assert [text.count("case") for text in mutated] == [1, 1, 2]
    assert mutated[2] == re.sub(r"\+\s+", "- ", source)
    assert all(map(ast.parse, mutated))
    assert mutants[2].change(source) == ("return (é + b)", "return (é - b)")
