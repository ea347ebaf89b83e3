"""`grader hint`: show the hints seen so far for one exercise, and one more."""

import sys
from argparse import Namespace

from grader.course.course import Course
from grader.views.terminal import paint_for
from grader.workloop.hints import handed_out, hint_lines, reveal


def run(arguments: Namespace) -> int:
    brief = handed_out(Course(arguments.course, arguments.homework), arguments.id)
    paint = paint_for(sys.stdout)
    count = reveal(brief)
    print(paint("bold", brief.id), *hint_lines(brief, count, paint), sep="\n")
    if count < len(brief.hints):
        print(paint("dim", "Run this again for the next one."))
    return 0
