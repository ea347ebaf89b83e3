"""Who reads a report, and what things are called for them."""

from collections.abc import Sequence

from grader.report import Report, one_line
from grader.worker.location import Location
from grader.workspace import KIT_COMMAND

UNSAVED = "this notebook.ipynb"  # the file that stands for the cells which a kernel has run


class Reader:
    """Someone who has the files, and runs the grader as `command`. Staff are offered none."""

    def __init__(self, command: str = "", last_lab: str = "") -> None:
        self.command = command
        self.last_lab = last_lab  # the module whose lab follows the exercises that are graded
        self.wants_all = False  # whether long calls are printed whole

    def of(self, report: Report) -> "Reader":
        """A student who handed in nothing but notebooks is spoken to as a notebook's user."""
        if not (self.command and report.files and all(map(_is_notebook, report.files))):
            return self
        user = NotebookUser()
        vars(user).update(vars(self))
        return user

    def where(self, location: Location) -> str:
        """`knn.py:12`, or `knn.ipynb, cell 3, line 2`"""
        file, cell, line = location
        if not cell:
            return one_line(file) + (f":{line}" if line else "")
        which = cell if _is_notebook(file) else f"at line {cell}"
        return f"{one_line(file)}, cell {which}" + (f", line {line}" if line else "")

    def beside_code(self, location: Location) -> str:
        """The place of a line that is itself shown."""
        return self.where(location)

    def file(self, name: str) -> str:
        return self.where(Location(name))

    def wanted(self, script: str) -> str:
        """The file that this reader would hand in for a module's script."""
        return script

    def hint(self, exercise: str) -> str:
        """How to ask for one."""
        return f"For a hint: {self.command} hint {exercise}" if self.command else ""

    def whole_call(self, exercise: str) -> str:
        return f"{self.command or 'grader'} check --only {exercise} --full"


class NotebookUser(Reader):
    """Knows each cell that has been run by the number that stands beside it."""

    def __init__(self, numbers: Sequence[int] = (), has_hint: bool = False) -> None:
        super().__init__()
        self._numbers, self._has_hint = numbers, has_hint

    def where(self, location: Location) -> str:
        if location.file.removeprefix("notebooks/") != UNSAVED:
            return super().where(location)
        is_cell = 0 < location.cell <= len(self._numbers)
        part = f"cell [{self._numbers[location.cell - 1]}]" if is_cell else "This notebook"
        return part + (f", line {location.line}" if location.line else "")

    def beside_code(self, location: Location) -> str:
        """JupyterLab shows no line numbers."""
        return self.where(location.at(0) if self._numbers else location)

    def wanted(self, script: str) -> str:
        return f"{script.removesuffix('.py')}.ipynb" if script.endswith(".py") else script

    def hint(self, exercise: str) -> str:
        before = "" if self._has_hint else "from grader import hint; "
        return f'For a hint, run `{before}hint("{exercise}")`.'

    def whole_call(self, exercise: str) -> str:
        return f'check("{exercise}", full=True)'


def _is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


STAFF = Reader()
KIT_USER = Reader(KIT_COMMAND)
