"""What a results folder keeps of one submission. A rerun and a review both start from it."""

import contextlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from grader.classroom.code import Code, with_code
from grader.classroom.groups import Pins
from grader.classroom.results import Results
from grader.classroom.roster import Entry
from grader.classroom.written import within_limits
from grader.failure import Note
from grader.report import Report, as_data, from_data
from grader.storage import digest, write_atomically
from grader.submission.files import MAX_FILE_BYTES, File, Files, on_disk

Seen = Sequence[str | None]  # what an override judged: digests of the work and of the answer

_MAX_COMPARED = 50


class Piece(NamedTuple):
    """A document, a picture or a notebook's text cell."""

    where: str
    kind: str  # its media type; none if it was too large to keep
    key: str  # of the copy that the results keep
    is_earlier: bool = False  # whether it came with earlier work


class Copy(NamedTuple):
    """A submission among whose files staff may choose, so that it can be graded again."""

    files: Sequence[Sequence[Any]]  # of each: its path, size, order and copy's key
    notes: Sequence[Note]
    broken_zips: Sequence[Note]

    @classmethod
    def of(cls, files: Files, results: Results) -> "Copy":
        code = with_code(files)
        wanted = {*code, *within_limits(file for file in files.others if file not in code)}
        listed = [
            [f.path, f.size, f.order, results.keep(f.data_or_nothing() if f in wanted else b"")]
            for f in files.sources + files.others
        ]
        return cls(listed, files.notes, files.broken_zips)

    def opened(self, results: Results) -> Files:
        found = [
            File(path, size, on_disk(path, results.kept(key)).opener, order)
            for path, size, order, key in self.files
        ]
        files = Files(found, list(self.notes))
        files.broken_zips = list(self.broken_zips)
        return files


class Graded(NamedTuple):
    report: Report = Report([])
    work: str = ""  # its digest, if that is known
    basis: str = ""  # a digest of all that the report rests on
    before_fault: Report | None = None  # if the grader failed before it knew the work

    # Read from the files on every run.
    code: Code = Code()
    answers: Mapping[str, str] = {}  # by exercise and written question, digests of the answer
    modules: Mapping[str, str] = {}  # digests of their answers, by which copies are found
    written: Sequence[Piece] = ()
    review: Sequence[Note] = ()  # doubts about which files count
    rivals: Sequence[str] = ()  # files among which staff may choose
    use: Sequence[str] = ()  # those that they chose
    copy: Copy | None = None
    doubts: Sequence[Note] = ()  # about whose work it is
    flags: Sequence[Note] = ()  # these change no score

    # Noted when the work arrives, and kept for as long as it stays the same.
    upload: int = 0  # the number of the latest of its files
    step_back: Sequence[Note] = ()  # why it may be older than the work that it replaced
    after_final: bool = False
    pins: Pins = {}  # noqa: RUF012
    judged: Mapping[str, Seen] = {}  # by key, the overrides that were written for other work

    @classmethod
    def read(cls, path: Path) -> "Graded":
        with contextlib.suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            data = json.loads(path.read_bytes())
            graded: Graded = from_data(cls, data | {"report": None})
            return graded._replace(report=Report.from_dict(data["report"], path))
        return cls()  # it is made again

    def write(self, path: Path) -> None:
        data = as_data(self._replace(report=Report([]))) | {"report": self.report.to_dict()}
        text = json.dumps(data).encode()
        if not path.exists() or path.read_bytes() != text:
            write_atomically(path, text, mode=0o600)

    def is_current(self, basis: str) -> bool:
        """A report with a fault of the grader's in it never is."""
        return basis == self.basis and self.report.score is not None

    def differs_from(self, seen: Seen, exercise: str | None) -> bool:
        """An answer has a digest for each of its pieces. To leave some out is no change."""
        then, now = seen[1], self.answers.get(exercise or "", "")
        if then is None:
            return seen[0] != self.work
        is_written = all(each.id != exercise for each in self.report.exercises)
        # Typed text is no file, so it can change while the work's digest stays.
        return (is_written or seen[0] != self.work) and not {*now.split()} <= {*then.split()}


def work_digest(files: Files) -> str:
    """Decisions are tied to this, so it holds only the student's paths and bytes."""
    others = sorted(files.others, key=lambda file: file.path)
    # A written answer can change and keep its size. Data sets are not worth reading.
    short = [file for file in others if file.size <= MAX_FILE_BYTES[".py"]][:_MAX_COMPARED]
    read = {file.path: digest(file.data_or_nothing()) for file in with_code(files) + short}
    listed = sorted((f.path, f.size, read.get(f.path)) for f in files.sources + others)
    return digest(ascii((listed,)))


def unreadable_digest(entry: Entry) -> str:
    return digest(ascii(([(p.name, p.item.is_file and p.item.size) for p in entry.parts],)))
