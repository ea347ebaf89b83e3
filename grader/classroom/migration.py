"""Bring a results folder of format 1, from release 0.1 or 0.2, to today's format.

Only this file knows what those folders held, and their sentences, of which they made their
codes. The user's overrides.toml stays as it is: its codes get aliases, and each student is pinned
to the groups that they were in.
"""

import ast
import contextlib
import csv
import hashlib
import json
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from pathlib import Path
from typing import Any

from grader.classroom.code import with_code
from grader.classroom.export import Export
from grader.classroom.gradebook import assignments_in
from grader.classroom.graded import Graded, unreadable_digest, work_digest
from grader.classroom.names import file_names, one_line
from grader.classroom.overrides import Override, key_of, token
from grader.classroom.results import FORMAT, PRIVATE, Results
from grader.classroom.roster import Entry
from grader.course.banks import Banks, secret_id
from grader.course.course import Course
from grader.errors import UsageError
from grader.failure import Note
from grader.report import Report
from grader.storage import digest
from grader.submission.files import MAX_FILE_BYTES, File, Files, Unreadable
from grader.wording import listed, number, some_of

Data = dict[str, Any]

_PLACE = re.compile(r"[^\s(]+(?::\d+|, cell \d+(?:, line \d+)?)|\b(?:on )?line \d+")
_TELLING_ERRORS = (
    "^raised NameError",
    "'NoneType'",
    r"'(int|float)' (object )?is not iterable|concatenate \w+ \(not .(int|float)",
)
_LISTED_IN_FOLDERS = re.compile(
    r"(?i)^.[^.]*$|\.py|\.ipynb|\.(zip|rar|7z|tar|t?gz|bz2|xz|txt|pdf|docx?|odt|rtf|pages|html|json"
    r"|icloud|cloudf?|gdoc|url|webloc|lnk|md|png|jpe?g|heic)$"
)
_MOST_ORDERED = 4  # files, of which every order is tried


class AnyResults(Results):
    """A folder of any format. An old one reads like a new one, and `migrate` then rewrites it."""

    @property
    def _is_old(self) -> bool:
        return self.facts.get("format") == 1

    def _check_format(self) -> None:
        facts = self.facts
        if not self._is_old:
            return super()._check_format()
        if "students" not in facts:
            facts |= {"students": self._first_students(), "is_first_releases": True}
        facts.setdefault("only", [] if facts.get("homework") else None)
        facts.setdefault("practice", "secret" not in facts)
        facts.setdefault("whole_points", "exercises" in facts)
        if (kept := facts.get("gradebook")) and not kept["column"]:
            titles = [*assignments_in(Export(self.private / kept["file"], None)).values()]
            kept["column"] = titles[0] if len(titles) == 1 else None  # this one was filled

    def _first_students(self) -> dict[str, str]:
        """By the stem of their files. Release 0.1 kept their ids in grades.csv alone."""
        stems = [Path(name).stem for name in self.outputs() if name.endswith(".json")]
        found = {stem: stem for stem in stems}
        with contextlib.suppress(FileNotFoundError):
            lines = (self.folder / "grades.csv").read_text("utf-8", "replace").splitlines()
            rows = [row for row in csv.DictReader(lines) if row.get("student")]
            for stem, row in zip(file_names([row["student"] for row in rows]), rows):
                if stem in found:
                    found[stem] = row.get("id") or row.get("email") or row["student"]
        return found

    def recognise(self, entries: Sequence[Entry]) -> None:
        """Find the students whose names were read in another way. Nothing is written."""
        if not self._is_old:
            return
        known, aliases = self.facts["students"], self.facts.setdefault("aliases", {})
        self._former: dict[str, str] = {}  # identities, by today's
        stems = {identity: stem for stem, identity in known.items()}
        misread: set[str] = set()
        for entry in entries:
            for student in entry.students:
                if (then := one_line(_as_read_then(student.given_name))) != student.given_name:
                    aliases[then] = student.name
                    if student.identity not in stems and then in stems:
                        known[stems[then]], self._former[student.identity] = student.identity, then
            if entry.students[0].file not in known:
                names = [part.item.name for part in entry.parts]
                misread |= {n[:end] for n in names for end, c in enumerate(n) if c == "_"}
                misread.add(entry.source)
        if self.facts.get("is_first_releases"):
            # It took `team_1` for `team`, and a section's folder for one student.
            now = {student.identity for entry in entries for student in entry.students}
            self.facts["students"] = {
                s: i for s, i in known.items() if i in now or s not in misread
            }

    def converted(self, entries: Sequence[Entry], points: Mapping[str, int]) -> dict[str, Graded]:
        """The old reports of these entries, by stem. Their codes join the aliases."""
        found = {}
        for entry, stem in self.last_stems(entries) if self._is_old else ():
            with contextlib.suppress(FileNotFoundError, ValueError, KeyError):  # it is made again
                old = json.loads((self.private / "reports" / f"{stem}.json").read_bytes())
                found[stem] = self._stored(old, entry, points, stem)
        return found

    def migrate(self, entries: Sequence[Entry], points: Mapping[str, int]) -> None:
        """Call this under the lock. Until the new record is written, the old folder is whole."""
        if self._is_old:
            self.recognise(entries)
            for stem, stored in self.converted(entries, points).items():
                stored.write(self.stored_report(stem))
            # Release 0.1 knew an override by its student's name.
            owners = {s.name: s.identity for entry in entries for s in entry.students}
            owners |= {then: now for now, then in self._former.items()}
            maxima = {_owned(key, owners): n for key, n in self.facts.get("maxima", {}).items()}
            if self.facts.get("revealed") and "draws" not in self.facts:
                self.facts["draws"] = dict.fromkeys(self.facts.get("cases", ()), 0)
            self.facts.pop("is_first_releases", None)
            self.remember(format=FORMAT, maxima=maxima, cases={})  # those keys were made otherwise
        shutil.rmtree(self.private / "reports", ignore_errors=True)

    def _stored(self, old: Data, entry: Entry, points: Mapping[str, int], stem: str) -> Graded:
        paths = (self.folder / "overrides.toml", self.folder / f"staff/students/{stem}.html")
        mentioned = "".join(path.read_text("utf-8", "replace") for path in paths if path.is_file())
        try:
            files = entry.files()
        except Unreadable:
            files = None
        work = _work_now(old, files) if files else unreadable_digest(entry)
        work = work if files or not old["exercises"] else old["work"]
        step_back = []
        if said := old.get("step_back", ""):
            lacking = re.search("points for (.*), which", said)
            step_back = [Note("lacks_earlier", (lacking[1],)) if lacking else Note("older_upload")]
        owners = {then: now for now, then in self._former.items()}
        # The digests of answers held the checks' names, so only that of the work is kept.
        judged = {
            _owned(key, owners): [seen, None]
            for key, (seen, _) in old.get("judged", {}).items()
            if seen != old["work"]
        }
        subjects: list[tuple[str, tuple[object, ...]]] = [("", ("files",))]
        subjects += ((said, (each.kind,)) for each in step_back)
        if files:
            subjects += ((file.path, ("use", file.path)) for file in with_code(files))
            subjects += ((_doubt(each), (each.kind,)) for each in entry.doubts_about(files))
        for student in entry.students:
            who = self._former.get(student.identity, student.identity)
            maxima = dict.fromkeys(old.get("judged", ())) | self.facts.get("maxima", {})
            for then, now in [*subjects, *_overrides(maxima, who, student.identity, points)]:
                code = digest(ascii((who, old["work"], then)), 10)
                self.facts["aliases"][code] = token(student.identity, work, *now)
        return Graded(
            Report.from_dict(old),
            work,
            judged=judged,
            pins={each["id"]: [*_groups(old, each, mentioned)] for each in old["exercises"]},
            upload=old.get("upload", 0),
            step_back=step_back,
            after_final=old.get("after_final", False),
        )


def retire_unrecorded(course: Course, *folders: Path) -> None:
    """Release 0.1 noted `--final` in the results alone, so look for those near the course."""
    results = [*course.root.glob(f"*/{PRIVATE}"), *course.root.glob(f"*/*/{PRIVATE}")]
    results += (each for folder in folders for each in folder.glob(f"*/{PRIVATE}"))
    for private in results:
        found = AnyResults(private.parent)
        with contextlib.suppress(UsageError, OSError):  # it says so itself when it is used
            found.read()
        if found.facts.get("revealed") and "draws" not in found.facts:
            banks = Banks(course, official=True)
            if banks.secret and found.facts.get("secret") == secret_id(banks.secret):
                banks.retire(dict.fromkeys(found.facts.get("cases", ()), 0))


def _as_read_then(name: str) -> str:
    """A zip's name that is not UTF-8 kept its bytes. It is now read as CP437."""
    with contextlib.suppress(UnicodeEncodeError):
        return name.encode("cp437").decode("utf-8", "surrogateescape")
    return name


def _work_now(old: Data, files: Files) -> str:
    """Today's digest if these files are the stored work, and none if only the scores can tell."""
    sources, _, others = old["work"].partition(" ")
    notes = dict.fromkeys(old.get("notes", []) + old.get("review", []))
    skipped = [each for each in notes if each.endswith(("; not read.", "; not followed."))]
    for spell in (str, _as_read_then):
        then = Files([File(spell(f.path), f.size, f.opener) for f in files.sources + files.others])
        if sources in (_content(then.sources, ascii(said)) for said in ([], skipped)):
            return work_digest(files) if not others or _are_same(others, then) else str(old["work"])
    return str(old["work"]) if others else ""  # release 0.1 counted some other files too


def _are_same(stored: str, files: Files) -> bool:
    """The other files were hashed in the disk's order. Where they are many, the code decides."""
    for others in (files.others, [f for f in files.others if _LISTED_IN_FOLDERS.search(f.name)]):
        for files.others in map(list, permutations(others) if len(others) <= _MOST_ORDERED else ()):
            short = [file for file in files.others if file.size <= MAX_FILE_BYTES[".py"]]
            read = _content(with_code(files)[len(files.sources) :] + short)
            if stored == digest(ascii((read, [(f.path, f.size) for f in files.others]))):
                return True
        if len(others) > _MOST_ORDERED:
            return True
    return False


def _content(files: Sequence[File], start: str = "") -> str:
    hashed = hashlib.sha256(start.encode())
    for file in files:
        try:
            data = file.data
        except Unreadable as error:
            data = ascii(error).encode()
        hashed.update(ascii((file.path, len(data))).encode() + data)
    return hashed.hexdigest()


def _owned(key: str, owners: Mapping[str, str]) -> str:
    owner, *fields = ast.literal_eval(key)
    return key_of(owners.get(owner, owner), Override(*fields))


def _overrides(
    maxima: Mapping[str, int | None], who: str, identity: str, points: Mapping[str, int]
) -> Iterator[tuple[str, tuple[object, ...]]]:
    """What an `accept` line said of an override or a group's score, and what it says today."""
    for key, first in maxima.items():
        if not (key.startswith(f"({who!r},") or "/" in key.partition(",")[0]):
            continue
        owner, *fields = ast.literal_eval(key)
        each = Override(*fields)
        if each.exercise and each.exercise not in points:
            continue
        what, now = each.exercise or "The total", each.out_of(points)
        if owner == who:
            change = (
                f"set to {number(each.score)}" if each.add is None else f"changed by {each.add:+g}"
            )
            said = f"{what} was {change}{f': {each.reason}' if each.reason else '.'} {now}"
            yield said, ("override", key_of(identity, each), now)
        elif first != now:
            said = f"{what} was set to {number(each.score)} of {first}, and is now out of {now}."
            yield f"{said} Edit that entry, or accept it.", ("override", key, now)


def _doubt(note: Note) -> str:
    name, *others = note.subject
    if note.kind == "two_readings":
        others.sort(key=lambda user: name.find(f"_{user}_"))
        return one_line(f"{name} could be the file of Canvas user {' or '.join(others)}.", 500)
    return one_line(
        f"{name} holds files that Canvas or Moodle named, for {some_of(others, 3)}. "
        "Put them beside the other students' submissions.",
        500,
    )


def _groups(old: Data, result: Data, mentioned: str) -> Iterator[str]:
    """The id of each failure's group. Only a mention shows that a diagnosis was a listed one."""
    module, _, name = result["id"].partition(".")
    if result["status"] == "todo":
        yield f"{result['id']}/{digest(ascii('Not written yet.'), 8)}"
    for failure in result["failures"] if result["status"] == "failed" else ():
        scope = result["id"]
        if failure["check"] == "can be loaded":
            summary = re.sub(r"\S+\.(py|ipynb)\b", f"{module}.py", failure["summary"])
            cause = re.match(r"\w+Error", failure["got"] or "")
            key = re.split(r"(?<=\.) ", summary)[0].rstrip(".") + (
                f": {cause[0]}." if cause else "."
            )
            scope = scope if re.search(rf"\b{name}\b(?!\.py)", key) else module
        elif result["blocked_by"] and not old["prerequisite_credit"]:
            names = listed(each.rpartition(".")[2] for each in result["blocked_by"])
            key = f"It calls {names}, which must be put right."
        else:
            key = _PLACE.sub("a line", failure["diagnosis"] or "")
            if not key or (failure["fingerprint"] and digest(ascii(key), 8) not in mentioned):
                key = _behaviour(result, failure)
        yield f"{scope}/{digest(ascii(key), 8)}"


def _behaviour(result: Data, failure: Data) -> str:
    call, got = failure["call"] or "", failure["got"] or ""
    if got.startswith("no answer"):
        return str(failure["summary"].partition(" (")[0])
    if got.startswith("raised "):
        is_typed = got.startswith("raised TypeError")
        key = re.sub(r"\w+\(\)|\d+", "", got) if is_typed else failure["summary"]
        return next((each for each in _TELLING_ERRORS if re.search(each, got)), f"{key} {call}")
    items = [re.findall(r"[\w.+-]+", text) for text in (got, failure["expected"] or "")]
    if items[0] != items[1] and sorted(items[0]) == sorted(items[1]):
        return "order"
    main_passed = next(iter(result["checks"].values()), False)
    is_mostly_right = result.get("partial_share", 0) >= 0.25 or main_passed
    return f"{failure['check']} {failure['fingerprint']} {is_mostly_right}"
