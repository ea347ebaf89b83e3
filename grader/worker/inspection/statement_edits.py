"""Edits of whole statements: their kind, their order and their block, and missing ones."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import product
from typing import Any

from . import costs, edits
from .costs import cost_of
from .edits import (
    AFTER,
    BEFORE,
    Change,
    Context,
    Edit,
    Options,
    is_inert,
    is_sized,
    names_in,
    options,
    replacing,
)
from .expression_edits import MISTAKEN_FOR, SYMBOLS, other_sizes, swaps
from .source import LOOPS

_JUMPS = (ast.Break, ast.Continue)
_MOVABLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.If, ast.Raise, *_JUMPS)
_MOST_LINES_MOVED = 5
_IMPORTS = {"np": "import numpy as np", "math": "import math", "random": "import random"}
_IMPORTS |= {name: f"from math import {name}" for name in ("sqrt", "exp", "log", "log1p", "inf")}
_IMPORTS |= {name: f"from collections import {name}" for name in ("Counter", "defaultdict")}


def statement_edits(node: Any, context: Context) -> Iterator[Edit]:
    for cost, kind, new in _rewrites(node, context):
        yield replacing(cost, kind, node, new)
    match node:
        case ast.Assign([target], value) | ast.AugAssign(target, _, value):
            sign = f"{SYMBOLS[type(node.op)]}=" if isinstance(node, ast.AugAssign) else "="
            for cost, kind, new in _other_targets(node, target, context):
                yield replacing(cost, kind, node, f"{new} {sign} ({context.text(value)})", target)
        case ast.If(ast.Compare(left, [ast.Lt() | ast.Gt() | ast.LtE() | ast.GtE()], [right])):
            for best, value in ((left, right), (right, left)) if context.loop_around(node) else ():
                if isinstance(best, ast.Name) and best.id not in context.counters:
                    kept = options("keep the best", f"{best.id} = ({context.text(value)})")
                    yield from _added(kept, node.body[-1], AFTER, node)
    if isinstance(node, ast.Assign) and (loop := context.loop_around(node)):
        # Each pass may start from the first value again, and not from what the last one left.
        shapes = context.function.shapes
        for new, old in product(names_in(node.targets), dict.fromkeys(names_in([node.value]))):
            is_fixed = context.first_bound.get(old, loop.lineno) < loop.lineno
            if is_fixed and new != old and shapes.get(new) == shapes.get(old):
                yield from _added(options("carry over", f"{old} = {new}"), node, AFTER, node)
    if isinstance(node, _MOVABLE) and not _is_large(node):
        yield from _moves(node, context)


def _added(statements: Options, anchor: Any, where: str, marked: Any) -> Iterator[Edit]:
    for cost, kind, new in statements:
        yield Edit(cost, kind, marked, (Change(anchor, new, where),), where)


def _rewrites(node: Any, context: Context) -> Options:
    text = context.text
    match node:
        case ast.Assign([ast.Name() | ast.Subscript() | ast.Attribute() as target], value):
            updates = (f"{text(target)} {symbol}= ({text(value)})" for symbol in "+-*")
            extra = 0 if context.loop_around(node) else costs.ODD_SPOT
            yield from options("update for assignment", *updates, extra=extra)
        case ast.AugAssign(target, operator, value):
            others = [*MISTAKEN_FOR.get(SYMBOLS[type(operator)], "").split()[:2], ""]
            updates = (f"{text(target)} {symbol}= ({text(value)})" for symbol in others)
            yield from options("other update", *updates)
            if isinstance(operator, ast.Add) and context.shape(target).startswith("L"):
                yield from options("append for update", f"{text(target)}.append(({text(value)}))")
        case ast.Expr(ast.Call(ast.Name("print"), [*_, shown])):
            if not isinstance(shown, ast.Starred):
                yield from options("return for print", f"return ({text(shown)})")
        case ast.Expr(value):
            yield from options("return its value", f"return ({text(value)})")
        case ast.Return(None | ast.Constant(None)):
            yield from _returns(node, context)
        case ast.Return(value) if value and "Error" in text(value):
            yield from options("raise for return", f"raise ({text(value)})")
        case ast.Return() if isinstance(context.parents[node], ast.If):
            yield from options("raise instead", "raise ValueError")
    if isinstance(node, _MOVABLE) and not _is_large(node):
        if not getattr(node, "orelse", None):
            yield from options("drop statement", "", extra=_emptying(node, context))
        for kept in filter(None, (node.body, node.orelse)) if isinstance(node, ast.If) else ():
            yield from options("drop if", "\n".join(map(ast.unparse, kept)))


def _other_targets(node: Any, target: Any, context: Context) -> Options:
    text = context.text
    match target:
        case ast.Name(old):
            is_stray = not context.reads[old] or context.is_undefined(target)
            rule = "other total" if isinstance(node, ast.AugAssign) else "other target"
            for name in context.visible(node)[:12]:
                is_alike = context.function.shapes.get(name) == context.shape(target)
                if name != old and (is_stray or is_alike):
                    yield from options("stray target" if is_stray else rule, name)
        case ast.Subscript(ast.Subscript(table, row), column):
            yield from options("swap sides", f"{context.atom(table)}[{text(column)}][{text(row)}]")
        case ast.Tuple(items):
            yield from options("swap targets", *map(", ".join, swaps(list(map(text, items)))))


def _moves(node: Any, context: Context) -> Iterator[Edit]:
    def move(rule: str, anchor: Any, where: str, rank: int = 0) -> Iterator[Edit]:
        if context.loop_around(anchor) or not _has_jump(node):
            cost, kind = cost_of(rule, rank)
            changes = Change(node, ""), Change(anchor, node, where)
            yield Edit(cost + _emptying(node, context), kind, node, changes)

    block = _block_of(node, context)
    position = block.index(node)
    previous = block[position - 1] if position else None
    following = block[position + 1] if position + 1 < len(block) else None
    is_start = isinstance(node, ast.Assign) and (
        set(names_in([node.value])) <= {"len", "set", "float", *context.function.parameters}
    )
    outers = [each for each in context.function.ancestors(node) if isinstance(each, ast.stmt)]
    for depth, outer in enumerate(outers[:3]):
        if isinstance(outer, (ast.FunctionDef, ast.ClassDef)):
            break
        is_loop = isinstance(outer, LOOPS)
        if not following:
            is_early = is_loop and isinstance(node, ast.Return)
            rule = "return after loop" if is_early else "move after block"
            yield from move(rule, outer, AFTER, depth)
        if is_loop or not previous:
            rule = "start before loop" if is_loop and is_start else "move before block"
            yield from move(rule, outer, BEFORE, depth)
    inner, depth = previous, 0
    while isinstance(inner, (*LOOPS, ast.If)):
        inner = inner.body[-1]
        if not isinstance(inner, (ast.Return, ast.Raise, *_JUMPS)):
            yield from move("move into block", inner, AFTER, depth)
        depth += 1
    for later in block[position + 1 : position + 4]:
        if isinstance(later, LOOPS):
            rule = "start inside loop" if is_start else "move into loop"
            yield from move(rule, later.body[0], BEFORE)
    if following and not isinstance(following, (ast.Return, ast.Raise, *_JUMPS)):
        yield from move("move down", following, AFTER)
    for earlier in block[max(0, position - 3) : max(0, position - 1)]:
        yield from move("move up", earlier, BEFORE)


def missing_statements(context: Context, raising: Any) -> Iterator[Edit]:
    """A last `return`, a guard for an empty or zero argument, or a variable's first value.

    `raising` is the expression at which the failing call raised an exception, if it did so here.
    """
    function = context.function
    if not isinstance(function.node, ast.FunctionDef):
        return
    body = [each for each in function.node.body if not is_inert(each)]
    if not body:
        return
    first, last = body[0], body[-1]
    if not isinstance(last, (ast.Return, ast.Raise)):
        end = ast.Pass(lineno=(last.end_lineno or 0) + 1)
        yield from _added(_returns(end, context), last, AFTER, last)
    for name in function.parameters:
        shape = function.shapes.get(name, "o")
        if is_sized(shape) or shape == "i":
            test = f"{name} == 0" if shape == "i" else f"len({name}) == 0"
            uses = (node for node in function.nodes if getattr(node, "id", None) == name)
            marked = raising or _statement_of(next(uses, first), context)
            actions = "return 0", "return []", "raise ValueError", "return 1"
            guards = options("add guard", *(f"if {test}: {action}" for action in actions))
            yield from _added(guards, first, BEFORE, marked)
    yield from _copies(first, context)
    for parameter, default in zip(function.node.args.args[::-1], function.node.args.defaults[::-1]):
        # A default is no part of the code that is replaced, so it is overruled.
        for cost, kind, new in other_sizes(getattr(default, "value", None), context):
            yield Edit(cost, kind, default, (Change(first, f"{parameter.arg} = {new}", BEFORE),))
    sized = [name for name in function.parameters if is_sized(function.shapes.get(name, "o"))]
    if len(sized) > 1:
        guards = options("add guard", f"if len({sized[0]}) != len({sized[1]}): raise ValueError")
        yield from _added(guards, first, BEFORE, raising or first)
    for node in function.nodes:
        match node:
            case ast.AugAssign(ast.Name() as used) | ast.Attribute(ast.Name() as used, "append"):
                if context.is_undefined(used):
                    starts = options("first value", f"{used.id} = 0", f"{used.id} = []")
                    yield from _added(starts, first, BEFORE, used)
            case ast.Name(name) if name in _IMPORTS and context.is_undefined(node):
                if name != "np" or function.has_arrays:  # too large to load within a search
                    yield from _added(options("add import", _IMPORTS[name]), first, BEFORE, node)


def _copies(first: Any, context: Context) -> Iterator[Edit]:
    """A copy of each argument, marked where the code first changes that argument in place."""
    unmarked = {*context.function.parameters} - {"self"}
    for node in context.function.nodes:
        match node:
            case ast.Call(ast.Attribute(changed, method)) if method in (*edits.IN_PLACE, "pop"):
                pass
            case ast.Call(ast.Attribute(_, "shuffle"), [changed]):
                pass
            case ast.Subscript(changed, _, ast.Store() | ast.Del()) | ast.AugAssign(
                ast.Name() as changed
            ):
                pass
            case _:
                continue
        while isinstance(changed, ast.Subscript):
            changed = changed.value
        name = _looped_over(changed, context)
        shape = context.function.shapes.get(name, "")
        if name in unmarked and shape.startswith("L"):
            unmarked.remove(name)
            copy = f"[list(row) for row in {name}]" if shape.startswith("LL") else f"list({name})"
            yield from _added(options("copy argument", f"{name} = {copy}"), first, BEFORE, node)


def _looped_over(node: Any, context: Context) -> str:
    """For a loop's variable, what the loop goes through; otherwise the node's own text."""
    for outer in context.function.ancestors(node):
        if isinstance(outer, ast.For) and context.text(outer.target) == context.text(node):
            return context.text(outer.iter)
    return context.text(node)


def _returns(node: Any, context: Context) -> Options:
    """What a missing `return` might be."""
    function = context.function
    if function.owner and function.parameters:
        yield from options("return self", f"return {function.parameters[0]}")
    for name in reversed(context.visible(node)):
        if name not in function.parameters:
            rule = "return counter" if name in context.counters else "return variable"
            yield from options(rule, f"return {name}")
        elif is_sized(function.shapes.get(name, "o")):
            yield from options("return length", f"return len({name})", f"return {name}")
    yield from options("return constant", *(f"return {each}" for each in (0, False, True, "[]")))


def _statement_of(node: Any, context: Context) -> Any:
    nodes = [node, *context.function.ancestors(node)]
    return next(each for each in nodes if isinstance(each, ast.stmt))


def _block_of(node: Any, context: Context) -> list[Any]:
    parent = context.parents[node]
    blocks = (getattr(parent, name, []) for name in ("body", "orelse", "finalbody"))
    return [each for each in next(b for b in blocks if node in b) if not is_inert(each)]


def _is_large(node: Any) -> bool:
    return bool(node.end_lineno - node.lineno >= _MOST_LINES_MOVED)


def _emptying(node: Any, context: Context) -> float:
    """What it adds to the cost if taking the statement away leaves an empty block."""
    return costs.ODD_SPOT if getattr(context.parents[node], "body", None) == [node] else 0


def _has_jump(node: Any) -> bool:
    return any(isinstance(each, _JUMPS) for each in ast.walk(node))
