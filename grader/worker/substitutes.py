"""Right answers for a broken earlier exercise, fetched from the solution process.

Both ends use `Peer`. A function argument crosses as a number, and the solution calls back.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Collection, MutableSequence
from functools import cache, partial
from struct import Struct
from types import FunctionType
from typing import Any, NoReturn

from .arrays import taking_arrays
from .calls import function_from, function_sources
from .channel import ENTERED, MAX_FRAME, RELAY, RETURNED, Channel, to_json
from .values import decode, encode

_MAX_REMEMBERED = 16 << 20

# A fit asks for one float after another, and writing those as text would triple the cost.
_FLOAT_CALL, _FLOAT_ANSWER = Struct("=cHd"), Struct("=cd")


class NoAnswer(Exception):
    """The arguments cannot cross, or the other end cannot take them."""


class Peer:
    """`offered` are the functions that the other end may call, by position."""

    traffic = 0  # bytes sent, with a share for each message, to count as work

    def __init__(
        self, channel: Channel, offered: list[Any], sources: Collection[bytes] = ()
    ) -> None:
        self._channel = channel
        self._offered = offered
        self._sources = sources
        self._is_student = not offered  # only the solutions' answers are sure to repeat
        # A descent that has converged asks the same questions over and over.
        self._remembered: dict[bytes, bytes] = {}
        self._remembered_size = 0

    def call(self, number: int, /, *args: Any, **kwargs: Any) -> Any:
        if len(args) == 1 and type(args[0]) is float and not kwargs:
            return self._ask(_FLOAT_CALL.pack(b"f", number, args[0]), self._is_student)
        offered_before = len(self._offered)
        try:
            values = (*args, *kwargs.values())
            axes = [value.ndim if _is_array(value) else 0 for value in values]
            packed = [self._pack(value, with_arrays=any(axes)) for value in values]
            question = to_json([number, packed, list(kwargs), axes]).encode()
            if b'{"opaque":' in question or len(question) > MAX_FRAME[RELAY]:
                raise NoAnswer
            return self._ask(question, self._is_student and len(self._offered) == offered_before)
        finally:
            del self._offered[offered_before:]

    def _ask(self, question: bytes, is_pure: bool) -> Any:
        reply = self._remembered.get(question)
        if reply is None:
            Peer.traffic += 50 + len(question)
            self._channel.send(RELAY, question)
            reply = self.serve()
            if is_pure and self._remembered_size < _MAX_REMEMBERED:
                self._remembered[question] = reply
                self._remembered_size += len(question) + len(reply) + 200
        if reply[:1] == b"=":
            return _FLOAT_ANSWER.unpack(reply)[1]
        if not reply:
            raise NoAnswer
        return decode(json.loads(reply)["answer"])

    def serve(self) -> bytes:
        """Answer questions until the reply to our own arrives. An empty reply is a refusal."""
        receive, send = self._channel.receive, self._channel.send
        while (message := receive())[:1] in (b"f", b"["):
            try:
                answer = self._answer(message)
                if type(answer) is float:
                    reply = _FLOAT_ANSWER.pack(b"=", answer)
                else:
                    reply = to_json({"answer": encode(answer)}).encode()
            except Exception:
                reply = b""
            Peer.traffic += 50 + len(reply)
            send(RELAY, reply if len(reply) <= MAX_FRAME[RELAY] else b"")
        return message

    def _answer(self, message: bytes) -> Any:
        if message[:1] == b"f":
            _, number, argument = _FLOAT_CALL.unpack(message)
            return self._offered[number](argument)
        number, packed, keywords, axes = json.loads(message)
        return _by_rows(self._offered[number], list(map(self._unpack, packed)), keywords, axes)

    def _pack(self, value: Any, with_arrays: bool) -> Any:
        if not callable(value):
            return encode(value)
        for function, source in function_sources.items():
            if function is value:
                return {"source": source.decode()}
        self._offered.append(taking_arrays(value) if with_arrays else value)
        return {"function": len(self._offered) - 1}

    def _unpack(self, data: Any) -> Any:
        if type(data) is dict and "function" in data:
            return partial(self.call, int(data["function"]))
        # Only the bank's own function texts are evaluated, never a student's.
        if type(data) is dict and "source" in data and data["source"].encode() in self._sources:
            return function_from(data["source"].encode())
        return decode(data)


def _is_array(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("numpy"), "ndarray", ()))


def _by_rows(function: Any, values: list[Any], keywords: list[str], axes: list[int]) -> Any:
    """Call it, with the last values by keyword. `axes` tells which were arrays, and how deep.

    numpy code for one number, or one row, also takes many. So where a solution cannot, it is given
    the deepest arrays one item at a time.
    """
    split, deepest = len(values) - len(keywords), max(axes, default=0)
    try:
        return function(*values[:split], **dict(zip(keywords, values[split:])))
    except (TypeError, ValueError):  # of a list where a number belongs, or of unequal lengths
        if not deepest:
            raise
    size = len(values[axes.index(deepest)])
    columns = [value if n == deepest else [value] * size for value, n in zip(values, axes)]
    inner = [min(n, deepest - 1) for n in axes]
    return [_by_rows(function, list(row), keywords, inner) for row in zip(*columns, strict=True)]


def unanswered(*args: Any, **kwargs: Any) -> NoReturn:
    """Stands where the solution process would, so that calls are only marked."""
    raise NoAnswer


def substitute_for(
    name: str, ask: Callable[..., Any], marks: MutableSequence[int], slot: int, own: Any
) -> Callable[..., Any]:
    """What replaces the student's `own` function. That answers where `ask` cannot."""
    if own is not None and not callable(own):
        return own  # type: ignore[no-any-return]

    named_tuples = cache(partial(_named_tuples_in, own))  # at first use, when all are defined

    def substitute(*args: Any, **kwargs: Any) -> Any:
        marks[slot] = ENTERED
        try:
            answer = ask(*args, **kwargs)
        except NoAnswer:
            pass
        else:
            if type(answer) is float:
                return answer
            return _dressed(answer, (*args, *kwargs.values()), named_tuples())
        if own is None:
            raise NameError(f"name {name!r} is not defined")
        answer = own(*args, **kwargs)
        marks[slot] = RETURNED
        return answer

    return substitute


def _named_tuples_in(function: Any) -> list[Any]:
    """The named tuple classes of a function's module, first those that it mentions."""
    if not isinstance(function, FunctionType):
        return []
    values = map(function.__globals__.get, (*function.__code__.co_names, *function.__globals__))
    return [each for each in values if isinstance(each, type) and hasattr(each, "_make")]


def _dressed(answer: Any, args: tuple[Any, ...], named_tuples: list[Any]) -> Any:
    """The answer in the types that the student's callers may rely on."""
    numpy = sys.modules.get("numpy")
    if numpy and type(answer) in (list, tuple) and any(map(_is_array, args)):
        try:
            if type(answer) is list:
                return numpy.array(answer)
            answer = tuple(numpy.array(each) if type(each) is list else each for each in answer)
        except ValueError:  # rows of different lengths
            pass
    if named_tuples and type(answer) is tuple:
        for kind in named_tuples:
            if len(kind._fields) == len(answer):
                return kind._make(answer)
    if named_tuples and type(answer) is list:
        return [_dressed(item, (), named_tuples) for item in answer]
    return answer
