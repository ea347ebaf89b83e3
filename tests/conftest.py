"""Fixtures for the whole suite."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis.internal.conjecture import providers

from grader.course.banks import Banks
from grader.course.course import Course
from grader.runner import Runner
from grader.submission.files import Files

ROOT = Path(__file__).parent.parent

# Or the suite's deliberate failures would annotate this repository's own workflow runs.
os.environ.pop("GITHUB_ACTIONS", None)
# Or a seeded test's inputs would depend on which modules its process happens to have imported.
providers._get_local_constants = providers.Constants
# Forked helpers, which draw banks and grade classes, end without saving their coverage.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: sys.settrace(None))


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def course():
    return Course(ROOT)


class TextRunner(Runner):
    def check(self, files, *names):
        """Grades a folder, or texts by file name, on the named exercises or modules, or on all."""
        if not isinstance(files, Path):
            files = Files.of({name: _as_bytes(text) for name, text in files.items()})
        chosen = [exercise for name in names for exercise in self.course.find(name)]
        return self.grade(files, chosen or None)


def _as_bytes(text):
    return text if isinstance(text, bytes) else text.encode()


@pytest.fixture(scope="session")
def open_runner():
    """The one way in which tests make a runner: for a course or its folder, in a `with`."""

    def open_runner(course=ROOT, *, only=(), official=False, seed=0, **options):
        if not isinstance(course, Course):
            course = Course(course, only=only)
        return TextRunner(Banks(course, seed, official), **options)

    return open_runner


@pytest.fixture(scope="session")
def runner(open_runner, course):
    with open_runner(course, search=False) as runner:
        yield runner


@pytest.fixture
def solution(tmp_path):
    """A folder holding a full right solution, for a test to spoil."""
    source = ROOT / "tests" / "submissions" / "plain_loops"
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(source, tmp_path / "assignments", ignore=ignore)


@pytest.fixture(scope="session")
def cli():
    """Runs `grader ARGUMENTS` in a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "grader", *map(str, arguments)]
        defaults = {"capture_output": True, "encoding": "utf-8", "timeout": 240, "cwd": ROOT}
        return subprocess.run(command, **defaults | options)

    return run
