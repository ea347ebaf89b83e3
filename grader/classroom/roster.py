"""Who handed in what: from one entry per student, or a Canvas, Moodle or Gradescope download."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from grader.classroom.listing import InZip, Item, OnDisk, top_of
from grader.classroom.names import distinct, file_names, one_line
from grader.errors import UsageError
from grader.submission.files import MAX_FILE_BYTES, MEGABYTE, Files, Unreadable
from grader.worker.channel import PACKAGE

METADATA = "submission_metadata.yml"
_MAX_METADATA_BYTES = 1024 * MEGABYTE

_CANVAS = re.compile(
    r"(?:(?P<name>[^ .]*?)_)??(?P<late>LATE_|late_)?"
    r"(?:anon_(?P<anonymous>[A-Za-z0-9]+)|(?<=_)(?P<id>\d+))_"
    r"(?:\d+_(?P<file>.+)|(?:text|link)\.html)",
    re.DOTALL,
)
_MOODLE = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assign(?:submission|feedback)_(?P<kind>[a-z]+)_?(?P<file>.*)",
    re.DOTALL,
)
_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")


class Student(NamedTuple):
    name: str  # distinct within the class
    platform: str = "folder"  # or canvas, moodle, gradescope
    id: str = ""
    email: str = ""
    given_name: str = ""  # as the download has it
    file: str = ""  # the stem of this student's files in the results


class Entry(NamedTuple):
    """One submission. A group's has several students."""

    students: list[Student]
    parts: list[tuple[str, Item]]  # one folder, or files with the names that the student gave them
    late: bool | None = None  # None if the download does not say

    def files(self) -> Files:
        folders = [item for _, item in self.parts if item.is_folder]
        if folders and len(self.parts) > 1:
            raise Unreadable("The download holds more than one submission under this id.")
        files = (
            folders[0].as_folder()
            if folders
            else Files([item.as_file(name) for name, item in self.parts])
        )
        if not files.sources:
            found = [f"Found: {name}." for name, item in self.parts[:3] if not item.is_folder]
            raise Unreadable(" ".join(["It holds no .py or .ipynb file.", *found, *files.notes]))
        return files


class Roster(NamedTuple):
    entries: list[Entry]
    notices: list[str]  # whatever could not be matched to a student

    @property
    def students(self) -> list[Student]:
        return [student for entry in self.entries for student in entry.students]


def read_roster(path: Path, modules: Collection[str], results: Path | None = None) -> Roster:
    """The folder `results` is passed over, should it lie among the submissions."""
    items = [
        item
        for item in top_of(path).children()
        if not (isinstance(item, OnDisk) and item.path == results)
    ]
    items = _unwrapped(items, modules)
    if _is_one_submission(items, modules):
        raise UsageError(
            f"{path} looks like one student's submission. Grade it with `grader check`, or name "
            "the folder that holds one entry per student."
        )
    notices: list[str] = []
    entries: list[Entry] = []
    if metadata := next((item for item in items if item.name == METADATA), None):
        entries, items = _from_gradescope(metadata, items, notices)
    elif _is_download(items):
        entries, items = _from_names(items)
    for item in items:
        stem, suffix = os.path.splitext(item.name)
        if item.is_folder or suffix.lower() in (*MAX_FILE_BYTES, *_ARCHIVES) or _is_link(item):
            name = item.name if item.is_folder else stem
            entries.append(Entry([Student(name)], [(item.name, item)]))
        else:
            notices.append(f"{item.name} is not a submission, or not matched to a student.")
    if not entries:
        raise UsageError(
            f"{path} holds no submission: no folder, .zip, .py or .ipynb file. "
            + " ".join(map(one_line, notices[:3]))
        )
    entries = _named(entries, notices)
    return Roster(entries, [one_line(notice, 500) for notice in notices])


def _is_link(item: Item) -> bool:
    return isinstance(item, OnDisk) and item.path.is_symlink()


def _is_one_submission(items: Sequence[Item], modules: Collection[str]) -> bool:
    own = {PACKAGE, *(f"{module}{suffix}" for module in modules for suffix in (".py", ".ipynb"))}
    return (
        2 * sum(item.name in own for item in items)
        > sum(item.is_folder and item.name != PACKAGE for item in items)
        and len(items) < 2 * len(own) + 10
    )


def _is_download(items: Sequence[Item]) -> bool:
    named = sum(bool(_platform_match(item)) for item in items)
    return 2 * named >= len(items) > 0 or any(item.name == METADATA for item in items)


def _unwrapped(items: list[Item], modules: Collection[str]) -> list[Item]:
    """Step into a lone folder, if it holds the class rather than one student's work."""
    if len(items) != 1 or not items[0].is_folder or _is_link(items[0]):
        return items
    if _platform_match(items[0]):
        return items
    inside = items[0].children()
    is_zipped_class = (
        isinstance(items[0], InZip) and len(inside) > 1 and not _is_one_submission(inside, modules)
    )
    return inside if _is_download(inside) or is_zipped_class else items


def _platform_match(item: Item) -> re.Match[str] | None:
    name = item.name[:1000]
    return _MOODLE.fullmatch(name) or (None if item.is_folder else _CANVAS.fullmatch(name))


def _from_names(items: Sequence[Item]) -> tuple[list[Entry], list[Item]]:
    """Canvas and Moodle put the student's name and id before each file's or folder's name."""
    entries: dict[Student, Entry] = {}
    others = []
    for item in items:
        match = _platform_match(item)
        if not match:
            others.append(item)
            continue
        late = None
        if match.re is _MOODLE:
            student = Student(match["name"], "moodle", match["id"] or "")
            is_work = match["kind"] == "file" and "_assignsubmission_" in item.name
        else:
            name = match["name"] or f"anon_{match['anonymous'] or match['id']}"
            student = Student(name, "canvas", match["id"] or "")
            late, is_work = bool(match["late"]), bool(match["file"])
        entry = entries.setdefault(student, Entry([student], [], late))
        if late:
            entries[student] = entry._replace(late=True)
        if is_work:
            entry.parts.append((match["file"], item))
    return list(entries.values()), others


def _from_gradescope(
    metadata: Item, items: Sequence[Item], notices: list[str]
) -> tuple[list[Entry], list[Item]]:
    others = {item.name: item for item in items if item is not metadata}
    entries = []
    for folder, details in _read_metadata(metadata).items():
        listed = details.get(":submitters") if isinstance(details, dict) else None
        people = [
            [str(person.get(key, "")) for key in (":name", ":sid", ":email")]
            for person in listed or ()
            if isinstance(person, dict)
        ]
        students = [
            Student(name or email or sid, "gradescope", sid, email)
            for name, sid, email in people
            if name or sid or email
        ]
        if students:
            item = others.pop(folder, None)
            entries.append(Entry(students, [(folder, item)] if item else []))
        elif folder not in others:
            notices.append(f"{METADATA} lists {folder}, with no submitter and no folder.")
    notices += (
        f"{METADATA} names no submitter for {name}; it is graded under that name."
        for name, item in others.items()
        if item.is_folder
    )
    return entries, list(others.values())


def _read_metadata(item: Item) -> dict[str, Any]:
    import yaml

    try:
        file = item.as_file(METADATA)
        if file.size > _MAX_METADATA_BYTES:
            raise Unreadable("it is larger than the limit of 1 GB")
        with file.opener() as stream:
            # Real exports have stray end-of-document marks between their entries.
            text = re.sub(rb"(?m)^\.\.\.\r?$", b"", stream.read())
        # The base loader keeps every value as text, so an id such as 0042 stays as it is.
        found = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except Exception as error:  # a damaged zip can raise nearly anything
        raise UsageError(f"{METADATA} cannot be read: {one_line(str(error), 500)}") from None
    if not isinstance(found, dict):
        raise UsageError(f"{METADATA} does not list submissions. Export them again.")
    return found


def _named(entries: list[Entry], notices: list[str]) -> list[Entry]:
    pairs = [(student, entry) for entry in entries for student in entry.students]
    given = [one_line(student.name) or "unnamed" for student, _ in pairs]
    details = [s.id or s.email or "".join(item.name for _, item in e.parts[:1]) for s, e in pairs]
    names = distinct(given, list(map(one_line, details)))
    notices += (
        f"More than one submission bears the name {plain}; one is graded as {name}."
        for plain, name in zip(given, names)
        if plain != name
    )
    students = (
        Student(name, student.platform, one_line(student.id), one_line(student.email), plain, file)
        for (student, _), name, plain, file in zip(pairs, names, given, file_names(names))
    )
    return [entry._replace(students=[next(students) for _ in entry.students]) for entry in entries]
