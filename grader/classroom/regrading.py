"""Each submission's full report is kept, and made again if the work or the course changes."""

import contextlib
import hashlib
import json
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from grader.bank.model import Bank
from grader.classroom.code import with_code
from grader.classroom.results import PRIVATE, Results
from grader.course.banks import OFFICIAL_FOLDER, Banks, Progress, secret_id
from grader.course.course import Course
from grader.course.index import ExerciseInfo, digest_of
from grader.errors import GraderFault, UsageError
from grader.report import Report
from grader.storage import digest, freeze, write_atomically
from grader.submission.files import MAX_FILE_BYTES, File, Files, Unreadable
from grader.workspace import ENGINE

_FACTS = ("work", "conditions", "answers", "judged", "upload", "step_back", "after_final")
_MAX_COMPARED = 50
STILL_IN_BUNDLES = (
    "A bundle that was written earlier still grades on the secret cases that --final shows. If "
    "students can still submit to one, write and upload it again before they see these."
)
_NO_EFFECT = ("definitions", "stubs", "homeworks", "points", "manual", "reveal_fix")


class ClassBanks(Banks):
    """Loaded once for all processes. A bank that cannot be built is not tried for each student."""

    def follow(self, results: Results) -> None:
        """Use the secret cases that these results were graded on. Call this before loading."""
        facts = results.facts
        if self.secret and facts.get("secret", secret_id(self.secret)) != secret_id(self.secret):
            raise UsageError(
                f"{results.folder} was graded with other secret cases than those in "
                f"{self.course.root / OFFICIAL_FOLDER}. Restore that folder from a copy, or "
                "regrade everyone into a new --out, taking overrides.toml along."
            )
        if facts.get("revealed"):
            self.keep(facts.get("draws") or dict.fromkeys(self.course.exercises, 0))

    def record_in(self, results: Results, is_final: bool) -> None:
        """Call this before any feedback is written."""
        if self.secret:
            results.remember(secret=secret_id(self.secret))
        if is_final or (self.secret and results.facts.get("revealed")):
            results.remember(revealed=True, draws=results.facts.get("draws", {}) | self.reveal())

    def load_all(self, progress: Progress | None = None) -> dict[str, str]:
        """Returns a digest of all that decides each selected exercise's verdict, by id."""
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
        return {
            exercise.id: _digest([own[each] for each in (exercise.id, *exercise.needs)])
            for exercise in self.course.selected
        }

    @property
    def has_public_cases_only(self) -> bool:
        banks = self._loaded.values()
        return bool(banks) and not any(batch.secret for bank in banks for batch in bank.batches)

    def prepare(self, *arguments: Any, **options: Any) -> None:
        """`load_all` has done this."""

    def build(self, exercise: ExerciseInfo) -> None:
        if exercise.id in self._faults:
            raise GraderFault(self._faults[exercise.id])
        super().build(exercise)


def retire_unrecorded(course: Course, *folders: Path) -> None:
    """The first release noted `--final` in the results alone, so look for those near the course."""
    results = [*course.root.glob(f"*/{PRIVATE}"), *course.root.glob(f"*/*/{PRIVATE}")]
    results += (each for folder in folders for each in folder.glob(f"*/{PRIVATE}"))
    for private in results:
        found = Results(private.parent)
        with contextlib.suppress(UsageError, OSError):  # it says so itself when it is used
            found.read()
        if found.facts.get("revealed") and "draws" not in found.facts:
            banks = Banks(course, official=True)
            if banks.secret and found.facts.get("secret") == secret_id(banks.secret):
                banks.retire(dict.fromkeys(found.facts.get("cases", ()), 0))


class Stored:
    """One submission's full report from the last run, and what that rested on."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._saved = b""
        self.facts: dict[str, Any] = {}
        self.report = Report([])  # with the points that it was first graded with
        with contextlib.suppress(FileNotFoundError, ValueError, KeyError):  # it is made again
            self._saved = path.read_bytes()
            data = json.loads(self._saved)
            self.report = Report.from_dict(data, path)
            self.facts = {key: data[key] for key in _FACTS if key in data}

    def is_current(self, basis: dict[str, str]) -> bool:
        """A report with a fault of the grader's in it never is."""
        return basis.items() <= self.facts.items() and self.report.score is not None

    def save(self) -> None:
        data = json.dumps(self.report.to_dict() | self.facts).encode()
        if data != self._saved:
            write_atomically(self._path, data, mode=0o600)


def conditions_of(course: Course, keys: dict[str, str], isolated: bool) -> str:
    """A digest of all that decides a verdict, apart from the work. `keys` is from `load_all`."""
    # Whatever is not known to leave verdicts alone counts, so a new rule needs no entry here.
    rules = {k: v for k, v in course.settings._asdict().items() if k not in _NO_EFFECT}
    return _digest(_engine(), sys.version_info[:2], rules, keys, isolated)


def work_digest(files: Files) -> str:
    """Overrides are tied to this. Its first part is all that the first release stored."""
    renamed = with_code(files)[len(files.sources) :]
    # A written answer can change and keep its size. Data sets are not worth reading.
    short = [file for file in files.others if file.size <= MAX_FILE_BYTES[".py"]][:_MAX_COMPARED]
    others = _digest(_content(renamed + short), [(file.path, file.size) for file in files.others])
    return f"{_content(files.sources, ascii(files.notes))} {others}"


def is_same_work(stored: str | None, work: str, scores_the_same: bool) -> bool:
    """The first release counted some other files, so where its digest differs, the scores tell."""
    is_first_releases = stored is not None and " " not in stored
    return stored in (work, work.partition(" ")[0]) or (is_first_releases and scores_the_same)


def _content(files: Sequence[File], start: str = "") -> str:
    hashed = hashlib.sha256(start.encode())
    for file in files:
        try:
            data = file.data
        except Unreadable as error:
            data = ascii(error).encode()
        hashed.update(ascii((file.path, len(data))).encode())
        hashed.update(data)
    return hashed.hexdigest()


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
