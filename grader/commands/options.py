"""Options that several commands share."""

import argparse
from pathlib import Path
from typing import TypeAlias

from grader.workspace import PACKED

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def bare_command(commands: Commands, name: str, purpose: str) -> argparse.ArgumentParser:
    return commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")


def command(
    commands: Commands, name: str, purpose: str, only: bool = True
) -> argparse.ArgumentParser:
    """One that takes a course and a homework."""
    sub = bare_command(commands, name, purpose)
    sub.set_defaults(only=[], course=None)
    if not PACKED.exists():
        sub.add_argument("--course", type=Path, metavar="PATH", help="course.toml, or its folder")
    sub.add_argument("--homework", metavar="NAME", help="a homework's name")
    if only:
        purpose = "a module, an exercise's name or MODULE.NAME"
        sub.add_argument("--only", nargs="+", action="extend", metavar="ID", help=purpose)
    return sub


def exercise_command(commands: Commands, name: str, purpose: str) -> argparse.ArgumentParser:
    """One that is about one exercise in a submission."""
    sub = command(commands, name, purpose, only=False)
    sub.add_argument("id", metavar="ID")
    submission(sub)
    return sub


def submission(sub: argparse.ArgumentParser) -> None:
    purpose = "a folder, zip, .py file or notebook (default: assignments)"
    sub.add_argument("path", nargs="?", type=Path, metavar="PATH", help=purpose)


def output(sub: argparse.ArgumentParser, option: str, purpose: str) -> None:
    sub.add_argument(option, type=Path, metavar="FILE", help=purpose)


def flag(sub: argparse.ArgumentParser, option: str, purpose: str) -> None:
    sub.add_argument(option, action="store_true", help=purpose)
