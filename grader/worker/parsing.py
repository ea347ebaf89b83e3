"""Parse source so that a syntax error spoils only the top-level statement that holds it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)

# How many further pieces a string or bracket may span before it counts as never closed.
_MAX_JOINED = 300
_LITERAL_STARTS = tuple("[({'\"-0123456789")


class Broken:
    """Source that does not compile, with the name that it set out to define."""

    def __init__(self, text: str, first_line: int, error: BaseException) -> None:
        self.line = getattr(error, "lineno", None) or first_line
        self.cause = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        if "U+FFFD" in self.cause:
            self.cause = "SyntaxError: this line is not valid UTF-8; save the file as UTF-8"
        elif isinstance(error, (RecursionError, MemoryError)):
            self.cause = "SyntaxError: too deeply nested or too large for Python to compile"
        named = re.search(r"(?m)^(?:async +)?(?:def|class) +(\w+)|\A(\w+) *= *lambda\b", text)
        self.name: str = (named[1] or named[2]) if named else ""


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
            yield Broken("\n".join(lines[first : starts[piece + 1]]).lstrip(), first + 1, errors[0])
            piece += 1


def _likely_starts(lines: list[str]) -> Iterator[int]:
    start = re.compile(r"\f*(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
    yield 0
    decorated = lines[0].startswith("@")
    for number, line in enumerate(lines[1:], 1):
        is_data_row = lines[number - 1].endswith(",") and line.startswith(_LITERAL_STARTS)
        if start.match(line) and not is_data_row:
            if not decorated:
                yield number
            decorated = line.startswith("@")


def _stray_definition(lines: list[str], first: int, error: BaseException) -> int | None:
    """The index of a `def` line that stray spaces have pushed into the statement above it."""
    if not isinstance(error, IndentationError) or lines[first].startswith("class "):
        return None
    index = (error.lineno or 0) - 1
    is_stray = first < index < len(lines) and re.match(r"[ \t]+(?:def|class) ", lines[index])
    return index if is_stray else None


def _is_left_open(error: BaseException) -> bool:
    return bool(re.search("never closed|unterminated triple|unexpected EOF", str(error)))
