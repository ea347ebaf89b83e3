"""A compiled submission, and what has been learnt about loading it."""

import contextlib
import math
import sys
import time
from collections.abc import Callable
from copy import copy
from typing import Any

from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.errors import nearest
from grader.failure import Failure, Kind
from grader.grading.compilation import PROBLEMS, Compilation
from grader.grading.session import SandboxedSession
from grader.grading.stops import what_happened
from grader.sandbox.budget import LOADING_ALLOWANCE, RELAY_ALLOWANCE
from grader.sandbox.launcher import Sandbox
from grader.sandbox.worker import LOCATION, Stopped, Worker
from grader.submission.files import Files
from grader.worker.channel import STATEMENT
from grader.worker.location import Location

_FEW_STOPS, _MOST_STOPS = 4, 20  # workers that one file's top-level statements may end

_LOADED = {
    "found": bool,
    "needless": bool,
    "parameters": [str],
    "problems": PROBLEMS,
    "debugger": [LOCATION],
}


class Unloadable(Exception):
    """The exercise cannot be called at all."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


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
        self.debugger_calls: set[Location] = set()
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
            raise Unloadable(self._why_no_file(exercise.module))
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
        raise Unloadable(Failure(Kind.UNLOADABLE, self.file_of(exercise), got=hit.hopeless))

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
        raise Unloadable(Failure(Kind.UNLOADABLE, self.file_of(exercise)))

    def meet_top_level(self, exercise: ExerciseInfo) -> None:
        """Top-level code first runs in a worker of its own, so that a hang is paid for once."""
        is_new = self.layout.aliases[exercise.module] not in self._has_needless
        if is_new and self.acts_when_loaded(exercise.module):
            with contextlib.suppress(Unloadable):
                self.open(exercise).close()

    def can_skip(self, module: str) -> bool:
        """Whether a load has met a statement that `quickly` leaves out."""
        return self._has_needless.get(self.layout.aliases.get(module, ""), False)

    def can_share(self, module: str) -> bool:
        return not self._hit_by(module).hopeless and self.is_self_contained(module)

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

    def note_debugger_calls(self, locations: list[Any]) -> None:
        self.debugger_calls.update(Location(*each) for each in locations[:10])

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
            raise Unloadable(Failure(Kind.LATE, exercise.name))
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
            raise Unloadable(self._why_missing(exercise))
        worker.end_within(self.slice_seconds)
        return SandboxedSession(worker, loaded, job["seeded"])

    def _why_no_file(self, module: str) -> Failure:
        """If a file that could not be read may be it, the report's reasons for review say so."""
        near = "" if self.candidates.unread.get(module) else self.layout.missing[module]
        return Failure(Kind.NO_FILE, f"{module}.py", detail=near)

    def _why_missing(self, exercise: ExerciseInfo) -> Failure:
        name, file = exercise.name, self.file_of(exercise)
        if problem := self.left_undefined(name, file):
            return Failure(Kind.UNDEFINED, name, location=problem.location, problem=problem)
        failure = Failure(Kind.MISSING, file, missing=name)
        summary = self._summary(exercise.module, name)
        for kind, found in (Kind.IN_TEXT, "in_text_cells"), (Kind.INDENTED, "indented"):
            if location := Location.received(summary[found].get(name)):
                return failure._replace(kind=kind, location=location)
        exercises = {each.name for each in self._course.exercises.values()}
        others = [each for each in summary["bound"][:2000] if each not in exercises]
        return failure._replace(detail=nearest(name, others))
