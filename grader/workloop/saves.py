"""Notice saves, and tell which exercises they touched."""

import re
import threading
from collections.abc import Callable, Collection
from pathlib import Path

import watchfiles

from grader.submission.files import File, Files, Unreadable

_QUIET_MS = 10  # an editor's save is several events; this much silence ends it
_LONGEST_BURST_MS = 100
_LOOK_ANYWAY_MS = 500  # a replaced folder, or a network drive, sends no events

# A top-level definition, in a script or inside a notebook's JSON.
_DEFINITION = re.compile(rb'(?m)(?:^|"|\\n)(?:def|class) +(\w+)')


class Snapshot:
    """The submission at one moment, so that all of its verdicts are about the same text."""

    def __init__(self, path: Path) -> None:
        self.files: Files | None = None
        self.refusal = ""
        try:
            self.files = Files.at(path)
        except (Unreadable, OSError) as error:
            self.refusal = str(error)
        sources = self.files.sources if self.files else []
        self.contents = {file.path: _content(file) for file in sources}

    def differs_from(self, other: "Snapshot") -> bool:
        return (self.contents, self.refusal) != (other.contents, other.refusal)

    def edited_since(self, earlier: "Snapshot") -> Collection[str]:
        """The names of the top-level definitions whose text is new."""
        edited = set()
        for path, text in self.contents.items():
            if text != (before := earlier.contents.get(path, b"")):
                edited |= {name for name, _ in _definitions(text) - _definitions(before)}
        return edited


def _content(file: File) -> bytes:
    try:
        return file.data
    except Unreadable:  # grading reports it, if the file matters
        return b""


def _definitions(text: bytes) -> set[tuple[str, bytes]]:
    _, *parts = _DEFINITION.split(text)
    return {(name.decode(), body.strip()) for name, body in zip(parts[::2], parts[1::2])}


def follow(path: Path, stop: threading.Event, look: Callable[[], None]) -> None:
    """Call `look` whenever `path` may have changed, until `stop` is set."""
    # A file is watched through its folder, because many editors save by replacing it.
    for _ in watchfiles.watch(
        path if path.is_dir() else path.parent,
        recursive=path.is_dir(),
        watch_filter=None,
        step=_QUIET_MS,
        debounce=_LONGEST_BURST_MS,
        rust_timeout=_LOOK_ANYWAY_MS,
        yield_on_timeout=True,
        poll_delay_ms=50,
        stop_event=stop,
        ignore_permission_denied=True,
    ):
        look()
