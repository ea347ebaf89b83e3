"""Classroom 50: a public folder whose `autograder.py` writes into the student's checkout."""

import os
import time
from pathlib import Path
from typing import Any

from grader.course.course import Course
from grader.platforms.platform import Plan, Platform, causes, packages_needed, template
from grader.report import Report
from grader.storage import write_atomically
from grader.views.github import markdown
from grader.views.reader import KIT_USER

RELEASE_FILE = "release-body.md"

_MAX_RELEASE_BYTES = 100_000  # GitHub allows 125,000 characters, and the runner adds some
_PRACTICE = "\nThis score comes from the practice cases. The final grade also uses secret ones.\n"


class Classroom50(Platform):
    name = "classroom50"
    is_public = True
    usual_seconds = most_seconds = 780  # the job has 15 minutes, set-up and publishing included
    engine_folder = "engine"
    default_root = submission_folder = "."
    results_file = "result.json"

    def own_files(self, course: Course, plan: Plan, out: Path) -> dict[str, bytes]:
        return {"autograder.py": template("autograder.py")}

    def instructions(self, plan: Plan) -> list[str]:
        return [
            "Commit it as CLASSROOM/autograders/ASSIGNMENT/ in the classroom50 repository.",
            "For the grade of record, run `grader grade` on the collected repositories.",
            *packages_needed(plan, "the container in the assignment's `runtime` block"),
        ]

    def give_no_score(self) -> None:
        super().give_no_score()
        (self.root / RELEASE_FILE).unlink(missing_ok=True)

    def finish(self, report: Report) -> None:
        report = report.redacted()
        # An indented block, in which GitHub renders nothing of a student's file names.
        first = "".join(f"    {each}\n" for each in causes(report))
        body = markdown(report._replace(review=[]), KIT_USER, _MAX_RELEASE_BYTES)
        write_atomically(self.root / RELEASE_FILE, f"{first}\n{body}{_PRACTICE}".lstrip("\n"))
        self.write_results(results_of(report))


def results_of(report: Report) -> dict[str, Any]:
    def given(name: str, otherwise: str = "local") -> str:
        """The runner sets all of these; someone who tries the bundle at home need not."""
        return os.environ.get(name) or otherwise

    return {
        "schema": "classroom50/result/v1",
        "classroom": given("CLASSROOM"),
        "assignment": given("ASSIGNMENT"),
        "assignment_type": given("ASSIGNMENT_TYPE", "individual"),
        "owner": given("OWNER", given("USERNAME")),
        "submission": given("SUBMISSION_TAG", "submit/local"),
        "commit": given("COMMIT_URL"),
        "release": given("RELEASE_URL"),
        "review": given("REVIEW_URL", given("COMMIT_URL")),
        # The runner replaces this with the commit's time.
        "datetime": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "score": report.score,
        "max-score": report.max_score,
        "tests": [
            {
                "test-name": result.id,
                "passed": result.status == "passed",
                "score": result.score,
                "max-score": result.max_score,
            }
            for result in report.exercises
        ],
    }
