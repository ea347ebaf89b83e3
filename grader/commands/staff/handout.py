"""`grader handout`: write the students' kit, or bring an earlier one up to date."""

import contextlib
from argparse import Namespace
from pathlib import Path

from grader.course.banks import HANDED_OUT_FOLDER, NextKit
from grader.course.course import Course
from grader.errors import UsageError
from grader.handout.contents import edition_of, kit_files
from grader.handout.folder import KitFolder
from grader.handout.leaks import find_leaks
from grader.handout.lessons import DOCUMENTS, PICTURES, PUBLIC
from grader.handout.notebooks import NOTEBOOKS
from grader.kit.folder import Edition
from grader.verify.quick import require_sound
from grader.verify.solved import solved_stubs
from grader.views.terminal import building_progress
from grader.wording import counted, some_of
from grader.worker.channel import PACKAGE

_MAX_LISTED = 20


def run(arguments: Namespace) -> int:
    course = Course(arguments.course, arguments.homework, arguments.only)
    folder = KitFolder(arguments.folder, course)
    kit_url = arguments.kit_url or folder.options.get("kit_url", "")
    notebooks = bool(arguments.notebooks or kit_url or folder.options.get("notebooks"))
    latest = course.continuing(folder.exercises).selected
    wanted = {*folder.exercises, *(exercise.id for exercise in latest)}
    course = course.select(each for each in course.exercises.values() if each.id in wanted)
    course = course.with_starters({each.module for each in course.with_needs(course.selected)})
    # What a plain `check` in the kit grades.
    homework = course.find(course.homework) if course.homework else course.selected
    due = [exercise for exercise in course.selected if exercise in homework]
    require_sound(course, building_progress(), is_exported=True)
    banks = NextKit(course, folder.path)
    files, left_behind = kit_files(banks, due, notebooks, kit_url, building_progress())
    foreign = [] if arguments.keep_work else folder.foreign_files(files)
    _refuse_work(folder.path, foreign)
    kept = {str(path): path.read_bytes() for path in map(folder.path.absolute().joinpath, foreign)}
    if leaks := find_leaks(files | kept, course) + [each.text for each in solved_stubs(banks)]:
        heading = "The kit would give answers away, so nothing was written."
        raise UsageError(f"{heading}\n  " + some_of(leaks, _MAX_LISTED, "\n  "))
    redrawn = banks.record()
    earlier = None
    with contextlib.suppress(UsageError):  # a damaged one is replaced
        earlier = Edition.of(folder.path)
    edition = edition_of(files, course, earlier)
    folder.options = {"notebooks": notebooks, "kit_url": kit_url}
    changes = folder.update(files, edition)
    print(
        f"{folder.path} holds the kit for {counted(len(course.selected), 'exercise')}; "
        f"{len(changes.written)} of its {len(files) + 1} files were written. "
        "Students start with: python grade.py"
    )
    for sentence in course.left_out():
        print(sentence)
    zips = {} if arguments.no_zip else folder.write_zips(files, edition)
    _list(
        "Give them these. Unzipping one over an earlier kit replaces no work:",
        [str(path) for path in zips if zips[path]],
    )
    _list("Not this command's, so not written:", [str(path) for path in zips if not zips[path]])
    print(
        f"Grading follows the copy of its cases in {course.root / HANDED_OUT_FOLDER}. "
        "Keep that folder with the course."
    )
    _list("These have other practice cases than before, so students need the update:", redrawn)
    _list("Kept as they were, and not in the zip:", changes.kept)
    _list(
        f"Left behind, as no lesson of this kit. To hand one out, move it to lessons/{PUBLIC}:",
        [name for name in left_behind if not name.lower().endswith(PICTURES)],
    )
    documents = [name for name in [*files, *foreign] if name.lower().endswith(DOCUMENTS)]
    _list("These cannot be searched for answers. Check them yourself:", documents)
    return 0


def _refuse_work(folder: Path, foreign: list[str]) -> None:
    """The folder goes to students too, and no search finds every answer that is written anew."""
    code = (name for name in foreign if name.endswith((".py", ".ipynb")))
    if work := [name for name in code if name.startswith((f"{PACKAGE}/", NOTEBOOKS))]:
        raise UsageError(
            f"{folder} holds somebody's work, so nothing was written: {some_of(work)}. If students "
            "are to get this folder, move those files out of it, and run the command again to have "
            "clean ones. If it is for your own work only, pass --keep-work."
        )


def _list(heading: str, names: list[str]) -> None:
    if names:
        print(heading, *names, sep="\n  ")
