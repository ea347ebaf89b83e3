"""Gradescope: a zip with `setup.sh` and `run_autograder`, which writes `results.json`."""

import math
from pathlib import Path
from typing import Any

from grader.course.course import Course
from grader.platforms.platform import SPARE_SECONDS, Plan, Platform, feedback, overview, template
from grader.report import Report

_UNFINISHED = "Grading was interrupted, so this score is incomplete. Ask the staff to regrade it.\n"


class Gradescope(Platform):
    name = "gradescope"
    is_public = False
    usual_seconds = 600
    most_seconds = 2400
    engine_folder = "engine"
    default_root = "/autograder"
    submission_folder = "submission"
    results_file = "results/results.json"

    def own_files(self, course: Course, plan: Plan, out: Path) -> dict[str, bytes]:
        return {
            "setup.sh": template("setup.sh"),
            "run_autograder": template("run_autograder"),
            "autograder.py": template("autograder.py"),
            "requirements.txt": "".join(f"{each}\n" for each in plan.requirements).encode(),
        }

    def instructions(self, plan: Plan) -> list[str]:
        minutes = math.ceil((plan.seconds + SPARE_SECONDS) / 60)
        lines = [
            f"Upload it under Configure Autograder, with a timeout of at least {minutes} minutes."
        ]
        if plan.is_final:
            lines.append("Students see its secret cases once you publish, so they are now retired.")
        if plan.requirements:
            lines.append(f"setup.sh installs {' '.join(plan.requirements)}.")
        return lines

    def progress(self, report: Report) -> None:
        self.write_results(results_of(report, self.is_final, _UNFINISHED))

    def finish(self, report: Report) -> None:
        self.write_results(results_of(report, self.is_final))


def results_of(report: Report, is_final: bool, preface: str = "") -> dict[str, Any]:
    tests: list[dict[str, Any]] = []
    for result in report.exercises:
        status = "passed" if result.status == "passed" else "failed"
        shown = _test(result.id, status, feedback(result.redacted(), report), "visible")
        tests.append(shown | {"score": result.score, "max_score": result.max_score})
        if secret := [failure for failure in result.failures if failure.secret]:
            output = feedback(result._replace(failures=secret, notes=[]), report)
            visibility = "after_published" if is_final else "hidden"
            tests.append(_test(f"{result.id}: secret cases", "failed", output, visibility))
    return {
        "score": report.score,
        # It repeats the score, which Gradescope withholds while any test is hidden.
        "output": preface + overview(report),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def _test(name: str, status: str, output: str, visibility: str) -> dict[str, Any]:
    return {"name": name, "status": status, "output": output, "visibility": visibility}
