"""A submission as pytest's tree. None of these is a Python collector, so nothing is imported."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from grader.course.banks import Banks
from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.errors import GraderFault, UsageError
from grader.grading.compilation import Compilation
from grader.runner import Runner
from grader.submission.files import File, Files, Unreadable
from grader.views.reader import at_the_keyboard
from grader.views.text import remarks, result_text
from grader.workspace import Workspace


class Submission(pytest.Directory):
    def collect(self) -> Iterator["SourceFile"]:
        homework = self.config.getini("grader_homework") or None
        try:
            self.course = Course(Workspace.find().packed_course or self.path.parent, homework)
            self.files = Files.at(self.path)
        except (UsageError, Unreadable) as error:
            raise self.CollectError(str(error)) from None
        layout = Compilation(self.files, self.course, self.runner.sandbox).layout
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
    def __init__(self, *, submission: Submission, **options: Any) -> None:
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
        self, *, submission: Submission, exercise: ExerciseInfo, line: int, **options: Any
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
        notes = "".join(f"\nnote: {remark}" for remark in remarks(report, at_the_keyboard()))
        text = result_text(result, at_the_keyboard()) + notes
        if result.status != "passed":
            return text
        self.add_report_section("call", "notes", text)
        return None


def _line_of(exercise: ExerciseInfo, file: File | None) -> int:
    """Counted from 0, for an editor's link to the definition."""
    data = file.data_or_nothing() if file else b""
    found = re.search(rb"(?m)^(?:def|class) +%s\b" % exercise.name.encode(), data)
    return data.count(b"\n", 0, found.start()) if found else 0
