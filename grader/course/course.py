"""A course, and the exercises and points that one command is about."""

import contextlib
import copy
import json
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from grader.course.data import digests_of
from grader.course.forbid import require_known
from grader.course.index import CourseIndex, ExerciseInfo, index_of
from grader.course.rules import Rules
from grader.course.settings import ADDED_MODULES, Settings, read_table, settings_from
from grader.errors import UsageError
from grader.storage import digest, require_format
from grader.submission.files import Files
from grader.workspace import COURSE_FILE, ENGINE, Workspace

if TYPE_CHECKING:
    from grader.authoring import Exercise

PACKED_FILE = "course.json"
PACKED_FORMAT = 1
PACKED_DATA = "data"
STARTERS_FILE = "practice-cases/starters.json"  # the starter code that has been handed out


class Course:
    """It never changes: `select`, `with_settings` and `for_solutions` give another."""

    def __init__(
        self, path: Path | None = None, homework: str | None = None, only: Sequence[str] = ()
    ) -> None:
        """`path` is a course's folder or its TOML file. The default is the current folder."""
        root, table, packed = _read(path or Workspace.find().packed_course or Path())
        if not homework and len(only) == 1 and only[0] in table.get("homeworks", {}):
            homework, only = only[0], ()
        if homework and not packed and not table:
            raise UsageError(
                f"There is no homework `{homework}`: {root} has no {COURSE_FILE}, or an empty "
                "one. Run this in the course's folder, or pass --course."
            )
        homework = homework or packed.get("homework")
        settings = settings_from(table, homework)
        if settings.data and not packed:
            settings = settings._replace(data=digests_of(settings.data, root))
        index = CourseIndex.from_json(packed) if packed else index_of(root, settings.definitions)
        self.root: Final = root
        self.is_packed: Final = bool(packed)  # it holds ready-made cases in place of definitions
        self.table: Final = table  # the course file
        self.homework: Final[str | None] = homework
        # The file of each module, and by id, that of each replaced exercise.
        self.solutions: Final = {key: root / file for key, file in index.solutions.items()}
        _require_importable(settings.allow_imports, self.solutions.values())
        self._rules = rules = Rules(table, index.exercises)
        rules.require_known_names()
        exercises = rules.exercises_in(homework)
        if not packed:
            require_known(rules.forbidden_anywhere().union(*(e.forbid for e in exercises.values())))
        wanted = rules.of_homework(homework).intersection(packed.get("selected", exercises))
        if homework and not wanted:
            raise UsageError(f"`{homework}` is not part of this handout. Get its update.")
        for name in only:
            if not rules.ids([name]) & wanted:
                raise UsageError(f"`{name}` is not part of {homework or 'this handout'}.")
        if any(exercises[each].arrays for key in wanted for each in (key, *exercises[key].needs)):
            allowed = list(dict.fromkeys([*settings.allow_imports, "numpy"]))
            settings = settings._replace(allow_imports=allowed)
        self.settings: Final[Settings] = settings
        self.points: Final = rules.points_in(homework)
        self.with_banks: Final[set[str]] = set(packed.get("with_banks", exercises))  # gradable here
        own = {key.partition(".")[0] for key in self.solutions if not self.is_built_in(key)}
        for key, each in exercises.items() if settings.data and not packed else ():
            if each.module in own:  # its answers may come from the data
                exercises[key] = each._replace(key=each.key + digest(ascii(settings.data), 8))
        self.exercises: Mapping[str, ExerciseInfo] = exercises
        self.exercises = self.with_starters(own).exercises
        self._is_whole = not (packed or homework or only)  # nothing was named
        self._selected = wanted & rules.ids(only) if only else wanted
        if table and self._is_whole:
            self._selected = self._whole_with(())

    def with_starters(self, modules: Collection[str]) -> "Course":
        """With the starter code that was handed out, and that which these modules' stubs hold."""
        record = self.root / STARTERS_FILE
        if self.is_packed or not (modules or record.exists() or self.starters):
            return self
        from grader.worker.starter import starters_in

        found: dict[str, list[str]] = json.loads(record.read_bytes()) if record.exists() else {}
        for module in modules:
            with contextlib.suppress(UsageError):  # grading needs no stub
                for name, text in starters_in(self.stub_file(module).read_bytes()).items():
                    found.setdefault(f"{module}.{name}", []).append(text)
        exercises = {
            key: each._replace(starters=sorted({*found.get(key, ())}))
            for key, each in self.exercises.items()
        }
        return self._with(exercises=exercises)

    @property
    def starters(self) -> dict[str, Sequence[str]]:
        return {key: each.starters for key, each in self.exercises.items() if each.starters}

    @property
    def data(self) -> dict[str, Path]:
        """The data files, by the path at which graded code reads them. A kit may lack some."""
        folder = self.root / PACKED_DATA if self.is_packed else self.root
        return {name: folder / name for name in self.settings.data if (folder / name).exists()}

    def at_home(self) -> contextlib.AbstractContextManager[None]:
        """Around the course's own code in this process, so that it finds the data files."""
        return contextlib.chdir(self.root) if self.data else contextlib.nullcontext()

    def _whole_with(self, modules: Iterable[str]) -> set[str]:
        """With the added modules that the course file lists, or if it has no list, with these."""
        unwanted = {*filter(self.is_built_in, ADDED_MODULES)}
        unwanted -= {*self.table.get("add_modules", modules)}
        return {key for key, each in self.exercises.items() if each.module not in unwanted}

    def continuing(self, held: Collection[str]) -> "Course":
        """The course for a kit, bundle or results folder that already holds these ids."""
        if not (held and self._is_whole):
            return self
        return self._with(_selected=self._whole_with(key.partition(".")[0] for key in held))

    def left_out(self) -> list[str]:
        """A sentence, if the whole course was asked for and nobody has said whether it grows."""
        lacking = [m for m in self.modules if all(each.module != m for each in self.selected)]
        if not (lacking and self._is_whole) or "add_modules" in self.table:
            return []
        return [
            f"Left out, so that the maximum stays as it was: {', '.join(lacking)}. To take them, "
            f"put `add_modules = {json.dumps(ADDED_MODULES)}` at the top of {COURSE_FILE}."
        ]

    def _with(self, **changes: Any) -> "Course":
        course = copy.copy(self)
        vars(course).update(changes)
        vars(course).pop("selected", None)  # it is worked out anew
        return course

    def select(self, exercises: Iterable[ExerciseInfo]) -> "Course":
        """The course with just these to grade, each under the rules that it comes with."""
        chosen = {exercise.id: exercise for exercise in exercises}
        return self._with(exercises={**self.exercises, **chosen}, _selected=set(chosen))

    def with_settings(self, **changes: Any) -> "Course":
        return self._with(settings=self.settings._replace(**changes))

    @cached_property
    def selected(self) -> list[ExerciseInfo]:
        """The exercises to grade: all, a homework's, or those named by `only`."""
        return [exercise for key, exercise in self.exercises.items() if key in self._selected]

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
        ids = self._rules.ids([name])
        return [exercise for key, exercise in self.exercises.items() if key in ids]

    def find_one(self, name: str) -> ExerciseInfo:
        found = self.find(name)
        if len(found) > 1:
            raise UsageError(f"Name one exercise of `{name}`: {', '.join(e.id for e in found)}.")
        return found[0]

    def definitions(self) -> dict[str, "Exercise"]:
        """The full definitions. This imports Hypothesis and the solutions."""
        if self.is_packed:
            raise UsageError("This copy holds ready-made cases only; that needs the full course.")
        from grader.course.staff import definitions

        return definitions.load(self.root, self.settings.definitions)

    def for_solutions(self) -> "Course":
        """A copy without the rules that bind students alone."""
        lifted = {
            key: exercise._replace(forbid=[], arrays=exercise.always_arrays, starters=())
            for key, exercise in self.exercises.items()
        }
        limits = self.settings.limits._replace(submission_seconds=math.inf)
        return self._with(exercises=lifted).with_settings(limits=limits)

    def solution_files(self) -> Files:
        """The solutions and the files that they may import, as one submission."""
        from grader.course.solutions import as_submission

        return as_submission(self.solutions, self.exercises.values())

    def is_built_in(self, module: str) -> bool:
        return module in self.solutions and self.solutions[module].parent.name == "reference"

    def stub_file(self, module: str) -> Path:
        """The course's own stub for a module, or else the one that comes with the grader."""
        own = self.root / self.settings.stubs / f"{module}.py"
        built_in = ENGINE.parent / "assignments" / own.name
        names = self.modules.get(module, [])
        replaced = [name for name in names if f"{module}.{name}" in self.solutions]
        if replaced and built_in.exists():
            from grader.course.staff.stubs import merged

            return merged(own, built_in, names, replaced)
        is_own = module in self.solutions and not self.is_built_in(module)
        for path in [own] if is_own else [own, built_in]:
            if path.exists():
                return path
        raise UsageError(f"The stub {own} is missing.")


def _read(path: Path) -> tuple[Path, dict[str, Any], dict[str, Any]]:
    """The course's folder, its file's table, and if it is packed, all that was packed with it."""
    if not path.exists():
        raise UsageError(f"There is no course at {path}.")
    path = path.resolve()
    if not path.is_dir():
        return path.parent, read_table(path), {}
    if (path / PACKED_FILE).exists() and (path / "banks").exists():
        packed = json.loads((path / PACKED_FILE).read_bytes())
        require_format(packed.get("format"), PACKED_FORMAT, path / PACKED_FILE)
        return path, packed["settings"], packed
    return path, read_table(path / COURSE_FILE) if (path / COURSE_FILE).exists() else {}, {}


def _require_importable(names: Iterable[str], solutions: Iterable[Path]) -> None:
    private = {"grader", *(path.parent.name for path in solutions)}
    for name in names:
        if name in private or not name.isidentifier():
            raise UsageError(f"{COURSE_FILE}: `allow_imports` cannot hold `{name}`.")
