"""A submission's code as text, for staff to read. Patterns find its parts: nothing is parsed."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from grader.failure import Note
from grader.report import Report, escaped
from grader.submission.files import MAX_FILE_BYTES, SOURCES, File, Files, Unreadable
from grader.views.reader import STAFF
from grader.worker.location import Location
from grader.worker.notebooks import CannotRead, read_cells

MAX_CHARACTERS = 300_000  # of one submission
_MAX_SEARCHED = 50
_DEFINITION = re.compile(r"(?m)^(?:def|class) +(\w+).*(?:\n(?:[ \t#)].*)?$)*")
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from|import|%run) .*")
_TEXT = re.compile(r'"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|#.*')
_UNWRITTEN = "raise NotImplementedError"


class Listing(NamedTuple):
    """Consecutive lines of a script, or of a notebook's cell."""

    part: Location  # the script or the cell
    text: str
    first_line: int = 1

    @property
    def title(self) -> str:
        return STAFF.where(self.part)

    def lines_at(self, locations: Iterable[Location]) -> set[int]:
        return {each.line for each in locations if each.at(0) == self.part}


class Code:
    """The files that were graded, and those that a reason for review names."""

    def __init__(self, listings: Sequence[Listing] = (), is_cut: bool = False) -> None:
        self.listings = listings
        self.is_cut = is_cut
        self.definitions: dict[str, Listing] = {}
        self.rivals: list[Listing] = []
        for listing in listings:
            for name, found in definitions_in(listing):
                if name not in self.definitions or _UNWRITTEN not in found.text:
                    self.definitions[name] = found

    @classmethod
    def of(cls, files: Files, report: Report, modules: Mapping[str, Collection[str]]) -> "Code":
        """`modules` holds the names of the exercises that count."""
        by_path = {escaped(file.path): file for file in with_code(files)}
        loaded = {name: by_path[path] for name, path in report.files.items() if path in by_path}
        texts = {name: _listings(name, file) for name, file in loaded.items()}
        wanted = {name for names in modules.values() for name in names}
        places = {each.file for each in _locations_in(report)}
        graded = [
            name
            for name, file in loaded.items()
            if file.stem in modules
            or name in places
            or any(wanted.intersection(_DEFINITION.findall(each.text)) for each in texts[name])
        ] or list(loaded)
        for name in graded:  # it grows by the helpers that are imported
            imports = " ".join(line for each in texts[name] for line in _IMPORT.findall(each.text))
            words = set(re.findall(r"\w+", imports))
            graded += [
                other
                for other, file in loaded.items()
                if file.stem.partition("-")[0] in words and other not in graded
            ]
        listings = [listing for name in graded for listing in texts[name]]
        kept = _within_limit(listings)
        code = cls(kept, kept != listings)
        others = [f for f in named_in(report.review, files) if f not in map(loaded.get, graded)]
        code.rivals = _within_limit([each for f in others for each in _listings(f.path, f)])
        return code

    def as_script(self) -> str:
        """All of it as one file, with a notebook's magics and shell commands as comments."""
        parts = (f"# {listing.title}\n{listing.text}\n" for listing in self.listings)
        return re.sub(r"(?m)^(?=[%!])", "# ", "\n".join(parts))

    def around(self, name: str, locations: Sequence[Location]) -> list[Listing]:
        """The definition of `name`, and what surrounds each location outside it."""
        found = [self.definitions[name]] if name in self.definitions else []
        for location in locations:
            if any(_holds(each, location) for each in found):
                continue
            helpers = [each for each in self.definitions.values() if _holds(each, location)]
            found += helpers or [
                _near(each, line) for each in self.listings for line in each.lines_at([location])
            ]
        return found


def with_code(files: Files) -> list[File]:
    """The sources, and files such as knn.py.txt, which staff can choose to have graded."""
    renamed = [file for file in files.others if file.stem.lower().endswith(SOURCES)]
    texts = [f for f in files.others if f.suffix == ".txt" and f not in renamed]
    texts = [file for file in texts if file.size <= MAX_FILE_BYTES[".py"]][:_MAX_SEARCHED]
    texts = [file for file in texts if re.search(rb"def \w+\(", file.data_or_nothing())]
    return files.sources + [file for file in renamed if file.suffix in (".txt", ".json")] + texts


def named_in(notes: Sequence[Note], files: Files) -> list[File]:
    paths = {path for note in notes for path in note.subject}
    return [file for file in (with_code(files) if paths else ()) if file.path in paths]


def definitions_in(listing: Listing) -> Iterator[tuple[str, Listing]]:
    line, position = listing.first_line, 0
    for match in _DEFINITION.finditer(listing.text):
        line += listing.text.count("\n", position, match.start())
        position = match.start()
        yield match[1], Listing(listing.part, match[0].rstrip(), line)


def bare(text: str) -> str:
    """Code less its comments, docstrings and spaces."""
    return "".join(_TEXT.sub("", text).split())


def without_docstring(listing: Listing) -> list[Listing]:
    """A definition in two pieces, around the stub's long docstring."""
    match = re.match(r'(?s)([^"#]*?:\n)[ \t]+""".*?"""[ \t]*\n', listing.text)
    if not match:
        return [listing]
    below = listing.first_line + match[0].count("\n")
    return [
        listing._replace(text=match[1].rstrip()),
        Listing(listing.part, listing.text[match.end() :], below),
    ]


def _locations_in(report: Report) -> list[Location]:
    failures = (failure for result in report.exercises for failure in result.failures)
    return [f.location for f in failures if f.location] + [p.location for p in report.problems]


def _holds(listing: Listing, location: Location) -> bool:
    last = listing.first_line + listing.text.count("\n")
    return any(listing.first_line <= line <= last for line in listing.lines_at([location]))


def _near(listing: Listing, line: int) -> Listing:
    first = max(1, line - 4)
    return Listing(listing.part, "\n".join(listing.text.split("\n")[first - 1 : line + 3]), first)


def _within_limit(listings: Iterable[Listing]) -> list[Listing]:
    kept, room = [], MAX_CHARACTERS
    for listing in listings:
        if room > 0:
            kept.append(listing._replace(text=listing.text[:room]))
        room -= len(listing.text) + 100
    return kept


def _listings(name: str, file: File) -> list[Listing]:
    try:
        if ".ipynb" not in file.name.lower():
            return [Listing(Location(name), _tidy(file.data.decode("utf-8-sig", "replace")))]
        return [
            Listing(Location(name, number), _tidy(text))
            for number, (kind, text) in enumerate(read_cells(file.data), 1)
            if kind == "code" and text.strip()
        ]
    except (Unreadable, CannotRead):  # the report says so
        return []


def _tidy(text: str) -> str:
    text = text[: MAX_CHARACTERS + 1].encode(errors="replace").decode()
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip()
