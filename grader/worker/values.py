"""Turn any value into size-capped JSON data, and untrusted JSON data back into plain values.

Lists, numbers, strings and None are themselves. Anything else is a one-key object, such as
`{"set": [1, 2]}`. Decoding never runs code, and builds nothing but the types named here.
"""

from __future__ import annotations

from typing import Any

from .location import Location

MAX_DEPTH = 12
MAX_ITEMS = 100_000
MAX_KEYS = 10_000  # lower, because keys can be chosen so that their hashes collide
_INT_LIMIT = 2**63  # larger ones cross as text
_MAX_INT_BITS = 1023  # so that every number converts to a float
_ALWAYS_PLAIN = frozenset({float, bool, type(None)})
_INTEGERS = frozenset({int})


class Malformed(Exception):
    """Data that `encode` cannot have written."""


class _TooLarge(Exception):
    pass


class Opaque:
    """A value that is not plain data, known only by a description such as `generator`."""

    def __init__(self, kind: str) -> None:
        self.kind = kind

    def __repr__(self) -> str:
        return f"<{self.kind}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Opaque) and other.kind == self.kind

    def __hash__(self) -> int:
        return hash(self.kind)


class Raised:
    """An exception in place of an answer. `kinds` names its class, then the base classes."""

    def __init__(
        self, kinds: list[str], message: str, location: Location | None, function: str
    ) -> None:
        self.kinds = kinds
        self.message = message
        self.location = location
        self.function = function

    def __repr__(self) -> str:
        return f"{self.kinds[0]}: {self.message}" if self.message else self.kinds[0]


TOO_LARGE = {"opaque": "a value that is far too large or too deeply nested"}
ITSELF = Opaque("the same object: self")


def encode(value: object) -> Any:
    """A JSON-ready copy of `value`."""
    if type(value) in _ALWAYS_PLAIN:
        return value
    try:
        return _encode(value, MAX_DEPTH)
    except _TooLarge:
        return TOO_LARGE


def _encode(value: Any, depth: int) -> Any:
    kind = type(value)
    if kind in _ALWAYS_PLAIN:
        return value
    if depth == 0:
        raise _TooLarge
    # A subclass does for its base, and is read through the base so that it cannot pretend.
    if issubclass(kind, list):
        return _encode_items(list.copy(value), depth)
    if issubclass(kind, int):
        number = int.__int__(value)
        if number.bit_length() > _MAX_INT_BITS:
            raise _TooLarge
        return number if -_INT_LIMIT < number < _INT_LIMIT else {"int": hex(number)}
    if issubclass(kind, tuple):
        return {"tuple": _encode_items(list(tuple.__iter__(value)), depth)}
    if issubclass(kind, str):
        if str.__len__(value) > MAX_ITEMS:
            raise _TooLarge
        return str.__str__(value)
    if issubclass(kind, float):
        return float.__float__(value)
    if issubclass(kind, (set, frozenset)):
        base: Any = set if issubclass(kind, set) else frozenset
        return {"set": _encode_items(list(base.__iter__(value)), depth, MAX_KEYS)}
    if issubclass(kind, dict):
        pairs = [list(pair) for pair in dict.items(value)]
        return {"dict": _encode_items(pairs, depth, MAX_KEYS)}
    if kind is Opaque:
        return {"opaque": value.kind}
    homes = {base.__module__ for base in kind.__mro__}
    if "numpy" in homes and hasattr(value, "tolist"):
        return _encode(value.tolist(), depth - 1)
    if homes & {"fractions", "decimal"} and hasattr(value, "__float__"):
        return _as_float(value)
    return {"opaque": f"{kind.__name__[:60]} object"}


def with_types(data: Any) -> Any:
    """Encoded data in a form where 1, 1.0 and True are unequal. It decodes to the same value."""
    if type(data) is list:
        return [with_types(item) for item in data]
    if type(data) is dict:
        return {tag: with_types(body) for tag, body in data.items()}
    return {type(data).__name__: hex(data)} if type(data) in (int, bool) else data


def _as_float(number: Any) -> float:
    try:
        return float(number)
    except (OverflowError, ValueError):
        raise _TooLarge from None


def _encode_items(items: list[Any], depth: int, limit: int = MAX_ITEMS) -> list[Any]:
    if len(items) > limit:
        raise _TooLarge
    return items if _is_plain(items) else [_encode(item, depth - 1) for item in items]


def _is_plain(items: list[Any]) -> bool:
    return _ALWAYS_PLAIN.issuperset(map(type, items)) or (
        _INTEGERS.issuperset(map(type, items))
        and min(items) > -_INT_LIMIT
        and max(items) < _INT_LIMIT
    )


def decode(data: Any, depth: int = MAX_DEPTH + 1) -> Any:
    """The value that `data` stands for. Raises `Malformed` if it stands for none."""
    kind = type(data)
    if kind in _ALWAYS_PLAIN or kind is str or (kind is int and abs(data) < _INT_LIMIT):
        return data
    if depth > 0 and kind is list:
        return data if _is_plain(data) else [decode(item, depth - 1) for item in data]
    if depth >= 0 and kind is dict and len(data) == 1:
        [(tag, body)] = data.items()
        try:
            return _decode_tagged(tag, body, depth)
        except (TypeError, ValueError):
            pass
    raise Malformed


def _decode_tagged(tag: str, body: Any, depth: int) -> Any:
    if tag == "opaque" and type(body) is str:
        return Opaque(body)
    if tag in ("int", "bool") and type(body) is str:
        if (number := int(body, 16)).bit_length() > _MAX_INT_BITS:
            raise Malformed
        return number if tag == "int" else bool(number)
    if type(body) is not list or len(body) > (MAX_ITEMS if tag == "tuple" else MAX_KEYS):
        raise Malformed
    if tag == "tuple":
        return tuple(decode(body, depth))
    if tag == "set":
        return set(map(_hashable, decode(body, depth)))
    if tag == "dict":
        return {_hashable(key): value for key, value in decode(body, depth)}
    if tag == "raised":
        message, location, function, kind, *bases = body
        if all(type(text) is str for text in (message, function, kind, *bases)):
            return Raised([kind, *bases], message, Location.received(location), function)
    raise Malformed


def _hashable(value: Any) -> Any:
    """A frozenset crosses as a set, and must be one again to be a key."""
    if type(value) is tuple:
        return tuple(map(_hashable, value))
    return frozenset(value) if type(value) is set else value
