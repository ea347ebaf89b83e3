"""What a results folder keeps so that it can be reviewed without the download or the course."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from grader.classroom.code import with_code
from grader.classroom.results import Results
from grader.classroom.roster import Entry
from grader.classroom.written import within_limits
from grader.failure import Note
from grader.report import as_data, from_data
from grader.storage import digest, write_atomically
from grader.submission.files import File, Files, on_disk

Record = TypeVar("Record")


class Run(NamedTuple):
    """The last call of `grade`, with what it found in the course and the download."""

    title: str
    mode: str  # which cases the feedback shows, in words
    command: str  # the call, to which `--student NAME` can be added
    final: bool
    unsafe: bool
    since: str | None
    points: Mapping[str, int]  # with the written questions
    exercises: Sequence[str]
    names: Mapping[str, str | None]  # as `overrides.names_in` gives them
    course: Sequence[str]  # its path, in full and then from the results folder
    conditions: str  # as in ClassBanks
    notices: Sequence[str]
    entries: Sequence[Entry]  # their parts have no `item`


class Copy(NamedTuple):
    """A submission among whose files staff may choose, so that it can be graded again."""

    files: Sequence[Sequence[Any]]  # of each: its path, size, order and content's digest
    notes: Sequence[Note]
    broken_zips: Sequence[Note]

    @classmethod
    def of(cls, files: Files, results: Results) -> "Copy":
        code = with_code(files)
        wanted = {*code, *within_limits(file for file in files.others if file not in code)}
        listed = [
            [f.path, f.size, f.order, keep(results, f.data_or_nothing() if f in wanted else b"")]
            for f in files.sources + files.others
        ]
        return cls(listed, files.notes, files.broken_zips)

    def opened(self, results: Results) -> Files:
        found = [
            File(path, size, on_disk(path, content_of(results, key)).opener, order)
            for path, size, order, key in self.files
        ]
        files = Files(found, list(self.notes))
        files.broken_zips = list(self.broken_zips)
        return files


def content_of(results: Results, key: str) -> Path:
    return results.private / "files" / key


def keep(results: Results, data: bytes) -> str:
    """Returns the key by which `content_of` finds it."""
    if not content_of(results, key := digest(data)).exists():
        write_atomically(content_of(results, key), data, mode=0o600)
    return key


def path_of(results: Results, entry: Entry | None = None) -> Path:
    """Of a submission's `Graded`, or of the `Run`, which is there only while all of those fit."""
    return results.private / (f"graded/{entry.students[0].file}.json" if entry else "run.json")


def save(path: Path, record: object) -> None:
    text = json.dumps(as_data(record))
    if not path.exists() or path.read_bytes() != text.encode():
        write_atomically(path, text, mode=0o600)


def load(path: Path, kind: type[Record]) -> Record:
    record: Record = from_data(kind, json.loads(path.read_bytes()))
    return record
