"""Self-contained web pages, whose text is all escaped. `parts.html` draws the layout's blocks."""

import math
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from grader import __version__
from grader.report import Report, escaped
from grader.views import layout, sentences
from grader.views.reader import STAFF, Reader
from grader.wording import counted, number

_TEMPLATES = Path(__file__).with_name("templates")
_PLOT_SIZE = 200
_LARGEST_PLOTTED = 1e9


@cache
def template(name: str) -> jinja2.Template:
    return _environment().get_template(f"{name}.html")


def report_page(
    report: Report,
    reader: Reader = STAFF,
    heading: layout.Heading | None = None,
    homework: str = "",
) -> str:
    """Pass `report.redacted()` unless the reader may see secret cases."""
    heading = heading or layout.Heading.of(report, "Your results", homework)
    blocks = layout.report_blocks(report, reader, heading)
    return template("report").render(heading=heading, blocks=blocks)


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
        # Compiling the templates takes longer than grading a student.
        bytecode_cache=jinja2.FileSystemBytecodeCache(pattern=f"grader-{__version__}-%s"),
    )
    environment.filters |= {"number": number, "counted": counted, "numbered": _numbered}
    environment.filters |= {"plot": _plot, "with_code": _with_code}
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.globals |= {"layout": layout, "sentences": sentences, "reader": STAFF}
    return environment
