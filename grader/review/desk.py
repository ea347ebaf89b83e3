"""A graded class in memory. It follows overrides.toml, and the results follow it."""

import contextlib
import gc
import json
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from grader.classroom import overrides
from grader.classroom.banks import ClassBanks
from grader.classroom.batch import Marker
from grader.classroom.gradebook import Gradebook
from grader.classroom.graded import Graded, work_digest
from grader.classroom.migration import AnyResults
from grader.classroom.publishing import Publisher, Run
from grader.classroom.roster import Entry, Student
from grader.classroom.scoring import Case, Grade
from grader.classroom.summary import Published, Summary
from grader.course.settings import MAX_TOML_BYTES
from grader.errors import UsageError
from grader.report import from_data
from grader.review.editing import TomlEdit
from grader.storage import digest, write_atomically

_WAIT_SECONDS = 30  # for a `grade` that runs beside this


class Outcome(NamedTuple):
    """The class under one version of overrides.toml."""

    contents: bytes
    publisher: Publisher
    cases: list[Case]


class Effect(NamedTuple):
    """What an edit does to one student."""

    student: Student
    before: Grade
    after: Grade
    rows: list[str] | None  # in the gradebook, if they change

    @property
    def lowers(self) -> bool:
        pairs = [(self.before.score, self.after.score)]
        pairs += zip(self.before.scores.values(), self.after.scores.values())
        return any((after or 0) < (before or 0) for before, after in pairs)


class ClassDesk:
    """One request at a time may use it."""

    def __init__(self, folder: Path) -> None:
        self.results = AnyResults(folder)
        self.results.read()
        if not self.results.facts:
            raise UsageError(f"{folder} holds no results. Name the --out folder of `grader grade`.")
        self.history: list[TomlEdit] = []
        self._file = folder / overrides.FILE_NAME
        self._run_read: object = None
        self._file_read: bytes | None = None
        self.refresh()
        gc.freeze()  # or a large save would search the whole class for garbage

    def refresh(self) -> None:
        """Take in what an editor, a `grade` or another review has done since."""
        if (self._run_version(), self._contents()) != (self._run_read, self._file_read):
            with self.locked():
                pass

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        with self.results.locked(_WAIT_SECONDS):
            if self._run_version() != self._run_read:
                self._load()
            if (contents := self._contents()) != self._file_read:
                self._publish(self._outcome(contents, overrides.read_table(self.results)))
            yield

    def effects(self, edit: TomlEdit) -> tuple[list[Effect], Outcome]:
        """Also the class as it would be. Nothing is written."""
        contents = edit.applied_to(self._file_read or b"")
        if len(contents) > MAX_TOML_BYTES:
            raise UsageError("overrides.toml would be larger than the limit of 1 MB.")
        table = overrides.checked(tomllib.loads(contents.decode("utf-8-sig")), self._file)
        outcome, effects = self._outcome(contents, table), []
        labels = self.book.matcher.labels if self.book else {}
        for old, new in zip(self.cases, outcome.cases):
            for student, before, after in zip(old.entry.students, old.grades, new.grades):
                if before != after or old.graded.use != new.graded.use:
                    student = student._replace(full_name=after.standing.full_name)
                    rows = [labels[line] for line in sorted(after.standing.match.lines)]
                    is_moved = before.standing != after.standing
                    effects.append(Effect(student, before, after, rows if is_moved else None))
        return effects, outcome

    def save(self, edit: TomlEdit, outcome: Outcome, is_undo: bool = False) -> None:
        """Call this under the lock. The record comes first, and all else can be made from it."""
        if self._contents() != self._file_read:
            raise UsageError("overrides.toml was edited just now. Try again.")
        mode = self._file.stat().st_mode & 0o777 if self._file.exists() else 0o666
        write_atomically(self._file.resolve(), outcome.contents, mode)
        if is_undo and edit.undone in self.history:
            self.history.remove(edit.undone)
        else:
            self.history.append(edit)
        try:
            self._publish(outcome)
        except (UsageError, OSError) as error:
            raise UsageError(f"It is saved, but the results could not follow. {error}") from None

    @property
    def version(self) -> str:
        return digest(self._file_read or b"")

    def _contents(self) -> bytes:
        return self._file.read_bytes() if self._file.exists() else b""

    def _run_version(self) -> object:
        return self.results.last_run.exists() and self.results.last_run.stat().st_mtime_ns

    def _load(self) -> None:
        results, self.cases = self.results, list[Case]()
        with contextlib.suppress(FileNotFoundError, ValueError, TypeError):
            self.run: Run = from_data(Run, json.loads(results.last_run.read_bytes()))
            self.cases = [Case(e, Graded.read(results.record_of(e)), []) for e in self.run.entries]
        if not self.cases or not all(case.graded.report.exercises for case in self.cases):
            raise UsageError(
                f"{results.folder} lacks what a review needs: an earlier release wrote it, or its "
                "last run did not finish. Repeat its `grader grade` command once. Nothing is lost."
            )
        self.book = None
        if book := results.facts.get("gradebook"):
            path, total = results.private / book["file"], sum(self.run.points.values())
            self.book = Gradebook(path, total, book["column"], None, book["scale"])
        self.work_version = digest(ascii([case.graded.work for case in self.cases]))
        self._published: dict[int, Published] = {}
        self._run_read, self._file_read = self._run_version(), None

    def _outcome(self, contents: bytes, table: dict[str, object]) -> Outcome:
        publisher = Publisher(self.results, self.run, self.book, table)
        cases = [
            publisher.scorer.case(entry, self._as_chosen(entry, graded, publisher))
            for entry, graded, _ in self.cases
        ]
        return Outcome(contents, publisher, cases)

    def _as_chosen(self, entry: Entry, graded: Graded, publisher: Publisher) -> Graded:
        """A choice among files is the one decision that runs code, and so needs the course."""
        results, decisions = self.results, publisher.scorer.decisions
        files = graded.copy and graded.copy.opened(results)
        if not files or decisions.chosen_files(entry.students, files, graded.work) == [*graded.use]:
            return graded
        if work_digest(files) != graded.work:
            raise UsageError("This work is too large to keep. Use the line that `grade` prints.")
        facts, places = results.facts, [results.folder / each for each in self.run.course if each]
        for place in filter(Path.exists, places):
            course = results.course(place, facts["homework"], facts["only"])
            banks = ClassBanks(course, facts["practice"], self.run.unsafe)
            banks.load_for(results)
            if banks.conditions == self.run.conditions:
                with contextlib.closing(Marker([], banks, publisher)) as marker:
                    return marker.graded(entry, graded, files)
        raise UsageError(
            f"Choosing a file runs code, but the course at {places[0]} has moved, or it or the "
            "grader has changed. Run `grader grade` again first."
        )

    def _publish(self, outcome: Outcome) -> None:
        results, publisher, self._file_read = self.results, outcome.publisher, None
        # The earlier maxima stay, for an override that is removed and then put back.
        results.remember(maxima=results.facts.get("maxima", {}) | publisher.scorer.maxima)
        self.summary = Summary(self.run.points, self.run.exercises)
        for index, (last, case) in enumerate(zip(self.cases, outcome.cases)):
            if case.graded is not last.graded:
                case.graded.write(results.record_of(case.entry))
                publisher.publish_code(case.entry, case.graded.code)
            published = self._published.pop(index, None)  # a write that fails is tried again
            if case != last or not published:
                published = publisher.publish(case)
            self.cases[index], self._published[index] = case, published
            self.summary.add(published)
        publisher.publish_class([*self._published.values()], self.summary)
        self.rows = {  # by the stem of the student's files
            row.student.file: (row, self.cases[index])
            for index, published in self._published.items()
            for row in published.rows
        }
        self.publisher, self.scorer, self._file_read = publisher, publisher.scorer, outcome.contents
