"""A kit's folder, and its two records.

The edition is what one run of `grader handout` put into the kit, and travels inside the engine.
The manifest belongs to one folder, and tells the files that we wrote from those that were edited.
"""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from grader.errors import UsageError
from grader.storage import digest, require_format, write_atomically
from grader.workspace import LAUNCHER

EDITION = "grader/packed/kit.json"
MANIFEST = ".kit.json"
FORMAT = 1  # of both
UPDATES = "updates"


class Edition(NamedTuple):
    written: float  # when, in seconds since 1970; this orders a course's editions
    digests: dict[str, str]  # of every other file, by path
    starters: dict[str, str]  # the text of each file that students edit
    libraries: dict[str, str]  # a module that the course allows: the distribution that has it
    exercises: list[str]  # those handed out so far

    @classmethod
    def parse(cls, data: bytes, what: object) -> "Edition":
        try:
            fields = json.loads(data)
            require_format(fields["format"], FORMAT, what)
            return cls(
                float(fields["written"]),
                dict(fields["digests"]),
                dict(fields["starters"]),
                dict(fields["libraries"]),
                list(fields["exercises"]),
            )
        except (ValueError, KeyError, TypeError):
            raise UsageError(f"{what} is damaged. Download the kit again.") from None

    @classmethod
    def of(cls, kit: Path) -> "Edition":
        if not (file := kit / EDITION).is_file():
            raise UsageError(f"{file} is missing. Download the kit again.")
        return cls.parse(file.read_bytes(), file)

    def to_bytes(self) -> bytes:
        return json.dumps({"format": FORMAT} | self._asdict(), indent=1, sort_keys=True).encode()

    def starter_files(self) -> dict[str, bytes]:
        return {name: text.encode(errors="surrogateescape") for name, text in self.starters.items()}


class Changes(NamedTuple):
    written: list[str]
    kept: list[str]  # edited since we wrote them, or never ours


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.exercises: list[str] = []  # handed out so far
        self.digests: dict[str, str] = {}  # of each file as we last wrote it
        self.written = 0.0  # of the edition that the files are from
        self.options: dict[str, Any] = {}  # of `grader handout`, for its next run
        if (path / MANIFEST).exists():
            self._read_manifest()

    def is_untouched(self, name: str, *also: str | None) -> bool:
        """Whether the file is as we wrote it, or has one of these digests."""
        file = self.path / name
        is_plain = file.is_file() and not file.is_symlink()
        return is_plain and matches(file.read_bytes(), self.digests.get(name), *also)

    def plan(self, files: dict[str, bytes]) -> Changes:
        """The engine is replaced. Any other file is, only if it is still as we wrote it."""
        changes = Changes([], [])
        for name, data in files.items():
            file = self.path / name
            if not (file.is_file() and matches(file.read_bytes(), digest(data))):
                may_write = is_engine(name) or self._is_free(file) or self.is_untouched(name)
                (changes.written if may_write else changes.kept).append(name)
        return changes

    def write(self, files: dict[str, bytes], changes: Changes, edition: Edition) -> None:
        self.save_manifest()  # first too, so that an interrupted run can be repeated
        for name in changes.written:
            write_atomically(self.path / name, files[name])
        self.digests |= {n: d for n, d in edition.digests.items() if n not in changes.kept}
        self.exercises, self.written = edition.exercises, edition.written
        self.save_manifest()

    def retired(self, edition: Edition) -> list[str]:
        """The files that we wrote, and that this edition no longer has."""
        present = (name for name in self.digests if is_safe(name) and (self.path / name).is_file())
        return [name for name in present if name not in edition.digests and name != EDITION]

    def remove(self, names: Collection[str]) -> None:
        for name in names:
            file = self.path / name
            file.unlink()
            self.digests.pop(name, None)
            for compiled in file.parent.glob(f"__pycache__/{file.stem}.*.pyc"):
                compiled.unlink()
            for folder in (file.parent / "__pycache__", *file.parents[: name.count("/")]):
                if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
                    folder.rmdir()

    def _is_free(self, file: Path) -> bool:
        blocked = any(parent.is_file() for parent in file.parents)
        return not (file.exists() or file.is_symlink() or blocked)

    def _read_manifest(self) -> None:
        file = self.path / MANIFEST
        try:
            manifest = json.loads(file.read_bytes())
            require_format(manifest["format"], FORMAT, file)
            self.exercises, self.digests = list(manifest["exercises"]), dict(manifest["files"])
            self.written = float(manifest.get("written", 0))
            self.options = dict(manifest.get("options", {}))
        except (ValueError, KeyError, TypeError):
            raise UsageError(
                f"{file} is damaged. Restore it, or delete it. Before you run `grader handout` "
                f"on a folder without it, delete {self.path / 'grader'} too."
            ) from None

    def save_manifest(self) -> None:
        manifest = {
            "format": FORMAT,
            "exercises": self.exercises,
            "files": self.digests,
            "written": self.written,
            "options": self.options,
        }
        write_atomically(self.path / MANIFEST, json.dumps(manifest, indent=1, sort_keys=True))


def is_engine(name: str) -> bool:
    return name == LAUNCHER or name.startswith("grader/")


def matches(data: bytes, *digests: str | None) -> bool:
    """Git on Windows changes every line's end, which is no edit."""
    return digest(data) in digests or digest(data.replace(b"\r\n", b"\n")) in digests


def is_safe(name: str) -> bool:
    """Whether a path stays inside the kit, on every system."""
    return not ({"", ".", ".."} & {*name.split("/")} or "\\" in name or ":" in name)
