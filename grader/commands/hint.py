"""`grader hint`: show the hints seen so far for one exercise, and one more."""

import sys
from argparse import Namespace

from grader.commands.check import course_and_submission
from grader.commands.options import DEFAULT_WORK
from grader.course.course import Course
from grader.kit.work import submission_at
from grader.views.reader import at_the_keyboard
from grader.views.terminal import building_progress, paint_for
from grader.workloop.hints import handed_out, seen_hints
from grader.workloop.memory import project_folder


def run(arguments: Namespace) -> int:
    if arguments.path is DEFAULT_WORK and not arguments.path.exists():
        # The author's hints can be read anywhere, even where there is no code to speak about.
        course = Course(arguments.course, arguments.homework)
        path = project_folder() / DEFAULT_WORK
    else:
        course, path = course_and_submission(arguments)
    exercise, paint = handed_out(course, arguments.id), paint_for(sys.stdout)
    submission = submission_at(path) if path.exists() else None
    hints, has_more = seen_hints(
        course, submission, exercise, at_the_keyboard(), paint, building_progress()
    )
    print(paint("bold", exercise.id), *hints, sep="\n")
    if has_more:
        print(paint("dim", "Run this again for the next one."))
    return 0
