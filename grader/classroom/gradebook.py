"""Fill in one column of a copy of a Canvas or Moodle export. Every other cell stays as it is."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.classroom.matching import IDENTITY_TITLES, Matcher
from grader.classroom.names import one_line
from grader.classroom.summary import Row
from grader.errors import UsageError, did_you_mean
from grader.views.html import number

_MAX_BYTES = 50 << 20
_MAX_ROWS_ABOVE = 50
_BOM = "\ufeff"
_ASSIGNMENT = re.compile(r"(?!course total)(?:assignment: )?(.*) \((?:\d+|real)\)")
_NUMBER = re.compile(r"(\d+|\d{1,3}(?:[., ]\d{3})+(?=[.,]))(?:([.,])(\d+))?")
_KEPT = {"EX": "excused", "N/A": "not assigned"}


class Record(NamedTuple):
    cells: list[str]
    text: str  # as it stands in the file
    line: int

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""


class Gradebook:
    """Read and checked before any grading starts."""

    def __init__(
        self, path: Path, max_score: int, column: str | None, homework: str | None, scale: bool
    ) -> None:
        self._path = path
        text = self._read()
        self._bom = _BOM if text.startswith(_BOM) else ""
        header = self._find_header(text.removeprefix(_BOM), column)
        self._titles = _titles(self._records[header])
        self._column = self._find_column(self._records[header], column, homework)
        body = self._records[header + 1 :]
        points = [each for each in body if "points possible" in _titles(each)]
        self._matcher = Matcher(self._titles, {r.line: r.cells for r in body if r not in points})
        self._students = {each.line: each for each in body if each.line in self._matcher.labels}
        for record in self._students.values():
            if any(record.cells[len(self._titles) :]):
                raise UsageError(f"{path}, line {record.line}, has more cells than the header.")
        maxima = [record.cell(self._column) for record in points]
        if "maximum grade" in self._titles:
            position = self._titles.index("maximum grade")
            maxima = [record.cell(position) for record in self._students.values()]
        self._has_maximum = any(maxima)
        self._factor = self._scale(set(maxima) - {""}, max_score, scale)
        cells = maxima + [cell for record in body for cell in record.cells]
        marks = (match[2] for match in map(_NUMBER.fullmatch, cells) if match and match[2])
        self._mark = next(marks, "," if self._delimiter == ";" else ".")

    def filled(self, rows: Sequence[Row], notices: list[str]) -> str:
        matches = self._matcher.match([row.student for row in rows], notices)
        changed: dict[int, str] = {}
        replaced = []
        for row in rows:
            for line in matches.get(row.student.name, ()) if row.score is not None else ():
                record, label = self._students[line], self._matcher.labels[line]
                old = record.cell(self._column)
                if old.upper() in _KEPT:
                    notices.append(f"Gradebook: {label} is {_KEPT[old.upper()]}; left unchanged.")
                    continue
                new = number((row.score or 0) * self._factor)
                if old not in ("", "-") and _value(old) != float(new):
                    replaced.append(f"{label} (was {one_line(old)})")
                changed[line] = self._with_cell(record, new.replace(".", self._mark))
        found = {line for lines in matches.values() for line in lines}
        absent = [label for line, label in self._matcher.labels.items() if line not in found]
        if not self._has_maximum:
            notices.append("Gradebook: no maximum was found. Check that it equals max_score.")
        if replaced:
            notices.append(f"Gradebook: earlier grades are replaced for {'; '.join(replaced)}.")
        if absent:
            notices.append(f"Gradebook: no submission, so no change, for {'; '.join(absent)}.")
        return self._bom + "".join(changed.get(each.line, each.text) for each in self._records)

    def _read(self) -> str:
        if not self._path.is_file():
            raise UsageError(f"There is no gradebook file {self._path}.")
        if self._path.stat().st_size > _MAX_BYTES:
            raise UsageError(f"{self._path} is larger than the limit of 50 MB.")
        try:
            return self._path.read_bytes().decode()
        except UnicodeDecodeError:
            raise UsageError(f"{self._path} is not UTF-8 text. Save it as “CSV UTF-8”.") from None

    def _find_header(self, text: str, column: str | None) -> int:
        wanted = {*IDENTITY_TITLES, *([column.strip().casefold()] if column else [])}
        for self._delimiter in ",;\t":
            for position, record in zip(range(_MAX_ROWS_ABOVE), self._parse(text, strict=False)):
                titles = _titles(record)
                if sum(map(bool, titles)) > 1 and wanted.intersection(titles):
                    self._records = list(self._parse(text, strict=True))
                    return position
        raise UsageError(
            f"{self._path} has no header row of a Canvas or Moodle export, with a column such as "
            "ID, Identifier or Email address. If Moodle is not in English, name the grade's "
            "column with --column."
        )

    def _parse(self, text: str, strict: bool) -> Iterable[Record]:
        lines = io.StringIO(text, newline="").readlines()
        reader = csv.reader(lines, delimiter=self._delimiter, strict=strict)
        start = 0
        try:
            for cells in reader:
                yield Record(cells, "".join(lines[start : reader.line_num]), start + 1)
                start = reader.line_num
        except csv.Error as error:
            if strict:
                raise UsageError(f"{self._path}, line {start + 1}, is not CSV: {error}.") from None

    def _find_column(self, header: Record, wanted: str | None, homework: str | None) -> int:
        titles = dict(enumerate(self._titles))
        named = {
            i: match[1] for i, title in titles.items() if (match := _ASSIGNMENT.fullmatch(title))
        }
        if wanted:
            title = " ".join(wanted.split()).casefold()
            found = [i for i in titles if title in (titles[i], named.get(i))]
        else:
            found = [i for i in titles if titles[i] == "grade"] or list(named)
            spelt = re.sub(r"[\W_]", "", homework or "").casefold()
            found = [i for i in named if re.sub(r"[\W_]", "", named[i]) == spelt] or found
        if len(found) == 1 and titles[found[0]] not in IDENTITY_TITLES:
            return found[0]
        choices = [one_line(header.cells[i]) for i in found or named or titles]
        problem = f"has no one grade column `{wanted}`" if wanted else "needs --column TITLE"
        near = did_you_mean(wanted or "", choices)
        raise UsageError(f"{self._path} {problem}.{near} It has: {', '.join(choices[:40])}.")

    def _scale(self, maxima: set[str], max_score: int, scale: bool) -> float:
        values = set(map(_value, maxima))
        shown = one_line(" or ".join(sorted(maxima)))
        if None in values or len(values) > 1:
            raise UsageError(
                f"{self._path}: the column's maximum, {shown}, is not one clear number."
            )
        maximum = next(iter(values), None)
        if scale and not (maximum and max_score):
            raise UsageError(f"--scale needs a maximum above 0, and {self._path} gives none.")
        if maximum in (None, max_score):
            return 1
        if not scale:
            raise UsageError(
                f"{self._path}: the column is out of {shown}, and these exercises are out of "
                f"{max_score}. Pass --scale, or change the points."
            )
        return (maximum or 0) / max_score

    def _with_cell(self, record: Record, value: str) -> str:
        cells = record.cells + [""] * (self._column + 1 - len(record.cells))
        cells[self._column] = value
        text = io.StringIO()
        csv.writer(text, delimiter=self._delimiter).writerow(cells)
        return text.getvalue().removesuffix("\r\n") + record.text[len(record.text.rstrip("\r\n")) :]


def _titles(record: Record) -> list[str]:
    return [" ".join(cell.split()).casefold() for cell in record.cells]


def _value(text: str) -> float | None:
    """None also for 1,000 and 1.000, which mean different things in different countries."""
    match = _NUMBER.fullmatch(" ".join(text.split()))
    if not match or len(match[3] or "") == 3:
        return None
    return float(f"{re.sub('[., ]', '', match[1])}.{match[3] or 0}")
