"""`overrides.toml` in the results folder: the staff's decisions, applied on every run."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from grader.classroom.code import with_code
from grader.classroom.groups import scope_of
from grader.classroom.names import one_line
from grader.classroom.results import Results
from grader.classroom.roster import Student
from grader.course.course import Course
from grader.course.settings import read_toml
from grader.errors import UsageError, did_you_mean
from grader.storage import digest
from grader.submission.files import Files

FILE_NAME = "overrides.toml"


class Override(NamedTuple):
    exercise: str | None  # None for the total
    score: float | None
    add: float | None
    reason: str

    def out_of(self, points: Mapping[str, int]) -> int:
        return points[self.exercise] if self.exercise else sum(points.values())

    def applied_to(self, score: float | None) -> float | None:
        if self.score is not None:
            return self.score
        return None if score is None else max(0, round(score + (self.add or 0), 2))

    @property
    def changes_score(self) -> bool:
        return (self.score, self.add) != (None, None)


class DecisionLine(NamedTuple):
    """One decision as the file has it. An `accept`, `use` or `row` has one field."""

    kind: str
    fields: dict[str, Any]
    owner: str = ""  # the student, group or file that it is about, if that is known
    override: Override | None = None


class Decisions(NamedTuple):
    overrides: dict[str, list[Override]]  # by student's name
    groups: dict[str, Override]  # by group's id; the exercise is filled in for each member
    rows: dict[str, list[str]]  # by student's name: the ids of rows in the gradebook
    tokens: set[str]  # of the `accept` and `use` lines
    lines: list[DecisionLine]

    def chosen_files(self, students: Sequence[Student], files: Files, work: str) -> list[str]:
        return [
            file.path
            for file in (with_code(files) if self.tokens else ())
            if any(token(s.identity, work, "use", file.path) in self.tokens for s in students)
        ]


def token(identity: str, work: str, *subject: object) -> str:
    """Names a decision about this very work, so that it lapses when the work changes."""
    return digest(ascii((identity, work, *subject)), 10)


def names_in(course: Course) -> dict[str, str | None]:
    """Each way to name just one exercise, with its id. A written question has none."""
    found: dict[str, str | None] = {}
    names = (name for each in course.exercises.values() for name in each.names)
    for name in dict.fromkeys((*names, *course.table.get("homeworks", ()))):
        with contextlib.suppress(UsageError):
            found[name] = course.find_one(name).id
    return found | dict.fromkeys(course.settings.manual)


def read_table(results: Results) -> dict[str, Any]:
    path = results.folder / FILE_NAME
    return checked(read_toml(path), path) if path.exists() else {}


def strays(results: Results, course: Course) -> Iterator[str]:
    path = results.folder / FILE_NAME
    for stray in (*path.parent.glob(f"{path.name}.*"), course.root / path.name):
        if stray.exists() and stray.resolve() != path.resolve():
            yield f"{stray} was not read. Overrides go in {path}."


def decisions_in(
    table: Mapping[str, Any],
    results: Results,
    names: Mapping[str, str | None],
    points: Mapping[str, int],
    students: Sequence[Student],
    notices: list[str],
) -> Decisions:
    """Any doubt about whom or what a decision means stops the run."""
    path = results.folder / FILE_NAME
    # The names and codes that these results once used, each with what it now is.
    aliases: Mapping[str, str] = results.facts.get("aliases", {})

    known = {student.name for student in students}
    others = {each for s in students for each in (s.given_name, s.id, s.email) if each != s.name}

    def named(wanted: object) -> str:
        name = aliases.get(str(wanted), str(wanted))
        return name if name in known and name not in others else whom(name, students)

    decisions = Decisions({}, {}, {}, set(), [])
    # A line may be pasted anywhere, and TOML gives it to the table above it.
    for fields in (table, *table.get("override", []), *table.get("group", [])):
        with _naming(path):
            for kind in ("accept", "use"):
                for code, text in fields.get(kind, {}).items():
                    decisions.tokens.add(aliases.get(code, code))
                    decisions.lines.append(DecisionLine(kind, {code: text}))
            for wanted, value in fields.get("row", {}).items():
                if (name := named(wanted)) in decisions.rows:
                    raise UsageError(f"{name}'s row is named twice.")
                ids = value if type(value) is list else [value]
                decisions.rows[name] = [one_line(str(each)) for each in ids]
                decisions.lines.append(DecisionLine("row", {wanted: value}, name))
    for position, fields in enumerate(table.get("override", []), 1):
        with _naming(f"{path}: override {position}"):
            override = _override(fields, names)
            name = named(fields["student"])
            decisions.lines.append(DecisionLine("override", own_fields(fields), name, override))
            if override.exercise and override.exercise not in points:
                notices.append(f"{name}'s override is unused: {override.exercise} is not graded.")
                continue
            _check_range(override, override.out_of(points))
            earlier = decisions.overrides.setdefault(name, [])
            if any(_conflict(override, other) for other in earlier):
                raise UsageError(f"{name}'s {override.exercise or 'total'} is overridden twice.")
            earlier.append(override)
    for position, fields in enumerate(table.get("group", []), 1):
        with _naming(f"{path}: group {position}"):
            _add_group(decisions, fields, points)
    return decisions


def first_maxima(
    decisions: Decisions,
    students: Sequence[Student],
    points: Mapping[str, int],
    earlier: Mapping[str, int],
) -> dict[str, int]:
    """What each set score was out of when it was first applied, for the next run's `earlier`."""
    entries = [
        (student.identity, each)
        for student in students
        for each in decisions.overrides.get(student.name, ())
    ]
    entries += (
        (group, each._replace(exercise=exercise))
        for group, each in decisions.groups.items()
        for exercise in _reached(group, points)
    )
    now = {key_of(owner, e): e.out_of(points) for owner, e in entries if e.score is not None}
    return {key: earlier.get(key, maximum) for key, maximum in now.items()}


def key_of(owner: str, override: Override) -> str:
    """`owner` is a student's identity or a group's id. An edited entry is a new decision."""
    return repr((owner, *override))


def whom(wanted: str, students: Sequence[Student]) -> str:
    """The name of the student with this name, id or email."""
    wanted = one_line(wanted)
    names = [s.name for s in students if wanted and wanted in (s.name, s.given_name, s.id, s.email)]
    if len(names) > 1:
        raise UsageError(f"`{wanted}` could be {' or '.join(names[:5])}. Name one.")
    if not names:
        near = did_you_mean(wanted, (student.name for student in students))
        raise UsageError(f"There is no student `{wanted}` in this class.{near}")
    return names[0]


def own_fields(entry: Mapping[str, Any]) -> dict[str, Any]:
    """Without the lines that happen to stand below it."""
    return {key: value for key, value in entry.items() if key not in ("accept", "use", "row")}


def checked(found: dict[str, Any], path: Path) -> dict[str, Any]:
    from grader.course.staff.schema import require_valid, table, table_of, value

    text = value("string", "text in quotes", pattern=r"\S")
    points = value("number", "a number without quotes", minimum=-1e9, maximum=1e9)
    one_id = value(["string", "integer"], "a name or an id")
    ids = value(["string", "integer", "array"], "an id, or a list of ids", items=one_id)
    line = "a line as `grader grade` prints it"
    lines = {
        "accept": table_of(text, line),
        "use": table_of(text, line),
        "row": table_of(ids, line),
    }
    shared = {"score": points, "add": points, **lines}
    comment = text | {"description": "your comment, written between the quotes"}
    entries = {
        "override": table(
            {"student": one_id, "exercise": text, "reason": text, **shared}, required=["student"]
        ),
        "group": table({"id": text, "comment": comment, **shared}, required=["id", "comment"]),
    }
    lists = {
        name: value("array", f"tables that each start with [[{name}]]", items=each)
        for name, each in entries.items()
    }
    require_valid(found, table(lists | lines), path)
    return found


@contextlib.contextmanager
def _naming(place: object) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{place}: {error}") from None


def _add_group(decisions: Decisions, fields: dict[str, Any], points: Mapping[str, int]) -> None:
    if "score" in fields and "add" in fields:
        raise UsageError("Give either `score` or `add`.")
    group = fields["id"].strip()
    if group in decisions.groups:
        raise UsageError(f"`{one_line(group)}` has two entries.")
    comment = one_line(fields["comment"], 2000)
    decisions.groups[group] = entry = Override(
        None, fields.get("score"), fields.get("add"), comment
    )
    decisions.lines.append(DecisionLine("group", own_fields(fields), group, entry))
    for exercise in _reached(group, points):
        _check_range(entry._replace(exercise=exercise), points[exercise])


def _reached(group: str, points: Mapping[str, int]) -> list[str]:
    return [each for each in points if scope_of(group) in (each, each.rpartition(".")[0])]


def _check_range(override: Override, maximum: int) -> None:
    if not 0 <= (override.score or 0) <= maximum:
        raise UsageError(
            f"`score` must lie between 0 and {maximum}. For a bonus, use `add` on the total."
        )


def _conflict(one: Override, other: Override) -> bool:
    """Only changes to the total can pile up, such as a penalty and a bonus."""
    both_set = one.add is None and other.add is None
    return one == other or (one.exercise == other.exercise and bool(one.exercise or both_set))


def _override(fields: dict[str, Any], names: Mapping[str, str | None]) -> Override:
    name = fields["exercise"].strip() if "exercise" in fields else None
    if name and name not in names:
        raise UsageError(f"`{name}` is not one exercise or question.{did_you_mean(name, names)}")
    is_written = name and not names[name]
    exercise = name and (names[name] or name)
    if (needed := "score" if is_written else "reason") not in fields:
        raise UsageError(f"`{needed}` is missing.")
    if ("score" in fields) == ("add" in fields):
        raise UsageError("Give either `score` or `add`.")
    reason = one_line(fields.get("reason", ""), 2000)
    return Override(exercise, fields.get("score"), fields.get("add"), reason)
