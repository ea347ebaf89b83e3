"""Who handed in what: from one entry per student, or a Canvas, Moodle or Gradescope download."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, cast

from grader.classroom import canvas
from grader.classroom.code import with_code
from grader.classroom.names import distinct, file_names, one_line
from grader.course.index import ExerciseInfo
from grader.errors import UsageError
from grader.failure import Note
from grader.submission.files import ARCHIVES, MAX_FILE_BYTES, MEGABYTE, SOURCES, File, Files
from grader.submission.tree import InZip, Node, OnDisk, Unreadable, tree_at
from grader.views import sentences
from grader.views.reader import STAFF
from grader.wording import some_of
from grader.worker.channel import PACKAGE

METADATA = "submission_metadata.yml"  # Gradescope's
_MOODLE = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assign(?:submission|feedback)_(?P<kind>[a-z]+)_?(?P<file>.*)",
    re.DOTALL,
)

# Made by systems, and never by a student. Any other hidden name may be somebody's.
_LITTER = {".DS_Store", "__MACOSX", "Thumbs.db", "desktop.ini", "__pycache__", ".grader"}
_LITTER |= {".git", ".gitignore", ".ipynb_checkpoints"}
_MOST_DRAFTS = 4


class Student(NamedTuple):
    name: str  # distinct within the class
    platform: str = "folder"  # or canvas, moodle, gradescope
    id: str = ""
    email: str = ""
    given_name: str = ""  # as the download has it
    file: str = ""  # the stem of this student's files in the results
    full_name: str = ""  # on the staff's pages, as the gradebook has it

    @property
    def identity(self) -> str:
        """What stays the same when a namesake joins the class."""
        return self.id or self.email or self.given_name


class Part(NamedTuple):
    """A student's folder, or one file with the name that the student gave it."""

    name: str
    item: Node
    order: int = 0  # higher for a later upload


class Entry(NamedTuple):
    """One submission. A group's has several students."""

    students: list[Student]
    parts: list[Part]
    late: bool | None = None  # None if the download does not say
    doubts: Sequence[Note] = ()  # about whose work this is
    prefix: str = ""  # by which the platform knows a file of feedback for it
    lies_in_download: bool = False  # though the platform did not name it
    typed: Sequence[Node] = ()  # web pages that hold what was typed into the platform
    source: str = ""  # the name of the folder or zip that holds it

    def files(self, needs_code: bool = True) -> Files:
        folders = [part.item for part in self.parts if part.item.is_folder]
        if folders and len(self.parts) > 1:
            raise Unreadable("The download holds more than one submission under this id.")
        for part in self.parts:
            if part.item.refusal or not (part.item.is_folder or part.item.is_file):
                why = part.item.refusal or "is not an ordinary file."
                raise Unreadable(f"{part.item.name} {why}")
        try:
            files = _files_under(folders[0]) if folders else self._loose_files()
        except OSError as error:
            raise Unreadable(f"It cannot be opened: {error.strerror}.") from None
        if needs_code and not with_code(files):
            found = [f"Found: {part.name}." for part in self.parts[:3] if not folders]
            found += (sentences.note(each, STAFF) for each in files.notes)
            raise Unreadable(" ".join(["It holds no .py or .ipynb file.", *found]))
        return files

    def typed_pages(self) -> list[File]:
        pages = (each for each in self.typed if each.is_file and not each.refusal)
        return [File("typed.html", page.size, page.open) for page in pages]

    def doubts_about(self, files: Files) -> Sequence[Note]:
        """A folder or zip of the instructor's own may be a whole download, and no one student's."""
        if self.students[0].platform != "folder":
            return self.doubts
        owners = {_owner(part) for file in files.sources for part in file.path.split("/")} - {""}
        if len(owners) < (1 if self.lies_in_download else 2):
            return []
        return [Note("holds_download", (self.parts[0].name, *sorted(owners)))]

    def other_students(self, files: Files, exercises: Sequence[ExerciseInfo]) -> list[Note]:
        """A section's folder would pass for one student, with the score of its best member.

        So one exercise in several places is a doubt. It is only a note where they look like one
        student's drafts: a few loose files, or work that lies where a kit puts it.
        """
        if self.students[0].platform != "folder" or files.use:
            return []
        found = []
        for exercise in exercises:
            holders = [file for file in files.sources if file.may_hold([exercise.name])]
            if len(holders) < 2:
                continue
            depth = len(PurePosixPath(posixpath.commonpath([f.folder for f in holders])).parts)
            places = {f.path.removesuffix(f.suffix).split("/")[depth]: f.path for f in holders}
            own = (exercise.module, PACKAGE, "notebooks")
            others = tuple(path for place, path in places.items() if place not in own)
            are_folders = all(path.count("/") > depth for path in others)
            if len(others) == len(places) > (1 if are_folders else _MOST_DRAFTS):
                return [Note("holds_students", others[:10])]
            if len(others) > 1:
                found = [Note("may_hold_students", others[:10])]
        return found

    def detached(self) -> "Entry":
        """Without its hold on the download, so that it can be stored."""
        parts = [Part(part.name, cast(Node, None), part.order) for part in self.parts]
        return self._replace(parts=parts, typed=())

    def _loose_files(self) -> Files:
        return Files([File(p.name, p.item.size, p.item.open, p.order) for p in self.parts])


def _files_under(folder: Node) -> Files:
    """A link in a student's folder may not lead to another student's."""
    return Files.under(tree_at(folder.path) if isinstance(folder, OnDisk) else folder)


class Roster(NamedTuple):
    entries: list[Entry]
    notices: list[str]  # whatever could not be matched to a student

    @property
    def students(self) -> list[Student]:
        return [student for entry in self.entries for student in entry.students]


def read_roster(
    paths: Sequence[Path],
    modules: Collection[str],
    results: Path | None = None,
    knows: canvas.Knows | None = None,
    layout: str | None = None,
) -> Roster:
    """Neither `results` nor one of `paths` is a student, should it lie among the submissions."""
    notices: list[str] = []
    entries: list[Entry] = []
    uploads: dict[str, Node] = {}  # of all Canvas downloads, since file ids order them
    sources = {path.resolve(): path for path in paths}
    for place, path in sources.items():
        items = _items_in(path, modules, {*sources, results})
        found: list[Entry] = []
        its_layout = layout or _layout_of(items)
        own = [item for item in items if not _is_named_by(its_layout, item)]
        named = [item for item in items if _is_named_by(its_layout, item)]
        if its_layout == "canvas":
            uploads |= {item.name: item for item in named}
        elif its_layout == "moodle":
            found = _from_moodle(named)
        elif named:
            found, own = _from_gradescope(named[0], own, notices)
        others = [e._replace(source=place.name) for e in _from_own(own, bool(named), notices)]
        entries = _not_replaced(entries, found, path, notices) + found + others
        if not (others or named):
            raise UsageError(
                f"{path} holds no submission: no folder, .zip, .py or .ipynb file. "
                + " ".join(map(one_line, notices[:3]))
            )
    seen = {entry.students[0].platform for entry in entries} | ({"canvas"} if uploads else set())
    if layout not in (None, "own", *seen):
        raise UsageError(f"No submission is named as --layout {layout} names them.")
    knows = knows or (lambda name, user: False)
    readings = canvas.possible(list(uploads), knows)
    if not layout and not canvas.is_plain([found[0] for found in readings], knows):
        raise UsageError(
            f"Names such as {one_line(next(iter(uploads)))} may be Canvas's, or your own. Pass "
            "--layout canvas, or --layout own if each file is one student's."
        )
    entries = _named(_from_canvas(zip(uploads.values(), readings)) + entries, notices)
    if not entries:
        raise UsageError(f"{METADATA} names nobody, and there is no other submission.")
    return Roster(entries, [one_line(notice, 500) for notice in notices])


def _items_in(path: Path, modules: Collection[str], apart: Collection[Path | None]) -> list[Node]:
    if not path.exists():
        raise UsageError(f"There is no folder or zip file {path}.")
    try:
        top = _children(tree_at(path))
    except Unreadable as error:
        raise UsageError(f"{error} Download it again, or unpack it and name the folder.") from None
    items = [item for item in top if not (isinstance(item, OnDisk) and item.path in apart)]
    items = _unwrapped(items, modules)
    if _is_one_submission(items, modules):
        raise UsageError(
            f"{path} looks like one student's submission. Grade it with `grader check`, or name "
            "the folder that holds one entry per student."
        )
    return items


def _children(folder: Node) -> list[Node]:
    return [e for e in folder.children() if e.name not in _LITTER and not e.name.startswith("._")]


def _is_one_submission(items: Sequence[Node], modules: Collection[str]) -> bool:
    own = {PACKAGE, *(f"{module}{suffix}" for module in modules for suffix in SOURCES)}
    return (
        2 * sum(item.name in own for item in items)
        > sum(item.is_folder and item.name != PACKAGE for item in items)
        and len(items) < 2 * len(own) + 10
    )


def _layout_of(items: Sequence[Node]) -> str:
    """Only Gradescope and Moodle name a file as they do. Canvas's names can occur by chance."""
    for layout, enough in (("gradescope", 1), ("moodle", 1), ("canvas", len(items) / 2)):
        if sum(_is_named_by(layout, item) for item in items) >= enough > 0:
            return layout
    return "own"


def _is_named_by(layout: str, item: Node) -> bool:
    if layout == "canvas":
        return not item.is_folder and bool(canvas.readings(item.name))
    if layout == "moodle":
        return bool(_MOODLE.fullmatch(item.name[:1000]))
    return layout == "gradescope" and item.name == METADATA


def _not_replaced(
    earlier: list[Entry], later: list[Entry], path: Path, notices: list[str]
) -> list[Entry]:
    """Moodle's and Gradescope's names hold no time, so the download that is named last counts."""
    again = {student for entry in later for student in entry.students}
    if names := [each.name for entry in earlier for each in entry.students if each in again]:
        notices.append(f"In several downloads, and graded from {path}: {some_of(names)}.")
    kept = (e._replace(students=[s for s in e.students if s not in again]) for e in earlier)
    return [entry for entry in kept if entry.students]


def _from_own(items: Sequence[Node], is_download: bool, notices: list[str]) -> list[Entry]:
    entries = []
    for item in items:
        stem, suffix = os.path.splitext(item.name)
        is_work = suffix.lower() in (*MAX_FILE_BYTES, *ARCHIVES) or stem.lower().endswith(".py")
        if item.is_folder or is_work or item.is_link:
            student = Student(item.name if item.is_folder else stem.removesuffix(".py"))
            entries.append(Entry([student], [Part(item.name, item)], lies_in_download=is_download))
        else:
            notices.append(f"{item.name} is not a submission, or not matched to a student.")
    return entries


def _owner(name: str) -> str:
    """Whose file or folder a platform would have named so, if any."""
    if match := _MOODLE.fullmatch(name[:1000]):
        return f"{match['name']} {match['id'] or ''}".strip()
    return next((each.name for each in canvas.readings(name)), "")


def _unwrapped(items: list[Node], modules: Collection[str]) -> list[Node]:
    """Step into a lone folder, if it holds the class rather than one student's work."""
    if len(items) != 1 or not items[0].is_folder or items[0].is_link:
        return items
    if _layout_of(items) != "own":
        return items
    inside = _children(items[0])
    is_zipped_class = (
        isinstance(items[0], InZip) and len(inside) > 1 and not _is_one_submission(inside, modules)
    )
    return inside if _layout_of(inside) != "own" or is_zipped_class else items


def _from_moodle(items: Sequence[Node]) -> list[Entry]:
    entries: dict[Student, Entry] = {}
    for item in items:
        match = _MOODLE.fullmatch(item.name[:1000])
        assert match
        student = Student(match["name"], "moodle", match["id"] or "")
        # Moodle's import takes the id from after the first underscore.
        prefix = f"{student.name.replace('_', ' ')}_{student.id}" if student.id else ""
        entry = entries.setdefault(student, Entry([student], [], prefix=prefix))
        if match["kind"] == "file" and "_assignsubmission_" in item.name:
            entry.parts.append(Part(match["file"], item))
        elif "_assignsubmission_onlinetext" in item.name and not item.refusal:
            pages = item.children() if item.is_folder else [item]
            typed = [*entry.typed, *(each for each in pages if each.name.endswith(".html"))]
            entries[student] = entry._replace(typed=typed)
    return list(entries.values())


def _from_canvas(readings: Iterable[tuple[Node, list[canvas.Upload]]]) -> list[Entry]:
    uploads: dict[Student, list[tuple[Node, list[canvas.Upload]]]] = {}
    for item, found in readings:
        student = Student(found[0].name, "canvas", found[0].user)
        uploads.setdefault(student, []).append((item, found))
    entries = []
    for student, files in uploads.items():
        parts = [Part(f[0].file, item, f[0].file_id) for item, f in files if f[0].file]
        doubts = [
            Note("two_readings", (item.name, *(each.user for each in found)))
            for item, found in files
            if len(found) > 1
        ]
        # Canvas's upload takes the first two numbers for the ids, so the name must hold none.
        name = re.sub(r"(?<![^_])(?=\d+(?![^_]))", "n", student.name)
        prefix = f"{name}_{student.id}" if student.id else student.name
        is_late = any(found[0].late for _, found in files)
        typed = [item for item, found in files if not found[0].file]
        prefix = prefix if parts else ""
        entries.append(Entry([student], parts, is_late, doubts[:1], prefix, typed=typed))
    return entries


def _from_gradescope(
    metadata: Node, items: Sequence[Node], notices: list[str]
) -> tuple[list[Entry], list[Node]]:
    others = {item.name: item for item in items}
    entries = []
    for folder, details in _read_metadata(metadata).items():
        listed = details.get(":submitters") if isinstance(details, dict) else None
        people = (
            [str(person.get(key, "")) for key in (":name", ":sid", ":email")]
            for person in listed or ()
            if isinstance(person, dict)
        )
        students = [
            Student(name or email or sid, "gradescope", sid, email)
            for name, sid, email in filter(any, people)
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


def _read_metadata(item: Node) -> dict[str, Any]:
    import yaml

    try:
        if item.refusal or not item.is_file:
            raise Unreadable("it is not an ordinary file")
        if item.size > 1024 * MEGABYTE:
            raise Unreadable("it is larger than the limit of 1 GB")
        with item.open() as stream:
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
    items = [entry.parts[0].item.name if entry.parts else "" for _, entry in pairs]
    counts = Counter(items)
    places = [e.source if counts[item] > 1 else item for (_, e), item in zip(pairs, items)]
    details = [s.id or s.email or place for (s, _), place in zip(pairs, places)]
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
    return [entry._replace(students=[next(students) for _ in entry.students]) for entry in entries]
