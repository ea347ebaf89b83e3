"""Files that are neither scripts nor notebooks, and may hold a module's work all the same."""

import re
from collections.abc import Collection, Sequence

from grader.submission.files import (
    DOCUMENTS,
    MAX_FILE_BYTES,
    SKETCHES,
    SOURCES,
    File,
    was_source,
)
from grader.submission.names import module_named_by

_TEXTS = (".txt", ".md", ".html", ".rtf", ".json", "")
_MAX_SEARCHED = 50
# A web page has tags between the two words.
_DEFINITION = re.compile(rb"(?:def|class)(?:[ \t]|<[^<>]{0,100}>){1,6}(\w+)")


def not_source(file: File) -> str:
    return f"{file.path} was not read, since only .py and .ipynb files are. Hand in one of those."


def is_renamed_source(file: File) -> bool:
    return file.suffix in (".txt", ".json") and any(s in file.stem.lower() for s in SOURCES)


def bears_name(file: File, module: str, modules: Collection[str]) -> bool:
    """What was a source once may be any module, unless it bears another's name."""
    start = File(file.name.partition(".")[0], file.size, file.opener)
    if was_source(file.name):
        return module_named_by(start, modules) in ("", module)
    return file.suffix in (*DOCUMENTS, *SKETCHES) and module_named_by(start, modules) == module


def texts_defining(files: Sequence[File], names: Collection[str]) -> list[File]:
    """Those in which the `def` or `class` line of one of these exercises stands."""
    texts = [f for f in files if f.suffix in _TEXTS and f.size <= MAX_FILE_BYTES[".py"]]
    return [file for file in texts[:_MAX_SEARCHED] if _defines(file, names)]


def _defines(file: File, names: Collection[str]) -> bool:
    return any(m[1].decode() in names for m in _DEFINITION.finditer(file.data_or_nothing()))
