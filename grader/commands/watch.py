"""`grader watch`: grade again on every save."""

import signal
import sys
from argparse import Namespace

from grader.commands.check import own_work
from grader.views.terminal import is_terminal, paint_for
from grader.workloop.screen import Log, Screen
from grader.workloop.watch import WatchLoop


def run(arguments: Namespace) -> int:
    work, paint = own_work(arguments), paint_for(sys.stdout)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so the terminal is put back
    display = Screen(paint, str(work.path.resolve())) if is_terminal(sys.stdout) else Log(paint)
    try:
        WatchLoop(work, display.show).run()
    finally:
        print()
    return 0
