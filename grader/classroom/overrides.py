"""`overrides.toml` in the results folder: the instructor's decisions, applied on every run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from grader.classroom.names import one_line
from grader.classroom.roster import Student
from grader.course.course import Course
from grader.course.settings import Rule, check_keys, read_toml
from grader.errors import UsageError, did_you_mean
from grader.report import Report
from grader.views.html import number

FILE_NAME = "overrides.toml"

_NUMBER: Rule = ("a number without quotes", lambda v: type(v) in (int, float) and abs(v) < 1e9)
_TEXT: Rule = ("text in quotes", lambda value: type(value) is str and bool(value.strip()))
_FILE: dict[str, Rule] = {
    "override": (
        "tables that each start with [[override]]",
        lambda value: type(value) is list and all(type(each) is dict for each in value),
    )
}
_KEYS: dict[str, Rule] = {
    "student": ("a name or an id", lambda value: type(value) in (str, int)),
    "exercise": _TEXT,
    "score": _NUMBER,
    "add": _NUMBER,
    "reason": _TEXT,
}


class Override(NamedTuple):
    exercise: str | None  # None for the total
    score: float | None
    add: float | None
    reason: str

    def out_of(self, points: Mapping[str, int]) -> int:
        return points[self.exercise] if self.exercise else sum(points.values())

    def applied_to(self, score: float | None) -> float | None:
        if self.add is None:
            return self.score
        return None if score is None else max(0, round(score + self.add, 2))

    def __str__(self) -> str:
        change = f"set to {number(self.score)}" if self.add is None else f"changed by {self.add:+g}"
        return f"{self.exercise or 'The total'} was {change}: {self.reason}"


def scores_after(
    overrides: Sequence[Override], report: Report
) -> tuple[float | None, dict[str, float | None]]:
    """The total and each exercise's score. What could not be graded has none, unless it is set."""
    scores: dict[str, float | None] = {
        result.id: None if report.refused else result.score for result in report.exercises
    }
    for override in overrides:
        if override.exercise:
            scores[override.exercise] = override.applied_to(scores[override.exercise])
    known = [score for score in scores.values() if score is not None]
    total = round(sum(known), 2) if len(known) == len(scores) else None
    for override in sorted(overrides, key=lambda each: each.add is not None):
        if not override.exercise:
            total = override.applied_to(total)
    return total, scores


def read_overrides(
    path: Path, course: Course, students: Sequence[Student], notices: list[str]
) -> dict[str, list[Override]]:
    """By student's name. Any doubt about whom or what an override means stops the run."""
    for stray in (*path.parent.glob(f"{path.name}.*"), course.root / path.name):
        if stray.exists() and stray.resolve() != path.resolve():
            notices.append(f"{stray} was not read. Overrides go in {path}.")
    if not path.exists():
        return {}
    table = read_toml(path)
    check_keys(table, _FILE, f"{path}: ")
    points = {exercise.id: course.points[exercise.id] for exercise in course.selected}
    found: dict[str, list[Override]] = {}
    for position, fields in enumerate(table.get("override", []), 1):
        try:
            override = _override(fields, course)
            name = _whom(one_line(str(fields["student"])), students)
            if override.exercise and override.exercise not in points:
                notices.append(f"{name}'s override is unused: {override.exercise} is not graded.")
                continue
            maximum = override.out_of(points)
            if not 0 <= (override.score or 0) <= maximum:
                raise UsageError(
                    f"`score` must lie between 0 and {maximum}. For a bonus, use `add`."
                )
            earlier = found.setdefault(name, [])
            if any(_conflict(override, other) for other in earlier):
                raise UsageError(f"{name}'s {override.exercise or 'total'} is overridden twice.")
            earlier.append(override)
        except UsageError as error:
            raise UsageError(f"{path}: override {position}: {error}") from None
    return found


def first_maxima(
    decided: Mapping[str, Sequence[Override]],
    points: Mapping[str, int],
    earlier: Mapping[str, int],
    notices: list[str],
) -> dict[str, int]:
    """What each set score was out of when it was first applied, for the next run's `earlier`."""
    maxima = {}
    for name, overrides in decided.items():
        for override in (each for each in overrides if each.add is None):
            now = override.out_of(points)
            key = repr((name, *override))
            maxima[key] = then = earlier.get(key, now)
            if then != now:
                notices.append(
                    f"{name}'s {override.exercise or 'total'} was set to {number(override.score)} "
                    f"of {then}, and is now out of {now}. Edit its score or reason to confirm it."
                )
    return maxima


def _conflict(one: Override, other: Override) -> bool:
    """Only changes to the total can pile up, such as a late penalty and a bonus."""
    both_set = one.add is None and other.add is None
    return one == other or (one.exercise == other.exercise and bool(one.exercise or both_set))


def _override(fields: dict[str, Any], course: Course) -> Override:
    check_keys(fields, _KEYS, "")
    for key in ("student", "reason"):
        if key not in fields:
            raise UsageError(f"`{key}` is missing.")
    if ("score" in fields) == ("add" in fields):
        raise UsageError("Give either `score` or `add`.")
    exercise = course.find_one(fields["exercise"].strip()).id if "exercise" in fields else None
    reason = one_line(fields["reason"], 2000)
    return Override(exercise, fields.get("score"), fields.get("add"), reason)


def _whom(wanted: str, students: Sequence[Student]) -> str:
    names = [s.name for s in students if wanted and wanted in (s.name, s.given_name, s.id, s.email)]
    if len(names) > 1:
        raise UsageError(f"`{wanted}` could be {' or '.join(names[:5])}. Name one.")
    if not names:
        near = did_you_mean(wanted, (student.name for student in students))
        raise UsageError(f"There is no student `{wanted}` in this class.{near}")
    return names[0]
