"""GitHub Actions, JUnit XML, and the size limits of every format."""

import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from grader.failure import Failure, Kind, Note, Problem
from grader.platforms import prairielearn
from grader.report import Report, Result
from grader.views import github
from grader.views.junit import junit_xml
from grader.views.reader import STAFF
from grader.views.text import fitted
from grader.worker.location import Location
from tests.platforms import samples


def commands_in(log):
    """The lines that GitHub's runner would act on."""
    found, resume = [], None
    for line in map(str.lstrip, re.split(r"\r\n|\r|\n", log)):
        if resume:
            resume = None if line == resume else resume
        elif line.startswith("::stop-commands::"):
            resume = f"::{line.removeprefix('::stop-commands::')}::"
        elif line.startswith("::") or "##[" in line:
            found.append(line)
    assert resume is None
    return found


def test_check_on_github_actions(cli, tmp_path):
    source = samples.hostile(tmp_path) / "assignments" / "distances.py"
    (tmp_path / "course.toml").unlink()
    checkout = {"GITHUB_WORKSPACE": str(tmp_path), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    process = cli(
        *("check", source.parent, "--only", "l1_distance", "linf_distance"),
        *("--junit", tmp_path / "report.xml"),
        env=os.environ | checkout | {"GITHUB_ACTIONS": "true"},
    )
    assert process.returncode == 1 and "::error::forged" in process.stdout
    lines = source.read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if '"breaches: ' in text)
    (command,) = commands_in(process.stdout)
    place = f"title=distances.l1_distance,file=assignments/distances.py,line={line}"
    assert command.startswith(f"::error {place}::l1_distance raised ValueError")

    summary = (tmp_path / "summary").read_text(encoding="utf-8")
    assert summary.startswith("## Score: 10 of 20") and "| 10 of 20 | 1 of 2 |" in summary
    forged = [line for line in summary.splitlines() if "<script>" in line or "```" in line]
    assert forged and all(line.startswith("    ") for line in forged)

    failed, passed = ElementTree.parse(tmp_path / "report.xml").iter("testcase")
    assert failed.attrib == {"classname": "distances", "name": "l1_distance"}
    assert "<script>" in failed.find("failure").text and passed.find("failure") is None


def test_annotations_name_files_as_the_repository_does(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    files = {"a,b%.py": "hw/a,b%.py", "knn.ipynb": "knn.ipynb"}
    locations = [("a,b%.py", 0, 3), ("knn.ipynb", 2, 1), ("other.py", 0, 1), ("a,b%.py:1::x", 0, 0)]
    report = Report(
        [], files=files, problems=[Problem(Location(*each), "50%\nof") for each in locations]
    )
    start, end = "::warning title=This statement was skipped", "::50%25%0Aof"
    assert list(github.annotations(report, STAFF, tmp_path)) == [
        start + place + end for place in (",file=hw/a%2Cb%25.py,line=3", ",file=knn.ipynb", "", "")
    ]


def test_junit_tells_a_graders_fault_from_a_failure():
    statuses = ("passed", "failed", "todo", "error")
    failures = [Failure(Kind.WRONG, "\0\x1b\ud800\uffff]]>")]
    root = ElementTree.fromstring(
        junit_xml(Report([Result(f"m.{s}", s, 10, failures=failures) for s in statuses]))
    )
    assert [case[0].tag for case in root.iter("testcase")] == [
        *("system-out", "failure", "failure", "error")
    ]
    assert [root.get(count) for count in ("tests", "failures", "errors")] == ["4", "2", "1"]


@pytest.mark.parametrize(
    "text", ['"' * 9000, "𝕩" * 9000, "\\\n" * 2000], ids=["quote", "wide", "lines"]
)
@pytest.mark.long
def test_the_largest_feedback_fits_every_platform(text):
    results = [
        Result(
            f"m.f{number}",
            "failed",
            10,
            failures=[Failure(Kind.WRONG, f"{number}", "c", call=text, expected=text)] * 2,
        )
        for number in range(60)
    ]
    report = Report(results, notes=[Note("worded", detail=text)] * 50)
    assert len(json.dumps(prairielearn.results_of(report), ensure_ascii=False).encode()) < 1 << 20
    summary = github.markdown(report, STAFF, 100_000)
    assert len(summary.encode()) <= 100_000 and "m.f59" in summary
    assert len(list(github.annotations(report, STAFF, samples.RIGHT))) == 10


def test_a_long_call_does_not_push_out_the_hint():
    assert fitted("x" * 9000 + "\nhint", 500).endswith("... (cut)\nhint")


@pytest.mark.parametrize(
    ("linter", "patterns"),
    [
        ("actionlint", [".github/workflows/*.yml", "grader/platforms/templates/*.yml"]),
        ("shellcheck", ["grader/platforms/templates/*.sh", "grader/platforms/templates/run_*"]),
    ],
)
def test_workflows_and_scripts_pass_their_linters(linter, patterns, root):
    if not shutil.which(linter):
        pytest.skip(f"{linter} is not installed")
    files = [path for pattern in patterns for path in root.glob(pattern)]
    process = subprocess.run([linter, *files], capture_output=True, text=True)
    assert len(files) >= 2 and process.returncode == 0, process.stdout
