"""Traps that the shown call is seen to fall into: by its exception, or by a stuck loop."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

from .edits import Context, Trap


def raised_traps(raising: Any, error: str, context: Context) -> Iterator[Trap]:
    """The node `raising` has raised the exception `error`."""
    yield from _of_a_name(
        raising.func if isinstance(raising, ast.Call) else raising, error, context
    )
    text, is_no_sequence = context.text, "object is not iterable" in error and "None" not in error
    match raising:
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


def _of_a_name(used: Any, error: str, context: Context) -> Iterator[Trap]:
    if not isinstance(used, ast.Name):
        return
    function, name = context.function, used.id
    live: Any = function.live
    uses = [each for each in function.nodes if isinstance(each, ast.Name) and each.id == name]
    stores = [each for each in uses if isinstance(each.ctx, ast.Store)]
    is_unbound = error.startswith("UnboundLocalError")
    is_called = getattr(context.parents[used], "func", None) is used
    hides = name in context.first_bound and callable(
        (live.__builtins__ | live.__globals__).get(name)
    )
    if is_called and hides and (is_unbound or "not callable" in error):
        sentence = (
            f"Your variable `{name}` hides the function `{name}` in the whole of "
            f"`{function.name}`, so `{name}(...)` cannot be called there."
        )
        yield Trap(stores[0] if stores else used, sentence)
    elif is_unbound and stores and all(_is_left_behind(each, used, context) for each in stores):
        sentence = (
            f"Only the loop gives `{name}` a value. For this input the loop makes no pass, so "
            f"`{name}` does not exist after it."
        )
        yield Trap(used, sentence)
    elif (is_unbound or error.startswith("NameError")) and context.is_undefined(used):
        import difflib

        known = [*live.__globals__, *live.__builtins__] if is_called else context.visible(used)
        for near in difflib.get_close_matches(name, known, 1, 0.8):
            yield Trap(used, f"`{name}` and `{near}` are two names, and only `{near}` has a value.")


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
