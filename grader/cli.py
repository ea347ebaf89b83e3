"""The command line. It only parses: each command's code is imported when it is called."""

import argparse
import atexit
import contextlib
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from grader import __version__
from grader.commands.options import (
    bare_command,
    command,
    exercise_command,
    flag,
    output,
    submission,
)
from grader.errors import GraderFault, UsageError
from grader.submission.files import Unreadable
from grader.worker import ALLOCATIONS_PER_COLLECTION
from grader.workspace import Workspace

_EXIT_CODES = "Exits 0 if everything passed, 1 if not, and 2 for a wrong call or a grader fault."


def parser(only_check: bool = False) -> argparse.ArgumentParser:
    """Students run `check` again and again, so it does not wait for the other commands' options."""
    workspace = Workspace.find()
    program, is_full_course = workspace.command, not workspace.packed_course
    main = argparse.ArgumentParser(prog=program, description="Grade the course's exercises.")
    main.add_argument("--version", action="version", version=f"grader {__version__}")
    main.set_defaults(package="grader.commands")
    commands = main.add_subparsers(dest="command", required=True, metavar="COMMAND")

    check = command(commands, "check", "grade one submission")
    check.epilog = _EXIT_CODES
    check.set_defaults(seed=0)
    submission(check)
    if is_full_course:
        check.add_argument("--seed", type=int, default=0, metavar="N", help="draw fresh cases")
    flag(check, "--full", "print long calls whole")
    output(check, "--json", "write the report as JSON")
    output(check, "--html", "write the report as one web page")
    output(check, "--junit", "write the report as JUnit XML")
    if only_check:
        return main

    submission(command(commands, "watch", "recheck on every save"))
    command(commands, "list", "name the exercises, with their points and rules")
    exercise_command(commands, "hint", "show one more hint for an exercise")
    exercise_command(commands, "debug", "step through a failing call of your own code in pdb")

    lab = command(commands, "lab", "run a module's lab on your own functions", only=False)
    lab.add_argument("module", metavar="MODULE")
    output(lab, "--csv", "a table of your own, for the labs `classifiers` and `tables`")
    lab.add_argument("--label", metavar="COLUMN", help="its column to predict (default: the last)")

    if is_full_course:
        from grader.commands.staff.options import add_staff_commands

        add_staff_commands(commands)
    else:
        command(commands, "submit", "write submission.zip, and grade that zip", only=False)
        update = bare_command(commands, "update", "take a newer kit, and keep your work")
        update.add_argument("kit", type=Path, metavar="KIT", help="its folder or zip")
        # grade.py runs these two itself. They are listed for the help.
        commands.add_parser("pytest", help="show each exercise as a test; takes pytest's options")
        commands.add_parser("setup", help="make .venv, with pytest and a `grader` command")
    return main


def main(argv: Sequence[str] | None = None, kit: Path | None = None) -> int:
    """A kit's grade.py passes its own folder, so that it can be run from any other."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Inside a Python string such an escape means the same, so calls stay pasteable.
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)  # or Python would search all objects for cycles as it ends
    words = sys.argv[1:] if argv is None else list(argv)
    try:
        if kit:
            from grader.kit.start import prepare

            words = prepare(kit, words)
        arguments = parser(only_check=words[:1] == ["check"]).parse_args(words)
        if kit and not kit.samefile("."):  # the paths that were typed must mean the same files
            paths = ((k, v) for k, v in vars(arguments).items() if isinstance(v, Path))
            vars(arguments).update({name: path.absolute() for name, path in paths})
            os.chdir(kit)
        module = importlib.import_module(f"{arguments.package}.{arguments.command}")
        code: int = module.run(arguments)
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `grader check | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (UsageError, Unreadable, OSError) as error:
        print(f"grader: {error}", file=sys.stderr)
    except GraderFault as fault:
        print(f"grader: a fault of the grader's, not of the submission: {fault}", file=sys.stderr)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and Workspace.find().packed_course:
            lack = f"`{error.name}`, which the full course installs and this ready-made copy lacks"
            print(f"grader: `grader {words[0]}` needs {lack}.", file=sys.stderr)
            return 2
        sys.excepthook(*sys.exc_info())
        print("grader: this is a fault of the grader's, not of the submission.", file=sys.stderr)
    return 2


def program() -> int:
    """The installed command. Its last act skips Python's freeing of every object, one by one."""
    finished: list[int] = []
    atexit.register(lambda: finished and os._exit(finished[0]))  # first in, so it runs last
    finished.append(main())
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    return finished[0]
