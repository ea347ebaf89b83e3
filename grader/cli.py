"""The command line. It only parses: each command's code is imported when it is called."""

import argparse
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from grader.errors import GraderFault, UsageError
from grader.worker import ALLOCATIONS_PER_COLLECTION

_EXIT_CODES = "Exits 0 if everything passed, 1 if not, and 2 for a wrong call or a grader fault."


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(prog="grader", description="Grade the course's exercises.")
    commands = main.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, only: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")
        sub.add_argument("--course", type=Path, metavar="PATH", help="course.toml, or its folder")
        sub.add_argument("--homework", metavar="NAME", help="a homework from course.toml")
        sub.set_defaults(only=[])
        if only:
            sub.add_argument(
                "--only",
                nargs="+",
                action="extend",
                metavar="ID",
                help="a module, an exercise's name or MODULE.NAME",
            )
        return sub

    def submission(sub: argparse.ArgumentParser) -> None:
        sub.add_argument(
            "path",
            nargs="?",
            type=Path,
            default=Path("assignments"),
            metavar="PATH",
            help="a folder, zip, .py file or notebook (default: assignments)",
        )

    def output(sub: argparse.ArgumentParser, option: str, purpose: str) -> None:
        sub.add_argument(option, type=Path, metavar="FILE", help=purpose)

    check = command("check", "grade one submission")
    check.epilog = _EXIT_CODES
    submission(check)
    check.add_argument("--seed", type=int, default=0, metavar="N", help="draw fresh cases")
    output(check, "--json", "write the report as JSON")
    output(check, "--html", "write the report as one web page")
    output(check, "--junit", "write the report as JUnit XML")

    submission(command("watch", "recheck on every save"))

    hint = command("hint", "show one more hint for an exercise", only=False)
    hint.add_argument("id", metavar="ID")

    debug = command("debug", "step through a failing call of your own code in pdb", only=False)
    debug.add_argument("id", metavar="ID")
    submission(debug)

    verify = command("verify", "test the course's own tests")
    verify.add_argument(
        "--mutants",
        nargs="?",
        const=True,
        type=Path,
        metavar="PATH",
        help="also mutate a right solution (default: the course's own), and list the survivors",
    )

    handout = command("handout", "write the students' kit")
    handout.add_argument("folder", type=Path, metavar="DIR")

    grade = command("grade", "grade a class")
    grade.add_argument("submissions", type=Path, metavar="CLASS", help="a folder or a download")
    grade.add_argument("--out", type=Path, required=True, metavar="DIR")
    output(grade, "--gradebook", "fill in a copy of this Canvas or Moodle export")
    grade.add_argument("--column", metavar="TITLE", help="the gradebook's column to fill in")
    grade.add_argument("--scale", action="store_true", help="scale to the gradebook's maximum")
    grade.add_argument("--final", action="store_true", help="show secret cases in the feedback")
    grade.add_argument("--practice", action="store_true", help="use the public cases only")
    grade.add_argument("--jobs", type=int, metavar="N", help="processes (default: all cores)")
    grade.add_argument(
        "--unsafe-no-isolation",
        action="store_true",
        help="go on where student code cannot be confined; stamped on the results",
    )

    bundle = command("bundle", "write a platform's autograder")
    bundle.add_argument("platform", choices=["gradescope", "prairielearn", "classroom50"])
    bundle.add_argument("--out", type=Path, required=True, metavar="PATH")
    bundle.add_argument(
        "--unsafe-no-isolation",
        action="store_true",
        help="let the bundle grade where student code cannot be confined; stamped on the results",
    )
    return main


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Inside a Python string such an escape means the same, so calls stay pasteable.
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    arguments = parser().parse_args(argv)
    try:
        code: int = importlib.import_module(f"grader.commands.{arguments.command}").run(arguments)
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `grader check | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (UsageError, OSError) as error:
        print(f"grader: {error}", file=sys.stderr)
    except GraderFault as fault:
        print(f"grader: a fault of the grader's, not of the submission: {fault}", file=sys.stderr)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and Path(__file__).with_name("packed").exists():
            lack = f"`{error.name}`, which the full course installs and this ready-made copy lacks"
            print(f"grader: `grader {arguments.command}` needs {lack}.", file=sys.stderr)
            return 2
        sys.excepthook(*sys.exc_info())
        print("grader: this is a fault of the grader's, not of the submission.", file=sys.stderr)
    return 2
