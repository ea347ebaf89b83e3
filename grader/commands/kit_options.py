"""The commands that only a students' kit has."""

from pathlib import Path

from grader.commands.options import Commands, command


def add_kit_commands(commands: Commands) -> None:
    command(commands, "submit", "write submission.zip, and grade that zip", only=False)

    purpose = "take a newer kit, and keep your work"
    update = commands.add_parser("update", help=purpose, description=f"{purpose.capitalize()}.")
    update.add_argument("kit", type=Path, metavar="KIT", help="its folder or zip")

    # grade.py runs these two itself. They are listed for the help.
    commands.add_parser("pytest", help="show each exercise as a test; takes pytest's options")
    commands.add_parser("setup", help="make .venv, with pytest and a `grader` command")
