"""Note the values that the student's code computes in one case, in its helpers too."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from ..location import Location, is_students
from ..values import encode
from .source import Routine
from .watching import _variables, _watched

_MOST_LINES = 400  # of each function, which is enough for the first steps of a fit


class Sightings:
    """`series` has each variable's encoded values in turn, with their lines."""

    def __init__(self, functions: list[Routine], run: Callable[[], object]) -> None:
        self.series: dict[tuple[CodeType, str], list[tuple[Location, Any]]] = {}
        self._lines: Counter[CodeType] = Counter()
        self._before: dict[FrameType, tuple[int, dict[str, Any]]] = {}
        self._assigned = {
            (function.code.co_filename, node.lineno, node.id)
            for function in functions
            for node in function.nodes
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        _watched(self._on_event, run)

    def _on_event(self, frame: FrameType, event: str, value: Any) -> Any:
        code = frame.f_code
        if not is_students(code.co_filename) or (event == "call" and self._is_spent(code)):
            return None
        self._lines[code] += 1
        frame.f_trace_lines = not self._is_spent(code)
        line, known = self._before.get(frame, (frame.f_lineno, {}))
        now = {name: encode(each) for name, each in _variables(frame).items()}
        self._before[frame] = frame.f_lineno, now
        for name, each in now.items():
            is_new = name not in known or (code.co_filename, line, name) in self._assigned
            if name not in code.co_freevars and (is_new or each != known[name]):
                has_grown = not is_new and type(each) is type(known[name]) is list
                self._add(code, name, line, each, has_grown and len(each) > len(known[name]))
        if event == "return" and value is not None:
            self._add(code, "", frame.f_lineno, encode(value), False)
        return self._on_event

    def _is_spent(self, code: CodeType) -> bool:
        return self._lines[code] > _MOST_LINES

    def _add(self, code: CodeType, name: str, line: int, value: Any, has_grown: bool) -> None:
        series = self.series.setdefault((code, name), [])
        if has_grown:  # what a list holds on the way is not yet its result
            series.pop()
        series.append((Location.in_code(code.co_filename, line), value))
