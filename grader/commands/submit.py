"""`python grade.py submit`: write the zip to hand in, and grade that very zip."""

import sys
import time
from argparse import Namespace
from pathlib import Path

from grader.commands.check import graded
from grader.course.course import Course
from grader.errors import UsageError
from grader.kit.folder import Edition, Folder
from grader.kit.work import SUBMISSION, own_kit, work_paths
from grader.report import escaped
from grader.storage import write_atomically, zipped
from grader.submission.files import MAX_FILE_BYTES, MEGABYTE
from grader.views.reader import Reader
from grader.views.terminal import paint_for
from grader.views.text import report_text, score_text
from grader.wording import listed
from grader.workspace import Workspace


def run(arguments: Namespace) -> int:
    kit, course = own_kit("submit"), Course(None, arguments.homework)
    paths, submission = _to_hand_in(kit), kit / SUBMISSION
    files = {name: path.read_bytes() for name, path in paths.items()}
    write_atomically(submission, zipped(files, time.localtime()[:6]))
    report = graded(course, submission)
    paint = paint_for(sys.stdout)
    print(report_text(report, Reader(Workspace.find().command), paint))
    print(f"Hand in {submission}, which holds:")
    print(*(f"  {escaped(name)}" for name in paths), sep="\n")
    cases = f"the practice cases of {course.homework}" if course.homework else "the practice cases"
    print(f"That zip was graded on {cases}.", paint("bold", score_text(report)))
    if written := course.settings.manual:
        print(f"Staff also mark {listed(written)}. See that the zip holds what you wrote.")
    return report.exit_code


def _to_hand_in(kit: Path) -> dict[str, Path]:
    """The work, less the notebooks that were never touched."""
    edition, folder, paths = Edition.of(kit), Folder(kit), work_paths(kit)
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
