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
from grader.worker.syntax import first_line, names_in_code
from grader.workspace import ENGINE

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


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
    waiting = [(root, description, True) for root, description in roots]
    visited: dict[int, Any] = {}  # the values are kept so that no id is used twice
    passages: dict[CodeType, list[Passage]] = {}
    for value, description, is_root in waiting:
        if id(value) in visited:
            continue
        visited[id(value)] = value
        if isinstance(value, FunctionType):
            code = value.__code__
            if not is_private(value.__globals__.get("__name__"), code.co_filename):
                parts = [getattr(value, "__wrapped__", None)]
            elif is_root or code.co_filename not in given:
                parts = _used_by(value)
                if code not in passages:
                    what = description if is_root else f"`{value.__name__}`, part of {description}"
                    passages[code] = list(_passages(code, what, is_root))
            else:
                continue
            waiting += [(part, description, False) for part in parts]
        else:
            waiting += [(part, description, is_root) for part in _inside(value, is_private)]
    return [passage for found in passages.values() for passage in found]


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
def _parsed(file: str) -> tuple[list[bytes], dict[int, list[Function]]]:
    """A file's lines, and its functions by the line that their code starts at."""
    with tokenize.open(file) as stream:
        text = stream.read()
    functions: dict[int, list[Function]] = {}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, Function):
            functions.setdefault(first_line(node), []).append(node)
    return text.encode().split(b"\n"), functions
