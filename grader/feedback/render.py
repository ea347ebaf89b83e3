"""Calls and values as the text that a student reads."""

import math
from collections.abc import Sequence
from typing import Any

from grader.answers import is_sequence
from grader.bank.model import Expected
from grader.course.index import ExerciseInfo
from grader.report import escaped
from grader.worker.arrays import is_vector_or_table
from grader.worker.calls import EMPTY_ANSWER, SAME_LISTS, Step, answer_position
from grader.worker.values import Raised

MAX_VALUE_LENGTH = 700


def literal(value: Any, digits: int | None = None) -> str:
    """Python source for `value`; with `digits`, its floats are rounded for reading."""
    kind = type(value)
    if kind is float:
        if not math.isfinite(value):
            return repr(value) if digits else repr(value).replace("inf", "math.inf")
        if digits:
            value = round(value, 6) if abs(value) >= 0.1 else float(f"{value:.{digits}g}")
        return repr(value)
    if kind is bytes:
        return str(value.decode())
    if kind is dict:
        pairs = (f"{literal(key, digits)}: {literal(item, digits)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if kind not in (list, tuple, set):
        return repr(value)
    items = [literal(item, digits) for item in value]
    if kind is set:
        return f"{{{', '.join(sorted(items))}}}" if items else "set()"
    if kind is tuple:
        return f"({', '.join(items)}{',' if len(items) == 1 else ''})"
    return f"[{', '.join(items)}]"


def got_text(answer: Any, digits: int | None = 6) -> str:
    text = f"raised {answer!r}" if type(answer) is Raised else literal(answer, digits)
    return escaped(text, MAX_VALUE_LENGTH)


def expected_text(expected: Expected, digits: int | None = 6) -> str:
    if expected.kind == "raises":
        return f"raises {expected.detail}"
    example = got_text(expected.example, digits)
    if expected.kind == "judged":
        text = escaped(expected.text, MAX_VALUE_LENGTH)
        return text + ("" if expected.example is None else f", such as {example}")
    if expected.kind in ("any", "exactly") and len(expected.detail) > 1:
        options = " or ".join(literal(option, digits) for option in expected.detail)
        return escaped(options, MAX_VALUE_LENGTH)
    return example


def call_text(exercise: ExerciseInfo, steps: Sequence[Step], examples: Sequence[Any] = ()) -> str:
    """Lines to paste. `examples` has each step's right answer, to show what the caller empties."""
    lines = []
    for number, (args, kwargs, variable, method, flags) in enumerate(steps):
        following = steps[number + 1][4] if number + 1 < len(steps) else 0
        flags = flags if number else flags & ~SAME_LISTS  # an excerpt may start mid-script
        arguments = [_argument(value, exercise) for value in args]
        changed = answer_position(flags)
        if (flags | following) & SAME_LISTS and not exercise.arrays:
            for position, (name, value) in enumerate(zip(exercise.parameters, args)):
                if type(value) is list:
                    lines.append(f"{name}{'[:]' if flags & SAME_LISTS else ''} = {literal(value)}")
                    arguments[position] = name
        if changed is not None and arguments[changed] != exercise.parameters[changed]:
            lines.append(f"{exercise.parameters[changed]} = {arguments[changed]}")
            arguments[changed] = exercise.parameters[changed]
        arguments += [f"{name}={_argument(value, exercise)}" for name, value in kwargs.items()]
        call = f"{f'{variable}.{method}' if method else exercise.name}({', '.join(arguments)})"
        emptying = _emptying(examples[number]) if flags & EMPTY_ANSWER and following else []
        if variable and not method:
            lines.append(f"{variable} = {call}")
        elif changed is not None:
            lines += [call, arguments[changed]]
        else:
            lines += [f"answer = {call}", *emptying] if emptying else [call]
    text = "\n".join(lines)
    return f"import numpy as np\n{text}" if exercise.arrays and "np.array(" in text else text


def _argument(value: Any, exercise: ExerciseInfo) -> str:
    if exercise.arrays and type(value) is bytes:  # a function, whose lists become arrays too
        return f"lambda *args: np.array(({literal(value)})(*args))[()]"
    is_array = exercise.arrays and is_vector_or_table(value)
    return f"np.array({literal(value)})" if is_array else literal(value)


def _emptying(answer: Any) -> list[str]:
    lines = []
    if is_sequence(answer) and answer and all(type(part) is list for part in answer):
        lines.append("for part in answer: part.clear()")
    if type(answer) in (list, set, dict):
        lines.append("answer.clear()")
    return lines
