"""`grader verify`: test the course's own tests."""

import sys
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

from grader.course.banks import NextKit
from grader.course.course import Course
from grader.errors import UsageError
from grader.submission.files import Files
from grader.verify.audit import audit
from grader.verify.trial import Trial
from grader.verify.view import audit_lines, survivor_lines
from grader.views.terminal import ProgressLine, building_progress, paint_for


def run(arguments: Namespace) -> int:
    course = Course(arguments.course, arguments.homework, arguments.only)
    course.definitions()  # a handout has none, and is turned down here
    to_mutate = _files_to_mutate(course, arguments.mutants) if arguments.mutants else None
    banks = NextKit(course)
    banks.prepare(course.selected, building_progress())
    found = audit(banks, ProgressLine("Verifying"))
    print(*audit_lines(found, course, paint_for(sys.stdout)), sep="\n", flush=True)
    if found.problems:
        if to_mutate:
            print("No mutants were tried. Put the problems right first.")
        return 1
    if not to_mutate:
        return 0
    # A mutant must get the form of arguments that its original was written for.
    is_numpy = arguments.mutants is not True and any(b"numpy" in f.data for f in to_mutate.sources)
    trial = Trial(banks if is_numpy else banks.for_solutions(), to_mutate)
    fates = trial.run(ProgressLine)
    print(*survivor_lines(trial, fates, paint_for(sys.stdout)), sep="\n")
    return 1 if any(fate.seed for fate in fates) else 0


def _files_to_mutate(course: Course, path: Path | bool) -> Files:
    if not find_spec("mutmut"):
        raise UsageError(
            '--mutants needs mutmut. In a clone of the project, run: pip install ".[mutants]"'
        )
    if isinstance(path, bool):
        return course.solution_files()
    if not path.exists():
        raise UsageError(f"There is no file or folder {path}.")
    return Files.at(path)
