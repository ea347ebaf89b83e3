"""Fit a line that may hold colours and wide characters into rows of a terminal."""

import re
import unicodedata
from functools import lru_cache

_PIECE = re.compile(r"\x1b\[[\d;]*m|.")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_LABEL = re.compile(r" {4}.{10}| *(?:hint|note|Hint \d+ of \d+): |")
# A row of a table, or one that underlines the row above, is aligned by its spaces.
_ALIGNED = re.compile(r"\S {3,}\S|^ +\^")
_PLAIN = "\x1b[0m"


def columns(text: str) -> int:
    text = _COLOUR.sub("", text)
    return len(text) if text.isascii() else sum(map(_columns_of, text))


def _columns_of(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


@lru_cache(maxsize=512)
def wrapped(line: str, width: int, limit: int) -> tuple[str, ...]:
    """The line wrapped beside its label, and cut after `limit` rows."""
    line = line[: width * limit + 2000]
    if columns(line) <= width:
        return (line,)
    bare = _COLOUR.sub("", line)
    label = _LABEL.match(bare)
    indent = label.end() if label and 2 * label.end() < width else 0
    if _ALIGNED.search(bare, indent):
        limit = 1
    rows: list[str] = []
    while line and len(rows) < limit:
        if len(rows) == limit - 1 and columns(line) > width:
            head, line = _split(line, max(width - 3, 0), width)[0] + "..."[:width], ""
        else:
            head, line = _split(line, width, indent)
        colour = "".join(_COLOUR.findall(head)[-1:]).removeprefix(_PLAIN)
        rows.append(head + _PLAIN if colour else head)
        line = f"{' ' * indent}{colour}{line}" if columns(line) else ""
    return tuple(rows)


def _split(line: str, width: int, indent: int) -> tuple[str, str]:
    """What fits, and the rest. The break is at a space, if there is one past `indent`."""
    used = space = 0
    for piece in _PIECE.finditer(line):
        if piece[0] == " " and used > indent:
            space = piece.start()
        if (used := used + columns(piece[0])) > width:
            end = space or piece.start()
            return line[:end], line[end:].lstrip(" ")
    return line, ""
