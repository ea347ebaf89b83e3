"""What is shown of a report, and in which order. `text.py` and `parts.html` draw these blocks."""

import ast
import contextlib
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any, Literal, NamedTuple

from grader.failure import Failure, Kind, Mark, Note
from grader.report import Report, Result, escaped, one_line
from grader.views import sentences
from grader.views.agenda import agenda, roots
from grader.views.reader import STAFF, Reader
from grader.wording import number, some_of

_LONGEST_TABLE = 36  # characters; a longer one has a line for each row

# A headline opens a failure. A note is about an exercise, and a remark about the submission.
Role = Literal["headline", "hint", "note", "also", "staff", "remark", "warning", "good", "plain"]

_LONGEST_CALL, _MOST_LINES = 600, 12  # what fits on a screen with the rest of a failure
_MOST_PROBLEMS = 3


class Heading(NamedTuple):
    """Whose report it is, and the scores that stand. A class run adds to what the report has."""

    title: str
    score: float | None
    scores: Mapping[str, float | None]  # by exercise and written question, after overrides
    points: Mapping[str, int]  # what each is out of
    homework: str = ""
    notes: Mapping[str | None, Sequence[str]] = {}  # from staff, by exercise; None for the total
    warnings: Sequence[str] = ()

    @classmethod
    def of(cls, report: Report, title: str = "Score", homework: str = "") -> "Heading":
        scores = {result.id: result.score for result in report.exercises}
        points = {result.id: result.max_score for result in report.exercises}
        return cls(title, report.score, scores, points, homework)

    @property
    def max_score(self) -> int:
        return sum(self.points.values())

    def out_of(self, names: Sequence[str], separator: str = " of ") -> str:
        score = sum(self.scores[name] or 0 for name in names)
        return f"{number(score)}{separator}{sum(self.points[name] for name in names)}"


class Total(NamedTuple):
    heading: Heading
    aside: str = ""


class Tally(NamedTuple):
    """The state of each exercise, by module."""

    heading: Heading
    modules: dict[str, dict[str, str]]


class Said(NamedTuple):
    role: Role
    text: str
    aside: str = ""  # a location


class Rows(NamedTuple):
    values: dict[str, str]  # by label
    whole_call: str = ""  # if it was shortened; a page has room for it


class Underlined(NamedTuple):
    where: str
    mark: Mark


class Variables(NamedTuple):
    failure: Failure  # the one whose trace is shown


class Working(NamedTuple):
    rows: list[tuple[str, str, str]]  # a stage, its values, and where the student has them


class Extras(NamedTuple):
    failure: Failure  # for a page: its curves, its code, and its trace if that was not shown


class Section(NamedTuple):
    """One cause, such as a missing file, is said once for all the exercises that it hits."""

    ids: list[str]
    points: str
    blocks: "list[Block]"
    waiting: Sequence[str] = ()  # the exercises that have only a line here

    @property
    def title(self) -> str:
        return some_of(self.ids, 4, ", ")


Block = Total | Tally | Said | Rows | Underlined | Variables | Working | Extras | Section


def report_blocks(report: Report, reader: Reader, heading: Heading | None = None) -> list[Block]:
    """Pass `report.redacted()` unless the reader may see secret cases."""
    reader, heading = reader.of(report), heading or Heading.of(report)
    results = [_as_scored(result, heading) for result in report.exercises]
    failures = [failure for result in results for failure in result.failures]
    told = {each.problem for each in failures}
    untold = report._replace(
        problems=[each for each in report.problems if each not in told],
        notes=[each for each in report.notes if each.kind != "not_handed_in" or not failures],
    )
    blocks: list[Block] = [
        Total(heading, sentences.waiting(report._replace(exercises=results))),
        tally(heading, {result.id: result.status for result in results}),
        *(Said("warning", text) for text in heading.warnings),
        *(Said("plain", text) for text in heading.notes.get(None, ())),
        *remark_blocks(untold, reader),
        *sections(results, reader, heading),
    ]
    for written in [name for name in heading.points if all(name != r.id for r in results)]:
        notes = heading.notes.get(written) or [sentences.WRITTEN]
        is_open = heading.scores[written] is None
        points = f"? of {heading.points[written]}" if is_open else heading.out_of([written])
        blocks.append(Section([written], points, [Said("plain", text) for text in notes]))
    if any(failure.secret for failure in failures):
        blocks.append(Said("plain", sentences.SECRET_CASE))
    is_full = heading.score is not None and heading.score >= heading.max_score
    step = "" if report.refused else sentences.next_step(results, reader, is_full)
    return blocks + ([Said("plain", step)] if step else [])


def tally(heading: Heading, states: Mapping[str, str]) -> Tally:
    modules = groupby(states.items(), lambda each: each[0].partition(".")[0])
    return Tally(heading, {module: dict(exercises) for module, exercises in modules})


def remark_blocks(report: Report, reader: Reader) -> list[Said]:
    """What concerns the submission as a whole."""
    reader = reader.of(report)
    notes = [each for each in report.notes if reader is STAFF or not _goes_without_saying(each)]
    texts = [sentences.note(each, reader) for each in report.review + notes]
    texts += (sentences.skipped(each, reader) for each in report.problems[:_MOST_PROBLEMS])
    if others := [reader.where(each.location) for each in report.problems[_MOST_PROBLEMS:]]:
        texts.append(f"Also skipped: {some_of(others, _MOST_PROBLEMS)}.")
    return [Said("remark", text) for text in texts]


def sections(results: Sequence[Result], reader: Reader, heading: Heading) -> list[Section]:
    """Each root cause in full, in the order of work, and under it a line for what waits on it."""
    root_of = roots(results)
    folded = [r for r in results if root_of[r.id] is not r and not heading.notes.get(r.id)]
    alike: dict[str, Section] = {}
    for result in {r.id: r for r in [*agenda(results), *results] if r not in folded}.values():
        blocks: list[Block] = [Said("staff", text) for text in heading.notes.get(result.id, ())]
        waiting = [each for each in folded if root_of[each.id] is result]
        if blocks or result.failures or result.notes or waiting:
            blocks += result_blocks(result, reader)
            blocks += (Said("also", sentences.waits(each, result, heading)) for each in waiting)
            section = Section([], "", blocks, [each.id for each in waiting])
            alike.setdefault(repr(blocks), section).ids.append(result.id)
    return [each._replace(points=heading.out_of(each.ids)) for each in alike.values()]


def result_blocks(result: Result, reader: Reader) -> list[Block]:
    """All that there is to say about one exercise; nothing if it simply passed."""
    alike: dict[object, list[Failure]] = {}  # one exception on one line is one cause
    for index, each in enumerate(result.failures):
        key = (each.detail, each.location) if each.kind is Kind.RAISED else index
        alike.setdefault(key, []).append(each)
    blocks: list[Block] = []
    for failures in alike.values():
        clearest, *others = sorted(failures, key=lambda f: (not f.diagnosis, len(f.call or "")))
        blocks += failure_blocks(clearest, reader)
        blocks += (Said("also", f'It fails the check "{each.check}" there.') for each in others)
    if result.status == "todo":
        blocks.append(Said("plain", f"{result.name} is still to do."))
    return [*blocks, *note_blocks(result, reader)]


def note_blocks(result: Result, reader: Reader) -> list[Said]:
    return [Said("note", sentences.note(note, reader)) for note in result.notes]


def failure_blocks(failure: Failure, reader: Reader) -> list[Block]:
    """What is wrong, the call, the place, one piece of advice."""
    if failure.problem:  # the place to mend is that statement, whatever else would pass
        failure = failure._replace(marks=[], trace=None)
    where = reader.beside_code(failure.location) if failure.location and not failure.marks else ""
    blocks: list[Block] = [Said("headline", sentences.headline(failure, reader), where)]
    blocks.append(evidence(failure, reader))
    blocks += [working(failure, reader)] if failure.needs_working else []
    blocks += [Variables(failure)] if failure.needs_trace else []
    blocks += (Underlined(reader.beside_code(mark.location), mark) for mark in failure.marks)
    if advice := sentences.advice(failure, reader):
        blocks.append(Said("hint", advice))
    if failure.curves or failure.listing or failure.trace:
        blocks.append(Extras(failure))
    return blocks


def evidence(failure: Failure, reader: Reader) -> Rows:
    whole = failure.call or ""
    # No command of a student's shows a secret case again.
    call = whole if reader.wants_all or failure.secret else _shortened(whole)
    # The line at which it ended, unless that is underlined. A `return` would say nothing.
    ended_there = failure.kind in (Kind.RAISED, Kind.STOPPED) or not failure.check
    ended_there |= failure.kind is Kind.WORDED and not failure.marks  # it may have raised
    is_marked = any(mark.location == failure.location for mark in failure.marks)
    rows = {
        "fails": sentences.check(failure),
        "call": call,
        "in full": reader.whole_call(failure.subject.partition(".")[0]) if call != whole else None,
        "expected": failure.expected,
        "got" if failure.call else "cause": sentences.got(failure, reader),
        "at": failure.source if ended_there and not is_marked else None,
        "printed": failure.printed,
    }
    return Rows({label: text for label, text in rows.items() if text}, whole * (call != whole))


def _shortened(call: str) -> str:
    """Long lists keep their first items and their length, and a long script keeps its two ends."""
    if len(lines := call.split("\n")) > _MOST_LINES:
        lines[_MOST_LINES // 3 : -_MOST_LINES // 2] = ["..."]
    call = "\n".join(lines)
    if len(call) > _LONGEST_CALL:
        with contextlib.suppress(SyntaxError):  # an author's own source for an argument
            tree = ast.parse(call)
            for node in ast.walk(tree):
                if isinstance(node, ast.List) and len(node.elts) > 4:
                    node.elts[3:] = [ast.Name(f"... {len(node.elts) - 3:,} more")]
            call = ast.unparse(tree)
    return escaped(call, _LONGEST_CALL) if len(call) > _LONGEST_CALL else call


def working(failure: Failure, reader: Reader) -> Working:
    """A stage that was not found gets no remark, since right code may well skip it."""
    rows = []
    for name, values, found, variable, shape in failure.working or ():
        text = _figures(values)
        if len(text) > _LONGEST_TABLE and type(values) is list and type(values[0]) is list:
            text = "[" + ",\n ".join(map(_figures, values)) + "]"
        yours = f"your `{variable}`" if variable else "yours"
        yours += f" of shape {tuple(shape)}" if shape else ""
        where = reader.beside_code(found) if found else ""
        is_near = found and failure.location and found.at(0) == failure.location.at(0)
        if found and is_near and where == reader.where(found):  # this reader sees line numbers
            where = f"line {found.line}"
        rows.append((name, text, where and f"{yours}, {where}"))
    return Working(rows)


def _figures(value: Any) -> str:
    if type(value) is list:
        return f"[{', '.join(map(_figures, value))}]"
    if type(value) is float:  # four digits, but a large number keeps its whole part
        return f"{round(value, 12) + 0.0:.{'4g' if abs(value) < 1000 else '0f'}}"
    return one_line(repr(value))


def _as_scored(result: Result, heading: Heading) -> Result:
    """An override can give full marks, or take them away. The notes on points no longer hold."""
    score = heading.scores[result.id]
    if score is None or score == result.score:
        return result
    if score >= result.max_score:
        return Result(result.id, "passed", result.max_score, file=result.file)
    return result._replace(status="failed", notes=[], blocked_by=[])


def _goes_without_saying(note: Note) -> bool:
    """That `knn.ipynb` was used for the module `knn`."""
    return note.kind == "used" and len({PurePosixPath(each).stem for each in note.subject}) == 1
