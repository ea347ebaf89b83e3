"""`grader verify`: test the course's own tests."""

import sys
from argparse import Namespace

from grader.course.banks import Banks
from grader.course.course import Course
from grader.verify.audit import audit
from grader.verify.view import audit_lines
from grader.views.terminal import ProgressLine, building_progress, paint_for


def run(arguments: Namespace) -> int:
    course = Course(arguments.course, arguments.homework, arguments.only)
    course.definitions()  # a handout has none, and is turned down here
    banks = Banks(course)
    banks.prepare(course.selected, building_progress())
    found = audit(banks, ProgressLine("Verifying"))
    print(*audit_lines(found, course, paint_for(sys.stdout)), sep="\n", flush=True)
    return 1 if found.problems else 0
