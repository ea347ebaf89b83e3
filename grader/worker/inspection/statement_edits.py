"""Edits of whole statements: their kind, their order and their block, and missing ones."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

from . import edits
from .edits import AFTER, BEFORE, Change, Context, Edit, is_sized, names_in, replacing
from .expression_edits import MISTAKEN_FOR, SYMBOLS
from .source import LOOPS

_JUMPS = (ast.Break, ast.Continue)
_MOVABLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.If, ast.Raise, *_JUMPS)
_MOST_LINES_MOVED = 5


def is_inert(node: Any) -> bool:
    """Whether a statement does nothing, as a docstring."""
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, (ast.Pass, ast.Global, ast.Nonlocal))


def statement_edits(node: Any, context: Context) -> Iterator[Edit]:
    yield from _rewrites(node, context)
    if isinstance(node, _MOVABLE):
        cost = 2.4 if _is_whole_branch(node, context) else 1.45
        if not (_is_large(node) or getattr(node, "orelse", None)):
            yield replacing(cost, edits.EXTRA, node, "")
        if not _is_large(node):
            yield from _moves(node, context)
    if isinstance(node, ast.If) and not _is_large(node):
        for kept in filter(None, (node.body, node.orelse)):
            yield replacing(1.55, edits.EXTRA, node, "\n".join(map(ast.unparse, kept)))
    if isinstance(node, ast.If) and context.loop_around(node):
        yield from _forgotten_best(node, context)
    block, parent = _block_of(node, context), context.parents[node]
    ends_branch = node is block[-1] and isinstance(parent, ast.If)
    if ends_branch and context.loop_around(node) and not isinstance(node, (ast.Return, *_JUMPS)):
        yield Edit(3.0, edits.FLOW, node, (Change(node, "break", AFTER),), AFTER)


def _forgotten_best(node: ast.If, context: Context) -> Iterator[Edit]:
    """After `if value > best:`, the statement `best = value`."""
    match node.test:
        case ast.Compare(left, [ast.Lt() | ast.Gt() | ast.LtE() | ast.GtE()], [right]):
            for best, value in (left, right), (right, left):
                if isinstance(best, ast.Name) and best.id not in context.counters:
                    change = Change(node.body[-1], f"{best.id} = ({context.text(value)})", AFTER)
                    yield Edit(2.4, edits.MISSING_STEP, node, (change,), AFTER)


def _rewrites(node: Any, context: Context) -> Iterator[Edit]:
    text = context.text
    match node:
        case ast.Assign([ast.Name() | ast.Subscript() | ast.Attribute() as target], value):
            cost = 1.3 if context.loop_around(node) else 2.6
            for rank, symbol in enumerate("+-*"):
                new = f"{text(target)} {symbol}= ({text(value)})"
                yield replacing(cost + rank, edits.ASSIGNMENT, node, new)
            if context.shape(target).startswith("L") or context.loop_around(node):
                new = f"{text(target)}.append({context.atom(value)})"
                yield replacing(cost + 1, edits.ASSIGNMENT, node, new)
            if isinstance(target, ast.Subscript) and context.shape(target.value) == "D":
                old = f"{context.atom(target.value)}.get({text(target.slice)}, 0)"
                yield replacing(
                    1.8, edits.ASSIGNMENT, node, f"{text(target)} = {old} + ({text(value)})"
                )
            yield from _other_targets(node, target, f"= ({text(value)})", context)
        case ast.Assign([ast.Tuple([first, second])], value):
            new = f"{text(second)}, {text(first)} = ({text(value)})"
            yield replacing(1.6, edits.SWAP, node, new, node.targets[0])
        case ast.AugAssign(target, operator, value):
            symbol = SYMBOLS[type(operator)]
            for rank, other in enumerate([*MISTAKEN_FOR.get(symbol, "").split()[:2], ""]):
                new = f"{text(target)} {other}= ({text(value)})"
                yield replacing(1.1 + 0.4 * rank, edits.OPERATOR, node, new)
            if symbol == "+" and context.shape(target).startswith("L"):
                new = f"{text(target)}.append({context.atom(value)})"
                yield replacing(1.6, edits.ASSIGNMENT, node, new)
            yield from _other_targets(node, target, f"{symbol}= ({text(value)})", context)
        case ast.Expr(ast.Call(ast.Name("print"), [*_, shown])):
            if not isinstance(shown, ast.Starred):
                yield replacing(1.0, edits.RETURN, node, f"return ({text(shown)})")
        case ast.Expr(value):
            yield replacing(1.8, edits.RETURN, node, f"return ({text(value)})")
        case ast.Break() | ast.Continue():
            other = "continue" if isinstance(node, ast.Break) else "break"
            yield replacing(1.5, edits.FLOW, node, other)
        case ast.Return(None | ast.Constant(None)):
            for cost, result in _results(node, context):
                yield replacing(cost, edits.RETURN, node, f"return {result}")
        case ast.Return(value) if value and "Error" in text(value):
            yield replacing(0.5, edits.RETURN, node, f"raise ({text(value)})")
        case ast.Return() if isinstance(context.parents[node], ast.If):
            yield replacing(3.0, edits.RETURN, node, "raise ValueError")
        case ast.If(test, body, []) if len(body) <= 3 and not any(map(_has_jump, body)):
            new = ast.unparse(ast.While(test, body, []))
            yield replacing(3.5, edits.FLOW, node, new)
        case ast.For(ast.Tuple([first, second]), iterated, body, otherwise):
            swapped = ast.Tuple([second, first], ast.Store())
            loop = ast.copy_location(ast.For(swapped, iterated, body, otherwise), node)
            yield Edit(1.8, edits.SWAP, node.target, (Change(node, ast.unparse(loop)),))


def _other_targets(node: Any, target: Any, rest: str, context: Context) -> Iterator[Edit]:
    text = context.text
    if isinstance(target, ast.Name):
        is_stray = not context.reads[target.id] or context.is_undefined(target)
        for name in context.visible(node)[:12]:
            is_alike = context.function.shapes.get(name) == context.shape(target)
            if name != target.id and (is_stray or is_alike):
                cost = 0.6 if is_stray else 1.9 if isinstance(node, ast.AugAssign) else 3.0
                yield replacing(cost, edits.NAME, node, f"{name} {rest}", target)
    match target:
        case ast.Subscript(ast.Subscript(table, row), column):
            new = f"{context.atom(table)}[{text(column)}][{text(row)}] {rest}"
            yield replacing(1.2, edits.SWAP, node, new, target)


def _moves(node: Any, context: Context) -> Iterator[Edit]:
    def move(cost: float, kind: str, anchor: Any, where: str) -> Iterator[Edit]:
        if context.loop_around(anchor) or not _has_jump(node):
            cost += 1.2 if _is_whole_branch(node, context) else 0
            yield Edit(cost, kind, node, (Change(node, ""), Change(anchor, node, where)))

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
            is_early_return = is_loop and isinstance(node, ast.Return)
            cost = 0.8 if is_early_return else 1.5
            yield from move(cost + 0.3 * depth, edits.INDENTATION, outer, AFTER)
        if is_loop or not previous:
            cost = 1.0 if is_loop and is_start else 2.8
            yield from move(cost + 0.3 * depth, edits.INDENTATION, outer, BEFORE)
    inner, cost = previous, 1.6
    while isinstance(inner, (*LOOPS, ast.If)):
        inner = inner.body[-1]
        if not isinstance(inner, (ast.Return, ast.Raise, *_JUMPS)):
            yield from move(cost, edits.INDENTATION, inner, AFTER)
        cost += 0.4
    for later in block[position + 1 : position + 4]:
        if isinstance(later, LOOPS):
            yield from move(1.5 if is_start else 3.0, edits.INDENTATION, later.body[0], BEFORE)
    if following and not isinstance(following, (ast.Return, ast.Raise, *_JUMPS)):
        yield from move(2.4, edits.ORDER, following, AFTER)
    for earlier in block[max(0, position - 3) : max(0, position - 1)]:
        yield from move(3.2, edits.ORDER, earlier, BEFORE)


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
        for cost, result in _results(end, context):
            yield Edit(cost, edits.RETURN, last, (Change(last, f"return {result}", AFTER),), AFTER)
    for name in function.parameters:
        shape = function.shapes.get(name, "o")
        if is_sized(shape) or shape == "i":
            test = f"{name} == 0" if shape == "i" else f"len({name}) == 0"
            uses = (node for node in function.nodes if getattr(node, "id", None) == name)
            marked = raising or _statement_of(next(uses, first), context)
            for rank, action in enumerate(
                ("return 0", "return []", "raise ValueError", "return 1")
            ):
                guard = Change(first, f"if {test}: {action}", BEFORE)
                yield Edit(3.0 + 0.2 * rank, edits.GUARD, marked, (guard,), BEFORE)
    yield from _copies(first, context)
    sized = [name for name in function.parameters if is_sized(function.shapes.get(name, "o"))]
    if len(sized) > 1:
        guard = Change(first, f"if len({sized[0]}) != len({sized[1]}): raise ValueError", BEFORE)
        yield Edit(3.0, edits.GUARD, raising or first, (guard,), BEFORE)
    for node in function.nodes:
        match node:
            case ast.AugAssign(ast.Name() as used) | ast.Attribute(ast.Name() as used, "append"):
                for value in ("0", "[]") if context.is_undefined(used) else ():
                    start = Change(first, f"{used.id} = {value}", BEFORE)
                    yield Edit(1.0, edits.MISSING_STEP, used, (start,), BEFORE)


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
            change = Change(first, f"{name} = {copy}", BEFORE)
            yield Edit(2.0, edits.MISSING_STEP, node, (change,), BEFORE)


def _looped_over(node: Any, context: Context) -> str:
    """For a loop's variable, what the loop goes through; otherwise the node's own text."""
    for outer in context.function.ancestors(node):
        if isinstance(outer, ast.For) and context.text(outer.target) == context.text(node):
            return context.text(outer.iter)
    return context.text(node)


def _results(node: Any, context: Context) -> Iterator[tuple[float, str]]:
    """What a missing `return` might give."""
    function = context.function
    if function.owner and function.parameters:
        yield 1.0, function.parameters[0]
    for name in reversed(context.visible(node)):
        if name not in function.parameters:
            yield 2.2 if name in context.counters else 1.2, name
        elif is_sized(function.shapes.get(name, "o")):
            yield 1.6, f"len({name})"
            yield 1.7, name
    for rank, constant in enumerate(("False", "True", "[]")):
        yield 1.8 + 0.1 * rank, constant
    yield 1.75, "0"


def _statement_of(node: Any, context: Context) -> Any:
    nodes = [node, *context.function.ancestors(node)]
    return next(each for each in nodes if isinstance(each, ast.stmt))


def _block_of(node: Any, context: Context) -> list[Any]:
    parent = context.parents[node]
    blocks = (getattr(parent, name, []) for name in ("body", "orelse", "finalbody"))
    return [each for each in next(b for b in blocks if node in b) if not is_inert(each)]


def _is_large(node: Any) -> bool:
    return bool(node.end_lineno - node.lineno >= _MOST_LINES_MOVED)


def _is_whole_branch(node: Any, context: Context) -> bool:
    """To take it away would leave an empty block, which is seldom what was meant."""
    return getattr(context.parents[node], "body", None) == [node]


def _has_jump(node: Any) -> bool:
    return any(isinstance(each, _JUMPS) for each in ast.walk(node))
