"""Compile a submission's files in the sandbox, each once, when something first asks about it."""

from collections import Counter
from typing import Any, NamedTuple

from grader.course.course import Course
from grader.course.forbid import methods_among
from grader.grading.stops import what_happened
from grader.report import one_line
from grader.sandbox.launcher import LONG_LIFE, Sandbox
from grader.sandbox.worker import LOCATION, Stopped, Worker
from grader.submission.files import File, Files, Unreadable
from grader.submission.summary import FileSummary
from grader.worker.channel import CODE
from grader.worker.location import Definition, Location

COMPILE_SECONDS = 10  # for one file
ALL_COMPILE_SECONDS = 30
_MAX_KEPT_FILES, _MAX_KEPT_BYTES = 200, 200_000

PROBLEMS = [(LOCATION, str, object, str, [str])]  # see `worker.compiler.problem`
_REPLY = {
    "outline": [(str, LOCATION, int, [int], bool)],
    "bound": [str],
    "stubs": [str],
    "barely_begun": [str],
    "misplaced": [(str, str, LOCATION)],
    "imports": [str],
    "writes": [str],
    "problems": PROBLEMS,
    "doubts": [(str, LOCATION, str)],
    "unreadable": str,
    "acts": bool,
    "reaches_out": bool,
}


class Compiled(NamedTuple):
    summary: FileSummary
    code: bytes = b""
    seconds: float = 0.0


# The last small files that this process had compiled, since a class hands in many equal ones.
_kept: dict[tuple[Any, ...], Compiled] = {}


class Compilation:
    """All of a submission's candidates share it, and its worker, which goes on to grade."""

    def __init__(self, files: Files, course: Course, sandbox: Sandbox, deadline: float) -> None:
        exercises = course.exercises.values()
        self.deadline = deadline
        self._methods = methods_among(name for each in exercises for name in each.forbid)
        self._starters = tuple((each.name, text) for each in exercises for text in each.starters)
        self._sandbox = sandbox
        self._compiled: dict[File, Compiled] = {}
        self._numbers: dict[File, int] = {}
        self._seconds = 0.0
        self._worker: Worker | None = None
        self._has_only_compiled = False
        self._name_counts = Counter(file.name for file in files.sources)

    def shown(self, file: File) -> str:
        """What locations call the file."""
        return one_line(file.name if self._name_counts[file.name] <= 1 else file.path)

    def summary(self, file: File) -> FileSummary:
        if file not in self._compiled:
            self._numbers[file], self._compiled[file] = len(self._compiled), self._compile(file)
            self._seconds += self._compiled[file].seconds
        return self._compiled[file].summary

    def code(self, file: File) -> tuple[int, bytes]:
        """Of a file that has been read: a number of its own, and what the loader runs."""
        return self._numbers[file], self._compiled[file].code

    def worker(self, deadline: float) -> Worker:
        """The worker that compiled, or one like it. Student code may have run in it since."""
        self._has_only_compiled = False
        if not (self._worker and self._worker.is_running):
            self._worker = self._sandbox.worker(LONG_LIFE, (), deadline)
        self._worker.deadline = deadline
        return self._worker

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def _compile(self, file: File) -> Compiled:
        try:
            if self._seconds >= ALL_COMPILE_SECONDS:
                raise Unreadable(f"Other files took {ALL_COMPILE_SECONDS} s to compile.")
            request = self.shown(file), file.data, self._methods, file.written, self._starters
            compiled = _kept.pop(request, None) or self._ask(request)
        except Unreadable as error:
            return Compiled(FileSummary(unreadable=error.why))
        except Stopped as stop:
            why = f"Compiling this file {what_happened(stop)}."
            return Compiled(FileSummary(unreadable=why), seconds=COMPILE_SECONDS)
        if len(file.data) + len(compiled.code) <= _MAX_KEPT_BYTES:
            _kept[request] = compiled
            if len(_kept) > _MAX_KEPT_FILES:
                del _kept[next(iter(_kept))]
        return compiled

    def _ask(self, request: tuple[Any, ...]) -> Compiled:
        if not self._has_only_compiled:
            self.close()  # what compiling tells is shown, so its worker must have run no code
        worker = self.worker(self.deadline)
        self._has_only_compiled = True
        worker.allow(COMPILE_SECONDS)
        reply = worker.request(_REPLY, "compile", *request)
        summary = FileSummary(
            tuple(
                Definition(name[:100], Location(*start), last, tuple(docstring[:2]), is_stub)
                for name, start, last, docstring, is_stub in reply["outline"]
            ),
            frozenset(reply["bound"]),
            frozenset(reply["stubs"]),
            {name: (kind, Location(*where)) for name, kind, where in reply["misplaced"]},
            tuple(reply["imports"]),
            tuple(reply["writes"]),
            tuple(reply["problems"]),
            tuple((name, Location(*where), why) for name, where, why in reply["doubts"]),
            frozenset(reply["barely_begun"]),
            *(reply[each] for each in ("unreadable", "acts", "reaches_out")),
        )
        return Compiled(summary, worker.receive(CODE), worker.cpu_spent())
