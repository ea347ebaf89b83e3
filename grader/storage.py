"""Files that the grader keeps: written whole or not at all, and marked with their format."""

import hashlib
import io
import marshal
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from grader.errors import UsageError

# This version keeps no references between objects, so equal rows never load as one shared list.
# Every supported Python reads and writes it alike.
_MARSHAL_VERSION = 2


def freeze(data: Any) -> bytes:
    """Our own plain data as bytes. Nothing that a student made is ever thawed by the grader."""
    return marshal.dumps(data, _MARSHAL_VERSION)


thaw = marshal.loads


def digest(content: str | bytes, length: int = 24) -> str:
    """Stored files hold these, so what is hashed, and the length, must not change."""
    data = content.encode() if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:length]


def zipped(
    files: Mapping[str, bytes],
    date: tuple[int, int, int, int, int, int] = (1980, 1, 1, 0, 0, 0),
    comment: bytes = b"",
) -> bytes:
    """The same files give the same bytes. A file that starts with `#!` is executable."""
    import stat
    import zipfile

    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.comment = comment
        for name, data in files.items():
            member = zipfile.ZipInfo(name, date)
            member.create_system = 3  # Unix, even when written on Windows, or the mode is ignored
            mode = 0o755 if data.startswith(b"#!") else 0o644
            member.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def write_atomically(path: Path, content: str | bytes, mode: int = 0o666) -> None:
    """Replace `path` in one step, so that no reader and no crash sees half of it."""
    data = content.encode() if isinstance(content, str) else content
    if not os.path.isfile(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with naming(path):
        if os.path.isfile(path) or not path.exists():
            _replace(path, data, mode)
        else:  # /dev/stdout and its like must not be replaced
            path.write_bytes(data)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """An OSError from within names this path. On a full disk, Python's own names none."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _replace(path: Path, data: bytes, mode: int) -> None:
    partial = path.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def require_format(found: object, known: int, what: object) -> None:
    if found != known:
        raise UsageError(
            f"{what} has format {found!r}, and this grader reads format {known}. "
            "Open it with the release that wrote it, or a newer one."
        )


def cache_folder() -> Path:
    if chosen := os.environ.get("GRADER_CACHE"):
        return Path(chosen)
    name, home = "classification-lab", Path(os.path.expanduser("~"))
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or home / "AppData/Local", name, name, "Cache")
    usual = home / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or usual, name)


def write_cached(path: Path, content: str | bytes) -> None:
    """Keep something that can be made again, if the cache can be written."""
    try:
        write_atomically(path, content, mode=0o600)
    except OSError as error:
        _warn_once(
            f"grader: the cache {cache_folder()} cannot be written ({error.strerror}), so every "
            "run starts afresh. Set GRADER_CACHE to a folder that you can write to."
        )


@cache
def _warn_once(text: str) -> None:
    print(text, file=sys.stderr)
