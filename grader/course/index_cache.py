"""Keep a course's index, so that grading imports neither Hypothesis nor the course."""

import contextlib
import json
from pathlib import Path

from grader.course.index import CourseIndex, digest_of
from grader.storage import cache_folder, digest, write_cached


def index_of(root: Path, entries: list[str]) -> CourseIndex:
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
