"""Who handed in what: from one entry per student, or a Canvas, Moodle or Gradescope download."""

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.classroom import canvas
from grader.classroom.code import with_code
from grader.classroom.gradescope import METADATA, submitters
from grader.classroom.listing import InZip, Item, OnDisk, is_link, top_of
from grader.classroom.names import distinct, file_names, one_line
from grader.classroom.sections import is_one_submission, without_sections
from grader.errors import UsageError
from grader.submission.files import ARCHIVES, MAX_FILE_BYTES, Files, Unreadable
from grader.wording import some_of

_MOODLE = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assign(?:submission|feedback)_(?P<kind>[a-z]+)_?(?P<file>.*)",
    re.DOTALL,
)


class Student(NamedTuple):
    name: str  # distinct within the class
    platform: str = "folder"  # or canvas, moodle, gradescope
    id: str = ""
    email: str = ""
    given_name: str = ""  # as the download has it
    file: str = ""  # the stem of this student's files in the results

    @property
    def identity(self) -> str:
        """What stays the same when a namesake joins the class."""
        return self.id or self.email or self.given_name


class Part(NamedTuple):
    """A student's folder, or one file with the name that the student gave it."""

    name: str
    item: Item
    order: int = 0  # higher for a later upload


class Entry(NamedTuple):
    """One submission. A group's has several students."""

    students: list[Student]
    parts: list[Part]
    late: bool | None = None  # None if the download does not say
    doubt: str = ""  # about whose work this is
    prefix: str = ""  # by which the platform knows a file of feedback for it
    lies_in_download: bool = False  # though the platform did not name it

    def files(self) -> Files:
        folders = [part.item for part in self.parts if part.item.is_folder]
        if folders and len(self.parts) > 1:
            raise Unreadable("The download holds more than one submission under this id.")
        try:
            files = folders[0].as_folder() if folders else self._loose_files()
        except OSError as error:
            raise Unreadable(f"It cannot be opened: {error.strerror}.") from None
        if not with_code(files):
            found = [f"Found: {part.name}." for part in self.parts[:3] if not folders]
            raise Unreadable(" ".join(["It holds no .py or .ipynb file.", *found, *files.notes]))
        return files

    def doubt_about(self, files: Files) -> str:
        """A folder or zip of the instructor's own may be a whole download, and no one student's."""
        if self.doubt or self.students[0].platform != "folder":
            return self.doubt
        owners = {_owner(part) for file in files.sources for part in file.path.split("/")} - {""}
        if len(owners) < (1 if self.lies_in_download else 2):
            return ""
        return one_line(
            f"{self.parts[0].name} holds files that Canvas or Moodle named, for "
            f"{some_of(sorted(owners), 3)}. Put them beside the other students' submissions.",
            500,
        )

    def _loose_files(self) -> Files:
        found = [part.item.as_file(part.name) for part in self.parts]
        for file, part in zip(found, self.parts):
            file.order = part.order
        return Files(found)


class Roster(NamedTuple):
    entries: list[Entry]
    notices: list[str]  # whatever could not be matched to a student

    @property
    def students(self) -> list[Student]:
        return [student for entry in self.entries for student in entry.students]


def read_roster(
    path: Path,
    modules: Collection[str],
    results: Path | None = None,
    knows: canvas.Knows | None = None,
) -> Roster:
    """The folder `results` is passed over, should it lie among the submissions."""
    items = [
        item
        for item in top_of(path).children()
        if not (isinstance(item, OnDisk) and item.path == results)
    ]
    items = _unwrapped(items, modules)
    if is_one_submission(items, modules):
        raise UsageError(
            f"{path} looks like one student's submission. Grade it with `grader check`, or name "
            "the folder that holds one entry per student."
        )
    notices: list[str] = []
    entries: list[Entry] = []
    items, doubts = without_sections(items, modules, notices, may_guess=not _is_download(items))
    if metadata := next((item for item in items if item.name == METADATA), None):
        entries, items = _from_gradescope(metadata, items, notices)
    elif _is_download(items):
        entries, items = _from_moodle(items)
        from_canvas, items = _from_canvas(items, modules, knows or (lambda name, user: False))
        entries += from_canvas
    is_download = bool(entries)
    for item in items:
        stem, suffix = os.path.splitext(item.name)
        is_work = suffix.lower() in (*MAX_FILE_BYTES, *ARCHIVES) or stem.lower().endswith(".py")
        if item.is_folder or is_work or is_link(item):
            name = item.name if item.is_folder else stem.removesuffix(".py")
            doubt = doubts.get(item.name, "")
            entry = Entry([Student(name)], [Part(item.name, item)], doubt=doubt)
            entries.append(entry._replace(lies_in_download=is_download))
        else:
            notices.append(f"{item.name} is not a submission, or not matched to a student.")
    if not entries:
        raise UsageError(
            f"{path} holds no submission: no folder, .zip, .py or .ipynb file. "
            + " ".join(map(one_line, notices[:3]))
        )
    entries = _named(entries, notices)
    return Roster(entries, [one_line(notice, 500) for notice in notices])


def _is_download(items: Sequence[Item]) -> bool:
    named = sum(map(_is_named_by_platform, items))
    return 2 * named >= len(items) > 0 or any(item.name == METADATA for item in items)


def _is_named_by_platform(item: Item) -> bool:
    return bool(
        _MOODLE.fullmatch(item.name[:1000]) or (not item.is_folder and canvas.readings(item.name))
    )


def _owner(name: str) -> str:
    """Whose file or folder a platform would have named so, if any."""
    if match := _MOODLE.fullmatch(name[:1000]):
        return f"{match['name']} {match['id'] or ''}".strip()
    return next((each.name for each in canvas.readings(name)), "")


def _unwrapped(items: list[Item], modules: Collection[str]) -> list[Item]:
    """Step into a lone folder, if it holds the class rather than one student's work."""
    if len(items) != 1 or not items[0].is_folder or is_link(items[0]):
        return items
    if _is_named_by_platform(items[0]):
        return items
    inside = items[0].children()
    is_zipped_class = (
        isinstance(items[0], InZip) and len(inside) > 1 and not is_one_submission(inside, modules)
    )
    return inside if _is_download(inside) or is_zipped_class else items


def _from_moodle(items: Sequence[Item]) -> tuple[list[Entry], list[Item]]:
    entries: dict[Student, Entry] = {}
    others = []
    for item in items:
        match = _MOODLE.fullmatch(item.name[:1000])
        if not match:
            others.append(item)
            continue
        student = Student(match["name"], "moodle", match["id"] or "")
        # Moodle's import takes the id from after the first underscore.
        prefix = f"{student.name.replace('_', ' ')}_{student.id}" if student.id else ""
        entry = entries.setdefault(student, Entry([student], [], prefix=prefix))
        if match["kind"] == "file" and "_assignsubmission_" in item.name:
            entry.parts.append(Part(match["file"], item))
    return list(entries.values()), others


def _from_canvas(
    items: Sequence[Item], modules: Collection[str], knows: canvas.Knows
) -> tuple[list[Entry], list[Item]]:
    names = ["" if item.is_folder else item.name for item in items]
    uploads: dict[Student, list[tuple[Item, list[canvas.Upload]]]] = {}
    others = []
    for item, found in zip(items, canvas.likeliest(names, modules, knows)):
        if found:
            student = Student(found[0].name, "canvas", found[0].user)
            uploads.setdefault(student, []).append((item, found))
        else:
            others.append(item)
    entries = []
    crowds = canvas.may_be_several([[f[0] for _, f in each] for each in uploads.values()], knows)
    for student, files in uploads.items():
        chosen = [found[0] for _, found in files]
        if canvas.is_coincidence(chosen, modules, knows):
            others += (item for item, _ in files)
            continue
        parts = [Part(f[0].file, item, f[0].file_id) for item, f in files if f[0].file]
        last = max(parts, key=lambda part: part.order, default=None)
        doubts = [
            f"{item.name} could be the file of Canvas user {' or '.join(e.user for e in found)}."
            for item, found in files
            if len(found) > 1
        ]
        if (student.name, student.id) in crowds:
            doubts.append(
                f"{some_of([item.name for item, _ in files], 3)} were read as the uploads of one "
                "Canvas user. If they are different students', give each a folder."
            )
        prefix = last.item.name.removesuffix(f"_{last.name}") if last else ""
        is_late = any(each.late for each in chosen)
        entries.append(Entry([student], parts, is_late, doubts[0] if doubts else "", prefix))
    return entries, others


def _from_gradescope(
    metadata: Item, items: Sequence[Item], notices: list[str]
) -> tuple[list[Entry], list[Item]]:
    others = {item.name: item for item in items if item is not metadata}
    entries = []
    for folder, people in submitters(metadata).items():
        students = [
            Student(name or email or sid, "gradescope", sid, email) for name, sid, email in people
        ]
        if students:
            item = others.pop(folder, None)
            entries.append(Entry(students, [Part(folder, item)] if item else []))
        elif folder not in others:
            notices.append(f"{METADATA} lists {folder}, with no submitter and no folder.")
    notices += (
        f"{METADATA} names no submitter for {name}; it is graded under that name."
        for name, item in others.items()
        if item.is_folder
    )
    return entries, list(others.values())


def _named(entries: list[Entry], notices: list[str]) -> list[Entry]:
    pairs = [(student, entry) for entry in entries for student in entry.students]
    given = [one_line(student.name) or "unnamed" for student, _ in pairs]
    items = [entry.parts[0].item if entry.parts else None for _, entry in pairs]
    counts = Counter(item.name for item in items if item)
    places = [item and (item.parent if counts[item.name] > 1 else item.name) for item in items]
    details = [s.id or s.email or place or "" for (s, _), place in zip(pairs, places)]
    names = distinct(given, list(map(one_line, details)))
    namesakes: dict[str, list[str]] = {}
    for plain, name in zip(given, names):
        if plain != name:
            namesakes.setdefault(plain, []).append(name)
    notices += (
        f"More than one submission bears the name {plain}. They are graded as {some_of(found, 3)}."
        for plain, found in namesakes.items()
    )
    students = (
        Student(name, student.platform, one_line(student.id), one_line(student.email), plain, file)
        for (student, _), name, plain, file in zip(pairs, names, given, file_names(names))
    )
    return [
        entry._replace(
            students=[next(students) for _ in entry.students], doubt=one_line(entry.doubt, 500)
        )
        for entry in entries
    ]
