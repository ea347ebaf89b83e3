"""A report for GitHub Actions: a job summary, and annotations on the student's lines."""

import contextlib
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from grader.report import Report
from grader.storage import naming
from grader.views import sentences
from grader.views.layout import Said, Section, Tally, Total, report_blocks
from grader.views.reader import Reader
from grader.views.text import blocks_text, failure_lines, fitted
from grader.worker.location import Location

_MAX_SUMMARY_BYTES = 1_000_000
_MAX_MESSAGE_BYTES = 4000
_MAX_ANNOTATIONS = 10  # of each level; GitHub drops the rest


@contextlib.contextmanager
def commands_paused() -> Iterator[None]:
    """Nothing printed in here can act as a workflow command."""
    token = os.urandom(16).hex()
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        print(f"\n::{token}::", flush=True)


def publish(report: Report, reader: Reader, submission: Path) -> None:
    for line in annotations(report, reader, submission):
        print(line)
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with naming(Path(summary)), open(summary, "ab") as file:
            file.write(markdown(report, reader, _MAX_SUMMARY_BYTES - file.tell()).encode())


def markdown(report: Report, reader: Reader, max_bytes: int) -> str:
    """Students' text stands in code blocks only, where GitHub renders nothing and tags nobody."""
    parts, sections = [], dict[str, str]()
    for block in report_blocks(report, reader):
        match block:
            case Total():
                parts.append(f"## {blocks_text([block])}")
            case Tally(heading, modules):
                table = ["| Module | Points | Passed |", "|---|--:|--:|"]
                for module, states in modules.items():
                    passed = f"{list(states.values()).count('passed')} of {len(states)}"
                    table.append(f"| `{module}` | {heading.out_of(list(states))} | {passed} |")
                parts.append("\n".join(table))
            case Section(ids, _, blocks):
                sections[", ".join(f"`{each}`" for each in ids)] = blocks_text(blocks)
            case Said("remark", text):
                sections["Notes"] = f"{sections.get('Notes', '')}\n{text}".lstrip("\n")
            case Said(_, text):  # the next step names a file of the student's
                parts.append(_code_block(text, _MAX_MESSAGE_BYTES))
    room = max_bytes - sum(len(each.encode()) + 8 for each in (*parts, *sections))
    for title, text in sections.items():
        parts.append(f"### {title}\n\n{_code_block(text, room // len(sections))}")
    return "\n\n".join(parts) + "\n"


def _code_block(text: str, max_bytes: int) -> str:
    # An indented block has no closing fence for the text to forge.
    return fitted("\n".join(f"    {line}" for line in text.split("\n")), max_bytes)


def annotations(report: Report, reader: Reader, submission: Path) -> Iterator[str]:
    # Each exercise's first failure goes first, and one cause is marked once.
    failures: dict[str, tuple[str, Location | None]] = {}
    for rank in range(max((len(result.failures) for result in report.exercises), default=0)):
        for result in report.exercises:
            for failure in result.failures[rank : rank + 1]:
                message = "\n".join(failure_lines(failure, reader))
                failures.setdefault(message, (result.id, failure.location))
    for message, (title, location) in islice(failures.items(), _MAX_ANNOTATIONS):
        yield _command("error", message, title=title, **_place(location, report, submission))
    for problem in report.problems[:_MAX_ANNOTATIONS]:
        place = _place(problem.location, report, submission)
        cause = sentences.cause(problem, reader)
        yield _command("warning", cause, title="This statement was skipped", **place)


def _place(location: Location | None, report: Report, submission: Path) -> dict[str, str]:
    """The file, as the repository knows it. A notebook's cell has no line there."""
    if not location or not (inside := report.files.get(location.file)):
        return {}
    workspace = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    path = (submission / inside if submission.is_dir() else submission).resolve()
    if path.name != Path(inside).name or not path.is_relative_to(workspace):
        return {}
    line = {"line": str(location.line)} if location.line and not location.cell else {}
    return {"file": path.relative_to(workspace).as_posix()} | line


def _command(level: str, message: str, **properties: str) -> str:
    listed = ",".join(f"{name}={_escaped(value, ':,')}" for name, value in properties.items())
    return f"::{level} {listed}::{_escaped(fitted(message, _MAX_MESSAGE_BYTES))}"


def _escaped(text: str, also: str = "") -> str:
    return text.translate({ord(each): f"%{ord(each):02X}" for each in f"%\r\n{also}"})
