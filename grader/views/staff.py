"""The words for a class's facts: groups, doubts and overrides. No code reads them back."""

import json
from collections.abc import Mapping, Sequence

from grader.failure import Failure, Kind, Note
from grader.report import Report, one_line
from grader.views import sentences
from grader.views.reader import STAFF
from grader.wording import number, some_of

UNSAFE = "Graded with --unsafe-no-isolation: student code may have changed these results."
PROVISIONAL = "This score is provisional: staff have yet to look at part of it."

STATUSES = {"overridden": "changed by staff", "needs_review": "needs review", "error": "not graded"}
GROUPS = {
    "unwritten": "Not written yet.",
    "undefined_name": "It uses a name that is not defined.",
    "none": "It uses a value that is None.",
    "number": "It uses a single number where a list is needed.",
    "order": "The right items are there, in another order.",
}
# {0} and {1} are a note's first subjects, {rest} all but the first, and {all} every one.
NOTES = {
    # Doubts.
    "work_changed": "The work has changed since this override: {detail}",
    "maximum_changed": "{0} was set to {1} of {2}, and is now out of {3}. Edit that entry, or "
    "accept it.",
    "two_readings": "{0} could be the file of Canvas user {1}, or of {2}. It is taken for the "
    "first. The gradebook would tell.",
    "holds_download": "{0} holds files that Canvas or Moodle named, for {rest}. Put them beside "
    "the other students' submissions.",
    "holds_students": "This may hold several students' work, such as {all}. If so, name it on "
    "the command line too, with --replace.",
    "lacks_earlier": "The last run's work earned points for {all}, which this lacks.",
    "older_upload": "The last run graded a later upload, which scored more than this one.",
    "no_row": "No row of the gradebook fits.",
    "several_rows": "Several rows of the gradebook fit: {all}.",
    "several_groups": "The name fits several groups: {all}.",
    "shared_row": "Another submission fits the same row, {0}.",
    "other_name": "In the gradebook, the id {0} belongs to {1}.",
    # What a student is told to do about these is no advice for staff.
    "archive": "{0} cannot be opened, since it is not a .zip.",
    "not_source": "{0} was not read, since only .py and .ipynb files are.",
    # Notes that change no score.
    "solutions_code": "In {0}, this is the solutions' own code: {rest}.",
    "may_hold_students": "One exercise is in several files, such as {all}. If they are different "
    "students', name their folder on the command line too, with --replace.",
    "as_if_memorised": "Right on the practice cases, as if memorised: {all}.",
    "after_final": "This work came in after --final showed the secret cases.",
}
_LONGEST_IN_TITLE = 50


def note(*notes: Note) -> str:
    return one_line(" ".join(map(_note, notes)), 2500)


def _note(each: Note) -> str:
    if each.kind not in NOTES:
        return sentences.note(each, STAFF)
    rest, every = some_of(each.subject[1:], 10, ", "), some_of(each.subject)
    return NOTES[each.kind].format(*each.subject, rest=rest, all=every, detail=each.detail)


def override(exercise: str | None, score: float | None, add: float | None, reason: str) -> str:
    if score is None and add is None:
        return f"{exercise}: {reason}"
    change = f"set to {number(score)}" if add is None else f"changed by {add:+g}"
    return f"{exercise or 'The total'} was {change}" + (f": {reason}" if reason else ".")


def as_toml(kind: str, fields: Mapping[str, object]) -> str:
    """An `accept`, `use` or `row` line of overrides.toml."""
    [(key, value)] = fields.items()
    key = json.dumps(key, ensure_ascii=False) if kind == "row" else key
    return f"{kind}.{key} = {json.dumps(value, ensure_ascii=False)}"


def group_title(cause: Sequence[str], failure: Failure | None) -> str:
    """Without one student's own names, where the members may differ in them."""
    if cause[0] in GROUPS or not failure:
        return GROUPS[cause[0]]
    if cause[0] == "calls":
        return f"It calls {sentences.names_of(cause[1:])}, which must be put right."
    is_named = failure.kind in (Kind.MISSING, Kind.NO_FILE)
    headline = sentences.headline(failure._replace(detail="") if is_named else failure, STAFF)
    call, got = failure.call or "", failure.got or ""
    if cause[0] == "answer" and 0 < len(call) <= _LONGEST_IN_TITLE and "\n" not in call:
        if failure.kind is Kind.RAISED:
            return f"{headline} on `{call}`."
        if len(got) <= _LONGEST_IN_TITLE:
            return f"`{call}` gives `{got}`."
    return f"{headline.rstrip('.')}."


def trouble(report: Report) -> str:
    """Why staff should look at this submission, if they should."""
    if report.refused:
        return f"Not graded. {report.refused}"
    failures = [(r, failure) for r in report.exercises for failure in r.failures[:1]]
    for result, failure in failures:
        if result.status == "error":
            return one_line(f"Not graded; rerun to retry. {result.id}: {failure.detail}", 500)
    if sum(not each.check for _, each in failures) == len(report.exercises) and not report.review:
        headline = sentences.headline(failures[0][1], STAFF)
        return one_line(f"No exercise could be loaded. {headline}", 500)
    return ""
