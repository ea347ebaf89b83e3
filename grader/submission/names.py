"""What a file's name tells, once the renaming by browsers and learning systems is undone."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from grader.submission.files import File

_RENAMED = re.compile(
    r"(?:copy[ _]of[ _])?(.+?)"
    r"(?:[ _-]*\(\d+\)|[ _-]+(?:\d+|copy\d*|[0-9a-f]{8}-[0-9a-f-]{27})|\.py|\.ipynb){0,4}",
    re.IGNORECASE,
)
_LONGEST_NAME = 100  # the pattern is slow on very long ones


def original_stem(file: File) -> str:
    """`helpers`, for `helpers-1.py`, `Copy of helpers (2).py` or `helpers.py.txt`."""
    renamed = _RENAMED.fullmatch(file.stem) if len(file.stem) <= _LONGEST_NAME else None
    return renamed[1] if renamed else file.stem


def as_in_code(name: str) -> str:
    """Python normalises the names in code, and macOS stores `ü` as two characters."""
    return unicodedata.normalize("NFKC", name)


def import_name(file: File) -> str:
    """`helpers_2.py` may be meant as it is, but no code can import `helpers-2.py`."""
    return as_in_code(file.stem if file.stem.isidentifier() else original_stem(file))


def module_named_by(file: File, modules: Collection[str]) -> str:
    if file.stem in modules:
        return file.stem
    stem = original_stem(file).lower()
    return next((module for module in modules if module.lower() == stem), "")


def is_named_in(file: File, names: Collection[str]) -> bool:
    """A whole path counts, and so do its last parts."""
    return any(f"/{file.path}".endswith(f"/{name}") for name in names)


def in_play(versions: Sequence[File], use: Collection[str]) -> list[File]:
    """Of several files that could be meant, those that are graded.

    The staff's choice decides, a later upload replaces an earlier one, and copies count once.
    """
    files = (
        [file for file in versions if file.path in use]
        or [file for file in versions if is_named_in(file, use)]
        or versions
    )
    latest = {_upload_name(file): file.order for file in sorted(files, key=lambda f: f.order)}
    different: dict[bytes, File] = {}
    for file in files:
        if file.order in (0, latest[_upload_name(file)]):
            different.setdefault(file.data_or_nothing(), file)
    return list(different.values())


def _upload_name(file: File) -> str:
    return original_stem(file).lower() + file.suffix
