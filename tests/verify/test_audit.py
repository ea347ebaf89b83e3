"""`grader verify` passes our course, and finds each flaw planted in another."""

import re
from types import SimpleNamespace

import pytest

from grader.verify.cases import unportable_laws
from grader.verify.findings import Claim

SOLUTIONS = """
import os
from solutions import toy

def sound(x): return x + 1
def twin(x): return 1 + x
def unconfined(x): return x + os.path.isabs(__file__)
def crashes(x): return 1 // (x - x)
def lazy(x): return (n for n in range(x))
def leaked(x): return x + 2
def silent(x): return x + 3
def renamed(x): return x + 4
def defaulted(x, y=1): return x + y
def absent(x): return x + 5
def misquoted(x): return x + 6
def hintless(x): return x + 7
def careless(x): return x + 8
def narrow(x): return x + 9
def lopsided(x, y): return x + y
def flat(x): return x > 1000
def lawful(x): return x + 10
def total(xs): return sum(xs)
def rare(x): return 1 // (x % 7 - 3)
def bare(x): return x
def exotic(x): return x
def binary(x): return x

def forked(x, *, loudly=False):
    if x is None:
        raise ValueError
    if loudly:
        print(x)
    if x > 1000:
        return 0
    return -x

class Box:
    def __init__(self, x): self.x = x
    def get(self): return self.x
"""

STUBS = '''
def sound(x): raise NotImplementedError
def twin(x): raise NotImplementedError
def unconfined(x): raise NotImplementedError
def crashes(x): raise NotImplementedError
def lazy(x): raise NotImplementedError
def hintless(x): raise NotImplementedError
def careless(x): raise NotImplementedError
def narrow(x): raise NotImplementedError
def flat(x): raise NotImplementedError
def lawful(x): raise NotImplementedError
def forked(x): raise NotImplementedError
def rare(x): raise NotImplementedError
def bare(x): raise NotImplementedError
def exotic(x): raise NotImplementedError
def binary(x): raise NotImplementedError
def leaked(x): return x + 2
def silent(x): return x
def renamed(z): raise NotImplementedError
def defaulted(x, y=2): raise NotImplementedError
def lopsided(x, y): raise NotImplementedError

def total(xs):
    """
    >>> total([1, 2])
    3
    """
    raise NotImplementedError

def misquoted(x):
    """
    >>> misquoted(1)
    8
    >>> misquoted()
    6
    """
    raise NotImplementedError

class Box:
    def __init__(self, x): raise NotImplementedError
    def get(self, default): raise NotImplementedError
    def put(self): raise NotImplementedError
'''

EXERCISES = """
def is_right(x): return x + 8
def is_off(x): return x
def is_off_too(x): return x + 0
def is_broken(): pass
def sorts(xs): xs.sort(); return sum(xs)
def holds(answers, arguments): return True

numbers = st.integers(0, 99)

def toy(solution, **fields):
    usual = {"inputs": st.tuples(numbers), "cases": 8, "hints": ["Add."]}
    return Exercise(solution, **usual | fields)

EXERCISES = [
    *map(toy, [sound, unconfined, crashes, lazy, leaked, silent, renamed, defaulted, absent]),
    *map(toy, [misquoted, flat, forked]),
    toy(rare, cases=60),
    toy(bare, inputs=numbers),
    toy(exotic, inputs=st.tuples(st.builds(object))),
    toy(binary, inputs=st.tuples(st.binary())),
    toy(twin, needs=["toy.sound"]),
    toy(hintless, hints=[]),
    toy(careless, mistakes={is_right: "A.", is_off: "B.", is_off_too: "C.", is_broken: "D."}),
    toy(narrow, inputs=st.tuples(st.integers(0, 2))),
    toy(lopsided, inputs=st.tuples(numbers, st.just(1))),
    toy(lawful, law=holds, needs=["toy.sound"]),
    toy(total, inputs=st.tuples(st.lists(numbers)), cases=200, mistakes={sorts: "E."}),
    toy(Box, inputs=numbers.map(lambda x: Script(New("box", x), Method("box.get")))),
]
"""


def findings_in(output):
    """For each claim, its mark and the lines under it."""
    blocks = re.findall(r"(?m)^(ok|warn|FAIL) +(.*?)(?: \(.*\))?\n((?:      .*\n)*)", output)
    return {
        Claim(claim): (mark, list(map(str.strip, lines.splitlines())))
        for mark, claim, lines in blocks
    }


@pytest.fixture(scope="module")
def flawed(cli, write_course):
    return cli("verify", "--course", write_course(SOLUTIONS, STUBS, EXERCISES))


@pytest.mark.long
def test_our_course_is_sound(cli, course):
    run = cli("verify")
    assert run.returncode == 0, run.stdout + run.stderr
    assert findings_in(run.stdout) == dict.fromkeys(Claim, ("ok", []))
    count = len(course.exercises)
    assert f"0 problems, 0 warnings in {count} exercises." in run.stdout
    assert f"{count + 1}/{count + 1}" in run.stderr


PLANTED = {
    Claim.BANKS: [
        "toy.crashes: .*ZeroDivisionError",
        "toy.lazy: .*<generator object>",
        "toy.rare: .*ZeroDivisionError",
        "toy.bare: .*st.tuples",
        "toy.exotic: .*arguments are numbers",
        "toy.binary: .*arguments are numbers",
    ],
    Claim.SOLUTIONS: [r"toy.py:3: .*`from \.module import name`", "toy.unconfined: .*wrong"],
    Claim.STUBS: [
        "The stub of toy.leaked earns 10 points",
    ],
    Claim.SIGNATURES: [
        r"toy.renamed: .*`renamed\(z\)`.*`renamed\(x\)`",
        r"toy.defaulted: .*y=2.*y=1",
        "toy.absent: .* has no function `absent`",
        r"toy.Box: .*`get\(self, default\)`",
        "toy.Box: The solution has no method `put`",
    ],
    Claim.EXAMPLES: ["toy.misquoted: .* shows 8, but gives 7", "toy.misquoted: .*TypeError"],
    Claim.HINTS: ["toy.hintless"],
    Claim.MISTAKES: [
        r"toy.careless: is_right \(toy.py:\d+\), “A.”, loses no points",
        "toy.careless: is_off_too .*“C.”, is told “B.”",
        "toy.careless: is_broken .* raises on every ordinary case",
    ],
    Claim.VARIED: [
        "toy.defaulted: No case varies `y`",
        "toy.narrow: .* asks for 8 cases, but has only 3",
        "toy.lopsided: No case varies `y`",
    ],
    Claim.CONSTANTS: ["toy.flat: Always answering False"],
    Claim.PREREQUISITES: ["toy.twin: toy.sound passes"],
    Claim.LAWS: ["exercises.toy: It imports grader.authoring, hypothesis, solutions.toy"],
}


# One test, since each process of a parallel run would verify the course anew.
def test_every_planted_flaw_is_found_and_nothing_else(flawed):
    assert flawed.returncode == 1, flawed.stderr
    found = findings_in(flawed.stdout)
    for claim, patterns in PLANTED.items():
        mark, lines = found[claim]
        lines = [line for line in lines if "has no `>>>` example" not in line]
        assert mark == ("warn" if claim is Claim.HINTS else "FAIL")
        assert len(lines) == len(patterns), lines
        assert all(map(re.match, patterns, lines)), lines
    mark, lines = found[Claim.ENOUGH]
    assert mark == "warn"
    assert lines[0].startswith("toy.sound: It has 8 distinct cases. Aim for 200")
    assert not any("toy.total" in line for line in found[Claim.EXAMPLES][1] + lines)
    assert re.search(
        r"no case reaches: 1\n +solutions/toy.py:\d+: `if x > 1000:` is never true\n\n",
        flawed.stdout,
    )


def test_warnings_alone_exit_0(cli, write_course):
    folder = write_course(
        "def double(x): return 2 * x",
        "def double(x): raise NotImplementedError",
        "EXERCISES = [Exercise(double, inputs=st.tuples(st.integers(0, 9)), cases=9, hints=['2'])]",
    )
    run = cli("verify", cwd=folder)
    assert (run.returncode, run.stdout.splitlines()[-1]) == (
        0,
        "0 problems, 2 warnings in 1 exercise.",
    )


def test_a_wrong_call_exits_2(cli):
    run = cli("verify", "--only", "sigmiod")
    assert run.returncode == 2
    assert "Did you mean `sigmoid`?" in run.stderr


@pytest.mark.parametrize(
    ("source", "foreign"),
    [
        ("import os.path\nfrom grader.answers import close\nfrom grader import answers", ""),
        ("from grader import answers, storage", "grader.storage"),
        ("import grader", "grader"),
        ("def law():\n    import math; from numpy import dot", "numpy"),
        ("from .shared import law", ".shared"),
    ],
)
def test_what_a_law_file_may_import(course, source, foreign):
    bank = SimpleNamespace(data={"laws": {"laws": source}})
    flaws = unportable_laws(course.definitions()["logistic.sigmoid"], bank)
    said = [flaw.text.partition(". ")[0] for flaw in flaws]
    assert said == [f"It imports {foreign}"] * bool(foreign)
