"""What is known about one save, and the lines that say so."""

from collections.abc import Sequence
from typing import NamedTuple

from grader.course.index import ExerciseInfo
from grader.report import Result
from grader.views.paint import Paint
from grader.views.reader import at_the_keyboard
from grader.views.terminal import slow_text
from grader.views.text import bar, result_text
from grader.wording import some_of
from grader.worker.location import Location

CHECKING = "Checking"

_MARKS = {"passed": ("good", "#"), "failed": ("bad", "x"), "todo": ("dim", ".")}
_UNKNOWN = ("dim", "?")


class Page(NamedTuple):
    progress: str
    verdict: list[str]
    hints: list[str]
    outlook: list[str]  # other failures, and what comes next


class Board:
    """A new save gets a new board, so no verdict outlives the text that it was about."""

    def __init__(
        self, exercises: Sequence[ExerciseInfo], edited: ExerciseInfo | None = None
    ) -> None:
        self.exercises = exercises
        self.edited = edited
        start = exercises.index(edited) if edited else 0
        self.order = [*exercises[start:], *exercises[:start]]
        self.results: dict[str, Result] = {}
        self.remarks: list[str] = []
        self.slow: dict[
            str, Location
        ] = {}  # an exercise that is taking long: the line that it is on

    @property
    def is_complete(self) -> bool:
        return len(self.results) == len(self.exercises)

    @property
    def current(self) -> ExerciseInfo | None:
        """The first exercise, from the edited one on, that is not known to pass."""
        first = self.results.get(self.order[0].id)
        causes = first.blocked_by if first and first.status == "passed" else []
        unfinished = self._unfinished()
        return next((b for b in unfinished if b.id in causes), next(iter(unfinished), None))

    def page(self, paint: Paint, width: int, hints: dict[str, list[str]]) -> Page:
        current = self.current
        return Page(
            self._progress(paint, width),
            self._verdict(paint),
            hints.get(current.id, []) if current else [],
            self._outlook(paint),
        )

    def _status(self, exercise: ExerciseInfo) -> str:
        return self.results[exercise.id].status if exercise.id in self.results else ""

    def _unfinished(self) -> list[ExerciseInfo]:
        return [exercise for exercise in self.order if self._status(exercise) != "passed"]

    def _progress(self, paint: Paint, width: int) -> str:
        total = len(self.exercises)
        passed = total - len(self._unfinished())
        words = f"{passed}/{total} pass" if self.is_complete else "checking"
        if total + len(f"[] {total}/{total} pass") > width:
            return f"{bar(passed, total)} {words}"
        marks = (
            paint(*_MARKS.get(self._status(exercise), _UNKNOWN)) for exercise in self.exercises
        )
        return f"[{''.join(marks)}] {words}"

    def _verdict(self, paint: Paint) -> list[str]:
        lines = []
        if self.edited and self._status(self.edited) == "passed":
            lines.append(paint("good", f"{self.edited.name} passes."))
            lines += [
                *result_text(self.results[self.edited.id], at_the_keyboard(), paint).splitlines(),
                "",
            ]
        if not (current := self.current):
            lines.append(paint("good", "Everything passes."))
        elif result := self.results.get(current.id):
            score = f": {result.score} of {result.max_score}" if result.status == "failed" else ""
            lines.append(paint("bold", f"-- {current.id}{score}"))
            lines += result_text(result, at_the_keyboard(), paint).splitlines()
            if result.status == "todo":
                lines[-1] += f" Write it in {result.where}, and save."
        else:
            lines.append(paint("dim", f"{CHECKING} {current.id}..."))
        for key, location in self.slow.items():
            if key not in self.results:
                lines += ["", paint("note", slow_text(key, location))]
        if self.remarks:
            lines += ["", *(f"{paint('note', 'note:')} {remark}" for remark in self.remarks)]
        return lines

    def _outlook(self, paint: Paint) -> list[str]:
        current = self.current
        others = [exercise for exercise in self._unfinished() if exercise is not current]
        lines = []
        if failing := [b.name for b in others if self._status(b) in ("failed", "error")]:
            lines.append(f"{paint('bad', 'Also failing:')} {some_of(failing, 3, ', ')}")
        if others and self._status(others[0]):
            lines.append(f"After this: {others[0].name} in {self.results[others[0].id].where}")
        return lines
