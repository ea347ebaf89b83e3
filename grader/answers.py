"""What it means for two answers to agree. Laws may import this module."""

from typing import Any, TypeGuard

TOLERANCE = 1e-6
_NUMBERS = (float, int, bool)
_SEQUENCES = (list, tuple)
_WHOLE_BY_ROUNDING = 1e12  # above this, a float can be whole just for want of digits


def is_number(value: object) -> TypeGuard[float]:
    """Whether `value` is a finite bool, int or float."""
    return isinstance(value, _NUMBERS) and value - value == 0


def is_sequence(value: object) -> TypeGuard[list[Any]]:
    """Whether `value` is a list or a tuple, which do for each other."""
    return isinstance(value, _SEQUENCES)


def close(got: Any, want: Any, relative: float = TOLERANCE, absolute: float = TOLERANCE) -> bool:
    """Whether `got` has the shape of `want`, with every number within either tolerance.

    Where `want` is an int, a whole number must equal it, and another must round to it.

    >>> close((1, 0.3333333), [True, 1 / 3])
    True
    >>> close([[1.0]], [1.0])
    False
    >>> close(10_000_009, 10_000_000), close(2.9999999999, 3)
    (False, True)
    """
    kind = type(want)
    if kind in _NUMBERS:
        if type(got) not in _NUMBERS:
            return False
        if kind is not float and _is_whole(got):
            return bool(got == want)
        gap = abs(got - want)
        if kind is not float and gap >= 0.5 and abs(want) < _WHOLE_BY_ROUNDING:
            return False
        return bool(gap <= absolute or got == want or gap <= relative * abs(want) < float("inf"))
    if kind in _SEQUENCES:
        if type(got) not in _SEQUENCES or len(got) != len(want):
            return False
        for got_item, want_item in zip(got, want):
            if got_item != want_item and not close(got_item, want_item, relative, absolute):
                return False
        return True
    if kind is dict:
        return (
            type(got) is dict
            and got.keys() == want.keys()
            and all(close(got[key], want[key], relative, absolute) for key in want)
        )
    return bool(got == want)


def _is_whole(number: float) -> bool:
    return type(number) is not float or (number.is_integer() and abs(number) < _WHOLE_BY_ROUNDING)


def same_types(got: Any, want: Any) -> bool:
    """Whether two values that are `close` also have the same type, all the way down."""
    if type(got) is not type(want):
        return False
    if type(want) is dict:
        return same_types(set(got), set(want)) and all(same_types(got[k], want[k]) for k in want)
    if type(want) is set:
        equal = {item: item for item in got}
        return all(same_types(equal[item], item) for item in want)
    return type(want) not in _SEQUENCES or all(map(same_types, got, want))
