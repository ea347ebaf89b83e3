"""A copy of the engine with a course inside it as data. Handouts and bundles are built on this."""

import json
import sys
from collections.abc import Iterable
from typing import Any

from grader.course.banks import Banks, Progress
from grader.course.course import PACKED_DATA, PACKED_FILE, PACKED_FORMAT
from grader.course.index import CourseIndex
from grader.errors import UsageError
from grader.workspace import ENGINE, PACKED


def pack(
    banks: Banks, *, with_solutions: bool, progress: Progress | None = None
) -> dict[str, bytes]:
    """The files of a `grader` package, by path, that grades the course's selected exercises.

    With solutions it can give credit past a broken prerequisite, and must be kept from students.
    """
    course = banks.course
    course.definitions()  # refuses a course that is itself packed
    exercises = course.with_needs(course.selected)
    banks.prepare(exercises, progress)
    packed = {f"banks/{exercise.id}.bank": banks[exercise].to_bytes() for exercise in exercises}
    packed |= {f"{PACKED_DATA}/{name}": path.read_bytes() for name, path in course.data.items()}
    solutions = {}
    if with_solutions:
        packed |= {f"solutions/{file.path}": file.data for file in course.solution_files().sources}
        solutions = {module: f"solutions/{path.name}" for module, path in course.solutions.items()}
    # The index lists the whole course, but a later homework's hints and code can wait.
    bare: dict[str, Any] = {"hints": [], "helpers": {}, "starters": []}
    listed = {
        key: each if with_solutions or each in exercises else each._replace(**bare)
        for key, each in course.exercises.items()
    }
    description = CourseIndex(listed, solutions).to_json() | {
        "format": PACKED_FORMAT,
        "settings": course.table,
        "homework": course.homework,
        "selected": [exercise.id for exercise in course.selected],
        "with_banks": [exercise.id for exercise in exercises],
    }
    packed[PACKED_FILE] = json.dumps(description, indent=1).encode()
    return _engine_files() | {f"grader/{PACKED.name}/{path}": data for path, data in packed.items()}


def distributions_of(allowed: Iterable[str]) -> dict[str, list[str]]:
    """For each allowed module outside the standard library, what pip installs to provide it."""
    if not (names := sorted(set(allowed) - sys.stdlib_module_names)):
        return {}
    from importlib.metadata import packages_distributions

    providers = packages_distributions()
    if missing := [name for name in names if name not in providers]:
        raise UsageError(
            f"The course allows `{missing[0]}`, but no installed package provides it. "
            "Install it with pip, so that a kit or a bundle can ask for the same one."
        )
    return {name: providers[name] for name in names}


def _engine_files() -> dict[str, bytes]:
    paths = (path.relative_to(ENGINE) for path in sorted(ENGINE.rglob("*")) if path.is_file())
    return {
        f"grader/{path.as_posix()}": (ENGINE / path).read_bytes()
        for path in paths
        if path.parts[0] not in ("exercises", "review")
        and not any(part.startswith(".") or part == "__pycache__" for part in path.parts)
    }
