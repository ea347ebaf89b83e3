"""Parse source so that a syntax error spoils only the top-level statement that holds it.

Code that needs a newer Python than this one is told from code that is wrong in every version.
"""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Collection, Iterator

UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)

# How many further pieces a string or bracket may span before it counts as never closed.
_MAX_JOINED = 300
_LITERAL_STARTS = tuple("[({'\"-0123456789")
_CONFLICT_MARKER = re.compile(r"(?m)^(?:[<>|]{7}(?: .*)?|={7})$")

# A comment, a string, quotes that are never closed, a bracket, or a line's end.
TOKEN = re.compile(
    r"""#[^\n]*|(?P<long>\"\"\"|\'\'\')(?:\\.|[^\\])*?(?P=long)|(?P<unclosed>\"\"\"|\'\'\')"""
    r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[()\[\]{}]|\\?\n""",
    re.DOTALL,
)

# Functions that a student of this kind of course may well reach for.
_NEW_FUNCTIONS = {
    ("math", "sumprod"): (3, 12),
    ("itertools", "batched"): (3, 12),
    ("typing", "override"): (3, 12),
    ("math", "fma"): (3, 13),
    ("heapq", "heappush_max"): (3, 14),
    ("heapq", "heapify_max"): (3, 14),
}

_F_STRING = re.compile(r"""(?i)\b(?:r?f|fr)(\"\"\"|'''|"|')""")
_IN_FIELD = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[{}]""", re.DOTALL)


class Broken:
    """Source that does not compile, with the name that it set out to define."""

    def __init__(self, text: str, first_line: int, error: BaseException) -> None:
        self.line = getattr(error, "lineno", None) or first_line
        self.cause = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        self.first_line, self.last_line = first_line, first_line + text.rstrip().count("\n")
        self.may_be_right = False  # on the student's own machine
        if marker := _CONFLICT_MARKER.search(text):
            self.line = first_line + text.count("\n", 0, marker.start())
            self.cause = (
                "SyntaxError: these are Git's conflict markers. Keep one version of the code, "
                "and delete the lines <<<<<<<, ======= and >>>>>>>"
            )
        elif "U+FFFD" in self.cause:
            self.cause = "SyntaxError: this line is not valid UTF-8; save the file as UTF-8"
            self.may_be_right = True
        elif isinstance(error, (RecursionError, MemoryError)):
            self.cause = "SyntaxError: too deeply nested or too large for Python to compile"
        elif version := _version_for(text):
            self.cause = f"SyntaxError: {_needs(version)}"
            self.may_be_right = True
        named = re.search(r"(?m)^(?:async +)?(?:def|class) +(\w+)|\A\s*(\w+) *= *lambda\b", text)
        self.name: str = (named[1] or named[2]) if named else ""
        if not self.name and re.match(r"\s*(?:print|display)\(", text):
            self.may_be_right = False  # it is reported, and no exercise can miss it


def parses(text: str) -> bool:
    try:
        ast.parse(text)
    except UNREADABLE:
        return False
    return True


def statements(text: str) -> list[ast.stmt | Broken]:
    try:
        return [*ast.parse(text).body]
    except UNREADABLE:
        return list(_piece_by_piece(text.split("\n")))


def _piece_by_piece(lines: list[str]) -> Iterator[ast.stmt | Broken]:
    starts = [*_likely_starts(lines), len(lines)]
    piece = 0
    while piece < len(starts) - 1:
        first = starts[piece]
        errors = []
        # A start may really lie inside a string or a bracket, so join pieces while one is open.
        for end in range(piece + 1, min(piece + _MAX_JOINED, len(starts))):
            try:
                tree = ast.parse("\n" * first + "\n".join(lines[first : starts[end]]) + "\n")
            except UNREADABLE as error:
                errors.append(error)
                if _is_left_open(error):
                    continue
            else:
                yield from tree.body
                piece, errors = end, []
            break
        if errors and (stray := _stray_definition(lines, first, errors[0])):
            starts.insert(piece + 1, stray)
        elif errors:
            text = "\n".join(lines[first : starts[piece + 1]])
            if not _is_prose(text):
                yield Broken(text, first + 1, errors[0])
            piece += 1


def _likely_starts(lines: list[str]) -> Iterator[int]:
    start = re.compile(r"\f*(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
    yield 0
    decorated = lines[0].startswith("@")
    inside = _lines_in_strings("\n".join(lines))
    for number, line in enumerate(lines[1:], 1):
        if number in inside or _is_marker_in_block(lines, number):
            continue
        is_data_row = lines[number - 1].endswith(",") and line.startswith(_LITERAL_STARTS)
        if start.match(line) and not is_data_row:
            if not decorated:
                yield number
            decorated = line.startswith("@")


def _lines_in_strings(text: str) -> set[int]:
    """The lines that continue a long string, as far as its quotes can be trusted to pair up."""
    inside: set[int] = set()
    line = 0
    for token in TOKEN.finditer(text):
        if token["unclosed"]:
            return set()
        is_flush_left = text[token.start() - 1 : token.start()] in ("", "\n")
        breaks = token[0].count("\n")
        if token["long"] and (is_flush_left or not re.search(r"\n(?:def|class) ", token[0])):
            inside.update(range(line + 1, line + breaks + 1))
        line += breaks
    return inside


def _is_prose(text: str) -> bool:
    """Whether it is only a long string, as a text cell is in Colab's export."""
    string = TOKEN.match(text.lstrip())
    return bool(string and string["long"] and "\n" not in text.strip()[string.end() :].strip())


def _is_marker_in_block(lines: list[str], number: int) -> bool:
    if not _CONFLICT_MARKER.match(lines[number]):
        return False
    after = (x for x in lines[number : number + 20] if x.strip() and not _CONFLICT_MARKER.match(x))
    return next(after, "").startswith((" ", "\t"))


def _stray_definition(lines: list[str], first: int, error: BaseException) -> int | None:
    """The index of a `def` line that stray spaces have pushed into the statement above it."""
    if not isinstance(error, IndentationError) or lines[first].startswith("class "):
        return None
    index = (error.lineno or 0) - 1
    is_stray = first < index < len(lines) and re.match(r"[ \t]+(?:def|class) ", lines[index])
    return index if is_stray else None


def _is_left_open(error: BaseException) -> bool:
    return bool(re.search("never closed|unterminated triple|unexpected EOF", str(error)))


def _needs(version: tuple[int, int], what: str = "This syntax") -> str:
    here = "{}.{}".format(*sys.version_info)
    return f"{what} needs Python {version[0]}.{version[1]}, but it is graded with Python {here}."


def missing_function(names: Collection[str], imports: Collection[str]) -> str:
    """A sentence, if code that uses these names and imports wants a function from the future."""
    for (module, name), since in _NEW_FUNCTIONS.items():
        if (
            sys.version_info < since
            and name in names
            and any(i.startswith(module) for i in imports)
        ):
            return _needs(since, f"`{module}.{name}`")
    return ""


def _version_for(text: str) -> tuple[int, int] | None:
    """The newer version whose syntax is all that keeps this statement from compiling."""
    for version, without in (((3, 12), _without_3_12), ((3, 14), _without_3_14)):
        if sys.version_info < version:
            older = without(text)
            if older != text and parses(older):
                return version
            text = older
    return None


def _without_3_12(text: str) -> str:
    text = re.sub(r"(?m)^([ \t]*(?:def|class) +\w+)\[[\w*][^\n(]*\](?=[(:])", r"\1", text)
    text = re.sub(r"(?m)^([ \t]*)type +(\w+)(?:\[[^=\n]*\])? *=", r"\1\2 =", text)
    start = 0
    while opening := _F_STRING.search(text, start):
        start = opening.end()
        if end := _end_of_f_string(text, start, opening[1]):
            text, start = f"{text[: opening.start()]}''{text[end:]}", opening.start()
    return text


def _without_3_14(text: str) -> str:
    text = re.sub(r"(?m)^([ \t]*except\*? +)([\w.]+(?:, *[A-Z][\w.]*)+) *:", r"\1(\2):", text)
    return _without_3_12(re.sub(r"""(?<![\w"'\\])t(?=["'])""", "f", text))


def _end_of_f_string(text: str, at: int, quote: str) -> int | None:
    """By the rules of 3.12, where a field may hold any expression. None if it breaks them."""
    while at < len(text) and (text[at] != "\n" or len(quote) == 3):
        if text.startswith(quote, at):
            return at + len(quote)
        if text.startswith(("{{", "}}", "\\\\", "\\" + quote[0]), at):
            at += 2
        elif text[at] == "{":
            end = _end_of_field(text, at)
            if not end or not _starts_with_expression(text[at + 1 : end]):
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


def _starts_with_expression(field: str) -> bool:
    ends = (mark.start() for mark in re.finditer(r"[!:=}]", field))
    return any(field[:end].strip() and parses(f"({field[:end]}\n)") for end in ends)
