"""Right answers for a student's broken earlier exercises, from a confined worker of their own."""

import contextlib
import os

from grader.bank.model import Bank
from grader.course.course import Course
from grader.errors import GraderFault
from grader.grading.program import Program
from grader.sandbox.budget import RELAY_ALLOWANCE
from grader.sandbox.launcher import Sandbox
from grader.sandbox.worker import Stopped, Worker
from grader.worker.calls import HAS_FUNCTIONS, arguments_of


class SolutionProcess:
    """No solution's code ever enters a student's worker, which could read it."""

    def __init__(self, course: Course, fork: bool) -> None:
        """`fork` is as for the students' workers, since both ends must use pipes or neither."""
        self._fork = fork
        self._course = course
        self._program: Program | None = None  # started on first use
        self._worker: Worker | None = None
        self._open_pipes = contextlib.ExitStack()

    def close(self) -> None:
        self._open_pipes.close()
        if self._program:
            self._program.sandbox.close()

    def start(self, exercises: list[str], bank: Bank, seconds: float) -> Worker:
        """A worker that answers for these exercises and no others, to one student's worker."""
        self.finish()
        if not self._program:
            settings = self._course.settings
            sandbox = Sandbox(
                settings.allow_imports,
                settings.limits.memory_mb,
                self._course.data,
                fork=self._fork,
            )
            self._program = Program(self._course.solution_files(), self._course, sandbox)
        job, imports = self._program.job([each.partition(".")[0] for each in exercises])
        job["arrays"] = [each for each in exercises if self._course.exercises[each].always_arrays]
        lifetime = 3 * RELAY_ALLOWANCE * seconds + 60
        (questions, ask), (answers, answer) = os.pipe(), os.pipe()
        for end in (ask, answers):
            self._open_pipes.callback(os.close, end)
        try:
            worker = self._program.sandbox.worker(lifetime, imports, pipes=(questions, answer))
        finally:
            os.close(questions)
            os.close(answer)
        self._worker, worker.pipes_to_it = worker, (answers, ask)
        try:
            worker.request({}, "answer_for", job, exercises, _function_texts(bank))
        except Stopped as stop:
            raise GraderFault(f"the solutions did not load ({stop.reason})") from None
        worker.allow(lifetime)
        return worker

    def finish(self) -> None:
        """Raises `Killed` if the worker was, since the student then went without its answers."""
        worker, self._worker = self._worker, None
        with self._open_pipes:
            if worker:
                with worker:
                    worker.raise_if_killed()


def _function_texts(bank: Bank) -> list[bytes]:
    steps = (step for batch in bank.batches for case in batch.cases for step in case)
    passed = (v for s in steps if s[4] & HAS_FUNCTIONS for v in arguments_of(s))
    return list({value for value in passed if type(value) is bytes})
