"""A course's stubs: their parts, and how a replaced exercise's is laid in."""

import ast
from collections.abc import Iterator
from pathlib import Path

from grader.errors import UsageError
from grader.storage import cache_folder, digest, write_atomically

DOCSTRING = "__doc__"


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
