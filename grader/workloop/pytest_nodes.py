"""A submission as pytest's tree. None of these is a Python collector, so nothing is imported."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from grader.course.banks import Banks
from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.errors import GraderFault, UsageError
from grader.grading.program import Program
from grader.runner import Runner
from grader.submission.files import File, Files, Unreadable
from grader.views.layout import remark_blocks, result_blocks
from grader.views.reader import Reader
from grader.views.text import blocks_text
from grader.worker.location import in_force
from grader.workloop.own_work import definitions
from grader.workspace import Workspace


class WorkFolder(pytest.Directory):
    def collect(self) -> Iterator["SourceFile"]:
        homework = self.config.getini("grader_homework") or None
        workspace = Workspace.find()
        self.reader = Reader(workspace.command)
        try:
            self.course = Course(workspace.packed_course or self.path.parent, homework)
            self.course = self.course.with_starters(())  # the stubs are the work here
            self.files = Files.at(self.path)
        except (UsageError, Unreadable) as error:
            raise self.CollectError(str(error)) from None
        layout = Program(self.files, self.course, self.runner.sandbox).layout
        nodes: dict[Path, SourceFile] = {}
        for exercise in self.course.selected:
            file = layout.files.get(layout.home(exercise.module, exercise.name))
            path = self.path / (file.path if file else f"{exercise.module}.py")
            if path not in nodes:
                nodes[path] = SourceFile.from_parent(self, path=path, submission=self)
            nodes[path].exercises.append((exercise, _line_of(exercise, file)))
        yield from nodes.values()

    @cached_property
    def runner(self) -> Runner:
        runner = Runner(Banks(self.course))
        self.config.add_cleanup(runner.close)
        return runner


class SourceFile(pytest.File):
    def __init__(self, *, submission: WorkFolder, **options: Any) -> None:
        super().__init__(**options)
        self.submission = submission
        self.exercises: list[tuple[ExerciseInfo, int]] = []

    def collect(self) -> Iterator["ExerciseItem"]:
        for exercise, line in self.exercises:
            yield ExerciseItem.from_parent(
                self, name=exercise.name, submission=self.submission, exercise=exercise, line=line
            )


class ExerciseItem(pytest.Item):
    def __init__(
        self, *, submission: WorkFolder, exercise: ExerciseInfo, line: int, **options: Any
    ) -> None:
        super().__init__(**options)
        self._submission = submission
        self._exercise = exercise
        self._line = line

    def runtest(self) -> None:
        if (complaint := self._complaint()) is not None:
            pytest.fail(complaint, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line, self._exercise.id

    def _complaint(self) -> str | None:
        try:
            report = self._submission.runner.grade(self._submission.files, [self._exercise])
        except (UsageError, GraderFault) as error:
            return f"The grader failed, through no fault of yours: {error}"
        [result] = report.redacted().exercises
        reader = self._submission.reader
        text = blocks_text([*result_blocks(result, reader), *remark_blocks(report, reader)])
        if result.status != "passed":
            return text
        self.add_report_section("call", "notes", text)
        return None


def _line_of(exercise: ExerciseInfo, file: File | None) -> int:
    """Counted from 0, for an editor's link to the definition."""
    found = in_force(definitions(file.name, file.data_or_nothing()) if file else [])
    definition = found.get(exercise.name)
    return definition.location.line - 1 if definition and not definition.location.cell else 0
