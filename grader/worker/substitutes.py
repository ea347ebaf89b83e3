"""Right answers for a broken earlier exercise, fetched from the oracle's own worker.

Both workers use `Peer`. A function argument crosses as a number, and the oracle calls back.
"""

from __future__ import annotations

import builtins
import json
from collections.abc import Callable, Collection
from functools import cache, partial
from types import FunctionType
from typing import Any

from .calls import function_from, function_sources
from .channel import MAX_FRAME, RELAY, Channel, to_json
from .values import decode, encode

_MAX_REMEMBERED = 16 << 20


class CannotCross(Exception):
    """An argument is not plain data, or is too large."""


class Peer:
    def __init__(
        self, channel: Channel, offered: dict[Any, Any], sources: Collection[bytes] = ()
    ) -> None:
        self._channel = channel
        self._offered = offered
        self._sources = sources
        # A descent that has converged asks the same questions over and over.
        self._remembered: dict[str, Any] = {}
        self._remembered_size = 0

    def call(self, name: str | int, /, *args: Any, **kwargs: Any) -> Any:
        offered_before = len(self._offered)
        try:
            packed = {key: self._pack(value) for key, value in kwargs.items()}
            question = to_json([name, list(map(self._pack, args)), packed])
            if '{"opaque":' in question or len(question) > MAX_FRAME[RELAY]:
                raise CannotCross
            if question in self._remembered:
                return decode(json.loads(self._remembered[question])["answer"])
            self._channel.send(RELAY, question.encode())
            reply, text = self.serve()
            is_pure = isinstance(name, str) and len(self._offered) == offered_before
        finally:
            while len(self._offered) > offered_before:
                self._offered.popitem()
        if "error" in reply:
            kind = getattr(builtins, reply["error"], None)
            is_error = isinstance(kind, type) and issubclass(kind, Exception)
            raise (kind if kind and is_error else RuntimeError)(reply["message"])
        if is_pure and self._remembered_size < _MAX_REMEMBERED:
            self._remembered[question] = text
            self._remembered_size += len(question) + len(text) + 200
        return decode(reply["answer"])

    def serve(self) -> tuple[dict[str, Any], str]:
        """Answer questions until an answer to our own arrives."""
        while True:
            text = self._channel.receive().decode()
            message = json.loads(text)
            if isinstance(message, dict):
                return message, text
            name, args, kwargs = message
            try:
                keywords = {key: self._unpack(value) for key, value in kwargs.items()}
                answer = self._offered[name](*map(self._unpack, args), **keywords)
                reply = {"answer": encode(answer)}
            except Exception as error:
                reply = {"error": type(error).__name__, "message": str(error)[:300]}
            self._channel.send(RELAY, to_json(reply).encode())

    def _pack(self, value: Any) -> Any:
        if not callable(value):
            return encode(value)
        for function, source in function_sources.items():
            if function is value:
                return {"source": source.decode()}
        self._offered[number := len(self._offered)] = value
        return {"function": number}

    def _unpack(self, data: Any) -> Any:
        if type(data) is dict and "function" in data:
            return partial(self.call, int(data["function"]))
        # Only the bank's own function texts are evaluated, never a student's.
        if type(data) is dict and "source" in data and data["source"].encode() in self._sources:
            return function_from(data["source"].encode())
        return decode(data)


def substitute_for(
    exercise: str, peer: Peer | None, note_use: Callable[[], None], own: Any
) -> Callable[..., Any]:
    """What replaces the student's `own` function. Without a peer, it only notes that it is used."""
    if own is not None and not callable(own):
        return own  # type: ignore[no-any-return]

    named_tuples = cache(partial(_named_tuples_in, own))  # at first use, when all are defined

    def supplied(*args: Any, **kwargs: Any) -> Any:
        note_use()
        if peer:
            try:
                return _dressed(peer.call(exercise, *args, **kwargs), named_tuples())
            except CannotCross:
                pass
        if own is None:
            raise NameError(f"name {exercise.partition('.')[2]!r} is not defined")
        return own(*args, **kwargs)

    return supplied


def _named_tuples_in(function: Any) -> list[Any]:
    """The named tuple classes of a function's module, first those that it mentions."""
    if not isinstance(function, FunctionType):
        return []
    values = map(function.__globals__.get, (*function.__code__.co_names, *function.__globals__))
    return [each for each in values if isinstance(each, type) and hasattr(each, "_make")]


def _dressed(answer: Any, named_tuples: list[Any]) -> Any:
    """The student's callers may read fields by the names that the student's own answer has."""
    if named_tuples and type(answer) is tuple:
        for kind in named_tuples:
            if len(kind._fields) == len(answer):
                return kind._make(answer)
    if named_tuples and type(answer) is list:
        return [_dressed(item, named_tuples) for item in answer]
    return answer
