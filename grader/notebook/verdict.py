"""What `check` returns: a score that shows its own report under a cell."""

from html import escape
from importlib.util import find_spec
from typing import Any

from grader.report import Report, Result
from grader.views import sentences
from grader.views.reader import Reader
from grader.views.text import points_text, result_text

_MARKS = {"error": "?", "failed": "✗", "waiting": "○", "todo": "○", "passed": "✓"}  # worst first
_STATES = {"passed": "passed", "failed": "failed", "todo": "to do", "error": "not graded"}
_STATES["waiting"] = "not run"

# A front end does not say whether its theme is dark, so every colour is mixed from its text colour.
_STYLE = """
.grader-check { --ink: currentColor; --dim: color-mix(in srgb, currentColor 72%, transparent);
  --line: #8884; --soft: #8882; --page: #8881; --tint: #4a84ff22;
  --accent: color-mix(in srgb, #3d7bff 65%, currentColor); --good: color-mix(in srgb, #12a862 62%, currentColor);
  --bad: color-mix(in srgb, #ff3b44 66%, currentColor);
  max-width: 56rem; padding: .3em .9em; border-left: 4px solid var(--line); font: 14px/1.5 system-ui, sans-serif }
.grader-check.passed { border-color: var(--good) }
.grader-check.failed { border-color: var(--bad) }
.grader-check p { margin: .3em 0 !important }
.grader-check * { box-sizing: border-box }
.grader-check code, .grader-check pre, .grader-check tr { background: none !important; overflow: visible !important }
.grader-check code { padding: 0 !important }
.grader-check .failure h3 { margin: 0 !important }
.grader-check span.passed { color: var(--good) }
.grader-check span.failed { color: var(--bad) }
.grader-check .todo, .grader-check .note { color: var(--dim) }
.grader-check .chip { display: inline-block; margin: .15em 0; padding: 0 .5em; border-radius: 6px; background: var(--page) }
"""  # noqa: E501


class Verdict:
    """`score` and `max_score` are the totals of `report`, which has the details."""

    def __init__(
        self,
        title: str,
        report: Report,
        reader: Reader,
        notes: list[str],
        warning: str,
        waiting: list[str],
    ) -> None:
        """`waiting` has the ids of the exercises that need a cell which has not been run."""
        self.title, self._report, self.notes, self.warning = title, report, notes, warning
        self._states = {r.id: "waiting" if r.id in waiting else r.status for r in report.exercises}
        self._reader = reader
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
        return self._status() == "passed"

    def __repr__(self) -> str:
        results = self.report.exercises
        parts = [f"{self.title}: {self._totals()}"]
        if len(results) > 1:
            parts[0] += "".join(f"\n  {r.name}: {_STATES[self._states[r.id]]}" for r in results)
        parts += [self.warning] if self.warning else []
        for result in self._explained():
            heading = f"-- {result.name}: {points_text([result])}\n" if len(results) > 1 else ""
            parts.append(heading + result_text(result, self._reader))
        return "\n\n".join([*parts, *self.notes])

    def _repr_html_(self) -> str | None:
        """None makes the front end show the text."""
        if not (parts := html_parts()):
            return None
        results, status = self.report.exercises, self._status()
        title = f'<span class="{status}">{_MARKS[status]} {escape(self.title)}</span>'
        pieces = [f"<p><b>{title}</b>: {self._totals()}</p>"]
        if len(results) > 1:
            chips = (
                f'<span class="chip {state}">{_MARKS[state]} {escape(result.name)}</span>'
                for result, state in zip(results, self._states.values())
            )
            pieces.append(f"<p>{' '.join(chips)}</p>")
        if self.warning:
            pieces.append(f'<p><span class="failed">{parts.prose(self.warning)}</span></p>')
        for result in self._explained():
            if len(results) > 1:
                pieces.append(f"<p><b>{escape(result.name)}</b>: {points_text([result])}</p>")
            pieces += (parts.failure(failure, self._reader) for failure in result.failures)
            pieces += (
                f"<p>{parts.prose(sentences.note(n, self._reader))}</p>" for n in result.notes
            )
        pieces += (f'<p class="note">{parts.prose(note)}</p>' for note in self.notes)
        style = _STYLE + (str(parts.failure_style()) if any(r.failures for r in results) else "")
        # Without the last two classes, text between dollar signs would be set as mathematics.
        classes = f"grader-check {status} tex2jax_ignore mathjax_ignore"
        return f'<style>{style}</style><div class="{classes}">{"".join(pieces)}</div>'

    def _explained(self) -> list[Result]:
        told = (result for result in self.report.exercises if result.failures or result.notes)
        return [result for result in told if self._states[result.id] != "waiting"]

    def _status(self) -> str:
        self.is_seen = True
        return next((each for each in _MARKS if each in self._states.values()), "todo")

    def _totals(self) -> str:
        results = self.report.exercises
        if not results:
            return "not part of this handout"
        if self.score is None:
            return "no score, because the grader itself failed"
        statuses = list(self._states.values())
        counts = [f"{statuses.count(s)} {word}" for s, word in _STATES.items() if s in statuses]
        states = ", ".join(counts) if len(results) > 1 else _STATES[statuses[0]]
        return f"{self.score} of {self.max_score} points, {states}"


def html_parts() -> Any:
    """The macros that the web pages use for a failure, or None where Jinja is not installed."""
    if not find_spec("jinja2"):
        return None
    from grader.views.html import template

    return template("parts").module
