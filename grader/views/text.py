"""Draw the blocks of `layout.py` as lines of plain or coloured text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import starmap
from typing import Literal, NamedTuple

from grader.failure import Failure, TraceRow
from grader.report import Report, Result, escaped
from grader.views import layout, sentences
from grader.views.layout import (
    Block,
    Rows,
    Said,
    Section,
    Tally,
    Total,
    Underlined,
    Variables,
    Working,
)
from grader.views.reader import STAFF, Reader
from grader.views.terminal import Paint, plain

_WIDTH = 79
_LABEL_WIDTH = 14
_LEAST_CONTEXT = 15  # characters of a long line that are kept beside its underlined part
_TRACE_ROWS = 8
_LONGEST_LINE, _SHORTEST_LINE = 4000, 120
_CUT = "\n... (cut)"
_LEADS = {"hint": "  hint: ", "note": "  note: ", "also": "  also: ", "remark": "note: "}
_LEADS["staff"] = "From staff: "
_APART = ("headline", "warning", "good", "plain")
_STYLES = {"headline": "bad", "good": "good", "passed": "good", "failed": "bad", "error": "note"}


class TextLine(NamedTuple):
    text: str = ""
    style: str = ""
    lead: str = ""  # a label, beside which the text wraps
    # In a small window, prose is wrapped whole, a value may be cut, and aligned text keeps one row.
    form: Literal["prose", "value", "aligned"] = "prose"
    counts: Iterable[tuple[str, str]] = ()  # they follow the text, each in its own style

    def painted(self, paint: Paint) -> str:
        lead = paint("note" if self.form == "prose" else "dim", self.lead)
        return lead + paint(self.style, self.text) + ", ".join(starmap(paint, self.counts))


def joined(lines: Iterable[TextLine], paint: Paint = plain) -> str:
    return "\n".join(line.painted(paint) for line in lines)


def report_text(
    report: Report,
    reader: Reader = STAFF,
    paint: Paint = plain,
    heading: layout.Heading | None = None,
) -> str:
    return blocks_text(layout.report_blocks(report, reader, heading), paint) + "\n"


def result_text(result: Result, reader: Reader = STAFF, paint: Paint = plain) -> str:
    return blocks_text(layout.result_blocks(result, reader), paint)


def failure_lines(failure: Failure, reader: Reader = STAFF) -> list[str]:
    return blocks_text(layout.failure_blocks(failure, reader)).split("\n")


def remarks(report: Report, reader: Reader) -> list[str]:
    return [each.text for each in layout.remark_blocks(report, reader)]


def score_text(report: Report) -> str:
    return blocks_text([Total(layout.Heading.of(report), sentences.waiting(report))])


def blocks_text(blocks: Iterable[Block], paint: Paint = plain) -> str:
    return joined(lines_of(blocks), paint)


def lines_of(blocks: Iterable[Block]) -> list[TextLine]:
    lines: list[TextLine] = []
    before = ""
    for block in blocks:
        role = block.role if isinstance(block, Said) else ""
        stands_apart = role in _APART or isinstance(block, Section)
        if lines and (stands_apart or (role == "remark" and before != role)):
            lines.append(TextLine())
        lines += _lines(block)
        before = role
    return lines


def _lines(block: Block) -> Iterator[TextLine]:
    match block:
        case Total(heading, aside):
            yield TextLine(sentences.total(heading, aside), "bold")
        case Tally(heading, modules):
            width = max(map(len, modules), default=0)
            for module, states in modules.items():
                points = heading.out_of(list(states), "/")
                counts = sentences.counts(Counter(states.values()))
                styled = [(_STYLES.get(state, "dim"), words) for state, words in counts.items()]
                yield TextLine(f"  {module:<{width}}  {points:>7}  ", counts=styled)
        case Section(_, points, blocks):
            yield TextLine(f"-- {block.title}" + (f": {points}" if points else ""), "bold")
            yield from lines_of(blocks)
        case Said(role, text, aside):
            text += f"  ({aside})" if aside else ""
            yield from labelled(_LEADS.get(role, ""), text, _STYLES.get(role, ""))
        case Rows(values):
            for label, text in values.items():
                if label == "call" and "\n" in text:
                    # Flush left, because Python refuses pasted lines that are indented.
                    yield TextLine("    calls", "dim")
                    yield from (TextLine(line, form="value") for line in text.splitlines())
                else:
                    rows = labelled(f"    {label}".ljust(_LABEL_WIDTH), text)
                    yield from (row._replace(form="value") for row in rows)
        case Variables(failure):
            rows = labelled("    trace".ljust(_LABEL_WIDTH), _trace_table(failure))
            yield from (row._replace(form="aligned") for row in rows)
        case Working(stages):
            rows = labelled("    working".ljust(_LABEL_WIDTH), _working_table(stages))
            yield from (row._replace(form="aligned") for row in rows)
        case Underlined():
            yield from (line._replace(form="aligned") for line in _underlined(block))


def labelled(lead: str, text: str, style: str = "") -> list[TextLine]:
    lines = enumerate(text.splitlines())
    return [TextLine(line, style, " " * len(lead) if n else lead) for n, line in lines]


def _underlined(block: Underlined) -> Iterator[TextLine]:
    """The line of code with its location, and under it the underline with its note."""
    _, before, marked, after, note = block.mark
    before = before.lstrip()
    if len(before + marked + after) > _WIDTH - 4:
        context = max(_LEAST_CONTEXT, _WIDTH - 10 - len(marked) - min(len(after), _LEAST_CONTEXT))
        before = before if len(before) <= context + 3 else f"...{before[-context:]}"
        context = max(_LEAST_CONTEXT, _WIDTH - 7 - len(before + marked))
        after = after if len(after) <= context + 3 else f"{after[:context]}..."
    lead, code, underline = f"  {block.where}   ", before + marked + after, "^" * len(marked)
    if len(lead + code) > _WIDTH:
        yield TextLine(lead.rstrip(), "dim")
        lead = " " * 4
    yield TextLine(code, lead=lead)
    indent = " " * len(lead + before)
    if len(f"{indent}{underline} {note}") <= _WIDTH or not note:
        yield TextLine(f"{indent}{underline} {note}".rstrip(), "bad")
    else:
        yield TextLine(indent + underline, "bad")
        yield TextLine(" " * max(4, min(len(indent), _WIDTH - len(note))) + note, "bad")


def _working_table(stages: list[tuple[str, str, str]]) -> str:
    """Where the student has a stage goes beside its values, or under them if it must."""
    names = max(len(name) for name, _, _ in stages) + 2
    ticks = max(len(yours) for _, _, yours in stages)
    widths = [len(line) + 2 for _, values, _ in stages for line in values.splitlines()]
    room = _WIDTH - _LABEL_WIDTH - names - ticks
    column = max((width for width in widths if width <= room), default=0)
    lines: list[str] = []
    for name, values, yours in stages:
        rows = values.splitlines()
        rows += [""] if yours and len(rows[-1]) + 2 > column else []
        rows[-1] = rows[-1].ljust(column) + yours
        lines += (("" if n else name).ljust(names) + row for n, row in enumerate(rows))
    return "\n".join(map(str.rstrip, lines))


def _trace_table(failure: Failure) -> str:
    """As many of the variables as fit, those that change most often first."""
    rows = failure.trace or []
    if len(rows) > _TRACE_ROWS:
        rows = [*rows[: _TRACE_ROWS - 3], TraceRow(0, {}), *rows[-2:]]
    columns = {
        name: [name, *(row.values.get(name, "") for row in rows)]
        for name in failure.traced_names
        if name != "return"  # the row "got" has it
    }
    if len(rows) == 1:
        pairs = [f"{name} = {value}" for name, value in columns.values()]
        return "\n".join(pairs[-_TRACE_ROWS:])
    table = [["line", *(str(row.line or "...") for row in rows)]]
    room, kept = _WIDTH - _LABEL_WIDTH - max(map(len, table[0])), set()
    for name in sorted(columns, key=lambda name: columns[name].count("")):
        width = max(map(len, columns[name])) + 2
        if width <= room and any(columns[name][1:]):
            room -= width
            kept.add(name)
    table += [cells for name, cells in columns.items() if name in kept]
    widths = [max(map(len, cells)) for cells in table]
    lines = [row for row in zip(*table) if any(row[1:]) or row[0] == "..."] if kept else []
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in lines)


def fitted(text: str, max_bytes: int) -> str:
    """Within a platform's limit. Long lines give way first, so no call pushes out the hint."""
    lines = text.split("\n")
    width = _LONGEST_LINE
    while True:
        data = "\n".join(escaped(line, width) for line in lines).encode()
        if len(data) <= max_bytes:
            return data.decode()
        width //= 2
        if width < _SHORTEST_LINE:
            return data[: max(max_bytes - len(_CUT), 0)].decode(errors="ignore") + _CUT
