"""Name the files that could hold a module's work and were not read, so that staff can look."""

from collections.abc import Iterable, Mapping
from typing import Any

from grader.failure import Note
from grader.submission.choice import Choices, Read, may_be_unreadable
from grader.submission.files import ARCHIVES, SOURCES, File, Files
from grader.submission.names import is_named_in

_DOCUMENTS = (".txt", ".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".html")


def unread_for(module: str, files: Files, choices: Choices, read: Read) -> list[Note]:
    ways, named = choices.ways[module], choices.files_named(module)
    work = [file for way in ways for file in (way.main, *way.homes.values())]
    if any(is_named_in(file, files.use) for file in (*named, *work)):
        return []
    suspects = [file for file in choices.files_named("") if may_be_unreadable(file)]
    suspects += (file for file in named if file not in work)  # the one in use speaks for itself
    causes = [why_unreadable(file, read(file)) for file in suspects if read(file)["unreadable"]]
    causes += files.broken_zips
    unread = [*files.others, *(file for file in named if not file.size)]
    if (unread or files.notes) and not choices.has_work(module):
        has_any = any(map(choices.has_work, choices.ways))
        causes += files.notes
        causes += (
            not_read(file)
            for file in unread
            if file.suffix in ARCHIVES
            or _may_be(file, module, choices.ways)
            or (file.suffix in _DOCUMENTS and not has_any)
        )
    # Reports and data lie beside work, so there only what may be a later attempt at it counts.
    last = max((file.order for file in work if file.size), default=0)
    later = [file for file in unread if work and file.order > last]
    causes += (not_read(f) for f in later if f.suffix in ARCHIVES or _is_text_of(f, module))
    return list(dict.fromkeys(causes))[:10]


def _may_be(file: File, module: str, modules: Iterable[str]) -> bool:
    """As knn.pdf may be knn.py, and hw.ipynb.crdownload may be any module."""
    name = file.name.lower()
    named = [each for each in modules if each.lower() in name]
    return module in named if named else any(suffix in name for suffix in SOURCES)


def _is_text_of(file: File, module: str) -> bool:
    return file.suffix in (".txt", *SOURCES) and module.lower() in file.name.lower()


def why_unreadable(file: File, summary: Mapping[str, Any]) -> Note:
    return Note("unreadable", (file.path,), detail=summary["unreadable"])


def not_read(file: File) -> Note:
    is_source, is_archive = file.suffix in SOURCES, file.suffix in ARCHIVES
    return Note("empty" if is_source else "archive" if is_archive else "not_source", (file.path,))
