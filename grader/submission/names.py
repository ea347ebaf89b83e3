"""What a file's name tells, once the renaming by browsers and learning systems is undone."""

import re
from collections.abc import Collection

from grader.submission.files import File

_RENAMED = re.compile(
    r"(?:copy[ _]of[ _])?(.+?)"
    r"(?:[ _-]*\(\d+\)|[ _-]+(?:\d+|copy|[0-9a-f]{8}-[0-9a-f-]{27})|\.py|\.ipynb){0,4}",
    re.IGNORECASE,
)
_SET_ASIDE = re.compile(
    r"(?<![a-z])(?:old(?:er)?|backups?|bak|(?<!final.)draft|previous|unused|checkpoint)(?![a-z])"
    r"|(?:^|/)test(?:s/|_)|_test\.py"
)
_LONGEST_NAME = 100  # the pattern is slow on very long ones


def original_stem(file: File) -> str:
    """`helpers`, for `helpers-1.py`, `Copy of helpers (2).py` or `helpers.py.txt`."""
    renamed = _RENAMED.fullmatch(file.stem) if len(file.stem) <= _LONGEST_NAME else None
    return renamed[1] if renamed else file.stem


def added_to(file: File) -> str:
    """`-1`, for `helpers-1.py`."""
    return file.stem.replace(original_stem(file), "")


def module_named_by(file: File, modules: Collection[str]) -> str:
    if file.stem in modules:
        return file.stem
    stem = original_stem(file).lower()
    return next((module for module in modules if module.lower() == stem), "")


def is_set_aside(file: File) -> bool:
    """Whether its path says that it is not the work to grade, as `old/knn.py` does."""
    return bool(_SET_ASIDE.search(file.path[-300:].lower()))


def replaces(later: File, earlier: File) -> bool:
    """Whether the download tells that one is a new upload of the other."""
    return 0 < earlier.order < later.order and _original_name(later) == _original_name(earlier)


def is_named_in(file: File, names: Collection[str]) -> bool:
    """A whole path counts, and so do its last parts."""
    return any(f"/{file.path}".endswith(f"/{name}") for name in names)


def _original_name(file: File) -> str:
    return original_stem(file).lower() + file.suffix
