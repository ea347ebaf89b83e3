"""`grader lab`: run a module's lab on the student's own functions."""

import sys
from argparse import Namespace

from grader.course.course import Course
from grader.errors import UsageError, did_you_mean
from grader.notebook.lab_files import find_lab_file, lab_name, reads_a_table
from grader.notebook.labs import run_script
from grader.workspace import Workspace


def run(arguments: Namespace) -> int:
    course = Course(arguments.course or Workspace.find().course, arguments.homework)
    labs = {m: path for m in course.modules if (path := find_lab_file(course, lab_name(m)))}
    if arguments.module not in labs:
        near = (
            did_you_mean(arguments.module, labs) or f" The labs are: {', '.join(labs) or 'none'}."
        )
        raise UsageError(f"There is no lab `{arguments.module}` here.{near}")
    lab = labs[arguments.module]
    given = {"csv": arguments.csv, "label": arguments.label}
    sys.argv[1:] = [f"--{option}={value}" for option, value in given.items() if value]
    if sys.argv[1:] and not reads_a_table(lab):
        raise UsageError(f"The lab `{arguments.module}` reads no CSV file.")
    return run_script(lab, course)
