"""The parts that must run on the standard library alone."""

import ast
import sys

import pytest


def packages_imported(path, depth):
    """`depth` is how many dots still lead to the same package."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not 0 < node.level <= depth:
            yield "." * node.level + (node.module or "").partition(".")[0]


@pytest.mark.parametrize(
    ("folder", "exceptions"),
    [
        ("assignments", set()),
        ("grader/worker", {("arrays.py", "numpy"), ("batches.py", "numpy")}),  # if it is in use
        ("reference", {("plots.py", "matplotlib"), ("plots.py", "PIL")}),
    ],
)
def test_only_the_standard_library_is_imported(root, folder, exceptions):
    files = list((root / folder).rglob("*.py"))
    outside = {
        (path.name, name)
        for path in files
        for name in packages_imported(path, len(path.relative_to(root / folder).parts))
    }
    assert files
    assert {each for each in outside if each[1] not in sys.stdlib_module_names} == exceptions
