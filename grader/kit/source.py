"""Read the newer kit that `update` was given: a folder, or a zip of one."""

import contextlib
import io
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from grader.errors import UsageError
from grader.kit.edition import EDITION, Edition, is_engine, matches
from grader.kit.folder import UPDATES, is_safe
from grader.kit.work import SUBMISSION
from grader.submission.files import MAX_ENTRIES, MEGABYTE, Unreadable, is_clutter, open_zip

MAX_BYTES = 300 * MEGABYTE

_Entry = tuple[int, Callable[[], bytes]]  # a file's size, and how to read it


def read_kit(path: Path) -> tuple[dict[str, bytes], Edition]:
    """Its files by path, with whatever staff added by hand. All is read before any is written."""
    if not path.exists():
        raise UsageError(f"There is no file or folder {path}.")
    with contextlib.ExitStack() as stack:
        entries = _in_folder(path) if path.is_dir() else _in_zip(path, stack)
        entries = _from_the_kits_root(entries, path)
        if sum(size for size, _ in entries.values()) > MAX_BYTES:
            raise UsageError(f"{path} holds more than the limit of {MAX_BYTES // MEGABYTE} MB.")
        edition = Edition.parse(_read(path, entries[EDITION]), path)
        files = edition.starter_files() | {
            name: _read(path, entry)
            for name, entry in entries.items()
            if name in edition.digests or name == EDITION or _is_addition(name)
        }
    if unsafe := next((name for name in files if not is_safe(name)), None):
        raise UsageError(f"{path} holds {unsafe!r}, a path that leads out of the kit.")
    for name in filter(is_engine, edition.digests):
        if name not in files or not matches(files[name], edition.digests[name]):
            raise UsageError(f"In {path}, {name} is missing or changed. Download the kit again.")
    return files, edition


def _is_addition(name: str) -> bool:
    parts = name.split("/")
    return not (is_engine(name) or parts[0] in (UPDATES, SUBMISSION) or any(map(is_clutter, parts)))


def _read(path: Path, entry: _Entry) -> bytes:
    try:
        return entry[1]()
    except Exception as error:  # a damaged zip can raise nearly anything
        raise UsageError(f"{path} cannot be read: {error}. Download it again.") from None


def _in_folder(root: Path) -> dict[str, _Entry]:
    def files() -> Iterator[Path]:
        for folder, folders, names in os.walk(root):
            folders[:] = [name for name in folders if name == ".github" or not is_clutter(name)]
            yield from (Path(folder, name) for name in names)

    found = [file for file, _ in zip(files(), range(MAX_ENTRIES)) if file.is_file()]
    return {f.relative_to(root).as_posix(): (f.stat().st_size, f.read_bytes) for f in found}


def _in_zip(path: Path, stack: contextlib.ExitStack) -> dict[str, _Entry]:
    stream: io.BufferedReader = stack.enter_context(path.open("rb"))
    try:
        archive = open_zip(str(path), stream)
    except Unreadable as error:
        raise UsageError(f"{error} Name the newer kit's folder or zip.") from None
    return {
        member.filename.replace("\\", "/"): (member.file_size, partial(archive.read, member))
        for member in archive.infolist()
        if not member.filename.endswith(("/", "\\"))
    }


def _from_the_kits_root(entries: dict[str, _Entry], path: Path) -> dict[str, _Entry]:
    """A zip, or what unzipping made of it, may have the kit in a folder."""
    roots = [name.removesuffix(EDITION) for name in entries if f"/{name}".endswith(f"/{EDITION}")]
    if not roots:
        raise UsageError(f"{path} holds no kit that is newer than this one.")
    if len(roots) > 1 and "" not in roots:
        raise UsageError(f"{path} holds {len(roots)} kits. Name the newest one.")
    root = min(roots, key=len)
    return {name[len(root) :]: entry for name, entry in entries.items() if name.startswith(root)}
