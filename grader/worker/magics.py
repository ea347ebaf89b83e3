"""Turn a notebook cell into plain Python, keeping each line's number.

A magic that runs Python is replaced by that Python. Every other one does nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from .parsing import TOKEN, parses

RUN = "__run__"  # what `%run` becomes a call of

# Cell magics whose body is the student's Python. Not `%%timeit`: Jupyter keeps no name from it.
WRAPPERS = r"%%(?:time|capture|prun|debug|writefile|file)\b.*"

_CELL_MAGIC = re.compile(r"\A((?:[ \t]*(?:#.*)?\n)*)[ \t]*(%%\w.*)")
_PROMPT = re.compile(r"(?m)^(?:>>>|\.\.\.|In \[\d+\]:| *\.{3,}:)(?: |$)")
_MAGIC = re.compile(
    r"(?P<indent>[ \t]*)(?P<target>[\w.,()\[\] ]+= *)?"
    r"(?:%(?P<name>\w+) *(?P<words>.*)|!(?!=).*|\?.*|[\w.*\[\]]+\?\??\s*)"
)


class TranslatedCell(NamedTuple):
    python: str
    written_to: str = ""  # the module that `%%writefile` makes of it; then the cell runs nothing


def as_python(text: str) -> TranslatedCell:
    written_to = ""
    while header := _CELL_MAGIC.match(text):
        if not re.fullmatch(WRAPPERS, header[2]):
            return TranslatedCell("")
        if header[2].startswith(("%%writefile", "%%file")):
            written_to = module_in(header[2])
            if not written_to:
                return TranslatedCell("")
        text = header[1] + text[header.end() :]
    if not parses(text):
        text = "\n".join(_without_magics(_unindented(text)))
    return TranslatedCell(text, written_to)


def _unindented(text: str) -> str:
    """Without the first line's indentation, and the prompts of a pasted session."""
    if indent := re.match(r"(?:[ \t]*\n)*([ \t]+)", text):
        text = re.sub(f"(?m)^{indent[1]}", "", text)
    return _PROMPT.sub("", text) if re.match(r"\s*(?:>>>|In \[\d+\]:) ", text) else text


def _without_magics(text: str) -> Iterator[str]:
    start = 0
    while start <= len(text):
        end = _end_of_line(text, start)
        if magic := _MAGIC.fullmatch(text[start:end].replace("\\\n", " ")):
            yield _replacement(magic) + "\n" * text.count("\n", start, end)
        else:
            end = _end_of_statement(text, start)
            yield text[start:end]
        start = end + 1


def _replacement(magic: re.Match[str]) -> str:
    before = magic["indent"] + (magic["target"] or "")
    if magic["name"] in ("time", "prun", "debug") and parses(magic["words"]):
        return before + (magic["words"] or "None")
    if magic["name"] in ("run", "load") and (module := module_in(magic["words"], bare=True)):
        return f"{before}{RUN}({module!r})"
    return before + ("None" if magic["target"] else "pass")


def module_in(words: str, bare: bool = False) -> str:
    """`helpers`, from `-i "../lib/helpers.py"`. With `bare`, the suffix may be left off."""
    found = re.search(r"""([^/\\"' ]+)\.(?:py|ipynb)\b""", words[:1000])
    if bare and not found:
        found = re.search(r"(\w+)\s*$", words[:1000])
    return found[1] if found else ""


def _end_of_line(text: str, start: int) -> int:
    """A backslash continues it."""
    end = re.compile(r"(?<!\\)\n|\Z").search(text, start)
    return end.start() if end else len(text)


def _end_of_statement(text: str, start: int) -> int:
    """Inside brackets or a string, a line that starts with `%` or `!` is Python."""
    depth = 0
    for token in TOKEN.finditer(text, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "\n" and depth <= 0:
            return token.start()
    return len(text)
