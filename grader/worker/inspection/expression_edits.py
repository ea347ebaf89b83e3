"""Edits of an expression: of its own parts, another value in its place, or a step around it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import chain
from typing import Any

from . import costs
from .edits import Context, Options, is_numeric, is_sized, options

_LIKE_VARIABLES = ("list", "tuple", "input", "sum", "dict", "set")  # built in, so never undefined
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
    ("std", "var"),
    ("argsort", "sort"),
    ("dot", "multiply", "outer"),
    ("zeros", "ones"),
    ("minimum", "maximum"),
    ("nsmallest", "nlargest"),
    ("bisect_left", "bisect_right"),
    ("stdev", "pstdev"),
    ("choices", "sample"),
]
_SIMPLE = (ast.Constant, ast.Subscript, ast.Attribute)
_ALONG_AN_AXIS = ("sum", "mean", "std", "var", "max", "min", "argmax", "argmin", "norm", "delete")


def expression_options(node: Any, context: Context) -> Options:
    kinds = _own_parts, _of_arrays, _other_values, _steps
    return chain.from_iterable(each(node, context) for each in kinds)


def _of_arrays(node: Any, context: Context) -> Options:
    """numpy's own slips. Only a variable's shape is known, so other expressions may be tables."""
    text, atom = context.text, context.atom
    match node:
        case _ if not context.function.has_arrays:
            return
        case ast.BinOp(left, ast.Mult(), right):
            if not {context.shape(left), context.shape(right)} & {"i"}:
                a, b = atom(left), atom(right)
                products = f"{a} @ {b}", f"{b} @ {a}", f"{a}.T @ {b}", f"{b}.T @ {a}"
                yield from options("matrix product", *products)
        case ast.Attribute(_, "shape") | ast.Call(ast.Attribute(_, "shape")):
            yield from options("other slice", f"{text(node)}[0]", f"{text(node)}[1]")
        case ast.Attribute(table, "T"):
            yield from options("transpose", text(table))
        case ast.Call(ast.Attribute(left, "dot"), [right]):
            yield from options("swap sides", f"{atom(right)}.dot({text(left)})")
        case ast.Call(ast.Attribute(_, name)) if name in _ALONG_AN_AXIS and "keepdims" not in text(
            node
        ):
            start = text(node)[:-1] + (", " if node.args or node.keywords else "")
            axes = "axis=0", "axis=1", "axis=1, keepdims=True"
            added = ["keepdims=True"] if "axis" in start else axes
            across = f"{start.replace('axis=0', 'axis=1')}keepdims=True)"
            yield from options("add axis", *(f"{start}{each})" for each in added), across)
    is_whole = isinstance(context.parents[node], ast.stmt)
    is_computed = is_whole and isinstance(node, (ast.Call, ast.BinOp))
    if context.shape(node).startswith("LL") or is_computed:
        yield from options("transpose", f"{atom(node)}.T", extra=costs.UNKNOWN_SHAPE * is_computed)
    if is_computed or (is_whole and context.shape(node).startswith("L")):
        totals = "sum()", "mean()", "sum(axis=0)"
        yield from options("total", *(f"{atom(node)}.{each}" for each in totals))


def _own_parts(node: Any, context: Context) -> Options:
    text, atom, parent = context.text, context.atom, context.parents[node]
    match node:
        case ast.Constant(value):
            yield from _constants(value, context)
            if isinstance(value, (int, float)) and isinstance(parent, ast.Assign):
                signs = ("-", "") if value <= 0 else ("", "-")
                yield from options("start at infinity", *(f"float('{s}inf')" for s in signs))
        case ast.BinOp():
            yield from _arithmetic(node, context)
        case ast.Compare():
            yield from _comparisons(node, context)
        case ast.BoolOp(operator, values):
            same, other = (" and ", " or ") if isinstance(operator, ast.And) else (" or ", " and ")
            parts = list(map(atom, values))
            yield from options("and for or", other.join(parts))
            yield from options("drop test", *map(same.join, _one_less(parts)))
        case ast.UnaryOp(operator, operand):
            sign = "drop step's sign" if getattr(parent, "step", None) is node else "drop sign"
            yield from options("drop not" if type(operator) is ast.Not else sign, text(operand))
        case ast.IfExp(test, body, otherwise):
            yield from options("swap items", f"{atom(otherwise)} if {atom(test)} else {atom(body)}")
            yield from options("drop branch", text(body), text(otherwise))
        case ast.Call():
            yield from _calls(node, context)
        case ast.Subscript():
            yield from _subscripts(node, context)
        case ast.Tuple(items) | ast.List(items):
            form = "[{}]" if isinstance(node, ast.List) else "({})"
            orders = swaps(list(map(text, items)))
            yield from options("swap items", *(form.format(", ".join(each)) for each in orders))
            if len(items) == 1 or text(node).endswith(", 1)"):  # or the shape of a column
                yield from options("drop item", text(items[0]), "[]")
        case ast.SetComp():
            yield from options("other brackets", f"[{text(node)[1:-1]}]")


def _constants(value: Any, context: Context) -> Options:
    others: list[Any] = []
    if type(value) is bool:
        yield from options("other truth", repr(not value))
    elif type(value) is int:
        step = 1 if value < 1 else -1
        yield from options("next number", repr(value + step), repr(value - step))
        others = [each for each in (0, 1, -1, 2, 0.5) if abs(each - value) not in (0, 1)]
    elif type(value) is float:
        others = [each for each in (0.0, 1.0, 0.5, -value, 2.0) if each != value]
    elif type(value) is str:
        found = (each.value for each in context.function.nodes if isinstance(each, ast.Constant))
        texts = [each for each in found if type(each) is str and len(each) < 20]
        others = [each for each in dict.fromkeys([*texts, "", " ", 0]) if each != value]
    elif value is None:
        others = [0, []]
    yield from options("other constant", *map(repr, others[:6]))
    yield from other_sizes(value, context)


def other_sizes(value: Any, context: Context) -> Options:
    """For a number of steps; or for a rate on a mean or on a sum, or a tolerance."""
    if type(value) is int and value >= 10:
        yield from options("other size", repr(value * 10), repr(value * 100))
    elif type(value) is float and 0 < value <= 1 and context.has_loop:
        per_row = (f"0.5 / len({name})" for name in context.function.parameters[:1])
        yield from options(
            "other size", "0.5", *per_row, "1e-10", repr(value * 10), repr(value / 10)
        )


def _arithmetic(node: ast.BinOp, context: Context) -> Options:
    atom, symbol = context.atom, SYMBOLS[type(node.op)]
    left, right = atom(node.left), atom(node.right)
    others = MISTAKEN_FOR.get(symbol, "").split()
    yield from options("other operator", *(f"{left} {other} {right}" for other in others))
    if symbol not in "+*&|" or not is_numeric(context.shape(node)):
        yield from options("swap sides", f"{right} {symbol} {left}")
    sides = ("drop right side", left, node.right), ("drop left side", right, node.left)
    for rule, kept, dropped in sides:
        if isinstance(dropped, ast.Constant):
            rule = "drop 1" if dropped.value == 1 and symbol in "+-" else "drop constant"
        yield from options(rule, kept)
    if isinstance(inner := node.left, ast.BinOp):
        grouped = f"({atom(inner.right)} {symbol} {right})"
        yield from options("regroup", f"{atom(inner.left)} {SYMBOLS[type(inner.op)]} {grouped}")
    if isinstance(inner := node.right, ast.BinOp):
        grouped = f"({left} {symbol} {atom(inner.left)})"
        yield from options("regroup", f"{grouped} {SYMBOLS[type(inner.op)]} {atom(inner.right)}")
    if symbol in ("/", "//", "%") and not isinstance(node.right, ast.Constant):
        guarded = (f"{context.text(node)} if {right} else {each}" for each in (0.0, 1.0, left))
        yield from options("guard division", *guarded)


def _comparisons(node: ast.Compare, context: Context) -> Options:
    parts = [context.atom(node.left)]
    for operator, operand in zip(node.ops, node.comparators):
        parts += [SYMBOLS[type(operator)], context.atom(operand)]
    for position in range(1, len(parts), 2):
        others = (each.replace("_", " ") for each in MISTAKEN_FOR[parts[position]].split())
        changed = ([*parts[:position], other, *parts[position + 1 :]] for other in others)
        yield from options("other comparison", *map(" ".join, changed))
    match node:
        case ast.Compare(left, [ast.Eq() | ast.NotEq()], [ast.List([]) | ast.Tuple([])]):
            yield from options("length for emptiness", f"len({context.text(left)}) {parts[1]} 0")


def _calls(node: ast.Call, context: Context) -> Options:
    callee = context.text(node.func)
    arguments, keywords = ([*map(context.text, each)] for each in (node.args, node.keywords))
    given = arguments + keywords

    def call(*parts: str, function: str = callee) -> str:
        return f"{function}({', '.join(parts)})"

    home, dot, name = callee.rpartition(".")
    alike = (other for group in _ALIKE if name in group for other in group if other != name)
    yield from options("like function", *(call(*given, function=home + dot + f) for f in alike))
    for other in _other_helpers(name, context) if not home else ():
        yield from options("call other helper", call(*given, function=other))
    if any(isinstance(each, ast.Starred) for each in node.args):
        return
    yield from options("swap items", *(call(*each, *keywords) for each in swaps(arguments)))
    yield from options("drop keyword", *(call(*arguments, *each) for each in _one_less(keywords)))
    # For `x = f(x)`, deleting the statement does that.
    bare = (each for each in arguments[:2] if not _is_assigned_to(each, node, context))
    yield from options("drop call", *bare)
    if isinstance(node.func, ast.Attribute) and context.shape(node.func.value):
        yield from options("drop part", home)
    for unused in (each for each in context.function.parameters if not context.reads[each]):
        if unused != "self" and not keywords:
            yield from options("pass unused parameter", call(*arguments, unused))
    if name in ("sort", "sorted") and not any(each.startswith("reverse") for each in keywords):
        yield from options("reverse the order", call(*given, "reverse=True"))
    if name in ("sort", "sorted", "min", "max") and not any("key" in each for each in keywords):
        yield from options("add key", *(call(*given, f"key=lambda item: item[{n}]") for n in "10"))
    if name == "range" and len(arguments) == 1:
        yield from options("move a bound", call("1", *arguments))
    if name in ("list", "tuple") and len(arguments) == 1:
        yield from options("other brackets", f"[{arguments[0]}]")


def _other_helpers(name: str, context: Context) -> list[str]:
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
        yield from options("drop reversal" if text(index) == "::-1" else "drop part", whole)
    match node:
        case ast.Subscript(_, ast.Slice(lower, upper)):
            low, high = (text(each) if each else "" for each in (lower, upper))
            others = f"{high}:{low}", f":{high}", f"{low}:"
            yield from options("other slice", *(f"{whole}[{other}]" for other in others))
        case ast.Subscript(ast.Subscript(table, row)) if not isinstance(row, ast.Slice):
            yield from options("swap sides", f"{context.atom(table)}[{text(index)}][{text(row)}]")


def _other_values(node: Any, context: Context) -> Options:
    """Another variable, a length, or a constant."""
    parent, shape, text = context.parents[node], context.shape(node), context.text(node)
    shapes, visible = context.function.shapes, context.visible(node)
    is_name = isinstance(node, ast.Name)
    is_undefined = is_name and context.is_undefined(node)
    if is_name and not is_undefined and text not in visible and not shape:
        outside = context.function.live.__globals__.get(text)
        if text in context.first_bound or (outside is None and text in _LIKE_VARIABLES):
            is_undefined = True  # it is read before it is given a value
        elif type(outside) in (int, float):
            yield from _constants(outside, context)
        else:  # a module or a function
            yield from options("pass other helper", *_other_helpers(text, context))
            return
    is_length = text.startswith("len(") and isinstance(node, ast.Call)
    is_returned = isinstance(parent, ast.Return)
    if is_name:
        cost = costs.FOR_UNDEFINED if is_undefined else costs.FOR_VARIABLE
        is_set_here = context.first_bound.get(text) and text not in context.counters
        cost += costs.ONLY_USE if is_set_here and context.reads[text] == 1 else 0
    elif isinstance(node, _SIMPLE) or is_length or isinstance(parent, (ast.Return, ast.Assign)):
        cost = costs.FOR_SIMPLE
    else:
        cost = costs.FOR_COMPOUND
    attributes = [name for name in shapes if name.startswith("self.")]
    siblings = context.siblings(node) if is_name else []
    for total, kind, name in options("other variable", *visible[:16], *attributes[:8], extra=cost):
        likeness = costs.SIMILAR_NAME if _are_alike(name, text) else 0
        total += _unlikeness(shape, shapes.get(name, ""))
        total += likeness if context.reads[name] else costs.UNUSED
        yield min(total, costs.FOR_SIBLING) if name in siblings else total, kind, name
    is_usual = is_returned or _is_divisor(node, parent)
    if shape in ("i", "") or is_usual:
        cost += costs.USUAL_SPOT if is_usual or is_length else costs.ODD_SPOT
        for name in _variables(node, context, "L", "s", "S", "D"):
            lengths = [f"len({name})", f"len({name}[0])"][: 1 + shapes[name].startswith("LL")]
            extra = 0 if name in context.function.parameters else costs.LOCAL
            yield from options("length instead", *lengths, extra=cost + extra)
        if not isinstance(node, ast.Constant):
            yield from options("constant instead", "0", "1", extra=cost)
    if isinstance(parent, ast.Assign) or is_returned:
        cost = costs.FOR_VARIABLE if isinstance(node, ast.Subscript) else cost
        yield from options("constant instead", "[]", extra=cost)


def _steps(node: Any, context: Context) -> Options:
    """The expression inside a call, a sum or an index."""
    parent, shape, text = context.parents[node], context.shape(node), context.text(node)
    is_name = isinstance(node, ast.Name)
    is_foreign = is_name and not shape and text not in context.visible(node)
    if node in getattr(parent, "ifs", ()):
        yield from options("drop part", "True")
    is_test = _is_condition(node, parent) and isinstance(node, (ast.Compare, ast.BoolOp))
    if is_foreign or is_test or isinstance(node, ast.Constant):
        return
    is_whole = isinstance(parent, (ast.stmt, ast.ListComp, ast.GeneratorExp, ast.IfExp))
    if is_whole:
        is_returned = is_name and isinstance(parent, ast.Return)
        cost = costs.AROUND_RETURNED if is_returned else costs.AROUND_RESULT
    else:
        cost = costs.AROUND_VARIABLE if is_name else costs.AROUND_PART
    if is_numeric(shape) or (context.function.has_arrays and shape.endswith("f")):
        yield from _numeric_steps(node, cost, is_whole, context)
    if is_sized(shape):
        yield from _collection_steps(node, cost + (0 if shape else costs.UNKNOWN_SHAPE), context)
    is_added = isinstance(parent, (ast.AugAssign, ast.BinOp)) and isinstance(parent.op, ast.Add)
    if is_added and context.shape(getattr(parent, "target", parent)).startswith("L"):
        yield from options("join as an item", f"[{text}]", f"({text},)")
    elif is_whole:
        yield from options("wrap in list", f"[{text}]", extra=cost)
    if shape == "i" and (is_whole or is_name):
        items = (f"{name}[{text}]" for name in _variables(node, context, "L", "s", "D"))
        extra = 0 if text in context.counters else costs.ODD_SPOT
        yield from options("item for position", *items, extra=extra)
    if shape == "i" and getattr(parent, "iter", None) is node:
        yield from options("count up to", f"range({text})")


def _numeric_steps(node: Any, cost: float, is_whole: bool, context: Context) -> Options:
    parent, shape = context.parents[node], context.shape(node)
    text, atom = context.text(node), context.atom(node)
    by_one = f"{atom} + 1", f"{atom} - 1"
    is_index = isinstance(parent, ast.Slice) or getattr(parent, "slice", None) is node
    if is_index or _is_range(parent, context):
        yield from options("move a bound", *by_one)
        return
    yield from options("add one to a count" if shape == "i" else "add one", *by_one, extra=cost)
    cost += costs.WHOLE_NUMBER if shape == "i" else 0
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
        yield from options("distance", f"abs({text})", f"{atom} ** 2")
    yield from options("negate", f"-{atom}", extra=cost)
    yield from options("absolute", f"abs({text})", f"{atom} ** 2", extra=cost)
    usual = f"{atom} ** 0.5", f"1 - {atom}", f"2 * {atom}", f"{atom} / 2", f"1 / {atom}"
    yield from options("usual step", *usual, extra=cost)
    live = context.function.live
    for name in ("log", "exp", "ceil") if "math" in live.__globals__ else ():
        yield from options("apply math", f"math.{name}({text})", extra=cost)
    for name in _variables(node, context, "L")[:3] if is_whole else ():
        yield from options("mean", f"{atom} / len({name})", extra=cost)
    for name in _variables(node, context, "i", "f")[:6]:
        extra = 0 if context.reads[name] else 2 * costs.UNUSED
        if is_whole or extra or shape != "i":
            applied = (f"{atom} {symbol} {name}" for symbol in "*/+-")
            yield from options("apply variable", *applied, extra=cost + extra)
    for name, value in list(live.__globals__.items())[-40:] if is_whole else ():
        is_helper = type(value) is type(live) and name != context.function.name
        if is_helper and value.__code__.co_argcount == 1:
            yield from options("apply helper", f"{name}({text})", extra=cost)


def _collection_steps(node: Any, cost: float, context: Context) -> Options:
    text, atom = context.text(node), context.atom(node)
    if _is_range(context.parents[node], context):
        yield from options("count up to", f"len({text})")
    builtins = "list", "len", "sorted", "set", "sum", "max", "min"
    yield from options("apply builtin", *(f"{name}({text})" for name in builtins), extra=cost)
    indexes = "0", "1", "-1", "1:", "::-1", ":-1"
    yield from options("add index", *(f"{atom}[{index}]" for index in indexes), extra=cost)
    for name in _variables(node, context, "i")[:4]:
        index = name if name in context.counters else f":{name}"
        extra = 0 if context.reads[name] else costs.UNUSED
        yield from options("add index", f"{atom}[{index}]", extra=cost + extra)


def _is_range(node: Any, context: Context) -> bool:
    return isinstance(node, ast.Call) and context.text(node.func) == "range"


def _unlikeness(shape: str, other: str) -> float:
    if shape == other or not shape:
        return 0.0
    is_similar = not other or shape[0] == other[0] or {shape, other} == {"i", "f"}
    return costs.SIMILAR_SHAPE if is_similar else costs.OTHER_SHAPE


def _variables(node: Any, context: Context, *letters: str) -> list[str]:
    shapes = context.function.shapes
    return [name for name in context.visible(node) if shapes.get(name, "").startswith(letters)]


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


def _is_assigned_to(name: str, node: Any, context: Context) -> bool:
    return name in map(context.text, getattr(context.parents[node], "targets", ()))


def swaps(parts: list[str]) -> Iterator[list[str]]:
    for second in range(len(parts) if len(parts) <= 4 else 0):
        for first in range(second):
            if parts[first] != parts[second]:
                swapped = parts[:]
                swapped[first], swapped[second] = parts[second], parts[first]
                yield swapped


def _one_less(parts: list[str]) -> list[list[str]]:
    return [parts[:index] + parts[index + 1 :] for index in range(min(len(parts), 6))]
