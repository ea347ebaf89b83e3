"""`grader check`: grade one submission, and show the report."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from grader.commands.options import DEFAULT_WORK
from grader.course.banks import Banks
from grader.course.course import Course
from grader.errors import UsageError
from grader.kit.work import submission_at
from grader.report import Report, Result
from grader.runner import Runner
from grader.storage import write_atomically
from grader.views.reader import at_the_keyboard
from grader.views.terminal import ProgressLine, building_progress, is_terminal, paint_for, show_slow
from grader.views.text import report_text
from grader.worker.channel import PACKAGE
from grader.workspace import is_kit


def course_and_submission(arguments: Namespace) -> tuple[Course, Path]:
    """What a student's command is about."""
    path: Path = arguments.path
    course = Course(arguments.course, arguments.homework, arguments.only)
    if path is DEFAULT_WORK and is_kit(Path()):
        return course, Path()  # notebooks count too
    if not path.exists():
        advice = ""
        if any(path.name in (b.id, b.module, b.name) for b in course.exercises.values()):
            advice = f" Did you mean `--only {path.name}`?"
        elif path == DEFAULT_WORK:
            advice = " Run this in the course's folder, or name a submission."
        raise UsageError(f"There is no file or folder {path}.{advice}")
    # One file of the course's folder stands for its module, with the others there to import.
    if path.is_file() and path.resolve().parent.name == PACKAGE and path.stem in course.modules:
        course = course.select(each for each in course.selected if each.module == path.stem)
        if not course.selected:
            raise UsageError(f"None of the chosen exercises is in {path}.")
        path = path.parent
    return course, path


def run(arguments: Namespace) -> int:
    course, path = course_and_submission(arguments)
    report = graded(course, path, arguments.seed)
    if os.environ.get("GITHUB_ACTIONS") == "true":
        from grader.views import github

        with github.commands_paused():
            _show(report, course.homework or "", arguments)
        github.publish(report, at_the_keyboard(), path)
    else:
        _show(report, course.homework or "", arguments)
    return report.exit_code


def graded(course: Course, path: Path, seed: int = 0) -> Report:
    """The student's report, with progress on the terminal meanwhile."""
    with Runner(Banks(course, seed)) as runner:
        return runner.grade(
            submission_at(path),
            on_building=building_progress(),
            on_result=_ticker(len(course.selected)) if is_terminal(sys.stderr) else None,
            on_slow=show_slow,
        ).redacted()


def _ticker(total: int) -> Callable[[Result], None]:
    progress, marked = ProgressLine("Checking"), set[str]()

    def tick(result: Result) -> None:
        marked.add(result.id)
        progress(len(marked), total)

    return tick


def _show(report: Report, homework: str, arguments: Namespace) -> None:
    if arguments.json:
        from grader.views.json import report_json

        write_atomically(arguments.json, report_json(report))
    if arguments.html:
        from grader.views.html import report_page

        write_atomically(arguments.html, report_page(report, at_the_keyboard(), homework=homework))
    if arguments.junit:
        from grader.views.junit import junit_xml

        write_atomically(arguments.junit, junit_xml(report))
    sys.stdout.write(report_text(report, at_the_keyboard(), paint_for(sys.stdout)))
