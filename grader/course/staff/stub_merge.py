"""Lay the stubs of replaced exercises over the built-in stub of their module."""

import ast
from pathlib import Path

from grader.errors import UsageError
from grader.storage import cache_folder, digest, write_atomically


def merged(own: Path, built_in: Path, names: list[str], replaced: list[str]) -> Path:
    """A file with a stub for each of `names`. Where `own` has them all, it is that file."""
    ours = _parts_of(own) if own.exists() else {}
    if missing := [name for name in replaced if name not in ours]:
        raise UsageError(f"`{missing[0]}` is replaced, so it needs a new stub in {own}.")
    if ours.keys() >= set(names):
        return own
    usual = _parts_of(built_in)
    heading = [ours.get("docstring:") or usual.get("docstring:", "")]
    others = [text for key, text in ours.items() if key not in usual and key != "docstring:"]
    rest = [ours.get(key, text) for key, text in usual.items() if key != "docstring:"]
    text = "\n\n\n".join(filter(None, [*heading, *others, *rest])) + "\n"
    path = cache_folder() / "stubs" / digest(text) / own.name
    if not path.exists():
        write_atomically(path, text)
    return path


def _parts_of(file: Path) -> dict[str, str]:
    """Each top-level statement, with the comments above it. A definition is keyed by its name."""
    try:
        text = file.read_text(encoding="utf-8-sig")
        tree = ast.parse(text)
    except (SyntaxError, ValueError) as error:
        raise UsageError(f"{file} is not valid Python in UTF-8: {error}.") from None
    lines, start = text.split("\n"), 0
    parts: dict[str, str] = {}
    for node in tree.body:
        source = "\n".join(lines[start : node.end_lineno]).strip("\n")
        is_docstring = not parts and ast.get_docstring(tree) is not None
        parts["docstring:" if is_docstring else getattr(node, "name", source)] = source
        start = node.end_lineno or start
    return parts
