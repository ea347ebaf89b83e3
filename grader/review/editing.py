"""Change one decision in overrides.toml, and leave every other line as its writer had it."""

import contextlib
import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

import tomlkit

from grader.classroom.overrides import own_fields
from grader.errors import UsageError
from grader.views.staff import as_toml

ENTRIES = ("override", "group")  # the other kinds are single lines
Fields = dict[str, Any]


class TomlEdit(NamedTuple):
    """`old` is the decision as the page had it, so that nobody's later change is overwritten."""

    kind: str
    old: Fields | None
    new: Fields | None

    @property
    def undone(self) -> "TomlEdit":
        return TomlEdit(self.kind, self.new, self.old)

    def applied_to(self, data: bytes) -> bytes:
        text = re.sub("\r\n?", "\n", data.decode("utf-8-sig"))
        parts = list(_parts(text if text.endswith("\n") or not text else f"{text}\n"))
        text = self._replaced(parts, self.old) if self.old else self._added(parts, self.new or {})
        text = text.replace("\n", "\r\n") if b"\r\n" in data else text
        return text.encode("utf-8-sig" if data.startswith(b"\xef\xbb\xbf") else "utf-8")

    def _added(self, parts: list[str], new: Fields) -> str:
        top, rest = parts[0], "".join(parts[1:])
        if self.kind in ENTRIES:
            text = f"{top}{rest}\n{tomlkit.dumps({self.kind: [new]})}"
        else:
            text = f"{as_toml(self.kind, new)}\n{top}{rest}"
        with contextlib.suppress(tomllib.TOMLDecodeError):
            tomllib.loads(text)
            return text
        # The file has these in another of TOML's forms, such as a list in brackets.
        document: Any = tomlkit.parse(top)
        if self.kind in ENTRIES:
            document[self.kind].append(new)
        elif new.keys() & document[self.kind].keys():
            raise UsageError("That is decided already.")
        else:
            document[self.kind].update(new)
        return tomlkit.dumps(document) + rest

    def _replaced(self, parts: list[str], old: Fields) -> str:
        new = self.new or {}
        index = next((i for i, part in enumerate(parts) if self._find(tomllib.loads(part))), None)
        if index is None:
            raise UsageError("That decision is no longer in overrides.toml as this page has it.")
        document: Any = tomlkit.parse(parts[index])
        table = self._find(document)
        comments = [table.pop(key).trivia.comment for key in old if key not in new]
        table.update({key: value for key, value in new.items() if old.get(key) != value})
        if self.kind in ENTRIES and not new and not index:
            document[self.kind].remove(table)
        text = tomlkit.dumps(document)
        if self.kind in ENTRIES and not new and index:
            text = re.sub(r"(?m)^[ \t]*\[\[.*?]][ \t]*\n?", "", text, count=1)
        parts[index] = text + "".join(f"{each}\n" for each in comments if each)
        return "".join(parts)

    def _find(self, document: Any) -> Any:
        """The table that holds the old decision."""
        if self.kind in ENTRIES:
            found = [each for each in document.get(self.kind, ()) if own_fields(each) == self.old]
        else:  # a line belongs to whichever table stands above it
            above = [document, *(each for kind in ENTRIES for each in document.get(kind, ()))]
            [(key, value)] = (self.old or {}).items()
            found = [each[self.kind] for each in above if each.get(self.kind, {}).get(key) == value]
        return found[0] if found else None


def _parts(text: str) -> Iterator[str]:
    """What precedes the entries, and then each entry. tomlkit gets only the one that changes:
    it would sort a whole file's entries by kind, and take a second over a large class's."""
    part = ""
    for piece in re.split(r"(?m)^(?=[ \t]*\[\[)", text):
        with contextlib.suppress(tomllib.TOMLDecodeError):  # the cut fell inside a long string
            tomllib.loads(part := part + piece)
            yield part
            part = ""
