"""Mark where code names a method that the course may forbid: `v.count` becomes `TAKEN(v.count)`.

The name alone does not tell a list's `count` from a string's or the student's own. So the value is
looked at there, if the exercise gets there, and the rest of the code runs at its usual speed.
"""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Collection, Iterable, Iterator

from .reach import reachable

TAKEN = "__taken__"


@contextlib.contextmanager
def marked(statement: ast.AST, methods: Collection[str]) -> Iterator[None]:
    """Only for the moment, since all else that reads the tree wants the student's own."""

    def mark(part: object) -> object:
        match part:
            case list():
                return list(map(mark, part))
            case ast.Attribute(_, name, ast.Load()) | ast.Call(
                ast.Name("getattr"), [_, ast.Constant(name), *_]
            ) if name in methods:
                taken = ast.copy_location(ast.Name(TAKEN, ast.Load()), part)
                return ast.copy_location(ast.Call(taken, [part], []), part)
        return part

    nodes = reachable([statement], _parts) if methods else []
    fields = [(node, *field) for node in nodes for field in ast.iter_fields(node)]
    try:
        for node, field, part in fields:
            setattr(node, field, mark(part))
        yield
    finally:
        for node, field, part in fields:
            setattr(node, field, part)


def _parts(node: ast.AST) -> Iterable[ast.AST]:
    """A `case` pattern cannot hold a call."""
    return (each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.pattern))
