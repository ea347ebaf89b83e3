"""What compiling a file tells of it. Only a worker parses source, so none of this is trusted."""

from collections.abc import Callable
from typing import Any, NamedTuple

from grader.submission.files import File
from grader.worker.location import Definition, Location

_NO_WORK = ("in_text", "indented")  # such as a method that has an exercise's name


class FileSummary(NamedTuple):
    outline: tuple[Definition, ...] = ()
    bound: frozenset[str] = frozenset()  # the outline's names, imported ones and variables
    stubs: frozenset[str] = frozenset()  # those that are still stubs when the file ends
    # By name, code that stands where it does not count: the kind of failure or note, and where.
    misplaced: dict[str, tuple[str, Location]] = {}  # noqa: RUF012
    imports: tuple[str, ...] = ()  # as `imports_of` gives them
    writes: tuple[str, ...] = ()  # the modules that its `%%writefile` cells make
    problems: tuple[Any, ...] = ()  # see `worker.compiler.problem`
    # What may be right on another Python: the name that it spoils, where, and why.
    doubts: tuple[tuple[str, Location, str], ...] = ()
    barely_begun: frozenset[str] = frozenset()  # starter code with next to nothing added
    unreadable: str = ""  # why, if it is
    acts: bool = True  # whether its top level does more than import and define
    reaches_out: bool = True  # whether it looks able to change anything that is not its own

    @property
    def worked_on(self) -> set[str]:
        """With a `def` under `try`, and an answer that its stub hides."""
        hidden = (name for name, (kind, _) in self.misplaced.items() if kind not in _NO_WORK)
        return {each.name for each in self.outline if not each.is_stub} | (self.bound & {*hidden})

    @property
    def imported_words(self) -> set[str]:
        return {word for name in self.imports for word in name.split(".") if word}


Read = Callable[[File], FileSummary]
