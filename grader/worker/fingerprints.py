"""Tell whether two files hold the same code, whatever their comments, layout and format."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterable, Sequence

from .syntax import is_idle, names_from_outside, names_read
from .wanted import attributes_wanted

_ACTIONS = (ast.Assign, ast.For, ast.With)


def fingerprints(bindings: dict[str, Sequence[ast.stmt | str]]) -> dict[str, int]:
    """For each name, a hash of the statements that bind it and all that those use.

    A statement that does not compile is given as its text. Every worker hashes alike.
    """
    parsed = {node for nodes in bindings.values() for node in nodes if not isinstance(node, str)}
    called = {name for name, wanted in attributes_wanted(parsed).items() if "__call__" in wanted}
    bindings = {  # the loader undoes `sum = 0`
        name: nodes
        for name, nodes in bindings.items()
        if not (name in called and hasattr(builtins, name) and isinstance(nodes[0], _ACTIONS))
    }
    texts = {name: "\n".join(map(_text, nodes)) for name, nodes in bindings.items()}
    uses = {name: _names_used(nodes) & bindings.keys() for name, nodes in bindings.items()}
    found = {}
    for name in bindings:
        reached, waiting = {name}, [name]
        while waiting:
            new = uses[waiting.pop()] - reached
            reached |= new
            waiting += new
        found[name] = hash(tuple(texts[each] for each in sorted(reached)))
    return found


def _names_used(nodes: Iterable[ast.stmt | str]) -> set[str]:
    names = set[str]()
    for node in nodes:
        if not isinstance(node, str):
            names |= names_read(node) if isinstance(node, ast.Assign) else names_from_outside(node)
    return names


def _text(node: ast.stmt | str) -> str:
    if isinstance(node, str):
        return node.strip()
    if isinstance(node, ast.ImportFrom):  # the same file is reached in many ways
        return f"{(node.module or '').rpartition('.')[2]} {node.names[0].name}"
    for each in ast.walk(node):
        if isinstance(body := getattr(each, "body", None), list):
            body[:] = [line for line in body if isinstance(line, ast.Return) or not is_idle(line)]
    # Not `ast.dump`, which a deep tree would exhaust.
    return ascii(
        [(type(n).__name__, [_plain(v) for _, v in ast.iter_fields(n)]) for n in ast.walk(node)]
    )


def _plain(value: object) -> object:
    if isinstance(value, list):
        return list(map(_plain, value))
    return hex(value) if type(value) is int else 0 if isinstance(value, ast.AST) else value
