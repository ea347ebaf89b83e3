"""List the Python files and notebooks in a folder, a zip or a single file. Nothing is unpacked."""

import io
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO

from grader.failure import Note
from grader.submission.tree import MAX_ENTRIES, Node, tree_at, tree_of_zip, walk
from grader.submission.tree import Unreadable as Unreadable
from grader.worker.channel import PACKAGE

MEGABYTE = 1 << 20
MAX_FILE_BYTES = {".py": 2 * MEGABYTE, ".ipynb": 50 * MEGABYTE, ".zip": 200 * MEGABYTE}
SOURCES = (".py", ".ipynb")
ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")  # these cannot be opened
MAX_SOURCE_BYTES = 200 * MEGABYTE
MAX_SOURCE_FILES = 2000
MAX_ZIP_DEPTH = 2

# Apart, since a pattern that starts with plain text is many times quicker.
_LEADS = [
    re.compile(each.replace(b"NAME", rb"([\w\x80-\xff]+)"))
    for each in (
        rb"def\s+NAME",
        rb"class\s+NAME",
        rb'(?:[\n"]|\\n)NAME *= *lambda',
        b"%%NAME",
        rb"_magic\('NAME",
    )
]
_COURSE_FOLDERS = ("reference", "examples", "tests", "benchmarks")


class File:
    """A file that is read, within its size limit, on first use."""

    def __init__(
        self, path: str, size: int, opener: Callable[[], BinaryIO], order: int = 0
    ) -> None:
        self.path = path  # relative to the submission, with forward slashes
        self.key = path  # what tells it from the others that a worker loads
        self.written = ""  # if it stands for a notebook's `%%writefile` cells: their module
        self.size = size
        self.opener = opener
        self.order = order  # higher for a later upload; 0 if the download does not tell
        self.folder, _, self.name = path.rpartition("/")
        self.stem, suffix = os.path.splitext(self.name)
        self.suffix = suffix.lower()

    def below(self, folder: str, order: int) -> "File":
        return File(folder + self.path, self.size, self.opener, order)

    def under_key(self, key: str) -> "File":
        other = File(self.path, self.size, self.opener)
        vars(other).update(vars(self), key=key)
        return other

    def written_as(self, module: str) -> "File":
        """The script that its `%%writefile` cells make. Locations still lead to the cells."""
        script = self.under_key(f"{self.path}/{module}.py")
        script.stem, script.suffix, script.written = module, ".py", module
        return script

    def may_hold(self, words: Iterable[str]) -> bool:
        """Whether it may define one of these, or use it as a magic. Only its outline can tell, and
        this look just spares compiling the other files."""
        return self._leads is None or not self._leads.isdisjoint(words)

    @cached_property
    def _leads(self) -> set[str] | None:
        data = b"\n" + self.data_or_nothing()
        if b"\0" in data[:9]:  # JSON may be saved as UTF-16
            return None
        return {word.decode(errors="replace") for each in _LEADS for word in each.findall(data)}

    @property
    def content(self) -> tuple[bytes, str]:
        """Equal for copies."""
        return self.data_or_nothing(), self.written

    @cached_property
    def data(self) -> bytes:
        limit = MAX_FILE_BYTES.get(self.suffix, MAX_FILE_BYTES[".ipynb"])
        if self.size > limit:
            raise Unreadable(f"It is larger than the limit of {limit // MEGABYTE} MB.", self.path)
        try:
            with self.opener() as stream:
                return stream.read(self.size + 1)[: self.size]
        except Exception as error:  # a damaged zip can raise nearly anything
            raise Unreadable(f"It cannot be read: {error}.", self.path) from None

    def data_or_nothing(self) -> bytes:
        """For a look inside. If the file matters, grading says why it cannot be read."""
        try:
            return self.data
        except Unreadable:
            return b""


class Files:
    """The files of one submission, with notes on whatever was passed over.

    `preferred` stands for every module of which it has an exercise, even as a stub.
    """

    def __init__(
        self, found: list[File], notes: list[Note] | None = None, preferred: File | None = None
    ) -> None:
        self.notes = notes or []
        self.preferred = preferred
        self.is_exact = False  # whether each file is simply the module that its path names
        self.use: list[str] = []  # the paths that staff chose among competing files
        self.broken_zips: list[Note] = []
        own = _without_the_course(self._with_zips_opened(found, MAX_ZIP_DEPTH))
        self.sources = _within_limits([file for file in own if file.suffix in SOURCES])
        self.others = [file for file in own if file.suffix not in SOURCES]  # never read unasked

    @classmethod
    def at(cls, path: Path) -> "Files":
        if path.is_dir():
            return cls.under(tree_at(path))
        if not path.is_file() or path.suffix.lower() not in MAX_FILE_BYTES:
            raise Unreadable(f"{path.name} is not a folder, a .zip, a .py or an .ipynb file.")
        return cls([on_disk(path.name, path)])

    @classmethod
    def under(cls, folder: Node) -> "Files":
        notes: list[Note] = []
        return cls(files_in(folder, notes), notes)

    @classmethod
    def of(cls, contents: dict[str, bytes]) -> "Files":
        return cls([File(p, len(data), partial(io.BytesIO, data)) for p, data in contents.items()])

    def _with_zips_opened(self, found: list[File], depth: int) -> list[File]:
        """A zip that cannot be read is a refusal only if there is nothing else to grade."""
        found = _distinct(found)
        zips = [file for file in found if file.suffix == ".zip"]
        opened = [file for file in found if file.suffix != ".zip"]
        is_alone = len(zips) == 1 and not any(file.suffix in SOURCES for file in opened)
        failures = []
        for file in zips:
            try:
                if depth == 0:
                    raise Unreadable(f"Zip files are nested more than {MAX_ZIP_DEPTH} deep.")
                if len(zips) > 10 or sum(each.size for each in zips) > MAX_FILE_BYTES[".zip"]:
                    raise Unreadable("The limit for zip files is 10 of them, and 200 MB in all.")
                members = files_in(tree_of_zip(file.path, file.data), self.notes)
                inside = [m.below("" if is_alone else f"{file.path}/", file.order) for m in members]
                opened += self._with_zips_opened(inside, depth - 1)
            except Unreadable as error:
                failures.append(Note("broken_zip", (file.path,), detail=str(error)))
            if len(opened) > MAX_ENTRIES:
                raise Unreadable(f"The submission holds more than {MAX_ENTRIES:,} files.")
        if failures and not any(file.suffix in SOURCES for file in opened):
            raise Unreadable(failures[0].detail)
        self.broken_zips += failures
        return opened


def on_disk(name: str, path: Path | str) -> File:
    return File(name, os.path.getsize(path), lambda: open(path, "rb"))


def files_in(top: Node, notes: list[Note]) -> list[File]:
    return [File(path, node.size, node.open) for path, node in walk(top, notes)]


def _distinct(files: list[File]) -> list[File]:
    """Where a path stands twice, the latest upload keeps it."""
    counts: Counter[str] = Counter()
    found = []
    for file in sorted(files, key=lambda file: -file.order):
        counts[file.path] += 1
        number = counts[file.path]
        found.append(file.below(f"copy {number}/", file.order) if number > 1 else file)
    return found


def _without_the_course(files: list[File]) -> list[File]:
    """A kit or a copy of the course, handed in whole, also holds code that is not the student's."""
    folders = {
        file.path.removesuffix("runner.py")
        for file in files
        if f"/{file.path}".endswith("/grader/runner.py")
    }
    for root in {file.folder.removesuffix(PACKAGE) for file in files if _lies_in(file, PACKAGE)}:
        if any(file.folder == f"{root}reference" for file in files):
            folders |= {f"{root}{name}/" for name in _COURSE_FOLDERS}
    theirs = tuple(folders)
    return [f for f in files if not (f.path.startswith(theirs) or _is_lab(f) or _is_lesson(f))]


def _lies_in(file: File, folder: str) -> bool:
    return file.folder.rpartition("/")[2] == folder


def _is_lab(file: File) -> bool:
    return _lies_in(file, "labs") and file.name.endswith(
        ("_lab.py", "lab_tools.py", "table_reader.py")
    )


def _is_lesson(file: File) -> bool:
    return file.suffix not in SOURCES and "/docs/lessons/" in f"/{file.path}"


def _within_limits(sources: list[File]) -> list[File]:
    if len(sources) > MAX_SOURCE_FILES:
        raise Unreadable(f"The submission holds more than {MAX_SOURCE_FILES:,} source files.")
    if sum(f.size for f in sources if f.size <= MAX_FILE_BYTES[f.suffix]) > MAX_SOURCE_BYTES:
        raise Unreadable(f"The submission holds over {MAX_SOURCE_BYTES // MEGABYTE} MB of source.")
    return sorted(sources, key=lambda file: (file.path.count("/"), file.path))
