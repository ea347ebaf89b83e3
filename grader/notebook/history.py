"""The cells that a kernel has run, and how their score differs from that of the saved files."""

import contextlib
import json
import re
import symtable
import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from grader.course.index import ExerciseInfo
from grader.notebook.desk import Desk
from grader.report import Report
from grader.submission.files import File, Files
from grader.views.sentences import names_of
from grader.worker.magics import as_python
from grader.worker.notebooks import is_notebook, parts_of
from grader.workloop.own_work import definitions

_RUN_ALL = "restart the kernel, and run all the cells from the top"
_IDLE_LINE = re.compile(r"((check|hint)\([\w\"', =]*\))?\s*(#.*)?")

Cells = tuple[str, ...]


class CellRun(NamedTuple):
    """The latest run of one cell."""

    number: int  # as Jupyter shows it beside the cell
    text: str
    cell_id: str | None  # not every front end sends one
    binds: frozenset[str]


class History:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.runs: list[CellRun] = []
        self.ever_bound: set[str] = set()
        self.hears_of_deletions = False
        for number, text in enumerate(shell.history_manager.input_hist_raw):
            self._add(number, text, None)
        shell.events.register("pre_run_cell", self._before)

    def is_passed(self, name: str) -> bool:
        """Whether the cell that is running passes this name, by itself, to a function."""
        pattern = rf"[(,]\s*{name}\s*[,)]"
        return any(re.search(pattern, run.text) for run in self.runs[-1:])

    def _before(self, cell: Any) -> None:
        request = getattr(self.shell, "parent_header", None) or {}
        details = request.get("metadata", {})
        self.hears_of_deletions |= "deletedCells" in details
        deleted = details.get("deletedCells") or []
        self.runs = [run for run in self.runs if run.cell_id not in deleted]
        if cell.store_history:
            cell_id = details.get("cellId") or details.get("colab", {}).get("cell_id")
            # IPython counts this cell before or after the event, depending on its version.
            number = len(self.shell.history_manager.input_hist_raw)
            self._add(number, cell.raw_cell, cell_id or getattr(cell, "cell_id", None))

    def _add(self, number: int, text: str, cell_id: str | None) -> None:
        self.runs = [
            run
            for run in self.runs
            if (run.cell_id != cell_id if run.cell_id and cell_id else run.text != text)
        ]
        if text.strip():
            self.runs.append(CellRun(number, text, cell_id, bound_in(text)))
            self.ever_bound |= self.runs[-1].binds


class Saved:
    """Grades what would be handed in, since no front end tells a kernel of every edit."""

    def __init__(self, desk: Desk, history: History) -> None:
        self._desk, self._history = desk, history
        self._reports: dict[int, Report] = {}

    def compare(self, ran: Report, due: Sequence[ExerciseInfo]) -> tuple[str, list[str]]:
        """A warning if the scores differ, and the ids of the exercises that wait on unrun cells."""
        if not (files := self._files()):
            return f"Colab did not send the notebook. To be sure of this score, {_RUN_ALL}.", []
        code = {file: _code(file.name, file.data_or_nothing()) for file in files.sources}
        if ran.exit_code == 0 and self._is_what_ran(code, due):
            return "", []
        key = hash((*(each.id for each in due), *((f.path, text) for f, text in code.items())))
        if key not in self._reports or self._reports[key].score is None:
            self._reports[key] = self._desk.grade(files, due)
        saved, by_path = self._reports[key], {file.path: cells for file, cells in code.items()}
        differing, waiting = [], []
        for here, there in zip(ran.exercises, saved.exercises):
            if here.score != there.score:
                differing.append(there)
            if here.status != "passed" and there.status != "todo":
                missed = {here.name, *(failure.missing for failure in here.failures)}
                path = saved.files.get(there.file, "")
                cells = by_path.get(path, ()) if is_notebook(path) else ()
                bound = {name for text in cells for name in bound_in(text)}
                waiting += [here.id] if (missed & bound) - self._history.ever_bound else []
        if not (differing or waiting) or None in (ran.score, saved.score):
            return "", []
        said = f"Your saved files, which you hand in, score {saved.score} of {saved.max_score}."
        if waiting:
            return f"Run the cells above, which this kernel has not run yet. {said}", waiting
        names = names_of(each.id for each in differing)
        return (
            f"{said} They differ in {names} ({differing[0].where}) from the cells that you ran. "
            f"Save the notebook, and check again. If this stays, {_RUN_ALL}."
        ), []

    def _is_what_ran(self, code: dict[File, Cells], due: Sequence[ExerciseInfo]) -> bool:
        """Whether one file has work on these modules, and it is the cells that ran, in order."""
        names = {name for each in due for name in self._desk.course.modules[each.module]}
        held = [file for file in code if file.may_hold(sorted(names))]
        outlines = {file: definitions(file.name, file.data_or_nothing()) for file in held}
        worked = [f for f in held if any(d.name in names and not d.is_stub for d in outlines[f])]
        ran = [run.text for run in self._history.runs]
        return len(worked) == 1 and _work_in(code[worked[0]]) == _work_in(ran)

    def _files(self) -> Files | None:
        """On Colab the notebook is on no disk, and the front end is asked for it."""
        sent = None
        if "google.colab" in sys.modules:
            with contextlib.suppress(Exception):  # Colab does not document this request
                ask = import_module("google.colab._message").blocking_request
                sent = json.dumps(ask("get_ipynb", timeout_sec=10)["ipynb"]).encode()
            if not sent:
                return None
        return self._desk.files(sent, is_preferred=False)


@lru_cache(maxsize=64)
def _code(name: str, data: bytes) -> Cells:
    """Without a notebook's outputs, which change no score."""
    return tuple(parts_of(name, data).values())


def _work_in(cells: Iterable[str]) -> list[str]:
    return [cell.strip() for cell in cells if not _is_idle(cell.strip())]


@lru_cache(maxsize=1024)
def _is_idle(cell: str) -> bool:
    """Whether grading takes nothing from it. A stub does not undo the work above it."""
    stubs = [each for each in definitions("cell.py", cell.encode(errors="replace")) if each.is_stub]
    lines = enumerate(cell.split("\n"), 1)
    rest = (text for n, text in lines if not any(s.holds(s.location.at(n)) for s in stubs))
    return cell.startswith(("%%lab", "%%example")) or all(map(_IDLE_LINE.fullmatch, rest))


def bound_in(cell: str) -> frozenset[str]:
    python, written_to = as_python(cell)
    if written_to:
        return frozenset()
    try:
        symbols = symtable.symtable(python, "", "exec").get_symbols()
    except (SyntaxError, ValueError, RecursionError):  # the worker will report it
        outline = definitions("cell.py", python.encode(errors="replace"))
        return frozenset(each.name for each in outline)
    return frozenset(s.get_name() for s in symbols if s.is_assigned() or s.is_imported())
