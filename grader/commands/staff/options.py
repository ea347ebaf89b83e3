"""The commands that need the full course."""

from argparse import ArgumentTypeError
from datetime import datetime
from pathlib import Path

from grader.commands.options import Commands, command, output, submission


def add_staff_commands(commands: Commands) -> None:
    purpose = "start a course's folder"
    init = commands.add_parser("init", help=purpose, description=f"{purpose.capitalize()}.")
    init.add_argument("folder", type=Path, metavar="DIR")

    solution = command(
        commands, "solution", "show the model answer beside yours, once yours passes", only=False
    )
    solution.add_argument("id", metavar="ID")
    submission(solution)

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
    handout.add_argument("--notebooks", action="store_true", help="add a notebook for each module")
    handout.add_argument("--kit-url", metavar="URL", help="the kit's zip or git URL, for Colab")
    handout.add_argument("--no-zip", action="store_true", help="do not write DIR.zip as well")
    handout.add_argument("--keep-work", action="store_true", help="DIR is yours, not for students")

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
    grade.add_argument("--scale", action="store_true", help="scale to the gradebook's maximum")
    grade.add_argument(
        "--since",
        type=_time,
        metavar="TIME",
        help="put into the gradebook only the grades that changed after the last import",
    )
    grade.add_argument("--final", action="store_true", help="show secret cases in the feedback")
    grade.add_argument("--practice", action="store_true", help="use the public cases only")
    grade.add_argument(
        "--replace",
        action="store_true",
        help="let this run drop students from the results, or change their exercises",
    )
    grade.add_argument(
        "--student", metavar="NAME", help="rerun and show one student, secret cases included"
    )
    grade.add_argument("--jobs", type=int, metavar="N", help="processes (default: all cores)")
    grade.add_argument(
        "--unsafe-no-isolation",
        action="store_true",
        help="go on where student code cannot be confined; stamped on the results",
    )

    purpose = "answer, mark and settle a graded class in the browser"
    review = commands.add_parser("review", help=purpose, description=f"{purpose.capitalize()}.")
    review.add_argument("results", type=Path, metavar="RESULTS", help="the --out of `grade`")
    review.add_argument("--no-browser", action="store_true", help="only print the address")

    bundle = command(commands, "bundle", "write a platform's autograder")
    bundle.add_argument("platform", choices=["gradescope", "prairielearn", "classroom50"])
    bundle.add_argument("--out", type=Path, required=True, metavar="PATH")
    bundle.add_argument(
        "--final",
        action="store_true",
        help="let Gradescope show the secret cases once grades are published, and retire them",
    )
    bundle.add_argument(
        "--unsafe-no-isolation",
        action="store_true",
        help="let the bundle grade where student code cannot be confined; stamped on the results",
    )
    for each in (init, solution, verify, handout, grade, review, bundle):
        each.set_defaults(package=__package__)


def _time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError):
        raise ArgumentTypeError("write a time such as 2027-03-01T14:30") from None
