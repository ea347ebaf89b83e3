"""One grading job, as a bundle runs it on its platform. It needs the standard library only."""

import json
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from grader.course.banks import Banks
from grader.course.course import Course
from grader.errors import GraderFault, UsageError
from grader.platforms.classroom50 import Classroom50
from grader.platforms.gradescope import Gradescope
from grader.platforms.platform import FORMAT, PLAN_FILE, SPARE_SECONDS, Plan, Platform
from grader.platforms.prairielearn import PrairieLearn
from grader.report import Report, Result
from grader.runner import Runner
from grader.storage import require_format
from grader.submission.files import Files, Unreadable
from grader.views.text import score_text
from grader.workspace import PACKED

PLATFORMS = {each.name: each for each in (Gradescope, PrairieLearn, Classroom50)}

_GRACE_SECONDS = SPARE_SECONDS / 3
_NOT_REACHED = "Grading ended before this was reached."


class _Overdue(BaseException):
    """Not an `Exception`, so that no handler on the way takes it for its own."""


def main(engine: Path) -> int:
    """The exit code, which is 0 for any score."""
    described = json.loads((engine / PLAN_FILE).read_bytes())
    require_format(described.get("format"), FORMAT, engine / PLAN_FILE)
    plan = Plan(**described)
    root = os.environ.get("AUTOGRADER_ROOT")
    platform = PLATFORMS[plan.platform](Path(root) if root else None, plan.is_final)
    try:
        platform.give_no_score()
        report = grade(Course(PACKED), platform, plan)
        platform.finish(report)
    except Exception as error:
        if not isinstance(error, (GraderFault, UsageError, OSError)):
            sys.excepthook(*sys.exc_info())
        print(f"No score, through no fault of the submission's: {error}", file=sys.stderr)
        platform.give_no_score()
        return platform.no_score_exit_code
    print(f"{score_text(report)}. Guards: {', '.join(report.guards) or 'none'}.")
    return 0


def grade(course: Course, platform: Platform, plan: Plan) -> Report:
    submission = platform.root / platform.submission_folder
    if not submission.is_dir():
        raise GraderFault(f"there is no folder {submission}")
    limits = course.settings.limits._replace(submission_seconds=plan.seconds)
    with Runner(Banks(course.with_settings(limits=limits))) as runner:
        if plan.needs_isolation and not runner.isolation.holds:
            raise GraderFault(
                f"student code cannot be isolated here: {'; '.join(runner.isolation.gaps)}. "
                "It could reach the solutions or its own score. To accept that, "
                "write the bundle again with --unsafe-no-isolation."
            )
        results = {r.id: r for r in runner.refusal(_NOT_REACHED, course.selected).exercises}

        def so_far() -> Report:
            return runner.report_of(list(results.values()))

        def record(result: Result) -> None:
            if result.status == "error":
                raise GraderFault(f"{result.id}: {result.failures[0].detail}")
            results[result.id] = result
            platform.progress(so_far())

        platform.progress(so_far())
        # The runner's deadline binds student code. This also binds the work that such code causes.
        try:
            _interrupt_after(plan.seconds + _GRACE_SECONDS)
            files = Files.at(submission)
            if not files.sources:
                found = "".join(f" Found: {file.path}." for file in files.others[:3])
                raise Unreadable(f"The submission holds no .py or .ipynb file.{found}")
            return runner.grade(files, on_result=record)
        except Unreadable as error:
            return runner.refusal(str(error), course.selected)
        except _Overdue:
            return so_far()
        finally:
            _interrupt_after(0)


def _interrupt_after(seconds: float) -> None:
    def interrupt(*arguments: object) -> NoReturn:
        raise _Overdue

    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, interrupt if seconds else signal.SIG_IGN)
        signal.setitimer(signal.ITIMER_REAL, seconds)
