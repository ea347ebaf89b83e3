"""Notes on code that cannot be so alike by chance. They change no score."""

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.classroom.code import Code, Listing, bare, definitions_in
from grader.course.course import Course
from grader.errors import UsageError
from grader.storage import digest
from grader.worker.location import Location

# In characters of a module's answers, without `def` lines, comments, docstrings and spaces.
# Short right functions are often the same to the letter.
LIKE_THE_SOLUTION = 200
LIKE_ANOTHER = 400


class Originals:
    """What staff wrote: the solutions and the stubs of the exercises that count."""

    def __init__(self, course: Course, modules: Mapping[str, Sequence[str]]) -> None:
        self._modules = modules
        stubs = {}
        for module in modules:
            with contextlib.suppress(UsageError):  # a course can be graded without stubs
                stubs[module] = _read(course.stub_file(module))
        self.stubs = Code(list(stubs.values()))
        self._stubs = {module: _bodies(listing) for module, listing in stubs.items()}
        self._solutions = {
            module: _bodies(_read(path))
            for module, path in course.solutions.items()
            if module in modules
        }

    def compare(self, code: Code) -> tuple[list[str], dict[str, str]]:
        """Notes on copied solutions, and by module a digest of answers long enough to compare."""
        notes, digests = [], {}
        for module, names in self._modules.items():
            stubs, solutions = self._stubs.get(module, {}), self._solutions.get(module, {})
            bodies = {n: _body(code.definitions[n]) for n in names if n in code.definitions}
            own = {name: body for name, body in bodies.items() if body != stubs.get(name)}
            own = {name: body for name, body in own.items() if "NotImplementedError" not in body}
            same = [name for name, body in own.items() if body == solutions.get(name)]
            is_most = 2 * len(same) > len(own)
            if is_most and sum(len(own[name]) for name in same) >= LIKE_THE_SOLUTION:
                notes.append(f"In {module}, this is the solutions' own code: {', '.join(same)}.")
            elif sum(map(len, own.values())) >= LIKE_ANOTHER:
                digests[module] = digest(ascii(own))
        return notes, digests


def _read(path: Path) -> Listing:
    return Listing(Location(path.name), path.read_text("utf-8-sig", "replace"))


def _bodies(listing: Listing) -> dict[str, str]:
    return {name: _body(found) for name, found in definitions_in(listing)}


def _body(definition: Listing) -> str:
    """What follows the signature, which is the stub's."""
    after_parameters = bare(definition.text).partition(")")[2]
    return after_parameters.partition(":")[2]
