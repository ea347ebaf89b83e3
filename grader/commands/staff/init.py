"""`grader init`: start a course's folder."""

import shlex
from argparse import Namespace
from pathlib import Path

from grader.errors import UsageError
from grader.storage import write_atomically
from grader.workspace import COURSE_FILE

_TEMPLATE = Path(__file__).with_name("templates") / COURSE_FILE
_IGNORED = "# Secret cases and students' work stay out of git.\n.grader/\nresults/\n__pycache__/\n"


def run(arguments: Namespace) -> int:
    folder: Path = arguments.folder
    file = folder / COURSE_FILE
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a folder.")
    if file.exists() or file.is_symlink():
        raise UsageError(f"{file} already exists, and was left as it is.")
    write_atomically(file, _TEMPLATE.read_bytes())
    if not (folder / ".gitignore").exists():
        write_atomically(folder / ".gitignore", _IGNORED)
    print(
        f"Wrote {file}, with one homework, hw1. Next:",
        f"  cd {shlex.quote(str(folder))}",
        "  grader list",
        "  grader handout ../kit --homework hw1",
        "  grader grade submissions.zip --out results/hw1 --homework hw1",
        sep="\n",
    )
    return 0
