"""Grade every submission on all cores. Each process writes its students' files itself."""

import gc
import multiprocessing.util
from collections.abc import Iterator, Sequence

from grader import __version__
from grader.classroom.code import Code, named_in
from grader.classroom.gradebook import Standing
from grader.classroom.groups import findings_in
from grader.classroom.names import one_line
from grader.classroom.publishing import Run, publish
from grader.classroom.regrading import ClassBanks, Stored, conditions_of, is_same_work, work_digest
from grader.classroom.reruns import step_back
from grader.classroom.roster import Entry
from grader.classroom.scoring import Grade, Ties, Work, answers_in, chosen_files
from grader.classroom.summary import Outcome
from grader.errors import GraderFault, UsageError
from grader.failure import Failure, Kind
from grader.parallel import cores, in_parallel
from grader.report import Report, Result
from grader.runner import Runner
from grader.submission.files import Files, Unreadable
from grader.views.html import template


class Batch:
    def __init__(
        self, entries: Sequence[Entry], banks: ClassBanks, keys: dict[str, str], run: Run
    ) -> None:
        self._entries = entries
        self._banks = banks
        self._run = run
        self._points = {each.id: banks.course.points[each.id] for each in banks.course.selected}
        self._conditions = conditions_of(banks.course, keys, run.isolated)
        self._runner: Runner | None = None

    def outcomes(self, jobs: int | None = None) -> Iterator[Outcome]:
        """One for each entry, in the order of finishing, even if a process is killed."""
        jobs = jobs or cores()
        waiting = dict.fromkeys(range(len(self._entries)))
        for name in ("report", "student", "page", "parts", "staff_parts"):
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
            return self._unmarked(index, fault)
        return outcome

    def _mark_if_any(self, index: int | None) -> Outcome | None:
        return None if index is None else self._mark(index)

    def _mark(self, index: int) -> Outcome:
        gc.collect(1)  # the last submission's cycles, or they would pile up between collections
        try:
            return self._marked(index)
        except UsageError:
            raise
        except Exception as error:
            self._close_runner()
            return self._unmarked(index, error)

    def _marked(self, index: int) -> Outcome:
        entry, run = self._entries[index], self._run
        stored = Stored(run.results.stored_report(entry.students[0].file))
        before, earlier = dict(stored.facts), stored.report.rescored(self._points)
        work, code, ran_code = self._work(entry, stored)
        scores = {each.id: each.score for each in earlier.exercises if each.score is not None}
        is_rescored = any(
            scores.get(each.id, each.score) != each.score for each in work.report.exercises
        )
        is_same = is_same_work(before.get("work"), work.digest, bool(scores) and not is_rescored)
        if is_same:
            before["work"] = work.digest
        else:  # what is noted when work arrives holds for as long as that work does
            upload = max((part.order for part in entry.parts), default=0)
            stored.facts |= {
                "upload": upload,
                "step_back": step_back(earlier, work.report, 0 < upload < before.get("upload", 0)),
                "after_final": run.was_revealed and not work.report.refused,
            }
        work = work._replace(step_back=stored.facts.get("step_back", ""))
        answers = answers_in(work.report, code)
        ties = Ties(before, work.digest, answers)
        grades = [
            run.scorer.grade(each, work, ties, run.standings.get(each.name, Standing()))
            for each in entry.students
        ]
        stored.facts |= {"answers": answers, "judged": ties.judged}
        stored.save()
        is_after_final = stored.facts.get("after_final", False)
        outcome = publish(run, index, entry, work, code, grades, is_after_final)
        return outcome._replace(ran_code=ran_code, is_rescored=is_same and is_rescored)

    def _work(self, entry: Entry, stored: Stored) -> tuple[Work, Code, bool]:
        """Brings `stored` up to date. The last item says whether any code had to run."""
        try:
            files = entry.files()
        except Unreadable as error:
            reason = one_line(str(error), 500)
            stored.report, stored.facts = Report([]), {"work": reason}
            blank = [Result(each, "failed", points) for each, points in self._points.items()]
            report = Report(blank, self._run.isolated, refused=reason, version=__version__)
            return Work(reason, report), Code(), False
        digest = work_digest(files)
        files.use = chosen_files(entry.students, files, digest, self._run.scorer.decisions)
        choice = (files.use, [file.order for file in files.sources])
        basis = {"work": digest, "conditions": f"{self._conditions} {choice!a}"}
        if ran_code := not stored.is_current(basis):
            stored.report = self._grade(files)
            stored.facts |= basis
        report = stored.report.rescored(self._points)
        named = named_in(report.review, files)
        rivals = [file.path for file in named if len(named) > 1 or file in files.others]
        work = Work(
            digest,
            report,
            list(findings_in(report)),
            rivals,
            entry.doubt_about(files),
        )
        return work, Code.of(files, report, self._run.modules), ran_code

    def _unmarked(self, index: int, error: Exception) -> Outcome:
        """What is stored stays as it is, for the next run."""
        entry = self._entries[index]
        grades = [Grade("error", None, dict.fromkeys(self._run.scorer.points))] * len(
            entry.students
        )
        return publish(self._run, index, entry, Work("", self._fault(error)), Code(), grades, False)

    def _grade(self, files: Files) -> Report:
        try:
            report = self._ready_runner().grade(files, self._banks.course.selected)
        except UsageError:
            raise
        except Exception as error:
            report = self._fault(error)
        if report.score is None:  # the sandbox may be broken, so the next student gets a new one
            self._close_runner()
        return report

    def _ready_runner(self) -> Runner:
        if not self._runner:
            self._runner = Runner(self._banks)
            if multiprocessing.parent_process():  # such a process runs no `atexit` handlers
                multiprocessing.util.Finalize(None, self._runner.close, exitpriority=0)
        if not self._run.unsafe:
            self._runner.require_isolation()
        return self._runner

    def _close_runner(self) -> None:
        runner, self._runner = self._runner, None
        if runner:
            runner.close()

    def _fault(self, error: Exception) -> Report:
        cause = str(error) if isinstance(error, GraderFault) else repr(error)
        failures = [Failure(Kind.FAULT, "", detail=one_line(cause, 500))]
        results = [Result(each, "error", n, failures=failures) for each, n in self._points.items()]
        return Report(results, self._run.isolated, version=__version__)
