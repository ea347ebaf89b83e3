"""Keep top-level code from costing points, by undoing what it does to a file's functions."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import Any


class Keeper:
    """Watches one file's names while its statements run.

    A stub never replaces work on an exercise. And when the file has run, a name gets its earlier
    value back if the file's functions cannot use the last one: after `sum = 0` or
    `ratio = ratio(1, 2)` they could not call it.
    """

    def __init__(
        self,
        namespace: dict[str, Any],
        exercises: Collection[str],
        wanted: Mapping[str, Collection[str]],
        stubs: dict[int, Any],
    ) -> None:
        """`wanted` has the attributes that functions take of each name. `stubs` is shared."""
        self._namespace = namespace
        self._exercises = exercises
        self._wanted = wanted
        self._stubs = stubs
        self._usable: dict[str, Any] = {}  # each watched name's last value that would do
        self._work: dict[str, Any] = {}

    def before(self, names: Iterable[str]) -> None:
        builtins = self._namespace["__builtins__"]
        for name in names:
            if name in self._wanted or name in self._exercises:
                value = self._namespace.get(name, builtins.get(name))
                if self._would_do(name, value):
                    self._usable[name] = value

    def after(self, names: Collection[str], is_stub: bool) -> None:
        for name in self._exercises if "*" in names else names:
            value = self._namespace.get(name)
            if name not in self._exercises or not callable(value):
                continue
            if is_stub:
                self._stubs[id(value)] = value
            if id(value) not in self._stubs:
                self._work[name] = value
            elif name in self._work:
                self._namespace[name] = self._work[name]

    def replaced(self, name: str) -> None:
        """A substitute now stands under this name."""
        if name in self._work:
            self._work[name] = self._namespace[name]

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            for place in (self._namespace, self._usable, self._work):
                place.pop(name, None)

    def restore(self) -> None:
        for name, value in self._usable.items():
            if not self._would_do(name, self._namespace.get(name)):
                self._namespace[name] = value

    def _would_do(self, name: str, value: object) -> bool:
        wanted = ["__call__"] if name in self._exercises else self._wanted[name]
        try:
            return all(callable(value) if a == "__call__" else hasattr(value, a) for a in wanted)
        except Exception:  # a student's `__getattr__` can raise anything
            return True
