"""Watch the student's code run: the lines that it takes, and its variables."""

from __future__ import annotations

import ast
import contextlib
import re
import sys
from collections.abc import Callable
from itertools import islice
from types import FrameType
from typing import Any

from ..location import is_students
from ..values import encode
from .edits import names_in
from .source import LOOPS, Routine, children

_MOST_LINES_SURVEYED = 600
_MOST_LINES_TRACED = 150
_PURE = frozenset({"len", "range", "max", "min", "abs", "sum", "int", "print", "enumerate", "zip"})
_LETTERS = {int: "i", bool: "i", float: "f", str: "s", set: "S", frozenset: "S"}

Position = tuple[str, int]  # a file and a line


def _watched(tracer: Any, run: Callable[[], object]) -> None:
    sys.settrace(tracer)
    try:
        run()
    finally:
        sys.settrace(None)


def _home(frame: FrameType, functions: list[Routine]) -> Routine | None:
    code = frame.f_code
    for function in functions:
        if function.code.co_filename == code.co_filename and (
            function.code.co_firstlineno <= code.co_firstlineno <= function.node.end_lineno
        ):
            return function
    return None


def _variables(frame: FrameType) -> dict[str, Any]:
    variables = {name: value for name, value in frame.f_locals.items() if name.isidentifier()}
    attributes = getattr(variables.pop("self", None), "__dict__", {})
    return variables | {f"self.{name}": value for name, value in attributes.items()}


class Survey:
    """One case: the lines that ran, and the last exception. It also notes the variables' shapes."""

    def __init__(self, functions: list[Routine], run: Callable[[], object]) -> None:
        self.lines: set[Position] = set()
        self.is_complete = True
        self.raised: tuple[Routine, Any, str] | None = None  # with the node and the message
        self.misfit = ""  # the shapes of that node's arrays, if they are what numpy refused
        self.stuck: Any = None  # a `while` that has made a pass which changed nothing
        self._functions = functions
        self._left = _MOST_LINES_SURVEYED
        self._whiles: dict[Position, Any] = {
            (function.code.co_filename, node.lineno): node
            for function in functions
            for node in function.nodes
            if isinstance(node, ast.While)
        }
        self._states: dict[tuple[FrameType, Any], str] = {}
        _watched(self._on_event, run)

    def _on_event(self, frame: FrameType, event: str, value: Any) -> Any:
        if event == "line":
            position = frame.f_code.co_filename, frame.f_lineno
            self.lines.add(position)
            if self._whiles and not self.stuck:
                self._note_pass(frame, position)
            self._left -= 1
            if self._left < 0:
                self.is_complete = False
                while frame.f_back:
                    self._note_shapes(frame)
                    frame = frame.f_back
                sys.settrace(None)
        elif event == "call" and not is_students(frame.f_code.co_filename):
            return None
        elif event == "exception":
            self._note_exception(frame, *value[1:])
        else:
            self._note_shapes(frame)
        return self._on_event

    def _note_pass(self, frame: FrameType, position: Position) -> None:
        """A loop is stuck if its plain variables are all that it uses, and a pass changes none."""
        for owner, loop in list(self._states):
            if owner is frame and not loop.lineno <= position[1] <= loop.end_lineno:
                del self._states[owner, loop]  # it has ended
        if (loop := self._whiles.get(position)) and loop.end_lineno > loop.lineno:
            state = repr(encode(_variables(frame)))
            outside = set(names_in([loop])).difference(frame.f_code.co_varnames, frame.f_locals)
            is_plain = "'opaque'" not in state and outside <= _PURE
            if is_plain and self._states.get((frame, loop)) == state:
                self.stuck = loop
            self._states[frame, loop] = state

    def _note_shapes(self, frame: FrameType) -> None:
        if function := _home(frame, self._functions):
            for name, value in _variables(frame).items():
                function.has_arrays |= type(value).__name__ == "ndarray"
                if len(shape := _shape(value)) > len(function.shapes.get(name, "")) or shape == "f":
                    function.shapes[name] = shape

    def _note_exception(self, frame: FrameType, error: BaseException, trace: Any) -> None:
        while trace := trace and trace.tb_next:
            if _home(trace.tb_frame, self._functions):
                return
        function = _home(frame, self._functions)
        if function and isinstance(error, Exception) and not isinstance(error, StopIteration):
            span = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
            nodes = [node for node in function.nodes if isinstance(node, (ast.expr, ast.stmt))]
            node = next((each for each in reversed(nodes) if _span(each) == span), None)
            message = f"{type(error).__name__}: {error.args}"
            self.raised = (function, node, message) if node else None
            is_misfit = re.match("ValueError.*(shape|dimension)", message)
            self.misfit = _misfit(function, node, frame) if is_misfit else ""


def _misfit(function: Routine, node: Any, frame: FrameType) -> str:
    parts = [getattr(node.func, "value", None), *node.args] if type(node) is ast.Call else []
    shapes = {}
    for text in map(function.text, filter(None, parts or children(node)) if node else ()):
        with contextlib.suppress(Exception):
            shapes[text] = eval(f"({text}).shape + ()", frame.f_globals | dict(frame.f_locals))
    each = " and ".join(f"`{text}` has shape {shape}" for text, shape in shapes.items() if shape)
    return each and f"The shapes do not fit here: {each}."


def _span(node: Any) -> tuple[int, int, int, int]:
    return node.lineno, node.end_lineno, node.col_offset, node.end_col_offset


def _shape(value: Any, depth: int = 3) -> str:
    kind = type(value)
    if kind in _LETTERS or value is None:
        return _LETTERS.get(kind, "")
    if kind.__module__ == "numpy":
        return "L" * getattr(value, "ndim", 0) + "f"
    if kind in (list, tuple, range):
        return "L" + (_shape(value[0], depth - 1) if value and depth else "")
    return "D" if isinstance(value, dict) else "c" if callable(value) else "o"


class Trace:
    """The variables of the last call that the grader makes, one row for each pass of a loop.

    A row is a line's number and {name: encoded value}. The number 0 stands for rows left out.
    """

    def __init__(self, functions: list[Routine], run: Callable[[], object]) -> None:
        self.rows: list[tuple[int, dict[str, Any]]] = []
        self.function: Routine | None = None
        self.calls = 0
        self._functions = functions
        self._frame: FrameType | None = None
        _watched(self._on_call, run)

    def _on_call(self, frame: FrameType, event: str, value: Any) -> Any:
        if self._frame:
            is_helper = frame.f_back is self._frame and frame.f_code.co_name.isidentifier()
            if is_helper and self._left > 0 and _home(frame, self._functions):
                frame.f_trace_lines = False
                return self._on_helper
        elif function := _home(frame, self._functions):
            self._start(frame, function)
            return self._on_event
        return None

    def _start(self, frame: FrameType, function: Routine) -> None:
        self._frame, self.function, self.rows = frame, function, []
        self.calls += 1
        self._left, self._line, self._is_new_row = _MOST_LINES_TRACED, 0, True
        self._known = {name: encode(value) for name, value in _variables(frame).items()}
        self._results: dict[str, Any] = {}
        self._loops = {node.lineno: node for node in function.nodes if isinstance(node, LOOPS)}
        self._assigned: dict[int, list[str]] = {}
        for node in function.nodes:
            is_set = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            if is_set and ast.comprehension not in map(type, function.ancestors(node)):
                self._assigned.setdefault(node.lineno, []).append(node.id)
            elif isinstance(
                node, ast.While
            ):  # to show what keeps it going, even if that stands still
                self._assigned.setdefault(node.lineno, []).extend(names_in([node.test]))

    def _on_helper(self, frame: FrameType, event: str, value: Any) -> Any:
        if event == "return" and value is not None:
            self._results[f"{frame.f_code.co_name}()"] = encode(value)
        return self._on_helper

    def _on_event(self, frame: FrameType, event: str, value: Any) -> Any:
        if event == "exception":
            self._assigned.pop(self._line, None)
            return self._on_event
        self._left -= 1
        self._note_line(frame, event == "line")
        self._line = frame.f_lineno
        if event == "return":
            self._frame = None
            if value is not None or not self.rows:
                self._add({"return": encode(value)})
        elif self._left == 0:
            frame.f_trace_lines = False
            self.rows.append((0, {}))
            self._is_new_row, self._line = True, 0
        return self._on_event

    def _note_line(self, frame: FrameType, goes_on: bool) -> None:
        """Add what the line that has just run did."""
        assigned = self._assigned.get(self._line, [])
        if loop := self._loops.get(self._line):
            self._is_new_row = True
            if not (goes_on and loop.lineno < frame.f_lineno <= (loop.end_lineno or 0)):
                assigned = []
        now = {name: encode(value) for name, value in _variables(frame).items()}
        changed = {
            name: value
            for name, value in now.items()
            if (name in assigned or name not in self._known or self._known[name] != value)
            and not (type(value) is dict and "opaque" in value)
        }
        self._known, self._line = now, self._line or frame.f_lineno
        self._add(
            {name: v for name, v in self._results.items() if v not in changed.values()} | changed
        )
        self._results = {}

    def _add(self, values: dict[str, Any]) -> None:
        if not values:
            return
        if self._is_new_row or not self.rows[-1][1].keys().isdisjoint(values):
            self.rows.append((self._line, values))
        else:
            self.rows[-1] = (self._line, self.rows[-1][1] | values)
        self._is_new_row = False
