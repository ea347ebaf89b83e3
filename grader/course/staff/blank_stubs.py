"""Whether a stub is still blank. `verify` and `handout` ask the same question."""

import ast
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from grader.course.course import Course
from grader.worker.parsing import parses


def filled_in(path: str, data: bytes, course: Course) -> Iterator[str]:
    """Any code at all in an exercise counts, because no search finds a solution written anew."""
    exercises = course.modules.get(PurePosixPath(path).stem, [])
    private = {file.parent.name for file in course.solutions.values()}
    try:
        tree = ast.parse(data)
    except (SyntaxError, ValueError) as error:
        yield f"{path} cannot be searched, because it is not valid Python: {error}."
        return
    for number, line in enumerate(data.splitlines() if exercises else (), 1):
        commented = re.match(rb"\s*#[#\s]*(return\b.+)", line)
        if commented and parses(commented[1].decode(errors="replace")):
            yield f"{path}:{number} holds an answer that is commented out."
    for node in tree.body:
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            if node.name in exercises and not is_blank(node):
                yield (
                    f"{path}:{node.lineno}: the stub of `{node.name}` is filled in. To give "
                    "students code, put it in a file of its own, and list that in `helpers`."
                )
            continue
        for inner in ast.walk(node):
            stored = isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store)
            name = getattr(inner, "id" if stored else "name", None)
            if name in exercises:
                yield f"{path}:{node.lineno}: the stub of `{name}` is replaced."
        if isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] in private:
            yield f"{path}:{node.lineno} imports from the solutions."


def is_blank(node: ast.stmt) -> bool:
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
        return all(map(is_blank, node.body))
    if isinstance(node, (ast.Expr, ast.Return, ast.AnnAssign)):
        return node.value is None or isinstance(node.value, ast.Constant)
    return isinstance(node, (ast.Raise, ast.Pass))
