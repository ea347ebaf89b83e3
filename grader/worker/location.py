"""Places in a student's code: a line, a definition, and the way there from a running frame."""

from collections.abc import Iterable
from types import FrameType
from typing import NamedTuple

# Student code is compiled under file names that start with this, which tells its frames from ours.
_STUDENT_PREFIX = "submission/"


class Location(NamedTuple):
    file: str  # its name, or its path if two files share the name
    cell: int = 0  # counted from 1; in a notebook's export, the line that holds the cell
    line: int = 0  # counted from 1, within the cell if there is one

    @classmethod
    def received(cls, data: object) -> "Location | None":
        """From a worker's reply or from JSON, which may hold anything."""
        match data:
            case [str(file), int(cell), int(line)] if 0 <= cell < 10**9 and 0 <= line < 10**9:
                return cls(file[:300], cell, line)
        return None

    @classmethod
    def in_code(cls, code_name: str, line: int | None) -> "Location":
        cell, _, file = code_name.removeprefix(_STUDENT_PREFIX).partition("/")
        return cls(file, int(cell[:9]) if cell.isdecimal() else 0, line or 0)

    @classmethod
    def of_frame(cls, frame: FrameType) -> "Location":
        return cls.in_code(frame.f_code.co_filename, frame.f_lineno)

    @property
    def code_name(self) -> str:
        """The file name that the code of this script or cell is compiled under."""
        return f"{_STUDENT_PREFIX}{self.cell}/{self.file}"

    def at(self, line: int) -> "Location":
        return Location(self.file, self.cell, line)


class Definition(NamedTuple):
    """A top-level function or class, also one that does not compile. An outline lists them."""

    name: str
    location: Location  # of its first line
    last_line: int
    docstring: tuple[int, ...] = ()  # the first and last line, if it stands on lines of its own
    is_stub: bool = False

    def holds(self, location: Location) -> bool:
        is_same_part = location.at(0) == self.location.at(0)
        return is_same_part and self.location.line <= location.line <= self.last_line


def in_force(outline: Iterable[Definition]) -> dict[str, Definition]:
    """The last definition of each name. A stub does not undo the work above it."""
    found: dict[str, Definition] = {}
    for each in outline:
        if not each.is_stub or found.get(each.name, each).is_stub:
            found[each.name] = each
    return found


def is_students(code_name: str) -> bool:
    return code_name.startswith(_STUDENT_PREFIX)


def student_stack(frame: FrameType | None) -> list[FrameType]:
    """The student's own frames, from this one outwards."""
    stack = []
    while frame:
        if is_students(frame.f_code.co_filename):
            stack.append(frame)
        frame = frame.f_back
    return stack


def innermost(stack: list[FrameType]) -> Location | None:
    return Location.of_frame(stack[0]) if stack else None
