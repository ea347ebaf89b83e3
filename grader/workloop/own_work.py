"""What a student's command is about: their files, what those define, and what is remembered."""

import os
import warnings
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.errors import UsageError
from grader.kit.work import work_files
from grader.storage import cache_folder, digest
from grader.submission.files import Files
from grader.views.reader import Reader
from grader.worker.location import Definition
from grader.workspace import Workspace


class OwnWork(NamedTuple):
    workspace: Workspace
    course: Course
    path: Path
    last_lab: str = ""

    @property
    def reader(self) -> Reader:
        return Reader(self.workspace.command, self.last_lab)

    @property
    def is_usual(self) -> bool:
        """Whether the path is the one that is graded when none is named."""
        return self.path.resolve() == self.workspace.work.resolve()

    def submission(self) -> Path | Files:
        """In the kit that a command runs in, this leaves out what came with the kit."""
        return work_files(self.path) if self.workspace.is_kit and self.is_usual else self.path

    def files(self) -> Files:
        found = self.submission()
        return found if isinstance(found, Files) else Files.at(found)


def handed_out(course: Course, name: str) -> ExerciseInfo:
    """The one exercise that `name` stands for, which this copy must be able to grade."""
    exercise = course.find_one(name)
    if exercise.id not in course.with_banks:
        raise UsageError(f"`{name}` is not part of this handout.")
    return exercise


def memory_folder(workspace: Workspace) -> Path:
    """It lies outside the project, so no submission can plant anything in it."""
    return cache_folder() / "projects" / digest(os.fsencode(workspace.root))


@lru_cache(maxsize=64)
def definitions(name: str, data: bytes) -> list[Definition]:
    from grader.worker.compiler import outline

    with warnings.catch_warnings(action="ignore"):  # such as Python's about `x is 1`
        return outline(name, data)


def source_of(definition: Definition, data: bytes) -> list[str]:
    """Its lines, less the docstring."""
    from grader.worker.notebooks import parts_of

    start = definition.location
    lines = parts_of(start.file, data).get(start.at(0), "").split("\n")
    first, last = definition.docstring or (0, 0)
    numbered = enumerate(lines[start.line - 1 : definition.last_line], start.line)
    return [line for number, line in numbered if not first <= number <= last]
