"""What lies at the top of a class's folder or zip. Nothing is unpacked."""

import copy
import os
import zipfile
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple, cast

from grader.errors import UsageError
from grader.submission.files import File, Files, Unreadable, on_disk, zip_members

# Made by systems, and never by a student. Any other hidden name may be somebody's.
_LITTER = {".DS_Store", "__MACOSX", "Thumbs.db", "desktop.ini", "__pycache__", ".grader"}
_LITTER |= {".git", ".gitignore", ".ipynb_checkpoints"}
_UTF8_FLAG = 0x800


class OnDisk(NamedTuple):
    path: Path
    root: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def parent(self) -> str:
        return self.path.parent.name

    @property
    def is_folder(self) -> bool:
        return os.path.isdir(self.path)

    def children(self) -> list["Item"]:
        paths = sorted(self._confined().iterdir())
        return [OnDisk(path, self.root) for path in paths if not _is_litter(path.name)]

    def as_folder(self) -> Files:
        return Files.at(self._confined())

    def as_file(self, name: str) -> File:
        if not self._confined().is_file():
            raise Unreadable(f"{self.name} is not an ordinary file.")
        return on_disk(name, self.path)

    def _confined(self) -> Path:
        if not Path(os.path.realpath(self.path)).is_relative_to(self.root):
            raise Unreadable(f"{self.name} is a link that leads out of the class folder.")
        return self.path


class InZip(NamedTuple):
    name: str
    archive: Path
    members: list[zipfile.ZipInfo]  # named from this item down; a file's one member is ""
    parent: str = ""

    @property
    def is_folder(self) -> bool:
        return any(member.filename or member.orig_filename[-1:] in "/\\" for member in self.members)

    def children(self) -> list["Item"]:
        below: dict[str, list[zipfile.ZipInfo]] = {}
        for member in self.members:
            path = member.filename.replace("\\", "/").lstrip("/").removeprefix("./")
            name, _, rest = path.partition("/")
            if name and not _is_litter(name):
                below.setdefault(name, []).append(_renamed(member, rest))
        return [InZip(name, self.archive, below[name], self.name) for name in sorted(below)]

    def as_folder(self) -> Files:
        notes: list[str] = []
        return Files(self._files(self.members, notes), notes)

    def as_file(self, name: str) -> File:
        found = self._files([_renamed(member, "file") for member in self.members], [])
        if len(found) != 1:
            raise Unreadable(f"{self.name} is a link, or stands twice in the archive.")
        return File(name, found[0].size, found[0].opener)

    def _files(self, members: Iterable[zipfile.ZipInfo], notes: list[str]) -> list[File]:
        archive = _opened(self.archive, os.getpid(), self.archive.stat().st_mtime_ns)
        part = SimpleNamespace(infolist=lambda: members, open=archive.open)
        return list(zip_members(cast(zipfile.ZipFile, part), notes))


Item = OnDisk | InZip


def is_link(item: Item) -> bool:
    return isinstance(item, OnDisk) and item.path.is_symlink()


def top_of(path: Path) -> Item:
    if path.is_dir():
        return OnDisk(path.resolve(), path.resolve())
    if not path.is_file():
        raise UsageError(f"There is no folder or zip file {path}.")
    try:
        with zipfile.ZipFile(path) as archive:
            members = [_renamed(member, _name_of(member)) for member in archive.infolist()]
            return InZip(path.name, path.resolve(), members)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise UsageError(
            f"{path} is not a readable zip file ({error}). Download it again, or unpack it and "
            "name the folder."
        ) from None


@lru_cache(maxsize=1)
def _opened(path: Path, process: int, version: int) -> zipfile.ZipFile:
    """One handle for each process, since forked handles would share their position."""
    return zipfile.ZipFile(path)


def _name_of(member: zipfile.ZipInfo) -> str:
    """As a name on disk is read: as UTF-8, with any other byte kept, so that no two names merge.

    Finder and the `zip` command write UTF-8 without the flag, and zipfile takes that for CP437.
    """
    stored = member.orig_filename.encode("utf-8" if member.flag_bits & _UTF8_FLAG else "cp437")
    return stored.decode("utf-8", "surrogateescape")


def _renamed(member: zipfile.ZipInfo, name: str) -> zipfile.ZipInfo:
    member = copy.copy(member)
    member.filename = name
    return member


def _is_litter(name: str) -> bool:
    return name in _LITTER or name.startswith("._")
