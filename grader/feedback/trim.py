"""Make a failing input smaller: drop rows and columns, and swap numbers for simpler ones."""

from collections.abc import Callable, Iterator
from typing import Any

Arguments = tuple[Any, ...]
Axis = tuple[int, int]  # an argument's position, and 0 for its items or 1 for its columns

_SIMPLE_FLOATS = (0.0, 1.0, -1.0, 2.0, 0.5)


def trim(
    arguments: Arguments, ordinary: list[Arguments], still_fails: Callable[[Arguments], bool]
) -> None:
    """Try ever smaller arguments. `ordinary` shows which of them must stay equally long."""
    together: dict[tuple[int | None, ...], list[Axis]] = {}
    for axis in ((position, depth) for position in range(len(arguments)) for depth in (0, 1)):
        if _length(arguments, axis) is not None:
            together.setdefault(tuple(_length(each, axis) for each in ordinary), []).append(axis)
    while True:
        before = arguments
        for lengths, axes in together.items():
            shortest = min((length for length in lengths if length is not None), default=1)
            size = (_length(arguments, axes[0]) or 0) // 2 or 1
            while size:
                for start in range((_length(arguments, axes[0]) or 0) - size, -1, -size):
                    smaller = _without(arguments, axes, start, start + size)
                    if (_length(smaller, axes[0]) or 0) >= shortest and still_fails(smaller):
                        arguments = smaller
                size //= 2
        for path in list(_float_paths(arguments)):
            options = (_replaced(arguments, path, x) for x in _simpler(_at(arguments, path)))
            arguments = next(filter(still_fails, options), arguments)
        if arguments is before:
            return


def _length(arguments: Arguments, axis: Axis) -> int | None:
    position, depth = axis
    value: Any = arguments[position] if position < len(arguments) else None
    if depth == 0:
        return len(value) if type(value) in (list, str) else None
    widths = {len(r) if type(r) is list else None for r in value} if type(value) is list else set()
    return widths.pop() if len(widths) == 1 else None


def _without(arguments: Arguments, axes: list[Axis], start: int, end: int) -> Arguments:
    values = list(arguments)
    for position, depth in axes:
        value = values[position]
        values[position] = (
            [r[:start] + r[end:] for r in value] if depth else value[:start] + value[end:]
        )
    return tuple(values)


def _float_paths(value: Any) -> Iterator[tuple[int, ...]]:
    if type(value) is float:
        yield ()
    elif type(value) in (list, tuple):
        for index, item in enumerate(value):
            yield from ((index, *path) for path in _float_paths(item))


def _simpler(number: float) -> tuple[float, ...]:
    if number in _SIMPLE_FLOATS:
        return _SIMPLE_FLOATS[: _SIMPLE_FLOATS.index(number)]
    rounded = (float(f"{number:.{digits}g}") for digits in (1, 2, 4))
    return (*_SIMPLE_FLOATS, *(each for each in rounded if len(repr(each)) < len(repr(number))))


def _at(value: Any, path: tuple[int, ...]) -> Any:
    return _at(value[path[0]], path[1:]) if path else value


def _replaced(value: Any, path: tuple[int, ...], new: float) -> Any:
    if not path:
        return new
    items = list(value)
    items[path[0]] = _replaced(items[path[0]], path[1:], new)
    return type(value)(items)
