"""The words for a report's facts. Change any of them freely: no code reads them back."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from grader.failure import Failure, Kind, Note, Problem
from grader.report import Report, Result, escaped, one_line
from grader.views.agenda import agenda, roots
from grader.views.reader import Reader
from grader.wording import listed, number, some_of

if TYPE_CHECKING:
    from grader.views.layout import Heading

HEADLINES = {
    Kind.WRONG: "{subject} returned the wrong value",
    Kind.RAISED: "{subject} raised {detail}",
    Kind.NOT_RAISED: "{subject} did not raise {detail}",
    Kind.INCONSISTENT: "{subject} gave answers that do not fit together",
    Kind.CHANGED: "{subject} changed its argument",
    Kind.STOPPED: "{subject} {detail}",
    Kind.SECRET: "{subject} fails on a secret case",
    Kind.MISSING: "{file} has no definition of `{missing}`.",
    Kind.IN_TEXT: "{file} has no definition of `{missing}`.",
    Kind.INDENTED: "{file} has no definition of `{missing}`.",
    Kind.UNDEFINED: "{subject} could not be defined",
    Kind.NO_FILE: "{wanted} is missing.",
    Kind.UNLOADABLE: "{file} cannot be loaded",
    Kind.UNREADABLE: "{detail}",
    Kind.LATE: "The time for the whole submission ran out before this was reached.",
    Kind.FAULT: "The grader failed, through no fault of yours: {detail}",
    Kind.WORDED: "{detail}",
}
NEAR_NAMES = {Kind.MISSING: " Is it misspelt as `{}`?", Kind.NO_FILE: " Did you mean `{}`?"}
CAUSES = {
    Kind.IN_TEXT: "Its code is in a text cell. Make that a code cell.",
    Kind.INDENTED: "It is indented, so it lies inside the code above. Move it to the left edge.",
}

# {0} and {1} are a note's first subjects, {rest} those after the first two, and {all} every one.
NOTES = {
    # On an exercise.
    "credited": "Graded with right answers supplied for {exercises}, so that one mistake costs "
    "points once.",
    "goes_through": "This goes through your {exercises}, which must be put right first.",
    "slip": "It earns half of the points, because a slip explains every wrong answer.",
    "small_fix": "It earns half of the points, because a small change makes it right.",
    "listed_mistake": "It earns part of the points, because it is on the way to a right answer.",
    "other_task": "It earns nothing, because its answers are those of a different question.",
    "partly_right": "It earns part of the points, because it is right on {0} of the {1} ordinary "
    "cases.",
    "right_on_secret": "It earns part of the points, for the secret cases that are right.",
    "worse_on_secret": "It earns no partial credit, because it does far worse on the secret cases.",
    "memorised": "It earns nothing, because it does well on the practice cases alone, not on new "
    "ones.",
    "still_raises": "It still ends at `raise NotImplementedError` ({where}). Put a `return` there.",
    "raise_above": "Delete `raise NotImplementedError` ({where}). The code below it never runs.",
    "nested_def": "A second `def` ({where}) lies inside the first. Keep only one.",
    "not_indented": "The code at {where} is not indented, so it is no part of `{0}`.",
    # On the submission.
    "used": "Used {0} for {1}.",
    "used_instead": "Used {0} for {1}, not {rest}.",
    "not_handed_in": "Not handed in: {wanted}.",
    "import_not_found": "Imported, but neither handed in nor allowed by the course: {all}.",
    "debugger": "{where}: a debugger call (breakpoint or set_trace) was skipped. Remove it.",
    # Reasons for review.
    "passed_over": "{0} {detail}",
    "too_deep": "{0} is more than {1} folders deep; not read.",
    "broken_zip": "{detail}",
    "unreadable": "{0}: {detail}",
    "empty": "{0} is empty (0 bytes). It may not have been saved, or uploaded whole.",
    "archive": "{0} cannot be opened. Hand in a .zip, or the files themselves.",
    "not_source": "{0} was not read, since only .py and .ipynb files are. Hand in one of those.",
    "other_python": "{where}: {detail}",
    "too_many_files": "{1} different files could be {0}: {rest}.",
    "too_many_versions": "{0} and its imports have so many versions that not all were graded.",
    # An earlier release stored it.
    "worded": "{detail}",
}

# Those that a course is likely to use, and that nobody names a variable after.
_MODULES = {"math", "random", "statistics", "itertools", "functools", "collections", "heapq"}

STATES = {"passed": "passed", "failed": "failed", "todo": "to do", "error": "not graded"}
STATES["waiting"] = "not run"  # in a kernel, it needs a cell that has not been run
MAIN_CHECK = "is right on ordinary inputs"  # as banks and reports have stored it
WRITTEN = "Staff give the points for this question."
SECRET_CASE = (
    "A secret case is an input like the practice cases that you were given, but not one of them. "
    "It is kept back until grading is over, so that answers cannot be fitted to it."
)


def names_of(exercises: Iterable[str]) -> str:
    """These ids in a sentence: "`a`, `b` and `c`"."""
    return listed(each.rpartition(".")[2] for each in exercises)


def headline(failure: Failure, reader: Reader) -> str:
    """It stands alone."""
    file, wanted = reader.file(failure.subject), reader.wanted(failure.subject)
    text = HEADLINES[failure.kind].format(file=file, wanted=wanted, **failure._asdict())
    near = NEAR_NAMES.get(failure.kind, "").format(failure.detail) if failure.detail else ""
    return escaped(text + near)


def check(failure: Failure) -> str | None:
    """A check is named for what right code does, which alone would read as praise."""
    if failure.check == MAIN_CHECK:
        return None if failure.call else "on ordinary inputs"
    return f'the check "{failure.check}"' if failure.call or failure.secret else None


def got(failure: Failure, reader: Reader) -> str | None:
    """What the call gave; with no call, why there could be none."""
    if failure.kind is Kind.UNDEFINED and failure.problem:
        return cause(failure.problem, reader)
    return CAUSES.get(failure.kind, failure.got)


def diagnosis(failure: Failure, reader: Reader) -> str | None:
    if failure.kind is not Kind.RAISED or not (problem := failure.problem):
        if failure.detail == "NameError" and failure.missing in _MODULES:
            return f"Add `import {failure.missing}` above the code that uses it."
        return failure.diagnosis
    why = f"{reader.where(problem.location)}: {cause(problem, reader)}"
    return f"`{one_line(failure.missing)}` was never defined, because of {why}"


def advice(failure: Failure, reader: Reader) -> str | None:
    """The one piece of advice that is shown: the strongest that there is."""
    return diagnosis(failure, reader) or failure.only_when or failure.clue


def cause(problem: Problem, reader: Reader) -> str:
    return problem.cause + (f" (at {reader.where(problem.inside)})" if problem.inside else "")


def skipped(problem: Problem, reader: Reader) -> str:
    return f"{reader.where(problem.location)} was skipped: {cause(problem, reader)}"


def note(note: Note, reader: Reader) -> str:
    subject = note.subject
    text = NOTES[note.kind].format(
        *subject,
        rest=some_of(subject[2:], 6, ", "),
        all=", ".join(subject),
        wanted=", ".join(map(reader.wanted, subject)),
        exercises=names_of(subject) if subject else "",
        where=reader.where(note.location) if note.location else "",
        detail=note.detail,
    )
    return one_line(text, 500)


def total(heading: "Heading", aside: str = "") -> str:
    if heading.score is None:
        return "No score: the grader itself failed"
    title = ", ".join(filter(None, [heading.homework, heading.title]))
    return f"{title}: {number(heading.score)} of {heading.max_score} {aside}".rstrip()


def counts(states: Mapping[str, int]) -> dict[str, str]:
    return {each: f"{states[each]} {words}" for each, words in STATES.items() if each in states}


def waits(result: Result, root: Result, heading: "Heading") -> str:
    """All that is said of an exercise whose cause is told under another."""
    has = f"{result.name} has {heading.out_of([result.id])}"
    if result.status == "passed":
        return f"{has}, with right answers supplied for `{root.name}`."
    if result.blocked_by or result.failures[0].problem:
        return f"{has}, and waits on this."
    return f"{has}, and lacks `{one_line(result.failures[0].missing)}` too."


def done(reader: Reader) -> str:
    lab = f" Next, try it on a table of your own: {reader.command} lab {reader.last_lab} --csv FILE"
    return "Everything passes." + (lab if reader.last_lab else "")


def waiting(report: Report) -> str:
    """Where no substitutes are at hand: the points that a broken earlier exercise holds back."""
    blocked = [] if report.prerequisite_credit else [r for r in report.exercises if r.blocked_by]
    points = sum(result.max_score - (result.score or 0) for result in blocked)
    if not points:
        return ""
    root_of = roots(report.exercises)
    ends = (root_of[result.id] for result in blocked)
    causes = names_of(dict.fromkeys((each.blocked_by or [each.id])[0] for each in ends))
    wait = "1 more point waits" if points == 1 else f"up to {points} more points wait"
    return f"({wait} on {causes})"


def next_step(results: Sequence[Result], reader: Reader, is_full: bool) -> str:
    """The first root cause. Nothing, where only staff or a written question have cost points."""
    unfinished = [r for r in agenda(results) if r.status == "todo" or r.failures or r.blocked_by]
    unfinished = [r for r in unfinished if r.status != "error"]
    if not unfinished:
        return done(reader) if is_full and {r.status for r in results} == {"passed"} else ""
    result = unfinished[0]
    files = {r.id: reader.file(r.file or reader.wanted(r.where)) for r in results}
    for failure in result.failures[:1]:
        if failure.kind.is_about_file:
            return f"Next: hand in a {files[result.id]} that can be loaded."
        uncallable = None if failure.check else failure.location
        if place := failure.problem.location if failure.problem else uncallable:
            return f"Next: fix the error at {reader.where(place)}."
    first = result.id if result.credited else (result.blocked_by or [result.id])[0]
    name = first.partition(".")[2]
    # An earlier exercise that is not being graded may lie in any file.
    where = f" in {files[first]}" if first in files else ""
    verb = "write" if result.status == "todo" else "fix"
    return f"Next: {verb} {name}{where}. {reader.hint(name)}".rstrip()
