"""The one way to grade: `Runner(banks).grade(path)` gives a `Report`."""

import contextlib
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from grader import __version__
from grader.course.banks import Banks, Progress
from grader.course.index import ExerciseInfo
from grader.errors import UsageError
from grader.failure import Failure
from grader.grading.attempts import LOAD_CHECK, Grading
from grader.grading.program import Program
from grader.grading.time_slices import in_time_slices
from grader.report import Report, Result, escaped
from grader.sandbox.launcher import Sandbox
from grader.submission.files import Files, Unreadable

if TYPE_CHECKING:
    from grader.grading.substitutes import SolutionProcess

MAX_NOTES = 50


class Runner:
    """Grades any number of submissions, one at a time. Close it, or use it in a `with`.

    With `shrink`, and the full course at hand, unlisted bugs are shown on inputs that Hypothesis
    has shrunk. Reports hold secret failures in full: show students `report.redacted()`.
    """

    def __init__(
        self, banks: Banks, *, shrink: bool = False, sandbox: Sandbox | None = None
    ) -> None:
        self.banks = banks
        self.course = course = banks.course
        settings = course.settings
        self.shrink = shrink and not course.is_packed
        self.gives_credit = settings.prerequisite_credit and bool(course.solutions)
        self._oracle: SolutionProcess | None = None
        self.sandbox = sandbox or Sandbox(settings.allow_imports, settings.limits.memory_mb)
        try:
            self.isolation = self.sandbox.test(banks.private_paths())
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.sandbox.close()
        if self._oracle:
            self._oracle.close()

    def require_isolation(self) -> None:
        """Call this before grading other people's code."""
        if not self.isolation.holds:
            raise UsageError(
                f"Student code cannot be isolated here: {'; '.join(self.isolation.gaps)}. "
                "Grade in a Linux container or virtual machine. If you trust every submission, "
                "pass --unsafe-no-isolation, which is stamped on the results."
            )

    def grade(
        self,
        submission: Path | Files,
        exercises: Sequence[ExerciseInfo] | None = None,
        *,
        on_building: Progress | None = None,
        on_result: Callable[[Result], None] | None = None,
    ) -> Report:
        """Grade `exercises`, by default the course's selected exercises.

        Under a deadline, `on_result` can be called again for an exercise that got more time.
        """
        exercises = self.course.selected if exercises is None else exercises
        try:
            files = Files.at(submission) if isinstance(submission, Path) else submission
        except Unreadable as error:
            return self.refusal(str(error), exercises)
        seconds = self.course.settings.limits.submission_seconds
        program = Program(files, self.course, self.sandbox, time.monotonic() + seconds)
        with contextlib.closing(program):
            return self._grade(program, exercises, files.notes, on_building, on_result)

    def _grade(
        self,
        program: Program,
        exercises: Sequence[ExerciseInfo],
        file_notes: list[str],
        on_building: Progress | None,
        on_result: Callable[[Result], None] | None,
    ) -> Report:
        modules = list(dict.fromkeys(exercise.module for exercise in exercises))
        program.compile(modules)
        started = time.monotonic()
        self.banks.prepare(filter(program.may_run, exercises), on_building)
        program.deadline += time.monotonic() - started  # that time is not the student's
        shrinker = None
        if self.shrink:
            from grader.feedback.shrink import Shrinker

            shrinker = Shrinker(self.course)
        grading = Grading(
            program, self.banks, self._get_oracle if self.gives_credit else None, shrinker
        )
        results = {}
        for result in in_time_slices(grading, program, exercises):
            results[result.id] = result
            if on_result:
                on_result(result)
        notes = [note for module in modules for note in program.layout.notes[module]]
        notes += (
            f"{location}: a debugger call (breakpoint or set_trace) was skipped. Remove it."
            for location in sorted(program.debugger_calls)
        )
        return self.report_of(list(results.values()))._replace(
            files={
                program.shown_as[name]: escaped(f.path) for name, f in program.layout.files.items()
            },
            problems=list(program.problems),
            notes=[escaped(note, 500) for note in (notes + file_notes)[:MAX_NOTES]],
        )

    def report_of(self, results: list[Result]) -> Report:
        isolation = self.isolation
        return Report(
            results, isolation.holds, isolation.guards, self.gives_credit, version=__version__
        )

    def refusal(self, reason: str, exercises: Sequence[ExerciseInfo]) -> Report:
        """The report on a submission that cannot be read at all."""
        failures = [Failure(LOAD_CHECK, escaped(reason))]
        points = self.course.points
        results = [Result(b.id, "failed", points[b.id], failures=failures) for b in exercises]
        return self.report_of(results)._replace(refused=escaped(reason))

    def _get_oracle(self) -> "SolutionProcess":
        from grader.grading.substitutes import SolutionProcess

        self._oracle = self._oracle or SolutionProcess(self.course)
        return self._oracle
