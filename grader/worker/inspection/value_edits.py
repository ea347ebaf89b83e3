"""Edits that put another value in an expression's place, or one more step around it."""

from __future__ import annotations

import ast
from itertools import product
from typing import Any

from . import edits
from .edits import Context, is_numeric, is_sized
from .expression_edits import Options, inner_options, other_helpers

_LIKE_VARIABLES = ("list", "tuple", "input", "sum", "dict", "set")  # built in, so never undefined


def other_values(node: Any, context: Context) -> Options:
    """Another variable, or a length."""
    parent, shape, text = context.parents[node], context.shape(node), context.text(node)
    is_name = isinstance(node, ast.Name)
    is_undefined = is_name and context.is_undefined(node)
    visible = context.visible(node)
    if is_name and not is_undefined and node.id not in visible and not shape:
        if node.id in context.first_bound:
            is_undefined = True  # it is read before it is given a value
        elif type(constant := _global(node, context)) in (int, float):
            yield from inner_options(ast.Constant(constant), context)
        elif _global(node, context) is None and text in _LIKE_VARIABLES:
            is_undefined = True
        else:  # a module or a function
            yield from ((2.0, edits.FUNCTION, each) for each in other_helpers(text, context))
            return
    is_length = text.startswith("len(") and isinstance(node, ast.Call)
    is_returned = isinstance(parent, ast.Return)
    if is_name:
        cost = 0.2 if is_undefined else 1.6
    elif isinstance(node, (ast.Constant, ast.Subscript, ast.Attribute)) or is_length or is_returned:
        cost = 2.6
    else:
        cost = 4.0
    attributes = [name for name in context.function.shapes if name.startswith("self.")]
    for rank, name in enumerate([*visible[:16], *attributes[:8]]):
        if name != text:
            unlikeness = _unlikeness(shape, context.function.shapes.get(name, ""))
            bonus = 0.8 if not context.reads[name] else 0.4 if _are_alike(name, text) else 0
            yield cost + unlikeness + 0.03 * rank - bonus, edits.NAME, name
    if shape not in ("i", "") and not (is_returned or _is_divisor(node, parent)):
        if is_name and shape == "f":
            yield 4.0, edits.NAME, "1"
        if isinstance(parent, ast.Assign):
            yield 2.3, edits.NAME, "[]"
        return
    cost += 0.2 if is_returned or is_length or _is_divisor(node, parent) else 1.2
    for name in visible:
        sized = context.function.shapes.get(name, "")
        if sized and is_sized(sized):
            extra = 0 if name in context.function.parameters else 0.5
            yield cost + extra, edits.NAME, f"len({name})"
            if sized.startswith("LL"):
                yield cost + extra + 0.3, edits.NAME, f"len({name}[0])"
    if not isinstance(node, ast.Constant):
        yield cost + 0.6, edits.NAME, "0"
        yield cost + 0.8, edits.NAME, "1"
    if isinstance(parent, ast.Assign) or is_returned:
        yield 2.3 if isinstance(node, ast.Subscript) else cost + 0.5, edits.NAME, "[]"


def further_steps(node: Any, context: Context) -> Options:
    """The expression inside a call, a sum or an index."""
    parent, shape = context.parents[node], context.shape(node)
    text, atom = context.text(node), context.atom(node)
    if isinstance(node, ast.Name) and not shape and node.id not in context.visible(node):
        return
    if _is_condition(node, parent):
        if not isinstance(node, (ast.Compare, ast.UnaryOp)):
            yield 1.8, edits.CONDITION, f"not {atom}"
        if isinstance(parent, ast.comprehension):
            yield 1.8, edits.EXTRA, "True"
        if isinstance(node, (ast.Compare, ast.BoolOp)):
            return
    if isinstance(node, ast.Constant):
        return
    # A missing step is likeliest around a whole result, and least likely around one variable.
    is_whole = isinstance(parent, (ast.stmt, ast.ListComp, ast.GeneratorExp, ast.IfExp))
    cost = 2.6 if is_whole else 3.4 if isinstance(node, ast.Name) else 3.1
    if isinstance(parent, ast.Return) and isinstance(node, ast.Name):
        cost += 0.2
    if is_numeric(shape):
        yield from _numeric_steps(node, cost, is_whole, context)
    if is_sized(shape):
        yield from _collection_steps(node, cost + (0 if shape else 0.8), is_whole, context)
    is_added = isinstance(parent, (ast.AugAssign, ast.BinOp)) and isinstance(parent.op, ast.Add)
    to_list = is_added and context.shape(getattr(parent, "target", parent)).startswith("L")
    if to_list or is_whole:
        yield 1.0 if to_list else cost + 1, edits.BRACKETS, f"[{text}]"
    if to_list:
        yield 1.2, edits.BRACKETS, f"({text},)"
    if shape == "i" and (is_whole or isinstance(node, ast.Name)):  # a position, for its item
        for name in _variables(node, context, "L", "s", "D"):
            yield 2.6 if text in context.counters else 3.6, edits.INDEX, f"{name}[{text}]"
    if isinstance(node, ast.Name) and getattr(parent, "slice", None) is node:
        counters = [each for each in _variables(node, context, "i") if each in context.counters]
        for name, counter in product(_variables(node, context, "Li"), counters):
            yield 3.0, edits.INDEX, f"{name}[{counter}]"
    if shape == "i" and getattr(parent, "iter", None) is node:
        yield 0.8, edits.MISSING_STEP, f"range({text})"


def _numeric_steps(node: Any, cost: float, is_whole: bool, context: Context) -> Options:
    parent, shape = context.parents[node], context.shape(node)
    text, atom = context.text(node), context.atom(node)
    is_bound = isinstance(parent, ast.Slice) or getattr(parent, "slice", None) is node
    is_bound |= isinstance(parent, ast.Call) and context.text(parent.func) == "range"
    for sign in "+-":
        step = 1.9 if is_bound else cost - 0.3 if shape == "i" else cost + 0.8
        yield step, edits.OFF_BY_ONE, f"{atom} {sign} 1"
    if is_bound:
        yield 3.0, edits.SIGN, f"-{atom}"
        if (start := getattr(parent, "lower", None)) and start is not node:  # a length for an end
            yield 2.0, edits.INDEX, f"{context.atom(start)} + {atom}"
        if shape != "i":
            yield 2.5, edits.MISSING_STEP, f"int({text})"
        return
    is_difference = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub)
    cost += 0.7 if shape == "i" else 0
    yield cost - 0.3, edits.SIGN, f"-{atom}"
    yield 1.8 if is_difference else cost, edits.MISSING_STEP, f"abs({text})"
    yield 2.2 if is_difference else cost + 0.3, edits.MISSING_STEP, f"{atom} ** 2"
    yield cost + 0.3, edits.MISSING_STEP, f"{atom} ** 0.5"
    yield cost + 0.4, edits.MISSING_STEP, f"1 - {atom}"
    yield cost + 0.6, edits.MISSING_STEP, f"2 * {atom}"
    yield cost + 0.8, edits.MISSING_STEP, f"{atom} / 2"
    yield cost + 1.0, edits.MISSING_STEP, f"1 / {atom}"
    namespace = context.function.live.__globals__
    for name in ("log", "exp", "ceil") if "math" in namespace else ():
        yield cost + 1.0, edits.MISSING_STEP, f"math.{name}({text})"
    if is_whole:
        yield cost + 1.0, edits.MISSING_STEP, f"round({text})"
        yield cost + 1.0, edits.MISSING_STEP, f"int({text})"
        yield cost + 1.2, edits.MISSING_STEP, f"max({text}, 0)"
        yield cost + 1.2, edits.MISSING_STEP, f"{atom} == 1"
        for name in _variables(node, context, "L")[:3]:
            yield cost + 0.2, edits.MISSING_STEP, f"{atom} / len({name})"
            yield cost + 1.4, edits.MISSING_STEP, f"{atom} * len({name})"
    for name in _variables(node, context, "i", "f")[:6]:
        forgotten = 1.6 if not context.reads[name] else 0
        for rank, symbol in enumerate("*/+-" if is_whole or forgotten or shape != "i" else ""):
            step = cost + 1.4 + 0.1 * rank - forgotten
            yield step, edits.MISSING_STEP, f"{atom} {symbol} {name}"
    for name, value in list(namespace.items())[-40:] if is_whole else ():
        is_helper = type(value) is type(context.function.live) and name != context.function.name
        if is_helper and value.__code__.co_argcount == 1:
            yield cost + 0.8, edits.MISSING_STEP, f"{name}({text})"


def _collection_steps(node: Any, cost: float, is_whole: bool, context: Context) -> Options:
    parent, shape = context.parents[node], context.shape(node)
    text, atom = context.text(node), context.atom(node)
    is_looped = getattr(parent, "iter", None) is node
    if is_looped:
        yield 2.0, edits.MISSING_STEP, f"range(len({text}))"
        yield 2.0, edits.MISSING_STEP, f"enumerate({text})"
    if shape == "D":
        yield cost - 0.8, edits.MISSING_STEP, f"{atom}.items()"
        yield cost - 0.8, edits.MISSING_STEP, f"{atom}.values()"
    if shape == "s":
        yield cost, edits.MISSING_STEP, f"{atom}.lower()"
    is_range = isinstance(parent, ast.Call) and context.text(parent.func) == "range"
    yield 1.0 if is_range else cost + 0.2, edits.MISSING_STEP, f"len({text})"
    for rank, name in enumerate(("list", "sorted", "set", "sum", "max", "min")):
        yield cost + 0.2 * rank, edits.MISSING_STEP, f"{name}({text})"
    for rank, index in enumerate(("0", "1", "-1", "1:", "::-1", ":-1")):
        yield cost - 0.2 + 0.2 * rank, edits.INDEX, f"{atom}[{index}]"
    for name in _variables(node, context, "i")[:4]:
        if name in context.counters:
            yield cost - 0.3, edits.INDEX, f"{atom}[{name}]"
        elif is_whole or is_looped:
            yield cost - (0 if context.reads[name] else 1), edits.INDEX, f"{atom}[:{name}]"


def _variables(node: Any, context: Context, *letters: str) -> list[str]:
    shapes = context.function.shapes
    return [name for name in context.visible(node) if shapes.get(name, "").startswith(letters)]


def _global(node: ast.Name, context: Context) -> Any:
    return context.function.live.__globals__.get(node.id)


def _unlikeness(shape: str, other: str) -> float:
    if shape == other or not shape:
        return 0.0
    if not other or shape[0] == other[0] or {shape, other} == {"i", "f"}:
        return 0.6
    return 1.8


def _are_alike(name: str, other: str) -> bool:
    return name[:2] == other[:2] or name[-3:] == other[-3:] or len(name) == len(other) == 1


def _is_divisor(node: Any, parent: Any) -> bool:
    return isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Div) and parent.right is node


def _is_condition(node: Any, parent: Any) -> bool:
    return (
        getattr(parent, "test", None) is node
        or node in getattr(parent, "ifs", ())
        or isinstance(parent, ast.BoolOp)
    )
