"""Who reads a report, and what things are called for them."""

from grader.report import one_line
from grader.worker.location import Location
from grader.workspace import Workspace


class Reader:
    """Someone who has the files, and runs the grader as `command`. Staff are offered none."""

    def __init__(self, command: str = "") -> None:
        self.command = command

    def where(self, location: Location) -> str:
        """`knn.py:12`, or `knn.ipynb, cell 3, line 2`"""
        file, cell, line = location
        if not cell:
            return one_line(file) + (f":{line}" if line else "")
        which = cell if file.lower().endswith(".ipynb") else f"at line {cell}"
        return f"{one_line(file)}, cell {which}" + (f", line {line}" if line else "")

    def file(self, name: str) -> str:
        return self.where(Location(name))

    def hint(self, exercise: str) -> str:
        """How to ask for one."""
        return f"For a hint: {self.command} hint {exercise}" if self.command else ""


STAFF = Reader()
KIT_USER = Reader("python grade.py")


def at_the_keyboard() -> Reader:
    """Whoever ran this command."""
    return Reader(Workspace.find().command)
