"""Turn a Canvas or Moodle export into the file to import: this homework's new grades alone.

Both systems take every cell of an import as the truth, so a cell that was merely copied from the
export would undo whatever was entered since.
"""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from grader.classroom.export import IDENTITY, MODIFIED, NAME, Export, title_of, value_of
from grader.classroom.matching import Match, Matcher
from grader.classroom.names import one_line
from grader.classroom.roster import Student
from grader.errors import UsageError, did_you_mean
from grader.storage import write_atomically
from grader.wording import number, some_of

_ASSIGNMENT = re.compile(r"(?!course total)(?:assignment: )?(.*) \((?:\d+|real)\)")
_LEFT_ALONE = {"EX": "excused", "N/A": "not assigned"}
# Canvas refuses a file without its leading columns, and Moodle one without the grade's date.
_KEPT = {*IDENTITY, *NAME, "integration id", "root account", "section"}
_KEPT |= {"maximum grade", MODIFIED}


class Standing(NamedTuple):
    """What the gradebook says of one submission."""

    match: Match = Match()
    late: bool | None = None
    note: str = ""
    full_name: str = ""


class Dates:
    """When each grade last changed here.

    Moodle skips a row that is older than its own last change of that grade. So a second import
    leaves alone what was changed there by hand, and still brings in what was never imported.
    """

    def __init__(self, record: Mapping[str, Sequence[str]], since: datetime | None) -> None:
        self.record = dict(record)  # by column and row: the grade, and its date
        self._since = since and since.astimezone(UTC)
        # Later than every earlier run, even within one second or after the clock was set back.
        after = (datetime.fromisoformat(date) + timedelta(seconds=1) for _, date in record.values())
        self._now = max([datetime.now(UTC), *after]).isoformat(timespec="seconds")

    def of(self, cell: str, grade: str) -> str:
        if self.record.get(cell, [None])[0] != grade:
            self.record[cell] = (grade, self._now)
        return self.record[cell][1]

    def is_wanted(self, date: str) -> bool:
        return not self._since or datetime.fromisoformat(date) > self._since

    def __str__(self) -> str:
        latest = max((date for _, date in self.record.values()), default=None)
        held = "every final grade"
        if self._since:
            held = f"only the grades that changed after {self._since.isoformat()}"
        advice = f" Once it is imported, --since {latest} gives just the later changes."
        return f"It holds {held}.{advice if latest else ''}"


class Gradebook:
    """Read and checked before any grading starts."""

    def __init__(
        self, path: Path, max_score: int, column: str | None, homework: str | None, scale: bool
    ) -> None:
        self.export = export = Export(path, column)
        self._column = self._find_column(column, homework)
        self.title = export.header.cell(self._column)
        self._options = {"column": self.title, "scale": scale}
        self.matcher = Matcher(export)
        self._rows = {each.line: each for each in export.body if each.line in self.matcher.labels}
        for record in self._rows.values():
            if any(record.cells[len(export.titles) :]):
                raise UsageError(f"{path}, line {record.line}, has more cells than the header.")
        maxima = [record.cell(self._column) for record in export.points]
        if "maximum grade" in export.titles:
            maxima = [export.field(record, "maximum grade") for record in self._rows.values()]
        self._maximum = self._find_maximum(set(maxima) - {""}, max_score, scale)
        self._factor = self._maximum / max_score if self._maximum and max_score else 1
        self._mark = export.decimal_mark(maxima)

    def keep_in(self, folder: Path) -> dict[str, Any]:
        """Copy the export to `folder`, for later runs. Returns what they need to read it."""
        write_atomically(folder / "gradebook-export.csv", self.export.text, mode=0o600)
        return {"file": "gradebook-export.csv", **self._options}

    def standings(
        self, students: Sequence[Student], chosen: Mapping[str, Sequence[str]]
    ) -> dict[str, Standing]:
        return {
            name: self._standing(match)._replace(full_name=self.matcher.full_name(match))
            for name, match in self.matcher.match(students, chosen).items()
        }

    def for_import(
        self,
        standings: Mapping[str, Standing],
        scores: Mapping[str, float],
        dates: Dates,
        notices: list[str],
    ) -> str:
        """`scores` holds the final scores, by student. Nobody else gets a row."""
        export, labels = self.export, self.matcher.labels
        grades = {line: s for name, s in scores.items() for line in standings[name].match.lines}
        kept = [i for i, title in enumerate(export.titles) if title in _KEPT or i == self._column]
        rows = [[export.header.cells[i] for i in kept]]
        rows += ([[*r.cells, *[""] * kept[-1]][i] for i in kept] for r in export.points)
        replaced = []
        for line, score in sorted(grades.items()):
            record = self._rows[line]
            old, new = record.cell(self._column), self._converted(score, labels[line], notices)
            if reason := _LEFT_ALONE.get(old.upper()):
                notices.append(f"Gradebook: {labels[line]} is {reason}; left unchanged.")
                continue
            date = dates.of(f"{self.title} {self.matcher.ids[line]}", new)
            if not dates.is_wanted(date):
                continue
            if old not in ("", "-") and value_of(old) != float(new):
                replaced.append(f"{labels[line]} (was {one_line(old)})")
            cells = {self._column: new.replace(".", self._mark)}
            cells |= {i: date for i in kept if export.titles[i] == MODIFIED}
            rows.append([cells.get(i, record.cell(i)) for i in kept])
        found = {line for each in standings.values() for line in each.match.lines}
        if self._maximum is None:
            notices.append("Gradebook: no maximum was found. Check that it equals max_score.")
        if replaced:
            notices.append(f"Gradebook: earlier grades are replaced for {'; '.join(replaced)}.")
        if absent := [label for line, label in labels.items() if line not in found]:
            notices.append(f"Gradebook: no submission, so no change, for {'; '.join(absent)}.")
        return export.written(rows)

    def _converted(self, score: float, label: str, notices: list[str]) -> str:
        grade = round(score * self._factor, 2)
        if "maximum grade" in self.export.titles and self._maximum and grade > self._maximum:
            notices.append(
                f"Gradebook: Moodle takes no grade above the maximum, so {label} gets "
                f"{number(self._maximum)}, not {number(grade)}."
            )
            return number(self._maximum)
        return number(grade)

    def _standing(self, match: Match) -> Standing:
        """Moodle's status reads "Draft (not submitted)", or "Submitted - 2 days late - Graded"."""
        statuses = {self.export.field(self._rows[line], "status") for line in match.lines} - {""}
        if not statuses or "identifier" not in self.export.titles:
            return Standing(match)
        parts = [re.split(" [-–—] ", status) for status in sorted(statuses)]
        # The words are translated. An extension and an overdue draft are given after a colon.
        late = any(
            re.search(r"\d", part) and not re.search(":|early|früh", part)
            for each in parts
            for part in each[1:]
        )
        drafts = [each[0] for each in parts if re.search(r"(?i)\(|draft|entwurf", each[0])]
        return Standing(match, late, f"In Moodle this is a draft: {drafts[0]}." if drafts else "")

    def _find_column(self, wanted: str | None, homework: str | None) -> int:
        export = self.export
        titles = dict(enumerate(export.titles))
        named = assignments_in(export)
        if wanted:
            found = [i for i in titles if title_of(wanted) in (export.own_titles[i], named.get(i))]
        else:  # a worksheet is one assignment's, and calls its column Grade
            found = [i for i in titles if homework and _is_alike(named.get(i, titles[i]), homework)]
            found = found or [i for i in titles if titles[i] == "grade" and not named]
        if len(found) == 1 and titles[found[0]] not in _KEPT:
            return found[0]
        choices = [one_line(export.header.cells[i]) for i in found or named or titles]
        problem = "needs --column TITLE"
        if wanted or homework:
            problem = f"has no one grade column `{wanted or homework}`, so it {problem}"
        near = did_you_mean(wanted or "", choices)
        raise UsageError(f"{export.path} {problem}.{near} It has: {some_of(choices, 40)}.")

    def _find_maximum(self, maxima: set[str], max_score: int, scale: bool) -> float | None:
        path, values = self.export.path, set(map(value_of, maxima))
        shown = one_line(" or ".join(sorted(maxima)))
        if None in values or len(values) > 1:
            raise UsageError(f"{path}: the column's maximum, {shown}, is not one clear number.")
        maximum = next(iter(values), None)
        if scale and not (maximum and max_score):
            raise UsageError(f"--scale needs a maximum above 0, and {path} gives none.")
        if maximum not in (None, max_score) and not scale:
            raise UsageError(
                f"{path}: the column is out of {shown}, and these exercises are out of "
                f"{max_score}. Pass --scale, or a new export if you have changed the points there."
            )
        return maximum


def assignments_in(export: Export) -> dict[int, str]:
    """By column, the titles without what the platform adds to them."""
    matches = enumerate(map(_ASSIGNMENT.fullmatch, export.titles))
    return {position: match[1] for position, match in matches if match}


def _is_alike(title: str, homework: str) -> bool:
    """`HW 1` is `hw1`, but `HW 1.1` is not `hw11`."""
    words = re.compile(r"\d+|[^\W\d_]+")
    return words.findall(title) == words.findall(homework.casefold())
