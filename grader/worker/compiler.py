"""Compile a student's file one top-level statement at a time, without running any of it."""

from __future__ import annotations
import __future__

import ast
import builtins
import marshal
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext
from itertools import pairwise
from types import CodeType
from typing import Any

from . import magics, notebooks, starter, syntax
from .channel import DYNAMIC_IMPORTS
from .forbidden import marked
from .keeper import attributes_wanted
from .location import Definition, Location
from .parsing import UNREADABLE, Broken, missing_function, statements

DEFINITION, IMPORT, CONSTANT, ACTION, INNER_IMPORT = range(5)
GRADER = "grader"  # a notebook imports `check` from it, which does nothing while it is graded

# (code, or None if it does not compile; kind; the names that it binds; location)
Statement = tuple[CodeType | None, int, tuple[str, ...], tuple[Any, ...]]
Starters = tuple[tuple[str, str], ...]  # an exercise's name, and starter code for it

_LEAST_WORK = 6  # words and signs of a student's own, as in `np.sum(w)`
_IMMUTABLE = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Tuple, ast.Load)
_MOST_DEFINITIONS, _MOST_WRITTEN = 20_000, 50
_AS_IT_IS = nullcontext()
_CODE_WORD = re.compile(r"\b(?:def|class|import|return|lambda|print)\b")
# Annotations are never evaluated, so `x: np.ndarray` cannot break a right function.
_FLAGS = __future__.annotations.compiler_flag


def compile_file(
    name: str,
    data: bytes,
    methods: tuple[str, ...] = (),
    written: str = "",
    starters: Starters = (),
) -> tuple[dict[str, Any], bytes]:
    """The fields of the file's `FileSummary`, and what the loader needs, marshalled.

    `methods` are marked. With `written`, only the cells that write that module are taken.
    """
    unit = _Unit(name, methods, starters)
    try:
        if notebooks.is_notebook(name):
            _add_notebook(unit, name, data)
        else:
            _add_script(unit, name, notebooks.read_script(data))
    except notebooks.CannotRead as error:
        unit = _Unit(name)
        unit.unreadable = str(error)
    if written:
        cells, unit = unit.writes[written], _Unit(name, methods, starters)
        for part, text in cells:
            unit.add(part, text)
        unit.add_guarded_imports()
    compiled = {
        "statements": unit.statements,
        "sources": unit.sources,
        "stubs": unit.stub_positions,
        "wanted": attributes_wanted(unit.nodes, unit.buried) if unit.rebinds else {},
        "ran_as_cells": unit.ran_as_cells,
    }
    return unit.summary(), marshal.dumps(compiled)


def outline(name: str, data: bytes) -> list[Definition]:
    """What a file defines. This parses in the calling process, so it is for one's own files."""
    definitions: list[Definition] = compile_file(name, data)[0]["outline"]
    return definitions


def problem(
    location: object, cause: str, names: Iterable[str], inside: object = None, module: str = ""
) -> list[Any]:
    """A `grader.failure.Problem` as a worker sends it, and the names that it left undefined."""
    return [location, cause, inside, module, list(names)]


def _add_script(unit: _Unit, name: str, text: str) -> None:
    if notebooks.is_export(text):
        unit.ran_as_cells = True
        unit.add_cell(Location(name), notebooks.with_cells_restored(text))
    else:
        unit.add(Location(name), text)
        unit.add_guarded_imports()
        if unit.problems and not unit.bindings and not _CODE_WORD.search(text):
            raise notebooks.CannotRead(
                "It holds no Python code. It may be a Git LFS pointer, a link or an error "
                "message that took the place of the file."
            )


def _add_notebook(unit: _Unit, name: str, data: bytes) -> None:
    unit.ran_as_cells = True
    for number, (kind, text) in enumerate(notebooks.read_cells(data), 1):
        cell = Location(name, number)
        if kind == "code":
            unit.add_cell(cell, text)
        else:
            for defined in re.findall(r"(?m)^[ \t]*(?:def|class) +(\w+)", text):
                unit.misplaced[defined] = "in_text", cell


class _Unit:
    def __init__(self, name: str, methods: tuple[str, ...] = (), starters: Starters = ()) -> None:
        self._name, self._methods, self._starters = name, methods, starters
        self._added: dict[str, Counter[str]] = {}  # to the starter code, by exercise
        self.statements: list[Statement] = []
        self.nodes: list[ast.stmt] = []
        self.sources: dict[str, str] = {}
        self.problems: list[list[Any]] = []
        self.unreadable = ""
        self.doubts: list[list[Any]] = []  # (the name that it spoils, where, why): not the code's
        self.outline: list[Definition] = []
        self.bindings: set[str] = set()
        self.defined: set[str] = set()  # the functions and classes that have been worked on
        self.buried: set[str] = set()  # those of them whose names went to something unrelated
        self.stubs: set[str] = set()
        self.stub_positions: set[int] = set()
        self.misplaced: dict[str, tuple[str, Location]] = {}  # outside the top level's code
        self.hidden: dict[str, tuple[str, Location]] = {}  # answers in or under their stubs
        self.imports: set[str] = set()
        self.writes: dict[str, list[tuple[Location, str]]] = {}  # each module's cells
        self.names_used: set[str] = set()
        self.reaches_out = self.acts = self.rebinds = self.ran_as_cells = False
        self._from_grader: set[str] = set()  # with the names that were computed from those
        self._guarded_imports: list[tuple[Location, ast.stmt]] = []

    def summary(self) -> dict[str, Any]:
        lacking = missing_function(self.names_used - self.defined, self.imports)
        return {
            "outline": self.outline[-_MOST_DEFINITIONS:],
            "bound": sorted(self.bindings),
            "stubs": sorted(self.stubs),
            # The work may lie in a helper that the added code calls.
            "barely_begun": [
                name
                for name, added in self._added.items()
                if added.total() < _LEAST_WORK and self.defined.isdisjoint(added)
            ],
            "misplaced": [(name, *why) for name, why in (self.misplaced | self.hidden).items()],
            "imports": sorted(self.imports | (self.names_used & DYNAMIC_IMPORTS)),
            "writes": list(self.writes)[:_MOST_WRITTEN],
            "problems": self.problems,
            "doubts": self.doubts + ([["", Location(self._name), lacking]] if lacking else []),
            "unreadable": self.unreadable,
            "acts": self.acts,
            "reaches_out": self.reaches_out,
        }

    def add_cell(self, part: Location, text: str) -> None:
        python, module = magics.as_python(text)
        if module:
            self.writes.setdefault(module, []).append((part, python))
        else:
            self.add(part, python)

    def add(self, part: Location, text: str) -> None:
        self.sources[part.code_name] = text
        pieces = statements(text)
        for parsed in pieces:
            if isinstance(parsed, Broken):
                self._add_broken(part, parsed)
            else:
                self._add_parsed(part, parsed)
        for stub, below in pairwise(pieces):
            if not (isinstance(stub, ast.FunctionDef) and isinstance(below, ast.stmt)):
                continue
            if stub.name in self.stubs and syntax.is_unindented_body(stub, below):
                self.hidden[stub.name] = "not_indented", part.at(below.lineno)

    def add_guarded_imports(self) -> None:
        """A script's main guard does not run, but for an import that its functions rely on."""
        for part, node in self._guarded_imports:
            if self.names_used.intersection(syntax.bound_names(node)) - self.bindings:
                self._add_statement(part, node)

    def _add_parsed(self, part: Location, node: ast.stmt) -> None:
        for inner in (*getattr(node, "body", ()), *getattr(node, "orelse", ())):
            if isinstance(inner, (*syntax.FUNCTIONS, ast.ClassDef)):
                how = "indented" if _kind_of(node) == DEFINITION else "conditional"
                self.misplaced[inner.name] = how, part.at(inner.lineno)
        if isinstance(node, ast.If) and syntax.is_main_guard(node):
            for inner in node.body if self.ran_as_cells else node.orelse:
                self._add_parsed(part, inner)
            for inner in () if self.ran_as_cells else node.body:
                if isinstance(inner, syntax.IMPORTS):
                    self._guarded_imports += ((part, n) for n in syntax.one_import_each(inner))
        elif self.ran_as_cells and (magic := notebooks.magic_in(node)) is not None:
            self.add_cell(part._replace(cell=part.cell or node.lineno), magic)
        elif isinstance(node, ast.Return) or not (
            syntax.is_idle(node) or syntax.is_notebook_set_up(node)
        ):
            for single in syntax.one_import_each(node):
                self._add_statement(part, single)

    def _add_statement(self, part: Location, node: ast.stmt) -> None:
        try:
            with marked(node, self._methods) if self._methods else _AS_IT_IS:
                code = compile(
                    ast.Module([node], []), part.code_name, "exec", _FLAGS, dont_inherit=True
                )
            names = tuple(syntax.bound_names(node))
            is_starter = bool(self._starters) and self._is_starter(node, names)
        except UNREADABLE as error:
            broken = Broken(f"def {getattr(node, 'name', '')}", node.lineno, error)
            self._add_broken(part, broken)
            return
        kind, location = _kind_of(node), tuple(part.at(node.lineno))
        if self._only_calls_grader(node, kind, names):
            return
        used, imports, reaches_out = syntax.survey(code, node)
        self.names_used.update(used)
        self.reaches_out |= reaches_out
        if magics.RUN in code.co_names:
            imports += (each for each in code.co_consts if isinstance(each, str))
        if isinstance(node, ast.Expr) and code.co_names == (magics.RUN,):
            kind, names = IMPORT, ("*",)
        self.imports.update(imports)
        for inner in syntax.own_imports_in(node) if imports and kind == DEFINITION else ():
            ahead = compile(ast.Module([inner], []), part.code_name, "exec")
            self.statements.append((ahead, INNER_IMPORT, (), location))
        self.acts |= kind == ACTION
        self.statements.append((code, kind, names, location))
        self.nodes.append(node)
        is_stub = is_starter or syntax.is_stub(node)
        if kind == DEFINITION or syntax.aliased(node) in self.defined:
            start, last = part.at(syntax.first_line(node)), node.end_lineno or node.lineno
            docstring = syntax.docstring_lines(node)
            self.outline += (Definition(name, start, last, docstring, is_stub) for name in names)
        if is_stub:
            self._note_stub(part, names[0], None if is_starter else syntax.hidden_answer(node))
        else:
            self._note_bindings(node, kind, names)

    def _is_starter(self, node: ast.stmt, names: tuple[str, ...]) -> bool:
        given = [text for name, text in self._starters if (name,) == names]
        if not given or _kind_of(node) != DEFINITION:
            return False
        if starter.is_unchanged(code := ast.unparse(node), given):
            return True
        self._added[names[0]] = starter.own_tokens(code, given)
        return False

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

    def _note_stub(self, part: Location, name: str, hidden: tuple[int, str] | None) -> None:
        self.stub_positions.add(len(self.statements) - 1)
        if name in self.bindings and name not in self.stubs:
            return  # the work above it stands
        self.stubs.add(name)
        self.bindings.add(name)
        if hidden:
            line, why = hidden
            self.hidden[name] = why, part.at(line)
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
            self.stubs.discard(name)
            self.hidden.pop(name, None)
        if kind == DEFINITION:
            self.defined.update(names)
        elif kind == ACTION:  # such as a `def` under `try`
            inner = (n for n in ast.iter_child_nodes(node) if isinstance(n, ast.stmt))
            self.defined.update(n.name for n in inner if isinstance(n, syntax.FUNCTIONS))

    def _add_broken(self, part: Location, broken: Broken) -> None:
        location = part.at(broken.line)
        # In a notebook the cell does not run, so what an earlier one defined stays.
        is_replaced = broken.name and not (self.ran_as_cells and broken.name in self.defined)
        names = (broken.name,) if is_replaced else ()
        self.statements.append((None, DEFINITION, names, tuple(location)))
        self.problems.append(problem(location, broken.cause, names))
        if broken.may_be_right:
            self.doubts.append([broken.name, location, broken.cause])
        for name in names:
            self.outline.append(Definition(name, part.at(broken.first_line), broken.last_line))
            self.bindings.add(name)
            self.defined.add(name)
            self.stubs.discard(name)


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
