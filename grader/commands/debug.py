"""`grader debug`: open a failing call in pdb. This alone runs a submission unconfined."""

import os
import signal
import subprocess
import sys
import tempfile
from argparse import Namespace
from pathlib import Path
from typing import Any

from grader.commands.check import own_work
from grader.course.banks import Banks
from grader.course.index import ExerciseInfo
from grader.errors import UsageError
from grader.grading.program import Program
from grader.report import escaped
from grader.runner import Runner
from grader.storage import freeze, write_atomically
from grader.submission.files import Files
from grader.views.terminal import building_progress, paint_for, show_slow
from grader.views.text import result_text
from grader.worker.fork_server import link_data
from grader.workloop.own_work import OwnWork, handed_out, memory_folder
from grader.workspace import ENGINE

_START = (
    "import sys; sys.path.insert(0, sys.argv.pop()); import grader; del sys.path[0]; "
    "from grader.workloop.debugger import main; main()"
)
_NO_ZIPS = (
    "`grader debug` runs code unconfined, so it is for your own files and opens no zip. "
    "`grader check` is the command for other people's code."
)


def run(arguments: Namespace) -> int:
    work = own_work(arguments)
    exercise = handed_out(work.course, arguments.id)
    if work.path.suffix.lower() == ".zip":
        raise UsageError(_NO_ZIPS)
    files = work.files()
    with Runner(Banks(work.course)) as runner:
        report = runner.grade(files, [exercise], on_building=building_progress(), on_slow=show_slow)
        [result] = report.redacted().exercises
        if text := result_text(result, work.reader, paint_for(sys.stdout)):
            print(text, end="\n\n")
        call = next((failure.call for failure in result.failures if failure.call), None)
        if call is None:
            state = "passes" if result.status == "passed" else "has no failing call"
            print(f"{exercise.name} {state}: nothing to debug.")
            return report.exit_code
        plan = _plan(runner.best_program(files, exercise), files, exercise, work.path)
        _confirm_ownership(work)
        _open_debugger(plan | {"call": call}, runner.sandbox.data)
    return 0


def _confirm_ownership(work: OwnWork) -> None:
    """Ask once for the project's own assignments, and every time for anything else."""
    consent = memory_folder(work.workspace) / "is-own-code"
    if work.is_usual and consent.exists():
        return
    print(
        f"This runs {escaped(str(work.path.resolve()))} outside the sandbox,\n"
        "where it can read, change and send anything that you can.\n"
        "Did you write this code yourself? Type yes to go on: ",
        end="",
        flush=True,
    )
    # Unbuffered, so that the lines after this one are left for the debugger.
    with open(0, "rb", buffering=0, closefd=False) as keyboard:
        answer = keyboard.readline(100)
    if answer.strip().lower() not in (b"y", b"yes"):
        raise UsageError("Nothing was run. Use `grader check` for other people's code.")
    if work.is_usual:
        write_atomically(consent, "")


def _plan(program: Program, own: Files, exercise: ExerciseInfo, path: Path) -> dict[str, Any]:
    program.open(exercise).close()  # finds the top-level statements that hang or crash
    folder = (path if path.is_dir() else path.parent).resolve()
    job, _ = program.job([exercise.module], exercise.name)
    files = {name: program.layout.files[name] for name in job["files"]}
    if any(f in own.sources and not (folder / f.path).is_file() for f in files.values()):
        raise UsageError(_NO_ZIPS)
    sources = {program.shown(file): (str(folder / file.path), file.data) for file in files.values()}
    return {"job": job, "module": exercise.module, "sources": sources}


def _open_debugger(plan: dict[str, Any], data: list[str]) -> None:
    sys.stdout.flush()
    # A scratch folder, as in grading: top-level code that writes files must not hit the project.
    with tempfile.TemporaryDirectory(prefix="grader-") as scratch:
        link_data(data, scratch)
        (file := Path(scratch, ".plan")).write_bytes(freeze(plan))
        signal.signal(signal.SIGINT, lambda *_: None)  # from here on, Ctrl-C is the debugger's
        command = [sys.executable, "-P", "-c", _START, str(file), str(ENGINE.parent)]
        subprocess.run(command, cwd=scratch, env=os.environ | {"PYTHONHASHSEED": "0"})
