"""Choose the lessons of a kit's own modules. Any other file could be a later homework's answers."""

import contextlib
import posixpath
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from grader.course.course import Course
from grader.course.settings import BUILT_IN
from grader.errors import UsageError
from grader.handout.markdown import SOURCE_ATTRIBUTE, Hyperlink, links_in, relinked
from grader.submission.files import MEGABYTE
from grader.submission.tree import is_clutter
from grader.worker.notebooks import CannotRead, is_notebook, read_cells
from grader.workspace import ENGINE

LESSONS = "docs/lessons"
PUBLIC = "public/"  # among the lessons; all of it goes into every kit
MAX_LESSON_BYTES = 100 * MEGABYTE

# Text cannot be read out of these, so they are handed out unsearched.
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
DOCUMENTS = (".pdf",)

_INDEX = ("readme", "index")
_PAGES = (".md", ".markdown", ".html", ".htm", ".ipynb")
_IN_WHEEL = ENGINE.parent / "classification_lab_lessons"
_BUILT_IN = _IN_WHEEL if _IN_WHEEL.is_dir() else ENGINE.parent / LESSONS


class Lessons(NamedTuple):
    files: dict[str, bytes]  # by path in the kit
    left_behind: list[str]  # the instructor's own, by path among the lessons


def lessons_for(course: Course, modules: Collection[str]) -> Lessons:
    """Each module's lesson, the index, the pictures that they show, and the public folder."""
    available = _available(course, modules)
    topics = [*modules, *filter(None, [course.homework])]
    chosen = [name for name in available if name.startswith(PUBLIC) or _is_lesson(name, topics)]
    size, files = 0, {}
    for name in chosen:
        if (size := size + available[name].stat().st_size) > MAX_LESSON_BYTES:
            limit = MAX_LESSON_BYTES // MEGABYTE
            raise UsageError(f"With {available[name]}, the lessons pass the limit of {limit} MB.")
        files[name] = available[name].read_bytes()
        for picture in _pictures_in(name, files[name]):
            if picture in available and picture not in chosen:
                chosen.append(picture)
    left = [name for name in available if name not in files]
    own = [name for name in left if not available[name].is_relative_to(_BUILT_IN)]
    return Lessons({f"{LESSONS}/{n}": _unlinked(n, data, left) for n, data in files.items()}, own)


def _available(course: Course, modules: Collection[str]) -> dict[str, Path]:
    """The built-in lessons, if the kit needs one, and the instructor's own laid over them."""
    folders = [course.root / LESSONS, course.root / "lessons"]
    if any(entry.startswith(BUILT_IN) for entry in course.settings.definitions):
        if not _BUILT_IN.is_dir():
            raise UsageError("This installation lacks the course's lessons. Install it again.")
        if any((_BUILT_IN / f"{module}.md").exists() for module in modules):
            folders.insert(0, _BUILT_IN)
    return {
        path.relative_to(folder).as_posix(): path
        for folder in folders
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(map(is_clutter, path.relative_to(folder).parts))
    }


def _is_lesson(name: str, topics: Collection[str]) -> bool:
    """knn.md and knn/README.md are, but not knn.answers.md or knn/solutions.md."""
    folder, stem = posixpath.split(posixpath.splitext(name)[0])
    if not folder:
        return stem in topics or stem.lower() in _INDEX
    return folder in topics and (stem == folder or stem.lower() in _INDEX)


def _pictures_in(name: str, data: bytes) -> list[str]:
    """Those that the page shows. One that it only links to is not part of it."""
    text = data.decode("utf-8-sig", "replace") if name.lower().endswith(_PAGES) else ""
    if is_notebook(name):
        with contextlib.suppress(CannotRead):
            text = "\n\n".join(source for _, source in read_cells(data))
    targets = [link.target for link, _ in links_in(text) if link.is_picture]
    targets += SOURCE_ATTRIBUTE.findall(text)
    paths = (resolved(name, target) for target in targets)
    return [path for path in paths if path.lower().endswith((*PICTURES, ".svg"))]


def resolved(page: str, target: str) -> str:
    path = unquote(target.partition("#")[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), path))


def _unlinked(name: str, data: bytes, left_behind: list[str]) -> bytes:
    """A link to a lesson that stays behind becomes plain text."""
    if not name.lower().endswith(".md"):
        return data

    def shown(link: Hyperlink) -> str:
        is_gone = not link.is_picture and resolved(name, link.target) in left_behind
        return link.label if is_gone else link.written

    return relinked(data.decode(errors="surrogateescape"), shown).encode(errors="surrogateescape")
