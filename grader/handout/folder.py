"""The kit's folder. Its manifest tells the files that we wrote from those that someone edited."""

import hashlib
import json
from pathlib import Path
from typing import NamedTuple

from grader.course.banks import OFFICIAL_FOLDER
from grader.course.course import Course
from grader.errors import UsageError
from grader.storage import require_format, write_atomically

MANIFEST = ".kit.json"
FORMAT = 1
_ENGINE = "grader"


class Changes(NamedTuple):
    written: list[str]
    kept: list[str]  # edited since we wrote them, or never ours


class KitFolder:
    def __init__(self, path: Path, course: Course) -> None:
        self.path = path
        self.exercises: list[str] = []  # handed out so far
        self._digests: dict[str, str] = {}
        if path.exists() and not path.is_dir():
            raise UsageError(f"{path} is a file. Name a folder for the kit.")
        for private in (course.root, *course.solutions.values()):
            if private.resolve().is_relative_to(path.resolve()):
                raise UsageError(
                    f"The kit cannot go in {path}, which holds the course ({private})."
                )
        if (path / OFFICIAL_FOLDER).exists():
            raise UsageError(
                f"{path / OFFICIAL_FOLDER} holds secret cases. Move it out of the kit."
            )
        engine = path / _ENGINE
        if engine.is_symlink() or (engine.exists() and not (path / MANIFEST).exists()):
            raise UsageError(f"{engine} exists, and `grader handout` did not write it.")
        if (path / MANIFEST).exists():
            self._read_manifest()

    def update(self, kit: dict[str, bytes], exercises: list[str]) -> Changes:
        """The engine is replaced. Any other file is, only if it is still as we wrote it."""
        changes = Changes([], [])
        for name, data in kit.items():
            file = self.path / name
            present = file.read_bytes() if file.is_file() else None
            if present == data:
                continue
            is_free = not (file.exists() or file.is_symlink())
            is_ours = name.startswith(f"{_ENGINE}/") or (
                present is not None
                and not file.is_symlink()
                and _digest(present) == self._digests.get(name)
            )
            (changes.written if is_free or is_ours else changes.kept).append(name)
        self._write_manifest()  # first too, so that an interrupted run can be repeated
        for name in changes.written:
            write_atomically(self.path / name, kit[name])
        for file in list((self.path / _ENGINE).rglob("*")):
            name = file.relative_to(self.path).as_posix()
            if name in self._digests and name not in kit and file.is_file():
                file.unlink()
                del self._digests[name]
        self._digests |= {n: _digest(data) for n, data in kit.items() if n not in changes.kept}
        self.exercises = exercises
        self._write_manifest()
        return changes

    def _read_manifest(self) -> None:
        file = self.path / MANIFEST
        try:
            manifest = json.loads(file.read_bytes())
            require_format(manifest["format"], FORMAT, file)
            self.exercises, self._digests = list(manifest["exercises"]), dict(manifest["files"])
        except (ValueError, KeyError, TypeError):
            raise UsageError(
                f"{file} is damaged. Restore it, or delete it and {self.path / _ENGINE}."
            ) from None

    def _write_manifest(self) -> None:
        manifest = {"format": FORMAT, "exercises": self.exercises, "files": self._digests}
        write_atomically(self.path / MANIFEST, json.dumps(manifest, indent=1, sort_keys=True))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]
