"""A report for scripts: the scores, and each fact in the words that the other views use."""

import json
from typing import Any

from grader.failure import Failure, Kind
from grader.report import Report, Result
from grader.views import sentences
from grader.views.reader import STAFF as READER
from grader.worker.location import Location

FORMAT = 1
_INTERNAL = ("subject", "detail", "problem", "missing", "outline")


def report_json(report: Report) -> str:
    return json.dumps(report_data(report), allow_nan=False, indent=1) + "\n"


def report_data(report: Report) -> dict[str, Any]:
    problems = [
        {"location": READER.where(each.location), "cause": sentences.cause(each, READER)}
        for each in report.problems
    ]
    return {"format": FORMAT, "score": report.score, "max_score": report.max_score} | _fields(
        report,
        exercises=[_result(each) for each in report.exercises],
        problems=problems,
        notes=[sentences.note(each, READER) for each in report.notes],
        review=[sentences.note(each, READER) for each in report.review],
    )


def _result(result: Result) -> dict[str, Any]:
    return {"id": result.id, "status": result.status, "score": result.score} | _fields(
        result,
        failures=[_failure(each) for each in result.failures],
        notes=[sentences.note(each, READER) for each in result.notes],
    )


def _failure(failure: Failure) -> dict[str, Any]:
    return _fields(
        failure,
        check=failure.check or ("grader" if failure.kind is Kind.FAULT else "can be loaded"),
        summary=sentences.headline(failure, READER),
        got=sentences.got(failure, READER),
        diagnosis=sentences.diagnosis(failure, READER),
        places=[READER.where(each) for each in failure.places],
        trace=failure.trace and [_fields(row) for row in failure.trace],
        working=[_fields(stage) for stage in failure.working or ()] or None,
        marks=[_fields(mark) for mark in failure.marks],
        listing=[[_fields(x, number=x.location.line) for x in part] for part in failure.listing],
    )


def _fields(record: Any, **others: Any) -> dict[str, Any]:
    fields = {
        name: READER.where(value) if type(value) is Location else value
        for name, value in record._asdict().items()
        if name not in _INTERNAL
    }
    return fields | others
