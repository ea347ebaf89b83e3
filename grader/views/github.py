"""A report for GitHub Actions: a job summary, and annotations on the student's lines."""

import os
import textwrap
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from grader.report import Report
from grader.storage import naming
from grader.views import sentences
from grader.views.layout import Block, Section, Tally, Total, report_blocks
from grader.views.reader import Reader
from grader.views.text import blocks_text, failure_lines, fitted
from grader.worker.location import Location

_MAX_SUMMARY_BYTES = 1_000_000
_MAX_MESSAGE_BYTES = 4000
_TITLE_BYTES = 200  # of each block's share of a summary
_MAX_ANNOTATIONS = 10  # of each level; GitHub drops the rest


def publish(text: str, report: Report, reader: Reader, submission: Path) -> None:
    token = os.urandom(16).hex()  # until it is printed again, no line acts as a workflow command
    print(f"::stop-commands::{token}", text, f"::{token}::", sep="\n")
    print(*annotations(report, reader, submission), sep="\n")
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with naming(Path(summary)), open(summary, "ab") as file:
            file.write(markdown(report, reader, _MAX_SUMMARY_BYTES - file.tell()).encode())


def markdown(report: Report, reader: Reader, max_bytes: int) -> str:
    """Students' text stands in code blocks only, where GitHub renders nothing and tags nobody."""
    blocks, parts = report_blocks(report, reader), []
    share = max_bytes // len(blocks) - _TITLE_BYTES
    for block in blocks:
        match block:
            case Total():
                parts.append(f"## {blocks_text([block])}")
            case Tally(heading, modules):
                table = ["| Module | Points | Passed |", "|---|--:|--:|"]
                for module, states in modules.items():
                    passed = f"{list(states.values()).count('passed')} of {len(states)}"
                    table.append(f"| `{module}` | {heading.out_of(list(states))} | {passed} |")
                parts.append("\n".join(table))
            case Section(_, _, told):
                parts.append(f"### `{block.title}`\n\n{_code_block(told, share)}")
            case _:
                parts.append(_code_block([block], share))
    return "\n\n".join(parts) + "\n"


def _code_block(blocks: list[Block], max_bytes: int) -> str:
    # An indented block has no closing fence for the text to forge.
    return fitted(textwrap.indent(blocks_text(blocks), "    "), max_bytes)


def annotations(report: Report, reader: Reader, submission: Path) -> Iterator[str]:
    # Each exercise's first failure goes first, and one cause is marked once.
    ranked = [(n, r.id, f) for r in report.exercises for n, f in enumerate(r.failures)]
    failures: dict[str, tuple[str, Location | None]] = {}
    for _, title, failure in sorted(ranked, key=lambda each: each[0]):
        failures.setdefault("\n".join(failure_lines(failure, reader)), (title, failure.location))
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
