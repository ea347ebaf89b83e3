"""`grader check`: grade one submission, and show the report."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from grader.course.banks import Banks
from grader.course.course import Course
from grader.errors import UsageError
from grader.notebook.lab_files import find_lab_file, lab_name
from grader.report import Report, Result
from grader.runner import Runner
from grader.storage import write_atomically
from grader.submission.files import Files
from grader.views.terminal import ProgressLine, building_progress, is_terminal, paint_for, show_slow
from grader.views.text import report_text
from grader.worker.channel import PACKAGE
from grader.workloop.own_work import OwnWork
from grader.workspace import Workspace

_LAST_MODULE = "tables"


def own_work(arguments: Namespace, may_be_absent: bool = False) -> OwnWork:
    workspace = Workspace.find()
    course = Course(arguments.course or workspace.course, arguments.homework, arguments.only)
    path: Path | None = arguments.path
    if (path or workspace.work).resolve().is_relative_to(course.root / course.settings.stubs):
        course = course.with_starters(())  # the stubs are the work here
    if path is None:
        if not (may_be_absent or workspace.work.exists()):
            advice = "Run this in the course's folder, or name a submission."
            raise UsageError(f"There is no file or folder {PACKAGE}. {advice}")
        return OwnWork(workspace, course, workspace.work, _last_lab(course))
    if not path.exists():
        is_id = any(path.name in (b.id, b.module, b.name) for b in course.exercises.values())
        advice = f" Did you mean `--only {path.name}`?" if is_id else ""
        raise UsageError(f"There is no file or folder {path}.{advice}")
    # One file of the course's folder stands for its module, with the others there to import.
    if path.is_file() and path.resolve().parent.name == PACKAGE and path.stem in course.modules:
        course = course.select(each for each in course.selected if each.module == path.stem)
        if not course.selected:
            raise UsageError(f"None of the chosen exercises is in {path}.")
        path = path.parent
    return OwnWork(workspace, course, path, _last_lab(course))


def _last_lab(course: Course) -> str:
    """Its module, if the course has that lab and all of the module is being graded."""
    due = [each for each in course.selected if each.module == _LAST_MODULE]
    is_due = due and len(due) == len(course.modules[_LAST_MODULE])
    return _LAST_MODULE if is_due and find_lab_file(course, lab_name(_LAST_MODULE)) else ""


def run(arguments: Namespace) -> int:
    work = own_work(arguments)
    report = graded(work.course, work.submission(), arguments.seed)
    _write_files(report, work, arguments)
    reader = work.reader
    reader.wants_all = arguments.full
    text = report_text(report, reader, paint_for(sys.stdout))
    if os.environ.get("GITHUB_ACTIONS") == "true":
        from grader.views import github

        github.publish(text, report, work.reader, work.path)
    else:
        sys.stdout.write(text)
    return report.exit_code


def graded(course: Course, submission: Path | Files, seed: int = 0) -> Report:
    """The student's report, with progress on the terminal meanwhile."""
    progress, done = ProgressLine("Checking"), set[str]()

    def tick(result: Result) -> None:
        done.add(result.id)
        progress(len(done), len(course.selected))

    with Runner(Banks(course, seed)) as runner:
        return runner.grade(
            submission,
            on_building=building_progress(),
            on_result=tick if is_terminal(sys.stderr) else None,
            on_slow=show_slow,
        ).redacted()


def _write_files(report: Report, work: OwnWork, arguments: Namespace) -> None:
    if arguments.json:
        from grader.views.json import report_json

        write_atomically(arguments.json, report_json(report))
    if arguments.html:
        from grader.views.html import report_page

        page = report_page(report, work.reader, homework=work.course.homework or "")
        write_atomically(arguments.html, page)
    if arguments.junit:
        from grader.views.junit import junit_xml

        write_atomically(arguments.junit, junit_xml(report))
