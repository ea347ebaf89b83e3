"""A submission as pytest's tree. None of these is a Python collector, so nothing is imported."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from grader.course.banks import Banks
from grader.course.course import Course
from grader.errors import GraderFault, UsageError
from grader.runner import Runner
from grader.submission.files import Files, Unreadable
from grader.views.layout import remark_blocks, result_blocks
from grader.views.reader import Reader
from grader.views.text import blocks_text
from grader.worker.location import in_force
from grader.workloop.own_work import definitions
from grader.workspace import Workspace


class WorkFolder(pytest.Directory):
    def collect(self) -> Iterator["ModuleFile"]:
        homework, workspace = self.config.getini("grader_homework") or None, Workspace.find()
        try:
            course = Course(workspace.packed_course or self.path.parent, homework)
            self.files, self.reader = Files.at(self.path), Reader(workspace.command)
            self.runner = Runner(Banks(course.with_starters(())))  # the stubs are the work here
        except (UsageError, Unreadable) as error:
            raise self.CollectError(str(error)) from None
        self.config.add_cleanup(self.runner.close)
        for module in dict.fromkeys(exercise.module for exercise in course.selected):
            yield ModuleFile.from_parent(self, path=self.path / f"{module}.py")


class ModuleFile(pytest.File):
    parent: WorkFolder

    def collect(self) -> Iterator["ExerciseItem"]:
        for exercise in self.parent.runner.course.selected:
            if exercise.module == self.path.stem:
                yield ExerciseItem.from_parent(self, name=exercise.name)


class ExerciseItem(pytest.Item):
    parent: ModuleFile

    def runtest(self) -> None:
        work = self.parent.parent
        exercise = work.runner.course.exercises[f"{self.path.stem}.{self.name}"]
        report = work.runner.grade(work.files, [exercise]).redacted()
        [result] = report.exercises
        blocks = [*result_blocks(result, work.reader), *remark_blocks(report, work.reader)]
        if result.status != "passed":
            pytest.fail(blocks_text(blocks), pytrace=False)
        self.add_report_section("call", "notes", blocks_text(blocks))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, (UsageError, GraderFault)):
            return f"The grader failed, through no fault of yours: {excinfo.value}"
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        """The line is counted from 0, for an editor's link to the definition."""
        text = self.path.read_bytes() if self.path.is_file() else b""
        found = in_force(definitions(self.path.name, text)).get(self.name)
        return self.path, found.location.line - 1 if found else 0, f"{self.path.stem}.{self.name}"
