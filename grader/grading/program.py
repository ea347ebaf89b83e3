"""A submission with one choice of files: what they tell without being run, and loading them."""

import contextlib
import math
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.course.solutions import given_helpers
from grader.errors import nearest
from grader.failure import Failure, Kind, Note, Problem
from grader.grading.compilation import PROBLEMS, Compilation
from grader.grading.session import SandboxedSession
from grader.grading.stops import what_happened
from grader.report import Result, escaped, one_line
from grader.sandbox.budget import LOADING_ALLOWANCE, RELAY_ALLOWANCE
from grader.sandbox.launcher import Sandbox
from grader.sandbox.worker import LOCATION, Stopped, Worker
from grader.submission import remarks
from grader.submission.candidates import Candidates, Lineup
from grader.submission.files import File, Files
from grader.submission.summary import FileSummary
from grader.worker.channel import INERT_MODULES, STATEMENT
from grader.worker.location import Definition, Location

MAX_PROBLEMS, MAX_DEFINITIONS = 100, 2000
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


class Program:
    """It starts with each module's likeliest files. `with_layout` gives it other candidates."""

    def __init__(
        self, files: Files, course: Course, sandbox: Sandbox, deadline: float = math.inf
    ) -> None:
        self.sandbox, self.deadline = sandbox, deadline
        self.slice_seconds = math.inf  # wall clock, for the calls of each loaded worker
        self.problems: dict[Problem, dict[str, str]] = {}  # the names left undefined, and where
        self.debugger_calls: set[Location] = set()
        self._files, self._course = files, course
        self._compilation = Compilation(files, course, sandbox, deadline)
        self._reached: dict[str, dict[File, FileSummary]] = {}  # by module
        self._fatal: dict[int, str] = {}  # statements that ended a worker, and how
        self._limits_hit: dict[str, _LimitsHit] = {}  # by file
        self._has_needless: dict[str, bool] = {}  # by file, once it has been loaded

    @cached_property
    def candidates(self) -> Candidates:
        given = given_helpers(self._course.exercises.values())
        return Candidates(self._files, self._course.modules, given, self._compilation.summary)

    @cached_property
    def layout(self) -> Lineup:
        return self.candidates.first()

    def with_layout(self, layout: Lineup) -> "Program":
        other = Program(self._files, self._course, self.sandbox, self.deadline)
        other.candidates, other.layout = self.candidates, layout
        other._compilation = self._compilation
        return other

    def close(self) -> None:
        self._compilation.close()

    # What the files tell without being run

    def reached(self, module: str) -> dict[File, FileSummary]:
        """The module's file and every file that it may import, compiled."""
        if module not in self._reached:
            self._compilation.deadline, read = self.deadline, self._compilation.summary
            files = (self.layout.files[key] for key in self.layout.reached_by(module, read))
            self._reached[module] = {file: read(file) for file in files}
            for summary in self._reached[module].values():
                self._note_problems(summary.problems)
            self.sandbox.expect(self._imports(module) & INERT_MODULES)
        return self._reached[module]

    def shown(self, file: File) -> str:
        """What locations call the file."""
        return self._compilation.shown(file)

    def files_used(self) -> dict[str, str]:
        """The path of each file that has been chosen or imported, by what locations call it."""
        files = (
            f for f, summary in self._in_use().items() if summary.bound or f.stem != "__init__"
        )
        return {self.shown(file): escaped(file.path) for file in files}

    def outline(self) -> list[Definition]:
        """What the files in use define."""
        return [d for each in self._in_use().values() for d in each.outline[-MAX_DEFINITIONS:]]

    def file_of(self, exercise: ExerciseInfo) -> str:
        """What locations call the file that it is graded from; empty if there is none."""
        file = self.layout.files.get(self.layout.home(exercise.module, exercise.name))
        return self.shown(file) if file else ""

    def is_stub(self, exercise: ExerciseInfo) -> bool:
        return exercise.name in self._summary(exercise).stubs

    def stub_note(self, exercise: ExerciseInfo) -> Note | None:
        """Why an answer that was written in or under its stub does not count, if there is one."""
        match self._summary(exercise).misplaced.get(exercise.name):
            case ("not_indented" | "nested_def" | "raise_above" as kind, where):
                return Note(kind, (exercise.name,), where)
        return None

    def may_run(self, exercise: ExerciseInfo) -> bool:
        """Starter code is tried too, in case the course has left a right answer in a stub."""
        is_blank = self.is_stub(exercise) and not exercise.starters
        return bool({exercise.name, "*"} & self._summary(exercise).bound) and not is_blank

    def is_barely_begun(self, exercise: ExerciseInfo) -> bool:
        return exercise.name in self._summary(exercise).barely_begun

    def imports_numpy(self, exercise: ExerciseInfo) -> bool:
        return "numpy" in self._imports(exercise.module)

    def acts_when_loaded(self, module: str) -> bool:
        return any(each.acts for each in self.reached(module).values())

    def left_undefined(self, name: str, file: str | None = None) -> Problem | None:
        """The last broken statement that would have defined `name`, or else a broken `*`."""
        for wanted in (name, "*"):
            for problem, files in reversed(self.problems.items()):
                if wanted in files and file in (None, files[wanted], problem.location.file):
                    return problem
        return None

    def source_line(self, location: Location | None) -> str | None:
        from grader.worker.notebooks import parts_of  # a right submission has no use for it

        for file in self._in_use():
            if location and location.file == self.shown(file):
                text = parts_of(location.file, file.data_or_nothing()).get(location.at(0), "")
                line = "".join(text.split("\n")[location.line - 1 : location.line])
                return escaped(line.strip(), 160) or None
        return None

    def review(self, module: str) -> Iterator[Note]:
        """Why a module that falls short may do so for a file, and not for the code in it."""
        reached = self.reached(module)
        yield from remarks.unread_for(module, self.candidates)
        yield from remarks.unread_among([*reached], self._missing_imports(module), self.candidates)
        exercises = self._course.exercises.values()
        ours = [each for each in exercises if each.module == module]
        needs = {need.partition(".")[2] for each in ours for need in each.needs}
        unrelated = {each.name for each in exercises} - {each.name for each in ours} - needs
        for spoilt, where, cause in (doubt for each in reached.values() for doubt in each.doubts):
            if spoilt not in unrelated:
                yield Note("other_python", location=where, detail=cause)

    def notes_on_imports(self, results: Iterable[Result]) -> list[Note]:
        """Names the imports that cost points, such as that of a helper that was left at home."""
        names = {
            name
            for result in results
            for failure in result.failures
            if not failure.secret
            for name in [failure.problem.module if failure.problem else failure.missing]
            if name and name in self._missing_imports(result.module)
        }
        return [Note("import_not_found", tuple(sorted(names)[:10]))] if names else []

    def _in_use(self) -> dict[File, FileSummary]:
        return {file: each[file] for each in self._reached.values() for file in each}

    def _summary(self, exercise: ExerciseInfo) -> FileSummary:
        file = self.layout.files.get(self.layout.home(exercise.module, exercise.name))
        return self.reached(exercise.module)[file] if file else FileSummary()

    def _imports(self, module: str) -> set[str]:
        return {word for each in self.reached(module).values() for word in each.imported_words}

    def _missing_imports(self, module: str) -> set[str]:
        allowed = self._course.settings.allow_imports
        return remarks.missing_imports([*self.reached(module)], allowed, self.candidates)

    def _note_problems(self, problems: Iterable[Any]) -> None:
        for each in problems:
            if len(self.problems) < MAX_PROBLEMS:
                known = self.problems.setdefault(self._root(_problem(*each)), {})
                names = [name[:100] for name in each[-1][: 500 - len(known)]]
                known |= dict.fromkeys(names, Location(*each[0]).file)

    def _root(self, problem: Problem) -> Problem:
        """A statement that only lacks what a broken one would have defined is no new problem."""
        lacked = re.match(r"(?:NameError:|ImportError: cannot import) name '(\w+)'", problem.cause)
        return (self.left_undefined(lacked[1]) if lacked else None) or problem

    # Loading

    def job(self, modules: list[str], name: str = "") -> tuple[dict[str, Any], set[str]]:
        """What a worker needs to load these modules, and the standard modules they import."""
        code = {f.key: self._compilation.code(f) for each in modules for f in self.reached(each)}
        job = {
            "files": {key: each for key, each in code.items() if each[1]},
            "aliases": self.layout.aliases,
            "borrowed": self.layout.borrowed,
            "import_map": tuple(self.layout.imports),
            "allowed": self._course.settings.allow_imports,
            "exercises": {exercise.name for exercise in self._course.exercises.values()},
            "name": name,
            "fatal": self._fatal,
            "skip_long": any(self._hit_by(module).is_out_of_time for module in modules),
        }
        return job, set().union(*map(self._imports, modules)) & sys.stdlib_module_names

    def open(self, exercise: ExerciseInfo, quickly: bool = False) -> SandboxedSession:
        """A fresh worker with the student's own code loaded whole.

        `quickly` leaves out the statements that may be long and that it does not seem to use.
        """
        if exercise.module not in self.layout.aliases:
            raise Unloadable(self._why_no_file(exercise.module))
        if self._summary(exercise).unreadable:  # the report's reasons for review say why
            raise Unloadable(Failure(Kind.UNLOADABLE, self.file_of(exercise)))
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
        from copy import copy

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
        """Whether its code, by the look of it, changes nothing outside the student's own files."""
        imports, allowed = self._imports(module), self._course.settings.allow_imports
        return (
            not self._hit_by(module).hopeless
            and imports & sys.stdlib_module_names <= INERT_MODULES
            and imports.isdisjoint(allowed)
            and not any(each.reaches_out for each in self.reached(module).values())
        )

    def open_shared(self, exercise: ExerciseInfo, share: float) -> SandboxedSession | None:
        """The exercise in the shared worker, if it loads on a share of its budget with no news.

        Raises `Stopped`. Nothing that this worker says is kept, since it may know secret cases.
        """
        job = self._job_for(exercise, quickly=True)
        worker = self._compilation.worker(self.deadline)
        worker.allow(share * self._course.settings.limits.top_level_seconds)
        loaded = worker.request(_LOADED, "load", job)
        is_news = any(self._root(_problem(*x)) not in self.problems for x in loaded["problems"])
        if is_news or loaded["debugger"] or not loaded["found"]:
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
            "seeded": not self._imports(exercise.module).isdisjoint(["random", *job["allowed"]]),
            # A kernel's cells are checked again and again, so their experiments are not waited for.
            "skip_long": quickly or job["skip_long"] or bool(self._files.preferred),
            "substitutes": [],
            "has_solutions": False,
            "arrays": exercise.arrays,
            **self._forbidden_in(exercise),
        }

    def _forbidden_in(self, exercise: ExerciseInfo) -> dict[str, Any]:
        """See `worker.forbidden.Tripwires`."""
        if not exercise.forbid:
            return {"forbid": {}}
        needs = [self._course.exercises[each] for each in exercise.needs]
        exercises = self._course.exercises.values()
        helpers = [text.encode().split() for each in exercises for text in each.helpers.values()]
        files = self.reached(exercise.module)
        return {
            "forbid": {
                name: [need.name for need in needs if name not in need.forbid]
                for name in exercise.forbid
            },
            "given": [self.shown(f) for f in files if f.data_or_nothing().split() in helpers],
        }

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
        is_unread = remarks.unread_for(module, self.candidates)
        near = "" if is_unread else self.candidates.lookalike(module)
        return Failure(Kind.NO_FILE, f"{module}.py", detail=near)

    def _why_missing(self, exercise: ExerciseInfo) -> Failure:
        name, file = exercise.name, self.file_of(exercise)
        if problem := self.left_undefined(name, file):
            return Failure(Kind.UNDEFINED, name, location=problem.location, problem=problem)
        failure = Failure(Kind.MISSING, file, missing=name)
        summary = self._summary(exercise)
        match summary.misplaced.get(name):
            case ("in_text", location):
                return failure._replace(kind=Kind.IN_TEXT, location=location)
            case ("indented" | "conditional", location):
                return failure._replace(kind=Kind.INDENTED, location=location)
        exercises = {each.name for each in self._course.exercises.values()}
        return failure._replace(detail=nearest(name, sorted(summary.bound - exercises)[:2000]))


def _problem(location: Any, cause: str, inside: object, module: str, _: object) -> Problem:
    return Problem(
        Location(*location), one_line(cause, 500), Location.received(inside), module[:100]
    )
