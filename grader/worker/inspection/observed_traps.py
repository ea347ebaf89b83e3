"""Traps that the shown call is seen to fall into: by its exception, or by a stuck loop."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from ..channel import INERT_MODULES
from .edits import Context, Trap, names_in


def hidden_function(raising: Any, error: str, context: Context) -> Trap | None:
    """The variable that hides the function whose call, `raising`, has raised `error`."""
    callee = raising.func if isinstance(raising, ast.Call) else raising
    name, live = getattr(callee, "id", ""), context.function.live
    is_called = context.is_called(callee)
    is_hidden = error.startswith("UnboundLocalError") or "not callable" in error
    outer = live.__globals__.get(name, live.__builtins__.get(name))
    if not (is_called and is_hidden and name in context.first_bound and callable(outer)):
        return None
    sentence = (
        f"Your variable `{name}` hides the function `{name}` in the whole of "
        f"`{context.function.name}`, so `{name}(...)` cannot be called there."
    )
    return Trap([*_stores(name, context), callee][0], sentence)


def raised_traps(raising: Any, error: str, context: Context) -> Iterator[Trap]:
    """The node `raising` has raised the exception `error`."""
    text, is_no_sequence = context.text, "object is not iterable" in error and "None" not in error
    if is_no_sequence:  # newer Pythons point at what a loop goes through, and not at the loop
        loops = (each for each in context.function.nodes if isinstance(each, ast.For))
        raising = next((each for each in loops if each.iter is raising), raising)
    match raising:
        case ast.Name():
            yield from _of_a_name(raising, error, context)
        case ast.AugAssign(target, ast.Add(), value) if is_no_sequence:
            sentence = f"`+=` adds to the list `{text(target)}` each item of what follows it, and "
            yield Trap(value, f"{sentence}this is a single value with no items.")
        case ast.For(_, count) if is_no_sequence and context.shape(count) == "i":
            sentence = f"`for` goes through items, and does not count. `{text(count)}` is a number."
            yield Trap(count, sentence)
        case ast.Call(ast.Name("range"), [items]) if context.shape(items).startswith("L"):
            sentence = (
                f"`range` counts up to a number, and does not measure `{text(items)}` itself."
            )
            yield Trap(items, sentence)


def _stores(name: str, context: Context) -> list[ast.Name]:
    names = (each for each in context.function.nodes if isinstance(each, ast.Name))
    return [each for each in names if each.id == name and isinstance(each.ctx, ast.Store)]


def _of_a_name(used: ast.Name, error: str, context: Context) -> Iterator[Trap]:
    name, stores = used.id, _stores(used.id, context)
    is_unbound = error.startswith("UnboundLocalError")
    if is_unbound and stores and all(_is_left_behind(each, used, context) for each in stores):
        sentence = (
            f"Only the loop gives `{name}` a value. For this input the loop makes no pass, so "
            f"`{name}` does not exist after it."
        )
        yield Trap(used, sentence)
    elif is_unbound and stores and name not in context.first_bound and _is_data(name, context):
        sentence = (
            f"Assigning to `{name}` makes it a new variable of this function, apart from the "
            f"`{name}` outside. Give it its first value inside the function."
        )
        yield Trap(used, sentence)
    elif (is_unbound or error.startswith("NameError")) and context.is_undefined(used):
        yield from (Trap(used, sentence) for sentence in _why_undefined(used, context))


def _why_undefined(used: ast.Name, context: Context) -> Iterator[str]:
    import difflib
    import math

    name, live, is_called = used.id, context.function.live, context.is_called(used)
    if is_called and hasattr(math, name):
        yield f"`{name}` lives in the module `math`. Put `from math import {name}` at the top."
    if name in INERT_MODULES and isinstance(context.parents[used], ast.Attribute):
        yield f"`{name}` has not been imported. Put `import {name}` at the top."
    known = [*live.__globals__, *live.__builtins__] if is_called else context.visible(used)
    for near in difflib.get_close_matches(name, known, 1, 0.8):
        yield f"`{name}` and `{near}` are two names, and only `{near}` has a value."
    for other in live.__globals__.values():
        code = other.__code__ if type(other) is FunctionType and other is not live else None
        # A parameter, or a name of one letter, is too common to have been taken from there.
        if code and len(name) > 1 and name in code.co_varnames[code.co_argcount :]:
            yield f"`{name}` has no value here. The `{name}` in `{code.co_name}` exists only there."


def outside_data(context: Context) -> Iterator[Trap]:
    """A function that ignores a parameter, and reads what an experiment left in a variable."""
    function = context.function
    # A format string is not among the nodes, so its names are looked for in the whole tree.
    named = names_in([function.node])
    unused = [name for name in function.parameters if name not in named and name[0] != "_"]
    for node in function.nodes if unused and not function.owner else ():
        if isinstance(node, ast.Name) and _is_data(node.id, context):
            is_local = node.id in context.first_bound or node.id in context.counters
            if not is_local and node.id not in context.visible(node):
                sentence = (
                    f"`{unused[0]}` is never used, and `{node.id}` is set outside the function, "
                    "so it does not follow the arguments."
                )
                yield Trap(node, sentence)
                return


def _is_data(name: str, context: Context) -> bool:
    """Whether a global of this name holds something that an experiment may have left."""
    return isinstance(context.function.live.__globals__.get(name), (int, list, tuple))


def _is_left_behind(store: Any, use: Any, context: Context) -> bool:
    """Whether `store` is the variable of a loop that always runs, and has ended, before `use`."""
    outers = context.function.ancestors(store)
    loop = next(each for each in outers if not isinstance(each, ast.Tuple))
    is_before = isinstance(loop, ast.For) and (loop.end_lineno or 0) < use.lineno
    return is_before and context.parents[loop] is context.function.node


def endless_loop(loop: ast.While) -> Trap:
    """A loop whose passes have been seen to leave every variable as it was."""
    sentence = (
        "On this call the loop comes to a pass that leaves every variable as it found it, so that "
        "pass repeats for ever. Each pass must bring the loop's test nearer to false."
    )
    return Trap(loop, sentence)
