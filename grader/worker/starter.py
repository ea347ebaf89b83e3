"""Starter code: what a stub holds beyond its `def` line, and how much a student has added."""

import ast
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from .syntax import hidden_answer, is_stub

_IDLE = re.compile(r"""(?ms)^ *("{3}|'{3}).*?\1$|^ *pass$""")  # as `ast.unparse` writes them
_NO_WORK = re.compile(r"(?m)^ *(def |class |assert |raise |print\().*")
TOKEN = re.compile(r"\d[\d.]*|\w+|\S")


def bare(code: str) -> str:
    """Code from `ast.unparse`, which has no comments and one layout, less its docstrings."""
    return "\n".join(filter(str.strip, _IDLE.sub("", code).split("\n")))


@cache
def starters_in(source: str | bytes) -> dict[str, str]:
    """The text of each function and class that holds code, by name. For the course's own files."""
    try:
        nodes = [n for n in ast.parse(source).body if isinstance(n, ast.FunctionDef | ast.ClassDef)]
    except (SyntaxError, ValueError):  # `verify` and `handout` report that
        return {}
    return {n.name: ast.unparse(n) for n in nodes if not is_stub(n) or hidden_answer(n)}


def is_unchanged(code: str, starters: Iterable[str]) -> bool:
    """The starters are written anew, since another Python may have written them otherwise."""
    return any(bare(code) == bare(text) for each in starters for text in starters_in(each).values())


def own_tokens(code: str, starters: Iterable[str] = ()) -> Counter[str]:
    """The words and signs that do the work of a function, beyond those that it was given."""
    own = Counter(TOKEN.findall(_NO_WORK.sub("", bare(code))))
    return min((own - own_tokens(each) for each in starters), key=Counter.total, default=own)
