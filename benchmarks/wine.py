"""Run a kit on a Windows Python under Wine, beside this one: `python -m benchmarks.wine PYTHON`.

PYTHON is a Windows python.exe. Each command runs in a folder named `my kit é`, on Python alone.
Exits 1 at the first thing that is not right. To get such a Python and set Wine up, on Debian:

    apt-get install --no-install-recommends wine wine64
    micromamba create -y -p "$PWD/win311" --platform win-64 -c conda-forge python=3.11
    mv win311/lib/python3.11/site-packages/* win311/Lib/site-packages/ && rm -r win311/lib
    export WINEPREFIX="$PWD/prefix" WINEARCH=win64 WINEDLLOVERRIDES="mscoree=;mshtml="
    wine wineboot -i && wine winecfg -v win10

Wine reports neither another process's CPU time nor a stack overflow as Windows does, so the CPU
limit and that message go untested.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pexpect

ROOT = Path(__file__).resolve().parent.parent
SOLVED = ROOT / "tests" / "submissions" / "plain_loops"
SAMPLE = ROOT / "examples" / "submission" / "metrics.py"  # some right, some wrong, one to do
ENDLESS = "def accuracy(y_true, y_pred):\n    print('counting')\n    while True: pass\n"
# Not a stack overflow, for which Wine can end the thread alone, and not the process.
CRASH = "import faulthandler\ndef accuracy(y_true, y_pred):\n    faulthandler._read_null()\n"
UP, PAGE_DOWN = "\x1b[A", "\x1b[6~"


class Student:
    def __init__(self, python: list[str], home: Path, first_kit: Path) -> None:
        self.command = [*python, "-S", "grade.py"]
        self.kit = shutil.copytree(first_kit, home / "my kit é")
        self.metrics = self.kit / "assignments" / "metrics.py"
        shutil.copy(SAMPLE, self.metrics)

    def run(self, *words: str) -> str:
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "input": ""}
        options = {"cwd": self.kit, "encoding": "utf-8", "errors": "replace", "timeout": 900}
        return subprocess.run([*self.command, *words], **pipes, **options).stdout

    def scores(self, *words: str) -> dict[str, int]:
        self.run("check", *words, "--json", "report.json")
        report = json.loads((file := self.kit / "report.json").read_bytes())
        file.unlink()
        return {exercise["id"]: exercise["score"] for exercise in report["exercises"]}


def require(what: str, holds: bool, seen: object = "") -> None:
    print("ok    " if holds else "FAILED", what, flush=True)
    if not holds:
        sys.exit(str(seen) or 1)


def compare(what: str, windows: dict[str, int], linux: dict[str, int]) -> None:
    total = f"{sum(linux.values())} points on {len(linux)} exercises"
    require(f"{what}: the same scores, {total}", windows == linux, (windows, linux))


def watch(student: Student) -> None:
    program, *arguments = [*student.command, "watch", "--only", "precision"]
    options = {"cwd": student.kit, "encoding": "utf-8", "codec_errors": "replace", "timeout": 120}
    with pexpect.spawn(program, arguments, dimensions=(40, 120), **options) as terminal:

        def shows(words: str, seconds: float = 120) -> bool:
            # Wine's console moves the cursor where it could write a space.
            pattern = r"(?:\s|\x1b\[[\d;?]*[A-Za-z])+".join(map(re.escape, words.split()))
            return terminal.expect([pattern, pexpect.TIMEOUT, pexpect.EOF], timeout=seconds) == 0

        require("watch: a verdict", shows("wrong value"), terminal.before)
        terminal.send(UP + PAGE_DOWN)
        is_calm = not shows("Hint", 3) and terminal.isalive()
        require("watch: the up arrow and Page Down do nothing", is_calm, terminal.before)
        terminal.send("h")
        require("watch: h gives a hint, and the keys are named", shows("Hint") and shows("q quit"))
        shutil.copy(SOLVED / "metrics.py", student.metrics)
        require("watch: a save is graded", shows("precision passes"), terminal.before)
        terminal.send("q")
        terminal.expect(pexpect.EOF)
        require("watch: q quits", terminal.wait() == 0)
    shutil.copy(SAMPLE, student.metrics)


def stops(student: Student) -> None:
    student.metrics.write_text(ENDLESS)
    said = student.run("check", "--only", "accuracy")
    wanted = ("still running, at metrics.py:3", "ran out of time", "(metrics.py:3)", "counting")
    require("an endless loop: its line and its prints", all(w in said for w in wanted), said)
    student.metrics.write_text(CRASH)
    said = student.run("check", "--only", "accuracy")
    require("a crash is named", "crashed Python (access violation)" in said, said)
    shutil.copy(SAMPLE, student.metrics)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, metavar="PYTHON")
    wine = ["wine", str(parser.parse_args().python.resolve())]
    os.environ |= {"LANG": "C.UTF-8", "WINEDEBUG": "-all", "TERM": "xterm"}
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        for name, only in ("first", ["--only", "metrics"]), ("nächstes kit", []):
            handout = [sys.executable, "-m", "grader", "handout", home / name, *only]
            subprocess.run(handout, cwd=home, check=True, stdout=subprocess.DEVNULL)
        os.environ.pop("GRADER_CACHE", None)  # each system's usual place is part of the trial
        windows = Student(wine, home / "windows", home / "first")
        linux = Student([sys.executable], home / "linux", home / "first")
        compare("check", windows.scores(), linux.scores())
        said = windows.run("hint", "error_rate")
        require("hint", "Hint 1" in said, said)
        watch(windows)
        stops(windows)
        said, score = windows.run("submit"), f"Score: {sum(linux.scores().values())} of 80"
        require(f"submit: {score}", score in said.splitlines()[-1], said)
        compare("its zip", linux.scores(str(windows.kit / "submission.zip")), linux.scores())
        for student in (windows, linux):
            said = student.run("update", "../../nächstes kit.zip")
            is_kept = student.metrics.read_bytes() == SAMPLE.read_bytes()
            require("update keeps the work", "up to date" in said and is_kept, said)
            for file in SOLVED.glob("*.py"):
                if file.name != SAMPLE.name:
                    shutil.copy(file, student.metrics.parent)
        compare("check after the update", windows.scores(), linux.scores())
    print(f"That took {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main()
