"""Time this grader beside gradescope-utils, pytest with Hypothesis, and Otter.

    pip install -e ".[benchmarks]" && python -m benchmarks.peers [--targets]

Every figure is the CPU time of all processes, the best of several runs. The peers get the same
solutions and, call for call, the inputs of our bank. Hypothesis draws as many of its own.
With `--targets`, the run ends after the rows that have a target.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.commands import wrong_everywhere
from benchmarks.timing import ROOT, compile_as_installed, copy_of_solution, cpu_used, measure
from benchmarks.wrong_work import PLAIN_LOOPS
from grader.bank.staff.draw import explore
from grader.course.banks import Banks
from grader.course.course import Course

EIGHT = [
    *("sigmoid", "nll", "nll_gradient", "precision"),
    *("roc_auc", "l2_distance", "knn_classify", "edit_distance"),
]
CLASS_SIZE = 100
THREE_BUGS = {
    "logistic": "_nll = nll\ndef nll(w, X, y): return _nll(w, X, y) / len(y)",
    "metrics": "def precision(y_true, y_pred): return recall(y_true, y_pred)",
    "distances": "def l2_distance(a, b): return sum((x - y) ** 2 for x, y in zip(a, b))",
}

# The peers' tests are as lean as we could make them: one loop per exercise over stored cases.
REPLAY = """
import importlib, json, math

def close(got, want):
    if isinstance(want, list):
        return len(got) == len(want) and all(map(close, got, want))
    return got == want or math.isclose(got, want, rel_tol=1e-6, abs_tol=1e-6)

def replay(function, name):
    with open(f"cases/{name}.json") as file:
        cases = json.load(file)
    functions = {text: eval(text) for text in {case[1] for case in cases} if text}
    for args, text, allowed in cases:
        got = function(*args, functions[text]) if text else function(*args)
        assert any(type(got) is not str and close(got, a) or got == a for a in allowed), args
"""
GRADESCOPE = """
import importlib, sys, unittest
from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
from replay import replay
sys.path.insert(0, sys.argv[1])

def test_for(module, name):
    return weight(10)(lambda self: replay(getattr(importlib.import_module(module), name), name))

Tests = type("Tests", (unittest.TestCase,), {f"test_{n}": test_for(m, n) for m, n in %r})
suite = unittest.defaultTestLoader.loadTestsFromTestCase(Tests)
with open("results.json", "w") as file:
    result = JSONTestRunner(stream=file).run(suite)
sys.exit(not result.wasSuccessful())
"""
# The least that grading a class can cost: no guard, no limit and no report.
BARE_LOOP = """
import heapq, importlib, json, marshal, math, os, statistics, sys
from replay import close
sys.dont_write_bytecode = True
calls, allowed = [], []
for module, name in %r:
    with open(f"cases/{name}.json") as file:
        cases = json.load(file)
    functions = {text: eval(text) for text in {case[1] for case in cases} if text}
    calls.append((module, name, functions, marshal.dumps([case[:2] for case in cases], 2)))
    allowed += [case[2] for case in cases]

def answers():
    for module, name, functions, frozen in calls:
        function = getattr(importlib.import_module(module), name)
        cases = marshal.loads(frozen)
        for args, text in cases:
            yield function(*args, functions[text]) if text else function(*args)
        assert marshal.dumps(cases, 2) == frozen

for student in os.scandir("class"):
    reading, writing = os.pipe()
    if not (child := os.fork()):
        sys.path.insert(0, student.path)
        with open(writing, "w") as pipe:
            pipe.write(json.dumps(list(answers())))
        os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        for got, options in zip(json.load(pipe), allowed, strict=True):
            assert got in options or any(close(got, each) for each in options)
    os.waitpid(child, 0)
"""
HYPOTHESIS = """
import importlib, os, pathlib, sys, pytest
from hypothesis import HealthCheck, given, settings, strategies as st
from grader.authoring import Expectation, Script, Unfair
from grader.course.staff.definitions import load
from replay import close
sys.path.insert(0, os.environ["SUBMISSION"])
EXERCISES = load(pathlib.Path(), ["grader.exercises"])

@pytest.mark.parametrize(("id", "count"), %r)
def test_exercise(id, count):
    exercise = EXERCISES[id]
    function = getattr(importlib.import_module(exercise.module), exercise.name)

    @settings(max_examples=count, database=None, deadline=None, derandomize=True,
              suppress_health_check=list(HealthCheck))
    @given(exercise.inputs)
    def check(args):
        try:
            want = (exercise.expect or exercise.solution)(*args)
        except Unfair:
            return
        got = function(*args)
        assert got in want.detail if isinstance(want, Expectation) else close(got, want)

    check()
"""
OTTER = """
from otter.test_files import test_case
OK_FORMAT = False
name = %r

@test_case(points=10)
def test_cases(env):
    from replay import replay
    replay(getattr(env[%r], name), name)
"""


def write_peers(folder, banks, exercises):
    (folder / "cases").mkdir()
    (folder / "otter").mkdir()
    for exercise in exercises:
        calls = []
        for batch in banks[exercise].batches:
            for steps, expected in zip(batch.cases, batch.expected):
                for (args, *_), want in zip(steps, expected):
                    text = args[-1].decode() if type(args[-1]) is bytes else ""
                    calls.append([args[:-1] if text else args, text, want.detail or [want.example]])
        (folder / "cases" / f"{exercise.name}.json").write_text(json.dumps(calls))
        (folder / "otter" / f"{exercise.name}.py").write_text(
            OTTER % (exercise.name, exercise.module)
        )
    (folder / "replay.py").write_text(REPLAY)
    for script, text in ("gradescope.py", GRADESCOPE), ("bare.py", BARE_LOOP):
        (folder / script).write_text(text % [(each.module, each.name) for each in exercises])
    (folder / "test_it.py").write_text(HYPOTHESIS % [(b.id, banks[b].size) for b in exercises])
    (folder / "for_otter.py").write_text(f"import {', '.join({b.module for b in exercises})}\n")


def drawing_time(course, banks):
    """What Hypothesis takes to draw as many cases as the bank holds, with nothing done to them."""
    exercises = course.definitions()
    started = cpu_used()
    for exercise in course.selected:
        sizes = {batch.check: batch.size for batch in banks[exercise].batches}
        for check in exercises[exercise.id].all_checks:
            left = [sizes[check.name]]

            def visit(case, left=left):
                left[0] -= 1
                return not left[0]

            explore(
                exercises[exercise.id].inputs if check.inputs is None else check.inputs,
                visit,
                0,
                30 * left[0],
            )
    return cpu_used() - started


def row(work, ours, peer, theirs, target=""):
    line = f"| {work} | {ours:.3f} | {peer} {theirs:.3f} | {theirs / ours:.2f} | {target} |"
    print(line, flush=True)


def main(folder):
    compile_as_installed()
    course = Course(ROOT)
    banks = Banks(course)
    banks.prepare(course.selected)
    exercises = [course.find_one(name) for name in EIGHT]
    write_peers(folder, banks, exercises)
    right = copy_of_solution(folder / "right", {})
    buggy = copy_of_solution(folder / "buggy", THREE_BUGS)
    for number in range(CLASS_SIZE):
        unlike = dict.fromkeys(course.modules, f"STUDENT = {number}")
        copy_of_solution(folder / "class" / f"student-{number:03}", unlike)
    print(f"{sum(banks[exercise].size for exercise in exercises)} cases in the 8 exercises\n")
    print("| Work | Ours, s | Peer, s | Peer / ours | Target |\n|---|---|---|---|---|")

    def run(*command, **options):
        return measure(*command, folder=folder, **options)

    def uncompiled():  # a submission is graded once, so no peer may find its bytecode cached
        for cache in folder.glob("*/__pycache__"):
            shutil.rmtree(cache)

    def grade(jobs):
        command = ["grade", "class", "--out", "out", "--practice", "--jobs", jobs, "--only", *EIGHT]
        return run("grader", *command, runs=3, before=lambda: shutil.rmtree(folder / "out", True))

    def hypothesis(submission, code):
        command = ["pytest", "-q", "-p", "no:cacheprovider", "-p", "_hypothesis_pytestplugin"]
        options = {"SUBMISSION": str(submission), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return run(*command, "test_it.py", code=code, runs=3, **options)[0]

    gradescope = run("python", "gradescope.py", right, runs=15, before=uncompiled)[0]
    one_core, bare = grade(1), run("python", "bare.py", runs=3)[0]
    row("Each in a class", one_core[0] / CLASS_SIZE, "gradescope-utils", gradescope, 1.65)
    row("The same by a bare loop", bare / CLASS_SIZE, "gradescope-utils", gradescope)
    check = run("grader", "check", right, "--only", *EIGHT, runs=15)[0]
    row("`check`, 8 exercises", check, "pytest + Hypothesis", hypothesis(right, 0), 13)
    explained = run("grader", "check", buggy, "--only", *EIGHT, code=1, runs=15, says="hint:")
    row("With three bugs", explained[0], "pytest + Hypothesis", hypothesis(buggy, 1), 7)
    wrong_everywhere(folder / "common", "common")
    all_right = run("grader", "check", PLAIN_LOOPS, runs=3)[0]
    all_wrong = run("grader", "check", "common", code=1, runs=2)[0]
    row("All right, in plain loops", all_right, "a bug in each, explained", all_wrong, "at most 8")
    if "--targets" in sys.argv:
        return
    row("`check`, 8 exercises", check, "gradescope-utils", gradescope)
    otter = run(
        *("otter", "check", "for_otter.py", "-t", "otter"),
        runs=3,
        says="All tests passed",
        PYTHONPATH=f"{right}{os.pathsep}{folder}",
    )
    row("`check`, 8 exercises", check, "Otter", otter[0])
    drawing = drawing_time(course, banks)
    row("Every exercise", run("grader", "check", right)[0], "drawing the cases", drawing)
    row("A class on 2 cores (wall)", grade(2)[1], "1 core", one_core[1])
    cpu, wall = run("grader", "check", right, runs=1, GRADER_CACHE=str(folder / "cold"))
    row(f"Building every bank ({wall:.1f} s wall)", cpu, "drawing the cases", drawing)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
