"""Time wrong submissions beside right ones: python -m benchmarks.wrong_work

Every figure is the CPU time of all processes, with isolation on.
"""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.commands import wrong_everywhere
from benchmarks.timing import PROGRAMS, compile_as_installed, copy_of_solution, measure
from tests.submissions.samples import SUBMISSIONS

CLASS_SIZE = 10
PLAIN_LOOPS = SUBMISSIONS / "plain_loops"
BROKEN_SIGMOID = "def sigmoid(z): return 1 / (1 + math.exp(min(z, 700)))"
ENDLESS_FIT = "def fit_logistic(X, y):\n    while True:\n        pass"
SCORE_ALONE = """
import sys
from pathlib import Path
from grader.course.banks import Banks
from grader.course.course import Course
from grader.runner import Runner
with Runner(Banks(Course()), search=False) as runner:
    print(runner.grade(Path(sys.argv[1])).score)
"""


def class_cost(folder, name, code):
    for number in range(CLASS_SIZE):
        appended = {"logistic": f"{code}\nSTUDENT = {number}"}
        copy_of_solution(folder / name / f"student-{number}", appended, PLAIN_LOOPS)
    return measure(
        *("grader", "grade", name, "--out", "out", "--only", "logistic", "--jobs", 1),
        folder=folder,
        runs=2,
        before=lambda: shutil.rmtree(folder / "out", True),
    )[0]


def seconds_until_located(folder):
    """Wall time until `check` names the line of an endless loop."""
    copy_of_solution(folder / "endless", {"logistic": ENDLESS_FIT})
    command = [PROGRAMS / "grader", "check", "endless", "--only", "fit_logistic"]
    started = time.perf_counter()
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=folder, **output) as check:
        next(line for line in check.stdout if "logistic.py:" in line)
        seconds = time.perf_counter() - started
        check.terminate()
    return seconds


def row(work, wrong, right):
    print(f"| {work} | {wrong:.2f} | {right:.2f} | {wrong / right:.1f} |", flush=True)


def main(folder):
    compile_as_installed()
    wrong_everywhere(folder / "common", "common")
    right = measure("grader", "check", PLAIN_LOOPS, folder=folder, runs=3)[0]
    print("| Work | Wrong, s | Right, s | Times the cost |\n|---|--:|--:|--:|")
    costs = class_cost(folder, "broken", BROKEN_SIGMOID), class_cost(folder, "right", "")
    row(f"A class of {CLASS_SIZE} with a broken `sigmoid`", *costs)
    alone = measure("python", "-c", SCORE_ALONE, "common", folder=folder, runs=2)[0]
    row("A common bug in every exercise: the score alone", alone, right)
    explained = measure("grader", "check", "common", folder=folder, code=1, runs=2)[0]
    row("The same, fully explained", explained, right)
    print(f"\nAn endless loop in a fit is located after {seconds_until_located(folder):.1f} s.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
