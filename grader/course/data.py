"""The files that `data` lists in the course file. Students get them, so none may be private."""

from collections.abc import Iterable
from pathlib import Path

from grader.errors import UsageError
from grader.storage import digest
from grader.workspace import COURSE_FILE

_TAKEN = {"grader", "practice-cases", "updates", "readme.md"}  # in a course or in a kit
_NOT_DATA = (".py", ".pyc", ".ipynb", ".toml", ".bank")


def digests_of(names: Iterable[str], root: Path) -> dict[str, str]:
    """Each file's digest, by its name. Raises UsageError for one that cannot be handed out."""
    digests = {}
    for name in names:
        if why := _objection(name, root):
            raise UsageError(f"{COURSE_FILE}: `data`: {name!r} {why}.")
        digests[name] = digest((root / name).read_bytes(), 64)
    return digests


def _objection(name: str, root: Path) -> str:
    if {"", ".", ".."} & {*name.split("/")} or {*name} & {*"\\:\0"}:
        return 'must be a plain path inside the course, such as "data/t.csv"'
    if not (root / name).is_file():
        return f"is not a file in {root}"
    if not (real := (root / name).resolve()).is_relative_to(root):
        return "is a link that leads out of the course"
    for path in (name.lower(), real.relative_to(root).as_posix().lower()):
        if "/." in f"/{path}" or path.partition("/")[0] in _TAKEN or path.endswith(_NOT_DATA):
            return "is code, a hidden file or one of the grader's own. For code, use `helpers`"
    return ""
