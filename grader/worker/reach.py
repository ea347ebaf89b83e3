"""What a file imports, and what can be reached from a start by following any kind of link."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)

_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


def reachable(start: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The start and all that it leads to, each once, nearest first."""
    found = list(dict.fromkeys(start))
    seen = set(found)
    for node in found:
        for other in neighbours(node):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def statements_in(tree: ast.AST) -> list[ast.AST]:
    """Itself and each statement inside. Without the expressions, it is far quicker than a walk."""
    return reachable([tree], lambda node: [s for f in _BLOCKS for s in getattr(node, f, ())])


def imports_of(source: str | bytes | ast.AST) -> list[str]:
    """Each dotted name that the code may import, in functions too. Raises `SyntaxError`.

    `from .a import b` gives `.a` and `.a.b`, since `b` may be a module. Text is parsed in this
    process, so a student's belongs in a worker.
    """
    names = []
    for node in statements_in(source if isinstance(source, ast.AST) else ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            parent = "." * node.level + (node.module or "")
            inside = f"{parent}." if node.module else parent
            names += [parent, *(inside + each.name for each in node.names if each.name != "*")]
    return list(dict.fromkeys(names))
