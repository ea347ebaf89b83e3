"""The watch loop. The main thread grades; one thread follows the files, and one the keys."""

import contextlib
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from grader.course.banks import Banks, Progress
from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.kit.safety_copies import save_copies
from grader.report import Result
from grader.runner import Runner
from grader.sandbox.launcher import Sandbox
from grader.sandbox.worker import Worker
from grader.views.layout import Said, remark_blocks
from grader.worker.location import Location
from grader.workloop import keys
from grader.workloop.hints import next_hints
from grader.workloop.own_work import OwnWork
from grader.workloop.saves import Snapshot, follow
from grader.workloop.screen import Board, Hints, Log, Screen


class CalledOff(BaseException):
    """Not an `Exception`, so that nothing on the way takes it for a failure."""


class InterruptibleRunner(Runner):
    """So that a save never waits for a hang. From `call_off` to `resume`, results mean nothing."""

    def __init__(self, course: Course) -> None:
        self.is_called_off = threading.Event()
        self._sandbox = _Sandbox(course, self.is_called_off)
        super().__init__(_Banks(course, self.is_called_off), sandbox=self._sandbox)

    def call_off(self) -> None:
        self.is_called_off.set()
        if worker := self._sandbox.latest:
            worker.cut_off()

    def resume(self) -> None:
        self.is_called_off.clear()


class _Sandbox(Sandbox):
    def __init__(self, course: Course, is_called_off: threading.Event) -> None:
        super().__init__(
            course.settings.allow_imports, course.settings.limits.memory_mb, course.data
        )
        self._is_called_off = is_called_off

    def worker(self, *arguments: Any, **options: Any) -> Worker:
        worker = super().worker(*arguments, **options)
        if self._is_called_off.is_set():  # only now, so that `call_off` cannot miss this worker
            worker.close()
            raise CalledOff
        return worker


class _Banks(Banks):
    def __init__(self, course: Course, is_called_off: threading.Event) -> None:
        super().__init__(course)
        self._is_called_off = is_called_off

    def prepare(self, exercises: Iterable[ExerciseInfo], progress: Progress | None = None) -> None:
        """One at a time, which can be interrupted and does not fork a process with threads."""
        for exercise in exercises:
            if self._is_called_off.is_set():
                raise CalledOff
            super().prepare([exercise])


class WatchLoop:
    def __init__(self, runner: InterruptibleRunner, work: OwnWork, display: Screen | Log) -> None:
        self._runner, self._work, self._display = runner, work, display
        self._exercises = work.course.selected
        self._snapshot = Snapshot(work)
        self._board = Board(self._exercises, work.reader)
        self._working_on: ExerciseInfo | None = None
        self._hints_shown: dict[str, Hints] = {}
        self._lock = threading.Condition()  # guards the four above, and the display
        self._one_hint_at_a_time = threading.Lock()
        self._stop = threading.Event()
        self._error: BaseException | None = None

    def run(self) -> None:
        """Until `q` is pressed."""
        follower = self._start(lambda: follow(self._work.path, self._stop, self._look))
        try:
            with keys.unbuffered():
                self._start(self._read_keys)
                self._grade_each_save()
        finally:
            self._quit()
            follower.join()
            self._display.close()
        if self._error:
            raise self._error

    def _start(self, work: Callable[[], None]) -> threading.Thread:
        def guarded() -> None:
            try:
                work()
            except Exception as error:
                self._error = error
                self._quit()

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def _quit(self) -> None:
        with self._lock:
            self._stop.set()
            self._runner.call_off()
            self._lock.notify()

    def _read_keys(self) -> None:
        for key in map(str.lower, keys.pressed()):
            if key in ("q", "\x03", "\x04"):
                self._quit()
                return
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
                        self._hints_shown[exercise.id] = lines
                        self._draw()

    def _look(self) -> None:
        snapshot = Snapshot(self._work)
        with self._lock:
            if snapshot.differs_from(self._snapshot):
                names = snapshot.edited_since(self._snapshot)
                edited = [exercise for exercise in self._exercises if exercise.name in names]
                for exercise in edited:  # its hints were about the old text
                    self._hints_shown.pop(exercise.id, None)
                if edited and self._working_on not in edited:
                    self._working_on = edited[0]
                self._snapshot = snapshot
                self._board = Board(self._exercises, self._work.reader, self._working_on)
                self._runner.call_off()
                self._lock.notify()
            self._draw()  # the window may have been resized

    def _draw(self) -> None:
        if not self._stop.is_set():
            current = self._board.current
            hints = self._hints_shown.get(current.id, []) if current else []
            self._display.show(self._board, hints)

    def _grade_each_save(self) -> None:
        board = None
        while True:
            with self._lock:
                while board is self._board and not self._stop.is_set():
                    self._lock.wait(0.5)  # on Windows, Ctrl-C does not end a wait
                if self._stop.is_set():
                    return
                snapshot, board = self._snapshot, self._board
                self._runner.resume()
                self._draw()
            with contextlib.suppress(CalledOff):
                self._check(snapshot, board)

    def _check(self, snapshot: Snapshot, board: Board) -> None:
        """The edited exercise's verdict and the place of its bug, the rest, and what can wait."""
        first, *rest = board.order
        self._grade(snapshot, board, [first])
        save_copies(self._work.workspace.root)
        if _has_wrong_answers(board.results[first.id]):
            self._grade(snapshot, board, [first], search=True)
        if rest:
            self._grade(snapshot, board, rest)
        with self._lock:
            if board is not self._board or not (current := board.current):
                return
            self._working_on = current
        if current != first and _has_wrong_answers(board.results[current.id]):
            self._grade(snapshot, board, [current], search=True)

    def _grade(
        self,
        snapshot: Snapshot,
        board: Board,
        exercises: Sequence[ExerciseInfo],
        search: bool = False,
    ) -> None:
        def post(results: list[Result], said: Sequence[Said] = ()) -> None:
            with self._lock:
                if self._runner.is_called_off.is_set():
                    raise CalledOff
                board.results |= {result.id: result.redacted() for result in results}
                board.remarks = list(dict.fromkeys([*board.remarks, *said]))
                self._draw()

        def on_result(result: Result) -> None:
            if result.id != exercises[-1].id:  # the last one comes with the report's remarks
                post([result])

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
        post(report.exercises, remark_blocks(report, self._work.reader))


def _has_wrong_answers(result: Result) -> bool:
    """Only then is a second run worth its time: a hang would use up its limit again."""
    return any(failure.fingerprint for failure in result.failures)
