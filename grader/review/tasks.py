"""What needs a person, in the order in which staff are led through it."""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from grader.classroom.groups import scope_of
from grader.review.desk import ClassDesk
from grader.views import staff

STAGES = ("Doubts", "Zeros that nothing explains", "Mistakes")  # and then each written question


class Task(NamedTuple):
    stage: int
    url: str  # from the top of the results
    label: str
    is_done: bool
    about: str = ""
    size: int = 0  # of a group


class Queue:
    """A task keeps its place once it is done, so that Previous leads back to it."""

    def __init__(self, desk: ClassDesk) -> None:
        self._desk = desk
        self.stages: list[str] = []
        self.tasks: list[Task] = []

    def update(self) -> None:
        run = self._desk.run
        questions = [each for each in run.questions if run.points[each]]
        tasks = {task.url: task._replace(is_done=True) for task in self.tasks}
        for task in self._current(questions):
            tasks[task.url] = task._replace(stage=tasks.get(task.url, task).stage)
        self.stages = [*STAGES, *questions]
        self.tasks = sorted(
            tasks.values(), key=lambda task: (task.stage, task.size > 0, -task.size)
        )

    def around(self, url: str) -> tuple[Task | None, Task | None, Task | None]:
        """The previous task, this one, and the next that is open."""
        at = next((index for index, task in enumerate(self.tasks) if task.url == url), -1)
        later = next((task for task in self.tasks[at + 1 :] if not task.is_done), None)
        return self.tasks[at - 1] if at > 0 else None, self.tasks[at] if at >= 0 else None, later

    def _current(self, questions: list[str]) -> Iterator[Task]:
        summary, answers = self._desk.summary, self._desk.scorer.decisions.groups
        for student, grade, _, _, trouble, _ in summary.rows:
            name, stem = student.full_name or student.name, quote(student.file)
            results = self._desk.rows[student.file][1].graded.report.exercises
            is_zero = not any(grade.scores[each.id] for each in results)
            is_answered = any(each.exercise not in questions for each in grade.applied)
            if grade.doubts or grade.score is None:
                reasons = staff.note(*(note for doubt in grade.doubts for note in doubt.reasons))
                yield Task(0, f"staff/students/{stem}.html", name, False, reasons or trouble)
            elif is_zero and not is_answered and any(each.status == "failed" for each in results):
                yield Task(1, f"staff/students/{stem}.html", name, False, trouble)
            for stage, question in enumerate(questions, len(STAGES)):
                url = f"staff/written/{stem}.html?question={quote(question, '')}"
                yield Task(stage, url, name, question not in grade.waiting)
        for group in summary.mistakes():
            url = f"staff/exercises/{quote(group.example.exercise)}.html?group={group.anchor}"
            stage, size = 1 if group.has_unexplained_zero else 2, len(group.members)
            yield Task(stage, url, scope_of(group.id), group.id in answers, group.title, size)
