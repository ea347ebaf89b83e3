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

_ASSIGNMENTS = (ast.Assign, ast.AugAssign, ast.AnnAssign)
_MOST_RUNS = 120  # of each line or function, which is enough for the first steps of a fit


class Sightings:
    """`series` has each variable's encoded values in turn, with the lines that gave them."""

    def __init__(self, functions: list[Routine], run: Callable[[], object]) -> None:
        self.series: dict[tuple[CodeType, str], list[tuple[Location, Any]]] = {}
        self._runs: Counter[tuple[CodeType, str, int]] = Counter()
        # The line that is running, the variables as last noted, and where any were set since.
        self._frames: dict[FrameType, tuple[int, dict[str, Any], dict[str, int]]] = {}
        self._targets: dict[tuple[str, int], list[str]] = {}
        for function in functions:
            for node in function.nodes:
                if isinstance(node, ast.Name) and type(function.parents[node]) in _ASSIGNMENTS:
                    targets = self._targets.setdefault((function.code.co_filename, node.lineno), [])
                    targets += [node.id] if isinstance(node.ctx, ast.Store) else []
        _watched(self._on_event, run)

    def _on_event(self, frame: FrameType, event: str, value: Any) -> Any:
        code, here = frame.f_code, frame.f_lineno
        if not is_students(code.co_filename):
            return None
        self._runs[code, event, here] += 1
        is_spent = self._runs[code, event, here] > _MOST_RUNS
        if is_spent and event == "call":
            frame.f_trace = None  # a generator keeps its tracer
            return None
        line, known, assigned = self._frames.get(frame) or (here, {}, {})
        if here != line or event == "return":
            assigned |= dict.fromkeys(self._targets.get((code.co_filename, line), ()), line)
        if is_spent:
            self._frames[frame] = here, known, assigned
            return self._on_event
        now = {name: encode(each) for name, each in _variables(frame).items()}
        self._frames[frame] = here, now, {}
        for name, each in now.items():
            old = known.get(name, ...)
            if name not in code.co_freevars and (name in assigned or each != old):
                series = self.series.setdefault((code, name), [])
                has_grown = type(each) is type(old) is list and len(each) > len(old)
                if has_grown and name not in assigned:
                    series.pop()  # what a list holds while it grows is not yet its result
                series.append((Location.in_code(code.co_filename, assigned.get(name, line)), each))
        if event == "return" and value is not None:
            returned = Location.in_code(code.co_filename, here), encode(value)
            self.series.setdefault((code, ""), []).append(returned)
        return self._on_event
