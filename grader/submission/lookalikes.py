"""Files that are neither scripts nor notebooks, and may hold a module's work all the same."""

import re
from collections.abc import Collection, Sequence

from grader.submission.files import (
    DOCUMENTS,
    MAX_FILE_BYTES,
    PLACEHOLDERS,
    SKETCHES,
    SOURCES,
    File,
    was_source,
)
from grader.submission.names import module_named_by, original_stem

_TEXTS = (".txt", ".md", ".html", ".rtf", ".json", "")
_MAX_SEARCHED = 50
# A web page has tags between the two words.
_DEFINITION = re.compile(rb"(?:def|class)(?:[ \t]|<[^<>]{0,100}>){1,6}(\w+)")


def is_empty(file: File) -> bool:
    """As a failed upload is, or a file that is kept online only."""
    return file.size == 0 and file.stem != "__init__"


def empty(file: File) -> str:
    return f"{file.path} is empty (0 bytes). It may not have been saved, or uploaded whole."


def not_source(file: File) -> str:
    if file.suffix in PLACEHOLDERS:
        return f"{file.path} only points to a file that is kept elsewhere. Hand in that file."
    return f"{file.path} was not read, since only .py and .ipynb files are. Hand in one of those."


def is_renamed_source(file: File) -> bool:
    return file.suffix in (".txt", ".json") and any(s in file.stem.lower() for s in SOURCES)


def bears_name(file: File, module: str, modules: Collection[str]) -> bool:
    """What was a source once may be any module, unless it bears another's name."""
    start = _without_suffixes(file)
    if was_source(file.name):
        return module_named_by(start, modules) in ("", module)
    return file.suffix in (*DOCUMENTS, *SKETCHES) and module_named_by(start, modules) == module


def in_place_of(files: Sequence[File], imports: Collection[str]) -> list[File]:
    """Those that bear the name of one of these helpers, as helpers.txt does."""
    kinds = (*DOCUMENTS, ".md")
    return [
        file
        for file in files
        if (file.suffix in kinds or was_source(file.name))
        and original_stem(_without_suffixes(file)) in imports
    ]


def _without_suffixes(file: File) -> File:
    return File(file.name.lstrip(".").partition(".")[0], file.size, file.opener)


def texts_defining(files: Sequence[File], names: Collection[str]) -> list[File]:
    """Those in which the `def` or `class` line of one of these exercises stands."""
    texts = [f for f in files if f.suffix in _TEXTS and f.size <= MAX_FILE_BYTES[".py"]]
    return [file for file in texts[:_MAX_SEARCHED] if _defines(file, names)]


def scripts_among(files: Sequence[File]) -> list[File]:
    """Those in which a function is defined."""
    texts = [file for file in files if file.size <= MAX_FILE_BYTES[".py"]][:_MAX_SEARCHED]
    return [file for file in texts if re.search(rb"def \w+\(", file.data_or_nothing())]


def _defines(file: File, names: Collection[str]) -> bool:
    return any(m[1].decode() in names for m in _DEFINITION.finditer(file.data_or_nothing()))
