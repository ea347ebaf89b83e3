"""A submission's files, compiled in the sandbox, and what they tell without being run."""

import math
import sys
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.grading.stops import what_happened
from grader.report import Problem, escaped
from grader.sandbox.launcher import Sandbox
from grader.sandbox.worker import Stopped, Worker
from grader.submission.files import Files, Unreadable
from grader.submission.layout import locate
from grader.worker.channel import CODE, DYNAMIC_IMPORTS, INERT_MODULES

COMPILE_SECONDS = 10  # for one file
ALL_COMPILE_SECONDS = 30
MAX_PROBLEMS = 100
_LIFETIME_SECONDS = 1000  # of a worker that does many jobs, each on a budget of its own

PROBLEMS = [(str, str, [str])]
_SUMMARY = {
    "problems": PROBLEMS,
    "stubs": dict,
    "bound": [str],
    "imports": [str],
    "reaches_out": bool,
    "acts": bool,
}


class _Compiled(NamedTuple):
    number: int
    summary: dict[str, Any]
    code: bytes | None


class Compilation:
    def __init__(
        self, files: Files, course: Course, sandbox: Sandbox, deadline: float = math.inf
    ) -> None:
        self.layout = locate(files, course.modules)
        self.problems: dict[Problem, tuple[str, list[str]]] = {}  # (file, names left undefined)
        self.deadline = deadline
        self._course = course
        self._sandbox = sandbox
        self._compiled: dict[str, _Compiled] = {}
        self._needed: dict[str, list[str]] = {}
        self._compile_seconds = 0.0
        self._spare: Worker | None = None
        names = Counter(file.name for file in self.layout.files.values())
        self.shown_as = {
            name: one_line(file.name if names[file.name] == 1 else file.path, 300)
            for name, file in self.layout.files.items()
        }

    def close(self) -> None:
        if self._spare:
            self._spare.close()

    def shared_worker(self) -> Worker:
        """The worker that compiled, or one like it. Student code may have run in it since."""
        if not (self._spare and self._spare.is_running):
            self._spare = self._sandbox.worker(_LIFETIME_SECONDS, (), self.deadline)
        self._spare.deadline = self.deadline
        return self._spare

    def compile(self, modules: Iterable[str]) -> None:
        """Compile these modules' files, and every file that they may import."""
        due = [m for m in modules if m in self.layout.aliases and m not in self._needed]
        if due:
            self.close()  # what compiling tells is shown, so its worker must have run no code
        for module in due:
            needed = [self.layout.aliases[module]]
            for name in needed:
                if name not in self._compiled:
                    self._compile(name)
                needed += [each for each in self._imported_by(name) if each not in needed]
            self._needed[module] = needed
            self._sandbox.expect(self._imports(needed) & INERT_MODULES)

    def review(self, modules: Iterable[str]) -> list[str]:
        """Why these modules' scores may come from a file, and not from the code in it."""
        modules = list(modules)
        self.compile(modules)
        needed = {name for module in modules for name in self._needed.get(module, ())}
        return [
            f"{problem.location}: {problem.cause}"
            for problem, (home, names) in self.problems.items()
            if home in needed and problem.location == self.shown_as[home] and "*" in names
        ]

    def is_stub(self, exercise: ExerciseInfo) -> bool:
        return exercise.name in self._summary(exercise.module).get("stubs", ())

    def hiding_raise(self, exercise: ExerciseInfo) -> str:
        """Where `raise NotImplementedError` stands above an answer, if it does."""
        return one_line(
            str(self._summary(exercise.module).get("below_raise", {}).get(exercise.name, "")), 300
        )

    def may_run(self, exercise: ExerciseInfo) -> bool:
        bound = self._summary(exercise.module).get("bound", ())
        return (exercise.name in bound or "*" in bound) and not self.is_stub(exercise)

    def uses_chance(self, module: str) -> bool:
        return not {"random", "numpy"}.isdisjoint(self._imports(self._needed.get(module, ())))

    def is_self_contained(self, module: str) -> bool:
        """Whether its code, by the look of it, changes nothing outside the student's own files."""
        needed = self._needed[module]
        imports, allowed = self._imports(needed), self._course.settings.allow_imports
        return (
            imports & sys.stdlib_module_names <= INERT_MODULES
            and imports.isdisjoint(allowed)
            and not any(self._compiled[name].summary["reaches_out"] for name in needed)
        )

    def acts_when_loaded(self, module: str) -> bool:
        """Whether its top level does more than import and define."""
        return any(self._compiled[name].summary["acts"] for name in self._needed[module])

    def left_undefined(self, name: str, file: str | None = None) -> Problem | None:
        """The last broken statement that would have defined `name`, or else a broken `*`."""
        for wanted in (name, "*"):
            for problem, (home, names) in reversed(self.problems.items()):
                if wanted in names and file in (None, home):
                    return problem
        return None

    def source_line(self, location: str) -> str | None:
        shown, _, number = location.rpartition(":")
        for name, file in self.layout.files.items():
            if (
                self.shown_as[name] == shown
                and name in self._compiled
                and self._compiled[name].code
            ):
                lines = file.data.splitlines()
                if file.suffix == ".py" and number.isdecimal() and len(number) < 9:
                    line = b"".join(lines[int(number) - 1 : int(number)])
                    return escaped(line.decode("utf-8-sig", "replace").strip(), 160) or None
        return None

    def _are_known(self, problems: list[Any]) -> bool:
        return all(_problem(location, cause) in self.problems for location, cause, _ in problems)

    def _note_problems(self, problems: list[Any]) -> None:
        for location, cause, names in problems:
            if len(self.problems) < MAX_PROBLEMS:
                problem = _problem(location, cause)
                homes = (k for k, shown in self.shown_as.items() if location.startswith(shown))
                known = self.problems.setdefault(problem, (next(homes, ""), []))[1]
                known += [name[:100] for name in names[: 100 - len(known)] if name not in known]

    def _compile(self, name: str) -> None:
        shown = self.shown_as[name]
        code = None
        try:
            if self._compile_seconds >= ALL_COMPILE_SECONDS:
                raise Unreadable(f"The files before it took {ALL_COMPILE_SECONDS} s to compile.")
            data = self.layout.files[name].data
            worker = self.shared_worker()
            worker.allow(COMPILE_SECONDS)
            summary = worker.request(_SUMMARY, "compile", shown, data, self._sandbox.ipython_folder)
            code = worker.receive(CODE)
            self._compile_seconds += worker.cpu_spent()
        except Unreadable as error:
            summary = _refusal(shown, str(error))
        except Stopped as stop:
            self._compile_seconds += COMPILE_SECONDS
            summary = _refusal(shown, f"Compiling this file {what_happened(stop)}.")
        self._compiled[name] = _Compiled(len(self._compiled), summary, code)
        self._note_problems(summary["problems"])

    def _imported_by(self, name: str) -> list[str]:
        words = self._imports([name]) | {"__init__"}
        found = [file for module, file in self.layout.aliases.items() if module in words]
        is_dynamic = not words.isdisjoint(DYNAMIC_IMPORTS)
        for other in self.layout.files:
            *folders, last = other.split(".")
            if is_dynamic or (last in words and (last != "__init__" or words.issuperset(folders))):
                found.append(other)
        return list(dict.fromkeys(found))

    def _imports(self, names: Iterable[str]) -> set[str]:
        return {word for name in names for word in self._compiled[name].summary["imports"]}

    def _summary(self, module: str) -> dict[str, Any]:
        self.compile([module])
        name = self.layout.aliases.get(module)
        return self._compiled[name].summary if name else {}


def one_line(text: str, limit: int) -> str:
    return escaped(text, limit).replace("\n", " ")


def _problem(location: str, cause: str) -> Problem:
    return Problem(one_line(location, 300), one_line(cause, 500))


def _refusal(file: str, cause: str) -> dict[str, Any]:
    unknown = {"stubs": {}, "bound": [], "imports": [], "reaches_out": True, "acts": True}
    return {"problems": [[file, cause, ["*"]]], **unknown}
