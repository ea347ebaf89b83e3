"""Import a course's exercise definitions, check how they fit together, and index them."""

import ast
import contextlib
import dataclasses
import importlib
import inspect
import re
import sys
import traceback
from collections.abc import Collection, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from grader.authoring import Exercise, Replacement
from grader.bank.staff import build
from grader.bank.staff.conventions import called_with_lists
from grader.bank.staff.slips import is_lookalike
from grader.course import index
from grader.course.index import CourseIndex, ExerciseInfo
from grader.course.settings import ADDED_MODULES, BUILT_IN
from grader.course.staff import replace
from grader.course.staff.replace import Replaced
from grader.course.staff.well_formed import require_fields, require_well_formed
from grader.errors import UsageError, did_you_mean
from grader.storage import digest
from grader.worker.reach import imports_of, reachable

_LIST_IT_FIRST = 'Check its name, and list "grader.exercises" first in `definitions`.'
# The builder imports these, but no case or answer comes from them.
_NOT_IN_A_BANK = ("grader.errors", "grader.storage")
_WITH_DOCSTRINGS = (ast.Module, ast.ClassDef, ast.FunctionDef)


class Defined(NamedTuple):
    exercise: Exercise
    homes: list[ModuleType]  # the module that lists it, then any that replaced it
    replaced: Replaced | None = None


def load(root: Path, entries: list[str]) -> dict[str, Exercise]:
    return {key: each.exercise for key, each in _defined(root, tuple(entries)).items()}


def replacements(root: Path, entries: list[str]) -> list[Replaced]:
    return [each.replaced for each in _defined(root, tuple(entries)).values() if each.replaced]


def describe(root: Path, entries: list[str]) -> tuple[CourseIndex, list[str]]:
    """The index, and every file that it depends on."""
    defined = _defined(root, tuple(entries)).values()
    ours = {"grader"} | {each.exercise.solution.__module__.partition(".")[0] for each in defined}
    # A bank also holds the answers of its module's other exercises, and of any that look alike.
    starts: dict[str, set[ModuleType]] = {}
    for exercise, homes, change in defined:
        starts.setdefault(exercise.module, {build}).update(homes, [replace] if change else [])
        alike = (each.exercise for each in defined if is_lookalike(each.exercise, exercise))
        starts[exercise.module].update(sys.modules[each.solution.__module__] for each in alike)
    sources = {module: _sources(each, ours) for module, each in starts.items()}
    keys = {module: _key(each) for module, each in sources.items()}
    exercises: dict[str, ExerciseInfo] = {}
    solutions: dict[str, str] = {}
    for exercise, _, change in defined:
        file = str(sys.modules[exercise.solution.__module__].__file__)
        solutions[exercise.id if change else exercise.module] = file
        exercises[exercise.id] = ExerciseInfo(
            id=exercise.id,
            module=exercise.module,
            name=exercise.name,
            parameters=exercise.parameters,
            is_class=isinstance(exercise.solution, type),
            cpu_seconds=exercise.cpu_seconds,
            needs=_all_needs(exercise, exercises),
            hints=list(exercise.hints),
            curve=list(exercise.curve) if exercise.curve else None,
            key=keys[exercise.module],
            helpers=dict(_helper(each, exercise, starts) for each in exercise.helpers),
            always_forbid=list(exercise.forbid),
            always_arrays=exercise.arrays,
        )
    listings = [file for entry in entries for file in _listing_files(sys.modules[entry])]
    files = (str(source.__file__) for each in sources.values() for source in each)
    return CourseIndex(exercises, solutions), sorted({__file__, index.__file__, *listings, *files})


def _key(sources: set[ModuleType]) -> str:
    """A digest of what comes with the grader, a dot, and one of the course's own files."""
    ordered = sorted(sources, key=lambda module: module.__name__)
    own = [each for each in ordered if not re.match(r"(grader|reference)\b", each.__name__)]
    built_in = [each for each in ordered if each not in own]
    return ".".join(digest("\0".join(map(_content, part)), 16) for part in (built_in, own))


@cache
def _content(module: ModuleType) -> str:
    """Less what cannot change a bank: line ends, and the engine's comments and docstrings."""
    data = Path(str(module.__file__)).read_bytes()
    if not re.match(r"grader\.(?!exercises)", module.__name__):
        return data.replace(b"\r\n", b"\n").hex()
    tree = ast.parse(data)
    for node in ast.walk(tree):
        if isinstance(node, _WITH_DOCSTRINGS) and ast.get_docstring(node):
            del node.body[0]
    return ast.unparse(tree)


def _listing_files(module: ModuleType) -> Iterator[str]:
    yield str(module.__file__)
    for name in () if hasattr(module, "EXERCISES") else module.MODULES:
        yield from _listing_files(sys.modules[f"{module.__name__}.{name}"])


def _helper(module: ModuleType, exercise: Exercise, modules: Collection[str]) -> tuple[str, str]:
    name = module.__name__.rpartition(".")[2]
    if name in modules or name in sys.stdlib_module_names or hasattr(module, "__path__"):
        raise UsageError(
            f"{exercise.id}: `helpers` cannot hold {module.__name__}. Students get the whole of a "
            "helper, so it is one file of your own, which holds no solution."
        )
    return name, inspect.getsource(module)


@cache
def _defined(root: Path, entries: tuple[str, ...]) -> dict[str, Defined]:
    if str(root) not in sys.path and not all(entry.startswith("grader.") for entry in entries):
        sys.path.append(str(root))
    defined: dict[str, Defined] = {}
    with contextlib.chdir(root):  # the course's code may read a data file
        homes = _without_displaced([home for entry in entries for home in _modules_of(entry)])
        require_well_formed(homes)
        for home, listed in [(each, one) for each in homes for one in each.EXERCISES]:
            if isinstance(listed, Replacement):
                one = _replacing(listed, home, defined)
            elif listed.id in defined:
                raise UsageError(f"{listed.id} is defined twice. To replace it, use Replacement.")
            else:
                one = Defined(called_with_lists(listed), [home])
            defined[one.exercise.id] = one
    return defined


def _without_displaced(homes: list[ModuleType]) -> list[ModuleType]:
    """A course's own module takes the place of an added one with the same name."""
    own = [home for home in homes if not home.__name__.startswith(BUILT_IN)]
    require_well_formed(own)
    taken = {each.module for home in own for each in home.EXERCISES if isinstance(each, Exercise)}
    displaced = tuple(f"{BUILT_IN}.{module}." for module in ADDED_MODULES if module in taken)
    return [home for home in homes if not home.__name__.startswith(displaced)]


def _replacing(new: Replacement, home: ModuleType, defined: dict[str, Defined]) -> Defined:
    name = new.solution.__name__
    key = f"{new.solution.__module__.rpartition('.')[2]}.{name}"
    if key not in defined:
        module = next((d.exercise.module for d in defined.values() if d.exercise.name == name), "")
        advice = f"Put the solution in a file named {module}.py." if module else _LIST_IT_FIRST
        raise UsageError(f"{home.__file__}: there is no exercise {key} to replace. {advice}")
    old = defined[key]
    require_fields(dataclasses.replace(old.exercise, **new.fields), f"{home.__file__}: {key}")
    change = replace.replaced(old.exercise, new)
    return Defined(change.exercise, [*old.homes, home], change)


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
    needs = set(exercise.needs)
    for need in exercise.needs:
        if need not in earlier:
            raise UsageError(
                f"{exercise.id} needs `{need}`, which is not the id of an earlier exercise."
                + did_you_mean(need, earlier)
            )
        needs.update(earlier[need].needs)
    return [each for each in earlier if each in needs]


def _sources(starts: set[ModuleType], ours: set[str]) -> set[ModuleType]:
    """These modules and those that they import, directly or not, other than libraries."""

    def counts(module: ModuleType) -> bool:
        file, package = getattr(module, "__file__", None), module.__name__.partition(".")[0]
        if not file or package in sys.stdlib_module_names or module.__name__ in _NOT_IN_A_BANK:
            return False
        return package in ours or not re.search("(site|dist)-packages", file)

    return set(reachable(starts, lambda module: filter(counts, _imported_by(module))))


@cache
def _imported_by(module: ModuleType) -> list[ModuleType]:
    names, file = [], Path(str(module.__file__))
    for node in ast.walk(ast.parse(file.read_bytes())) if file.suffix == ".py" else ():
        if isinstance(node, ast.Import | ast.ImportFrom):
            first, *rest = (resolve_name(each, module.__package__) for each in imports_of(node))
            # `from reference import knn` takes nothing from the package, which imports the others.
            is_unused = isinstance(node, ast.ImportFrom) and rest and {*rest} <= sys.modules.keys()
            names += rest if is_unused else [first, *rest]
    return [sys.modules[name] for name in names if name in sys.modules]
