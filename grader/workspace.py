"""Where a command runs: in a students' kit, or in a course's or a student's own folder."""

import os
from pathlib import Path
from typing import NamedTuple

from grader.worker.channel import PACKAGE

ENGINE = Path(__file__).resolve().parent
# A kit or a bundle carries its course as data, in this folder of its copy of the engine.
PACKED = ENGINE / "packed"
LAUNCHER = "grade.py"
KIT_COMMAND = f"python {LAUNCHER}"
COURSE_FILE = "course.toml"
TYPED_COMMAND = "GRADER_COMMAND"  # a kit's launcher leaves in this variable how it was started


class Workspace(NamedTuple):
    root: Path
    is_kit: bool  # whether `grader handout` wrote that folder
    packed_course: Path | None  # the one that this copy of the engine carries, if it does
    command: str  # what its user types to run the grader

    @classmethod
    def find(cls) -> "Workspace":
        """The folder that this engine lies in, if it is a kit's, or else the nearest with work."""
        here, lies_in_kit = Path.cwd(), is_kit(ENGINE.parent)
        upwards = (here, *here.parents)
        marked = (f for f in upwards if (f / PACKAGE).is_dir() or (f / COURSE_FILE).exists())
        root = ENGINE.parent if lies_in_kit else next(marked, here)
        command = os.environ.get(TYPED_COMMAND, KIT_COMMAND if lies_in_kit else "grader")
        return cls(root, is_kit(root), PACKED if PACKED.exists() else None, command)

    @property
    def course(self) -> Path:
        """Where the rules for that work are."""
        return self.packed_course or self.root

    @property
    def work(self) -> Path:
        """What is graded unless something else is named. In a kit, notebooks count too."""
        return self.root if self.is_kit else self.root / PACKAGE


def is_kit(folder: Path) -> bool:
    return (folder / LAUNCHER).is_file() and (folder / "grader" / PACKED.name).is_dir()
