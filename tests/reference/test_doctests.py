"""The examples in the docstrings and in the library's manual give what they say."""

import doctest
import importlib
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest

import reference

ROOT = Path(__file__).parents[2]
MODULES = [
    m.name
    for m in pkgutil.walk_packages(reference.__path__, "reference.")
    if m.name != "reference.plots"
]


@pytest.mark.parametrize("name", MODULES)
def test_docstring_examples(name):
    assert doctest.testmod(importlib.import_module(name)).failed == 0


def test_manual_examples():
    result = doctest.testfile(
        str(ROOT / "docs/library.md"), module_relative=False, encoding="utf-8"
    )
    assert result.attempted > 5
    assert result.failed == 0


def test_library_runs_without_site_packages_or_slow_imports():
    program = (
        "import sys; from reference import *; import reference.tuning, reference.splits;"
        "LogisticRegression(l2=1).fit([[0], [1]], [0, 1]).summary();"
        "print(sorted({'typing', 'inspect', 'dataclasses', 'statistics'} & set(sys.modules)))"
    )
    command = [sys.executable, "-S", "-c", program]
    assert subprocess.check_output(command, cwd=ROOT, text=True) == "[]\n"


def test_the_solutions_load_nothing_of_the_library():
    program = (
        "import sys, reference.classifiers, reference.linear, reference.multinomial;"
        "print([name for name in sys.modules if 'library' in name])"
    )
    command = [sys.executable, "-S", "-c", program]
    assert subprocess.check_output(command, cwd=ROOT, text=True) == "[]\n"
