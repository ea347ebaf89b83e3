"""What a report says about files: which were used, and which could hold work and were not read."""

import sys
from collections.abc import Collection, Iterable, Iterator

from grader.failure import Note
from grader.submission.candidates import Candidates, Lineup
from grader.submission.files import ARCHIVES, SOURCES, File
from grader.worker.channel import PACKAGE

_DOCUMENTS = (".txt", ".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".html")


def files_chosen(module: str, lineup: Lineup, found: Candidates) -> Iterator[Note]:
    """Which files a module was graded from, unless that is plain."""
    if module not in lineup.aliases:
        return
    main, preferred = lineup.files[lineup.aliases[module]], found.files.preferred
    homes = {name: lineup.files[lineup.home(module, name)] for name in found.modules[module]}
    imported, paths = found.read(main).imported_words, {file.path for file in homes.values()}
    rivals = [f for f in found.rivals.get(module, ()) if found.named[f] or f.stem not in imported]
    others = [file.path for file in rivals if file.path not in paths]
    usual = (f"/{PACKAGE}/{module}.py", f"/notebooks/{module}.ipynb")
    is_only = main.name == f"{module}.py" and found.files_named(module) == [main]
    if main is not preferred and (others or not (is_only or f"/{main.path}".endswith(usual))):
        yield Note("used_instead" if others else "used", (main.path, f"{module}.py", *others[:3]))
    for file in dict.fromkeys(homes.values()):
        if file.path != main.path and file is not preferred and file.stem not in imported:
            yield Note("used", (file.path, ", ".join(n for n in homes if homes[n] is file)))


def unread_for(module: str, found: Candidates) -> list[Note]:
    """The files that may hold the module itself."""
    files, named = found.files, found.files_named(module)
    work = [file for way in found.ways[module] for file in (way.main, *way.homes.values())]
    if any(file.path in files.use for file in (*named, *work)):
        return []
    suspects = [file for file in found.files_named("") if _may_be_unreadable(file)]
    suspects += (file for file in named if file not in work)
    causes = [*_unreadable(suspects, found), *files.broken_zips]
    unread = [*files.others, *(file for file in named if not file.size)]
    if (unread or files.notes) and not found.has_work(module):
        has_any = any(map(found.has_work, found.modules))
        causes += files.notes
        causes += (
            _not_read(file)
            for file in unread
            if file.suffix in ARCHIVES
            or _may_be(file, module, found.modules)
            or (file.suffix in _DOCUMENTS and not has_any)
        )
    # Reports and data lie beside work, so there only what may be a later attempt at it counts.
    last = max((file.order for file in work if file.size), default=0)
    later = [file for file in unread if work and file.order > last]
    causes += (_not_read(f) for f in later if f.suffix in ARCHIVES or _is_text_of(f, module))
    return list(dict.fromkeys(causes))[:10]


def unread_among(reached: list[File], missing: Collection[str], found: Candidates) -> list[Note]:
    """The files that a module imports, or that stand in the place of its `missing` imports."""
    others = [f for f in found.files.others if f.name.lstrip(".").partition(".")[0] in missing]
    others += (f for f in reached if not (f.size or f.stem == "__init__" or found.named.get(f)))
    return [*map(_not_read, others), *_unreadable(reached, found)]


def missing_imports(reached: list[File], allowed: Iterable[str], found: Candidates) -> set[str]:
    """The words in these files' imports that nothing accounts for. Not all of them name a file."""
    summaries = list(map(found.read, reached))
    words = {word for each in summaries for word in each.imported_words}
    own = [*found.imports.places, *(part for at in found.imports.folders.values() for part in at)]
    defined = (name for each in summaries for name in each.worked_on)
    return words.difference(found.modules, allowed, own, defined, sys.stdlib_module_names)


def _may_be_unreadable(file: File) -> bool:
    """A quick look, which spares compiling every script."""
    head = file.data_or_nothing()[:1000]
    is_odd = b"\0" in head or b"coding" in head or head.lstrip().startswith((b"{", b"<"))
    is_pointer = head.startswith((b"version ", b"http"))
    return file.suffix != ".py" or is_odd or is_pointer or (file.size > 0 and not head)


def _may_be(file: File, module: str, modules: Iterable[str]) -> bool:
    """As knn.pdf may be knn.py, and hw.ipynb.crdownload may be any module."""
    name = file.name.lower()
    named = [each for each in modules if each.lower() in name]
    return module in named if named else any(suffix in name for suffix in SOURCES)


def _is_text_of(file: File, module: str) -> bool:
    return file.suffix in (".txt", *SOURCES) and module.lower() in file.name.lower()


def _unreadable(files: list[File], found: Candidates) -> list[Note]:
    causes = {file.path: found.read(file).unreadable for file in files}
    return [Note("unreadable", (path,), detail=why) for path, why in causes.items() if why]


def _not_read(file: File) -> Note:
    is_source, is_archive = file.suffix in SOURCES, file.suffix in ARCHIVES
    return Note("empty" if is_source else "archive" if is_archive else "not_source", (file.path,))
