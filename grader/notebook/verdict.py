"""What `check` returns: a score that shows its own report under a cell."""

from collections import Counter
from collections.abc import Collection
from importlib.util import find_spec
from typing import Any

from grader.report import Report
from grader.views import layout, sentences
from grader.views.layout import Block, Heading, Said, Total
from grader.views.reader import Reader
from grader.views.text import blocks_text

_WORST_FIRST = ("error", "failed", "waiting", "todo", "passed")


class Checked:
    """`score` and `max_score` are the totals of `report`, which has the details."""

    def __init__(
        self, title: str, report: Report, reader: Reader, said: list[Said], waiting: Collection[str]
    ) -> None:
        """`waiting` has the ids of the exercises that need a cell which has not been run."""
        self._title, self._report, self._reader, self._said = title, report, reader, said
        self._states = {r.id: "waiting" if r.id in waiting else r.status for r in report.exercises}
        self._state = min(self._states.values(), key=_WORST_FIRST.index, default="todo")
        self.is_seen = False

    @property
    def report(self) -> Report:
        self.is_seen = True
        return self._report

    @property
    def score(self) -> int | None:
        return self.report.score

    @property
    def max_score(self) -> int:
        return self.report.max_score

    def __bool__(self) -> bool:
        """So that `assert check(f)` can fail."""
        self.is_seen = True
        return self._state == "passed"

    def __repr__(self) -> str:
        return blocks_text(self._blocks())

    def _repr_html_(self) -> str | None:
        """None makes the front end show the text."""
        parts = html_parts()
        return str(parts.cell(self._blocks(), self._state)) if parts else None

    def _blocks(self) -> list[Block]:
        heading, states = Heading.of(self.report, self._title), self._states
        if not states:
            return [Said("plain", f"{self._title}: not part of this handout")]
        explained = [r for r in self.report.exercises if states[r.id] != "waiting"]
        sections = layout.sections(explained, self._reader, heading)
        blocks: list[Block]
        if len(states) == 1:
            blocks = [Total(heading, f"points, {sentences.STATES[self._state]}")]
            told = [block for each in sections for block in each.blocks]
        else:
            counts = ", ".join(sentences.counts(Counter(states.values())).values())
            blocks = [Total(heading, f"points, {counts}"), layout.tally(heading, states)]
            told = [*sections]
        # A warning that the saved files differ must not lie below a long failure.
        warnings = [each for each in self._said if each.role == "warning"]
        return [*blocks, *warnings, *told, *(each for each in self._said if each not in warnings)]


def html_parts() -> Any:
    """The macros that draw blocks on a web page, or None where Jinja is not installed."""
    if not find_spec("jinja2"):
        return None
    from grader.views.html import template

    return template("parts").module
