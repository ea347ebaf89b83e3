"""Python's own traps in statements: code that does not do what it seems to say."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from . import edits
from .edits import Change, Context, Edit, Trap, names_in, replacing
from .expression_edits import SYMBOLS
from .statement_edits import is_inert

_RESIZING = ("remove", "pop", "insert", "append")
_NEW_VALUES = ("sorted", "reversed", "abs", "round", "lower", "upper", "strip", "replace", "union")
_ASSIGNABLE = (ast.Name, ast.Subscript, ast.Attribute)


def statement_traps(node: Any, context: Context) -> Iterator[Trap]:
    for sentence, new in _mistaken_statements(node, context):
        kind = edits.FUNCTION if new.endswith("()") else edits.ASSIGNMENT
        yield Trap(node, sentence, replacing(0.2, kind, node, new))
    match node:
        case ast.For(_, ast.Name(name) as looped, body) if _resizes(body, name):
            sentence = (
                f"The loop changes the length of `{name}` while it goes through it. The items "
                "move under the loop, so some are skipped or met again."
            )
            yield Trap(looped, sentence, replacing(0.9, edits.MISSING_STEP, looped, f"{name}[:]"))
        case ast.Assign([ast.Name() as target]) | ast.AugAssign(ast.Name() as target):
            yield from _lost_assignment(node, target, context)
            yield from _overwritten_arguments(node, context)


def _mistaken_statements(node: Any, context: Context) -> Iterator[tuple[str, str]]:
    """What the statement really does, and the statement that was meant."""
    text = context.text
    match node:
        case ast.Assign([target], value) if isinstance(target, _ASSIGNABLE) and _is_backwards(
            node, context
        ):
            name, sign = text(target), text(value)[0]
            sentence = (
                f"Python reads `{name} ={sign} ...` as `{name} = ({sign}...)`, which replaces "
            )
            yield (
                f"{sentence}`{name}` and forgets what it held.",
                f"{name} {sign}= ({text(value)[1:]})",
            )
        case ast.Assign([_], call) | ast.AugAssign(_, _, call) | ast.Return(call) if (
            changed := context.changed_in_place(call)
        ):
            sentence = f"`{call.func.attr}` changes `{changed}` in place, and returns None."  # type: ignore[union-attr]
            if isinstance(node, ast.Return):
                yield (
                    f"{sentence} That None is what is returned.",
                    f"{text(call)}\nreturn {changed}",
                )
            elif isinstance(node, ast.AugAssign):
                yield f"{sentence} So there is nothing to add.", text(call)
            else:
                name = text(node.targets[0])
                use = "" if name == changed else f"\n{name} = {changed}"
                yield f"{sentence} So `{name}` becomes None.", text(call) + use
        case ast.Assign([first, second], value) if context.shape(value).startswith(
            "L"
        ) or isinstance(value, ast.Dict):
            sentence = f"`{text(first)}` and `{text(second)}` are two names for one object, so a "
            new = f"{text(first)} = ({text(value)})\n{text(second)} = ({text(value)})"
            yield f"{sentence}change to one shows in both.", new
        case ast.Expr(ast.Compare(left, [ast.Eq()], [right])) if isinstance(left, _ASSIGNABLE):
            sentence = "`==` only compares, and the result is thrown away. Nothing is assigned."
            yield sentence, f"{text(left)} = ({text(right)})"
        case ast.Expr(ast.BinOp(left, operator, right)) if isinstance(left, _ASSIGNABLE):
            yield _discarded(text(left)), f"{text(left)} {SYMBOLS[type(operator)]}= ({text(right)})"
        case ast.Expr(
            ast.Call(ast.Name(name), [ast.Name(old), *_])
            | ast.Call(ast.Attribute(ast.Name(old), name))
        ) if name in _NEW_VALUES and old in context.first_bound:
            yield _discarded(old), f"{old} = {text(node)}"
        case ast.Expr(ast.Attribute(_, name)):
            sentence = f"Without brackets after it, `{name}` is only named, and never called."
            yield sentence, f"{text(node)}()"


def _overwritten_arguments(node: Any, context: Context) -> Iterator[Trap]:
    """The first lines give parameters fixed values, as when an example is pasted in."""
    parameters, body = set(context.function.parameters), context.function.node.body

    def overwrites(statement: ast.stmt) -> bool:
        match statement:
            case ast.Assign([ast.Name(name)], value):
                return name in parameters and not names_in([value])
        return False

    first = list(takewhile(overwrites, (each for each in body if not is_inert(each))))
    if first[:1] == [node]:
        sentence = (
            f"This throws away the `{context.text(node.targets[0])}` that the caller passed in. "
            "A parameter has its value already, and examples belong outside the function."
        )
        changes = tuple(Change(each, "") for each in first)
        yield Trap(node, sentence, Edit(0.1, edits.EXTRA, node, changes))


def _lost_assignment(node: Any, target: ast.Name, context: Context) -> Iterator[Trap]:
    """An assignment to a loop's variable that nothing reads before the loop overwrites it."""
    name, loop = target.id, context.loop_around(node)
    if not isinstance(loop, ast.For) or name not in names_in([loop.target]):
        return
    uses = [each for each in context.function.nodes if getattr(each, "id", "") == name]
    is_in_place = isinstance(node, ast.AugAssign) and context.shape(target).startswith(("L", "S"))
    if is_in_place or any(node.end_lineno < each.lineno <= loop.end_lineno for each in uses):
        return
    sentence = f"The loop sets `{name}` afresh on every pass, so this assignment is lost"
    match loop:
        case ast.For(ast.Name(), ast.Name(items)):
            meant: Any = ast.parse(f"for position, {name} in enumerate({items}): pass").body[0]
            meant.body = loop.body + ast.parse(f"{items}[position] = {name}").body
            repair = Edit(0.5, edits.ASSIGNMENT, target, (Change(loop, ast.unparse(meant)),))
            yield Trap(target, f"{sentence}. It does not change `{items}`.", repair)
        case _ if node is not loop.body[-1] or context.text(node) != f"{name} += 1":
            yield Trap(target, f"{sentence}.")


def _discarded(name: str) -> str:
    return f"This computes a new value and throws it away. `{name}` stays as it was."


def _is_backwards(node: Any, context: Context) -> bool:
    """Whether it is written `x =+ 1` or `x =- 1`. But `x=-1` is only written tightly."""
    line, start = context.function.lines[node.value.lineno - 1], node.value.col_offset
    return bool(line[: start + 1].endswith((b"=+", b" =-")))


def _resizes(body: list[ast.stmt], name: str) -> bool:
    for node in (inner for statement in body for inner in ast.walk(statement)):
        match node:
            case ast.Attribute(ast.Name(owner), method) if owner == name and method in _RESIZING:
                return True
            case ast.Subscript(ast.Name(owner), _, ast.Del()) if owner == name:
                return True
    return False
