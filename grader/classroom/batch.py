"""Grade every submission on all cores. Each process then decides and publishes its students."""

import contextlib
import gc
import multiprocessing.util
from collections.abc import Iterator, Sequence

from grader import __version__
from grader.classroom import kept
from grader.classroom.code import Code, Originals, named_in
from grader.classroom.groups import pins_kept
from grader.classroom.names import one_line
from grader.classroom.overrides import key_of
from grader.classroom.publishing import Publisher
from grader.classroom.regrading import ClassBanks, Stored, unreadable_digest, work_digest
from grader.classroom.roster import Entry
from grader.classroom.scoring import Graded, Piece, Scorer, Seen, chosen_files, has_changed
from grader.classroom.summary import Published
from grader.classroom.written import written_in
from grader.errors import GraderFault, UsageError
from grader.failure import Failure, Kind, Note
from grader.parallel import cores, in_parallel
from grader.report import Report, Result
from grader.runner import Runner
from grader.storage import digest
from grader.submission.files import Files, Unreadable
from grader.views.html import template


class Marker:
    """`graded` is the only step that can run code. `Scorer.grade` and `publish` follow it."""

    def __init__(
        self, entries: Sequence[Entry], banks: ClassBanks, scorer: Scorer, publisher: Publisher
    ) -> None:
        self._entries = entries
        self._banks = banks
        self._scorer = scorer
        self._publisher = publisher
        self._points = {each.id: banks.course.points[each.id] for each in banks.course.selected}
        self._results = publisher.results
        self._runner: Runner | None = None
        self.originals = Originals(banks.course)

    def mark_all(self, jobs: int | None = None) -> Iterator[tuple[int, Published]]:
        """One for each entry's index, in the order of finishing, even if a process is killed."""
        jobs = jobs or cores()
        waiting = dict.fromkeys(range(len(self._entries)))
        for name in ("report", "student", "page", "parts", "staff_page", "staff_parts"):
            template(name)  # compiled once, before the fork
        gc.freeze()
        try:
            while waiting:
                try:
                    for index, published in in_parallel(self._mark, list(waiting), jobs):
                        del waiting[index]
                        yield index, published
                except GraderFault:
                    # Entries start in order, so the one to blame, if any, is among the first.
                    for index in list(waiting)[:jobs]:
                        del waiting[index]
                        yield self._mark_apart(index)
        finally:
            gc.unfreeze()
            self.close()

    def close(self) -> None:
        runner, self._runner = self._runner, None
        if runner:
            runner.close()

    def _mark_apart(self, index: int) -> tuple[int, Published]:
        try:
            # With one item, `in_parallel` would work in this process.
            [marked] = filter(None, in_parallel(self._mark_if_any, [index, None], 2))
        except GraderFault as fault:
            return index, self._unmarked(self._entries[index], fault)
        return marked

    def _mark_if_any(self, index: int | None) -> tuple[int, Published] | None:
        return None if index is None else self._mark(index)

    def _mark(self, index: int) -> tuple[int, Published]:
        gc.collect(1)  # the last submission's cycles, or they would pile up between collections
        entry = self._entries[index]
        try:
            work, ran_code, is_rescored = self.graded(entry)
            grades = [self._scorer.grade(student, work) for student in entry.students]
            published = self._publisher.publish(entry, work, grades, self._scorer)
            return index, published._replace(ran_code=ran_code, is_rescored=is_rescored)
        except UsageError:
            raise
        except Exception as error:
            self.close()
            return index, self._unmarked(entry, error)

    def _unmarked(self, entry: Entry, error: Exception) -> Published:
        """What is stored stays as it is, for the next run."""
        work = Graded("", self._fault(error))
        grades = [self._scorer.grade(student, work) for student in entry.students]
        kept.save(kept.path_of(self._results, entry), work)
        return self._publisher.publish(entry, work, grades, self._scorer)

    def graded(
        self, entry: Entry, copy: Files | None = None, is_trial: bool = False
    ) -> tuple[Graded, bool, bool]:
        """Also whether any code ran, and whether the same work now has another score."""
        path = self._results.stored_report(entry.students[0].file)
        last = Stored.read(path)
        work, stored = self._current(entry, last, copy)
        # Canvas gives the last attempt alone, which may be just the code.
        pieces = work.written or [Piece(*each)._replace(is_earlier=True) for each in last.written]
        questions = [each for each in self._scorer.points if each not in self._points]
        keys = dict.fromkeys(questions, " ".join(each.key for each in pieces))
        work = work._replace(written=pieces, answers={**work.answers, **keys})
        earlier, report = last.report.rescored(self._points), work.report
        scores = {each.id: each.score for each in earlier.exercises if each.score is not None}
        is_rescored = any(scores.get(r.id, r.score) != r.score for r in report.exercises)
        # Where nothing is known of the last work but its scores, they tell.
        is_same = last.work == work.digest if last.work else bool(scores) and not is_rescored
        if not is_same:  # what is noted when work arrives holds for as long as that work does
            upload = max((part.order for part in entry.parts), default=0)
            stored = stored._replace(
                upload=upload,
                step_back=_step_back(earlier, report, 0 < upload < last.upload),
                after_final=self._banks.were_revealed and not report.refused,
                pins=pins_kept(last.pins, earlier, report) if last.pins else {},
            )
        judged = self._judged(entry, work, last._replace(work=work.digest) if is_same else last)
        stored = stored._replace(
            work=work.digest, answers=work.answers, judged=judged, written=[*map(list, pieces)]
        )
        work = work._replace(
            doubts=[*work.doubts, *stored.step_back],
            flags=[*work.flags, *[Note("after_final")] * stored.after_final],
            pins=stored.pins,
            judged=judged,
        )
        if not is_trial:
            if stored != last:
                stored.write(path)
            kept.save(kept.path_of(self._results, entry), work)
        ran_code = stored.report is not last.report and not report.refused
        return work, ran_code, is_same and is_rescored

    def _current(self, entry: Entry, stored: Stored, copy: Files | None) -> tuple[Graded, Stored]:
        """The stored report serves, unless the work, the choice or the course has changed."""
        try:
            files = copy or entry.files()
        except Unreadable as error:
            blank = [Result(each, "failed", points) for each, points in self._points.items()]
            reason = one_line(str(error), 500)
            report = Report(blank, self._banks.is_isolated, refused=reason, version=__version__)
            unread = Graded(unreadable_digest(entry), report)
            with contextlib.suppress(Unreadable):  # it may hold an essay and no code
                unread = unread._replace(written=self._written(entry.files(needs_code=False)))
            return unread, stored._replace(report=Report([]), basis="")
        work = work_digest(files)
        files.use = chosen_files(entry.students, files, work, self._scorer.decisions)
        orders = [file.order for file in files.sources]
        basis = digest(ascii((self._banks.conditions, work, files.use, orders)))
        if not stored.is_current(basis):
            stored = stored._replace(report=self._grade(files), basis=basis)
        report = stored.report.rescored(self._points)
        code, named = Code.of(files, report), named_in(report.review, files)
        damaged = [
            each.subject[0] for each in report.review if each.kind in ("unreadable", "empty")
        ]
        rivals = [file.path for file in named if len(named) > 1 or file in files.others]
        rivals = [path for path in rivals if path not in damaged]
        answers = {result.id: _answer(result, code) for result in report.exercises}
        flags, modules = self.originals.compare(code)
        graded = Graded(work, report, code, answers, rivals, entry.doubts_about(files), flags)
        kept_copy = kept.Copy.of(files, self._results) if rivals or files.use else None
        written = self._written(files)
        return graded._replace(
            modules=modules, written=written, use=files.use, copy=kept_copy
        ), stored

    def _written(self, files: Files) -> list[Piece]:
        has_questions = self._scorer.points.keys() != self._points.keys()
        return [
            Piece(one_line(where), kind, kept.keep(self._results, data))
            for where, kind, data in (written_in(files) if has_questions else ())
        ]

    def _judged(self, entry: Entry, work: Graded, last: Stored) -> dict[str, Seen]:
        """The overrides that were written for other work: that which staff last saw."""
        found = {}
        for student in entry.students if last.work or last.report.exercises else ():
            for each in self._scorer.decisions.overrides.get(student.name, ()):
                key = key_of(student.identity, each)
                seen = last.judged.get(key) or [last.work, last.answers.get(each.exercise or "")]
                if has_changed(seen, work, each):
                    found[key] = seen
        return found

    def _grade(self, files: Files) -> Report:
        try:
            if not self._runner:
                self._runner = Runner(self._banks)
                if multiprocessing.parent_process():  # such a process runs no `atexit` handlers
                    multiprocessing.util.Finalize(None, self._runner.close, exitpriority=0)
            if not self._publisher.run.unsafe:
                self._runner.require_isolation()
            report = self._runner.grade(files, self._banks.course.selected)
        except UsageError:
            raise
        except Exception as error:
            report = self._fault(error)
        if report.score is None:  # the sandbox may be broken, so the next student gets a new one
            self.close()
        return report

    def _fault(self, error: Exception) -> Report:
        cause = str(error) if isinstance(error, GraderFault) else repr(error)
        failures = [Failure(Kind.FAULT, "", detail=one_line(cause, 500))]
        results = [Result(each, "error", n, failures=failures) for each, n in self._points.items()]
        return Report(results, self._banks.is_isolated, version=__version__)


def _answer(result: Result, code: Code) -> str:
    marks = [each.fingerprint for each in result.failures]
    return digest(ascii((code.answer(result.name), result.status, marks)), 12)


def _step_back(earlier: Report, now: Report, is_older_upload: bool) -> list[Note]:
    """Why new work may be the wrong download rather than a resubmission, if it may."""
    absent = {file for note in now.notes if note.kind == "not_handed_in" for file in note.subject}
    earned = {result.id for result in earlier.exercises if result.score}
    gone = tuple(
        result.name
        for result in now.exercises
        if result.id in earned and (result.status == "todo" or f"{result.module}.py" in absent)
    )
    if gone:
        return [Note("lacks_earlier", gone)]
    is_worse = (now.score or 0) < (earlier.score or 0)
    return [Note("older_upload")] if is_older_upload and is_worse else []
