"""Notice saves, and tell which exercises they touched."""

import threading
import time
from collections.abc import Callable, Collection
from pathlib import Path

from grader.kit.work import work_paths
from grader.submission.files import Files, Unreadable
from grader.workloop.own_work import OwnWork, definitions, source_of

_PAUSE = 0.01  # seconds between looks, at the least
_IDLE_SHARE = 20  # in a large folder, the pause is this many times as long as a look
_READ_ANYWAY = 0.5  # some drives keep a file's time only to the nearest 2 s


class Snapshot:
    """The submission at one moment, so that all of its verdicts are about the same text."""

    def __init__(self, work: OwnWork) -> None:
        self.files: Files | None = None
        self.refusal = ""
        try:
            self.files = work.files()
        except (Unreadable, OSError) as error:
            self.refusal = str(error)
        sources = self.files.sources if self.files else []
        self.contents = {file.path: file.data_or_nothing() for file in sources}

    def differs_from(self, other: "Snapshot") -> bool:
        return (self.contents, self.refusal) != (other.contents, other.refusal)

    def edited_since(self, earlier: "Snapshot") -> Collection[str]:
        """The names of the top-level definitions whose text is new."""
        return {
            name
            for path, text in self.contents.items()
            if text != (before := earlier.contents.get(path, b""))
            for name, _ in _texts(path, text) - _texts(path, before)
        }


def _texts(name: str, data: bytes) -> set[tuple[str, str]]:
    return {(each.name, "\n".join(source_of(each, data))) for each in definitions(name, data)}


def follow(path: Path, stop: threading.Event, look: Callable[[], None]) -> None:
    """Call `look` whenever `path` may have changed, until `stop` is set."""
    # Looking again and again needs no library, and works on network drives and replaced folders.
    known, last_read, pause, quickest = None, 0.0, 0.0, _PAUSE / _IDLE_SHARE
    while not stop.wait(pause):
        started = time.perf_counter()
        state = _state_of(path)
        quickest = min(time.perf_counter() - started, 2 * quickest)  # one slow look is chance
        pause = max(_PAUSE, _IDLE_SHARE * quickest)
        if state != known:  # an editor saves in several steps, so wait until two looks agree
            known, last_read = state, 0.0
        elif time.monotonic() - last_read > _READ_ANYWAY:
            last_read = time.monotonic()
            look()


def _state_of(path: Path) -> object:
    try:
        files = work_paths(path).values() if path.is_dir() else [path]
        return {file: ((s := file.stat()).st_mtime_ns, s.st_size, s.st_ino) for file in files}
    except (OSError, Unreadable) as error:
        return str(error)
