"""`grader hint`: show the hints seen so far for one exercise, and one more."""

import sys
from argparse import Namespace

from grader.course.course import Course
from grader.views.terminal import paint_for
from grader.workloop.hints import handed_out, hint_lines, reveal


def run(arguments: Namespace) -> int:
    exercise = handed_out(Course(arguments.course, arguments.homework), arguments.id)
    paint = paint_for(sys.stdout)
    count = reveal(exercise)
    print(paint("bold", exercise.id), *hint_lines(exercise, count, paint), sep="\n")
    if count < len(exercise.hints):
        print(paint("dim", "Run this again for the next one."))
    return 0
