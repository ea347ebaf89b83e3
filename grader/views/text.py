"""A report as plain or coloured lines. Other views reuse these blocks."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from grader.failure import Kind
from grader.report import Report, Result
from grader.views import sentences
from grader.views.failure_text import failure_lines
from grader.views.paint import Paint, plain
from grader.views.reader import STAFF, Reader
from grader.wording import some_of

_BAR_WIDTH = 20


def bar(done: int, total: int) -> str:
    filled = _BAR_WIDTH * done // total if total else _BAR_WIDTH
    return f"[{'#' * filled}{'.' * (_BAR_WIDTH - filled)}]"


def score_text(report: Report) -> str:
    if report.score is None:
        return "No score: the grader itself failed"
    return f"Score: {report.score} of {report.max_score}{_waiting(report)}"


def _waiting(report: Report) -> str:
    """Where no substitutes are at hand: the points that a broken earlier exercise holds back."""
    blocked = [] if report.prerequisite_credit else [r for r in report.exercises if r.blocked_by]
    points = sum(result.max_score - (result.score or 0) for result in blocked)
    if not points:
        return ""
    causes = sentences.names_of(
        dict.fromkeys(cause for result in blocked for cause in result.blocked_by)
    )
    waiting = "1 more point waits" if points == 1 else f"up to {points} more points wait"
    return f" ({waiting} on {causes})"


def result_text(result: Result, reader: Reader = STAFF, paint: Paint = plain) -> str:
    """All that there is to say about one exercise; empty if it simply passed."""
    blocks = ["\n".join(failure_lines(failure, reader, paint)) for failure in result.failures]
    if result.status == "todo":
        blocks.append(f"{result.name} is still to do.")
    return "\n\n".join(blocks) + "".join(
        f"{chr(10) if blocks else ''}  {paint('note', 'note:')} {sentences.note(note, reader)}"
        for note in result.notes
    )


def remarks(report: Report, reader: Reader) -> list[str]:
    """What concerns the submission as a whole."""
    return [sentences.note(each, reader) for each in report.review + report.notes] + [
        f"{reader.where(each.location)} was skipped: {sentences.cause(each, reader)}"
        for each in report.problems
    ]


def by_module(results: Iterable[Result]) -> list[tuple[str, list[Result]]]:
    return [(module, list(group)) for module, group in groupby(results, lambda each: each.module)]


def by_cause(report: Report, reader: Reader, paint: Paint = plain) -> dict[str, list[Result]]:
    """One cause, such as a missing file, is said once for all the exercises that it hits."""
    alike: dict[str, list[Result]] = {}
    for result in report.exercises:
        if result.failures or result.notes:
            alike.setdefault(result_text(result, reader, paint), []).append(result)
    return alike


def points_text(results: Sequence[Result], separator: str = " of ") -> str:
    score = sum(result.score or 0 for result in results)
    return f"{score}{separator}{sum(result.max_score for result in results)}"


def module_lines(report: Report, paint: Paint = plain) -> list[str]:
    width = max((len(result.module) for result in report.exercises), default=0)
    lines = []
    for module, results in by_module(report.exercises):
        points = points_text(results, "/")
        counts = [
            paint(style, f"{count} {word}")
            for status, word, style in (
                ("passed", "passed", "good"),
                ("failed", "failed", "bad"),
                ("todo", "to do", "dim"),
                ("error", "not graded", "note"),
            )
            if (count := sum(result.status == status for result in results))
        ]
        lines.append(f"  {module:<{width}}  {points:>7}  {', '.join(counts)}")
    return lines


def next_step(results: Sequence[Result], reader: Reader) -> str:
    """The first exercise that is still to write, or else the fault that costs most."""
    unfinished = [each for each in results if each.status in ("failed", "todo")]
    if not unfinished:
        is_done = results and all(each.status == "passed" for each in results)
        return "Everything passes." if is_done else ""
    result = unfinished[0]
    if result.status == "failed":
        failed = (each for each in unfinished if each.status == "failed")
        result = max(failed, key=lambda each: each.max_score - (each.score or 0))
    for failure in result.failures[:1]:
        if failure.kind.is_about_file:
            return f"Next: hand in a {result.module}.py that can be loaded."
        if not failure.check and failure.location:
            return f"Next: fix the error at {reader.where(failure.location)}."
    first = (result.blocked_by or [result.id])[0]
    name = first.partition(".")[2]
    # An earlier exercise that is not being graded may lie in any file.
    where = "".join(f" in {reader.file(each.where)}" for each in results if each.id == first)
    verb = "write" if result.status == "todo" else "fix"
    return f"Next: {verb} {name}{where}. {reader.hint(name)}".rstrip()


def report_text(report: Report, reader: Reader = STAFF, paint: Paint = plain) -> str:
    sections = ["\n".join([paint("bold", score_text(report)), *module_lines(report, paint)])]
    failures = (failure for result in report.exercises for failure in result.failures)
    shown = {each.problem for each in failures if each.kind is Kind.UNDEFINED}
    said = remarks(report._replace(problems=[p for p in report.problems if p not in shown]), reader)
    sections.append("\n".join(f"{paint('note', 'note:')} {each}" for each in said))
    for text, results in by_cause(report, reader, paint).items():
        title = f"{some_of([result.id for result in results], 4, ', ')}: {points_text(results)}"
        sections.append(f"{paint('bold', f'-- {title}')}\n{text}")
    sections.append(next_step(report.exercises, reader))
    return "\n\n".join(filter(None, sections)) + "\n"
