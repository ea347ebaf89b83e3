"""What a file's name tells, once the renaming by browsers and learning systems is undone."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence

from grader.submission.files import File
from grader.worker.import_map import Folder, ImportMap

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


def names_of(file: File) -> set[str]:
    """`helpers_2.py` may be meant as it is, or be a second `helpers.py`."""
    return {as_in_code(file.stem), as_in_code(original_stem(file))}


def import_map(
    named: Mapping[File, str], versions: Mapping[str, list[File]], given: Mapping[str, File]
) -> ImportMap:
    """`named` has each file's course module, and `versions` those of a helper that are in play."""
    folders = {f.key: tuple(filter(None, as_in_code(f.folder).split("/"))) for f in named}
    places: dict[str, list[tuple[Folder, str]]] = {}
    helpers = [file for file in named if not named[file]]
    for file in sorted(helpers, key=lambda f: (f.suffix != ".py", f.stem != original_stem(f))):
        folder = folders[file.key]
        for name in names_of(file):
            current = versions.get(name, [file])
            is_out = all(each.content != file.content for each in current if name in versions)
            key = current[0].key if is_out else file.key
            places.setdefault(name, []).append((folder, key))
        if file.stem == "__init__" and folder:
            places.setdefault(folder[-1], []).insert(0, (folder[:-1], file.key))
    for name, file in given.items():
        places.setdefault(name, [((), file.key)])
    return ImportMap(places, folders, {})


def module_named_by(file: File, modules: Collection[str], is_exact: bool) -> str:
    if is_exact:
        return file.stem if file.stem in modules and not file.folder else ""
    if file.stem in modules:
        return file.stem
    stem = original_stem(file).lower()
    return next((module for module in modules if module.lower() == stem), "")


def in_play(versions: Sequence[File], use: Collection[str]) -> list[File]:
    """Of several files that could be meant, those that are graded.

    The staff's choice decides, a later upload replaces an earlier one, and copies count once.
    """
    files = [file for file in versions if file.path in use] or versions
    latest = {_upload_name(file): file.order for file in sorted(files, key=lambda f: f.order)}
    different: dict[object, File] = {}
    for file in files:
        if file.order in (0, latest[_upload_name(file)]):
            different.setdefault(file.content, file)
    return list(different.values())


def _upload_name(file: File) -> str:
    return original_stem(file).lower() + file.suffix
