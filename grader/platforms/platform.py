"""What every hosted platform has to say: how its bundle is laid out, and how it takes results."""

import json
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, NamedTuple

from grader.course.course import Course
from grader.report import Report, Result
from grader.storage import write_atomically
from grader.views import sentences
from grader.views.reader import KIT_USER
from grader.views.text import fitted, remarks, result_text, score_text

FORMAT = 1
PLAN_FILE = "bundle.json"

# For starting up and writing results: the platform's limit exceeds the deadline by this much.
SPARE_SECONDS = 60

_HAND_IN_AGAIN = "So this score may not be what your code earns. Put that right, and hand in again."

# All exercises' feedback together. Escaping for JSON at most doubles it, which stays under 1 MiB.
_FEEDBACK_BYTES = 400_000
_OVERVIEW_BYTES = 30_000


class Plan(NamedTuple):
    """What was decided when the bundle was written."""

    platform: str
    seconds: float  # the deadline for a whole submission
    requirements: list[str]  # the distributions behind `allow_imports`
    needs_isolation: bool
    format: int = FORMAT
    is_final: bool = False  # whether students may come to see the secret cases


class Platform(ABC):
    name: str
    is_public: bool  # whether students can download the bundle
    usual_seconds: int  # the time limit to expect there
    most_seconds: int  # and the highest that can be set
    engine_folder: str  # where the engine lies in the bundle
    default_root: str
    submission_folder: str  # relative to the root, like the results
    results_file: str
    no_score_exit_code = 2

    def __init__(self, root: Path | None = None, is_final: bool = False) -> None:
        self.is_final = is_final
        self.root = root or Path(self.default_root)

    @abstractmethod
    def own_files(self, course: Course, plan: Plan, out: Path) -> dict[str, bytes]:
        """The bundle's files outside the engine."""

    @abstractmethod
    def instructions(self, plan: Plan) -> list[str]:
        """What the instructor does next."""

    @abstractmethod
    def finish(self, report: Report) -> None:
        """Write the results. The report holds secret failures in full."""

    def progress(self, report: Report) -> None:  # noqa: B027  (most have no use for it)
        """Write the results so far."""

    def give_no_score(self) -> None:
        """Leave what the platform takes for a failed job, and not for a zero."""
        (self.root / self.results_file).unlink(missing_ok=True)

    def write_results(self, results: dict[str, Any]) -> None:
        text = json.dumps(results, allow_nan=False, ensure_ascii=False)
        write_atomically(self.root / self.results_file, text + "\n")


def template(name: str) -> bytes:
    # A checkout on Windows may have turned the line ends into CRLF, which a shell cannot run.
    return (Path(__file__).parent / "templates" / name).read_text(encoding="utf-8").encode()


def feedback(result: Result, report: Report) -> str:
    """One exercise's text, within its share of the size limit."""
    return fitted(
        result_text(result, KIT_USER.of(report)), _FEEDBACK_BYTES // len(report.exercises)
    )


def causes(report: Report) -> list[str]:
    """What is wrong with the files. Nobody reviews a hosted score, so it comes first."""
    if report.refused:
        return [report.refused.replace("\n", " ")]
    reasons = [sentences.note(each, KIT_USER) for each in report.review]
    return [*reasons, _HAND_IN_AGAIN] if report.review else []


def overview(report: Report) -> str:
    unsafe = [] if report.isolated else ["This was graded without isolation."]
    lines = [
        *causes(report),
        score_text(report),
        *unsafe,
        *remarks(report._replace(review=[]), KIT_USER),
    ]
    return fitted("\n".join(filter(None, lines)), _OVERVIEW_BYTES)


def packages_needed(plan: Plan, where: str) -> list[str]:
    listed = " ".join(plan.requirements)
    return [f"The course allows packages, so {where} must have: {listed}"] if listed else []
