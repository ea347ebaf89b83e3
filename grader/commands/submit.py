"""`python grade.py submit`: write the zip to hand in, and grade that very zip."""

import sys
import time
from argparse import Namespace
from pathlib import Path

from grader.commands.check import graded
from grader.course.course import Course
from grader.errors import UsageError
from grader.kit.edition import Edition
from grader.kit.folder import Folder
from grader.kit.work import SUBMISSION, work_paths
from grader.report import escaped
from grader.storage import write_atomically, zipped
from grader.submission.files import MAX_FILE_BYTES, MEGABYTE
from grader.views.reader import at_the_keyboard
from grader.views.terminal import paint_for
from grader.views.text import report_text, score_text


def run(arguments: Namespace) -> int:
    course = Course(None, arguments.homework)
    paths = _to_hand_in(Path())
    files = {name: path.read_bytes() for name, path in paths.items()}
    write_atomically(Path(SUBMISSION), zipped(files, time.localtime()[:6]))
    report = graded(course, Path(SUBMISSION))
    paint = paint_for(sys.stdout)
    print(report_text(report, at_the_keyboard(), paint))
    print(f"Hand in {Path(SUBMISSION).resolve()}, which holds:")
    print(*(f"  {escaped(name)}" for name in paths), sep="\n")
    cases = f"the practice cases of {course.homework}" if course.homework else "the practice cases"
    print(f"That zip was graded on {cases}.", paint("bold", score_text(report)))
    return report.exit_code


def _to_hand_in(kit: Path) -> dict[str, Path]:
    """The work, less the notebooks that were never touched."""
    if not (edition := Edition.of(kit)):
        raise UsageError("Run this in a kit, as: python grade.py submit")
    folder = Folder(kit)
    paths = work_paths(kit)
    for name in edition.starters.keys() & paths.keys():
        if name.endswith(".ipynb") and folder.is_untouched(name):
            del paths[name]
    sizes = {name: path.stat().st_size for name, path in paths.items()}
    if sum(sizes.values()) > (limit := MAX_FILE_BYTES[".zip"]):
        largest = escaped(max(sizes, key=sizes.__getitem__))
        raise UsageError(
            f"Your work is over the limit of {limit // MEGABYTE} MB. Its largest file is {largest}."
        )
    return dict(sorted(paths.items()))
