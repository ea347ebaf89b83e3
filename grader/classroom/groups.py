"""Put each failure in a group: by the mistake that it was named as, or by how it behaves.

A group's id comes from one submission's report alone, so a later submission that behaves the same
joins the same group.
"""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from grader.failure import Failure
from grader.grading.attempts import LOAD_CHECK
from grader.report import Report, Result

UNWRITTEN = "Not written yet."
_LOCATION = re.compile(r"[^\s(]+(?::\d+|, cell \d+(?:, line \d+)?)|\b(?:on )?line \d+")
_OWN_NAME = re.compile(r"`[^`]*`|'\w+'")


class Finding(NamedTuple):
    group: str  # its id
    exercise: str
    title: str
    failure: Failure | None
    share: float  # of the points that the exercise lost


def findings_in(report: Report) -> Iterator[Finding]:
    for result in () if report.refused else report.exercises:
        if result.status == "todo":
            yield Finding(_id(result.id, UNWRITTEN), result.id, UNWRITTEN, None, 1)
        for failure in result.failures if result.status == "failed" else ():
            scope, key, title = _kind(result, failure, report.prerequisite_credit)
            yield Finding(_id(scope, key), result.id, title, failure, 1 / len(result.failures))


def scope_of(group: str) -> str:
    """The exercise that a group is in, or the module if its whole file is at fault."""
    return group.rpartition("/")[0]


def _id(scope: str, key: str) -> str:
    return f"{scope}/{hashlib.sha256(ascii(key).encode()).hexdigest()[:8]}"


def _kind(result: Result, failure: Failure, has_substitutes: bool) -> tuple[str, str, str]:
    """The group's scope, what its members share, and that in words."""
    if failure.check == LOAD_CHECK:
        scope = (
            result.id if re.search(rf"\b{result.name}\b(?!\.)", failure.summary) else result.module
        )
        cause = re.match(r"\w+Error", failure.got or "")
        summary = re.sub(r"\S+\.(py|ipynb)\b", f"{result.module}.py", failure.summary)
        title = re.split(r"(?<=\.) ", summary)[0].rstrip(".") + (f": {cause[0]}." if cause else ".")
        return scope, title, title
    if result.blocked_by and not has_substitutes:
        title = f"It calls {', '.join(result.blocked_by)}, which fails."
        return result.id, title, title
    if failure.diagnosis:
        title = _LOCATION.sub("a line", failure.diagnosis)
        return result.id, _OWN_NAME.sub("", title), title
    summary = re.sub(r" \(the limit.*", "", failure.summary)
    return result.id, f"{failure.check} {summary} {failure.fingerprint}", f"{summary}."
