"""`grader watch`: grade again on every save."""

import signal
import sys
from argparse import Namespace

from grader.commands.check import course_and_submission
from grader.views.terminal import is_terminal, paint_for
from grader.workloop.display import Log, Screen
from grader.workloop.interruptible import InterruptibleRunner
from grader.workloop.watch import Watch


def run(arguments: Namespace) -> int:
    course, path = course_and_submission(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so the terminal is put back
    runner = InterruptibleRunner(course)
    with runner:
        display = Screen(str(path.resolve())) if is_terminal(sys.stdout) else Log()
        Watch(runner, path, display, paint_for(sys.stdout)).run()
    return 0
