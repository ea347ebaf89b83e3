"""The branches of the solutions that no case takes, measured by coverage.py."""

import ast
import inspect
import json
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import coverage

from grader.authoring import Exercise
from grader.bank.model import Bank
from grader.course.course import Course
from grader.worker.batches import replay

Arc = tuple[str, tuple[int, int]]  # a file, and a step that was taken from one line to another

REFUSAL = "refuse bad input"
EXTRA = "need a keyword-only extra"
HELPER = "are in helper files"


class Branch(NamedTuple):
    file: Path
    line: int
    text: str
    excuse: str  # why the contract need not reach it; empty if it should


def _meter(solutions: Iterable[Path]) -> coverage.Coverage:
    folders = {path.resolve().parent for path in solutions}
    patterns = [str(folder / "*.py") for folder in folders]
    meter = coverage.Coverage(data_file=None, branch=True, config_file=False, include=patterns)
    meter.set_option("run:disable_warnings", ["no-data-collected"])
    return meter


def arcs_taken(exercise: Exercise, bank: Bank, solutions: Iterable[Path]) -> set[Arc]:
    meter = _meter(solutions)
    with meter.collect():
        for batch in bank.batches:
            list(replay(exercise.solution, batch.calls, batch.seed))
    data = meter.get_data()
    return {(file, arc) for file in data.measured_files() for arc in data.arcs(file) or ()}


def unreached(taken: set[Arc], course: Course) -> list[Branch]:
    """The ways not taken from lines that were run, so code behind them is listed once."""
    own = {path.resolve() for path in course.solutions.values()}
    if not taken:
        return []
    meter, paths = _meter(own), {path for path, _ in taken}
    meter.get_data().add_arcs({path: [arc for at, arc in taken if at == path] for path in paths})
    with tempfile.TemporaryDirectory() as folder:
        meter.json_report(outfile=f"{folder}/report.json")
        files = json.loads(Path(folder, "report.json").read_bytes())["files"]
    branches = []
    for name, measured in files.items():
        file, run = Path(name).resolve(), set(measured["executed_lines"])
        source = file.read_bytes()
        lines, nodes = source.splitlines(), list(ast.walk(ast.parse(source)))
        statements = {n.lineno: n for n in reversed(nodes) if isinstance(n, ast.stmt)}
        extras = set(_extras_in(file, course.definitions().values()))
        for start, end in measured["missing_branches"]:
            fork, way = statements.get(start), statements.get(end)
            if start not in run or isinstance(fork, ast.FunctionDef):  # a one-line def is no fork
                continue
            excuse = "" if file in own else HELPER
            if way and _refuses(way):
                excuse = REFUSAL
            elif isinstance(fork, ast.If | ast.While) and extras & _names_in(fork.test):
                excuse = EXTRA
            shown = lines[start - 1].decode(errors="replace").strip()
            branches.append(Branch(file, start, f"`{shown}` {_never(fork, end)}", excuse))
    return sorted(branches)


def _never(fork: ast.stmt | None, end: int) -> str:
    if not isinstance(fork, ast.If | ast.While | ast.For):
        return f"never leads to line {end}" if end > 0 else "never ends the function"
    enters = fork.body[0].lineno <= end <= (fork.body[-1].end_lineno or 0)
    if isinstance(fork, ast.For):
        return "never has an item" if enters else "never runs to its end"
    return "is never true" if enters else "is never false"


def _refuses(statement: ast.stmt) -> bool:
    is_warning = isinstance(statement, ast.Expr) and "warn" in _names_in(statement)
    return isinstance(statement, ast.Raise) or is_warning


def _names_in(tree: ast.AST) -> set[str]:
    named = (node for node in ast.walk(tree) if isinstance(node, ast.Name | ast.Attribute))
    return {node.id if isinstance(node, ast.Name) else node.attr for node in named}


def _extras_in(file: Path, exercises: Iterable[Exercise]) -> Iterator[str]:
    """The optional keyword-only parameters of the file's solutions."""
    for solution in (exercise.solution for exercise in exercises):
        if Path(inspect.getfile(inspect.unwrap(solution))).resolve() == file:
            for each in inspect.signature(solution).parameters.values():
                if each.kind is each.KEYWORD_ONLY and each.default is not each.empty:
                    yield each.name
