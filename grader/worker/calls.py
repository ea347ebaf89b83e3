"""Carry out one case. Students, solutions and known mistakes all go through `perform`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache
from types import FrameType
from typing import Any

from .location import Location, is_students
from .values import ITSELF, encode, with_types

# (arguments, keyword arguments, variable, method, flags). A function call has no variable;
# a constructor call has a variable and no method.
Step = tuple[tuple[Any, ...], dict[str, Any], str, str, int]

HAS_FUNCTIONS = 1  # arguments of type bytes are the source text of functions
SAME_LISTS = 2  # list arguments are the previous call's objects, refilled
EMPTY_ANSWER = 4  # afterwards, the caller empties the answer
MAY_CHANGE = 8  # the call may change its arguments
EXACT_TYPES = 16  # bools, ints and floats do not do for each other, nor do lists and tuples
IN_PLACE = 256  # times one more than the position of the argument that is the answer

SEEDS_PER_CASE = 1000  # each call has its own seed for `random`


function_sources: dict[Any, bytes] = {}


@cache
def function_from(source: bytes) -> Any:
    function = eval(source, {"math": math})
    function_sources[function] = source
    return function


def answer_position(flags: int) -> int | None:
    """For a call that works in place, the argument that is judged instead of what is returned."""
    return flags // IN_PLACE - 1 if flags >= IN_PLACE else None


def arguments_of(step: Step) -> tuple[Any, ...]:
    """Keyword arguments take the positions after the others."""
    return (*step[0], *step[1].values())


def perform(
    target: Callable[..., Any],
    steps: Sequence[Step],
    pristine: Sequence[Step],
    before_call: Callable[[], None] | None = None,
    record: Callable[[Any], Any] = encode,
) -> tuple[list[Any], tuple[int, int] | None]:
    """Each step's recorded answer, and the (step, position) of a changed argument, if any.

    `steps` is used up; `pristine` is an equal copy that shares no object with it.
    """
    answers = []
    changed = None
    objects: dict[str, Any] = {}
    passed: Sequence[Any] = ()
    for number, (args, kwargs, variable, method, flags) in enumerate(steps):
        if flags & SAME_LISTS:
            args = _refill(passed, args)
        passed, named = args, kwargs
        if flags & HAS_FUNCTIONS:
            args = tuple([function_from(each) if type(each) is bytes else each for each in args])
            kwargs = kwargs and {
                name: function_from(each) if type(each) is bytes else each
                for name, each in kwargs.items()
            }
        if before_call:
            before_call()
        answer = None
        try:
            if not variable:
                answer = target(*args, **kwargs)
                if flags >= IN_PLACE:
                    answer = args[flags // IN_PLACE - 1]
            elif not method:
                objects[variable] = target(*args, **kwargs)
            else:
                answer = getattr(objects[variable], method)(*args, **kwargs)
                if answer is objects[variable]:
                    answer = ITSELF
            answers.append(with_types(record(answer)) if flags & EXACT_TYPES else record(answer))
        except MemoryError:
            raise
        except BaseException as error:
            answers.append(encode_error(error))
            if not _is_students_to_answer_for(error):
                raise
            if variable:
                break
        changed = changed or _changed_argument(number, passed, named, pristine[number])
        if flags & EMPTY_ANSWER:
            _empty(answer)
    if objects:  # an object may keep an argument, and change it in a later call
        for number, step in enumerate(steps):
            changed = changed or _changed_argument(number, step[0], step[1], pristine[number])
    return answers, changed


def _is_students_to_answer_for(error: BaseException) -> bool:
    # Ctrl-C must still stop the grader when it runs a solution in its own process.
    return isinstance(error, Exception) or bool(_frames_of(error))


def _refill(earlier: Sequence[Any], wanted: Sequence[Any]) -> tuple[Any, ...]:
    arguments = list(wanted)
    for position, (old, new) in enumerate(zip(earlier, wanted)):
        if type(old) is list and type(new) is list:
            old[:] = new
            arguments[position] = old
    return tuple(arguments)


def _empty(answer: Any) -> None:
    parts = [*answer, answer] if isinstance(answer, (list, tuple)) else [answer]
    for part in parts:
        if isinstance(part, (list, set, dict)):
            part.clear()


def _changed_argument(
    number: int, args: Sequence[Any], kwargs: dict[str, Any], before: Step
) -> tuple[int, int] | None:
    flags = before[4]
    try:
        if flags & MAY_CHANGE or (args == before[0] and kwargs == before[1]):
            return None
    except Exception:  # an array was stored in an argument, and refuses to be compared
        pass
    for position, (now, then) in enumerate(zip((*args, *kwargs.values()), arguments_of(before))):
        if type(then) is bytes or position == answer_position(flags):
            continue
        try:
            if repr(now) != repr(then):
                return number, position
        except Exception:  # it holds something that cannot even be printed
            return number, position
    return None


def _frames_of(error: BaseException) -> list[tuple[FrameType, int]]:
    frames = []
    trace = error.__traceback__
    while trace:
        if is_students(trace.tb_frame.f_code.co_filename):
            frames.append((trace.tb_frame, trace.tb_lineno))
        trace = trace.tb_next
    return frames


def encode_error(error: BaseException) -> dict[str, list[Any]]:
    """The exception, with the innermost line of the student's own code."""
    location: object = ""
    function = ""
    if frames := _frames_of(error):
        frame, line = frames[-1]
        location = list(Location.in_code(frame.f_code.co_filename, line))
        function = frame.f_code.co_qualname
    try:
        message = str(error)[:300]
    except Exception:
        message = ""
    kinds = [kind.__name__ for kind in type(error).__mro__[:-2]] or ["BaseException"]
    return {"raised": [message, location, function, *kinds]}
