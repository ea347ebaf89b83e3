"""A submission's code as text, for staff to read and to compare. Nothing of it is parsed here."""

import contextlib
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.course.course import Course
from grader.errors import UsageError
from grader.failure import Note
from grader.report import Report, escaped
from grader.storage import digest
from grader.submission.files import MAX_FILE_BYTES, SOURCES, File, Files
from grader.views.reader import STAFF
from grader.worker.compiler import outline
from grader.worker.location import Definition, Location, in_force
from grader.worker.notebooks import parts_of

MAX_CHARACTERS = 300_000  # of one submission
# In characters of a module's answers, without `def` lines, comments, docstrings and spaces.
# Short right functions are often the same to the letter.
LIKE_THE_SOLUTION = 200
LIKE_ANOTHER = 400

_MAX_SEARCHED = 50
_COMMENT = re.compile("#.*")


class Listing(NamedTuple):
    """Consecutive lines of a script, or of a notebook's cell."""

    part: Location  # the script or the cell
    text: str
    first_line: int = 1

    def lines_at(self, locations: Iterable[Location]) -> set[int]:
        return {each.line for each in locations if each.at(0) == self.part}


class Code(NamedTuple):
    """The files that were graded, and as `rivals` those that could have been."""

    listings: Sequence[Listing] = ()
    defined: Sequence[Definition] = ()  # those in force
    is_cut: bool = False
    rivals: Sequence[Listing] = ()

    @classmethod
    def of(cls, files: Files, report: Report) -> "Code":
        by_path = {escaped(file.path): file for file in with_code(files)}
        graded = {name: by_path[path] for name, path in report.files.items() if path in by_path}
        others = [
            f for f in named_in(report.review + report.notes, files) if f not in graded.values()
        ]
        rivals = _listings(_parts({file.path: file for file in others}))
        return cls._from(_parts(graded), report.outline)._replace(rivals=rivals)

    @classmethod
    def of_our_own(cls, paths: Iterable[Path]) -> "Code":
        files = {path.name: path.read_bytes() for path in paths}
        parts = {part: text for file in files.items() for part, text in parts_of(*file).items()}
        return cls._from(parts, [each for file in files.items() for each in outline(*file)])

    @classmethod
    def _from(cls, parts: Mapping[Location, str], defined: Sequence[Definition]) -> "Code":
        return cls(_listings(parts), [*in_force(defined).values()], _size(parts) > MAX_CHARACTERS)

    def as_script(self) -> str:
        """All of it as one file, with a notebook's magics and shell commands as comments."""
        parts = (f"# {STAFF.where(each.part)}\n{each.text}\n" for each in self.listings)
        return re.sub(r"(?m)^(?=[%!])", "# ", "\n".join(parts))

    def around(self, name: str, locations: Sequence[Location]) -> list[Listing]:
        """The definition of `name`, and what surrounds each location outside it."""
        shown = [each for each in self.defined if each.name == name]
        near: list[Listing] = []
        for location in locations:
            holders = [each for each in self.defined if each.holds(location)]
            shown += holders
            near += [] if holders else self._span(location, location.line - 4, location.line + 3)
        return [piece for each in dict.fromkeys(shown) for piece in self._pieces(each)] + near

    def answer(self, name: str) -> str:
        """What follows the signature, less comments, docstring and spaces. A stub has none."""
        definition = next((each for each in self.defined if each.name == name), None)
        pieces = self._pieces(definition) if definition and not definition.is_stub else []
        bare = "".join(_COMMENT.sub("", "\n".join(each.text for each in pieces)).split())
        return bare.partition(")")[2].partition(":")[2]

    def _pieces(self, definition: Definition) -> list[Listing]:
        """Its lines above and below the docstring, which is the stub's and long."""
        start, last = definition.location, definition.last_line
        top, bottom = definition.docstring or (last + 1, last)
        return self._span(start, start.line, top - 1) + self._span(start, bottom + 1, last)

    def _span(self, place: Location, first: int, last: int) -> list[Listing]:
        first, part = max(1, first), place.at(0)
        texts = [each.text for each in self.listings if each.part == part]
        lines = texts[0].split("\n", last)[first - 1 : last] if texts else []
        return [Listing(part, "\n".join(lines), first)] if lines else []


class Originals:
    """What staff wrote: the solutions and the stubs of the exercises that count."""

    def __init__(self, course: Course) -> None:
        modules: dict[str, list[str]] = {}
        for exercise in course.selected:
            modules.setdefault(exercise.module, []).append(exercise.name)
        stubs = {}
        for module in modules:
            with contextlib.suppress(UsageError):  # a course can be graded without stubs
                stubs[module] = course.stub_file(module)
        self.stubs = Code.of_our_own(stubs.values())
        self._answers: dict[str, dict[str, tuple[str, str]]] = {}  # as given, and as solved
        for module, names in modules.items():
            solved = Code.of_our_own(filter(None, [course.solutions.get(module)]))
            self._answers[module] = {n: (self.stubs.answer(n), solved.answer(n)) for n in names}

    def compare(self, code: Code) -> tuple[list[Note], dict[str, str]]:
        """Notes on copied solutions, and by module a digest of answers long enough to compare."""
        notes, digests = [], {}
        for module, ours in self._answers.items():
            own = {n: text for n in ours if (text := code.answer(n)) not in ("", ours[n][0])}
            same = [name for name, text in own.items() if text == ours[name][1]]
            is_most = 2 * len(same) > len(own)
            added = {name: len(own[name]) - len(ours[name][0]) for name in own}  # to starter code
            if is_most and sum(added[name] for name in same) >= LIKE_THE_SOLUTION:
                notes.append(Note("solutions_code", (module, *same)))
            elif sum(added.values()) >= LIKE_ANOTHER:
                digests[module] = digest(ascii(own))
        return notes, digests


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


def _parts(files: Mapping[str, File]) -> dict[Location, str]:
    parts = {}
    for name, file in files.items():
        kind = ".ipynb" if ".ipynb" in file.name.lower() else ".py"  # also of a renamed file
        for part, text in parts_of(kind, file.data_or_nothing()).items():
            parts[part._replace(file=name)] = text
    return parts


def _size(parts: Mapping[Location, str]) -> int:
    return sum(len(text) + 100 for text in parts.values())


def _listings(parts: Mapping[Location, str]) -> list[Listing]:
    kept, room = [], MAX_CHARACTERS
    for part, text in parts.items():
        if room > 0 and text.strip():
            text = text[:room].encode(errors="replace").decode()
            kept.append(Listing(part, text.replace("\r\n", "\n").replace("\r", "\n").rstrip()))
        room -= len(text) + 100
    return kept
