"""The student's functions, as objects whose code can be exchanged."""

from __future__ import annotations
import __future__

import gc
from types import CodeType, FunctionType
from typing import Any

from ..location import is_students


def student_functions() -> list[FunctionType]:
    """Those at the top of a file or a class, whatever decorates them."""
    found = [
        each
        for each in gc.get_objects()
        if type(each) is FunctionType
        and is_students(each.__code__.co_filename)
        and "<locals>" not in each.__code__.co_qualname
    ]
    return sorted(found, key=address)


def address(function: FunctionType) -> tuple[str, int, str]:
    """What a function is known by in another worker."""
    code = function.__code__
    return code.co_filename, code.co_firstlineno, code.co_qualname


def install(function: FunctionType, module: Any) -> None:
    """Give `function` the code of the one definition in `module`, which is text or a tree."""
    file, _, name = address(function)
    code = compile(module, file, "exec", __future__.annotations.compiler_flag, dont_inherit=True)
    for _ in name.split(".")[-2:]:  # a method lies inside its class
        code = [each for each in code.co_consts if isinstance(each, CodeType)][-1]
    function.__code__ = code.replace(co_qualname=name)


def rewrite(server: Any, sources: list[tuple[str, int, str, str]]) -> dict[str, bool]:
    """A request: give the function at each address its new source."""
    functions = {address(each): each for each in student_functions()}
    try:
        for file, line, name, source in sources:
            install(functions[file, line, name], source)
    except (LookupError, SyntaxError, ValueError):
        return {"done": False}
    return {"done": True}
