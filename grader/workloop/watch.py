"""The watch loop. The main thread grades; one thread follows the files, and one the keys."""

import contextlib
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from grader.course.banks import Banks, Progress
from grader.course.index import ExerciseInfo
from grader.kit.safety_copies import save_copies
from grader.report import Result
from grader.runner import Runner
from grader.sandbox.launcher import Sandbox
from grader.sandbox.worker import Worker
from grader.views.layout import remark_blocks
from grader.worker.location import Location
from grader.workloop import keys
from grader.workloop.hints import next_hints
from grader.workloop.own_work import OwnWork
from grader.workloop.saves import Snapshot, follow
from grader.workloop.screen import Board, Hints

# Set by a save, so that none waits for a hang. Until it is cleared, results mean nothing.
_called_off = threading.Event()


class CalledOff(BaseException):
    """Not an `Exception`, so that nothing on the way takes it for a failure."""


def _go_on() -> None:
    if _called_off.is_set():
        raise CalledOff


class _Sandbox(Sandbox):
    def worker(self, *arguments: Any, **options: Any) -> Worker:
        worker = super().worker(*arguments, **options)
        _go_on()  # only now, so that a save cannot miss this worker
        return worker


class _Banks(Banks):
    def prepare(self, exercises: Iterable[ExerciseInfo], progress: Progress | None = None) -> None:
        """One at a time, which can be interrupted and does not fork a process with threads."""
        for exercise in exercises:
            _go_on()
            super().prepare([exercise])


class WatchLoop:
    def __init__(self, work: OwnWork, show: Callable[[Board, Hints], None]) -> None:
        self._work, self._show, self._exercises = work, show, work.course.selected
        self._snapshot = Snapshot(work)
        self._board = Board(self._exercises, work.reader)
        self._working_on: ExerciseInfo | None = None
        self._hints: dict[str, Hints] = {}
        self._lock = threading.RLock()  # guards the four above, and the display
        self._one_hint_at_a_time = threading.Lock()
        self._stop = threading.Event()
        self._error: Exception | None = None
        settings = work.course.settings
        sandbox = _Sandbox(settings.allow_imports, settings.limits.memory_mb, work.course.data)
        self._runner = Runner(_Banks(work.course), sandbox=sandbox)

    def run(self) -> None:
        """Until `q` is pressed."""
        with self._runner, keys.unbuffered():
            self._start(lambda: follow(self._work.path, self._stop, self._look))
            self._start(self._read_keys)
            try:
                self._grade_each_save()
            finally:
                self._quit()
        if self._error:
            raise self._error

    def _start(self, work: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                work()
            except Exception as error:
                self._error = error
                self._quit()

        threading.Thread(target=guarded, daemon=True).start()

    def _call_off(self) -> None:
        with self._lock:
            _called_off.set()
            if worker := self._runner.sandbox.latest:
                worker.cut_off()

    def _quit(self) -> None:
        self._stop.set()
        self._call_off()

    def _read_keys(self) -> None:
        for key in map(str.lower, keys.pressed()):
            if key in ("q", "\x03", "\x04"):
                return self._quit()
            if key == "h":
                self._start(self._show_hint)

    def _show_hint(self) -> None:
        """A hint may run the student's code, so neither a save nor `q` waits for it."""
        with self._one_hint_at_a_time:
            with self._lock:
                snapshot, exercise = self._snapshot, self._board.current
            if exercise:
                lines, _ = next_hints(self._work, snapshot.files, exercise, self._work.reader)
                with self._lock:
                    if exercise.name not in self._snapshot.edited_since(snapshot):
                        self._hints[exercise.id] = lines
                        self._draw()

    def _look(self) -> None:
        snapshot = Snapshot(self._work)
        with self._lock:
            if snapshot.differs_from(self._snapshot):
                names = snapshot.edited_since(self._snapshot)
                edited = [exercise for exercise in self._exercises if exercise.name in names]
                for exercise in edited:  # its hints were about the old text
                    self._hints.pop(exercise.id, None)
                if edited and self._working_on not in edited:
                    self._working_on = edited[0]
                self._snapshot = snapshot
                self._board = Board(self._exercises, self._work.reader, self._working_on)
                self._call_off()
            self._draw()  # the window may have been resized

    def _draw(self) -> None:
        if not self._stop.is_set():
            current = self._board.current
            self._show(self._board, self._hints.get(current.id, []) if current else [])

    def _grade_each_save(self) -> None:
        while True:
            with self._lock:
                if self._stop.is_set():
                    return
                _called_off.clear()
                snapshot, board = self._snapshot, self._board
                self._draw()
            with contextlib.suppress(CalledOff):
                self._check(snapshot, board)
            while not _called_off.wait(0.5):  # on Windows, Ctrl-C does not end a wait
                pass

    def _check(self, snapshot: Snapshot, board: Board) -> None:
        """The edited exercise's verdict and the place of its bug, then the same for the rest."""
        for exercises in filter(None, [board.order[:1], board.order[1:]]):
            self._grade(snapshot, board, exercises, search=False)
            save_copies(self._work.workspace.root)
            shown = [each for each in exercises if each in (board.edited, board.current)]
            # Only wrong answers are worth a second run: a hang would use up its limit again.
            if any(f.fingerprint for each in shown for f in board.results[each.id].failures):
                self._grade(snapshot, board, shown, search=True)
        with self._lock:
            _go_on()
            self._working_on = board.current or self._working_on

    def _grade(
        self, snapshot: Snapshot, board: Board, exercises: Sequence[ExerciseInfo], search: bool
    ) -> None:
        def post(*results: Result) -> None:
            with self._lock:
                _go_on()
                board.results |= {result.id: result.redacted() for result in results}
                self._draw()

        def on_result(result: Result) -> None:
            if result.id != exercises[-1].id:  # the last one comes with the report's remarks
                post(result)

        def on_slow(exercise_id: str, location: Location) -> None:
            with self._lock:
                board.slow[exercise_id] = location
                self._draw()

        self._runner.search = search
        report = (
            self._runner.grade(snapshot.files, exercises, on_result=on_result, on_slow=on_slow)
            if snapshot.files
            else self._runner.refusal(snapshot.refusal, exercises)
        )
        board.remarks = list(dict.fromkeys(board.remarks + remark_blocks(report, board.reader)))
        post(*report.exercises)
