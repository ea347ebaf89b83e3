"""Every file of the kit, by path. Nothing here touches the kit's folder."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from string import Template

from grader.course.banks import Banks, Progress
from grader.course.course import PACKED
from grader.course.pack import pack
from grader.course.settings import BUILT_IN
from grader.errors import UsageError
from grader.submission.files import MEGABYTE, is_clutter
from grader.worker.channel import PACKAGE

LESSONS = "docs/lessons"
MAX_LESSON_BYTES = 100 * MEGABYTE

_ENGINE = PACKED.parent
_LESSONS_IN_WHEEL = _ENGINE.parent / "classification_lab_lessons"
_IGNORED = b"__pycache__/\n.venv/\n.pytest_cache/\n.ipynb_checkpoints/\n"


def kit_files(banks: Banks, progress: Progress | None = None) -> dict[str, bytes]:
    course = banks.course
    exercises = course.with_needs(course.selected)
    # The index lists the whole course, but a later homework's hints can wait.
    course.exercises = {
        key: exercise if exercise in exercises else exercise._replace(hints=[])
        for key, exercise in course.exercises.items()
    }
    stubs = _stubs([course.stub_file(module) for module in {b.module: 0 for b in exercises}])
    lessons = dict(_lessons(banks, {exercise.module for exercise in exercises}))
    words = {
        "title": f"Exercises: {course.homework}" if course.homework else "Exercises",
        "module": course.selected[0].module,
        "exercise": course.selected[0].name,
        "lessons": f" The lessons are in [{LESSONS}]({LESSONS})." if lessons else "",
        "allowed": "".join(f"\n    {json.dumps(name)}," for name in _allowed_distributions(banks)),
    }
    workflow = _ENGINE / "platforms" / "templates" / "handout-workflow.yml"
    return {
        **pack(banks, with_solutions=False, progress=progress),
        **stubs,
        **lessons,
        **{name: _filled(name, words) for name in ("README.md", "pyproject.toml", "grade.py")},
        ".github/workflows/check.yml": workflow.read_bytes(),
        ".gitignore": _IGNORED,
        ".gitattributes": b"*.bank binary\n",
    }


def _filled(name: str, words: dict[str, str]) -> bytes:
    template = Path(__file__).with_name("templates") / f"{name}.in"
    return Template(template.read_text(encoding="utf-8")).substitute(words).encode()


def _stubs(modules: list[Path]) -> dict[str, bytes]:
    """These stubs, with the `__init__.py` and the files beside them that they import."""
    paths = [*modules, *(path.with_name("__init__.py") for path in modules)]
    stubs: dict[str, bytes] = {}
    for path in paths:
        if path.is_file() and f"{PACKAGE}/{path.name}" not in stubs:
            text = stubs[f"{PACKAGE}/{path.name}"] = path.read_bytes()
            imports = re.findall(rb"(?m)^(?:from \S+ )?import (?:\([^)]*|.*)", text)
            names = re.findall(rb"\w+", b" ".join(imports))
            paths += [path.with_name(f"{name.decode()}.py") for name in names]
    return stubs


def _lessons(banks: Banks, modules: set[str]) -> Iterator[tuple[str, bytes]]:
    """The built-in lessons, if the kit needs one, and the instructor's own laid over them."""
    course = banks.course
    folders = [course.root / LESSONS, course.root / "lessons"]
    if any(entry.startswith(BUILT_IN) for entry in course.settings.definitions):
        built_in = _LESSONS_IN_WHEEL if _LESSONS_IN_WHEEL.is_dir() else _ENGINE.parent / LESSONS
        if not built_in.is_dir():
            raise UsageError("This installation lacks the course's lessons. Install it again.")
        if any((built_in / f"{module}.md").exists() for module in modules):
            folders.insert(0, built_in)
    size = 0
    for folder in dict.fromkeys(folders):
        for path in sorted(folder.rglob("*")):
            name = path.relative_to(folder)
            if path.is_file() and not any(map(is_clutter, name.parts)):
                if (size := size + path.stat().st_size) > MAX_LESSON_BYTES:
                    limit = MAX_LESSON_BYTES // MEGABYTE
                    raise UsageError(f"With {path}, the lessons pass the limit of {limit} MB.")
                yield f"{LESSONS}/{name.as_posix()}", path.read_bytes()


def _allowed_distributions(banks: Banks) -> list[str]:
    course = banks.course
    tables = [course.table, *course.table.get("homeworks", {}).values()]
    names = {name for table in tables for name in table.get("allow_imports", ())}
    if not (names := names - sys.stdlib_module_names):
        return []
    from importlib.metadata import packages_distributions

    providers = packages_distributions()
    if missing := sorted(names - providers.keys()):
        raise UsageError(
            f"The course allows `{missing[0]}`, but no installed package provides it, "
            "so the kit cannot list it for students to install."
        )
    return sorted({providers[name][0] for name in names})
