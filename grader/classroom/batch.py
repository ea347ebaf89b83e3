"""Grade every submission on all cores. Each process writes its students' files itself."""

import gc
import json
import multiprocessing.util
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.classroom.names import one_line
from grader.classroom.overrides import Override, scores_after
from grader.classroom.regrading import Regraded, Regrader
from grader.classroom.results import Results
from grader.classroom.roster import Entry, Student
from grader.classroom.summary import Outcome, Row, findings_in
from grader.course.banks import Banks
from grader.course.index import ExerciseInfo
from grader.errors import GraderFault, UsageError
from grader.failure import Failure
from grader.grading.attempts import LOAD_CHECK
from grader.parallel import cores, in_parallel
from grader.report import Report, Result
from grader.runner import Runner
from grader.submission.files import Files, Unreadable
from grader.views.html import Heading, report_page, template

UNSAFE_STAMP = "Graded with --unsafe-no-isolation: student code may have changed these results."


class Options(NamedTuple):
    final: bool
    unsafe: bool
    isolated: bool

    @property
    def warnings(self) -> list[str]:
        return [UNSAFE_STAMP] if self.unsafe else []


def outputs_of(student: Student) -> tuple[str, str]:
    return f"students/{student.file}.json", f"students/{student.file}.html"


class Batch:
    def __init__(
        self,
        entries: Sequence[Entry],
        banks: Banks,
        keys: dict[str, str],
        results: Results,
        overrides: dict[str, list[Override]],
        options: Options,
    ) -> None:
        self._entries = entries
        self._banks = banks
        self._results = results
        self._overrides = overrides
        self._options = options
        self._points = {
            exercise.id: banks.course.points[exercise.id] for exercise in banks.course.selected
        }
        self._regrader = Regrader(banks.course, keys, options.isolated)
        self._runner: Runner | None = None

    def outcomes(self, jobs: int | None = None) -> Iterator[Outcome]:
        """One for each entry, in the order of finishing, even if a process is killed."""
        jobs = jobs or cores()
        waiting = dict.fromkeys(range(len(self._entries)))
        for name in ("report", "page", "parts"):
            template(name)  # compiled once, before the fork
        gc.freeze()
        try:
            while waiting:
                try:
                    for outcome in in_parallel(self._mark, list(waiting), jobs):
                        del waiting[outcome.entry]
                        yield outcome
                except GraderFault:
                    # Entries start in order, so the one to blame, if any, is among the first.
                    for index in list(waiting)[:jobs]:
                        del waiting[index]
                        yield self._mark_apart(index)
        finally:
            gc.unfreeze()
            self._close_runner()

    def _mark_apart(self, index: int) -> Outcome:
        try:
            # With one item, `in_parallel` would work in this process.
            [outcome] = filter(None, in_parallel(self._mark_if_any, [index, None], 2))
        except GraderFault as fault:
            return self._publish(index, Regraded(self._fault(fault), True, False))
        return outcome

    def _mark_if_any(self, index: int | None) -> Outcome | None:
        return None if index is None else self._mark(index)

    def _mark(self, index: int) -> Outcome:
        gc.collect(1)  # the last submission's cycles, or they would pile up between collections
        entry = self._entries[index]
        try:
            files = _files_of(entry)
            store = self._results.stored_report(entry.students[0].file)
            return self._publish(index, self._regrader.report(files, store, self._grade))
        except Unreadable as error:
            blank = [Result(each, "failed", points) for each, points in self._points.items()]
            report = Report(blank, self._options.isolated, refused=one_line(str(error), 500))
        except UsageError:
            raise
        except Exception as error:
            self._close_runner()
            report = self._fault(error)
        return self._publish(index, Regraded(report, False, False))

    def _grade(self, files: Files, exercises: Sequence[ExerciseInfo]) -> Report:
        if not self._runner:
            self._runner = Runner(self._banks)
            if multiprocessing.parent_process():  # such a process runs no `atexit` handlers
                multiprocessing.util.Finalize(None, self._runner.close, exitpriority=0)
        if not self._options.unsafe:
            self._runner.require_isolation()
        report = self._runner.grade(files, exercises)
        if report.score is None:  # the sandbox may be broken, so the next student gets a new one
            self._close_runner()
        return report

    def _close_runner(self) -> None:
        runner, self._runner = self._runner, None
        if runner:
            runner.close()

    def _fault(self, error: Exception) -> Report:
        cause = str(error) if isinstance(error, GraderFault) else repr(error)
        failures = [Failure("grader", f"The grader failed: {one_line(cause, 500)}")]
        results = [Result(each, "error", n, failures=failures) for each, n in self._points.items()]
        return Report(results, self._options.isolated)

    def _publish(self, index: int, regraded: Regraded) -> Outcome:
        entry = self._entries[index]
        full = regraded.report.rescored(self._points)
        shown = full if self._options.final else _for_students(full)
        return Outcome(
            index,
            [self._write(student, entry, shown, _trouble(full)) for student in entry.students],
            [] if full.refused else [result.status for result in full.exercises],
            findings_in(full, self._options.final),
            regraded.ran_code,
            regraded.is_new_work,
        )

    def _write(self, student: Student, entry: Entry, report: Report, trouble: str) -> Row:
        overrides = self._overrides.get(student.name, [])
        score, scores = scores_after(overrides, report)
        if score is None:
            status = "unreadable" if report.refused else "error"
        else:
            status = "overridden" if overrides else "graded"
        data = report.to_dict()
        for exercise in data["exercises"]:
            exercise["score"] = scores[exercise["id"]]
        data |= {
            "student": student.name,
            "status": status,
            "score": score,
            "late": entry.late,
            "overrides": [override._asdict() for override in overrides],
            "final": self._options.final,
            "unsafe_no_isolation": self._options.unsafe,
        }
        notes = list(map(str, overrides))
        if partners := [each.name for each in entry.students if each is not student]:
            notes.append(f"Handed in with {', '.join(partners)}.")
        heading = Heading(student.name, score, scores, notes, self._options.warnings)
        json_name, page_name = outputs_of(student)
        self._results.write(json_name, json.dumps(data, allow_nan=False) + "\n")
        self._results.write(page_name, report_page(report, heading))
        note = " ".join(filter(None, [*self._options.warnings, trouble, *notes]))
        trouble = "" if status == "overridden" else trouble
        return Row(student, status, score, tuple(scores.values()), entry.late, note, trouble)


def _files_of(entry: Entry) -> Files:
    try:
        return entry.files()
    except OSError as error:
        raise Unreadable(f"It cannot be opened: {error.strerror}.") from None


def _for_students(report: Report) -> Report:
    """A fault's own words can quote a secret case or the oracle, so they go to staff only."""
    fault = [Failure("grader", "The grader failed here, through no fault of yours.")]
    results = [r._replace(failures=fault) if r.status == "error" else r for r in report.exercises]
    return report._replace(exercises=results).redacted()


def _trouble(report: Report) -> str:
    """Why staff should look at this submission, if they should."""
    if report.refused:
        return f"Not graded. {report.refused}"
    failures = [(r, failure) for r in report.exercises for failure in r.failures[:1]]
    for result, failure in failures:
        if result.status == "error":
            return one_line(f"Not graded; rerun to retry. {result.id}: {failure.summary}", 500)
    if sum(failure.check == LOAD_CHECK for _, failure in failures) == len(report.exercises):
        return one_line(f"No exercise could be loaded. {failures[0][1].summary}", 500)
    return ""
