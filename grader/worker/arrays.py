"""Hand a function or class numpy arrays, where a case holds lists."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from .calls import function_sources

_ITEMS = ({int, float}, {bool}, {str})
_INT_LIMIT = 2**63


def is_vector_or_table(value: Any) -> bool:
    """Whether it is a list that an array holds without loss."""
    if type(value) is not list:
        return False
    if value and all(type(row) is list and len(row) == len(value[0]) for row in value):
        value = [item for row in value for item in row]
    kinds = set(map(type, value))
    return any(kinds <= allowed for allowed in _ITEMS) and not (
        int in kinds and any(type(item) is int and abs(item) >= _INT_LIMIT for item in value)
    )


def taking_arrays(target: Callable[..., Any]) -> Callable[..., Any]:
    """`target`, to be called with lists. What it does to an array is done to the list too."""
    caller = _Caller()
    if not isinstance(target, type):
        return caller.wrapped(target)
    names = (name for name in dir(target) if name == "__init__" or not name.startswith("_"))
    # Static methods and properties are no part of a case.
    methods = {
        name: caller.wrapped(method)
        for name in names
        if type(method := _class_attribute(target, name)) is type(taking_arrays)
    }
    return type(target.__name__, (target,), methods | {"__module__": target.__module__})


@cache
def _giving_arrays(callback: Callable[..., Any]) -> Callable[..., Any]:
    """A function that a case passes, such as a gradient, answers in arrays too."""
    import numpy

    def giving(*args: Any, **kwargs: Any) -> Any:
        answer = callback(*args, **kwargs)
        return numpy.array(answer) if type(answer) is list else answer

    function_sources[giving] = function_sources[callback]
    return giving


def _class_attribute(kind: type, name: str) -> Any:
    return next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None)


class _Caller:
    def __init__(self) -> None:
        import numpy  # here, so that no call pays for it

        self._array = numpy.array
        self._is_inside = False  # a method that calls another passes what it likes
        self._lent: list[tuple[list[Any], Any, bytes]] = []

    def wrapped(self, function: Callable[..., Any]) -> Callable[..., Any]:
        is_constructor = getattr(function, "__name__", "") == "__init__"
        is_method = "." in getattr(function, "__qualname__", "").rpartition("<locals>.")[2]

        @wraps(function)
        def with_arrays(*args: Any, **kwargs: Any) -> Any:
            if self._is_inside:
                return function(*args, **kwargs)
            # An object may keep an array, and change it in a later call.
            self._lent = self._lent[-8:] if is_method and not is_constructor else []
            args = tuple(map(self._lend, args))
            kwargs = {name: self._lend(value) for name, value in kwargs.items()}
            self._is_inside = True
            try:
                return function(*args, **kwargs)
            finally:
                self._is_inside = False
                for items, array, before in self._lent:
                    if array.tobytes() != before:
                        items[:] = array.tolist()

        return with_arrays

    def _lend(self, value: Any) -> Any:
        if type(value) is type(taking_arrays) and value in function_sources:
            return _giving_arrays(value)
        if not is_vector_or_table(value):
            return value
        array = self._array(value)
        self._lent.append((value, array, array.tobytes()))
        return array
