"""The one result of grading a submission. Every command and format is a view of it."""

import json
from collections.abc import Mapping, Sequence
from enum import EnumType
from types import UnionType
from typing import Any, Literal, NamedTuple, get_args, get_origin

from grader import migration
from grader.failure import Failure, Kind, Note, Problem
from grader.storage import require_format
from grader.worker.location import Definition

FORMAT = 2
MAIN_PERCENT = 60

Status = Literal["passed", "failed", "todo", "error"]


def escaped(text: str, limit: int = 2000) -> str:
    """Students' text, capped, with every control character but the newline spelt out."""
    text = text if len(text) <= limit else f"{text[:limit]}... (cut)"
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def one_line(text: str, limit: int = 300) -> str:
    return escaped(text.replace("\t", "    ").replace("\n", " "), limit)


class Result(NamedTuple):
    id: str
    status: Status
    max_score: int
    cases: int = 0
    checks: dict[str, bool] = {}  # noqa: RUF012  (whether each passed; the main check first)
    failures: list[Failure] = []  # noqa: RUF012
    notes: list[Note] = []  # noqa: RUF012
    blocked_by: list[str] = []  # noqa: RUF012  (broken earlier exercises that its failures go through)
    credited: bool = False  # whether its points come from a run with substitutes for those
    partial_share: float = 0.0  # of the points, for an answer that fails the main check
    file: str = ""  # that it was graded from, as locations call it

    @property
    def score(self) -> int | None:
        """The main check earns 60%. The others share the rest, and count only with it."""
        if self.status != "failed":
            return {"passed": self.max_score, "todo": 0, "error": None}[self.status]
        main, *others = self.checks.values() or [False]
        if not main or not self.max_score:
            return int(self.max_score * self.partial_share + 1e-9)
        for_main = -(-self.max_score * MAIN_PERCENT // 100)  # rounded up
        for_others = (self.max_score - for_main) * sum(others) // len(others)
        return min(for_main + for_others, self.max_score - 1)

    @property
    def is_usable(self) -> bool:
        """Whether it is right on ordinary inputs."""
        return self.status == "passed" or next(iter(self.checks.values()), False)

    @property
    def module(self) -> str:
        return self.id.partition(".")[0]

    @property
    def name(self) -> str:
        return self.id.partition(".")[2]

    @property
    def where(self) -> str:
        """The file in which to work on it."""
        return self.file or f"{self.module}.py"

    def redacted(self) -> "Result":
        """With only the check's name left of each secret failure."""
        return self._replace(
            failures=[
                Failure(Kind.SECRET, self.name, each.check, secret=True) if each.secret else each
                for each in self.failures
            ]
        )


class Report(NamedTuple):
    exercises: list[Result]
    isolated: bool = False
    guards: list[str] = []  # noqa: RUF012
    prerequisite_credit: bool = False  # whether it was available
    files: dict[str, str] = {}  # noqa: RUF012  (a location's file: its path in the submission)
    problems: list[Problem] = []  # noqa: RUF012
    notes: list[Note] = []  # noqa: RUF012
    refused: str | None = None  # why the submission could not be read at all
    review: list[Note] = []  # noqa: RUF012  (why the score may come from a file, not from the code)
    version: str = ""  # of the grader that wrote it
    outline: list[Definition] = []  # noqa: RUF012  (what those files define, and where)

    @property
    def score(self) -> int | None:
        scores = [result.score for result in self.exercises]
        return None if None in scores else sum(score or 0 for score in scores)

    @property
    def max_score(self) -> int:
        return sum(result.max_score for result in self.exercises)

    @property
    def exit_code(self) -> int:
        statuses = {result.status for result in self.exercises}
        return 2 if "error" in statuses else 0 if statuses <= {"passed"} else 1

    def redacted(self) -> "Report":
        return self._replace(exercises=[result.redacted() for result in self.exercises])

    def rescored(self, points: Mapping[str, int]) -> "Report":
        """Only the exercises in `points`, each worth that much. No code has to run again."""
        kept = [r._replace(max_score=points[r.id]) for r in self.exercises if r.id in points]
        return self._replace(exercises=kept)

    def scored_unlike(self, earlier: "Report") -> list[str]:
        """The exercises that had another score there."""
        scores = {each.id: each.score for each in earlier.exercises if each.score is not None}
        return [r.id for r in self.exercises if scores.get(r.id, r.score) != r.score]

    def to_dict(self) -> dict[str, Any]:
        """The stored form. What scripts read is `views/json.py`."""
        stored: dict[str, Any] = {"format": FORMAT} | as_data(self)
        return stored

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False)

    @classmethod
    def from_dict(cls, data: dict[str, Any], what: object = "The report") -> "Report":
        if data.get("format") == 1:
            data = migration.report(data)
        require_format(data.get("format"), FORMAT, what)
        report: Report = from_data(cls, data)
        return report


def as_data(value: Any) -> Any:
    """Records as objects, less the fields that have their defaults."""
    if type(value) is list:
        return [as_data(item) for item in value]
    if not hasattr(value, "_fields"):
        return value
    fields = zip(value._fields, value)
    return {k: as_data(v) for k, v in fields if v != value._field_defaults.get(k, ...)}


def from_data(kind: Any, data: Any) -> Any:
    origin = get_origin(kind)
    if data is None:
        return None
    if origin is UnionType:  # with None
        return from_data(get_args(kind)[0], data)
    if origin in (list, tuple, Sequence):
        items = [from_data(get_args(kind)[0], item) for item in data]
        return tuple(items) if origin is tuple else items
    if hasattr(kind, "_fields"):
        types = kind.__annotations__
        return kind(**{k: from_data(types[k], v) for k, v in data.items() if k in types})
    return kind(data) if isinstance(kind, EnumType) else data
