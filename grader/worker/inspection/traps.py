"""Python's own traps: code that does not do what it seems to say.

Finding one proves nothing. The grader names a trap only once its repair has changed the failing
call, or, where there is no repair, once that call has been seen to fall into it.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import edits
from .edits import IN_PLACE, Change, Context, Edit, names_in, replacing
from .expression_edits import SYMBOLS

_SHORTENING = ("remove", "pop", "insert", "append")
_NEW_VALUES = ("sorted", "reversed", "abs", "round", "list", "set", "lower", "upper", "strip")


class Trap(NamedTuple):
    marked: Any
    sentence: str
    repair: Edit | None = None
    is_never_meant: bool = True  # so that it is a fault whenever it alters the answer


def traps_at(node: Any, context: Context) -> Iterator[Trap]:
    yield from (_in_statement if isinstance(node, ast.stmt) else _in_expression)(node, context)


def _in_statement(node: Any, context: Context) -> Iterator[Trap]:
    text = context.text

    def trap(sentence: str, kind: str, new: str, is_never_meant: bool = True) -> Trap:
        return Trap(node, sentence, replacing(0.2, kind, node, new), is_never_meant)

    match node:
        case ast.Assign([target], value) if _is_backwards(node, context):
            name, sign = text(target), text(value)[0]
            yield trap(
                f"Python reads `{name} ={sign} ...` as `{name} = ({sign}...)`, which replaces "
                f"`{name}` and forgets what it held.",
                edits.ASSIGNMENT,
                f"{name} {sign}= ({text(value)[1:]})",
            )
        case ast.Assign([_], ast.Call(ast.Attribute(owner, method)) as call) | ast.Return(
            ast.Call(ast.Attribute(owner, method)) as call
        ) if method == "shuffle" or (method in IN_PLACE and context.shape(owner) != "o"):
            changed = text(call.args[0] if method == "shuffle" and call.args else owner)
            name = text(node.targets[0]) if isinstance(node, ast.Assign) else ""
            use = f"\n{name} = {changed}" if name else f"\nreturn {changed}"
            sentence = f"`{method}` changes `{changed}` in place, and returns None. "
            sentence += f"So `{name}` becomes None." if name else "That None is what is returned."
            if owner and text(owner) not in ("np", "numpy"):
                yield trap(
                    sentence, edits.ASSIGNMENT, text(call) + ("" if name == changed else use)
                )
        case ast.Assign([first, second], ast.List() | ast.BinOp() | ast.Dict() as value):
            if not edits.is_numeric(context.shape(first)):
                sentence = f"`{text(first)}` and `{text(second)}` are two names for one object, "
                new = f"{text(first)} = ({text(value)})\n{text(second)} = ({text(value)})"
                yield trap(sentence + "so a change to one shows in both.", edits.ASSIGNMENT, new)
        case ast.Expr(ast.Compare(left, [ast.Eq()], [right])) if _is_assignable(left):
            sentence = "`==` only compares, and the result is thrown away. Nothing is assigned."
            yield trap(sentence, edits.ASSIGNMENT, f"{text(left)} = ({text(right)})")
        case ast.Expr(ast.BinOp(left, operator, right)) if _is_assignable(left):
            new = f"{text(left)} {SYMBOLS[type(operator)]}= ({text(right)})"
            yield trap(_discarded(text(left)), edits.ASSIGNMENT, new)
        case ast.Expr(
            ast.Call(ast.Name(name), [ast.Name(old), *_])
            | ast.Call(ast.Attribute(ast.Name(old), name))
        ) if name in (*_NEW_VALUES, "replace", "union"):
            yield trap(_discarded(old), edits.ASSIGNMENT, f"{old} = {text(node)}")
        case ast.Expr(ast.Attribute(_, name)):
            sentence = f"Without brackets after it, `{name}` is only named, and never called."
            yield trap(sentence, edits.FUNCTION, f"{text(node)}()")
        case ast.For(_, ast.Name(name) as looped, body) if _resizes(body, name):
            sentence = (
                f"The loop changes the length of `{name}` while it goes through it. The items "
                "move under the loop, so some are skipped or met again."
            )
            yield Trap(looped, sentence, replacing(0.9, edits.MISSING_STEP, looped, f"{name}[:]"))
    yield from _lost_assignments(node, context)


def _in_expression(node: Any, context: Context) -> Iterator[Trap]:
    text, atom, parent = context.text, context.atom, context.parents[node]

    def trap(sentence: str, kind: str, new: str, is_never_meant: bool = True) -> Trap:
        cost = 0.2 if is_never_meant else 1.0
        return Trap(node, sentence, replacing(cost, kind, node, new), is_never_meant)

    match node:
        case ast.BinOp(ast.List([row]), ast.Mult(), count) | ast.BinOp(
            count, ast.Mult(), ast.List([row])
        ) if context.shape(row).startswith("L") or isinstance(row, ast.Dict):
            copy = f"list({text(row)})" if isinstance(row, ast.Name) else text(row)
            yield trap(
                "Multiplying a list repeats its item, and does not copy it. Every row here is one "
                "and the same, so a change to one shows in all.",
                edits.ASSIGNMENT,
                f"[{copy} for _ in range({text(count)})]",
            )
        case ast.BinOp(left, ast.BitXor(), right) if edits.is_numeric(context.shape(left)):
            sentence = "In Python `^` is not a power: it combines the bits of whole numbers."
            yield trap(sentence, edits.OPERATOR, f"{atom(left)} ** {atom(right)}", False)
        case ast.Compare(left, [ast.Is() | ast.IsNot() as operator], [right]):
            if text(right) != "None":
                sentence = (
                    "`is` asks whether two things are one object, not whether they are equal."
                )
                symbol = "==" if isinstance(operator, ast.Is) else "!="
                yield trap(sentence, edits.COMPARISON, f"{atom(left)} {symbol} {atom(right)}")
        case ast.Compare(left, [first, ast.Eq()], [middle, ast.Constant(bool(wanted))]):
            test = f"{atom(left)} {SYMBOLS[type(first)]} {atom(middle)}"
            hidden = f"{text(middle)} == {wanted}"
            sentence = f"Python chains comparisons, so this also asks whether `{hidden}`."
            yield trap(sentence, edits.BRACKETS, test if wanted else f"not ({test})")
        case ast.BoolOp(
            joint,
            [
                ast.Compare(left, [operator]) as test,
                ast.Constant() | ast.List() | ast.Tuple() as lone,
            ],
        ):
            word = "or" if isinstance(joint, ast.Or) else "and"
            yield trap(
                f"Each side of `{word}` is tested by itself, so `{text(lone)}` is not compared "
                "with anything.",
                edits.CONDITION,
                f"{atom(test)} {word} {atom(left)} {SYMBOLS[type(operator)]} {atom(lone)}",
            )
        case (
            ast.Call(ast.Attribute(ast.Name(name), "copy"), [])
            | ast.Call(ast.Name("list"), [ast.Name(name)])
            | ast.Subscript(ast.Name(name), ast.Slice(None, None, None), ast.Load())
        ):
            if context.function.shapes.get(name, "").startswith("LL"):
                sentence = f"This copies the outer list only. Its rows are still those of `{name}`."
                yield trap(sentence, edits.MISSING_STEP, f"[list(row) for row in {name}]", False)
        case ast.Call(ast.Name("set"), [items]) if _needs_order(node, context):
            sentence = "A set keeps no order, so its items need not come out as they went in."
            yield trap(sentence, edits.FUNCTION, f"dict.fromkeys({text(items)})", False)
        case ast.Name(name, ast.Load()) | ast.Attribute(ast.Name("self"), name, ast.Load()):
            name, shape = text(node), context.shape(node)
            is_kept = isinstance(parent, ast.Assign) and parent.value is node
            is_kept |= isinstance(parent, ast.Call) and text(parent.func).endswith(".append")
            if is_kept and shape.startswith(("L", "S", "D")):
                sentence = (
                    f"This does not copy `{name}`. It is one object in two places, so a later "
                    "change to either shows in both."
                )
                yield trap(sentence, edits.MISSING_STEP, f"{name}.copy()", False)
                if shape.startswith("LL"):
                    yield trap(sentence, edits.MISSING_STEP, f"[row[:] for row in {name}]", False)
            yield from _zero_is_false(node, context)


def _zero_is_false(node: Any, context: Context) -> Iterator[Trap]:
    name, parent = context.text(node), context.parents[node]
    sentence = f"`{name}` counts as false when it is 0 or empty, and not only when it is None."
    marked, new = node, f"{name} is not None"
    match parent:
        case ast.UnaryOp(ast.Not()):
            marked, new = parent, f"{name} is None"
        case ast.BoolOp(ast.Or(), [first, other]) if first is node and not _is_test(
            parent, context
        ):
            marked, new = parent, f"{context.atom(other)} if {name} is None else {name}"
        case _ if not _is_test(node, context):
            return
    if _may_be_none(name, context):
        yield Trap(marked, sentence, replacing(0.8, edits.CONDITION, marked, new), False)


def _lost_assignments(node: Any, context: Context) -> Iterator[Trap]:
    """An assignment to a loop's variable that nothing reads before the loop overwrites it."""
    match node:
        case ast.Assign([ast.Name(name) as target]) | ast.AugAssign(ast.Name(name) as target):
            loop = context.loop_around(node)
        case _:
            return
    if not isinstance(loop, ast.For) or name not in names_in([loop.target]):
        return
    later = [each for each in context.function.nodes if getattr(each, "id", "") == name]
    if any(node.end_lineno < each.lineno <= loop.end_lineno for each in later):
        return
    sentence = f"The loop sets `{name}` afresh on every pass, so this assignment is lost"
    match loop:
        case ast.For(ast.Name(), ast.Name(items)):
            store = ast.parse(f"{items}[position] = {name}").body
            header = ast.parse(f"for position, {name} in enumerate({items}): pass").body[0]
            header.body = loop.body + store  # type: ignore[attr-defined]
            repair = Edit(0.5, edits.ASSIGNMENT, target, (Change(loop, ast.unparse(header)),))
            yield Trap(target, f"{sentence}. It does not change `{items}`.", repair)
        case _ if node is not loop.body[-1] or context.text(node) != f"{name} += 1":
            yield Trap(target, f"{sentence}.")


def shadowed_builtin(raising: Any, error: str, context: Context) -> Iterator[Trap]:
    """The variable that hides the built-in function whose call has just raised `error`."""
    callee = raising.func if isinstance(raising, ast.Call) else raising
    name = getattr(callee, "id", "")
    is_hidden = "not callable" in error or error.startswith("UnboundLocalError")
    is_called = getattr(context.parents.get(callee), "func", None) is callee
    if is_hidden and is_called and hasattr(builtins, name) and name in context.first_bound:
        stores = (
            node
            for node in context.function.nodes
            if getattr(node, "id", "") == name and isinstance(node.ctx, ast.Store)
        )
        sentence = (
            f"Your variable `{name}` hides Python's own `{name}` in the whole of this function, "
            f"so `{name}(...)` cannot be called. Give the variable another name."
        )
        yield Trap(next(stores, callee), sentence)


def _discarded(name: str) -> str:
    return f"This computes a new value and throws it away. `{name}` stays as it was."


def _is_backwards(node: Any, context: Context) -> bool:
    """Whether it is written `=+` or `=-`."""
    line = context.function.lines[node.value.lineno - 1]
    return line[node.value.col_offset - 1 : node.value.col_offset + 1] in (b"=+", b"=-") and (
        (_is_assignable(node.targets[0]) and line[: node.value.col_offset].endswith(b" ="))
        or line[node.value.col_offset :].startswith(b"+")
    )


def _needs_order(node: Any, context: Context) -> bool:
    parent = context.parents[node]
    is_listed = isinstance(parent, ast.Call) and context.text(parent.func) in ("list", "tuple")
    return is_listed or getattr(parent, "iter", None) is node


def _is_assignable(node: Any) -> bool:
    return isinstance(node, (ast.Name, ast.Subscript, ast.Attribute))


def _is_test(node: Any, context: Context) -> bool:
    parent = context.parents[node]
    if isinstance(parent, ast.BoolOp):
        return _is_test(parent, context)
    return getattr(parent, "test", None) is node


def _may_be_none(name: str, context: Context) -> bool:
    """Whether None is its default, or it is assigned None or a lookup, or is a number passed in."""
    arguments = context.function.node.args
    defaults = [
        *zip(reversed(arguments.args), reversed(arguments.defaults)),
        *zip(arguments.kwonlyargs, arguments.kw_defaults),
    ]
    sources = [value for argument, value in defaults if argument.arg == name and value]
    for node in context.function.nodes:
        if isinstance(node, ast.Assign) and name in names_in(node.targets):
            sources.append(node.value)
    is_given = name in context.function.parameters or name.startswith("self.")
    return (is_given and context.function.shapes.get(name) in ("i", "f")) or any(
        word in context.text(source) for source in sources for word in ("None", ".get(")
    )


def _resizes(body: list[ast.stmt], name: str) -> bool:
    for node in (inner for statement in body for inner in ast.walk(statement)):
        match node:
            case ast.Attribute(ast.Name(owner), method) if owner == name and method in _SHORTENING:
                return True
            case ast.Subscript(ast.Name(owner), _, ast.Del()) if owner == name:
                return True
    return False
