"""The results folder: one run at a time, and no file touched that the grader did not write."""

import contextlib
import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from grader.errors import UsageError
from grader.storage import digest, naming, require_format, write_atomically

FORMAT = 1
PRIVATE = ".private"
_LOCK_WAIT_SECONDS = 2.5  # the processes of a run that was just killed end within this


class Results:
    """A file is ours if the ledger has its name and content. It is entered before it is written."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.private = folder / PRIVATE
        self._record = self.private / "results.json"
        self._ledger = self.private / "ledger"
        self._ours: set[str] = set()
        self.facts: dict[str, Any] = {}  # what earlier runs left for later ones

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        import filelock

        if self.folder.exists() and not self.folder.is_dir():
            raise UsageError(f"{self.folder} is a file. --out takes a folder.")
        self.private.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            held = filelock.FileLock(self.private / "lock").acquire(_LOCK_WAIT_SECONDS)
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
            require_format(self.facts.get("format"), FORMAT, f"The results folder {self.folder}")
        if self._ledger.exists():
            self._ours = set(self._ledger.read_text("utf-8", "replace").split("\n")) - {""}

    def remember(self, **facts: object) -> None:
        self.facts |= facts
        write_atomically(self._record, json.dumps(self.facts))

    def stored_report(self, stem: str) -> Path:
        return self.private / "reports" / f"{stem}.json"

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
        path = self.folder / name
        if path.is_file() and not path.is_symlink():
            return _line(name, path.read_bytes())
        return "not a file" if path.is_symlink() or path.exists() else ""


def _line(name: str, data: bytes) -> str:
    return f"{digest(data)} {name}"
