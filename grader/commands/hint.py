"""`grader hint`: show the hints seen so far for one exercise, and one more."""

import sys
from argparse import Namespace

from grader.commands.check import own_work
from grader.views.terminal import building_progress, paint_for
from grader.views.text import joined
from grader.workloop.hints import next_hints
from grader.workloop.own_work import handed_out


def run(arguments: Namespace) -> int:
    # The author's hints can be read anywhere, even where there is no code to speak about.
    work = own_work(arguments, may_be_absent=True)
    exercise, paint = handed_out(work.course, arguments.id), paint_for(sys.stdout)
    submission = work.submission() if work.path.exists() else None
    hints, has_more = next_hints(work, submission, exercise, work.reader, building_progress())
    print(paint("bold", exercise.id), *(joined(each, paint) for each in hints), sep="\n")
    if has_more:
        print(paint("dim", "Run this again for the next one."))
    return 0
