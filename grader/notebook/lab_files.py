"""Where labs are kept: in a kit, in a course of one's own, in a clone or in a wheel."""

from pathlib import Path

from grader.course.course import Course
from grader.course.settings import BUILT_IN
from grader.workspace import ENGINE

FOLDER = "labs"
TOOLS, READER = "lab_tools.py", "table_reader.py"

_BESIDE_ENGINE = ENGINE.parent
_IN_WHEEL = _BESIDE_ENGINE / "classification_lab_labs"


def lab_name(module: str) -> str:
    # With the module's own name, a lab would stand in the way of `import logistic`.
    return f"{module}_lab.py"


def reads_a_table(lab: Path) -> bool:
    return Path(READER).stem.encode() in lab.read_bytes()


def find_lab_file(course: Course, name: str) -> Path | None:
    folders = [course.root / FOLDER]
    # An instructor's own module may have the name of one of ours.
    ours = {BUILT_IN, f"{BUILT_IN}.{name.removesuffix(lab_name(''))}"}
    if course.is_packed or name in (TOOLS, READER) or ours & {*course.settings.definitions}:
        folders.append(_IN_WHEEL if _IN_WHEEL.is_dir() else _BESIDE_ENGINE / FOLDER)
    return next((folder / name for folder in folders if (folder / name).is_file()), None)
