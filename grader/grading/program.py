"""A compiled submission, and what has been learnt about loading it."""

import math
import sys
import time
from collections.abc import Callable
from copy import copy
from typing import Any

from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.errors import did_you_mean
from grader.grading.compilation import PROBLEMS, Compilation
from grader.grading.session import SandboxedSession
from grader.grading.stops import what_happened
from grader.report import one_line
from grader.sandbox.budget import LOADING_ALLOWANCE, RELAY_ALLOWANCE
from grader.sandbox.launcher import Sandbox
from grader.sandbox.worker import Stopped, Worker
from grader.submission.files import Files
from grader.worker.channel import STATEMENT

_FEW_STOPS, _MOST_STOPS = 4, 20  # workers that one file's top-level statements may end

_LOADED = {
    "found": bool,
    "needless": bool,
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


class _LimitsHit:
    """What loading one file, and those that it imports, has run into."""

    def __init__(self) -> None:
        self.is_out_of_time = False  # then loops at the top level run only where they are needed
        self.hopeless = ""  # why it cannot be loaded at all
        self._stops = 0

    def learn_from(self, stop: Stopped, fatal: dict[int, str]) -> None:
        statement = stop.progress[STATEMENT]
        is_new = statement and statement not in fatal and stop.reason != "loading"
        if is_new and self._stops < _MOST_STOPS:
            fatal[statement] = f"This top-level statement {what_happened(stop)}."
            self._stops += 1
            self.is_out_of_time |= self._stops >= _FEW_STOPS
        elif stop.reason == "loading" and not self.is_out_of_time:
            self.is_out_of_time = True
        else:
            self.hopeless = f"Its top-level code {what_happened(stop)}."


class Program(Compilation):
    def __init__(
        self, files: Files, course: Course, sandbox: Sandbox, deadline: float = math.inf
    ) -> None:
        super().__init__(files, course, sandbox, deadline)
        self.debugger_calls: set[str] = set()
        self.slice_seconds = math.inf  # wall clock, for the calls of each loaded worker
        self._fatal: dict[int, str] = {}  # statements that ended a worker, and how
        self._limits_hit: dict[str, _LimitsHit] = {}  # by file
        self._has_needless: dict[str, bool] = {}  # by file, once it has been loaded

    def job(self, modules: list[str], name: str = "") -> tuple[dict[str, Any], set[str]]:
        """What a worker needs to load these modules, and the standard modules they import."""
        self.compile(modules)
        names = {each for module in modules for each in self._needed.get(module, ())}
        units = {each: self._compiled[each] for each in names}
        job = {
            "files": {key: (unit.number, unit.code) for key, unit in units.items() if unit.code},
            "aliases": self.layout.aliases,
            "borrowed": self.layout.borrowed,
            "paths": self.layout.paths(),
            "packages": self.layout.packages,
            "allowed": self._course.settings.allow_imports,
            "exercises": {exercise.name for exercise in self._course.exercises.values()},
            "name": name,
            "fatal": self._fatal,
            "skip_long": any(self._hit_by(module).is_out_of_time for module in modules),
        }
        return job, self._imports(names) & sys.stdlib_module_names

    def open(self, exercise: ExerciseInfo, quickly: bool = False) -> SandboxedSession:
        """A fresh worker with the student's own code loaded whole.

        `quickly` leaves out the statements that may be long and that it does not seem to use.
        """
        if exercise.module in self.layout.missing:
            raise Unloadable(self.layout.missing[exercise.module])
        hit = self._hit_by(exercise.module)
        while not hit.hopeless:
            job = self._job_for(exercise, quickly)
            try:
                worker, loaded = self._load(exercise, job)
            except Stopped as stop:
                hit.learn_from(stop, self._fatal)
                continue
            file = self.layout.aliases[exercise.module]
            self._has_needless[file] = loaded["needless"] or self.can_skip(exercise.module)
            if not (quickly and loaded["needless"]) or hit.is_out_of_time:
                self._note_problems(loaded["problems"])
            self.note_debugger_calls(loaded["debugger"])
            return self._session(exercise, worker, loaded, job)
        raise Unloadable(f"{self.file_of(exercise)} cannot be loaded", hit.hopeless)

    def open_with_substitutes(
        self,
        exercise: ExerciseInfo,
        substitutes: list[str],
        start_solutions: Callable[[], Worker] | None = None,
    ) -> SandboxedSession:
        """Nothing that this worker says is kept. With no solutions, calls are only marked."""
        hit, fatal = copy(self._hit_by(exercise.module)), dict(self._fatal)
        while not hit.hopeless:
            job = self._job_for(exercise, quickly=True)
            job |= {"substitutes": substitutes, "has_solutions": bool(start_solutions)}
            job |= {"fatal": fatal}
            try:
                worker, loaded = self._load(exercise, job, start_solutions and start_solutions())
            except Stopped as stop:
                hit.learn_from(stop, fatal)
                continue
            return self._session(exercise, worker, loaded, job)
        raise Unloadable(hit.hopeless)

    def is_top_level_known(self, module: str) -> bool:
        """Whether its top-level code has run in a worker of its own, or only defines things."""
        has_run = self.layout.aliases[module] in self._has_needless
        return has_run or not self.acts_when_loaded(module)

    def can_skip(self, module: str) -> bool:
        """Whether a load has met a statement that `quickly` leaves out."""
        return self._has_needless.get(self.layout.aliases.get(module, ""), False)

    def can_share(self, module: str) -> bool:
        """Top-level code first runs in a worker of its own, so that a hang is paid for once."""
        return (
            self.is_top_level_known(module)
            and not self._hit_by(module).hopeless
            and self.is_self_contained(module)
        )

    def open_shared(self, exercise: ExerciseInfo, share: float) -> SandboxedSession | None:
        """The exercise in the shared worker, if it loads on a share of its budget with no news.

        Raises `Stopped`. Nothing that this worker says is kept, since it may know secret cases.
        """
        worker = self.shared_worker()
        job = self._job_for(exercise, quickly=True)
        worker.allow(share * self._course.settings.limits.top_level_seconds)
        loaded = worker.request(_LOADED, "load", job)
        if not loaded["found"] or loaded["debugger"] or not self._are_known(loaded["problems"]):
            return None
        return self._session(exercise, worker, loaded, job)

    def seconds_for(self, exercise: ExerciseInfo) -> float:
        return exercise.cpu_seconds * self._course.settings.limits.cpu_factor

    def note_debugger_calls(self, locations: list[str]) -> None:
        self.debugger_calls.update(one_line(location) for location in locations[:10])

    def _hit_by(self, module: str) -> _LimitsHit:
        return self._limits_hit.setdefault(self.layout.aliases.get(module, ""), _LimitsHit())

    def _job_for(self, exercise: ExerciseInfo, quickly: bool) -> dict[str, Any]:
        job, imports = self.job([exercise.module], exercise.name)
        return job | {
            "module": exercise.module,
            "imports": imports,
            "seeded": self.uses_chance(exercise.module),
            # A kernel's cells are checked again and again, so their experiments are not waited for.
            "skip_long": quickly or job["skip_long"] or bool(self._files.preferred),
            "substitutes": [],
            "has_solutions": False,
            "arrays": exercise.arrays,
            **self._forbidden_in(exercise),
        }

    def _forbidden_in(self, exercise: ExerciseInfo) -> dict[str, Any]:
        """See `worker.forbidden.Watch`."""
        if not exercise.forbid:
            return {"forbid": {}}
        needs = [self._course.exercises[each] for each in exercise.needs]
        helpers = (
            item for each in self._course.exercises.values() for item in each.helpers.items()
        )
        files = self.layout.files
        return {
            "forbid": {
                name: [need.name for need in needs if name not in need.forbid]
                for name in exercise.forbid
            },
            "given": [
                self.shown_as[name]
                for name, text in helpers
                if name in self._compiled
                and self._compiled[name].code
                and files[name].data.split() == text.encode().split()
            ],
        }

    def imports_numpy(self, exercise: ExerciseInfo) -> bool:
        return "numpy" in self._imports(self._needed.get(exercise.module, ()))

    def _load(
        self, exercise: ExerciseInfo, job: dict[str, Any], solutions: Worker | None = None
    ) -> tuple[Worker, dict[str, Any]]:
        if time.monotonic() > self.deadline:
            raise Unloadable("The time for the whole submission ran out before this was reached.")
        seconds = self._course.settings.limits.top_level_seconds
        lifetime = LOADING_ALLOWANCE * seconds + 2 * RELAY_ALLOWANCE * self.seconds_for(exercise)
        pipes = solutions.pipes_to_it if solutions else ()
        worker = self.sandbox.worker(lifetime + 10, job["imports"], self.deadline, pipes)
        if solutions:
            worker.pair_with(solutions)
        worker.allow(seconds, per_statement=True)
        return worker, worker.request(_LOADED, "load", job)

    def _session(
        self, exercise: ExerciseInfo, worker: Worker, loaded: dict[str, Any], job: dict[str, Any]
    ) -> SandboxedSession:
        if not loaded["found"]:
            worker.close()
            raise self._why_missing(exercise)
        worker.end_within(self.slice_seconds)
        return SandboxedSession(worker, loaded, job["seeded"])

    def _why_missing(self, exercise: ExerciseInfo) -> Unloadable:
        file, summary = self.file_of(exercise), self._summary(exercise.module, exercise.name)
        home = self.layout.home(exercise.module, exercise.name)
        if problem := self.left_undefined(exercise.name, home):
            return Unloadable(
                f"{exercise.name} could not be defined", problem.cause, problem.location
            )
        kind = "class" if exercise.is_class else "function"
        headline = f"{file} has no {kind} named `{exercise.name}`."
        if cell := summary.get("in_text_cells", {}).get(exercise.name):
            return Unloadable(headline, "Its code is in a text cell. Make that a code cell.", cell)
        if indented := summary.get("indented", {}).get(exercise.name):
            cause = "It is indented, so it lies inside the code above. Move it to the left edge."
            return Unloadable(headline, cause, one_line(str(indented), 300))
        exercises = {each.name for each in self._course.exercises.values()}
        others = [name for name in summary["bound"][:2000] if name not in exercises]
        near = did_you_mean(exercise.name, others).replace("Did you mean", "Is it misspelt as")
        return Unloadable(headline + near)
