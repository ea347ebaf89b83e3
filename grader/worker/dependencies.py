"""Tell, from names alone, whether an exercise can depend on a top-level statement."""

from __future__ import annotations

import opcode
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from types import CodeType

from .compiler import ACTION, DEFINITION, Statement
from .reach import reachable
from .syntax import names_in_code, scopes

_LOOPS = {number for name, number in opcode.opmap.items() if "BACKWARD" in name}
_MAKES_CLASS = {opcode.opmap["LOAD_BUILD_CLASS"]}
_STORES = {opcode.opmap["STORE_GLOBAL"], opcode.opmap["STORE_ATTR"]}
_CHANGES_ANYTHING = {"exec", "globals", "setattr", "setrecursionlimit"}


class Dependencies:
    """Errs towards "it can": names are matched across files, and attributes count as names."""

    def __init__(self, statements: Iterable[Statement], target: str) -> None:
        uses, users = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        variables = set(_CHANGES_ANYTHING)
        self._definitions: set[str] = set()
        actions = []
        for statement in statements:
            code, kind, names, _ = statement
            if kind == ACTION:
                actions.append(statement)
            for name, used in product(names, _names(code)):
                uses[name].add(used)
                users[used].add(name)
            variables.update(names if kind == ACTION or _does(code, _MAKES_CLASS) else ())
            variables.update(_stored(code))
            self._definitions.update(names if kind == DEFINITION else ())
        self._needed: set[str] = set()
        wanted = {target, *_CHANGES_ANYTHING}
        while not wanted <= self._needed:
            self._needed = set(reachable(self._needed | wanted, uses.__getitem__))
            # The names through which a statement could change a needed variable.
            self._handles = set(reachable(self._needed & variables, users.__getitem__))
            # `table.update(pairs)` binds no name, yet makes whatever needs `table` need `pairs`.
            wanted = {name for each in actions if self.needs(each) for name in _names(each[0])}

    def needs(self, statement: Statement) -> bool:
        code, _, names, _ = statement
        return not (self._needed.isdisjoint(names) and self._handles.isdisjoint(_names(code)))

    def is_needless(self, statement: Statement) -> bool:
        """And may be long: it loops or uses the student's functions, unlike `random.seed(0)`."""
        code = statement[0]
        may_be_long = _does(code, _LOOPS) or not self._definitions.isdisjoint(_names(code))
        return may_be_long and not self.needs(statement)


def _names(code: CodeType | None) -> list[str]:
    return names_in_code(code) if code else []


def _does(code: CodeType | None, operations: set[int]) -> bool:
    return bool(code and any(not operations.isdisjoint(s.co_code[::2]) for s in scopes(code)))


def _stored(code: CodeType | None) -> Iterator[str]:
    """The attributes that it sets, and the global names that its functions do."""
    if code and _does(code, _STORES):
        import dis

        for scope in scopes(code):
            yield from (i.argval for i in dis.get_instructions(scope) if i.opcode in _STORES)
