"""Self-contained web pages. All text goes through autoescape."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup, escape

from grader.report import Report, Result, escaped
from grader.views import sentences
from grader.views.reader import STAFF, Reader
from grader.views.text import by_module, next_step, remarks, result_text
from grader.wording import counted, number

_TEMPLATES = Path(__file__).with_name("templates")
_PLOT_SIZE = 200
_LARGEST_PLOTTED = 1e9
_SECRET_CASE = (
    "A secret case is an input like the practice cases that you were given, but not one of them. "
    "It is kept back until grading is over, so that answers cannot be fitted to it."
)


class Heading(NamedTuple):
    """What a class run adds to a student's page."""

    title: str
    score: float | None
    scores: Mapping[str, float | None]  # by exercise and written question, after overrides
    points: Mapping[str, int]  # what each is out of
    homework: str = ""
    notes: Mapping[str | None, Sequence[str]] = {}  # from staff, by exercise; None for the total
    warnings: Sequence[str] = ()

    @property
    def max_score(self) -> int:
        return sum(self.points.values())

    def out_of(self, names: Sequence[str]) -> str:
        score = sum(self.scores[name] or 0 for name in names)
        return f"{number(score)} of {sum(self.points[name] for name in names)}"


class Card(NamedTuple):
    """One cause, such as a missing file, gets one card for all the exercises that it hits."""

    results: list[Result]
    text: str
    notes: Sequence[str]

    @property
    def ids(self) -> list[str]:
        return [result.id for result in self.results]


@cache
def template(name: str) -> jinja2.Template:
    return _environment().get_template(f"{name}.html")


def report_page(
    report: Report, reader: Reader = STAFF, heading: Heading | None = None, homework: str = ""
) -> str:
    """Pass `report.redacted()` unless the reader may see secret cases."""
    heading = heading or Heading(
        "Your results",
        report.score,
        {result.id: result.score for result in report.exercises},
        {result.id: result.max_score for result in report.exercises},
        homework,
    )
    results = _as_scored(report, heading)
    cards = _cards(results, heading, reader)
    return template("report").render(
        reader=reader,
        heading=heading,
        report=report,
        modules=by_module(results),
        cards=cards,
        anchors={each: card.ids[0] for card in cards for each in card.ids},
        written=_written(report, heading),
        remarks=remarks(report, reader),
        next_step=_next_step(results, heading, reader),
        secret_case=_SECRET_CASE if _has_secret_case(results) else "",
    )


def feedback_text(report: Report, reader: Reader, heading: Heading) -> str:
    """What `report_page` shows, as plain text."""
    results = _as_scored(report, heading)
    score = (
        "No score" if heading.score is None else f"{number(heading.score)} of {heading.max_score}"
    )
    remarked = [*heading.warnings, *heading.notes.get(None, ()), *remarks(report, reader)]
    parts = [f"{heading.homework}, {heading.title}: {score}", report.refused, *remarked]
    for card in _cards(results, heading, reader):
        title = f"-- {', '.join(card.ids)}: {heading.out_of(card.ids)}"
        parts.append("\n".join([title, *(f"From staff: {each}" for each in card.notes), card.text]))
    for name in _written(report, heading):
        parts.append(
            "\n".join([f"-- {name}: {heading.out_of([name])}", *heading.notes.get(name, ())])
        )
    parts += [
        _SECRET_CASE if _has_secret_case(results) else "",
        _next_step(results, heading, reader),
    ]
    return "\n\n".join(part.rstrip() for part in parts if part) + "\n"


def _as_scored(report: Report, heading: Heading) -> list[Result]:
    """An override can give full marks, or take them away."""
    results = []
    for result in () if report.refused else report.exercises:
        score = heading.scores[result.id]
        if score is not None and score != result.score:
            result = result._replace(status="passed" if score >= result.max_score else "failed")
        results.append(result)
    return results


def _cards(results: Sequence[Result], heading: Heading, reader: Reader) -> list[Card]:
    cards: dict[tuple[str, ...], Card] = {}
    for result in results:
        notes = heading.notes.get(result.id, ())
        if result.failures or result.notes or notes:
            text = result_text(result, reader)
            cards.setdefault((text, *notes), Card([], text, notes)).results.append(result)
    return sorted(cards.values(), key=lambda card: not card.results[0].failures)


def _written(report: Report, heading: Heading) -> list[str]:
    exercises = {result.id for result in report.exercises}
    return [name for name in heading.points if name not in exercises]


def _next_step(results: Sequence[Result], heading: Heading, reader: Reader) -> str:
    """Nothing, where only staff or an unreadable file have cost points."""
    to_work_on = [r for r in results if r.status == "todo" or (r.status == "failed" and r.failures)]
    is_full = heading.score is not None and heading.score >= heading.max_score
    is_done = is_full and all(result.status == "passed" for result in results)
    return next_step(results if is_done else to_work_on, reader)


def _has_secret_case(results: Sequence[Result]) -> bool:
    return any(failure.secret for result in results for failure in result.failures)


def _numbered(text: str, first: int, marked: Collection[int]) -> Markup:
    """Code with an element for each line. A filter, since a loop in a template is slow."""
    text = text.expandtabs(4)
    if not text.replace("\n", "").isprintable():
        text = escaped(text, len(text))
    lines = str(escape(text)).split("\n")
    for line in marked:
        if 0 <= line - first < len(lines):
            lines[line - first] = f"<mark>{lines[line - first]}</mark>"
    body = "\n</i><i>".join(lines)
    return Markup(
        f'<pre class="code" style="counter-reset: line {first - 1}"><i>{body}\n</i></pre>'
    )


def _plot(curves: Mapping[str, Any]) -> dict[str, Any]:
    """Both curves on the same axes, in a square whose y runs downwards."""
    shown = {
        side: [point for point in curves[side] if all(abs(v) < _LARGEST_PLOTTED for v in point)]
        for side in ("got", "expected")
    }
    every = [[0, 0], [1, 1], *shown["got"], *shown["expected"]]
    x, y = ((math.floor(min(axis)), math.ceil(max(axis))) for axis in zip(*every))

    def along(value: float, ends: tuple[int, int]) -> float:
        return round(_PLOT_SIZE * (value - ends[0]) / (ends[1] - ends[0]), 1)

    placed = {
        side: [(along(a, x), round(_PLOT_SIZE - along(b, y), 1)) for a, b in points]
        for side, points in shown.items()
    }
    return placed | {"x": x, "y": y}


def _with_code(text: str) -> list[tuple[bool, str]]:
    """The text's pieces, and whether each stood between backticks."""
    pieces = text.split("`") if text.count("`") % 2 == 0 else [text]
    return [(index % 2 == 1, piece) for index, piece in enumerate(pieces)]


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([_TEMPLATES, _TEMPLATES / "staff"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"number": number, "counted": counted, "numbered": _numbered}
    environment.filters |= {"plot": _plot, "with_code": _with_code}
    environment.globals |= {"sentences": sentences, "reader": STAFF}
    return environment
