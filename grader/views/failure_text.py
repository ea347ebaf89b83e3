"""One failure as lines of text: what is wrong, the call, the place, one piece of advice."""

from grader.failure import Failure, Mark, TraceRow
from grader.views import sentences
from grader.views.paint import Paint, plain
from grader.views.reader import STAFF, Reader

_WIDTH = 79
_LABEL_WIDTH = 14
_LEAST_CONTEXT = 15  # characters of a long line that are kept beside its underlined part
_TRACE_ROWS = 8


def failure_lines(failure: Failure, reader: Reader = STAFF, paint: Paint = plain) -> list[str]:
    location = failure.location if failure.unmarked_source or not failure.marks else None
    where = paint("dim", f"  ({reader.where(location)})") if location else ""
    lines = [paint("bad", sentences.headline(failure, reader)) + where]
    rows = {
        "check": failure.check if failure.call or failure.secret else None,
        "call": failure.call,
        "expected": failure.expected,
        "got" if failure.call else "cause": sentences.got(failure, reader),
        "your line": failure.unmarked_source,
        "printed": failure.printed,
        "trace": _trace_table(failure) if failure.needs_trace else None,
    }
    for label, text in rows.items():
        if label == "call" and text and "\n" in text:
            # Flush left, because Python refuses pasted lines that are indented.
            lines += [paint("dim", "    calls"), *text.splitlines()]
            continue
        for number, line in enumerate((text or "").splitlines()):
            lines.append(f"    {paint('dim', f'{label if number == 0 else str():<10}')}{line}")
    for mark in failure.marks:
        lines += mark_lines(mark, reader, paint)
    if advice := sentences.advice(failure, reader):
        lines.append(f"  {paint('note', 'hint:')} {advice}")
    return lines


def mark_lines(mark: Mark, reader: Reader, paint: Paint = plain) -> list[str]:
    """The line of code with its location, and under it the underline with its note."""
    before, marked, after = mark.before.lstrip(), mark.marked, mark.after
    if len(before + marked + after) > _WIDTH - 4:
        context = max(_LEAST_CONTEXT, _WIDTH - 10 - len(marked) - min(len(after), _LEAST_CONTEXT))
        before = before if len(before) <= context + 3 else f"...{before[-context:]}"
        context = max(_LEAST_CONTEXT, _WIDTH - 7 - len(before + marked))
        after = after if len(after) <= context + 3 else f"{after[:context]}..."
    location, margin = f"  {reader.where(mark.location)}", " " * 4
    if len(f"{location}   {before}{marked}{after}") <= _WIDTH:
        margin = " " * len(f"{location}   ")
        lines = [f"{paint('dim', location)}   {before}{marked}{after}"]
    else:
        lines = [paint("dim", location), f"{margin}{before}{marked}{after}"]
    indent, underline, note = margin + " " * len(before), "^" * len(marked), mark.note
    if len(f"{indent}{underline} {note}") <= _WIDTH or not note:
        return [*lines, indent + paint("bad", f"{underline} {note}".rstrip())]
    if len(note) + 3 <= len(indent):
        return [*lines, " " * (len(indent) - len(note) - 1) + paint("bad", f"{note} {underline}")]
    note_indent = " " * max(4, min(len(indent), _WIDTH - len(note)))
    return [*lines, indent + paint("bad", underline), note_indent + paint("bad", note)]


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
