"""The cells that a kernel has run, in the order of running."""

import re
import symtable
from typing import Any, NamedTuple

from grader.worker.magics import as_python


class Run(NamedTuple):
    """The latest run of one cell."""

    number: int  # as Jupyter shows it beside the cell
    text: str
    cell_id: str | None  # not every front end sends one
    binds: frozenset[str]


class History:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.runs: list[Run] = []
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
            self.runs.append(Run(number, text, cell_id, bound_in(text)))
            self.ever_bound |= self.runs[-1].binds


def bound_in(cell: str) -> frozenset[str]:
    try:
        symbols = symtable.symtable(as_python(cell).python, "", "exec").get_symbols()
    except (SyntaxError, ValueError, RecursionError):  # the worker will report it
        return frozenset(re.findall(r"(?m)^(?:def|class) +(\w+)", cell))
    return frozenset(s.get_name() for s in symbols if s.is_assigned() or s.is_imported())
