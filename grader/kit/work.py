"""Which files in a kit are the student's work. Every command in a kit grades these."""

import os
from pathlib import Path

from grader.kit.edition import LAUNCHER, is_kit
from grader.kit.folder import UPDATES
from grader.submission.files import MAX_ENTRIES, SOURCES, Files, Unreadable, is_clutter, on_disk

SUBMISSION = "submission.zip"
_WORK_FOLDERS = ("assignments/", "notebooks/")
_NOT_WORK = {"grader", "docs", "labs", "build", UPDATES, LAUNCHER, SUBMISSION}


def is_source(name: str) -> bool:
    return name.lower().endswith(SOURCES)


def work_paths(root: Path) -> dict[str, Path]:
    """Scripts and notebooks by path, and whatever lies among them, such as written answers.

    In a kit, what came with it to be read or run is left out.
    """
    skipped = _NOT_WORK if is_kit(root) else set()
    paths, waiting, seen = {}, [""], 0
    while waiting:
        folder = waiting.pop()
        with os.scandir(root / folder) as listing:
            entries = {entry.name: entry for entry in listing}
        if (seen := seen + len(entries)) > MAX_ENTRIES:
            raise Unreadable(f"{root.resolve().name} holds more than {MAX_ENTRIES:,} files.")
        # A virtual environment, or the next kit unzipped in here.
        if folder and ("pyvenv.cfg" in entries or {LAUNCHER, "grader"} <= entries.keys()):
            continue
        for entry in entries.values():
            name = folder + entry.name
            if name in skipped or is_clutter(entry.name):
                continue
            if entry.is_dir(follow_symlinks=not folder):  # further down, a link could loop
                waiting.append(f"{name}/")
            elif (is_source(name) or name.startswith(_WORK_FOLDERS)) and entry.is_file():
                paths[name] = root / name
    return paths


def work_files(root: Path) -> Files:
    return Files([on_disk(name, path) for name, path in work_paths(root).items()])


def submission_at(path: Path) -> Path | Files:
    """What to grade for `path`. In the kit that a command runs in, that is the work alone."""
    return work_files(path) if path == Path() and is_kit(path) else path


def files_at(path: Path) -> Files:
    found = submission_at(path)
    return found if isinstance(found, Files) else Files.at(found)
