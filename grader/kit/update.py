"""Bring a student's folder up to a newer edition. No line that the student wrote is lost."""

import contextlib
import textwrap
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from grader.errors import UsageError
from grader.kit.additions import texts_of, with_new_exercises
from grader.kit.folder import EDITION, UPDATES, Edition, Folder, is_engine
from grader.kit.work import is_source, work_paths
from grader.storage import digest, write_atomically
from grader.worker.compiler import outline


def update(folder: Folder, files: dict[str, bytes], edition: Edition) -> list[str]:
    """Write `files`, and return what the student should read about it."""
    changes = folder.plan(files)
    retired = [name for name in folder.retired(edition) if is_engine(name)]
    said = []
    for name in (*changes.written, *retired):
        file = folder.path / name
        if is_engine(name) and name != EDITION and file.is_file() and not folder.is_untouched(name):
            copy = _set_aside(folder.path, name)
            said.append(f"{name} is part of the grader, and is replaced. Yours is now {copy}.")
    for name in changes.kept:
        if digest(files[name]) != folder.digests.get(name):
            said += _add_exercises(folder, name, files[name], edition, edition.exercises)
            said += _offer(folder, name, files[name])
            said += _changed_exercises(folder, name, files[name], edition)
        elif new := set(edition.exercises).difference(folder.exercises):
            # The student may have deleted these stubs while they were not due.
            said += _add_exercises(folder, name, files[name], edition, new)
    folder.remove(retired)
    folder.write(files, changes, edition)
    return list(dict.fromkeys(said))  # a script and its notebook change alike


def _set_aside(kit: Path, name: str) -> str:
    # The ending keeps it from being taken for work.
    names = (f"{UPDATES}/replaced/{name}.{number}.txt" for number in count(1))
    copy = next(each for each in names if not (kit / each).exists())
    write_atomically(kit / copy, (kit / name).read_bytes())
    return copy


def _add_exercises(
    folder: Folder, name: str, newer: bytes, edition: Edition, ids: Iterable[str]
) -> Iterator[str]:
    """Give a file that the student has edited those of these exercises that it lacks."""
    file = folder.path / name
    if name in edition.starters and file.is_file():
        exercises = {each.partition(".")[2] for each in ids}
        for other, path in work_paths(folder.path).items():
            if is_source(other) and other not in edition.starters:  # it may hold an answer
                exercises -= {each.name for each in outline(other, path.read_bytes())}
        whole, added = with_new_exercises(name, file.read_bytes(), newer, exercises)
        if added:
            write_atomically(file.resolve(), whole)
            yield f"{name} has new exercises at its end: {', '.join(added)}."


def _changed_exercises(folder: Folder, name: str, newer: bytes, edition: Edition) -> Iterator[str]:
    with contextlib.suppress(UsageError, OSError):  # a damaged kit can be updated too
        before = texts_of(name, Edition.of(folder.path).starter_files().get(name, b""))
        exercises = {each.partition(".")[2] for each in edition.exercises}
        for exercise, text in texts_of(name, newer).items() if name in edition.starters else ():
            if exercise in exercises and before.get(exercise, text) != text:
                yield f"`{exercise}` has changed. It now reads:\n{textwrap.indent(text, '    ')}"


def _offer(folder: Folder, name: str, newer: bytes) -> Iterator[str]:
    """The student has edited a file of which the kit now has another version."""
    copy = f"{UPDATES}/{name}"
    changes = folder.plan({copy: newer})
    if changes.kept:  # the student has edited that one too
        copy = f"{UPDATES}/{digest(newer)[:8]}/{name}"
        changes = folder.plan({copy: newer})
    if changes.written:
        write_atomically(folder.path / copy, newer)
        folder.digests[copy] = digest(newer)
        yield f"Your {name} is kept. The kit's version has changed; read it in {copy}."
