import pytest

from grader.course.banks import Banks
from grader.course.course import Course
from grader.runner import Runner
from grader.sandbox.launcher import Sandbox
from tests.robustness.kit import COURSE


@pytest.fixture(scope="session")
def small():
    """A runner for the small course."""
    with Runner(Banks(Course(COURSE)), search=False) as runner:
        yield runner


@pytest.fixture(scope="session")
def forkless(small):
    with Runner(small.banks, search=False, sandbox=Sandbox(memory_mb=256, fork=False)) as runner:
        yield runner
