"""Put each failure in a group: by the mistake that it was named as, or by how it behaves.

A group's id comes from one submission's report alone, so a later submission that behaves the same
joins the same group.
"""

import hashlib
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from grader.failure import Failure
from grader.grading.attempts import LOAD_CHECK
from grader.report import Report, Result, names_of

UNWRITTEN = "Not written yet."
_LONGEST_IN_TITLE = 50
_LOCATION = re.compile(r"[^\s(]+(?::\d+|, cell \d+(?:, line \d+)?)|\b(?:on )?line \d+")
_OWN_NAME = re.compile(r"`[^`]*`|'\w+'")


class Finding(NamedTuple):
    group: str  # its id
    exercise: str
    title: str
    failure: Failure | None
    share: float  # of the points that the exercise lost


def findings_in(report: Report, listed: Collection[str]) -> Iterator[Finding]:
    """`listed` holds the sentences of the course's own known mistakes."""
    for result in () if report.refused else report.exercises:
        if result.status == "todo":
            yield Finding(_id(result.id, UNWRITTEN), result.id, UNWRITTEN, None, 1)
        for failure in result.failures if result.status == "failed" else ():
            scope = result.id
            if failure.check == LOAD_CHECK:
                key = title = _load_failure(result, failure)
                if not re.search(rf"\b{result.name}\b(?!\.py)", title):
                    scope = result.module
            elif result.blocked_by and not report.prerequisite_credit:
                key = title = f"It calls {names_of(result.blocked_by)}, which must be put right."
            elif failure.diagnosis:
                title = _LOCATION.sub("a line", failure.diagnosis)
                key = title if title in listed else _OWN_NAME.sub("", title)
            elif (failure.got or "").startswith("no answer"):  # a hang or a crash, on any input
                key = title = f"{failure.summary.partition(' (')[0]}."
            else:
                # Code that fails on one kind of input alone is not like code that fails on all.
                key = f"{failure.check} {failure.fingerprint} {kind_of_input(failure)}"
                title = _behaviour(failure)
            yield Finding(_id(scope, key), result.id, title, failure, 1 / len(result.failures))


def kind_of_input(failure: Failure | None) -> str:
    """Such as "only when `seq` is empty."; empty if none was found."""
    found = re.search(r"only when .*", failure.only_when or "") if failure else None
    return found[0] if found else ""


def scope_of(group: str) -> str:
    """The exercise that a group is in, or the module if its whole file is at fault."""
    return group.rpartition("/")[0]


def _id(scope: str, key: str) -> str:
    return f"{scope}/{hashlib.sha256(ascii(key).encode()).hexdigest()[:8]}"


def _load_failure(result: Result, failure: Failure) -> str:
    """Without the student's own names for files and functions."""
    summary = re.sub(r"\S+\.(py|ipynb)\b", f"{result.module}.py", failure.summary)
    cause = re.match(r"\w+Error", failure.got or "")
    return re.split(r"(?<=\.) ", summary)[0].rstrip(".") + (f": {cause[0]}." if cause else ".")


def _behaviour(failure: Failure) -> str:
    call, got = failure.call or "", failure.got or ""
    if not call or len(call) > _LONGEST_IN_TITLE or "\n" in call:
        return f"{failure.summary}."
    if got.startswith("raised ") or len(got) > _LONGEST_IN_TITLE:
        return f"{failure.summary} on `{call}`."
    return f"`{call}` gives `{got}`."
