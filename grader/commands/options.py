"""Options that several commands share."""

import argparse
from pathlib import Path
from typing import TypeAlias

from grader.workspace import PACKED

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def command(
    commands: Commands, name: str, purpose: str, only: bool = True
) -> argparse.ArgumentParser:
    sub = commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")
    sub.set_defaults(only=[], course=None)
    if not PACKED.exists():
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
    purpose = "a folder, zip, .py file or notebook (default: assignments)"
    sub.add_argument("path", nargs="?", type=Path, metavar="PATH", help=purpose)


def output(sub: argparse.ArgumentParser, option: str, purpose: str) -> None:
    sub.add_argument(option, type=Path, metavar="FILE", help=purpose)
