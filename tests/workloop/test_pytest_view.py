import os
import subprocess
import sys

import pytest


def run_pytest(folder, *arguments):
    """With our plugin alone, since the others take a second to load."""
    command = [sys.executable, "-P", "-m", "pytest", "-p", "grader.pytest_plugin", "-q", *arguments]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 120}
    return subprocess.run(command, cwd=folder, env=environment, **options).stdout


def test_the_plugin_is_installed(pytestconfig):
    assert pytestconfig.pluginmanager.get_plugin("grader").__name__ == "grader.pytest_plugin"


def test_every_exercise_is_a_test(project, course):
    lines = run_pytest(project.path, "assignments", "--collect-only").splitlines()
    ids = [f"assignments/{exercise.module}.py::{exercise.name}" for exercise in course.selected]
    assert [line for line in lines if "::" in line] == ids


def test_messages_and_selection(project, cli):
    project.save(project.right.replace(">", ">="))
    output = run_pytest(project.path, "assignments/linear.py::linear_classify")
    report = cli("check", "--only", "linear_classify", cwd=project.path).stdout
    message = report.split("of 10\n")[-1].split("\n\nNext")[0]
    assert "hint:" in message and message in output and "1 failed" in output
    project.save(project.right)
    assert "1 passed" in run_pytest(project.path, "assignments", "--lf")
    output = run_pytest(project.path, "assignments", "-x", "-k", "fit_least or one_vs_rest")
    assert "fit_least_squares is still to do" in output and "1 failed" in output


@pytest.mark.parametrize(
    "inside, arguments",
    [
        ("", ["--doctest-modules", "-k", "linear_classify"]),
        ("", ["--doctest-modules", "assignments/linear.py", "-k", "linear_classify"]),
        ("assignments", ["-k", "linear_classify"]),
    ],
)
def test_pytest_imports_none_of_the_students_files(project, tmp_path, inside, arguments):
    trace = tmp_path / "imported"
    telltale = f"import sys\nif 'pytest' in sys.modules:\n    open({str(trace)!r}, 'w')\n"
    project.save(project.right)
    for name in ("__init__.py", "conftest.py", "test_mine.py", "linear.py", "tests/conftest.py"):
        (project.assignments / name).parent.mkdir(exist_ok=True)
        with open(project.assignments / name, "a") as file:
            file.write(telltale)
    assert "1 passed" in run_pytest(project.path / inside, *arguments)
    assert not trace.exists()


def test_another_projects_assignments_are_left_alone(tmp_path):
    folder = tmp_path / "assignments"
    folder.mkdir()
    (folder / "__init__.py").touch()
    (folder / "conftest.py").write_text("import pytest\n@pytest.fixture\ndef mine(): return 1\n")
    (folder / "test_theirs.py").write_text(
        "import sys\n"
        "def test_it(mine):\n"
        "    ours = {name for name in sys.modules if name.startswith('grader.')}\n"
        "    assert ours == {'grader.pytest_plugin'}\n"
    )
    assert "1 passed" in run_pytest(tmp_path, "assignments")
