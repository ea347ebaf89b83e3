"""Copies of the student's work, for the day when another kit is unzipped over it.

They lie in the user's cache: inside the kit they would be handed on with it.
"""

import contextlib
import os
import time
from pathlib import Path

from grader.errors import UsageError
from grader.kit.folder import EDITION, MANIFEST, Edition, Folder
from grader.storage import cache_folder, digest, write_atomically

# Unzipping over a kit leaves this file there, and a folder that was made anew lacks it.
OPENED = ".kit-opened"


class SafetyCopies:
    def __init__(self, folder: Folder, edition: Edition) -> None:
        self._folder = folder
        self._edition = edition
        self._place = digest(os.fsencode(folder.path.resolve()))
        self._latest = cache_folder() / "work" / self._place / "latest"
        status = (folder.path / EDITION).stat()
        self._stamp = f"{self._place} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"
        self._last_stamp = ""
        with contextlib.suppress(OSError):
            self._last_stamp = (folder.path / OPENED).read_text("ascii", "replace")

    @property
    def is_kit_new(self) -> bool:
        """Whether the kit's files have been written since the last command."""
        return self._stamp != self._last_stamp

    def recover(self) -> tuple[list[str], list[str]]:
        """The files that were put back after a kit replaced them, and what to say."""
        copied = [name for name in self._edition.starters if (self._latest / name).is_file()]
        lost = [name for name in copied if not self._is_work(name)]
        restored = []
        if lost and self.is_kit_new and self._last_stamp.startswith(self._place):
            restored, before = lost, Folder(self._latest).digests
            for name in restored:
                write_atomically(self._folder.path / name, (self._latest / name).read_bytes())
                self._folder.digests[name] = before.get(name, "")
        if not (lost or (copied and self.is_kit_new)):
            return [], []
        now = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.urandom(2).hex()}"
        kept = self._latest.rename(self._latest.with_name(now))
        if restored:
            return restored, [
                f"Another kit had replaced your work in {', '.join(restored)}. It is back, as it "
                "was when the grader last ran. Next time, use the `update` command."
            ]
        return [], [f"{name} holds no work now. Its last version is {kept / name}" for name in lost]

    def save(self) -> None:
        names = list(filter(self._is_work, self._edition.starters))
        if names and (self._folder.path / MANIFEST).is_file():
            names.append(MANIFEST)
        for name in names:
            data, copy = (self._folder.path / name).read_bytes(), self._latest / name
            if not copy.is_file() or copy.read_bytes() != data:
                write_atomically(copy, data, mode=0o600)
        if self.is_kit_new:
            write_atomically(self._folder.path / OPENED, self._stamp)

    def _is_work(self, name: str) -> bool:
        file = self._folder.path / name
        is_written = file.is_file() and file.stat().st_size > 0
        return is_written and not self._folder.is_untouched(name, self._edition.digests[name])


def save_copies(kit: Path) -> None:
    """For `watch`, after a save. A kit that has just been replaced is left to the next command."""
    with contextlib.suppress(OSError, UsageError):  # `grade.py` reports a damaged kit
        copies = SafetyCopies(Folder(kit), Edition.of(kit))
        if not copies.is_kit_new:
            copies.save()
