"""Time each command on a small and a large input: python -m benchmarks.commands"""

import json
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.request import urlopen

from benchmarks.timing import (
    PROGRAMS,
    ROOT,
    SOLUTION,
    compile_as_installed,
    copy_of_solution,
    measure,
)
from grader.course.course import Course
from tests.submissions.samples import SUBMISSIONS, entries

# Each call first spins for a fraction of a millisecond.
SLOWLY = """
def _slowed(function):
    def slow(*args, **kwargs):
        if not _depth:
            sum(range(10_000))
        _depth.append(0)
        try:
            return function(*args, **kwargs)
        finally:
            _depth.pop()
    return slow
_depth = []
"""


def wrong_everywhere(folder, kind):
    """A solution with a model-written bug of this kind in every exercise that has one."""
    shutil.copytree(SUBMISSIONS / "plain_loops", folder)
    bugs = {bug["exercise"]: bug["code"] for bug in entries("bugs") if bug["kind"] == kind}
    for exercise, code in bugs.items():
        with open(folder / f"{exercise.partition('.')[0]}.py", "a", encoding="utf-8") as file:
            file.write(f"\n\n{code}")


def slow_everywhere(folder, course):
    wrapped = dict.fromkeys(course.modules, SLOWLY)
    for exercise in course.selected:
        if not exercise.is_class:
            wrapped[exercise.module] += f"{exercise.name} = _slowed({exercise.name})\n"
    copy_of_solution(folder, wrapped)


def large_notebook(path):
    """The metrics, then 500 cells with magics and 20 MB of pictures."""
    picture = {"output_type": "display_data", "data": {"image/png": "A" * 40_000}, "metadata": {}}
    sources = [f"%matplotlib inline\nprint({n}, accuracy([1, 0], [1, 1]))" for n in range(500)]
    cells = [
        {"cell_type": "code", "source": source, "outputs": [picture]}
        for source in ((SOLUTION / "metrics.py").read_text("utf-8"), *sources)
    ]
    path.write_text(json.dumps({"cells": cells, "nbformat": 4}))


def large_table(path):
    chance = random.Random(0)
    kinds = chance.choices("abc", k=20_000)
    rows = (f"{chance.gauss(ord(k), 1):.2f},{chance.choice([k, 'x', ''])},{k}" for k in kinds)
    path.write_text("\n".join(["size,mark,kind", *rows]))


def first_page(results):
    """Seconds from starting `grader review` until it has served the class's page."""
    started = time.perf_counter()
    command = [PROGRAMS / "grader", "review", results, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(w for line in server.stdout for w in line.split() if "127.0.0.1" in w)
            urlopen(address).close()
            return time.perf_counter() - started
        finally:
            server.terminate()


def main(folder):
    compile_as_installed()
    course = Course(ROOT)
    shutil.copytree(ROOT / "assignments", folder / "stubs")
    shutil.copytree(SUBMISSIONS / "plain_loops", folder / "assignments")
    shutil.copy(ROOT / "assignments" / "__init__.py", folder / "assignments")
    wrong_everywhere(folder / "common", "common")
    wrong_everywhere(folder / "subtle", "subtle")
    slow_everywhere(folder / "slow", course)
    large_notebook(folder / "large.ipynb")
    for number in range(500):
        copy_of_solution(folder / "class" / f"student-{number}", {"metrics": f"N = {number}"})
    bugs = [bug["code"] for bug in entries("bugs") if bug["exercise"].startswith("metrics.")]
    for number in range(100):
        two = {"metrics": "\n".join(random.Random(number).sample(bugs, 2))}
        copy_of_solution(folder / "wrong" / f"student-{number}", two, SUBMISSIONS / "plain_loops")
    print("| Command | Input | Wall, s | CPU, s |\n|---|---|--:|--:|")

    def row(command, described, code=0, runs=3, **options):
        cpu, wall = measure(*command.split(), folder=folder, code=code, runs=runs, **options)
        print(
            f"| `{command.partition(' --out')[0]}` | {described} | {wall:.2f} | {cpu:.2f} |",
            flush=True,
        )

    row("grader --help", "", runs=10)
    row("grader list", "", runs=10)
    row("grader init new", "", before=lambda: shutil.rmtree(folder / "new", True))
    row("grader hint nll common", "a wrong answer")
    row("grader solution nll", "")
    row("grader lab logistic", "", runs=1)
    row("grader lab tables", "the penguins", runs=1)
    large_table(folder / "large.csv")
    row("grader lab tables --csv large.csv --label kind", "20,000 rows", runs=1)
    row("grader check stubs", "untouched", 1, runs=10)
    row("grader check --only nll", "right", runs=10)
    row("grader check", "all right, in plain loops")
    row("grader check common", "a common bug in every exercise", 1)
    row("grader check subtle", "a subtle bug in every exercise", 1)
    row("grader check slow", "right, with a delay in every call", runs=1)
    row("grader check large.ipynb --only metrics", "501 cells, 20 MB")
    row("pytest -q assignments/metrics.py", "8 right")
    row("pytest -q assignments", "all right")
    shutil.rmtree(folder / "assignments")  # or it would be taken for the stubs
    row("grader verify --only metrics", "8 exercises")
    row("grader verify", "the whole course", runs=1)
    row(
        "grader handout kit", "the whole course", before=lambda: shutil.rmtree(folder / "kit", True)
    )
    row("grader handout later --notebooks", "the whole course", runs=1)
    row("python -S kit/grade.py", "untouched", 1)
    shutil.copytree(SUBMISSIONS / "plain_loops", folder / "kit/assignments", dirs_exist_ok=True)
    row("python -S kit/grade.py submit", "all right")
    row("python -S kit/grade.py update later.zip", "the whole course, gaining notebooks", runs=1)
    row("grader bundle gradescope --out a.zip", "drawing the secret cases", runs=1)
    row("grader bundle gradescope --out a.zip", "the whole course")
    row("grader bundle prairielearn --out prairielearn", "the whole course")
    row("grader bundle classroom50 --out classroom50", "the whole course")
    grade = "grader grade class --only metrics --out results"
    row(grade, "500 students", runs=1)
    row(grade, "the same again: pages only")
    row(f"{grade} --student student-7", "one student again")
    row("grader grade wrong --only metrics --out review", "100 students, two bugs each", runs=1)
    for results, described in ("review", "100 students"), ("results", "500 students"):
        wall = first_page(folder / results)
        print(f"| `grader review`, to its first page | {described} | {wall:.2f} | |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
