"""Grade only what has changed: each student's full report is kept, with what it rests on."""

import hashlib
import json
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from grader.bank.model import Bank
from grader.course.banks import Banks, Progress
from grader.course.course import Course
from grader.course.index import ExerciseInfo, digest_of
from grader.errors import GraderFault
from grader.report import Report
from grader.sandbox.launcher import ENGINE
from grader.storage import freeze, write_atomically
from grader.submission.files import Files, Unreadable
from grader.submission.layout import locate


class ClassBanks(Banks):
    """Loaded once for all processes. A bank that cannot be built is not tried for each student."""

    def load_all(self, progress: Progress | None = None) -> dict[str, str]:
        """Returns a digest of all that decides each selected exercise's verdict, by id."""
        self._faults: dict[str, str] = {}
        exercises = self.course.with_needs(self.course.selected)
        super().prepare(exercises, progress)
        own = {}
        for exercise in exercises:
            try:
                own[exercise.id] = _digest(
                    exercise.cpu_seconds, exercise.curve, _warmed(self[exercise])
                )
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


class Regraded(NamedTuple):
    report: Report  # in full, and with the points that it was first graded with
    ran_code: bool
    is_new_work: bool


class Regrader:
    def __init__(self, course: Course, keys: dict[str, str], isolated: bool) -> None:
        settings = course.settings
        self._course = course
        self._keys = keys
        self._conditions = _digest(
            _engine(),
            sys.version_info[:2],
            [float(limit) for limit in settings.limits],
            sorted(settings.allow_imports),
            settings.prerequisite_credit,
            isolated,
        )

    def report(
        self, files: Files, path: Path, grade: Callable[[Files, Sequence[ExerciseInfo]], Report]
    ) -> Regraded:
        """The report kept at `path`, with whatever is missing or out of date graded anew."""
        work = self._content(files)
        stored, old = _load(path)
        is_new_work = stored.get("work") != work
        if is_new_work or stored["conditions"] != self._conditions:
            stored, old = {"keys": {}}, Report([])
        results = {result.id: result for result in old.exercises if result.status != "error"}
        due = [
            exercise
            for exercise in self._course.selected
            if exercise.id not in results
            or stored["keys"].get(exercise.id) != self._keys[exercise.id]
        ]
        if not due:
            return Regraded(old, False, False)
        new = grade(files, due)
        results |= {result.id: result for result in new.exercises}
        report = new._replace(
            exercises=[results[each] for each in self._course.exercises if each in results],
            problems=list(dict.fromkeys(old.problems + new.problems)),
            notes=list(dict.fromkeys(old.notes + new.notes)),
        )
        basis = {"work": work, "conditions": self._conditions, "keys": stored["keys"] | self._keys}
        write_atomically(path, json.dumps(report.to_dict() | basis), mode=0o600)
        return Regraded(report, True, is_new_work)

    def _content(self, files: Files) -> str:
        digest = hashlib.sha256(ascii(files.notes).encode())
        for file in files.sources:
            try:
                data = file.data
            except Unreadable as error:
                layout = locate(files, self._course.modules)
                chosen = (layout.aliases.get(exercise.module) for exercise in self._course.selected)
                if any(layout.files[name] is file for name in chosen if name):
                    raise
                data = ascii(error).encode()
            digest.update(ascii((file.path, len(data))).encode())
            digest.update(data)
        return digest.hexdigest()


def _load(path: Path) -> tuple[dict[str, Any], Report]:
    try:
        stored = json.loads(path.read_bytes())
        return stored, Report.from_dict(stored, path)
    except (FileNotFoundError, ValueError, KeyError):  # a damaged one is simply made again
        return {}, Report([])


def _warmed(bank: Bank) -> str:
    """The bank's digest. Its answers are thawed here, so that the forks share them."""
    for batch in bank.batches:
        _ = batch.examples
    return hashlib.sha256(freeze(bank.data | {"key": ""})).hexdigest()


@cache
def _engine() -> str:
    parts = ("bank", "feedback", "grading", "sandbox", "submission", "worker")
    paths = [ENGINE / "answers.py", ENGINE / "runner.py"]
    paths += (path for part in parts for path in (ENGINE / part).glob("*.py"))
    return digest_of(sorted(map(str, paths)))


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:24]
