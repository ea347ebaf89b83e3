"""The branches of the solutions that no case takes, measured by coverage.py."""

import ast
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import coverage

from grader.authoring import Exercise
from grader.bank.model import Bank
from grader.course.course import Course
from grader.worker.batches import replay
from grader.worker.syntax import names_read

Arc = tuple[str, tuple[int, int]]  # a file, and a step that was taken from one line to another


def _meter(course: Course) -> coverage.Coverage:
    files = [str(path.resolve()) for path in course.solutions.values()]
    meter = coverage.Coverage(data_file=None, branch=True, config_file=False, include=files)
    meter.set_option("run:disable_warnings", ["no-data-collected"])
    return meter


def arcs_taken(exercise: Exercise, bank: Bank, course: Course) -> set[Arc]:
    meter = _meter(course)
    with meter.collect():
        for batch in bank.batches:
            list(replay(exercise.solution, batch.calls, batch.seed))
    data = meter.get_data()
    return {(file, arc) for file in data.measured_files() for arc in data.arcs(file) or ()}


def unreached(taken: set[Arc], course: Course) -> Iterator[str]:
    """A line on each way not taken from a line that was run, so code behind it is listed once."""
    meter, paths = _meter(course), {path for path, _ in taken}
    meter.get_data().add_arcs({path: [arc for at, arc in taken if at == path] for path in paths})
    with tempfile.TemporaryDirectory() as folder:
        meter.json_report(outfile=f"{folder}/report.json")
        files = json.loads(Path(folder, "report.json").read_bytes())["files"]
    for name, measured in sorted(files.items()):
        file = Path(name).resolve()
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
        statements = {n.lineno: n for n in reversed(nodes) if isinstance(n, ast.stmt)}
        extras = {a.arg for n in nodes if isinstance(n, ast.arguments) for a in n.kwonlyargs}
        for start, end in sorted(measured["missing_branches"]):
            fork = statements.get(start)
            if not fork or start not in measured["executed_lines"]:
                continue
            if not _is_beyond_the_exercise(fork, statements.get(end), extras):
                shown = ast.unparse(fork).partition("\n")[0]
                yield f"{file.parent.name}/{file.name}:{start}: `{shown}` {_never(fork, end)}"


def _is_beyond_the_exercise(fork: ast.stmt, way: ast.stmt | None, extras: set[str]) -> bool:
    """No case is bad input, or passes one of the keyword-only `extras` that a stub may omit."""
    warns = isinstance(way, ast.Expr) and "warn" in ast.unparse(way)
    is_extra = isinstance(fork, ast.If | ast.While) and bool(extras & names_read(fork.test))
    # To coverage.py, a `def` on one line is a fork.
    return warns or is_extra or isinstance(way, ast.Raise) or isinstance(fork, ast.FunctionDef)


def _never(fork: ast.stmt, end: int) -> str:
    if isinstance(fork, ast.If | ast.While):
        return f"is never {'true' if end == fork.body[0].lineno else 'false'}"
    return f"never leads to line {end}" if end > 0 else "never ends the function"
