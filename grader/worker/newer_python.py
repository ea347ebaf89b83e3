"""Tell code that needs a newer Python than this one from code that is wrong in every version."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Collection

Parses = Callable[[str], bool]

# Functions that a student of this kind of course may well reach for.
_NEW_FUNCTIONS = {
    ("math", "sumprod"): (3, 12),
    ("itertools", "batched"): (3, 12),
    ("typing", "override"): (3, 12),
    ("math", "fma"): (3, 13),
    ("heapq", "heappush_max"): (3, 14),
    ("heapq", "heapify_max"): (3, 14),
}
NEW_NAMES = frozenset(n for (_, n), since in _NEW_FUNCTIONS.items() if sys.version_info < since)

_F_STRING = re.compile(r"""(?i)\b(?:r?f|fr)(\"\"\"|'''|"|')""")
_IN_FIELD = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[{}]""", re.DOTALL)


def needs(version: tuple[int, int], what: str = "This syntax") -> str:
    here = "{}.{}".format(*sys.version_info)
    return f"{what} needs Python {version[0]}.{version[1]}, but it is graded with Python {here}."


def missing_function(names: Collection[str], imports: Collection[str]) -> str:
    """A sentence, if code that uses these names and imports wants a function from the future."""
    for (module, name), since in _NEW_FUNCTIONS.items():
        if name in NEW_NAMES and name in names and any(i.startswith(module) for i in imports):
            return needs(since, f"`{module}.{name}`")
    return ""


def version_for(text: str, parses: Parses) -> tuple[int, int] | None:
    """The newer version whose syntax is all that keeps this statement from compiling."""
    for version, without in (((3, 12), _without_3_12), ((3, 14), _without_3_14)):
        if sys.version_info < version:
            older = without(text, parses)
            if older != text and parses(older):
                return version
            text = older
    return None


def _without_3_12(text: str, parses: Parses) -> str:
    text = re.sub(r"(?m)^([ \t]*(?:def|class) +\w+)\[[\w*][^\n(]*\](?=[(:])", r"\1", text)
    text = re.sub(r"(?m)^([ \t]*)type +(\w+)(?:\[[^=\n]*\])? *=", r"\1\2 =", text)
    start = 0
    while opening := _F_STRING.search(text, start):
        start = opening.end()
        if end := _end_of_f_string(text, start, opening[1], parses):
            text, start = f"{text[: opening.start()]}''{text[end:]}", opening.start()
    return text


def _without_3_14(text: str, parses: Parses) -> str:
    text = re.sub(r"(?m)^([ \t]*except\*? +)([\w.]+(?:, *[A-Z][\w.]*)+) *:", r"\1(\2):", text)
    return _without_3_12(re.sub(r"""(?<![\w"'\\])t(?=["'])""", "f", text), parses)


def _end_of_f_string(text: str, at: int, quote: str, parses: Parses) -> int | None:
    """By the rules of 3.12, where a field may hold any expression. None if it breaks them."""
    while at < len(text) and (text[at] != "\n" or len(quote) == 3):
        if text.startswith(quote, at):
            return at + len(quote)
        if text.startswith(("{{", "}}", "\\\\", "\\" + quote[0]), at):
            at += 2
        elif text[at] == "{":
            end = _end_of_field(text, at)
            if not end or not _starts_with_expression(text[at + 1 : end], parses):
                return None
            at = end
        elif text[at] == "}":
            return None
        else:
            at += 1
    return None


def _end_of_field(text: str, start: int) -> int | None:
    depth = 0
    for token in _IN_FIELD.finditer(text, start, start + 1000):
        depth += (token[0] == "{") - (token[0] == "}")
        if not depth:
            return token.end()
    return None


def _starts_with_expression(field: str, parses: Parses) -> bool:
    ends = (mark.start() for mark in re.finditer(r"[!:=}]", field))
    return any(field[:end].strip() and parses(f"({field[:end]}\n)") for end in ends)
