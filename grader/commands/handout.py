"""`grader handout`: write the students' kit, or bring an earlier one up to date."""

from argparse import Namespace

from grader.course.banks import Banks
from grader.course.course import Course
from grader.errors import UsageError
from grader.handout.contents import kit_files
from grader.handout.folder import KitFolder
from grader.views.terminal import building_progress

_MAX_LISTED = 20


def run(arguments: Namespace) -> int:
    course = Course(arguments.course, arguments.homework, arguments.only)
    course.definitions()  # refuses in a kit, which lacks the libraries that the next line needs
    from grader.handout.leaks import DOCUMENTS, find_leaks

    folder = KitFolder(arguments.folder, course)
    wanted = {*folder.exercises, *(exercise.id for exercise in course.selected)}
    course.selected = [exercise for exercise in course.exercises.values() if exercise.id in wanted]
    kit = kit_files(Banks(course), building_progress())
    if leaks := find_leaks(kit, course):
        more = [f"... and {len(leaks) - _MAX_LISTED} more."] * (len(leaks) > _MAX_LISTED)
        heading = "The kit would give answers away, so nothing was written."
        raise UsageError("\n  ".join([heading, *leaks[:_MAX_LISTED], *more]))
    changes = folder.update(kit, [exercise.id for exercise in course.selected])
    count = len(course.selected)
    print(
        f"{folder.path} holds the kit for {count} exercise{'s' * (count != 1)}; "
        f"{len(changes.written)} of its {len(kit)} files were written. "
        "Students start with: python grade.py"
    )
    if changes.kept:
        print("Kept as they were, and not searched for answers:", *changes.kept, sep="\n  ")
    if documents := [name for name in kit if name.lower().endswith(DOCUMENTS)]:
        print("These cannot be searched for answers. Check them yourself:", *documents, sep="\n  ")
    return 0
