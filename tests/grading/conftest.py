import textwrap

import pytest

from tests.submissions.samples import answered


@pytest.fixture
def grade(runner, solution):
    """Grades some exercises of a right solution, after appending code to its modules."""

    def run(*exercises, using=runner, **appended):
        for module, code in appended.items():
            with open(solution / f"{module}.py", "a", encoding="utf-8") as file:
                file.write("\n\n" + textwrap.dedent(code) + "\n")
        return using.check(solution, *exercises or answered(using.course))

    return run
