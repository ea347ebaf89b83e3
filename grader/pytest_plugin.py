"""Make `pytest assignments` a view of the grader.

Every pytest run in this environment loads this file, so it imports nothing more until it meets a
folder of ours.
"""

from pathlib import Path
from typing import Any

import pytest

_FOLDER = "assignments"
_STUBS = ("logistic.py", "multinomial.py", "imbalance.py")  # enough to tell it from another's


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("grader", f"grade any folder named {_FOLDER}", type="bool", default=False)
    parser.addini("grader_homework", "the homework to grade, from course.toml")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest.py among the student's files is theirs too, and no hook can refuse one."""
    manager: Any = early_config.pluginmanager
    if load := getattr(manager, "_loadconftestmodules", None):

        def load_outside(path: Path, *args: Any, **options: Any) -> None:
            folder = _submission_holding(path, early_config)
            load(folder.parent if folder else path, *args, **options)

        manager._loadconftestmodules = load_outside


@pytest.hookimpl(tryfirst=True, optionalhook=True)
def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if _submission_holding(path, parent.config) != path:
        return None
    from grader.workloop.pytest_nodes import WorkFolder

    return WorkFolder.from_parent(parent, path=path)


def _submission_holding(path: Path, config: pytest.Config) -> Path | None:
    folders = (each for each in (path, *path.parents) if each.name == _FOLDER)
    return next((folder for folder in folders if _is_ours(folder, config)), None)


def _is_ours(folder: Path, config: pytest.Config) -> bool:
    """Whether it was asked for, lies beside this engine, or holds the built-in course."""
    is_beside = (folder.parent / "grader" / "pytest_plugin.py").is_file()
    return config.getini("grader") or is_beside or all((folder / n).is_file() for n in _STUBS)
