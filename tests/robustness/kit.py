"""Building blocks for small, model-written submissions."""

import io
import json
import textwrap
import zipfile
from pathlib import Path
from typing import NamedTuple

from grader.submission.files import Files
from grader.views.text import report_text

COURSE = Path(__file__).parent / "course"

# Two lines each. In RIGHT, they are lines 1 to 4.
ACCURACY = """def accuracy(y_true, y_pred):
    return sum(a == b for a, b in zip(y_true, y_pred)) / len(y_true)
"""
ERROR_RATE = """def error_rate(y_true, y_pred):
    return sum(a != b for a, b in zip(y_true, y_pred)) / len(y_true)
"""
RIGHT = ACCURACY + ERROR_RATE
WRONG = "def accuracy(y_true, y_pred):\n    return -1\n"
STUB = "def accuracy(y_true, y_pred):\n    raise NotImplementedError\n"
SPIN = "while True: pass"


class Case(NamedTuple):
    """`files` is the text of metrics.py, or a dict of files. `says` are parts of the report;
    without any, the report must have no remark at all."""

    files: object
    scores: tuple  # of accuracy and error_rate
    says: tuple


def case(files, accuracy, error_rate, *says):
    return Case(files, (accuracy, error_rate), says)


def doing(body, top=""):
    """A right metrics.py in which `accuracy` first runs `body`, from line 2 on if no `top`."""
    header, answer = ACCURACY.splitlines(keepends=True)
    return f"{top}{top and chr(10)}{header}{textwrap.indent(body, '    ')}\n{answer}{ERROR_RATE}"


def notebook(*cells):
    """A cell is its code, or a pair of its type and text. All have the same id."""
    pairs = [("code", cell) if isinstance(cell, str) else cell for cell in cells]
    listed = [{"cell_type": k, "id": "a", "source": text.splitlines(True)} for k, text in pairs]
    return json.dumps({"cells": listed, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def as_bytes(files):
    files = files if isinstance(files, dict) else {"metrics.py": files}
    return {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}


def write(folder, files):
    for name, data in as_bytes(files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def grade(runner, files, only="metrics"):
    submission = files if isinstance(files, Path) else Files.of(as_bytes(files))
    return runner.grade(submission, runner.course.find(only))


def scores(report):
    return tuple(result.score for result in report.exercises)


def verify(report, expected):
    text = report_text(report)
    assert scores(report) == expected.scores, text
    for part in expected.says:
        assert part in text, text
    assert expected.says or not (report.notes or report.problems), text
    assert all(character.isprintable() or character == "\n" for character in text)
    assert "grader/" not in text and len(text) < 10_000

    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    written = json.loads(report.to_json().encode(), parse_constant=refuse)
    assert written["score"] == sum(expected.scores)
