"""The cells that a kernel has run, as the notebook that the student would save."""

import re
import symtable
import time
import traceback
from collections.abc import Iterable
from typing import Any, NamedTuple

from grader.notebook.cells import Cell, notebook_bytes
from grader.notebook.skipping import without_experiments, without_statement
from grader.worker.magics import as_python

_SLOW_SECONDS = 0.05


class Run(NamedTuple):
    """The latest run of one cell."""

    number: int  # as Jupyter shows it beside the cell
    text: str
    cell_id: str | None  # not every front end sends one
    binds: frozenset[str]
    reads: frozenset[str]  # at its top level
    is_slow: bool = False


class History:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self._runs: list[Run] = []
        self.ever_bound: set[str] = set()
        self.cell_started = time.monotonic()
        for number, text in enumerate(shell.history_manager.input_hist_raw):
            self._add(number, text, None)
        shell.events.register("pre_run_cell", self._before)
        shell.events.register("post_run_cell", self._after)

    def runs(self) -> list[Run]:
        """In the order of running, except that a cell follows those whose names it needs."""
        ordered: list[Run] = []
        waiting, bound = list(self._runs), set[str]()

        def place(run: Run) -> None:
            waiting.remove(run)
            for name in sorted(run.reads - run.binds - bound):
                source = next((other for other in waiting if name in other.binds), None)
                if source and name not in bound:
                    place(source)
            ordered.append(run)
            bound.update(run.binds)

        while waiting:
            place(waiting[0])
        return ordered

    def notebook(self, exercises: Iterable[str]) -> bytes:
        runs = self.runs()
        slow = [index for index, run in enumerate(runs) if run.is_slow]
        cells = without_experiments([run.text for run in runs], slow, exercises)
        return notebook_bytes(Cell("code", text) for text in cells)

    def is_passed(self, name: str) -> bool:
        """Whether the cell that is running passes this name, by itself, to a function."""
        pattern = rf"[(,]\s*{name}\s*[,)]"
        return any(re.search(pattern, run.text) for run in self._runs[-1:])

    def cells_binding(self, name: str) -> list[Run]:
        return [run for run in self._runs if name in run.binds]

    def _before(self, cell: Any) -> None:
        self.cell_started = time.monotonic()
        request = getattr(self.shell, "parent_header", None) or {}
        details = request.get("metadata", {})
        deleted = details.get("deletedCells") or []
        self._runs = [run for run in self._runs if run.cell_id not in deleted]
        if cell.store_history:
            cell_id = details.get("cellId") or details.get("colab", {}).get("cell_id")
            # IPython counts this cell before or after the event, depending on its version.
            number = len(self.shell.history_manager.input_hist_raw)
            self._add(number, cell.raw_cell, cell_id or getattr(cell, "cell_id", None))

    def _add(self, number: int, text: str, cell_id: str | None) -> None:
        self._runs = [
            run
            for run in self._runs
            if (run.cell_id != cell_id if run.cell_id and cell_id else run.text != text)
        ]
        if text.strip():
            self._runs.append(Run(number, text, cell_id, *self._names(text)))
            self.ever_bound |= self._runs[-1].binds

    def _names(self, text: str) -> tuple[frozenset[str], frozenset[str]]:
        try:
            symbols = symtable.symtable(as_python(text).python, "", "exec").get_symbols()
        except (SyntaxError, ValueError, RecursionError):  # the worker will report it
            return frozenset(re.findall(r"(?m)^(?:def|class) +(\w+)", text)), frozenset()
        return (
            frozenset(s.get_name() for s in symbols if s.is_assigned() or s.is_imported()),
            frozenset(s.get_name() for s in symbols if s.is_referenced()),
        )

    def _after(self, result: Any) -> None:
        if not (result and self._runs and self._runs[-1].text == result.info.raw_cell):
            return
        run = self._runs[-1]
        is_slow = time.monotonic() - self.cell_started > _SLOW_SECONDS
        run = run._replace(is_slow=is_slow and bool(run.reads))
        if isinstance(error := result.error_in_exec, KeyboardInterrupt):
            # Forget the statement that was interrupted, or every check would wait for it.
            frames = traceback.walk_tb(error.__traceback__)
            own = (line for frame, line in frames if frame.f_globals is self.shell.user_global_ns)
            blank_lines = run.text.removesuffix(run.text.lstrip()).count("\n")  # IPython drops them
            if line := next(own, 0):
                run = run._replace(text=without_statement(run.text, blank_lines + line))
        self._runs[-1] = run
