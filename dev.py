"""Set up .venv if need be, then run one task in it. Only Python 3.11 or later is needed.

python dev.py demo              grade the sample submission
python dev.py learn [FOLDER]    take the course, in a folder away from the solutions
python dev.py solution ID       there, show the model answer to an exercise that you have passed
python dev.py test [OPTIONS]    run the tests; the options, such as --cov, go to pytest
python dev.py lint              ruff, mypy and the import rules
"""

import argparse
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = Path(os.environ.get("DEV_VENV", ROOT / ".venv")).absolute()
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
LAST_WORKSPACE = ENVIRONMENT / "workspace"
# The exercises that the sample was written for, whose report the README shows.
DEMO = ["check", "examples/submission", "--only", "confusion_matrix", "accuracy", "error_rate"]
DEMO += ["sensitivity", "specificity", "precision", "recall", "f1_score"]
ADDED = ["--only", "claims", "tables"]  # a kit keeps what it has, and takes these as well


def run(program: str, *arguments: str, quiet: bool = False, folder: Path = ROOT) -> int:
    output = subprocess.DEVNULL if quiet else None
    return subprocess.call([PROGRAMS / program, *arguments], cwd=folder, stdout=output)


def install(extra: str = "") -> None:
    stamp = ENVIRONMENT / f"installed-{extra}"
    wanted = bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT} ...", flush=True)
    if not (ENVIRONMENT / "pyvenv.cfg").exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    if run("python", "-m", "pip", "install", "--quiet", "-e", f".[{extra}]" if extra else "."):
        sys.exit("pip could not install the project.")
    run("python", "-m", "compileall", "-q", "grader", "reference")  # pip leaves a checkout as it is
    stamp.write_bytes(wanted)


def demo() -> int:
    install()
    code = run("grader", *DEMO)
    return 0 if code == 1 else code  # the sample's mistakes are there on purpose


def workspace() -> Path:
    if LAST_WORKSPACE.exists():
        return Path(os.fsdecode(LAST_WORKSPACE.read_bytes()))
    return ROOT.with_name(f"{ROOT.name}-work")


def learn(chosen: str = "", add_modules: bool = False) -> int:
    """The workspace is a kit. Writing it again brings it up to date, and keeps the work."""
    install()
    folder = Path(chosen).resolve() if chosen else workspace()
    handout = "handout", str(folder), "--notebooks", "--no-zip", "--keep-work"
    # A course keeps the cases that it hands out, and those do not belong in this checkout.
    if code := run("grader", *handout, quiet=True, folder=ENVIRONMENT):
        return code
    if add_modules and (code := run("grader", *handout, *ADDED, quiet=True, folder=ENVIRONMENT)):
        return code
    if not (folder / "assignments" / "claims.py").exists():
        print("The course has two more modules. To take them: python dev.py learn --add-modules")
    LAST_WORKSPACE.write_bytes(bytes(folder))
    print(f"Your workspace is {folder}. Edit the files in its assignments folder.", flush=True)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the grader's to handle
    return run("grader", "watch", folder=folder)


def solution(*arguments: str) -> int:
    if not workspace().is_dir():
        sys.exit("There is no workspace yet. Make one with: python dev.py learn")
    install()
    return run("grader", "solution", *arguments, folder=workspace())


def test(*options: str) -> int:
    install("test")
    run("grader", "check", "reference", quiet=True)  # draws the cases once, for every test process
    return run("pytest", "--numprocesses=auto", "--dist=loadfile", *options)


def lint() -> int:
    install("lint,plots,mutants")
    checks = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]
    return max([run(*check) for check in checks])


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    tasks = parser.add_subparsers(required=True, metavar="TASK")
    for task in (demo, learn, solution, test, lint):
        own = tasks.add_parser(task.__name__, description=task.__doc__, add_help=task is not test)
        own.set_defaults(task=task)
    tasks.choices["learn"].add_argument("chosen", nargs="?", default="", metavar="FOLDER")
    tasks.choices["learn"].add_argument(
        "--add-modules", action="store_true", help="add claims and tables to an older workspace"
    )
    tasks.choices["solution"].add_argument("exercise", metavar="ID")
    known, rest = parser.parse_known_args(sys.argv[1:] or ["--help"])
    arguments = vars(known)
    task = arguments.pop("task")
    if rest and task not in (test, solution):  # these two pass their options on
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return task(*arguments.values(), *rest)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("This needs Python 3.11 or later.")
    sys.exit(main())
