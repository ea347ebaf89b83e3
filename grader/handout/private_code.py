"""Find the source of every solution and known mistake, and of the functions that they use."""

import ast
import inspect
import re
import sys
import tokenize
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from grader.authoring import Exercise
from grader.worker.reach import reachable
from grader.worker.syntax import first_line, names_in_code
from grader.workspace import ENGINE

_FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class Passage(NamedTuple):
    description: str
    name: str  # of the function, if it is itself a solution or a mistake
    text: str
    variables: frozenset[str]  # the names that a copy may have changed


def private_passages(exercises: Iterable[Exercise], given: Collection[str]) -> list[Passage]:
    """A helper is not private if it lies in one of the `given` files, which students receive."""
    exercises = list(exercises)
    roots: list[tuple[Any, str]] = [(e.solution, f"the solution of {e.id}") for e in exercises]
    for each in exercises:
        expects = [each.expect, *(check.expect for check in each.checks)]
        roots += [(expect, f"the `expect` of {each.id}") for expect in expects if expect]
        roots += [(mistake, f"a known mistake for {each.id}") for mistake in each.mistakes]
    ours = {exercise.solution.__module__.partition(".")[0] for exercise in exercises}
    is_private = cache(partial(_is_private, ours=frozenset(ours)))
    passages: dict[CodeType, list[Passage]] = {}

    def is_ours(value: Any) -> bool:
        return isinstance(value, FunctionType) and is_private(
            value.__globals__.get("__name__"), value.__code__.co_filename
        )

    def parts(value: Any) -> list[Any]:
        return [] if is_ours(value) else _inside(value, is_private)

    def uses(value: Any) -> list[Any]:
        found = _reached(_used_by(value), parts)
        return [each for each in found if is_ours(each) and each.__code__.co_filename not in given]

    # A root may be a class, or wrapped. Roots come first, since one may be another's helper.
    own = [(list(filter(is_ours, _reached([root], parts))), what) for root, what in roots]
    for functions, what in own:
        for each in functions:
            passages.setdefault(each.__code__, list(_passages(each.__code__, what, is_root=True)))
    for functions, what in own:
        for each in reachable(functions, uses):
            if each.__code__ not in passages:
                part = f"`{each.__name__}`, part of {what}"
                passages[each.__code__] = list(_passages(each.__code__, part, is_root=False))
    return [passage for found in passages.values() for passage in found]


def _reached(start: list[Any], parts: Callable[[Any], list[Any]]) -> list[Any]:
    """As `reachable`, for values that may have no hash."""
    values: dict[int, Any] = {}

    def keys(found: list[Any]) -> list[int]:
        values.update(zip(map(id, found), found))
        return list(map(id, found))

    return [values[key] for key in reachable(keys(start), lambda key: keys(parts(values[key])))]


def _is_private(module: str | None, file: str, ours: frozenset[str]) -> bool:
    package = (module or "").partition(".")[0]
    if not Path(file).is_file() or package in sys.stdlib_module_names:
        return False
    if package == "grader":
        return Path(file).resolve().is_relative_to(ENGINE / "exercises")
    return package in ours or not re.search("(site|dist)-packages", file)


def _used_by(function: FunctionType) -> list[Any]:
    names = set(names_in_code(function.__code__))
    used = [function.__globals__[name] for name in sorted(names & function.__globals__.keys())]
    for module in [each for each in used if isinstance(each, ModuleType)]:
        used += [vars(module)[name] for name in sorted(names & vars(module).keys())]
    used += inspect.getclosurevars(function).nonlocals.values() if function.__closure__ else ()
    return [*used, *(function.__defaults__ or ())]


def _inside(value: Any, is_private: Callable[[str, str], bool]) -> list[Any]:
    if isinstance(value, type):
        file = getattr(sys.modules.get(value.__module__), "__file__", None) or ""
        members = [each for each in vars(value).values() if callable(each) or _wraps(each)]
        return [*members, *value.__bases__] if is_private(value.__module__, file) else []
    if isinstance(value, dict):
        return [each for each in value.values() if callable(each)]
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values()]
    if isinstance(value, FunctionType):  # a library's decorator
        return [getattr(value, "__wrapped__", None)]
    return _wraps(value)


def _wraps(value: Any) -> list[Any]:
    inner = (getattr(value, name, None) for name in ("__func__", "__wrapped__", "fget"))
    return [each for each in inner if isinstance(each, FunctionType)]


def _passages(code: CodeType, description: str, is_root: bool) -> Iterator[Passage]:
    lines, functions = _parsed(code.co_filename)
    for node in functions.get(code.co_firstlineno, ()):
        if isinstance(node, ast.Lambda):
            first: Any = node
            last: Any = node
        elif body := node.body[bool(ast.get_docstring(node)) :]:
            # The answer is worth as much without the input checks that come before it.
            start = next((n for n, each in enumerate(body) if not _is_input_check(each)), 0)
            first, last = body[start], body[-1]
        else:
            continue
        variables = frozenset(
            each.arg if isinstance(each, ast.arg) else each.id
            for each in ast.walk(node)
            if isinstance(each, ast.arg)
            or (isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store))
        )
        span = lines[first.lineno - 1 : last.end_lineno]
        span[-1] = span[-1][: last.end_col_offset]
        span[0] = span[0][first.col_offset :]
        name = getattr(node, "name", "") if is_root else ""
        yield Passage(description, name, b"\n".join(span).decode(), variables)


def _is_input_check(node: ast.stmt) -> bool:
    if isinstance(node, ast.If):
        return not node.orelse and isinstance(node.body[0], ast.Raise)
    return isinstance(node, (ast.Expr, ast.Assert))


@cache
def _parsed(file: str) -> tuple[list[bytes], dict[int, list[_FunctionNode]]]:
    """A file's lines, and its functions by the line that their code starts at."""
    with tokenize.open(file) as stream:
        text = stream.read()
    functions: dict[int, list[_FunctionNode]] = {}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, _FunctionNode):
            functions.setdefault(first_line(node), []).append(node)
    return text.encode().split(b"\n"), functions
