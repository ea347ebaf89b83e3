"""Import a course's exercise definitions, check how they fit together, and index them."""

import importlib
import importlib.util
import inspect
import re
import sys
import traceback
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import ModuleType

from grader.authoring import Exercise
from grader.bank import build
from grader.bank.slips import parameters_of
from grader.course import index
from grader.course.index import CourseIndex, ExerciseInfo, digest_of
from grader.course.soundness import require_well_formed
from grader.errors import UsageError, did_you_mean


def load(root: Path, entries: list[str]) -> dict[str, Exercise]:
    return {exercise.id: exercise for exercise, _ in _defined(root, tuple(entries))}


def describe(root: Path, entries: list[str]) -> tuple[CourseIndex, list[str]]:
    """The index, and every file that it depends on."""
    defined = _defined(root, tuple(entries))
    ours = {"grader"} | {exercise.solution.__module__.partition(".")[0] for exercise, _ in defined}
    engine = _sources(build, ours)
    sources = {home: sorted(_sources(home, ours) | engine) for home in {h for _, h in defined}}
    keys = {home: digest_of(paths) for home, paths in sources.items()}
    exercises: dict[str, ExerciseInfo] = {}
    for exercise, home in defined:
        exercises[exercise.id] = ExerciseInfo(
            id=exercise.id,
            module=exercise.module,
            name=exercise.name,
            parameters=parameters_of(exercise),
            is_class=isinstance(exercise.solution, type),
            cpu_seconds=exercise.cpu_seconds,
            needs=_all_needs(exercise, exercises),
            hints=list(exercise.hints),
            curve=list(exercise.curve) if exercise.curve else None,
            key=keys[home],
            always_forbid=list(exercise.forbid),
            always_arrays=exercise.arrays,
        )
    solutions = {exercise.module: inspect.getfile(exercise.solution) for exercise, _ in defined}
    listings = [str(sys.modules[entry].__file__) for entry in entries]
    every = {__file__, index.__file__, *listings}.union(*sources.values())
    return CourseIndex(exercises, solutions), sorted(every)


@cache
def _defined(root: Path, entries: tuple[str, ...]) -> list[tuple[Exercise, ModuleType]]:
    if str(root) not in sys.path and not all(entry.startswith("grader.") for entry in entries):
        sys.path.append(str(root))
    homes = [home for entry in entries for home in _modules_of(entry)]
    require_well_formed(homes)
    return [(exercise, home) for home in homes for exercise in home.EXERCISES]


def _modules_of(entry: str) -> Iterator[ModuleType]:
    if entry.endswith(".py") or re.search(r"[/\\]", entry):
        dotted = ".".join(re.findall(r"[^./\\]+", entry.removesuffix(".py")))
        raise UsageError(f"`definitions` lists modules, not files: write `{dotted}` for `{entry}`.")
    try:
        module = importlib.import_module(entry)
    except Exception as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.name == "<module>"]
        where = f" ({frames[-1].filename}:{frames[-1].lineno})" if frames else ""
        raise UsageError(
            f"`definitions`: importing `{entry}` failed: {type(error).__name__}: {error}{where}"
        ) from None
    if hasattr(module, "EXERCISES"):
        yield module
    elif hasattr(module, "MODULES"):
        for name in module.MODULES:
            yield from _modules_of(f"{entry}.{name}")
    else:
        raise UsageError(f"`definitions`: `{entry}` has neither an EXERCISES nor a MODULES list.")


def _all_needs(exercise: Exercise, earlier: dict[str, ExerciseInfo]) -> list[str]:
    if exercise.id in earlier:
        raise UsageError(f"{exercise.id} is defined twice.")
    needs = set(exercise.needs)
    for need in exercise.needs:
        if need not in earlier:
            raise UsageError(
                f"{exercise.id} needs `{need}`, which is not the id of an earlier exercise."
                + did_you_mean(need, earlier)
            )
        needs.update(earlier[need].needs)
    return [each for each in earlier if each in needs]


def _sources(start: ModuleType, ours: set[str]) -> set[str]:
    """The module's file and those that it imports, directly or not, other than libraries."""
    found: set[str] = set()
    waiting = [start]
    while waiting:
        module = waiting.pop()
        file = getattr(module, "__file__", None)
        package = module.__name__.partition(".")[0]
        if not file or file in found or package in sys.stdlib_module_names:
            continue
        if module is start or package in ours or not re.search("(site|dist)-packages", file):
            found.add(file)
            waiting += _imported_by(module)
    return found


@cache
def _imported_by(module: ModuleType) -> list[ModuleType]:
    # A pattern is ten times quicker than parsing, and a false match only adds a file to a hash.
    text = Path(str(module.__file__)).read_text(encoding="utf-8", errors="replace")
    names = []
    for source, listed in re.findall(r"(?m)^ *(?:from +(\S+) +)?import +(\([^)]*|.*)", text):
        parent = importlib.util.resolve_name(source, module.__package__) if source else ""
        for name in re.findall(r"(?<!as )(?<![\w.])(?!as\b)[\w.*]+", re.sub("#.*", "", listed)):
            child = f"{parent}.{name}".lstrip(".")
            names.append(child if child in sys.modules else parent)
    return [sys.modules[name] for name in names if name in sys.modules]
