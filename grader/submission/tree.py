"""One bounded tree over a folder or a zip. Nothing is unpacked, and no link leads out of it."""

import io
import os
import stat
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from grader.failure import Note

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

MAX_ENTRIES = 100_000
MAX_FOLDER_DEPTH = 12

_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "venv"}
_UTF8_FLAG = 0x800
_UNICODE_NAME_FIELD = b"\x75\x70"


class Unreadable(Exception):
    """A submission or one of its files is refused. The message says why."""

    def __init__(self, why: str, path: str = "") -> None:
        super().__init__(f"{path}: {why}" if path else why)
        self.why = why


class OnDisk(NamedTuple):
    path: Path
    root: Path | None  # links may not leave it; None in a user's own folder

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def is_folder(self) -> bool:
        return os.path.isdir(self.path)

    @property
    def is_file(self) -> bool:
        return os.path.isfile(self.path)

    @property
    def is_link(self) -> bool:
        return self.path.is_symlink() or getattr(self.path, "is_junction", bool)()

    @property
    def refusal(self) -> str:
        """Why it must not be read, as the rest of a sentence about it."""
        if not (self.root and self.is_link):
            return ""
        is_inside = Path(os.path.realpath(self.path)).is_relative_to(self.root)
        return "" if is_inside else "is a link that leads out of the submission; not followed."

    @property
    def size(self) -> int:
        return os.path.getsize(self.path)

    def open(self) -> BinaryIO:
        return self.path.open("rb")

    def children(self) -> list["Node"]:
        try:
            with os.scandir(self.path) as listing:
                names = sorted(entry.name for entry in islice(listing, MAX_ENTRIES + 1))
        except OSError as error:
            raise Unreadable(f"The folder {self.name} cannot be read: {error.strerror}.") from None
        return [OnDisk(self.path / name, self.root) for name in names]


class InZip(NamedTuple):
    name: str
    archive: "Path | ZipFile"  # a path can be sent to another process
    member: "ZipInfo | None"  # None for a folder
    below: list[tuple[str, "ZipInfo"]]  # a folder's members, by their paths from here
    refusal: str = ""

    @property
    def is_folder(self) -> bool:
        return self.member is None

    @property
    def is_file(self) -> bool:
        return self.member is not None

    @property
    def is_link(self) -> bool:
        return bool(self.refusal)

    @property
    def size(self) -> int:
        return self.member.file_size if self.member else 0

    def open(self) -> BinaryIO:
        from zipfile import ZIP_DEFLATED, ZIP_STORED

        # With other methods, reading a few bytes can unpack gigabytes.
        if not self.member or self.member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise Unreadable("it is not compressed in the ordinary way (deflate)")
        archive = self.archive
        if isinstance(archive, Path):
            archive = _opened(archive, os.getpid(), archive.stat().st_mtime_ns)
        return archive.open(self.member)  # type: ignore[return-value]

    def children(self) -> list["Node"]:
        """A name that stands twice in the zip stands twice here."""
        files, folders = [], dict[str, InZip]()
        for path, member in self.below:
            name, slash, rest = path.partition("/")
            if name in ("", "..") or (not slash and stat.S_ISLNK(member.external_attr >> 16)):
                why = "is a link, or a path that leads out of the archive; not read."
                files.append(InZip(path, self.archive, member, [], why))
            elif not slash:
                files.append(InZip(name, self.archive, member, []))
            else:
                folder = folders.setdefault(name, InZip(name, self.archive, None, []))
                folder.below.extend([(rest, member)] if rest else [])
        return sorted([*files, *folders.values()], key=lambda node: node.name)


Node = OnDisk | InZip


def tree_at(path: Path) -> Node:
    """A folder, or a zip that the user named. `walk` bounds whichever part of it is read."""
    if path.is_dir():
        return OnDisk(path.resolve(), path.resolve())
    with _zip_file(str(path), path) as archive:
        members = [(name.lstrip("/"), member) for name, member in _members(archive)]
    return InZip(path.name, path.resolve(), None, members)


def tree_of_zip(name: str, data: bytes) -> Node:
    """A zip that somebody else made, so that even its index is bounded."""
    archive = open_zip(name, io.BytesIO(data))
    return InZip(name, archive, None, list(_members(archive)))


def is_clutter(name: str) -> bool:
    """iCloud leaves a hidden .knn.py.icloud in the place of a file that it has taken away."""
    return (name.startswith(".") and not name.endswith(".icloud")) or name in _CLUTTER


def walk(
    top: Node,
    notes: list[Note],
    skips: Callable[[str, Node], bool] = lambda _, node: is_clutter(node.name),
) -> Iterator[tuple[str, Node]]:
    """Each ordinary file, with its path from `top`. `notes` hears of what may not be read."""
    waiting, seen = [("", top)], 0
    while waiting:
        folder, parent = waiting.pop()
        children = parent.children()
        if (seen := seen + len(children)) > MAX_ENTRIES:
            raise Unreadable(f"{top.name or 'The folder'} holds more than {MAX_ENTRIES:,} files.")
        if folder and any(node.name == "pyvenv.cfg" for node in children):
            continue
        for node in children:
            path = folder + node.name
            if "/" not in node.name and skips(path, node):
                continue
            if node.refusal:
                notes.append(Note("passed_over", (path,), detail=node.refusal))
            elif node.is_file:
                yield path, node
            elif path.count("/") >= MAX_FOLDER_DEPTH:
                notes.append(Note("too_deep", (path, str(MAX_FOLDER_DEPTH))))
            # A link to a folder could loop, so only the user's own are followed, and only on top.
            elif node.is_folder and (not node.is_link or (not folder and _is_own(node))):
                waiting.append((f"{path}/", node))


def _is_own(node: Node) -> bool:
    return isinstance(node, OnDisk) and node.root is None


def open_zip(name: str, stream: BinaryIO) -> "ZipFile":
    # The index's size stands in the last record. Checking it first avoids parsing a huge one.
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - (1 << 17)))
    before, found, record = stream.read().rpartition(b"PK\x05\x06")
    is_zip64 = before[-20:].startswith(b"PK\x06\x07")  # then a longer record has the say
    size = before[-36:-28] if is_zip64 else record[8:12]
    is_huge = found and int.from_bytes(size, "little") > 250 * MAX_ENTRIES
    if is_huge or len((archive := _zip_file(name, stream)).infolist()) > MAX_ENTRIES:
        raise Unreadable(f"{name} holds more than {MAX_ENTRIES:,} files.")
    return archive


def _zip_file(name: str, source: Path | BinaryIO) -> "ZipFile":
    import zipfile

    try:
        return zipfile.ZipFile(source)
    except Exception as error:  # a damaged zip can raise nearly anything
        raise Unreadable(f"{name} is not a readable zip file: {error}.") from None


@lru_cache(maxsize=1)
def _opened(path: Path, process: int, version: int) -> "ZipFile":
    """One handle for each process, since forked handles would share their position."""
    return _zip_file(path.name, path)


def _members(archive: "ZipFile") -> Iterator[tuple[str, "ZipInfo"]]:
    for member in archive.infolist():
        name = _name_of(member).replace("\\", "/")
        path = "/".join(part for part in name.split("/") if part not in ("", "."))
        if path:
            yield "/" * name.startswith("/") + path + "/" * name.endswith("/"), member


def _name_of(member: "ZipInfo") -> str:
    """The only place where a name in a zip is read."""
    from zlib import crc32

    if member.flag_bits & _UTF8_FLAG:
        return member.orig_filename
    stored, extra = member.orig_filename.encode("cp437"), member.extra
    # Info-ZIP adds the name in UTF-8, after a version and the checksum of the name it stands for.
    header = b"\1" + crc32(stored).to_bytes(4, "little")
    while extra:
        end = 4 + int.from_bytes(extra[2:4], "little")
        if extra.startswith(_UNICODE_NAME_FIELD) and extra[4:9] == header:
            stored = extra[9:end] or stored
        extra = extra[end:]
    try:
        return stored.decode()  # Finder and the `zip` command write UTF-8 without the flag
    except UnicodeDecodeError:
        return member.orig_filename  # CP437, as the format has it
