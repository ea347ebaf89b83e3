"""Grade what would be handed in, and compare. No front end tells a kernel of every edit."""

import contextlib
import json
import sys
from collections.abc import Sequence
from importlib import import_module

from grader.course.index import ExerciseInfo
from grader.notebook.desk import Desk
from grader.notebook.history import History, bound_in
from grader.report import Report
from grader.submission.files import File, Files
from grader.views.sentences import names_of
from grader.worker.notebooks import CannotRead, read_cells

_RUN_ALL = "restart the kernel, and run all the cells from the top"


class Saved:
    def __init__(self, desk: Desk, history: History) -> None:
        self._desk, self._history = desk, history
        self._reports: dict[int, Report] = {}

    def compare(self, ran: Report, due: Sequence[ExerciseInfo]) -> tuple[str, list[str]]:
        """A warning if the scores differ, and the ids of the exercises that wait on unrun cells."""
        if not (files := self._files()):
            return f"Colab did not send the notebook. To be sure of this score, {_RUN_ALL}.", []
        cells = {file.path: _code(file) for file in files.sources}
        # Saving new outputs changes no score.
        contents = ((f.path, cells[f.path] or f.data_or_nothing()) for f in files.sources)
        key = hash((*(each.id for each in due), *contents))
        if key not in self._reports or self._reports[key].score is None:
            self._reports[key] = self._desk.grade(files, due)
        saved = self._reports[key]
        differing, waiting = [], []
        for here, there in zip(ran.exercises, saved.exercises):
            if here.score != there.score:
                differing.append(there)
            if here.status != "passed" and there.status != "todo":
                missed = {here.name, *(failure.missing for failure in here.failures)}
                texts = cells.get(saved.files.get(there.file, ""), ())
                bound = {name for text in texts for name in bound_in(text)}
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


def _code(file: File) -> tuple[str, ...]:
    try:
        cells = read_cells(file.data_or_nothing()) if file.suffix == ".ipynb" else []
    except CannotRead:
        return ()
    return tuple(text if kind == "code" else "" for kind, text in cells)
