"""The one way to grade: `Runner(banks).grade(path)` gives a `Report`."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grader import __version__
from grader.course.banks import Banks, Progress
from grader.course.index import ExerciseInfo
from grader.errors import GraderFault, UsageError
from grader.failure import Failure, Kind, Note
from grader.grading.attempts import Credit, Grading, OnSlow, retried
from grader.grading.best_file import best_of, candidates_for, share_of_time, too_many
from grader.grading.program import Program
from grader.grading.run import ExerciseRun
from grader.grading.substitutes import SolutionProcess
from grader.grading.time_slices import in_time_slices
from grader.report import Report, Result, escaped
from grader.sandbox.launcher import Sandbox
from grader.submission.files import Files, Unreadable
from grader.submission.remarks import files_chosen
from grader.worker.location import Location

if TYPE_CHECKING:
    from grader.feedback.results import OnFix

MAX_NOTES = 50
MAX_REVIEW = 10


class _Chosen(NamedTuple):
    candidates: dict[str, list[Program]]  # by module
    best: dict[str, Grading]
    deadline: float


class Runner:
    """Grades any number of submissions, one at a time. Close it, or use it in a `with`.

    `search` shows the place of each bug, and tells `on_fix` the change. It changes no score.

    Reports hold secret failures in full: show students `report.redacted()`.
    """

    def __init__(
        self,
        banks: Banks,
        *,
        search: bool = True,
        on_fix: "OnFix | None" = None,
        sandbox: Sandbox | None = None,
    ) -> None:
        self.banks = banks
        self.course = course = banks.course
        settings = course.settings
        self.search = search
        self.on_fix = on_fix
        self.gives_credit = settings.prerequisite_credit and bool(course.solutions)
        self.sandbox = sandbox or Sandbox(
            settings.allow_imports, settings.limits.memory_mb, course.data
        )
        self._solutions = SolutionProcess(course, self.sandbox.forks) if self.gives_credit else None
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
        if self._solutions:
            self._solutions.close()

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
        on_slow: OnSlow | None = None,
    ) -> Report:
        """Grade `exercises`, by default the course's selected exercises.

        Under a deadline, `on_result` can be called again for an exercise that got more time
        or a fuller explanation.
        `on_slow` hears where a call is that has been running for a second.
        """
        exercises = self.course.selected if exercises is None else exercises
        try:
            files = Files.at(submission) if isinstance(submission, Path) else submission
        except Unreadable as error:
            return self.refusal(str(error), exercises)
        notice = _once_each(on_slow) if on_slow and not self.banks.is_official else None
        results = {}
        with self._chosen(files, exercises, on_building, notice) as chosen:
            parts: dict[Grading, list[ExerciseInfo]] = {}
            for exercise in exercises:
                parts.setdefault(chosen.best[exercise.module], []).append(exercise)
            # The largest part goes last, and so has whatever time the others did not need.
            for done, grading in enumerate(sorted(parts, key=lambda each: len(parts[each]))):
                grading.program.deadline = share_of_time(chosen.deadline, len(parts) - done)
                for result in self._results(grading, parts[grading]):
                    file = grading.program.file_of(self.course.exercises[result.id])
                    result = results[result.id] = result._replace(file=file)
                    if on_result:
                        on_result(result)
                grading.program.close()
        return self._report(files, chosen, [results[exercise.id] for exercise in exercises])

    def best_program(self, files: Files, exercise: ExerciseInfo) -> Program:
        """The files that this exercise is graded from."""
        with self._chosen(files, [exercise]) as chosen:
            program = chosen.best[exercise.module].program
        return program.with_layout(program.layout)

    @contextlib.contextmanager
    def _chosen(
        self,
        files: Files,
        exercises: Sequence[ExerciseInfo],
        on_building: Progress | None = None,
        on_slow: OnSlow | None = None,
    ) -> Iterator[_Chosen]:
        deadline = time.monotonic() + self.course.settings.limits.submission_seconds
        modules = list(dict.fromkeys(exercise.module for exercise in exercises))
        with contextlib.ExitStack() as stack:
            first = Program(files, self.course, self.sandbox, deadline)
            stack.callback(first.close)
            candidates = retried(partial(candidates_for, modules, first))
            started = time.monotonic()
            runnable = (e for e in exercises if any(p.may_run(e) for p in candidates[e.module]))
            self.banks.prepare(runnable, on_building)
            deadline += time.monotonic() - started  # that time is not the student's
            start = cache(lambda each: Grading(each, self.banks, self._solutions, _credit, on_slow))
            best = {}
            for module, programs in candidates.items():
                # On all that counts, so that one exercise scores alone as it does with the rest.
                counted = [each for each in self.course.selected if each.module == module]
                counted = counted or [each for each in exercises if each.module == module]
                best[module] = best_of(programs, counted, start, deadline)
            yield _Chosen(candidates, best, deadline)

    def _results(self, grading: Grading, exercises: Sequence[ExerciseInfo]) -> Iterator[Result]:
        """A later result for an exercise replaces an earlier one."""
        deadline = grading.program.deadline
        failed: dict[str, Result] = {}

        def with_feedback(result: Result, search: bool) -> Result:
            # Imported only now, since a right submission needs none of it.
            from grader.feedback.results import explained

            exercise = self.course.exercises[result.id]
            try:
                return retried(partial(explained, grading, exercise, search, self.on_fix))
            except GraderFault as fault:
                return grading.error(exercise, fault)

        # Under a deadline, the evidence waits until every exercise has its points.
        search_later = self.search and math.isfinite(deadline)
        for result in in_time_slices(grading, grading.program, exercises):
            failed.pop(result.id, None)
            if result.status == "failed":
                failed[result.id] = result
                result = with_feedback(result, self.search and not search_later)
            yield result
        for result in failed.values() if search_later else ():
            if time.monotonic() < deadline and result.id not in grading.unsettled:
                searched = with_feedback(result, True)
                if time.monotonic() < deadline:
                    yield searched

    def _report(self, files: Files, chosen: _Chosen, results: list[Result]) -> Report:
        used = {module: grading.program for module, grading in chosen.best.items()}
        programs = list(dict.fromkeys(used.values()))
        notes = [note for m, p in used.items() for note in files_chosen(m, p.layout, p.candidates)]
        absent = [m for m, p in used.items() if m not in p.layout.aliases and not any(p.review(m))]
        if absent:
            notes.append(Note("not_handed_in", tuple(f"{module}.py" for module in absent)))
        for program in programs:
            notes += program.notes_on_imports(r for r in results if used[r.module] is program)
            notes += (Note("debugger", location=each) for each in sorted(program.debugger_calls))
        review: list[Note] = []
        for module in dict.fromkeys(r.module for r in results if r.status != "passed"):
            review += (why for each in chosen.candidates[module] for why in each.review(module))
            review += too_many(module, chosen.candidates[module])
        return self.report_of(results)._replace(
            review=list(dict.fromkeys(review))[:MAX_REVIEW],
            files={name: path for each in programs for name, path in each.files_used().items()},
            problems=list(dict.fromkeys(problem for each in programs for problem in each.problems)),
            notes=list(dict.fromkeys(notes + files.notes))[:MAX_NOTES],
            outline=list(dict.fromkeys(each for program in programs for each in program.outline())),
        )

    def report_of(self, results: list[Result]) -> Report:
        isolation = self.isolation
        return Report(
            results, isolation.holds, isolation.guards, self.gives_credit, version=__version__
        )

    def refusal(self, reason: str, exercises: Sequence[ExerciseInfo]) -> Report:
        """The report on a submission that cannot be read at all."""
        failures = [Failure(Kind.UNREADABLE, "", detail=reason)]
        points = self.course.points
        results = [Result(b.id, "failed", points[b.id], failures=failures) for b in exercises]
        return self.report_of(results)._replace(refused=escaped(reason))


def _credit(exercise: ExerciseInfo, run: ExerciseRun, search: bool) -> Credit:
    from grader.feedback.points import credit_for  # a right submission needs none of it

    return credit_for(exercise, run, search)


def _once_each(on_slow: OnSlow) -> OnSlow:
    told: set[str] = set()

    def tell(exercise: str, location: Location) -> None:
        if exercise not in told:
            told.add(exercise)
            on_slow(exercise, location)

    return tell
