"""Right answers for a student's broken earlier exercises, from a confined worker of their own."""

import contextlib
from collections.abc import Callable, Iterator

from grader.bank.model import Bank
from grader.course.course import Course
from grader.errors import GraderFault
from grader.grading.program import Program
from grader.sandbox.launcher import Sandbox
from grader.sandbox.worker import RELAY_ALLOWANCE, Stopped, Worker
from grader.worker.calls import HAS_FUNCTIONS

_NO_ANSWER = b'{"error": "RuntimeError", "message": "no right answer could be supplied for this"}'


class SolutionProcess:
    def __init__(self, course: Course) -> None:
        settings = course.settings
        self._sandbox = Sandbox(settings.allow_imports, settings.limits.memory_mb)
        self._program = Program(course.solution_files(), course, self._sandbox)

    def close(self) -> None:
        self._sandbox.close()

    @contextlib.contextmanager
    def answering(
        self, helpers: list[str], bank: Bank, seconds: float
    ) -> Iterator[Callable[[bytes], bytes]]:
        """A relay that answers for `helpers` and nothing else. Its worker starts on first use."""
        with contextlib.ExitStack() as stack:
            workers: list[Worker] = []

            def relay(question: bytes) -> bytes:
                if not workers:
                    job, imports = self._program.job([each.partition(".")[0] for each in helpers])
                    budget = 2 * RELAY_ALLOWANCE * seconds
                    worker = stack.enter_context(self._sandbox.worker(budget + 10, imports))
                    try:
                        worker.request({}, "answer_for", job, helpers, _function_texts(bank))
                    except Stopped as stop:
                        raise GraderFault(f"the oracle did not load ({stop.reason})") from None
                    worker.allow(budget)
                    workers.append(worker)
                if workers[0].is_running:
                    with contextlib.suppress(Stopped):  # the student's arguments were too much
                        return workers[0].exchange(question)
                return _NO_ANSWER

            yield relay


def _function_texts(bank: Bank) -> list[bytes]:
    steps = (step for batch in bank.batches for case in batch.cases for step in case)
    passed = (v for s in steps if s[4] & HAS_FUNCTIONS for v in (*s[0], *s[1].values()))
    return list({value for value in passed if type(value) is bytes})
