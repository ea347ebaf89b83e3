"""Options that several commands share."""

import argparse
from pathlib import Path
from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

DEFAULT_WORK = Path("assignments")  # told by its identity from a path that was typed
IS_FULL_COURSE = Path(__file__).with_name("staff").exists()


def command(
    commands: Commands, name: str, purpose: str, only: bool = True
) -> argparse.ArgumentParser:
    sub = commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")
    sub.set_defaults(only=[], course=None)
    if IS_FULL_COURSE:
        sub.add_argument("--course", type=Path, metavar="PATH", help="course.toml, or its folder")
    sub.add_argument("--homework", metavar="NAME", help="a homework's name")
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
        default=DEFAULT_WORK,
        metavar="PATH",
        help="a folder, zip, .py file or notebook (default: assignments)",
    )


def output(sub: argparse.ArgumentParser, option: str, purpose: str) -> None:
    sub.add_argument(option, type=Path, metavar="FILE", help=purpose)
