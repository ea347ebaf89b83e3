"""Time each bundle of the whole course, and compare its scores with those of `grader grade`.

python -m benchmarks.bundles            right, buggy, empty, hostile and notebook submissions
python -m benchmarks.bundles --hangs    sleepers, under Gradescope's real deadline (9 minutes)
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from benchmarks.timing import cpu_used
from grader.course.course import Course
from tests.platforms import samples
from tests.platforms.hosts import HOSTS, Gradescope, grades_in

SLEEPER = "\ndef {name}(*arguments, **options):\n    __import__('time').sleep(10_000)\n"


@contextmanager
def timed(label: str) -> Iterator[None]:
    started, before = time.monotonic(), cpu_used()
    yield
    wall, cpu = time.monotonic() - started, cpu_used() - before
    print(f"{label:<40}{wall:7.2f} s wall {cpu:7.2f} s CPU", flush=True)


def grader(home: Path, *arguments: object) -> None:
    command = [sys.executable, "-m", "grader", *map(str, arguments), "--course", str(home)]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode < 2, process.stderr


def class_scores(home: Path, folder: Path, *options: str) -> dict[str, dict[str, str]]:
    """What `grader grade` gives each submission in `folder`."""
    grader(home, "grade", folder, "--out", home / "grades", *options)
    return grades_in(home / "grades")


def compare(home: Path) -> None:
    submissions = samples.classroom(home / "class")
    without_credit = home / "without-credit"
    without_credit.mkdir()
    (without_credit / "course.toml").write_text("prerequisite_credit = false\n")
    with timed("first bundle, drawing the secret cases"):
        grader(home, "bundle", "gradescope", "--out", home / "first.zip")
    official = class_scores(home, home / "class")
    practice = class_scores(without_credit, home / "class", "--practice")
    for name, kind in HOSTS.items():
        out = home / kind.out
        with timed(f"bundle {name}"):
            grader(home, "bundle", name, "--out", out)
        size = sum(path.stat().st_size for path in [out, *out.rglob("*")] if path.is_file())
        print(f"  {size / 1e6:.1f} MB")
        with timed("  set-up"):
            host = kind(out, home / name)
        for student, folder in submissions.items():
            expected = host.expected_from(
                (practice if name == "classroom50" else official)[student]
            )
            with timed(f"  {student}: {sum(expected.values())} points"):
                assert host.grade(folder) == expected


def hang(home: Path) -> None:
    # These limits let every sleeper outlast its share, so that the deadline has to end it.
    (home / "course.toml").write_text("[limits]\ncpu_factor = 10\n")
    grader(home, "bundle", "gradescope", "--out", home / Gradescope.out)
    exercises = Course(home).selected

    def attempt(count: int) -> None:
        folder = samples.spoilt(home / f"hangs-{count}")
        for exercise in exercises[:count]:
            with open(folder / "assignments" / f"{exercise.module}.py", "a") as file:
                file.write(SLEEPER.format(name=exercise.name))
        host = Gradescope(home / Gradescope.out, home / f"root-{count}")
        started = time.monotonic()
        scores = host.grade(folder)
        others = {exercise.name: scores[exercise.id] for exercise in exercises[count:]}
        print(f"{count} hang: results after {time.monotonic() - started:.1f} s; others: {others}")

    with ThreadPoolExecutor() as pool:
        list(pool.map(attempt, (len(exercises), len(exercises) - 10)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--hangs", action="store_true")
    job = hang if parser.parse_args().hangs else compare
    with tempfile.TemporaryDirectory() as scratch:
        job(Path(scratch))
