"""Read and grade the sample submissions in this folder."""

import re
import sys
import tomllib
from pathlib import Path
from unittest.mock import patch

from grader.grading.attempts import Grading
from grader.submission.files import Files

SUBMISSIONS = Path(__file__).resolve().parent
RIGHT = ["plain_loops", "contrary", "quick"]
# A homework of 80 points. It is spelt out, so that a new exercise in `metrics` changes no test.
METRICS = ["confusion_matrix", "accuracy", "error_rate", "sensitivity", "specificity"]
METRICS += ["precision", "recall", "f1_score"]


def answered(course, style=RIGHT[0]):
    """The ids of the exercises that a right sample has. It need not have the newest."""
    paths = (SUBMISSIONS / style).glob("*.py")
    words = {path.stem: re.findall(r"\w+", path.read_text("utf-8")) for path in paths}
    return [each.id for each in course.selected if each.name in words.get(each.module, ())]


def entries(folder, kind=None):
    """The entries of `bugs`, `lazy`, `near_misses` or `variants`, or those of one kind."""
    paths = sorted(SUBMISSIONS.glob(f"{folder}/*.toml"))
    files = [tomllib.loads(path.read_text("utf-8")) for path in paths]
    found = [entry for file in files for tables in file.values() for entry in tables]
    return [
        entry
        for entry in found
        if kind in (None, entry.get("kind"))
        and sys.version_info < tuple(entry.get("right_from", [4]))
    ]


def title(entry):
    return f"{entry['exercise']}: {entry['what']}"


def graded(runner, entry):
    """The result of the entry's exercise, with the entry's code added to a right solution."""
    files = {path.name: path.read_bytes() for path in (SUBMISSIONS / RIGHT[0]).glob("*.py")}
    exercise = runner.course.exercises[entry["exercise"]]
    name = f"{exercise.module}.py"
    files[name] = files.get(name, b"") + b"\n\n" + entry["code"].encode()
    return runner.grade(Files.of(files), [exercise]).exercises[0]


def diagnoses(result):
    return list(dict.fromkeys(each.diagnosis for each in result.failures if each.diagnosis))


def assert_is_caught_as_recorded(runner, bug):
    # Places have tests of their own, and the earlier exercises are known to be right. Grading
    # those again, and trying the shared worker first, would nearly double the time.
    with (
        patch.object(runner, "search", False),
        patch("grader.feedback.points.main_fix", return_value=None),
        patch("grader.grading.attempts.confirms_pass", return_value=False),
        patch.object(Grading, "broken_needs", return_value=[]),
    ):
        result = graded(runner, bug)
    assert result.status == "failed"
    assert result.score < result.max_score
    assert diagnoses(result) == bug["diagnoses"], (
        f"{diagnoses(result)} was {bug['diagnoses']}. If that is better, record it with "
        "`python -m benchmarks.fixtures --record`."
    )
