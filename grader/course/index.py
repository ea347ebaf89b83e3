"""An index of the course, cached so that grading imports neither Hypothesis nor the course."""

import contextlib
import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from grader.storage import cache_folder, write_atomically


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


class CourseIndex(NamedTuple):
    exercises: dict[str, ExerciseInfo]
    solutions: dict[str, str]  # module: the path of its solution; empty where there is no oracle

    def to_json(self) -> dict[str, Any]:
        exercises = [exercise._asdict() for exercise in self.exercises.values()]
        return {"exercises": exercises, "solutions": self.solutions}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "CourseIndex":
        return cls(
            {each["id"]: ExerciseInfo(**each) for each in data["exercises"]}, data["solutions"]
        )


def digest_of(paths: list[str]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with open(path, "rb") as file:
            digest.update(file.read() + b"\0")
    return digest.hexdigest()[:24]


def index_of(root: Path, entries: list[str]) -> CourseIndex:
    # The built-in course is the same from every folder, so they share one entry.
    home = "" if all(entry.startswith("grader.") for entry in entries) else str(root)
    name = hashlib.sha256(repr((__file__, home, entries)).encode()).hexdigest()[:24]
    path = cache_folder() / "outlines" / f"{name}.json"
    with contextlib.suppress(OSError, ValueError, KeyError):
        cached = json.loads(path.read_bytes())
        if digest_of(cached["sources"]) == cached["digest"]:
            return CourseIndex.from_json(cached)

    from grader.course.definitions import describe

    index, sources = describe(root, entries)
    stamp = {"sources": sources, "digest": digest_of(sources)}
    write_atomically(path, json.dumps(index.to_json() | stamp))
    return index
