"""The process in which `grader debug` loads a submission as a worker does, and runs pdb."""

import io
import linecache
import math
import pdb
import sys
import traceback
from pathlib import Path
from types import FrameType
from typing import Any

from grader.storage import thaw
from grader.worker.batches import take_over_chance
from grader.worker.channel import PROGRESS_SIZE
from grader.worker.console import Console
from grader.worker.loader import Loader
from grader.worker.notebooks import parts_of

_HELP = "n next line   s step in   p NAME print   ll list   c continue   q quit"


class _Debugger(pdb.Pdb):
    """Stops in the student's code only, and names its files by their real paths."""

    def __init__(self, paths: dict[str, str]) -> None:
        self.paths = paths
        self.has_quit = False
        super().__init__()

    def canonic(self, filename: str) -> str:
        return self.paths.get(filename) or super().canonic(filename)

    def stop_here(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename in self.paths and super().stop_here(frame)

    def user_call(self, frame: FrameType, argument_list: Any) -> None:
        """Stop at a function's first line instead of its `def`."""

    def set_quit(self) -> None:
        self.has_quit = True
        super().set_quit()


def main() -> None:
    plan = thaw(Path(sys.argv.pop()).read_bytes())
    name = plan["job"]["name"]
    namespace = {"math": math, name: getattr(_load(plan["job"], plan["module"]), name)}
    debugger = _Debugger(_register(plan["sources"]))
    print(_HELP)
    for line in plan["call"].splitlines():
        print(f"\n>>> {line}")
        _run(debugger, line, namespace)
        if debugger.has_quit:
            break


def _load(job: dict[str, Any], module: str) -> Any:
    """Top-level code neither prints nor waits, as in grading. Afterwards the terminal is back."""
    usual = sys.stdin, sys.stdout, sys.stderr, sys.breakpointhook, pdb.set_trace
    console = Console()
    loader = Loader(job, console.install(), [0] * (PROGRESS_SIZE // 8))
    loader.skip_debugger = console.skip_debugger
    take_over_chance()
    try:
        return loader.load(module)
    finally:
        sys.stdin, sys.stdout, sys.stderr, sys.breakpointhook, pdb.set_trace = usual
        loader.skip_debugger = None


def _run(debugger: _Debugger, line: str, namespace: dict[str, Any]) -> None:
    try:
        debugger.run(compile(line + "\n", "<call>", "single"), namespace)
    except (Exception, SystemExit) as error:
        print(*traceback.format_exception_only(error), sep="", end="")
        trace = error.__traceback__
        while trace and trace.tb_frame.f_code.co_filename not in debugger.paths:
            trace = trace.tb_next
        if trace:
            print("This is where it was raised. You can still look at the variables.")
            debugger.reset()
            debugger.interaction(None, trace)


def _register(sources: dict[str, tuple[str, bytes]]) -> dict[str, str]:
    """Give pdb the text that was compiled. Return the real path for each compiled name."""
    paths = {}
    for shown, (path, data) in sources.items():
        for part, text in parts_of(shown, data).items():
            real = paths[part.code_name] = f"{path}, cell {part.cell}" if part.cell else path
            lines = io.StringIO(text.rstrip() + "\n", newline=None).readlines()
            for name in part.code_name, real:
                linecache.cache[name] = len(text), None, lines, name
    return paths
