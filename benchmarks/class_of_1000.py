"""Grade a generated class with planted scores: python -m benchmarks.class_of_1000 [STUDENTS]

Checks every score, kills a run half way and resumes it, and measures memory, the gain from a
second core, and what each student costs beyond `Runner.grade`. Linux only. Exits 1 if a score
differs from the planted one, or the resumed run's grades.csv from the unbroken run's.
"""

import contextlib
import csv
import io
import json
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from benchmarks.timing import cpu_used
from grader import cli
from grader.classroom.batch import Marker
from grader.runner import Runner

COURSE = """
partial_credit = false  # so that each planted score is plain

[homeworks.hw]
exercises = ["accuracy", "error_rate", "precision"]
points = { accuracy = 1, error_rate = 2, precision = 4 }
limits = { cpu_factor = 0.1, top_level_seconds = 0.2, memory_mb = 128 }
"""
RIGHT = {
    "accuracy": "return sum(a == b for a, b in zip(t, p)) / len(t)",
    "error_rate": "return sum(a != b for a, b in zip(t, p)) / len(t)",
    "precision": "return sum(a * b for a, b in zip(t, p)) / (sum(p) or 1)",
}
WRONG = {  # with how often each is planted
    "return sum(a * b for a, b in zip(t, p)) / (sum(t) or 1)": 8,
    "return sum(a == b for a, b in zip(t, p))": 8,
    "return sum(p) / (len(t) + 3)": 4,
    "raise NotImplementedError": 8,
    "return t[len(t)]": 4,
    "return (t": 2,
    "print('x' * 1000)": 1,
    "while True: pass": 1,
    "import os; os._exit(0)": 1,
    "raise SystemExit": 1,
    "return [0] * 10**9": 1,
    "return {name}(t, p)": 1,
}


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    main_megabytes: float
    pool_megabytes: float  # the largest of the grading processes, without student code


def plant(folder: Path, count: int) -> dict[str, str]:
    """Writes the class, and returns the score that each student must get."""
    folder.mkdir()
    planted = {}
    for number in range(count):
        rng, student = random.Random(number), f"student-{number:04}"
        source, score = f"# {student}\n", 0
        for position, (name, body) in enumerate(RIGHT.items()):
            if rng.random() < 0.25:
                body = rng.choices(list(WRONG), list(WRONG.values()))[0].format(name=name)
            else:
                score += 2**position
            source += f"def {name}(t, p):\n    {body}\n\n"
        if rng.random() < 0.01:
            source += "while True: pass\n"
        is_readable = hand_in(folder / student, source, rng)
        planted[student] = str(score) if is_readable else ""
    return planted


def hand_in(path: Path, source: str, rng: random.Random) -> bool:
    form = rng.choices(["folder", "clone", "zip", "notebook", "damaged"], [40, 25, 20, 13, 2])[0]
    if form == "zip":
        with zipfile.ZipFile(path.with_suffix(".zip"), "w") as archive:
            archive.writestr("hw/metrics.py", "\ufeff" + source.replace("\n", "\r\n"))
    elif form == "notebook":
        cells = [{"cell_type": "code", "source": part} for part in source.split("\n\n")]
        path.with_suffix(".ipynb").write_text(json.dumps({"nbformat": 4, "cells": cells}))
    elif form == "damaged":
        path.with_suffix(".zip").write_bytes(rng.randbytes(200))
    else:
        home = path / "assignments" if form == "clone" else path
        home.mkdir(parents=True)
        (home / "metrics.py").write_text(source)
    return form != "damaged"


def arguments(work: Path, out: Path, jobs: int) -> list[str]:
    options = ["--out", out, "--course", work.parent, "--homework", "hw", "--jobs", jobs]
    return ["grade", str(work), *map(str, options)]


def grade(work: Path, out: Path, jobs: int = 2, kill_after: int = 0) -> Run:
    command = [sys.executable, "-m", "grader", *arguments(work, out, jobs)]
    started, cpu_before = time.monotonic(), cpu_used(own=False)
    peaks: dict[int, float] = {}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as main:
        while main.poll() is None:
            with contextlib.suppress(OSError, IndexError):  # a process has just ended
                children = Path(f"/proc/{main.pid}/task/{main.pid}/children").read_text().split()
                peaks |= {pid: peak_megabytes(pid) for pid in (main.pid, *map(int, children))}
            if kill_after and len(list(out.glob("students/*.json"))) >= kill_after:
                main.kill()
            time.sleep(0.05)
    seconds, cpu = time.monotonic() - started, cpu_used(own=False) - cpu_before
    return Run(seconds, cpu, peaks.pop(main.pid, 0), max(peaks.values(), default=0))


def peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def overhead(work: Path, out: Path) -> float:
    """Median CPU milliseconds for a student, less those within `Runner.grade`."""
    spent = [0.0]

    def timed(method: Any, sign: int) -> Any:
        def call(*args: Any) -> Any:
            if sign > 0:
                spent.append(0)
            started = cpu_used()
            result = method(*args)
            spent[-1] += sign * (cpu_used() - started)
            return result

        return call

    with (
        patch.object(Marker, "_mark", timed(Marker._mark, 1)),
        patch.object(Runner, "grade", timed(Runner.grade, -1)),
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        cli.main(arguments(work, out, jobs=1))
    return 1000 * sorted(spent)[len(spent) // 2]


def main(root: Path, count: int) -> bool:
    (root / "course.toml").write_text(COURSE)
    small, large = root / "small", root / "large"
    plant(small, count // 10)
    planted = plant(large, count)
    grade(small, root / "warm")  # draws the banks
    runs = {
        f"{count // 10}, 2 jobs": grade(small, root / "few"),
        f"{count}, 2 jobs": (two := grade(large, root / "two")),
        f"{count}, 1 job": (one := grade(large, root / "one", jobs=1)),
        f"{count}, unchanged": grade(large, root / "two"),
    }
    print(f"{'students':<18}{'wall s':>8}{'CPU s':>8}{'main MB':>9}{'child MB':>9}")
    for label, run in runs.items():
        print("{:<18}{:8.1f}{:8.1f}{:9.1f}{:9.1f}".format(label, *run))
    print(f"Two jobs give {one.seconds / two.seconds:.2f} times the throughput of one.")
    print(f"A student costs {overhead(small, root / 'timed'):.2f} ms of CPU beyond Runner.grade.")

    grades = (root / "two" / "grades.csv").read_text()
    scores = {row["student"]: row["score"] for row in csv.DictReader(io.StringIO(grades))}
    print(f"As planted: {len(scores.items() & planted.items())} of {count} scores.")
    grade(large, root / "killed", kill_after=count // 2)
    done = len(list(root.glob("killed/students/*.json")))
    grade(large, root / "killed")
    same = all((root / out / "grades.csv").read_text() == grades for out in ("one", "killed"))
    print(f"Killed after {done} and resumed, and with one job: the same grades.csv: {same}.")
    return scores == planted and same and done < count


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 1000))
