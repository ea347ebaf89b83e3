"""A graded class in memory. It follows overrides.toml, and the results follow it."""

import contextlib
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from grader.classroom import kept, overrides
from grader.classroom.batch import Marker
from grader.classroom.gradebook import Gradebook, Standing
from grader.classroom.migration import AnyResults
from grader.classroom.publishing import Publisher
from grader.classroom.regrading import ClassBanks, work_digest
from grader.classroom.roster import Entry, Student
from grader.classroom.scoring import Grade, Graded, Scorer, chosen_files
from grader.classroom.summary import Published, Summary
from grader.course.course import Course
from grader.errors import UsageError
from grader.review.editing import Edit
from grader.runner import Runner
from grader.storage import digest, write_atomically

_WAIT_SECONDS = 30  # for a `grade` that runs beside this
_MAX_BYTES = 1 << 20  # as `grade` reads


class Case(NamedTuple):
    """One submission, and its students' grades under one version of the decisions."""

    entry: Entry
    work: Graded
    grades: list[Grade]
    standings: list[Standing]


class Outcome(NamedTuple):
    scorer: Scorer
    notices: list[str]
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


class Desk:
    """One request at a time may use it."""

    now: Outcome

    def __init__(self, folder: Path) -> None:
        self.results = AnyResults(folder)
        self.results.read()
        if not self.results.facts:
            raise UsageError(f"{folder} holds no results. Name the --out folder of `grader grade`.")
        self.history: list[Edit] = []
        self._file, self._run_file = folder / overrides.FILE_NAME, kept.path_of(self.results)
        self._run_read: object = None
        self._file_read: bytes | None = None
        self.refresh()

    def refresh(self) -> None:
        """Take in what an editor, a `grade` or another review has done since."""
        if (self._run_version(), self._contents()) != (self._run_read, self._file_read):
            with self.locked():
                pass

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        with self.results.locked(_WAIT_SECONDS):
            if self._run_version() != self._run_read or not self._run_read:
                self._load()
            if (contents := self._contents()) != self._file_read:
                self._publish(self._outcome(overrides.read_table(self.results)), contents)
            yield

    def effects(self, edit: Edit) -> tuple[list[Effect], Outcome, bytes]:
        """Also the class and the file as they would be. Nothing is written."""
        contents = edit.applied_to(self._file_read or b"")
        if len(contents) > _MAX_BYTES:
            raise UsageError("overrides.toml would be larger than the limit of 1 MB.")
        table = overrides.checked(tomllib.loads(contents.decode("utf-8-sig")), self._file)
        outcome = self._outcome(table, is_trial=True)
        labels = self.book.matcher.labels if self.book else {}
        effects = [
            Effect(student._replace(full_name=to.full_name), before, after, rows)
            for old, new in zip(self.now.cases, outcome.cases)
            for student, before, after, at, to in zip(
                old.entry.students, old.grades, new.grades, old.standings, new.standings
            )
            if (before, at, old.work.use) != (after, to, new.work.use)
            for rows in [None if at == to else [labels[line] for line in sorted(to.match.lines)]]
        ]
        return effects, outcome, contents

    def save(self, edit: Edit, outcome: Outcome, contents: bytes, is_undo: bool = False) -> None:
        """Call this under the lock. The record comes first, and all else can be made from it."""
        if self._contents() != self._file_read:
            raise UsageError("overrides.toml was edited just now. Try again.")
        mode = self._file.stat().st_mode & 0o777 if self._file.exists() else 0o666
        write_atomically(self._file.resolve(), contents, mode)
        if is_undo and edit.undone in self.history:
            self.history.remove(edit.undone)
        else:
            self.history.append(edit)
        try:
            if any(old.work is not new.work for old, new in zip(self.now.cases, outcome.cases)):
                outcome = self._outcome(overrides.read_table(self.results))  # no trial, this time
            self._publish(outcome, contents)
        except (UsageError, OSError) as error:
            raise UsageError(f"It is saved, but the results could not follow. {error}") from None

    @property
    def version(self) -> str:
        return digest(self._file_read or b"")

    def _contents(self) -> bytes:
        return self._file.read_bytes() if self._file.exists() else b""

    def _run_version(self) -> object:
        return self._run_file.exists() and self._run_file.stat().st_mtime_ns

    def _load(self) -> None:
        results = self.results
        try:
            self.run = run = kept.load(self._run_file, kept.Run)
            self._works = [kept.load(kept.path_of(results, e), Graded) for e in run.entries]
        except (FileNotFoundError, ValueError, TypeError):
            raise UsageError(
                f"{results.folder} lacks what a review needs: an earlier release wrote it, or its "
                "last run did not finish. Repeat its `grader grade` command once. Nothing is lost."
            ) from None
        self.publisher, self.book = Publisher(results, run), None
        if book := results.facts.get("gradebook"):
            path, total = results.private / book["file"], sum(run.points.values())
            self.book = Gradebook(path, total, book["column"], None, book["scale"])
        self.work_version = digest(ascii([work.digest for work in self._works]))
        self._published: dict[int, tuple[Case, Published]] = {}
        self._run_read, self._file_read = self._run_version(), None

    def _outcome(self, table: dict[str, object], is_trial: bool = False) -> Outcome:
        run, notices = self.run, list(self.run.notices)
        students = [student for entry in run.entries for student in entry.students]
        found = overrides.decisions_in(
            table, self.results, run.names, run.points, students, notices
        )
        scorer, cases = Scorer.of(found, self.results, run.points, students, self.book), []
        for entry, work in zip(run.entries, self._works):
            files = work.copy and work.copy.opened(self.results)
            if files and chosen_files(entry.students, files, work.digest, found) != list(work.use):
                with contextlib.closing(
                    self._marker(scorer, work_digest(files) == work.digest)
                ) as marker:
                    work = marker.graded(entry, files, is_trial)[0]
            grades = [scorer.grade(student, work) for student in entry.students]
            standings = [scorer.standings.get(each.name, Standing()) for each in entry.students]
            cases.append(Case(entry, work, grades, standings))
        return Outcome(scorer, notices, cases)

    def _marker(self, scorer: Scorer, is_copy_whole: bool) -> Marker:
        """A choice among files is the one decision that runs code, and so needs the course."""
        if not is_copy_whole:
            raise UsageError(
                "This submission is too large to keep. Use the line that `grade` prints."
            )
        facts, places = self.results.facts, [self.results.folder / p for p in self.run.course if p]
        if place := next((each for each in places if each.exists()), None):
            course = Course(place, facts["homework"], facts["only"]).continuing(self.run.exercises)
            banks = ClassBanks(
                self.results.as_first_graded(course, []), official=not facts["practice"]
            )
            with Runner(banks) as runner:
                banks.is_isolated = runner.isolation.holds
            banks.load_for(self.results)
            if banks.conditions == self.run.conditions:
                return Marker([], banks, scorer, self.publisher)
        raise UsageError(
            f"Choosing a file runs code, but the course at {places[0]} has moved, or it or the "
            "grader has changed. Run `grader grade` again first."
        )

    def _publish(self, outcome: Outcome, contents: bytes) -> None:
        scorer, results, self._file_read = outcome.scorer, self.results, None
        # The earlier maxima stay, for an override that is removed and then put back.
        results.remember(maxima=results.facts.get("maxima", {}) | scorer.maxima)
        self.now, self._works = outcome, [case.work for case in outcome.cases]
        self.summary, done = Summary(self.run.points, self.run.exercises), []
        for index, case in enumerate(outcome.cases):
            last, published = self._published.pop(index, (None, None))
            if last != case or not published:
                published = self.publisher.publish(case.entry, case.work, case.grades, scorer)
            self._published[index] = case, published
            self.summary.add(published)
            done.append((case.entry, published))
        self.publisher.publish_class(done, self.summary, scorer, self.book, outcome.notices)
        self.rows = {  # by the stem of the student's files
            row.student.file: (row, case, grade)
            for case, published in self._published.values()
            for row, grade in zip(published.rows, case.grades)
        }
        self._file_read = contents
