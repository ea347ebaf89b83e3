"""Find copies of private code in any text, whatever their layout, comments and variable names.

Private code is every solution, working and known mistake, and the functions that they use.
"""

import ast
import gc
import keyword
import re
import sys
import tokenize
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from grader.authoring import Exercise
from grader.worker.reach import reachable
from grader.worker.syntax import first_line, names_in_code
from grader.workspace import ENGINE

_FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

# Anyone might write a shorter passage, so it counts only under the function's own name.
_DISTINCTIVE_TOKENS = 14

# Brackets, commas and quotes are left out, since formatters and JSON add and change them.
_TOKEN = re.compile(r"""\w+|[^\s\w(),;"'\\`]""")
_COMMENT = re.compile("#.*")
_MARGIN = re.compile(r"""(?m)^(?:[ \t"]*(?:#+|>+|\.\.\.))+""")
_KEYWORDS = {word: chr(0xE000 + number) for number, word in enumerate(keyword.kwlist)}


class Passage(NamedTuple):
    description: str
    name: str  # of the function, if it is itself a solution or a mistake
    text: str
    variables: frozenset[str]  # the names that a copy may have changed


class CopyFinder:
    def __init__(self, passages: Iterable[Passage]) -> None:
        tokenised = ((passage, _tokens(passage.text)) for passage in passages)
        self._passages = [
            (passage, tokens, _shape(tokens))
            for passage, tokens in tokenised
            if len(tokens) >= _DISTINCTIVE_TOKENS or (passage.name and tokens)
        ]

    def copies_in(self, text: str) -> Iterator[Passage]:
        """Each passage that `text` holds, as code or commented out."""
        text = text.replace("\\n", "\n")  # as in a notebook, or a string
        tokens = _tokens(text) + _tokens(_MARGIN.sub("", text))
        shape = _shape(tokens)
        for passage, wanted, wanted_shape in self._passages:
            start = -1
            while (start := shape.find(wanted_shape, start + 1)) >= 0:
                if _is_renaming(tokens[start : start + len(wanted)], wanted, passage) and (
                    len(wanted) >= _DISTINCTIVE_TOKENS
                    or (
                        _function_at(tokens, shape, start) == passage.name
                        and not passage.name.startswith("__")
                    )
                ):
                    yield passage
                    break


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_COMMENT.sub("", text))


def _shape(tokens: list[str]) -> str:
    """One character a token, with all names alike, so that `str.find` does the searching."""
    return "".join([_KEYWORDS.get(t) or ("a" if t.isidentifier() else t[0]) for t in tokens])


def _is_renaming(found: list[str], wanted: list[str], passage: Passage) -> bool:
    renamed: dict[str, str] = {}
    return all(
        renamed.setdefault(old, new) == new if old in passage.variables else old == new
        for old, new in zip(wanted, found)
    )


def _function_at(tokens: list[str], shape: str, position: int) -> str:
    header = shape.rfind(_KEYWORDS["def"], 0, position)
    return tokens[header + 1] if header >= 0 else ""


def private_passages(exercises: Iterable[Exercise], given: Collection[str]) -> list[Passage]:
    """A helper is not private if it lies in one of the `given` files, which students receive."""
    exercises = list(exercises)
    roots: list[tuple[Any, str]] = [(e.solution, f"the solution of {e.id}") for e in exercises]
    for each in exercises:
        expects = [each.expect, *(check.expect for check in each.checks)]
        roots += [(expect, f"the `expect` of {each.id}") for expect in expects if expect]
        roots += [(each.working, f"the working of {each.id}")] if each.working else []
        roots += [(mistake, f"a known mistake for {each.id}") for mistake in each.mistakes]
    ours = frozenset(exercise.solution.__module__.partition(".")[0] for exercise in exercises)

    def helpers_of(function: FunctionType) -> list[FunctionType]:
        used = _private_functions(_used_by(function), ours)
        return [each for each in used if each.__code__.co_filename not in given]

    # The roots come first, since one may be another's helper.
    own = [(f, what) for root, what in roots for f in _private_functions([root], ours)]
    found: dict[CodeType, tuple[str, bool]] = {}
    for function, what in own:
        found.setdefault(function.__code__, (what, True))
    for function, what in own:
        for helper in reachable([function], helpers_of):
            found.setdefault(helper.__code__, (f"`{helper.__name__}`, part of {what}", False))
    return [passage for code, about in found.items() for passage in _passages(code, *about)]


def _private_functions(start: list[Any], ours: frozenset[str]) -> list[FunctionType]:
    """Those among these values, and those inside one: in a class, a decorator or a table."""
    values = {id(value): value for value in start}  # by id, as not all have a hash
    functions = []

    def inside(key: int) -> list[int]:
        value, parts = values[key], []
        if isinstance(value, FunctionType):
            if _is_private(value.__globals__.get("__name__"), value.__code__.co_filename, ours):
                functions.append(value)
            parts = [getattr(value, "__wrapped__", None)]
        elif isinstance(value, type):
            file = getattr(sys.modules.get(value.__module__), "__file__", None) or ""
            if _is_private(value.__module__, file, ours):
                parts = [*vars(value).values(), *value.__bases__]
        elif not isinstance(value, ModuleType):
            parts = gc.get_referents(value)
        values.update(zip(map(id, parts), parts))
        return list(map(id, parts))

    reachable(list(values), inside)
    return functions


@cache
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
    return [*used, function.__closure__, function.__defaults__, function.__kwdefaults__]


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
