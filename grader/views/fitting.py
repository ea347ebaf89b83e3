"""Fit feedback within the size that a platform accepts."""

from grader.report import escaped

_LONGEST_LINE = 4000
_SHORTEST_LINE = 120
_CUT = "\n... (cut)"


def fitted(text: str, max_bytes: int) -> str:
    """Long lines are shortened first, so that one large call does not push out the hint."""
    lines = text.split("\n")
    width = _LONGEST_LINE
    while True:
        data = "\n".join(escaped(line, width) for line in lines).encode()
        if len(data) <= max_bytes:
            return data.decode()
        width //= 2
        if width < _SHORTEST_LINE:
            return data[: max(max_bytes - len(_CUT), 0)].decode(errors="ignore") + _CUT
