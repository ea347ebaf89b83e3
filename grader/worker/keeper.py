"""Keep top-level code from costing points, by undoing what it does to a file's functions.

The compiler finds what they need of each global name, and the loader's `Keeper` keeps it.
"""

from __future__ import annotations

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from .reach import reachable
from .syntax import FUNCTIONS, names_from_outside

# Where these take a function or a class.
_CALLS_ITS_ARGUMENT = dict.fromkeys(("map", "filter", "reduce", "partial", "defaultdict"), 0)
_CALLS_ITS_ARGUMENT["isinstance"] = 1

_RESULT = "return"  # stands for a function's result, since no variable can be called so
_DEEPEST = 2


class Keeper:
    """Watches one file's names while its statements run.

    A stub never replaces work on an exercise. And when the file has run, a name gets its earlier
    value back if the file's functions cannot use the last one: after `sum = 0` or
    `ratio = ratio(1, 2)` they could not call it.
    """

    def __init__(
        self,
        namespace: dict[str, Any],
        exercises: Collection[str],
        wanted: Mapping[str, Collection[str]],
        stubs: dict[int, Any],
    ) -> None:
        """`wanted` has the attributes that functions take of each name. `stubs` is shared."""
        self._namespace = namespace
        self._exercises = exercises
        self._wanted = wanted
        self._stubs = stubs
        self._usable: dict[str, Any] = {}  # each watched name's last value that would do
        self._work: dict[str, Any] = {}

    def before(self, names: Iterable[str]) -> None:
        builtins = self._namespace["__builtins__"]
        for name in names:
            if name in self._wanted or name in self._exercises:
                value = self._namespace.get(name, builtins.get(name))
                if self._would_do(name, value):
                    self._usable[name] = value

    def after(self, names: Collection[str], is_stub: bool) -> None:
        for name in self._exercises if "*" in names else names:
            value = self._namespace.get(name)
            if name not in self._exercises or not callable(value):
                continue
            if is_stub:
                self._stubs[id(value)] = value
            if id(value) not in self._stubs:
                self._work[name] = value
            elif name in self._work:
                self._namespace[name] = self._work[name]

    def replaced(self, name: str) -> None:
        """A substitute now stands under this name."""
        if name in self._work:
            self._work[name] = self._namespace[name]

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            for place in (self._namespace, self._usable, self._work):
                place.pop(name, None)

    def restore(self) -> None:
        for name, value in self._usable.items():
            if not self._would_do(name, self._namespace.get(name)):
                self._namespace[name] = value

    def _would_do(self, name: str, value: object) -> bool:
        wanted = ["__call__"] if name in self._exercises else self._wanted[name]
        try:
            return all(callable(value) if a == "__call__" else hasattr(value, a) for a in wanted)
        except Exception:  # a student's `__getattr__` can raise anything
            return True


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
