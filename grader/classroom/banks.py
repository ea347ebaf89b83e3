"""The cases that a class is graded on, and a digest of all else that decides a verdict."""

import sys
from typing import Any

from grader.classroom.results import Results
from grader.course.banks import OFFICIAL_FOLDER, Banks, Progress, secret_id
from grader.course.course import Course
from grader.course.index import ExerciseInfo, digest_of
from grader.errors import GraderFault, UsageError
from grader.runner import Runner
from grader.storage import digest, freeze
from grader.workspace import ENGINE

STILL_IN_BUNDLES = (
    "A bundle that was written earlier still grades on the secret cases that --final shows. If "
    "students can still submit to one, write and upload it again before they see these."
)
# Whatever is not known to leave verdicts alone counts, so a new rule needs no entry here.
_NO_EFFECT = ("definitions", "stubs", "homeworks", "points", "manual", "reveal_fix")
_DECIDING = ("bank", "feedback", "grading", "sandbox", "submission", "worker")


class ClassBanks(Banks):
    """Loaded once for all processes. A bank that cannot be built is not tried for each student."""

    were_revealed = False  # by an earlier run into the same results
    conditions = ""  # a digest of all that decides a verdict, apart from the work

    def __init__(self, course: Course, is_practice: bool, is_unsafe: bool) -> None:
        super().__init__(course, official=not is_practice)
        self._needs_secrets = course.is_packed and not is_practice
        self._faults: dict[str, str] = {}
        with Runner(self) as runner:
            self.is_isolated = runner.isolation.holds
            if not is_unsafe:
                runner.require_isolation()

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
        exercises = self.course.with_needs(self.course.selected)
        super().prepare(exercises, progress)
        own = {exercise.id: self._digest(exercise) for exercise in exercises}
        has_secrets = [any(each.secret for each in bank.batches) for bank in self._loaded.values()]
        if self._needs_secrets and has_secrets and not any(has_secrets):
            raise UsageError(
                "This copy has no secret cases. Use the full course, or pass --practice."
            )
        keys = {
            exercise.id: digest(ascii(([own[each] for each in (exercise.id, *exercise.needs)],)))
            for exercise in self.course.selected
        }
        settings = {k: v for k, v in self.course.settings._asdict().items() if k not in _NO_EFFECT}
        paths = [ENGINE / "answers.py", ENGINE / "runner.py"]
        paths += (path for part in _DECIDING for path in (ENGINE / part).rglob("*.py"))
        engine = digest_of(sorted(map(str, paths))), sys.version_info[:2]
        self.conditions = digest(ascii((engine, settings, keys, self.is_isolated)))
        return keys

    def record_in(self, results: Results, is_final: bool) -> None:
        """Call this before any feedback is written."""
        if self.secret:
            results.remember(secret=secret_id(self.secret))
        if is_final or (self.secret and results.facts.get("revealed")):
            results.remember(revealed=True, draws=results.facts.get("draws", {}) | self.reveal())

    def prepare(self, *arguments: Any, **options: Any) -> None:
        """`load_for` has done this."""

    def build(self, exercise: ExerciseInfo) -> None:
        if exercise.id in self._faults:
            raise GraderFault(self._faults[exercise.id])
        super().build(exercise)

    def _digest(self, exercise: ExerciseInfo) -> str:
        try:
            bank = self[exercise]
        except GraderFault as fault:
            return self._faults.setdefault(exercise.id, str(fault))
        for batch in bank.batches:
            _ = batch.examples  # thawed here, so that the forks share them
        content = digest(freeze(bank.data | {"key": ""}), 64)  # it stands for the key
        return digest(ascii((exercise._replace(hints=[], key=""), content)))
