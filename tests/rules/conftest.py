import re
import shutil
from pathlib import Path

import pytest

from grader import cli


@pytest.fixture(scope="session")
def ruled(tmp_path_factory):
    """A copy of the small course that uses every rule."""
    folder = tmp_path_factory.mktemp("rules") / "course"
    ignore = shutil.ignore_patterns("__pycache__", ".grader")
    return shutil.copytree(Path(__file__).with_name("course"), folder, ignore=ignore)


@pytest.fixture
def command(capsys):
    """Runs `grader ARGUMENTS` in this process, and returns its exit code and what it printed."""

    def run(*arguments):
        code = cli.main(list(map(str, arguments)))
        return code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def own_course(tmp_path):
    """Writes a course. Its packages get names of their own, since this process imports them."""
    suffix = re.sub(r"\W", "_", tmp_path.name)

    def write(solution, definitions, stub="", module="toy", first=()):
        heading = (
            "from hypothesis import strategies as st\nfrom grader.authoring import *\n"
            f"from solutions_{suffix}.{module} import *\n"
        )
        files = {
            "course.toml": f"definitions = {[*first, f'exercises_{suffix}']}\n",
            f"exercises_{suffix}.py": heading + definitions,
            f"solutions_{suffix}/{module}.py": solution,
            f"assignments/{module}.py": stub,
        }
        for name, text in files.items():
            path = tmp_path / "course" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        return tmp_path / "course"

    return write
