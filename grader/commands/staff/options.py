"""The commands that need the full course."""

from argparse import ArgumentTypeError
from datetime import datetime
from pathlib import Path

from grader.commands.options import Commands, bare_command, command, exercise_command, flag, output

_UNSAFE = "grade even where student code cannot be confined; stamped on the results"


def add_staff_commands(commands: Commands) -> None:
    init = bare_command(commands, "init", "start a course's folder")
    init.add_argument("folder", type=Path, metavar="DIR")

    purpose = "show the model answer beside yours, once yours passes"
    solution = exercise_command(commands, "solution", purpose)

    verify = command(commands, "verify", "test the course's own tests")
    verify.add_argument(
        "--mutants",
        nargs="?",
        const=True,
        type=Path,
        metavar="PATH",
        help="also mutate a right solution (default: the course's own), and list the survivors",
    )

    handout = command(commands, "handout", "write the students' kit")
    handout.add_argument("folder", type=Path, metavar="DIR")
    flag(handout, "--notebooks", "add a notebook for each module")
    handout.add_argument("--kit-url", metavar="URL", help="the kit's zip or git URL, for Colab")
    flag(handout, "--no-zip", "do not write DIR.zip as well")
    flag(handout, "--keep-work", "DIR is yours, not for students")

    grade = command(commands, "grade", "grade a class")
    grade.add_argument(
        "submissions", type=Path, nargs="+", metavar="CLASS", help="folders or downloads"
    )
    grade.add_argument("--out", type=Path, required=True, metavar="DIR")
    grade.add_argument(
        "--layout",
        choices=["own", "canvas", "moodle", "gradescope"],
        help="who named the submissions, where the names leave it open",
    )
    output(
        grade,
        "--gradebook",
        "write the grades to import, matched with this Canvas or Moodle export",
    )
    grade.add_argument("--column", metavar="TITLE", help="the gradebook's column to fill in")
    flag(grade, "--scale", "scale to the gradebook's maximum")
    grade.add_argument(
        "--since",
        type=_time,
        metavar="TIME",
        help="put into the gradebook only the grades that changed after the last import",
    )
    flag(grade, "--final", "show secret cases in the feedback")
    flag(grade, "--practice", "use the public cases only")
    flag(grade, "--replace", "let this run drop students from the results, or change exercises")
    grade.add_argument(
        "--student", metavar="NAME", help="rerun and show one student, secret cases included"
    )
    grade.add_argument("--jobs", type=int, metavar="N", help="processes (default: all cores)")
    flag(
        grade,
        "--unsafe-no-isolation",
        _UNSAFE,
    )

    review = bare_command(commands, "review", "answer, mark and settle a class in the browser")
    review.add_argument("results", type=Path, metavar="RESULTS", help="the --out of `grade`")
    flag(review, "--no-browser", "only print the address")

    bundle = command(commands, "bundle", "write a platform's autograder")
    bundle.add_argument("platform", choices=["gradescope", "prairielearn", "classroom50"])
    bundle.add_argument("--out", type=Path, required=True, metavar="PATH")
    flag(
        bundle,
        "--final",
        "let Gradescope show secret cases with the grades, and retire them",
    )
    flag(
        bundle,
        "--unsafe-no-isolation",
        _UNSAFE,
    )
    for each in (init, solution, verify, handout, grade, review, bundle):
        each.set_defaults(package=__package__)


def _time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError):
        raise ArgumentTypeError("write a time such as 2027-03-01T14:30") from None
