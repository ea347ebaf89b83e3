"""Find each student's row in a gradebook. In any doubt there is no match, and it is listed."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from grader.classroom.names import one_line
from grader.classroom.roster import Student

_ACCOUNT = ("sis user id", "sis login id", "id number", "username", "email address", "email")
_NAME = ("student", "full name", "firstname", "lastname", "first name", "last name", "surname")
IDENTITY_TITLES = ("id", "identifier", *_ACCOUNT)


class Matcher:
    def __init__(self, titles: Sequence[str], rows: Mapping[int, Sequence[str]]) -> None:
        """`titles` are in lower case, and `rows` are by line number."""
        titles = list(titles)
        if (
            not {"identifier", "sis login id", *_NAME}.intersection(titles)
            and titles[0] not in _ACCOUNT
        ):
            titles[0] = "identifier"  # a Moodle worksheet in another language
        self._titles = titles
        self._rows = rows
        self._lines: dict[tuple[str, str], set[int]] = {}
        self.labels: dict[int, str] = {}  # of the rows that stand for somebody
        for line, cells in rows.items():
            fields = {title: one_line(cell) for title, cell in zip(titles, cells)}
            ids = [fields[title] for title in IDENTITY_TITLES if fields.get(title)]
            if not ids:
                continue
            name = " ".join(fields[title] for title in _NAME if fields.get(title))
            self.labels[line] = name or ids[0]
            # A column of ids that has passed through a data frame can read 11.0.
            fields = {title: re.sub(r"^(\d+)\.0+$", r"\1", text) for title, text in fields.items()}
            keys = [
                ("canvas", fields.get("id", "")),
                ("moodle", "".join(re.findall(r"\d+$", fields.get("identifier", "")))),
                ("group", fields.get("group", "").casefold()),
                ("name", _spelling(name)),
                *(("account", fields.get(title, "").casefold()) for title in _ACCOUNT),
            ]
            for key in keys:
                if key[1]:
                    self._lines.setdefault(key, set()).add(line)

    def match(self, students: Sequence[Student], notices: list[str]) -> dict[str, set[int]]:
        """The lines of each student, by name. Only a Moodle group has more than one."""
        groups = {s.name: self._group(s) for s in students}
        found = {s.name: groups[s.name] or self._candidates(s) for s in students}
        claims = Counter(line for lines in found.values() for line in lines)
        matches = {}
        for name, lines in found.items():
            if not lines:
                notices.append(f"Gradebook: no row fits {name}, so no grade is entered.")
            elif len(lines) > 1 and not groups[name]:
                notices.append(f"Gradebook: {name} fits several rows, so no grade is entered.")
            elif any(claims[line] > 1 for line in lines):
                notices.append(f"Gradebook: {name} shares a row, so no grade is entered.")
            else:
                matches[name] = lines
        return matches

    def _find(self, kind: str, value: str) -> set[int]:
        return self._lines.get((kind, value.casefold()), set())

    def _group(self, student: Student) -> set[int]:
        return self._find("group", student.given_name) if student.platform == "moodle" else set()

    def _candidates(self, student: Student) -> set[int]:
        name = student.given_name
        if student.platform == "canvas":
            return self._find("canvas", student.id)
        if student.platform == "moodle" and "identifier" in self._titles:
            # A group's number can equal a stranger's, so the name has to agree too.
            words = set(_words(f"{name} {student.id}"))
            return {
                line
                for line in self._find("moodle", student.id)
                if any(_is_name_among(cell, words) for cell in self._rows[line])
            }
        if student.platform == "gradescope" and (student.id or student.email):
            return self._find("account", student.id) | self._find("account", student.email)
        by_id = self._find("account", name) | self._find("canvas", name)
        return by_id or self._find("name", _spelling(name))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", one_line(name).casefold().replace("'", ""))


def _spelling(name: str) -> str:
    """The same for "Doe, Jane" and "jane_doe"."""
    return " ".join(sorted(_words(name)))


def _is_name_among(cell: str, words: set[str]) -> bool:
    return any(map(str.isalpha, cell)) and words.issuperset(_words(cell))
