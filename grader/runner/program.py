"""A submission, compiled in the sandbox, and what has been learnt about loading it."""

import math
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from grader.course.course import Course
from grader.course.outline import Brief
from grader.errors import did_you_mean
from grader.report import Problem, harmless
from grader.runner.session import SandboxedSession, Session
from grader.runner.stops import what_happened
from grader.sandbox.launcher import Sandbox
from grader.sandbox.worker import LOADING_ALLOWANCE, RELAY_ALLOWANCE, Stopped, Worker
from grader.submission.files import Files, Unreadable
from grader.submission.layout import locate
from grader.worker.channel import CODE, DYNAMIC_IMPORTS, SLOW_STATEMENTS, STATEMENT

COMPILE_SECONDS = 10  # for one file
ALL_COMPILE_SECONDS = 30
HURRY_AFTER = 4  # top-level statements that ended a worker
MAX_FATAL_STATEMENTS = 20
MAX_PROBLEMS = 100

_PROBLEMS = [(str, str, [str])]
_SUMMARY = {"problems": _PROBLEMS, "stubs": dict, "bound": [str], "imports": [str]}
_LOADED = {
    "found": bool,
    "skipped": bool,
    "location": str,
    "parameters": [str],
    "problems": _PROBLEMS,
    "debugger": [str],
}


class Unloadable(Exception):
    """The exercise cannot be called at all."""

    def __init__(self, summary: str, cause: str | None = None, location: str | None = None) -> None:
        self.summary = summary
        self.cause = cause
        self.location = location


class _Compiled(NamedTuple):
    number: int
    summary: dict[str, Any]
    code: bytes | None


class Program:
    def __init__(
        self, files: Files, course: Course, sandbox: Sandbox, deadline: float = math.inf
    ) -> None:
        self.layout = locate(files, course.modules)
        self.problems: dict[Problem, tuple[str, list[str]]] = {}  # (file, names left undefined)
        self.debugger_calls: set[str] = set()
        self.deadline = deadline
        self.turn_seconds = math.inf  # wall clock, for the calls of each loaded worker
        self._course = course
        self._sandbox = sandbox
        self._compiled: dict[str, _Compiled] = {}
        self._needed: dict[str, list[str]] = {}
        self._fatal: dict[int, str] = {}
        self._slow: set[int] = set()
        self._hurry = False
        self._skipped_for: set[str] = set()  # exercises loaded without some slow statement
        self.in_full: set[str] = set()  # names of the exercises for which none is left out
        self._compile_seconds = 0.0
        self._hopeless: dict[str, str] = {}
        names = Counter(file.name for file in self.layout.files.values())
        self.shown_as = {
            name: _one_line(file.name if names[file.name] == 1 else file.path, 300)
            for name, file in self.layout.files.items()
        }

    def compile(self, modules: Iterable[str]) -> None:
        """Compile these modules' files, and every file that they may import."""
        worker = None
        try:
            for module in {*modules} & self.layout.aliases.keys() - self._needed.keys():
                needed = [self.layout.aliases[module]]
                for name in needed:
                    if name not in self._compiled:
                        worker = self._compile(name, worker)
                    needed += [each for each in self._imported_by(name) if each not in needed]
                self._needed[module] = needed
        finally:
            if worker:
                worker.close()

    def is_stub(self, brief: Brief) -> bool:
        return brief.name in self._summary(brief.module).get("stubs", ())

    def may_run(self, brief: Brief) -> bool:
        bound = self._summary(brief.module).get("bound", ())
        return (brief.name in bound or "*" in bound) and not self.is_stub(brief)

    def uses_chance(self, module: str) -> bool:
        return not {"random", "numpy"}.isdisjoint(self._imports(self._needed.get(module, ())))

    def job(self, modules: list[str], name: str = "") -> tuple[dict[str, Any], set[str]]:
        """What a worker needs to load these modules, and the standard modules they import."""
        self.compile(modules)
        names = {each for module in modules for each in self._needed.get(module, ())}
        units = {each: self._compiled[each] for each in names}
        job = {
            "files": {key: (unit.number, unit.code) for key, unit in units.items() if unit.code},
            "aliases": self.layout.aliases,
            "packages": self.layout.packages,
            "allowed": self._course.settings.allow_imports,
            "exercises": {brief.name for brief in self._course.exercises.values()},
            "name": name,
            "fatal": self._fatal,
            "slow": set() if name in self.in_full else self._slow,
            "hurry": self._hurry,
        }
        return job, self._imports(names) & sys.stdlib_module_names

    def open(
        self,
        brief: Brief,
        helpers: dict[str, bool] | None = None,
        relay: Callable[[bytes], bytes] | None = None,
    ) -> Session:
        """A fresh worker with the exercise loaded. `helpers` get stand-ins, which use `relay`."""
        if brief.module in self.layout.missing:
            raise Unloadable(self.layout.missing[brief.module])
        while brief.module not in self._hopeless:
            if time.monotonic() > self.deadline:
                raise Unloadable(
                    "The time for the whole submission ran out before this was reached."
                )
            if session := self._try_loading(brief, helpers or {}, relay):
                return session
        raise Unloadable(f"{self._file_of(brief)} cannot be loaded", self._hopeless[brief.module])

    def could_load_more(self, brief: Brief) -> bool:
        return brief.id in self._skipped_for and not self._hurry

    def note_debugger_calls(self, locations: list[str]) -> None:
        self.debugger_calls.update(_one_line(location, 300) for location in locations[:10])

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
                    return harmless(line.decode("utf-8-sig", "replace").strip(), 160) or None
        return None

    def _try_loading(
        self, brief: Brief, helpers: dict[str, bool], relay: Callable[[bytes], bytes] | None
    ) -> Session | None:
        limits = self._course.settings.limits
        job, imports = self.job([brief.module], brief.name)
        seeded = self.uses_chance(brief.module)
        job |= {
            "module": brief.module,
            "seeded": seeded,
            "helpers": list(helpers),
            "supplied": relay is not None,
        }
        budgets = 2 * RELAY_ALLOWANCE * brief.cpu_seconds * limits.cpu_factor
        worker = self._sandbox.worker(
            LOADING_ALLOWANCE * limits.top_level_seconds + budgets + 1, imports, self.deadline
        )
        worker.relay = relay
        worker.allow(limits.top_level_seconds, per_statement=True)
        try:
            loaded = worker.request(_LOADED, "load", job)
        except Stopped as stop:
            self._learn_from(stop, brief.module)
            return None
        self._note_slow(worker.progress())
        if loaded["skipped"]:
            self._skipped_for.add(brief.id)
        self._note_problems(loaded["problems"])
        self.note_debugger_calls(loaded["debugger"])
        if not loaded["found"]:
            worker.close()
            raise self._why_missing(brief)
        worker.end_within(self.turn_seconds)
        return SandboxedSession(worker, loaded, seeded, helpers)

    def _learn_from(self, stop: Stopped, module: str) -> None:
        self._note_slow(stop.progress)
        statement = stop.progress[STATEMENT]
        cause = f"This top-level statement {what_happened(stop)}."
        is_new = statement and statement not in self._fatal and stop.reason != "loading"
        if is_new and len(self._fatal) < MAX_FATAL_STATEMENTS:
            self._fatal[statement] = cause
            self._hurry |= len(self._fatal) >= HURRY_AFTER
        elif stop.reason == "loading" and not self._hurry:
            self._hurry = True
        else:
            self._hopeless[module] = f"Its top-level code {what_happened(stop)}."

    def _note_slow(self, progress: list[int]) -> None:
        self._slow.update(progress[SLOW_STATEMENTS.start :])

    def _note_problems(self, problems: list[Any]) -> None:
        for location, cause, names in problems:
            if len(self.problems) < MAX_PROBLEMS:
                problem = Problem(_one_line(location, 300), _one_line(cause, 500))
                homes = (k for k, shown in self.shown_as.items() if location.startswith(shown))
                known = self.problems.setdefault(problem, (next(homes, ""), []))[1]
                known += [name[:100] for name in names[: 100 - len(known)] if name not in known]

    def _why_missing(self, brief: Brief) -> Unloadable:
        file, summary = self._file_of(brief), self._summary(brief.module)
        if problem := self.left_undefined(brief.name, self.layout.aliases[brief.module]):
            return Unloadable(f"{brief.name} could not be defined", problem.cause, problem.location)
        kind = "class" if brief.is_class else "function"
        headline = f"{file} has no {kind} named `{brief.name}`."
        if cell := summary.get("in_text_cells", {}).get(brief.name):
            return Unloadable(headline, "Its code is in a text cell. Make that a code cell.", cell)
        exercises = {each.name for each in self._course.exercises.values()}
        spare = [name for name in summary["bound"][:2000] if name not in exercises]
        near = did_you_mean(brief.name, spare).replace("Did you mean", "Is it misspelt as")
        return Unloadable(headline + near)

    def _compile(self, name: str, worker: Worker | None) -> Worker | None:
        shown = self.shown_as[name]
        code = None
        try:
            if self._compile_seconds >= ALL_COMPILE_SECONDS:
                raise Unreadable(f"The files before it took {ALL_COMPILE_SECONDS} s to compile.")
            data = self.layout.files[name].data
            worker = worker or self._sandbox.worker(100 * COMPILE_SECONDS, (), self.deadline)
            worker.allow(COMPILE_SECONDS)
            summary = worker.request(_SUMMARY, "compile", shown, data, self._sandbox.ipython_folder)
            code = worker.receive(CODE)
            self._compile_seconds += worker.cpu_spent()
        except Unreadable as error:
            summary = _refusal(shown, str(error))
        except Stopped as stop:
            self._compile_seconds += COMPILE_SECONDS
            summary, worker = _refusal(shown, f"Compiling this file {what_happened(stop)}."), None
        self._compiled[name] = _Compiled(len(self._compiled), summary, code)
        self._note_problems(summary["problems"])
        return worker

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

    def _file_of(self, brief: Brief) -> str:
        return self.shown_as[self.layout.aliases[brief.module]]


def _one_line(text: str, limit: int) -> str:
    return harmless(text, limit).replace("\n", " ")


def _refusal(file: str, cause: str) -> dict[str, Any]:
    return {"problems": [[file, cause, ["*"]]], "stubs": {}, "bound": [], "imports": []}
