"""A submission's files, compiled in the sandbox, and what they tell without being run."""

import math
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, Self

from grader.course.course import Course
from grader.course.forbid import methods_among
from grader.course.index import ExerciseInfo
from grader.course.solutions import given_helpers
from grader.failure import Note, Problem
from grader.grading.stops import what_happened
from grader.report import Result, escaped, one_line
from grader.sandbox.launcher import LONG_LIFE, Sandbox
from grader.sandbox.worker import LOCATION, Stopped, Worker
from grader.submission.files import File, Files, Unreadable
from grader.submission.layout import Candidates, Layout
from grader.submission.unread import not_read, why_unreadable
from grader.worker.channel import CODE, INERT_MODULES
from grader.worker.location import Definition, Location
from grader.worker.notebooks import parts_of

COMPILE_SECONDS = 10  # for one file
ALL_COMPILE_SECONDS = 30
MAX_PROBLEMS = 100
_MAX_KEPT_FILES, _MAX_KEPT_BYTES = 200, 200_000

PROBLEMS = [(LOCATION, str, object, str, [str])]  # see `worker.compiler.problem`
_SUMMARY = {
    "problems": PROBLEMS,
    "unreadable": str,
    "doubts": [(str, object, str)],
    "stubs": [str],
    "stub_notes": dict,
    "bound": [str],
    "defined": [str],
    "imports": [str],
    "reaches_out": bool,
    "acts": bool,
    "in_text_cells": dict,
    "indented": dict,
    "outline": [(str, LOCATION, int, [int], bool)],
}


class _Compiled(NamedTuple):
    number: int
    summary: dict[str, Any]
    code: bytes | None


class _Kept(NamedTuple):
    summary: dict[str, Any]
    code: bytes
    seconds: float


# The last small files that this process had compiled, since a class hands in many equal ones.
_kept: dict[tuple[Any, ...], _Kept] = {}


class Compilation:
    def __init__(
        self, files: Files, course: Course, sandbox: Sandbox, deadline: float = math.inf
    ) -> None:
        self.problems: dict[Problem, list[str]] = {}  # with the names that each left undefined
        self.deadline = deadline
        self._files = files
        self._course = course
        self._methods = methods_among(name for e in course.exercises.values() for name in e.forbid)
        self.sandbox = sandbox
        self._read: dict[File, _Compiled] = {}
        self._compiled: dict[str, _Compiled] = {}  # the files in use, by their import names
        self._needed: dict[str, list[str]] = {}
        self._compile_seconds = 0.0
        self._shared: Worker | None = None
        self._has_only_compiled = False
        self._name_counts = Counter(file.name for file in files.sources)

    @cached_property
    def candidates(self) -> Candidates:
        given = given_helpers(self._course.exercises.values())
        return Candidates(self._files, self._course.modules, given, self._summary_of)

    @cached_property
    def layout(self) -> Layout:
        return self.candidates.first()

    def with_layout(self, layout: Layout) -> Self:
        """The same submission, with other files in use. No file is compiled twice."""
        other = type(self)(self._files, self._course, self.sandbox, self.deadline)
        other.candidates, other.layout, other._read = self.candidates, layout, self._read
        return other

    @cached_property
    def shown_as(self) -> dict[str, str]:
        """By its import name, what locations call each file."""
        return {name: self._shown(file) for name, file in self.layout.files.items()}

    def files_used(self) -> dict[str, str]:
        """The path of each file that has been chosen or imported, by what locations call it."""
        names = (n for n, unit in self._compiled.items() if unit.summary["bound"] or "__" not in n)
        return {self.shown_as[name]: escaped(self.layout.files[name].path) for name in names}

    def hand_worker_to(self, other: "Compilation") -> None:
        """So that the worker which compiled goes on to grade."""
        other._shared, self._shared, self._has_only_compiled = self._shared, None, False

    def close(self) -> None:
        if self._shared:
            self._shared.close()

    def shared_worker(self) -> Worker:
        """The worker that compiled, or one like it. Student code may have run in it since."""
        self._has_only_compiled = False
        if not (self._shared and self._shared.is_running):
            self._shared = self.sandbox.worker(LONG_LIFE, (), self.deadline)
        self._shared.deadline = self.deadline
        return self._shared

    def compile(self, modules: Iterable[str]) -> None:
        """Compile these modules' files, and every file that they may import."""
        for module in modules:
            if module in self._needed or module not in self.layout.aliases:
                continue
            needed = self._needed[module] = self.layout.reached_by(module, self._summary_of)
            for name in (name for name in needed if name not in self._compiled):
                self._compiled[name] = self._compile(self.layout.files[name])
                self._note_problems(self._compiled[name].summary["problems"])
            self.sandbox.expect(self._imports(needed) & INERT_MODULES)

    def review(self, module: str) -> Iterator[Note]:
        """Why a module that falls short may do so for a file, and not for the code in it."""
        yield from self.candidates.unread.get(module, ())
        not_found = self._not_found(module)
        for file in self._files.others:
            if file.name.lstrip(".").partition(".")[0] in not_found:
                yield not_read(file)
        exercises = self._course.exercises.values()
        ours = [each for each in exercises if each.module == module]
        needs = {need.partition(".")[2] for each in ours for need in each.needs}
        unrelated = {each.name for each in exercises} - {each.name for each in ours} - needs
        for name in self._needed.get(module, ()):
            file, summary = self.layout.files[name], self._compiled[name].summary
            if not file.size and file.stem != "__init__" and name not in self._course.modules:
                yield not_read(file)
            if summary["unreadable"]:
                yield why_unreadable(file, summary)
            for spoilt, where, cause in summary["doubts"]:
                if spoilt not in unrelated:
                    location = Location.received(where) or Location(self.shown_as[name])
                    yield Note("other_python", location=location, detail=cause)

    def notes_on_imports(self, results: Iterable[Result]) -> list[Note]:
        """Names the imports that cost points, such as that of a helper that was left at home."""
        names = {
            name
            for result in results
            for failure in result.failures
            if not failure.secret
            for name in [failure.problem.module if failure.problem else failure.missing]
            if name in self._not_found(result.module)
        }
        return [Note("import_not_found", tuple(sorted(names)[:10]))] if names else []

    def outline(self) -> list[Definition]:
        """What the files in use define."""
        return [
            Definition(name[:100], Location(*start), last, tuple(docstring[:2]), is_stub)
            for unit in self._compiled.values()
            for name, start, last, docstring, is_stub in unit.summary["outline"]
        ]

    def is_stub(self, exercise: ExerciseInfo) -> bool:
        return exercise.name in self._summary(exercise.module, exercise.name).get("stubs", ())

    def file_of(self, exercise: ExerciseInfo) -> str:
        """What locations call the file that it is graded from; empty if there is none."""
        return self.shown_as.get(self.layout.home(exercise.module, exercise.name), "")

    def stub_note(self, exercise: ExerciseInfo) -> Note | None:
        """Why an answer that was written in or under its stub does not count, if there is one."""
        match self._summary(exercise.module, exercise.name)["stub_notes"].get(exercise.name):
            case ["not_indented" | "nested_def" | "raise_above" as kind, where]:
                return Note(kind, (exercise.name,), Location.received(where))
        return None

    def may_run(self, exercise: ExerciseInfo) -> bool:
        bound = self._summary(exercise.module, exercise.name).get("bound", ())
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
            for problem, names in reversed(self.problems.items()):
                if wanted in names and file in (None, problem.location.file):
                    return problem
        return None

    def source_line(self, location: Location | None) -> str | None:
        for name, unit in self._compiled.items() if location else ():
            if location and location.file == self.shown_as[name] and unit.code:
                text = parts_of(location.file, self.layout.files[name].data).get(location.at(0), "")
                line = "".join(text.split("\n")[location.line - 1 : location.line])
                return escaped(line.strip(), 160) or None
        return None

    def _are_known(self, problems: list[Any]) -> bool:
        return all(_problem(*each) in self.problems for each in problems)

    def _note_problems(self, problems: list[Any]) -> None:
        for each in problems:
            if len(self.problems) < MAX_PROBLEMS:
                known = self.problems.setdefault(_problem(*each), [])
                known += [name[:100] for name in each[-1][: 100 - len(known)] if name not in known]

    def _not_found(self, module: str) -> set[str]:
        """The words in its imports that nothing accounts for. Not all of them name a file."""
        needed = self._needed.get(module, ())
        found = {*self._course.modules, *self._course.settings.allow_imports}
        found.update(part for name in self.layout.files for part in name.split("."))
        found.update(word for name in needed for word in self._compiled[name].summary["defined"])
        return self._imports(needed) - found - sys.stdlib_module_names

    def _shown(self, file: File) -> str:
        return one_line(file.name if self._name_counts[file.name] <= 1 else file.path)

    def _summary_of(self, file: File) -> dict[str, Any]:
        return self._compile(file).summary

    def _compile(self, file: File) -> _Compiled:
        if file not in self._read:
            shown, code = self._shown(file), None
            try:
                if self._compile_seconds >= ALL_COMPILE_SECONDS:
                    raise Unreadable(f"Other files took {ALL_COMPILE_SECONDS} s to compile.")
                summary, code, seconds = self._compile_once((shown, file.data, self._methods))
                self._compile_seconds += seconds
            except Unreadable as error:
                summary = _refusal(shown, str(error))
            except Stopped as stop:
                self._compile_seconds += COMPILE_SECONDS
                summary = _refusal(shown, f"Compiling this file {what_happened(stop)}.")
            self._read[file] = _Compiled(len(self._read), summary, code)
        return self._read[file]

    def _compile_once(self, request: tuple[Any, ...]) -> _Kept:
        if not (kept := _kept.pop(request, None)):
            if not self._has_only_compiled:
                self.close()  # what compiling tells is shown, so its worker must have run no code
            worker = self.shared_worker()
            self._has_only_compiled = True
            worker.allow(COMPILE_SECONDS)
            summary = worker.request(_SUMMARY, "compile", *request)
            kept = _Kept(summary, worker.receive(CODE), worker.cpu_spent())
        if len(request[1]) + len(kept.code) <= _MAX_KEPT_BYTES:
            _kept[request] = kept
            if len(_kept) > _MAX_KEPT_FILES:
                del _kept[next(iter(_kept))]
        return kept

    def _imports(self, names: Iterable[str]) -> set[str]:
        return {word for name in names for word in self._compiled[name].summary["imports"]}

    def _summary(self, module: str, exercise: str = "") -> dict[str, Any]:
        self.compile([module])
        name = self.layout.home(module, exercise)
        return self._compiled[name].summary if name else {}


def _problem(location: Any, cause: str, inside: object, module: str, _: object) -> Problem:
    return Problem(
        Location(*location), one_line(cause, 500), Location.received(inside), module[:100]
    )


def _refusal(file: str, cause: str) -> dict[str, Any]:
    empty: dict[str, Any] = {
        key: shape() if isinstance(shape, type) else [] for key, shape in _SUMMARY.items()
    }
    unknown = {"reaches_out": True, "acts": True}
    return (
        empty
        | unknown
        | {"unreadable": cause, "problems": [[Location(file), cause, None, "", ["*"]]]}
    )
