"""What a kit's grade.py does before the command line is parsed."""

import contextlib
import os
import sys
from pathlib import Path

from grader.errors import UsageError
from grader.kit import libraries
from grader.kit.folder import Edition, Folder
from grader.kit.safety_copies import SafetyCopies
from grader.workspace import LAUNCHER, TYPED_COMMAND

_STARTED_AGAIN = "GRADER_IN_VENV"


def open_kit(kit: Path) -> Edition:
    """Lay out a kit that was just unzipped, undo what that did to the work, and copy the work."""
    edition, folder = Edition.of(kit), Folder(kit)
    copies = SafetyCopies(folder, edition)
    restored, said = copies.recover()
    if copies.is_kit_new:
        from grader.kit.update import update

        starters = edition.starter_files()
        if folder.written > edition.written:
            said.append("This kit is older than your last. Your work is kept. Take the newest.")
        if folder.written != edition.written:
            said += update(folder, starters, edition)
        elif restored:
            said += update(folder, {name: starters[name] for name in restored}, edition)
    with contextlib.suppress(OSError):  # checking must work where nothing can be written
        copies.save()
    for sentence in said:
        print(f"note: {sentence}", file=sys.stderr)
    return edition


def prepare(kit: Path, words: list[str]) -> list[str]:
    """The arguments for the command line. What it cannot run here is run, and ends the process."""
    if not os.environ.get(_STARTED_AGAIN):
        launcher = LAUNCHER if kit.samefile(".") else quoted(str(kit / LAUNCHER))
        os.environ[TYPED_COMMAND] = f"{python_command()} {launcher}"
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words = ["check", *words]
    needed = libraries.needed_by(words, open_kit(kit).libraries)
    if words == ["setup"]:
        activate = libraries.python_with(needed, kit, "setup").with_name("activate")
        verb = "" if os.name == "nt" else "source "
        print(f"For the `grader` and `pytest` commands, run: {verb}{quoted(str(activate))}")
        sys.exit(0)
    if libraries.missing(needed):
        _start_again(libraries.python_with(needed, kit, words[0]), kit, words)
    if words[0] == "pytest":
        import pytest

        os.chdir(kit)
        sys.exit(pytest.main(words[1:]))
    return words


def python_command() -> str:
    """What to type for the Python that is running: its name if that leads to it, or its path."""
    path = Path(sys.executable)
    found = (Path(folder, path.name) for folder in os.get_exec_path())
    is_first = next(filter(os.path.isfile, found), None) == path
    return path.name.removesuffix(".exe") if is_first else quoted(str(path))


def quoted(path: str) -> str:
    return f'"{path}"' if " " in path else path


def _start_again(python: Path, kit: Path, words: list[str]) -> None:
    import signal
    import subprocess

    if os.environ.get(_STARTED_AGAIN):
        raise UsageError(f"{python.parent.parent} is damaged. Delete it, and run this again.")
    os.environ[_STARTED_AGAIN] = "yes"
    command = [str(python), str(kit / LAUNCHER), *words]
    if os.name != "nt":
        os.execv(python, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the other process's to handle
    sys.exit(subprocess.call(command))
