"""A course, and the exercises and points that one command is about."""

import copy
import json
import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.course.forbid import require_known
from grader.course.index import CourseIndex, ExerciseInfo
from grader.course.index_cache import index_of
from grader.course.settings import FILE_NAME, exercise_tables, read_table, settings_from
from grader.errors import UsageError, did_you_mean
from grader.storage import require_format
from grader.submission.files import Files

if TYPE_CHECKING:
    from grader.authoring import Exercise

DEFAULT_POINTS = 10

# A handout or a bundle carries its course as data, in this folder of its copy of the engine.
PACKED = Path(__file__).resolve().parent.parent / "packed"
PACKED_FILE = "course.json"
PACKED_FORMAT = 1


class Course:
    """`selected` holds the exercises to grade: all, a homework's, or those named by `only`."""

    def __init__(
        self, path: Path | None = None, homework: str | None = None, only: Sequence[str] = ()
    ) -> None:
        """`path` is a course's folder or its TOML file. The default is the current folder."""
        packed = self._find(path)
        if not homework and len(only) == 1 and only[0] in self.table.get("homeworks", {}):
            homework, only = only[0], ()
        self.homework: str | None = homework or (packed and packed["homework"]) or None
        if homework and not packed and not self.table:
            raise UsageError(
                f"There is no homework `{homework}`: {self.root} has no {FILE_NAME}, or an empty "
                "one. Run this in the course's folder, or pass --course."
            )
        self.settings = settings_from(self.table, self.homework)
        self.index = (
            CourseIndex.from_json(packed)
            if packed
            else index_of(self.root, self.settings.definitions)
        )
        self.exercises = self.index.exercises
        self.with_banks = set(packed["with_banks"] if packed else self.exercises)
        self.solutions = {m: self.root / file for m, file in self.index.solutions.items()}
        self._check_names()
        self._check_points()
        self._lay_rules_over()
        wanted = set(packed["selected"] if packed else self.exercises)
        if self.homework:
            wanted &= self._ids(self.settings.homeworks[self.homework])
            if not wanted:
                raise UsageError(f"`{self.homework}` is not part of this handout. Get its update.")
        if any(each.arrays for each in self.with_needs(self.exercises[key] for key in wanted)):
            allowed = list(dict.fromkeys([*self.settings.allow_imports, "numpy"]))
            self.settings = self.settings._replace(allow_imports=allowed)
        if only:
            for name in only:
                if not self._ids([name]) & wanted:
                    raise UsageError(f"`{name}` is not part of {self.homework or 'this handout'}.")
            wanted &= self._ids(only)
        self.selected = [exercise for exercise in self.exercises.values() if exercise.id in wanted]
        self.points = self._points()

    def _find(self, path: Path | None) -> dict[str, Any] | None:
        if path is not None and not path.exists():
            raise UsageError(f"There is no course at {path}.")
        path = (path or (PACKED if PACKED.exists() else Path())).resolve()
        self.root = path if path.is_dir() else path.parent
        self.is_packed = (
            path.is_dir() and (path / PACKED_FILE).exists() and (path / "banks").exists()
        )
        if self.is_packed:
            packed: dict[str, Any] = json.loads((path / PACKED_FILE).read_bytes())
            require_format(packed.get("format"), PACKED_FORMAT, path / PACKED_FILE)
            self.table: dict[str, Any] = packed["settings"]
            return packed
        file = path / FILE_NAME if path.is_dir() else path
        self.table = read_table(file) if file.exists() else {}
        return None

    @cached_property
    def modules(self) -> dict[str, list[str]]:
        """The names of each module's exercises."""
        modules: dict[str, list[str]] = {}
        for exercise in self.exercises.values():
            modules.setdefault(exercise.module, []).append(exercise.name)
        return modules

    def with_needs(self, exercises: Iterable[ExerciseInfo]) -> list[ExerciseInfo]:
        wanted = {each for exercise in exercises for each in (exercise.id, *exercise.needs)}
        return [exercise for exercise in self.exercises.values() if exercise.id in wanted]

    def find(self, name: str) -> list[ExerciseInfo]:
        """The exercises that a module, an exercise's name, an id or a homework stands for."""
        exercises = self.exercises.values()
        found = [exercise for exercise in exercises if name in exercise.names]
        if found:
            return found
        homeworks = self.settings.homeworks
        if name in homeworks:
            ids = self._ids(each for each in homeworks[name] if each not in homeworks)
            return [exercise for exercise in exercises if exercise.id in ids]
        known = [*homeworks, *(each for exercise in exercises for each in exercise.names)]
        hint = did_you_mean(name, known) or f" The modules are: {', '.join(self.modules)}."
        if not self.is_packed and "definitions" not in self.table and homeworks:
            hint += " Exercises of your own must be listed in `definitions`."
        raise UsageError(f"There is no exercise or module `{name}`.{hint}")

    def find_one(self, name: str) -> ExerciseInfo:
        found = self.find(name)
        if len(found) > 1:
            raise UsageError(f"Name one exercise of `{name}`: {', '.join(e.id for e in found)}.")
        return found[0]

    def definitions(self) -> dict[str, "Exercise"]:
        """The full definitions. This imports Hypothesis and the solutions."""
        if self.is_packed:
            raise UsageError("This copy holds ready-made cases only; that needs the full course.")
        from grader.course import definitions

        return definitions.load(self.root, self.settings.definitions)

    def for_solutions(self) -> "Course":
        """A copy without the rules that bind students alone."""
        course = copy.copy(self)
        course.exercises = {
            key: exercise._replace(forbid=[], arrays=exercise.always_arrays)
            for key, exercise in self.exercises.items()
        }
        course.selected = [course.exercises[exercise.id] for exercise in self.selected]
        limits = self.settings.limits._replace(submission_seconds=math.inf)
        course.settings = self.settings._replace(limits=limits)
        return course

    def solution_files(self) -> Files:
        """The solutions and the files that they may import, as one submission."""
        from grader.course.solutions import as_submission

        return as_submission(self.solutions, self.exercises.values())

    def is_built_in(self, module: str) -> bool:
        return module in self.solutions and self.solutions[module].parent.name == "reference"

    def stub_file(self, module: str) -> Path:
        """The course's own stub for a module, or else the one that comes with the grader."""
        own = self.root / self.settings.stubs / f"{module}.py"
        built_in = PACKED.parent.parent / "assignments" / own.name
        names = self.modules.get(module, [])
        replaced = [name for name in names if f"{module}.{name}" in self.solutions]
        if replaced and built_in.exists():
            from grader.course.stub_merge import merged

            return merged(own, built_in, names, replaced)
        is_own = module in self.solutions and not self.is_built_in(module)
        for path in [own] if is_own else [own, built_in]:
            if path.exists():
                return path
        raise UsageError(f"The stub {own} is missing.")

    def _ids(self, names: Iterable[str]) -> set[str]:
        return {exercise.id for name in names for exercise in self.find(name)}

    def _check_names(self) -> None:
        named = {"points": [*settings_from(self.table).points[0]]}
        for homework, exercises in self.settings.homeworks.items():
            if not exercises or self.settings.homeworks.keys() & exercises - self.modules.keys():
                raise UsageError(
                    f"{FILE_NAME}: `homeworks.{homework}` must list exercises or modules."
                )
            named[f"homeworks.{homework}.exercises"] = exercises
            named[f"homeworks.{homework}.points"] = [*settings_from(self.table, homework).points[1]]
        named["exercises"] = list(exercise_tables(self.table))
        for key, names in named.items():
            try:
                self._ids(name for name in names if name != "default")
            except UsageError as error:
                raise UsageError(f"{FILE_NAME}: `{key}`: {error}") from None
        taken = {"default", "score", "comment"}
        taken.update(key for exercise in self.exercises.values() for key in exercise.names)
        for each in (None, *self.settings.homeworks):
            for name in taken.intersection(settings_from(self.table, each).manual):
                raise UsageError(
                    f"{FILE_NAME}: `manual`: `{name}` already means something else. Give the "
                    f"written question another name, such as `{name}_essay`."
                )
        private = {"grader", *(path.parent.name for path in self.solutions.values())}
        for name in self.settings.allow_imports:
            if name in private or not name.isidentifier():
                raise UsageError(f"{FILE_NAME}: `allow_imports` cannot hold `{name}`.")

    def _lay_rules_over(self) -> None:
        """Settle each exercise's `forbid` and `arrays`."""
        members = {name: self._ids(each) for name, each in self.settings.homeworks.items()}
        settings = {name: settings_from(self.table, name) for name in (None, *members)}
        tables = [(self._ids([name]), each) for name, each in exercise_tables(self.table).items()]
        tables.sort(key=lambda pair: -len(pair[0]))  # the narrowest comes last, and wins
        self.exercises = dict(self.exercises)
        for key, exercise in self.exercises.items():
            # An exercise from outside this homework keeps the rules under which it was written.
            homes = [name for name in members if self.homework and key in members[name]]
            shared = settings[self.homework if self.homework in homes else next(iter(homes), None)]
            own = [table for ids, table in tables if key in ids]
            forbid = [*shared.forbid, *exercise.always_forbid]
            forbid += (name for table in own for name in table.get("forbid", ()))
            arrays = [shared.arrays, *(table["arrays"] for table in own if "arrays" in table)]
            self.exercises[key] = exercise._replace(
                forbid=list(dict.fromkeys(forbid)), arrays=exercise.always_arrays or arrays[-1]
            )
        if not self.is_packed:
            names = {name for each in settings.values() for name in each.forbid}
            require_known(names.union(*(each.forbid for each in self.exercises.values())))

    def _points(self) -> dict[str, int]:
        points = dict.fromkeys(self.exercises, DEFAULT_POINTS)
        for table in self.settings.points:
            for exercise in self.exercises.values():
                for key in ("default", *exercise.names):  # the narrowest wins
                    points[exercise.id] = table.get(key, points[exercise.id])
        return points

    def _check_points(self) -> None:
        """A key that sets no exercise's points would be ignored without a word."""
        for homework in (None, *self.settings.homeworks):
            ids = self._ids(self.settings.homeworks[homework]) if homework else self.exercises
            exercises = [self.exercises[each] for each in ids]
            known = {"default", *(key for exercise in exercises for key in exercise.names)}
            for key in settings_from(self.table, homework).points[bool(homework)].keys() - known:
                cause = f"is not part of {homework}"
                if key in self.settings.homeworks:
                    cause = f"is a homework; set `default` under [homeworks.{key}.points]"
                raise UsageError(f"{FILE_NAME}: `points`: `{key}` {cause}.")
