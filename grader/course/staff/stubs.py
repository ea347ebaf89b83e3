"""A course's stubs: whether they are still blank, and how a replaced exercise's is laid in."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from grader.course.course import Course
from grader.errors import UsageError
from grader.storage import cache_folder, digest, write_atomically
from grader.worker.parsing import parses
from grader.worker.reach import imports_of
from grader.worker.syntax import bound_names

DOCSTRING = "__doc__"


def filled_in(path: str, data: bytes, course: Course) -> Iterator[str]:
    """Any code at all in an exercise counts, because no search finds a solution written anew."""
    exercises = set(course.modules.get(PurePosixPath(path).stem, []))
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
        if private.intersection(name.lstrip(".").partition(".")[0] for name in imports_of(node)):
            yield f"{path}:{node.lineno} imports from the solutions."
        if not isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            named = {*bound_names(node), *(getattr(each, "name", "") for each in ast.walk(node))}
            for name in sorted(named & exercises):
                yield f"{path}:{node.lineno}: the stub of `{name}` is replaced."
        elif node.name in exercises and not is_blank(node):
            yield (
                f"{path}:{node.lineno}: the stub of `{node.name}` is filled in. To give "
                "students code, put it in a file of its own, and list that in `helpers`."
            )


def is_blank(node: ast.stmt) -> bool:
    """Unlike the outline's `is_stub`, this counts the code below a `raise`: students read it."""
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
        return all(map(is_blank, node.body))
    if isinstance(node, (ast.Expr, ast.Return, ast.AnnAssign)):
        return node.value is None or isinstance(node.value, ast.Constant)
    return isinstance(node, (ast.Raise, ast.Pass))


def sections_of(stub: str) -> Iterator[tuple[str, str]]:
    """Each top-level statement's name, if it has one, and its text with the comments before it."""
    tree, lines, start = ast.parse(stub), stub.split("\n"), 0
    for node in tree.body:
        end = node.end_lineno or start
        while end < len(lines) and lines[end].startswith((" ", "\t")):  # its last comments
            end += 1
        end = len(lines) if node is tree.body[-1] else end
        is_docstring = node is tree.body[0] and ast.get_docstring(tree) is not None
        yield DOCSTRING if is_docstring else getattr(node, "name", ""), "\n".join(lines[start:end])
        start = end


def merged(own: Path, built_in: Path, names: list[str], replaced: list[str]) -> Path:
    """A file with a stub for each of `names`. Where `own` has them all, it is that file."""
    ours = _by_name(own) if own.exists() else {}
    if missing := [name for name in replaced if name not in ours]:
        raise UsageError(f"`{missing[0]}` is replaced, so it needs a new stub in {own}.")
    if ours.keys() >= set(names):
        return own
    usual = _by_name(built_in)
    order = dict.fromkeys([DOCSTRING, *(key for key in ours if key not in usual), *usual])
    text = "\n\n\n".join(filter(None, map((usual | ours).get, order))) + "\n"
    path = cache_folder() / "stubs" / digest(text) / own.name
    if not path.exists():
        write_atomically(path, text)
    return path


def _by_name(file: Path) -> dict[str, str]:
    try:
        sections = list(sections_of(file.read_text(encoding="utf-8-sig")))
    except (SyntaxError, ValueError) as error:
        raise UsageError(f"{file} is not valid Python in UTF-8: {error}.") from None
    return {name or text.strip("\n"): text.strip("\n") for name, text in sections}
