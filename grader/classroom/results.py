"""The results folder: one run at a time, and no file touched that the grader did not write.

It remembers its homework, its exercises and its students, and a run may not lose any of them.
"""

import contextlib
import json
import os
import stat
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from grader.classroom.roster import Entry, Student
from grader.course.banks import handed_out
from grader.course.course import Course
from grader.errors import UsageError
from grader.storage import digest, naming, require_format, write_atomically
from grader.wording import some_of

FORMAT = 2
PRIVATE = ".private"
_ON_PURPOSE = "To replace them on purpose, add --replace."
_LOCK_WAIT_SECONDS = 2.5  # the processes of a run that was just killed end within this


class Results:
    """A file is ours if the ledger has its name and content. It is entered before it is written."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.private = folder / PRIVATE
        self._record = self.private / "results.json"
        self._ledger = self.private / "ledger"
        self.last_run = self.private / "run.json"  # there only while every record fits it
        self._ours: set[str] = set()
        self.facts: dict[str, Any] = {}  # what earlier runs left for later ones

    @contextlib.contextmanager
    def locked(self, seconds: float = _LOCK_WAIT_SECONDS) -> Iterator[None]:
        import filelock

        if self.folder.exists() and not self.folder.is_dir():
            raise UsageError(f"{self.folder} is a file. --out takes a folder.")
        self.private.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            held = filelock.FileLock(self.private / "lock").acquire(seconds)
        except filelock.Timeout:
            raise UsageError(f"Another run is writing to {self.folder}. Wait for it.") from None
        with held:
            self.read()
            if not self.facts:
                write_atomically(self.private / ".gitignore", "*\n")
                self.remember(format=FORMAT)
            yield

    def read(self) -> None:
        """Load what earlier runs left, if there were any."""
        if self._record.exists():
            try:
                self.facts = dict(json.loads(self._record.read_bytes()))
            except (ValueError, TypeError):
                raise UsageError(f"{self._record} is damaged. Use a new --out folder.") from None
        if self._ledger.exists():
            self._ours = set(self._ledger.read_text("utf-8", "replace").split("\n")) - {""}
        if self.facts:
            self._check_format()

    def _check_format(self) -> None:
        require_format(self.facts.get("format"), FORMAT, f"The results folder {self.folder}")

    def remember(self, **facts: object) -> None:
        self.facts |= facts
        write_atomically(self._record, json.dumps(self.facts))

    def stored_report(self, stem: str) -> Path:
        return self.private / "work" / f"{stem}.json"

    def record_of(self, entry: Entry) -> Path:
        return self.stored_report(entry.students[0].file)

    def keep(self, data: bytes) -> str:
        """Copy a student's file. Returns the key by which `kept` finds it."""
        if not self.kept(key := digest(data)).exists():
            write_atomically(self.kept(key), data, mode=0o600)
        return key

    def kept(self, key: str) -> Path:
        return self.private / "files" / key

    def course(self, path: Path | None, homework: str | None, only: Sequence[str]) -> Course:
        """With the modules that it had when these results began. Those that began without partial
        credit go on without it, until it is asked for."""
        course = Course(path, homework, only)
        course = course.continuing(self.facts.get("exercises") or handed_out(course))
        is_whole = self.has_whole_points(course)
        return course.with_settings(partial_credit=False) if is_whole else course

    def has_whole_points(self, course: Course) -> bool:
        stated = course.table | course.table.get("homeworks", {}).get(course.homework, {})
        return bool(self.facts.get("whole_points")) and "partial_credit" not in stated

    def require_same_exercises(
        self, course: Course, only: Sequence[str], is_practice: bool
    ) -> None:
        """An edit to course.toml may add or drop some. A different call may not."""
        facts = self.facts
        name, earlier = facts.get("homework"), set(facts.get("exercises", ()))
        if not earlier:
            return
        wanted = {exercise.id for exercise in course.selected}
        earlier_only = facts.get("only")
        is_edit = earlier_only == list(only) and not earlier.isdisjoint(wanted)
        if name != course.homework or not (earlier == wanted or is_edit):
            options = [f"--homework {name}"] if name else []
            if earlier_only or (earlier_only is None and earlier != course.exercises.keys()):
                options.append(f"--only {' '.join(earlier_only or sorted(earlier))}")
            call = " ".join(options) or "neither --homework nor --only"
            raise UsageError(
                f"{self.folder} holds the results of {name or 'other exercises'}, which this "
                f"call would replace. To update them, pass {call}. For another homework, choose "
                f"another --out. {_ON_PURPOSE}"
            )
        if is_practice and not facts.get("practice"):
            raise UsageError(
                f"{self.folder} holds results on the secret cases, which --practice would "
                f"replace. Choose another --out. {_ON_PURPOSE}"
            )

    def require_everybody(
        self, students: Sequence[Student], may_drop: bool, notices: list[str]
    ) -> None:
        earlier, now = self.facts.get("students", {}), {s.file: s.identity for s in students}
        # A student's files are renamed when a namesake joins the class.
        renamed = {identity for stem, identity in now.items() if earlier.get(stem) != identity}
        missing = sorted(
            s for s, who in earlier.items() if now.get(s) != who and who not in renamed
        )
        if missing and not may_drop:
            raise UsageError(
                f"{self.folder} holds results for students who are not in this download: "
                f"{some_of(missing)}. To add late work, name its folder or download after the "
                "others. Name each section's folder too. To drop them on purpose, add --replace."
            )
        if missing:
            notices.append(f"In the last run, but not in this one: {some_of(missing, 50)}.")

    def last_stems(self, entries: Sequence[Entry]) -> Iterator[tuple[Entry, str]]:
        """Where the last run kept each one's work, though a name or a team may have changed."""
        identities, places = self.facts.get("students", {}), self.facts.get("reports", {})
        stems = {identity: stem for stem, identity in identities.items()}
        for entry in entries:
            own = [s.file for s in entry.students[:1] if identities.get(s.file) == s.identity]
            own += (stems[each.identity] for each in entry.students if each.identity in stems)
            yield from ((entry, places.get(stem, stem)) for stem in own[:1])

    def follow_renamings(self, entries: Sequence[Entry]) -> None:
        moved = {
            entry.students[0].file: self.stored_report(stem).read_bytes()
            for entry, stem in self.last_stems(entries)
            if stem != entry.students[0].file and self.stored_report(stem).exists()
        }
        for stem, data in moved.items():
            write_atomically(self.stored_report(stem), data, mode=0o600)
        self.remember(
            students={each.file: each.identity for entry in entries for each in entry.students},
            reports={
                each.file: entry.students[0].file for entry in entries for each in entry.students
            },
        )

    def outputs(self) -> set[str]:
        """The names of the files that earlier runs wrote."""
        return {line.partition(" ")[2] for line in self._ours}

    def claim(self, names: Collection[str]) -> list[str]:
        """Make sure that these may be written. Our other outputs are removed, and returned."""
        removed = []
        # Removal comes first: where case is ignored, an old name may be a new one's file.
        for name in self.outputs().difference(names):
            is_inside = (self.folder / name).resolve().is_relative_to(self.folder.resolve())
            if is_inside and self._line_on_disk(name) in self._ours:
                (self.folder / name).unlink()
                with contextlib.suppress(OSError):  # unless something else is in it
                    (self.folder / name).parent.rmdir()
                removed.append(name)
        found = {name: line for name in names if (line := self._line_on_disk(name))}
        in_the_way = [name for name, line in found.items() if line not in self._ours]
        if in_the_way:
            more = f" (and {len(in_the_way) - 1} more)" if len(in_the_way) > 1 else ""
            raise UsageError(
                f"{self.folder / in_the_way[0]}{more} was not written by the grader, or was edited "
                "since, and would be overwritten. Move it, or choose another --out. To change a "
                "score, use overrides.toml."
            )
        lines = set(found.values())
        write_atomically(self._ledger, "\n".join(lines))
        self._ours = lines
        return sorted(removed)

    def write(self, name: str, content: str | bytes) -> None:
        """Any process of the run may call this, for a name that was claimed."""
        data = content.encode() if isinstance(content, str) else content
        line, found = _line(name, data), self._line_on_disk(name)
        if found == line:
            return
        if found and found not in self._ours and found not in self._ledger.read_text("utf-8"):
            raise UsageError(f"{self.folder / name} was edited during the run. Move it, and rerun.")
        with naming(self._ledger), open(self._ledger, "ab", buffering=0) as ledger:
            ledger.write(f"\n{line}".encode())
        write_atomically(self.folder / name, data)

    def _line_on_disk(self, name: str) -> str:
        path = os.path.join(self.folder, name)  # a save comes here thousands of times
        try:
            if not stat.S_ISREG(os.lstat(path).st_mode):
                return "not a file"
        except (FileNotFoundError, NotADirectoryError):
            return ""
        with open(path, "rb", buffering=0) as file:
            return _line(name, file.read())


def _line(name: str, data: bytes) -> str:
    return f"{digest(data)} {name}"
