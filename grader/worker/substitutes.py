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

from .calls import function_from, function_sources
from .channel import ENTERED, MAX_FRAME, RELAY, RETURNED, Channel, to_json
from .values import decode, encode

_MAX_REMEMBERED = 16 << 20
_MOST_CALLS_NOTED = 100

# A fit asks for one float after another, and writing those as text would triple the cost.
_FLOAT_CALL, _FLOAT_ANSWER = Struct("=cHd"), Struct("=cd")


class NoAnswer(Exception):
    """The arguments cannot cross, or the other end cannot take them."""


class Peer:
    """`offered` are the functions that the other end may call, by position."""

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
            packed = {key: self._pack(value) for key, value in kwargs.items()}
            question = to_json([number, list(map(self._pack, args)), packed]).encode()
            if b'{"opaque":' in question or len(question) > MAX_FRAME[RELAY]:
                raise NoAnswer
            return self._ask(question, self._is_student and len(self._offered) == offered_before)
        finally:
            del self._offered[offered_before:]

    def _ask(self, question: bytes, is_pure: bool) -> Any:
        reply = self._remembered.get(question)
        if reply is None:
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
            send(RELAY, reply if len(reply) <= MAX_FRAME[RELAY] else b"")
        return message

    def _answer(self, message: bytes) -> Any:
        if message[:1] == b"f":
            _, number, argument = _FLOAT_CALL.unpack(message)
            return self._offered[number](argument)
        number, args, kwargs = json.loads(message)
        keywords = {key: self._unpack(value) for key, value in kwargs.items()}
        return self._offered[number](*map(self._unpack, args), **keywords)

    def _pack(self, value: Any) -> Any:
        if not callable(value):
            return encode(value)
        for function, source in function_sources.items():
            if function is value:
                return {"source": source.decode()}
        self._offered.append(value)
        return {"function": len(self._offered) - 1}

    def _unpack(self, data: Any) -> Any:
        if type(data) is dict and "function" in data:
            return partial(self.call, int(data["function"]))
        # Only the bank's own function texts are evaluated, never a student's.
        if type(data) is dict and "source" in data and data["source"].encode() in self._sources:
            return function_from(data["source"].encode())
        return decode(data)


def noting(calls: list[Any], /, *args: Any, **kwargs: Any) -> NoReturn:
    """Stands where the solution process would, to keep the first calls' arguments instead."""
    if len(calls) < _MOST_CALLS_NOTED and not kwargs:
        calls.append([encode(each) for each in args])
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
            return answer if type(answer) is float else _dressed(answer, args, named_tuples())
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
    if numpy and type(answer) in (list, tuple) and numpy.ndarray in map(type, args):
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
