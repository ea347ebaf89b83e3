"""Compile a student's file one top-level statement at a time, without running any of it."""

from __future__ import annotations
import __future__

import ast
import builtins
import marshal
import re
from itertools import pairwise
from types import CodeType
from typing import Any

from . import magics, newer_python, notebooks, syntax
from .calls import STUDENT_PREFIX, place
from .marks import marked
from .parsing import UNREADABLE, Broken, statements
from .wanted import attributes_wanted

DEFINITION, IMPORT, CONSTANT, ACTION, INNER_IMPORT = range(5)
GRADER = "grader"  # a notebook imports `check` from it, which does nothing while it is graded

# (code, or None if it does not compile; kind; the names that it binds; location)
Statement = tuple[CodeType | None, int, tuple[str, ...], str]

_IMMUTABLE = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Tuple, ast.Load)
_MOST_QUOTED = 300_000  # characters
_CODE_WORD = re.compile(r"\b(?:def|class|import|return|lambda|print)\b")
# Annotations are never evaluated, so `x: np.ndarray` cannot break a right function.
_FLAGS = __future__.annotations.compiler_flag


def compile_file(
    name: str, data: bytes, methods: tuple[str, ...] = ()
) -> tuple[dict[str, Any], bytes]:
    """What can be told of the file without running it, and what the loader needs, marshalled.

    `methods` are marked.
    """
    unit = _Unit(methods)
    try:
        if name.lower().endswith(".ipynb"):
            _add_notebook(unit, name, data)
        else:
            _add_script(unit, name, notebooks.read_script(data))
    except notebooks.CannotRead as error:
        unit = _Unit()
        unit.unreadable = str(error)
        unit.problems.append([name, str(error), ["*"]])
    compiled = {
        "statements": unit.statements,
        "sources": unit.sources,
        "stubs": unit.stub_positions,
        "wanted": attributes_wanted(unit.nodes, unit.buried) if unit.rebinds else {},
        "ran_as_cells": unit.ran_as_cells,
    }
    return unit.summary(), marshal.dumps(compiled)


def _add_script(unit: _Unit, name: str, text: str) -> None:
    if notebooks.is_export(text):
        unit.ran_as_cells = True
        unit.add_cell(name, notebooks.with_cells_restored(text))
    else:
        unit.add(name, text)
        unit.add_guarded_imports()
        if unit.problems and not unit.bindings and not _CODE_WORD.search(text):
            raise notebooks.CannotRead(
                "It holds no Python code. It may be a Git LFS pointer, a link or an error "
                "message that took the place of the file."
            )


def _add_notebook(unit: _Unit, name: str, data: bytes) -> None:
    unit.ran_as_cells = True
    for number, (kind, text) in enumerate(notebooks.read_cells(data), 1):
        cell = f"{name}, cell {number}"
        if kind == "code":
            unit.add_cell(cell, text)
        else:
            for defined in re.findall(r"(?m)^[ \t]*(?:def|class) +(\w+)", text):
                unit.in_text_cells[defined] = cell


class _Unit:
    def __init__(self, methods: tuple[str, ...] = ()) -> None:
        self._methods = methods
        self.statements: list[Statement] = []
        self.nodes: list[ast.stmt] = []
        self.sources: dict[str, str] = {}
        self.problems: list[list[Any]] = []
        self.unreadable = ""
        self.doubts: list[list[str]] = []  # (the name that it spoils, a sentence): not the code's
        self.bindings: set[str] = set()
        self.defined: set[str] = set()  # the functions and classes that have been worked on
        self.buried: set[str] = set()  # those of them whose names went to something unrelated
        self.stubs: dict[str, str] = {}  # name: location
        self.stub_positions: set[int] = set()
        self.stub_notes: dict[str, str] = {}  # name: why the answer in or under it is not run
        self.imports: set[str] = set()
        self.names_used: set[str] = set()
        self.reaches_out = self.acts = self.rebinds = self.ran_as_cells = False
        self.in_text_cells: dict[str, str] = {}
        self.indented: dict[str, str] = {}  # name: where it is defined inside something else
        self._from_grader: set[str] = set()  # with the names that were computed from those
        self._guarded_imports: list[tuple[str, ast.stmt]] = []

    def summary(self) -> dict[str, Any]:
        lacking = newer_python.missing_function(self.names_used - self.defined, self.imports)
        return {
            "problems": self.problems,
            "unreadable": self.unreadable,
            "doubts": self.doubts + ([["", lacking]] if lacking else []),
            "stubs": self.stubs,
            "stub_notes": self.stub_notes,
            "bound": sorted(self.bindings),
            "defined": sorted(self.defined),
            "imports": sorted(self.imports),
            "reaches_out": self.reaches_out,
            "acts": self.acts,
            "in_text_cells": self.in_text_cells,
            "indented": self.indented,
            "cells": self._cells(),
        }

    def _cells(self) -> dict[str, str]:
        """A cell's number is hard to find in a saved notebook, so failures quote their line."""
        named = ((name.removeprefix(STUDENT_PREFIX), text) for name, text in self.sources.items())
        cells = {name: text for name, text in named if ", cell " in name}
        return cells if sum(map(len, [*cells, *cells.values()])) <= _MOST_QUOTED else {}

    def add_cell(self, name: str, text: str) -> None:
        cell = magics.as_python(text)
        self.add(name, cell.python, is_main=not cell.is_file)

    def add(self, name: str, text: str, is_main: bool = True) -> None:
        file_name = STUDENT_PREFIX + name
        self.sources[file_name] = text
        parts = statements(text)
        for parsed in parts:
            if isinstance(parsed, Broken):
                self._add_broken(file_name, parsed)
            else:
                self._add_parsed(file_name, parsed, is_main and self.ran_as_cells)
        for stub, below in pairwise(parts):
            if not (isinstance(stub, ast.FunctionDef) and isinstance(below, ast.stmt)):
                continue
            if stub.name in self.stubs and syntax.is_unindented_body(stub, below):
                self.stub_notes[stub.name] = (
                    f"The code at {place(file_name, below.lineno)} is not indented, so it is no "
                    f"part of `{stub.name}`."
                )

    def add_guarded_imports(self) -> None:
        """A script's main guard does not run, but for an import that its functions rely on."""
        for file_name, node in self._guarded_imports:
            if self.names_used.intersection(syntax.bound_names(node)) - self.bindings:
                self._add_statement(file_name, node)

    def _add_parsed(self, file_name: str, node: ast.stmt, is_main: bool) -> None:
        for inner in getattr(node, "body", ()):
            if isinstance(inner, (ast.FunctionDef, ast.ClassDef)):
                self.indented[inner.name] = place(file_name, inner.lineno)
        if isinstance(node, ast.If) and syntax.is_main_guard(node):
            for inner in node.body if is_main else node.orelse:
                self._add_parsed(file_name, inner, is_main)
            for inner in () if is_main else node.body:
                if isinstance(inner, syntax.IMPORTS):
                    self._guarded_imports += ((file_name, n) for n in syntax.one_import_each(inner))
        elif self.ran_as_cells and (magic := notebooks.magic_in(node)) is not None:
            cell = f"{file_name.removeprefix(STUDENT_PREFIX)}, cell at line {node.lineno}"
            self.add_cell(cell, magic)
        elif isinstance(node, ast.Return) or not (
            syntax.is_idle(node) or syntax.is_notebook_set_up(node)
        ):
            for single in syntax.one_import_each(node):
                self._add_statement(file_name, single)

    def _add_statement(self, file_name: str, node: ast.stmt) -> None:
        try:
            with marked(node, self._methods):
                code = compile(ast.Module([node], []), file_name, "exec", _FLAGS, dont_inherit=True)
            names = tuple(syntax.bound_names(node))
        except UNREADABLE as error:
            broken = Broken(f"def {getattr(node, 'name', '')}", node.lineno, error)
            self._add_broken(file_name, broken)
            return
        kind, location = _kind_of(node), place(file_name, node.lineno)
        if self._only_calls_grader(node, kind, names):
            return
        imports = set[str]()
        for scope in syntax.scopes(code):
            imports.update(syntax.imported_names(scope))
            self.names_used.update(scope.co_names)
        self.reaches_out = self.reaches_out or syntax.reaches_out(code, node)
        if magics.RUN in code.co_names:
            imports.update(each for each in code.co_consts if isinstance(each, str))
        if isinstance(node, ast.Expr) and code.co_names in ((magics.RUN,), (magics.WRITE,)):
            kind, names = IMPORT, ("*",) if magics.RUN in code.co_names else ()
        self.imports |= imports
        for inner in syntax.own_imports_in(node) if imports and kind == DEFINITION else ():
            ahead = compile(ast.Module([inner], []), file_name, "exec")
            self.statements.append((ahead, INNER_IMPORT, (), location))
        self.acts |= kind == ACTION
        self.statements.append((code, kind, names, location))
        self.nodes.append(node)
        if syntax.is_stub(node):
            self._note_stub(file_name, node, names[0])
        else:
            self._note_bindings(node, kind, names)

    def _only_calls_grader(self, node: ast.stmt, kind: int, names: tuple[str, ...]) -> bool:
        if kind == IMPORT and syntax.package_of(node) == GRADER:
            self._from_grader.update("check" if name == "*" else name for name in names)
            return False  # it runs, in case a function uses the name
        if kind == ACTION and self._from_grader:
            read = syntax.names_from_outside(node)
            defines = any(isinstance(n, (ast.FunctionDef, ast.ClassDef)) for n in ast.walk(node))
            if read & self._from_grader and not defines:
                self._from_grader.update(name for name in names if name not in self.bindings)
                return True
        self._from_grader.difference_update(names)
        return False

    def _note_stub(self, file_name: str, node: ast.stmt, name: str) -> None:
        self.stub_positions.add(len(self.statements) - 1)
        if name in self.bindings and name not in self.stubs:
            return  # the work above it stands
        self.stubs[name] = place(file_name, node.lineno)
        self.bindings.add(name)
        if hidden := syntax.hidden_answer(node):
            line, sentence = hidden
            self.stub_notes[name] = sentence.format(place(file_name, line))
            self.defined.add(name)

    def _note_bindings(self, node: ast.stmt, kind: int, names: tuple[str, ...]) -> None:
        if "*" in names and getattr(node, "module", "") not in (GRADER, "math"):
            self.stubs.clear()  # it may replace any of them
        for name in names:
            if kind in (DEFINITION, IMPORT):
                self.bindings.add(name)
            else:
                self.rebinds |= name in self.bindings or "*" in self.bindings
                self.rebinds |= hasattr(builtins, name)
                if name in self.defined and name not in syntax.names_read(node):
                    self.buried.add(name)
                is_function = name in self.defined or name in self.stubs
                if is_function and (kind == CONSTANT or name in syntax.names_read(node)):
                    continue  # `accuracy = accuracy(y, p)` neither undoes one nor fills a stub
                self.bindings.add(name)
            self.stubs.pop(name, None)
            self.stub_notes.pop(name, None)
        if kind == DEFINITION:
            self.defined.update(names)
        elif kind == ACTION:  # such as a `def` under `try`
            inner = (n for n in ast.iter_child_nodes(node) if isinstance(n, ast.stmt))
            self.defined.update(n.name for n in inner if isinstance(n, syntax.FUNCTIONS))

    def _add_broken(self, file_name: str, broken: Broken) -> None:
        location = place(file_name, broken.line)
        # In a notebook the cell does not run, so what an earlier one defined stays.
        is_replaced = broken.name and not (self.ran_as_cells and broken.name in self.defined)
        names = (broken.name,) if is_replaced else ()
        self.statements.append((None, DEFINITION, names, location))
        self.problems.append([location, broken.cause, list(names)])
        if broken.may_be_right:
            self.doubts.append([broken.name, f"{location}: {broken.cause}"])
        for name in names:
            self.bindings.add(name)
            self.defined.add(name)
            self.stubs.pop(name, None)


def _kind_of(node: ast.stmt) -> int:
    if isinstance(node, (*syntax.FUNCTIONS, ast.ClassDef)):
        return DEFINITION
    if isinstance(node, syntax.IMPORTS):
        return IMPORT
    if isinstance(node, ast.Assign) and all(isinstance(each, ast.Name) for each in node.targets):
        if isinstance(node.value, ast.Lambda):
            return DEFINITION
        if all(isinstance(part, _IMMUTABLE) for part in ast.walk(node.value)):
            return CONSTANT
    return ACTION
