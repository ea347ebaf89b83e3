"""One failed check, as a student reads it."""

from typing import Any, NamedTuple, TypedDict


class Mark(TypedDict):
    """A line of the student's code, in three pieces, of which the middle one is underlined."""

    location: str
    before: str
    marked: str
    after: str
    note: str


class Line(TypedDict):
    location: str
    number: int
    text: str


class TraceRow(TypedDict):
    """The variables that were given a value since the row above. `line` is 0 for a gap."""

    line: int
    values: dict[str, str]


class Failure(NamedTuple):
    check: str
    summary: str  # a headline that stands alone
    call: str | None = None  # complete, and ready to paste
    expected: str | None = None
    got: str | None = None
    location: str | None = None  # `knn.py:12`, or `knn.ipynb, cell 3, line 2`
    source: str | None = None  # the student's line at that location
    diagnosis: str | None = None
    printed: str | None = None
    secret: bool = False  # whether it comes from a secret case
    fingerprint: str | None = None  # equal for submissions that give the same wrong answers
    curves: dict[str, Any] | None = None  # axes, expected and got, for an exercise with a curve
    clue: str | None = None  # with no diagnosis: what the wrong answers have in common
    places: list[str] = []  # noqa: RUF012  (where one small change passes; best first, at most 3)
    only_when: str | None = None  # the kind of input that the failures are confined to
    trace: list[TraceRow] | None = None  # the variables, step by step, on the call that is shown
    marks: list[Mark] = []  # noqa: RUF012  (what to underline: the best place, or a trap)
    listing: list[list[Line]] = []  # noqa: RUF012  (the whole function, and any marked helper)

    @property
    def advice(self) -> str | None:
        """The one piece of advice that is shown: the strongest that there is."""
        return self.diagnosis or self.only_when or self.clue

    @property
    def needs_trace(self) -> bool:
        """Whether nothing better than the trace was found."""
        return bool(self.trace) and not (self.diagnosis or self.marks or self.only_when)

    @property
    def unmarked_source(self) -> str | None:
        """The line at `location`, unless an underlined line says more."""
        is_marked = any(mark["location"] == self.location for mark in self.marks)
        has_raised = (self.got or "").startswith(("raised ", "no answer"))
        return None if is_marked or (self.marks and not has_raised) else self.source

    @property
    def traced_names(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.trace or () for name in row["values"]))
