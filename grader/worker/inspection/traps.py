"""Python's own traps: code that does not do what it seems to say."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from .costs import NEVER_MEANT, SELDOM_MEANT, SOMETIMES_MEANT
from .edits import AFTER, Change, Context, Edit, Trap, is_inert, is_numeric, names_in, replacing
from .expression_edits import SYMBOLS

# What the expression really does, the kind of change, and the expression that was meant.
Meanings = Iterator[tuple[str, str, str]]

_RESIZING = ("remove", "pop", "insert", "append")
_NEW_VALUES = ("sorted", "reversed", "abs", "round", "lower", "upper", "strip", "replace", "union")
_ASSIGNABLE = (ast.Name, ast.Subscript, ast.Attribute)
_WITHOUT_CHANGE = {
    "append": "{} + [{}]",
    "extend": "{} + list({})",
    "sort": "sorted({}, {})",
    "reverse": "{}[::-1]",
}


def expression_traps(node: Any, context: Context) -> Iterator[Trap]:
    for sentence, kind, new in _never_meant(node, context):
        yield Trap(node, sentence, replacing(NEVER_MEANT, kind, node, new))
    for sentence, kind, new in _sometimes_meant(node, context):
        yield Trap(
            node, sentence, replacing(SOMETIMES_MEANT, kind, node, new), is_never_meant=False
        )
    if isinstance(node, ast.Name) or context.text(node).startswith("self."):
        yield from _zero_is_false(node, context)


def _never_meant(node: Any, context: Context) -> Meanings:
    text, atom, parent = context.text, context.atom, context.parents[node]
    match node:
        case ast.BinOp(ast.List([row]), ast.Mult(), count) | ast.BinOp(
            count, ast.Mult(), ast.List([row])
        ):
            sentence = (
                "Multiplying a list repeats its item, and does not copy it. Every row here is one "
                "and the same, so a change to one shows in all."
            )
            copy = f"list({text(row)})" if isinstance(row, ast.Name) else text(row)
            if context.shape(row).startswith("L") or isinstance(row, ast.Dict):
                yield sentence, "assignment", f"[{copy} for _ in range({text(count)})]"
        case ast.Compare(left, [ast.Is() | ast.IsNot() as operator], [right]) if (
            text(right) != "None"
        ):
            sentence = "`is` asks whether two things are one object, not whether they are equal."
            symbol = "==" if isinstance(operator, ast.Is) else "!="
            yield sentence, "comparison", f"{atom(left)} {symbol} {atom(right)}"
        case ast.Compare(left, [first, ast.Eq()], [middle, ast.Constant(bool(wanted))]):
            test = f"{atom(left)} {SYMBOLS[type(first)]} {atom(middle)}"
            hidden = f"{text(middle)} == {wanted}"
            sentence = f"Python chains comparisons, so this also asks whether `{hidden}`."
            yield sentence, "brackets", test if wanted else f"not ({test})"
        case ast.Compare(
            left, [before, after], [ast.BinOp(a, ast.BitAnd() | ast.BitOr() as joint, b) as bits, c]
        ):
            sign, word = ("&", "and") if isinstance(joint, ast.BitAnd) else ("|", "or")
            sentence = (
                f"`{sign}` is not `{word}`. Python works out `{text(bits)}` first, and compares "
                "the other two values with that."
            )
            tests = (left, before, a), (b, after, c)
            both = (f"{atom(x)} {SYMBOLS[type(operator)]} {atom(y)}" for x, operator, y in tests)
            yield sentence, "operator", f" {word} ".join(both)
        case ast.BoolOp(joint, [ast.Compare(left, [operator]) as test, lone]) if isinstance(
            lone, (ast.Constant, ast.List, ast.Tuple)
        ) and _is_test(node, context):
            word = "or" if isinstance(joint, ast.Or) else "and"
            sentence = (
                f"Each side of `{word}` is tested by itself, so `{text(lone)}` is not compared."
            )
            second = f"{atom(left)} {SYMBOLS[type(operator)]} {atom(lone)}"
            yield sentence, "condition", f"{atom(test)} {word} {second}"
        case ast.Call(ast.Attribute(owner, method), arguments, keywords) if (
            method in _WITHOUT_CHANGE
        ):
            is_statement = isinstance(parent, (ast.Expr, ast.Assign, ast.AugAssign, ast.Return))
            parts = list(map(text, arguments + keywords))
            is_whole = len(parts) == 1 or method in ("sort", "reverse")
            if is_whole and not is_statement and context.changed_in_place(node):
                sentence = (
                    f"`{method}` changes its list in place, and returns None, which is used here."
                )
                new = _WITHOUT_CHANGE[method].format(atom(owner), ", ".join(parts))
                yield sentence, "function", new
        case ast.Call(ast.Name(name) as items, [index], []) if context.shape(items)[:1] in (
            "L",
            "s",
            "D",
        ):
            if context.shape(index) == "i" and name in context.function.parameters:
                sentence = (
                    f"Round brackets call, and `{name}` is no function. An index has square ones."
                )
                yield sentence, "brackets", f"{name}[{text(index)}]"
        case ast.Attribute(owner, method) if context.shape(owner)[:1] == "L" and hasattr(
            list, method
        ):
            if isinstance(parent, (ast.Assign, ast.Return)):
                sentence = f"Without brackets after it, `{method}` is only named, and never called."
                yield sentence, "function", f"{text(node)}()"
        case ast.Subscript(ast.Attribute(owner, method), argument) if (
            context.shape(owner)[:1] == "L"
        ):
            if hasattr(list, method) and not isinstance(argument, (ast.Slice, ast.Starred)):
                sentence = (
                    f"Square brackets index, and `{method}` is a method. A call has round ones."
                )
                yield sentence, "brackets", f"{text(node.value)}({text(argument)})"


def _sometimes_meant(node: Any, context: Context) -> Meanings:
    text, atom, parent = context.text, context.atom, context.parents[node]
    match node:
        case ast.BinOp(left, ast.BitXor(), right) if is_numeric(context.shape(left)):
            sentence = "In Python `^` is not a power: it combines the bits of whole numbers."
            yield sentence, "operator", f"{atom(left)} ** {atom(right)}"
        case (
            ast.Call(ast.Attribute(ast.Name(name), "copy"), [])
            | ast.Call(ast.Name("list"), [ast.Name(name)])
            | ast.Subscript(ast.Name(name), ast.Slice(None, None, None))
        ) if context.function.shapes.get(name, "").startswith("LL"):
            sentence = f"This copies the outer list only. Its rows are still those of `{name}`."
            yield sentence, "missing_step", f"[list(row) for row in {name}]"
        case ast.Call(ast.Name("set"), [items]) if _needs_order(node, context):
            sentence = "A set keeps no order, so its items need not come out as they went in."
            yield sentence, "function", f"dict.fromkeys({text(items)})"
        case ast.Name(name) if item := _item_used_as_index(node, context):
            sentence = f"`{item}` goes through the items of `{name}`, but is used as a position."
            yield sentence, "missing_step", f"range(len({name}))"
        case ast.Name() | ast.Attribute(ast.Name("self")):
            name, shape = text(node), context.shape(node)
            is_kept = isinstance(parent, ast.Assign) and parent.value is node
            is_kept |= isinstance(parent, ast.Call) and text(parent.func).endswith(".append")
            sentence = (
                f"This does not copy `{name}`. It is one object in two places, so a later change "
                "to either shows in both."
            )
            if is_kept and shape.startswith(("L", "S", "D")):
                copy = f"list({name})" if shape.startswith("L") else f"{name}.copy()"
                yield sentence, "missing_step", copy
            if is_kept and shape.startswith("LL"):
                yield sentence, "missing_step", f"[row[:] for row in {name}]"


def _zero_is_false(node: Any, context: Context) -> Iterator[Trap]:
    name, parent = context.text(node), context.parents[node]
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
        zero = "empty" if context.shape(node).startswith(("L", "s", "S", "D")) else "0"
        sentence = f"`{name}` counts as false when it is {zero}, just as if it had no value."
        yield Trap(marked, sentence, replacing(SELDOM_MEANT, "condition", marked, new), False)


def _item_used_as_index(node: ast.Name, context: Context) -> str:
    """The `i` of `for i in xs`, if `xs[i]` is taken."""
    loop = context.parents[node]
    if getattr(loop, "iter", None) is not node or not context.shape(node).startswith(("L", "s")):
        return ""
    item = context.text(loop.target)
    taken = (each for each in context.function.nodes if isinstance(each, ast.Subscript))
    return item if any(context.text(each) == f"{node.id}[{item}]" for each in taken) else ""


def _needs_order(node: Any, context: Context) -> bool:
    parent = context.parents[node]
    is_listed = isinstance(parent, ast.Call) and context.text(parent.func) in ("list", "tuple")
    return is_listed or getattr(parent, "iter", None) is node


def _is_test(node: Any, context: Context) -> bool:
    parent = context.parents[node]
    if isinstance(parent, ast.BoolOp):
        return _is_test(parent, context)
    return getattr(parent, "test", None) is node


def _may_be_none(name: str, context: Context) -> bool:
    """Whether None is its default, or it is assigned None or a lookup, or is a number."""
    arguments = context.function.node.args
    defaults = [
        *zip(reversed(arguments.args), reversed(arguments.defaults)),
        *zip(arguments.kwonlyargs, arguments.kw_defaults),
    ]
    sources = [value for argument, value in defaults if argument.arg == name and value]
    for node in context.function.nodes:
        if isinstance(node, ast.Assign) and name in names_in(node.targets):
            sources.append(node.value)
    return context.function.shapes.get(name) in ("i", "f") or any(
        word in context.text(source) for source in sources for word in ("None", ".get(")
    )


def statement_traps(node: Any, context: Context) -> Iterator[Trap]:
    for sentence, new in _mistaken_statements(node, context):
        kind = "function" if new.endswith("()") else "assignment"
        yield Trap(node, sentence, replacing(NEVER_MEANT, kind, node, new))
    match node:
        case ast.For(_, ast.Name(name) as looped, body) if _resizes(body, name):
            sentence = (
                f"The loop changes the length of `{name}` while it goes through it. The items "
                "move under the loop, so some are skipped or met again."
            )
            yield Trap(
                looped, sentence, replacing(SELDOM_MEANT, "missing_step", looped, f"{name}[:]")
            )
        case ast.While(ast.Compare(ast.Name(name) as counter, [operator]) as test, body) if (
            context.shape(counter) == "i" and not _may_alter(body, names_in([test]))
        ):
            sentence = f"`{name}` never changes in this loop, so the loop's test stays true."
            step = f"{name} {'-' if isinstance(operator, ast.Gt | ast.GtE) else '+'}= 1"
            changes = (Change(body[-1], step, AFTER),)
            yield Trap(node, sentence, Edit(0, "missing_step", node, changes, "in this loop"))
        case ast.Assign():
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
        yield Trap(node, sentence, Edit(NEVER_MEANT, "extra", node, changes))


def _discarded(name: str) -> str:
    return f"This computes a new value and throws it away. `{name}` stays as it was."


def _is_backwards(node: Any, context: Context) -> bool:
    """Whether it is written `x =+ 1` or `x =- 1`. But `x=-1` is only written tightly."""
    line, start = context.function.lines[node.value.lineno - 1], node.value.col_offset
    return bool(line[: start + 1].endswith((b"=+", b" =-")))


def _may_alter(body: list[ast.stmt], names: list[str]) -> bool:
    nodes = (each for statement in body for each in ast.walk(statement))
    stored = {each.id for each in nodes if type(each) is ast.Name and type(each.ctx) is ast.Store}
    return any(name in stored or _resizes(body, name) for name in names)


def _resizes(body: list[ast.stmt], name: str) -> bool:
    for node in (inner for statement in body for inner in ast.walk(statement)):
        match node:
            case ast.Attribute(ast.Name(owner), method) if owner == name and method in _RESIZING:
                return True
            case ast.Subscript(ast.Name(owner), _, ast.Del()) if owner == name:
                return True
    return False
