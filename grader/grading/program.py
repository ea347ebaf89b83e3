"""A compiled submission, and what has been learnt about loading it."""

import math
import sys
import time
from collections.abc import Callable
from typing import Any

from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.errors import did_you_mean
from grader.grading.compilation import PROBLEMS, Compilation, one_line
from grader.grading.session import SandboxedSession, Session
from grader.grading.stops import what_happened
from grader.sandbox.launcher import Sandbox
from grader.sandbox.worker import LOADING_ALLOWANCE, RELAY_ALLOWANCE, Stopped
from grader.submission.files import Files
from grader.worker.channel import SLOW_STATEMENTS, STATEMENT

HURRY_AFTER = 4  # top-level statements that ended a worker
MAX_FATAL_STATEMENTS = 20

_LOADED = {
    "found": bool,
    "skipped": bool,
    "location": str,
    "parameters": [str],
    "problems": PROBLEMS,
    "debugger": [str],
}


class Unloadable(Exception):
    """The exercise cannot be called at all."""

    def __init__(self, summary: str, cause: str | None = None, location: str | None = None) -> None:
        self.summary = summary
        self.cause = cause
        self.location = location


class Program(Compilation):
    def __init__(
        self, files: Files, course: Course, sandbox: Sandbox, deadline: float = math.inf
    ) -> None:
        super().__init__(files, course, sandbox, deadline)
        self.debugger_calls: set[str] = set()
        self.slice_seconds = math.inf  # wall clock, for the calls of each loaded worker
        self.in_full: set[str] = set()  # names of the exercises for which no statement is left out
        self._fatal: dict[int, str] = {}
        self._slow: set[int] = set()
        self._hurry = False
        self._skipped_for: set[str] = set()  # exercises loaded without some slow statement
        self._hopeless: dict[str, str] = {}
        self._loaded_before: set[str] = set()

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
            "exercises": {exercise.name for exercise in self._course.exercises.values()},
            "name": name,
            "fatal": self._fatal,
            "slow": set() if name in self.in_full else self._slow,
            "hurry": self._hurry,
        }
        return job, self._imports(names) & sys.stdlib_module_names

    def open(
        self,
        exercise: ExerciseInfo,
        helpers: dict[str, bool] | None = None,
        relay: Callable[[bytes], bytes] | None = None,
    ) -> Session:
        """A fresh worker with the exercise loaded. `helpers` get stand-ins, which use `relay`."""
        if exercise.module in self.layout.missing:
            raise Unloadable(self.layout.missing[exercise.module])
        while exercise.module not in self._hopeless:
            if time.monotonic() > self.deadline:
                raise Unloadable(
                    "The time for the whole submission ran out before this was reached."
                )
            if session := self._try_loading(exercise, helpers or {}, relay):
                return session
        raise Unloadable(
            f"{self._file_of(exercise)} cannot be loaded", self._hopeless[exercise.module]
        )

    def can_share(self, module: str) -> bool:
        """Top-level code first runs in a worker of its own, so that a hang is paid for once."""
        is_known = module in self._loaded_before or not self.acts_when_loaded(module)
        return is_known and module not in self._hopeless and self.is_self_contained(module)

    def open_shared(self, exercise: ExerciseInfo, share: float) -> Session | None:
        """The exercise in the spare worker, if it loads on a share of its budget with no news.

        Raises `Stopped`. Nothing that this worker says is kept, since it may know secret cases.
        """
        worker = self.shared_worker()
        job, _ = self._loading_job(exercise, {}, False)
        worker.allow(share * self._course.settings.limits.top_level_seconds)
        loaded = worker.request(_LOADED, "load", job)
        if not loaded["found"] or loaded["debugger"] or not self._are_known(loaded["problems"]):
            return None
        worker.end_within(self.slice_seconds)
        return SandboxedSession(worker, loaded, job["seeded"], {})

    def could_load_more(self, exercise: ExerciseInfo) -> bool:
        return exercise.id in self._skipped_for and not self._hurry

    def note_debugger_calls(self, locations: list[str]) -> None:
        self.debugger_calls.update(one_line(location, 300) for location in locations[:10])

    def _try_loading(
        self,
        exercise: ExerciseInfo,
        helpers: dict[str, bool],
        relay: Callable[[bytes], bytes] | None,
    ) -> Session | None:
        limits = self._course.settings.limits
        job, imports = self._loading_job(exercise, helpers, relay is not None)
        budgets = 2 * RELAY_ALLOWANCE * exercise.cpu_seconds * limits.cpu_factor
        worker = self._sandbox.worker(
            LOADING_ALLOWANCE * limits.top_level_seconds + budgets + 1, imports, self.deadline
        )
        worker.relay = relay
        worker.allow(limits.top_level_seconds, per_statement=True)
        try:
            loaded = worker.request(_LOADED, "load", job)
        except Stopped as stop:
            self._learn_from(stop, exercise.module)
            return None
        self._note_slow(worker.progress())
        self._loaded_before.add(exercise.module)
        if loaded["skipped"]:
            self._skipped_for.add(exercise.id)
        self._note_problems(loaded["problems"])
        self.note_debugger_calls(loaded["debugger"])
        if not loaded["found"]:
            worker.close()
            raise self._why_missing(exercise)
        worker.end_within(self.slice_seconds)
        return SandboxedSession(worker, loaded, job["seeded"], helpers)

    def _loading_job(
        self, exercise: ExerciseInfo, helpers: dict[str, bool], is_supplied: bool
    ) -> tuple[dict[str, Any], set[str]]:
        job, imports = self.job([exercise.module], exercise.name)
        job |= {
            "module": exercise.module,
            "seeded": self.uses_chance(exercise.module),
            "helpers": list(helpers),
            "supplied": is_supplied,
        }
        return job, imports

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

    def _why_missing(self, exercise: ExerciseInfo) -> Unloadable:
        file, summary = self._file_of(exercise), self._summary(exercise.module)
        if problem := self.left_undefined(exercise.name, self.layout.aliases[exercise.module]):
            return Unloadable(
                f"{exercise.name} could not be defined", problem.cause, problem.location
            )
        kind = "class" if exercise.is_class else "function"
        headline = f"{file} has no {kind} named `{exercise.name}`."
        if cell := summary.get("in_text_cells", {}).get(exercise.name):
            return Unloadable(headline, "Its code is in a text cell. Make that a code cell.", cell)
        exercises = {each.name for each in self._course.exercises.values()}
        spare = [name for name in summary["bound"][:2000] if name not in exercises]
        near = did_you_mean(exercise.name, spare).replace("Did you mean", "Is it misspelt as")
        return Unloadable(headline + near)

    def _file_of(self, exercise: ExerciseInfo) -> str:
        return self.shown_as[self.layout.aliases[exercise.module]]
