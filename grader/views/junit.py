"""A report as JUnit XML: a suite for each module, and a test case for each exercise."""

from collections.abc import Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.report import Report, Result
from grader.views import sentences
from grader.views.reader import STAFF
from grader.views.text import fitted, remarks, result_text

_MAX_TEXT_BYTES = 50_000

# An exercise that is still to do fails, as it does in the exit code.
_TAGS = {"failed": "failure", "todo": "failure", "error": "error"}


def junit_xml(report: Report) -> bytes:
    root = Element("testsuites", _counts(report.exercises), name="grader")
    for module, group in groupby(report.exercises, lambda each: each.module):
        results = list(group)
        suite = SubElement(root, "testsuite", _counts(results), name=module)
        suite.extend([_test_case(result, report) for result in results])
    indent(root)
    xml: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"


def _counts(results: Sequence[Result]) -> dict[str, str]:
    tags = [_TAGS.get(result.status) for result in results]
    counts = {"tests": len(tags), "failures": tags.count("failure"), "errors": tags.count("error")}
    return {name: str(count) for name, count in counts.items()}


def _test_case(result: Result, report: Report) -> Element:
    case = Element("testcase", classname=result.module, name=result.name)
    text = fitted(result_text(result, STAFF), _MAX_TEXT_BYTES)
    output = [] if result.score is None else [f"{result.score} of {result.max_score} points"]
    if tag := _TAGS.get(result.status):
        # GitLab shows the element's text; most others show the attribute.
        SubElement(case, tag, message=text.partition("\n")[0]).text = text
        output += remarks(report, STAFF)
    else:
        output += (sentences.note(each, STAFF) for each in result.notes)
    SubElement(case, "system-out").text = fitted("\n".join(output), _MAX_TEXT_BYTES)
    return case
