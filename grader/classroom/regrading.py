"""Each submission's full report is kept, and made again if the work or the course changes."""

import contextlib
import json
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from grader.bank.model import Bank
from grader.classroom.code import with_code
from grader.classroom.groups import Pins
from grader.classroom.results import Results
from grader.classroom.roster import Entry
from grader.course.banks import OFFICIAL_FOLDER, Banks, Progress, secret_id
from grader.course.index import ExerciseInfo, digest_of
from grader.errors import GraderFault, UsageError
from grader.failure import Note
from grader.report import Report
from grader.storage import digest, freeze, write_atomically
from grader.submission.files import MAX_FILE_BYTES, Files
from grader.workspace import ENGINE

_MAX_COMPARED = 50
STILL_IN_BUNDLES = (
    "A bundle that was written earlier still grades on the secret cases that --final shows. If "
    "students can still submit to one, write and upload it again before they see these."
)
_NO_EFFECT = ("definitions", "stubs", "homeworks", "points", "manual", "reveal_fix")


class ClassBanks(Banks):
    """Loaded once for all processes. A bank that cannot be built is not tried for each student."""

    is_isolated = False
    were_revealed = False  # by an earlier run into the same results
    conditions = ""  # a digest of all that decides a verdict, apart from the work

    def load_for(self, results: Results, progress: Progress | None = None) -> dict[str, str]:
        """The cases that these results were graded on. Returns each exercise's digest, by id."""
        facts = results.facts
        if self.secret and facts.get("secret", secret_id(self.secret)) != secret_id(self.secret):
            raise UsageError(
                f"{results.folder} was graded with other secret cases than those in "
                f"{self.course.root / OFFICIAL_FOLDER}. Restore that folder from a copy, or "
                "regrade everyone into a new --out, taking overrides.toml along."
            )
        if facts.get("revealed"):
            self.keep(facts.get("draws") or dict.fromkeys(self.course.exercises, 0))
            self.were_revealed = self.is_official
        self._faults: dict[str, str] = {}
        exercises = self.course.with_needs(self.course.selected)
        super().prepare(exercises, progress)
        own = {}
        for exercise in exercises:
            rules = exercise._replace(hints=[], key="")  # the bank's content stands for the key
            try:
                own[exercise.id] = _digest(rules, _warmed(self[exercise]))
            except GraderFault as fault:
                own[exercise.id] = self._faults[exercise.id] = str(fault)
        keys = {
            exercise.id: _digest([own[each] for each in (exercise.id, *exercise.needs)])
            for exercise in self.course.selected
        }

        # Whatever is not known to leave verdicts alone counts, so a new rule needs no entry here.
        settings = {k: v for k, v in self.course.settings._asdict().items() if k not in _NO_EFFECT}
        self.conditions = _digest(_engine(), sys.version_info[:2], settings, keys, self.is_isolated)
        return keys

    def record_in(self, results: Results, is_final: bool) -> None:
        """Call this before any feedback is written."""
        if self.secret:
            results.remember(secret=secret_id(self.secret))
        if is_final or (self.secret and results.facts.get("revealed")):
            results.remember(revealed=True, draws=results.facts.get("draws", {}) | self.reveal())

    @property
    def has_public_cases_only(self) -> bool:
        banks = self._loaded.values()
        return bool(banks) and not any(batch.secret for bank in banks for batch in bank.batches)

    def prepare(self, *arguments: Any, **options: Any) -> None:
        """`load_for` has done this."""

    def build(self, exercise: ExerciseInfo) -> None:
        if exercise.id in self._faults:
            raise GraderFault(self._faults[exercise.id])
        super().build(exercise)


class Stored(NamedTuple):
    """One submission's full report from the last run, and what was known of that work."""

    report: Report = Report([])  # with the points that it was first graded with
    work: str = ""  # its digest, if that is known
    basis: str = ""  # a digest of all that the report rests on
    answers: Mapping[str, str] = {}
    judged: Mapping[str, Sequence[str | None]] = {}
    pins: Pins = {}  # noqa: RUF012
    upload: int = 0  # the number of the latest of its files
    step_back: Sequence[Note] = []  # why it may be older than the work that it replaced
    after_final: bool = False
    written: Sequence[Sequence[Any]] = []  # the fields of each Piece

    @classmethod
    def read(cls, path: Path) -> "Stored":
        with contextlib.suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            data = json.loads(path.read_bytes())
            notes = [Note(kind, tuple(subject)) for kind, subject, *_ in data["step_back"]]
            return cls(
                **data | {"report": Report.from_dict(data["report"], path), "step_back": notes}
            )
        return cls()  # it is made again

    def write(self, path: Path) -> None:
        data = self._asdict() | {"report": self.report.to_dict()}
        write_atomically(path, json.dumps(data), mode=0o600)

    def is_current(self, basis: str) -> bool:
        """A report with a fault of the grader's in it never is."""
        return basis == self.basis and self.report.score is not None


def work_digest(files: Files) -> str:
    """Decisions are tied to this, so it holds only the student's paths and bytes."""
    others = sorted(files.others, key=lambda file: file.path)
    # A written answer can change and keep its size. Data sets are not worth reading.
    short = [file for file in others if file.size <= MAX_FILE_BYTES[".py"]][:_MAX_COMPARED]
    read = {file.path: digest(file.data_or_nothing()) for file in with_code(files) + short}
    return _digest(sorted((f.path, f.size, read.get(f.path)) for f in files.sources + others))


def unreadable_digest(entry: Entry) -> str:
    return _digest([(part.name, part.item.is_file and part.item.size) for part in entry.parts])


def _warmed(bank: Bank) -> str:
    """The bank's digest. Its answers are thawed here, so that the forks share them."""
    for batch in bank.batches:
        _ = batch.examples
    return digest(freeze(bank.data | {"key": ""}), 64)


@cache
def _engine() -> str:
    parts = ("bank", "feedback", "grading", "sandbox", "submission", "worker")
    paths = [ENGINE / "answers.py", ENGINE / "runner.py"]
    paths += (path for part in parts for path in (ENGINE / part).rglob("*.py"))
    return digest_of(sorted(map(str, paths)))


def _digest(*values: object) -> str:
    return digest(ascii(values))
