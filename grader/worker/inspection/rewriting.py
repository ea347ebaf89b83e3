"""Build a function anew with edits in it.

Compiling takes far longer than a small call does. So hundreds of edits are compiled into the
function at once, each behind a switch, and trying one, or a pair, only sets global variables.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from functools import cache
from typing import Any

from .edits import AFTER, BEFORE, REPLACE, Change, Edit, is_inert
from .source import COMPREHENSIONS, LOOPS, Routine

# No program can spell these names, so none can clash with them.
SPEND = "<spend>"
_NOWHERE: dict[str, Any] = {"lineno": 1, "col_offset": 0}
_LOAD = ast.Load()
_UNWATCHED = frozenset({"decorator_list", "returns", "annotation"})


def switches(number: int, edit: Edit) -> list[str]:
    """The global variables that turn an edit on: its own, and one for each node that it changes."""
    return [f"<edit {number}>", *(_gate(change.node) for change in edit.changes)]


def _gate(node: Any) -> str:
    return f"<node {id(node)}>"


def switched(function: Routine, edits: dict[int, Edit]) -> ast.Module:
    """The function with each edit behind its switch. Its loops and calls report their work."""
    return _module(function, _Switched(edits).copy(function.node))


def edited(function: Routine, edits: list[Edit]) -> str:
    """The source of the function with these edits made, in Python's own layout."""
    module = _module(function, _Edited(dict(enumerate(edits))).copy(function.node))
    for node in ast.walk(module):
        if isinstance(node, ast.comprehension):  # an edit takes a filter away by making it True
            node.ifs = [each for each in node.ifs if getattr(each, "value", None) is not True]
    return ast.unparse(ast.fix_missing_locations(module))


def _module(function: Routine, node: Any) -> ast.Module:
    node.decorator_list = []
    statement = ast.copy_location(ast.Expr(node), node) if isinstance(node, ast.Lambda) else node
    if function.owner:  # for `super()`, and for names that start with two underscores
        owner: Any = ast.parse(f"class {function.owner.rpartition('.')[2]}: pass").body[0]
        owner.body, statement = [statement], owner
    return ast.Module([statement], [])


class _Edited:
    def __init__(self, edits: dict[int, Edit]) -> None:
        self.changes: dict[Any, list[tuple[int, Change]]] = defaultdict(list)
        for number, edit in edits.items():
            for change in edit.changes:
                self.changes[change.node].append((number, change))

    def copy(self, node: Any) -> Any:
        """The node, with the changes to its parts but not those to itself."""
        fields = {}
        for name, value in ast.iter_fields(node):
            if name in _UNWATCHED:
                pass
            elif type(value) is not list:
                value = self._part(value)
            elif value and isinstance(value[0], ast.stmt):
                block = [new for old in value for new in self._statements(old)]
                value = block or ([] if name == "orelse" else [ast.Pass(**_NOWHERE)])
            else:
                value = list(map(self._part, value))
            fields[name] = value
        return ast.copy_location(type(node)(**fields), node)

    def _part(self, node: Any) -> Any:
        if not isinstance(node, ast.AST) or not node._fields:
            return node
        if node in self.changes:
            return self._expression(node)
        return node if isinstance(node, (ast.Name, ast.Constant)) else self.copy(node)

    def _expression(self, node: Any) -> Any:
        return self._new(self.changes[node][0][1])

    def _statements(self, node: Any) -> list[Any]:
        parts: dict[str, list[Any]] = {BEFORE: [], REPLACE: [self.copy(node)], AFTER: []}
        for _, change in self.changes.get(node, ()):
            kept = [] if change.where == REPLACE else parts[change.where]
            parts[change.where] = kept + self._new(change)
        whole = parts[BEFORE] + parts[REPLACE] + parts[AFTER]
        return [
            each
            for each in whole
            if isinstance(each, ast.Global | ast.Nonlocal) or not is_inert(each)
        ]

    def _new(self, change: Change) -> Any:
        if not isinstance(change.new, str):
            # Its own statements stay as they are: a new `break`, say, might lose its loop.
            inner = {
                node: each for node, each in self.changes.items() if isinstance(node, ast.expr)
            }
            every, self.changes = self.changes, inner
            moved = self.copy(change.new)
            self.changes = every
            return [moved]
        new = _parsed(change.new, isinstance(change.node, ast.stmt))
        if "for " not in change.new and "while " not in change.new:
            return new
        return list(map(self.copy, new)) if type(new) is list else self.copy(new)


class _Switched(_Edited):
    def copy(self, node: Any) -> Any:
        new = super().copy(node)
        if isinstance(node, (*LOOPS, ast.FunctionDef)):
            first = next((each for each in node.body if not is_inert(each)), node.body[0])
            new.body.insert(0, ast.copy_location(ast.Expr(_spending(node, first)), first))
        elif isinstance(node, COMPREHENSIONS):
            for generator in new.generators:
                generator.ifs.insert(0, _spending(node, node))
        elif isinstance(node, ast.Lambda):
            both = ast.BoolOp(ast.And(), [_spending(node, node), new.body])
            new.body = ast.copy_location(both, node)
        return new

    def _expression(self, node: Any) -> Any:
        *others, (_, last) = self.changes[node]
        choice = self._new(last)
        for number, change in others:
            choice = ast.IfExp(_name(f"<edit {number}>"), self._new(change), choice, **_NOWHERE)
        return ast.IfExp(_name(_gate(node)), choice, self.copy(node), **_NOWHERE)

    def _statements(self, node: Any) -> list[Any]:
        parts: dict[str, list[Any]] = {BEFORE: [], REPLACE: [self.copy(node)], AFTER: []}
        for number, change in self.changes.get(node, ()):
            body = self._new(change) or [ast.Pass(**_NOWHERE)]
            otherwise = parts[REPLACE] if change.where == REPLACE else []
            choice = ast.If(_name(f"<edit {number}>"), body, otherwise, **_NOWHERE)
            parts[change.where] = [choice] if otherwise else [*parts[change.where], choice]
        return parts[BEFORE] + parts[REPLACE] + parts[AFTER]


@cache
def _parsed(text: str, is_statement: bool) -> Any:
    try:
        return ast.parse(text).body if is_statement else ast.parse(f"({text})", mode="eval").body
    except SyntaxError:  # such as `*xs` taken out of its list; it must not spoil the other edits
        return _parsed("1 / 0", is_statement)


def _name(name: str) -> ast.Name:
    return ast.Name(name, _LOAD, **_NOWHERE)


def _spending(node: Any, at: Any) -> ast.Call:
    """A call that reports one pass through `node`, and is true."""
    where: dict[str, Any] = {"lineno": at.lineno, "col_offset": at.col_offset}
    return ast.Call(
        ast.Name(SPEND, _LOAD, **where), [ast.Constant(_size(node), **where)], [], **where
    )


@cache
def _size(node: ast.AST) -> int:
    """The nodes that one pass runs. Inner loops report for themselves."""
    inner = (each for each in ast.iter_child_nodes(node) if each._fields)
    return 1 + sum(5 if isinstance(each, LOOPS + COMPREHENSIONS) else _size(each) for each in inner)
