"""Grading that another thread can call off, so that a save never waits for a hang."""

import threading
from collections.abc import Iterable
from typing import Any

from grader.course.banks import Banks, Progress
from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.runner import Runner
from grader.sandbox.launcher import Sandbox
from grader.sandbox.worker import Worker


class CalledOff(BaseException):
    """Not an `Exception`, so that nothing on the way takes it for a failure."""


class InterruptibleRunner(Runner):
    """After `call_off`, results mean nothing until `resume`, and `grade` soon ends."""

    def __init__(self, course: Course) -> None:
        self.is_called_off = threading.Event()
        self._sandbox = _Sandbox(course, self.is_called_off)
        super().__init__(_Banks(course, self.is_called_off), sandbox=self._sandbox)

    def call_off(self) -> None:
        self.is_called_off.set()
        if worker := self._sandbox.latest:
            worker.cut_off()

    def resume(self) -> None:
        self.is_called_off.clear()


class _Sandbox(Sandbox):
    def __init__(self, course: Course, is_called_off: threading.Event) -> None:
        super().__init__(course.settings.allow_imports, course.settings.limits.memory_mb)
        self._is_called_off = is_called_off

    def worker(self, *arguments: Any, **options: Any) -> Worker:
        worker = super().worker(*arguments, **options)
        if self._is_called_off.is_set():  # only now, so that `call_off` cannot miss this worker
            worker.close()
            raise CalledOff
        return worker


class _Banks(Banks):
    def __init__(self, course: Course, is_called_off: threading.Event) -> None:
        super().__init__(course)
        self._is_called_off = is_called_off

    def prepare(self, exercises: Iterable[ExerciseInfo], progress: Progress | None = None) -> None:
        """One at a time, which can be interrupted and does not fork a process with threads."""
        for exercise in exercises:
            if self._is_called_off.is_set():
                raise CalledOff
            super().prepare([exercise])
