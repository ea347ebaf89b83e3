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


@pytest.fixture(scope="session")
def runner(course):
    with Runner(Banks(course), search=False) as runner:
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
