"""PrairieLearn: a question whose external grader writes `results.json`."""

import json
import math
from pathlib import Path
from typing import Any

from grader.course.course import Course
from grader.errors import UsageError
from grader.platforms.platform import (
    SPARE_SECONDS,
    Plan,
    Platform,
    feedback,
    overview,
    packages_needed,
    template,
)
from grader.report import Report

IMAGE = "python:3.13-slim"

_NO_SCORE = "The grader failed, through no fault of yours. No attempt was used. Tell the staff."


class PrairieLearn(Platform):
    name = "prairielearn"
    is_public = False
    usual_seconds = 600
    most_seconds = 600
    engine_folder = "tests/engine"
    default_root = "/grade"
    submission_folder = "student"
    results_file = "results/results.json"
    no_score_exit_code = 0  # after any other, the results are not read, nor `gradable` in them

    def own_files(self, course: Course, plan: Plan, out: Path) -> dict[str, bytes]:
        """The question's text and its other settings are the instructor's, once they exist."""
        info = _info_at(out / "info.json", course)
        options = {"image": IMAGE} | info.get("externalGradingOptions", {})
        info["externalGradingOptions"] = options | {
            "entrypoint": "python3 -I /grade/tests/autograder.py",
            "timeout": math.ceil(plan.seconds) + SPARE_SECONDS,
        }
        files = {
            "info.json": (json.dumps(info, indent=2, ensure_ascii=False) + "\n").encode(),
            "tests/autograder.py": template("autograder.py"),
        }
        if not (out / "question.html").exists():
            files["question.html"] = template("question.html")
        return files

    def instructions(self, plan: Plan) -> list[str]:
        return [
            "Put the folder under questions/ in the course's repository, and sync.",
            *packages_needed(plan, f"the image in info.json (at first {IMAGE}, which has none)"),
        ]

    def give_no_score(self) -> None:
        self.write_results({"gradable": False, "message": _NO_SCORE})

    def finish(self, report: Report) -> None:
        self.write_results(results_of(report.redacted()))  # it cannot hold feedback back for later


def results_of(report: Report) -> dict[str, Any]:
    if report.refused:
        return {"gradable": False, "format_errors": [report.refused]}
    tests = [
        {
            "name": result.id,
            "points": result.score,
            "max_points": result.max_score,
            "output": feedback(result, report),
        }
        for result in report.exercises
    ]
    score = (report.score or 0) / report.max_score if report.max_score else 1 - report.exit_code
    return {"gradable": True, "score": score, "message": overview(report), "tests": tests}


def _info_at(path: Path, course: Course) -> dict[str, Any]:
    if not path.exists():
        import uuid

        return {
            "uuid": str(uuid.uuid4()),
            "title": course.homework or "Programming exercises",
            "topic": "Programming",
            "type": "v3",
            "singleVariant": True,
            "showCorrectAnswer": False,
            "gradingMethod": "External",
        }
    try:
        info = json.loads(path.read_bytes())
    except ValueError as error:
        raise UsageError(f"{path} is not valid JSON: {error}.") from None
    if type(info) is not dict or type(info.get("externalGradingOptions", {})) is not dict:
        raise UsageError(f"{path} and its `externalGradingOptions` must be JSON objects.")
    return info
