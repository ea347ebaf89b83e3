"""What is known of a course's exercises without importing their definitions."""

import contextlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from grader.storage import cache_folder, digest, write_cached


class ExerciseInfo(NamedTuple):
    """What is known of an exercise without its bank."""

    id: str
    module: str
    name: str
    parameters: list[str]
    is_class: bool
    cpu_seconds: float
    needs: list[str]  # direct and indirect, in course order
    hints: list[str]
    curve: list[str] | None
    key: str  # changes whenever its bank would
    helpers: Mapping[str, str] = {}  # the source of each module that students are given, by name
    always_forbid: Sequence[str] = ()  # these two are set in its definition
    always_arrays: bool = False
    forbid: Sequence[str] = ()  # and these two hold in this run, with the course file laid over
    arrays: bool = False
    starters: Sequence[str] = ()  # each version of its stub that holds code

    @property
    def names(self) -> tuple[str, str, str]:
        """What a course file or a command may call it, from the widest to the narrowest."""
        return self.module, self.name, self.id


class CourseIndex(NamedTuple):
    exercises: Mapping[str, ExerciseInfo]
    # The path of the solution of each module, and by id, of each replaced exercise. A kit has none.
    solutions: dict[str, str]

    def to_json(self) -> dict[str, Any]:
        exercises = [exercise._asdict() for exercise in self.exercises.values()]
        return {"exercises": exercises, "solutions": self.solutions}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "CourseIndex":
        return cls(
            {each["id"]: ExerciseInfo(**each) for each in data["exercises"]}, data["solutions"]
        )


def digest_of(paths: list[str]) -> str:
    return digest(b"".join(Path(path).read_bytes() + b"\0" for path in paths))


def index_of(root: Path, entries: list[str]) -> CourseIndex:
    """It is cached, so that grading imports neither Hypothesis nor the course."""
    # The built-in course is the same from every folder, so they share one entry.
    home = "" if all(entry.startswith("grader.") for entry in entries) else str(root)
    name = digest(repr((__file__, home, entries)))
    path = cache_folder() / "indexes" / f"{name}.json"
    with contextlib.suppress(OSError, ValueError, KeyError):
        cached = json.loads(path.read_bytes())
        if digest_of(cached["sources"]) == cached["digest"]:
            return CourseIndex.from_json(cached)

    from grader.course.staff.definitions import describe

    index, sources = describe(root, entries)
    stamp = {"sources": sources, "digest": digest_of(sources)}
    write_cached(path, json.dumps(index.to_json() | stamp))
    return index
