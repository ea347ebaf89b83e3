"""What went wrong with a student's code, as facts. The views make the sentences."""

from enum import StrEnum
from typing import Any, NamedTuple

from grader.worker.location import Location


class Kind(StrEnum):
    """Beside each is what a failure's `detail` then holds."""

    # The exercise was called.
    WRONG = "wrong"
    RAISED = "raised"  # the exception's name
    NOT_RAISED = "not_raised"  # the name of the exception that was expected
    INCONSISTENT = "inconsistent"  # each answer is allowed, but together they break a law
    CHANGED = "changed"  # the argument
    STOPPED = "stopped"  # what ended the worker
    SECRET = "secret"  # one of the above, on a case that the reader may not see
    # It could not be called, for a reason of its own.
    MISSING = "missing"  # a name in the file that looks like it
    IN_TEXT = "in_text"  # its code is in a notebook's text cell
    INDENTED = "indented"  # its definition lies inside something else
    UNDEFINED = "undefined"  # its definition is the failure's `problem`
    # Nothing in its module could be called.
    NO_FILE = "no_file"  # the name of a file that looks like it
    UNLOADABLE = "unloadable"
    UNREADABLE = "unreadable"  # why the upload cannot be read
    # It was not graded.
    LATE = "late"
    FAULT = "fault"  # the grader's own error
    # An earlier release stored it, as words.
    WORDED = "worded"  # the headline

    @property
    def is_about_file(self) -> bool:
        return self in (Kind.NO_FILE, Kind.UNLOADABLE, Kind.UNREADABLE)


class Problem(NamedTuple):
    """A top-level statement that did not compile or did not run."""

    location: Location
    cause: str  # Python's own message, where there is one
    inside: Location | None = None  # where it raised, if that was in a function that it called
    module: str = ""  # the one that it could not import


class Note(NamedTuple):
    """Something to tell beside the failures. `views/sentences.py` lists the kinds."""

    kind: str
    subject: tuple[str, ...] = ()  # the exercises, files or numbers that it is about
    location: Location | None = None
    detail: str = ""  # words that came with it, such as an error's; no code reads them


class Mark(NamedTuple):
    """A line of the student's code, in three pieces, of which the middle one is underlined."""

    location: Location
    before: str
    marked: str
    after: str
    note: str = ""


class Line(NamedTuple):
    location: Location
    text: str


class TraceRow(NamedTuple):
    """The variables that were given a value since the row above. `line` is 0 for a gap."""

    line: int
    values: dict[str, str]


class Stage(NamedTuple):
    """One line of the working, and where the student's code was seen to have its values."""

    stage: str
    values: Any  # a number or a string, or lists of them
    found: Location | None = None
    variable: str = ""  # empty where a function returns them
    shape: list[int] = []  # noqa: RUF012  (the variable's, if it has more dimensions than these)


class Failure(NamedTuple):
    """One failed check. Its texts are shown as they are, and no code reads them."""

    kind: Kind
    subject: str  # what was called, such as `KNNClassifier.fit`, or the file if it is about one
    check: str = ""  # empty if the exercise could not be called
    detail: str = ""
    call: str | None = None  # complete, and ready to paste
    expected: str | None = None
    got: str | None = None
    location: Location | None = None
    source: str | None = None  # the student's line at that location
    problem: Problem | None = None  # the broken statement that should have defined `missing`
    missing: str = ""  # a name, or a module, that the code wants and does not find
    mistake: str = ""  # the id of the listed mistake or symptom that the answers match
    diagnosis: str | None = None
    printed: str | None = None
    secret: bool = False  # whether it comes from a secret case
    fingerprint: str | None = None  # equal for submissions that give the same wrong answers
    curves: dict[str, Any] | None = None  # axes, expected and got, for an exercise with a curve
    clue: str | None = None  # with no diagnosis: what the wrong answers have in common
    places: list[Location] = []  # noqa: RUF012  (where one small change passes; best first)
    only_when: str | None = None  # the kind of input that the failures are confined to
    trace: list[TraceRow] | None = None  # the variables, step by step, on the call that is shown
    marks: list[Mark] = []  # noqa: RUF012  (what to underline: the best place, or a trap)
    listing: list[list[Line]] = []  # noqa: RUF012  (the whole function, and any marked helper)
    working: list[Stage] | None = None  # the way to the expected answer, on the call that is shown

    @property
    def needs_trace(self) -> bool:
        """Whether nothing better than the trace was found."""
        return bool(self.trace) and not (
            self.diagnosis or self.problem or self.marks or self.only_when or self.needs_working
        )

    @property
    def needs_working(self) -> bool:
        """An exception comes first, unless all that is known is how far the code got."""
        if self.kind is not Kind.RAISED:
            return bool(self.working)
        is_explained = self.diagnosis or self.problem or self.marks
        return not is_explained and any(stage.found for stage in self.working or ())

    @property
    def traced_names(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.trace or () for name in row.values))
