"""`check(nll)` and `hint(nll)`: grade what a kernel's cells define."""

import contextlib
import os
import sys
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from grader.course.index import ExerciseInfo
from grader.errors import GraderFault, UsageError
from grader.failure import Kind
from grader.notebook.cells import Cell, notebook_bytes
from grader.notebook.desk import Desk
from grader.notebook.history import History, Saved
from grader.notebook.importing import WorkFinder
from grader.notebook.labs import Lab
from grader.notebook.verdict import Checked, html_parts
from grader.report import Report, Result
from grader.submission.files import Files, Unreadable
from grader.views.agenda import agenda
from grader.views.layout import Said
from grader.views.reader import NotebookUser, Reader
from grader.views.text import joined
from grader.worker.channel import PACKAGE
from grader.workloop.hints import next_hints
from grader.workloop.own_work import OwnWork, handed_out


class CheckError(UsageError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of the grader's frames."""
        return [str(self)]


def check(*targets: object, full: bool = False) -> Checked:
    """Grade exercises: `check(nll)`, `check("nll")`, or a whole module with `check("logistic")`.

    With no argument, grade every exercise that the cells define. The code is taken from the cells
    that have been run, and runs in the grader's own worker, not in the kernel. With `full`,
    long calls are printed whole.
    """
    with _plain_errors():
        return _kernel().check(targets, full)


def hint(target: object) -> None:
    """Print one more hint for an exercise: `hint(nll)`."""
    with _plain_errors():
        kernel = _kernel()
        desk, found = kernel.desk, kernel.find(target)
        exercise = handed_out(desk.course, found[0].id if len(found) == 1 else str(target))
        work = OwnWork(desk.workspace, desk.course, desk.root)
        hints, _ = next_hints(work, kernel.files(), exercise, kernel.reader())
        print(*map(joined, hints), sep="\n")


def start() -> None:
    """In a kernel, follow the cells from now on, and get ready for the first check."""
    if _shell():
        with contextlib.suppress(UsageError, GraderFault, OSError):  # `check` will say it again
            _kernel().desk.runner  # noqa: B018
            html_parts()


@contextlib.contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (UsageError, Unreadable, OSError) as error:
        raise CheckError(str(error)) from None


def _shell() -> Any:
    get_ipython = getattr(sys.modules.get("IPython"), "get_ipython", None)
    return get_ipython() if get_ipython else None


@cache
def _kernel() -> "Kernel":
    return Kernel(Desk(), _shell())


class Kernel:
    """Without a shell, the script that is running stands for the cells."""

    def __init__(self, desk: Desk, shell: Any) -> None:
        self.desk, self.shell = desk, shell
        self.history = History(shell) if shell else None
        self._saved = Saved(desk, self.history) if self.history else None
        self._last: Checked | None = None
        if not shell:
            return
        if not Path.cwd().is_relative_to(desk.root):
            desk.extra_folders.append(Path.cwd())  # on Colab, uploads land outside the kit
        if desk.course.data:  # so that the cells read it at the same path as in grading
            os.chdir(desk.root)
        finder, lab = WorkFinder(desk), Lab(desk, self.files)
        shell.user_ns["__package__"] = PACKAGE  # for `from .logistic import sigmoid`
        shell.events.register("pre_run_cell", lambda _: finder.forget_if_changed())
        shell.events.register("post_run_cell", lambda _: self._show_unseen())
        shell.register_magic_function(
            lambda _, code: lab.run_cell(code, shell.user_ns), "cell", "lab"
        )
        shell.register_magic_function(
            lambda _, code: Lab(desk, self.files, "example").run_cell(code), "cell", "example"
        )

    def files(self) -> Files:
        if self.history:
            texts = [run.text for run in self.history.runs]
        else:
            script = Path(getattr(sys.modules["__main__"], "__file__", ""))
            texts = [decode_source(script.read_bytes())] if script.is_file() else []
        return self.desk.files(notebook_bytes(Cell("code", text) for text in texts))

    def check(self, targets: tuple[object, ...], full: bool = False) -> Checked:
        self._show_unseen()
        course = self.desk.course
        named = {exercise.id for target in targets for exercise in self.find(target)}
        named = named or {e.id for e in course.selected if self._is_bound(e.name)}
        due = [e for e in course.exercises.values() if e.id in named & course.with_banks]
        due = due if targets or due else course.selected
        report = self.desk.grade(self.files(), due) if due else Report([])
        report = report._replace(exercises=list(map(_todo_if_absent, report.exercises)))
        title = ", ".join(self._name_of(target) for target in targets) or "Your work"
        warning, waiting = self._saved.compare(report, due) if self._saved and due else ("", [])
        said = [Said("warning", warning)] if warning else []
        said += () if waiting else (Said("plain", x) for x in self._notes(report, not warning))
        reader = self.reader()
        reader.wants_all = full
        self._last = Checked(title, report, reader, said, waiting)
        return self._last

    def find(self, target: object) -> list[ExerciseInfo]:
        name, course = self._name_of(target), self.desk.course
        found = course.find(name)
        if not isinstance(target, str):  # a function may be named like its module
            found = [exercise for exercise in found if exercise.name == name] or found
        if len(found) > 1 and all(exercise.name == name for exercise in found):
            # Two modules have it. This notebook is the one that it has more exercises of.
            found = [max(found, key=lambda e: sum(map(self._is_bound, course.modules[e.module])))]
        return found

    def reader(self) -> Reader:
        numbers = [run.number for run in self.history.runs] if self.history else []
        return NotebookUser(numbers, bool(self.shell) and self.shell.user_ns.get("hint") is hint)

    def _name_of(self, target: object) -> str:
        if isinstance(target, str):
            return target
        names = self.shell.user_ns if self.shell else vars(sys.modules["__main__"])
        bound = [
            e.name for e in self.desk.course.exercises.values() if names.get(e.name, self) is target
        ]
        # After `recall = sensitivity`, only the cell's text tells which of the two is meant.
        bound = [name for name in bound if self.history and self.history.is_passed(name)] or bound
        own = str(getattr(target, "__name__", "")).rpartition(".")[2]
        if name := own if own in bound or not bound else bound[0]:
            return name
        raise UsageError(
            f"That is a value of type {type(target).__name__}. Pass the function itself, with no "
            "brackets after it, or the name of an exercise or a module in quotes."
        )

    def _is_bound(self, name: str) -> bool:
        return bool(self.history and any(name in run.binds for run in self.history.runs))

    def _notes(self, report: Report, is_saved: bool) -> Iterator[str]:
        # An edit that is neither run nor saved cannot be seen from here.
        is_due = self.history and (report.exercises[1:] or not self.history.hears_of_deletions)
        if is_due and is_saved and report.score:
            yield (
                "Your saved files score the same. If you have changed or deleted a cell since "
                "you saved, save and check again."
            )
        if failed := [result.name for result in agenda(report.exercises) if result.failures]:
            yield self.reader().hint(failed[0])

    def _show_unseen(self) -> None:
        """A check that is not its cell's last line shows its report too."""
        if self.shell and self._last is not None and not self._last.is_seen:
            import_module("IPython.display").display(self._last)
        self._last = None


def _todo_if_absent(result: Result) -> Result:
    """A missing function is a fault in a file, but in a kernel its cell is yet to be run."""
    is_absent = any(each.kind is Kind.MISSING and not each.detail for each in result.failures[:1])
    return Result(result.id, "todo", result.max_score) if is_absent else result
