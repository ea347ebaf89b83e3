"""`grader handout`: write the students' kit, or bring an earlier one up to date."""

import contextlib
from argparse import Namespace

from grader.course.banks import HANDED_OUT_FOLDER, NextKit
from grader.course.course import Course
from grader.errors import UsageError
from grader.handout.contents import Options, edition_of, kit_files
from grader.handout.folder import KitFolder
from grader.handout.leaks import find_leaks
from grader.handout.lessons import DOCUMENTS, PICTURES, PUBLIC
from grader.kit.folder import Edition
from grader.verify.quick import require_sound
from grader.verify.solved import solved_stubs
from grader.views.terminal import building_progress
from grader.wording import counted

_MAX_LISTED = 20


def run(arguments: Namespace) -> int:
    course = Course(arguments.course, arguments.homework, arguments.only)
    folder = KitFolder(arguments.folder, course)
    options = Options(
        bool(arguments.notebooks or arguments.kit_url or folder.options.get("notebooks")),
        arguments.kit_url or folder.options.get("kit_url", ""),
    )
    latest = course.continuing(folder.exercises).selected
    wanted = {*folder.exercises, *(exercise.id for exercise in latest)}
    course = course.select(each for each in course.exercises.values() if each.id in wanted)
    course = course.with_starters({each.module for each in course.with_needs(course.selected)})
    # What a plain `check` in the kit grades.
    homework = course.find(course.homework) if course.homework else course.selected
    due = [exercise for exercise in course.selected if exercise in homework]
    require_sound(course, building_progress(), is_exported=True)
    banks = NextKit(course, folder.path)
    files, left_behind = kit_files(banks, due, options, building_progress())
    if leaks := find_leaks(files, course) + [each.text for each in solved_stubs(banks)]:
        if len(leaks) > _MAX_LISTED:
            leaks[_MAX_LISTED:] = [f"... and {len(leaks) - _MAX_LISTED} more."]
        heading = "The kit would give answers away, so nothing was written."
        raise UsageError("\n  ".join([heading, *leaks]))
    redrawn = banks.record()
    earlier = None
    with contextlib.suppress(UsageError):  # a damaged one is replaced
        earlier = Edition.of(folder.path)
    edition = edition_of(files, course, earlier)
    folder.options = options._asdict()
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
    _list("Kept as they were, not searched for answers, and not in the zip:", changes.kept)
    _list(
        f"Left behind, as no lesson of this kit. To hand one out, move it to lessons/{PUBLIC}:",
        _with_pictures_counted(left_behind),
    )
    documents = [name for name in files if name.lower().endswith(DOCUMENTS)]
    _list("These cannot be searched for answers. Check them yourself:", documents)
    return 0


def _with_pictures_counted(names: list[str]) -> list[str]:
    others = [name for name in names if not name.lower().endswith(PICTURES)]
    pictures = len(names) - len(others)
    return [*others, counted(pictures, "picture")] if pictures > 3 else names


def _list(heading: str, names: list[str]) -> None:
    if names:
        print(heading, *names, sep="\n  ")
