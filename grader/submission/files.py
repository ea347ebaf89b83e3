"""List the Python files and notebooks in a folder, a zip or a single file. Nothing is unpacked."""

import io
import os
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    import zipfile

MEGABYTE = 1 << 20
MAX_FILE_BYTES = {".py": 2 * MEGABYTE, ".ipynb": 50 * MEGABYTE, ".zip": 200 * MEGABYTE}
MAX_SOURCE_BYTES = 200 * MEGABYTE
MAX_SOURCE_FILES = 2000
MAX_ENTRIES = 100_000
MAX_FOLDER_DEPTH = 12
MAX_ZIP_DEPTH = 2

_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "venv"}


class Unreadable(Exception):
    """A submission or one of its files is refused. The message says why."""


class File:
    """A file that is read, within its size limit, on first use."""

    def __init__(
        self, path: str, size: int, opener: Callable[[], BinaryIO], order: int = 0
    ) -> None:
        self.path = path  # relative to the submission, with forward slashes
        self.size = size
        self.opener = opener
        self.order = order  # higher for a later upload; 0 if the download does not tell
        self.folder, _, self.name = path.rpartition("/")
        self.stem, suffix = os.path.splitext(self.name)
        self.suffix = suffix.lower()

    @cached_property
    def data(self) -> bytes:
        limit = MAX_FILE_BYTES[self.suffix]
        if self.size > limit:
            raise Unreadable(f"{self.path} is larger than the limit of {limit // MEGABYTE} MB.")
        try:
            with self.opener() as stream:
                return stream.read(self.size + 1)[: self.size]
        except Exception as error:  # a damaged zip can raise nearly anything
            raise Unreadable(f"{self.path} cannot be read: {error}.") from None


class Files:
    """The source files of one submission, with notes on whatever was passed over."""

    def __init__(self, found: list[File], notes: list[str] | None = None) -> None:
        self.notes = notes or []
        self.use: list[str] = []  # paths or names that staff chose among competing files
        self.sources = _within_limits(_with_zips_opened(found, self.notes, MAX_ZIP_DEPTH))

    @classmethod
    def at(cls, path: Path) -> "Files":
        notes: list[str] = []
        if path.is_dir():
            return cls(list(_walk(path, notes)), notes)
        if not path.is_file() or path.suffix.lower() not in MAX_FILE_BYTES:
            raise Unreadable(f"{path.name} is not a folder, a .zip, a .py or an .ipynb file.")
        return cls([on_disk(path.name, path)])

    @classmethod
    def of(cls, contents: dict[str, bytes]) -> "Files":
        return cls([File(p, len(data), partial(io.BytesIO, data)) for p, data in contents.items()])


def on_disk(name: str, path: Path | str) -> File:
    return File(name, os.path.getsize(path), lambda: open(path, "rb"))


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def _walk(root: Path, notes: list[str]) -> Iterator[File]:
    waiting = [""]
    seen = 0
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(root / folder) as listing:
                entries = [entry for entry, _ in zip(listing, range(MAX_ENTRIES + 1 - seen))]
        except OSError as error:
            raise Unreadable(
                f"The folder {folder or root.name} cannot be read: {error.strerror}."
            ) from None
        seen += len(entries)
        if seen > MAX_ENTRIES:
            raise Unreadable(f"The submission holds more than {MAX_ENTRIES:,} files.")
        if folder and any(entry.name == "pyvenv.cfg" for entry in entries):
            continue
        for entry in entries:
            name = folder + entry.name
            if is_clutter(entry.name):
                continue
            if entry.is_symlink() or getattr(entry, "is_junction", bool)():
                if not Path(os.path.realpath(entry)).is_relative_to(root.resolve()):
                    notes.append(
                        f"{name} is a link that leads out of the submission; not followed."
                    )
                    continue
            elif entry.is_dir():
                if name.count("/") < MAX_FOLDER_DEPTH:
                    waiting.append(name + "/")
                else:
                    notes.append(f"{name} is more than {MAX_FOLDER_DEPTH} folders deep; not read.")
            if os.path.splitext(name)[1].lower() in MAX_FILE_BYTES and os.path.isfile(entry):
                yield on_disk(name, entry.path)


def open_zip(name: str, stream: BinaryIO) -> "zipfile.ZipFile":
    import zipfile

    # The index's size stands in the last record. Checking it first avoids parsing a huge one.
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - (1 << 17)))
    before, found, record = stream.read().rpartition(b"PK\x05\x06")
    is_zip64 = before[-20:].startswith(b"PK\x06\x07")  # then a longer record has the say
    size = before[-36:-28] if is_zip64 else record[8:12]
    if found and int.from_bytes(size, "little") > 250 * MAX_ENTRIES:
        raise Unreadable(f"{name} holds more than {MAX_ENTRIES:,} files.")
    try:
        archive = zipfile.ZipFile(stream)
    except Exception as error:
        raise Unreadable(f"{name} is not a readable zip file: {error}.") from None
    if len(archive.infolist()) > MAX_ENTRIES:
        raise Unreadable(f"{name} holds more than {MAX_ENTRIES:,} files.")
    return archive


def zip_members(archive: "zipfile.ZipFile", notes: list[str]) -> Iterator[File]:
    """Every ordinary file in the archive, of any type."""
    import stat
    import zipfile

    def opener(member: zipfile.ZipInfo) -> BinaryIO:
        # With other methods, reading a few bytes can unpack gigabytes.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable("it is not compressed in the ordinary way (deflate)")
        return archive.open(member)  # type: ignore[return-value]

    for member in archive.infolist():
        name = member.filename.replace("\\", "/")
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if name.startswith("/") or ".." in parts or stat.S_ISLNK(member.external_attr >> 16):
            notes.append(f"{name} is a link, or a path that leads out of the archive; not read.")
        elif len(parts) > MAX_FOLDER_DEPTH + 1:
            notes.append(f"{name} is more than {MAX_FOLDER_DEPTH} folders deep; not read.")
        elif parts and not name.endswith("/") and not any(map(is_clutter, parts)):
            yield File("/".join(parts), member.file_size, partial(opener, member))


def _with_zips_opened(found: list[File], notes: list[str], depth: int) -> list[File]:
    """The sources; or if there are none, those in the zips, which then are the submission."""
    sources = [file for file in found if file.suffix in (".py", ".ipynb")]
    zips = [file for file in found if file.suffix == ".zip"]
    if sources or not zips:
        notes += (f"{file.path} was not opened: there is source code beside it." for file in zips)
        return sources
    if depth == 0:
        raise Unreadable(f"Zip files are nested more than {MAX_ZIP_DEPTH} deep.")
    if len(zips) > 10 or sum(file.size for file in zips) > MAX_FILE_BYTES[".zip"]:
        raise Unreadable("The limit for zip files is 10 of them, and 200 MB in all.")
    inside = []
    for file in zips:
        prefix = f"{file.path}/" if len(zips) > 1 else ""
        members = zip_members(open_zip(file.path, io.BytesIO(file.data)), notes)
        inside += [File(prefix + each.path, each.size, each.opener, file.order) for each in members]
    return _with_zips_opened(inside, notes, depth - 1)


def _within_limits(sources: list[File]) -> list[File]:
    if len(sources) > MAX_SOURCE_FILES:
        raise Unreadable(f"The submission holds more than {MAX_SOURCE_FILES:,} source files.")
    if sum(f.size for f in sources if f.size <= MAX_FILE_BYTES[f.suffix]) > MAX_SOURCE_BYTES:
        raise Unreadable(f"The submission holds over {MAX_SOURCE_BYTES // MEGABYTE} MB of source.")
    return sorted(sources, key=lambda file: (file.path.count("/"), file.path))
