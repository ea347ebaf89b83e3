"""What a top-level statement is, told from its syntax tree or its code."""

from __future__ import annotations

import ast
import opcode
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any

from .reach import imports_of, statements_in

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
IMPORTS = (ast.Import, ast.ImportFrom)

_IMPORT_NAME = opcode.opmap["IMPORT_NAME"]
_SETS_ATTRIBUTE = opcode.opmap["STORE_ATTR"], opcode.opmap["DELETE_ATTR"]
_WAYS_OUT = frozenset(
    {
        *("open", "exec", "eval", "breakpoint", "getattr", "setattr", "delattr", "vars", "globals"),
        *("__import__", "__builtins__", "__dict__", "__globals__", "__setattr__"),
    }
)


def one_import_each(node: ast.stmt) -> list[ast.stmt]:
    """`import numpy, math` as two statements, so that the second survives the first."""
    if isinstance(node, ast.Import):
        return [ast.copy_location(ast.Import([name]), node) for name in node.names]
    if isinstance(node, ast.ImportFrom):
        singles = (ast.ImportFrom(node.module, [name], node.level) for name in node.names)
        return [ast.copy_location(single, node) for single in singles]
    return [node]


def own_imports_in(definition: ast.stmt) -> Iterator[ast.stmt]:
    """The imports inside a function or class, other than those of the standard library."""
    for node in statements_in(definition):
        if isinstance(node, IMPORTS):
            for single in one_import_each(node):
                if package_of(single) not in sys.stdlib_module_names:
                    yield single


def package_of(single_import: Any) -> str:
    """Empty for a relative import."""
    if getattr(single_import, "level", 0):
        return ""
    name: str = getattr(single_import, "module", None) or single_import.names[0].name
    return name.partition(".")[0]


def first_line(node: Any) -> int:
    """Where a statement starts, with its decorators."""
    return min(int(each.lineno) for each in (node, *getattr(node, "decorator_list", ())))


def docstring_lines(node: ast.stmt) -> tuple[int, ...]:
    """The first and last line of a definition's docstring, if it has lines of its own."""
    if not isinstance(node, (*FUNCTIONS, ast.ClassDef)) or ast.get_docstring(node, False) is None:
        return ()
    text = node.body[0]
    return (text.lineno, text.end_lineno or text.lineno) if text.lineno > node.lineno else ()


def aliased(node: ast.stmt) -> str:
    """The other name in `recall = sensitivity`."""
    match node:
        case ast.Assign([ast.Name()], ast.Name(name)):
            return name
    return ""


def scopes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from scopes(constant)


def names_in_code(code: CodeType) -> list[str]:
    """The global and attribute names that it uses, in nested functions too."""
    return [name for scope in scopes(code) for name in scope.co_names]


def survey(code: CodeType, statement: ast.AST) -> tuple[list[str], list[str], bool]:
    """The names that it uses, its imports, and whether it looks able to change a file, or a module
    or class that is not the student's. Its code tells quickly whether the tree is worth a look."""
    names, operations = list[str](), b""
    for scope in scopes(code):
        names += scope.co_names
        operations += scope.co_code[::2]
    targets: list[Any] = []
    if any(each in operations for each in _SETS_ATTRIBUTE):
        for fields in map(vars, statements_in(statement)):
            targets += fields.get("targets") or filter(None, [fields.get("target")])
            targets += (item.optional_vars for item in fields.get("items", ()))
    reaches_out = not _WAYS_OUT.isdisjoint(names) or any(map(_is_foreign_attribute, targets))
    return names, imports_of(statement) if _IMPORT_NAME in operations else [], reaches_out


def _is_foreign_attribute(target: Any) -> bool:
    if isinstance(target, ast.Attribute):
        return getattr(target.value, "id", None) != "self"
    return any(map(_is_foreign_attribute, getattr(target, "elts", ())))


def bound_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        yield node.name
    elif isinstance(node, (ast.BinOp, ast.comprehension)):
        return  # a long sum would exhaust the stack, and a comprehension's variable is its own
    elif isinstance(node, IMPORTS):
        yield from (each.asname or each.name.partition(".")[0] for each in node.names)
    elif isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)) and not hasattr(node, "elts"):
        while isinstance(node, (ast.Attribute, ast.Subscript, ast.Starred)):
            node = node.value
        if isinstance(node, ast.Name):
            yield node.id
    else:
        for child in ast.iter_child_nodes(node):
            yield from bound_names(child)


def names_read(node: ast.AST) -> set[str]:
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}


def names_from_outside(node: ast.AST) -> set[str]:
    """The names that it reads and binds nowhere itself."""
    own = set()
    for each in ast.walk(node):
        if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store):
            own.add(each.id)
        elif isinstance(each, ast.arg):
            own.add(each.arg)
    return names_read(node) - own


def is_main_guard(node: ast.stmt) -> bool:
    match node:
        case ast.If(ast.Compare(left, [ast.Eq()], [right])):
            sides = [getattr(s, "id", None) or getattr(s, "value", None) for s in (left, right)]
            return "__name__" in sides and "__main__" in sides
    return False


def is_notebook_set_up(node: ast.stmt) -> bool:
    """Whether it is `if "get_ipython" in globals():`, which makes a kit's notebook find the kit."""
    match node:
        case ast.If(ast.Compare(ast.Constant("get_ipython"), [ast.In()]), _, []):
            return True
    return False


def is_idle(node: ast.stmt) -> bool:
    """Whether it is `pass`, `...`, a docstring or a bare `return`."""
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Return) and not node.value)


def is_stub(node: ast.stmt) -> bool:
    if not isinstance(node, (ast.FunctionDef, ast.ClassDef)) or node.decorator_list:
        return False
    body = [each for each in node.body if not is_idle(each)]
    if isinstance(node, ast.ClassDef):  # what it inherits may be the answer
        return all(map(is_stub, body)) and (not node.bases or _raises(node))
    if len(body) == 1 and isinstance(body[0], ast.FunctionDef) and body[0].name == node.name:
        return True  # a whole answer, pasted in place of the `raise`
    raised = body[0].exc if body and isinstance(body[0], ast.Raise) else None
    raised = raised.func if isinstance(raised, ast.Call) else raised
    return not body or (isinstance(raised, ast.Name) and raised.id == "NotImplementedError")


def _raises(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Raise) for each in ast.walk(node))


def hidden_answer(stub: Any) -> tuple[int, str] | None:
    """If a stub holds code that never runs: a line, and the kind of note that says why."""
    body = [each for each in stub.body if not is_idle(each)]
    if isinstance(stub, ast.ClassDef):
        return next(filter(None, map(hidden_answer, body)), None)
    if body and isinstance(body[0], ast.FunctionDef):
        return body[0].lineno, "nested_def"
    return (body[0].lineno, "raise_above") if len(body) > 1 else None


def is_unindented_body(stub: ast.FunctionDef, below: ast.stmt) -> bool:
    """Whether `below` looks like the answer to the stub above it, written at the left edge."""
    if isinstance(below, (*FUNCTIONS, ast.ClassDef, *IMPORTS)) or stub.name in names_read(below):
        return False
    # Under a `raise` or a `pass`, it may as well be a constant or an experiment.
    has_no_body = len(stub.body) == 1 and ast.get_docstring(stub) is not None
    return isinstance(below, ast.Return) or has_no_body
