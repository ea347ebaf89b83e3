"""What a file's functions need of its global names, told from their syntax trees."""

from __future__ import annotations

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from .reach import reachable
from .syntax import FUNCTIONS, names_from_outside

# Where these take a function or a class.
_CALLS_ITS_ARGUMENT = dict.fromkeys(("map", "filter", "reduce", "partial", "defaultdict"), 0)
_CALLS_ITS_ARGUMENT["isinstance"] = 1

_RESULT = "return"  # stands for a function's result, since no variable can be called so
_DEEPEST = 2


class _Value(NamedTuple):
    node: ast.expr
    function: Any  # in which it stands
    depth: int = 0  # 1 for an item of that expression, and 2 for an item of an item


def attributes_wanted(
    statements: Iterable[ast.stmt], helpers: Collection[str] = ()
) -> dict[str, set[str]]:
    """The attributes that functions take of each global name. A call takes `__call__`.

    One of `helpers` that is handed to another function is taken to be called there.
    """
    nodes = [node for statement in statements for node in ast.walk(statement)]
    flow = _Flow(nodes)
    wanted: dict[str, set[str]] = {}
    called: list[_Value] = []
    for function, outside in flow.outside.items():
        for node in ast.walk(function):
            flow.note(node, function)
            match node:
                case ast.Call():
                    called += (_Value(each, function) for each in _callees(node, helpers))
                case ast.Attribute(ast.Name(name), attribute, ast.Load()) if name in outside:
                    wanted.setdefault(name, set()).add(attribute)
    for name in flow.globals_behind(called):
        wanted.setdefault(name, set()).add("__call__")
    return wanted


class _Flow:
    """Where variables get their values: `f = abs`, or `fold(sum, xs)` for a parameter."""

    def __init__(self, nodes: list[ast.AST]) -> None:
        functions = (node for node in nodes if isinstance(node, (*FUNCTIONS, ast.Lambda)))
        self.outside = {function: names_from_outside(function) for function in functions}
        self._given: defaultdict[tuple[Any, str], list[_Value]] = defaultdict(list)
        self._named: dict[str, Any] = {}
        for node in nodes:
            match node:
                case ast.FunctionDef(name):
                    self._named[name] = node
                case ast.Assign([ast.Name(name)], ast.Lambda() as function):
                    self._named[name] = function

    def note(self, node: ast.AST, function: Any) -> None:
        match node:
            case ast.Assign([ast.Name(name)], value):
                self._given[function, name].append(_Value(value, function))
            case ast.For(ast.Name(name), items) | ast.comprehension(ast.Name(name), items):
                self._given[function, name].append(_Value(items, function, 1))
            case ast.Return(ast.expr() as value):
                self._given[function, _RESULT].append(_Value(value, function))
            case ast.Call(_, arguments, keywords) if callee := self._named.get(_name_called(node)):
                names = [each.arg for each in callee.args.posonlyargs + callee.args.args]
                pairs = [*zip([name for name in names if name != "self"], arguments)]
                for name, value in pairs + [(each.arg, each.value) for each in keywords]:
                    self._given[callee, name].append(_Value(value, function))

    def globals_behind(self, values: list[_Value]) -> Iterator[str]:
        """The global names that any of these values may be."""
        found = reachable(values, lambda v: (o for o in self._origins(v) if o.depth <= _DEEPEST))
        for node, function, depth in found:
            if isinstance(node, ast.Name) and node.id in self.outside[function] and not depth:
                yield node.id

    def _origins(self, value: _Value) -> list[_Value]:
        node, function, depth = value
        variable = None
        match node:
            case ast.IfExp(_, first, second):
                return [_Value(each, function, depth) for each in (first, second)]
            case ast.BoolOp(_, options):
                return [_Value(each, function, depth) for each in options]
            case ast.Dict(_, items) | ast.List(items) | ast.Tuple(items) if depth:
                return [_Value(each, function, depth - 1) for each in items]
            case ast.Subscript(whole):
                return [_Value(whole, function, depth + 1)]
            case ast.Name(name):
                variable = function, name
            case ast.Call():
                variable = self._named.get(_name_called(node)), _RESULT
        given = self._given[variable] if variable else []
        return [each._replace(depth=each.depth + depth) for each in given]


def _name_called(call: ast.Call) -> str:
    return str(getattr(call.func, "id", None) or getattr(call.func, "attr", ""))


def _callees(call: ast.Call, helpers: Collection[str]) -> Iterator[ast.expr]:
    yield call.func
    yield from (each.value for each in call.keywords if each.arg == "key")
    name = _name_called(call)
    if name in _CALLS_ITS_ARGUMENT:
        for argument in call.args[_CALLS_ITS_ARGUMENT[name] :][:1]:
            yield from argument.elts if isinstance(argument, ast.Tuple) else [argument]
    elif not hasattr(builtins, name):
        given = [*call.args, *(each.value for each in call.keywords)]
        yield from (each for each in given if getattr(each, "id", "") in helpers)
