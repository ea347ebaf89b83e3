import pytest

from grader.sandbox.launcher import Sandbox
from tests.robustness.kit import COURSE


@pytest.fixture(scope="session")
def small(open_runner):
    """A runner for the small course."""
    with open_runner(COURSE, search=False) as runner:
        yield runner


@pytest.fixture(scope="session")
def forkless(open_runner, small):
    with open_runner(
        small.course, search=False, sandbox=Sandbox(memory_mb=256, fork=False)
    ) as runner:
        yield runner
