"""Grade one submission with the engine beside this file. Written by `grader bundle`."""

import os
import sys

if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036  (the platform chooses the interpreter)
        sys.exit("The grader needs Python 3.11 or later, not " + sys.version.split()[0])
    if not sys.flags.isolated:
        # Otherwise PYTHONPATH could put the student's files before the standard library.
        added = os.environ.get("PYTHONPATH", "").split(os.pathsep)
        untrusted = {os.path.abspath(each) for each in (os.curdir, *added)}
        sys.path[:] = [each for each in sys.path if os.path.abspath(each) not in untrusted]

    from pathlib import Path

    here = Path(__file__).resolve().parent
    sys.path[:0] = [str(here / "engine"), str(here / "packages")]

    from grader.platforms.job import main

    sys.exit(main(here / "engine"))
