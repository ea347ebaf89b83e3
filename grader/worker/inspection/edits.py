"""What an edit is, and what is known of a function when its edits are listed."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from .costs import cost_of
from .source import COMPREHENSIONS, LOOPS, Routine

Options = Iterator[tuple[float, str, str]]  # a cost, a kind of change, and the new text

REPLACE, BEFORE, AFTER = "here", "before this", "after this"
THROUGHOUT = "to each use of this"

# Methods that change their object and return None.
IN_PLACE = frozenset(
    {"sort", "reverse", "append", "extend", "insert", "remove", "add", "update", "clear", "discard"}
)


class Change(NamedTuple):
    node: Any
    new: Any  # text, or a statement from elsewhere in the function; "" deletes a statement
    where: str = REPLACE


class Edit(NamedTuple):
    cost: float
    kind: str
    marked: Any  # the node to underline
    changes: tuple[Change, ...]
    where: str = REPLACE  # where the change is, seen from `marked`


class Trap(NamedTuple):
    """Finding one proves nothing. It is named only once its repair has altered the failing call.

    One with no repair is yielded only if that call is seen to fall into it.
    """

    marked: Any
    sentence: str
    repair: Edit | None = None
    is_never_meant: bool = True  # otherwise its repair must put the call right


def replacing(cost: float, kind: str, node: Any, new: str, marked: Any = None) -> Edit:
    return Edit(cost, kind, marked or node, (Change(node, new),))


def options(rule: str, *texts: str, extra: float = 0) -> Options:
    """What a rule of `costs.RULES` would put in a node's place, the likeliest first."""
    for rank, text in enumerate(texts):
        cost, kind = cost_of(rule, rank)
        yield cost + extra, kind, text


def is_inert(node: Any) -> bool:
    """Whether a statement does nothing, as a docstring."""
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, (ast.Pass, ast.Global, ast.Nonlocal))


class Context:
    """A function's variables, with their shapes.

    A shape is a letter: i(nt), f(loat), s(tring), S(et), D(ict), c(allable), o(ther), or L for a
    sequence, followed by the shape of its items. It is empty if unknown.
    """

    def __init__(self, function: Routine) -> None:
        self.function = function
        self.text, self.atom, self.parents = function.text, function.atom, function.parents
        self.first_bound = dict.fromkeys(function.parameters, 0)
        self.has_loop = any(isinstance(node, LOOPS) for node in function.nodes)
        self.reads: Counter[str] = Counter()
        self.counters: set[str] = set()  # the variables of loops and comprehensions
        for node in function.nodes:
            if isinstance(node, ast.Name):
                self._note(node)
            elif isinstance(node, ast.Attribute):
                self.reads[self.text(node)] += 1
            elif isinstance(node, ast.FunctionDef):
                self.first_bound.setdefault(node.name, node.lineno)
            elif isinstance(node, ast.alias):
                self.first_bound.setdefault(node.asname or node.name.split(".")[0], node.lineno)

    def _note(self, node: ast.Name) -> None:
        ancestors = self.function.ancestors(node)
        binder = next(each for each in ancestors if not isinstance(each, (ast.Tuple, ast.List)))
        if isinstance(node.ctx, ast.Load):
            self.reads[node.id] += 1
        elif isinstance(binder, (ast.For, ast.comprehension)):
            self.counters.add(node.id)
            if isinstance(binder, ast.For):
                self.first_bound.setdefault(node.id, node.lineno)
        elif not isinstance(binder, ast.AugAssign):
            self.first_bound.setdefault(node.id, node.lineno)

    def visible(self, node: Any) -> list[str]:
        """The variables that can have a value at `node`, the innermost first."""
        names, until = [], node.lineno
        for outer in self.function.ancestors(node):
            if isinstance(outer, COMPREHENSIONS):
                names += names_in(each.target for each in outer.generators)
            elif isinstance(outer, (ast.Lambda, ast.FunctionDef)):
                names += [each.arg for each in outer.args.args]
            elif isinstance(outer, ast.For) and node is not outer.iter:
                names += names_in([outer.target])
        names += [name for name, line in self.first_bound.items() if line < until]
        return [name for name in dict.fromkeys(names) if name not in ("self", "_")]

    def is_undefined(self, node: ast.Name) -> bool:
        live = self.function.live
        return not (
            node.id in self.first_bound
            or node.id in live.__globals__
            or node.id in live.__builtins__
            or node.id in self.function.code.co_freevars
            or node.id in self.visible(node)
        )

    def siblings(self, node: Any) -> list[str]:
        """For a variable that the function sets itself, the others of the same shape."""
        given, shapes = {*self.function.parameters, *self.counters}, self.function.shapes
        shape = self.shape(node)
        alike = [n for n in self.visible(node) if n not in given and shapes.get(n) == shape]
        return [name for name in alike if name != node.id] if node.id in alike else []

    def is_called(self, node: Any) -> bool:
        return getattr(self.parents[node], "func", None) is node

    def loop_around(self, node: Any) -> Any:
        """The innermost loop whose body holds `node`, if any."""
        for outer in self.function.ancestors(node):
            if isinstance(outer, LOOPS) and node in outer.body:
                return outer
            if isinstance(outer, ast.FunctionDef):
                break
            node = outer
        return None

    def changed_in_place(self, call: Any) -> str:
        """For a call such as `x.sort()`, which returns None, the text of what it changes."""
        match call:
            case ast.Call(ast.Attribute(_, "shuffle"), [changed]):
                return self.text(changed)
            case ast.Call(ast.Attribute(changed, method)) if method in IN_PLACE:
                shape, text = self.shape(changed), self.text(changed)
                # A variable that was last seen holding None has no shape.
                is_local = not shape and text in self.first_bound and text != "self"
                return text if is_local or shape.startswith(("L", "S", "D")) else ""
        return ""

    def shape(self, node: Any) -> str:
        match node:
            case ast.Name(name):
                return self.function.shapes.get(name, "")
            case ast.Attribute(ast.Name("self"), name):
                return self.function.shapes.get(f"self.{name}", "")
            case ast.Constant(value):
                return {int: "i", bool: "i", float: "f", str: "s"}.get(type(value), "o")
            case ast.Subscript(value, ast.Slice()):
                return self.shape(value)
            case ast.Subscript(value):
                outer = self.shape(value)
                return outer[1:] if outer.startswith("L") else "s" if outer == "s" else ""
            case ast.List(items) | ast.Tuple(items):
                return "L" + (self.shape(items[0]) if items else "")
            case ast.ListComp(item) | ast.GeneratorExp(item):
                return "L" + self.shape(item)
            case ast.BinOp(left, operator, right):
                sides = sorted([self.shape(left), self.shape(right)], key=_is_collection)
                is_whole = sides == ["i", "i"] and not isinstance(operator, ast.Div)
                return sides[1] if _is_collection(sides[1]) else "i" if is_whole else "f"
            case ast.UnaryOp(ast.USub(), operand):
                return self.shape(operand)
            case ast.Compare() | ast.UnaryOp(ast.Not()):
                return "i"
            case ast.Call(ast.Name("list" | "sorted" | "tuple" | "reversed"), [first, *_]):
                return "L" + self.shape(first)[1:]
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
                return _RESULTS.get(name, "")
        return ""


_RESULTS = {
    **dict.fromkeys(("len", "int", "index", "count", "floor", "ceil"), "i"),
    **dict.fromkeys(("sum", "fsum", "abs", "float", "sqrt", "exp", "log", "round"), "f"),
    **dict.fromkeys(("zip", "enumerate", "items", "values", "keys"), "L"),
    "range": "Li",
    "set": "S",
}


def _is_collection(shape: str) -> bool:
    return shape.startswith(("L", "s", "S", "D"))


def is_numeric(shape: str) -> bool:
    """Whether it may be a number."""
    return shape in ("i", "f", "")


def is_sized(shape: str) -> bool:
    """Whether it may be a collection."""
    return not shape or _is_collection(shape)


def names_in(trees: Iterable[ast.AST]) -> list[str]:
    return [node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)]
