"""Which of a student's files an import leads to. The grader and the loader both ask here."""

from __future__ import annotations

from itertools import takewhile
from typing import NamedTuple

from .channel import PACKAGE

Folder = tuple[str, ...]


class ImportMap(NamedTuple):
    """A dotted name leads to the nearest file whose path ends that way, unless one was chosen.

    Files go by their keys. A folder's `__init__.py` stands under the folder's name.
    """

    places: dict[str, list[tuple[Folder, str]]]  # name: each folder that has it, and the file
    folders: dict[str, Folder]  # where each file lies
    chosen: dict[str, str]  # name: the file for a course module, or the version of a helper

    def find(self, name: str, importer: str) -> str:
        """Empty if there is no such file. A relative name keeps its dots."""
        here, parts = self._split(name, importer)
        if not parts:
            return next((file for at, file in self.places.get("__init__", ()) if at == here), "")
        within, last = parts[:-1], parts[-1]

        def steps_to(place: tuple[Folder, str]) -> int:
            start = place[0][: len(place[0]) - len(within)]
            shared = takewhile(bool, map(str.__eq__, here, start))
            return len(here) + len(start) - 2 * sum(shared)

        found = [each for each in self.places.get(last, ()) if _ends_with(each[0], within)]
        if last in self.chosen and (not within or self._has_folder(within)):
            # `.extra.metrics` may be a helper that only shares its name with a course module.
            is_spelt_out = any(within or (at == here and name[0] == ".") for at, _ in found)
            if not is_spelt_out or any(file == self.chosen[last] for _, file in found):
                return self.chosen[last]
        return min(found, key=steps_to)[1] if found else ""

    def is_folder(self, name: str) -> bool:
        parts = self._split(name, "")[1]
        return not parts or self._has_folder(parts)

    def _split(self, name: str, importer: str) -> tuple[Folder, Folder]:
        """Where the search starts, and what it is for. `assignments` is the importer's folder."""
        here = self.folders.get(importer, ())
        if (level := len(name) - len(name.lstrip("."))) > 1:
            here = here[: 1 - level]
        parts = tuple(filter(None, name.split(".")))
        return here, parts[1:] if parts[:1] == (PACKAGE,) else parts

    def _has_folder(self, parts: Folder) -> bool:
        above = {each[: end + 1] for each in {*self.folders.values()} for end in range(len(each))}
        return any(_ends_with(each, parts) for each in above)


def _ends_with(folder: Folder, parts: Folder) -> bool:
    return not parts or folder[-len(parts) :] == parts
