"""Edits of an expression's own parts: its operator, its constant, its arguments."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

from . import edits
from .edits import Context

Options = Iterator[tuple[float, str, str]]  # cost, kind, the expression's new text

SYMBOLS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Pow: "**", ast.BitXor: "^", ast.BitAnd: "&", ast.BitOr: "|", ast.MatMult: "@"},
    **{ast.LShift: "<<", ast.RShift: ">>", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Is: "is", ast.IsNot: "is not"},
    **{ast.In: "in", ast.NotIn: "not in"},
}
# What each operator is written for, the likeliest first.
MISTAKEN_FOR = {
    **{"+": "- *", "-": "+ / *", "*": "/ + ** -", "/": "* // -", "//": "/ %", "%": "// /"},
    **{"**": "*", "&": "| -", "|": "& -", "^": "| &", "@": "*"},
    **{"<": "<= > >= == !=", "<=": "< >= > ==", ">": ">= < <= == !=", ">=": "> <= < =="},
    **{"==": "!= <= >= > <", "!=": "== < >", "in": "not_in ==", "not in": "in !="},
    **{"is": "is_not", "is not": "is"},
}
_ALIKE = [
    ("min", "max"),
    ("max", "sum", "len"),
    ("any", "all"),
    ("int", "round", "float", "abs"),
    ("list", "set", "sorted", "reversed"),
    ("append", "extend", "add"),
    ("pop", "remove"),
    ("index", "count"),
    ("sort", "reverse"),
    ("keys", "values", "items"),
    ("lower", "upper"),
    ("log", "log2", "log10", "log1p", "exp"),
    ("floor", "ceil"),
    ("union", "intersection", "difference"),
    ("argmin", "argmax"),
    ("mean", "sum"),
    ("nsmallest", "nlargest"),
    ("bisect_left", "bisect_right"),
    ("stdev", "pstdev"),
    ("choices", "sample"),
]


def inner_options(node: Any, context: Context) -> Options:
    text, atom = context.text, context.atom
    match node:
        case ast.Constant(value):
            yield from _constants(value, context)
            if (
                type(value) is int or type(value) is float
            ):  # where a least or a greatest value starts
                is_start = isinstance(context.parents.get(node), ast.Assign)
                for rank, sign in enumerate(("-", "") if value <= 0 else ("", "-")):
                    yield (2.0 if is_start else 4.5) + rank, edits.CONSTANT, f"float('{sign}inf')"
        case ast.BinOp():
            yield from _arithmetic(node, context)
        case ast.Compare():
            yield from _comparisons(node, context)
        case ast.BoolOp(operator, values):
            same, other = (" and ", " or ") if isinstance(operator, ast.And) else (" or ", " and ")
            parts = list(map(atom, values))
            yield 1.2, edits.CONDITION, other.join(parts)
            yield 1.9, edits.ORDER, same.join(reversed(parts))
            for rest in _one_less(parts):
                yield 1.15, edits.EXTRA, same.join(rest)
        case ast.UnaryOp(operator, operand):
            cost = 1.5 if getattr(context.parents[node], "step", None) is node else 0.9
            yield cost, edits.CONDITION if type(operator) is ast.Not else edits.SIGN, text(operand)
            if isinstance(operator, ast.USub) and isinstance(operand, ast.Constant):
                yield 1.6, edits.CONSTANT, "0"
        case ast.IfExp(test, body, otherwise):
            yield 1.5, edits.SWAP, f"{atom(otherwise)} if {atom(test)} else {atom(body)}"
            yield 1.9, edits.EXTRA, text(body)
            yield 1.9, edits.EXTRA, text(otherwise)
        case ast.Call():
            yield from _calls(node, context)
        case ast.Subscript():
            yield from _subscripts(node, context)
        case ast.Attribute(_, name) if not context.is_called(node):
            if name in edits.IN_PLACE or name in (
                "copy",
                "pop",
                "items",
                "keys",
                "values",
                "lower",
            ):
                yield 0.5, edits.FUNCTION, f"{text(node)}()"
        case ast.Tuple(items) | ast.List(items):
            parts, ends = list(map(text, items)), "[]" if isinstance(node, ast.List) else "()"
            for swapped in _swaps(parts):
                yield 1.6, edits.SWAP, f"{ends[0]}{', '.join(swapped)}{ends[1]}"
            if len(items) == 1:
                yield 2.0, edits.EXTRA, parts[0]
                yield 2.0, edits.EXTRA, "[]"
            if ends == "()":
                yield 2.5, edits.BRACKETS, f"[{', '.join(parts)}]"
        case ast.GeneratorExp():
            yield 3.0, edits.BRACKETS, f"[{text(node)[1:-1]}]"
        case ast.ListComp():
            yield 4.0, edits.BRACKETS, f"{{{text(node)[1:-1]}}}"
        case ast.SetComp():
            yield 2.0, edits.BRACKETS, f"[{text(node)[1:-1]}]"


def _constants(value: Any, context: Context) -> Options:
    others: list[Any] = []
    if type(value) is bool:
        yield 1.0, edits.CONSTANT, repr(not value)
    elif type(value) is int:
        yield 1.3, edits.OFF_BY_ONE, repr(value + 1 if value < 1 else value - 1)
        yield 1.6, edits.OFF_BY_ONE, repr(value - 1 if value < 1 else value + 1)
        others = [each for each in (0, 1, -1, 2, 0.5) if abs(each - value) not in (0, 1)]
    elif type(value) is float:
        others = [each for each in (0.0, 1.0, 0.5, -value, 2.0) if each != value]
    elif type(value) is str:
        found = (each.value for each in context.function.nodes if isinstance(each, ast.Constant))
        texts = [each for each in found if type(each) is str and len(each) < 20]
        others = [each for each in dict.fromkeys([*texts, "", " ", 0]) if each != value]
    elif value is None:
        others = [0, []]
    for rank, other in enumerate(others[:6]):
        yield 1.7 + 0.3 * rank, edits.CONSTANT, repr(other)


def _arithmetic(node: ast.BinOp, context: Context) -> Options:
    atom, symbol = context.atom, SYMBOLS[type(node.op)]
    left, right = atom(node.left), atom(node.right)
    for rank, other in enumerate(MISTAKEN_FOR.get(symbol, "").split()):
        yield 1.2 + 0.6 * rank, edits.OPERATOR, f"{left} {other} {right}"
    if symbol not in "+*&|" or not edits.is_numeric(context.shape(node)):
        yield 1.3, edits.SWAP, f"{right} {symbol} {left}"
    for kept, dropped in (left, node.right), (right, node.left):
        if isinstance(dropped, ast.Constant):
            is_one = dropped.value == 1 and symbol in "+-"
            yield 0.9, edits.OFF_BY_ONE if is_one else edits.EXTRA, kept
        else:
            yield 1.6 if kept is left else 2.0, edits.EXTRA, kept
    if isinstance(inner := node.left, ast.BinOp):
        grouped = f"({atom(inner.right)} {symbol} {right})"
        yield 1.4, edits.BRACKETS, f"{atom(inner.left)} {SYMBOLS[type(inner.op)]} {grouped}"
    if isinstance(inner := node.right, ast.BinOp):
        grouped = f"({left} {symbol} {atom(inner.left)})"
        yield 1.4, edits.BRACKETS, f"{grouped} {SYMBOLS[type(inner.op)]} {atom(inner.right)}"
    if symbol in ("/", "//", "%") and not isinstance(node.right, ast.Constant):
        yield 2.6, edits.GUARD, f"{context.text(node)} if {right} else 0.0"
        yield 3.2, edits.GUARD, f"{context.text(node)} if {right} else 1.0"
        yield 3.2, edits.GUARD, f"{context.text(node)} if {right} else {left}"


def _comparisons(node: ast.Compare, context: Context) -> Options:
    parts = [context.atom(node.left)]
    for operator, operand in zip(node.ops, node.comparators):
        parts += [SYMBOLS[type(operator)], context.atom(operand)]
    for position in range(1, len(parts), 2):
        for rank, other in enumerate(MISTAKEN_FOR[parts[position]].split()):
            changed = [*parts[:position], other.replace("_", " "), *parts[position + 1 :]]
            yield 1.0 + 0.4 * rank, edits.COMPARISON, " ".join(changed)
    match node:
        case ast.Compare(left, [ast.Eq() | ast.NotEq()], [ast.List([]) | ast.Tuple([])]):
            yield 1.2, edits.COMPARISON, f"len({context.text(left)}) {parts[1]} 0"
        case ast.Compare(_, [ast.In() | ast.NotIn()]):
            yield 2.5, edits.SWAP, " ".join(reversed(parts))


def _calls(node: ast.Call, context: Context) -> Options:
    text, callee = context.text, context.text(node.func)
    arguments = [text(each) for each in node.args]
    keywords = [text(each) for each in node.keywords]

    def call(*parts: str, function: str = callee) -> str:
        return f"{function}({', '.join(parts)})"

    home, dot, name = callee.rpartition(".")
    alike = (other for group in _ALIKE if name in group for other in group if other != name)
    for rank, other in enumerate(alike):
        changed = call(*arguments, *keywords, function=home + dot + other)
        yield 1.3 + 0.3 * rank, edits.FUNCTION, changed
    for other in other_helpers(name, context) if not home else ():
        yield 3.0, edits.FUNCTION, call(*arguments, *keywords, function=other)
    if any(isinstance(each, ast.Starred) for each in node.args):
        return
    for swapped in _swaps(arguments):
        yield 1.5, edits.SWAP, call(*swapped, *keywords)
    for rest in _one_less(arguments) if len(arguments) > 1 else ():
        yield 2.2, edits.EXTRA, call(*rest, *keywords)
    for rest in _one_less(keywords):
        yield 1.4, edits.EXTRA, call(*arguments, *rest)
    for rank, argument in enumerate(arguments[:2]):
        if not _is_assigned_to(argument, node, context):  # deleting the statement does that
            yield 1.1 + rank, edits.EXTRA, argument
    if isinstance(node.func, ast.Attribute) and context.shape(node.func.value):
        yield 1.8, edits.EXTRA, home
    for unused in (each for each in context.function.parameters if not context.reads[each]):
        if unused != "self" and not keywords:
            yield 1.8, edits.FUNCTION, call(*arguments, unused)
    if name in ("sort", "sorted") and not any(each.startswith("reverse") for each in keywords):
        yield 1.6, edits.FUNCTION, call(*arguments, *keywords, "reverse=True")
    if name in ("sort", "sorted", "min", "max") and not any("key" in each for each in keywords):
        for index in (1, 0):
            yield (
                2.8,
                edits.FUNCTION,
                call(*arguments, *keywords, f"key=lambda item: item[{index}]"),
            )
    if name == "range" and len(arguments) == 1:
        yield 2.0, edits.OFF_BY_ONE, call("1", *arguments)
        yield 2.2, edits.OFF_BY_ONE, call("1", f"{arguments[0]} + 1")
    if name in ("list", "tuple") and len(arguments) == 1:
        yield 1.8, edits.BRACKETS, f"[{arguments[0]}]"
    if name == "pop" and not arguments:
        yield 1.8, edits.INDEX, call("0")
    if len(node.args) == 1 and isinstance(inner := node.args[0], ast.BinOp) and not keywords:
        outside = f"{SYMBOLS[type(inner.op)]} {context.atom(inner.right)}"
        yield 2.0, edits.BRACKETS, f"{call(text(inner.left))} {outside}"


def other_helpers(name: str, context: Context) -> list[str]:
    """The student's other functions that take as many arguments."""
    namespace = context.function.live.__globals__
    counts = {
        key: value.__code__.co_argcount
        for key, value in namespace.items()
        if type(value) is type(context.function.live)
    }
    others = [key for key in counts if key not in (name, context.function.name)]
    return [key for key in others if counts[key] == counts.get(name)][:8]


def _subscripts(node: ast.Subscript, context: Context) -> Options:
    text, whole, index = context.text, context.atom(node.value), node.slice
    if not _is_assigned_to(whole, node, context):
        yield 0.8 if text(index) == "::-1" else 1.8, edits.EXTRA, whole
    if isinstance(index, ast.Slice):
        low, high = (text(each) if each else "" for each in (index.lower, index.upper))
        for other in (f"{high}:{low}", f":{high}", f"{low}:", f"{low or 1}:{high}", low or high):
            if other and other != f"{low}:{high}":
                yield 1.8, edits.INDEX, f"{whole}[{other}]"
        yield 2.4, edits.INDEX, f"{whole}[{low}:{high or -1}]"
    elif not isinstance(index, ast.Tuple):
        yield 2.4, edits.INDEX, f"{whole}[:{text(index)}]"
        yield 2.6, edits.INDEX, f"{whole}[{text(index)}:]"
        if isinstance(inner := node.value, ast.Subscript) and not isinstance(
            inner.slice, ast.Slice
        ):
            yield (
                1.3,
                edits.SWAP,
                f"{context.atom(inner.value)}[{text(index)}][{text(inner.slice)}]",
            )


def _is_assigned_to(name: str, node: Any, context: Context) -> bool:
    return name in map(context.text, getattr(context.parents[node], "targets", ()))


def _swaps(parts: list[str]) -> Iterator[list[str]]:
    for second in range(len(parts) if len(parts) <= 4 else 0):
        for first in range(second):
            if parts[first] != parts[second]:
                swapped = parts[:]
                swapped[first], swapped[second] = parts[second], parts[first]
                yield swapped


def _one_less(parts: list[str]) -> list[list[str]]:
    return [parts[:index] + parts[index + 1 :] for index in range(min(len(parts), 6))]
