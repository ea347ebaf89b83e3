"""Time whole commands, counting the CPU of every process that they start."""

import compileall
import os
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOLUTION = ROOT / "tests" / "submissions" / "quick"
PROGRAMS = Path(sys.executable).parent


def compile_as_installed():
    """pip compiles what it installs, but not a checkout."""
    for package in ("grader", "reference"):
        compileall.compile_dir(ROOT / package, quiet=1)


def cpu_used(own=True):
    """Seconds so far: those of every child process that has ended, and this process's own."""
    whose = [resource.RUSAGE_CHILDREN, resource.RUSAGE_SELF] if own else [resource.RUSAGE_CHILDREN]
    usages = map(resource.getrusage, whose)
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def measure(*command, folder, code=0, runs=5, before=None, says="", **environment):
    """The least CPU time and the least wall time of some runs, each of which must end as said."""
    times = []
    for _ in range(runs):
        if before:
            before()
        cpu, wall = cpu_used(), time.perf_counter()
        done = subprocess.run(
            [PROGRAMS / command[0], *map(str, command[1:])],
            cwd=folder,
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
        times.append((cpu_used() - cpu, time.perf_counter() - wall))
        if done.returncode != code or says not in done.stdout:
            sys.exit(f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return tuple(map(min, zip(*times)))


def copy_of_solution(folder, appended, solution=SOLUTION):
    shutil.copytree(solution, folder, ignore=shutil.ignore_patterns("__pycache__"))
    for module, code in appended.items():
        with open(folder / f"{module}.py", "a") as file:
            file.write(f"\n{code}\n")
    return folder
