"""Put each failure in a group: by the mistake that it was named as, or by how it behaves.

A group's id comes from one submission's report alone, so a later submission that behaves the same
joins the same group.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from grader.failure import Failure
from grader.grading.points import HALF
from grader.report import Report, Result
from grader.storage import digest
from grader.views import sentences
from grader.views.reader import STAFF

UNWRITTEN = "Not written yet."
_LONGEST_IN_TITLE = 50
_LOCATION = re.compile(r"[^\s(]+(?::\d+|, cell \d+(?:, line \d+)?)|\b(?:on )?line \d+")
_OWN_WORDS = re.compile(r"\w+\(\)|\d+")
_ITEM = re.compile(r"[\w.+-]+")
# Exceptions that have one cause, whatever the input and the student's own names.
_TELLING_ERRORS = {
    "^raised NameError": "It uses a name that is not defined.",
    "'NoneType'": "It uses a value that is None.",
    r"'(int|float)' (object )?is not iterable|concatenate \w+ \(not .(int|float)": (
        "It uses a single number where a list is needed."
    ),
}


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
            scope = result.id
            if not failure.check:
                key = title = _load_failure(result, failure)
                if not re.search(rf"\b{result.name}\b(?!\.py)", title):
                    scope = result.module
            elif result.blocked_by and not report.prerequisite_credit:
                key = title = (
                    f"It calls {sentences.names_of(result.blocked_by)}, which must be put right."
                )
            elif failure.diagnosis and (failure.mistake or not failure.fingerprint):
                key = title = _LOCATION.sub("a line", failure.diagnosis)
            else:
                key, title = _behaviour(result, failure)
            yield Finding(_id(scope, key), result.id, title, failure, 1 / len(result.failures))


def kind_of_input(failure: Failure | None) -> str:
    """Such as "only when `seq` is empty."; empty if none was found."""
    found = re.search(r"only when .*", failure.only_when or "") if failure else None
    return found[0] if found else ""


def scope_of(group: str) -> str:
    """The exercise that a group is in, or the module if its whole file is at fault."""
    return group.rpartition("/")[0]


def _id(scope: str, key: str) -> str:
    return f"{scope}/{digest(ascii(key), 8)}"


def _load_failure(result: Result, failure: Failure) -> str:
    """Without the student's own names for files and functions."""
    summary = re.sub(
        r"\S+\.(py|ipynb)\b", f"{result.module}.py", sentences.headline(failure, STAFF)
    )
    cause = re.match(r"\w+Error", sentences.got(failure, STAFF) or "")
    return re.split(r"(?<=\.) ", summary)[0].rstrip(".") + (f": {cause[0]}." if cause else ".")


def _behaviour(result: Result, failure: Failure) -> tuple[str, str]:
    """What the members share, and that in words."""
    call, got = failure.call or "", failure.got or ""
    is_short = 0 < len(call) <= _LONGEST_IN_TITLE and "\n" not in call
    if got.startswith("no answer"):  # a hang or a crash, on any input
        summary = sentences.headline(failure, STAFF).partition(" (")[0]
        return summary, f"{summary}."
    if got.startswith("raised "):
        for pattern, title in _TELLING_ERRORS.items():
            if re.search(pattern, got):
                return pattern, title
        # Where the message does not tell the cause, the input does.
        key = (
            _OWN_WORDS.sub("", got)
            if got.startswith("raised TypeError")
            else sentences.headline(failure, STAFF)
        )
        return (
            f"{key} {call}",
            f"{sentences.headline(failure, STAFF)} on `{call}`."
            if is_short
            else sentences.headline(failure, STAFF),
        )
    items = [_ITEM.findall(text) for text in (got, failure.expected or "")]
    if items[0] != items[1] and sorted(items[0]) == sorted(items[1]):
        return "order", "The right items are there, in another order."
    # Code that is right on most inputs is not like code that is wrong on most.
    is_mostly_right = result.partial_share >= HALF / 2 or next(iter(result.checks.values()), False)
    key = f"{failure.check} {failure.fingerprint} {is_mostly_right}"
    is_short = is_short and len(got) <= _LONGEST_IN_TITLE
    return key, f"`{call}` gives `{got}`." if is_short else f"{sentences.headline(failure, STAFF)}."
