"""Run all nine generated notebooks in a real kernel, untouched and then filled in.

python -m benchmarks.notebooks [--keep DIR]
"""

import argparse
import csv
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path

import nbformat

from grader.exercises import MODULES
from tests.notebooks.filling import PLAIN_LOOPS, fill, pictures, read, run, shown, starting

ROOT = Path(__file__).parent.parent


def grader(*words, folder):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "grader", *map(str, words)]
    subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)


def seconds(cell):
    times = cell.metadata.execution
    start, end = times["iopub.status.busy"], times["iopub.status.idle"]
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()


def run_untouched(path):
    notebook = run(read(path), path.parent)
    assert all("to do" in shown(cell) for cell in starting(notebook, "check(")), path
    assert all("still needs" in shown(cell) for cell in starting(notebook, "%%lab")), path


def run_filled(path):
    """The seconds of each exercise's check, and of the lab, and the lab's number of pictures."""
    notebook = run(fill(read(path), PLAIN_LOOPS / f"{path.stem}.py"), path.parent)
    nbformat.write(notebook, path)
    *checks, whole = starting(notebook, "check(")
    assert all("10 of 10 points, passed" in shown(cell) for cell in checks), path
    assert f"{10 * len(checks)} of {10 * len(checks)} points" in shown(whole), path
    for example, after in zip(notebook.cells, notebook.cells[1:]):
        if example.source.startswith("%%example"):
            assert f"text\n{shown(example)}```" in after.source, shown(example)
    lab = starting(notebook, "%%lab")
    drawn = sum(len(pictures(cell)) for cell in lab)
    assert drawn and not any("stopped" in shown(cell) for cell in lab), path
    return list(map(seconds, checks)), sum(map(seconds, lab)), drawn


def main(folder):
    grader("handout", "kit", "--notebooks", folder=folder)
    paths = [folder / "kit" / "notebooks" / f"{module}.ipynb" for module in MODULES]
    for path in paths:
        run_untouched(path)
    print("Untouched, all nine show 'to do', with no traceback. Filled in:")
    print("module       checks  median ms  slowest ms  lab s  pictures")
    every = []
    for path in paths:
        checks, lab, drawn = run_filled(path)
        every += checks
        times = f"{1000 * statistics.median(checks):9.0f}  {1000 * max(checks):10.0f}"
        print(f"{path.stem:12} {len(checks):6}  {times}  {lab:5.1f}  {drawn:8}", flush=True)
    quick = sum(each <= 0.2 for each in every)
    print(f"Median {1000 * statistics.median(every):.0f} ms; {quick} of {len(every)} in 200 ms.")

    shutil.copytree(folder / "kit", folder / "class" / "whole_kit")
    shutil.copytree(folder / "kit" / "notebooks", folder / "class" / "notebooks_alone")
    grader("grade", "class", "--out", "results", folder=folder)
    with open(folder / "results" / "grades.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        print(f"grader grade, {row['student']}: {row['score']}, {row['status']}")
    assert [(row["score"], row["status"]) for row in rows] == [(str(10 * len(every)), "graded")] * 2


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this new folder")
    with tempfile.TemporaryDirectory() as scratch:
        chosen = parser.parse_args().keep or Path(scratch, "run")
        chosen.mkdir()
        main(chosen.resolve())
