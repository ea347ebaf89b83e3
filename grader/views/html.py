"""Self-contained web pages: one report, and a whole class. All text goes through autoescape."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from grader.report import Report, Result
from grader.views.text import next_step, remarks, result_text

_PLOT_SIZE = 200
_LARGEST_PLOTTED = 1e9


class Heading(NamedTuple):
    """What a class run adds to a student's page."""

    title: str
    score: float | None
    scores: Mapping[str, float | None]  # by exercise, after overrides
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()


def number(value: float | None) -> str:
    """A score as people write it: 8, 7.5, or nothing."""
    return "" if value is None else f"{value:.2f}".rstrip("0").rstrip(".")


@cache
def template(name: str) -> jinja2.Template:
    return _environment().get_template(f"{name}.html")


def report_page(report: Report, heading: Heading | None = None) -> str:
    """Pass `report.redacted()` unless the reader may see secret cases."""
    results = [] if report.refused else report.exercises
    heading = heading or Heading("Your results", report.score, {r.id: r.score for r in results})
    results = [  # an override can give full marks
        r._replace(status="passed") if heading.scores[r.id] == r.max_score > 0 else r
        for r in results
    ]
    # One cause, such as a missing file, gets one card for all the exercises that it hits.
    cards: dict[str, list[Result]] = {}
    for result in results:
        if result.failures or result.notes:
            cards.setdefault(result_text(result), []).append(result)
    return template("report").render(
        heading=heading,
        report=report,
        modules=[(name, list(group)) for name, group in groupby(results, lambda r: r.module)],
        cards=sorted(cards.values(), key=lambda card: not card[0].failures),
        anchors={result.id: card[0].id for card in cards.values() for result in card},
        points=lambda some: number(sum(heading.scores[result.id] or 0 for result in some)),
        remarks=remarks(report),
        next_step=next_step(results),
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
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"number": number, "plot": _plot, "with_code": _with_code}
    return environment
