"""What one run of `grader handout` put into a kit. It travels inside the engine."""

import json
from pathlib import Path
from typing import NamedTuple

from grader.errors import UsageError
from grader.storage import digest, require_format
from grader.workspace import LAUNCHER

EDITION = "grader/packed/kit.json"
FORMAT = 1
EDITED_FOLDERS = ("assignments/", "notebooks/", "labs/")


class Edition(NamedTuple):
    written: float  # when, in seconds since 1970; this orders a course's editions
    digests: dict[str, str]  # of every other file, by path
    starters: dict[str, str]  # the text of each file that students edit
    libraries: dict[str, str]  # a module that the course allows: the distribution that has it
    exercises: list[str]  # those handed out so far

    @classmethod
    def parse(cls, data: bytes, what: object) -> "Edition":
        try:
            fields = json.loads(data)
            require_format(fields["format"], FORMAT, what)
            return cls(
                float(fields["written"]),
                dict(fields["digests"]),
                dict(fields["starters"]),
                dict(fields["libraries"]),
                list(fields["exercises"]),
            )
        except (ValueError, KeyError, TypeError):
            raise UsageError(f"{what} is damaged. Download the kit again.") from None

    @classmethod
    def of(cls, kit: Path) -> "Edition | None":
        """None for a folder that is no kit."""
        file = kit / EDITION
        return cls.parse(file.read_bytes(), file) if file.is_file() else None

    def to_bytes(self) -> bytes:
        return json.dumps({"format": FORMAT} | self._asdict(), indent=1, sort_keys=True).encode()

    def starter_files(self) -> dict[str, bytes]:
        return {name: text.encode(errors="surrogateescape") for name, text in self.starters.items()}


def is_engine(name: str) -> bool:
    return name == LAUNCHER or name.startswith("grader/")


def matches(data: bytes, *digests: str | None) -> bool:
    """Git on Windows changes every line's end, which is no edit."""
    return digest(data) in digests or digest(data.replace(b"\r\n", b"\n")) in digests
