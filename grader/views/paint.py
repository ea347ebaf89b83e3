"""Text with colour or without."""

from collections.abc import Callable

Paint = Callable[[str, str], str]  # (style, text); styles: good, bad, note, dim, bold


def plain(style: str, text: str) -> str:
    return text


def coloured(style: str, text: str) -> str:
    code = {"good": "32", "bad": "31", "note": "33", "dim": "2", "bold": "1"}[style]
    return f"\x1b[{code}m{text}\x1b[0m"
