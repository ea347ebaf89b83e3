"""Compile a student's file one top-level statement at a time, without running any of it."""

from __future__ import annotations
import __future__

import ast
import io
import marshal
import opcode
import re
import sys
import tokenize
from collections.abc import Iterator
from types import CodeType
from typing import Any

from . import notebooks
from .calls import STUDENT_PREFIX, place
from .parsing import UNREADABLE, Broken, parses, statements

DEFINITION, IMPORT, CONSTANT, ACTION, INNER_IMPORT = range(5)

# (code, or None if it does not compile; kind; the names that it binds; location)
Statement = tuple[CodeType | None, int, tuple[str, ...], str]

_IMPORT_NAME = opcode.opmap["IMPORT_NAME"]
_SETS_ATTRIBUTE = frozenset({opcode.opmap["STORE_ATTR"], opcode.opmap["DELETE_ATTR"]})
_WAYS_OUT = frozenset(
    {
        *("open", "exec", "eval", "breakpoint", "getattr", "setattr", "delattr", "vars", "globals"),
        *("__import__", "__builtins__", "__dict__", "__globals__", "__setattr__"),
    }
)
_IS_MAIN = ast.dump(ast.parse("__name__ == '__main__'", mode="eval").body)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_IMMUTABLE = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Tuple, ast.Load)
# Annotations are never evaluated, so `x: np.ndarray` cannot break a right function.
_FLAGS = __future__.annotations.compiler_flag


def compile_file(name: str, data: bytes, ipython_folder: str) -> tuple[dict[str, Any], bytes]:
    """What can be told of the file without running it, and its marshalled statements."""
    unit = _Unit()
    try:
        if name.lower().endswith(".ipynb"):
            _add_notebook(unit, name, data, ipython_folder)
        else:
            _add_script(unit, name, data, ipython_folder)
    except notebooks.NotANotebook as error:
        unit.problems.append([name, f"This is not a notebook: {error}.", ["*"]])
    except (SyntaxError, LookupError, UnicodeError) as error:
        unit.problems.append([name, f"Python cannot decode this file: {error}.", ["*"]])
    summary = {
        "problems": unit.problems,
        "stubs": {name: where for name, (where, stub) in unit.bound.items() if stub},
        "below_raise": unit.below_raise,
        "bound": sorted(unit.bound),
        "imports": sorted(unit.imports),
        "reaches_out": unit.reaches_out,
        "acts": unit.acts,
        "in_text_cells": unit.in_text_cells,
    }
    return summary, marshal.dumps((unit.statements, unit.sources))


def _add_script(unit: _Unit, name: str, data: bytes, ipython_folder: str) -> None:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise SyntaxError("it is saved as UTF-16; save it as UTF-8")
    head = data[:1000].decode("utf-8", "replace").encode()
    encoding, _ = tokenize.detect_encoding(iter(head.splitlines(keepends=True)).__next__)
    # A byte that is not UTF-8 does no harm in a comment, and spoils just its statement in code.
    errors = "replace" if encoding.startswith("utf-8") else "strict"
    text = io.TextIOWrapper(io.BytesIO(data), encoding, errors).read()
    if notebooks.COLAB_HEADER in text[:1000]:
        text = notebooks.restore_colab_cells(text)
        if not parses(text):
            text = notebooks.without_magics(text, ipython_folder)
    unit.add(name, text)


def _add_notebook(unit: _Unit, name: str, data: bytes, ipython_folder: str) -> None:
    for number, (kind, text) in enumerate(notebooks.read_cells(data), 1):
        cell = f"{name}, cell {number}"
        if kind != "code":
            for defined in re.findall(r"(?m)^[ \t]*(?:def|class) +(\w+)", text):
                unit.in_text_cells[defined] = cell
            continue
        text = notebooks.without_wrappers(text.replace("\r\n", "\n"))
        unit.add(cell, text if parses(text) else notebooks.without_magics(text, ipython_folder))


class _Unit:
    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self.sources: dict[str, str] = {}
        self.problems: list[list[Any]] = []
        self.bound: dict[str, tuple[str, bool]] = {}  # name: (location, whether it is a stub)
        self.below_raise: dict[str, str] = {}  # name: where a `raise` hides its answer
        self.imports: set[str] = set()
        self.reaches_out = self.acts = False
        self.in_text_cells: dict[str, str] = {}

    def add(self, name: str, text: str) -> None:
        file_name = STUDENT_PREFIX + name
        self.sources[file_name] = text
        for parsed in statements(text):
            if isinstance(parsed, Broken):
                self._add_broken(file_name, parsed)
            elif not (isinstance(parsed, ast.Expr) and isinstance(parsed.value, ast.Constant)):
                for node in _one_import_each(parsed):
                    self._add_statement(file_name, node)

    def _add_statement(self, file_name: str, node: ast.stmt) -> None:
        try:
            code = compile(ast.Module([node], []), file_name, "exec", _FLAGS, dont_inherit=True)
            names = tuple(_bound_names(node))
        except UNREADABLE as error:
            self._add_broken(
                file_name, Broken(f"def {getattr(node, 'name', '')}", node.lineno, error)
            )
            return
        location = place(file_name, node.lineno)
        kind, imports = _kind_of(node), set[str]()
        for scope in _scopes(code):
            imports.update(_imported_names(scope))
            self.reaches_out |= _reaches_out(scope, node)
        self.imports |= imports
        for inner in _own_imports_in(node) if imports and kind == DEFINITION else ():
            ahead = compile(ast.Module([inner], []), file_name, "exec")
            self.statements.append((ahead, INNER_IMPORT, (), location))
        self.acts |= kind == ACTION and not _is_main_guard(node)
        self.statements.append((code, kind, names, location))
        if "*" in names:  # it may replace any stub above
            self.bound = dict.fromkeys(self.bound, (location, False))
        self.bound |= dict.fromkeys(names, (location, _is_stub(node)))
        for name in names if kind == DEFINITION else ():
            line = _hiding_raise(node)
            self.below_raise[name] = place(file_name, line) if line else ""

    def _add_broken(self, file_name: str, broken: Broken) -> None:
        names = (broken.name,) if broken.name else ()
        location = place(file_name, broken.line)
        self.statements.append((None, DEFINITION, names, location))
        self.problems.append([location, broken.cause, list(names)])
        self.bound |= dict.fromkeys(names, (location, False))


def _one_import_each(node: ast.stmt) -> list[ast.stmt]:
    """`import numpy, math` as two statements, so that the second survives the first."""
    if isinstance(node, ast.Import):
        return [ast.copy_location(ast.Import([name]), node) for name in node.names]
    if isinstance(node, ast.ImportFrom):
        singles = (ast.ImportFrom(node.module, [name], node.level) for name in node.names)
        return [ast.copy_location(single, node) for single in singles]
    return [node]


def _own_imports_in(definition: ast.stmt) -> Iterator[ast.stmt]:
    """The imports inside a function or class, other than those of the standard library."""
    for node in ast.walk(definition):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for single in _one_import_each(node):
                if (
                    getattr(single, "level", 0)
                    or _package_of(single) not in sys.stdlib_module_names
                ):
                    yield single


def _package_of(single_import: Any) -> str:
    name: str = getattr(single_import, "module", None) or single_import.names[0].name
    return name.partition(".")[0]


def _scopes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _scopes(constant)


def _imported_names(scope: CodeType) -> list[str]:
    """Every name in a scope that imports: quick to find, and one too many does no harm."""
    imports = _IMPORT_NAME in scope.co_code[::2] or "__import__" in scope.co_names
    return ".".join(scope.co_names).split(".") if imports else []


def _reaches_out(scope: CodeType, statement: ast.stmt) -> bool:
    """Whether it looks able to change a file, or a module or class that is not the student's."""
    if not _WAYS_OUT.isdisjoint(scope.co_names):
        return True
    return not _SETS_ATTRIBUTE.isdisjoint(scope.co_code[::2]) and any(
        isinstance(node, ast.Attribute)
        and not isinstance(node.ctx, ast.Load)
        and getattr(node.value, "id", None) != "self"
        for node in ast.walk(statement)
    )


def _bound_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        yield node.name
    elif isinstance(node, (ast.BinOp, ast.comprehension)):
        return  # a long sum would exhaust the stack, and a comprehension's variable is its own
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(getattr(node, "ctx", None), ast.Store) and not hasattr(node, "elts"):
        while isinstance(node, (ast.Attribute, ast.Subscript, ast.Starred)):
            node = node.value
        if isinstance(node, ast.Name):
            yield node.id
    else:
        for child in ast.iter_child_nodes(node):
            yield from _bound_names(child)


def _kind_of(node: ast.stmt) -> int:
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        return DEFINITION
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return IMPORT
    if isinstance(node, ast.Assign) and all(isinstance(each, ast.Name) for each in node.targets):
        if isinstance(node.value, ast.Lambda):
            return DEFINITION
        if all(isinstance(part, _IMMUTABLE) for part in ast.walk(node.value)):
            return CONSTANT
    return ACTION


def _is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and not node.orelse and ast.dump(node.test) == _IS_MAIN


def _body_of(node: ast.stmt) -> list[ast.stmt]:
    """Without the docstring."""
    if not isinstance(node, (ast.FunctionDef, ast.ClassDef)) or node.decorator_list:
        return []
    return node.body[1:] if ast.get_docstring(node, clean=False) is not None else node.body


def _is_stub(node: ast.stmt) -> bool:
    body = _body_of(node)
    if isinstance(node, ast.ClassDef):
        return bool(body) and all(map(_is_stub, body))
    raised = body[0].exc if body and isinstance(body[0], ast.Raise) else None
    raised = raised.func if isinstance(raised, ast.Call) else raised
    return isinstance(raised, ast.Name) and raised.id == "NotImplementedError"


def _hiding_raise(node: ast.stmt) -> int | None:
    """The line of a stub's `raise` that has code below it."""
    body = _body_of(node)
    if isinstance(node, ast.ClassDef):
        return next(filter(None, map(_hiding_raise, body)), None)
    return body[0].lineno if len(body) > 1 and _is_stub(node) else None
