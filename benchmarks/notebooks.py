"""Run all the generated notebooks in a real kernel: untouched, filled in, and with bugs.

python -m benchmarks.notebooks [--keep DIR] [--sliders]
"""

import argparse
import csv
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
import psutil
from nbformat.v4 import new_code_cell

from grader.course.banks import Banks
from grader.course.course import Course
from grader.exercises import MODULES
from grader.runner import Runner
from labs.lab_tools import settings_in, with_settings
from tests.notebooks.filling import PLAIN_LOOPS, client_for, fill, pictures, read, shown, starting
from tests.submissions.samples import entries, graded

ROOT = Path(__file__).parent.parent
SOLUTIONS = {module: PLAIN_LOOPS / f"{module}.py" for module in MODULES}


def grader(*words, folder):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "grader", *map(str, words)]
    subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)


def run(notebook, folder):
    """Run it, and note in each cell's metadata the CPU seconds of the kernel and its workers."""
    client = client_for(notebook, folder)

    def count(cell, sign):
        kernel = psutil.Process(client.km.provisioner.pid)
        # A worker's time goes to the fork server, which is the kernel's child, when it ends.
        seconds = sum(sum(each.cpu_times()[:4]) for each in (kernel, *kernel.children()))
        cell.metadata["cpu"] = cell.metadata.get("cpu", 0) + sign * seconds

    client.on_cell_execute = lambda cell, **_: count(cell, -1)
    client.on_cell_executed = lambda cell, **_: count(cell, +1)
    return client.execute()


def run_untouched(path):
    notebook = run(read(path), path.parent)
    assert all("to do" in shown(cell) for cell in starting(notebook, "check(")), path
    assert all("still needs" in shown(cell) for cell in starting(notebook, "%%lab")), path


def run_filled(path):
    """Save it so, and return the cells of its exercises' checks, and those of its lab."""
    notebook = run(fill(read(path), SOLUTIONS[path.stem]), path.parent)
    nbformat.write(notebook, path)
    *checks, whole = starting(notebook, "check(")
    assert all("10 of 10 points, passed" in shown(cell) for cell in checks), path
    assert f"{10 * len(checks)} of {10 * len(checks)} points" in shown(whole), path
    for example, after in zip(notebook.cells, notebook.cells[1:]):
        if example.source.startswith("%%example"):
            assert f"text\n{shown(example)}```" in after.source, shown(example)
    lab = starting(notebook, "%%lab")
    assert_drawn(lab[1:])
    return checks, lab


def assert_drawn(steps):
    for step in steps:
        has_failed = re.search("stopped|failed on this|still needs|Warning", shown(step))
        assert pictures(step) and not has_failed, f"{step.source}\n{shown(step)}"


def run_sliders(path):
    """Run each step of a filled notebook's lab again, with each slider at each of its ends."""
    notebook, cells, moved = read(path), [], []
    for cell in starting(notebook, ""):
        ends = [
            new_code_cell(with_settings(cell.source, {name: end}))
            for name, (_, stops) in settings_in(cell.source).items()
            for end in (stops[0], stops[-1])
        ]
        cells += [] if cell.source.startswith(("check(", "%%example")) else [*ends, cell]
        moved += ends
    notebook.cells = cells
    run(notebook, path.parent)
    assert_drawn(moved)
    print(f"{path.stem:12} draws at all {len(moved)} ends of its sliders.")


def run_with_bugs(path, runner):
    """Redefine each exercise with its first sample bug. It must get the score that a file gets."""
    notebook, bugs = read(path), {}
    for bug in entries("bugs", "common"):
        if bug["exercise"].startswith(f"{path.stem}."):
            bugs.setdefault(bug["exercise"].partition(".")[2], bug)
    code = [c for c in starting(notebook, "") if not c.source.startswith(("%%", "check("))]
    notebook.cells = code[:]
    for name, bug in bugs.items():
        [right] = (c for c in code if c.source.startswith((f"def {name}(", f"class {name}:")))
        notebook.cells += map(new_code_cell, [bug["code"], f"check({name})", right.source])
    checks = starting(run(notebook, path.parent), "check(")
    for cell, bug in zip(checks, bugs.values(), strict=True):
        assert f": {graded(runner, bug).score} of 10 points, failed" in shown(cell), shown(cell)
    return checks


def summarise(what, cells):
    times = [round(1000 * cell.metadata.cpu) for cell in cells]
    print(
        f"{len(times)} {what}: median {statistics.median(times):.0f} ms of CPU, slowest "
        f"{max(times)} ms; {sum(time <= 200 for time in times)} within 200 ms."
    )


def main(folder, sliders):
    grader("handout", "kit", "--notebooks", folder=folder)
    paths = [folder / "kit" / "notebooks" / f"{module}.ipynb" for module in MODULES]
    for path in paths:
        run_untouched(path)
    print("Untouched, all show 'to do', with no traceback.")
    passing, failing = [], []
    with Runner(Banks(Course(ROOT)), search=False) as runner:
        for path in paths:
            checks, lab = run_filled(path)
            passing += checks
            failing += run_with_bugs(path, runner)
            seconds, drawn = sum(c.metadata.cpu for c in lab), sum(len(pictures(c)) for c in lab)
            print(f"{path.stem:12} passes. Lab: {seconds:.1f} s of CPU, pictures: {drawn}.")
            if sliders:
                run_sliders(path)
    summarise("passing checks", passing)
    summarise("failing checks, each with the score that its file gets", failing)

    shutil.copytree(folder / "kit", folder / "class" / "whole_kit")
    shutil.copytree(folder / "kit" / "notebooks", folder / "class" / "notebooks_alone")
    grader("grade", "class", "--out", "results", folder=folder)
    with open(folder / "results" / "grades.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        print(f"grader grade, {row['student']}: {row['score']}, {row['status']}")
    full_marks = str(10 * len(passing)), "graded"
    assert [(row["score"], row["status"]) for row in rows] == [full_marks] * 2


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this new folder")
    parser.add_argument("--sliders", action="store_true", help="try both ends of every slider")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        chosen = arguments.keep or Path(scratch, "run")
        chosen.mkdir()
        main(chosen.resolve(), arguments.sliders)
