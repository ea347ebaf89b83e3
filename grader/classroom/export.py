"""Read a Canvas or Moodle export, however a spreadsheet has saved it, and name its columns."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.classroom.names import one_line
from grader.errors import UsageError

ACCOUNT = ("sis user id", "sis login id", "id number", "username", "email address", "email")
NAME = ("student", "full name", "firstname", "lastname", "first name", "last name", "surname")
IDENTITY = ("id", "identifier", *ACCOUNT)
MODIFIED = "last modified (grade)"

_MAX_BYTES = 50 << 20
_MAX_ROWS_ABOVE = 50
_BOM = "\ufeff"
_NUMBER = re.compile(r"(\d+|\d{1,3}(?:[., ]\d{3})+(?=[.,]))(?:([.,])(\d+))?")
_GERMAN = {
    "vollständiger name": "full name",
    "vorname": "first name",
    "nachname": "last name",
    "e-mail-adresse": "email address",
    "id-nummer": "id number",
    "matrikelnummer": "id number",
    "anmeldename": "username",
    "gruppe": "group",
    "bewertung": "grade",
    "bestwertung": "maximum grade",
}


class Record(NamedTuple):
    cells: list[str]
    line: int

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""


class Export:
    """`titles` are in lower case, and in English where a column's meaning is known."""

    def __init__(self, path: Path, column: str | None) -> None:
        self.path = path
        self.text = text = self._read()
        self._ending = next(iter(re.findall(r"\r\n?|\n", text[:100_000])), "\r\n")
        self.header, *body = self._from_header(text.removeprefix(_BOM), column)
        self.own_titles = _titles(self.header)
        self.points = [each for each in body if "points possible" in _titles(each)]
        self.body = [each for each in body if each not in self.points and any(_titles(each))]
        self.titles = [_GERMAN.get(title, title) for title in self.own_titles]
        if self._is_worksheet():
            self._name_worksheet_columns(column)

    def field(self, record: Record, title: str) -> str:
        return one_line(record.cell(self.titles.index(title))) if title in self.titles else ""

    def decimal_mark(self, maxima: Iterable[str]) -> str:
        cells = [*maxima, *(cell for record in self.body for cell in record.cells)]
        marks = (match[2] for match in map(_NUMBER.fullmatch, cells) if match and match[2])
        return next(marks, "," if self._delimiter == ";" else ".")

    def written(self, rows: Iterable[Sequence[str]]) -> str:
        """These rows, in this file's dialect."""
        lines = []
        for row in rows:
            line = io.StringIO()
            csv.writer(line, delimiter=self._delimiter).writerow(row)
            lines.append(line.getvalue().removesuffix("\r\n") + self._ending)
        return (_BOM if self.text.startswith(_BOM) else "") + "".join(lines)

    def _read(self) -> str:
        if not self.path.is_file():
            raise UsageError(f"There is no gradebook file {self.path}.")
        if self.path.stat().st_size > _MAX_BYTES:
            raise UsageError(f"{self.path} is larger than the limit of 50 MB.")
        try:
            return self.path.read_bytes().decode()
        except UnicodeDecodeError:
            raise UsageError(f"{self.path} is not UTF-8 text. Save it as “CSV UTF-8”.") from None

    def _from_header(self, text: str, column: str | None) -> list[Record]:
        wanted = {*IDENTITY, *([title_of(column)] if column else [])}
        for self._delimiter in ",;\t":
            for position, record in zip(range(_MAX_ROWS_ABOVE), self._parse(text, strict=False)):
                titles = [_GERMAN.get(title, title) for title in _titles(record)]
                is_known = wanted.intersection(titles) or _grade_and_date(titles)
                if sum(map(bool, titles)) > 1 and is_known:
                    return list(self._parse(text, strict=True))[position:]
        raise UsageError(
            f"{self.path} has no header row of a Canvas or Moodle export, with a column such as "
            "ID, Identifier or Email address. If Moodle is not in English, name the grade's "
            "column with --column."
        )

    def _parse(self, text: str, strict: bool) -> Iterable[Record]:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=self._delimiter, strict=strict)
        line = 1
        try:
            for cells in reader:
                yield Record(cells, line)
                line = reader.line_num + 1
        except csv.Error as error:
            if strict:
                raise UsageError(f"{self.path}, line {line}, is not CSV: {error}.") from None

    def _is_worksheet(self) -> bool:
        """In any language, Moodle's grading worksheet starts with cells like "Participant 12"."""
        if "identifier" in self.titles:
            return True
        starts = {re.sub(r"\d+$", "0", cell) for each in self.body if (cell := each.cell(0))}
        is_other = self.titles[0] in (*ACCOUNT, *NAME)
        return len(starts) == 1 and bool(re.fullmatch(r"\D+0", starts.pop())) and not is_other

    def _name_worksheet_columns(self, column: str | None) -> None:
        """The columns of a worksheet have translated titles, but a fixed order."""
        titles = self.titles

        def name(position: int, title: str) -> None:
            is_free = 0 <= position < len(titles) and titles[position] not in known
            if is_free and title not in titles:
                titles[position] = title

        known = {*ACCOUNT, *_GERMAN.values(), "identifier", "status"}
        name(0, "identifier")
        if pair := _grade_and_date(self.own_titles):
            name(pair[0], "grade")
            name(pair[1], MODIFIED)
        elif column and title_of(column) in titles:
            name(titles.index(title_of(column)), "grade")
        if "grade" not in titles:
            return
        grade = titles.index("grade")
        if all(value_of(each.cell(grade + 1)) for each in self.body if each.cell(0)):
            name(grade + 1, "maximum grade")
        dashes = [sum(" - " in each.cell(at) for each in self.body) for at in range(grade)]
        if any(dashes):
            name(dashes.index(max(dashes)), "status")
        if grade > 2:
            name(1, "full name")
        # The group follows the status. So do the marks, in columns such as "Marker 2".
        after = titles.index("status") + 1 if "status" in titles else grade - 1
        is_english = "identifier" in self.own_titles
        if 1 < after < grade and not (is_english or titles[after][-1:].isdigit()):
            name(after, "group")


def title_of(text: str) -> str:
    return " ".join(text.split()).casefold()


def value_of(text: str) -> float | None:
    """None also for 1,000 and 1.000, which mean different things in different countries."""
    match = _NUMBER.fullmatch(" ".join(text.split()))
    if not match or len(match[3] or "") == 3:
        return None
    return float(f"{re.sub('[., ]', '', match[1])}.{match[3] or 0}")


def _titles(record: Record) -> list[str]:
    return list(map(title_of, record.cells))


def _grade_and_date(titles: Sequence[str]) -> tuple[int, int] | None:
    """The positions of "Grade" and "Last modified (grade)", whatever the words are."""
    for position, title in enumerate(titles):
        if (match := re.search(r"\(([^()]+)\)$", title)) and match[1] in titles[:position]:
            return titles.index(match[1]), position
    return None
