"""Find each student's rows in a gradebook. In any doubt there is no match, and the reason why."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.classroom.export import ACCOUNT, IDENTITY, NAME, Export
from grader.classroom.names import without_accents
from grader.classroom.roster import Student
from grader.errors import UsageError
from grader.failure import Note

_DROPPED_BY_MOODLE = re.compile(r"&?amp;|[&<>\"|':\\/`]")


class Match(NamedTuple):
    lines: frozenset[int] = frozenset()  # only a group has several
    doubt: Note | None = None
    guess: str = ""  # the id of the likeliest row, for staff to confirm


class Matcher:
    def __init__(self, export: Export) -> None:
        self._has_identifiers = "identifier" in export.titles
        self._lines: dict[tuple[str, str], set[int]] = {}
        self._names: dict[int, str] = {}
        self._groups: dict[int, str] = {}
        self.ids: dict[int, str] = {}  # by line
        self.labels: dict[int, str] = {}  # by line, of the rows that stand for somebody
        for record in export.body:
            # A column of ids that has passed through a data frame can read 11.0.
            ids = {t: re.sub(r"^(\d+)\.0+$", r"\1", export.field(record, t)) for t in IDENTITY}
            if not any(ids.values()):
                continue
            line = record.line
            name = " ".join(filter(None, (export.field(record, title) for title in NAME)))
            self._names[line], self._groups[line] = name, export.field(record, "group")
            self.ids[line] = next(filter(None, ids.values()))
            self.labels[line] = name or self.ids[line]
            keys = [
                ("canvas", ids["id"]),
                ("moodle", "".join(re.findall(r"\d+$", ids["identifier"]))),
                ("group", _as_moodle_saves(self._groups[line])),
                ("name", _spelling(name)),
                ("letters", _letters(name)),
                *(("account", ids[title]) for title in (*ACCOUNT, "identifier")),
            ]
            for kind, value in keys:
                if value:
                    self._lines.setdefault((kind, value.casefold()), set()).add(line)

    def knows(self, name: str, user: str) -> bool:
        """Whether a row has this Canvas id, and this name if one is given."""
        return any(_agree(name, self._names[line]) for line in self._find("canvas", user))

    def match(
        self, students: Sequence[Student], chosen: Mapping[str, Sequence[str]]
    ) -> dict[str, Match]:
        """By name. `chosen` holds the ids of the rows that staff picked for some of them."""
        found = {
            s.name: self._chosen(s, chosen[s.name]) if s.name in chosen else self._match(s)
            for s in students
        }
        claims = Counter(line for match in found.values() for line in match.lines)
        picks = Counter(line for name in chosen for line in found[name].lines)
        for name, match in found.items():
            rivals = picks if name in chosen else claims
            if shared := [line for line in match.lines if rivals[line] > 1]:
                doubt = Note("shared_row", (self.labels[shared[0]],))
                found[name] = Match(doubt=doubt, guess=self.ids[shared[0]])
        return found

    def full_name(self, match: Match) -> str:
        return self._names[min(match.lines)] if len(match.lines) == 1 else ""

    def _find(self, kind: str, value: str) -> set[int]:
        return self._lines.get((kind, value.casefold()), set())

    def _chosen(self, student: Student, ids: Sequence[str]) -> Match:
        lines: set[int] = set()
        for each in ids:
            found = self._find("canvas", each) or self._find("moodle", each)
            found = found or self._find("account", each)
            if len(found) != 1:
                raise UsageError(
                    f"overrides.toml gives {student.name} the row `{each}`, but "
                    f"{len(found)} rows of the gradebook have that id, login or email."
                )
            lines |= found
        return Match(frozenset(lines))

    def _match(self, student: Student) -> Match:
        name = student.given_name
        if student.platform == "moodle" and (
            members := self._find("group", _as_moodle_saves(name))
        ):
            if len(groups := sorted({self._groups[line] for line in members})) > 1:
                return Match(doubt=Note("several_groups", tuple(groups)))
            return Match(frozenset(members))
        lines = self._candidates(student)
        namesakes = self._find("letters", _letters(name))
        guess = self.ids[min(namesakes)] if len(namesakes) == 1 else ""
        if not lines:
            return Match(doubt=Note("no_row"), guess=guess)
        if len(lines) > 1:
            labels = [f"{self.labels[line]} ({self.ids[line]})" for line in sorted(lines)]
            return Match(doubt=Note("several_rows", tuple(labels)))
        [line] = lines
        if self._agrees(student, line):
            return Match(frozenset(lines))
        doubt = Note("other_name", (student.id, self.labels[line]))
        return Match(doubt=doubt, guess=guess or self.ids[line])

    def _candidates(self, student: Student) -> set[int]:
        name = student.given_name
        if student.platform == "canvas":
            return self._find("canvas", student.id)
        if student.platform == "moodle" and self._has_identifiers:
            return self._find("moodle", student.id)
        if student.platform == "gradescope" and (student.id or student.email):
            return self._find("account", student.id) | self._find("account", student.email)
        by_id = self._find("account", name) | self._find("canvas", name)
        return by_id or self._find("name", _spelling(name))

    def _agrees(self, student: Student, line: int) -> bool:
        """Whether the name bears out a match by id. A group's number can equal a stranger's."""
        name, theirs = student.given_name, self._names[line]
        if not student.id or name in (student.id, student.email):
            return True
        # Under blind marking, the name is that of the identifier.
        is_blind = _letters(f"{name}{student.id}") == _letters(self.ids[line])
        is_named = _agree(name, theirs) if theirs else not self._groups[line]
        return is_blind or is_named or line in self._find("account", student.email)


def _as_moodle_saves(name: str) -> str:
    return " ".join(_DROPPED_BY_MOODLE.sub("", name).replace("_", " ").split())


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", without_accents(_as_moodle_saves(name)))


def _spelling(name: str) -> str:
    """The same for "Doe, Jane" and "jane_doe"."""
    return " ".join(sorted(_words(name)))


def _letters(name: str) -> str:
    """The same for "Doe, Jane" and Canvas's "doejane"."""
    return "".join(_words(name))


def _agree(name: str, other: str) -> bool:
    """Whether one holds every word of the other, as "doejane" does of "Jane Doe"."""
    pairs = ((name, other), (other, name))
    return any(all(word in _letters(a) for word in _words(b)) for a, b in pairs)
