"""The syntax of the functions that an exercise can reach."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from ..location import Location
from ..parsing import statements
from ..reach import reachable
from ..syntax import docstring_lines, first_line, names_in_code
from .functions import student_functions

MAX_FUNCTIONS = 30

LOOPS = (ast.For, ast.While)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp)
_ATOMS = (ast.Name, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.ListComp)
_NOT_CODE = frozenset({"annotation", "returns", "decorator_list", "pattern", "ctx", "op", "ops"})


class Routine:
    """One function's tree and text. `shapes` is filled in by watching it run."""

    def __init__(self, live: FunctionType, node: Any, lines: list[bytes]) -> None:
        self.live: Any = live
        self.code = live.__code__
        self.node = node
        self.lines = lines
        self.owner, _, self.name = self.code.co_qualname.rpartition(".")
        self.shapes: dict[str, str] = {}
        self.has_arrays = False
        self.is_shared = False  # a helper that another exercise calls too
        self.parents: dict[ast.AST, Any] = {}
        self.nodes: list[Any] = []  # parents first, and otherwise as written
        for child in node.body if isinstance(node.body, list) else [node.body]:
            self._add(child, node)

    def _add(self, node: ast.AST, parent: ast.AST) -> None:
        self.parents[node] = parent
        self.nodes.append(node)
        if not isinstance(node, ast.JoinedStr):
            for child in children(node):
                self._add(child, node)

    @cached_property
    def parameters(self) -> list[str]:
        arguments = self.node.args
        return [each.arg for each in arguments.posonlyargs + arguments.args + arguments.kwonlyargs]

    def ancestors(self, node: ast.AST) -> Iterator[Any]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def text(self, node: Any) -> str:
        lines = self.lines[node.lineno - 1 : node.end_lineno]
        lines[-1] = lines[-1][: node.end_col_offset]
        return b"\n".join(lines)[node.col_offset :].decode()

    def atom(self, node: Any) -> str:
        """The text, in brackets unless it can stand beside any operator."""
        return self.text(node) if isinstance(node, _ATOMS) else f"({self.text(node)})"

    def location(self, line: int) -> Location:
        return Location.in_code(self.code.co_filename, line)

    def pieces(self, node: Any) -> list[Any]:
        """The location of the node's first line, and that line before, of and after the node."""
        is_header = isinstance(node, (ast.If, ast.While, ast.For))
        last = (node.iter if isinstance(node, ast.For) else node.test) if is_header else node
        line = self.lines[node.lineno - 1].rstrip()
        end = last.end_col_offset if last.end_lineno == node.lineno else len(line)
        parts = line[: node.col_offset], line[node.col_offset : end], line[end:]
        return [self.location(node.lineno), *(part.decode() for part in parts)]

    def listing(self) -> list[list[Any]]:
        """Each line's location and text, less the docstring."""
        node, (first, last) = self.node, docstring_lines(self.node) or (0, 0)
        numbers = [n for n in range(node.lineno, node.end_lineno + 1) if not first <= n <= last]
        return [[self.location(each), self.lines[each - 1].decode()] for each in numbers]


def children(node: ast.AST) -> Iterator[Any]:
    """The parts that are run."""
    for name in node._fields:
        if name not in _NOT_CODE:
            value = getattr(node, name, None)
            for part in value if type(value) is list else [value]:
                if isinstance(part, ast.AST):
                    yield part


def functions_of(
    target: Any, name: str, sources: dict[str, str], other_exercises: set[str]
) -> tuple[list[Routine], list[Routine]]:
    """The functions that the exercise names, directly or not, and those of them that are its own.

    Other exercises and their helpers are not: an edit there could only make up for this mistake.
    """
    current = [each for each in student_functions() if _is_current(each)]
    roots = [each for each in current if _is_part_of(each, target, name)]
    others = [f for f in current if f.__code__.co_qualname.partition(".")[0] in other_exercises]
    own = _named_by(roots, [each for each in current if each not in others])
    shared = _named_by(others, [each for each in current if each not in roots])

    @cache
    def parsed(file: str) -> tuple[list[Any], list[bytes]]:
        return statements(sources[file]), sources[file].encode().split(b"\n")

    functions = []
    for live in _named_by(own, current)[:MAX_FUNCTIONS]:
        if live.__code__.co_filename in sources:
            trees, lines = parsed(live.__code__.co_filename)
            if node := _definition(trees, live):
                functions.append(Routine(live, node, lines))
                functions[-1].is_shared = live in shared
    return functions, [each for each in functions if each.live in own]


def _named_by(first: list[FunctionType], among: list[FunctionType]) -> list[FunctionType]:
    def named(function: FunctionType) -> Iterator[FunctionType]:
        names = set(names_in_code(function.__code__))
        values = [each for each in map(function.__globals__.get, names) if callable(each)]
        for other in among:
            if other.__code__.co_name in names or any(_is_part_of(other, v) for v in values):
                yield other

    return reachable(first, named)


def keeps_state(function: Routine) -> bool:
    """Whether one call might leave something behind for the next. In doubt, it might."""
    live = function.live
    stores = (each for each in function.nodes if type(getattr(each, "ctx", None)) is ast.Store)
    names = [function.name, *names_in_code(function.code)]
    return (
        bool(function.owner)
        or ast.Global in map(type, function.nodes)
        or ast.Attribute in map(type, stores)
        or not _is_fixed((live, *map(live.__globals__.get, names)))
    )


def _is_fixed(value: Any) -> bool:
    if type(value) is tuple:
        return all(map(_is_fixed, value))
    if type(value) is FunctionType:
        defaults = (*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values())
        return not (vars(value) or value.__closure__) and _is_fixed(defaults)
    if type(value) is BuiltinFunctionType:
        return _is_fixed(value.__self__)
    if isinstance(value, (ModuleType, type)):
        home = value.__module__ if isinstance(value, type) else value.__name__
        return home.partition(".")[0] in (*sys.stdlib_module_names, "numpy")
    return value is None or type(value) in (bool, int, float, str)


def _is_current(function: FunctionType) -> bool:
    """False for a definition that a later one has replaced, and that only awaits collection."""
    bound = function.__globals__.get(function.__code__.co_qualname)
    return (
        type(bound) is not FunctionType
        or bound is function
        or bound.__code__.co_qualname != function.__code__.co_qualname
        or function in function.__globals__.values()
    )


def _is_part_of(function: FunctionType, value: Any, name: str = "") -> bool:
    """Whether `value` is this function, wraps it, or is a class that has it as a method."""
    if isinstance(value, type):
        return any(
            function is getattr(member, "__func__", member)
            for base in value.__mro__[:-1]
            for member in vars(base).values()
        )
    if not callable(value):
        return False
    is_wrapped = function.__code__.co_qualname == name and function is not value
    return function is value or function is getattr(value, "__wrapped__", None) or is_wrapped


def _definition(trees: list[Any], function: FunctionType) -> Any:
    line, _ = wanted = function.__code__.co_firstlineno, function.__code__.co_name
    for tree in trees:
        if isinstance(tree, ast.stmt) and line <= (tree.end_lineno or 0):
            for node in ast.walk(tree):
                is_function = isinstance(node, (ast.FunctionDef, ast.Lambda))
                if is_function and (first_line(node), getattr(node, "name", "<lambda>")) == wanted:
                    return node
    return None
