"""Bring a stored report of format 1, from release 0.1 or 0.2, to today's format."""

import re
from typing import Any

Data = dict[str, Any]

_LOCATION = re.compile(
    r"(?s)(?P<file>.*?)(?:, cell (?:at line )?(?P<cell>\d+))?(?:(?::|, line )(?P<line>\d+))?"
)


def report(old: Data) -> Data:
    """From format 1, which is also the form that `--json` writes. Its words are kept."""
    return old | {
        "format": 2,
        "exercises": [
            each | {"failures": [*map(_failure, each["failures"])], "notes": _notes(each, "notes")}
            for each in old["exercises"]
        ],
        "problems": [*map(_located, old.get("problems", []))],
        "notes": _notes(old, "notes"),
        "review": _notes(old, "review"),
    }


def _failure(old: Data) -> Data:
    return _located(old) | {
        "kind": "worded",
        "subject": "",
        "detail": old["summary"],
        "places": [*map(_location, old.get("places", []))],
        "marks": [*map(_located, old.get("marks", []))],
        "listing": [[*map(_located, lines)] for lines in old.get("listing", [])],
        "working": [_located(stage, "found") for stage in old.get("working") or []] or None,
    }


def _notes(old: Data, key: str) -> list[Data]:
    return [{"kind": "worded", "detail": sentence} for sentence in old.get(key, [])]


def _located(old: Data, key: str = "location") -> Data:
    return old | {key: _location(old[key]) if old.get(key) else None}


def _location(text: str) -> Data:
    parts = _LOCATION.fullmatch(text)
    assert parts  # any text is a file's name
    return {"file": parts["file"], "cell": int(parts["cell"] or 0), "line": int(parts["line"] or 0)}
