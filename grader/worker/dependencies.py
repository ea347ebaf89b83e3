"""Tell, from names alone, whether an exercise can depend on a top-level statement."""

from __future__ import annotations

import opcode
from collections.abc import Iterable, Iterator
from types import CodeType
from typing import Any

from .compiler import ACTION, DEFINITION, Statement

_USES = ("LOAD_", "IMPORT_FROM", "STORE_ATTR", "STORE_GLOBAL")


class Dependencies:
    """Errs towards "it can": names are matched across files, and attributes count as names."""

    def __init__(self, statements: Iterable[Statement], target: str) -> None:
        self._uses: dict[str, set[str]] = {}
        self._variables: set[str] = set()
        self._definitions: set[str] = set()
        actions = []
        for statement in statements:
            code, kind, names, _ = statement
            if kind == ACTION:
                actions.append(statement)
            for name in names:
                self._uses.setdefault(name, set()).update(_names(code, *_USES))
            is_class = any(each.opname == "LOAD_BUILD_CLASS" for each in _instructions(code))
            self._variables.update(names if kind == ACTION or is_class else ())
            self._variables.update(_names(code, "STORE_GLOBAL", "STORE_ATTR"))
            self._definitions.update(names if kind == DEFINITION else ())
        self._needed = self._closure({target})
        # `table.update(pairs)` binds no name, yet makes whatever needs `table` need `pairs`.
        while found := [statement for statement in actions if self.needs(statement)]:
            actions = [statement for statement in actions if statement not in found]
            self._needed |= self._closure({n for each in found for n in _names(each[0], *_USES)})

    def needs(self, statement: Statement) -> bool:
        code, _, names, _ = statement
        touched = self._closure(set(_names(code, *_USES))) & self._variables
        return not self._needed.isdisjoint([*names, *touched])

    def may_be_long(self, statement: Statement) -> bool:
        """Whether it loops or uses the student's functions, as `sys.setrecursionlimit` does not."""
        code = statement[0]
        loops = any("BACKWARD" in each.opname for each in _instructions(code))
        return loops or not self._definitions.isdisjoint(_names(code, "LOAD_"))

    def _closure(self, names: set[str]) -> set[str]:
        waiting = list(names)
        while waiting:
            found = self._uses.get(waiting.pop(), set()) - names
            names |= found
            waiting += found
        return names


def _names(code: CodeType | None, *operations: str) -> Iterator[str]:
    """The global and attribute names that these operations use, in nested functions too."""
    for instruction in _instructions(code):
        if instruction.opcode in opcode.hasname and instruction.opname.startswith(operations):
            yield instruction.argval


def _instructions(code: CodeType | None) -> Iterator[Any]:
    import dis

    for instruction in dis.get_instructions(code) if code else ():
        yield instruction
        if isinstance(instruction.argval, CodeType):
            yield from _instructions(instruction.argval)
