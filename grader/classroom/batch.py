"""Grade every submission on all cores. Each process then decides and publishes its students."""

import contextlib
import gc
import multiprocessing.util
from collections.abc import Iterator, Sequence

from grader import __version__
from grader.classroom.banks import ClassBanks
from grader.classroom.code import Code, Originals, named_in
from grader.classroom.graded import Copy, Graded, Piece, Seen, unreadable_digest, work_digest
from grader.classroom.groups import pins_kept
from grader.classroom.names import one_line
from grader.classroom.overrides import key_of
from grader.classroom.publishing import Publisher
from grader.classroom.roster import Entry
from grader.classroom.summary import Published
from grader.classroom.written import typed_in, written_in
from grader.errors import GraderFault, UsageError
from grader.failure import Failure, Kind, Note
from grader.parallel import cores, in_parallel
from grader.report import Report, Result
from grader.runner import Runner
from grader.storage import digest
from grader.submission.files import Files, Unreadable
from grader.views.html import template


class Marker:
    """`graded` is the only step that can run code. `Scorer.case` and `publish` follow it."""

    def __init__(self, entries: Sequence[Entry], banks: ClassBanks, publisher: Publisher) -> None:
        self._entries, self._banks, self._publisher = entries, banks, publisher
        self._results, self._decisions = publisher.results, publisher.scorer.decisions
        self._points = {each: publisher.run.points[each] for each in publisher.run.exercises}
        self._runner: Runner | None = None
        self.originals = Originals(banks.course)

    def mark_all(self, jobs: int | None) -> Iterator[tuple[int, Published]]:
        """One for each entry's index, in the order of finishing, even if a process is killed."""
        jobs = jobs or cores()
        waiting = dict.fromkeys(range(len(self._entries)))
        for name in ("report", "student", "page", "parts", "staff_page", "staff_parts"):
            template(name)  # compiled once, before the fork
        gc.freeze()
        try:
            while waiting:
                try:
                    for marked in filter(None, in_parallel(self._mark, list(waiting), jobs)):
                        del waiting[marked[0]]
                        yield marked
                except GraderFault:
                    # Entries start in order, so the one to blame, if any, is among the first.
                    for index in list(waiting)[:jobs]:
                        del waiting[index]
                        try:  # with one item, `in_parallel` would work in this process
                            yield from filter(None, in_parallel(self._mark, [index, None], 2))
                        except GraderFault as fault:
                            yield index, self._unmarked(self._entries[index], fault)
        finally:
            gc.unfreeze()
            self.close()

    def close(self) -> None:
        runner, self._runner = self._runner, None
        if runner:
            runner.close()

    def _mark(self, index: int | None) -> tuple[int, Published] | None:
        if index is None:
            return None
        gc.collect(1)  # the last submission's cycles, or they would pile up between collections
        entry = self._entries[index]
        try:
            last = Graded.read(self._results.record_of(entry))
            now = self.graded(entry, last)
            published = self._published(entry, now)
        except UsageError:
            raise
        except Exception as error:
            self.close()
            return index, self._unmarked(entry, error)
        return index, published._replace(
            ran_code=not (last.is_current(now.basis) or now.report.refused),
            is_rescored=last.work == now.work and bool(self._rescored(last, now)),
        )

    def _unmarked(self, entry: Entry, error: Exception) -> Published:
        last = Graded.read(self._results.record_of(entry))
        now = last._replace(report=self._fault(error), before_fault=self._earlier(last))
        return self._published(entry, now)

    def _published(self, entry: Entry, graded: Graded) -> Published:
        graded.write(self._results.record_of(entry))
        self._publisher.publish_code(entry, graded.code)
        return self._publisher.publish(self._publisher.scorer.case(entry, graded))

    def graded(self, entry: Entry, last: Graded, copy: Files | None = None) -> Graded:
        """The submission as it is now, with what its `last` record knew of it."""
        try:
            now = self._read(entry, last, copy or entry.files())
        except Unreadable as error:
            now = self._unread(entry, error)
        # Canvas gives the last attempt alone, which may be just the code.
        written = now.written or [each._replace(is_earlier=True) for each in last.written]
        written = last.written if copy else written  # a copy lacks what was typed
        keys = dict.fromkeys(self._publisher.run.questions, " ".join(each.key for each in written))
        now = now._replace(written=written, answers={**now.answers, **keys})
        earlier = self._earlier(last)
        if earlier.exercises and not last.work and not self._rescored(last, now):
            last = last._replace(work=now.work)  # nothing is known of that work but its scores
        if last.work != now.work:
            upload = max((part.order for part in entry.parts), default=0)
            last = last._replace(
                upload=upload,
                step_back=_step_back(earlier, now.report, 0 < upload < last.upload),
                after_final=self._banks.were_revealed and not now.report.refused,
                pins=pins_kept(last.pins, earlier, now.report) if last.pins else {},
            )
        return now._replace(
            upload=last.upload,
            step_back=last.step_back,
            after_final=last.after_final,
            pins=last.pins,
            judged=self._judged(entry, now, last) if last.work or earlier.exercises else {},
        )

    def _read(self, entry: Entry, last: Graded, files: Files) -> Graded:
        """The last report serves, unless the work, the choice or the course has changed."""
        work = work_digest(files)
        files.use = self._decisions.chosen_files(entry.students, files, work)
        orders = [file.order for file in files.sources]
        basis = digest(ascii((self._banks.conditions, work, files.use, orders)))
        report = self._earlier(last) if last.is_current(basis) else self._grade(files)
        code = Code.of(files, report)
        flags, modules = self.originals.compare(code)
        review = list(report.review)
        for note in entry.other_students(files, self._banks.course.selected):
            (review if note.kind == "holds_students" else flags).append(note)
        named = named_in(review, files)
        damaged = [each.subject[0] for each in review if each.kind in ("unreadable", "empty")]
        rivals = [file.path for file in named if len(named) > 1 or file in files.others]
        rivals = [path for path in rivals if path not in damaged]
        return Graded(
            report,
            work,
            basis,
            code=code,
            answers={result.id: _answer(result, code) for result in report.exercises},
            modules=modules,
            written=self._written(entry, files),
            review=review,
            rivals=rivals,
            use=files.use,
            copy=Copy.of(files, self._results) if rivals or files.use else None,
            doubts=entry.doubts_about(files),
            flags=flags,
        )

    def _unread(self, entry: Entry, error: Unreadable) -> Graded:
        blank = [Result(each, "failed", points) for each, points in self._points.items()]
        reason = one_line(str(error), 500)
        report = Report(blank, self._banks.is_isolated, refused=reason, version=__version__)
        files = Files([])
        with contextlib.suppress(Unreadable):  # it may hold an essay and no code
            files = entry.files(needs_code=False)
        return Graded(report, unreadable_digest(entry), written=self._written(entry, files))

    def _written(self, entry: Entry, files: Files) -> list[Piece]:
        if not self._publisher.run.questions:
            return []
        found = [*typed_in(entry.typed_pages()), *written_in(files)]
        return [Piece(one_line(at), kind, self._results.keep(data)) for at, kind, data in found]

    def _earlier(self, last: Graded) -> Report:
        return (last.before_fault or last.report).rescored(self._points)

    def _rescored(self, last: Graded, now: Graded) -> list[str]:
        return now.report.scored_unlike(self._earlier(last))

    def _judged(self, entry: Entry, now: Graded, last: Graded) -> dict[str, Seen]:
        """An override that is new since the last run was written for the work of that run."""
        found = {}
        for student in entry.students:
            for each in self._decisions.overrides.get(student.name, ()):
                key = key_of(student.identity, each)
                seen = last.judged.get(key) or [last.work, last.answers.get(each.exercise or "")]
                if now.differs_from(seen, each.exercise):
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
        return report.rescored(self._points)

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
