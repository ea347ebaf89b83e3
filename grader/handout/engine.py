"""The part of the engine that students need."""

import posixpath
import re

_STAFF = (
    *("authoring", "classroom", "handout", "platforms", "verify"),
    *(f"commands.{name}" for name in ("init", "solution", "staff_options")),
    *(f"course.{name}" for name in ("blank_stubs", "pack", "rules_text", "stub_merge")),
    "course.templates",
    *(f"views.templates.{name}" for name in ("class", "exercise", "staff_parts", "student")),
    "workloop.model_answer",
)
_IMPORT = re.compile(rb"(?m)^(?:from|import) ([\w.]+)")


def without_staff_code(files: dict[str, bytes]) -> dict[str, bytes]:
    """Less the staff's modules, and every module that cannot be imported without them."""
    absent = {"hypothesis", "jsonschema", *(f"grader.{name}" for name in _STAFF)}
    imports = {
        _module(path): b" ".join(_IMPORT.findall(data)).decode().split()
        for path, data in files.items()
        if path.endswith(".py")
    }

    def is_absent(module: str) -> bool:
        return any(f"{module}.".startswith(f"{name}.") for name in absent)

    while more := {m for m in imports.keys() - absent if any(map(is_absent, imports[m]))}:
        absent |= more
    return {path: data for path, data in files.items() if not is_absent(_module(path))}


def _module(path: str) -> str:
    return posixpath.splitext(path)[0].replace("/", ".")
